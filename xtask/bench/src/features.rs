//! The features that have no peer, through the library and through `savestone`, on the village.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use savestone_record::{digest, encode};
use savestone_region::{Notice, View, World};
use savestone_schema::SimulationStateRecord as State;
use savestone_slots::{Details, Slots};
use tempfile::TempDir;

use crate::commands::{READING_LINES, Savestone};
use crate::files::scratch;
use crate::ours::{self, Spelling};
use crate::states::{Village, Workload};
use crate::table::{Table, shown};
use crate::timing::{Lap, race, time};

/// The activity facts in each file of the world, which makes about 9 KB.
const FACTS_PER_CHUNK: usize = 50;

pub fn run(table: &mut Table, sizes: &[f64]) -> Result<()> {
    let savestone = Savestone::build()?;
    let (mut heads, mut rows) = (vec!["feature".to_owned()], Vec::<Vec<String>>::new());
    for &megabytes in sizes {
        let mut column = Column { savestone: &savestone, folder: scratch()?, times: Vec::new() };
        let before = Village::state(megabytes);
        let after = Village::later(before.clone())?;
        column.slots(after.clone())?;
        column.binary_slot(&before, &after)?;
        column.world(&after)?;
        column.healing()?;

        heads.push(format!("{megabytes} MB"));
        rows.resize(column.times.len(), Vec::new());
        for (row, (name, time)) in rows.iter_mut().zip(column.times) {
            row.extend(row.is_empty().then_some(name));
            row.push(shown(time));
        }
    }
    table.grid(&heads, &rows);
    Ok(())
}

/// The times at one size.
struct Column<'a> {
    savestone: &'a Savestone,
    folder: TempDir,
    times: Vec<(String, Duration)>,
}

impl Column<'_> {
    fn slots(&mut self, mut state: State) -> Result<()> {
        let plain = self.folder.path().join("plain.json");
        fs::write(&plain, encode(&state)?)?;
        let slots = Slots::open(&self.folder)?.with_rules(Village::rules());
        slots.save("json", &state)?;

        self.row("`digest`", &mut || time(|| digest(&state)))?;
        let autosave = |state: &State| time(|| slots.autosave("auto", state, &Details::default()));
        self.row("`Slots::autosave`", &mut || {
            state.random_position += 1;
            autosave(&state)
        })?;
        self.row("`Slots::autosave` of an unchanged state", &mut || autosave(&state))?;
        self.row("`Slots::load_latest`", &mut || time(|| slots.load_latest::<State>()))?;
        self.row("`Slots::peek`", &mut || time(|| slots.peek::<State>("json")))?;
        self.row("`Slots::rename`", &mut || {
            let elapsed = time(|| slots.rename("json", "renamed"))?;
            Ok(slots.rename("renamed", "json").map(|()| elapsed)?)
        })?;
        self.row("`Slots::new_game`, and a save over the last game's", &mut || {
            time(|| {
                slots.new_game::<State>();
                slots.save("json", &state)
            })
        })?;
        self.row("`Slots::adopt`", &mut || {
            let elapsed = time(|| slots.adopt::<State>("adopted", &plain, Ok))?;
            Ok(slots.delete("adopted").map(|()| elapsed)?)
        })?;
        drop(slots);
        ["import plain.json NEW.sav", "export json.sav", "verify json.sav"]
            .into_iter()
            .try_for_each(|line| self.command(line, ""))
    }

    fn binary_slot(&mut self, before: &State, after: &State) -> Result<()> {
        let slots = ours::slots(self.folder.path(), Spelling::Binary)?;
        slots.save("before", before)?;
        slots.save("after", after)?;
        let mut lines = ["export after.sav", "verify after.sav"].into_iter().chain(READING_LINES);
        lines.try_for_each(|line| self.command(line, ", binary"))
    }

    fn world(&mut self, state: &State) -> Result<()> {
        let folder = self.folder.path().to_owned();
        fs::create_dir(folder.join("chunks"))?;
        for (number, facts) in state.activity_facts.chunks(FACTS_PER_CHUNK).enumerate() {
            fs::write(folder.join(format!("chunks/{number}.json")), encode(facts)?)?;
        }
        self.savestone.run(&folder, "world import chunks world")?;
        self.savestone.run(&folder, "bundle world bundle.tar")?;

        let view = || anyhow::Ok(World::at(folder.join("world")).view()?.0);
        self.row("`View::verify`", &mut || {
            let view = view()?;
            time(|| view.verify().is_empty().then_some(()).context("the world is damaged"))
        })?;
        self.row("`View::bundle`", &mut || {
            let (view, out) = (view()?, scratch()?);
            let file = File::create(out.path().join("bundle.tar"))?;
            time(|| view.bundle(BufWriter::new(file)))
        })?;
        [
            "world import chunks NEW",
            "world export world NEW",
            "world get world 0.json",
            "verify world",
            "bundle world NEW.tar",
            "import bundle.tar NEW.sav",
        ]
        .into_iter()
        .try_for_each(|line| self.command(line, ""))
    }

    fn healing(&mut self) -> Result<()> {
        let (world, savestone) = (self.folder.path().join("world"), self.savestone);
        self.row("read every chunk of a world", &mut || time(|| read_all(&world)))?;
        let damaged = damaged_copy(&world)?;
        self.row("the same, healing a flipped bit", &mut || {
            time(|| {
                let notices = read_all(damaged.path())?.notices();
                ensure!(notices.iter().any(|it| matches!(it, Notice::Healed(_))), "none healed");
                Ok(())
            })
        })?;
        self.row("`savestone recover --apply` on that world", &mut || {
            savestone.run(damaged_copy(&world)?.path(), "recover --apply .")
        })
    }

    /// `NEW` in `line` stands for a path in a folder that is empty at each lap.
    fn command(&mut self, line: &str, remark: &str) -> Result<()> {
        let (savestone, folder) = (self.savestone, self.folder.path().to_owned());
        self.row(&format!("`savestone {line}`{remark}"), &mut || {
            fs::create_dir(folder.join("out"))?;
            let elapsed = savestone.run(&folder, &line.replace("NEW", "out/new"))?;
            fs::remove_dir_all(folder.join("out"))?;
            Ok(elapsed)
        })
    }

    fn row(&mut self, name: &str, lap: Lap<'_>) -> Result<()> {
        let [time] = race([lap]).with_context(|| name.to_owned())?;
        self.times.push((name.to_owned(), time));
        Ok(())
    }
}

fn read_all(world: &Path) -> Result<View> {
    let view = World::at(world).view()?.0;
    for stub in view.stubs() {
        view.json(&stub.key)?.context("no such chunk")?;
    }
    Ok(view)
}

/// A copy of a world, with one bit flipped among the chunks of its largest file.
fn damaged_copy(world: &Path) -> Result<TempDir> {
    let (copy, mut files) = (scratch()?, Vec::new());
    for entry in fs::read_dir(world)? {
        let (from, to) = entry.map(|it| (it.path(), copy.path().join(it.file_name())))?;
        files.push((fs::copy(from, &to)?, to));
    }
    let (_, largest) = files.into_iter().max().context("the world has no file")?;
    let mut bytes = fs::read(&largest)?;
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(largest, bytes)?;
    Ok(copy)
}
