//! The real and the simulated disk keep the contract, and the check notices a disk that does not.

use savestone_disk::{Disk, Folder, SimDisk, check_contract};

#[test]
fn a_folder_keeps_the_contract() {
    let home = tempfile::tempdir().unwrap();
    check_contract(&Folder::new(home.path().join("game/saves"))).unwrap();
}

#[test]
fn the_simulated_disk_keeps_the_contract() {
    check_contract(&SimDisk::new()).unwrap();
}

#[test]
fn a_breach_names_its_clause() {
    let disk = SimDisk::new();
    disk.put("stray", "left behind");
    let breach = check_contract(&disk).unwrap_err().to_string();
    assert!(breach.contains("never written to is empty"), "{breach}");
}

#[test]
fn both_disks_link_a_file_without_copying_it() {
    let home = tempfile::tempdir().unwrap();
    for disk in [&Folder::new(home.path()) as &dyn Disk, &SimDisk::new()] {
        disk.create("a", &[b"kept"]).unwrap();
        disk.hard_link("a", "linked").unwrap();
        disk.remove("a").unwrap();
        assert_eq!(disk.open("linked").unwrap().len(), 4);
    }
}
