//! Records with steps, plain types and the enums that serde buffers.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use savestone_migrate::{Fields, Opaque, StepResult, encode, record};
use savestone_record::Codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The most JSON that a fuzzed binary document may turn into.
pub const MAX_JSON_BYTES: u64 = 1 << 20;

/// Panics if `bytes` load as a `T` and their JSON loads as another, or the other way round.
pub fn reads_as_its_json<T: Serialize + DeserializeOwned>(bytes: &[u8]) {
    let codec = Codec::default().with_max_json_bytes(MAX_JSON_BYTES);
    let direct = codec.decode_binary::<T>(bytes).map(|value| encode(&value));
    if let Ok(json) = codec.binary_to_json(bytes) {
        assert!(json.len() as u64 <= MAX_JSON_BYTES);
        assert_eq!(direct, codec.decode::<T>(&json).map(|value| encode(&value)), "{json}");
    }
}

#[record(kind = "owner", version = 3, steps = [adopt_a_pet, feed_the_pets])]
#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub struct Owner {
    a: Option<Pet>,
    b: Vec<Pet>,
    c: BTreeMap<u8, Mood>,
    d: Option<Box<Owner>>,
    e: Option<Plain>,
    f: Vec<Spot>,
}

fn adopt_a_pet(owner: &mut Fields) -> StepResult {
    if owner.contains("hp") {
        let hp: u8 = owner.take("hp")?;
        let pet = owner.create::<Pet>(1, |pet| pet.insert("hp", hp))?;
        owner.set("a", pet)?;
    }
    if owner.contains("f") { owner.each("f", |spot| spot.rename("x", "y")) } else { Ok(()) }
}

fn feed_the_pets(owner: &mut Fields) -> StepResult {
    if owner.contains("a") {
        owner.child::<Pet>("a", 2, |pet| pet.set("life", 1.5))?;
    }
    if owner.contains("b") {
        owner.children::<Pet>("b", 2, |pet| pet.get::<Opaque>("life").map(drop))?;
    }
    if owner.contains("c") { owner.children::<Mood>("c", 2, |_| Ok(())) } else { Ok(()) }
}

#[derive(Serialize, Deserialize)]
pub struct Spot {
    y: i8,
}

#[record(kind = "pet", version = 2, steps = [hp_to_life])]
#[derive(Serialize, Deserialize)]
pub struct Pet {
    life: f32,
}

fn hp_to_life(pet: &mut Fields) -> StepResult {
    pet.rename("hp", "life")?;
    pet.retype("life", |hp: u8| Ok(f32::from(hp)))
}

#[record(kind = "mood", version = 2, steps = [cross_to_angry])]
#[derive(Serialize, Deserialize)]
pub enum Mood {
    Calm,
    Angry { m: u8 },
}

fn cross_to_angry(mood: &mut Fields) -> StepResult {
    mood.rename_variant("Cross", "Angry")?;
    mood.edit_variant("Angry", |angry| angry.rename("n", "m"))
}

#[derive(Serialize, Deserialize)]
pub enum Plain {
    A,
    B(u64, i8),
    C(u128),
    D(i128),
    E(f32),
    F(f64),
    G(char),
    H(String),
    I(Option<Option<Box<Plain>>>),
    J(Vec<Plain>),
    K(HashMap<String, Plain>),
    L(HashMap<(i8, bool), Plain>),
    M(IndexMap<String, Plain>),
    N(HashSet<Option<i16>>),
    O(BTreeMap<i64, Option<()>>),
    P { a: Opaque, b: Option<Opaque> },
    Q(std::ffi::CString),
    R(Vec<u16>, Vec<i32>, Vec<f32>),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "t")]
pub enum Internal {
    A { a: Option<Pet>, b: Option<Mood>, c: Option<Plain>, d: Option<Opaque> },
    B(Pet),
    C(Opaque),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
pub enum Adjacent {
    A(Owner),
    B(Plain),
    C(Opaque),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Untagged {
    Pet(Pet),
    Mood(Mood),
    Plain(Plain),
    List(Vec<Untagged>),
    Float(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Flattening {
    a: Option<Pet>,
    #[serde(flatten)]
    rest: BTreeMap<String, Opaque>,
}
