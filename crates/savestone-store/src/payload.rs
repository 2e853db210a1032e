//! A state as it is stored, before compression.

use std::borrow::Cow;

use savestone_record::{Codec, Fault, FaultKind, Spelling, stored_version};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// An encoded state, in either spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Payload {
    /// JSON text.
    Json(String),
    /// The binary spelling.
    Binary(Vec<u8>),
}

impl Payload {
    /// Encodes `state`. Where the binary spelling would break a limit of `codec`, the result is
    /// JSON. So a state is too large in either spelling exactly when its JSON is.
    ///
    /// # Errors
    /// As [`Codec::encode`].
    pub fn encode(codec: Codec, spelling: Spelling, state: &impl Serialize) -> Result<Self, Fault> {
        if spelling == Spelling::Binary {
            let bytes = codec.encode_binary(state)?;
            if codec.is_within_limits(&bytes) {
                return Ok(Self::Binary(bytes));
            }
        }
        codec.encode(state).map(Self::Json)
    }

    /// The payload that was stored as `bytes`.
    ///
    /// # Errors
    /// When it should be JSON, and is not text.
    pub fn from_bytes(spelling: Spelling, bytes: Vec<u8>) -> Result<Self, Fault> {
        let not_text = |_| Fault::new(FaultKind::Syntax, "the content is not UTF-8");
        match spelling {
            Spelling::Json => String::from_utf8(bytes).map(Self::Json).map_err(not_text),
            Spelling::Binary => Ok(Self::Binary(bytes)),
        }
    }

    /// Which of the two it is.
    pub fn spelling(&self) -> Spelling {
        match self {
            Self::Json(_) => Spelling::Json,
            Self::Binary(_) => Spelling::Binary,
        }
    }

    /// The bytes to store.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Json(json) => json.as_bytes(),
            Self::Binary(bytes) => bytes,
        }
    }

    /// About how long its JSON is, which decides whether work on it is worth a second thread.
    #[doc(hidden)]
    pub fn work_bytes(&self) -> usize {
        match self {
            Self::Json(json) => json.len(),
            Self::Binary(bytes) => bytes.len().saturating_mul(3),
        }
    }

    /// Decodes it, each record stepping up.
    ///
    /// # Errors
    /// As [`Codec::decode`].
    pub fn decode<T: DeserializeOwned>(&self, codec: Codec) -> Result<T, Fault> {
        match self {
            Self::Json(json) => codec.decode(json),
            Self::Binary(bytes) => codec.decode_binary(bytes),
        }
    }

    /// Its JSON.
    ///
    /// # Errors
    /// As [`Codec::binary_to_json`].
    pub fn json(&self, codec: Codec) -> Result<Cow<'_, str>, Fault> {
        match self {
            Self::Json(json) => Ok(json.into()),
            Self::Binary(bytes) => codec.binary_to_json(bytes).map(Cow::Owned),
        }
    }

    /// [`json`](Self::json), without a copy.
    ///
    /// # Errors
    /// As [`json`](Self::json).
    pub fn into_json(self, codec: Codec) -> Result<String, Fault> {
        match self {
            Self::Json(json) => Ok(json),
            binary => binary.json(codec).map(Cow::into_owned),
        }
    }

    /// The version of its root record.
    ///
    /// # Errors
    /// As [`stored_version`].
    pub fn stored_version(&self, codec: Codec) -> Result<u32, Fault> {
        match self {
            Self::Json(json) => stored_version(json),
            Self::Binary(bytes) => codec.stored_version_of_binary(bytes),
        }
    }
}
