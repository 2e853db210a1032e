//! Rescue files: the changes of a refused commit, kept outside the rotation so they can be repaired.

use std::collections::BTreeMap;

use savestone_disk::Disk;
use savestone_record::{Codec, Fault, FaultKind, Opaque};
use savestone_store::pack::Label;
use savestone_store::{Details, Document, Lineage, Role, SaveFile, SaveId};
use serde::{Deserialize, Serialize};

use super::{Change, Committer, Shared};
use crate::scan::Listing;
use crate::stored::rescue_name;
use crate::{Error, Generation, Key, StoreError, View};

/// The levels that a rescue file puts around a chunk.
const ENVELOPE_DEPTH: u32 = 4;

/// One change in a rescue file, which is a JSON object of these by key.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rescued {
    Put { kind: Option<String>, chunk: Opaque },
    Remove,
}

#[derive(Default)]
pub(super) struct Rescues {
    /// The file that holds the changes which are pending now. A later refusal is further on and
    /// replaces it, and a commit that succeeds makes it needless.
    own: Option<SaveId>,
    /// Whether that file is being repaired. A repair may be wrong, so it never replaces the file.
    is_under_repair: bool,
}

/// The generation that a rescue file's changes follow, which is its title.
fn rescue_base(disk: &dyn Disk, id: SaveId) -> Result<Option<Generation>, StoreError> {
    Ok(SaveFile::on(disk, &rescue_name(id))?.header().title.parse().ok())
}

impl Rescues {
    /// The generations that the files' changes follow, which are not pruned. If one of those cannot
    /// be told now, nothing may be.
    pub(super) fn bases(
        &self,
        disk: &dyn Disk,
        listing: &Listing,
    ) -> Result<Vec<Generation>, StoreError> {
        let bases = listing.rescues.iter().filter_map(|&id| match rescue_base(disk, id) {
            Err(StoreError::NotFound | StoreError::Damaged(_)) => None,
            base => base.transpose(),
        });
        bases.collect()
    }

    /// The pending changes have been given up, so their rescue file is the only copy.
    pub(super) fn leave(&mut self) {
        (self.own, self.is_under_repair) = (None, false);
    }

    /// The pending changes have been committed.
    pub(super) fn resolve(&mut self, disk: &dyn Disk) {
        if let Some(id) = self.own {
            disk.remove(&rescue_name(id)).ok();
        }
        self.leave();
    }
}

impl Committer {
    /// If `error` is a refusal, writes `changes` to a rescue file and names that in the error.
    pub(super) fn keep_refused(
        &mut self,
        view: &View,
        changes: &BTreeMap<Key, Change>,
        error: Error,
    ) -> Error {
        let Error::Refused { key, fault, .. } = error else { return error };
        let (rescues, disk) = (&mut self.rescues, &*view.options.disk);
        if rescues.is_under_repair {
            return Error::Refused { key, fault, rescue: rescues.own.map(rescue_name) };
        }
        let written = Listing::of(disk).and_then(|listing| {
            let highest_stamp = listing.rescues.last().map_or(0, |last| last.stamp);
            let lineage = self.history.ancestry.next(self.writer, highest_stamp, disk.now());
            let id = rescues.own.unwrap_or(lineage.id);
            write(view, id, lineage, changes).map(|()| id)
        });
        let written = written.ok();
        rescues.own = written.or(rescues.own);
        Error::Refused { key, fault, rescue: written.map(rescue_name) }
    }
}

fn write(
    view: &View,
    id: SaveId,
    lineage: Lineage,
    changes: &BTreeMap<Key, Change>,
) -> Result<(), StoreError> {
    let (disk, codec) = (&*view.options.disk, view.options.limits.codec());
    let mut rescued = BTreeMap::new();
    for (key, change) in changes {
        let (kind, json) = match change {
            Change::Put(value, kind) => (Some(kind.name().to_owned()), kind.encode(codec, value)?),
            Change::Json(json) => (None, json.to_string()),
            Change::Upgrade(_) => continue,
            Change::Remove => {
                rescued.insert(key, Rescued::Remove);
                continue;
            }
        };
        rescued.insert(key, Rescued::Put { kind, chunk: Opaque::parse(&json)? });
    }
    let label = Label { build: view.options.build.clone(), ..Label::new(Role::Rescue, lineage) };
    let details =
        Details::titled(view.generation().map(|base| base.to_string()).unwrap_or_default());
    let document = Document::compress(&savestone_record::encode(&rescued)?)?;
    let staged = document.stage(disk, &rescue_name(id), &label, &details)?;
    staged.publish().and_then(|()| disk.sync()).map_err(StoreError::Unwritable)
}

impl Shared {
    /// The newest rescue file's id and changes, decoded and not validated.
    pub(crate) fn read_rescue(&self) -> Result<(SaveId, Vec<(Key, Change)>), Error> {
        let (options, view) = (&self.options, self.view());
        let id = *Listing::of(&*options.disk)?.rescues.last().ok_or(StoreError::NotFound)?;
        let base = rescue_base(&*options.disk, id)?;
        if base.is_none() && view.generation().is_some() {
            let message = "the rescued changes start a world, and another has been begun since";
            return Err(StoreError::from(Fault::new(FaultKind::WrongScope, message)).into());
        }
        if let Some(base) = base
            .filter(|&it| ![view.generation(), view.state.manifest.restored].contains(&Some(it)))
        {
            return Err(Error::RescueIsBehind(base));
        }
        let json =
            SaveFile::on(&*options.disk, &rescue_name(id))?.with_limits(options.limits).json()?;
        let deeper = Codec::with_max_depth(options.limits.max_depth.saturating_add(ENVELOPE_DEPTH));
        let rescued: BTreeMap<Key, Rescued> = deeper.decode(&json).map_err(StoreError::from)?;
        let change = |rescued| -> Result<Change, Fault> {
            let Rescued::Put { kind, chunk } = rescued else { return Ok(Change::Remove) };
            let json = chunk.json().text();
            Ok(match kind.and_then(|name| options.kinds.named(&name)) {
                Some(kind) => Change::Put(kind.decode(options.limits.codec(), json)?, kind.clone()),
                None => Change::Json(json.into()),
            })
        };
        let changes = rescued.into_iter().map(|(key, rescued)| match change(rescued) {
            Ok(change) => Ok((key, change)),
            Err(fault) => Err(Error::in_chunk(&key, fault)),
        });
        Ok((id, changes.collect::<Result<_, _>>()?))
    }

    /// Notes that the pending changes are those of this rescue file.
    pub(crate) fn take_up_rescue(&self, id: SaveId) {
        let rescues = &mut self.committer.lock().rescues;
        (rescues.own, rescues.is_under_repair) = (Some(id), true);
    }
}
