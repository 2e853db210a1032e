//! The one way from a state to what is stored and back, for slots and chunks alike.
//!
//! ```text
//! save:  validate -> encode -> prove that it loads
//! load:  decode, each record stepping up -> normalise -> validate
//! ```

use savestone_record::{Codec, Fault, Record, Rules};

use crate::Payload;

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
    payload: &Payload,
    rules: &impl Rules<T>,
) -> Result<Decoded<T>, Fault> {
    load_repaired(codec, payload, rules, |_| Ok(()))
}

/// [`load`], with `repair` run on the decoded state before the rules see it.
///
/// # Errors
/// The first fault found.
pub fn load_repaired<T: Record>(
    codec: Codec,
    payload: &Payload,
    rules: &impl Rules<T>,
    repair: impl FnOnce(&mut T) -> Result<(), Fault>,
) -> Result<Decoded<T>, Fault> {
    let mut state: T = payload.decode(codec)?;
    // If the type has only one version, the decode has already checked that the payload is at it.
    let stored_version = if T::VERSION == 1 { 1 } else { payload.stored_version(codec)? };
    repair(&mut state)
        .and_then(|()| rules.normalise(&mut state, stored_version))
        .and_then(|()| rules.validate(&state))
        .map_err(|fault| fault.in_record(T::KIND))?;
    Ok(Decoded { state, stored_version })
}

/// Checks that `state` is valid and that `payload`, its encoding, would load.
///
/// The state itself is validated as well as its copy, since normalising the copy could hide a
/// fault.
///
/// # Errors
/// The first fault found.
pub fn prove<T: Record>(
    codec: Codec,
    state: &T,
    payload: &Payload,
    rules: &impl Rules<T>,
) -> Result<(), Fault> {
    rules.validate(state).map_err(|fault| fault.in_record(T::KIND))?;
    load(codec, payload, rules).map(drop)
}
