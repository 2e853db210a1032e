//! Rescue files: the changes of a refused commit, kept outside the rotation so they can be
//! repaired.

use std::collections::BTreeMap;

use savestone_disk::Disk;
use savestone_record::{Codec, Fault, FaultKind, Opaque};
use savestone_store::pack::FullLabel;
use savestone_store::{Details, Document, Lineage, Payload, Role, SaveFile, SaveId, Spelling};
use serde::{Deserialize, Serialize};

use super::{Change, InPlace, Shared};
use crate::scan::Listing;
use crate::stored::rescue_name;
use crate::{Error, Generation, Key, Options, StoreError, View};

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
    /// The file that holds the changes which are pending now. A later refusal holds more progress
    /// and replaces it, and a commit that succeeds makes it needless.
    own: Option<SaveId>,
    /// Whether that file is being repaired. A repair may be wrong, so it never replaces the file.
    is_under_repair: bool,
}

/// The generation that a rescue file's changes follow, which is its title.
fn rescue_base(disk: &dyn Disk, id: SaveId) -> Result<Option<Generation>, StoreError> {
    Ok(SaveFile::on(disk, &rescue_name(id))?.header().title.parse().ok())
}

impl Rescues {
    /// The generations that the rescue files' changes follow, which must not be pruned. It fails if
    /// a rescue file cannot be read now, and the caller then prunes nothing.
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

    /// Stops using the rescue file, and leaves it in the folder. If the pending changes have been
    /// discarded, it is their only copy.
    pub(super) fn leave(&mut self) {
        (self.own, self.is_under_repair) = (None, false);
    }

    /// Removes the rescue file, since the pending changes have been committed.
    pub(super) fn resolve(&mut self, disk: &dyn Disk) {
        if let Some(id) = self.own {
            disk.remove(&rescue_name(id)).ok();
        }
        self.leave();
    }
}

impl InPlace {
    /// Keeps `changes` in a rescue file, and gives that file's name.
    pub(super) fn rescue(
        &mut self,
        view: &View,
        changes: &BTreeMap<Key, Change>,
    ) -> Option<String> {
        let (rescues, disk) = (&mut self.rescues, &*view.options.disk);
        if rescues.is_under_repair {
            return rescues.own.map(rescue_name);
        }
        let highest_stamp = Listing::of(disk).ok()?.rescues.last().map_or(0, |last| last.stamp);
        let lineage = self.history.ancestry.next(self.writer, highest_stamp, disk.now());
        let id = rescues.own.unwrap_or(lineage.id);
        write(view, id, lineage, changes).ok()?;
        rescues.own = Some(id);
        Some(rescue_name(id))
    }
}

fn write(
    view: &View,
    id: SaveId,
    lineage: Lineage,
    changes: &BTreeMap<Key, Change>,
) -> Result<(), StoreError> {
    let disk = &*view.options.disk;
    let label =
        FullLabel { build: view.options.build.clone(), ..FullLabel::new(Role::Rescue, lineage) };
    let details =
        Details::titled(view.generation().map(|base| base.to_string()).unwrap_or_default());
    let document = Document::compress(&to_json(&view.options, changes)?)?;
    let staged = document.stage(disk, &rescue_name(id), &label, &details)?;
    staged.publish().and_then(|()| disk.sync()).map_err(StoreError::unwritable)
}

/// The body of a rescue file.
pub(super) fn to_json(options: &Options, changes: &BTreeMap<Key, Change>) -> Result<String, Fault> {
    let mut rescued = BTreeMap::new();
    for (key, change) in changes {
        let (kind, json) = match change {
            Change::Put(value, kind) => {
                let codec = options.limits.chunk_codec();
                let json = kind.encode(codec, Spelling::Json, value)?.into_json(codec)?;
                (Some(kind.name().to_owned()), json)
            }
            Change::Json(json) => (None, json.to_string()),
            Change::Upgrade(_) => continue,
            Change::Remove => {
                rescued.insert(key, Rescued::Remove);
                continue;
            }
        };
        rescued.insert(key, Rescued::Put { kind, chunk: Opaque::parse(&json)? });
    }
    savestone_record::encode(&rescued)
}

/// The changes in the body of a rescue file, decoded and not validated.
pub(crate) fn parse(options: &Options, json: &str) -> Result<Vec<(Key, Change)>, Error> {
    let deeper = Codec::with_max_depth(options.limits.max_depth.saturating_add(ENVELOPE_DEPTH));
    let rescued: BTreeMap<Key, Rescued> = deeper.decode(json).map_err(StoreError::from)?;
    let change = |rescued| -> Result<Change, Fault> {
        let Rescued::Put { kind, chunk } = rescued else { return Ok(Change::Remove) };
        let json = chunk.json().text();
        Ok(match kind.and_then(|name| options.kinds.named(&name)) {
            Some(kind) => Change::Put(
                kind.decode(options.limits.chunk_codec(), &Payload::Json(json.into()))?,
                kind.clone(),
            ),
            None => Change::Json(json.into()),
        })
    };
    let changes = rescued.into_iter().map(|(key, rescued)| match change(rescued) {
        Ok(change) => Ok((key, change)),
        Err(fault) => Err(Error::in_chunk(&key, fault)),
    });
    changes.collect()
}

impl Shared {
    /// The rescue files, newest first.
    pub(crate) fn rescues(&self) -> Result<Vec<SaveId>, Error> {
        self.check_in_place()?;
        Ok(Listing::of(&*self.options.disk)?.rescues.into_iter().rev().collect())
    }

    /// The id and the changes of the newest rescue file that is intact and follows the open
    /// generation. If there is none, the error is that of the newest.
    pub(crate) fn read_rescue(&self) -> Result<(SaveId, Vec<(Key, Change)>), Error> {
        let mut first_error = None;
        for id in self.rescues()? {
            match self.rescued_json(id) {
                Ok(json) => return Ok((id, parse(&self.options, &json)?)),
                Err(
                    error @ (Error::RescueIsBehind(_)
                    | Error::Store(StoreError::Damaged(_) | StoreError::WrongWorld(_))),
                ) => {
                    // If an earlier error was only that a file is damaged, this one takes its
                    // place.
                    first_error.take_if(|it| matches!(it, Error::Store(StoreError::Damaged(_))));
                    first_error.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
        }
        Err(first_error.unwrap_or(StoreError::NotFound.into()))
    }

    fn rescued_json(&self, id: SaveId) -> Result<String, Error> {
        let (disk, view) = (&*self.options.disk, self.view());
        let json = SaveFile::on(disk, &rescue_name(id))?.with_limits(self.options.limits).json()?;
        match rescue_base(disk, id)? {
            None if view.generation().is_some() => {
                let message = "the rescued changes start a world, and another has been begun since";
                Err(StoreError::from(Fault::new(FaultKind::WrongScope, message)).into())
            }
            Some(base)
                if ![view.generation(), view.state.manifest.restored].contains(&Some(base)) =>
            {
                Err(Error::RescueIsBehind(base))
            }
            _ => Ok(json),
        }
    }

    /// Notes that the pending changes are those of this rescue file.
    pub(crate) fn take_up_rescue(&self, id: SaveId) -> Result<(), Error> {
        let mut committer = self.committer.lock();
        committer.in_place()?.rescues = Rescues { own: Some(id), is_under_repair: true };
        Ok(())
    }
}
