//! Which slot "Continue" loads, and whether a damaged save may have been later.

use std::cmp::Reverse;

use savestone_store::__private::{Remains, short_hash};

use crate::listing::Listing;
use crate::slot::{Head, Slot, StoredFile};
use crate::{Damage, Error, Header, name};

/// The newest intact state of a folder.
pub(crate) struct Latest<'a, T> {
    pub(crate) slot: &'a Slot<'a>,
    pub(crate) head: Head<'a, T>,
    /// The damage to a save that was, or may have been, newer.
    pub(crate) passed_over: Option<Damage>,
}

/// A slot whose latest save does not load.
struct DamagedSlot<'a> {
    slot: &'a Slot<'a>,
    damage: Damage,
    /// That save's stamp, if anything still tells it.
    stamp: Option<u64>,
}

impl Listing<'_> {
    /// Finds the newest state for which `read` meets no damage, among the slots that are wanted.
    pub(crate) fn latest<'a, T>(
        &'a self,
        is_wanted: impl Fn(&Header) -> bool,
        read: impl Fn(&'a StoredFile<'a>) -> Result<T, Error>,
    ) -> Result<Latest<'a, T>, Error> {
        let (mut candidates, mut damaged) = (Vec::new(), Vec::new());
        Self::read_headers(self.slots.values().filter_map(Slot::current));
        for slot in self.slots.values().filter(|slot| !slot.is_foreign()) {
            let (header, damage) = match slot.head(StoredFile::header) {
                Ok(head) => (Some(head.read), head.damage),
                Err(Error::Damaged(damage)) => (None, Some(damage)),
                Err(Error::NotFound) if slot.current().is_none() && !slot.exists()? => continue,
                Err(error) => return Err(error),
            };
            if let Some(damage) = damage.or(header.and_then(lost_header)) {
                let remains = slot.remaining_header()?;
                if remains.as_deref().or(header).is_none_or(&is_wanted) {
                    let named = name::of_autosave(&slot.name).map(|(_, id)| id.stamp);
                    damaged.push(DamagedSlot {
                        slot,
                        damage,
                        stamp: remains.map(|it| it.sequence).or(named),
                    });
                }
            }
            candidates.extend(header.filter(|it| is_wanted(it)).map(|it| (rank(slot, it), slot)));
        }

        candidates.sort_by_key(|&(rank, _)| Reverse(rank));
        let mut newest: Option<(Rank, &Header, &Slot<'_>, Head<'_, T>)> = None;
        for (claimed, slot) in candidates {
            if newest.as_ref().is_some_and(|(best, ..)| *best >= claimed) {
                break;
            }
            let (head, damage) = match slot.head(&read) {
                Ok(head) => {
                    let damage = head.damage;
                    (Some(head), damage)
                }
                Err(Error::Damaged(damage)) => (None, Some(damage)),
                Err(error) => return Err(error),
            };
            let stamp = Some(claimed.stamp);
            damaged.extend(damage.map(|damage| DamagedSlot { slot, damage, stamp }));
            if let Some(head) = head {
                let header = head.file.header()?;
                if newest.as_ref().is_none_or(|(best, ..)| *best < rank(slot, header)) {
                    newest = Some((rank(slot, header), header, slot, head));
                }
            }
        }

        let Some((_, header, slot, head)) = newest else {
            return Err(damaged.first().map_or(Error::NotFound, |it| it.damage.into()));
        };
        let others = damaged.iter().filter(|it| it.slot.name != slot.name);
        let passed_over = others.into_iter().find(|it| it.may_be_after(header)).map(|it| it.damage);
        Ok(Latest { slot, head, passed_over })
    }

    /// The fingerprints of the slots that are damaged now. A new save records them, which proves
    /// later that those slots are older than it.
    pub(crate) fn damage_fingerprints(&self) -> Vec<[u8; 8]> {
        let is_damaged = |slot: &&Slot<'_>| match slot.current().map(StoredFile::header) {
            Some(Ok(header)) => lost_header(header).is_some(),
            Some(Err(Error::Damaged(_))) => !slot.is_foreign(),
            _ => false,
        };
        self.slots.values().filter(is_damaged).map(Slot::damage_fingerprint).collect()
    }
}

impl DamagedSlot<'_> {
    fn may_be_after(&self, save: &Header) -> bool {
        // In format 1 an autosave's name ends in its sequence number. Any slot's name may end in a
        // number by chance, so the number is trusted only against a `save` in format 1.
        let numbered =
            name::of_format_1_autosave(&self.slot.name).filter(|_| save.lineage.is_format_1());
        match self.stamp.or(numbered.map(|(_, number)| number)) {
            Some(stamp) => stamp > save.sequence,
            None => !save.damage_seen.contains(&self.slot.damage_fingerprint()),
        }
    }
}

impl Slot<'_> {
    /// The header of a current file that has been cut short or added to.
    fn remaining_header(&self) -> Result<Option<Box<Header>>, Error> {
        Ok(match self.current().map(StoredFile::remains).transpose()? {
            Some(Remains::Header(header)) => Some(header),
            _ => None,
        })
    }

    /// A hash of the slot's file names and of its current file's length. It changes when the slot
    /// is next saved, since that sets the damaged file aside.
    fn damage_fingerprint(&self) -> [u8; 8] {
        let names: Vec<_> = self.files.iter().map(|file| name::composed(&file.name)).collect();
        let len = self.current().and_then(StoredFile::len).unwrap_or(0);
        short_hash(format!("{len} {}", names.join("/")).as_bytes())
    }
}

/// The damage to `header`, if the save is in format 1. That format has no spare header, so the body
/// still loads but its age is unknown.
pub(crate) fn lost_header(header: &Header) -> Option<Damage> {
    header.damage.filter(|_| header.lineage.is_format_1())
}

/// A later save ranks higher. Among copies of one save, the original does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    stamp: u64,
    writer: crate::Writer,
    is_in_its_own_slot: bool,
    /// The shorter name ranks higher, since a file manager lengthens the name of a copy.
    name_bytes: Reverse<usize>,
}

pub(crate) fn rank(slot: &Slot<'_>, header: &Header) -> Rank {
    Rank {
        stamp: header.sequence,
        writer: header.lineage.id.writer,
        is_in_its_own_slot: name::composed(&slot.name) == name::composed(&header.slot),
        name_bytes: Reverse(slot.name.len()),
    }
}
