//! The three states that every contender saves.

mod bodies;
pub mod mirror;
mod village;
mod voxels;

use anyhow::Result;
use savestone_record::Record;
use savestone_region::Chunk;

pub use self::bodies::Bodies;
pub use self::village::Village;
pub use self::voxels::Voxels;
use crate::peers::OwnDerives;

/// One kind of game state, which fits in a slot.
pub trait Workload {
    const NAME: &str;

    /// What Savestone and every serde peer save.
    type State: Record + PartialEq;
    /// The same data with savefile's and bitcode's own derives, and every record at version 1.
    type Older: Record + OwnDerives;
    /// What [`Self::Older`] becomes when every record steps up once.
    type Newer: Record + PartialEq;

    /// A state of about this many megabytes of JSON, the same each time.
    fn state(megabytes: f64) -> Self::State;

    fn older(state: &Self::State) -> Result<Self::Older>;

    /// The state a moment later, which differs in about 1% of it or less.
    fn later(state: Self::State) -> Result<Self::State>;
}

/// A kind of state that also makes a world.
pub trait Chunked: Workload {
    type Chunk: Chunk + PartialEq;
    /// As [`Workload::Older`], for one chunk.
    type OlderChunk: OwnDerives;

    /// Chunks that are all different, of about this many megabytes of JSON together.
    fn chunks(megabytes: f64) -> Vec<Self::Chunk>;

    fn older_chunk(chunk: &Self::Chunk) -> Result<Self::OlderChunk>;

    /// Makes the chunk differ from all that it has been.
    fn change(chunk: &mut Self::Chunk);
}

/// How many things of `bytes_each` make about `megabytes`.
fn count(megabytes: f64, bytes_each: f64) -> u32 {
    (megabytes * 1e6 / bytes_each).round().max(1.0) as u32
}
