//! Peak memory, each figure from a process of its own. It reads Linux's `/proc`.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use savestone_schema::SimulationStateRecord as State;

use crate::files::scratch;
use crate::ours::{self, SPELLINGS};
use crate::states::{Village, Workload};
use crate::table::Table;

const PROBE: &str = "--memory-probe";

pub fn run(table: &mut Table, megabytes: f64) -> Result<()> {
    let json_mb = savestone_record::encode(&Village::state(megabytes))?.len() as f64 / 1e6;
    for (_, name) in SPELLINGS {
        let folder = scratch()?;
        for (job, beyond) in [("save", "the state and its proof"), ("load", "the state")] {
            let peak_mb = probe(job, name, megabytes, folder.path())?;
            let job = format!("peak memory of a {name} {job} above {beyond}, {megabytes} MB");
            table.sizes(&job, peak_mb, "its JSON", json_mb, 1.5);
        }
    }
    Ok(())
}

/// The megabytes that it takes to open the world in `folder`.
pub fn of_opening(folder: &Path) -> Result<f64> {
    probe("open", "", 0.0, folder)
}

fn probe(job: &str, spelling: &str, megabytes: f64, folder: &Path) -> Result<f64> {
    let mut probe = Command::new(std::env::current_exe()?);
    let output = probe.args([PROBE, job, spelling, &megabytes.to_string()]).arg(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// If this process was started as a probe, prints its one figure and returns true.
pub fn run_as_probe() -> Result<bool> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [flag, job, spelling, megabytes, folder] = arguments.as_slice() else { return Ok(false) };
    if flag != PROBE {
        return Ok(false);
    }
    if job == "open" {
        let start = status_mb("VmRSS")?;
        savestone_region::World::at(folder).open()?;
        println!("{}", status_mb("VmHWM")? - start);
        return Ok(true);
    }
    let spelling =
        SPELLINGS.into_iter().find(|(_, name)| name == spelling).context("no spelling")?;
    let slots = ours::slots(folder.as_ref(), spelling.0)?.with_rules(Village::rules());
    // The state is played afresh, since a load would leave memory behind for the job to use again.
    let state = Village::played(megabytes.parse()?);
    let before_copy = status_mb("VmRSS")?;
    let copy = std::hint::black_box(state.clone());
    let start = status_mb("VmRSS")?;
    fs::write("/proc/self/clear_refs", "5")?;
    match job.as_str() {
        "save" => drop(slots.save("quick", &state)?),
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
