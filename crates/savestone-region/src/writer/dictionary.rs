//! When to train a dictionary, and on what.

use std::sync::Arc;

use savestone_store::pack::{Dictionary, Level};

use super::layout::NewFile;
use crate::state::State;
use crate::stored::FileId;
use crate::{Spelling, StoreError, View};

/// A smaller world gets no dictionary, since that would take more space than it saves.
const SMALLEST_WORLD_BYTES: u64 = 512 << 10;
/// A dictionary is trained again when the world has grown this many times over.
const GROWTH_FACTOR: u64 = 4;
/// A dictionary that was trained on a world of this size is not trained again as the world grows.
const LARGEST_WORLD_BYTES: u64 = 64 << 20;
/// Only this much of each chunk is sampled. A dictionary helps mainly at the start of a chunk,
/// since zstd then finds its matches in the chunk itself.
const SAMPLE_BYTES: usize = 32 << 10;
const ALL_SAMPLES_BYTES: usize = 8 << 20;
const FEWEST_SAMPLES: usize = 32;
const DICTIONARY_BYTES: usize = 112 << 10;

/// How a commit compresses its chunks.
pub(super) struct Compressor {
    pub(super) level: Level,
    pub(super) dictionary: Option<(FileId, Arc<Dictionary>)>,
    /// The file of a dictionary that is not stored yet.
    pub(super) new_file: Option<NewFile>,
    pub(super) trained_at_bytes: u64,
}

impl Compressor {
    pub(super) fn current(state: &State) -> Self {
        let dictionary =
            state.manifest.dictionary.and_then(|id| Some((id, state.dictionary(id)?.clone())));
        let trained_at_bytes = state.manifest.trained_at_bytes;
        Self { level: Level::Quick, dictionary, new_file: None, trained_at_bytes }
    }

    /// Trains a dictionary if the world, with `growth` more bytes of content, has outgrown its own.
    /// Only the spelling that is being written counts, since a dictionary for one hardly helps the
    /// other.
    pub(super) fn retrain_if_outgrown<'a>(
        &mut self,
        view: &View,
        growth: u64,
        new_chunks: impl Iterator<Item = &'a [u8]>,
    ) -> Result<(), StoreError> {
        let due = SMALLEST_WORLD_BYTES.max(self.trained_at_bytes.saturating_mul(GROWTH_FACTOR));
        let world_bytes = view.state.content_bytes.spelled(view.options.spelling) + growth;
        if world_bytes >= due && self.trained_at_bytes < LARGEST_WORLD_BYTES {
            self.level = Level::Thorough;
            self.retrain(view, view.options.spelling, world_bytes, new_chunks)?;
        }
        Ok(())
    }

    /// Trains on `new_chunks` and on the stored ones in `spelling`, each spread evenly over their
    /// keys.
    pub(super) fn retrain<'a>(
        &mut self,
        view: &View,
        spelling: Spelling,
        world_bytes: u64,
        new_chunks: impl Iterator<Item = &'a [u8]>,
    ) -> Result<(), StoreError> {
        self.trained_at_bytes = world_bytes;
        let mut samples: Vec<Vec<u8>> = Vec::new();
        let new_chunks = new_chunks.map(|content| (content, content.len())).collect();
        samples.extend(spread(new_chunks, ALL_SAMPLES_BYTES).map(sample));
        let room = ALL_SAMPLES_BYTES.saturating_sub(samples.iter().map(Vec::len).sum());
        let alike = view.state.chunks().filter(|(_, it)| it.spelling == spelling);
        let mut stored: Vec<_> =
            alike.map(|(key, it)| (key, it.frame.content_bytes as usize)).collect();
        stored.sort_unstable();
        let picked = spread(stored, room).filter_map(|key| Some((key, view.state.locate(key)?)));
        let picked: Vec<_> = picked.inspect(|(_, chunk)| _ = chunk.read_ahead()).collect();
        // A chunk that cannot be read is left out of the samples.
        let payloads = picked.into_iter().filter_map(|(key, it)| view.payload_at(key, it).ok());
        samples.extend(payloads.map(|payload| sample(payload.bytes())));

        let sampled: usize = samples.iter().map(Vec::len).sum();
        if samples.len() >= FEWEST_SAMPLES
            && world_bytes >= SMALLEST_WORLD_BYTES
            && let Some(dictionary) =
                Dictionary::train(&samples, DICTIONARY_BYTES.min(sampled / 32))
        {
            let sequence = view.generation().map_or(0, |it| it.sequence()).saturating_add(1);
            let dictionary = Arc::new(dictionary);
            let file = NewFile::of_dictionary(sequence, dictionary.clone())?;
            self.dictionary = Some((file.reference.id, dictionary));
            self.new_file = Some(file);
        }
        Ok(())
    }
}

/// Picks evenly spaced items of `sized`, such that their samples come to about `room` bytes.
fn spread<T>(sized: Vec<(T, usize)>, room: usize) -> impl Iterator<Item = T> {
    let bytes: usize = sized.iter().map(|(_, size)| SAMPLE_BYTES.min(*size)).sum();
    sized.into_iter().step_by(bytes.div_ceil(room.max(1)).max(1)).map(|(item, _)| item)
}

fn sample(content: &[u8]) -> Vec<u8> {
    content[..content.len().min(SAMPLE_BYTES)].to_vec()
}
