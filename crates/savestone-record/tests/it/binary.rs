//! The binary spelling: its bytes, what reads it directly, and what a forged document cannot do.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use savestone_record::{Codec, Fault, FaultKind, decode, encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

fn binary(value: &impl Serialize) -> Vec<u8> {
    Codec::default().encode_binary(value).unwrap()
}

/// Reads with no room for JSON, so it succeeds only if none is printed on the way.
fn read_directly<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Fault> {
    Codec::default().with_max_json_bytes(0).decode_binary(bytes)
}

fn document(data: &[u8], tags: &[u8], shapes: &[u8]) -> Vec<u8> {
    let lengths = [data.len(), 0, tags.len()].map(|len| (len as u64).to_le_bytes());
    [data, tags, shapes, lengths.as_flattened()].concat()
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry(i32),
}

/// Swallows the error of reading it.
#[derive(Debug)]
#[expect(dead_code, reason = "compared through `Debug`")]
struct Forgiving(Option<u8>);
impl<'de> Deserialize<'de> for Forgiving {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(u8::deserialize(from).ok()))
    }
}

#[test]
fn the_example_on_the_format_page_has_these_bytes() {
    #[derive(Serialize)]
    struct Pet {
        hp: u32,
        mood: Mood,
    }
    let bytes = binary(&Pet { hp: 300, mood: Mood::Angry(-2) });
    assert_eq!(
        bytes,
        document(b"\xb2\x04\x07", b"\x21\x04\x20\x05", b"\x01\x03\x0bAngry\x00\x05\x05hp\x09mood")
    );
    assert_eq!(
        Codec::default().binary_to_json(&bytes).unwrap(),
        r#"{"hp":300,"mood":{"Angry":-2}}"#
    );
}

#[test]
fn a_derived_struct_is_read_without_json() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Block(u16);
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Pet {
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        owner: Option<u8>,
        moods: BTreeMap<(i8, i8), Mood>,
        blocks: Vec<Block>,
        path: Vec<f32>,
    }
    let pet = |owner| Pet {
        name: "Zoë\n".into(),
        owner,
        moods: [((0, -1), Mood::Calm), ((1, 1), Mood::Angry(-7))].into(),
        blocks: (250..260).map(Block).collect(),
        path: vec![0.5; 9],
    };
    let pets = [pet(Some(200)), pet(None)];
    assert_eq!(read_directly::<[Pet; 2]>(&binary(&pets)).unwrap(), pets);
}

#[test]
fn a_list_of_small_numbers_takes_a_byte_for_each() {
    let overhead = binary(&vec![0_u8; 1000]).len() - 1000;
    assert!(overhead < 32, "{overhead}");
    assert_eq!(binary(&vec![255_u64; 1000]).len(), 1000 + overhead);
    assert_eq!(binary(&vec![-128_i32; 1000]).len(), 1000 + overhead);
    assert_eq!(binary(&vec![256_u32; 1000]).len(), 2000 + overhead);
}

#[test]
fn a_list_that_only_starts_with_numbers_or_misstates_its_length_comes_back() {
    struct Misstated(usize, Vec<serde_json::Value>);
    struct Items<'a>(usize, std::slice::Iter<'a, serde_json::Value>);
    impl<'a> Iterator for Items<'a> {
        type Item = &'a serde_json::Value;
        fn next(&mut self) -> Option<Self::Item> {
            self.1.next()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.0, None)
        }
    }
    impl Serialize for Misstated {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.collect_seq(Items(self.0, self.1.iter()))
        }
    }
    for last in ["7", "-7", "0.5", "null", r#"{"a":[1]}"#] {
        let json = format!("[1,2,3,4,5,6,7,300,{last},9]");
        let items: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
        assert_eq!(encode(&items).unwrap(), json);
        for stated in [0, 8, 9, 10, 200] {
            assert_eq!(
                encode(&(Misstated(stated, items.clone()), 1)).unwrap(),
                format!("[{json},1]")
            );
        }
    }
}

