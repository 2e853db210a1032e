//! Saving one whole state and loading it, on the real disk, beside every peer.

use std::time::Duration;

use anyhow::{Context, Result};
use savestone_record::{Record, encode};
use savestone_slots::Slots;
use tempfile::TempDir;

use crate::files::scratch;
use crate::ours::{self, Spelling};
use crate::peers::{self, Class, Contender, POSTCARD, SERDE_JSON};
use crate::plan::{LARGE_MB, Plan};
use crate::states::Workload;
use crate::table::{Table, Target, shown, shown_megabytes};
use crate::timing::{race_each, time, time_load};

const BINARY: &str = "Savestone, binary";
const JSON: &str = "Savestone, JSON";
const SLOT: &str = "quick";

/// One contender's figures for one state.
struct Figures {
    name: &'static str,
    class: Option<Class>,
    save: Duration,
    load: Duration,
    megabytes: f64,
}

pub fn run<W: Workload>(table: &mut Table, plan: &Plan) -> Result<()> {
    let (mut heads, mut rows) = (vec![W::NAME.to_owned()], Vec::<Vec<String>>::new());
    for &megabytes in &plan.sizes {
        let state = W::state(megabytes);
        let all = race::<W>(plan, &state)?;
        if plan.has_peers() {
            targets(table, &all, W::NAME, megabytes)?;
        }
        let json = shown_megabytes(encode(&state)?.len() as f64 / 1e6);
        heads.extend([format!("{json}: save"), "load".into(), "file".into()]);
        rows.resize(all.len(), Vec::new());
        for (row, it) in rows.iter_mut().zip(all) {
            row.extend(row.is_empty().then(|| it.name.to_owned()));
            row.extend([shown(it.save), shown(it.load), shown_megabytes(it.megabytes)]);
        }
    }
    table.grid(&heads, &rows);
    Ok(())
}

fn race<W: Workload>(plan: &Plan, state: &W::State) -> Result<Vec<Figures>> {
    let for_floor = W::older(state)?;
    let mut all = vec![
        Ours::boxed(BINARY, Spelling::Binary, state)?,
        Ours::boxed(JSON, Spelling::Json, state)?,
    ];
    all.extend(peers::all(plan, state, &for_floor)?);
    let saves = race_each(&mut all, |it| it.save().context(it.name()))?;
    let loads = race_each(&mut all, |it| it.load().context(it.name()))?;
    let figures = all.iter().zip(saves).zip(loads).map(|((it, save), load)| {
        let megabytes = it.file_bytes()? as f64 / 1e6;
        Ok(Figures { name: it.name(), class: it.class(), save, load, megabytes })
    });
    figures.collect()
}

fn targets(table: &mut Table, all: &[Figures], state: &str, megabytes: f64) -> Result<()> {
    let named = |name| all.iter().find(|it| it.name == name).context(name);
    let (binary, postcard) = (named(BINARY)?, named(POSTCARD)?);
    let job = |name: &str| format!("{name}, {state}, {megabytes} MB");
    let is_large = megabytes >= LARGE_MB;

    let save: fn(&Figures) -> Duration = |it| it.save;
    for (verb, time) in [("save", save), ("load", |it| it.load)] {
        let job = job(&format!("binary slot {verb}"));
        let self_describing = all.iter().filter(|it| it.class == Some(Class::SelfDescribing));
        let quickest = self_describing.min_by_key(|it| time(it)).context("no peer")?;
        let peer = format!("{}, the quickest self-describing peer", quickest.name);
        let target = Target::TimesFaster(if is_large { 2.0 } else { 1.0 });
        table.versus(&job, time(binary), &peer, time(quickest), target);
        let target = Target::TimesFaster(1.0).only_if(is_large);
        table.versus(&job, time(binary), POSTCARD, time(postcard), target);
    }
    table.sizes(&job("binary file"), binary.megabytes, POSTCARD, postcard.megabytes, 1.1);

    let (json, plain) = (named(JSON)?, named(SERDE_JSON)?);
    let (save, load) = (job("JSON slot save"), job("JSON slot load"));
    table.versus(&save, json.save, SERDE_JSON, plain.save, Target::TimesFaster(1.0));
    table.versus(&load, json.load, SERDE_JSON, plain.load, Target::TimesFaster(1.25));
    Ok(())
}

struct Ours<'a, T> {
    name: &'static str,
    slots: Slots,
    state: &'a T,
    folder: TempDir,
}

impl<'a, T: Record + PartialEq> Ours<'a, T> {
    fn boxed(
        name: &'static str,
        spelling: Spelling,
        state: &'a T,
    ) -> Result<Box<dyn Contender + 'a>> {
        let folder = scratch()?;
        let ours = Self { name, slots: ours::slots(folder.path(), spelling)?, state, folder };
        // Every save that counts then has a file to check and keep as the backup.
        ours.save()?;
        Ok(Box::new(ours))
    }
}

impl<T: Record + PartialEq> Contender for Ours<'_, T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn class(&self) -> Option<Class> {
        None
    }

    fn save(&self) -> Result<Duration> {
        time(|| self.slots.save(SLOT, self.state))
    }

    fn load(&self) -> Result<Duration> {
        time_load(self.state, || Ok(self.slots.load(SLOT)?.0))
    }

    fn file_bytes(&self) -> Result<u64> {
        Ok(self.folder.path().join(SLOT).with_extension("sav").metadata()?.len())
    }
}
