//! Types from other crates that serialize in ways of their own.

use std::collections::{BTreeMap, HashMap, HashSet};

use fixedbitset::FixedBitSet;
use game_types::reloaded;
use ordered_float::OrderedFloat;
use savestone_record::{FaultKind, decode, encode};
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr, Same, Seq};

#[test]
fn a_type_may_borrow_its_bytes() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Fog {
        Seen { tiles: FixedBitSet },
    }
    let mut tiles = FixedBitSet::with_capacity(100);
    tiles.insert(70);
    assert_eq!(reloaded(&tiles).unwrap(), tiles);
    let fog = Fog::Seen { tiles };
    assert_eq!(reloaded(&fog).unwrap(), fog);
}

#[test]
fn float_keys_are_read_as_serde_json_writes_them() {
    type Curve = BTreeMap<OrderedFloat<f32>, u8>;
    let curve: Curve = [0.5, -3.0, 1e20, 1e-9].map(|at| (OrderedFloat(at), 1)).into();
    assert_eq!(decode::<Curve>(&serde_json::to_string(&curve).unwrap()).unwrap(), curve);
    assert_eq!(reloaded(&curve).unwrap(), curve);
    let kind = |json| decode::<Curve>(json).unwrap_err().kind();
    assert_eq!(kind(r#"{"0.5":1,"0.50":2}"#), FaultKind::RepeatedKey);
    assert_eq!([kind(r#"{"inf":1}"#), kind(r#"{"1e99":1}"#)], [FaultKind::Shape; 2]);
}

#[test]
fn hash_tables_of_imbl_and_under_serde_with_have_stable_bytes() {
    #[derive(Serialize)]
    struct Tables {
        map: imbl::HashMap<u8, u8>,
        set: imbl::HashSet<u8>,
        #[serde(with = "As::<HashMap<DisplayFromStr, Same>>")]
        named: HashMap<u8, u8>,
        #[serde(with = "As::<Seq<(Same, Same)>>")]
        listed: HashMap<u8, u8>,
        #[serde(with = "As::<HashSet<DisplayFromStr>>")]
        names: HashSet<u8>,
    }
    let pairs = || (0..50_u8).map(|n| (n, n));
    let tables = || Tables {
        map: pairs().collect(),
        set: (0..50_u8).collect(),
        named: pairs().collect(),
        listed: pairs().collect(),
        names: (0..50).collect(),
    };
    assert_eq!(encode(&tables()).unwrap(), encode(&tables()).unwrap());
}

/// The page warns of each of these. If one gets stable bytes, remove its warning too.
#[test]
fn a_hash_table_that_serde_hides_has_bytes_that_vary() {
    #[derive(Serialize, Deserialize)]
    enum Memory {
        Seen { tiles: HashSet<u8> },
    }
    #[savestone_migrate::record(kind = "scout")]
    #[derive(Serialize, Deserialize)]
    struct Scout {
        #[serde(flatten)]
        memory: Memory,
    }
    #[derive(Serialize)]
    #[serde(transparent)]
    struct Wrapped(imbl::HashSet<u8>);

    fn varies<T: Serialize>(make: fn() -> T) -> bool {
        encode(&make()).unwrap() != encode(&make()).unwrap()
    }
    assert!(varies(|| Scout { memory: Memory::Seen { tiles: (0..50).collect() } }));
    assert!(varies(|| Wrapped((0..50_u8).collect())));
    assert!(!varies(|| std::sync::Mutex::new(HashSet::<u8>::from_iter(0..50))));
}

#[test]
fn an_imported_index_map_keeps_its_order() {
    #[savestone_migrate::record(kind = "worker")]
    #[derive(Serialize, Deserialize)]
    struct Worker {
        jobs: indexmap::IndexMap<String, u8>,
    }
    let folder = tempfile::tempdir().unwrap();
    let slots = savestone_slots::Slots::open(folder.path()).unwrap();
    slots.import("slot", r#"{"jobs":{"haul":2,"build":1}}"#).unwrap();
    assert!(slots.load::<Worker>("slot").unwrap().0.jobs.keys().eq(["haul", "build"]));
}
