//! A relationship, stored once: each target with its sources in order.
//!
//! Sources whose target is not saved are listed under nobody, so that a load can report them.

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::{Relationship, RelationshipHookMode, RelationshipSourceCollection};
use foldhash::{HashMap, HashMapExt};
use savestone_record::{Fault, FaultKind};

use crate::columns::Columns;
use crate::contents::{Row, Section, encode_rows};
use crate::ids::{OwnId, StableId, StaysThroughALoad, persistent, unfiltered};
use crate::part::{Copied, Link, Part, Reattach, Stored};
use crate::restorer::Restorer;

pub(crate) fn part<R: Relationship>(kind: &'static str) -> Part {
    Part {
        kind,
        version: 1,
        section: Section::Components,
        component: None,
        copy: copy::<R>,
        stage: stage::<R>,
        release_sources: Some(release_sources::<R>),
    }
}

fn copy<R: Relationship>(world: &mut World) -> Copied {
    // One flat list, since a list for each target would cost the frame an allocation each.
    let (mut links, mut empty) = (Vec::new(), Vec::new());
    let mut targets = persistent::<(&OwnId, &R::RelationshipTarget)>(world);
    targets.iter(world).for_each(|(&OwnId(id), sources)| {
        links.extend(sources.iter().map(|source| (id, source)));
        // The clone of a parent has an empty `Children`, which queries can tell from none.
        empty.extend(sources.is_empty().then(|| Row { id, value: Vec::new() }));
    });
    let mut ends = Vec::new();
    persistent::<(&OwnId, &R)>(world)
        .iter(world)
        .for_each(|(&OwnId(id), relationship)| ends.push((id, relationship.get())));
    Box::new(move |encoding, _| {
        let loose = ends.into_iter().filter(|&(_, target)| encoding.id_of(target).is_none());
        let mut loose = Row { id: StableId::NOBODY, value: Vec::from_iter(loose.map(|it| it.0)) };
        loose.value.sort_unstable();
        let rows = links.chunk_by(|a, b| a.0 == b.0).map(|links| {
            let saved = links.iter().filter_map(|link| encoding.id_of(link.1));
            Row { id: links[0].0, value: saved.collect() }
        });
        encode_rows(rows.chain([loose]).filter(|row| !row.value.is_empty()).chain(empty).collect())
    })
}

/// Both ends are put in place without Bevy's upkeep, which would move entities between tables out
/// of order. So whatever that upkeep guarantees is checked here.
fn stage<R: Relationship>(stored: Stored<'_>, columns: &mut Columns) -> Result<(), Fault> {
    let Some(data) = stored.data else { return Ok(()) };
    let mut targets: Vec<Row<Vec<StableId>>> = data.decode()?;
    if targets.extract_if(.., |target| target.id == StableId::NOBODY).count() > 0 {
        columns.dangling.insert(stored.kind);
    }
    let mut sources = Vec::new();
    let mut one = <R::RelationshipTarget as RelationshipTarget>::with_capacity(1);
    one.collection_mut_risky().add(Entity::from_bits(2));
    let is_one_to_one = one.collection().source_to_remove_before_add().is_some();
    // A source may have been despawned while the relationship was kept for an absent mod.
    targets.retain_mut(|target| {
        let was_empty = target.value.is_empty();
        target.value.retain(|source| columns.positions.contains_key(source));
        was_empty || !target.value.is_empty()
    });
    for target in &targets {
        if is_one_to_one && target.value.len() > 1 {
            return Err(broken(target.id, "a one-to-one relationship has several sources"));
        }
        if !R::ALLOW_SELF_REFERENTIAL && target.value.contains(&target.id) {
            return Err(broken(target.id, "the entity is related to itself"));
        }
        sources.extend(target.value.iter().map(|&id| Row { id, value: target.id }));
    }
    let acyclic =
        if R::RelationshipTarget::LINKED_SPAWN { check_no_cycle(&sources) } else { Ok(()) };
    columns.add_links(targets, insert_target::<R::RelationshipTarget>)?;
    columns.add_links(sources, |world, restorer, source, target| {
        let relationship = R::from(restorer.entity(target));
        if let Ok(mut source) = world.get_entity_mut(source) {
            source.insert_with_relationship_hook_mode(relationship, RelationshipHookMode::Skip);
        }
    })?;
    acyclic
}

fn insert_target<T: RelationshipTarget>(
    world: &mut World,
    restorer: &mut Restorer,
    target: Entity,
    ids: Vec<StableId>,
) {
    let mut sources = T::with_capacity(ids.len());
    sources.collection_mut_risky().extend_from_iter(ids.into_iter().map(|id| restorer.entity(id)));
    let Ok(mut target) = world.get_entity_mut(target) else { return };
    if let Some(added_by_observers) = target.get::<T>() {
        sources.collection_mut_risky().extend_from_iter(added_by_observers.iter());
    }
    target.insert_with_relationship_hook_mode(sources, RelationshipHookMode::Skip);
}

/// Empties each persistent target's list of sources, so that despawning it takes no other entity
/// along. Gives the links of the sources that are to outlive the load.
fn release_sources<R: Relationship>(world: &mut World) -> Vec<Link> {
    let mut targets = persistent::<(&OwnId, &mut R::RelationshipTarget)>(world);
    let mut staying = unfiltered::<(), (With<R>, StaysThroughALoad)>(world);
    let mut links = Vec::new();
    if staying.iter(world).next().is_some() {
        for (&OwnId(target), sources) in targets.iter(world) {
            let sources = sources.iter().filter(|&source| staying.get(world, source).is_ok());
            links.extend(sources.map(|source| Link { source, target, detach: detach::<R> }));
        }
    }
    targets.iter_mut(world).for_each(|(_, mut sources)| sources.collection_mut_risky().clear());
    links
}

fn detach<R: Relationship>(world: &mut World, source: Entity) -> Option<Reattach> {
    let mut relationship = world.get_entity_mut(source).ok()?.take::<R>()?;
    Some(Box::new(move |world, target| {
        // In a one-to-one relationship, an unsaved source must not push out the saved one.
        let sources = world.get::<R::RelationshipTarget>(target);
        if sources.is_none_or(|it| it.collection().source_to_remove_before_add().is_none())
            && let Ok(mut source) = world.get_entity_mut(source)
        {
            relationship.set_risky(target);
            source.insert(relationship);
        }
    }))
}

/// A hierarchy with a cycle would hang any system that walks up it.
fn check_no_cycle(sources: &[Row<StableId>]) -> Result<(), Fault> {
    let parents: HashMap<_, _> = sources.iter().map(|row| (row.id, row.value)).collect();
    let mut first_reached_by = HashMap::with_capacity(sources.len());
    for start in sources {
        let mut at = start.id;
        while let Some(&parent) = parents.get(&at).filter(|&&parent| parent != at) {
            match first_reached_by.insert(at, start.id) {
                Some(walk) if walk == start.id => {
                    return Err(broken(at, "the entity is its own ancestor"));
                }
                Some(_) => break,
                None => at = parent,
            }
        }
    }
    Ok(())
}

fn broken(id: StableId, message: &str) -> Fault {
    Fault::new(FaultKind::Invariant, message).in_id(id)
}
