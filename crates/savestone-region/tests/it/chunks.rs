//! Reading, changing, removing and committing.

use savestone_disk::{Operation, SimDisk, Trouble};
use savestone_region::{Details, Error, Key, Limits, StoreError, World};

use crate::game::{
    Piece, Tile, at, commit, fill_with_prose, noise, open, options, packs, tile, tiles,
};

#[test]
fn a_commit_takes_two_syncs_and_writes_only_what_changed() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", &noise(1, 50_000)), ("b", "b"), ("c", "c")]);
    world.get::<Tile>(&at("a")).unwrap();
    world.get_mut::<Tile>(&at("b")).unwrap().unwrap().0.push('!');
    world.put(at("c"), Tile("c".into())).unwrap();

    let before = disk.counters();
    let committed = world.commit().unwrap();
    assert_eq!((committed.written, committed.unchanged), (1, 1));
    assert_eq!(disk.counters().syncs - before.syncs, 2);
    assert!(disk.counters().bytes_written - before.bytes_written < 1000);
    assert_eq!(world.commit().unwrap().generation, committed.generation);
    assert_eq!(tile(&options(&disk.crash(1)).view().unwrap().0, "b"), "b!");
}

#[test]
fn opening_reads_no_chunk_and_a_commit_carries_inactive_ones_forward() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("far", &noise(1, 100_000)), ("near", "1")]);
    let disk = disk.fork();
    let mut world = open(&disk);
    commit(&mut world, &[("near", "2")]);
    assert!(disk.counters().bytes_read < 10_000);
    assert!(world.loaded::<Tile>(&at("far")).is_none());
    assert_eq!(world.view().stub(&at("far")).unwrap().content_bytes, 100_030);
    assert_eq!(tile(&world.view(), "far"), noise(1, 100_000));
}

#[test]
fn a_change_outlives_unloading_and_memory_is_freed_once_it_is_durable() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "1")]);
    world.get_mut::<Tile>(&at("a")).unwrap().unwrap().0 = noise(2, 100_000);
    world.unload(&at("a"));
    assert!(world.loaded::<Tile>(&at("a")).is_none());
    world.commit().unwrap();
    let reads = disk.counters().bytes_read;
    assert_eq!(world.get::<Tile>(&at("a")).unwrap().unwrap().0, noise(2, 100_000));
    assert!(disk.counters().bytes_read > reads);
}

#[test]
fn a_removed_chunk_comes_back_only_on_request_even_after_a_compaction() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "1"), ("b", "1")]);
    let copy = world.view().read::<Tile>(&at("a")).unwrap().unwrap();
    assert!(world.remove(&at("a")) && !world.remove(&at("never")));
    assert!(matches!(world.put(at("a"), Tile("2".into())), Err(Error::Removed(_))));
    world.compact().unwrap();
    drop(world);

    let mut world = open(&disk);
    assert!(world.get::<Tile>(&at("a")).unwrap().is_none() && world.view().is_removed(&at("a")));
    assert!(matches!(world.put(at("a"), Tile("2".into())), Err(Error::Removed(_))));
    assert!(matches!(world.admit(copy), Err(Error::Removed(_))));
    world.revive(at("a"), Tile("3".into())).unwrap();
    world.commit().unwrap();
    assert_eq!(tile(&world.view(), "a"), "3");
}

#[test]
fn a_copy_from_before_a_rollback_or_a_change_is_stale() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "1"), ("same", "1")]);
    let first = world.view();
    commit(&mut world, &[("a", "2"), ("later", "1")]);
    let read = |view: &savestone_region::View, name| view.read::<Tile>(&at(name)).unwrap().unwrap();
    assert!(matches!(world.admit(read(&first, "a")), Err(Error::Stale(_))));
    world.admit(read(&first, "same")).unwrap();

    world.roll_back(first.generation().unwrap()).unwrap();
    assert!(world.loaded::<Tile>(&at("same")).is_none());
    assert!(matches!(world.admit(read(&first, "same")), Err(Error::Stale(_))));
    for name in ["a", "same", "later"] {
        assert!(matches!(world.put(at(name), Tile("x".into())), Err(Error::Stale(_))), "{name}");
        world.get::<Tile>(&at(name)).unwrap();
        world.put(at(name), Tile("x".into())).unwrap();
    }
    world.put(at("new"), Tile("x".into())).unwrap();
}

