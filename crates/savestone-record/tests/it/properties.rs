//! Seeded properties over arbitrary states and arbitrary text.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use savestone_record::{Codec, Json, Opaque, canonicalise, decode, diff, encode};
use serde::{Deserialize, Serialize};

/// Floats are held as bits, so that equality is bit for bit.
#[derive(Serialize, Deserialize, Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum State {
    Unit,
    Integers(u64, i64, u128, i128),
    Single(#[serde(with = "single")] u32),
    Double(#[serde(with = "double")] u64),
    Text(String, char),
    Maybe(Option<Option<Box<State>>>),
    List(Vec<State>),
    Runs(Vec<u8>, Vec<u32>, Vec<i64>),
    Named(BTreeMap<String, State>),
    Keyed(BTreeMap<State, State>),
    Pair { zebra: Box<State>, apple: Box<State>, mango: bool },
}

macro_rules! as_float {
    ($name:ident, $float:ty, $bits:ty) => {
        mod $name {
            use serde::{Deserialize, Deserializer, Serialize, Serializer};
            pub(super) fn serialize<S: Serializer>(bits: &$bits, to: S) -> Result<S::Ok, S::Error> {
                <$float>::from_bits(*bits).serialize(to)
            }
            pub(super) fn deserialize<'de, D: Deserializer<'de>>(
                from: D,
            ) -> Result<$bits, D::Error> {
                <$float>::deserialize(from).map(<$float>::to_bits)
            }
        }
    };
}
as_float!(single, f32, u32);
as_float!(double, f64, u64);

fn text() -> impl Strategy<Value = String> {
    let pieces =
        vec!["$", "v", "map", "some", "\"", "\\", "\n", "\0", "é", "{", "]", "abcdefgh", " "];
    vec(prop::sample::select(pieces), 0..6).prop_map(|pieces| pieces.concat())
}

fn state() -> impl Strategy<Value = State> {
    let leaf = prop_oneof![
        Just(State::Unit),
        any::<(u64, i64, u128, i128)>().prop_map(|(a, b, c, d)| State::Integers(a, b, c, d)),
        any::<u32>().prop_map(State::Single),
        any::<u32>().prop_map(|bits| State::Single(bits | 0xff << 23)),
        any::<u64>().prop_map(State::Double),
        any::<u64>().prop_map(|bits| State::Double(bits | 0x7ff << 52)),
        (vec(any::<u8>(), 6..10), vec(any::<u32>(), 6..10), vec(any::<i64>(), 6..10), 0..64_u32)
            .prop_map(|(bytes, words, longs, shift)| State::Runs(
                bytes,
                words.iter().map(|it| it >> (shift / 2)).collect(),
                longs.iter().map(|it| it >> shift).collect(),
            )),
        (text(), any::<char>()).prop_map(|(text, c)| State::Text(text, c)),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        let boxed = inner.clone().prop_map(Box::new);
        prop_oneof![
            prop::option::of(prop::option::of(boxed.clone())).prop_map(State::Maybe),
            vec(inner.clone(), 0..5).prop_map(State::List),
            prop::collection::btree_map(text(), inner.clone(), 0..5).prop_map(State::Named),
            prop::collection::btree_map(inner.clone(), inner, 0..4).prop_map(State::Keyed),
            (boxed.clone(), boxed, any::<bool>()).prop_map(|(zebra, apple, mango)| State::Pair {
                zebra,
                apple,
                mango
            }),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(400)
    })]

    #[test]
    fn a_state_comes_back_bit_for_bit(state in state()) {
        let json = encode(&state).unwrap();
        prop_assert_eq!(&decode::<State>(&json).unwrap(), &state);
        prop_assert_eq!(&canonicalise(&json).unwrap(), &json);
        prop_assert_eq!(&encode(&decode::<Opaque>(&json).unwrap()).unwrap(), &json);
        let pretty = Json::parse(&json).unwrap().pretty();
        prop_assert_eq!(&decode::<State>(&pretty).unwrap(), &state);
        prop_assert_eq!(canonicalise(&pretty).unwrap(), json);
    }

    #[test]
    fn the_binary_spelling_is_the_same_state(state in state()) {
        let (codec, json) = (Codec::default(), encode(&state).unwrap());
        let bytes = codec.encode_binary(&state).unwrap();
        prop_assert_eq!(&codec.decode_binary::<State>(&bytes).unwrap(), &state);
        prop_assert_eq!(&codec.binary_to_json(&bytes).unwrap(), &json);
        let fits = |limit: usize| codec.with_max_json_bytes(limit as u64).is_within_limits(&bytes);
        prop_assert!(fits(json.len().max(bytes.len())) && !fits(json.len() - 1));
    }

    #[test]
    fn altered_binary_loads_exactly_as_its_json_does(
        state in state(),
        changes in vec(any::<(prop::sample::Index, u8)>(), 16),
    ) {
        let codec = Codec::default();
        for (at, byte) in changes {
            let mut bytes = codec.encode_binary(&state).unwrap();
            *at.get_mut(&mut bytes) = byte % 48;
            let through_json = codec.binary_to_json(&bytes).and_then(|json| decode::<State>(&json));
            prop_assert_eq!(codec.decode_binary::<State>(&bytes), through_json);
        }
    }

    #[test]
    fn insertion_order_never_changes_a_hash_collections_bytes(
        items in vec((text(), state()), 0..8),
    ) {
        let bytes = |items: &mut dyn Iterator<Item = &(String, State)>| {
            let items: Vec<_> = items.collect();
            let named: HashMap<_, _> = items.iter().map(|(name, _)| (name, name.len())).collect();
            let keyed: HashMap<_, _> = items.iter().map(|(_, state)| (state, 0)).collect();
            let all = (named, keyed, items.iter().collect::<HashSet<_>>());
            (encode(&all).unwrap(), Codec::default().encode_binary(&all).unwrap())
        };
        prop_assert_eq!(bytes(&mut items.iter()), bytes(&mut items.iter().rev()));
    }

    #[test]
    fn an_index_map_keeps_its_order(keys in vec(text(), 0..8)) {
        let map: IndexMap<_, _> = keys.into_iter().zip(0_u8..).collect();
        let loaded: IndexMap<String, u8> = decode(&encode(&map).unwrap()).unwrap();
        prop_assert!(loaded.iter().eq(&map));
    }

    #[test]
    fn states_have_differences_exactly_when_they_differ(a in state(), b in state()) {
        let (old, new) = (encode(&a).unwrap(), encode(&b).unwrap());
        let differences = diff(Json::parse(&old).unwrap(), Json::parse(&new).unwrap());
        prop_assert_eq!(differences.is_empty(), a == b);
    }

    #[test]
    fn altered_text_is_json_exactly_when_serde_json_says_so(
        state in state(),
        at in any::<prop::sample::Index>(),
        piece in prop::sample::select(vec!["", ",", "\"", "\\", "}", "[", "0", "-", ".", " ", ":", "\n"]),
    ) {
        let mut json = encode(&state).unwrap();
        let at = json.floor_char_boundary(at.index(json.len()));
        json.replace_range(at..json.ceil_char_boundary(at + 1), piece);
        let theirs = read_by_serde_json(&json);
        match canonicalise(&json) {
            Ok(ours) => prop_assert_eq!(read_by_serde_json(&ours).unwrap(), theirs.unwrap()),
            Err(fault) => {
                prop_assert!(theirs.is_none() || fault.message().contains("twice"), "{fault}");
                prop_assert!(decode::<State>(&json).is_err());
            }
        }
    }
}

/// With `arbitrary_precision` a `Value` keeps each number's spelling, so floats are made plain.
fn read_by_serde_json(json: &str) -> Option<serde_json::Value> {
    fn plain(value: &mut serde_json::Value) -> Option<()> {
        use serde_json::Value::{Array, Number, Object};
        match value {
            Number(number) if number.is_u64() || number.as_i64().is_some_and(|it| it < 0) => {}
            Number(number) => *number = serde_json::Number::from_f64(number.as_f64()?)?,
            Array(items) => items.iter_mut().try_for_each(plain)?,
            Object(members) => members.values_mut().try_for_each(plain)?,
            _ => {}
        }
        Some(())
    }
    let mut value = serde_json::from_str(json).ok()?;
    plain(&mut value).map(|()| value)
}
