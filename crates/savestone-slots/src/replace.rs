//! Putting a new save in a slot: first a plan for the files that are there, then the steps.
//!
//! ```text
//! write and sync a temporary -> name.sav becomes name.sav.replaced-… -> the temporary becomes name.sav
//!                            -> sync -> the replaced save becomes the backup -> remove what is pushed out
//! ```
//!
//! Up to the sync nothing is overwritten, so a failure changes nothing and a power cut loses
//! nothing.

use std::borrow::Cow;
use std::io;

use savestone_disk::__private::barrier;
use savestone_disk::{Disk, Staged, duplicate, rename};
use savestone_store::__private::freeing_elsewhere;
use savestone_store::pack::FullLabel;
use savestone_store::retention::{Policy, Rule, Save};
use savestone_store::versions::{check_not_ahead, check_readable};
use savestone_store::{Document, Versions};

use crate::listing::Listing;
use crate::slot::{Slot, StoredFile, is_sound};
use crate::standing::{Suffix, made_up_number};
use crate::store::Store;
use crate::{Details, Error, Header};

/// Which stored state a save may take the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacing {
    /// The slot must be new.
    Nothing,
    /// One of the same kind that is not ahead of the new save.
    Understood,
    /// Whatever is there, which stays in the history.
    Anything,
}

/// What becomes of the stored files when a new save is published.
#[derive(Default)]
pub(crate) struct Plan {
    /// The name that the slot's own file has while it is being replaced, if there is such a file.
    replaced: Option<String>,
    /// Whether the old save has to outlast a power cut that keeps the new one. If it is only to
    /// become the backup, it is not worth that sync.
    must_keep_the_old: bool,
    /// The move that takes the old backup into the history, if it is kept and a new one needs its
    /// name.
    backup_move: Option<Move>,
    /// The moves that are made once the new save is durable, before the removals.
    moves: Vec<Move>,
    removals: Vec<String>,
}

struct Move {
    from: String,
    to: String,
}

/// The file that a slot's own name leads to.
pub(crate) struct Destination<'s> {
    disk: &'s dyn Disk,
    name: String,
    /// Where the file really is, if the player has made it a link.
    link_target: Option<(Box<dyn Disk>, String)>,
}

impl Plan {
    /// The plan for a new slot, which pushes out these files of others.
    pub(crate) fn removing(removals: Vec<String>) -> Self {
        Self { removals, ..Self::default() }
    }

