#![doc = include_str!("../../../docs/game-types.md")]

use savestone_record::{Fault, decode, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Saves `value` and loads it again.
///
/// # Errors
/// When either fails.
pub fn reloaded<T: Serialize + DeserializeOwned>(value: &T) -> Result<T, Fault> {
    decode(&encode(value)?)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct BevyPage;
