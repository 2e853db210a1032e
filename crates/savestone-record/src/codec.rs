//! The ways into and out of canonical JSON.

use bumpalo::Bump;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::canonicalise::{Keys, rewrite};
use crate::cursor::Cursor;
use crate::decode::Decoder;
use crate::encode::Encoder;
use crate::hook::Records;
use crate::{Fault, FaultKind, context, forms};

/// Writes `value` as canonical JSON: equal state gives equal text, on every machine.
///
/// ```
/// use std::collections::HashMap;
///
/// let stock = HashMap::from([("wood", 16.0), ("iron", f64::INFINITY)]);
/// assert_eq!(savestone_record::encode(&stock)?, r#"{"iron":{"$float":"inf"},"wood":16.0}"#);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
///
/// # Errors
/// When a `Serialize` impl fails, an object would hold a key twice, a record is flattened, or the
/// value is nested past [`Codec::DEFAULT_MAX_DEPTH`].
pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<String, Fault> {
    Codec::default().encode(value)
}

/// Reads JSON, canonical or not. Each record in it steps up from its own version.
///
/// ```
/// let fault = savestone_record::decode::<Vec<u8>>("[1, 2.0, 300]").unwrap_err();
/// assert_eq!(fault.to_string(), "[2]: expected u8, found integer `300`");
/// ```
///
/// # Errors
/// The first [`Fault`] found. An unknown field and a repeated key are faults too.
pub fn decode<T: DeserializeOwned>(json: &str) -> Result<T, Fault> {
    Codec::default().decode(json)
}

/// Rewrites any JSON as canonical JSON, with no Rust type at hand. It sorts the keys of every object,
/// so use [`Codec::compact`] for text in which their order may be state.
///
/// ```
/// let json = savestone_record::canonicalise(r#"{ "b": 1.65e1, "a": "\u00eb" }"#)?;
/// assert_eq!(json, r#"{"a":"ë","b":16.5}"#);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
///
/// # Errors
/// When the text is not JSON, repeats a key, holds a float beyond `f64`, or is nested too deeply.
pub fn canonicalise(json: &str) -> Result<String, Fault> {
    Codec::default().canonicalise(json)
}

/// The version of the root record in `json`: its `"$v"`, or 1 without one.
///
/// # Errors
/// When the tag is not a positive integer, or the text up to it is not JSON.
pub fn stored_version(json: &str) -> Result<u32, Fault> {
    let tag = Cursor::new(json).member(forms::VERSION)?;
    tag.map_or(Ok(1), forms::parse_version)
}

/// [`encode`], [`decode`] and [`canonicalise`], with another limit on nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec {
    max_depth: u32,
}

impl Default for Codec {
    fn default() -> Self {
        Self::with_max_depth(Self::DEFAULT_MAX_DEPTH)
    }
}

impl Codec {
    /// How many lists and objects may enclose a value by default: twice what serde_json reads.
    pub const DEFAULT_MAX_DEPTH: u32 = 256;

    /// A codec that nests up to `max_depth`. Each level takes stack, so a much higher limit needs
    /// a thread with a larger one.
    pub const fn with_max_depth(max_depth: u32) -> Self {
        Self { max_depth }
    }

    /// See [`encode`].
    ///
    /// # Errors
    /// As [`encode`].
    pub fn encode<T: Serialize + ?Sized>(self, value: &T) -> Result<String, Fault> {
        let mut encoder = Encoder::new(self.max_depth, Records::Allowed);
        context::scoped(|| encoder.value(value))?;
        encoder.into_text()
    }

    /// See [`decode`].
    ///
    /// # Errors
    /// As [`decode`].
    pub fn decode<T: DeserializeOwned>(self, json: &str) -> Result<T, Fault> {
        let read = || Decoder::new(json, &Bump::new(), self.max_depth, Records::Allowed).whole();
        context::load(read).map_err(|fault| match fault.kind() {
            // Steps read excerpts, so only a pass over the whole text has the true line and column.
            FaultKind::Syntax => self.canonicalise(json).err().unwrap_or(fault),
            _ => fault,
        })
    }

    /// See [`canonicalise`].
    ///
    /// # Errors
    /// As [`canonicalise`].
    pub fn canonicalise(self, json: &str) -> Result<String, Fault> {
        self.rewrite(json, Keys::Sorted)
    }

    /// As [`canonicalise`], but each object keeps the order of its keys, behind any version tag.
    /// Use it for text that will be loaded: with no type at hand, any object may be an ordered map.
    ///
    /// ```
    /// let json = savestone_record::Codec::default().compact(r#"{ "haul": 2e0, "build": 1 }"#)?;
    /// assert_eq!(json, r#"{"haul":2.0,"build":1}"#);
    /// # Ok::<(), savestone_record::Fault>(())
    /// ```
    ///
    /// # Errors
    /// As [`canonicalise`].
    pub fn compact(self, json: &str) -> Result<String, Fault> {
        self.rewrite(json, Keys::InOrder)
    }

    fn rewrite(self, json: &str, keys: Keys) -> Result<String, Fault> {
        let mut encoder = Encoder::new(self.max_depth, Records::Allowed);
        encoder.out.reserve(json.len());
        rewrite(json, &mut encoder, keys)?;
        encoder.into_text()
    }
}
