//! Loading a slot in which every record is one version old, in each spelling.

use anyhow::Result;

use crate::files::scratch;
use crate::ours::{self, Spelling};
use crate::plan::Plan;
use crate::states::Workload;
use crate::table::{Table, Target};
use crate::timing::{race, time_load};

pub fn run<W: Workload>(table: &mut Table, plan: &Plan) -> Result<()> {
    for &megabytes in &plan.sizes {
        let (older, folder) = (W::older(&W::state(megabytes))?, scratch()?);
        ours::slots(folder.path(), Spelling::Binary)?.save("binary", &older)?;
        let slots = ours::slots(folder.path(), Spelling::Json)?;
        slots.save("json", &older)?;
        drop(older);

        let newer: W::Newer = slots.load("json")?.0;
        let load = |slot| time_load(&newer, || Ok(slots.load(slot)?.0));
        let [binary, json] = race([&mut || load("binary"), &mut || load("json")])?;
        let job = format!("binary load, every record one version old, {}, {megabytes} MB", W::NAME);
        table.versus(&job, binary, "the same in JSON", json, Target::Within(1.5));
    }
    Ok(())
}
