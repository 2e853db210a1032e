//! What each generation in a folder says about itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use savestone_disk::Disk;
use savestone_store::__private::read_indexes_ahead;
use savestone_store::retention::Save;
use savestone_store::{Header, Lineage, Versions};

use super::Listing;
use crate::state::FileTrouble;
use crate::stored::{Manifest, Opened};
use crate::{Generation, StoreError};

#[derive(Clone)]
pub(crate) struct Description {
    pub(crate) lineage: Lineage,
    pub(crate) versions: Versions,
}

/// Every generation that was listed, or why it could not be understood.
#[derive(Clone, Default)]
pub(crate) struct Generations(BTreeMap<Generation, Result<Description, StoreError>>);

impl Description {
    pub(crate) fn of(manifest: &Manifest) -> Option<Self> {
        Some(Self { lineage: manifest.lineage.clone()?, versions: manifest.versions.clone() })
    }

    pub(crate) fn as_save(&self) -> Save<'_> {
        Save { lineage: &self.lineage, versions: &self.versions }
    }

    fn read(disk: &dyn Disk, generation: Generation) -> Result<Self, StoreError> {
        let file =
            savestone_disk::open(disk, &generation.file().name()).map_err(StoreError::opening)?;
        match Header::read_at_any_length(&*file) {
            Ok(Header { lineage, versions, .. }) => Ok(Self { lineage, versions }),
            Err(damage @ StoreError::Damaged(_)) => {
                Self::of(&Opened::with_manifest(disk, generation.file())?.1).ok_or(damage)
            }
            Err(error) => Err(error),
        }
    }
}

impl Generations {
    pub(crate) fn of(disk: &dyn Disk, listing: &Listing) -> Self {
        read_indexes_ahead(disk, listing.packs.iter().map(|file| file.name()));
        let mut generations = Self::default();
        generations.update(disk, listing);
        generations
    }

    /// Forgets those that are gone, and reads those that are new or could not be read before.
    pub(crate) fn update(&mut self, disk: &dyn Disk, listing: &Listing) {
        self.0.retain(|generation, known| {
            listing.packs.contains(&generation.file())
                && !known
                    .as_ref()
                    .is_err_and(|it| matches!(it, StoreError::NotFound) || it.is_out_of_reach())
        });
        for generation in listing.generations() {
            self.0.entry(generation).or_insert_with(|| Description::read(disk, generation));
        }
    }

    /// Notes a generation that has just been written, so that its header need not be read.
    pub(crate) fn remember(&mut self, generation: Generation, manifest: &Manifest) {
        self.0.extend(Description::of(manifest).map(|it| (generation, Ok(it))));
    }

    pub(crate) fn get(&self, generation: Generation) -> Option<&Description> {
        self.0.get(&generation)?.as_ref().ok()
    }

    pub(crate) fn understood(&self) -> impl Iterator<Item = (Generation, &Description)> {
        self.0.iter().filter_map(|(generation, known)| Some((*generation, known.as_ref().ok()?)))
    }

    pub(crate) fn not_understood(&self) -> impl Iterator<Item = (Generation, &StoreError)> {
        self.0.iter().filter_map(|(generation, known)| Some((*generation, known.as_ref().err()?)))
    }

    pub(crate) fn lineages(&self) -> Vec<&Lineage> {
        self.understood().map(|(_, it)| &it.lineage).collect()
    }

    /// The generations that are understood, newest first. Between two with the same stamp, as the
    /// sides of a fork in format 1 can have, `preferred` comes first.
    pub(crate) fn newest_first(&self, preferred: Option<Generation>) -> Vec<Generation> {
        let order = |(it, known): (_, &Description)| (known.lineage.id, preferred == Some(it), it);
        let mut all: Vec<_> = self.understood().map(order).collect();
        all.sort_unstable_by_key(|it| Reverse(*it));
        all.into_iter().map(|(.., generation)| generation).collect()
    }
}

/// The manifest and header of a generation all of whose files are there at their length.
pub(crate) fn complete(
    disk: &dyn Disk,
    generation: Generation,
) -> Result<(Manifest, Option<Header>), FileTrouble> {
    let (_, manifest, header) = Opened::with_manifest(disk, generation.file())
        .map_err(|error| (generation.file(), error))?;
    for file in &manifest.files {
        file.check_presence(disk).map_err(|error| (file.id, error))?;
    }
    Ok((manifest, header))
}
