//! A value that is kept without being understood.

use std::fmt;

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::encode::Encoder;
use crate::hook::{self, Records};
use crate::{Codec, Fault, Json, forms};

/// A value that this build does not understand, such as an absent mod's. It is read as it stands,
/// version tags and all, and written back unchanged.
///
/// In any format but Savestone's it is a string of JSON.
///
/// ```
/// use std::collections::BTreeMap;
/// use savestone_record::{Opaque, decode, encode};
///
/// let saved = r#"{"dragons":{"$v":7,"hoard":18446744073709551615},"pets":[1,2]}"#;
/// let mods: BTreeMap<String, Opaque> = decode(saved)?;
/// assert_eq!(mods["pets"].decode::<Vec<u8>>()?, [1, 2]);
/// assert_eq!(encode(&mods)?, saved);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opaque(String);

impl Opaque {
    /// Holds `value` as canonical JSON.
    ///
    /// # Errors
    /// As [`encode`](crate::encode()).
    pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Self, Fault> {
        crate::encode(value).map(Self)
    }

    /// Holds any JSON text, as [`Codec::compact`] spells it.
    ///
    /// # Errors
    /// As [`canonicalise`](crate::canonicalise()).
    pub fn parse(json: &str) -> Result<Self, Fault> {
        Codec::default().compact(json).map(Self)
    }

    /// Reads the value as a `T`, each record in it stepping up from its own version.
    ///
    /// # Errors
    /// As [`decode`](crate::decode()).
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        crate::decode(&self.0)
    }

    /// The value's JSON, which is canonical except that keys keep the order they were read in.
    pub fn json(&self) -> Json<'_> {
        Json::checked(&self.0)
    }

    /// Writes out again what serde has buffered.
    pub(crate) fn capture<'de, D: Deserializer<'de>>(buffer: D) -> Result<Self, D::Error> {
        let json = Encoder::with(u32::MAX, Records::Allowed, |encoder| {
            let unwritten = serde_transcode::transcode(buffer, &mut *encoder)?;
            encoder.write(unwritten);
            encoder.json()
        });
        json.map(Self).map_err(de::Error::custom)
    }
}

impl Serialize for Opaque {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !hook::is_ours::<S::Error>() {
            return serializer.serialize_str(&self.0);
        }
        let json = self.json();
        // An internally tagged enum adds its tag to the members of its content. So the members are
        // passed one by one, and not as one piece of text.
        if !hook::is_direct::<S>()
            && let Some((members, name)) = members(json)
        {
            let mut map = serializer.serialize_map(None)?;
            for (key, value) in members {
                ser::SerializeMap::serialize_entry(&mut map, &key, &Verbatim(name, value.text()))?;
            }
            return ser::SerializeMap::end(map);
        }
        if json.text() == "null" {
            return serializer.serialize_unit();
        }
        Verbatim(hook::OPAQUE, json.text()).serialize(serializer)
    }
}

/// The members of an object or of pairs with string keys, and the newtype name that tells the
/// encoder whether it may sort them.
fn members(json: Json<'_>) -> Option<(Vec<(String, Json<'_>)>, &'static str)> {
    if let Some(pairs) = json.pairs() {
        let members = pairs.into_iter().map(|(key, value)| Some((key.as_str()?.into(), value)));
        return Some((members.collect::<Option<_>>()?, hook::OPAQUE));
    }
    let members = json.members().filter(|_| json.is_plain_object())?;
    let is_sorted =
        members.iter().map(|(key, _)| key).filter(|it| *it != forms::VERSION).is_sorted();
    let members = members.into_iter().map(|(key, value)| {
        let key = match &*key {
            forms::VERSION => forms::BUFFERED_VERSION,
            forms::BODY => forms::BUFFERED_BODY,
            key => forms::unescape_key(key),
        };
        (key.to_owned(), value)
    });
    Some((members.collect(), if is_sorted { hook::OPAQUE_FIELD } else { hook::OPAQUE }))
}

/// A newtype name, and JSON on its way to the encoder, which copies it.
struct Verbatim<'a>(&'static str, &'a str);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Bytes<'a>(&'a [u8]);
        impl Serialize for Bytes<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(self.0)
            }
        }
        serializer.serialize_newtype_struct(self.0, &Bytes(self.1.as_bytes()))
    }
}

impl<'de> Deserialize<'de> for Opaque {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if hook::is_ours::<D::Error>() {
            deserializer.deserialize_newtype_struct(hook::OPAQUE, OpaqueVisitor)
        } else {
            Self::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
        }
    }
}

struct OpaqueVisitor;

impl<'de> Visitor<'de> for OpaqueVisitor {
    type Value = Opaque;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    /// The decoder passes the value's JSON here, and has already made it compact.
    fn visit_string<E>(self, json: String) -> Result<Opaque, E> {
        Ok(Opaque(json))
    }

    fn visit_str<E>(self, json: &str) -> Result<Opaque, E> {
        Ok(Opaque(json.to_owned()))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, buffer: D) -> Result<Opaque, D::Error> {
        Opaque::capture(buffer)
    }
}
