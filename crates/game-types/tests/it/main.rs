//! serde_json's features change no value and no byte: one snapshot holds under all of them.
#![cfg(test)]

mod content_ids;
mod other_crates;

use std::collections::BTreeMap;

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::{Opaque, canonicalise, decode, encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

const NUMBERS: [&str; 15] = [
    "0",
    "-0",
    "-0.0",
    "16.0",
    "1.50",
    "1E2",
    "1e16",
    "0.1",
    "5e-324",
    "1.5777777777770001",
    "9007199254740993",
    "-9223372036854775808",
    "18446744073709551615",
    "0.1000000000000000000000001",
    "1e999",
];

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Whole(u64),
    Real(f64),
}

#[derive(Debug, Serialize, Deserialize)]
struct Flattened {
    #[serde(flatten)]
    rest: BTreeMap<String, f64>,
}

#[record(kind = "stepped", version = 2, steps = [rename])]
#[derive(Debug, Serialize, Deserialize)]
struct Stepped {
    new: f64,
}

fn rename(fields: &mut Fields) -> StepResult {
    let old: Value = fields.take("old")?;
    fields.insert("new", old)
}

/// The bytes that `json` is saved as after it has been loaded as a `T`.
fn cycled<T: Serialize + DeserializeOwned>(json: &str) -> String {
    let saved = decode::<T>(json).and_then(|value| encode(&value));
    saved.unwrap_or_else(|fault| format!("{:?}", fault.kind()))
}

#[test]
fn the_features_that_were_asked_for_are_on() {
    let text = r#"{"b":1.50,"a":0}"#.parse::<Value>().unwrap().to_string();
    assert!(text.starts_with(r#"{"b""#) || !cfg!(feature = "preserve_order"));
    assert!(text.contains("1.50") || !cfg!(feature = "arbitrary_precision"));
}

#[test]
fn numbers_read_and_write_alike() {
    let rows = NUMBERS.map(|number| {
        let parsed = number.parse::<Value>().ok().and_then(|value| encode(&value).ok());
        let columns = [
            ("canonical", canonicalise(number).unwrap_or_else(|it| format!("{:?}", it.kind()))),
            ("opaque", cycled::<Opaque>(number)),
            ("f32", cycled::<f32>(number)),
            ("f64", cycled::<f64>(number)),
            ("i128", cycled::<i128>(number)),
            ("untagged", cycled::<Untagged>(number)),
            ("flattened", cycled::<Flattened>(&format!(r#"{{"x":{number}}}"#))),
            ("stepped", cycled::<Stepped>(&format!(r#"{{"old":{number}}}"#))),
            ("Value", cycled::<Value>(number)),
            ("Value parsed by serde_json", parsed.unwrap_or("refused".into())),
        ];
        format!("{number}\n{}", columns.map(|(name, text)| format!("  {name}: {text}\n")).concat())
    });
    insta::assert_snapshot!(rows.concat());
}

#[test]
fn a_value_in_a_state_is_written_sorted_and_comes_back_equal() {
    let value = json!({"z": [0.1, -7, u64::MAX, 1e16, 16.0], "$odd": null, "a": {"y": 1, "b": 2}});
    let saved = encode(&value).unwrap();
    let expected =
        r#"{"$$odd":null,"a":{"b":2,"y":1},"z":[0.1,-7,18446744073709551615,1e16,16.0]}"#;
    assert_eq!(saved, expected);
    assert_eq!(decode::<Value>(&saved).unwrap(), value);
    assert_eq!(encode(value.as_object().unwrap()).unwrap(), expected);
}

#[test]
fn an_integer_beyond_64_bits_is_exact_or_refused() {
    let big = "18446744073709551616";
    assert_eq!([cycled::<u128>(big), cycled::<Opaque>(big)], [big, big]);
    assert_eq!(cycled::<Untagged>(big), "Shape");
    let value_holds_it = big.parse::<Value>().unwrap().to_string().as_str().eq(big);
    assert_eq!(cycled::<Value>(big), if value_holds_it { big } else { "Shape" });
}

#[test]
fn raw_text_is_written_canonically_and_does_not_load() {
    let raw = RawValue::from_string(r#"{ "b": 1.50, "a": 2 }"#.into()).unwrap();
    let saved = encode(&raw).unwrap();
    assert_eq!(saved, r#"{"a":2,"b":1.5}"#);
    assert_eq!(cycled::<Box<RawValue>>(&saved), "Shape");
}
