//! The layout check, on pairs of builds whose sample shows nothing of what changed.

use std::collections::HashMap;
use std::num::NonZeroU8;
use std::sync::atomic::{AtomicUsize, Ordering};

use insta::assert_snapshot;
use savestone_migrate::{record, unchanged};
use savestone_testkit::Fixtures;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::releases::{Home, Still, game, upgrade};

#[record(kind = "hero")]
#[derive(Serialize, Deserialize)]
struct Hero<P> {
    pets: Vec<P>,
}

impl<P> Default for Hero<P> {
    fn default() -> Self {
        Self { pets: Vec::new() }
    }
}

#[record(kind = "hero", version = 2, steps = [unchanged])]
#[derive(Default, Serialize, Deserialize)]
struct HeroV2 {
    pets: Vec<PetV2>,
}

#[record(kind = "pet")]
#[derive(Serialize, Deserialize)]
struct Pet<M> {
    age: u8,
    mood: M,
}

#[record(kind = "pet", version = 2, steps = [unchanged])]
#[derive(Serialize, Deserialize)]
struct PetV2 {
    age: u16,
    mood: Mood,
}

#[derive(Serialize, Deserialize)]
enum Mood {
    Calm,
    Hunting { prey: u32 },
}

#[test]
fn a_change_in_a_variant_in_an_empty_list_names_the_version_to_raise() {
    #[derive(Serialize, Deserialize)]
    enum NewMood {
        Hunting { prey: Option<u32>, since: u64 },
    }
    assert_snapshot!(upgrade::<Hero<Pet<Mood>>, Hero<Pet<NewMood>>>().unwrap_err(), @r#"
    The layout of `pet` changed, but its version is still 1. Raise it to 2 and add a step.
      - mood::Calm: no data
      - mood::Hunting.prey: u32
      + mood::Hunting.prey: optional u32
      + mood::Hunting.since: u64

    Use this attribute and this step, and settle each line marked DECIDE:

    #[record(kind = "pet", version = 2, steps = [upgrade_pet_to_v2])]

    fn upgrade_pet_to_v2(fields: &mut savestone_migrate::Fields) -> savestone_migrate::StepResult {
        use savestone_migrate::Opaque;
        fields.edit("mood", |fields| {
            if fields.variant()? == "Calm" {
                // DECIDE: `Calm` is gone. What should it become?
                fields.retype_value(|_: Opaque| Opaque::parse("{\"Hunting\":{\"prey\":null,\"since\":1}}"))?;
            }
            fields.edit_variant("Hunting", |fields| {
                // DECIDE: `since` is new. What should an old save get?
                fields.insert("since", 0)?;
                Ok(())
            })?;
            Ok(())
        })?;
        Ok(())
    }
    "#);
}

#[test]
fn renaming_a_type_or_reordering_it_is_no_change() {
    #[derive(Serialize, Deserialize)]
    struct PreyId(u32);
    #[derive(Serialize, Deserialize)]
    enum Temper {
        Hunting { prey: PreyId },
        Calm,
    }
    upgrade::<Hero<Pet<Mood>>, Hero<Pet<Temper>>>().unwrap();
}

#[test]
fn a_nested_version_must_raise_the_roots() {
    assert_snapshot!(upgrade::<Hero<Pet<Mood>>, Hero<PetV2>>().unwrap_err(), @"The version of `pet` was raised, but the root's was not, so an older build could not tell from the header that a save is too new. Raise `hero` to version 2, with the step `unchanged` if it needs no other.");
    upgrade::<Hero<Pet<Mood>>, HeroV2>().unwrap();
}

#[test]
fn raising_the_root_does_not_excuse_a_nested_change() {
    #[record(kind = "hero", version = 2, steps = [unchanged])]
    #[derive(Default, Serialize, Deserialize)]
    struct Raised {
        pets: Vec<Pet<u16>>,
    }
    assert_snapshot!(upgrade::<Hero<Pet<u8>>, Raised>().unwrap_err(), @r#"
    The layout of `pet` changed, but its version is still 1. Raise it to 2 and add a step.
      - mood: u8
      + mood: u16

    Old saves already fit, so this attribute is enough:

    #[record(kind = "pet", version = 2, steps = [savestone_migrate::unchanged])]
    "#);
}

#[test]
fn a_flattened_struct_is_seen_as_the_fields_that_it_stores() {
    #[record(kind = "hero")]
    #[derive(Default, Serialize, Deserialize)]
    struct Flat<S> {
        #[serde(flatten)]
        stats: S,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Old {
        hp: u8,
        luck: u8,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct New {
        hp: u8,
    }
    assert_snapshot!(upgrade::<Flat<Old>, Flat<New>>().unwrap_err(), @r#"
    The layout of `hero` changed, but its version is still 1. Raise it to 2 and add a step.
      - luck: u8

    Use this attribute and this step, and settle each line marked DECIDE:

    #[record(kind = "hero", version = 2, steps = [upgrade_hero_to_v2])]

    fn upgrade_hero_to_v2(fields: &mut savestone_migrate::Fields) -> savestone_migrate::StepResult {
        // DECIDE: `luck` is gone. Is its value needed elsewhere?
        fields.remove("luck")?;
        Ok(())
    }
    "#);
}

#[test]
fn the_layout_reaches_past_recursion_and_types_that_validate_themselves() {
    #[record(kind = "zoo")]
    #[derive(Default, Serialize, Deserialize)]
    struct Zoo {
        by_id: HashMap<Uuid, (Uuid, NonZeroU8, Plan, Pet<Mood>, f32)>,
        annexes: Vec<Zoo>,
        other: Option<Box<Pet<bool>>>,
        extra: Option<savestone_record::Opaque>,
    }
    #[derive(Serialize, Deserialize)]
    enum Plan {
        Both(Box<Plan>, Box<Plan>),
        Wait(std::time::Duration),
    }
    let home = tempfile::tempdir().unwrap();
    Fixtures::<Still<Zoo>>::new(home.path()).regenerate().unwrap();
    assert_snapshot!(std::fs::read_to_string(home.path().join("v01.layout.json")).unwrap(), @r#"
    {
      "format": 2,
      "records": {
        "pet": {
          "fields": {
            "age": "u8",
            "mood": "enum",
            "mood::Calm": "no data",
            "mood::Hunting": "struct",
            "mood::Hunting.prey": "u32"
          },
          "oldest": 1,
          "version": 1
        },
        "pet#2": {"fields": {"age": "u8", "mood": "bool"}, "oldest": 1, "version": 1},
        "zoo": {
          "fields": {
            "annexes": "list",
            "annexes[]": "record zoo",
            "by_id": "map",
            "by_id{key}": "string",
            "by_id{value}": "tuple",
            "by_id{value}[0]": "string",
            "by_id{value}[1]": "u8",
            "by_id{value}[2]": "enum",
            "by_id{value}[2]::Both": "tuple",
            "by_id{value}[2]::Both[0]": "same as by_id{value}[2]",
            "by_id{value}[2]::Both[1]": "same as by_id{value}[2]",
            "by_id{value}[2]::Wait": "struct",
            "by_id{value}[2]::Wait.nanos": "u32",
            "by_id{value}[2]::Wait.secs": "u64",
            "by_id{value}[3]": "record pet",
            "by_id{value}[4]": "f32",
            "extra": "optional any",
            "other": "optional record pet#2"
          },
          "oldest": 1,
          "values": {
            "by_id{key}": ["00000000-0000-4000-8000-000000000000"],
            "by_id{value}[0]": ["00000000-0000-4000-8000-000000000000"],
            "by_id{value}[1]": [1, 255],
            "by_id{value}[2]::Wait": [
              {"nanos": 1, "secs": 1},
              {"nanos": 0, "secs": 1},
              {"nanos": 4294967295, "secs": 1},
              {"nanos": 1, "secs": 0},
              {"nanos": 1, "secs": 18446744073709551615}
            ],
            "extra": [{"anything": 1}]
          },
          "version": 1
        }
      },
      "root": "zoo"
    }
    "#);
}

#[test]
fn a_type_that_becomes_a_record_shows_only_the_fields_that_changed() {
    #[derive(Serialize, Deserialize)]
    enum PlainMood {
        Calm,
        Cross(u8),
    }
    #[derive(Serialize, Deserialize)]
    struct PlainPet {
        age: u8,
        mood: Option<PlainMood>,
    }
    #[record(kind = "mood")]
    #[derive(Serialize, Deserialize)]
    enum Mood {
        Calm,
        Cross(u16),
    }
    #[record(kind = "pet")]
    #[derive(Serialize, Deserialize)]
    struct Pet {
        age: u8,
        mood: Option<Mood>,
    }
    assert_snapshot!(upgrade::<Hero<PlainPet>, Hero<Pet>>().unwrap_err(), @r#"
    The layout of `hero` changed, but its version is still 1. Raise it to 2 and add a step.
      - pets[]: struct
      + pets[]: record pet
      - pets[].mood: optional enum
      + pets[].mood: optional record mood
      - pets[].mood::Cross: u8
      + pets[].mood::Cross: u16

    Old saves already fit, so this attribute is enough:

    #[record(kind = "hero", version = 2, steps = [savestone_migrate::unchanged])]
    "#);
}

#[test]
fn a_large_array_takes_a_few_lines_and_few_passes() {
    static READS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Default, Serialize)]
    struct Block(u8);
    impl<'de> Deserialize<'de> for Block {
        fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            READS.fetch_add(1, Ordering::Relaxed);
            u8::deserialize(from).map(Self)
        }
    }
    #[record(kind = "chunk")]
    #[derive(Default, Serialize, Deserialize)]
    struct Chunk {
        at: (i32, i32),
        blocks: Box<[[[Block; 32]; 32]; 32]>,
    }
    let home = Home::with::<Chunk>();
    assert_snapshot!(home.read("v01.layout.json"), @r#"
    {
      "format": 2,
      "records": {
        "chunk": {
          "fields": {
            "at": "tuple",
            "at[0]": "i32",
            "at[1]": "i32",
            "blocks": "array of 32",
            "blocks[]": "array of 32",
            "blocks[][]": "array of 32",
            "blocks[][][]": "u8"
          },
          "oldest": 1,
          "version": 1
        }
      },
      "root": "chunk"
    }
    "#);
    // Reads are counted because time depends on the machine.
    let passes = READS.load(Ordering::Relaxed) / (32 * 32 * 32);
    assert!(passes < 32, "{passes}");
}

#[test]
fn a_tuple_of_like_elements_is_the_same_as_an_array() {
    game!(Tuple of (u8, u8, u8, u8, u8));
    game!(Array of [u8; 5]);
    game!(Longer of [u8; 6]);
    upgrade::<Tuple, Array>().unwrap();
    let failure = upgrade::<Tuple, Longer>().unwrap_err().to_string();
    assert!(failure.contains("- all[]: array of 5\n  + all[]: array of 6"), "{failure}");
}
