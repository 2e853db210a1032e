//! `clock assign`, `regenerate` and `check`.

use insta::assert_snapshot;

use crate::desk::Desk;

const UUID: &str = "0b6f1c1e-7d55-4d2a-9a41-3f1f0c2d9e77";

#[test]
fn assign_is_idempotent_and_keeps_the_other_fields() {
    let desk = Desk::new();
    desk.write("tide.json", "\u{feff}{\"moons\": 2.50, \"start\": 6}");
    assert_snapshot!(desk.run("clock check .", 1), @"./tide.json: no persistent id; run `savestone clock assign` on it");

    let printed = desk.run("clock assign .", 0);
    let id = printed.trim().strip_prefix("./tide.json: assigned ").unwrap();
    let assigned = desk.files();
    let expected =
        format!("{{\n  \"moons\": 2.50,\n  \"start\": 6,\n  \"persistent_id\": \"{id}\"\n}}\n");
    assert_eq!(assigned, [("tide.json".to_owned(), expected.into_bytes())].into());

    assert_eq!(desk.run("clock assign tide.json", 0), format!("tide.json: kept {id}\n"));
    assert_eq!(desk.files(), assigned);
    desk.run("clock check . tide.json", 0);
}

#[test]
fn check_finds_a_copied_file_and_regenerate_repairs_it() {
    let desk = Desk::new();
    for name in ["a.json", "b.json"] {
        desk.write(name, format!(r#"{{"persistent_id": "{UUID}"}}"#));
    }
    assert_snapshot!(desk.run("clock check .", 1), @"./a.json, ./b.json: all are 0b6f1c1e-7d55-4d2a-9a41-3f1f0c2d9e77; run `savestone clock regenerate` on each copy");
    assert!(desk.run("clock regenerate b.json", 0).ends_with(&format!("replacing {UUID}\n")));
    desk.run("clock check .", 0);
}

#[test]
fn check_finds_a_shared_override() {
    let desk = Desk::new();
    desk.write("a.json", r#"{"clock_id_override": "world"}"#);
    desk.run("clock check .", 0);
    desk.write("b.json", r#"{"clock_id_override": "world"}"#);
    let shared = &desk.json("clock check a.json b.json", 1)["shared_overrides"];
    assert_eq!(shared["world"], serde_json::json!(["a.json", "b.json"]));
}

#[test]
fn one_bad_file_stops_assign_before_it_writes() {
    let desk = Desk::new();
    desk.run("clock check .", 2);
    desk.write("a.json", "{}");
    desk.write("z.json", r#"{"persistent_id": "soon"}"#);
    let before = desk.files();
    assert_snapshot!(desk.run("clock assign .", 1), @"savestone: ./z.json: `persistent_id` must be a UUID at line 1 column 25");
    assert_eq!(desk.files(), before);
}
