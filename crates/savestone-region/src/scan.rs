//! Finding the generation to open, and saying what else is in the folder.

mod generations;
mod listing;
mod sides;

use std::collections::BTreeSet;

use savestone_disk::Disk;
use savestone_store::{Recovered, Writer};

pub(crate) use self::generations::{Description, Generations, complete};
pub(crate) use self::listing::Listing;
use crate::state::State;
use crate::stored::{FileId, Opened, Pointer, Side};
use crate::{Error, Fork, Generation, Notice, Options, StoreError};

/// How often a reader starts again because a writer in another process pruned what it was opening.
const MAX_RESCANS: usize = 8;

/// A folder, with its newest complete generation open.
pub(crate) struct Scan {
    pub(crate) pointer: Pointer,
    pub(crate) listing: Listing,
    pub(crate) generations: Generations,
    pub(crate) state: State,
    /// The generations that were passed over, or may have been.
    pub(crate) passed_over: Vec<Generation>,
    /// The other sides that the game has yet to pick or settle, whether or not they are complete.
    pub(crate) undecided: Vec<Side>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) recovered: Option<Recovered<Generation>>,
    pub(crate) forks: Vec<Fork>,
}

impl Scan {
    pub(crate) fn of(options: &Options) -> Result<Self, Error> {
        let disk = &*options.disk;
        let mut rescans = 0..MAX_RESCANS;
        loop {
            let (pointer, listing) = pointer_and_listing(disk)?;
            let mut scan = Self {
                pointer,
                generations: Generations::of(disk, &listing),
                listing,
                state: State::empty(),
                passed_over: Vec::new(),
                undecided: Vec::new(),
                notices: Vec::new(),
                recovered: None,
                forks: Vec::new(),
            };
            scan.open_newest(options)?;
            scan.note_the_unknown()?;
            let lacks_a_file = scan.notices.iter().any(|it| matches!(it, Notice::Missing { .. }));
            if !lacks_a_file || rescans.next().is_none() || Listing::of(disk)? == scan.listing {
                return scan.finish(options);
            }
        }
    }

    /// Opens the newest generation that is complete. Only a missing or damaged file leads to an
    /// older one, and any other error ends the search.
    fn open_newest(&mut self, options: &Options) -> Result<(), StoreError> {
        let (disk, mut bad_files) = (&*options.disk, BTreeSet::new());
        for generation in self.generations.newest_first(self.pointer.generation()) {
            // A world that has lost a file is not read again for each generation that shares the
            // file.
            let shares_a_bad_file = !bad_files.is_empty()
                && Opened::with_manifest(disk, generation.file()).is_ok_and(|(_, it, _)| {
                    it.files.iter().any(|file| bad_files.contains(&file.id))
                });
            if shares_a_bad_file {
                self.passed_over.push(generation);
                continue;
            }
            match State::open(options, generation.file()) {
                Ok(state) => {
                    self.state = state;
                    break;
                }
                Err((file, error)) => {
                    bad_files.insert(file);
                    self.pass_over(generation, file, error)?;
                }
            }
        }
        Ok(())
    }

    /// Reports the generations whose lineage cannot be read. Such a generation may be newer than
    /// the open one, unless its number is lower and its writer has a later one.
    fn note_the_unknown(&mut self) -> Result<(), StoreError> {
        let absent =
            self.pointer.generation().filter(|it| !self.listing.packs.contains(&it.file()));
        let unknown = self.generations.not_understood().map(|(it, error)| (it, error.clone()));
        let mut unknown: Vec<_> =
            unknown.chain(absent.map(|it| (it, StoreError::NotFound))).collect();
        unknown.sort_by_key(|(generation, _)| std::cmp::Reverse(*generation));
        for (generation, error) in unknown {
            let may_come = matches!(error, StoreError::NotFound) || error.is_out_of_reach();
            if self.state.generation.is_none_or(|head| head.sequence() <= generation.sequence())
                || (may_come && self.is_its_writers_last(generation))
            {
                self.pass_over(generation, generation.file(), error)?;
            } else if let StoreError::NewerFormat { .. } = error {
                self.notices.push(Notice::Fork(generation));
            }
        }
        Ok(())
    }

    /// Whether `generation` may be its writer's latest progress, although its number is below the
    /// open one's. Numbers cannot be compared between writers: ten commits on one machine may well
    /// come after eighty on another. Generations in format 1 have no writer, and come before all
    /// others.
    fn is_its_writers_last(&self, generation: Generation) -> bool {
        let is_later = |other: Generation| other.is_by(generation.writer()) && other > generation;
        self.state.manifest.lineage.as_ref().is_some_and(|head| {
            !head.is_format_1() && head.reach(Writer::FORMAT_1) < generation.sequence()
        }) && self.state.manifest.parent != Some(generation)
            && !self.listing.generations().any(is_later)
    }

    fn pass_over(
        &mut self,
        generation: Generation,
        file: FileId,
        error: StoreError,
    ) -> Result<(), StoreError> {
        let file = file.name();
        self.notices.push(match error {
            StoreError::NotFound => Notice::Missing { generation, file },
            StoreError::Damaged(damage) => Notice::Damaged { generation, file, damage },
            error => return Err(error),
        });
        self.passed_over.push(generation);
        Ok(())
    }

    fn finish(mut self, options: &Options) -> Result<Self, Error> {
        let Some(head) = self.state.generation else {
            let lost = match self.pointer {
                Pointer::Missing if self.listing.packs.is_empty() => return Ok(self),
                Pointer::New if self.listing.generations().next().is_none() => return Ok(self),
                Pointer::Missing => Notice::PointerMissing,
                _ => Notice::PointerDamaged,
            };
            return Err(Error::Incomplete(if self.notices.is_empty() {
                vec![lost]
            } else {
                self.notices
            }));
        };
        self.recovered = self.notices.iter().find_map(|notice| match notice {
            Notice::Missing { .. } => Some(Recovered::new(head, None)),
            Notice::Damaged { damage, .. } => Some(Recovered::new(head, Some(*damage))),
            _ => None,
        });
        self.note_sides(options, head)?;
        let is_accounted_for = |pointed: Generation| {
            pointed == head
                || self.passed_over.contains(&pointed)
                || self.undecided.iter().any(|side| side.generation == pointed)
        };
        let pointer_notice = match self.pointer {
            Pointer::Missing => Some(Notice::PointerMissing),
            Pointer::Damaged => Some(Notice::PointerDamaged),
            Pointer::At(pointed) if is_accounted_for(pointed) => None,
            Pointer::At(_) | Pointer::New => Some(Notice::PointerStale),
        };
        self.notices.extend(pointer_notice);
        self.notices.extend(self.state.notices());
        Ok(self)
    }
}

/// Reads `CURRENT` and lists the folder. The pointer is written after its generation, so reading it
/// first makes sure that the listing includes that generation.
fn pointer_and_listing(disk: &dyn Disk) -> Result<(Pointer, Listing), StoreError> {
    if disk.keeps_order() {
        // Such a disk stores the pointer together with its generation, and only a listing brings a
        // reader up to date. So there the listing comes first.
        return Listing::of(disk).and_then(|listing| Ok((Pointer::read(disk)?, listing)));
    }
    Ok((Pointer::read(disk)?, Listing::of(disk)?))
}
