//! What repairing a slot and repairing a world have in common.

use std::path::Path;

use crate::context::Context;
use crate::failure::{About, Failure};
use crate::source::Source;
use crate::verdict::Verdict;

/// Whether a repair is only described, or is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Plan,
    Apply,
}

/// Fails if anything is still wrong with the world at `path`.
pub(super) fn check_mended(path: &Path, context: &Context) -> Result<(), Failure> {
    let Some(problem) = Verdict::of(&Source::named(path), context)?.summary() else {
        return Ok(());
    };
    let message = format!("no chunk is lost, but this could not be mended: {problem}");
    Err(Failure::new(problem.status, message)).about(path)
}
