//! How much Savestone adds to what a player downloads.

use std::fs;
use std::process::Command;

use anyhow::{Context, ensure};

use super::tools::{TARGET, TOOLS_MANIFEST, Tools};
use crate::process::succeed;

/// Leaves out the levels of zstd that only worlds use.
const QUICKEST_ZSTD_ONLY: &str = "-DZSTD_EXCLUDE_DFAST_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_GREEDY_BLOCK_COMPRESSOR -DZSTD_EXCLUDE_LAZY_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_LAZY2_BLOCK_COMPRESSOR -DZSTD_EXCLUDE_BTLAZY2_BLOCK_COMPRESSOR \
    -DZSTD_EXCLUDE_BTOPT_BLOCK_COMPRESSOR -DZSTD_EXCLUDE_BTULTRA_BLOCK_COMPRESSOR";

/// Each game, with the feature of `smallest_game.rs` and the C flags that make it.
const GAMES: [(&str, &str, &str); 4] = [
    ("no saves", "game", ""),
    ("slots and worlds", "worlds", ""),
    ("slots", "slots", ""),
    ("slots, with only zstd's quickest level", "slots", QUICKEST_ZSTD_ONLY),
];

pub(super) fn print(tools: &Tools) -> anyhow::Result<()> {
    tools.build_bindgen()?;
    let sizes = GAMES.map(|(_, feature, c_flags)| measure(tools, feature, c_flags));
    let sizes = sizes.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    println!("| game | KB | KB gzipped | added, gzipped |\n| --- | --: | --: | --: |");
    for ((game, ..), (plain, gzipped)) in GAMES.iter().zip(&sizes) {
        let added = gzipped - sizes[0].1;
        println!("| {game} | {} | {} | {} |", plain / 1000, gzipped / 1000, added / 1000);
    }
    Ok(())
}

/// The bytes of the wasm and its script, as they are and gzipped.
fn measure(tools: &Tools, feature: &str, c_flags: &str) -> anyhow::Result<(usize, usize)> {
    let mut cargo = tools.cargo();
    cargo.args(["build", "--release", "--manifest-path", TOOLS_MANIFEST, "--target", TARGET]);
    succeed(cargo.args(["--features", feature]).env("CFLAGS_wasm32_unknown_unknown", c_flags))?;
    let site = tools.home().join("size");
    tools.bind(&tools.built("release/smallest-game.wasm"), &site)?;

    let (mut plain, mut gzipped) = (0, 0);
    for file in ["smallest-game_bg.wasm", "smallest-game.js"].map(|name| site.join(name)) {
        let gzip =
            Command::new("gzip").arg("-9c").arg(&file).output().context("cannot start `gzip`")?;
        ensure!(gzip.status.success(), "`gzip` failed");
        plain += fs::read(file)?.len();
        gzipped += gzip.stdout.len();
    }
    Ok((plain, gzipped))
}
