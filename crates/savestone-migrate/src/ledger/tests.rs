//! The content-id ledger.

use super::{Catalog, Fate, Ledger, LedgerError};
use savestone_record::{Fault, FaultKind};

fn ledger(items: &str) -> Result<Ledger, LedgerError> {
    Ledger::from_json(&format!("\u{feff}{{\r\n\"item\": {{{items}}}}}"))
}

fn items(ids: &[&str]) -> Catalog {
    ids.iter().map(|id| ("item", id)).collect()
}

#[test]
fn a_chain_resolves_to_its_end() {
    for (entries, fate) in [
        (
            r#""m": {"rename": "a"}, "a": {"rename": "z"}, "z": {"rename": "new"}"#,
            Fate::Renamed("new"),
        ),
        (r#""m": {"rename": "z"}, "z": {"replace": "new"}"#, Fate::Replaced("new")),
        (r#""m": {"replace": "a"}, "a": {"rename": "new"}"#, Fate::Replaced("new")),
        (r#""m": {"rename": "a"}, "a": {"retire": "drop"}"#, Fate::Dropped),
        (r#""m": {"rename": "a"}, "a": {"retire": "keep"}"#, Fate::Renamed("a")),
        (r#""m": {"retire": "keep"}"#, Fate::Kept),
    ] {
        let ledger = ledger(entries).unwrap();
        assert_eq!(ledger.fate("item", "m"), Some(fate), "{entries}");
        assert_eq!(ledger.fate("enemy", "m"), None);
        assert_eq!(ledger.check(&items(&["new"])), Ok(()));
    }
}

#[test]
fn a_cycle_is_refused() {
    assert_eq!(ledger(r#""a": {"rename": "a"}"#), Err(LedgerError::Cycle(items(&["a"]))));
    let error = ledger(r#""a": {"rename": "b"}, "b": {"replace": "c"}, "c": {"rename": "b"}"#);
    insta::assert_snapshot!(error.unwrap_err(), @"the ledger leads in a circle through item `b`, item `c`");
}

#[test]
fn an_unclear_entry_is_refused() {
    for entries in [
        r#""a": "retire""#,
        r#""a": {"retire": "maybe"}"#,
        r#""a": {"rename": "b", "retire": "drop"}"#,
        r#""a": {"rename": "b"}, "a": {"rename": "c"}"#,
    ] {
        assert!(matches!(ledger(entries), Err(LedgerError::Unreadable(_))), "{entries}");
    }
}

#[test]
fn reusing_an_id_or_leading_nowhere_is_an_error() {
    let ledger = ledger(r#""a": {"rename": "b"}, "c": {"retire": "drop"}"#).unwrap();
    insta::assert_snapshot!(ledger.check(&items(&["a", "b", "c"])).unwrap_err(), @"the ledger has retired item `a`, item `c`, which this build defines again: choose another id");
    insta::assert_snapshot!(ledger.check(&items(&[])).unwrap_err(), @"the ledger leads to item `b`, which this build does not define");
}

#[test]
fn a_shipped_id_cannot_vanish_without_an_entry() {
    let (ledger, today) = (ledger(r#""a": {"rename": "b"}"#).unwrap(), items(&["b"]));
    assert_eq!(ledger.check_shipped(&items(&["a", "b"]), &today), Ok(()));
    insta::assert_snapshot!(ledger.check_shipped(&items(&["a", "x", "y"]), &today).unwrap_err(), @"players' saves may hold item `x`, item `y`, now gone: rename, replace or retire each in the ledger");
}

#[test]
fn unknown_ids_are_all_listed_or_kept_untouched() {
    let (ledger, today) = (Ledger::default(), items(&["grain"]));
    let resolve_all = || {
        let mut resolver = ledger.resolver(&today);
        for id in ["mod\x1b", "grain", "laser", "laser"] {
            assert_eq!(resolver.resolve("item", id), Fate::Kept);
        }
        resolver
    };
    let fault = Fault::from(resolve_all().finish().unwrap_err());
    assert_eq!(fault.kind(), FaultKind::UnknownId);
    insta::assert_snapshot!(fault, @r"this build does not define item `laser`, item `mod\u{1b}`");
    assert_eq!(resolve_all().keep_unknown(), items(&["laser", "mod\x1b"]));
}

#[test]
fn the_most_specific_key_covers_an_id_that_is_not_defined() {
    let ledger = ledger(
        r#""*": {"retire": "keep"}, "elf:*": {"retire": "drop"}, "elf:bow*": {"replace": "old"},
           "elf:bow2": {"rename": "b"}, "old": {"rename": "a"}, "elf:lute": {"rename": "elf:harp"},
           "10..=99": {"retire": "drop"}, "20..=29": {"replace": 1}"#,
    )
    .unwrap();
    let today = items(&["a", "b", "1", "elf:hat", "25"]);
    assert_eq!(ledger.check(&today), Ok(()));
    let mut resolver = ledger.resolver(&today);
    for (id, fate) in [
        ("elf:hat", Fate::Kept),
        ("elf:cap", Fate::Dropped),
        ("elf:bow1", Fate::Replaced("a")),
        ("elf:bow2", Fate::Renamed("b")),
        ("elf:lute", Fate::Dropped),
        ("orc:axe", Fate::Kept),
        ("25", Fate::Kept),
        ("29", Fate::Replaced("1")),
        ("30", Fate::Dropped),
        ("030", Fate::Kept),
    ] {
        assert_eq!(resolver.resolve("item", id), fate, "{id}");
    }
    assert_eq!(resolver.finish(), Ok(()));
}

#[test]
fn a_key_for_many_ids_is_checked_too() {
    for entries in [
        r#""a:*": {"rename": "b"}"#,
        r#""a": {"replace": "b:*"}"#,
        r#""1..9": {"retire": "drop"}"#,
        r#""9..=1": {"retire": "drop"}"#,
    ] {
        assert!(matches!(ledger(entries), Err(LedgerError::Unreadable(_))), "{entries}");
    }
    let into_itself = ledger(r#""a:*": {"replace": "a:b"}"#).unwrap();
    assert_eq!(into_itself.check(&items(&[])), Err(LedgerError::DeadEnd(items(&["a:b"]))));

    let ledger = ledger(r#""*": {"retire": "drop"}, "a:*": {"retire": "drop"}"#).unwrap();
    let vanished = ledger.check_shipped(&items(&["a:b", "c"]), &items(&[]));
    assert_eq!(vanished, Err(LedgerError::Vanished(items(&["c"]))));
}
