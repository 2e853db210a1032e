//! `cargo xtask bench`: builds and runs the benchmark, which is a workspace of its own.

use std::ffi::OsString;
use std::process::Command;

use anyhow::ensure;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Args {
    /// The benchmark's own options, such as --check; see --help
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let build = ["run", "--quiet", "--release", "--manifest-path", "xtask/bench/Cargo.toml", "--"];
    let status = Command::new(env!("CARGO")).args(build).args(&args.options).status()?;
    ensure!(status.success(), "the benchmark failed, or missed a target");
    Ok(())
}
