//! Recovering a world that has a folder of its own.

use std::path::Path;

use savestone_region::{Generation, Options};

use super::repair::{Step, check_mended};
use super::report::Recovery;
use crate::context::Context;
use crate::failure::{About, Failure};
use crate::source::{Source, existing};
use crate::verdict::Verdict;

pub(super) fn recover(path: &Path, step: Step, context: &Context) -> Result<Recovery, Failure> {
    let options = existing(path, context)?;
    // The lock comes first, so that no game commits between the checks and the repair.
    let world = (step == Step::Apply).then(|| options.open()).transpose().about(path)?;
    let verdict = Verdict::of(&Source::named(path), context)?;
    let (view, report) = options.view().about(path)?;
    let Some(open) = view.generation() else { return Ok(Recovery::default()) };

    let (mut recovery, mut target) = (Recovery::default(), open);
    if let Some(damage) = verdict.damaged_chunk().about(path)? {
        recovery.pass_over(format!("generation {open}"), damage);
        target = sound_generation(&options, open, &mut recovery).about(path)?;
    } else if report.recovered.is_some() {
        // A game already opens an earlier generation in place of the newest.
        verdict.problems.iter().for_each(|it| recovery.pass_over(it.file.clone(), &it.problem));
    } else {
        recovery.plan_mending(&verdict);
    }
    if !recovery.damaged.is_empty() {
        recovery.source = Some(format!("generation {target}"));
    }

    let Some((mut world, _)) = world.filter(|_| recovery.is_needed()) else { return Ok(recovery) };
    if recovery.source.is_some() {
        world.roll_back(target).about(path)?;
    }
    // A commit mends only the damage that has been met, and this meets all of it.
    world.view().verify();
    world.commit().about(path)?;
    // A commit changes neither `CURRENT` nor another writer's files. A new generation replaces both.
    if check_mended(path, context).is_err() {
        world.roll_back(world.view().generation().unwrap_or(target)).about(path)?;
        check_mended(path, context)?;
    }
    Ok(Recovery { is_applied: true, ..recovery })
}

/// The newest generation that has all its chunks. Those that `open` follows from come before any
/// other side of a fork.
fn sound_generation(
    options: &Options,
    open: Generation,
    recovery: &mut Recovery,
) -> Result<Generation, Failure> {
    let mut all = options.generations()?;
    let own = all.extract_if(.., |it| it.generation == open).last();
    all.sort_by_key(|it| !own.as_ref().is_some_and(|own| own.lineage.follows(&it.lineage)));
    for generation in all.into_iter().map(|it| it.generation) {
        match Verdict::default().with_files_of(&options.view_at(generation)?).damaged_chunk()? {
            Some(damage) => recovery.pass_over(format!("generation {generation}"), damage),
            None => return Ok(generation),
        }
    }
    let Failure { status, message } = recovery.no_intact_copy();
    Err(Failure::new(
        status,
        format!("{message}; `savestone world export --salvage` gets the rest"),
    ))
}
