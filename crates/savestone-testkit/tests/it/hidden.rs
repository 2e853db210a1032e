//! Types whose layout serde hides, or that refuse made-up values.

use std::collections::{BTreeMap, HashMap};

use insta::assert_snapshot;
use savestone_migrate::{FaultKind, Fields, Opaque, StepResult, decode, record, tidy, unchanged};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::releases::{Home, game, saved, upgrade};

/// Defines an enum with an optional field of the given name, as a record if it has arguments.
macro_rules! effect {
    ($name:ident, $field:ident, ($($serde:tt)*) $(, $($arguments:tt)+)?) => {
        $(#[record(kind = "effect", $($arguments)+)])?
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde($($serde)*)]
        enum $name {
            Buff { $field: Option<u8> },
            Stun,
        }
    };
}

#[test]
fn an_option_is_renamed_in_an_internally_tagged_record() {
    fn rename(effect: &mut Fields) -> StepResult {
        if effect.contains("turns") { effect.rename("turns", "rounds") } else { Ok(()) }
    }
    effect!(Effect, turns, (tag = "type"), version = 1);
    effect!(Unraised, rounds, (tag = "type"), version = 1);
    effect!(Unstepped, rounds, (tag = "type"), version = 2, steps = [unchanged]);
    effect!(Stepped, rounds, (tag = "type"), version = 2, steps = [rename]);
    game!(Old of Effect);
    game!(SameVersion of Unraised);
    game!(Broken of Unstepped, version = 2, steps = [unchanged]);
    game!(Corrected of Stepped, version = 2, steps = [unchanged]);
    let failure = upgrade::<Old, SameVersion>().unwrap_err().to_string();
    assert!(failure.contains("- ::Buff.turns: optional u8"), "{failure}");
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].turns: unknown field, which the next save would erase (in record `effect`)
      smallest sample: {"all":[{"type":"Buff","turns":null}]}
    Make the step handle it.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn an_option_is_renamed_in_an_adjacently_tagged_record() {
    fn rename(effect: &mut Fields) -> StepResult {
        if effect.contains("c") {
            effect.edit("c", |it| it.rename("turns", "rounds"))
        } else {
            Ok(())
        }
    }
    effect!(Effect, turns, (tag = "t", content = "c"), version = 1);
    effect!(Unstepped, rounds, (tag = "t", content = "c"), version = 2, steps = [unchanged]);
    effect!(Stepped, rounds, (tag = "t", content = "c"), version = 2, steps = [rename]);
    game!(Old of Effect);
    game!(Broken of Unstepped, version = 2, steps = [unchanged]);
    game!(Corrected of Stepped, version = 2, steps = [unchanged]);
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].c.turns: unknown field, which the next save would erase (in record `effect`)
      smallest sample: {"all":[{"t":"Buff","c":{"turns":null}}]}
    Make the step handle it.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_tagged_enum_that_is_no_record_cannot_be_frozen_in_silence() {
    effect!(Internal, turns, (tag = "type"));
    effect!(Adjacent, turns, (tag = "t", content = "c"));
    game!(Game of (Option<Internal>, Adjacent));
    let failure = Home::new().of::<Game>().regenerate().unwrap_err().to_string();
    for hidden in ["`Option<Internal>` at `game.all[][0]`", "`Adjacent` at `game.all[][1]`"] {
        assert!(failure.contains(&format!("cannot see inside {hidden}")), "{failure}");
    }
}

