//! Deciding which of a writer's world files in a folder of slots may go.
//!
//! A file that no slot names may still be needed: its slot may be on its way, as when a sync
//! service has taken the slot away under one name and has not yet brought it back under another. So
//! a writer keeps an inventory of its saves, and removes at once only the files that it has itself
//! left unreferenced.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::SharedFile;
use crate::{SaveId, Writer};

/// How long files are kept for a save that has vanished, or that was never seen.
const PATIENCE: Duration = Duration::from_secs(30 * 24 * 3600);

/// Which save each of one writer's files was being kept for when that writer last looked. It is
/// only a hint: if it is lost, the 30 days of waiting start again for every file that no slot
/// names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory(Vec<Claim>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Claim {
    /// `None` for files that were found with no save at all.
    save: Option<SaveId>,
    files: Vec<SharedFile>,
    /// When the save was first missed, in seconds since 1970.
    missing_since: Option<u64>,
}

/// One writer's part of a folder, as it is now.
#[derive(Debug)]
pub struct Holdings<'a> {
    /// Its files.
    pub files: &'a BTreeSet<SharedFile>,
    /// The saves that name them.
    pub saves: &'a [(SaveId, &'a [SharedFile])],
    /// The saves that this process has just removed.
    pub removed_saves: &'a [SaveId],
    /// The files that a running world or a view has.
    pub in_use: &'a BTreeSet<SharedFile>,
}

impl Inventory {
    /// The name of the file that holds the inventory of `writer`.
    pub fn file_name(writer: Writer) -> String {
        format!(".savestone-inventory-{writer}")
    }

    /// Whether nothing is claimed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The inventory for `holdings` at the time `now`, and the files that may go.
    ///
    /// `released` holds the files that this process has left unreferenced. It is left with those
    /// that are still in use, and may go later.
    pub fn next(
        &self,
        holdings: &Holdings<'_>,
        released: &mut BTreeSet<SharedFile>,
        now: SystemTime,
    ) -> (Self, Vec<SharedFile>) {
        let Holdings { files, saves, removed_saves, in_use } = holdings;
        let now = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let present = |&(save, files): &(SaveId, &[SharedFile])| Claim {
            save: Some(save),
            files: files.to_vec(),
            missing_since: None,
        };
        let mut claims: Vec<_> = saves.iter().map(present).collect();
        let named: BTreeSet<_> = saves.iter().flat_map(|(_, files)| *files).collect();
        for old in &self.0 {
            let since = old.missing_since.map_or(now, |since| since.min(now));
            let mut claim = Claim { missing_since: Some(since), ..old.clone() };
            claim.files.retain(|file| files.contains(file));
            match old.save {
                Some(save)
                    if removed_saves.contains(&save) || saves.iter().any(|it| it.0 == save) =>
                {
                    continue;
                }
                Some(_) => {}
                None => claim.files.retain(|file| {
                    !named.contains(file) && !in_use.contains(file) && !released.contains(file)
                }),
            }
            if now - since >= PATIENCE.as_secs() {
                released.extend(claim.files);
            } else if !claim.files.is_empty() {
                claims.push(claim);
            }
        }

        let claimed: BTreeSet<_> = claims.iter().flat_map(|claim| &claim.files).collect();
        let unclaimed =
            files.iter().filter(|file| !claimed.contains(file) && !in_use.contains(file));
        let (garbage, orphans): (Vec<_>, Vec<_>) =
            unclaimed.partition(|file| released.contains(file));
        released.retain(|file| in_use.contains(file) && !claimed.contains(file));
        if !orphans.is_empty() {
            claims.push(Claim { save: None, files: orphans, missing_since: Some(now) });
        }
        (Self(claims), garbage)
    }
}
