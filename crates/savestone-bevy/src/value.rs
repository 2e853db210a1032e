//! Components and resources, each a type `C` that is stored as the record `R`.

use bevy_ecs::prelude::*;
use savestone_record::{Fault, FaultKind, Opaque, Record};

use crate::capture::Encoding;
use crate::entity_count::entities_in;
use crate::ids::{StableId, persistent};
use crate::part::{Part, Row, Section, Stored, encode_rows};
use crate::part_json::PartJson;
use crate::register::SharedRules;

pub(crate) fn component<C, R>() -> Part
where
    C: Component + Clone + From<R>,
    R: Record + From<C> + 'static,
{
    Part {
        kind: R::KIND,
        version: R::VERSION,
        section: Section::Components,
        detach: None,
        copy: |world| {
            let mut query = persistent::<(&StableId, &C)>(world);
            let copies = query.iter(world);
            let mut rows = Vec::with_capacity(copies.len());
            copies.for_each(|(&id, value)| rows.push(Row { id, value: value.clone() }));
            Box::new(move |encoding| {
                let rules = encoding.registry.rules::<R>();
                // Unsaved entities are numbered as they are met, which must not depend on tables.
                rows.sort_by_key(|row| row.id);
                let records = rows.into_iter().map(|Row { id, value }| {
                    let locate = |fault| Section::Components.locate(R::KIND, in_row(id, fault));
                    Row { id, value: to_record(value, encoding, rules.as_ref(), locate) }
                });
                encode_rows(records.collect())
            })
        },
        stage: |stored, staged| {
            let Some(data) = stored.data else { return Ok(()) };
            let rules = staged.registry.rules::<R>();
            let rows = data.decode::<Vec<Row<R>>>()?.into_iter().map(|Row { id, value }| {
                let value = from_record::<C, R>(value, rules.as_ref(), stored);
                Ok(Row { id, value: value.map_err(|fault| in_row(id, fault))? })
            });
            staged.add_rows(rows.collect::<Result<_, Fault>>()?, |restorer, entity, mut value| {
                restorer.remap(R::KIND, &mut value);
                if let Ok(mut entity) = restorer.world.get_entity_mut(entity) {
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
        detach: None,
        copy: |world| {
            let copy = world.get_resource::<C>().cloned();
            Box::new(move |encoding| {
                let rules = encoding.registry.rules::<R>();
                let locate = |fault| Section::Resources.locate(R::KIND, fault);
                let record = copy.map(|value| to_record(value, encoding, rules.as_ref(), locate));
                record.as_ref().map(Opaque::encode).transpose()
            })
        },
        stage: |stored, staged| {
            let rules = staged.registry.rules::<R>();
            let read =
                |data: &PartJson| from_record::<C, R>(data.decode()?, rules.as_ref(), stored);
            let value = stored.data.map(read).transpose()?;
            let was_registered = stored.version.is_some();
            staged.resources.push(Box::new(move |restorer| match value {
                Some(mut value) => {
                    restorer.remap(R::KIND, &mut value);
                    restorer.world.insert_resource(value);
                }
                None if was_registered => drop(restorer.world.remove_resource::<C>()),
                None => {
                    let default = C::from_world(restorer.world);
                    restorer.world.insert_resource(default);
                }
            }));
            Ok(())
        },
    }
}

/// A record that breaks a rule is still encoded, so that the world reaches a rescue file.
fn to_record<C: Component, R: Record + From<C>>(
    mut value: C,
    encoding: &mut Encoding,
    rules: Option<&SharedRules<R>>,
    locate: impl FnOnce(Fault) -> Fault,
) -> R {
    let remapped = encoding.remap(&mut value);
    let record = R::from(value);
    let checked = if entities_in(&record) > remapped {
        let message = "an `Entity` in it would name another entity after a load: mark the field \
                       `#[entities]`, or give a resource `#[component(map_entities)]`";
        Err(Fault::new(FaultKind::DanglingReference, message))
    } else {
        rules.map_or(Ok(()), |rules| rules.validate(&record))
    };
    if let Err(fault) = checked {
        encoding.refusal.get_or_insert_with(|| locate(fault.in_record(R::KIND)));
    }
    record
}

fn from_record<C: From<R>, R: Record>(
    mut record: R,
    rules: Option<&SharedRules<R>>,
    stored: Stored<'_>,
) -> Result<C, Fault> {
    if let Some(rules) = rules {
        let normalised = rules.normalise(&mut record, stored.version.unwrap_or(R::VERSION));
        normalised.and_then(|()| rules.validate(&record)).map_err(|it| it.in_record(R::KIND))?;
    }
    Ok(record.into())
}

fn in_row(id: StableId, fault: Fault) -> Fault {
    fault.in_field("value").in_id(id)
}
