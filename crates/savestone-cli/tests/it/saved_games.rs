//! Saved games that are worlds, and bundles.

use std::fs;

use savestone_region::{Details, Key, World};

use crate::desk::Desk;
use crate::world::{Town, rot};

/// The document `a.sav`, the world `w.sav` with its backup, and the file that only `w.sav` needs.
fn saved() -> (Desk, String) {
    let desk = Desk::with_saves();
    let mut world = World::in_slots(&desk.slots()).kind::<Town>().new_game();
    for name in ["Ash", "Alder"] {
        world.put(Key::location("t"), Town { name: name.into() }).unwrap();
        world.save_as("w", &Details::titled(name)).unwrap();
    }
    let header = desk.slots().file("w").unwrap().into_header();
    (desk, header.world.unwrap().file_names().last().unwrap())
}

#[test]
fn a_saved_game_its_bundle_and_their_import_are_read_alike() {
    let (desk, _) = saved();
    desk.run("bundle w.sav w.tar", 0);
    desk.run("import w.tar copy.sav", 0);
    for path in ["w.sav", "w.tar", "copy.sav"] {
        assert_eq!(desk.run(&format!("export {path}"), 0), r#"{"t":{"$v":2,"name":"Alder"}}"#);
        assert_eq!(desk.json(&format!("inspect {path}"), 0)["title"], "Alder");
        assert_eq!(desk.json(&format!("list {path}"), 0)[0]["key"], "t");
        assert_eq!(desk.json(&format!("diff w.sav.bak {path}"), 0)[0]["before"], "Ash");
        assert!(desk.run(&format!("recover {path}"), 0).contains("intact"));
        desk.run(&format!("verify {path}"), 0);
    }
    assert!(!desk.run("verify .", 0).contains(".chunks"));
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let (desk, _) = saved();
    desk.run("bundle w.sav cut.tar", 0);
    desk.edit("cut.tar", |bytes| bytes.truncate(600));
    let before = desk.files();
    for call in ["verify cut.tar", "import cut.tar b.sav", "bundle cut.tar b.tar"] {
        assert!(desk.run(call, 1).contains("cut short"));
    }
    for call in
        ["bundle a.sav b.tar", "bundle w.sav a.sav", "import w.sav a.sav", "diff a.sav w.sav"]
    {
        desk.run(call, 2);
    }
    desk.run("world forget . 5f3a9c01", 4);
    desk.run("world rescues . --discard w.sav", 4);
    assert_eq!(desk.files(), before);
}

#[test]
fn recover_mends_a_saved_game_and_its_slot() {
    let (desk, last) = saved();
    for file in [&last, "w.sav"] {
        desk.edit(file, |bytes| bytes[100] ^= 1);
    }
    desk.run("verify .", 1);
    desk.run("recover --apply w.sav", 0);
    desk.run("verify .", 0);
    assert!(desk.run("export w.sav", 0).contains("Alder"));
}

#[test]
fn recover_goes_back_from_a_lost_chunk_or_file() {
    for status in [1, 4] {
        let (desk, last) = saved();
        match status {
            1 => rot(&desk, &last, "\u{5}Alder"),
            _ => fs::remove_file(desk.path(&last)).unwrap(),
        }
        desk.run("verify .", status);
        desk.run("recover --apply w.sav", 0);
        desk.run("verify .", 0);
        assert!(desk.run("export w.sav", 0).contains("Ash"));
    }
}

#[test]
fn a_rescue_file_is_listed_and_discarded() {
    let desk = Desk::new();
    let frozen = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/format-1");
    for (folder, name) in [("rescued-world", "1.rescue"), ("slots", "quick.sav.rescue-1")] {
        for file in fs::read_dir(format!("{frozen}/{folder}")).unwrap().flatten() {
            let copy = format!("{folder}/{}", file.file_name().display());
            desk.write(&copy, fs::read(file.path()).unwrap());
        }
        assert_eq!(desk.json(&format!("world rescues {folder}"), 0)[0]["file"], name);
        desk.run(&format!("world rescues {folder} --discard {name}"), 0);
        assert_eq!(desk.run(&format!("world rescues {folder}"), 0), "no rescue files\n");
    }
}
