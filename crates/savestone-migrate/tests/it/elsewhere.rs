//! Outside our own encode and decode, a record is its plain derive.

use savestone_migrate::{Opaque, decode, encode};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::shapes::{Hp, migrates};

#[test]
fn another_format_sees_no_tag_and_runs_no_step() {
    assert_eq!(serde_json::to_string(&Hp(5)).unwrap(), "5");
    assert_eq!(serde_json::from_str::<Hp>("5").unwrap(), Hp(5));
    let opaque = Opaque::encode(&Hp(5)).unwrap();
    let sent = serde_json::to_string(&opaque).unwrap();
    assert_eq!(serde_json::from_str::<Opaque>(&sent).unwrap(), opaque);
}

#[test]
fn nor_does_another_format_that_is_called_during_a_load() {
    #[derive(Deserialize)]
    struct FromAsset(#[serde(deserialize_with = "read_asset")] Hp);
    fn read_asset<'de, D: Deserializer<'de>>(from: D) -> Result<Hp, D::Error> {
        Ok(serde_json::from_str(<&str>::deserialize(from)?).unwrap())
    }
    assert_eq!(decode::<FromAsset>(r#""5""#).unwrap().0, Hp(5));
}

/// Goes through erased-serde, as a trait object does.
#[derive(Debug, PartialEq)]
struct Erased(Hp);

impl Serialize for Erased {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&self.0, to)
    }
}

impl<'de> Deserialize<'de> for Erased {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut erased = <dyn erased_serde::Deserializer>::erase(from);
        erased_serde::deserialize(&mut erased).map(Self).map_err(serde::de::Error::custom)
    }
}

#[test]
fn a_record_behind_a_trait_object_steps_up_in_our_format_only() {
    migrates("5", Erased(Hp(50)), r#"{"$v":2,"$":50}"#);
    assert_eq!(serde_json::from_str::<Erased>("5").unwrap(), Erased(Hp(5)));
    assert_eq!(encode(&[Erased(Hp(1))]).unwrap(), r#"[{"$v":2,"$":1}]"#);
}

#[test]
fn too_new_keeps_its_kind_behind_a_trait_object() {
    let fault = decode::<Vec<Erased>>(r#"[{"$v":99,"$":5}]"#).unwrap_err();
    assert_eq!(fault.kind(), savestone_migrate::FaultKind::TooNew, "{fault}");
}
