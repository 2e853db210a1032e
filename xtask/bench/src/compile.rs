//! How long a game with 100 records takes to compile, once its dependencies are built.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::files::{build_folder, repository};
use crate::table::{Table, Target};
use crate::timing::time;

const RECORDS: usize = 100;

/// How a game saves.
#[derive(Clone, Copy)]
enum Game {
    PlainSerdeJson,
    Json,
    Binary,
}

pub fn run(table: &mut Table) -> Result<()> {
    // It is kept, so that the next run need not build the dependencies again.
    let folder = build_folder()?.join("compile-times");
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), manifest())?;
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    for (name, profile) in [("debug", "dev"), ("release", "release")] {
        build(&folder, "fn main() {}", profile)?;
        let time_of = |game| build(&folder, &source(game)?, profile);
        let (plain, json, binary) =
            (time_of(Game::PlainSerdeJson)?, time_of(Game::Json)?, time_of(Game::Binary)?);
        for (spelling, ours) in [("JSON", json), ("binary", binary)] {
            let job = format!("compile {RECORDS} records that are saved as {spelling}, {name}");
            table.versus(&job, ours, "plain serde_json", plain, Target::None);
        }
    }
    Ok(())
}

fn build(folder: &Path, source: &str, profile: &str) -> Result<Duration> {
    fs::write(folder.join("src/main.rs"), source)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--target-dir", "target", "--profile", profile]);
    cargo.env("CARGO_INCREMENTAL", "0").current_dir(folder);
    time(|| {
        ensure!(cargo.status()?.success(), "the game in {} did not build", folder.display());
        Ok(())
    })
}

fn manifest() -> String {
    let crates = repository().join("crates");
    let crates = crates.display();
    format!(
        "[package]
        name = 'game'
        edition = '2024'
        [workspace]
        [dependencies]
        savestone-migrate.path = '{crates}/savestone-migrate'
        savestone-slots.path = '{crates}/savestone-slots'
        serde = {{ version = '1', features = ['derive'] }}
        serde_json = '1'"
    )
}

/// A program that loads a state and saves it. The state has a list of each of the records.
fn source(game: Game) -> Result<String> {
    let attributes = |kind: &str| {
        let derive = "#[derive(serde::Serialize, serde::Deserialize)]";
        match game {
            Game::PlainSerdeJson => derive.to_owned(),
            _ => format!("#[savestone_migrate::record(kind = \"{kind}\")] {derive}"),
        }
    };
    let (mut source, mut lists) = (String::new(), String::new());
    for n in 0..RECORDS {
        writeln!(
            source,
            "{} struct Record{n} {{ id: u32, name_{n}: String, position: [f32; 3], health: f32, \
             owner: Option<u32>, items: Vec<u16>, awake: bool, born_{n}: u64 }}",
            attributes(&format!("record_{n}"))
        )?;
        write!(lists, "list_{n}: Vec<Record{n}>, ")?;
    }
    let through_slots = |spelling: &str| {
        format!(
            "let slots = savestone_slots::Slots::open(\"saves\")?{spelling};
            slots.save(\"quick\", &slots.load::<State>(\"quick\")?.0)?;"
        )
    };
    let body = match game {
        Game::PlainSerdeJson => {
            "let state: State = serde_json::from_str(&std::fs::read_to_string(\"save\")?)?;
            std::fs::write(\"save\", serde_json::to_vec(&state)?)?;"
                .to_owned()
        }
        Game::Json => through_slots(""),
        Game::Binary => through_slots(".with_spelling(savestone_slots::Spelling::Binary)"),
    };
    writeln!(source, "{} struct State {{ {lists} }}", attributes("state"))?;
    writeln!(source, "fn main() -> Result<(), Box<dyn std::error::Error>> {{ {body} Ok(()) }}")?;
    Ok(source)
}
