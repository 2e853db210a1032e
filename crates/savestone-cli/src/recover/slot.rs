//! Recovering a slot, which holds a document or a world.

use std::path::Path;

use savestone_region::{Error as WorldError, World};
use savestone_slots::{Damage, Error, Part, SaveFile, Slots, Standing, Stored};

use super::repair::{Step, check_mended};
use super::report::Recovery;
use crate::context::Context;
use crate::failure::{About, Failure};
use crate::source::Source;
use crate::verdict::Verdict;

/// The condition of one file of a slot.
enum Condition {
    Intact,
    /// It loads only through the spare copy of its header.
    DamagedHeader(Damage),
    /// It is a world that has lost no chunk, whatever else is wrong with its files.
    World(Verdict),
    /// Its state, or a part of that, is gone for this reason.
    Lost(String),
}

pub(super) fn recover(path: &Path, step: Step, context: &Context) -> Result<Recovery, Failure> {
    let (slots, slot) = context.slot(path)?;
    let mut candidates = slots.history(slot).about(path)?;
    candidates.retain(|it| it.standing == Standing::Current || it.standing.is_fallback());
    // The slot's own file first, then the rest newest first, as a load tries them.
    candidates.sort_by_key(|it| it.standing != Standing::Current);

    let mut recovery = Recovery::default();
    for Stored { standing, file_name, .. } in candidates {
        let is_current = standing == Standing::Current;
        match examine(&slots, &path.with_file_name(&file_name), context)? {
            Condition::Lost(damage) => {
                recovery.pass_over(file_name, damage);
                continue;
            }
            Condition::DamagedHeader(damage) if is_current => {
                recovery.header_damage = Some(damage.to_string());
                recovery.source = Some(file_name.clone());
            }
            Condition::World(verdict) => recovery.plan_mending(&verdict),
            Condition::Intact | Condition::DamagedHeader(_) => {}
        }
        if !is_current {
            recovery.source = Some(file_name);
        }
        if step == Step::Apply && recovery.is_needed() {
            if recovery.source.is_some() {
                slots.restore(slot, standing).about(path)?;
            }
            if !recovery.mended.is_empty() {
                mend(&slots, slot, path, context)?;
            }
            recovery.is_applied = true;
        }
        return Ok(recovery);
    }
    Err(recovery.no_intact_copy()).about(path)
}

/// Reads the whole state of the file at `path`, and then looks at its header. A file that is only
/// unreadable or too new may well hold the latest progress, so that is a failure.
fn examine(slots: &Slots, path: &Path, context: &Context) -> Result<Condition, Failure> {
    let (disk, name) = context.file(path).about(path)?;
    let read = || -> Result<Option<Condition>, WorldError> {
        let file = SaveFile::on(&*disk, name)?.with_limits(context.limits);
        file.json()?;
        if file.header().world.is_some() {
            return World::in_slots(slots).view_file(&file).map(|_| None);
        }
        Ok(Some(match file.details() {
            // Rewriting the save would not bring back its thumbnail.
            Ok(_)
            | Err(Error::Damaged(
                Damage::Checksum(Part::Thumbnail) | Damage::Malformed(Part::Thumbnail),
            )) => Condition::Intact,
            Err(Error::Damaged(damage)) => Condition::DamagedHeader(damage),
            Err(error) => return Err(error.into()),
        }))
    };
    match read() {
        Ok(Some(condition)) => Ok(condition),
        Ok(None) => {
            let verdict = Verdict::of(&Source::named(path), context)?;
            Ok(match verdict.damaged_chunk().about(path)? {
                Some(damage) => Condition::Lost(damage),
                None => Condition::World(verdict),
            })
        }
        Err(WorldError::Store(Error::Damaged(damage))) => Ok(Condition::Lost(damage.to_string())),
        Err(WorldError::Store(error @ Error::Missing { .. })) => {
            Ok(Condition::Lost(error.to_string()))
        }
        Err(error) => Err(error).about(path),
    }
}

/// Writes the healed files of the world in `slot` again.
fn mend(slots: &Slots, slot: &str, path: &Path, context: &Context) -> Result<(), Failure> {
    let (mut world, _) = World::in_slots(slots).load(slot).about(path)?;
    // A commit mends only the damage that has been met, and this meets all of it.
    world.view().verify();
    world.commit().about(path)?;
    drop(world);
    // A commit changes neither the slot's own file nor another writer's. A new save replaces both.
    if check_mended(path, context).is_err() {
        slots.restore(slot, Standing::Current).about(path)?;
        check_mended(path, context)?;
    }
    Ok(())
}
