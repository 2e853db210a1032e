//! What only the village can show of slots: the cost of rules, a background save, and a load menu.

use std::fs::{self, File};
use std::io::Read;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use savestone_schema::SimulationStateRecord as State;
use savestone_slots::{Details, Slots};

use crate::files::scratch;
use crate::ours::{self, SPELLINGS};
use crate::states::{Village, Workload};
use crate::table::{Table, Target, shown};
use crate::timing::{median, race, time};

pub fn rules(table: &mut Table, megabytes: f64) -> Result<()> {
    let state = Village::state(megabytes);
    for (spelling, name) in SPELLINGS {
        let (with_at, without_at) = (scratch()?, scratch()?);
        let with = ours::slots(with_at.path(), spelling)?.with_rules(Village::rules());
        let without = ours::slots(without_at.path(), spelling)?;
        let saves = race([&mut || time(|| with.save("quick", &state)), &mut || {
            time(|| without.save("quick", &state))
        }])?;
        let loads = race([&mut || time(|| with.load::<State>("quick")), &mut || {
            time(|| without.load::<State>("quick"))
        }])?;
        for (job, [with, without]) in [("save", saves), ("load", loads)] {
            let job = format!("{name} slot {job} with the village's rules, {megabytes} MB");
            table.versus(&job, with, "the same with no rules", without, Target::None);
        }
    }
    Ok(())
}

pub fn background(table: &mut Table, megabytes: f64) -> Result<()> {
    let (state, folder) = (Village::state(megabytes), scratch()?);
    let slots = Slots::open(&folder)?.with_rules(Village::rules());
    // Both parts are timed within one save, since their difference is far below a clone's jitter.
    let mut snapshots = Vec::new();
    let [handing_over] = race([&mut || {
        let start = Instant::now();
        let snapshot = state.clone();
        snapshots.push(start.elapsed());
        let pending = slots.save_in_background("quick", snapshot, Details::default());
        let elapsed = start.elapsed() - snapshots[snapshots.len() - 1];
        Ok(pending.wait().map(|_| elapsed)?)
    }])?;
    let snapshot = median(snapshots);
    let more = format!("{} more", shown(handing_over));
    let cells = [
        &format!("game thread in a background save, {megabytes} MB"),
        &shown(snapshot + handing_over),
        "the snapshot alone",
        &shown(snapshot),
        &more,
    ];
    table.row(cells, Some(("0.2 ms more".into(), handing_over <= Duration::from_micros(200))));
    Ok(())
}

pub fn list(table: &mut Table) -> Result<()> {
    const SLOTS: usize = 500;
    let folder = scratch()?;
    let slots = Slots::open(&folder)?;
    slots.save_with("0", &Village::played(45.0), &Details::titled("The old mill, day 12"))?;
    let path = |slot: usize| folder.path().join(format!("{slot}.sav"));
    let megabytes = fs::metadata(path(0))?.len() as f64 / 1e6;
    (1..SLOTS).try_for_each(|slot| fs::copy(path(0), path(slot)).map(drop))?;
    ensure!(
        slots.list()?.iter().filter(|it| it.header.is_ok()).count() == SLOTS,
        "slots are missing"
    );

    let first_4_kb = || {
        fs::read_dir(&folder)?
            .try_for_each(|entry| File::open(entry?.path())?.read(&mut [0; 4096]).map(drop))
    };
    let [ours, floor] = race([&mut || time(|| slots.list()), &mut || time(first_4_kb)])?;
    let job = format!("list {SLOTS} slots of {megabytes:.1} MB with titles");
    table.versus(&job, ours, "reading each file's first 4 KB", floor, Target::Within(2.0));
    Ok(())
}
