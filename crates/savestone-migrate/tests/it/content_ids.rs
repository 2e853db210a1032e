//! Declared content ids follow the ledger wherever they are.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use insta::assert_snapshot;
use savestone_migrate::ledger::{Catalog, ContentIds, Ledger};
use savestone_migrate::{
    Fault, FaultKind, Fields, Opaque, StepResult, content_id, decode, encode, record,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_test::Token;

content_id! {
    kind = "item",
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
    struct Item(String);
}

content_id! {
    kind = "block",
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    #[serde(transparent)]
    struct Block { number: i32 }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Stack {
    item: Item,
    count: u32,
}

fn ids() -> ContentIds {
    let ledger = r#"{
        "item": {
            "corn": {"rename": "grain"}, "twig": {"replace": "wood"}, "bark": {"replace": "wood"},
            "charm": {"retire": "drop"}, "relic": {"retire": "keep"}, "elves:*": {"retire": "drop"}
        },
        "block": {
            "7": {"rename": 70000}, "-1": {"replace": 0}, "1000..=1999": {"replace": 0},
            "8": {"replace": 4000000000}, "9": {"replace": "lava"}
        }
    }"#;
    let items = ["grain", "wood", "elves:bow"].map(|id| Item(id.into()));
    let mut today =
        Catalog::of(&(items, [0, 1, 1500, 70000].map(|number| Block { number }))).unwrap();
    today.extend([("block", "4000000000"), ("block", "lava")]);
    ContentIds::new(Ledger::from_json(ledger).unwrap(), today)
}

/// The state that `json` loads as. A refusal must leave the state as it was.
fn loaded<T: Serialize + DeserializeOwned>(ids: &ContentIds, json: &str) -> Result<String, Fault> {
    let mut state: T = decode(json).unwrap();
    let before = encode(&state).unwrap();
    let result = ids.update(&mut state);
    let after = encode(&state).unwrap();
    assert_eq!(result.as_ref().is_ok_and(|outdated| !outdated.is_empty()), after != before);
    result.map(|_| after)
}

#[track_caller]
fn check<T: Serialize + DeserializeOwned>(ids: &ContentIds, json: &str, expected: &str) {
    assert_eq!(loaded::<T>(ids, json).unwrap(), encode(&decode::<T>(expected).unwrap()).unwrap());
}

#[track_caller]
fn refusal<T: Serialize + DeserializeOwned>(ids: &ContentIds, json: &str) -> (FaultKind, String) {
    let fault = loaded::<T>(ids, json).unwrap_err();
    (fault.kind(), fault.path().to_string())
}

#[derive(Serialize, Deserialize)]
enum External {
    Unit,
    One(Item),
    Two(Item, f32),
    Named { item: Item },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum Internal {
    Named { item: Item, by_block: BTreeMap<Block, u8> },
    Record(Chest),
    Nested(External),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "is")]
enum Adjacent {
    Unit,
    One(Item),
    Named { item: Item },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Count(u64),
    Real(f64),
    One(Item),
    Record(Chest),
}

#[derive(Serialize, Deserialize)]
struct Flat {
    first: Item,
    #[serde(flatten)]
    variant: External,
}

#[record(kind = "chest", version = 2, steps = [double_gold])]
#[derive(Serialize, Deserialize)]
struct Chest {
    gold: u32,
    item: Item,
}

fn double_gold(chest: &mut Fields) -> StepResult {
    chest.retype("gold", |gold: u32| Ok(gold * 2))
}

#[test]
fn an_id_is_renamed_wherever_it_is_and_nothing_else_changes() {
    #[track_caller]
    fn renamed<T: Serialize + DeserializeOwned>(json: &str) {
        check::<T>(&ids(), &json.replace('@', "corn"), &json.replace('@', "grain"));
    }
    renamed::<Item>(r#""@""#);
    renamed::<(String, Item, Item)>(r#"["corn","@","relic"]"#);
    renamed::<(Vec<Item>, HashSet<Item>, [Box<Item>; 1])>(r#"[["@","wood","@"],["@"],["@"]]"#);
    renamed::<Vec<Option<Option<Item>>>>(r#"["@",null,{"$some":null}]"#);
    renamed::<HashMap<Item, Item>>(r#"{"@":"@","wood":"@"}"#);
    renamed::<IndexMap<(u8, Item), ()>>(r#"{"$map":[[[2,"@"],null],[[1,"@"],null]]}"#);
    renamed::<Vec<Chest>>(r#"[{"gold":2,"item":"@"},{"$v":2,"gold":2,"item":"@"}]"#);
    renamed::<Vec<External>>(r#"["Unit",{"One":"@"},{"Two":["@",0.1]},{"Named":{"item":"@"}}]"#);
    renamed::<Internal>(r#"{"type":"Named","item":"@","by_block":{"$map":[[1,2]]}}"#);
    renamed::<Internal>(r#"{"type":"Record","$v":2,"gold":1,"item":"@"}"#);
    renamed::<Internal>(r#"{"type":"Nested","Two":["@",0.1]}"#);
    renamed::<Vec<Adjacent>>(
        r#"[{"type":"Unit"},{"type":"One","is":"@"},{"type":"Named","is":{"item":"@"}}]"#,
    );
    renamed::<Vec<Untagged>>(r#"[16,16.0,"@",{"gold":1,"item":"@"}]"#);
    renamed::<Flat>(r#"{"first":"@","Named":{"item":"@"}}"#);
    renamed::<(Item, u128, i128, i8, char, f32, f64, Opaque, std::ffi::CString)>(
        r#"["@",340282366920938463463374607431768211455,-170141183460469231731687303715884105728,
            -3,"ë",-0.0,{"$float":"-inf"},{"$v":9,"z":"corn","a":1},{"$bytes":"AQI="}]"#,
    );
}

#[test]
fn an_id_behind_a_trait_object_is_found() {
    let spell: Box<dyn erased_serde::Serialize> = Box::new(vec![Item("corn".into())]);
    assert_snapshot!(ids().check(&spell).unwrap_err(), @"[0]: item `corn` is outdated: it becomes `grain`");
}

#[test]
fn declaring_an_id_changes_nothing_that_a_format_sees() {
    let mut state = (Item("corn".into()), BTreeMap::from([(Block { number: 7 }, 1)]));
    ids().update(&mut state).unwrap();
    let tokens = [Token::NewtypeStruct { name: "Item" }, Token::Str("grain")];
    serde_test::assert_tokens(&state.0, &tokens);
    serde_test::assert_tokens(&Block { number: 7 }, &[Token::I32(7)]);
    assert_eq!(serde_json::to_string(&state).unwrap(), r#"["grain",{"70000":1}]"#);
    assert_eq!(encode(&state).unwrap(), encode(&("grain", BTreeMap::from([(70000, 1)]))).unwrap());
}

#[test]
fn a_state_with_no_outdated_id_is_not_rebuilt() {
    #[derive(Serialize, Deserialize)]
    struct Cached {
        items: Vec<Item>,
        #[serde(skip)]
        cache: u8,
    }
    let mut state = Cached { items: decode(r#"["wood","relic","charm"]"#).unwrap(), cache: 5 };
    assert!(ids().keep_dropped_in::<Cached>().update(&mut state).unwrap().is_empty());
    assert_eq!(state.cache, 5);
    assert_snapshot!(ids().update(&mut state).unwrap(), @"item `charm`");
    assert_eq!(state.cache, 0);
}

#[test]
fn numbers_follow_their_entries_and_ranges() {
    check::<Vec<Block>>(&ids(), "[1,7,-1,1000,1500,1999,7]", "[1,70000,0,0,1500,0,70000]");
    assert_eq!(refusal::<Block>(&ids(), "8").0, FaultKind::Shape);
    assert_snapshot!(loaded::<Block>(&ids(), "9").unwrap_err(), @"block `9` is a number, and the ledger leads to a word");
}

#[test]
fn unknown_ids_are_all_listed() {
    let fault = loaded::<(Vec<Item>, Vec<Block>)>(&ids(), r#"[["corn","laser"],[999,2000,999]]"#);
    assert_snapshot!(fault.unwrap_err(), @"this build does not define block `2000`, block `999`, item `laser`");
}

#[test]
fn an_id_that_is_no_string_or_integer_is_refused() {
    content_id! { kind = "item", #[derive(Serialize, Deserialize)] struct Pair(u8, u8); }
    assert_eq!(refusal::<Pair>(&ids(), "[1,2]").0, FaultKind::Unsupported);
}

#[test]
fn a_drop_removes_the_item_the_entry_or_the_option() {
    let ids = &ids();
    check::<Vec<Item>>(ids, r#"["charm","elves:bow","elves:harp"]"#, r#"["elves:bow"]"#);
    check::<BTreeSet<Item>>(ids, r#"["charm","wood"]"#, r#"["wood"]"#);
    check::<Vec<Option<Item>>>(ids, r#"["charm","wood"]"#, r#"[null,"wood"]"#);
    check::<Vec<Vec<Item>>>(ids, r#"[["charm"]]"#, "[[]]");
    check::<HashMap<Item, Stack>>(ids, r#"{"charm":{"item":"charm","count":1}}"#, "{}");
    check::<HashMap<(Item, u8), u8>>(ids, r#"{"$map":[[["charm",1],2]]}"#, "{}");
    check::<HashMap<String, Item>>(ids, r#"{"neck":"charm","hand":"wood"}"#, r#"{"hand":"wood"}"#);
    check::<Vec<External>>(ids, r#"[{"One":"charm"},"Unit"]"#, r#"["Unit"]"#);
}

#[test]
fn what_holds_a_dropped_id_goes_only_if_the_game_says_so() {
    let (stack, unknown) = (r#"{"item":"charm","count":2}"#, FaultKind::UnknownId);
    let stacks = &format!(r#"[{{"item":"wood","count":1}},{stack}]"#);
    assert_snapshot!(loaded::<Vec<Stack>>(&ids(), stacks).unwrap_err(), @"[1].item: item `charm` is dropped, but it is no list item, map entry or option that could be removed: `replace` it in the ledger, or name the type that holds it in `drop_whole` or `keep_dropped_in`");
    assert_eq!(refusal::<Item>(&ids(), r#""charm""#), (unknown, "(root)".into()));
    assert_eq!(refusal::<Vec<[Item; 1]>>(&ids(), r#"[["charm"]]"#), (unknown, "[0][0]".into()));
    assert_eq!(refusal::<Option<Stack>>(&ids(), stack), (unknown, "item".into()));

    let ids = &ids().drop_whole::<Stack>().drop_whole::<Chest>().drop_whole::<(Item, Vec<Flat>)>();
    check::<Vec<Stack>>(ids, stacks, r#"[{"item":"wood","count":1}]"#);
    check::<Option<Box<Stack>>>(ids, stack, "null");
    check::<BTreeMap<String, Stack>>(ids, &format!(r#"{{"a":{stack}}}"#), "{}");
    check::<Vec<Chest>>(ids, r#"[{"gold":1,"item":"charm"}]"#, "[]");
    assert_eq!(refusal::<Stack>(ids, stack), (unknown, "item".into()));
    // The list is nearer to the id than the declared type is, so that type must not go instead.
    let nested = r#"[["wood",[{"first":"charm","One":"wood"}]]]"#;
    assert_eq!(refusal::<Vec<(Item, Vec<Flat>)>>(ids, nested), (unknown, "[0][1][0].first".into()));
}

#[test]
fn a_field_beside_a_flattened_one_is_no_map_entry() {
    let flat = r#"[{"first":"charm","One":"wood"}]"#;
    assert_eq!(refusal::<Vec<Flat>>(&ids(), flat), (FaultKind::UnknownId, "[0].first".into()));
    check::<Vec<Flat>>(&ids().drop_whole::<Flat>(), flat, "[]");

    #[derive(Serialize, Deserialize)]
    struct Worn {
        #[serde(flatten)]
        slots: BTreeMap<String, Item>,
    }
    check::<Worn>(&ids(), r#"{"neck":"charm"}"#, "{}");
}

#[test]
fn history_keeps_dropped_ids_and_follows_renames() {
    #[derive(Serialize, Deserialize)]
    struct Log(Vec<Stack>);
    check::<(Log, Vec<Item>)>(
        &ids().drop_whole::<Stack>().keep_dropped_in::<Log>(),
        r#"[[{"item":"charm","count":1},{"item":"corn","count":2}],["charm"]]"#,
        r#"[[{"item":"charm","count":1},{"item":"grain","count":2}],[]]"#,
    );
}

#[test]
fn two_keys_that_become_one_are_merged_or_refused() {
    type Bag = HashMap<Item, u8>;
    assert_snapshot!(loaded::<(Bag,)>(&ids(), r#"[{"twig":3,"wood":3}]"#).unwrap_err(), @"[0]: item `twig` becomes a key that the map already has, so one value would be lost: say how to combine the two with `merge_values`");

    let ids = &ids()
        .merge_values::<Item, u8>(u8::checked_add)
        .merge_values::<Item, String>(|first, second| Some(first + &second));
    check::<Bag>(ids, r#"{"twig":3,"wood":3,"bark":1,"corn":2}"#, r#"{"wood":7,"grain":2}"#);
    assert_eq!(refusal::<Bag>(ids, r#"{"twig":200,"wood":200}"#).0, FaultKind::Limit);
    let (old, new) = (r#"{"$map":[[null,1],["charm",2]]}"#, r#"{"$map":[[null,3]]}"#);
    let optional = ids.clone().merge_values::<Option<Item>, u8>(u8::checked_add);
    check::<BTreeMap<Option<Item>, u8>>(&optional, old, new);
    let other_values = refusal::<HashMap<Item, u16>>(ids, r#"{"twig":1,"bark":1}"#);
    assert_eq!(other_values.0, FaultKind::RepeatedKey);
    check::<IndexMap<Item, String>>(
        ids,
        r#"{"twig":"t","grain":"g","wood":"w","bark":"b"}"#,
        r#"{"wood":"wbt","grain":"g"}"#,
    );
}

#[test]
fn identical_members_of_a_set_become_one() {
    let (old, new) = (r#"[["twig",1],["wood",1],["wood",2]]"#, r#"[["wood",1],["wood",2]]"#);
    check::<HashSet<(Item, u8)>>(&ids(), old, new);
    check::<BTreeSet<(Item, u8)>>(&ids(), old, new);
    check::<IndexSet<(Item, u8)>>(&ids(), old, new);
    check::<Vec<(Item, u8)>>(&ids(), old, &old.replace("twig", "wood"));
}

#[test]
fn a_collection_that_would_discard_a_value_is_refused() {
    /// A map that is stored as a list of pairs.
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(from = "Vec<(Item, V)>", into = "Vec<(Item, V)>")]
    struct Pairs<V: Clone>(BTreeMap<Item, V>);
    impl<V: Clone> From<Vec<(Item, V)>> for Pairs<V> {
        fn from(pairs: Vec<(Item, V)>) -> Self {
            Self(pairs.into_iter().collect())
        }
    }
    impl<V: Clone> From<Pairs<V>> for Vec<(Item, V)> {
        fn from(pairs: Pairs<V>) -> Self {
            pairs.0.into_iter().collect()
        }
    }
    check::<Pairs<u8>>(&ids(), r#"[["twig",3]]"#, r#"[["wood",3]]"#);
    assert_snapshot!(loaded::<Pairs<u8>>(&ids(), r#"[["twig",3],["wood",3]]"#).unwrap_err(), @"updating item `twig` makes two members of a set or keys of a map equal, so one of them would be lost: merge them before the ledger is applied");
    let ids_as_values = refusal::<Pairs<Item>>(&ids(), r#"[["twig","grain"],["wood","relic"]]"#);
    assert_eq!(ids_as_values.0, FaultKind::RepeatedKey);
}
