//! A life whose game is one world, saved in place.

mod checks;
pub(super) mod diary;

use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::SimDisk;
use savestone_region::{Committed, Error, Generation, OpenReport, Options, StoreError, World};

use super::cloud::{Files, files_of};
use super::home::Home;
use super::record::{Position, Record, Serial};
use super::require;
use crate::{Outcome, WorldGame};

/// About how many steps of the disk a commit takes.
const OPERATIONS_PER_COMMIT: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Commit,
    Relaunch,
    Settle,
    PickTheOtherSide,
    RollBack,
    Compact,
    SwitchBuild,
    Paste,
    ClockBack,
    Crash,
    Sync,
    SyncAll,
    KeepOneSide,
}

/// How often each event happens, in a life that neither favours it nor leaves it out.
const EVENTS: [(Event, usize); 13] = [
    (Event::Commit, 40),
    (Event::Relaunch, 12),
    (Event::Settle, 4),
    (Event::PickTheOtherSide, 4),
    (Event::RollBack, 2),
    (Event::Compact, 1),
    (Event::SwitchBuild, 2),
    (Event::Paste, 2),
    (Event::ClockBack, 2),
    (Event::Crash, 5),
    (Event::Sync, 16),
    (Event::SyncAll, 4),
    (Event::KeepOneSide, 1),
];

struct Life<'h, G> {
    home: &'h mut Home,
    record: Record,
    serials: BTreeMap<Generation, Serial>,
    running: Vec<Option<Running<G>>>,
    /// Which machine made each of the world's files.
    makers: BTreeMap<String, usize>,
    /// A copy of the folder that the player will paste back.
    backup: Option<Files>,
    /// How often the player has pasted a backup, or the game has left a line for another. Each time
    /// may leave one more line of generations to keep.
    turnings: usize,
}

struct Running<G> {
    game: G,
    position: Position,
}

pub(super) fn live<G: WorldGame>(home: &mut Home) -> Outcome {
    let (events, running) = (home.events(&EVENTS), home.machines.iter().map(|_| None).collect());
    let (record, serials, makers) = Default::default();
    let mut life = Life::<G> { home, record, serials, running, makers, backup: None, turnings: 0 };
    for (machine, event) in events {
        life.home.pass_time();
        life.happen(machine, event)?;
    }
    life.check_all_in_step()?;
    life.check_every_last_commit_opens()
}

