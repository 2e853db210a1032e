//! Changing a folder of slots, in an order that is safe wherever the power fails.

use parking_lot::MutexGuard;
use savestone_disk::{Lock, Staged, remove, rename};
use savestone_record::{Fault, FaultKind};
use savestone_store::Document;
use savestone_store::pack::Label;

use crate::files::Files;
use crate::slots::{Play, Shelf};
use crate::{Details, Error, Header, PartCheck, Slots, Standing, autosave, name};

/// A save that cannot be read now may be the latest. Its number is unknown, so the next one leaps
/// further than any player saves, and is still the latest when that file can be read again.
const LEAP_PAST_UNREAD: u64 = 1_000_000;

/// The right to change the folder, and what is in it.
pub(crate) struct Change<'s> {
    pub(crate) files: Files<'s>,
    // Before the turn, so that the lock is free when the next thread's turn comes.
    _lock: Lock,
    pub(crate) play: MutexGuard<'s, Play>,
}

/// Which stored state a save may take the place of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replacing {
    Nothing,
    /// One of the same kind, at the same version or an earlier one.
    Understood,
    Anything,
    /// Anything, and the backup stays as it is, since the new file is its only other copy.
    AnythingButTheBackup,
}

impl Replacing {
    fn is_forced(self) -> bool {
        matches!(self, Self::Anything | Self::AnythingButTheBackup)
    }
}

/// A new current file, durable under a temporary name, and the moves that make way for it.
pub(crate) struct Prepared<'s> {
    staged: Staged<'s>,
    moves: Vec<(Standing, Standing)>,
}

impl<R> Slots<R> {
    /// Removes a slot with its whole history. If the power fails meanwhile, the slot is gone or
    /// still has its latest state: a backup never brings back an older one.
    ///
    /// # Errors
    /// [`Error::NotFound`] if the slot has no files, and the disk's errors.
    pub fn delete(&self, slot: &str) -> Result<(), Error> {
        name::check_stored(slot)?;
        let mut change = Change::begin(self.in_order(), slot)?;
        change.play.rescues.remove(slot);
        change.delete(slot, change.files.of(slot))
    }
}

impl<'s> Change<'s> {
    /// Begins a change to `slot`.
    pub(crate) fn begin(shelf: &'s Shelf, slot: &str) -> Result<Self, Error> {
        let change = Self::of_folder(shelf)?;
        change.files.check_spelling(slot).map(|()| change)
    }

    pub(crate) fn of_folder(shelf: &'s Shelf) -> Result<Self, Error> {
        let play = shelf.turn.lock();
        let lock = savestone_store::lock(&*shelf.disk)?;
        let files = Files::list(&*shelf.disk, shelf.limits)?;
        for temporary in &files.temporaries {
            // Left by a crash. One that cannot be removed is in nobody's way.
            files.disk.remove(temporary).ok();
        }
        Ok(Self { files, _lock: lock, play })
    }

    /// One above every slot's latest save, and above everything in the history of `slot`.
    pub(crate) fn next_sequence(&self, slot: &str) -> u64 {
        let files = &self.files;
        let heads = files.slots().map(|other| (other, files.head(other, Ok).map(|head| head.read)));
        let history = files.of(slot).iter().filter(|standing| **standing != Standing::Current);
        let (mut highest, mut step) = (0, 1);
        for (name, file) in heads.chain(history.map(|&standing| (slot, files.open(slot, standing))))
        {
            if !matches!(file, Ok(_) | Err(Error::NotFound | Error::Damaged(_))) {
                step = LEAP_PAST_UNREAD;
            }
            // A player may have typed the number, so it must leave room to count on.
            let named = || autosave::number(name).filter(|&number| number < u64::MAX / 2);
            highest =
                highest.max(file.ok().map(|it| it.header().sequence).or_else(named).unwrap_or(0));
        }
        highest.saturating_add(step)
    }

    pub(crate) fn publish(&self, slot: &str, prepared: Prepared<'_>) -> Result<(), Error> {
        let disk = self.files.disk;
        let Prepared { staged, moves } = prepared;
        let stored = self.files.of(slot);
        let is_kept =
            |it: &Standing| matches!(it, Standing::LastOfVersion(_) | Standing::SetAside(_));
        if !stored.contains(&Standing::Current) && stored.iter().any(is_kept) {
            // A save that was killed may have made such a move, and not have synced it.
            disk.sync().map_err(Error::Unwritable)?;
        }
        let shift =
            |from: Standing, to: Standing| rename(disk, &from.file_name(slot), &to.file_name(slot));
        let mut done = 0;
        let published = moves.iter().try_for_each(|&(from, to)| {
            shift(from, to)?;
            done += 1;
            // Losing the move to the backup costs only a backup. Losing any other would let the new
            // file replace one that is to be kept.
            if to == Standing::Backup { Ok(()) } else { disk.sync() }
        });
        if let Err(error) = published.and_then(|()| staged.publish()) {
            for &(from, to) in moves[..done].iter().rev() {
                // If this fails too, a load finds the state where it is now.
                shift(to, from).ok();
            }
            return Err(Error::Unwritable(error));
        }
        disk.sync().map_err(Error::NotDurable)
    }

