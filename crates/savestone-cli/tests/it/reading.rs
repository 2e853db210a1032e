//! `verify`, `list`, `inspect` and `diff`.

use insta::assert_snapshot;
use serde_json::json;

use crate::desk::{Desk, hero};

/// What a command prints, with `#` over each true id, time and file size, since those vary.
fn masked(desk: &Desk, arguments: &str) -> String {
    let mut printed = desk.run(arguments, 0);
    for header in desk.slots().files().unwrap().into_iter().flat_map(|file| file.header) {
        let lineage = &header.lineage;
        let time = jiff::Timestamp::try_from(lineage.saved_at().unwrap()).unwrap();
        for varying in [
            time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            lineage.playthrough.to_string(),
            lineage.id.stamp.to_string(),
            lineage.id.writer.to_string(),
            format!("{} B", header.file_bytes),
        ] {
            printed = printed.replace(&varying, &"#".repeat(varying.len()));
        }
    }
    printed
}

#[test]
fn reading_changes_nothing_even_beside_damage() {
    let desk = Desk::with_saves();
    desk.edit("a.sav", |bytes| bytes.truncate(100));
    std::fs::remove_file(desk.path(".savestone-lock")).unwrap();
    let before = desk.files();
    for call in ["verify .", "inspect a.sav", "export a.sav", "diff a.sav.bak a.sav"] {
        desk.run(call, 1);
    }
    desk.run("list", 0);
    desk.run("recover a.sav", 0);
    assert_eq!(desk.files(), before);
}

#[test]
fn verify_notices_a_flipped_bit_anywhere() {
    let desk = Desk::new();
    let bytes = Desk::with_saves().files()["a.sav"].clone();
    for at in 0..bytes.len() {
        desk.write(&format!("{at}.sav"), &bytes);
        desk.edit(&format!("{at}.sav"), |bytes| bytes[at] ^= 1 << (at % 8));
    }
    let files = desk.json("verify .", 1)["files"].as_array().unwrap().clone();
    assert_eq!(files.len(), bytes.len());
    assert_eq!(files.iter().find(|file| file["problem"]["status"] != "invalid"), None);
}

