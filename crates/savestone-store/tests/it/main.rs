//! The tests of `savestone-store`.
#![cfg(test)]

mod forged;
mod pack;
mod worker;

use savestone_disk::{Disk, DiskFile, SimDisk};
use savestone_store::Role;
use savestone_store::pack::Label;

fn label(role: Role) -> Label<'static> {
    Label { role, sequence: 1, kind: Some("hero"), version: Some(1), build: "1.0" }
}

/// A disk whose one file is called `pack`.
fn holding(bytes: impl Into<Vec<u8>>) -> SimDisk {
    let disk = SimDisk::new();
    disk.put("pack", bytes);
    disk
}

fn file(bytes: impl Into<Vec<u8>>) -> Box<dyn DiskFile> {
    holding(bytes).open("pack").unwrap()
}
