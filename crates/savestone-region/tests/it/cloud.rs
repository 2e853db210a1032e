//! What a cloud drive does to a folder.

use savestone_disk::{Disk, SimDisk};
use savestone_region::{Notice, World};

use crate::game::{commit, open, options, packs, tile};

fn play(world: &mut World, rounds: usize) {
    (0..rounds).for_each(|round| _ = commit(world, &[("clock", &round.to_string())]));
}

fn notices(disk: &SimDisk) -> Vec<Notice> {
    options(disk).view().unwrap().1.notices
}

#[test]
fn the_newest_generation_opens_whatever_the_pointer_says() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    let stale = disk.get("CURRENT").unwrap();
    commit(&mut open(&disk), &[("a", "2")]);
    let retyped = String::from_utf8(disk.get("CURRENT").unwrap()).unwrap().replace('\n', "\r\n");
    for (pointer, expected) in [
        (Some(stale), Some(Notice::PointerStale)),
        (Some(vec![b'x'; 9000]), Some(Notice::PointerDamaged)),
        (None, Some(Notice::PointerMissing)),
        (Some(retyped.into_bytes()), None),
    ] {
        let disk = disk.fork();
        pointer.map_or_else(|| disk.remove("CURRENT").unwrap(), |bytes| disk.put("CURRENT", bytes));
        let (mut world, report) = options(&disk).open().unwrap();
        assert_eq!(
            (tile(&world.view(), "a"), report.notices),
            ("2".into(), Vec::from_iter(expected))
        );
        play(&mut world, 1);
        assert_eq!(notices(&disk), []);
    }
}

#[test]
fn nothing_is_pruned_while_an_own_generation_is_on_its_way() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1"), ("clock", "start")]);
    let late = commit(&mut open(&disk), &[("a", "2")]);
    let bytes = disk.get(&late).unwrap();
    disk.remove(&late).unwrap();
    for _run in 0..2 {
        let mut world = open(&disk);
        commit(&mut world, &[("a", "mine")]);
        play(&mut world, 70);
        assert!(world.commit().unwrap().is_pruning_paused);
    }
    disk.put(&late, bytes);
    let [Notice::Fork(other)] = notices(&disk)[..] else { panic!("{:?}", notices(&disk)) };
    assert_eq!(tile(&options(&disk).view_at(other).unwrap(), "a"), "2");
}

#[test]
fn pruning_goes_on_while_another_machines_generation_is_on_its_way() {
    let here = SimDisk::new();
    commit(&mut open(&here), &[("a", "1"), ("clock", "start")]);
    let there = here.fork();
    there.set_identity("laptop");
    let late = commit(&mut open(&there), &[("a", "2")]);
    here.put("CURRENT", there.get("CURRENT").unwrap());

    let (mut world, report) = options(&here).open().unwrap();
    assert!(
        matches!(&report.notices[..], [Notice::Missing { file, .. }] if *file == late),
        "{report:?}"
    );
    commit(&mut world, &[("a", "mine")]);
    play(&mut world, 70);
    assert!(!world.commit().unwrap().is_pruning_paused);
    drop(world);
    play(&mut open(&here), 70);
    assert!(packs(&here).len() <= 5, "{:?}", packs(&here));
    packs(&there).iter().for_each(|name| here.put(name, there.get(name).unwrap()));
    let [Notice::Fork(other)] = notices(&here)[..] else { panic!("{:?}", notices(&here)) };
    assert_eq!(tile(&options(&here).view_at(other).unwrap(), "a"), "2");
}

#[test]
fn the_game_can_stop_waiting() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    let lost = commit(&mut open(&disk), &[("a", "2")]);
    disk.remove(&lost).unwrap();
    let mut world = open(&disk);
    play(&mut world, 10);
    assert!(!world.settle().unwrap().is_pruning_paused);
    assert_eq!((notices(&disk), packs(&disk).len()), (vec![], 4));
}

