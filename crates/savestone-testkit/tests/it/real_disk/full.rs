//! A small file system that fills up.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use savestone_slots::Error;
use tempfile::TempDir;

use super::WAYS;

const DISK_BYTES: u64 = 8 << 20;
const BLOCK_BYTES: u64 = 4096;

#[test]
#[ignore = "mounts a file system, which needs root"]
fn a_full_tmpfs_loses_nothing() {
    fill(&Mounted::new(&["-t", "tmpfs", "-o", &format!("size={DISK_BYTES}")], "tmpfs".as_ref()));
}

#[test]
#[ignore = "mounts a file system, which needs root and a loop device"]
fn a_full_ext4_loses_nothing() {
    let image = tempfile::NamedTempFile::new().unwrap();
    image.as_file().set_len(DISK_BYTES).unwrap();
    assert!(Command::new("mkfs.ext4").arg("-q").arg(image.path()).status().unwrap().success());
    fill(&Mounted::new(&["-o", "loop"], image.path()));
}

/// Fills the disk, and then frees it block by block until a save fits.
fn fill(disk: &Mounted) {
    for way in WAYS {
        let folder = disk.0.path().join(format!("{way:?}"));
        (0..4).for_each(|number| way.save(&folder, number).unwrap());
        let before = files(&folder);
        let mut ballast = File::create(disk.0.path().join("ballast")).unwrap();
        let full = io::copy(&mut io::repeat(1).take(DISK_BYTES), &mut ballast).unwrap_err();
        assert_eq!(full.kind(), ErrorKind::StorageFull);

        let mut refusals = 0;
        while let Err(error) = way.save(&folder, 4) {
            let is_full =
                matches!(&error, Error::Unwritable(it) if it.kind() == ErrorKind::StorageFull);
            assert!(is_full, "{way:?}: {error}");
            assert!(files(&folder) == before, "{way:?} changed a file");
            assert_eq!(way.load(&folder), 3);
            ballast.set_len(ballast.metadata().unwrap().len() - BLOCK_BYTES).unwrap();
            ballast.sync_all().unwrap();
            refusals += 1;
        }
        assert!(refusals >= 5, "{way:?} was refused only {refusals} times");
        assert_eq!(way.load(&folder), 4);
        ballast.set_len(0).unwrap();
        println!("{way:?}: refused {refusals} times, then saved");
    }
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

struct Mounted(TempDir);

impl Mounted {
    fn new(options: &[&str], source: &Path) -> Self {
        let point = tempfile::tempdir().unwrap();
        let mount = Command::new("mount").args(options).args([source, point.path()]).status();
        assert!(mount.unwrap().success(), "cannot mount: run this test as root");
        Self(point)
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        Command::new("umount").arg(self.0.path()).status().ok();
    }
}
