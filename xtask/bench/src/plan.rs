//! What to run, as the options say.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

/// From this many megabytes of JSON on, a state is held to the targets for 30 MB.
pub const LARGE_MB: f64 = 10.0;
/// From this many on, it is held to those for 300 MB too.
pub const HUGE_MB: f64 = 100.0;

/// Savestone beside its peers
#[derive(clap::Parser)]
#[command(bin_name = "cargo xtask bench")]
pub struct Plan {
    /// Fail if a target is missed
    #[arg(long)]
    pub check: bool,
    /// Run only these parts [default: all but compile]
    #[arg(long, value_delimiter = ',', value_name = "PARTS")]
    only: Vec<Part>,
    /// The states to use
    #[arg(long, value_delimiter = ',', default_value = "village,voxels,bodies")]
    pub states: Vec<State>,
    /// Their sizes, in megabytes of JSON
    #[arg(long, value_delimiter = ',', default_value = "0.3,30,300")]
    pub sizes: Vec<f64>,
    /// Time no peer, and so check no target that is set by one
    #[arg(long)]
    ours_only: bool,
    /// The `savestone` command of version 0.1.0, to time the commands beside
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// How many commits of 1% the world of 100,000 chunks takes
    #[arg(long, default_value = "1000")]
    pub commits: NonZeroUsize,
    /// A folder of folders, each a real game's world of JSON files at one save, in order of name
    #[arg(long, value_name = "FOLDER", required_if_eq("only", "real"))]
    pub real: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum State {
    Village,
    Voxels,
    Bodies,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Part {
    Codec,
    Slots,
    Migration,
    Rules,
    Background,
    List,
    Memory,
    Worlds,
    Autosave,
    Chunks,
    SavedGames,
    Bucket,
    Real,
    Commands,
    Features,
    Compile,
}

impl Part {
    pub fn title(self) -> &'static str {
        match self {
            Self::Codec => "Encoding and decoding",
            Self::Slots => "Slots",
            Self::Migration => "Old saves",
            Self::Rules => "Rules",
            Self::Background => "Background saves",
            Self::List => "A load menu",
            Self::Memory => "Memory",
            Self::Worlds => "Worlds",
            Self::Autosave => "Autosaving a world",
            Self::Chunks => "A world of 100,000 chunks",
            Self::SavedGames => "Saved games that are worlds",
            Self::Bucket => "A bucket, with 20 ms added to each request",
            Self::Real => "A real world",
            Self::Commands => "Commands",
            Self::Features => "Everything else",
            Self::Compile => "Compile times",
        }
    }
}

impl Plan {
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        Part::value_variants().iter().copied().filter(|part| match part {
            _ if !self.only.is_empty() => self.only.contains(part),
            Part::Compile => false,
            Part::Real => self.real.is_some() && self.has_peers(),
            _ => true,
        })
    }

    pub fn has_peers(&self) -> bool {
        !cfg!(feature = "ours-only") && !self.ours_only
    }

    /// The sizes for a part that takes only the village.
    pub fn village_sizes(&self) -> impl Iterator<Item = f64> {
        self.sizes.iter().copied().filter(|_| self.states.contains(&State::Village))
    }
}