    /// The plan for saving what `new` describes in `slot`.
    pub(crate) fn for_slot(
        store: &Store,
        listing: &Listing<'_>,
        slot: &Slot<'_>,
        new: &FullLabel,
        replacing: Replacing,
    ) -> Result<Self, Error> {
        let head = replaceable_head(slot, new, replacing)?;
        let kind = new.kind.as_deref();
        let ours = slot.files.iter().filter(|file| !matches!(file.suffix, Suffix::BackupCopy(_)));
        let understood = ours.filter_map(|file| Some((file, file.save_of_kind(kind)?)));
        let understood: Vec<_> = understood.filter(|(_, header)| is_sound(header)).collect();
        let verdicts =
            retain(listing, new, understood.iter().map(|it| it.1), Policy::new(1, &store.memory));
        let judged = |file: &StoredFile<'_>| {
            let at = understood.iter().position(|(it, _)| it.name == file.name)?;
            Some((understood[at].1, verdicts[at]))
        };
        // The name in the history for a file that has to give up its own, or `None` if retention
        // lets it go.
        let refuge = |file: &StoredFile<'_>| match judged(file) {
            Some((_, None)) => None,
            judged => Some(history_name(slot, file, judged.map(|it| it.0), new)),
        };

        let backup = slot.file(Suffix::Backup);
        let next_backup = head.filter(|head| {
            matches!(head.suffix, Suffix::Current | Suffix::Replaced(_))
                && judged(head).is_some_and(|(header, _)| is_at_the_same_versions(header, new))
                && !backup.is_some_and(|it| it.header().is_err_and(|error| error.is_out_of_reach()))
        });
        let mut plan = Self {
            replaced: slot
                .current()
                .map(|_| Suffix::Replaced(new.lineage.id).file_name(&slot.name)),
            must_keep_the_old: match slot.current() {
                Some(current) => !matches!(judged(current), Some((_, None | Some(Rule::Recent)))),
                // A save that was killed may have moved the old one, and not have synced that.
                None => head.is_some(),
            },
            ..Self::default()
        };
        for file in &slot.files {
            let from = plan.replaced.clone().filter(|_| file.suffix == Suffix::Current);
            let from = from.unwrap_or_else(|| file.name.clone());
            let is_unreadable = || file.header().is_err_and(|error| error.is_out_of_reach());
            match file.suffix {
                _ if next_backup.is_some_and(|it| it.name == file.name) => {
                    plan.moves.push(Move { from, to: Suffix::Backup.file_name(&slot.name) });
                }
                Suffix::Backup if next_backup.is_some() => {
                    plan.backup_move = refuge(file).map(|to| Move { from, to });
                }
                Suffix::Current | Suffix::Replaced(_) if !is_unreadable() => match refuge(file) {
                    Some(to) => plan.moves.push(Move { from, to }),
                    None => plan.removals.push(from),
                },
                Suffix::Earlier { .. } if refuge(file).is_none() => plan.removals.push(from),
                _ => {}
            }
        }
        // With two copies of one save in the slot, the one that stays may move to the other's name.
        plan.removals
            .retain(|name| !plan.moves.iter().chain(&plan.backup_move).any(|it| it.to == *name));
        Ok(plan)
    }

    /// Publishes `staged` at `destination`, and then does the rest.
    pub(crate) fn carry_out(
        mut self,
        destination: &Destination<'_>,
        staged: Staged<'_>,
    ) -> Result<(), Error> {
        let disk = destination.disk;
        self.publish(destination, staged).map_err(Error::unwritable)?;
        if let Some(Move { from, to }) = &self.backup_move
            && rename(disk, from, to).is_err()
        {
            // The backup stays where it is, and so does the save that was to take its place.
            self.moves.retain(|it| it.to != *from);
        }
        let linked = destination.link_target.iter().map(|(disk, _)| &**disk);
        linked.chain([disk]).try_for_each(Disk::sync).map_err(Error::not_durable)?;
        // The save has succeeded, so errors are ignored from here on. The next save finishes
        // whatever fails here or is undone by a power cut.
        let going = self.moves.iter().map(|it| &it.to).chain(&self.removals);
        freeing_elsewhere(disk, &Vec::from_iter(going.cloned()), || {
            for Move { from, to } in &self.moves {
                rename(disk, from, to).ok();
            }
            for name in &self.removals {
                disk.remove(name).ok();
            }
        });
        Ok(())
    }

    fn publish(&self, destination: &Destination<'_>, staged: Staged<'_>) -> io::Result<()> {
        let Destination { disk, name, link_target } = destination;
        let swap = || {
            if self.must_keep_the_old {
                barrier(*disk)?;
            }
            staged.publish()
        };
        match &self.replaced {
            None => swap(),
            // The link stays, so the old save is copied out from behind it.
            Some(replaced) if link_target.is_some() => {
                duplicate(*disk, &*savestone_disk::open(*disk, name)?, name, replaced)?;
                swap().inspect_err(|_| drop(disk.remove(replaced)))
            }
            Some(replaced) => {
                rename(*disk, name, replaced)?;
                // If moving it back fails too, a load finds the state where it is now.
                swap().inspect_err(|_| drop(rename(*disk, replaced, name)))
            }
        }
    }
}

