//! Finding the generation to open, and making sense of every other file in the folder.

use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::Disk;
use savestone_store::{Header, Limits};

use crate::state::{FileTrouble, State};
use crate::stored::{FileId, Manifest, Name, Opened, Pointer};
use crate::{Error, Generation, Notice, StoreError};

/// How often a reader starts again because a writer in another process pruned what it was opening.
const MAX_RESCANS: usize = 8;

/// The folder's files, by name alone.
#[derive(PartialEq, Eq)]
pub(crate) struct Listing {
    pub(crate) pointer: Pointer,
    pub(crate) packs: BTreeSet<FileId>,
    pub(crate) rescues: BTreeSet<u32>,
    pub(crate) temporaries: Vec<String>,
}

impl Listing {
    pub(crate) fn of(disk: &dyn Disk) -> Result<Self, StoreError> {
        // The pointer is written after its generation, so it is read before the names.
        let pointer = Pointer::read(disk)?;
        let (mut packs, mut rescues, mut temporaries) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for entry in disk.list().map_err(StoreError::Unreadable)? {
            let Some(name) = entry.name.to_str().filter(|_| entry.is_file) else { continue };
            match Name::parse(name) {
                Some(Name::Pack(id)) => _ = packs.insert(id),
                Some(Name::Rescue(number)) => _ = rescues.insert(number),
                Some(Name::Temporary) => temporaries.push(name.to_owned()),
                None => {}
            }
        }
        Ok(Self { pointer, packs, rescues, temporaries })
    }

    /// Newest first. Between two sides of a fork at one number, the one that was committed here.
    pub(crate) fn generations(&self) -> Vec<Generation> {
        let manifests = self.packs.iter().filter(|id| matches!(id, FileId::Manifest(_)));
        let mut all: Vec<_> = manifests.map(|id| id.stem()).collect();
        all.sort_by_key(|&it| {
            std::cmp::Reverse((it.sequence(), self.pointer == Pointer::At(it), it))
        });
        all
    }

    pub(crate) fn highest_sequence(&self) -> u64 {
        let named = self.packs.iter().map(|id| id.stem()).chain(self.pointed());
        named.map(Generation::sequence).max().unwrap_or(0)
    }

    fn pointed(&self) -> Option<Generation> {
        if let Pointer::At(generation) = self.pointer { Some(generation) } else { None }
    }

    fn is_new_world(&self) -> bool {
        match self.pointer {
            Pointer::Missing => self.packs.is_empty(),
            Pointer::New => self.generations().is_empty(),
            Pointer::Damaged | Pointer::At(_) => false,
        }
    }
}

/// The manifest and header of a generation all of whose files are there at their length.
pub(crate) fn complete(
    disk: &dyn Disk,
    generation: Generation,
) -> Result<(Manifest, Option<Header>), FileTrouble> {
    let (_, manifest, header) =
        Opened::generation(disk, generation).map_err(|error| (generation.file(), error))?;
    for file in &manifest.files {
        file.check_presence(disk).map_err(|error| (file.id, error))?;
    }
    Ok((manifest, header))
}

/// A folder, with its newest complete generation open.
pub(crate) struct Scan {
    pub(crate) listing: Listing,
    pub(crate) state: State,
    pub(crate) notices: Vec<Notice>,
    /// The complete generations that are not in the open one's past, and the files that each needs.
    pub(crate) strays: BTreeMap<Generation, Vec<FileId>>,
}

impl Scan {
    pub(crate) fn of(disk: &dyn Disk, limits: &Limits) -> Result<Self, Error> {
        let mut rescans = 0..MAX_RESCANS;
        loop {
            let listing = Listing::of(disk)?;
            let (state, notices) = open_newest(disk, &listing, limits)?;
            let lacks_a_file = notices.iter().any(|it| matches!(it, Notice::Missing { .. }));
            if lacks_a_file && rescans.next().is_some() && Listing::of(disk)? != listing {
                continue;
            }
            let state = state.or_else(|| listing.is_new_world().then(State::empty));
            let Some(state) = state else { return Err(Error::Incomplete(notices)) };
            let mut scan = Self { listing, state, notices, strays: BTreeMap::new() };
            if let Some(head) = scan.state.generation {
                scan.note_pointer(head);
                scan.note_strays(disk, head)?;
            }
            let worn = scan.state.files.values().filter(|it| it.file.used_spare);
            scan.notices.extend(worn.map(|it| Notice::SpareIndexUsed(it.file.reference.id.name())));
            return Ok(scan);
        }
    }

