//! Seeded values that nest serde's attributes and enum representations in one another, as plain
//! types and as records. Each one that serde_json brings back has to come back the same.

use std::collections::BTreeMap;
use std::fmt::Debug;

use fastrand::Rng;
use indexmap::IndexMap;
use savestone_migrate::{Opaque, decode, encode, record, unchanged};
use savestone_record::{Codec, canonicalise};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const SEEDS: u64 = 1500;
const DEPTH: u32 = 4;
const KEYS: [&str; 7] = ["haul", "build", "7", "$v", "$map", "", "é\n"];

/// Returns whether serde_json brought `value` back, so that there was something to compare with.
fn compare<T: Serialize + DeserializeOwned + Debug>(value: &T, seed: u64) -> bool {
    let Ok(plain) = serde_json::to_string(value) else { return false };
    let Ok(theirs) = serde_json::from_str::<T>(&plain) else { return false };
    // `Debug` shows order, which `==` on an `IndexMap` ignores.
    let expected = format!("{theirs:?}");
    if expected != format!("{value:?}") {
        return false;
    }
    let saved = encode(value).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{plain}"));
    assert_eq!(canonicalise(&saved).unwrap(), saved, "seed {seed}");
    let carried = encode(&decode::<Opaque>(&saved).unwrap()).unwrap();
    assert_eq!(carried, saved, "seed {seed}");
    // In serde_json's text a key that starts with `$` would be taken for one of ours.
    let imported = (!plain.contains("\"$")).then(|| Codec::default().compact(&plain).unwrap());
    for json in imported.iter().chain([&saved]) {
        let ours = decode::<T>(json).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{json}"));
        assert_eq!(format!("{ours:?}"), expected, "seed {seed}\n{json}");
    }
    let bytes = Codec::default().encode_binary(value).unwrap();
    assert_eq!(Codec::default().binary_to_json(&bytes).unwrap(), saved, "seed {seed}");
    let ours = Codec::default().decode_binary::<T>(&bytes).unwrap();
    assert_eq!(format!("{ours:?}"), expected, "seed {seed}");
    true
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, mut item: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..4)).map(|_| item(rng)).collect()
}

fn key(rng: &mut Rng) -> String {
    KEYS[rng.usize(..KEYS.len())].to_owned()
}

macro_rules! suite {
    ($name:ident $(, #[$record:meta])?) => {
        #[test]
        fn $name() {
            type Child = Box<Node>;

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            enum Node {
                Unit,
                Numbers(i64, u64, f32, f64),
                Wide(u128),
                Text { text: String, letter: char },
                List(Vec<Node>),
                Ordered(IndexMap<String, Node>),
                Sorted(BTreeMap<String, Node>),
                Numbered(IndexMap<i8, Node>),
                Options(Options),
                Flat(Flat),
                Internal(Internal),
                Adjacent(Adjacent),
                Untagged(Untagged),
                Transparent(Transparent),
            }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            struct Options {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                maybe_child: Option<Child>,
                #[serde(rename = "a", alias = "old")]
                renamed: bool,
                #[serde(skip)]
                #[expect(dead_code, reason = "it is only here to be skipped")]
                skipped: (),
            }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            struct Flat {
                name: u8,
                #[serde(flatten)]
                common: Common,
                #[serde(flatten)]
                rest: IndexMap<String, Node>,
            }

            #[derive(Serialize, Deserialize, Debug)]
            struct Common { child: Child }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(tag = "type")]
            enum Internal {
                Unit,
                Fields { zebra: Child, apple: f32 },
                Options(Options),
                Flat(Flat),
                Map(IndexMap<String, Node>),
                Spread { #[serde(flatten)] rest: IndexMap<String, Node> },
            }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(tag = "t", content = "c")]
            enum Adjacent {
                Unit,
                One(Child),
                Two(Child, u8),
                Fields { zebra: Child, #[serde(skip_serializing, default)] apple: u8 },
                Spread { #[serde(flatten)] rest: IndexMap<String, Node> },
            }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(untagged)]
            enum Untagged {
                Whole(Holder<i32>),
                Real(Holder<f32>),
                Nested(Holder<Child>),
                Pair(Child, bool),
                Fields { only: Child },
            }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            struct Holder<T> { x: T }

            $(#[$record])?
            #[derive(Serialize, Deserialize, Debug)]
            #[serde(transparent)]
            struct Transparent { inner: Child }

            fn node(rng: &mut Rng, depth: u32) -> Node {
                let child = |rng: &mut Rng| Box::new(node(rng, depth - 1));
                let entry = |rng: &mut Rng| (key(rng), *child(rng));
                let options = |rng: &mut Rng| Options {
                    maybe_child: rng.bool().then(|| child(rng)),
                    renamed: rng.bool(),
                    skipped: (),
                };
                let flat = |rng: &mut Rng| Flat {
                    name: rng.u8(..),
                    common: Common { child: child(rng) },
                    rest: several(rng, entry),
                };
                let half = f32::from(rng.i8(..)) / 2.0;
                match rng.u8(..if depth == 0 { 7 } else { 30 }) {
                    0 | 1 => Node::Unit,
                    2 | 3 => Node::Numbers(rng.i64(..), rng.u64(..), half, half.into()),
                    4 => Node::Wide(rng.u128(..)),
                    5 | 6 => Node::Text { text: key(rng), letter: rng.char(..) },
                    7 => Node::List(several(rng, |rng| *child(rng))),
                    8 => Node::Ordered(several(rng, entry)),
                    9 => Node::Sorted(several(rng, entry)),
                    10 => Node::Numbered(several(rng, |rng| (rng.i8(..), *child(rng)))),
                    11 => Node::Options(options(rng)),
                    12 => Node::Flat(flat(rng)),
                    13 => Node::Internal(Internal::Unit),
                    14 => Node::Internal(Internal::Fields { zebra: child(rng), apple: half }),
                    15 => Node::Internal(Internal::Options(options(rng))),
                    16 => Node::Internal(Internal::Flat(flat(rng))),
                    17 => Node::Internal(Internal::Map(several(rng, entry))),
                    18 => Node::Internal(Internal::Spread { rest: several(rng, entry) }),
                    19 => Node::Adjacent(Adjacent::Unit),
                    20 => Node::Adjacent(Adjacent::One(child(rng))),
                    21 => Node::Adjacent(Adjacent::Two(child(rng), rng.u8(..))),
                    22 => Node::Adjacent(Adjacent::Fields { zebra: child(rng), apple: 0 }),
                    23 => Node::Adjacent(Adjacent::Spread { rest: several(rng, entry) }),
                    24 => Node::Untagged(Untagged::Whole(Holder { x: rng.i32(..) })),
                    25 => Node::Untagged(Untagged::Real(Holder { x: half })),
                    26 => Node::Untagged(Untagged::Nested(Holder { x: child(rng) })),
                    27 => Node::Untagged(Untagged::Pair(child(rng), rng.bool())),
                    28 => Node::Untagged(Untagged::Fields { only: child(rng) }),
                    _ => Node::Transparent(Transparent { inner: child(rng) }),
                }
            }

            let compared =
                (0..SEEDS).filter(|&seed| compare(&node(&mut Rng::with_seed(seed), DEPTH), seed));
            // With `arbitrary_precision`, serde_json itself loses every float that serde buffers.
            assert!(compared.count() as u64 > SEEDS / 3);
        }
    };
}

suite!(plain_types_come_back);
suite!(records_come_back, #[record(kind = "any")]);
suite!(records_with_tags_come_back, #[record(kind = "any", version = 2, steps = [unchanged])]);
