//! `import` and `export`.

use std::fs::File;

use insta::assert_snapshot;
use savestone_slots::SaveFile;

use crate::desk::{Desk, Hero, hero};

/// The keys stay in the order in which they were typed, since an object may be an ordered map.
const COMPACT: &str = r#"{"seed":18446744073709551615,"name":"Zoë 世界","hp":16.0}"#;

#[test]
fn json_as_people_save_it_exports_as_the_same_bytes() {
    let typed = "{\r\n\t\"seed\": 18446744073709551615,\r\n\t\"name\": \"Zo\\u00eb 世界\", \"hp\": 1.6e1}\r\n";
    let with_mark = format!("\u{feff}{typed}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| with_mark.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 4] =
        [typed.into(), with_mark.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)];
    for form in forms {
        let desk = Desk::new();
        desk.write("in.json", form);
        desk.run("import in.json new/folder/out.sav", 0);
        assert_eq!(desk.run("export new/folder/out.sav", 0), COMPACT);
    }
}

#[test]
fn bad_json_is_refused_with_its_cause_and_changes_nothing() {
    let desk = Desk::with_saves();
    let refuse = |bytes: &[u8]| {
        desk.write("in.json", bytes);
        let before = desk.files();
        let message = desk.run("import in.json a.sav", 1);
        assert_eq!(desk.files(), before);
        message
    };
    let deep = "[".repeat(100_000);
    let inputs: [&[u8]; 9] = [
        b"",
        b"\"Zo\xeb\"",
        br#"{"gold":1,"gold":2}"#,
        b"[1,\n2,]",
        b"[Infinity]",
        b"[-Infinity]",
        b"[NaN]",
        b"[1 // one\n]",
        b"{} {}",
    ];
    assert_snapshot!(inputs.map(refuse).concat(), @"
    savestone: in.json: the file is empty
    savestone: in.json: the file is not UTF-8: save it as UTF-8
    savestone: in.json: gold: the key appears twice
    savestone: in.json: not JSON: trailing comma at line 2 column 3
    savestone: in.json: [0]: not JSON: a bare Infinity or NaN at line 1 column 2
    savestone: in.json: [0]: not JSON: a bare Infinity or NaN at line 1 column 2
    savestone: in.json: [0]: not JSON: a bare Infinity or NaN at line 1 column 2
    savestone: in.json: not JSON: a comment at line 1 column 4
    savestone: in.json: not JSON: text after the value at line 1 column 4
    ");
    assert!(refuse(deep.as_bytes()).contains("max_depth"));
}

#[test]
fn an_edited_save_keeps_its_header_and_the_old_one_is_the_backup() {
    let desk = Desk::with_saves();
    let (old, details) = (desk.files()["a.sav"].clone(), desk.slots().file("a").unwrap().details());
    desk.write("in.json", desk.run("export --pretty a.sav", 0).replace("Tim", "Kim"));
    let input = File::open(desk.path("in.json")).unwrap();
    assert!(desk.command("import - a.sav").stdin(input).output().unwrap().status.success());

    let new = SaveFile::open(desk.path("a.sav")).unwrap();
    assert_eq!(new.load::<Hero>().unwrap(), hero(u64::MAX, &[(9, "Kim")]));
    assert_eq!(new.header().kind.as_deref(), Some("hero"));
    assert_eq!(new.details().unwrap(), details.unwrap());
    assert_eq!(desk.files()["a.sav.bak"], old);
}

#[test]
fn swapped_arguments_and_bad_names_are_wrong_calls() {
    let desk = Desk::with_saves();
    desk.write("in.json", "{}");
    let before = desk.files();
    let calls = ["a.sav in.json", "in.json a.sav.bak", "in.json A.sav", "in.json .sav"];
    assert_snapshot!(calls.map(|call| desk.run(&format!("import {call}"), 2)).concat(), @"
    savestone: in.json: the name must end in `.sav`
    savestone: a.sav.bak: the name must end in `.sav`
    savestone: A.sav: some systems would take the name for `a.sav`
    savestone: .sav: the name is not allowed: it is empty
    ");
    assert_eq!(desk.files(), before);
}

#[test]
fn the_size_limit_is_named_and_adjustable() {
    let desk = Desk::with_saves();
    desk.write("in.json", "[1,2,3]");
    desk.run("import in.json b.sav --max-save-bytes 7", 0);
    for call in ["import in.json b.sav", "export b.sav"] {
        assert!(desk.run(&format!("{call} --max-save-bytes 6"), 1).contains("max_save_bytes"));
    }
}

#[test]
fn every_command_reads_as_deep_as_max_depth_allows() {
    let desk = Desk::new();
    let nested = |leaf: &str| format!("{}{leaf}{}", r#"{"a":["#.repeat(1024), "]}".repeat(1024));
    desk.write("in.json", nested("1"));
    desk.write("other.json", nested("2"));
    // Enough for a world to hand its chunks to other threads.
    std::fs::create_dir_all(desk.path("chunks/padding")).unwrap();
    std::fs::create_dir_all(desk.path("chunks/deep")).unwrap();
    desk.write("chunks/padding/a.json", format!("\"{}\"", "x".repeat(200_000)));
    desk.write("chunks/deep/a.json", nested("1"));
    let check = |calls: &[&str]| {
        for call in calls {
            assert!(desk.run(call, 1).contains("max_depth"), "{call}");
            desk.run(&format!("{call} --max-depth 2048"), 0);
        }
    };
    check(&["import in.json a.sav", "verify a.sav", "inspect a.sav", "export --pretty a.sav"]);
    check(&["diff a.sav other.json", "world import chunks w", "verify w"]);
    desk.write("chunks/deep/a.json", nested("2"));
    check(&["world import chunks w", "diff w@1 w@2", "world export --pretty w out"]);
    assert!(desk.run("verify a.sav --max-depth 2047", 1).contains("max_depth"));
    assert!(desk.run("verify a.sav --max-depth 2049", 2).contains("2048"));
}
