//! Checking text, diffs and pretty text.

use proptest::prelude::*;
use savestone_record::{Codec, Json, canonicalise, diff, stored_version};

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
fn items_behind_an_unchanged_start_are_still_matched_by_id() {
    let before = r#"[{"id":9},{"id":10,"v":0},{"id":2},{"id":3}]"#;
    let after = r#"[{"id":9},{"id":10,"v":1},{"id":3},{"id":2}]"#;
    assert_eq!(differences(before, after), ["[id=10].v: 0 -> 1", "[2]: 2 -> 3"]);
    let repeated = r#"[{"id":9},{"id":10,"v":0},{"id":9},{"id":3}]"#;
    assert_eq!(differences(before, repeated), ["[2].id: 2 -> 9"]);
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

fn pretty_list(items: &[String]) -> String {
    Json::parse(&format!("[{}]", items.join(","))).unwrap().pretty()
}

#[test]
fn a_long_list_of_numbers_is_wrapped() {
    let integers = Vec::from_iter((100..134).map(|n| n.to_string()));
    insta::assert_snapshot!(pretty_list(&integers), @"
    [
      100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115,
      116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131,
      132, 133
    ]
    ");
    let floats = Vec::from_iter((10..26).map(|n| format!("-{n}.25")));
    insta::assert_snapshot!(pretty_list(&floats), @"
    [
      -10.25, -11.25, -12.25, -13.25, -14.25, -15.25, -16.25, -17.25,
      -18.25, -19.25, -20.25, -21.25, -22.25, -23.25, -24.25, -25.25
    ]
    ");
    for other in [r#""a,b""#, "[1,2]", "true", "false", r#"{"a":1}"#, r#"{"$float":[1,2]}"#] {
        let mixed = [&integers[..], &[other.to_owned()]].concat();
        assert_eq!(pretty_list(&mixed).lines().count(), mixed.len() + 2, "{other}");
    }
}

#[test]
fn changing_one_number_changes_one_line() {
    let changes = [
        ("7", "-9223372036854775808"),
        ("7", "null"),
        ("0.5", "1.2345678901234568e-300"),
        ("0.5", r#"{"$float":"nan"}"#),
    ];
    for (usual, changed) in changes {
        let before = pretty_list(&vec![usual.to_owned(); 100]);
        for at in 0..100 {
            let mut numbers = vec![usual.to_owned(); 100];
            numbers[at] = changed.to_owned();
            let after = pretty_list(&numbers);
            assert_eq!(before.lines().count(), after.lines().count());
            assert_eq!(before.lines().zip(after.lines()).filter(|(a, b)| a != b).count(), 1);
        }
    }
}

#[test]
fn pretty_text_comes_in_small_pieces_and_ignores_white_space() {
    let item = format!(r#"{{"a":["é, \":\\",{{"b":1}}],"n":[{}0]}}"#, "1234,".repeat(40));
    let json = format!("[{}[{}0]]", format!("{item},").repeat(2000), "1,".repeat(100_000));
    let mut pieces = Vec::new();
    Json::parse(&json).unwrap().write_pretty(|piece| pieces.push(piece.to_owned()));
    assert!(pieces.iter().all(|piece| piece.len() < 70_000));
    let pretty = pieces.concat();
    assert!(pretty.contains(r#"    "a": ["é, \":\\", {"b": 1}],"#));
    assert!(canonicalise(&pretty).unwrap() == json);
    assert!(Json::parse(&pretty).unwrap().pretty() == pretty);
}

/// Nested lists and objects, some of which have a repeated key or a token that is no JSON.
fn nearly_json() -> impl Strategy<Value = String> {
    let sound = prop::sample::select(&["0", "12", "-1.5", "1e308", "null", r#""é\n""#][..]);
    let unsound = ["01", "1.", "1e309", "-1E999", "nul", r#""\ud800""#, "\"\n\"", "", "1]"];
    let unsound = unsound.map(String::from).into_iter().chain([format!("{}.0", "9".repeat(309))]);
    let unsound = prop::sample::select(Vec::from_iter(unsound));
    let keys = prop::sample::select(&["a", r"\u0061", "ab", "b", "", "$v", "id"][..]);
    let token = prop_oneof![9 => sound.prop_map(String::from), 1 => unsound];
    token.prop_recursive(4, 24, 3, move |value| {
        let member = (keys.clone(), value.clone()).prop_map(|(k, v)| format!(r#""{k}": {v}"#));
        prop_oneof![
            prop::collection::vec(value, 0..4).prop_map(|it| format!("[{}]", it.join(","))),
            prop::collection::vec(member, 0..4).prop_map(|it| format!("{{{}}}", it.join(","))),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_view_refuses_what_canonicalising_does_and_in_the_same_words(
        text in nearly_json(),
        max_depth in 1_u32..6,
    ) {
        let refusal = Json::parse_to_depth(&text, max_depth).err();
        let expected = Codec::with_max_depth(max_depth).canonicalise(&text).err();
        prop_assert_eq!(refusal.map(|it| it.to_string()), expected.map(|it| it.to_string()));
    }
}

#[test]
fn the_roots_version_is_found_wherever_its_tag_is() {
    let versions = [r#"{"$v":3,"a":1}"#, r#"{"a":{"$v":9}, "$v": 2.0}"#, r#"{"a":{"$v":9}}"#, "[]"];
    assert_eq!(versions.map(|json| stored_version(json).unwrap()), [3, 2, 1, 1]);
    assert!(stored_version(r#"{"$v":0}"#).is_err());
}