#[test]
fn one_chunk_over_the_limit_stops_the_whole_commit() {
    let disk = SimDisk::new();
    let mut limits = Limits::default();
    (limits.max_chunk_bytes, limits.max_chunks) = (100, 3);
    let mut world = options(&disk).with_limits(limits).open().unwrap().0;
    commit(&mut world, &[("from", "sword"), ("to", "")]);
    let before = disk.files();
    world.put(at("from"), Tile(String::new())).unwrap();
    world.put(at("to"), Tile("sword".repeat(20))).unwrap();
    let error = world.commit().unwrap_err();
    assert_eq!(error.to_string(), "chunk `to`: 102 is over the `max_chunk_bytes` limit of 100");
    assert_eq!(disk.files(), before);

    commit(&mut world, &[("to", "sword")]);
    assert_eq!(tiles(&world.view()).into_values().collect::<Vec<_>>(), ["", "sword"]);
    ["c", "d"].into_iter().for_each(|name| world.put(at(name), Tile(String::new())).unwrap());
    assert!(world.commit().unwrap_err().to_string().contains("`max_chunks`"));
}

#[test]
fn a_full_disk_leaves_the_world_as_it_was_and_the_changes_pending() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "1")]);
    let before = disk.files();
    let used = before.values().map(|file| file.len() as u64).sum::<u64>();
    world.put(at("a"), Tile(noise(1, 5000))).unwrap();
    for trouble in [
        Trouble::Full { capacity_bytes: used },
        Trouble::Full { capacity_bytes: used + 2000 },
        Trouble::FullAtSync { capacity_bytes: used },
    ] {
        disk.inject(trouble);
        assert!(matches!(world.commit(), Err(Error::Store(StoreError::Unwritable(_)))));
        assert_eq!(disk.files(), before);
        disk.heal();
    }
    assert_eq!(world.commit().unwrap().written, 1);
}

#[test]
fn a_failed_folder_sync_is_its_own_result_and_prunes_nothing() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    (0..5).for_each(|round| _ = commit(&mut world, &[("a", &round.to_string())]));
    let rehearsal = disk.fork();
    let mut other = open(&rehearsal);
    let start = rehearsal.log().len();
    commit(&mut other, &[("a", "new")]);
    let operation =
        rehearsal.log()[start..].iter().position(|it| *it == Operation::SyncFolder).unwrap();

    let disk = disk.fork();
    let (mut world, before) = (open(&disk), packs(&disk));
    disk.inject(Trouble::FailOnce { operation });
    world.put(at("a"), Tile("new".into())).unwrap();
    assert!(matches!(world.commit(), Err(Error::Store(StoreError::NotDurable(_)))));
    assert_eq!(packs(&disk).len(), before.len() + 1);
    world.commit().unwrap();
    (0..20).for_each(|seed| assert_eq!(tile(&open(&disk.crash(seed)).view(), "a"), "new"));
}

#[test]
fn there_is_one_writer_and_any_number_of_readers() {
    let folder = tempfile::tempdir().unwrap();
    let options = World::at(folder.path().join("new/world")).kind::<Tile>();
    assert!(matches!(options.view(), Err(Error::Store(StoreError::NotFound))));
    let (mut world, report) = options.open().unwrap();
    assert_eq!((report.generation, report.notices), (None, vec![]));
    commit(&mut world, &[("a", "1")]);
    assert!(matches!(options.open(), Err(Error::Store(StoreError::Locked))));
    assert_eq!(tile(&options.view().unwrap().0, "a"), "1");
    drop(world);
    assert_eq!(options.open().unwrap().1.notices, []);
}

