//! Taking over the folder `SLOT.world`, in which version 0.1.0 saved a region in place.
//!
//! The folder is only read. A note beside it keeps it from being taken over again, as it would be
//! once the player has deleted the saved game.

use std::fmt::Write as _;
use std::fs;

use anyhow::{Context, Result, bail};
use savestone_region::{Error, InSlots, Options, StoreError, World};
use village::{Build, Region};

use super::args::Args;

const NOTE: &str = "\
The folder of this name has become a saved game, and is no longer played.
To have it taken over again, delete that saved game and this file.
";

/// Makes a saved game of the old folder that the options name, if there is one, and gives the slot
/// to load.
pub(super) fn take_over<'a>(
    args: &'a Args,
    build: &Build,
    saved_games: &Options<InSlots>,
    told: &mut String,
) -> Result<&'a str> {
    let (source, name) = (args.source(), format!("{}.world", args.source()));
    let (folder, note) = (args.dir.join(&name), args.dir.join(format!("{name}.taken-over")));
    let old = Region::declare(build, World::at(&folder));
    let cannot = || format!("cannot take over `{}`", name.escape_debug());
    if !folder.is_dir() || note.try_exists().with_context(cannot)? {
        return Ok(source);
    }
    // The old game was stopped before its first save.
    if matches!(old.view(), Err(Error::Store(StoreError::NotFound))) {
        return Ok(source);
    }
    let slot = match saved_games.view(source) {
        Err(Error::Store(StoreError::NotFound)) => source,
        // Version 0.1.0 let a single village and a region have the same name.
        Err(Error::Store(StoreError::WrongWorld(_))) if args.slot != source => &args.slot,
        Err(Error::Store(StoreError::WrongWorld(_))) => bail!(
            "{}: its slot holds another kind of game, so give the region a new name with \
             --from {source:?} --slot NAME",
            cannot()
        ),
        // An earlier run was stopped before it wrote the note, or the slot has been saved over.
        Ok(_) => {
            writeln!(told, "`{name}` is left as it is, since `{source}` is a saved game already.")?;
            return fs::write(note, NOTE).map(|()| source).with_context(cannot);
        }
        // Loading the slot reports this.
        Err(_) => return Ok(source),
    };
    import(&old, saved_games, slot, told).with_context(cannot)?;
    fs::write(note, NOTE).with_context(cannot)?;
    writeln!(
        told,
        "Took over `{name}` as `{}`. The folder is left as it is.",
        slot.escape_debug()
    )?;
    Ok(slot)
}

/// Imports the world into `slot`, and each other side of a fork into a slot of its own.
fn import(
    old: &Options,
    saved_games: &Options<InSlots>,
    slot: &str,
    told: &mut String,
) -> Result<()> {
    let (view, report) = old.view()?;
    report.recovered.iter().try_for_each(|recovered| writeln!(told, "  {recovered}"))?;
    for (number, fork) in (2..).zip(&report.forks) {
        let side = format!("{slot}-side{number}");
        match saved_games.import(&side, &old.view_at(fork.place)?) {
            // An earlier run was stopped after this side.
            Err(Error::Store(StoreError::NameTaken { .. })) => {}
            imported => drop(imported?),
        }
        writeln!(told, "The old world has forked: to play side {number}, use --slot {side:?}.")?;
    }
    Ok(saved_games.import(slot, &view).map(drop)?)
}
