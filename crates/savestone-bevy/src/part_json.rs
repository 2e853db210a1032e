//! One part's JSON inside the root record, where its type is not known.

use std::fmt;

use savestone_record::{Fault, Opaque, decode, hook};
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// One part's JSON. It is not an [`Opaque`], since that is made canonical as it is read, which
/// costs more than decoding it does.
pub(crate) enum PartJson {
    Encoded(Opaque),
    /// Not checked until it is decoded, as staging does with every part.
    Read(String),
}

impl PartJson {
    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        match self {
            Self::Encoded(opaque) => opaque.decode(),
            Self::Read(json) => decode(json),
        }
    }
}

impl Serialize for PartJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Encoded(opaque) => opaque.serialize(serializer),
            Self::Read(json) => {
                Opaque::parse(json).map_err(ser::Error::custom)?.serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for PartJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(hook::EXCERPT, Excerpt)
    }
}

struct Excerpt;

impl<'de> Visitor<'de> for Excerpt {
    type Value = PartJson;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E>(self, json: &str) -> Result<PartJson, E> {
        Ok(PartJson::Read(json.to_owned()))
    }

    /// From another format than Savestone's.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<PartJson, D::Error> {
        Opaque::deserialize(from).map(PartJson::Encoded)
    }
}
