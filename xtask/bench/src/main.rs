//! Savestone beside its peers, in one run, on the same types and with the same durability.

mod autosave;
mod bucket;
mod chunks;
mod codec;
mod commands;
mod compile;
mod features;
mod files;
mod memory;
mod migration;
mod ours;
mod peers;
mod plan;
mod real;
mod saved_games;
mod slots;
mod states;
mod stores;
mod table;
mod terrain;
mod timing;
mod village_slots;
mod worlds;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;

use crate::plan::{LARGE_MB, Part, Plan, State};
use crate::states::{Bodies, Village, Voxels};
use crate::table::Table;

fn main() -> Result<ExitCode> {
    if memory::run_as_probe()? {
        return Ok(ExitCode::SUCCESS);
    }
    let (plan, mut table) = (Plan::parse(), Table::default());
    for part in plan.parts() {
        let start = Instant::now();
        table.heading(part.title());
        run(part, &mut table, &plan)?;
        eprintln!("({} took {:.0?})", part.title(), start.elapsed());
    }
    println!("\n{} of {} targets missed", table.missed, table.targets);
    Ok(if plan.check && table.missed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn run(part: Part, table: &mut Table, plan: &Plan) -> Result<()> {
    /// Calls a part's `run` with the type of each state that the plan asks for, of those listed.
    macro_rules! for_states {
        ($part:ident: $($state:ident)*) => {$(
            if plan.states.contains(&State::$state) {
                $part::run::<$state>(table, plan)?;
            }
        )*};
    }
    let mut village_sizes = plan.village_sizes();
    match part {
        Part::Codec => {
            village_sizes.try_for_each(|size| codec::json(table, plan, size))?;
            for_states!(codec: Village Voxels Bodies);
        }
        Part::Slots => {
            for_states!(slots: Village Voxels Bodies);
        }
        Part::Migration => {
            for_states!(migration: Village Voxels Bodies);
        }
        Part::Rules => village_sizes.try_for_each(|size| village_slots::rules(table, size))?,
        Part::Background => {
            village_sizes.try_for_each(|size| village_slots::background(table, size))?;
        }
        Part::List => village_slots::list(table)?,
        // In a small state, the fixed cost of threads and compressors is all that would be measured.
        Part::Memory => {
            village_sizes.filter(|&mb| mb >= LARGE_MB).try_for_each(|mb| memory::run(table, mb))?;
        }
        Part::Worlds => {
            for_states!(worlds: Village Voxels);
        }
        Part::Autosave => {
            for_states!(autosave: Village Voxels);
        }
        Part::Chunks => chunks::run(table, plan)?,
        Part::SavedGames => saved_games::run(table, plan)?,
        Part::Bucket => bucket::run(table)?,
        Part::Real => plan.real.iter().try_for_each(|folder| real::run(table, folder))?,
        Part::Commands => {
            for_states!(commands: Village Voxels Bodies);
        }
        Part::Features => features::run(table, &plan.sizes)?,
        Part::Compile => compile::run(table)?,
    }
    Ok(())
}