#[test]
fn a_record_refuses_a_field_that_serde_would_drop_but_only_in_our_codec() {
    effect!(Tagged, rounds, (tag = "type"), version = 1);
    effect!(Untagged, rounds, (untagged), version = 1);
    let old = r#"{"turns":99,"type":"Buff"}"#;
    assert_eq!(decode::<Tagged>(old).unwrap_err().kind(), FaultKind::UnknownField);
    decode::<Untagged>(r#"{"turns":99}"#).unwrap_err();
    decode::<Untagged>(r#"{"rounds":99}"#).unwrap();
    assert!(matches!(serde_json::from_str(old).unwrap(), Tagged::Buff { rounds: None }));
}

#[test]
fn a_field_that_a_load_would_drop_from_a_flattened_struct_fails_the_proof() {
    macro_rules! hero {
        ($name:ident, $stats:ty, $($arguments:tt)*) => {
            #[record(kind = "hero", $($arguments)*)]
            #[derive(Default, Serialize, Deserialize)]
            struct $name { id: u8, #[serde(flatten)] stats: $stats }
        };
    }
    saved! {
        #[derive(Default)] struct Stats { luck: Option<u8> }
        #[derive(Default)] struct NewStats { fortune: Option<u8> }
    }
    hero!(Old, Stats, version = 1);
    hero!(Broken, NewStats, version = 2, steps = [unchanged]);
    hero!(Corrected, NewStats, version = 2, steps = [|it| it.rename("luck", "fortune")]);
    let failure = upgrade::<Old, Broken>().unwrap_err().to_string();
    assert!(failure.contains("luck: unknown field"), "{failure}");
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_record_shows_its_untagged_variants_and_flattened_parts() {
    saved! {
        struct Spot { x: i8 }
        enum Mode { Walk(u8), Fly { height: u8 } }
    }
    #[record(kind = "value")]
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case", tag = "is")]
    enum Value {
        AtSpot(Spot),
        Moving {
            #[serde(flatten)]
            mode: Mode,
            #[serde(flatten)]
            notes: BTreeMap<String, bool>,
        },
        #[serde(untagged)]
        Number(f32),
    }
    game!(Game of Value);
    assert_snapshot!(Home::with::<Game>().read("v01.layout.json"), @r#"
    {
      "format": 2,
      "records": {
        "game": {"fields": {"all": "list", "all[]": "record value"}, "oldest": 1, "version": 1},
        "value": {
          "fields": {
            "(itself)": "enum with tag `is`",
            "::(untagged 0)": "f32",
            "::at_spot": "struct",
            "::at_spot.x": "i8",
            "::moving": "struct",
            "::moving.(flattened 0)": "enum",
            "::moving.(flattened 0)::Fly": "struct",
            "::moving.(flattened 0)::Fly.height": "u8",
            "::moving.(flattened 0)::Walk": "u8",
            "::moving.(flattened 1)": "map",
            "::moving.(flattened 1){key}": "string",
            "::moving.(flattened 1){value}": "bool"
          },
          "oldest": 1,
          "version": 1
        }
      },
      "root": "game"
    }
    "#);
}

/// Is stored as its number, as `serde_repr` stores an enum. It has no variant 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub(crate) enum Tile {
    Air = 0,
    Rock = 7,
}

impl From<Tile> for u8 {
    fn from(tile: Tile) -> Self {
        tile as Self
    }
}

impl TryFrom<u8> for Tile {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, &'static str> {
        [Self::Air, Self::Rock].into_iter().find(|it| *it as u8 == number).ok_or("no such tile")
    }
}

/// Text that must start with `PREFIX`, as a date must start with digits.
#[derive(Clone, Serialize)]
struct Checked<const PREFIX: char>(String);

impl<'de, const PREFIX: char> Deserialize<'de> for Checked<PREFIX> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        if text.starts_with(PREFIX) { Ok(Self(text)) } else { Err(D::Error::custom("bad text")) }
    }
}

#[test]
fn a_field_is_renamed_behind_a_type_that_refuses_made_up_values() {
    saved! {
        struct Item { gold: u8 }
        struct NewItem { coins: u8 }
    }
    fn rename(entry: &mut Fields) -> StepResult {
        entry.retype_value(|(tile, date, item): (u8, String, Opaque)| {
            Ok((
                tile,
                date,
                Opaque::parse(&tidy(item.json().text(), |it| it.rename("gold", "coins"))?)?,
            ))
        })
    }
    type Date = Checked<'2'>;
    game!(Old of (Tile, Date, Item));
    game!(SameVersion of (Tile, Date, NewItem));
    game!(Broken of (Tile, Date, NewItem), version = 2, steps = [unchanged]);
    game!(Corrected of (Tile, Date, NewItem), version = 2, steps = [|it| it.each("all", rename)]);
    let layout = Home::with::<Old>().read("v01.layout.json");
    assert!(layout.contains(r#""all[][0]": [0, 7]"#), "{layout}");
    let failure = upgrade::<Old, SameVersion>().unwrap_err().to_string();
    assert!(failure.contains("- all[][2].gold: u8"), "{failure}");
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0][2].gold: unknown field, which the next save would erase (in record `game`)
      smallest sample: {"all":[[0,"2001-02-03",{"gold":1}]]}
    Make the step handle it.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_type_that_refuses_every_guess_needs_a_played_example_or_listed_values() {
    type Entry = (Checked<'#'>, u8);
    game!(Empty of Entry);
    #[record(kind = "game")]
    #[derive(Serialize, Deserialize)]
    struct Played {
        all: Vec<Entry>,
    }
    impl Default for Played {
        fn default() -> Self {
            Self { all: vec![(Checked("#fff".to_owned()), 1)] }
        }
    }
    let home = Home::new();
    assert_snapshot!(home.of::<Empty>().regenerate().unwrap_err(), @r#"
    `Checked<'#'>` at `game.all[][0]` refuses every value that the kit makes up, and no played state has one, so no step is tried on it. Play until one does, by `seed` and `ticks`, or give some with `sample_values`. Otherwise accept the risk with `.accept_hidden("game.all[][0]")`.
    The kit cannot reach `game.all[][1]`, since it has no value for what comes before it. Give that some with `sample_values`, or use a struct instead of a tuple. Otherwise accept the risk with `.accept_hidden("game.all[][1]")`.
    "#);
    home.of::<Empty>().sample_values("game.all[][0]", .., ["#000"]).regenerate().unwrap();
    for layout in [home, Home::with::<Played>()].map(|it| it.read("v01.layout.json")) {
        assert!(layout.contains(r#""all[][1]": "u8""#) && layout.contains("[\"#"), "{layout}");
    }
}

#[test]
fn a_hidden_type_fails_until_it_is_accepted_and_its_examples_are_still_protected() {
    macro_rules! played {
        ($name:ident, $effect:ident, $field:ident, $($arguments:tt)*) => {
            #[record(kind = "game", $($arguments)*)]
            #[derive(Serialize, Deserialize)]
            struct $name { effect: $effect }
            impl Default for $name {
                fn default() -> Self { Self { effect: $effect::Buff { $field: Some(99) } } }
            }
        };
    }
    effect!(Effect, turns, (untagged));
    effect!(Renamed, rounds, (untagged));
    effect!(Recorded, turns, (untagged), version = 1);
    played!(Old, Effect, turns, version = 1);
    played!(Broken, Renamed, rounds, version = 2, steps = [unchanged]);
    played!(Seen, Recorded, turns, version = 1);
    let home = Home::new();
    assert_snapshot!(home.of::<Old>().regenerate().unwrap_err(), @r#"The kit cannot see inside `Effect` at `game.effect`, so a change to it could break saves unnoticed. If the type is yours and is not itself flattened, put `#[record]` on it, which needs no new version. Otherwise accept the risk with `.accept_hidden("game.effect")`."#);
    home.of::<Old>().accept_hidden("game.effect").regenerate().unwrap();
    assert_snapshot!(home.of::<Broken>().accept_hidden("game.effect").check().unwrap_err(), @"v01.sav: loading it: the save is invalid: effect.turns: unknown field, which the next save would erase (in record `game`)");

    let stale = home.of::<Seen>().accept_hidden("game.effect").check().unwrap_err();
    assert_snapshot!(stale, @"Nothing is hidden at `game.effect`. Remove its `accept_hidden`.");
    assert_eq!(crate::fixtures::regenerate(&home.of::<Seen>()), "added v01.amended.json");
    home.of::<Seen>().check().unwrap();
}

#[test]
fn bytes_that_vary_are_blamed_on_the_type_and_not_on_the_version() {
    macro_rules! holding {
        ($name:ident, $holder:ty, $value:expr) => {
            #[record(kind = "game")]
            #[derive(Serialize, Deserialize)]
            struct $name {
                holder: $holder,
            }
            impl Default for $name {
                fn default() -> Self {
                    Self { holder: $value }
                }
            }
        };
    }
    saved! {
        #[serde(tag = "type")] enum Tagged { Stock(HashMap<String, u8>) }
        struct Flat { #[serde(flatten)] stock: HashMap<String, u8> }
    }
    #[record(kind = "tagged")]
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Recorded {
        Stock(HashMap<String, u8>),
    }
    #[derive(Deserialize)]
    struct OwnTable(HashMap<String, u8>);
    impl Serialize for OwnTable {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_map(Vec::from_iter(&self.0))
        }
    }
    fn stock() -> HashMap<String, u8> {
        ["iron", "salt", "wood"].map(|name| (name.to_owned(), 1)).into()
    }
    holding!(InVariant, Tagged, Tagged::Stock(stock()));
    holding!(Flattened, Flat, Flat { stock: stock() });
    holding!(Unknown, OwnTable, OwnTable(stock()));
    holding!(Corrected, Recorded, Recorded::Stock(stock()));
    let home = Home::new();
    let failures = [
        home.of::<InVariant>().check(),
        home.of::<Flattened>().check(),
        home.of::<Unknown>().check(),
    ];
    let first_lines =
        failures.map(|it| it.unwrap_err().to_string().lines().next().unwrap().to_owned());
    assert_snapshot!(first_lines.join("\n"), @"
    `Tagged` at `game.holder` is written in an order that varies, so equal states give different bytes. It has a hash table that is flattened or is the content of an internally tagged variant, where only a record can sort it. Put `#[record]` on the type that holds the table. This needs no new version.
    `Flat` at `game.holder` is written in an order that varies, so equal states give different bytes. It has a hash table that is flattened or is the content of an internally tagged variant, where only a record can sort it. Put `#[record]` on the type that holds the table. This needs no new version.
    `OwnTable` at `game.holder` is written in an order that varies, so equal states give different bytes. It is a hash table that Savestone does not know. Use std's `HashMap` or `HashSet` with its hasher, or sort it with `serialize_with`. This needs no new version.
    ");
    home.of::<Corrected>().regenerate().unwrap();
}
