//! Files that someone has open, which Windows treats unlike any other system.

use std::fs;

use savestone_region::World;

use super::{Turn, Way, place};

#[test]
fn a_world_commits_and_opens_while_a_view_holds_files_that_were_pruned() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    Way::World.save(folder, 0).unwrap();
    let (view, _) = World::at(folder).kind::<Turn>().view().unwrap();
    for number in 1..20 {
        Way::World.save(folder, number).unwrap();
        assert_eq!(Way::World.load(folder), number);
    }
    assert_eq!(view.read::<Turn>(&place(0)).unwrap().unwrap().checked_number(), 0);
    let pruned = folder.join(format!("{}.gen", view.generation().unwrap()));
    drop(view);
    Way::World.save(folder, 20).unwrap();
    assert!(!fs::exists(pruned).unwrap());
}

#[test]
#[cfg(windows)]
fn a_scanner_is_waited_for_and_costs_no_save_if_it_stays() {
    use std::os::windows::fs::OpenOptionsExt;
    use std::thread;
    use std::time::Duration;

    const FILE_SHARE_READ: u32 = 1;
    for name in ["slot.sav", "slot.sav.bak"] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        (0..2).for_each(|number| Way::Slot.save(folder, number).unwrap());
        let scanner = fs::File::options()
            .read(true)
            .share_mode(FILE_SHARE_READ)
            .open(folder.join(name))
            .unwrap();
        // A backup that is held only stays as it is, since it is replaced after the save.
        let saved = Way::Slot.save(folder, 2);
        if name == "slot.sav" {
            assert!(matches!(saved, Err(savestone_slots::Error::Unwritable(_))), "{saved:?}");
            assert_eq!(Way::Slot.load(folder), 1);
        } else {
            saved.unwrap();
            assert_eq!(Way::Slot.load(folder), 2);
        }

        thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            drop(scanner);
        });
        Way::Slot.save(folder, 3).unwrap();
        assert_eq!(Way::Slot.load(folder), 3);
    }
}
