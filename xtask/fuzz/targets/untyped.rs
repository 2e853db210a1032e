//! Any two texts, through everything that needs no type, with serde_json as a second opinion.
#![no_main]

use libfuzzer_sys::fuzz_target;
use savestone_record::{FaultKind, Json, canonicalise, diff, stored_version};
use serde::de::IgnoredAny;
use serde_json::Value;

fuzz_target!(|texts: &str| {
    let (before, after) = texts.split_once('\0').unwrap_or((texts, "{}"));
    if let (Some(before), Some(after)) = (canonical(before), canonical(after)) {
        let differences = diff(Json::parse(&before).unwrap(), Json::parse(&after).unwrap());
        assert_eq!(differences.is_empty(), before == after);
        assert!(differences.iter().all(|it| !it.to_string().contains(char::is_control)));
    }
});

fn canonical(text: &str) -> Option<String> {
    stored_version(text).ok();
    savestone_migrate::tidy(text, |fields| fields.remove("id")).ok();
    let theirs = serde_json::from_str::<Value>(text);
    let canonical = match canonicalise(text) {
        Ok(canonical) => canonical,
        Err(fault) => {
            assert!(theirs.is_err() || fault.kind() == FaultKind::RepeatedKey, "{fault}");
            return None;
        }
    };
    // Unlike a `Value`, this has no limit on depth or on the length of an integer.
    serde_json::from_str::<IgnoredAny>(text).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&canonical).ok(), theirs.ok());
    assert_eq!(canonicalise(&canonical).unwrap(), canonical);
    assert_eq!(canonicalise(&Json::parse(text).unwrap().pretty()).unwrap(), canonical);
    Some(canonical)
}
