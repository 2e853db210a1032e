//! Any text, read as records with steps and as the types that serde buffers. Whatever is accepted
//! must be written as canonical JSON that reads back to the same bytes.
#![no_main]

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use libfuzzer_sys::fuzz_target;
use savestone_migrate::{Fields, Opaque, StepResult, decode, encode, record};
use savestone_record::Codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

fuzz_target!(|json: &str| {
    comes_back::<Owner>(json);
    comes_back::<Pet>(json);
    comes_back::<Mood>(json);
    comes_back::<Plain>(json);
    comes_back::<Internal>(json);
    comes_back::<Adjacent>(json);
    comes_back::<Untagged>(json);
    comes_back::<Flattening>(json);
    comes_back::<Opaque>(json);
});

fn comes_back<T: Serialize + DeserializeOwned>(json: &str) {
    let name = std::any::type_name::<T>();
    let value = match decode::<T>(json) {
        Ok(value) => value,
        Err(fault) => return assert!(!fault.to_string().contains(char::is_control), "{fault:?}"),
    };
    // Steps and wrappers can take a value past the depth limit, and saving it is then refused.
    let Ok(written) = encode(&value) else { return };
    assert_eq!(Codec::default().compact(&written).as_ref(), Ok(&written), "{name}");
    let again = decode::<T>(&written).and_then(|value| encode(&value));
    assert_eq!(again, Ok(written), "{name}");
}

#[record(kind = "owner", version = 3, steps = [adopt_a_pet, feed_the_pets])]
#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Owner {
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
struct Spot {
    y: i8,
}

#[record(kind = "pet", version = 2, steps = [hp_to_life])]
#[derive(Serialize, Deserialize)]
struct Pet {
    life: f32,
}

fn hp_to_life(pet: &mut Fields) -> StepResult {
    pet.rename("hp", "life")?;
    pet.retype("life", |hp: u8| Ok(f32::from(hp)))
}

#[record(kind = "mood", version = 2, steps = [cross_to_angry])]
#[derive(Serialize, Deserialize)]
enum Mood {
    Calm,
    Angry { m: u8 },
}

fn cross_to_angry(mood: &mut Fields) -> StepResult {
    mood.rename_variant("Cross", "Angry")?;
    mood.edit_variant("Angry", |angry| angry.rename("n", "m"))
}

#[derive(Serialize, Deserialize)]
enum Plain {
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
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "t")]
enum Internal {
    A { a: Option<Pet>, b: Option<Mood>, c: Option<Plain>, d: Option<Opaque> },
    B(Pet),
    C(Opaque),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    A(Owner),
    B(Plain),
    C(Opaque),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Pet(Pet),
    Mood(Mood),
    Plain(Plain),
    List(Vec<Untagged>),
    Float(f64),
}

#[derive(Serialize, Deserialize)]
struct Flattening {
    a: Option<Pet>,
    #[serde(flatten)]
    rest: BTreeMap<String, Opaque>,
}
