//! What serde_json brings back comes back the same here.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use indexmap::IndexMap;
use savestone_migrate::{FaultKind, Opaque, decode, encode, record, unchanged};
use savestone_record::{Codec, canonicalise};
use serde::de::DeserializeOwned;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

/// Compares by `Debug`, which shows the order that an `IndexMap`'s `==` ignores.
#[track_caller]
pub(crate) fn agrees<T: Serialize + DeserializeOwned + Debug>(value: &T) {
    let plain = serde_json::to_string(value).unwrap();
    let expected = format!("{:?}", serde_json::from_str::<T>(&plain).unwrap());
    let saved = encode(value).unwrap();
    assert_eq!(canonicalise(&saved).unwrap(), saved);
    let loaded = decode::<T>(&saved).unwrap_or_else(|fault| panic!("{fault}\n{saved}"));
    assert_eq!(format!("{loaded:?}"), expected, "{saved}");
    let bytes = Codec::default().encode_binary(value).unwrap();
    assert_eq!(Codec::default().binary_to_json(&bytes).unwrap(), saved);
    assert_eq!(format!("{:?}", Codec::default().decode_binary::<T>(&bytes).unwrap()), expected);
}

type Jobs = IndexMap<String, u8>;

fn jobs() -> Jobs {
    [("haul".into(), 2), ("build".into(), 1)].into()
}

#[test]
fn the_keys_and_the_values_of_a_hash_map_stay_paired() {
    struct Columns(HashMap<u8, u8>);
    impl Serialize for Columns {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            struct Column<I>(I);
            impl<I: Iterator<Item: Serialize> + Clone> Serialize for Column<I> {
                fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    to.collect_seq(self.0.clone())
                }
            }
            (Column(self.0.keys()), Column(self.0.values())).serialize(to)
        }
    }
    let map: HashMap<_, _> = (0..50).map(|n| (n, 50 - n)).collect();
    let (keys, values): (Vec<u8>, Vec<u8>) =
        decode(&encode(&Columns(map.clone())).unwrap()).unwrap();
    assert_eq!(keys.into_iter().zip(values).collect::<HashMap<_, _>>(), map);
}

#[test]
fn a_map_of_unknown_length_keeps_its_order() {
    struct Streamed<'a, K: ?Sized, V>([(&'a K, V); 2]);
    impl<K: Serialize + ?Sized, V: Serialize> Serialize for Streamed<'_, K, V> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(None)?;
            self.0.iter().try_for_each(|(key, value)| map.serialize_entry(*key, value))?;
            map.end()
        }
    }
    let (haul, build) = (&"haul".to_owned(), &"build".to_owned());
    for saved in [
        encode(&Streamed([("haul", 2), ("build", 1)])),
        encode(&Streamed([(haul, 2), (build, 1)])),
        encode(&Streamed([(haul, serde_json::json!(2)), (build, serde_json::json!(1))])),
    ] {
        assert_eq!(saved.unwrap(), r#"{"$map":[["haul",2],["build",1]]}"#);
    }
}

