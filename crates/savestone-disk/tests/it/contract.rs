//! What the real and the simulated disk must agree on.

use std::io::ErrorKind;

use savestone_disk::{Disk, DiskFile, Folder, SimDisk};

fn on_both(check: impl Fn(&dyn Disk)) {
    let home = tempfile::tempdir().unwrap();
    check(&Folder::new(home.path().join("game/saves")));
    check(&SimDisk::new());
}

fn read(file: &dyn DiskFile) -> Vec<u8> {
    let mut bytes = vec![0; file.len().try_into().unwrap()];
    file.read_at(0, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_file_is_its_parts_and_is_never_overwritten() {
    on_both(|disk| {
        let large = vec![7; 100_000];
        disk.create("a", &[b"one", b"", &large, b"two"]).unwrap();
        assert_eq!(disk.create("a", &[b"x"]).unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(read(&*disk.open("a").unwrap()), [b"one", &large[..], b"two"].concat());
    });
}

#[test]
fn reading_past_the_end_is_an_error() {
    on_both(|disk| {
        disk.create("a", &[b"abcdef"]).unwrap();
        let (file, mut bytes) = (disk.open("a").unwrap(), [0; 2]);
        file.read_at(4, &mut bytes).unwrap();
        assert_eq!(&bytes, b"ef");
        for offset in [5, 6, 7, u64::MAX] {
            assert_eq!(
                file.read_at(offset, &mut bytes).unwrap_err().kind(),
                ErrorKind::UnexpectedEof
            );
        }
    });
}

#[test]
fn threads_read_one_file_at_once() {
    on_both(|disk| {
        disk.create("a", &[&Vec::from_iter(0..=255)]).unwrap();
        let file = disk.open("a").unwrap();
        let read_each = || {
            for offset in 0..=255 {
                let mut byte = [0];
                file.read_at(offset.into(), &mut byte).unwrap();
                assert_eq!(byte, [offset]);
            }
        };
        std::thread::scope(|scope| drop([scope.spawn(read_each), scope.spawn(read_each)]));
    });
}

#[test]
fn rename_replaces_and_listing_is_sorted() {
    on_both(|disk| {
        for name in ["c", "b", "a"] {
            disk.create(name, &[name.as_bytes()]).unwrap();
        }
        disk.rename("b", "c").unwrap();
        disk.sync().unwrap();
        assert_eq!(Vec::from_iter(disk.list().unwrap().into_iter().map(|it| it.name)), ["a", "c"]);
        assert_eq!(read(&*disk.open("c").unwrap()), b"b");
    });
}

#[test]
fn an_open_file_outlives_its_removal() {
    on_both(|disk| {
        disk.create("a", &[b"kept"]).unwrap();
        let file = disk.open("a").unwrap();
        disk.remove("a").unwrap();
        assert_eq!(read(&*file), b"kept");
    });
}

#[test]
fn a_missing_folder_is_an_empty_one() {
    on_both(|disk| {
        assert_eq!(disk.list().unwrap(), []);
        disk.sync().unwrap();
        for result in [disk.open("a").map(drop), disk.remove("a"), disk.rename("a", "b")] {
            assert_eq!(result.unwrap_err().kind(), ErrorKind::NotFound);
        }
    });
}

#[test]
fn a_name_cannot_leave_the_folder() {
    on_both(|disk| {
        for name in ["", ".", "..", "../x", "a/b", "a/", "a/.", "a\0"] {
            let (created, locked) = (disk.create(name, &[]), disk.lock(name).map(drop));
            for result in [created, locked, disk.rename("a", name), disk.remove(name)] {
                assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidInput, "{name:?}");
            }
        }
    });
}

#[test]
fn a_lock_excludes_its_own_process_until_dropped() {
    on_both(|disk| {
        let lock = disk.lock("lock").unwrap();
        assert_eq!(disk.lock("lock").unwrap_err().kind(), ErrorKind::WouldBlock);
        drop(disk.lock("another").unwrap());
        drop(lock);
        drop(disk.lock("lock").unwrap());
    });
}

#[test]
fn a_duplicate_is_made_even_of_a_file_that_has_been_removed() {
    on_both(|disk| {
        disk.create("a", &[b"kept"]).unwrap();
        let file = disk.open("a").unwrap();
        disk.hard_link("a", "linked").unwrap();
        disk.remove("a").unwrap();
        savestone_disk::duplicate(disk, &*file, "a", "copied").unwrap();
        assert_eq!(["linked", "copied"].map(|it| read(&*disk.open(it).unwrap())), [b"kept"; 2]);
    });
}
