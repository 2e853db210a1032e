//! The values that are made up for a type without parts.

use savestone_record::encode;

/// Tried on a type that parses itself from text, once it has refused an ordinary string.
const FORMATTED_TEXTS: [&str; 8] = [
    "00000000-0000-4000-8000-000000000000",
    "2001-02-03",
    "2001-02-03T04:05:06",
    "2001-02-03T04:05:06Z",
    "04:05:06",
    "127.0.0.1",
    "1.2.3",
    "1",
];

macro_rules! texts {
    ($($value:expr),*) => { [$(encode(&$value)),*].into_iter().flatten().collect() };
}

/// The values of the type called `word` as JSON, with the most widely accepted one first.
pub(super) fn made_up(word: &str) -> Vec<String> {
    match word {
        "u8" => texts![1, 0, u8::MAX],
        "u16" => texts![1, 0, u16::MAX],
        "u32" => texts![1, 0, u32::MAX],
        "u64" => texts![1, 0, u64::MAX],
        "u128" => texts![1, 0, u128::MAX],
        "i8" => texts![1, 0, i8::MIN, i8::MAX],
        "i16" => texts![1, 0, i16::MIN, i16::MAX],
        "i32" => texts![1, 0, i32::MIN, i32::MAX],
        "i64" => texts![1, 0, i64::MIN, i64::MAX],
        "i128" => texts![1, 0, i128::MIN, i128::MAX],
        "f32" => texts![1.0, 0.0, 0.5, f32::MIN, f32::MAX],
        "f64" => texts![1.0, 0.0, 0.5, f64::MIN, f64::MAX],
        "bool" => texts![false, true],
        "char" => texts!['a', char::MAX],
        "string" | "field name" => texts!["abc", "", "$ \"Zoë\""],
        "bytes" => [r#"{"$bytes":"AP8="}"#, r#"{"$bytes":""}"#].map(str::to_owned).into(),
        "unit" | "no data" => texts![()],
        _ => Vec::new(),
    }
}

/// More values to try on a type that has refused a made-up one. An enum that is stored as a number
/// shows its variants by those that it accepts.
pub(super) fn further_guesses(word: &str) -> Vec<String> {
    match word {
        "string" => FORMATTED_TEXTS.iter().flat_map(encode).collect(),
        "u8" | "u16" | "u32" | "u64" => (0..=255).map(|it: i16| it.to_string()).collect(),
        "i8" | "i16" | "i32" | "i64" => (-128..=255).map(|it: i16| it.to_string()).collect(),
        _ => Vec::new(),
    }
}
