//! Peak memory, each figure from a process of its own. It reads Linux's `/proc`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use savestone_schema::SimulationStateRecord as State;
use savestone_slots::Slots;

use crate::table::Table;
use crate::{scratch, village_of};

const PROBE: &str = "--memory-probe";

pub fn run(table: &mut Table, megabytes: f64) -> Result<()> {
    let folder = scratch()?;
    let json_mb = savestone_record::encode(village_of(megabytes).state())?.len() as f64 / 1e6;
    for (job, beyond) in [("save", "the state and its proof"), ("load", "the state")] {
        let peak_mb = probe(job, megabytes, folder.path())?;
        let job = format!("peak memory of a {job} above {beyond}, {megabytes} MB");
        table.ratio(&job, peak_mb, "its JSON", json_mb, "MB", 1.5);
    }
    Ok(())
}

/// The megabytes that it takes to open the world in `folder`.
pub fn of_opening(folder: &Path) -> Result<f64> {
    probe("open", 0.0, folder)
}

fn probe(job: &str, megabytes: f64, folder: &Path) -> Result<f64> {
    let mut probe = Command::new(std::env::current_exe()?);
    let output = probe.args([PROBE, job, &megabytes.to_string()]).arg(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// If this process was started as a probe, prints its one figure and returns true.
pub fn run_as_probe() -> Result<bool> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [flag, job, megabytes, folder] = arguments.as_slice() else { return Ok(false) };
    if flag != PROBE {
        return Ok(false);
    }
    if job == "open" {
        let start = status_mb("VmRSS")?;
        savestone_region::World::at(folder).open()?;
        println!("{}", status_mb("VmHWM")? - start);
        return Ok(true);
    }
    let game = village_of(megabytes.parse()?);
    let slots = Slots::open(folder)?.with_rules(game.rules());
    let before_copy = status_mb("VmRSS")?;
    let copy = std::hint::black_box(game.state().clone());
    let start = status_mb("VmRSS")?;
    fs::write("/proc/self/clear_refs", "5")?;
    match job.as_str() {
        "save" => drop(slots.save("quick", game.state())?),
        _ => drop(slots.load::<State>("quick")?),
    }
    // Either job builds one more state, which takes what the copy took.
    println!("{}", status_mb("VmHWM")? - start - (start - before_copy));
    drop(copy);
    Ok(true)
}

fn status_mb(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>()? * 1024.0 / 1e6)
}
