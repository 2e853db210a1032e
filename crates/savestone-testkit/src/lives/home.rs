//! One player's machines, their clocks and their sync service, and the story so far.

use std::fmt::Display;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use savestone_disk::{SimDisk, Trouble};

use super::cloud::{Cloud, Deletions, Files, files_of, replace_all};
use super::{Lived, Rule, require};
use crate::Outcome;

const MACHINES: [&str; 4] = ["desktop", "laptop", "handheld", "office"];
const START: Duration = Duration::from_secs(1_800_000_000);
const TIME_PER_EVENT: Duration = Duration::from_secs(60);
/// Enough for a conflict copy to reach every machine.
const ROUNDS_OF_A_FULL_SYNC: usize = 3;
/// Files of another program's, which every machine starts with.
const FOREIGN_FILES: [&str; 3] = ["notes.txt", "tool.sav", "9.gen"];

pub(super) struct Home {
    pub(super) random: Rng,
    pub(super) machines: Vec<Machine>,
    pub(super) cloud: Cloud,
    pub(super) story: Vec<String>,
    pub(super) lived: Lived,
    /// Whether a sync has undone deletions, which can put an old file beside its newer backup.
    pub(super) has_brought_files_back: bool,
    left_out: Option<Rule>,
}

pub(super) struct Machine {
    pub(super) disk: SimDisk,
    /// The version of the game that is installed: 1 or 2.
    pub(super) build: u32,
    /// What it last had in common with the cloud.
    common: Files,
    clock: Duration,
}

impl Home {
    pub(super) fn new(seed: u64, left_out: Option<Rule>) -> Self {
        let mut random = Rng::with_seed(seed);
        let machine = |name: &&str| {
            let disk = SimDisk::new();
            disk.set_identity(name);
            FOREIGN_FILES.iter().for_each(|name| disk.put(name, "another program's"));
            Machine { disk, build: 1, common: Files::new(), clock: START }
        };
        let machines = MACHINES[..random.usize(1..=MACHINES.len())].iter().map(machine).collect();
        let lived = Lived { lives: 1, ..Lived::default() };
        Self {
            random,
            machines,
            cloud: Cloud::default(),
            story: Vec::new(),
            lived,
            has_brought_files_back: false,
            left_out,
        }
    }

    /// Picks the events of this life, and their weights. Each life leaves some kinds of event out
    /// and favours others. If every event were equally common, no story would go deep into any one
    /// situation.
    pub(super) fn events<Event: Copy>(&mut self, usual: &[(Event, usize)]) -> Vec<(usize, Event)> {
        let mut bag = Vec::new();
        for &(event, weight) in usual {
            bag.extend(std::iter::repeat_n(event, weight * [0, 1, 1, 4][self.random.usize(..4)]));
        }
        bag.extend(usual.first().map(|(event, _)| *event));
        let (mut machine, restlessness) = (0, self.random.u8(2..12));
        let next = |_| {
            if self.random.u8(..restlessness) == 0 {
                machine = self.random.usize(..self.machines.len());
            }
            (machine, bag[self.random.usize(..bag.len())])
        };
        (0..60).map(next).collect()
    }

    pub(super) fn tell(&mut self, machine: usize, event: impl Display) {
        self.story.push(format!("the {} {event}", MACHINES[machine]));
    }

    pub(super) fn disk(&self, machine: usize) -> SimDisk {
        self.machines[machine].disk.clone()
    }

    pub(super) fn pass_time(&mut self) {
        for machine in &mut self.machines {
            machine.clock += TIME_PER_EVENT;
            machine.disk.set_time(UNIX_EPOCH + machine.clock);
        }
    }

    pub(super) fn pass_a_month(&mut self) {
        self.story.push("a month passes".to_owned());
        self.machines.iter_mut().for_each(|it| it.clock += Duration::from_hours(31 * 24));
        self.pass_time();
    }

    pub(super) fn set_clock_back(&mut self, machine: usize) {
        let hours = self.random.u64(1..1000);
        self.machines[machine].clock -= Duration::from_secs(hours * 3600);
        self.tell(machine, format_args!("has its clock set back by {hours} hours"));
    }

    pub(super) fn switch_build(&mut self, machine: usize) {
        let build = 3 - self.machines[machine].build;
        self.machines[machine].build = build;
        self.tell(machine, format_args!("installs version {build}"));
    }

    /// Starts another process, which remembers nothing.
    pub(super) fn launch(&mut self, machine: usize) {
        let disk = self.machines[machine].disk.fork();
        self.left_out.into_iter().for_each(|rule| rule.leave_out(&disk));
        self.machines[machine].disk = disk;
    }

    /// Makes the disk fail for good, within about `operations`.
    pub(super) fn begin_crash(&mut self, machine: usize, operations: usize) {
        let operation = self.random.usize(..operations);
        self.machines[machine].disk.inject(Trouble::FailFrom { operation });
        self.lived.crashes += 1;
    }

    /// Leaves the disk as a kill or a power cut would.
    pub(super) fn end_crash(&mut self, machine: usize) {
        let disk = &mut self.machines[machine].disk;
        let is_power_cut = self.random.bool();
        *disk = if is_power_cut { disk.crash(self.random.u64(..)) } else { disk.fork() };
        self.tell(
            machine,
            if is_power_cut { "loses power meanwhile" } else { "is killed meanwhile" },
        );
    }

    /// Syncs one machine: wholly, in part, or without deletions.
    pub(super) fn sync(&mut self, machine: usize) -> Outcome {
        let (deletions, percent, how) = match self.random.u8(..6) {
            0 => (Deletions::Undone, 100, "syncs, and deleted files come back"),
            1 | 2 => (Deletions::Carried, self.random.u8(20..90), "syncs in part"),
            _ => (Deletions::Carried, 100, "syncs"),
        };
        self.tell(machine, how);
        self.has_brought_files_back |= deletions == Deletions::Undone;
        let Machine { disk, common, .. } = &mut self.machines[machine];
        self.cloud.sync(disk, common, deletions, || self.random.u8(..100) < percent)
    }

    pub(super) fn sync_all(&mut self) -> Outcome {
        self.story.push("all machines sync".to_owned());
        for _ in 0..ROUNDS_OF_A_FULL_SYNC {
            for Machine { disk, common, .. } in &mut self.machines {
                self.cloud.sync(disk, common, Deletions::Carried, || true)?;
            }
        }
        let files = &self.cloud.files;
        require!(
            self.machines.iter().all(|it| files_of(&it.disk) == *files),
            "The sync does not end."
        );
        let lost = FOREIGN_FILES.iter().find(|name| !files.contains_key(**name));
        require!(lost.is_none(), "{lost:?} is another program's, and is gone.");
        Ok(())
    }

    /// Plays a conflict in which the player keeps this machine's side, so every machine gets this
    /// machine's files.
    pub(super) fn keep_only(&mut self, machine: usize) -> Outcome {
        self.tell(machine, "is picked as the one side to keep");
        self.cloud.files = files_of(&self.machines[machine].disk);
        for Machine { disk, common, .. } in &mut self.machines {
            replace_all(disk, &self.cloud.files)?;
            common.clone_from(&self.cloud.files);
        }
        Ok(())
    }
}
