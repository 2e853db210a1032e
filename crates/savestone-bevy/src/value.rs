//! Components and resources, each a type `C` that is stored as the record `R`.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use savestone_record::{Fault, FaultKind, Opaque, Record};

use crate::contents::{Row, Section, encode_rows};
use crate::encoding::Encoding;
use crate::entity_count::entities_in;
use crate::ids::{OwnId, StableId, persistent};
use crate::part::{AnyRules, Part, Stored};
use crate::part_json::PartJson;

pub(crate) fn component<C, R>(component: ComponentId) -> Part
where
    C: Component + Clone + From<R>,
    R: Record + From<C> + 'static,
{
    Part {
        kind: R::KIND,
        version: R::VERSION,
        section: Section::Components,
        component: Some(component),
        release_sources: None,
        copy: |world| {
            let mut query = persistent::<(&OwnId, &C)>(world);
            let copies = query.iter(world);
            let mut rows = Vec::with_capacity(copies.len());
            copies.for_each(|(&OwnId(id), value)| rows.push(Row { id, value: value.clone() }));
            Box::new(move |encoding, rules| {
                // Unsaved entities are numbered as they are met, which must not depend on tables.
                rows.sort_by_key(|row| row.id);
                let records = rows.into_iter().map(|Row { id, value }| {
                    let locate = |fault| Section::Components.locate(R::KIND, in_row(id, fault));
                    Row { id, value: to_record::<C, R>(value, encoding, rules, locate) }
                });
                encode_rows(records.collect())
            })
        },
        stage: |stored, columns| {
            let rows = stored.data.map(PartJson::decode::<Vec<Row<R>>>).transpose()?;
            let rows = rows.into_iter().flatten().map(|Row { id, value }| {
                let value = from_record::<C, R>(value, stored);
                Ok(Row { id, value: value.map_err(|fault| in_row(id, fault))? })
            });
            let rows = rows.collect::<Result<_, Fault>>()?;
            columns.add_values(rows, stored.exact, |world, restorer, entity, mut value| {
                restorer.remap(world, R::KIND, &mut value);
                if let Ok(mut entity) = world.get_entity_mut(entity) {
                    entity.insert(value);
                }
            })
        },
    }
}

pub(crate) fn resource<C, R>() -> Part
where
    C: Resource + Clone + FromWorld + From<R>,
    R: Record + From<C> + 'static,
{
    Part {
        kind: R::KIND,
        version: R::VERSION,
        section: Section::Resources,
        component: None,
        release_sources: None,
        copy: |world| {
            let copy = world.get_resource::<C>().cloned();
            Box::new(move |encoding, rules| {
                let locate = |fault| Section::Resources.locate(R::KIND, fault);
                let record = copy.map(|value| to_record::<C, R>(value, encoding, rules, locate));
                record.as_ref().map(Opaque::encode).transpose()
            })
        },
        stage: |stored, columns| {
            let read = |data: &PartJson| from_record::<C, R>(data.decode()?, stored);
            let value = stored.data.map(read).transpose()?;
            let was_registered = stored.version.is_some();
            columns.resources.push_back(Box::new(move |world, restorer| match value {
                Some(mut value) => {
                    restorer.remap(world, R::KIND, &mut value);
                    world.insert_resource(value);
                }
                None if was_registered => drop(world.remove_resource::<C>()),
                None => {
                    let default = C::from_world(world);
                    world.insert_resource(default);
                }
            }));
            Ok(())
        },
    }
}

/// A record that breaks a rule is still encoded, so that the world reaches a rescue file.
fn to_record<C: Component, R: Record + From<C> + 'static>(
    mut value: C,
    encoding: &mut Encoding,
    rules: Option<&AnyRules>,
    locate: impl FnOnce(Fault) -> Fault,
) -> R {
    let remapped = encoding.remap(&mut value);
    let record = R::from(value);
    let checked = if entities_in(&record) > remapped {
        let message = "an `Entity` in it would name another entity after a load: mark the field \
                       `#[entities]`, or give a resource `#[component(map_entities)]`";
        Err(Fault::new(FaultKind::DanglingReference, message))
    } else {
        rules.and_then(AnyRules::of::<R>).map_or(Ok(()), |rules| rules.validate(&record))
    };
    if let Err(fault) = checked {
        encoding.refusal.get_or_insert_with(|| locate(fault.in_record(R::KIND)));
    }
    record
}

fn from_record<C: From<R>, R: Record + 'static>(
    mut record: R,
    stored: Stored<'_>,
) -> Result<C, Fault> {
    if let Some(rules) = stored.rules.and_then(AnyRules::of::<R>) {
        let normalised = rules.normalise(&mut record, stored.version.unwrap_or(R::VERSION));
        normalised.and_then(|()| rules.validate(&record)).map_err(|it| it.in_record(R::KIND))?;
    }
    Ok(record.into())
}

fn in_row(id: StableId, fault: Fault) -> Fault {
    fault.in_field("value").in_id(id)
}
