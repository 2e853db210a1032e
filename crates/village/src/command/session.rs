//! What both modes do alike: choosing the save to continue, and deciding whether to save.

use std::fmt::Write as _;

use anyhow::{Context, Result, bail};
use savestone_region::Error;
use savestone_schema::Tick;
use savestone_slots::{Error as SlotError, Fork, LoadReport, Slots, Standing};

use super::args::Args;
use super::fork::{Picked, tell_sides};

/// Which save a mode is asked to load.
pub(super) enum Wanted<'a> {
    /// The slot's latest.
    Latest,
    /// The one that the slot last refused, repaired.
    Rescued,
    /// Another side of a fork.
    Side(&'a Fork),
}

/// Loads the save in `slot` that the options ask for, or gives `None` if a new game is to be
/// started. The report keeps only the forks that the player has yet to answer.
pub(super) fn load<Game>(
    args: &Args,
    slot: &str,
    told: &mut String,
    load: impl Fn(Wanted<'_>) -> Result<(Game, LoadReport), Error>,
) -> Result<Option<(Game, LoadReport)>> {
    let name = slot.escape_debug();
    let (game, report) = match load(if args.rescue { Wanted::Rescued } else { Wanted::Latest }) {
        Err(Error::Store(SlotError::NotFound)) if args.rescue => {
            bail!("`{name}` has no rescue file")
        }
        // Any other error may hide a save, which a new game would replace.
        Err(Error::Store(SlotError::NotFound)) if args.from.is_none() => {
            return args.side.map_or(Ok(None), |side| Err(side.of_no_game()));
        }
        loaded => loaded.with_context(|| format!("cannot load `{name}`"))?,
    };

    tell_sides(&report.header.title, &report.forks, told)?;
    let Some(side) = args.side else { return Ok(Some((game, report))) };
    let (game, mut report) = match side.among(&report.forks)? {
        Picked::Default => (game, report),
        Picked::Other(fork) => load(Wanted::Side(fork))
            .with_context(|| format!("cannot load side {side}, {}", fork.place))?,
    };
    report.forks.clear();
    writeln!(told, "Picked side {side}.")?;
    Ok(Some((game, report)))
}

/// Says which save has been loaded, and whether it stands in for a damaged one.
pub(super) fn tell_loaded(
    args: &Args,
    report: &LoadReport,
    tick: Tick,
    told: &mut String,
) -> Result<()> {
    let how = if args.rescue { "Repaired the rescue file of" } else { "Loaded" };
    writeln!(told, "{how} `{}` at {tick}.", report.slot.escape_debug())?;
    Ok(report.recovered.iter().try_for_each(|recovered| writeln!(told, "  {recovered}"))?)
}

/// Runs `save`, unless the player has only looked at the `unanswered` forks.
pub(super) fn save<R>(
    args: &Args,
    slots: &Slots<R>,
    unanswered: &[Fork],
    told: &mut String,
    save: impl FnOnce() -> Result<(), Error>,
) -> Result<()> {
    // Any save ends the reports of a fork, so a player who has only looked must not make one.
    if args.ticks == 0 && !args.rescue && !unanswered.is_empty() {
        return Ok(writeln!(told, "Nothing was played or saved, so the fork stays open.")?);
    }
    let name = args.slot.escape_debug();
    match save() {
        Err(
            error @ (Error::Refused { rescue: Some(_), .. }
            | Error::Store(SlotError::Refused { rescue: Some(_), .. })),
        ) => bail!(
            "cannot save `{name}`: {error}\nIt is in a rescue file; --rescue tries to repair it."
        ),
        saved => saved.with_context(|| format!("cannot save `{name}`"))?,
    }
    writeln!(told, "Saved `{name}`.")?;
    tell_where_sides_are_kept(slots, unanswered, told)
}

/// Once the player has played on, `--side` no longer finds these forks, so this says what does.
fn tell_where_sides_are_kept<R>(slots: &Slots<R>, forks: &[Fork], told: &mut String) -> Result<()> {
    for (number, fork) in (2..).zip(forks) {
        // The save that has just been made may have moved the side to another file.
        let history = slots.history(&fork.place.slot)?;
        let kept = history.iter().find(|file| {
            file.header.as_ref().is_ok_and(|header| header.lineage.id == fork.lineage.id)
        });
        let Some(kept) = kept else { continue };
        let how = match kept.standing {
            Standing::Current => format!("use --slot {:?}", kept.slot),
            _ => format!("copy {:?} to other.sav and use --slot other", kept.file_name),
        };
        writeln!(told, "  playing on has picked side 1; to play side {number}, {how}")?;
    }
    Ok(())
}
