//! The simulated disk is as harsh as it says.

use std::collections::BTreeSet;

use savestone_disk::{Disk, SimDisk, Trouble};

#[test]
fn unsynced_entries_are_lost_in_every_combination() {
    let disk = SimDisk::new();
    disk.put("a", "a");
    disk.put("b", "b");
    disk.rename("a", "c").unwrap();
    disk.remove("b").unwrap();
    disk.create("d", &[b"d"]).unwrap();
    let survivors = |seed| String::from_iter(disk.crash(seed).files().into_keys());
    let expected = ["a", "ab", "abd", "ad", "bc", "bcd", "c", "cd"];
    assert_eq!(Vec::from_iter(BTreeSet::from_iter((0..200).map(survivors))), expected);

    disk.sync().unwrap();
    assert!((0..200).all(|seed| survivors(seed) == "cd"));
}

#[test]
fn unsynced_contents_are_dropped_torn_or_zeroed_even_after_a_folder_sync() {
    let disk = SimDisk::new();
    disk.inject(Trouble::SkipSync { sync: 0 });
    disk.create("a", &[b"abc"]).unwrap();
    disk.sync().unwrap();
    let survivors = BTreeSet::from_iter((0..500).map(|seed| disk.crash(seed).get("a").unwrap()));
    for expected in ["", "ab", "abc", "\0\0\0", "a\0\0", "a\0c"] {
        assert!(survivors.contains(expected.as_bytes()), "{expected:?}");
    }
}

#[test]
fn a_seed_replays_its_crash() {
    let disk = SimDisk::new();
    disk.create("a", &[b"abc"]).unwrap();
    let fingerprints = || Vec::from_iter((0..32).map(|seed| disk.crash(seed).fingerprint()));
    assert_eq!(fingerprints(), fingerprints());
    assert_eq!(BTreeSet::from_iter(fingerprints()).len(), 2);
}

#[test]
fn a_fork_keeps_what_is_unsynced_and_frees_the_locks() {
    let disk = SimDisk::new();
    let _lock = disk.lock("lock").unwrap();
    disk.create("a", &[b"abc"]).unwrap();
    let fork = disk.fork();
    disk.remove("a").unwrap();
    assert_eq!(fork.get("a").unwrap(), b"abc");
    assert!((0..32).any(|seed| fork.crash(seed).get("a").is_none()));
    drop(fork.lock("lock").unwrap());
}

#[test]
fn trouble_is_counted_from_its_injection() {
    let disk = SimDisk::new();
    disk.list().unwrap();
    disk.inject(Trouble::FailOnce { operation: 1 });
    disk.inject(Trouble::FailFrom { operation: 3 });
    assert_eq!([(); 5].map(|()| disk.list().is_ok()), [true, false, true, false, false]);
}

#[test]
fn work_is_logged_and_counted() {
    let disk = SimDisk::new();
    disk.create("a", &[b"abc"]).unwrap();
    let file = disk.open("a").unwrap();
    file.read_at(1, &mut [0; 2]).unwrap();
    disk.inject(Trouble::Unreadable { name: "a".into() });
    file.read_at(1, &mut [0; 2]).unwrap_err();

    let log = Vec::from_iter(disk.log().iter().map(ToString::to_string));
    assert_eq!(log, ["create a", "write a", "sync a", "open a", "read a", "read a"]);
    let counted = disk.counters();
    assert_eq!((counted.syncs, counted.bytes_written, counted.bytes_read), (1, 3, 2));
}
