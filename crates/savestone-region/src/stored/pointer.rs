//! `CURRENT`: the generation that was last committed here. It reveals one that has gone missing,
//! and never hides a newer one, so it is only a hint and is written without a sync.

use std::io::{self, ErrorKind};

use savestone_disk::__private::barrier;
use savestone_disk::Disk;
use savestone_store::pack::read_range;

use super::Generation;
use crate::StoreError;

pub(crate) const NAME: &str = "CURRENT";
const NO_GENERATION: &str = "none";
const MAX_BYTES: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pointer {
    Missing,
    Damaged,
    /// The first commit has begun. Parts without a manifest are then no sign of a lost world.
    New,
    At(Generation),
}

impl Pointer {
    pub(crate) fn generation(self) -> Option<Generation> {
        if let Self::At(generation) = self { Some(generation) } else { None }
    }

    pub(crate) fn read(disk: &dyn Disk) -> Result<Self, StoreError> {
        let file = match savestone_disk::open(disk, NAME) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::Missing),
            file => file.map_err(StoreError::unreadable)?,
        };
        match read_range(&*file, 0..file.len().min(MAX_BYTES)) {
            Err(StoreError::Damaged(_)) => Ok(Self::Damaged),
            bytes => Ok(Self::parse(&bytes?).unwrap_or(Self::Damaged)),
        }
    }

    /// Either line ending is accepted, since version control and editors change it.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok()?.trim_ascii_end();
        let (target, _) =
            text.split_once(' ').filter(|(it, _)| line(it).trim_ascii_end() == text)?;
        if target == NO_GENERATION { Some(Self::New) } else { target.parse().ok().map(Self::At) }
    }

    pub(crate) fn point_at(disk: &dyn Disk, generation: Generation) -> io::Result<()> {
        disk.write_hint(NAME, Self::text(generation).as_bytes())
    }

    pub(crate) fn text(generation: Generation) -> String {
        line(&generation.to_string())
    }

    /// Points at `generation`, such that no later change survives a crash unless this one does.
    /// With no generation, it writes [`Pointer::New`].
    pub(crate) fn write_firmly(disk: &dyn Disk, generation: Option<Generation>) -> io::Result<()> {
        let text = generation.map_or_else(|| line(NO_GENERATION), Self::text);
        savestone_disk::stage(disk, NAME, &[text.as_bytes()])?.publish()?;
        barrier(disk)
    }
}

fn line(target: &str) -> String {
    format!("{target} {:08x}\n", crc32fast::hash(target.as_bytes()))
}
