//! How files become chunks, and chunks files.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use savestone_region::{Key, World};

use crate::desk::Desk;

/// The world `w`, in which each chunk holds its own key.
fn with_keys(keys: impl IntoIterator<Item = Key>) -> Desk {
    let desk = Desk::new();
    let (mut world, _) = World::at(desk.path("w")).open().unwrap();
    for key in keys {
        world.import(key.clone(), serde_json::to_string(&key).unwrap()).unwrap();
    }
    world.commit().unwrap();
    desk
}

#[test]
fn a_folder_comes_back_under_its_own_names_from_any_encoding() {
    let desk = Desk::new();
    let text = "{\"name\": \"Zoë\",\r\n\"seed\":18446744073709551615}";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 3] = [text.into(), format!("\u{feff}{text}").into(), utf16];
    let names = ["8.0.-1/2.map", "a%20b", "50%", ".hidden", "@home", "@group/7", "世界 1.json"];
    for (name, bytes) in names.iter().zip(forms.iter().cycle()) {
        desk.write(&format!("in/{name}"), bytes);
    }
    desk.write("in/.DS_Store", "\0");
    desk.write("in/.git/HEAD", "ref");
    // The second time, the world is inside the folder.
    (0..2).for_each(|_| _ = desk.run("world import in in/w", 0));
    desk.run("world export in/w out", 0);
    let canonical = r#"{"name":"Zoë","seed":18446744073709551615}"#;
    assert_eq!(desk.tree("out"), BTreeMap::from(names.map(|it| (it.into(), canonical.into()))));
}

#[test]
fn one_bad_file_is_named_and_nothing_is_committed() {
    let desk = with_keys([Key::location("kept")]);
    let before = desk.tree("w");
    desk.write("in/good", "1");
    let bad: [(&[u8], _); 4] =
        [(b"", "empty"), (b"\"\xeb\"", "UTF-8"), (b"[1,]", "line 1"), (br#"{"g":1,"g":2}"#, "g")];
    for (bytes, cause) in bad {
        desk.write("in/bad", bytes);
        let printed = desk.run("world import in w", 1);
        assert!(printed.split_once("bad: ").unwrap().1.contains(cause), "{printed}");
    }
    std::fs::create_dir(desk.path("empty")).unwrap();
    desk.run("world import empty w", 2);
    assert_eq!(desk.tree("w"), before);
}

#[test]
fn every_key_has_a_file_inside_the_folder_and_is_imported_as_itself() {
    let keys = [
        "../up",
        "/root",
        "a//b/",
        r"a\b",
        "C:x",
        "C%3Ax",
        "nul.txt",
        "COM¹",
        "x.",
        "x ",
        ".",
        "%empty",
        "\u{1b}[2J",
        ".git/config",
        "@global/x",
    ];
    let desk = with_keys(keys.map(Key::location).into_iter().chain([Key::global("x")]));
    desk.run("world export w deep/out", 0);
    assert_snapshot!(Vec::from_iter(desk.tree("deep").into_keys()).join("\n"), @"
    out/%1B[2J
    out/%25empty
    out/%2E
    out/%2E%2E/up
    out/%2Egi%74/config
    out/%43OM%C2%B9
    out/%6Eul.tx%74
    out/%78%20
    out/%78%2E
    out/%empty/root
    out/@global/x
    out/@location/@global/x
    out/C%253Ax
    out/C%3Ax
    out/a%5Cb
    out/a/%empty/b/%empty
    ");
    assert_eq!(desk.json("world import deep/out w", 0)["unchanged"], keys.len() + 1);
    assert!(!desk.run("list w", 0).contains('\u{1b}'));
}

#[test]
fn keys_that_some_system_takes_for_one_path_are_never_both_written() {
    let long = "x".repeat(256);
    let keys = ["AAA", "aaa", "e\u{301}", "é", "f", "f/g", "H/1", "h/2", &long];
    let desk = with_keys(keys.map(Key::location));
    let report = desk.json("world export w out", 1);
    let left_out = report["left_out"].as_array().unwrap().iter().map(|it| it["key"].clone());
    assert_eq!(Vec::from_iter(left_out), ["aaa", "f/g", "h/2", &long, "é"]);
    assert_eq!(desk.tree("out").len(), 4);
}

#[test]
fn an_export_into_a_used_folder_replaces_nothing() {
    let desk = with_keys(["a", "z"].map(Key::location));
    desk.write("out/notes", "mine");
    desk.write("out/z", "an hour of edits");
    let before = desk.tree("out");
    assert!(desk.run("world export w out", 2).contains("in the way"));
    assert_eq!(desk.tree("out"), before);

    desk.write("out/z", r#""z""#);
    desk.run("world export w out", 0);
    assert_eq!((desk.tree("out").len(), &desk.tree("out")["notes"]), (3, &before["notes"]));
}

#[test]
#[cfg(unix)]
fn an_export_follows_no_link_out_of_its_folder() {
    let desk = with_keys([Key::location("sub/a")]);
    desk.write("out/notes", "");
    desk.write("elsewhere/notes", "");
    std::os::unix::fs::symlink(desk.path("elsewhere"), desk.path("out/sub")).unwrap();
    desk.run("world export w out", 2);
    assert_eq!(desk.tree("elsewhere").len(), 1);
}
