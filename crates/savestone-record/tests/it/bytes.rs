//! The exact text of each kind of value. These are the stored format: they never change.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::fmt::Debug;

use indexmap::{IndexMap, IndexSet};
use savestone_record::{Digest, Opaque, canonicalise, decode, encode};
use serde::de::DeserializeOwned;
use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize};

/// `value` is written as `json`, which reads back to it, and which no tool rewrites.
#[track_caller]
fn pinned<T: Serialize + DeserializeOwned + Debug + PartialEq>(value: T, json: &str) {
    assert_eq!(encode(&value).unwrap(), json);
    assert_eq!(decode::<T>(json).unwrap(), value);
    assert_eq!(canonicalise(json).unwrap(), json);
}

#[derive(Serialize, Deserialize, Debug, PartialEq, Eq, Hash, Clone)]
enum Job {
    Rest,
    Haul(u8),
    Walk(i8, i8),
    Build {
        wall: bool,
        at: u8,
    },
    #[serde(rename = "$v")]
    Dollar(u8),
}

#[test]
fn numbers_are_exact_and_floats_are_marked() {
    pinned((u64::MAX, i64::MIN), "[18446744073709551615,-9223372036854775808]");
    pinned(9_007_199_254_740_993_u64, "9007199254740993");
    pinned(u128::MAX, "340282366920938463463374607431768211455");
    pinned(i128::MIN, "-170141183460469231731687303715884105728");
    pinned(
        [16.0, -0.0, 1e16, 5e-324, 1.577_777_777_777_000_1],
        "[16.0,-0.0,1e16,5e-324,1.5777777777770001]",
    );
    pinned([0.1_f32, 1e14, 1e-6, f32::MAX], "[0.1,100000000000000.0,1e-6,3.4028235e38]");
    assert!(decode::<f64>("-0.0").unwrap().is_sign_negative());
}

#[test]
fn the_f32_that_rounds_twice_survives_a_reader_that_only_has_f64() {
    let value = 7.038_531e-26_f32;
    pinned(value, "7.038530691851209e-26");
    assert_eq!(decode::<f32>("7.038531e-26").unwrap().to_bits(), value.to_bits());
}

#[test]
fn a_short_decimal_is_read_as_the_standard_library_reads_it() {
    #[track_caller]
    fn check(text: &str) {
        let json = format!("[{text},{text}]                ");
        let (single, double): (f32, f64) = decode(&json).unwrap();
        assert_eq!(single.to_bits(), text.parse::<f32>().unwrap().to_bits(), "{text}");
        assert_eq!(double.to_bits(), text.parse::<f64>().unwrap().to_bits(), "{text}");
    }
    // As an `f64` the first is exactly halfway between two `f32`s, and in truth it is not.
    ["2.13064444065094", "-0.0", "0.00000000000001", "99999999999999.9", "0.1e1"]
        .into_iter()
        .for_each(check);
    for seed in 1..20_000_u64 {
        let digits = (seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (seed % 50)).to_string();
        let (whole, fraction) = digits.split_at(1 + usize::try_from(seed).unwrap() % digits.len());
        check(&format!("{whole}.{fraction}5"));
    }
    for wrong in ["1.", ".5", "01.5", "-.5", "1.5.5", "--1.5"] {
        assert!(decode::<Vec<f32>>(&format!("[{wrong}]                ")).is_err(), "{wrong}");
    }
}

#[test]
fn a_plain_vector_of_integers_is_read_as_any_list_is() {
    use std::collections::VecDeque;
    let lists =
        ["[]", "[0,65535]", "[65536]", "[01]", "[1,]", "[1, 2]", "[1.0]", "[-1]", "[1", "[1e1]"];
    for json in lists.into_iter().chain(["[99999999999999999999999]"]) {
        assert_eq!(
            decode::<Vec<u16>>(json),
            decode::<VecDeque<u16>>(json).map(Vec::from),
            "{json}"
        );
    }
}

#[test]
#[ignore = "takes minutes; run in release mode"]
fn every_f32_survives_a_reader_that_only_has_f64() {
    for value in (0..f32::INFINITY.to_bits()).map(f32::from_bits) {
        let json = encode(&value).unwrap();
        let wide: f64 = json.parse().unwrap();
        #[expect(clippy::cast_possible_truncation, reason = "it is what serde's buffering does")]
        let narrow = wide as f32;
        assert!(narrow == value && json.parse() == Ok(value), "{json}");
        assert_eq!(encode(&wide).unwrap(), json);
    }
}

