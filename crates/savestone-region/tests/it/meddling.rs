//! What a player or another program does to a world's folder.

use savestone_disk::{Disk, Operation, SimDisk, Trouble};
use savestone_region::{Error, StoreError, World};

use crate::game::{Tile, at, commit, noise, open, options, tile, tiles};

fn fill(world: &mut World) {
    (0..20).for_each(|name| _ = commit(world, &[(&name.to_string(), &noise(name, 20_000))]));
}

#[test]
fn a_file_that_is_removed_during_play_is_written_again() {
    let start = SimDisk::new();
    fill(&mut open(&start));
    for name in start.files().into_keys() {
        for changes in [&[("0", "changed")][..], &[]] {
            let disk = start.fork();
            let mut world = open(&disk);
            disk.remove(&name).unwrap();
            commit(&mut world, changes);
            let reopened =
                options(&disk.crash(0)).view().map(|it| tiles(&it.0) == tiles(&world.view()));
            assert!(matches!(reopened, Ok(true)), "{changes:?} without {name}: {reopened:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_folder_that_is_removed_during_play_is_written_again() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("world");
    let options = World::at(&folder).kind::<Tile>();
    let mut world = options.open().unwrap().0;
    fill(&mut world);
    let mut expected = tiles(&world.view());
    std::fs::remove_dir_all(&folder).unwrap();
    for text in ["after", "and later"] {
        commit(&mut world, &[("0", text)]);
        expected.insert(at(0), text.into());
        let (view, report) = options.view().unwrap();
        assert!(tiles(&view) == expected && report.notices.is_empty(), "{report:?}");
    }
    assert!(matches!(options.open(), Err(Error::Store(StoreError::Locked))));
}

#[test]
#[cfg(unix)]
fn a_linked_folder_whose_target_is_away_is_not_a_new_world() {
    let home = tempfile::tempdir().unwrap();
    let path = |name| home.path().join(name);
    commit(&mut World::at(path("drive")).kind::<Tile>().open().unwrap().0, &[("a", "1")]);
    std::os::unix::fs::symlink(path("drive"), path("link")).unwrap();
    let options = World::at(path("link")).kind::<Tile>();
    assert_eq!(tile(&options.view().unwrap().0, "a"), "1");
    std::fs::rename(path("drive"), path("away")).unwrap();
    for error in [options.open().err(), options.view().err(), options.exists().err()] {
        assert!(matches!(error, Some(Error::Store(StoreError::Unreadable(_)))), "{error:?}");
    }
}

#[test]
fn a_file_that_another_program_briefly_has_open_is_waited_for() {
    let disk = SimDisk::new();
    let file = commit(&mut open(&disk), &[("a", "1")]);
    for name in [&file, "CURRENT"] {
        disk.inject(Trouble::InUse { name: name.into(), attempts: 3 });
    }
    let (view, report) = options(&disk).view().unwrap();
    assert_eq!((tile(&view, "a"), report.notices), ("1".into(), vec![]));
}

#[test]
fn a_commit_that_fails_at_its_last_rename_changes_nothing() {
    let start = SimDisk::new();
    (0..5).for_each(|round| _ = commit(&mut open(&start), &[("a", &round.to_string())]));
    let (calm, disk) = (start.fork(), start.fork());
    commit(&mut open(&calm), &[("a", "new")]);
    let operation = calm.log().iter().rposition(|it| matches!(it, Operation::Rename(..))).unwrap();
    disk.inject(Trouble::FailOnce { operation });
    let mut world = open(&disk);
    world.put(at("a"), Tile("new".into())).unwrap();
    assert!(matches!(world.commit(), Err(Error::Store(StoreError::Unwritable(_)))));
    assert!(disk.files() == start.files());
    world.commit().unwrap();
    assert_eq!(tile(&open(&disk.crash(0)).view(), "a"), "new");
}
