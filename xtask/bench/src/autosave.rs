//! The autosave of a 30 MB world of which 1% has changed, beside saving all of it.

use std::time::{Duration, Instant};

use anyhow::Result;
use savestone_region::World;

use crate::files::scratch;
use crate::peers;
use crate::plan::Plan;
use crate::states::Chunked;
use crate::table::{Table, Target, shown};
use crate::terrain::keys;
use crate::timing::{race, race_each, time};
use crate::worlds::{TypedStore, one_percent};

const MEGABYTES: f64 = 30.0;

pub fn run<W: Chunked>(table: &mut Table, plan: &Plan) -> Result<()> {
    let (chunks, folder) = (W::chunks(MEGABYTES), scratch()?);
    let (keys, mut world) = (keys(chunks.len()), World::at(&folder).kind::<W::Chunk>().open()?.0);
    TypedStore::commit(&mut world, keys.iter().zip(chunks.iter().cloned()).collect())?;
    let mut next = keys.iter().cycle();
    let mut play = |world: &mut World| {
        let mut changed = next.by_ref().take(one_percent(keys.len()));
        changed.try_for_each(|key| world.require_mut(key).map(W::change))
    };

    let job = format!("autosave a {MEGABYTES} MB world with 1% changed, {}", W::NAME);
    let [ours] = race([&mut || {
        play(&mut world)?;
        time(|| world.commit())
    }])?;
    let for_floor = chunks.iter().map(W::older_chunk).collect::<Result<Vec<_>>>()?;
    let mut peers = peers::all(plan, &chunks, &for_floor)?;
    let times = race_each(&mut peers, |peer| peer.save())?;
    match times.into_iter().zip(peers.iter().map(|peer| peer.name())).min() {
        Some((quickest, name)) => {
            let peer = format!("{name}, the quickest whole-state save");
            table.versus(&job, ours, &peer, quickest, Target::TimesFaster(5.0));
        }
        None => table.alone(&job, ours),
    }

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
