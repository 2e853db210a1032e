//! Saving to and loading from slots, on the real disk.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use savestone_record::{Rules, decode};
use savestone_schema::{SimulationStateRecord as State, StateRules};
use savestone_slots::{Details, Slots};

use crate::codec::sorted_through_value;
use crate::table::{Table, Target, shown};
use crate::timing::{race, time};
use crate::{mirror, scratch, village_of};

/// As for a slot.
const ZSTD_LEVEL: i32 = 1;

pub fn run(table: &mut Table, megabytes: f64) -> Result<()> {
    let (game, ours_at, theirs_at) = (village_of(megabytes), scratch()?, scratch()?);
    let (state, rules, folder) = (game.state(), game.rules(), theirs_at.path());
    let mirror: mirror::State = decode(&mirror::old_json([state].into_iter())?)?;
    let slots = Slots::open(&ours_at)?.with_rules(game.rules());
    let job = |name: &str| format!("{name}, {megabytes} MB");

    let [ours, assembled, bitcode] = race([
        &mut || time(|| slots.save("quick", state)),
        &mut || time(|| save_with_our_guarantees(folder, state, &rules)),
        &mut || time(|| publish(folder, "bitcode", &bitcode::encode(&mirror))),
    ])?;
    let peer = "the same guarantees from serde_json, zstd and crc32fast";
    table.versus(&job("slot save"), ours, peer, assembled, Target::TimesFaster(3.0));
    table.versus(
        &job("slot save"),
        ours,
        "bitcode, durable and nothing else",
        bitcode,
        Target::None,
    );

    publish(folder, "json", &zstd::bulk::compress(&serde_json::to_vec(state)?, ZSTD_LEVEL)?)?;
    publish(folder, "rmp", &rmp_serde::to_vec(state)?)?;
    publish(folder, "savefile", &savefile::save_to_mem(0, &mirror)?)?;
    let read = |name: &str| fs::read(folder.join(name));
    let [ours, json, rmp, savefile, bitcode] = race([
        &mut || time(|| slots.load::<State>("quick")),
        &mut || time(|| anyhow::Ok(serde_json::from_str::<State>(&decompress(&read("json")?)?)?)),
        &mut || time(|| anyhow::Ok(rmp_serde::from_slice::<State>(&read("rmp")?)?)),
        &mut || {
            time(|| anyhow::Ok(savefile::load_from_mem::<mirror::State>(&read("savefile")?, 0)?))
        },
        &mut || time(|| anyhow::Ok(bitcode::decode::<mirror::State>(&read("bitcode")?)?)),
    ])?;
    table.versus(
        &job("slot load"),
        ours,
        "serde_json with zstd, unvalidated",
        json,
        Target::Within(1.25),
    );
    for (peer, theirs) in [("rmp-serde", rmp), ("savefile", savefile), ("bitcode", bitcode)] {
        table.versus(
            &job("slot load"),
            ours,
            &format!("{peer}, unvalidated"),
            theirs,
            Target::None,
        );
    }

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
    let snapshot = crate::timing::median(snapshots);
    let more = format!("{} more", shown(handing_over));
    let cells = [
        &job("game thread in a background save"),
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
    slots.save_with("0", village_of(45.0).state(), &Details::titled("The old mill, day 12"))?;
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

/// Valid, canonical, proved to load, compressed, checksummed, durable, and with a checked backup.
fn save_with_our_guarantees(folder: &Path, state: &State, rules: &StateRules) -> Result<()> {
    rules.validate(state)?;
    let json = sorted_through_value(state)?;
    let mut copy: State = serde_json::from_str(str::from_utf8(&json)?)?;
    rules.normalise(&mut copy, 16)?;
    rules.validate(&copy)?;
    let mut bytes = zstd::bulk::compress(&json, ZSTD_LEVEL)?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    if let Ok(old) = fs::read(folder.join("save"))
        && old
            .split_last_chunk()
            .is_some_and(|(body, crc)| crc32fast::hash(body).to_le_bytes() == *crc)
    {
        fs::rename(folder.join("save"), folder.join("backup"))?;
    }
    publish(folder, "save", &bytes)
}

/// Write, sync, rename, sync.
pub fn publish(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let mut file = File::create(folder.join("temporary"))?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(folder.join("temporary"), folder.join(name))?;
    Ok(File::open(folder)?.sync_all()?)
}

/// In one call into a buffer of the right size, which is zstd's quickest way.
fn decompress(stored: &[u8]) -> Result<String> {
    let size = zstd::zstd_safe::get_frame_content_size(stored).ok().flatten().unwrap_or(0);
    Ok(String::from_utf8(zstd::bulk::decompress(stored, size.try_into()?)?)?)
}