#[test]
fn a_flattened_map_keeps_its_order() {
    macro_rules! check {
        ($(#[$record:meta])?) => {{
            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            struct Worker { name: char, #[serde(flatten)] jobs: Jobs }
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(tag = "type")]
            enum Unit { Worker(Worker) }
            agrees(&Worker { name: 'a', jobs: jobs() });
            agrees(&Unit::Worker(Worker { name: 'a', jobs: jobs() }));
        }};
    }
    check!();
    check!(#[record(kind = "worker")]);
    check!(#[record(kind = "worker", version = 2, steps = [unchanged])]);
}

#[test]
fn an_opaque_value_keeps_its_order_through_a_step() {
    #[record(kind = "mod", version = 2, steps = [|it| it.edit("jobs", |it| it.set("haul", 2))])]
    #[derive(Serialize, Deserialize)]
    struct Mod {
        jobs: Opaque,
    }
    for old in [r#"{"jobs":{"haul":2,"build":1}}"#, r#"{"jobs":{"$map":[["haul",2],["build",1]]}}"#]
    {
        let saved = encode(&decode::<Mod>(old).unwrap()).unwrap();
        assert!(decode::<Mod>(&saved).unwrap().jobs.decode::<Jobs>().unwrap().iter().eq(&jobs()));
    }
    let late_tag = Opaque::parse(r#"{ "b": 1.50, "$v": 2, "a": 1 }"#).unwrap();
    assert_eq!(late_tag.json().text(), r#"{"$v":2,"b":1.5,"a":1}"#);
}

#[test]
fn an_untagged_enum_of_records_loads_as_the_variant_that_was_saved() {
    #[record(kind = "holder")]
    #[derive(Serialize, Deserialize, Debug)]
    struct Holder<T> {
        x: T,
    }
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(untagged)]
    enum Either<A, B> {
        First(A),
        Second(B),
    }
    // With `arbitrary_precision`, serde_json itself cannot read a float that serde has buffered.
    let saved = encode(&Either::<Holder<i32>, _>::Second(Holder { x: 16.0_f32 })).unwrap();
    assert!(matches!(decode(&saved), Ok(Either::<Holder<i32>, Holder<f32>>::Second(_))));
    let by_name = BTreeMap::from([("7".to_owned(), 1)]);
    agrees(&Either::<Holder<BTreeMap<u8, u8>>, _>::Second(Holder { x: by_name }));

    // Another writer's spellings are still read where no variant fits exactly.
    let foreign = decode::<Either<Holder<(i32, BTreeMap<u8, u8>)>, ()>>(r#"{"x":[16.0,{"7":1}]}"#);
    assert!(matches!(foreign, Ok(Either::First(Holder { x: (16, _) }))));
}

#[test]
fn a_field_that_is_written_and_never_read_is_not_unknown() {
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(tag = "type")]
    struct Tagged {
        hp: u8,
    }
    #[derive(Serialize, Deserialize, Debug)]
    enum Mood {
        Calm {
            #[serde(skip_deserializing)]
            since: u8,
        },
        Angry {},
    }
    #[record(kind = "hero", version = 2, steps = [unchanged])]
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(tag = "kind")]
    struct Hero {
        #[serde(skip_deserializing)]
        cache: u8,
        #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
        target: Option<u8>,
        moods: Vec<Mood>,
        pet: Option<Tagged>,
    }
    agrees(&Tagged { hp: 1 });
    agrees(&Hero {
        cache: 1,
        target: Some(3),
        moods: vec![Mood::Calm { since: 2 }],
        pet: Some(Tagged { hp: 1 }),
    });
    let stray = r#"{"cache":1,"moods":[{"Calm":{"since":1}},{"Angry":{"since":1}}]}"#;
    let fault = decode::<Hero>(stray).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::UnknownField);
    assert_eq!(fault.path().to_string(), "moods[1].Angry.since");
    assert!(decode::<Tagged>(r#"{"hp":1,"type":"Other"}"#).is_err());
}

#[test]
fn an_adjacently_tagged_enum_is_as_strict_and_exact_as_any() {
    #[derive(Serialize, Deserialize, Debug)]
    struct Point {
        x: u8,
    }
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(tag = "t", content = "c")]
    enum Event {
        Seed(u128),
        At(Point),
        Hit { x: u8 },
        Stock(BTreeMap<u8, u8>),
    }
    agrees(&[Event::Seed(5), Event::Seed(u128::MAX), Event::Hit { x: 1 }]);
    assert_eq!(encode(&Event::Seed(5)).unwrap(), r#"{"c":5,"t":"Seed"}"#);
    decode::<Event>(r#"{"c":{"1":2},"t":"Stock"}"#).unwrap();
    for (json, kind) in [
        (r#"{"c":{"x":1,"y":2},"t":"At"}"#, FaultKind::UnknownField),
        (r#"{"c":{"x":1,"y":2},"t":"Hit"}"#, FaultKind::UnknownField),
        (r#"{"t":"Hit","c":{"x":1,"y":2}}"#, FaultKind::UnknownField),
        (r#"{"c":5,"d":1,"t":"Seed"}"#, FaultKind::UnknownField),
        (r#"{"c":5,"c":6,"t":"Seed"}"#, FaultKind::RepeatedKey),
        (r#"{"c":{"$v":2,"x":1},"t":"Hit"}"#, FaultKind::TooNew),
        (r#"{"c":5,"t":"Seed""#, FaultKind::Syntax),
    ] {
        assert_eq!(decode::<Event>(json).unwrap_err().kind(), kind, "{json}");
    }
}

#[test]
fn a_hash_map_that_serde_hides_inside_a_record_has_stable_bytes() {
    #[record(kind = "bag")]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Bag<T> {
        #[serde(flatten)]
        items: HashMap<String, T>,
    }
    #[record(kind = "store")]
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Store {
        Open(HashMap<String, u8>),
    }
    let items = || (0..50).map(|n| (n.to_string(), n)).collect();
    let both = || (Bag { items: items() }, Store::Open(items()));
    let saved = encode(&both()).unwrap();
    assert_eq!(saved, encode(&both()).unwrap());
    assert_eq!(decode::<(Bag<u8>, Store)>(&saved).unwrap(), both());
}
