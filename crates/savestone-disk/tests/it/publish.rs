//! Staging and publishing, under trouble.

use std::io::{self, ErrorKind};

use savestone_disk::{Disk, Operation, SimDisk, Trouble, is_temporary, stage};

fn disk_with(trouble: Trouble) -> SimDisk {
    let disk = SimDisk::new();
    disk.put("save", "old");
    disk.inject(trouble);
    disk
}

fn replace(disk: &SimDisk) -> io::Result<()> {
    stage(disk, "save", &[b"new!"])?.publish()?;
    disk.sync()
}

#[track_caller]
fn assert_holds_only(disk: &SimDisk, bytes: &str) {
    assert_eq!(disk.files(), [("save".into(), bytes.into())].into());
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_temporary() {
    for trouble in [
        Trouble::Full { capacity_bytes: 3 },
        Trouble::Full { capacity_bytes: 5 },
        Trouble::FullAtSync { capacity_bytes: 5 },
    ] {
        let disk = disk_with(trouble);
        assert_eq!(replace(&disk).unwrap_err().kind(), ErrorKind::StorageFull);
        assert_holds_only(&disk, "old");
        disk.heal();
        replace(&disk).unwrap();
        assert_holds_only(&disk, "new!");
    }
}

#[test]
fn a_failed_sync_is_not_retried() {
    let disk = disk_with(Trouble::FailOnce { operation: 2 });
    replace(&disk).unwrap_err();
    assert!(matches!(disk.log()[2..], [Operation::SyncFile(_), Operation::Remove(_)]));
    assert_holds_only(&disk, "old");
}

#[test]
fn a_temporary_left_by_a_crash_is_recognised_and_replaced() {
    let disk = disk_with(Trouble::FailFrom { operation: 2 });
    replace(&disk).unwrap_err();
    assert_eq!(Vec::from_iter(disk.files().keys().map(|name| is_temporary(name))), [false, true]);
    disk.heal();
    replace(&disk).unwrap();
    assert_holds_only(&disk, "new!");
}

#[test]
fn a_scanner_is_waited_for_but_not_for_ever() {
    let brief = disk_with(Trouble::Held { name: "save".into(), attempts: 3 });
    replace(&brief).unwrap();
    assert_holds_only(&brief, "new!");

    let stuck = disk_with(Trouble::Held { name: "save".into(), attempts: usize::MAX });
    assert_eq!(replace(&stuck).unwrap_err().kind(), ErrorKind::ResourceBusy);
    assert_holds_only(&stuck, "old");
}

#[test]
fn a_power_cut_leaves_a_whole_file_and_the_new_one_after_success() {
    for operation in 0..=5 {
        let disk = disk_with(Trouble::FailFrom { operation });
        let result = replace(&disk);
        assert_eq!(result.is_ok(), operation == 5);
        for seed in 0..64 {
            let bytes = disk.crash(seed).get("save").unwrap();
            assert!(bytes == b"new!" || (bytes == b"old" && result.is_err()), "{operation} {seed}");
        }
    }
}

#[test]
fn both_syncs_are_needed() {
    for sync in 0..2 {
        let disk = disk_with(Trouble::SkipSync { sync });
        replace(&disk).unwrap();
        assert!((0..64).any(|seed| disk.crash(seed).get("save").unwrap() != b"new!"));
    }
}
