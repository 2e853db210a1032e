//! Voxel terrain: hills with ores, as long lists of small integers.

use anyhow::Result;
use fastrand::Rng;
use savefile::prelude::Savefile;
use savestone_migrate::{record, unchanged};
use serde::{Deserialize, Serialize};

use super::{Chunked, Workload, count};

/// A chunk is a cube with this many voxels along each edge.
const EDGE: usize = 32;
const JSON_BYTES_PER_CHUNK: f64 = 148_000.0;
const CHUNKS_PER_ROW: u32 = 45;

const AIR: u16 = 0;
const STONE: u16 = 1;
const GRASS: u16 = 2;
const SOIL: u16 = 3;
const ORES: std::ops::Range<u16> = 14..22;
const DAYLIGHT: u8 = 15;

pub struct Voxels;

#[record(kind = "landscape")]
#[derive(Serialize, Deserialize, Savefile, bitcode::Encode, bitcode::Decode, Clone, PartialEq)]
pub struct Landscape {
    chunks: Vec<Chunk>,
}

#[record(kind = "voxel_chunk")]
#[derive(Serialize, Deserialize, Savefile, bitcode::Encode, bitcode::Decode, Clone, PartialEq)]
pub struct Chunk {
    position: [i32; 3],
    edits: u32,
    blocks: Vec<u16>,
    light: Vec<u8>,
}

#[record(kind = "landscape", version = 2, steps = [unchanged])]
#[derive(Serialize, Deserialize, PartialEq)]
pub struct NewerLandscape {
    chunks: Vec<NewerChunk>,
}

#[record(kind = "voxel_chunk", version = 2, steps = [|chunk| chunk.insert("biome", 0)])]
#[derive(Serialize, Deserialize, PartialEq)]
struct NewerChunk {
    position: [i32; 3],
    edits: u32,
    biome: u8,
    blocks: Vec<u16>,
    light: Vec<u8>,
}

impl Chunk {
    fn new(number: u32) -> Self {
        let (east, north) = ((number % CHUNKS_PER_ROW) as i32, (number / CHUNKS_PER_ROW) as i32);
        let height = |column: usize| {
            let x = f64::from(east) * EDGE as f64 + (column % EDGE) as f64;
            let z = f64::from(north) * EDGE as f64 + (column / EDGE) as f64;
            16.0 + 7.0 * (x / 23.0).sin() * (z / 31.0).cos() + 3.0 * (x / 7.0 + z / 11.0).sin()
        };
        let heights: Vec<_> = (0..EDGE * EDGE).map(|column| height(column) as usize).collect();
        let mut random = Rng::with_seed(number.into());
        let layers = (0..EDGE).flat_map(|y| heights.iter().map(move |top| top.checked_sub(y)));
        let (blocks, light) = layers
            .map(|depth| match depth {
                None => (AIR, DAYLIGHT),
                Some(0) => (GRASS, 0),
                Some(1..=3) => (SOIL, 0),
                Some(_) if random.u8(..100) < 3 => (random.u16(ORES), 0),
                Some(_) => (STONE, 0),
            })
            .unzip();
        Self { position: [east, 0, north], edits: 0, blocks, light }
    }
}

impl Workload for Voxels {
    const NAME: &str = "voxels";

    type State = Landscape;
    type Older = Landscape;
    type Newer = NewerLandscape;

    fn state(megabytes: f64) -> Landscape {
        Landscape { chunks: Self::chunks(megabytes) }
    }

    fn older(state: &Landscape) -> Result<Landscape> {
        Ok(state.clone())
    }

    fn later(mut state: Landscape) -> Result<Landscape> {
        state.chunks.iter_mut().step_by(100).for_each(Self::change);
        Ok(state)
    }
}

impl Chunked for Voxels {
    type Chunk = Chunk;
    type OlderChunk = Chunk;

    fn chunks(megabytes: f64) -> Vec<Chunk> {
        (0..count(megabytes, JSON_BYTES_PER_CHUNK)).map(Chunk::new).collect()
    }

    fn older_chunk(chunk: &Chunk) -> Result<Chunk> {
        Ok(chunk.clone())
    }

    /// The player digs out a block.
    fn change(chunk: &mut Chunk) {
        chunk.edits += 1;
        chunk.blocks[Rng::with_seed(chunk.edits.into()).usize(..EDGE.pow(3))] = AIR;
    }
}
