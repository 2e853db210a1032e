//! The sweep's own record of what was saved. It tracks each save's true parent by itself, and
//! trusts Savestone for nothing but stamps.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::ops::Index;

use savestone_record::Digest;

/// The number of a save within one life. The sweep also uses it as the save's title.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Serial(pub(super) usize);

pub(super) struct Entry {
    pub(super) parent: Option<Serial>,
    /// The first save of its playthrough.
    pub(super) game: Serial,
    pub(super) depth: usize,
    pub(super) machine: usize,
    pub(super) build: u32,
    /// The digest of the saved state, which is known once the save has been seen whole.
    pub(super) digest: Option<Digest>,
    /// The other sides of forks that were reported to this save's play or an earlier one.
    pub(super) turned_from: BTreeSet<Serial>,
    /// Whether the save is allowed to be missing at the end of the life.
    pub(super) is_excused: bool,
}

#[derive(Default)]
pub(super) struct Record {
    entries: Vec<Entry>,
    /// For each playthrough, the last save of a game that was loaded while a fork was present. Any
    /// fork among the saves up to that one may have been acknowledged.
    last_acknowledging: BTreeMap<Serial, Serial>,
}

/// Where a running game stands.
#[derive(Clone, Default)]
pub(super) struct Position {
    pub(super) parent: Option<Serial>,
    pub(super) loaded_from: Option<Serial>,
    pub(super) reported: BTreeSet<Serial>,
    /// Whether the next save acknowledges a fork, reported or not.
    pub(super) is_beside_a_fork: bool,
}

impl Record {
    pub(super) fn next_serial(&self) -> Serial {
        Serial(self.entries.len())
    }

    pub(super) fn serials(&self) -> impl Iterator<Item = Serial> + use<> {
        (0..self.entries.len()).map(Serial)
    }

    /// Records a save that is about to be made from `position`. Until it succeeds, it is allowed to
    /// be missing.
    pub(super) fn add(&mut self, position: &Position, machine: usize, build: u32) -> Serial {
        let (serial, parent) = (self.next_serial(), position.parent.map(|it| &self[it]));
        let inherited = parent.iter().flat_map(|it| &it.turned_from);
        let entry = Entry {
            parent: position.parent,
            game: parent.map_or(serial, |it| it.game),
            depth: parent.map_or(0, |it| it.depth + 1),
            machine,
            build,
            digest: None,
            turned_from: inherited.chain(&position.reported).copied().collect(),
            is_excused: true,
        };
        if position.is_beside_a_fork || !position.reported.is_empty() {
            self.last_acknowledging.insert(entry.game, serial);
        }
        self.entries.push(entry);
        serial
    }

    pub(super) fn entry(&mut self, serial: Serial) -> &mut Entry {
        &mut self.entries[serial.0]
    }

    pub(super) fn titled(&self, title: &str) -> Option<Serial> {
        title.strip_prefix("save ")?.parse().ok().map(Serial).filter(|it| *it < self.next_serial())
    }

    /// `save`, its parent, and so on.
    pub(super) fn line(&self, save: Serial) -> impl Iterator<Item = Serial> {
        std::iter::successors(Some(save), |it| self[*it].parent)
    }

    pub(super) fn descends_from(&self, save: Serial, ancestor: Serial) -> bool {
        self.line(save).skip(1).any(|it| it == ancestor)
    }

    /// Whether `new` may replace `old`. It may if `old` is its ancestor, or if the machine that
    /// made `old` abandoned it by a reload on the way to `new`.
    pub(super) fn supersedes(&self, new: Serial, old: Serial) -> bool {
        new != old
            && self[new].game == self[old].game
            && self.line(new).any(|it| it >= old && self[it].machine == self[old].machine)
    }

    pub(super) fn is_fork(&self, one: Serial, other: Serial) -> bool {
        self[one].game == self[other].game
            && self[one].machine != self[other].machine
            && !self.supersedes(one, other)
            && !self.supersedes(other, one)
    }

    /// Whether `save` goes on from a reported fork, and another machine's `other` is on the side that
    /// it left. The two are then a fork even where `save` would otherwise supersede `other`.
    pub(super) fn has_turned_from(&self, save: Serial, other: Serial) -> bool {
        self[save].machine != self[other].machine
            && !self.descends_from(save, other)
            && self[save].turned_from.iter().any(|side| self.line(*side).any(|it| it == other))
    }

    /// Whether the two are a fork that no save can have acknowledged yet.
    pub(super) fn is_new_fork(&self, one: Serial, other: Serial) -> bool {
        let acknowledging = self.last_acknowledging.get(&self[one].game);
        self.is_fork(one, other) && acknowledging.is_none_or(|last| one.min(other) > *last)
    }

    pub(super) fn has_acknowledged_a_fork(&self, game: Serial) -> bool {
        self.last_acknowledging.contains_key(&game)
    }

    /// Whether only one machine has saved in this playthrough.
    pub(super) fn is_on_one_machine(&self, game: Serial) -> bool {
        self.entries.iter().all(|it| it.game != game || it.machine == self[game].machine)
    }
}

impl Index<Serial> for Record {
    type Output = Entry;

    fn index(&self, serial: Serial) -> &Entry {
        &self.entries[serial.0]
    }
}

impl Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "save {}", self.0)
    }
}
