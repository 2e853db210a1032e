//! The tests of `savestone-store`.
#![cfg(test)]

mod forged;
mod pack;
mod worker;

use savestone_disk::{Disk, DiskFile, SimDisk};
use savestone_store::lineage::Ancestry;
use savestone_store::pack::FullLabel;
use savestone_store::{Role, Writer};

fn label(role: Role) -> FullLabel {
    let lineage = Ancestry::default().next(Writer::named("desktop"), 0, std::time::UNIX_EPOCH);
    FullLabel { kind: Some("hero".into()), build: "1.0".into(), ..FullLabel::new(role, lineage) }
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
