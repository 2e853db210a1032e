//! Which of a folder's world files this process is reading.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use savestone_disk::{Disk, DiskFile};

use super::WorldFile;

/// How many world files may be open at once. This leaves the game more than half of the 256 that
/// macOS lets a process have open.
const MAX_HANDLES: usize = 116;

/// The files that worlds and views of this process have open in one folder, by name. It lives in
/// the disk's `Memory`.
#[derive(Debug, Default)]
pub struct FilesInUse(Mutex<HashMap<String, Vec<Weak<WorldFile>>>>);

impl FilesInUse {
    /// Notes that `file` is open as `name`. If a handle to it is open already, that one is given
    /// back instead, so that views of one world take no more handles than the world does.
    pub fn share(&self, name: String, file: Arc<WorldFile>) -> Arc<WorldFile> {
        let mut by_name = self.0.lock();
        let known = by_name.entry(name).or_default();
        known.retain(|it| it.strong_count() > 0);
        let can_serve = |it: &Arc<WorldFile>| {
            Arc::ptr_eq(it, &file) || (it.len() == file.len() && it.is_open() && file.is_open())
        };
        known.iter().filter_map(Weak::upgrade).find(can_serve).unwrap_or_else(|| {
            known.push(Arc::downgrade(&file));
            file
        })
    }

    /// Whether some world or view has the file `name`.
    pub fn contains(&self, name: &str) -> bool {
        self.any(name, |_| true)
    }

    /// Whether some view has given up its handle to the file `name`, and needs it to stay.
    pub fn needs_on_disk(&self, name: &str) -> bool {
        self.any(name, |file| file.is_closed())
    }

    /// If too many files are open, closes those that `can_stay_on_disk`, given their names. Views
    /// of earlier generations then open them for each read.
    pub fn save_handles(&self, disk: &Arc<dyn Disk>, can_stay_on_disk: impl Fn(&str) -> bool) {
        self.tidy();
        let by_name = self.0.lock();
        if by_name.values().map(Vec::len).sum::<usize>() <= MAX_HANDLES {
            return;
        }
        let all = by_name.iter().flat_map(|(name, files)| {
            files.iter().filter_map(Weak::upgrade).map(move |file| (name, file))
        });
        let open: Vec<_> = all.filter(|(_, file)| file.is_open()).collect();
        let handles: HashSet<_> = open.iter().map(|(_, file)| Arc::as_ptr(file)).collect();
        if handles.len() > MAX_HANDLES {
            let closable = open.iter().filter(|(name, _)| can_stay_on_disk(name));
            closable.for_each(|(name, file)| file.close(disk, (*name).clone()));
        }
    }

    /// Forgets the names that nothing has open any more.
    pub fn tidy(&self) {
        self.0.lock().retain(|_, files| files.iter().any(|it| it.strong_count() > 0));
    }

    fn any(&self, name: &str, test: impl Fn(&WorldFile) -> bool) -> bool {
        let files = self.0.lock().get(name).cloned().unwrap_or_default();
        files.iter().filter_map(Weak::upgrade).any(|file| test(&file))
    }
}