#[test]
fn verify_checks_each_file_of_a_folder_and_passes_over_strangers() {
    let desk = Desk::with_saves();
    for stranger in ["notes.txt", "._a.sav", "gone.sav.aside-1"] {
        desk.write(stranger, "x");
    }
    assert_snapshot!(desk.run("verify .", 0), @"
    ./a.sav: ok
    ./a.sav.bak: ok
    ./gone.sav.aside-1: set aside; the save is damaged: the file does not start like a save
    ");
    desk.write("a.sav.bak", "");
    assert_eq!(desk.json("verify .", 1)["status"], "invalid");
    desk.run("verify a.sav", 0);
}

#[test]
fn list_shows_the_newest_first_and_trouble_per_slot() {
    let desk = Desk::with_saves();
    desk.slots().save("世界", &hero(2, &[])).unwrap();
    desk.write("broken.sav", "");
    assert_snapshot!(masked(&desk, "list"), @"
    name    saved                 playthrough       writer    root     size   title
    世界    ####################  ################  ########  hero v3  #####
    a       ####################  ################  ########  hero v3  #####  The old mill
    broken  -                     -                 -         -        -      (the save is damaged: the file is empty)
    ");

    let files = desk.json("list --files", 0);
    let names = Vec::from_iter(files.as_array().unwrap().iter().map(|row| &row["name"]));
    assert_eq!(names, ["a.sav", "a.sav.bak", "broken.sav", "世界.sav"]);
    assert_eq!(files[0]["header"]["summary"], json!([12]));
}

#[test]
fn inspect_shows_the_header_the_versions_and_the_space() {
    assert_snapshot!(masked(&Desk::with_saves(), "inspect a.sav.bak --top 4"), @"
    root         hero v3
    versions     hero v3
    role         save
    build        1.4
    title        The old mill
    summary      [12]
    thumbnail    5 B
    file         #####
    json         84 B
    digest       755eae69041f7e195b6e6dde6c20a54d
    playthrough  ################
    writer       ########
    stamp        ################
    depth        0
    saved at     ####################

    version  path
    2        pets[]

    json  share  count  path
    59 B  70%    1      pets
    56 B  67%    2      pets[]
    10 B  12%    2      pets[].name
    2 B   2%     2      pets[].id
    ");
}

#[test]
fn inspect_counts_the_entries_of_a_map_together() {
    let desk = Desk::new();
    let wide = serde_json::Map::from_iter((0..100).map(|key| (key.to_string(), json!({"x": 10}))));
    desk.write(
        "in.json",
        json!({"wide": wide, "keyed": {"$map": [[1, {"$v": 4, "$": [5]}]]}}).to_string(),
    );
    desk.run("import in.json a.sav", 0);
    let state = &desk.json("inspect a.sav", 0)["state"];
    assert_eq!(state["largest"][2], json!({"path": "wide[].x", "bytes": 200, "count": 100}));
    assert_eq!(state["versions"], json!({"keyed[]": [4]}));
}

#[test]
fn inspect_takes_every_object_at_a_path_for_a_map_once_one_is() {
    let desk = Desk::new();
    let map = |len: u32| {
        let entries = (0..len).map(|key| (format!("{len}-{key}"), json!({"$v": len, "x": [10]})));
        serde_json::Map::from_iter(entries)
    };
    desk.write("in.json", json!({"bags": [map(2), map(65), map(3)]}).to_string());
    desk.run("import in.json a.sav", 0);
    let state = &desk.json("inspect a.sav", 0)["state"];
    assert_eq!(state["largest"][4], json!({"path": "bags[][].x[]", "bytes": 140, "count": 70}));
    assert_eq!(state["versions"], json!({"bags[][]": [2, 3, 65]}));
}

#[test]
fn a_long_pretty_export_wraps_numbers_and_escapes_each_control_code() {
    let desk = Desk::new();
    let state = json!({"a": "\u{7f}", "b": vec![7; 65_536], "c": "\u{9b}", "d": vec![7; 65_536], "e": "\u{202e}"});
    desk.write("in.json", state.to_string());
    desk.run("import in.json a.sav", 0);
    let printed = desk.run("export --pretty a.sav", 0);
    assert_eq!(printed.lines().count(), 2 * 65_536 / 16 + 9);
    assert!(printed.chars().all(|c| c == '\n' || (' '..='~').contains(&c)));
    assert!(serde_json::from_str::<serde_json::Value>(&printed).unwrap() == state);
}

#[test]
fn inspect_shows_the_header_of_a_damaged_save() {
    let desk = Desk::with_saves();
    desk.edit("a.sav", |bytes| *bytes.last_mut().unwrap() ^= 1);
    let printed = desk.run("inspect a.sav", 1);
    assert!(printed.contains("The old mill") && printed.contains("damaged"), "{printed}");
}

#[test]
fn diff_matches_list_items_by_id_and_keeps_numbers_exact() {
    let desk = Desk::with_saves();
    assert_snapshot!(desk.run("diff a.sav.bak a.sav", 0), @r#"
    gold: 1 -> 18446744073709551615
    pets[id=7]: removed {"$v":2,"id":7,"name":"Rex"}
    pets[id=9].name: "Tom" -> "Tim"
    "#);
    assert_snapshot!(desk.run("diff a.sav.bak a.sav --json", 0), @r#"[{"path":"gold","before":1,"after":18446744073709551615},{"path":"pets[id=7]","before":{"$v":2,"id":7,"name":"Rex"}},{"path":"pets[id=9].name","before":"Tom","after":"Tim"}]"#);
    desk.write("same.json", desk.run("export --pretty a.sav", 0));
    assert_eq!(desk.run("diff a.sav same.json", 0), "");
}
