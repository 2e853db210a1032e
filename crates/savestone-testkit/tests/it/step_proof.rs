//! Releases that would break a player's save in a way that the frozen save does not show.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::panic::resume_unwind;

use insta::assert_snapshot;
use savestone_migrate::{Fault, FaultKind, Fields, StepResult, record, unchanged};
use serde::{Deserialize, Serialize};

use crate::releases::{Home, game, saved, upgrade};

fn is_zero(number: &u32) -> bool {
    *number == 0
}

fn hundred() -> u32 {
    100
}

#[test]
fn an_item_of_an_empty_list_gains_a_field() {
    saved! {
        struct Item { gold: u32 }
        struct NewItem { gold: u32, weight: u8 }
    }
    game!(Old of Item);
    game!(Broken of NewItem, version = 2, steps = [unchanged]);
    game!(Corrected of NewItem, version = 2, steps = [|it| it.each("all", |it| it.insert("weight", 1))]);
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].weight: missing field (in record `game`)
      smallest sample: {"all":[{"gold":1}]}
    Make the step handle it.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_field_is_renamed_in_a_variant_that_the_frozen_save_lacks() {
    saved! {
        enum Job { Idle, Haul { load: u8 } }
        enum NewJob { Idle, Haul { cargo: u8 } }
    }
    fn rename(game: &mut Fields) -> StepResult {
        game.each("all", |worker| {
            worker.edit("job", |job| job.edit_variant("Haul", |it| it.rename("load", "cargo")))
        })
    }
    saved! {
        struct Worker<J> { job: Option<J> }
    }
    game!(Old of Worker<Job>);
    game!(Broken of Worker<NewJob>, version = 2, steps = [unchanged]);
    game!(Corrected of Worker<NewJob>, version = 2, steps = [rename]);
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].job.Haul.load: unknown field, which the next save would erase (in record `game`)
      smallest sample: {"all":[{"job":{"Haul":{"load":1}}}]}
    Make the step handle it.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_step_renames_a_field_that_is_sometimes_left_out() {
    saved! {
        struct Item { #[serde(default, skip_serializing_if = "is_zero")] gold: u32, owner: Option<u8> }
        struct NewItem { #[serde(default)] coins: u32, keeper: Option<u8> }
    }
    fn careless(item: &mut Fields) -> StepResult {
        item.rename("owner", "keeper")?;
        item.rename("gold", "coins")
    }
    // `owner` is always written, so the step need not ask for it.
    fn careful(item: &mut Fields) -> StepResult {
        item.rename("owner", "keeper")?;
        if item.contains("gold") { item.rename("gold", "coins") } else { Ok(()) }
    }
    game!(Old of Item);
    game!(Broken of NewItem, version = 2, steps = [|it| it.each("all", careless)]);
    game!(Corrected of NewItem, version = 2, steps = [|it| it.each("all", careful)]);
    assert_snapshot!(upgrade::<Old, Broken>().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].gold: in the step from version 1 to 2: no such field (in record `game`)
      smallest sample: {"all":[{"owner":null}]}
    Make the step handle it. If no real save is like this, list what it can hold: `.sample_values("game.all[].gold", 1..=1, [...])`.
    "#);
    upgrade::<Old, Corrected>().unwrap();
}

#[test]
fn a_field_that_is_skipped_must_load_as_the_value_that_is_skipped() {
    saved! {
        struct Revived { #[serde(default = "hundred", skip_serializing_if = "is_zero")] hp: u32 }
        struct Unreadable { #[serde(skip_serializing_if = "is_zero")] hp: u32 }
        struct Sound { #[serde(default, skip_serializing_if = "is_zero")] hp: u32 }
    }
    game!(WrongDefault of Revived);
    game!(NoDefault of Unreadable);
    game!(Corrected of Sound);
    let home = Home::new();
    assert_snapshot!(home.of::<WrongDefault>().regenerate().unwrap_err(), @r#"
    A state of `game` version 1 changes in a save and a load: `all[0].hp` is left out in the save, and 100 once loaded.
      smallest sample: {"all":[{"hp":0}]}
    A field with `skip_serializing_if` needs a `default` that gives the value that is skipped, and a `Deserialize` must read what its `Serialize` writes.
    "#);
    assert_snapshot!(home.of::<NoDefault>().regenerate().unwrap_err(), @r#"
    A state of `game` version 1 cannot be saved, since it would not load: all[0].hp: missing field (in record `game`)
      smallest sample: {"all":[{"hp":0}]}
    A field with `skip_serializing_if` needs a `default` that gives the value that is skipped, and a `Deserialize` must read what its `Serialize` writes.
    "#);
    home.of::<Corrected>().regenerate().unwrap();
}

#[test]
fn a_field_that_is_skipped_only_at_its_default_is_known_to_be_skippable() {
    saved! {
        enum Unit { Alive { #[serde(default = "hundred", skip_serializing_if = "is_full")] hp: u32, id: u8 } }
    }
    fn is_full(hp: &u32) -> bool {
        *hp == 100
    }
    game!(Game of Unit);
    let layout = Home::with::<Game>().read("v01.layout.json");
    assert!(layout.contains(r#""skippable": ["all[]::Alive.hp"]"#), "{layout}");
}

#[test]
fn every_extreme_of_a_number_is_tried_in_lists_and_maps() {
    game!(Old of BTreeMap<u8, i32>);
    game!(Unsigned of BTreeMap<u8, u32>, version = 2, steps = [unchanged]);
    game!(NarrowKey of BTreeMap<i8, i32>, version = 2, steps = [unchanged]);
    game!(Wider of BTreeMap<u16, i64>, version = 2, steps = [unchanged]);
    let failures = [upgrade::<Old, Unsigned>(), upgrade::<Old, NarrowKey>()];
    let [unsigned, narrow] = failures.map(|it| it.unwrap_err().to_string());
    assert!(unsigned.contains(r#"{"all":[{"$map":[[1,-2147483648]]}]}"#), "{unsigned}");
    assert!(narrow.contains(r#"{"all":[{"$map":[[255,1]]}]}"#), "{narrow}");
    upgrade::<Old, Wider>().unwrap();
}

#[test]
fn a_step_that_panics_is_reported_with_its_sample() {
    fn double(game: &mut Fields) -> StepResult {
        // Unlike `panic!`, this prints no backtrace, which would take seconds.
        let double =
            |it: u8| it.checked_mul(2).unwrap_or_else(|| resume_unwind(Box::new("too much")));
        game.retype("all", |all: Vec<u8>| Ok(Vec::from_iter(all.into_iter().map(double))))
    }
    game!(Old of u8);
    game!(New of u8, version = 2, steps = [double]);
    let failure = upgrade::<Old, New>().unwrap_err().to_string();
    assert!(
        failure.contains("panicked: too much\n  smallest sample: {\"all\":[255]}"),
        "{failure}"
    );
}

#[test]
fn a_game_lists_the_values_where_a_step_rightly_refuses_made_up_ones() {
    saved! {
        struct Hero { class: String }
        struct NewHero { class: u8 }
    }
    fn number_the_class(hero: &mut Fields) -> StepResult {
        hero.retype("class", |class: String| {
            let number = ["knight", "mage"].iter().position(|it| *it == class);
            number.ok_or_else(|| Fault::new(FaultKind::Step, "no such class"))
        })
    }
    game!(Old of Hero);
    game!(New of NewHero, version = 2, steps = [|it| it.each("all", number_the_class)]);
    let home = Home::with::<Old>();
    assert_snapshot!(home.of::<New>().regenerate().unwrap_err(), @r#"
    A save of `game` version 1 would not load: all[0].class: in the step from version 1 to 2: no such class (in record `game`)
      smallest sample: {"all":[{"class":"abc"}]}
    Make the step handle it. If no real save is like this, list what it can hold: `.sample_values("game.all[].class", 1..=1, [...])`.
    "#);
    let with =
        |place, classes: &[&str]| home.of::<New>().sample_values(place, ..=1, classes).regenerate();
    let forgotten = with("game.all[].class", &["knight", "thief"]).unwrap_err().to_string();
    assert!(forgotten.contains(r#"{"all":[{"class":"thief"}]}"#), "{forgotten}");
    let misspelt = with("game.all[].klass", &["knight"]).unwrap_err().to_string();
    assert!(misspelt.contains("No layout has `game.all[].klass`"), "{misspelt}");
    with("game.all[].class", &["knight", "mage"]).unwrap();
}

#[test]
fn no_sample_holds_what_the_old_build_could_not_have_written() {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(try_from = "Unchecked")]
    struct Range {
        low: u8,
        high: u8,
    }
    saved! {
        struct Unchecked { low: u8, high: u8 }
        enum Class { #[serde(alias = "Mage")] Wizard, #[serde(rename = "a.b::c")] Odd(Option<Option<u8>>) }
        struct Link { next: Option<Box<Link>>, #[serde(rename = "$v")] odd: () }
        struct Hero {
            #[serde(alias = "cash", alias = "wealth")] gold: u32,
            #[serde(default, skip_serializing)] _cache: u8,
            class: Class,
            count: NonZeroU8,
            id: uuid::Uuid,
            range: Range,
            chain: Option<Box<Link>>,
            free: (serde_json::Value, savestone_migrate::Opaque, f32),
        }
    }
    impl TryFrom<Unchecked> for Range {
        type Error = &'static str;

        fn try_from(Unchecked { low, high }: Unchecked) -> Result<Self, &'static str> {
            if low <= high { Ok(Self { low, high }) } else { Err("backwards") }
        }
    }
    fn inspect(hero: &mut Fields) -> StepResult {
        assert!(hero.contains("gold") && !hero.contains("cash") && !hero.contains("_cache"));
        hero.edit("class", |class| class.variant().map(|name| assert_ne!(name, "Mage")))
    }
    game!(Old of Hero);
    game!(New of Hero, version = 2, steps = [|it| it.each("all", inspect)]);
    upgrade::<Old, New>().unwrap();
}

#[test]
fn a_version_without_a_frozen_layout_is_sampled_from_its_save() {
    #[record(kind = "game")]
    #[derive(Serialize, Deserialize)]
    struct Old {
        all: Vec<u8>,
    }
    impl Default for Old {
        fn default() -> Self {
            Self { all: vec![7, 9] }
        }
    }
    fn keep_first(game: &mut Fields) -> StepResult {
        let empty = || Fault::new(FaultKind::Step, "the list is empty");
        game.retype("all", |all: Vec<u8>| Ok([*all.first().ok_or_else(empty)?]))
    }
    game!(Broken of u8, version = 2, steps = [keep_first]);
    game!(Corrected of u8, version = 2, steps = [unchanged]);
    let home = Home::with::<Old>();
    std::fs::remove_file(home.0.path().join("v01.layout.json")).unwrap();
    let failure = home.of::<Broken>().regenerate().unwrap_err().to_string();
    assert!(failure.contains(r#"smallest sample: {"all":[]}"#), "{failure}");
    home.of::<Corrected>().regenerate().unwrap();
}
