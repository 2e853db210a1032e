//! File names. Each is a sequence number and a hash, whose first bytes give way to the id of the
//! writer that owns the file. So two machines never write the same name.

use std::fmt::{self, Display};
use std::str::FromStr;

use savestone_record::Digest;
use savestone_store::world_file::SharedFile;
use savestone_store::{SaveId, Writer};
use serde::{Deserialize, Serialize};

use crate::StoreError;

const WRITER_BYTES: usize = 4;

/// One committed state of a world. It prints and parses as `<sequence>-<hash>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Generation {
    sequence: u64,
    hash: [u8; 16],
}

impl Generation {
    /// The name of a file with this `index`, before a writer's id is put into it. Files in format 1
    /// have this name as it is.
    pub(crate) fn of(sequence: u64, index: &[u8]) -> Self {
        Self { sequence, hash: Digest::of(index).to_bytes() }
    }

    /// Rises with each commit. The two sides of a fork can have the same numbers.
    pub fn sequence(self) -> u64 {
        self.sequence
    }

    /// The name of the same content among the files of `writer`.
    pub(crate) fn renamed_for(mut self, writer: Writer) -> Self {
        self.hash[..WRITER_BYTES].copy_from_slice(&writer.to_bytes());
        self
    }

    pub(crate) fn writer(self) -> Writer {
        let [a, b, c, d, ..] = self.hash;
        Writer::from_bytes([a, b, c, d])
    }

    pub(crate) fn is_by(self, writer: Writer) -> bool {
        self.writer() == writer
    }

    pub(crate) fn hash_starts_with(self, bytes: &[u8]) -> bool {
        self.hash.starts_with(bytes)
    }

    pub(crate) fn file(self) -> FileId {
        FileId::Manifest(self)
    }
}

impl Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:010}-{}", self.sequence, Digest::from_bytes(self.hash))
    }
}

impl fmt::Debug for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Generation({self})")
    }
}

impl FromStr for Generation {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        // Only the exact spelling that `Display` prints is accepted. That is checked by hand, since
        // each commit parses every name in the folder.
        let is_as_printed = |(sequence, hash): &(&str, &str)| {
            (sequence.len() == 10 || (sequence.len() > 10 && !sequence.starts_with('0')))
                && sequence.bytes().all(|it| it.is_ascii_digit())
                && hash.len() == 32
                && hash.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
        };
        let parsed = text.split_once('-').filter(is_as_printed).and_then(|(sequence, hash)| {
            let hash = u128::from_str_radix(hash, 16).ok()?.to_be_bytes();
            Some(Self { sequence: sequence.parse().ok()?, hash })
        });
        parsed
            .ok_or(StoreError::BadName("a generation is `<sequence>-<hash>`, as its file is named"))
    }
}

/// A file that holds chunks or a dictionary. The order of the variants is the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum FileId {
    /// The last file of a generation, whose publishing is the commit.
    Manifest(Generation),
    /// Any other file of a world that is saved in place. Its name has the form of a generation's,
    /// but it has no manifest.
    Part(Generation),
    /// Any file of the saved games in a folder of slots. There, publishing a slot is the commit.
    Shared(Generation),
}

/// Whose files a world writes, and where.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub(crate) writer: Writer,
    pub(crate) is_in_slots: bool,
}

/// What all the names of one file's content have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ContentId(Generation);

impl FileId {
    pub(crate) fn content(self) -> ContentId {
        ContentId(self.stem().renamed_for(Writer::FORMAT_1))
    }

    pub(crate) fn stem(self) -> Generation {
        let (Self::Manifest(stem) | Self::Part(stem) | Self::Shared(stem)) = self;
        stem
    }

    /// The name of this content as a file of `owner`'s.
    pub(crate) fn renamed_for(self, owner: Owner) -> Self {
        let stem = self.stem().renamed_for(owner.writer);
        match self {
            _ if owner.is_in_slots => Self::Shared(stem),
            Self::Manifest(_) => Self::Manifest(stem),
            Self::Part(_) | Self::Shared(_) => Self::Part(stem),
        }
    }

    pub(crate) fn of_shared(file: SharedFile, owner: Writer) -> Self {
        let mut hash = [0; 16];
        hash[WRITER_BYTES..].copy_from_slice(&file.hash);
        Self::Shared(Generation { sequence: file.sequence, hash }.renamed_for(owner))
    }

    pub(crate) fn as_shared(self) -> SharedFile {
        let Generation { sequence, hash: [_, _, _, _, hash @ ..] } = self.stem();
        SharedFile { sequence, hash }
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Manifest(stem) => format!("{stem}.gen"),
            Self::Part(stem) => format!("{stem}.part"),
            Self::Shared(stem) => self.as_shared().name(stem.writer()),
        }
    }
}

/// A file of the folder that is ours.
pub(crate) enum Name {
    Pack(FileId),
    Rescue(SaveId),
    Temporary,
}

impl Name {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        if savestone_disk::is_temporary(name) {
            return Some(Self::Temporary);
        }
        if let Some((file, owner)) = SharedFile::parse(name) {
            return Some(Self::Pack(FileId::of_shared(file, owner)));
        }
        match name.rsplit_once('.')? {
            (stem, "gen") => Some(Self::Pack(FileId::Manifest(stem.parse().ok()?))),
            (stem, "part") => Some(Self::Pack(FileId::Part(stem.parse().ok()?))),
            (stem, "rescue") => {
                let numbered = stem.parse().map(|stamp| SaveId { stamp, writer: Writer::FORMAT_1 });
                numbered
                    .ok()
                    .or(stem.parse().ok())
                    .filter(|&id| rescue_name(id) == name)
                    .map(Self::Rescue)
            }
            _ => None,
        }
    }
}

pub(crate) fn rescue_name(id: SaveId) -> String {
    match id.writer {
        Writer::FORMAT_1 => format!("{}.rescue", id.stamp),
        _ => format!("{id}.rescue"),
    }
}