impl<G: WorldGame> Life<'_, G> {
    fn happen(&mut self, machine: usize, event: Event) -> Outcome {
        match event {
            Event::Commit | Event::Crash | Event::Compact => self.commit(machine, event)?,
            Event::Relaunch => self.running[machine] = None,
            Event::Settle | Event::PickTheOtherSide | Event::RollBack => {
                self.launch(machine, event)?
            }
            Event::SwitchBuild => {
                self.running[machine] = None;
                self.home.switch_build(machine);
            }
            Event::Paste => self.paste(machine),
            Event::ClockBack => self.home.set_clock_back(machine),
            Event::Sync => self.home.sync(machine)?,
            Event::SyncAll => self.check_all_in_step()?,
            Event::KeepOneSide => {
                let kept = self.complete(machine)?;
                for serial in self.record.serials().filter(|it| !kept.contains(it)) {
                    self.record.entry(serial).is_excused = true;
                }
                self.running.fill_with(|| None);
                self.home.keep_only(machine)?;
                // What was on its way to that machine never arrives.
                self.turnings += usize::from(self.home.machines.len() > 1);
            }
        }
        Ok(())
    }

    /// Opens the world, does what `event` says about its history, and leaves the game running if
    /// it can run.
    fn launch(&mut self, machine: usize, event: Event) -> Outcome {
        self.running[machine] = None;
        self.home.launch(machine);
        let options = self.options(machine);
        let (mut world, report) = match options.open() {
            Ok(opened) => opened,
            Err(Error::Store(StoreError::TooNew(_))) => return self.go_back_a_version(machine),
            Err(Error::Incomplete(_)) if self.complete(machine)?.is_empty() => return Ok(()),
            Err(error) => return Err(format!("The world does not open: {error}").into()),
        };
        let mut position = self.check_opening(machine, &world, &report)?;
        let Some(head) = position.parent else {
            let game = G::start(world, self.home.random.u64(..1000))?;
            self.running[machine] = Some(Running { game, position });
            return Ok(());
        };
        if let Some(target) = self.target(machine, event, &report)? {
            let (before, picked) = (files_of(&self.home.disk(machine)), self.serials[&target]);
            let sides = report.forks.iter().map(|fork| self.serials[&fork.place]);
            position.reported = sides.chain([head]).filter(|it| *it != picked).collect();
            let is_own_past = self.record.descends_from(head, picked)
                && !report.forks.iter().any(|it| it.place == target);
            if is_own_past {
                position.reported.remove(&head);
            } else {
                position.parent = Some(picked);
            }
            self.home.tell(machine, format_args!("settles on {picked}"));
            let committed = if picked == head { world.settle() } else { world.roll_back(target) }?;
            self.turnings += 1;
            self.note_commit(machine, &mut position, &world, &committed, &before)?;
            require!(
                self.record[picked].digest == Some(world.view().digest()),
                "That gives another world."
            );
        }
        self.running[machine] = Some(Running { game: G::resume(world)?, position });
        Ok(())
    }

    /// The generation to go on from, if `event` is one that chooses.
    fn target(
        &mut self,
        machine: usize,
        event: Event,
        report: &OpenReport,
    ) -> Outcome<Option<Generation>> {
        let readable = self.options(machine).generations()?.into_iter().filter(|it| it.is_readable);
        let mut choices: Vec<_> = readable.map(|it| it.generation).collect();
        match event {
            Event::Settle => {
                choices.retain(|it| Some(*it) == report.generation && !report.notices.is_empty())
            }
            Event::PickTheOtherSide => {
                choices.retain(|it| report.forks.iter().any(|fork| fork.place == *it))
            }
            Event::RollBack => {}
            _ => choices.clear(),
        }
        Ok(self.home.random.choice(choices))
    }

    /// Rolls the world back, as an older build offers to when the world is too new for it.
    fn go_back_a_version(&mut self, machine: usize) -> Outcome {
        let (options, before) = (self.options(machine), files_of(&self.home.disk(machine)));
        let Some(understood) = options.generations()?.into_iter().find(|it| it.is_readable) else {
            return Ok(());
        };
        let picked = self.serials[&understood.generation];
        self.home.tell(machine, format_args!("finds the world too new, and goes back to {picked}"));
        let mut position =
            Position { parent: Some(picked), is_beside_a_fork: true, ..Position::default() };
        let world = options.open_at(understood.generation)?;
        let mut committed = Committed::default();
        committed.generation = world.view().generation();
        self.turnings += 1;
        self.note_commit(machine, &mut position, &world, &committed, &before)?;
        self.running[machine] = Some(Running { game: G::resume(world)?, position });
        Ok(())
    }

    fn commit(&mut self, machine: usize, event: Event) -> Outcome {
        if self.running[machine].is_none() {
            self.launch(machine, event)?;
        }
        let Some(Running { mut game, mut position }) = self.running[machine].take() else {
            return Ok(());
        };
        let (disk, build) = (self.home.disk(machine), self.home.machines[machine].build);
        game.step()?;
        let world = game.capture()?;
        diary::write(world, build, &mut self.home.random)?;
        let before = files_of(&disk);
        if event == Event::Crash {
            self.home.tell(machine, "commits");
            self.home.begin_crash(machine, OPERATIONS_PER_COMMIT);
            let result = world.commit();
            disk.heal();
            if world.view().generation().is_some_and(|it| !self.serials.contains_key(&it)) {
                let new = self.record_head(machine, &mut position, world)?;
                self.record.entry(new).is_excused = result.is_err();
            }
            self.check_files(machine, &before)?;
            drop(game);
            self.home.end_crash(machine);
            return Ok(());
        }
        let committed = world.commit()?;
        self.note_commit(machine, &mut position, world, &committed, &before)?;
        self.check_rotation(machine, &position, &before)?;
        if event == Event::Compact {
            self.home.tell(machine, "compacts the world");
            let (before, committed) = (files_of(&disk), world.compact()?);
            self.note_commit(machine, &mut position, world, &committed, &before)?;
        }
        self.running[machine] = Some(Running { game, position });
        Ok(())
    }

    fn note_commit(
        &mut self,
        machine: usize,
        position: &mut Position,
        world: &World,
        committed: &Committed,
        before: &Files,
    ) -> Outcome {
        let new = self.record_head(machine, position, world)?;
        self.record.entry(new).is_excused = false;
        self.home.lived.saves += 1;
        self.check_files(machine, before)?;
        require!(self.complete(machine)?.contains(&new), "It returned `Ok`, and does not open.");
        if committed.is_pruning_paused {
            Ok(())
        } else {
            self.check_nothing_piles_up(machine, world)
        }
    }

    fn record_head(
        &mut self,
        machine: usize,
        position: &mut Position,
        world: &World,
    ) -> Outcome<Serial> {
        let (view, new) =
            (world.view(), self.record.add(position, machine, self.home.machines[machine].build));
        self.home.tell(machine, format_args!("makes {new}"));
        self.serials.insert(view.generation().ok_or("Nothing was committed.")?, new);
        let entry = self.record.entry(new);
        entry.digest = Some(diary::digest(&view)?);
        // The folder holds one game, however many machines have begun it.
        entry.game = Serial(0);
        *position = Position { parent: Some(new), ..Position::default() };
        Ok(new)
    }

    /// Pastes back a copy of the folder that was made earlier, or else makes one.
    fn paste(&mut self, machine: usize) {
        let disk = self.home.disk(machine);
        self.running[machine] = None;
        match self.backup.take() {
            None => self.backup = Some(files_of(&disk)),
            Some(files) => {
                self.home.tell(machine, "has a backup pasted over it");
                files.into_iter().for_each(|(name, bytes)| disk.put(&name, bytes));
                self.turnings += 1;
            }
        }
    }

    fn options(&self, machine: usize) -> Options {
        declared::<G>(self.home.disk(machine), self.home.machines[machine].build)
    }

    /// The generations that `machine` has whole.
    fn complete(&self, machine: usize) -> Outcome<BTreeSet<Serial>> {
        let all = self.options(machine).generations()?;
        Ok(all.iter().filter_map(|it| self.serials.get(&it.generation).copied()).collect())
    }
}

fn declared<G: WorldGame>(disk: SimDisk, version: u32) -> Options {
    diary::declare(G::declare(World::on(disk)), version)
}