    /// Removes these files of a slot, the one with its state last.
    pub(crate) fn delete(&self, slot: &str, doomed: &[Standing]) -> Result<(), Error> {
        let last = match doomed {
            [] => return Err(Error::NotFound),
            &[only] => only,
            _ => match self.files.intact_head(slot) {
                Ok(head) => head.standing,
                // Which file holds the state cannot be known, so no order is safe.
                Err(error @ Error::Unreadable(_)) => return Err(error),
                Err(_) => doomed.iter().copied().min().unwrap_or(Standing::Current),
            },
        };
        let disk = self.files.disk;
        let discard = |standing: Standing| remove(disk, &standing.file_name(slot));
        let mut others = doomed.iter().copied().filter(|&standing| standing != last);
        // Even with no others: a delete that was killed may have removed some and not have synced.
        others.try_for_each(discard).and_then(|()| disk.sync()).map_err(Error::Unwritable)?;
        discard(last).map_err(Error::Unwritable)?;
        disk.sync().map_err(Error::NotDurable)
    }
}

impl<'s> Files<'s> {
    /// Decides what becomes of the slot's files, and writes the new one beside them.
    pub(crate) fn prepare(
        &self,
        slot: &str,
        label: &Label<'_>,
        details: &Details,
        json: &str,
        replacing: Replacing,
        check_parts: PartCheck,
    ) -> Result<Prepared<'s>, Error> {
        let judge = |stored: &Header| judge(stored, label, details, check_parts);
        let moves = self.make_way(slot, judge, replacing)?;
        let name = Standing::Current.file_name(slot);
        Ok(Prepared {
            staged: Document::compress(json)?.stage(self.disk, &name, label, details)?,
            moves,
        })
    }

    fn make_way(
        &self,
        slot: &str,
        judge: impl Fn(&Header) -> Result<Option<u32>, Fault>,
        replacing: Replacing,
    ) -> Result<Vec<(Standing, Standing)>, Error> {
        let head = match self.intact_head(slot) {
            Ok(_) if replacing == Replacing::Nothing => {
                return Err(Error::NameTaken { existing: slot.to_owned() });
            }
            Ok(head) => Some(head),
            Err(Error::NotFound | Error::Damaged(_)) => None,
            Err(Error::NewerFormat { .. } | Error::WrongWorld(_)) if replacing.is_forced() => None,
            Err(error) => return Err(error),
        };
        let mut moves = Vec::new();
        if let Some(head) = &head {
            let place = match judge(&head.read) {
                Err(fault) if !replacing.is_forced() => return Err(fault.into()),
                Err(fault) if fault.kind() == FaultKind::TooNew => {
                    // A root at version 1 is ahead only in its parts, and has no number to go by.
                    head.read.version.filter(|&version| version > 1).map(Standing::LastOfVersion)
                }
                Err(_) => None,
                Ok(Some(version)) => Some(Standing::LastOfVersion(version)),
                Ok(None) if head.standing != Standing::Current => Some(head.standing),
                Ok(None) if replacing == Replacing::AnythingButTheBackup => {
                    self.unused(slot, Standing::SetAside).next()
                }
                Ok(None) => Some(Standing::Backup),
            };
            moves.extend(place.map(|place| (head.standing, place)));
        }
        // What lies before the state, or in place of one, is damaged or not ours to judge. It must
        // neither become the backup nor be replaced.
        let kept = moves.first().map(|&(from, _)| from);
        let in_the_way = [Standing::Current, Standing::Backup].into_iter();
        let in_the_way = in_the_way.take_while(|&standing| Some(standing) != kept);
        let in_the_way = in_the_way.filter(|&standing| {
            self.of(slot).contains(&standing)
                && (kept.is_none()
                    || self.open(slot, standing).and_then(|it| it.check_fully()).is_err())
        });
        moves.splice(..0, in_the_way.zip(self.unused(slot, Standing::SetAside)));
        moves.retain(|(from, to)| from != to);
        Ok(moves)
    }
}

/// Checks that the save that `new` describes is of the stored one's kind, and not behind it. Gives
/// the stored one's version if that is another.
pub(crate) fn judge(
    stored: &Header,
    new: &Label<'_>,
    details: &Details,
    check_parts: PartCheck,
) -> Result<Option<u32>, Fault> {
    if let Some((kind, version)) = new.kind.zip(new.version) {
        savestone_store::pipeline::admit((stored.kind.as_deref(), stored.version), kind, version)?;
    }
    let by_parts = check_parts(stored, details)?;
    Ok(stored.version.filter(|&old| Some(old) != new.version).or(by_parts))
}