#[test]
fn infinity_and_nan_come_back() {
    pinned(vec![Some(f32::INFINITY), None], r#"[{"$float":"inf"},null]"#);
    pinned(f64::NEG_INFINITY, r#"{"$float":"-inf"}"#);
    assert_eq!(encode(&f32::from_bits(0x7fc0_0000)).unwrap(), r#"{"$float":"nan"}"#);
    let odd = f32::from_bits(0xff80_0001);
    assert_eq!(encode(&odd).unwrap(), r#"{"$float":"nan:fff0000020000000"}"#);
    assert_eq!(decode::<f32>(&encode(&odd).unwrap()).unwrap().to_bits(), odd.to_bits());
}

#[test]
fn some_none_is_not_none() {
    pinned(
        vec![None, Some(None), Some(Some(None)), Some(Some(Some(1)))],
        r#"[null,{"$some":null},{"$some":{"$some":null}},1]"#,
    );
    pinned(Some(()), r#"{"$some":null}"#);
}

#[test]
fn strings_escape_only_what_they_must() {
    pinned("é世\u{7f}/\"\\\n\t\u{1}".to_owned(), "\"é世\u{7f}/\\\"\\\\\\n\\t\\u0001\"");
}

#[test]
fn fields_and_keys_sort_by_code_point() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Sheet {
        strength_max: u8,
        strength: u8,
        #[serde(rename = "$v")]
        dollar: u8,
        #[serde(rename = "Z")]
        upper: u8,
    }
    let sheet = Sheet { strength_max: 1, strength: 2, dollar: 3, upper: 4 };
    pinned(sheet, r#"{"$$v":3,"Z":4,"strength":2,"strength_max":1}"#);
    let keys = ["😀", "\u{ffee}", "a!", "a\"", "a", "\n", "$map", ""];
    let map: HashMap<_, _> = keys.map(|key| (key.to_owned(), 0)).into();
    pinned(
        map,
        "{\"\":0,\"\\n\":0,\"$$map\":0,\"a\":0,\"a!\":0,\"a\\\"\":0,\"\u{ffee}\":0,\"😀\":0}",
    );
}

#[test]
fn variants_are_tagged_outside() {
    let build = Job::Build { wall: true, at: 3 };
    pinned(
        vec![Job::Rest, Job::Haul(1), Job::Walk(1, -1), build, Job::Dollar(2)],
        r#"["Rest",{"Haul":1},{"Walk":[1,-1]},{"Build":{"at":3,"wall":true}},{"$$v":2}]"#,
    );
}

#[test]
fn any_key_is_allowed() {
    pinned(
        HashMap::from([(10, 'a'), (9, 'b'), (-1, 'c')]),
        r#"{"$map":[[9,"b"],[10,"a"],[-1,"c"]]}"#,
    );
    pinned(BTreeMap::from([((1, 2), 0)]), r#"{"$map":[[[1,2],0]]}"#);
    pinned(HashMap::from([(Job::Rest, 0)]), r#"{"Rest":0}"#);
    pinned(
        HashMap::from([(Job::Rest, 0), (Job::Haul(1), 1)]),
        r#"{"$map":[["Rest",0],[{"Haul":1},1]]}"#,
    );
    pinned(HashMap::<u8, u8>::new(), "{}");
    pinned(HashSet::from([100, 3, 20]), "[3,20,100]");
}

#[test]
fn order_that_is_state_is_kept() {
    let jobs: IndexMap<_, _> = [("haul", 1), ("$build", 2)].map(|(k, v)| (k.to_owned(), v)).into();
    let json = r#"{"$map":[["haul",1],["$build",2]]}"#;
    pinned(jobs.clone(), json);
    assert!(decode::<IndexMap<String, u8>>(json).unwrap().iter().eq(&jobs));
    pinned(IndexSet::from([3, 1, 2]), "[3,1,2]");
    pinned(VecDeque::from([3, 1, 2]), "[3,1,2]");
}

#[test]
fn a_map_of_an_unknown_type_keeps_its_order() {
    struct Queue;
    impl Serialize for Queue {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([("b", 1), ("a", 2)])
        }
    }
    assert_eq!(encode(&Queue).unwrap(), r#"{"$map":[["b",1],["a",2]]}"#);
}

#[test]
fn a_games_own_type_is_not_sorted_for_having_hash_in_its_name() {
    struct SpatialHashMap;
    impl Serialize for SpatialHashMap {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut cells = serializer.serialize_seq(Some(2))?;
            [9, 1].iter().try_for_each(|cell| cells.serialize_element(cell))?;
            cells.end()
        }
    }
    assert_eq!(encode(&SpatialHashMap).unwrap(), "[9,1]");
}

#[test]
fn bytes_are_base64() {
    pinned(std::ffi::CString::new([255, 1]).unwrap(), r#"{"$bytes":"/wE="}"#);
    assert_eq!(decode::<Vec<u8>>(r#"{"$bytes":"/wE="}"#).unwrap(), [255, 1]);
}

#[test]
fn a_json_value_is_the_same_under_any_feature_of_serde_json() {
    let value = serde_json::json!({"z": {"b": 1e16, "a": u64::MAX}, "$ref": [null]});
    pinned(value, r#"{"$$ref":[null],"z":{"a":18446744073709551615,"b":1e16}}"#);
}

#[test]
fn what_serde_buffers_comes_back_too() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Common {
        at: HashMap<(u8, u8), f32>,
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "type")]
    enum Thing {
        Trap {
            #[serde(flatten)]
            common: Common,
            armed: Option<Option<bool>>,
            extra: Opaque,
        },
    }
    let extra = r#"{"$v":4,"$":{"$$v":{"$map":[["b",{"$some":null}],["a",{"$bytes":"AQ=="}]]}}}"#;
    let common = Common { at: HashMap::from([((1, 2), f32::INFINITY)]) };
    pinned(
        Thing::Trap { common, armed: Some(None), extra: Opaque::parse(extra).unwrap() },
        &format!(
            r#"{{"armed":{{"$some":null}},"at":{{"$map":[[[1,2],{{"$float":"inf"}}]]}},"extra":{extra},"type":"Trap"}}"#
        ),
    );
}

#[test]
fn plain_json_from_other_writers_is_read() {
    assert_eq!(decode::<(u8, i8, f32)>(" [ 16.0 ,\r\n-2e0, 3 ] ").unwrap(), (16, -2, 3.0));
    let by_id: BTreeMap<u32, u8> = decode(r#"{"7": 1, "10": 2}"#).unwrap();
    assert_eq!(by_id, BTreeMap::from([(7, 1), (10, 2)]));
    let typed: BTreeMap<String, u8> = decode(r#"{"$type": 1}"#).unwrap();
    assert_eq!(typed["$type"], 1);
}

#[test]
fn the_digest_is_xxh3_128() {
    assert_eq!(Digest::of(b"").to_string(), "99aa06d3014798d86001c324468d497f");
}
