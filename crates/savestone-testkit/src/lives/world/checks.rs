//! What must hold in the life of a world, by the sweep's own record.

use savestone_disk::SimDisk;
use savestone_region::{Notice, OpenReport, World};

use super::{Life, declared, diary};
use crate::lives::cloud::{Files, files_of, replace_all};
use crate::lives::record::Position;
use crate::lives::require;
use crate::{Outcome, WorldGame};

const LATEST_VERSION: u32 = 2;
const MAX_LINES: usize = 10;
/// How many files a line may have beyond one for each chunk. They are for the recent generations, a
/// dictionary, and removed chunks.
const SPARE_FILES: usize = 6;

impl<G: WorldGame> Life<'_, G> {
    /// Checks what opening has found, and gives the position that the game starts from.
    pub(super) fn check_opening(
        &mut self,
        machine: usize,
        world: &World,
        report: &OpenReport,
    ) -> Outcome<Position> {
        let complete = self.complete(machine)?;
        let Some(generation) = report.generation else {
            self.home.tell(machine, "starts a new world");
            require!(complete.is_empty(), "The folder holds {complete:?}.");
            return Ok(Position::default());
        };
        let head = *self.serials.get(&generation).ok_or("An unknown generation was opened.")?;
        self.home.tell(machine, format_args!("opens {head}"));
        require!(
            self.record[head].digest == Some(diary::digest(&world.view())?),
            "It is not as it was committed."
        );
        let disk = self.home.disk(machine);
        let mut arrived =
            self.serials.iter().filter(|(it, _)| disk.get(&format!("{it}.gen")).is_some());
        if let Some((_, later)) = arrived.find(|(_, it)| self.record.descends_from(**it, head)) {
            require!(!complete.contains(later), "{later} is whole, and comes after it.");
            require!(report.recovered.is_some(), "It is not told that {later} is incomplete.");
        }

        for fork in &report.forks {
            let side = self.serials[&fork.place];
            self.home.tell(machine, format_args!("is told of {side}"));
            self.home.lived.forks += 1;
            require!(
                self.home.machines.len() > 1 || self.turnings > 0,
                "One machine alone has no fork."
            );
            let is_pasted = fork.cause == savestone_region::ForkCause::PastedCopy;
            require!(
                is_pasted || !self.record.descends_from(head, side),
                "That is in the world's own past."
            );
            require!(
                is_pasted || !self.record[head].turned_from.contains(&side),
                "That has been settled."
            );
        }
        let is_told =
            report.notices.iter().any(|it| matches!(it, Notice::Fork(_) | Notice::Missing { .. }));
        if let Some(side) =
            complete.iter().find(|it| self.record.is_new_fork(**it, head)).filter(|_| !is_told)
        {
            return Err(format!("It is not told of the fork at {side}.").into());
        }
        // A fork keeps its other side's files even if the game never settles it.
        self.turnings += usize::from(is_told);
        Ok(Position { parent: Some(head), is_beside_a_fork: is_told, ..Position::default() })
    }

    /// Notes who has made the new files, and checks that no other machine's is gone.
    pub(super) fn check_files(&mut self, machine: usize, before: &Files) -> Outcome {
        let after = files_of(&self.home.disk(machine));
        for name in before
            .keys()
            .filter(|name| !after.contains_key(*name) && !savestone_disk::is_temporary(name))
        {
            require!(
                self.makers.get(name) == Some(&machine),
                "{name} is gone, and was not its own."
            );
        }
        for name in after.into_keys().filter(|name| !before.contains_key(name) && name != "CURRENT")
        {
            let maker = *self.makers.entry(name.clone()).or_insert(machine);
            require!(
                maker == machine || savestone_disk::is_temporary(&name),
                "Two machines have made up the name {name}."
            );
        }
        Ok(())
    }

    /// The machine's own last two generations before this commit are still whole, if they were.
    pub(super) fn check_rotation(
        &self,
        machine: usize,
        position: &Position,
        before: &Files,
    ) -> Outcome {
        let now = self.complete(machine)?;
        let line =
            position.parent.into_iter().flat_map(|new| self.record.line(new).skip(1).take(2));
        for lost in line.filter(|it| self.record[*it].machine == machine && !now.contains(it)) {
            let earlier = SimDisk::new();
            replace_all(&earlier, before)?;
            let was_whole = World::on(earlier)
                .generations()?
                .iter()
                .any(|it| self.serials[&it.generation] == lost);
            require!(
                !was_whole || self.turnings > 0,
                "{lost} is gone, though it is one of the last three."
            );
        }
        Ok(())
    }

    pub(super) fn check_nothing_piles_up(&self, machine: usize, world: &World) -> Outcome {
        let files = files_of(&self.home.disk(machine));
        let own = files.keys().filter(|name| self.makers.get(*name) == Some(&machine)).count();
        let per_line = world.view().stubs().len() + SPARE_FILES;
        // Build 1 has one line. Build 2 has one more, for the last generation of version 1.
        let lines = self.turnings + self.home.machines[machine].build as usize;
        require!(own <= per_line * lines, "{own} files have piled up.");
        Ok(())
    }

    /// After a full sync every machine opens the same generation.
    pub(super) fn check_all_in_step(&mut self) -> Outcome {
        self.home.sync_all()?;
        let opened = self.home.machines.iter().map(|machine| {
            let viewed = declared::<G>(machine.disk.fork(), LATEST_VERSION).view();
            viewed.map(|(_, report)| report.generation).ok()
        });
        let opened: Vec<_> = opened.collect();
        require!(
            opened.iter().all(|it| *it == opened[0]),
            "They open different generations: {opened:?}"
        );
        Ok(())
    }

    /// Every commit that no other has been made on top of opens exactly.
    pub(super) fn check_every_last_commit_opens(&self) -> Outcome {
        let options = declared::<G>(self.home.disk(0), LATEST_VERSION);
        for (&generation, &serial) in &self.serials {
            let is_last = !self.record.serials().any(|it| self.record[it].parent == Some(serial));
            let own_lines = self.record.serials().filter(|it| {
                self.record[*it].machine == self.record[serial].machine
                    && self.record[*it].parent.is_none_or(|parent| {
                        self.record
                            .serials()
                            .filter(|other| self.record[*other].parent == Some(parent))
                            .count()
                            > 1
                    })
            });
            if is_last && !self.record[serial].is_excused && own_lines.count() <= MAX_LINES {
                let view = options
                    .view_at(generation)
                    .map_err(|error| format!("{serial} is lost: {error}"))?;
                require!(
                    self.record[serial].digest == Some(diary::digest(&view)?),
                    "{serial} is not as it was committed."
                );
            }
        }
        Ok(())
    }
}