    fn note_pointer(&mut self, head: Generation) {
        self.notices.extend(match self.listing.pointer {
            Pointer::Missing => Some(Notice::PointerMissing),
            Pointer::Damaged => Some(Notice::PointerDamaged),
            Pointer::At(pointed) if pointed.sequence() >= head.sequence() => None,
            Pointer::At(_) | Pointer::New => Some(Notice::PointerStale),
        });
    }

    /// Looks at each generation that the open one does not account for.
    fn note_strays(&mut self, disk: &dyn Disk, head: Generation) -> Result<(), StoreError> {
        let manifest = self.state.manifest.clone();
        let listed = manifest.needs(head).into_iter().chain(manifest.retired.iter().copied());
        let mut known: BTreeSet<_> = listed.chain(manifest.kept().map(Generation::file)).collect();
        let is_stray = |it: &Generation, known: &BTreeSet<FileId>| {
            it.sequence() <= head.sequence()
                && !known.contains(&it.file())
                && !manifest.descends_from(*it)
        };
        let candidates = self.listing.generations().into_iter().chain(self.listing.pointed());
        let mut strays: BTreeSet<_> = candidates
            .chain(manifest.awaited.iter().copied())
            .filter(|it| is_stray(it, &known))
            .collect();
        if !strays.is_empty() {
            let rescued = self
                .listing
                .rescues
                .iter()
                .filter_map(|&it| crate::writer::rescue_base(disk, it).ok()?);
            for kept in manifest.kept().chain(rescued) {
                known.extend(
                    Opened::generation(disk, kept).iter().flat_map(|(_, it, _)| it.needs(kept)),
                );
            }
            strays.retain(|it| is_stray(it, &known));
        }
        let mut sides: Vec<Manifest> = Vec::new();
        for stray in strays.into_iter().rev() {
            let is_recent = head.sequence() - stray.sequence() < Manifest::ANCESTORS as u64;
            let is_behind_a_side = sides.iter().any(|side| {
                side.descends_from(stray)
                    || side.kept().any(|it| it == stray)
                    || side.files.iter().any(|it| it.id == stray.file())
            });
            match complete(disk, stray) {
                Ok((side, _)) => {
                    self.notices.extend((!is_behind_a_side).then_some(Notice::Fork(stray)));
                    self.strays.insert(stray, side.needs(stray));
                    sides.push(side);
                }
                Err((file, StoreError::NotFound))
                    if !is_behind_a_side && (is_recent || manifest.awaited.contains(&stray)) =>
                {
                    let notice = Notice::Missing { generation: stray, file: file.name() };
                    self.notices.extend((!self.notices.contains(&notice)).then_some(notice));
                }
                // What it needs is unknown, so it keeps everything.
                Err((_, StoreError::NewerFormat { .. })) => self.notices.push(Notice::Fork(stray)),
                Err((_, error @ StoreError::Unreadable(_))) => return Err(error),
                // Not understood, and so left alone.
                Err(_) => {}
            }
        }
        Ok(())
    }
}

/// Only a missing or damaged file leads to an older generation.
fn open_newest(
    disk: &dyn Disk,
    listing: &Listing,
    limits: &Limits,
) -> Result<(Option<State>, Vec<Notice>), StoreError> {
    let mut candidates = listing.generations();
    if let Some(pointed) = listing.pointed().filter(|it| !candidates.contains(it)) {
        let place = candidates.partition_point(|it| it.sequence() > pointed.sequence());
        candidates.insert(place, pointed);
    }
    let mut notices = Vec::new();
    let mut bad_files = BTreeSet::new();
    for generation in candidates {
        // A world that has lost a file is not read again for each generation that shares the file.
        let shares_a_bad_file = !bad_files.is_empty()
            && Opened::generation(disk, generation)
                .is_ok_and(|(_, it, _)| it.files.iter().any(|file| bad_files.contains(&file.id)));
        if shares_a_bad_file {
            continue;
        }
        let (file, error) = match State::open(disk, generation, limits) {
            Ok(state) => return Ok((Some(state), notices)),
            Err(trouble) => trouble,
        };
        bad_files.insert(file);
        notices.push(match error {
            StoreError::NotFound => Notice::Missing { generation, file: file.name() },
            StoreError::Damaged(damage) => {
                Notice::Damaged { generation, file: file.name(), damage }
            }
            error => return Err(error),
        });
    }
    if notices.is_empty() && !listing.is_new_world() {
        let lost = if listing.pointer == Pointer::Missing {
            Notice::PointerMissing
        } else {
            Notice::PointerDamaged
        };
        notices.push(lost);
    }
    Ok((None, notices))
}
