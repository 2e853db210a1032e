//! The ways into and out of canonical JSON and its binary spelling.

use bumpalo::Bump;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::binary::{Document, Token, malformed};
use crate::canonicalise::{Keys, rewrite};
use crate::cursor::Cursor;
use crate::decode::{BinaryDecoder, Decoder};
use crate::encode::Encoder;
use crate::hook::{Records, unread};
use crate::print::{Bounds, json_bytes_at_most, print, templates_of};
use crate::{Fault, FaultKind, context, forms, text};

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

/// How a state is written down. Each spelling holds the same, and turns into the same JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// Canonical JSON, which any tool can read.
    Json,
    /// The same state in a form that is several times as quick to write and to read.
    Binary,
}

/// [`encode`], [`decode`] and [`canonicalise`] under other limits, and the binary spelling.
///
/// ```
/// use savestone_record::{Codec, encode};
///
/// let (codec, heights) = (Codec::default(), vec![(3_u16, 1.5_f32), (4, -0.25)]);
/// let bytes = codec.encode_binary(&heights)?;
/// assert_eq!(codec.decode_binary::<Vec<(u16, f32)>>(&bytes)?, heights);
/// assert_eq!(codec.binary_to_json(&bytes)?, encode(&heights)?);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec {
    max_depth: u32,
    max_json_bytes: u64,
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
        Self { max_depth, max_json_bytes: 1 << 30 }
    }

    /// Sets how long the JSON of a binary document may be, instead of 1 GiB. A small document can
    /// stand for a very long text, because it stores each name only once.
    #[must_use]
    pub const fn with_max_json_bytes(self, max_json_bytes: u64) -> Self {
        Self { max_json_bytes, ..self }
    }

    /// See [`encode`].
    ///
    /// # Errors
    /// As [`encode`].
    pub fn encode<T: Serialize + ?Sized>(self, value: &T) -> Result<String, Fault> {
        Encoder::with(self.max_depth, Records::Allowed, |it| context::scoped(|| it.json_of(value)))
    }

    /// See [`decode`].
    ///
    /// # Errors
    /// As [`decode`].
    pub fn decode<T: DeserializeOwned>(self, json: &str) -> Result<T, Fault> {
        let mut value = None;
        let read = context::load(&mut || {
            value =
                Some(Decoder::new(json, &Bump::new(), self.max_depth, Records::Allowed).whole()?);
            Ok(())
        });
        read.and_then(|()| value.ok_or_else(unread)).map_err(|fault| match fault.kind() {
            // A step reads only an excerpt of the text, so its line and column are wrong. A pass
            // over the whole text finds the true ones.
            FaultKind::Syntax => self.canonicalise(json).err().unwrap_or(fault),
            _ => fault,
        })
    }

    /// See [`canonicalise`].
    ///
    /// # Errors
    /// As [`canonicalise`].
    pub fn canonicalise(self, json: &str) -> Result<String, Fault> {
        rewrite(json, Keys::Sorted, self.max_depth)
    }

    /// As [`canonicalise`], but each object keeps the order of its keys, except that a version tag
    /// comes first. Use it for text that will be loaded: without the Rust type, any object may be a
    /// map whose order matters.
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
        rewrite(json, Keys::InOrder, self.max_depth)
    }

    /// Writes `value` in the binary spelling. Equal state gives equal bytes.
    ///
    /// # Errors
    /// As [`encode`].
    pub fn encode_binary<T: Serialize + ?Sized>(self, value: &T) -> Result<Vec<u8>, Fault> {
        Encoder::with(self.max_depth, Records::Allowed, |encoder| {
            context::scoped(|| encoder.value(value)).and_then(|()| encoder.binary())
        })
    }

    /// Whether a binary document is within the limits both as binary and as JSON. The second
    /// matters because a later build may have to turn it into JSON to migrate it.
    #[doc(hidden)]
    pub fn is_within_limits(self, bytes: &[u8]) -> bool {
        let limit = self.max_json_bytes;
        let bound = Document::parse(bytes, limit).and_then(|it| json_bytes_at_most(&it, limit));
        bytes.len() as u64 <= limit
            && bound.is_ok_and(|bound| bound <= limit || self.binary_to_json(bytes).is_ok())
    }

    /// Reads the binary spelling, to the same value or fault as [`decode`] gives for its JSON. Only a
    /// `Deserialize` that depends on the order of a struct's fields, or on a size hint, can tell them apart.
    ///
    /// # Errors
    /// As [`binary_to_json`](Self::binary_to_json) and [`decode`].
    pub fn decode_binary<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, Fault> {
        let document = Document::parse(bytes, self.max_json_bytes)?;
        let read = || BinaryDecoder::new(&document, &Bump::new(), self.bounds()).whole();
        context::scoped(read).or_else(|_| self.decode(&self.binary_to_json(bytes)?))
    }

    /// The canonical JSON of a state in the binary spelling, with no Rust type at hand.
    ///
    /// # Errors
    /// When the bytes are not in the binary spelling, or the JSON would pass a limit. The text of
    /// an `Opaque` is checked only for where it ends.
    pub fn binary_to_json(self, bytes: &[u8]) -> Result<String, Fault> {
        let document = Document::parse(bytes, self.max_json_bytes)?;
        let (mut reader, mut json) = (
            document.reader,
            Vec::with_capacity(
                document
                    .reader
                    .likely_json_bytes()
                    .min(usize::try_from(self.max_json_bytes).unwrap_or(usize::MAX)),
            ),
        );
        print(&mut reader, &templates_of(&document)?, self.bounds(), &mut json)?;
        if reader.at == reader.end() { text::finish(json) } else { Err(malformed()) }
    }

    /// As [`stored_version`], for the binary spelling.
    ///
    /// # Errors
    /// When the bytes are not that spelling.
    #[doc(hidden)]
    pub fn stored_version_of_binary(self, bytes: &[u8]) -> Result<u32, Fault> {
        match Document::parse(bytes, self.max_json_bytes)?.reader.token().ok_or_else(malformed)? {
            Token::Version(_, version) => version.try_into().map_err(|_| malformed()),
            // A record that serde has buffered is stored as an object or as JSON text, with its
            // version inside.
            Token::Json(_) | Token::Object(_) => stored_version(&self.binary_to_json(bytes)?),
            _ => Ok(1),
        }
    }

    fn bounds(self) -> Bounds {
        Bounds { max_depth: self.max_depth, max_bytes: self.max_json_bytes }
    }
}