impl<'s> Destination<'s> {
    pub(crate) fn of(store: &'s Store, slot: &str) -> Result<Self, Error> {
        let name = Suffix::Current.file_name(slot);
        let link_target = store.disk.link_target(&name).map_err(Error::unreadable)?;
        Ok(Self { disk: &*store.disk, name, link_target })
    }

    /// Writes the new save beside the file that it will replace.
    pub(crate) fn stage(
        &self,
        document: &Document,
        label: &FullLabel,
        details: &Details,
    ) -> Result<Staged<'_>, Error> {
        let (disk, name) = match &self.link_target {
            Some((disk, name)) => (&**disk, name),
            None => (self.disk, &self.name),
        };
        document.stage(disk, name, label, details)
    }
}

/// Asks `policy` about each of `stored`, once the save that `new` describes is durable.
pub(crate) fn retain<'a>(
    listing: &Listing<'_>,
    new: &FullLabel,
    stored: impl Iterator<Item = &'a Header>,
    policy: Policy,
) -> Vec<Option<Rule>> {
    let stored: Vec<_> =
        stored.map(|header| (&header.lineage, versions_beside(header, new))).collect();
    let stored: Vec<_> =
        stored.iter().map(|(lineage, versions)| Save { lineage, versions }).collect();
    let present = listing.lineages(new.kind.as_deref());
    policy.decide(Save { lineage: &new.lineage, versions: &new.versions }, &stored, &present)
}

/// The file with the slot's state, if it has one that the new save may replace.
fn replaceable_head<'a>(
    slot: &'a Slot<'a>,
    new: &FullLabel,
    replacing: Replacing,
) -> Result<Option<&'a StoredFile<'a>>, Error> {
    match (slot.head(StoredFile::intact_header), replacing) {
        (Ok(_) | Err(Error::Damaged(_) | Error::NewerFormat { .. }), Replacing::Nothing) => {
            Err(Error::NameTaken { existing: slot.name.clone() })
        }
        (Ok(head), Replacing::Understood) => {
            let own_kind = new.kind.as_deref().unwrap_or_default();
            check_readable((head.read.kind.as_deref(), None), own_kind, 0)?;
            check_not_ahead(&versions_beside(head.read, new), &new.versions)?;
            Ok(Some(head.file))
        }
        (Ok(head), _) => Ok(Some(head.file)),
        (Err(Error::NotFound | Error::Damaged(_)), _) => Ok(None),
        (Err(Error::NewerFormat { .. } | Error::WrongWorld(_)), Replacing::Anything) => Ok(None),
        (Err(error), _) => Err(error),
    }
}

/// The versions of `stored`, with a root that has no type counted as the kind of `new`.
fn versions_beside<'a>(stored: &'a Header, new: &FullLabel) -> Cow<'a, Versions> {
    match (&stored.kind, &new.kind) {
        (None, Some(kind)) => {
            Cow::Owned(stored.version.map(|it| (kind.clone(), it)).into_iter().collect())
        }
        _ => Cow::Borrowed(&stored.versions),
    }
}

pub(crate) fn is_at_the_same_versions(stored: &Header, new: &FullLabel) -> bool {
    let is_same = |(kind, version)| new.versions.get(kind) == Some(version);
    !stored.lineage.is_format_1() && versions_beside(stored, new).iter().all(is_same)
}

/// The name under which `file` stays in the history. It has a `header` if it is understood.
fn history_name(
    slot: &Slot<'_>,
    file: &StoredFile<'_>,
    header: Option<&Header>,
    new: &FullLabel,
) -> String {
    let suffix = header.and_then(|header| match (header.version?, header.lineage.is_format_1()) {
        (version, false) => Some(Suffix::Earlier { version, id: header.lineage.id }),
        (version, true) => Some(Suffix::Format1 { version }).filter(|it| slot.file(*it).is_none()),
    });
    let aside = || Suffix::SetAside(made_up_number(new.lineage.id, &file.name));
    suffix.unwrap_or_else(aside).file_name(&slot.name)
}
