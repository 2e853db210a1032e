//! Taking over plain JSON saves, as people's tools write them.

use std::fs;

use savestone_migrate::{record, tidy};
use savestone_slots::{Error, Limits, Slots};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::game::{BetaHero, Hero, SPOILS, assert_fails, day, names, played, spoil};

#[record(kind = "pilot")]
#[derive(Serialize, Deserialize, Debug)]
struct Pilot {
    call: String,
    fuel: u32,
    hull: f32,
    seed: u64,
}

const CLEAN: &str = r#"{"call":"Renée 空","fuel":80,"hull":0.25,"seed":18446744073709551614}"#;

fn plain(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[test]
fn every_faithful_form_gives_the_same_save_and_the_original_is_kept() {
    let reordered = r#"{ "seed": 18446744073709551614, "hull": 2.5E-1, "fuel": 80, "\u0063all": "Ren\u00e9e \u7a7a" }"#;
    for bytes in [
        CLEAN.into(),
        reordered.into(),
        format!("\u{feff}{}\r\n", CLEAN.replace(',', ",\r\n\t")).into_bytes(),
        utf16(CLEAN, u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        CLEAN.replace("80", "80.0").into_bytes(),
    ] {
        let (slots, original) = (played([]).1, plain(&bytes));
        slots.adopt::<Pilot>("slot", &original, Ok).unwrap();
        assert_eq!(slots.file("slot").unwrap().json().unwrap(), CLEAN);
        assert_eq!(fs::read(&original).unwrap(), bytes);
    }
}

#[test]
fn every_unfaithful_form_is_refused_with_its_cause() {
    let refusals = [
        CLEAN.replace("18446744073709551614", "1.8446744073709552e19").into_bytes(),
        CLEAN.replace("18446744073709551614", "9007199254740992.0").into_bytes(),
        b"{\"call\":\"Ren\xe9e\"}".into(),
        utf16(CLEAN, u16::to_le_bytes)[..21].into(),
        CLEAN.replace('}', r#","fuel":81}"#).into_bytes(),
        CLEAN.replace("0.25", "\nInfinity").into_bytes(),
        CLEAN.replace('}', ",\n}").into_bytes(),
        CLEAN.replace('}', r#","debug":true}"#).into_bytes(),
        Vec::new(),
        b"\xef\xbb\xbf\r\n".into(),
    ]
    .map(|bytes| {
        let (disk, slots) = played([]);
        let error = slots.adopt::<Pilot>("slot", plain(bytes), Ok).unwrap_err();
        assert!(names(&disk).is_empty());
        error.to_string()
    });
    insta::assert_snapshot!(refusals.join("\n"));
}

#[test]
fn a_whole_float_stays_a_float_without_a_type() {
    let (_, slots) = played([]);
    slots.import("slot", r#"{"fuel": 80.0}"#).unwrap();
    assert_eq!(slots.file("slot").unwrap().json().unwrap(), r#"{"fuel":80.0}"#);
}

#[test]
fn stale_fields_are_tidied_and_the_steps_run() {
    let (_, slots) = played([]);
    let original = plain(r#"{"day":4,"debug":true}"#);
    let hero = slots.adopt("slot", original, |json| tidy(&json, |hero| hero.remove("debug")));
    assert_eq!(hero.ok(), Some(BetaHero { day: 4, gold: 7 }));
}

#[test]
fn adopting_at_every_start_undoes_no_progress_even_when_the_slot_is_damaged() {
    let original = plain(r#"{"day":1}"#);
    for how in SPOILS {
        let (disk, slots) = played([9]);
        assert_fails!(slots.adopt::<Hero>("slot", &original, Ok), Error::NameTaken { .. });
        assert_eq!(day(&slots, "slot"), 9);
        spoil(&disk, "slot.sav", how);
        assert_fails!(slots.adopt::<Hero>("slot", &original, Ok), Error::NameTaken { .. });
    }
}

#[test]
fn a_path_that_is_missing_a_folder_or_too_large_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut limits = Limits::default();
    limits.max_save_bytes = 3;
    let slots = Slots::open(&folder).unwrap().with_limits(limits);
    assert_fails!(slots.adopt::<Hero>("slot", folder.path().join("old.json"), Ok), Error::NotFound);
    assert_fails!(slots.adopt::<Hero>("slot", &folder, Ok), Error::Unreadable(_));
    assert_fails!(slots.adopt::<Hero>("slot", plain("1234"), Ok), Error::Limit { .. });
}
