//! The command's options.

use std::path::PathBuf;

use clap::Parser;

use super::fork::Side;

pub(super) const DEFAULT_SEED: u64 = 1;
pub(super) const DEFAULT_VILLAGERS: u32 = 24;
pub(super) const DEFAULT_REGION_VILLAGERS: u32 = 240;

/// Savestone's reference game. It continues the save in a folder, or starts one, plays on, and
/// saves. Its last line is `tick T digest HEX`, the same however the ticks are split between runs.
#[derive(Parser)]
#[command(version)]
pub(crate) struct Args {
    /// The folder of saves
    #[arg(long, default_value = "saves")]
    pub(super) dir: PathBuf,
    /// The save to continue or start, and to save under
    #[arg(long, default_value = "quicksave")]
    pub(super) slot: String,
    /// Continue this save instead, and leave it as it is
    #[arg(long, value_name = "SLOT")]
    pub(super) from: Option<String>,
    /// The seed of a new game [default: 1]
    #[arg(long)]
    pub(super) seed: Option<u64>,
    /// The number of villagers in a new game [default: 24, or 240 with --regional]
    #[arg(long)]
    pub(super) villagers: Option<u32>,
    /// How many more ticks to play
    #[arg(long, default_value_t = 100)]
    pub(super) ticks: u64,
    /// Repair and continue the state that this slot last refused to save
    #[arg(long)]
    pub(super) rescue: bool,
    /// Play many villages of twelve, with caravans between them, saved as a world
    #[arg(long)]
    pub(super) regional: bool,
    /// Save the slot in the binary spelling, as a world always is. Either spelling loads
    #[arg(long)]
    pub(super) binary: bool,
    /// Pick a side of a fork: 1 is the side that opens by default, and the others follow as reported
    #[arg(long, value_name = "N", conflicts_with = "rescue")]
    pub(super) side: Option<Side>,
}

impl Args {
    /// The slot to load.
    pub(super) fn source(&self) -> &str {
        self.from.as_deref().unwrap_or(&self.slot)
    }
}