#[test]
fn more_shapes_than_have_a_short_tag_come_back_in_any_hash_order() {
    macro_rules! flags {
        ($($name:ident)*) => {
            #[derive(Serialize, Deserialize, Debug, PartialEq)]
            struct Flags { $(#[serde(skip_serializing_if = "Option::is_none")] $name: Option<Vec<u16>>,)* }
            fn flags(bits: u16) -> Flags {
                let mut next = (0..).map(|bit| (bits >> bit & 1 == 1).then(|| vec![bits]));
                Flags { $($name: next.next().flatten(),)* }
            }
        };
    }
    flags!(i h g f e d c b a);
    let all = || (0..512).map(|bits| (bits, flags(bits))).collect::<HashMap<_, _>>();
    let bytes = binary(&all());
    assert!(bytes == binary(&all()));
    assert_eq!(read_directly::<HashMap<u16, Flags>>(&bytes).unwrap(), all());
    let json = Codec::default().binary_to_json(&bytes).unwrap();
    assert_eq!(decode::<HashMap<u16, Flags>>(&json).unwrap(), all());
}

#[test]
fn a_changed_type_gets_the_value_or_the_fault_that_its_json_gives() {
    #[track_caller]
    fn alike<T: DeserializeOwned + Debug>(stored: &impl Serialize) -> bool {
        let ours = Codec::default().decode_binary::<T>(&binary(stored));
        assert_eq!(format!("{ours:?}"), format!("{:?}", decode::<T>(&encode(stored).unwrap())));
        ours.is_ok()
    }
    #[derive(Serialize)]
    struct Old {
        a: u8,
        b: u8,
    }
    #[derive(Deserialize, Debug)]
    #[expect(dead_code, reason = "compared through `Debug`")]
    struct Swapped {
        b: u64,
        a: Option<f32>,
    }
    #[derive(Deserialize, Debug)]
    #[expect(dead_code, reason = "compared through `Debug`")]
    struct Fewer {
        a: u8,
    }
    let old = [Old { a: 1, b: 2 }];
    assert!(alike::<Vec<Swapped>>(&old) && !alike::<Vec<Fewer>>(&old));
    assert!(alike::<Vec<f64>>(&vec![0.1_f32; 9]) && alike::<Vec<i8>>(&vec![7_u64; 9]));
    assert!(!alike::<Vec<u8>>(&vec![256; 9]) && !alike::<[u8; 8]>(&vec![1; 9]));
    assert!(alike::<Vec<Forgiving>>(&[2.0]) && alike::<Vec<Forgiving>>(&vec![2.0; 9]));
    assert!(alike::<Vec<Mood>>(&["Calm"]) && !alike::<Vec<Mood>>(&["Angry"]));
}

#[test]
fn both_spellings_stop_at_the_same_depth() {
    type Deep = Vec<BTreeMap<u8, Vec<Option<Option<f32>>>>>;
    let deep: Deep = vec![[(1, vec![Some(None), Some(Some(f32::INFINITY))])].into()];
    let (bytes, json) = (binary(&deep), encode(&deep).unwrap());
    let loads = (0..10).map(Codec::with_max_depth).filter(|codec| {
        assert_eq!(
            codec.decode_binary::<Deep>(&bytes).is_ok(),
            codec.decode::<Deep>(&json).is_ok()
        );
        codec.decode::<Deep>(&json).is_ok()
    });
    assert_eq!(loads.count(), 4);
}

#[test]
fn a_forged_document_is_refused_before_it_costs_much() {
    let codec = Codec::default().with_max_json_bytes(1 << 20);
    let fault = |bytes: Vec<u8>| {
        assert!(codec.decode_binary::<Vec<serde_json::Value>>(&bytes).is_err());
        assert!(codec.decode_binary::<Vec<String>>(&bytes).is_err());
        assert!(codec.decode_binary::<Vec<Forgiving>>(&bytes).is_err());
        codec.binary_to_json(&bytes).unwrap_err().kind()
    };
    let huge_count = [&[0][..], &[0xff; 8]].concat();
    for tag in [16, 17, 18, 19] {
        assert_eq!(
            fault(document(&[4, 1], &[&[tag][..], &huge_count].concat(), &[])),
            FaultKind::Syntax
        );
    }
    // A name of 16,000 bytes, used 16,000 times.
    let count = (16_000_u16 << 2 | 2).to_le_bytes();
    let shape = [&[2, 3][..], &count, &[b'a'; 16_000]].concat();
    let tags = [&[16][..], &count, &[32; 16_000]].concat();
    assert_eq!(fault(document(&[], &tags, &shape)), FaultKind::Limit);
    assert_eq!(fault(document(&[], &[10; 100_000], &[])), FaultKind::Limit);
    assert_eq!(fault(document(&[], &[0], &[0, 1].repeat(200_000))), FaultKind::Limit);
    // JSON that would close its list and add a member.
    assert_eq!(
        fault(
            [&b"1],[\x10\x03\x18\x09"[..], [0_u64, 4, 4].map(u64::to_le_bytes).as_flattened()]
                .concat()
        ),
        FaultKind::Syntax
    );
}

#[test]
fn the_frozen_document_with_every_tag_still_gives_its_json() {
    let frozen = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-2");
    let bytes = std::fs::read(frozen.join("every-tag.bin")).unwrap();
    let json = std::fs::read_to_string(frozen.join("every-tag.json")).unwrap();
    assert_eq!(Codec::default().binary_to_json(&bytes).unwrap(), json.trim_end());
}

#[test]
fn a_long_string_counts_towards_the_length_of_the_json() {
    let codec = Codec::default().with_max_json_bytes(1 << 20);
    assert!(codec.is_within_limits(&binary(&"a".repeat(600_000))));
    assert!(!codec.is_within_limits(&binary(&"\"".repeat(600_000))));
}

#[test]
fn a_list_that_goes_on_after_an_item_has_failed_is_refused() {
    struct Careless;
    impl Serialize for Careless {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let (busy, mut list) = (std::cell::RefCell::new(1), to.serialize_seq(None)?);
            let _borrowed = busy.borrow_mut();
            serde::ser::SerializeSeq::serialize_element(&mut list, &(7, &busy)).ok();
            serde::ser::SerializeSeq::end(list)
        }
    }
    assert_eq!(encode(&(Careless, 9)).unwrap_err().kind(), FaultKind::Unsupported);
    assert!(Codec::default().encode_binary(&(Careless, 9)).is_err());
}
