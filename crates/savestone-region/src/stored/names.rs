//! File names. Each is a sequence number and a hash, so two machines never write the same name
//! with different content.

use std::fmt::{self, Display};
use std::str::FromStr;

use savestone_record::Digest;
use serde::{Deserialize, Serialize};

use crate::StoreError;

/// One committed state of a world. It prints and parses as `<sequence>-<hash>`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Generation {
    sequence: u64,
    hash: [u8; 16],
}

impl Generation {
    /// The name of a file with this `index`.
    pub(crate) fn of(sequence: u64, index: &[u8]) -> Self {
        Self { sequence, hash: Digest::of(index).to_bytes() }
    }

    /// Rises with each commit. The two sides of a fork can have the same numbers.
    pub fn sequence(self) -> u64 {
        self.sequence
    }

    /// Enough of the hash to recognise an ancestor.
    pub(crate) fn mark(self) -> [u8; 8] {
        std::array::from_fn(|at| self.hash[at])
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
        let parsed = text.split_once('-').and_then(|(sequence, hash)| {
            let hash = u128::from_str_radix(hash, 16).ok()?.to_be_bytes();
            Some(Self { sequence: sequence.parse().ok()?, hash })
        });
        let exact = parsed.filter(|generation| generation.to_string() == text);
        exact
            .ok_or(StoreError::BadName("a generation is `<sequence>-<hash>`, as its file is named"))
    }
}

/// A file that holds chunks or a dictionary. The order of the variants is the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum FileId {
    /// The last file of a generation, whose publishing is the commit.
    Manifest(Generation),
    /// Any other. It is named like a generation, and is none.
    Part(Generation),
}

impl FileId {
    pub(crate) fn stem(self) -> Generation {
        let (Self::Manifest(stem) | Self::Part(stem)) = self;
        stem
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Manifest(stem) => format!("{stem}.gen"),
            Self::Part(stem) => format!("{stem}.part"),
        }
    }
}

/// A file of the folder that is ours.
pub(crate) enum Name {
    Pack(FileId),
    Rescue(u32),
    Temporary,
}

impl Name {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        if savestone_disk::is_temporary(name) {
            return Some(Self::Temporary);
        }
        match name.rsplit_once('.')? {
            (stem, "gen") => Some(Self::Pack(FileId::Manifest(stem.parse().ok()?))),
            (stem, "part") => Some(Self::Pack(FileId::Part(stem.parse().ok()?))),
            (stem, "rescue") => {
                stem.parse().ok().filter(|&n| rescue_name(n) == name).map(Self::Rescue)
            }
            _ => None,
        }
    }
}

pub(crate) fn rescue_name(number: u32) -> String {
    format!("{number}.rescue")
}
