//! A real game's world, save after save.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use savestone_region::{Key, World};
use walkdir::WalkDir;

use crate::files::{scratch, size_of};
use crate::stores::{Sqlite, Store};
use crate::table::{Table, Target};
use crate::terrain::ZSTD_LEVEL;
use crate::timing::{race, time};

/// The JSON files of one save, by relative path.
type Save = BTreeMap<String, String>;

pub fn run(table: &mut Table, folder: &Path) -> Result<()> {
    let folders = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
    let saves = folders.into_iter().map(|it| read(it?.path())).collect::<Result<Vec<_>>>()?;
    let last = saves.last().context("the folder holds no save")?;
    let raw_mb = last.values().map(String::len).sum::<usize>() as f64 / 1e6;
    // Both sides are handed only what changed, as by a game that tracks it.
    let changes: Vec<Save> = (saves.iter().enumerate())
        .map(|(n, save)| {
            let is_new =
                |(key, json): &(&String, &String)| n == 0 || saves[n - 1].get(*key) != Some(json);
            save.iter().filter(is_new).map(|(key, json)| (key.clone(), json.clone())).collect()
        })
        .collect();

    let ours = |saves: &[Save], folder: &Path| -> Result<(World, Duration)> {
        let mut world = World::at(folder).open()?.0;
        let mut total = Duration::ZERO;
        for save in saves {
            save.iter()
                .try_for_each(|(key, json)| world.import(Key::location(key), json.clone()))?;
            total += time(|| world.commit())?;
        }
        Ok((world, total))
    };
    let [importing, on_sqlite] =
        race([&mut || Ok(ours(&changes, scratch()?.path())?.1), &mut || {
            into_sqlite(&changes, scratch()?.path())
        }])?;
    let job = format!("store {} saves of a real world, {raw_mb:.1} MB at the last", saves.len());
    table.versus(&job, importing, "a sorted `Value` and zstd into SQLite", on_sqlite, Target::None);

    let alone = scratch()?;
    let mut world = ours(std::slice::from_ref(last), alone.path())?.0;
    table.sizes("size of its last save", size_of(alone.path())?.0, "its JSON", raw_mb, 1.0 / 9.0);
    world.compact()?;
    table.sizes(
        "the same after `compact`",
        size_of(alone.path())?.0,
        "its JSON",
        raw_mb,
        1.0 / 13.0,
    );
    Ok(())
}

fn into_sqlite(saves: &[Save], folder: &Path) -> Result<Duration> {
    let (mut sqlite, mut compressor) =
        (Sqlite::create(folder)?, zstd::bulk::Compressor::new(ZSTD_LEVEL)?);
    time(|| {
        saves.iter().try_for_each(|save| {
            let mut stored = Vec::new();
            for json in save.values() {
                let canonical =
                    serde_json::to_vec(&serde_json::from_str::<serde_json::Value>(json)?)?;
                stored.push(compressor.compress(&canonical)?);
            }
            sqlite.commit(
                &save
                    .keys()
                    .map(String::as_str)
                    .zip(stored.iter().map(Vec::as_slice))
                    .collect::<Vec<_>>(),
            )
        })
    })
}

fn read(folder: &Path) -> Result<Save> {
    let mut save = Save::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let key = entry.path().strip_prefix(folder)?.display().to_string();
            save.insert(key, std::fs::read_to_string(entry.path())?);
        }
    }
    Ok(save)
}
