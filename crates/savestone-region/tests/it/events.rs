//! Event segments: contiguous, sealed, and dropped by retention.

use savestone_disk::SimDisk;
use savestone_region::{Error, Key, World};

use crate::game::{Piece, at, open, options};

fn put_segment(world: &mut World, first: u64, end: u64) {
    world
        .put(Key::events(first), Piece { events: Some((first, end)), ..Piece::default() })
        .unwrap();
}

fn segments(world: &World) -> Vec<u64> {
    let mut firsts: Vec<_> =
        world.view().stubs().iter().filter_map(|it| it.key.first_event()).collect();
    firsts.sort_unstable();
    firsts
}

#[test]
fn a_gap_or_an_overlap_between_segments_is_refused() {
    let mut world = open(&SimDisk::new());
    [(0, 10), (10, 20), (20, 25)]
        .into_iter()
        .for_each(|(first, end)| put_segment(&mut world, first, end));
    world.commit().unwrap();
    let mistakes: [fn(&mut World); 3] = [
        |world| put_segment(world, 30, 40),
        |world| put_segment(world, 24, 40),
        |world| _ = world.remove(&Key::events(10)),
    ];
    for mistake in mistakes {
        mistake(&mut world);
        let error = world.commit().unwrap_err();
        assert!(error.to_string().contains("the segment before it ends at event"), "{error}");
        world.discard_changes();
    }
}

#[test]
fn a_segment_is_sealed_by_the_next_one() {
    let mut world = open(&SimDisk::new());
    put_segment(&mut world, 0, 5);
    world.commit().unwrap();
    put_segment(&mut world, 0, 10);
    put_segment(&mut world, 10, 12);
    world.commit().unwrap();

    assert!(matches!(world.get_mut::<Piece>(&Key::events(0)), Err(Error::Sealed(_))));
    put_segment(&mut world, 0, 10);
    assert_eq!(world.commit().unwrap().unchanged, 1);
    world
        .put(Key::events(0), Piece { events: Some((0, 10)), gold: 1, ..Piece::default() })
        .unwrap();
    assert!(matches!(world.commit(), Err(Error::Sealed(_))));
}

#[test]
fn retention_drops_old_segments_in_the_same_commit_unless_they_are_needed() {
    let disk = SimDisk::new();
    let mut world = options(&disk).event_segments_kept(2.try_into().unwrap()).open().unwrap().0;
    (0..2).for_each(|n| put_segment(&mut world, n * 10, n * 10 + 10));
    world.put(at("mill"), Piece { needs: vec![Key::events(10)], ..Piece::default() }).unwrap();
    let first = world.commit().unwrap().generation.unwrap();
    assert!(world.get::<Piece>(&Key::events(0)).unwrap().is_some());

    (2..4).for_each(|n| put_segment(&mut world, n * 10, n * 10 + 10));
    let second = world.commit().unwrap();
    assert_eq!((second.removed, second.generation.unwrap().sequence()), (1, first.sequence() + 1));
    assert_eq!(segments(&world), [10, 20, 30]);
    assert!(world.get::<Piece>(&Key::events(0)).unwrap().is_none());

    world.put(at("mill"), Piece::default()).unwrap();
    world.commit().unwrap();
    assert_eq!(segments(&open(&disk.crash(0))), [20, 30]);
}
