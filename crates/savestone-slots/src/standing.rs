//! The files that a slot can have, and their names.

use std::fmt::{self, Display};

use savestone_store::__private::short_hash;

use crate::SaveId;

/// What a file is to its slot. [`history`](crate::Slots::history) gives each file's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Standing {
    /// The latest save.
    Current,
    /// The valid save before it.
    Backup,
    /// The last save at a root version, or in a file format, that the slot has since left.
    LastOfVersion(u32),
    /// Any other save that is kept: another playthrough's, the other side of a fork, the deepest,
    /// or the one that the game was loaded from.
    Earlier(SaveId),
    /// What was the latest save when the game stopped in the middle of replacing it.
    Replaced(SaveId),
    /// A state that was refused. The number only tells such files apart.
    Rescue(u32),
    /// A damaged or foreign file that a save would otherwise have replaced. The number only tells
    /// such files apart.
    SetAside(u32),
}

impl Standing {
    /// Whether the file can stand in when the current one is damaged.
    pub fn is_fallback(self) -> bool {
        !matches!(self, Self::Current | Self::Rescue(_) | Self::SetAside(_))
    }
}

impl Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Backup => f.write_str("the backup"),
            Self::LastOfVersion(version) => write!(f, "the last save of version {version}"),
            Self::Current | Self::Earlier(_) | Self::Replaced(_) => f.write_str("an earlier save"),
            Self::Rescue(_) => f.write_str("a rescue file"),
            Self::SetAside(_) => f.write_str("a file that was set aside"),
        }
    }
}

/// What follows `<slot>.sav` in a file's name. Every suffix that Savestone makes up depends on a
/// save's id, so two machines never give different files the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    /// Nothing.
    Current,
    /// `.bak`
    Backup,
    /// `<anything>.bak`: a sync service's conflict copy of the backup, a player's copy, or a file
    /// that a rename has moved out of the way. It may be the only copy of another machine's save,
    /// and is never removed by a save. The number only tells such files apart.
    BackupCopy(u32),
    /// `.v<root version>-<its id>`
    Earlier { version: u32, id: SaveId },
    /// `.v<root version>`: a save in format 1, under a name that Savestone 0.1.0 looks for.
    Format1 { version: u32 },
    /// `.replaced-<id of the save that replaces it>`. This name is what tells an interrupted save
    /// from one that the player has deleted.
    Replaced(SaveId),
    /// `.rescue-<number>`
    Rescue(u32),
    /// `.aside-<number>`
    SetAside(u32),
}

impl Suffix {
    pub(crate) fn file_name(self, slot: &str) -> String {
        match self {
            Self::Current => format!("{slot}.sav"),
            Self::Backup => format!("{slot}.sav.bak"),
            Self::BackupCopy(number) => format!("{slot}.sav ({number}).bak"),
            Self::Earlier { version, id } => format!("{slot}.sav.v{version}-{id}"),
            Self::Format1 { version } => format!("{slot}.sav.v{version}"),
            Self::Replaced(id) => format!("{slot}.sav.replaced-{id}"),
            Self::Rescue(number) => format!("{slot}.sav.rescue-{number}"),
            Self::SetAside(number) => format!("{slot}.sav.aside-{number}"),
        }
    }

    /// The inverse of [`Self::file_name`]. Any other file is not ours.
    pub(crate) fn parse(file_name: &str) -> Option<(&str, Self)> {
        let (slot, suffix) = file_name.rsplit_once(".sav")?;
        let number = |text: &str| text.parse().ok().filter(|it: &u32| it.to_string() == text);
        let suffix = match suffix.split_once('-') {
            None if suffix.is_empty() => Self::Current,
            None if suffix == ".bak" => Self::Backup,
            _ if suffix.ends_with(".bak") => {
                Self::BackupCopy(u32::from_be_bytes(short_hash(suffix.as_bytes())))
            }
            None => Self::Format1 { version: number(suffix.strip_prefix(".v")?)? },
            Some((".replaced", id)) => Self::Replaced(id.parse().ok()?),
            Some((".rescue", digits)) => Self::Rescue(number(digits)?),
            Some((".aside", digits)) => Self::SetAside(number(digits)?),
            Some((version, id)) => Self::Earlier {
                version: number(version.strip_prefix(".v")?)?,
                id: id.parse().ok()?,
            },
        };
        // A hidden file is not ours, such as the `._name.sav` in which macOS keeps a file's
        // attributes.
        (!slot.is_empty() && !slot.starts_with('.')).then_some((slot, suffix))
    }

    /// The save's id that the name holds.
    pub(crate) fn id(self) -> Option<SaveId> {
        match self {
            Self::Earlier { id, .. } | Self::Replaced(id) => Some(id),
            _ => None,
        }
    }

    /// Whether the file holds a save of the slot, as opposed to a refused or unknown one.
    pub(crate) fn is_save(self) -> bool {
        !matches!(self, Self::Rescue(_) | Self::SetAside(_))
    }

    pub(crate) fn is_fallback(self) -> bool {
        self.is_save() && self != Self::Current
    }
}

/// The number under which the save `id` keeps the file `name` as a rescue, or sets it aside.
pub(crate) fn made_up_number(id: SaveId, name: &str) -> u32 {
    u32::from_be_bytes(short_hash(format!("{id} {name}").as_bytes()))
}
