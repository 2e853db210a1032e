//! The formats that teams save in, each in its library's quickest way.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use zstd::bulk::{Compressor, Decompressor};

use crate::files::{publish, scratch};
use crate::plan::Plan;
use crate::timing::{time, time_load};

pub const SERDE_JSON: &str = "serde_json";
pub const POSTCARD: &str = "postcard";
/// The quickest ordinary level, and that of a slot.
const ZSTD_LEVEL: i32 = 1;
const FILE: &str = "save";

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// It stores field names, so a later build can read it without the old types.
    SelfDescribing,
    Positional,
    /// It needs derives of its own, and shows how quick a save can be.
    Floor,
}

#[derive(Clone, Copy, PartialEq)]
enum Compression {
    Zstd,
    None,
}

pub struct Format<T> {
    pub name: &'static str,
    class: Class,
    compression: Compression,
    pub encode: fn(&T) -> Result<Vec<u8>>,
    pub decode: fn(&[u8]) -> Result<T>,
}

/// A type that the floor can save.
pub trait OwnDerives:
    bitcode::Encode + bitcode::DecodeOwned + savefile::Savefile + PartialEq + 'static
{
}

impl<T> OwnDerives for T where
    T: bitcode::Encode + bitcode::DecodeOwned + savefile::Savefile + PartialEq + 'static
{
}

impl<T: Serialize + DeserializeOwned> Format<T> {
    pub fn postcard() -> Self {
        Self {
            name: POSTCARD,
            class: Class::Positional,
            compression: Compression::Zstd,
            encode: |state| Ok(postcard::to_stdvec(state)?),
            decode: |bytes| Ok(postcard::from_bytes(bytes)?),
        }
    }

    fn through_serde() -> Vec<Self> {
        if cfg!(feature = "ours-only") {
            return Vec::new();
        }
        let (class, compression) = (Class::SelfDescribing, Compression::Zstd);
        vec![
            Self {
                name: SERDE_JSON,
                class,
                compression,
                encode: |state| Ok(serde_json::to_vec(state)?),
                // Checking all of it as UTF-8 at once is quicker than string by string.
                decode: |bytes| Ok(serde_json::from_str(str::from_utf8(bytes)?)?),
            },
            Self {
                name: "rmp-serde with names",
                class,
                compression,
                encode: |state| Ok(rmp_serde::to_vec_named(state)?),
                decode: |bytes| Ok(rmp_serde::from_slice(bytes)?),
            },
            Self {
                name: "pot",
                class,
                compression,
                encode: |state| Ok(pot::to_vec(state)?),
                decode: |bytes| Ok(pot::from_slice(bytes)?),
            },
            Self::postcard(),
            Self {
                name: "bitcode through serde",
                class: Class::Positional,
                compression,
                encode: |state| Ok(bitcode::serialize(state)?),
                decode: |bytes| Ok(bitcode::deserialize(bytes)?),
            },
        ]
    }
}

impl<T: OwnDerives> Format<T> {
    /// With and without zstd, since either may be the quicker.
    fn floor() -> Vec<Self> {
        if cfg!(feature = "ours-only") {
            return Vec::new();
        }
        let savefile = |name, compression| Self {
            name,
            class: Class::Floor,
            compression,
            encode: |state| Ok(savefile::save_to_mem(0, state)?),
            decode: |bytes| Ok(savefile::load_from_mem(bytes, 0)?),
        };
        let bitcode = |name, compression| Self {
            name,
            class: Class::Floor,
            compression,
            encode: |state| Ok(bitcode::encode(state)),
            decode: |bytes| Ok(bitcode::decode(bytes)?),
        };
        vec![
            savefile("savefile's derive", Compression::Zstd),
            savefile("savefile's derive, uncompressed", Compression::None),
            bitcode("bitcode's derive", Compression::Zstd),
            bitcode("bitcode's derive, uncompressed", Compression::None),
        ]
    }
}

thread_local! {
    // Making a context costs more than a small state does.
    static CONTEXTS: RefCell<(Compressor<'static>, Decompressor<'static>)> = RefCell::default();
}

impl<T> Format<T> {
    /// What goes to the disk.
    pub fn pack(&self, state: &T) -> Result<Vec<u8>> {
        let encoded = (self.encode)(state)?;
        if self.compression == Compression::None {
            return Ok(encoded);
        }
        CONTEXTS.with_borrow_mut(|(compressor, _)| {
            compressor.set_compression_level(ZSTD_LEVEL)?;
            Ok(compressor.compress(&encoded)?)
        })
    }

    pub fn unpack(&self, stored: &[u8]) -> Result<T> {
        if self.compression == Compression::None {
            return (self.decode)(stored);
        }
        // One call into a buffer of the right size is zstd's quickest way.
        let size = zstd::zstd_safe::get_frame_content_size(stored).ok().flatten();
        let size = size.ok_or_else(|| anyhow!("no size in the frame"))?.try_into()?;
        (self.decode)(&CONTEXTS.with_borrow_mut(|(_, it)| it.decompress(stored, size))?)
    }
}

/// Whatever saves one whole state in a folder of its own. Each method gives the time that it took.
pub trait Contender {
    fn name(&self) -> &'static str;
    /// `None` for Savestone.
    fn class(&self) -> Option<Class>;
    fn save(&self) -> Result<Duration>;
    /// Fails unless the state comes back as it was saved.
    fn load(&self) -> Result<Duration>;
    fn file_bytes(&self) -> Result<u64>;
}

/// Every peer that the plan asks for. `for_floor` is the same data as `state`.
pub fn all<'a, T: Serialize + DeserializeOwned + PartialEq, F: OwnDerives>(
    plan: &Plan,
    state: &'a T,
    for_floor: &'a F,
) -> Result<Vec<Box<dyn Contender + 'a>>> {
    let through_serde = Format::through_serde().into_iter().map(|it| Peer::boxed(it, state));
    let floor = Format::floor().into_iter().map(|it| Peer::boxed(it, for_floor));
    if plan.has_peers() { through_serde.chain(floor).collect() } else { Ok(Vec::new()) }
}

struct Peer<'a, T> {
    format: Format<T>,
    state: &'a T,
    folder: TempDir,
}

impl<'a, T: PartialEq> Peer<'a, T> {
    fn boxed(format: Format<T>, state: &'a T) -> Result<Box<dyn Contender + 'a>> {
        Ok(Box::new(Self { format, state, folder: scratch()? }))
    }

    fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl<T: PartialEq> Contender for Peer<'_, T> {
    fn name(&self) -> &'static str {
        self.format.name
    }

    fn class(&self) -> Option<Class> {
        Some(self.format.class)
    }

    fn save(&self) -> Result<Duration> {
        time(|| publish(self.folder(), FILE, &self.format.pack(self.state)?))
    }

    fn load(&self) -> Result<Duration> {
        time_load(self.state, || self.format.unpack(&fs::read(self.folder().join(FILE))?))
    }

    fn file_bytes(&self) -> Result<u64> {
        Ok(fs::metadata(self.folder().join(FILE))?.len())
    }
}
