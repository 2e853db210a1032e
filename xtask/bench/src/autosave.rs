//! The autosave of a village world of which 1% has changed.

use std::time::{Duration, Instant};

use anyhow::Result;
use savestone_region::{Key, World};
use savestone_schema::regional::LocationRecord;
use village::{Build, Region};

use crate::slots::publish;
use crate::table::{Table, Target, shown};
use crate::timing::{race, time};
use crate::{mirror, scratch};

const VILLAGERS: u32 = 3600;
const TICKS: u64 = 140;

pub fn run(table: &mut Table) -> Result<()> {
    let (build, ours_at, theirs_at) = (Build::default(), scratch()?, scratch()?);
    let world = Region::declare(&build, World::at(&ours_at)).open()?.0;
    let mut region = Region::found(&build, world, 7, VILLAGERS)?;
    region.play(TICKS)?;
    let locations = region.record()?.locations.clone();
    locations.iter().try_for_each(|&location| region.visit(location))?;
    region.save()?;

    let mut world = region.into_world();
    let megabytes =
        world.view().stubs().iter().map(|it| f64::from(it.json_bytes)).sum::<f64>() / 1e6;
    let whole = Region::envelope(&world.view())?;
    let mirror = mirror::old_json(whole.locations.iter().map(|location| &location.state))?;
    let mirror: mirror::State = savestone_record::decode(&mirror)?;
    let mut next = locations.iter().cycle();
    let mut play = |world: &mut World| {
        next.by_ref().take(locations.len() / 100).try_for_each(|location| {
            world.require_mut::<LocationRecord>(&Key::location(location))?.state.random_position +=
                1;
            anyhow::Ok(())
        })
    };

    let folder = theirs_at.path();
    let [ours, bitcode, savefile, rmp] = race([
        &mut || play(&mut world).and_then(|()| time(|| world.commit())),
        &mut || time(|| publish(folder, "bitcode", &bitcode::encode(&mirror))),
        &mut || time(|| publish(folder, "savefile", &savefile::save_to_mem(0, &mirror)?)),
        &mut || time(|| publish(folder, "rmp", &rmp_serde::to_vec(&whole)?)),
    ])?;
    let (quickest, name) = (bitcode, "bitcode").min((savefile, "savefile")).min((rmp, "rmp-serde"));
    let job = format!("autosave a {megabytes:.0} MB world with 1% changed, typed to durable");
    let peer = format!("{name}, the quickest whole-state save");
    table.versus(&job, ours, &peer, quickest, Target::TimesFaster(2.0));

    let [felt] = race([&mut || {
        play(&mut world)?;
        let start = Instant::now();
        let pending = world.commit_in_background();
        let elapsed = start.elapsed();
        Ok(pending.wait().map(|_| elapsed)?)
    }])?;
    let cells = ["game thread in that autosave, in the background", &shown(felt), "", "", ""];
    table.row(cells, Some(("under 1 ms".into(), felt < Duration::from_millis(1))));
    Ok(())
}
