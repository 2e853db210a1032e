//! A clock as a designer writes it, in a JSON file.

use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use uuid::Uuid;

use crate::{Clock, Rate};

const PERSISTENT_ID: &str = "persistent_id";

/// A clock definition file, read and written with `serde_json`.
///
/// | field | holds | if missing or `null` |
/// | --- | --- | --- |
/// | `clock_id_override` | the clock's name | none, as for `""` |
/// | `persistent_id` | its UUID | none, as for `""` |
/// | `rate` | `{"units": 2, "ticks": 3}` | one unit a tick |
/// | `start` | its time in a new game | 0 |
/// | `paused` | whether it starts paused | `false` |
///
/// Any other field is the game's. Writing changes `persistent_id` alone: the other fields keep
/// their order and their exact text.
///
/// ```
/// # use savestone_clock::ClockDefinition;
/// let mut file: ClockDefinition = serde_json::from_str(r#"{"moons": 2.50, "start": 6}"#)?;
/// let uuid = file.assign_persistent_id();
/// let written = serde_json::to_string(&file)?;
/// assert_eq!(written, format!(r#"{{"moons":2.50,"start":6,"persistent_id":"{uuid}"}}"#));
/// assert_eq!(file.to_clock("clocks/tide.json").state.time(), 6);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ClockDefinition {
    id_override: String,
    persistent_id: Option<Uuid>,
    rate: Rate,
    start: u64,
    paused: bool,
    /// The whole file, as it was read.
    fields: Vec<(String, Box<RawValue>)>,
}

impl ClockDefinition {
    /// The clock that this defines. `path` is the file's, relative to the game's assets.
    pub fn to_clock(&self, path: &str) -> Clock {
        let mut clock = Clock::new(self.rate).with_override(&self.id_override).with_path(path);
        clock.state.set_time(self.start);
        if self.paused {
            clock.state.pause();
        }
        self.persistent_id.into_iter().fold(clock, Clock::with_persistent_id)
    }

    /// The name that the designer gave the clock, if any. It takes priority over the UUID.
    pub fn id_override(&self) -> Option<&str> {
        Some(self.id_override.as_str()).filter(|name| !name.is_empty())
    }

    /// The file's UUID, if it has one.
    pub fn persistent_id(&self) -> Option<Uuid> {
        self.persistent_id
    }

    /// Gives the file a random UUID unless it has one, and returns its UUID.
    pub fn assign_persistent_id(&mut self) -> Uuid {
        *self.persistent_id.get_or_insert_with(Uuid::new_v4)
    }

    /// Gives the file a new random UUID, which cuts its link to saves made under the old one.
    /// This is for a copy of another file.
    pub fn regenerate_persistent_id(&mut self) -> Uuid {
        *self.persistent_id.insert(Uuid::new_v4())
    }
}

impl Serialize for ClockDefinition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let mut unwritten = self.persistent_id;
        for (name, value) in &self.fields {
            match unwritten.take_if(|_| name == PERSISTENT_ID) {
                Some(uuid) => map.serialize_entry(name, &uuid)?,
                None => map.serialize_entry(name, value)?,
            }
        }
        if let Some(uuid) = unwritten {
            map.serialize_entry(PERSISTENT_ID, &uuid)?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for ClockDefinition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(DefinitionVisitor)
    }
}

struct DefinitionVisitor;

impl<'de> Visitor<'de> for DefinitionVisitor {
    type Value = ClockDefinition;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a clock definition, which is a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            fields.push(field);
        }
        let uuid: String = read(&fields, PERSISTENT_ID, "a UUID")?;
        let persistent_id = (!uuid.is_empty()).then(|| uuid.parse()).transpose();
        Ok(ClockDefinition {
            id_override: read(&fields, "clock_id_override", "a string")?,
            persistent_id: persistent_id.map_err(|_| must_be(PERSISTENT_ID, "a UUID"))?,
            rate: read(&fields, "rate", "whole `units` and `ticks`, with `ticks` above 0")?,
            start: read(&fields, "start", "a whole number, 0 or more")?,
            paused: read(&fields, "paused", "true or false")?,
            fields,
        })
    }
}

fn read<T: DeserializeOwned + Default, E: Error>(
    fields: &[(String, Box<RawValue>)],
    name: &'static str,
    expected: &str,
) -> Result<T, E> {
    let mut values = fields.iter().filter(|(key, _)| key == name).map(|(_, value)| value.get());
    let text = values.next().unwrap_or("null");
    if values.next().is_some() {
        return Err(E::duplicate_field(name));
    }
    serde_json::from_str(text).map(Option::unwrap_or_default).map_err(|_| must_be(name, expected))
}

fn must_be<E: Error>(name: &str, expected: &str) -> E {
    E::custom(format_args!("`{name}` must be {expected}"))
}
