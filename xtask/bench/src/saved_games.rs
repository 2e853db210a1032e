//! Saved games of a world of 100,000 chunks, with 1% changed between one and the next.

use anyhow::{Context, Result};
use fastrand::Rng;
use savestone_region::{Details, World};
use savestone_slots::Slots;

use crate::files::{scratch, size_of};
use crate::plan::Plan;
use crate::stores::{Sqlite, Store};
use crate::table::{Table, Target};
use crate::terrain::{CHUNKS, Data, Terrain, random_commit};
use crate::timing::{median, race, time};

const SAVES: usize = 20;

pub fn run(table: &mut Table, plan: &Plan) -> Result<()> {
    let (data, mut random) = (Data::new(|it| Ok(postcard::to_stdvec(it)?))?, Rng::with_seed(3));
    let (folder, plain_folder, peers) = (scratch()?, scratch()?, scratch()?);
    let slots = Slots::open(&folder)?;
    let (games, in_place) =
        (World::in_slots(&slots).kind::<Terrain>(), World::at(&plain_folder).kind::<Terrain>());
    let (mut world, mut plain) = (games.new_game(), in_place.open()?.0);
    for world in [&mut world, &mut plain] {
        data.put(world, &Data::first_commit(CHUNKS))?;
        world.commit()?;
    }
    let (one_world_mb, _) = size_of(folder.path())?;

    let (mut saves, mut commits) = (Vec::new(), Vec::new());
    for number in 0..SAVES {
        let changes = random_commit(&mut random, CHUNKS / 100, CHUNKS);
        data.put(&mut plain, &changes)?;
        commits.push(time(|| plain.commit())?);
        data.put(&mut world, &changes)?;
        saves.push(time(|| world.save_as(&format!("save {number}"), &Details::titled("A title")))?);
    }
    drop((world, plain));
    let (job, save) = ("save 100,000 chunks under a new name, 1% changed", median(saves));
    table.versus(job, save, "a plain commit", median(commits), Target::Within(1.25));
    if plan.has_peers() {
        let mut sqlite = Sqlite::create(peers.path())?;
        data.commit_to(&mut sqlite, &[Data::first_commit(CHUNKS)])?;
        let copy = peers.path().join("copy.sqlite");
        let [vacuum] = race([&mut || {
            std::fs::remove_file(&copy).ok();
            time(|| sqlite.copy_to(&copy))
        }])?;
        table.versus(
            job,
            save,
            "SQLite's `VACUUM INTO`, synced",
            vacuum,
            Target::TimesFaster(20.0),
        );
    }

    let (megabytes, files) = size_of(folder.path())?;
    table.sizes("size of twenty such saves", megabytes, "one world", one_world_mb, 1.5);
    let row = ["files of twenty such saves", &files.to_string(), "", "", ""];
    table.row(row, Some(("at most 200".into(), files <= 200)));

    let read_nine = |mut world: World| {
        for key in &data.keys[50_000..50_009] {
            world.get::<Terrain>(key)?.context("no such chunk")?;
        }
        anyhow::Ok(world)
    };
    let [load, open] = race([&mut || time(|| read_nine(games.load_latest()?.0)), &mut || {
        time(|| read_nine(in_place.open()?.0))
    }])?;
    let job = "continue the last of them and read nine chunks";
    table.versus(job, load, "opening the same world in place", open, Target::Within(1.25));

    slots.list()?.iter().try_for_each(|listed| slots.delete(&listed.slot))?;
    let left = size_of(folder.path())?.0;
    let row = ["size after deleting them", &format!("{:.0} bytes", left * 1e6), "", "", ""];
    table.row(row, Some(("under 1 KB".into(), left < 1e-3)));
    Ok(())
}
