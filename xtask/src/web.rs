//! `cargo xtask web`: the example and a probe, built for a browser and tested in headless Chromium.
//! The tests themselves are in `xtask/web/tests`.

mod desktop;
mod size;
mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::anyhow;

use self::tools::{TARGET, Tools};
use crate::process::succeed;

const EXAMPLE: &str = "crates/savestone-web/examples/lantern";
const NEEDS: &str = "This task needs Chromium, Node.js 20, clang and Rust's library for browsers:
    apt install chromium nodejs npm clang llvm
    rustup target add wasm32-unknown-unknown";

#[derive(clap::Args)]
#[command(after_help = NEEDS)]
pub(crate) struct Args {
    /// Build with the Rust toolchain in this folder, and not with the one on PATH
    #[arg(long, value_name = "FOLDER")]
    toolchain: Option<PathBuf>,
    /// The browser, as a path or a name on PATH
    #[arg(long, value_name = "PROGRAM", default_value = "chromium")]
    chromium: PathBuf,
    /// Serve the example on 127.0.0.1 to be played, and test nothing
    #[arg(long)]
    serve: bool,
    /// Print how much Savestone adds to a release build, and test nothing
    #[arg(long, conflicts_with = "serve")]
    size: bool,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let tools = Tools::new(args.toolchain.as_deref())?;
    if args.size {
        return size::print(&tools);
    }
    let site = tools.home().join("site");
    build_site(&tools, &site).map_err(|error| anyhow!("{error:#}\n{NEEDS}"))?;
    if args.serve {
        return succeed(Command::new("node").arg("xtask/web/serve.js").arg(site));
    }
    side_by_side(|| test(&site, &args.chromium), || check_plugin_and_lints(&tools))?;
    println!("Slots and worlds work in Chromium, and the Bevy plugin and the seal build for it.");
    Ok(())
}

fn build_site(tools: &Tools, site: &Path) -> anyhow::Result<()> {
    let build = ["build", "--package", "savestone-web", "--examples", "--target", TARGET];
    side_by_side(|| succeed(tools.cargo().args(build)), || tools.build_bindgen())?;
    let bind = |name| tools.bind(&tools.built(&format!("debug/examples/{name}.wasm")), site);
    side_by_side(|| bind("lantern"), || bind("probe"))?;
    for file in ["index.html", "page.js"] {
        fs::copy(Path::new(EXAMPLE).join(file), site.join(file))?;
    }
    Ok(())
}

fn test(site: &Path, chromium: &Path) -> anyhow::Result<()> {
    let exchange = tempfile::tempdir()?;
    desktop::prepare(exchange.path())?;
    succeed(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir("xtask/web"))?;
    let mut node = Command::new("node");
    node.args(["--test-reporter=spec", "xtask/web/tests/main.js"]);
    succeed(node.env("SITE", site).env("EXCHANGE", exchange.path()).env("CHROMIUM", chromium))?;
    desktop::check_downloads(exchange.path())
}

/// No other build sees the code that is only for browsers.
fn check_plugin_and_lints(tools: &Tools) -> anyhow::Result<()> {
    let mut clippy = tools.cargo();
    clippy.args(["clippy", "--quiet", "--no-deps", "--all-features", "--target", TARGET]);
    clippy.args(["savestone-bevy", "savestone-seal", "savestone-web"].map(|it| format!("-p{it}")));
    succeed(clippy.args(["--", "--deny", "warnings"]))
}

fn side_by_side(
    first: impl FnOnce() -> anyhow::Result<()> + Send,
    second: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    thread::scope(|scope| {
        let (first, second) = (scope.spawn(first), second());
        first.join().map_err(|_| anyhow!("a step of the task panicked"))?.and(second)
    })
}
