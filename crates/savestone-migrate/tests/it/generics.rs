//! A type that compiles with serde's derives compiles as a record.

use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use savestone_migrate::record;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::beside_serde_json::agrees;

#[derive(Debug)]
struct NeverSaved;

#[derive(Serialize, Deserialize, Debug)]
#[serde(bound = "")]
struct Id<T>(u8, PhantomData<T>);

fn show<T: Display, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

fn parse<'de, T: FromStr, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(|_| D::Error::custom("unreadable"))
}

#[test]
fn a_generic_record_may_have_a_default() {
    #[record(kind = "a")]
    #[derive(Serialize, Deserialize, Debug, Default)]
    #[serde(default)]
    struct Settings<T> {
        volume: T,
    }
    agrees(&Settings { volume: 1 });
}

#[test]
fn bounds_may_be_on_a_field_a_variant_or_one_direction() {
    #[record(kind = "a")]
    #[derive(Serialize, Deserialize, Debug)]
    struct OnFields<T, U> {
        #[serde(bound = "")]
        id: Id<T>,
        #[serde(serialize_with = "show", deserialize_with = "parse")]
        #[serde(bound(serialize = "U: Display", deserialize = "U: FromStr"))]
        text: U,
    }
    #[record(kind = "b")]
    #[derive(Serialize, Deserialize, Debug)]
    #[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
    struct OnType<T, U>(T, Id<U>);
    #[record(kind = "c")]
    #[derive(Serialize, Deserialize, Debug)]
    enum OnVariants<T, U> {
        #[serde(bound = "")]
        Saved(Id<T>),
        #[serde(skip)]
        #[expect(dead_code, reason = "only its bounds matter")]
        Live(U),
    }
    let id = || Id::<NeverSaved>(1, PhantomData);
    agrees(&OnFields { id: id(), text: 5 });
    agrees(&OnType(5, id()));
    agrees(&OnVariants::<_, NeverSaved>::Saved(id()));
}

#[test]
fn a_record_may_be_packed() {
    #[record(kind = "a")]
    #[derive(Serialize, Deserialize, Debug, Clone, Copy)]
    #[repr(C, packed)]
    struct Voxel {
        light: u8,
        block: u32,
    }
    agrees(&Voxel { light: 1, block: 2 });
}
