//! Building for a browser.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::ensure;

use crate::process::succeed;

pub(super) const TARGET: &str = "wasm32-unknown-unknown";
pub(super) const TOOLS_MANIFEST: &str = "xtask/web/Cargo.toml";

pub(super) struct Tools {
    home: PathBuf,
    /// The `PATH` for builds.
    path: OsString,
}

impl Tools {
    pub(super) fn new(toolchain: Option<&Path>) -> anyhow::Result<Self> {
        let first = toolchain.map(|it| path::absolute(it.join("bin"))).transpose()?;
        ensure!(first.iter().all(|it| it.is_dir()), "the toolchain's folder has no `bin`");
        let usual = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(first.into_iter().chain(env::split_paths(&usual)))?;
        Ok(Self { home: path::absolute("target/web")?, path })
    }

    /// The folder for all that the task makes.
    pub(super) fn home(&self) -> &Path {
        &self.home
    }

    pub(super) fn cargo(&self) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.env("PATH", &self.path).env("CARGO_TARGET_DIR", &self.home);
        // wasm-bindgen would only spend time on dropping debug information.
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// Where a build for browsers leaves `file`.
    pub(super) fn built(&self, file: &str) -> PathBuf {
        self.home.join(TARGET).join(file)
    }

    /// It has a target folder of its own, since cargo lets only one build use each.
    pub(super) fn build_bindgen(&self) -> anyhow::Result<()> {
        let mut cargo = self.cargo();
        cargo.args(["build", "--manifest-path", TOOLS_MANIFEST, "--features", "bindgen"]);
        succeed(cargo.env("CARGO_TARGET_DIR", self.home.join("bindgen")))
    }

    /// Puts `wasm` in the folder `site`, with the script that loads it.
    pub(super) fn bind(&self, wasm: &Path, site: &Path) -> anyhow::Result<()> {
        succeed(Command::new(self.home.join("bindgen/debug/bindgen")).arg(wasm).arg(site))
    }
}
