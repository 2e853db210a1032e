//! Values that other save systems change on the way.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use savestone_migrate::record;
use savestone_slots::Record;
use serde::{Deserialize, Serialize};

use crate::game::played;

#[record(kind = "numbers")]
#[derive(Serialize, Deserialize)]
struct Numbers {
    plain: f64,
    list: Vec<f64>,
    optional: Option<f64>,
    narrow: f32,
    integers: (u64, u64, i64),
}

#[record(kind = "town")]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Town {
    stock: HashMap<String, u32>,
    tiles: HashMap<(u32, u32), u32>,
    seen: HashSet<u32>,
}

#[record(kind = "jobs")]
#[derive(Serialize, Deserialize)]
struct Jobs(IndexMap<String, u32>);

/// The state as it loads, and the file that it was saved in.
fn saved_and_loaded<T: Record>(state: &T) -> (T, Vec<u8>) {
    let (disk, slots) = played([]);
    slots.save("slot", state).unwrap();
    (slots.load("slot").unwrap().0, disk.get("slot.sav").unwrap())
}

#[test]
fn numbers_come_back_bit_for_bit_and_save_to_the_same_bytes() {
    let wide = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.5777777777770001, -0.0, 5e-324];
    let narrow = [f32::NAN, f32::INFINITY, f32::MIN, 0.1, -0.0, 7.038531e-26];
    let integers = (u64::MAX, 9007199254740993, i64::MIN);
    for (plain, narrow) in wide.into_iter().zip(narrow) {
        let numbers = Numbers { plain, list: vec![plain], optional: Some(plain), narrow, integers };
        let (back, file) = saved_and_loaded(&numbers);
        let floats = [back.plain, back.list[0], back.optional.unwrap()];
        assert_eq!(floats.map(f64::to_bits), [plain.to_bits(); 3]);
        assert_eq!((back.narrow.to_bits(), back.integers), (narrow.to_bits(), integers));
        assert_eq!(saved_and_loaded(&back).1, file);
    }
}

#[test]
fn hash_collections_give_equal_files_however_they_were_filled() {
    let town = |order: Vec<u32>| Town {
        stock: order.iter().map(|&n| (n.to_string(), n)).collect(),
        tiles: order.iter().map(|&n| ((n % 7, n), n)).collect(),
        seen: order.into_iter().collect(),
    };
    let (back, file) = saved_and_loaded(&town((0..100).collect()));
    assert_eq!((back, file), saved_and_loaded(&town((0..100).rev().collect())));
}

#[test]
fn an_index_map_keeps_its_order() {
    let jobs = Jobs(["mine", "cook", "haul"].into_iter().map(String::from).zip(0..).collect());
    assert!(saved_and_loaded(&jobs).0.0.iter().eq(&jobs.0));
}

#[test]
fn a_state_of_many_frames_comes_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut name = || std::iter::repeat_with(|| random.char('а'..='я')).take(20_000).collect();
    let jobs = Jobs((0..70).map(|priority| (name(), priority)).collect());
    assert!(saved_and_loaded(&jobs).0.0.iter().eq(&jobs.0));
}
