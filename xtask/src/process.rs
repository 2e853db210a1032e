//! Running other programs.

use std::process::Command;

use anyhow::{Context, ensure};

/// Runs `command`, and fails unless it exits with success.
pub(crate) fn succeed(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start `{program}`"))?;
    ensure!(status.success(), "`{program}` failed");
    Ok(())
}
