//! The features that have no peer, through the library and through `savestone`, at each size.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use savestone_record::{digest, encode};
use savestone_schema::SimulationStateRecord as State;
use savestone_slots::{Details, Slots};

use crate::table::shown;
use crate::timing::{median, time};
use crate::{scratch, village_of};

const ROUNDS: usize = 3;
/// The activity facts in each file of the world, which makes about 9 KB.
const FACTS_PER_CHUNK: usize = 50;

pub fn run(sizes: &[f64]) -> Result<()> {
    let command = build_command()?;
    let columns = sizes.iter().map(|&size| column(&command, size)).collect::<Result<Vec<_>>>()?;
    let heads: Vec<_> = sizes.iter().map(|size| format!("{size} MB")).collect();
    println!("\n| feature | {} |\n| --- |{}", heads.join(" | "), " --: |".repeat(sizes.len()));
    for (row, (name, _)) in columns.first().into_iter().flatten().enumerate() {
        let times: Vec<_> = columns.iter().map(|column| shown(column[row].1)).collect();
        println!("| {name} | {} |", times.join(" | "));
    }
    Ok(())
}

fn column(command: &Path, megabytes: f64) -> Result<Vec<(String, Duration)>> {
    let (mut game, folder) = (village_of(megabytes), scratch()?);
    let at = |name: &str| folder.path().join(name);
    let slots = Slots::open(&folder)?.with_rules(game.rules());
    slots.save("before", game.state())?;
    game.play(1);
    let state = game.state();
    slots.save("after", state)?;
    fs::write(at("plain.json"), encode(state)?)?;
    fs::create_dir(at("chunks"))?;
    for (number, facts) in state.activity_facts.chunks(FACTS_PER_CHUNK).enumerate() {
        fs::write(at(&format!("chunks/{number}.json")), encode(facts)?)?;
    }

    let mut rows = Vec::new();
    let mut row = |name: &str, work: &mut dyn FnMut(usize) -> Result<()>| {
        let laps = (0..ROUNDS).map(|round| time(|| work(round))).collect::<Result<_>>()?;
        rows.push((format!("`{name}`"), median(laps)));
        anyhow::Ok(())
    };
    row("digest", &mut |_| Ok(digest(state).map(drop)?))?;
    row("Slots::autosave", &mut |_| {
        Ok(slots.autosave("auto", state, &Details::default()).map(drop)?)
    })?;
    row("Slots::load_latest", &mut |_| Ok(slots.load_latest::<State>().map(drop)?))?;
    row("Slots::adopt", &mut |n| {
        Ok(slots.adopt::<State>(&format!("old{n}"), at("plain.json"), Ok).map(drop)?)
    })?;
    for line in [
        "import plain.json new#.sav",
        "export after.sav",
        "export --pretty after.sav",
        "verify after.sav",
        "inspect after.sav",
        "diff before.sav after.sav",
        "world import chunks world#",
        "world export world0 out#",
        "verify world0",
        "world get world0 0.json",
    ] {
        row(
            &format!("savestone {}", line.replace(['#', '0'], "").replace(" .json", " KEY")),
            &mut |round| {
                let mut run = Command::new(command);
                run.args(line.replace('#', &round.to_string()).split(' ')).current_dir(&folder);
                let output = run.stdout(Stdio::null()).output()?;
                ensure!(
                    output.status.success(),
                    "{line}: {}",
                    String::from_utf8_lossy(&output.stderr)
                );
                Ok(())
            },
        )?;
    }
    Ok(rows)
}

fn build_command() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let build =
        ["build", "--quiet", "--release", "--package", "savestone-cli", "--target-dir", "target"];
    ensure!(
        Command::new(env!("CARGO")).args(build).current_dir(&root).status()?.success(),
        "no `savestone`"
    );
    Ok(root.join("target/release/savestone"))
}
