//! Validation across chunks, and what becomes of a refused commit.

use savestone_disk::SimDisk;
use savestone_region::{Error, FaultKind, Key, StoreError, World};

use crate::game::{Piece, Tile, at, commit, open, options};

fn caravan() -> Key {
    Key::group("caravan")
}

/// A caravan in the mill, bound for the ford, where a job is due.
fn region(disk: &SimDisk) -> World {
    let mut world = open(disk);
    let piece = Piece { scope: Some("vale".into()), ..Piece::default() };
    let pieces = [
        (Key::global("ids"), Piece { next_sword: Some(10), ..piece.clone() }),
        (at("mill"), Piece { swords: vec![1, 2, 3], holds: vec![caravan()], ..piece.clone() }),
        (at("ford"), Piece { swords: vec![7], ..piece.clone() }),
        (at("keep"), piece.clone()),
        (
            caravan(),
            Piece {
                swords: vec![5],
                held_by: Some(at("mill")),
                needs: vec![at("ford")],
                ..piece.clone()
            },
        ),
        (Key::scheduler("jobs"), Piece { needs: vec![at("keep")], ..piece }),
    ];
    pieces.into_iter().for_each(|(key, piece)| world.put(key, piece).unwrap());
    world.commit().unwrap();
    drop(world);
    open(disk)
}

fn edit(world: &mut World, key: Key) -> &mut Piece {
    world.get_mut(&key).unwrap().unwrap()
}

#[test]
fn each_broken_link_is_refused_and_named() {
    let mistakes: [fn(&mut World); 14] = [
        |world| edit(world, at("ford")).scope = Some("moor".into()),
        |world| edit(world, at("ford")).swords.push(2),
        |world| edit(world, at("ford")).swords = vec![4, 5, 6],
        |world| edit(world, at("ford")).swords.push(7),
        |world| edit(world, at("ford")).swords.push(10),
        |world| edit(world, Key::global("ids")).next_sword = Some(7),
        |world| edit(world, at("ford")).holds.push(caravan()),
        |world| edit(world, at("mill")).holds.clear(),
        |world| edit(world, caravan()).held_by = None,
        |world| edit(world, caravan()).needs.push(at("moon")),
        |world| _ = world.remove(&at("ford")),
        |world| _ = world.remove(&at("keep")),
        |world| _ = world.remove(&caravan()),
        |world| edit(world, at("ford")).gold = -1,
    ];
    let mut world = region(&SimDisk::new());
    let generation = world.view().generation();
    let lines = mistakes.map(|mistake| {
        mistake(&mut world);
        let Err(Error::Refused { key, fault, .. }) = world.commit() else { panic!("accepted") };
        world.discard_changes();
        format!("{key}: {:?} {fault}", fault.kind())
    });
    assert_eq!(world.view().generation(), generation);
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_group_and_its_goods_move_in_one_commit() {
    let disk = SimDisk::new();
    let mut world = region(&disk);
    edit(&mut world, at("mill")).holds.clear();
    edit(&mut world, at("ford")).holds.push(caravan());
    assert!(world.commit().is_err());
    edit(&mut world, at("ford")).swords.push(5);
    *edit(&mut world, caravan()) = Piece { held_by: Some(at("ford")), ..Piece::default() };
    assert_eq!(world.commit().unwrap().written, 3);
    assert!(world.remove(&at("mill")));
    assert_eq!(world.commit().unwrap().removed, 1);
    assert!(options(&disk).view().unwrap().0.verify().is_empty());
    assert!(disk.files().keys().all(|name| !name.ends_with(".rescue")));
}

#[test]
fn another_world_does_not_open() {
    let disk = SimDisk::new();
    drop(region(&disk));
    let error = options(&disk).scope("moor").open().unwrap_err();
    assert!(matches!(error, Error::Store(StoreError::WrongWorld(_))), "{error}");
    assert!(options(&disk).scope("vale").open().is_ok());
}

#[test]
fn refused_changes_can_be_repaired_in_a_later_run_however_far_the_world_went_on() {
    let disk = SimDisk::new();
    let mut world = region(&disk);
    let base = world.view().generation().unwrap();
    edit(&mut world, at("ford")).gold = -1;
    edit(&mut world, at("mill")).gold = 500;
    assert!(matches!(world.commit(), Err(Error::Refused { rescue: Some(_), .. })));

    let disk = disk.crash(1);
    let mut world = open(&disk);
    (0..10).for_each(|round| _ = commit(&mut world, &[("x", &round.to_string())]));
    assert!(matches!(world.load_rescue(|_| Ok(())), Err(Error::RescueIsBehind(it)) if it == base));
    world.roll_back(base).unwrap();

    let Err(Error::Refused { fault, .. }) = world.load_rescue(|_| Ok(())) else {
        panic!("accepted")
    };
    assert_eq!(fault.kind(), FaultKind::Invariant);
    assert_eq!(world.get::<Piece>(&at("mill")).unwrap().unwrap().gold, 0);
    let repair = |world: &mut World| {
        edit(world, at("ford")).gold = 0;
        Ok(())
    };
    world.load_rescue(repair).unwrap();
    assert_eq!(world.view().read::<Piece>(&at("mill")).unwrap().unwrap().gold, 500);
    assert!(matches!(world.load_rescue(|_| Ok(())), Err(Error::Store(StoreError::NotFound))));
}

#[test]
fn an_absent_mods_chunk_is_kept_when_the_game_removes_what_it_is_linked_to() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    ["mill", "ford"].into_iter().for_each(|it| world.put(at(it), Tile(it.into())).unwrap());
    let shrine = Piece { needs: vec![at("ford"), at("mill")], ..Piece::default() };
    world.put(at("shrine"), shrine.clone()).unwrap();
    world.commit().unwrap();
    drop(world);

    let (mut tool, _) = World::on(disk.fork()).open().unwrap();
    tool.remove(&at("mill"));
    assert!(matches!(tool.commit(), Err(Error::Refused { .. })));

    let (mut without_mod, _) = World::on(disk.clone()).kind::<Tile>().open().unwrap();
    without_mod.remove(&at("mill"));
    assert_eq!(without_mod.commit().unwrap().unlinked, [at("shrine")]);
    drop(without_mod);
    let mut world = open(&disk);
    assert_eq!(world.require::<Piece>(&at("shrine")).unwrap(), &shrine);
    world.remove(&at("ford"));
    assert!(matches!(world.commit(), Err(Error::Refused { .. })));
}
