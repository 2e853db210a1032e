//! The one way from a state to JSON and back, for slots and chunks alike.
//!
//! ```text
//! save:  validate -> canonical JSON -> prove that it loads
//! load:  decode, each record stepping up -> normalise -> validate
//! ```

use savestone_record::{Codec, Fault, Record, Rules, stored_version};

/// A state that has passed its checks, and the root's version as it was stored.
#[derive(Debug)]
pub struct Decoded<T> {
    /// The state.
    pub state: T,
    /// The version that it had before any step.
    pub stored_version: u32,
}

/// Decodes, normalises and validates.
///
/// # Errors
/// The first fault found.
pub fn load<T: Record>(
    codec: Codec,
    json: &str,
    rules: &impl Rules<T>,
) -> Result<Decoded<T>, Fault> {
    load_repaired(codec, json, rules, |_| Ok(()))
}

/// [`load`], with `repair` run on the decoded state before the rules see it.
///
/// # Errors
/// The first fault found.
pub fn load_repaired<T: Record>(
    codec: Codec,
    json: &str,
    rules: &impl Rules<T>,
    repair: impl FnOnce(&mut T) -> Result<(), Fault>,
) -> Result<Decoded<T>, Fault> {
    let mut state: T = codec.decode(json)?;
    // A record with one version has just shown that it is at that version.
    let stored_version = if T::VERSION == 1 { 1 } else { stored_version(json)? };
    repair(&mut state)
        .and_then(|()| rules.normalise(&mut state, stored_version))
        .and_then(|()| rules.validate(&state))
        .map_err(|fault| fault.in_record(T::KIND))?;
    Ok(Decoded { state, stored_version })
}

/// Checks that `state` is valid and that `json`, its encoding, would load.
///
/// The state itself is validated as well as its copy, since normalising the copy could hide a fault.
///
/// # Errors
/// The first fault found.
pub fn prove<T: Record>(
    codec: Codec,
    state: &T,
    json: &str,
    rules: &impl Rules<T>,
) -> Result<(), Fault> {
    rules.validate(state).map_err(|fault| fault.in_record(T::KIND))?;
    load(codec, json, rules).map(drop)
}
