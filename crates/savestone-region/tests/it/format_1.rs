//! Worlds that Savestone 0.1.0 wrote open whole, play on, and keep every file that it wrote.

use std::fs;
use std::path::Path;

use savestone_disk::SimDisk;
use savestone_region::{Details, Writer};

use crate::game::{Piece, Tile, at, commit, fill_with_prose, open, options, packs, tile, tiles};

fn fixture(name: &str) -> SimDisk {
    let disk = SimDisk::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1").join(name);
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        disk.put(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    disk
}

/// Launches twice and commits, and checks that the packs of the fixture `name` are as they were.
fn play_on(disk: &SimDisk, name: &str) {
    for launch in 0..2 {
        let mut world = open(disk);
        (0..6).for_each(|round| _ = commit(&mut world, &[("later", &format!("{launch} {round}"))]));
        let (view, report) = options(&disk.fork()).view().unwrap();
        assert_eq!((tile(&view, "later"), report.notices), (format!("{launch} 5"), vec![]));
        assert!(view.verify().is_empty());
    }
    let original = fixture(name);
    packs(&original).iter().for_each(|it| assert!(disk.get(it) == original.get(it), "{it}"));
}

fn assert_holds_the_world(disk: &SimDisk) {
    let mut expected = open(&SimDisk::new());
    fill_with_prose(&mut expected);
    let (view, report) = options(disk).view().unwrap();
    assert_eq!((report.recovered, report.notices), (None, vec![]));
    for name in (0..299).map(|it| it.to_string()) {
        assert!(tile(&view, &name) == tile(&expected.view(), &name), "{name}");
    }
    assert!(view.is_removed(&at(299)));
    assert_eq!(tile(&view, "clock"), "5");
    assert_eq!(view.read::<Piece>(&at("purse")).unwrap().unwrap().gold, 9);
    let details = Details::titled("The old mill").with_summary(&("day", 7)).unwrap();
    assert_eq!(view.details().unwrap(), details.with_thumbnail(*b"png"));
}

#[test]
fn a_world_opens_whole_and_plays_on() {
    let disk = fixture("world");
    let (view, report) = options(&disk).view().unwrap();
    assert_eq!(view.digest().to_string(), "a5a81567348158fb286a2cb36a3f75d5");
    assert_holds_the_world(&disk);
    play_on(&disk, "world");
    assert_holds_the_world(&disk);
    assert_eq!(options(&disk).view_at(report.generation.unwrap()).unwrap().digest(), view.digest());
}

#[test]
fn the_old_files_go_when_the_game_forgets_their_writer() {
    let disk = fixture("world");
    open(&disk).forget_writer(Writer::FORMAT_1).unwrap();
    assert!(packs(&fixture("world")).iter().all(|name| disk.get(name).is_none()));
    assert_holds_the_world(&disk.fork());
}

#[test]
fn a_fork_stands_until_the_game_picks_either_side() {
    for (picked, commits_before) in ["here", "there"].into_iter().flat_map(|it| [(it, 0), (it, 5)])
    {
        let disk = fixture("forked-world");
        let (mut world, report) = options(&disk).open().unwrap();
        let [fork] = &report.forks[..] else { panic!("{report:?}") };
        assert_eq!((report.generation.unwrap().sequence(), fork.place.sequence()), (8, 4));
        assert_eq!(tile(&world.view(), "a"), "here");
        assert_eq!(tile(&options(&disk).view_at(fork.place).unwrap(), "a"), "there");
        (0..commits_before).for_each(|round| _ = commit(&mut world, &[("b", &round.to_string())]));
        assert_eq!(options(&disk).view().unwrap().1.forks, report.forks);

        if picked == "here" { world.settle() } else { world.roll_back(fork.place) }.unwrap();
        drop(world);
        play_on(&disk, "forked-world");
        assert_eq!(tile(&open(&disk).view(), "a"), picked);
    }
}

#[test]
fn a_refused_commit_is_repaired_and_plays_on() {
    let disk = fixture("rescued-world");
    let mut world = open(&disk);
    let before = tiles(&world.view());
    assert!(!before.is_empty() && !world.contains(&at("hours of work")));
    let repair = |world: &mut savestone_region::World| {
        let purse = world.require_mut::<Piece>(&at("purse"))?;
        assert_eq!(std::mem::take(&mut purse.gold), -1);
        Ok(())
    };
    world.load_rescue(repair).unwrap();
    drop(world);
    assert_eq!(disk.get("1.rescue"), None);
    play_on(&disk, "rescued-world");
    let mut world = open(&disk);
    assert_eq!(tile(&world.view(), "hours of work"), "a castle");
    before.iter().for_each(|(key, text)| assert_eq!(&world.require::<Tile>(key).unwrap().0, text));
}