#[test]
fn details_stay_until_they_are_set_again() {
    let disk = SimDisk::new();
    let mut world = options(&disk).with_build("1.2").open().unwrap().0;
    let details = Details::titled("Мир").with_summary(&3).unwrap().with_thumbnail([1, 2]);
    world.set_details(details.clone());
    fill_with_prose(&mut world);
    commit(&mut world, &[("a", "1")]);
    assert_eq!(options(&disk).view().unwrap().0.details().unwrap(), details);
    assert_eq!(world.generations().unwrap()[0].header.as_ref().unwrap().build, "1.2");
}

#[test]
fn any_name_is_a_key_and_none_is_a_path() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    let keys =
        [at("../x"), at("CON"), at("é"), at("è"), at("@group/7"), Key::group(7), at("\u{1b}\n")];
    keys.iter().for_each(|key| world.put(key.clone(), Tile(key.as_str().into())).unwrap());
    world.commit().unwrap();
    let read = tiles(&options(&disk).view().unwrap().0);
    assert_eq!(read.len(), keys.len());
    assert!(read.iter().all(|(key, text)| text.parse::<Key>().unwrap() == *key));
    assert_eq!(keys[6].to_string(), r"\u{1b}\n");

    for key in [at(""), at("x".repeat(1025)), Key::group("")] {
        assert!(matches!(world.put(key, Tile(String::new())), Err(Error::BadKey(_))));
    }
    assert!(["@x", "@events/01", "@location/x"].iter().all(|text| text.parse::<Key>().is_err()));
}

#[test]
fn a_chunk_is_read_only_as_its_own_declared_type() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    let error = open(&disk).get::<Piece>(&at("a")).unwrap_err();
    assert!(matches!(error.cause(), Some(StoreError::WrongWorld(_))), "{error}");
    let error = World::on(disk).open().unwrap().0.get::<Tile>(&at("a")).unwrap_err();
    assert!(matches!(error, Error::Undeclared("tile")));
}

#[test]
fn imported_json_is_made_canonical_and_keeps_its_kind() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    let mut tool = World::on(disk.clone()).open().unwrap().0;
    tool.import(at("a"), r#" "\u0032" "#.into()).unwrap();
    tool.import(at("b"), "[1,]".into()).unwrap();
    assert!(tool.commit().unwrap_err().to_string().starts_with("chunk `b`: the save is invalid"));
    tool.import(at("b"), "[ 1 ]".into()).unwrap();
    tool.commit().unwrap();
    let view = options(&disk).view().unwrap().0;
    assert_eq!(
        (tile(&view, "a"), view.json(&at("b")).unwrap().unwrap()),
        ("2".into(), "[1]".into())
    );
    assert_eq!(view.stub(&at("a")).unwrap().kind.as_deref(), Some("tile"));
}

#[test]
fn a_required_chunk_that_is_not_there_is_named() {
    let mut world = open(&SimDisk::new());
    commit(&mut world, &[("mill", "wheel")]);
    world.require_mut::<Tile>(&at("mill")).unwrap().0.push('s');
    assert_eq!(world.require::<Tile>(&at("mill")).unwrap().0, "wheels");
    insta::assert_snapshot!(world.require::<Tile>(&at("ford")).unwrap_err(), @"the world has no chunk `ford`");
    world.remove(&at("mill"));
    assert!(matches!(world.require_mut::<Tile>(&at("mill")), Err(Error::Absent(_))));
}

#[test]
fn the_digest_follows_keys_and_contents_and_not_history() {
    let digest_after = |commits: &[&[(&str, &str)]]| {
        let mut world = open(&SimDisk::new());
        commits.iter().for_each(|tiles| _ = commit(&mut world, tiles));
        world.view().digest()
    };
    let plain = digest_after(&[&[("a", "1"), ("b", "2")]]);
    assert_eq!(digest_after(&[&[("b", "0")], &[("a", "1")], &[("b", "2")]]), plain);
    assert_ne!(digest_after(&[&[("a", "2"), ("b", "1")]]), plain);
    assert_ne!(digest_after(&[&[("a", "1"), ("c", "2")]]), plain);
}
