//! The version of each kind of record in a save, and whether this build can read those.

use std::collections::BTreeMap;

use savestone_record::{Fault, FaultKind};

/// The version of each kind in a save: a slot's root, a Bevy world's components and resources, or a
/// world's chunks. A root that was imported without a type is under the empty name.
pub type Versions = BTreeMap<String, u32>;

/// Checks that no kind in `stored` is ahead of `own`. One that `own` lacks, such as an absent
/// mod's, is not.
///
/// # Errors
/// A [`TooNew`](FaultKind::TooNew) fault that names the first such kind.
pub fn check_not_ahead(stored: &Versions, own: &Versions) -> Result<(), Fault> {
    own.iter().try_for_each(|(kind, &newest)| {
        check_readable((None, stored.get(kind).copied()), kind, newest)
    })
}

/// Checks one stored kind and version against this build's, before any body is read.
///
/// # Errors
/// When the kind is another, or the version is newer than `newest`.
pub fn check_readable(
    stored: (Option<&str>, Option<u32>),
    kind: &str,
    newest: u32,
) -> Result<(), Fault> {
    match stored {
        (Some(other), _) if other != kind => {
            let message = format!("it holds a `{}`, not a `{kind}`", other.escape_debug());
            Err(Fault::new(FaultKind::WrongScope, message))
        }
        (_, Some(version)) if version > newest => {
            let message =
                format!("`{kind}` is at version {version}, and this build reads up to {newest}");
            Err(Fault::new(FaultKind::TooNew, message))
        }
        _ => Ok(()),
    }
}
