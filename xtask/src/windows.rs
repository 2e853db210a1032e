//! `cargo xtask windows`: the tests that touch a disk, built for Windows and run under Wine.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::anyhow;

use crate::process::succeed;

const TARGET: &str = "x86_64-pc-windows-gnu";
const PACKAGES: [&str; 5] = [
    "savestone-disk",
    "savestone-store",
    "savestone-slots",
    "savestone-region",
    "savestone-testkit",
];
/// Part of the name of each test that starts git, which Wine does not have.
const NEEDS_GIT: &str = "what_changed_since_a_revision";

const NEEDS: &str = "This task needs Wine, a MinGW compiler and Rust's library for Windows:
    apt install wine wine64 gcc-mingw-w64-x86-64
    rustup target add x86_64-pc-windows-gnu
In place of the second, --build-std compiles that library from a toolchain's rust-src.";

/// Rust's library takes its random seeds from a DLL that Wine 8 lacks.
const RANDOM_DLL: &str = "
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}";

#[derive(clap::Args)]
#[command(after_help = NEEDS)]
pub(crate) struct Args {
    /// Build Rust's library from source, with the toolchain in this folder, which has rust-src
    #[arg(long, value_name = "TOOLCHAIN")]
    build_std: Option<PathBuf>,
    /// Run only the tests whose names hold this
    filter: Option<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let home = path::absolute("target/windows")?;
    let missing = |error| anyhow!("{error:#}\n{NEEDS}");
    prepare_wine(&home).map_err(missing)?;
    succeed(cargo_test(args, &home)?.arg("--no-run")).map_err(missing)?;
    let options = ["--no-fail-fast", "--", "--skip", NEEDS_GIT];
    succeed(cargo_test(args, &home)?.args(options).args(&args.filter))
}

fn prepare_wine(home: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(home)?;
    fs::write(home.join("random.c"), RANDOM_DLL)?;
    let compile = ["-shared", "-o", "bcryptprimitives.dll", "random.c", "-ladvapi32"];
    succeed(Command::new("x86_64-w64-mingw32-gcc").args(compile).current_dir(home))?;
    succeed(Command::new("wine").arg("--version"))
}

fn cargo_test(args: &Args, home: &Path) -> anyhow::Result<Command> {
    let tool = |name| {
        args.build_std.iter().fold(PathBuf::from(name), |name, at| at.join("bin").join(name))
    };
    let mut cargo = Command::new(tool("cargo"));
    cargo.args(["test", "--tests", "--target", TARGET, "--target-dir"]).arg(home);
    cargo.args(PACKAGES.iter().flat_map(|package| ["--package", package]));
    if args.build_std.is_some() {
        cargo.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1").env("RUSTC", tool("rustc"));
    }
    cargo
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine")
        .env("WINEPREFIX", home.join("wine"))
        .env("WINEPATH", home)
        .env("WINEDEBUG", "-all")
        // insta would ask cargo, which cannot be started from inside Wine.
        .env("INSTA_WORKSPACE_ROOT", env::current_dir()?);
    Ok(cargo)
}
