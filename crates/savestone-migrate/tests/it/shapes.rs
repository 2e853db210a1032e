//! Records that are enums, newtypes and generic types, and that use serde's options.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;

use savestone_migrate::{Fields, Record, StepResult, decode, encode, record, unchanged};
use serde::{Deserialize, Serialize};

/// `old` loads as `value`, which is saved as `new` and loads from that too.
#[track_caller]
pub(crate) fn migrates<T>(old: &str, value: T, new: &str)
where
    T: Serialize + serde::de::DeserializeOwned + Debug + PartialEq,
{
    assert_eq!(decode::<T>(old).unwrap(), value);
    assert_eq!(encode(&value).unwrap(), new);
    assert_eq!(decode::<T>(new).unwrap(), value);
}

#[record(kind = "hp", version = 2, steps = [|hp| hp.retype_value(|hp: u32| Ok(hp * 10))])]
#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hp(pub(crate) u32);

#[record(kind = "order", version = 2, steps = [arm_orders])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Order {
    Wait,
    Guard { armed: bool },
    March { to: u8, armed: bool },
}

fn arm_orders(order: &mut Fields) -> StepResult {
    order.rename_variant("Walk", "March")?;
    order.edit_variant("March", |march| march.insert("armed", false))?;
    order.edit_variant("Guard", |guard| guard.insert("armed", true))
}

#[test]
fn a_newtype_is_wrapped_and_may_be_a_key() {
    migrates("5", Hp(50), r#"{"$v":2,"$":50}"#);
    migrates(r#"{ "$": 5, "$v": 2 }"#, Hp(5), r#"{"$v":2,"$":5}"#);
    let map = BTreeMap::from([(Hp(50), 1)]);
    migrates(r#"{"$map":[[5,1]]}"#, map, r#"{"$map":[[{"$v":2,"$":50},1]]}"#);
}

#[test]
fn a_key_that_gains_versions_steps_up_like_any_record() {
    #[record(kind = "ore", version = 2, steps = [|ore| ore.rename_variant("Tin", "Zinc")])]
    #[derive(Serialize, Deserialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Ore {
        Zinc,
    }
    let stock = BTreeMap::from([(Ore::Zinc, 1)]);
    migrates(r#"{"Tin":1}"#, stock, r#"{"$map":[[{"$v":2,"$":"Zinc"},1]]}"#);
    migrates(r#"{"5":1}"#, BTreeMap::from([(Hp(50), 1)]), r#"{"$map":[[{"$v":2,"$":50},1]]}"#);
}

#[test]
fn variants_are_renamed_and_gain_fields() {
    migrates(r#""Wait""#, Order::Wait, r#"{"$v":2,"$":"Wait"}"#);
    migrates(
        r#""Guard""#,
        Order::Guard { armed: true },
        r#"{"$v":2,"$":{"Guard":{"armed":true}}}"#,
    );
    let march = Order::March { to: 3, armed: false };
    migrates(r#"{"Walk":{"to":3}}"#, march, r#"{"$v":2,"$":{"March":{"armed":false,"to":3}}}"#);
}

#[test]
fn a_newtype_becomes_a_struct() {
    #[record(kind = "hp", version = 3, steps = [
        unchanged,
        |hp| hp.retype_value(|now: u32| Ok(BTreeMap::from([("now", now), ("max", now)]))),
    ])]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Health {
        now: u32,
        max: u32,
    }
    migrates(r#"{"$v":2,"$":7}"#, Health { now: 7, max: 7 }, r#"{"$v":3,"max":7,"now":7}"#);
}

#[test]
fn a_record_around_a_record_keeps_the_two_tags_apart() {
    #[record(kind = "shield")]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Shield(Hp);
    migrates("5", Shield(Hp(50)), r#"{"$v":1,"$":{"$v":2,"$":50}}"#);
}

#[test]
fn generic_and_recursive_records_step_up_at_every_level() {
    #[derive(Debug, PartialEq)]
    struct NeverSaved;
    #[record(kind = "tree", version = 2, steps = [|tree| tree.rename("kids", "children")])]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Tree<T, Marker, const N: usize = 1> {
        value: T,
        children: Vec<Self>,
        #[serde(skip)]
        marker: PhantomData<Marker>,
    }
    let tree =
        |hp, children| Tree::<Hp, NeverSaved> { value: Hp(hp), children, marker: PhantomData };
    migrates(
        r#"{"value":1,"kids":[{"value":2,"kids":[]}]}"#,
        tree(10, vec![tree(20, vec![])]),
        r#"{"$v":2,"children":[{"$v":2,"children":[],"value":{"$v":2,"$":20}}],"value":{"$v":2,"$":10}}"#,
    );
    assert_eq!((Tree::<u8, ()>::KIND, Tree::<u8, ()>::VERSION), ("tree", 2));
}

#[test]
fn serde_options_keep_working() {
    #[record(kind = "options", version = 2, steps = [unchanged])]
    #[derive(Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(rename_all = "camelCase", default)]
    struct Options {
        #[serde(skip_serializing_if = "Self::is_zero")]
        music_volume: u8,
        #[cfg(not(test))]
        absent: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    impl Options {
        fn is_zero(volume: &u8) -> bool {
            *volume == 0
        }
    }
    migrates("{}", Options::default(), r#"{"$v":2}"#);
    let options = Options { music_volume: 3, rest: BTreeMap::from([("!".into(), 1)]) };
    migrates(r#"{"musicVolume":3,"!":1}"#, options, r#"{"$v":2,"!":1,"musicVolume":3}"#);
}

#[test]
fn a_record_steps_up_inside_what_serde_buffers() {
    #[record(kind = "sword", version = 2, steps = [|sword| sword.insert("edge", 1)])]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Sword {
        edge: u8,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Item {
        Sword(Sword),
        Potion { heals: Hp },
    }
    let sword = Item::Sword(Sword { edge: 1 });
    migrates(r#"{"type":"Sword"}"#, sword, r#"{"$v":2,"edge":1,"type":"Sword"}"#);
    migrates(
        r#"{"type":"Potion","heals":5}"#,
        Item::Potion { heals: Hp(50) },
        r#"{"heals":{"$v":2,"$":50},"type":"Potion"}"#,
    );
}
