//! Counts the simulated disk's operations, and decides which of them go wrong.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};

/// A way for a [`SimDisk`](crate::SimDisk) to misbehave. Operations and syncs are counted from 0,
/// starting when the trouble is injected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Trouble {
    /// This one operation fails, and has no effect.
    FailOnce { operation: usize },
    /// This operation and all later ones fail, and have no effect.
    FailFrom { operation: usize },
    /// A write stops with [`ErrorKind::StorageFull`] once all files together take this much.
    Full { capacity_bytes: u64 },
    /// The same, but the write seems to succeed and the file's sync fails.
    FullAtSync { capacity_bytes: u64 },
    /// The file is listed and opens but cannot be read, like a cloud placeholder when offline.
    Unreadable { name: String },
    /// A virus scanner holds the file: this many attempts to rename, replace or remove it fail.
    Held { name: String, attempts: usize },
    /// Another program has the file to itself: this many attempts to open it fail.
    InUse { name: String, attempts: usize },
    /// This sync, of a file or of the folder, reports success and does nothing.
    SkipSync { sync: usize },
}

/// One step of a [`SimDisk`](crate::SimDisk), with the names that it concerns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// The first step of `create`: the empty file appears.
    Create(String),
    /// The second step of `create`, and the only one of `write_hint`.
    Write(String),
    /// The last step of `create`.
    SyncFile(String),
    /// A file is opened.
    Open(String),
    /// A range is read from the file that was opened under this name.
    Read(String),
    /// The folder is listed.
    List,
    /// The first name is changed to the second.
    Rename(String, String),
    /// The file with the first name gets the second too.
    HardLink(String, String),
    /// A file is removed.
    Remove(String),
    /// The folder's entries are made durable.
    SyncFolder,
    /// A lock is asked for.
    Lock(String),
}

/// How much work a [`SimDisk`](crate::SimDisk) has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Operations of any kind, failed ones included.
    pub operations: usize,
    /// Syncs of a file or of the folder that reported success.
    pub syncs: usize,
    /// Bytes written.
    pub bytes_written: u64,
    /// Bytes read.
    pub bytes_read: u64,
}

#[derive(Default)]
pub(super) struct Monitor {
    pub(super) log: Vec<Operation>,
    pub(super) counters: Counters,
    /// The injected troubles, with their operations and syncs renumbered to count from the disk's
    /// start.
    troubles: Vec<Trouble>,
}

impl Monitor {
    pub(super) fn inject(&mut self, mut trouble: Trouble) {
        match &mut trouble {
            Trouble::FailOnce { operation } | Trouble::FailFrom { operation } => {
                *operation = operation.saturating_add(self.counters.operations);
            }
            Trouble::SkipSync { sync } => *sync = sync.saturating_add(self.counters.syncs),
            _ => {}
        }
        self.troubles.push(trouble);
    }

    pub(super) fn heal(&mut self) {
        self.troubles.clear();
    }

    /// Logs `next`, and says whether it may go ahead.
    pub(super) fn begin(&mut self, next: Operation) -> io::Result<()> {
        let number = self.counters.operations;
        let refusal = self.troubles.iter_mut().find_map(|trouble| trouble.refuse(number, &next));
        self.counters.operations += 1;
        self.log.push(next);
        refusal.map_or(Ok(()), Err)
    }

    /// Cuts `bytes` down to what fits beside `used_bytes`.
    pub(super) fn write(&mut self, bytes: &mut Vec<u8>, used_bytes: u64) -> io::Result<()> {
        let wanted = bytes.len();
        for trouble in &self.troubles {
            if let Trouble::Full { capacity_bytes } = trouble {
                let room = capacity_bytes.saturating_sub(used_bytes);
                bytes.truncate(usize::try_from(room).unwrap_or(usize::MAX));
            }
        }
        self.counters.bytes_written += bytes.len() as u64;
        if bytes.len() < wanted { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    /// Finds room at the last moment, as a file system with delayed allocation does.
    pub(super) fn allocate(&self, total_bytes: u64) -> io::Result<()> {
        let is_full = self.troubles.iter().any(|trouble| {
            matches!(trouble, Trouble::FullAtSync { capacity_bytes } if total_bytes > *capacity_bytes)
        });
        if is_full { Err(ErrorKind::StorageFull.into()) } else { Ok(()) }
    }

    pub(super) fn sync_takes_effect(&mut self) -> bool {
        let sync = self.counters.syncs;
        self.counters.syncs += 1;
        !self.troubles.contains(&Trouble::SkipSync { sync })
    }
}

impl Trouble {
    fn refuse(&mut self, number: usize, next: &Operation) -> Option<io::Error> {
        let failure = || Some(io::Error::other("simulated I/O error"));
        match (self, next) {
            (Self::FailOnce { operation }, _) if number == *operation => failure(),
            (Self::FailFrom { operation }, _) if number >= *operation => failure(),
            (Self::Unreadable { name }, Operation::Read(read)) if name == read => failure(),
            (Self::Held { name, attempts }, Operation::Rename(..) | Operation::Remove(_))
                if next.names().any(|touched| touched == name) =>
            {
                *attempts = attempts.checked_sub(1)?;
                Some(ErrorKind::ResourceBusy.into())
            }
            (Self::InUse { name, attempts }, Operation::Open(opened)) if name == opened => {
                *attempts = attempts.checked_sub(1)?;
                Some(ErrorKind::ResourceBusy.into())
            }
            _ => None,
        }
    }
}

impl Operation {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.words().1.into_iter().flatten().map(String::as_str)
    }

    fn words(&self) -> (&'static str, [Option<&String>; 2]) {
        match self {
            Self::Create(name) => ("create", [Some(name), None]),
            Self::Write(name) => ("write", [Some(name), None]),
            Self::SyncFile(name) => ("sync", [Some(name), None]),
            Self::Open(name) => ("open", [Some(name), None]),
            Self::Read(name) => ("read", [Some(name), None]),
            Self::List => ("list", [None, None]),
            Self::Rename(from, to) => ("rename", [Some(from), Some(to)]),
            Self::HardLink(from, to) => ("link", [Some(from), Some(to)]),
            Self::Remove(name) => ("remove", [Some(name), None]),
            Self::SyncFolder => ("sync the folder", [None, None]),
            Self::Lock(name) => ("lock", [Some(name), None]),
        }
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().0)?;
        self.names().try_for_each(|name| write!(f, " {name}"))
    }
}
