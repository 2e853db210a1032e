//! Rescue files: the changes of a refused commit, kept outside the rotation so they can be repaired.

use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::Disk;
use savestone_record::{Codec, Fault, FaultKind, Opaque};
use savestone_store::pack::Label;
use savestone_store::{Details, Document, Role, SaveFile};
use serde::{Deserialize, Serialize};

use super::{Change, Shared};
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

pub(super) struct Rescues {
    files: BTreeSet<u32>,
    /// The file that holds the changes which are pending now. A later refusal is further on and
    /// replaces it, and a commit that succeeds makes it needless.
    own: Option<u32>,
    /// Whether that file is being repaired. A repair may be wrong, so it never replaces the file.
    is_under_repair: bool,
}

/// The generation that a rescue file's changes follow, which is its title.
pub(crate) fn rescue_base(disk: &dyn Disk, number: u32) -> Result<Option<Generation>, StoreError> {
    Ok(SaveFile::on(disk, &rescue_name(number))?.header().title.parse().ok())
}

impl Rescues {
    pub(super) fn new(files: BTreeSet<u32>) -> Self {
        Self { files, own: None, is_under_repair: false }
    }

    /// The generations that the files' changes follow, which are not pruned.
    pub(super) fn bases(
        &self,
        disk: &dyn Disk,
    ) -> impl Iterator<Item = Result<Generation, StoreError>> {
        self.files.iter().filter_map(move |&number| rescue_base(disk, number).transpose())
    }

    /// The pending changes have been given up, so their rescue file is the only copy.
    pub(super) fn leave(&mut self) {
        (self.own, self.is_under_repair) = (None, false);
    }

    /// The pending changes have been committed.
    pub(super) fn resolve(&mut self, disk: &dyn Disk) {
        if let Some(number) = self.own.filter(|&it| disk.remove(&rescue_name(it)).is_ok()) {
            self.files.remove(&number);
        }
        self.leave();
    }

    /// If `error` is a refusal, writes `changes` to a rescue file and names that in the error.
    pub(super) fn keep(
        &mut self,
        view: &View,
        changes: &BTreeMap<Key, Change>,
        error: Error,
    ) -> Error {
        let Error::Refused { key, fault, .. } = error else { return error };
        if self.is_under_repair {
            return Error::Refused { key, fault, rescue: self.own.map(rescue_name) };
        }
        let next = || self.files.last().map_or(Some(1), |last| last.checked_add(1));
        let number = self.own.or_else(next).filter(|&it| write(view, it, changes).is_ok());
        if let Some(number) = number {
            self.own = Some(number);
            self.files.insert(number);
        }
        Error::Refused { key, fault, rescue: number.map(rescue_name) }
    }
}

fn write(view: &View, number: u32, changes: &BTreeMap<Key, Change>) -> Result<(), StoreError> {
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
    let base = view.generation();
    let sequence = base.map_or(0, Generation::sequence);
    let label = Label {
        role: Role::Rescue,
        sequence,
        kind: None,
        version: None,
        build: &view.options.build,
    };
    let details = Details::titled(base.map(|base| base.to_string()).unwrap_or_default());
    let document = Document::compress(&savestone_record::encode(&rescued)?)?;
    let staged = document.stage(disk, &rescue_name(number), &label, &details)?;
    staged.publish().and_then(|()| disk.sync()).map_err(StoreError::Unwritable)
}

impl Shared {
    /// The newest rescue file's number and changes, decoded and not validated.
    pub(crate) fn read_rescue(&self) -> Result<(u32, Vec<(Key, Change)>), Error> {
        let (options, view) = (&self.options, self.view());
        let number = *self.writer.lock().rescues.files.last().ok_or(StoreError::NotFound)?;
        let base = rescue_base(&*options.disk, number)?;
        if base.is_none() && view.generation().is_some() {
            let message = "the rescued changes start a world, and another has been begun since";
            return Err(StoreError::from(Fault::new(FaultKind::WrongScope, message)).into());
        }
        if let Some(base) = base
            .filter(|&it| ![view.generation(), view.state.manifest.restored].contains(&Some(it)))
        {
            return Err(Error::RescueIsBehind(base));
        }
        let json = SaveFile::on(&*options.disk, &rescue_name(number))?
            .with_limits(options.limits)
            .json()?;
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
        Ok((number, changes.collect::<Result<_, _>>()?))
    }

    /// Notes that the pending changes are those of this rescue file.
    pub(crate) fn take_up_rescue(&self, number: u32) {
        let rescues = &mut self.writer.lock().rescues;
        (rescues.own, rescues.is_under_repair) = (Some(number), true);
    }
}
