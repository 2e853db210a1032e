//! Removing the files that no kept generation needs. A writer removes only its own, and only those
//! that it understands.

use std::collections::BTreeMap;

use savestone_disk::Disk;
use savestone_store::__private::{FilesInUse, remove_all};
use savestone_store::Writer;
use savestone_store::retention::Policy;

use crate::scan::{Description, Generations, Listing};
use crate::stored::{FileId, Manifest, Opened};
use crate::{Generation, StoreError};

#[derive(Default)]
pub(super) struct Collector {
    /// The files that each kept generation needs, as far as that has been read.
    needs: BTreeMap<Generation, Vec<FileId>>,
    /// The files of the generations that this writer has had open. It need not read those again to
    /// know that it understands them.
    once_open: foldhash::HashSet<FileId>,
    /// Set while a kept generation's needs are unknown. It can need any file up to this number.
    unknown_needs_up_to: Option<u64>,
}

/// The folder as it was just before a generation was published.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub(super) disk: &'a dyn Disk,
    pub(super) writer: Writer,
    pub(super) listing: &'a Listing,
    pub(super) generations: &'a Generations,
    pub(super) in_use: &'a FilesInUse,
}

impl Folder<'_> {
    /// This writer's earlier generations that `policy` keeps beside the new one.
    pub(super) fn retained(&self, new: &Description, policy: Policy) -> Vec<Generation> {
        let own = self.generations.understood().filter(|(it, _)| it.is_by(self.writer));
        let (own, saves): (Vec<_>, Vec<_>) = own.map(|(it, known)| (it, known.as_save())).unzip();
        let verdicts = policy.decide(new.as_save(), &saves, &self.generations.lineages());
        own.into_iter()
            .zip(verdicts)
            .filter_map(|(generation, rule)| rule.map(|_| generation))
            .collect()
    }

    fn understands(&self, file: FileId) -> bool {
        match file {
            FileId::Manifest(generation) => self.generations.get(generation).is_some(),
            FileId::Part(_) | FileId::Shared(_) => Opened::new(self.disk, file).is_ok(),
        }
    }
}

impl Collector {
    /// Whether files stay because it cannot be told that they are not needed.
    pub(super) fn is_holding_back(&self) -> bool {
        self.unknown_needs_up_to.is_some()
    }

    /// Notes the needs of a generation that is open anyway, so that its manifest need not be read
    /// again.
    pub(super) fn remember(&mut self, generation: Generation, manifest: &Manifest) {
        self.once_open.extend(manifest.files.iter().map(|file| file.id));
        self.needs.insert(generation, manifest.needs(generation));
    }

    /// Removes what none of the generations `kept` and `awaited` needs. It is called only once the
    /// newest of them is durable.
    pub(super) fn collect(
        &mut self,
        folder: Folder<'_>,
        kept: &[Generation],
        awaited: &[Generation],
    ) {
        let Folder { disk, writer, listing, generations, in_use } = folder;
        let unknown =
            generations.not_understood().filter(|(_, why)| !matches!(why, StoreError::Damaged(_)));
        let mut unknown: Vec<_> = unknown.map(|(generation, _)| generation).collect();
        let mut known = std::mem::take(&mut self.needs);
        for &generation in kept.iter().chain(awaited).filter(|it| it.is_by(writer)) {
            let read = || {
                Opened::with_manifest(disk, generation.file())
                    .map(|(_, it, _)| it.needs(generation))
            };
            match known.remove(&generation).map_or_else(read, Ok) {
                Ok(needs) => _ = self.needs.insert(generation, needs),
                Err(StoreError::NotFound | StoreError::Damaged(_))
                    if !awaited.contains(&generation) => {}
                Err(_) => unknown.push(generation),
            }
        }
        self.unknown_needs_up_to =
            unknown.iter().filter(|it| it.is_by(writer)).map(|it| it.sequence()).max();

        let needed: foldhash::HashSet<_> = self.needs.values().flatten().collect();
        let garbage = listing.packs.iter().filter(|file| {
            file.stem().is_by(writer)
                && !needed.contains(file)
                && Some(file.stem().sequence()) > self.unknown_needs_up_to
                && !in_use.needs_on_disk(&file.name())
                && (self.once_open.contains(file) || folder.understands(**file))
        });
        remove_all(disk, &Vec::from_iter(garbage.map(|file| file.name())));
        self.once_open.retain(|file| listing.contains(*file) || needed.contains(file));
    }
}
