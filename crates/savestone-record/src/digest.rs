//! A hash of a state, which is the same on every machine for the same state.

use std::fmt;

use serde::Serialize;

use crate::Fault;

/// The digest of `value`'s canonical JSON.
///
/// ```
/// use savestone_record::digest;
///
/// assert_eq!(digest(&[1, 2])?, digest(&vec![1_u64, 2])?);
/// assert_ne!(digest(&0.0)?, digest(&-0.0)?);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
///
/// # Errors
/// As [`encode`](crate::encode()).
pub fn digest<T: Serialize + ?Sized>(value: &T) -> Result<Digest, Fault> {
    crate::encode(value).map(|json| Digest::of(json.as_bytes()))
}

/// A 128-bit XXH3 hash, which prints as 32 hex digits. It tells whether two states are the same. It
/// is no defence against someone who forges a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 16]);

impl Digest {
    /// The digest of `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_128(bytes).to_be_bytes())
    }

    /// The digest with these bytes, in the order in which they print.
    #[inline]
    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes, in the order in which they print.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
