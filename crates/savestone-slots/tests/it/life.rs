//! A player's life: launches, two machines and a sync service.

use std::time::{Duration, UNIX_EPOCH};

use savestone_disk::{Disk, SimDisk};

use savestone_slots::{Details, LoadReport, Record, Saved, Slots};

use crate::game::{BetaHero, Hero, files, sorted};

/// How a game saves. Most promises hold for both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    Named,
    Autosave,
}

pub(crate) const WAYS: [Way; 2] = [Way::Named, Way::Autosave];

/// One run of the game.
pub(crate) struct Run {
    pub(crate) disk: SimDisk,
    pub(crate) slots: Slots,
    way: Way,
}

impl Run {
    pub(crate) fn first(way: Way) -> Self {
        Self::on(SimDisk::new(), way)
    }

    pub(crate) fn on(disk: SimDisk, way: Way) -> Self {
        Self { slots: Slots::on(disk.clone()), disk, way }
    }

    /// The next launch on this machine.
    pub(crate) fn relaunch(&self) -> Self {
        Self::on(self.disk.fork(), self.way)
    }

    /// A launch on another machine, which has a copy of the folder.
    pub(crate) fn on_machine(&self, name: &str) -> Self {
        let run = self.relaunch();
        run.disk.set_identity(name);
        run
    }

    pub(crate) fn at_hour(self, hour: u64) -> Self {
        self.disk.set_time(UNIX_EPOCH + Duration::from_secs(hour * 3600));
        self
    }

    pub(crate) fn save<T: Record>(&self, state: &T) -> Saved {
        match self.way {
            Way::Named => self.slots.save("slot", state),
            Way::Autosave => self.slots.autosave("auto", state, &Details::default()),
        }
        .unwrap()
    }

    pub(crate) fn play(self, days: impl IntoIterator<Item = u32>) -> Self {
        days.into_iter().for_each(|day| drop(self.save(&Hero { day })));
        self
    }

    pub(crate) fn resume(&self) -> (u32, LoadReport) {
        let (hero, report) = self.slots.load_latest::<Hero>().unwrap();
        (hero.day, report)
    }

    /// Presses "Continue", which must load `day` with nothing to report.
    #[track_caller]
    pub(crate) fn resumed(self, day: u32) -> Self {
        let (found, report) = self.resume();
        assert_eq!((found, report.recovered, report.forks), (day, None, vec![]), "{:?}", self.way);
        self
    }

    /// The days of the saves that another process can load from any file, in rising order.
    pub(crate) fn days(&self) -> Vec<u32> {
        let slots = Slots::on(self.disk.fork());
        let stored = slots.files().unwrap().into_iter();
        let loaded =
            stored.filter_map(|it| slots.load_from::<BetaHero>(&it.slot, it.standing).ok());
        let mut days = sorted(loaded.map(|(hero, _)| hero.day));
        days.dedup();
        days
    }

    #[track_caller]
    pub(crate) fn assert_keeps(&self, wanted: &[u32]) {
        let days = self.days();
        assert!(
            wanted.iter().all(|it| days.contains(it)),
            "{:?}: {wanted:?} in {days:?}",
            self.way
        );
    }

    /// Takes what `other` has changed since `base`, deletions included. Where both have changed a
    /// file, the other's comes as a conflicted copy.
    pub(crate) fn sync_from(&self, other: &Self, base: &Self) {
        let (base, theirs, ours) = (files(&base.disk), files(&other.disk), files(&self.disk));
        for (name, bytes) in &base {
            if !theirs.contains_key(name) && ours.get(name) == Some(bytes) {
                self.disk.remove(name).unwrap();
            }
        }
        for (name, bytes) in theirs.iter().filter(|(name, it)| base.get(*name) != Some(it)) {
            let is_conflict =
                ours.get(name).is_some_and(|it| it != bytes && Some(it) != base.get(name));
            let name =
                if is_conflict { name.replace(".sav", " (conflict).sav") } else { name.clone() };
            self.disk.put(&name, bytes.clone());
        }
    }
}
