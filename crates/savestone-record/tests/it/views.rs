//! Diffs and pretty text.

use savestone_record::{Json, diff, stored_version};

fn differences(before: &str, after: &str) -> Vec<String> {
    let (before, after) = (Json::parse(before).unwrap(), Json::parse(after).unwrap());
    diff(before, after).iter().map(ToString::to_string).collect()
}

#[test]
fn a_diff_follows_fields_indexes_ids_and_keys() {
    let before = r#"{"a":[1,2],"m":{"$map":[[7,"x"]]},"n":[{"id":1,"v":0},{"id":2}],"old":0}"#;
    let after = r#"{"a":[1,3,4],"m":{"$map":[[7,"y"]]},"n":[{"id":0},{"id":1,"v":5},{"id":2}]}"#;
    assert_eq!(
        differences(before, after),
        [
            "a[1]: 2 -> 3",
            "a[2]: added 4",
            r#"m[key=7]: "x" -> "y""#,
            "n[id=1].v: 0 -> 5",
            r#"n[id=0]: added {"id":0}"#,
            "old: removed 0",
        ]
    );
}

#[test]
fn a_new_order_is_a_difference() {
    assert_eq!(differences(r#"[{"id":1},{"id":2}]"#, r#"[{"id":2},{"id":1}]"#), ["[0]: 1 -> 2"]);
    let (before, after) = (r#"{"$map":[[1,0],[2,0]]}"#, r#"{"$map":[[2,0],[1,0]]}"#);
    assert_eq!(differences(before, after), ["[#0]: 1 -> 2"]);
}

#[test]
fn a_diff_prints_no_control_codes() {
    let lines = differences(r#"{"\u001b":"a"}"#, "{\"\\u001b\":\"\u{9b}\u{202e}\"}");
    assert_eq!(lines, [r#"["\u{1b}"]: "a" -> "\u{9b}\u{202e}""#]);
}

#[test]
fn pretty_text_keeps_short_values_on_one_line() {
    let json = format!(r#"{{"at":[1,2],"motto":"{}","none":{{}}}}"#, "o".repeat(70));
    let expected = format!(
        "{{\n  \"at\": [1, 2],\n  \"motto\": \"{}\",\n  \"none\": {{}}\n}}",
        "o".repeat(70)
    );
    assert_eq!(Json::parse(&json).unwrap().pretty(), expected);
}

#[test]
fn the_roots_version_is_found_wherever_its_tag_is() {
    let versions = [r#"{"$v":3,"a":1}"#, r#"{"a":{"$v":9}, "$v": 2.0}"#, r#"{"a":{"$v":9}}"#, "[]"];
    assert_eq!(versions.map(|json| stored_version(json).unwrap()), [3, 2, 1, 1]);
    assert!(stored_version(r#"{"$v":0}"#).is_err());
}
