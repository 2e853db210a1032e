//! A sync service, which works file by file against what each machine last had in common with it.

use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::{Disk, SimDisk};
use savestone_store::__private::LOCK_FILE;

use crate::Outcome;

pub(super) type Files = BTreeMap<String, Vec<u8>>;

#[derive(Default)]
pub(super) struct Cloud {
    pub(super) files: Files,
    conflicts: u32,
}

/// Whether a sync carries a deletion over, or brings the file back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deletions {
    Carried,
    Undone,
}

impl Cloud {
    /// Syncs the files of `disk` for which `is_reached` says so. `common` is what the two last had
    /// in common.
    pub(super) fn sync(
        &mut self,
        disk: &SimDisk,
        common: &mut Files,
        deletions: Deletions,
        mut is_reached: impl FnMut() -> bool,
    ) -> Outcome {
        let local = files_of(disk);
        let names: BTreeSet<_> =
            local.keys().chain(self.files.keys()).chain(common.keys()).cloned().collect();
        for name in names.into_iter().filter(|_| is_reached()) {
            let (mine, theirs, last) = (local.get(&name), self.files.get(&name), common.get(&name));
            let merged = match (mine, theirs) {
                _ if mine == theirs => mine,
                // A change wins over a deletion.
                (Some(only), None) | (None, Some(only)) => {
                    Some(only).filter(|_| last != Some(only) || deletions == Deletions::Undone)
                }
                _ if mine == last => theirs,
                _ if theirs == last => mine,
                _ => {
                    self.conflicts += 1;
                    disk.put(
                        &conflict_name(&name, self.conflicts),
                        mine.cloned().unwrap_or_default(),
                    );
                    theirs
                }
            };
            match merged.cloned() {
                Some(bytes) => {
                    if mine != Some(&bytes) {
                        disk.put(&name, bytes.clone());
                    }
                    common.insert(name.clone(), bytes.clone());
                    self.files.insert(name, bytes);
                }
                None => {
                    mine.map(|_| disk.remove(&name)).transpose()?;
                    common.remove(&name);
                    self.files.remove(&name);
                }
            }
        }
        Ok(disk.sync()?)
    }
}

pub(super) fn files_of(disk: &SimDisk) -> Files {
    let mut files = disk.files();
    files.remove(LOCK_FILE);
    files
}

/// Makes `disk` hold `files` and no others.
pub(super) fn replace_all(disk: &SimDisk, files: &Files) -> Outcome {
    files_of(disk).keys().try_for_each(|name| disk.remove(name))?;
    files.iter().for_each(|(name, bytes)| disk.put(name, bytes.clone()));
    Ok(disk.sync()?)
}

/// Services put their remark before the last extension.
fn conflict_name(name: &str, number: u32) -> String {
    match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem} (conflict {number}).{extension}"),
        None => format!("{name} (conflict {number})"),
    }
}