#[test]
fn a_fork_stands_until_the_game_picks_a_side_and_the_other_is_kept() {
    for takes_the_other in [false, true] {
        let here = SimDisk::new();
        commit(&mut open(&here), &[("shared", "1"), ("a", "start")]);
        let shared = packs(&here);
        let there = here.fork();
        there.set_identity("laptop");
        for (disk, name, rounds) in [(&here, "here", 3), (&there, "there", 2)] {
            let mut world = open(disk);
            commit(&mut world, &[("a", name)]);
            (0..rounds)
                .for_each(|round| _ = commit(&mut world, &[("clock", &format!("{name}{round}"))]));
        }
        let mut theirs = packs(&there);
        theirs.retain(|name| !shared.contains(name));
        theirs.iter().for_each(|name| here.put(name, there.get(name).unwrap()));

        let (mut world, report) = options(&here).open().unwrap();
        let [Notice::Fork(other)] = report.notices[..] else { panic!("{report:?}") };
        play(&mut world, 5);
        assert!(theirs.iter().all(|name| here.get(name).is_some()));
        assert_eq!(notices(&here), [Notice::Fork(other)]);

        let own = world.view().generation().unwrap();
        if takes_the_other { world.roll_back(other) } else { world.settle() }.unwrap();
        drop(world);
        let mut world = open(&here);
        (0..80).for_each(|round| _ = commit(&mut world, &[("later", &round.to_string())]));
        let (picked, left, kept) =
            if takes_the_other { ("there", "here", own) } else { ("here", "there", other) };
        assert_eq!((tile(&world.view(), "a"), notices(&here)), (picked.into(), vec![]));
        assert_eq!(tile(&options(&here).view_at(kept).unwrap(), "a"), left);
        // Taking the other side also makes this writer's own copies of that side's files.
        let copies = if takes_the_other { theirs.len() } else { 0 };
        assert!(packs(&here).len() <= 8 + theirs.len() + copies, "{:?}", packs(&here));
    }
}

#[test]
fn an_old_file_that_comes_back_is_no_fork_and_foreign_files_stay() {
    let disk = SimDisk::new();
    let old = commit(&mut open(&disk), &[("clock", "old")]);
    let bytes = disk.get(&old).unwrap();
    play(&mut open(&disk), 6);
    let foreign = [
        ".DS_Store".to_owned(),
        format!("._{old}"),
        old.replace(".gen", " (1).gen"),
        "9.gen".to_owned(),
    ];
    foreign.iter().chain([&old]).for_each(|name| disk.put(name, bytes.clone()));
    disk.put("x.gen.savestone-tmp", "half");

    assert_eq!(notices(&disk), []);
    play(&mut open(&disk), 1);
    assert!(foreign.iter().all(|name| disk.get(name).is_some()));
    assert_eq!((disk.get(&old), disk.get("x.gen.savestone-tmp")), (None, None));
}

#[test]
fn a_side_in_a_newer_file_format_is_a_fork_and_keeps_all_its_files() {
    let here = SimDisk::new();
    let shared = commit(&mut open(&here), &[("clock", "start")]);
    let there = here.fork();
    let name = commit(&mut open(&there), &[("a", "from a later release")]);
    let mut bytes = there.get(&name).unwrap();
    let crc_at = 4 + u32::from_le_bytes(bytes[4..8].try_into().unwrap()) as usize;
    bytes[8 + "Savestone".len()] += 1;
    let crc = crc32fast::hash(&bytes[..crc_at]);
    bytes[crc_at..][..4].copy_from_slice(&crc.to_le_bytes());
    play(&mut open(&here), 2);
    here.put(&name, bytes);

    assert!(matches!(notices(&here)[..], [Notice::Fork(_)]));
    play(&mut open(&here), 5);
    open(&here).settle().unwrap();
    play(&mut open(&here), 5);
    assert!(here.get(&shared).is_some() && here.get(&name).is_some());
}
