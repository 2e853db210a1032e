//! Cuts the power at every operation of a durable replacement, and prints what can survive.

use std::collections::BTreeSet;
use std::io;

use savestone_disk::{Disk, SimDisk, Trouble, stage};

fn main() -> io::Result<()> {
    let start = SimDisk::new();
    start.put("save", "old");
    let undisturbed = start.fork();
    replace(&undisturbed)?;

    for (operation, next) in (0..).zip(undisturbed.log()) {
        let disk = start.fork();
        disk.inject(Trouble::FailFrom { operation });
        replace(&disk).ok();
        let survivors: BTreeSet<_> = (0..32)
            .filter_map(|seed| String::from_utf8(disk.crash(seed).get("save")?).ok())
            .collect();
        println!("power cut before `{next}`: {survivors:?}");
    }
    Ok(())
}

fn replace(disk: &dyn Disk) -> io::Result<()> {
    stage(disk, "save", &[b"new"])?.publish()?;
    disk.sync()
}
