//! The half of a load that cannot fail: putting checked values into the `World`.

use std::collections::BTreeSet;

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::prelude::*;
use foldhash::HashMap;

use crate::ids::{Ids, persistent};
use crate::stage::{Column, Staged};
use crate::{Clocks, Persistent, StableId, WorldReport, unsaved};

/// How often persistent entities are swept away, when observers of a despawn spawn more.
const MAX_SWEEPS: usize = 16;

/// Present while a load despawns and inserts. An observer that must not act then, such as one that
/// drops loot on a despawn or gives a new entity persistent children, checks for it with
/// `Option<Res<Restoring>>`.
#[derive(Resource, Debug)]
#[non_exhaustive]
pub struct Restoring;

pub(crate) fn apply(staged: Staged, world: &mut World) -> WorldReport {
    let Staged { entities: ids, positions, next_id, clocks, resources, columns, kept, .. } = staged;
    world.insert_resource(Restoring);
    let detached = unsaved::set_apart(world, &staged.registry);
    despawn_persistent(world);

    world.resource_mut::<Ids>().next = next_id;
    let clocks = world.resource_mut::<Clocks>().0.restore(&clocks);
    let kept_kinds = kept.kinds().map(str::to_owned).collect();
    world.insert_resource(kept);
    // All exist before any is filled, so that a reference may point forwards.
    let entities = world.spawn_batch(std::iter::repeat_n((), ids.len())).collect();
    let (dead, dangling, kind) = (HashMap::default(), staged.dangling, "");
    let mut restorer = Restorer { world, entities, positions, dead, dangling, kind };
    resources.into_iter().for_each(|insert| insert(&mut restorer));
    restorer.fill(&ids, columns, &staged.plan);
    detached.into_iter().for_each(|reattach| reattach(&mut restorer));

    restorer.world.remove_resource::<Restoring>();
    let dangling = restorer.dangling.into_iter().collect();
    WorldReport { migrated: staged.migrated, kept: kept_kinds, dangling, clocks }
}

fn despawn_persistent(world: &mut World) {
    let mut query = persistent::<Entity>(world);
    for _ in 0..MAX_SWEEPS {
        let doomed: Vec<_> = query.iter(world).collect();
        if doomed.is_empty() {
            return;
        }
        // From the last row of each table, so that no other row has to fill the gap.
        for entity in doomed.into_iter().rev() {
            // It may have gone with its parent.
            world.try_despawn(entity).ok();
        }
    }
}

/// The world, and which of its entities each id of the save has become.
pub(crate) struct Restorer<'w> {
    pub(crate) world: &'w mut World,
    entities: Vec<Entity>,
    positions: HashMap<StableId, usize>,
    dead: HashMap<StableId, Entity>,
    dangling: BTreeSet<&'static str>,
    /// The part that is being remapped.
    kind: &'static str,
}

impl Restorer<'_> {
    /// Turns each id in `value` into an entity of this world.
    pub(crate) fn remap<C: Component>(&mut self, kind: &'static str, value: &mut C) {
        self.kind = kind;
        C::map_entities(value, self);
    }

    pub(crate) fn entity(&self, id: StableId) -> Entity {
        self.find(id).unwrap_or(Entity::PLACEHOLDER)
    }

    pub(crate) fn find(&self, id: StableId) -> Option<Entity> {
        self.positions.get(&id).map(|&position| self.entities[position])
    }

    /// Finishes each entity before starting the next. It is then always the last row of the table
    /// that it leaves, so no other row moves, and each table fills in the saved order.
    fn fill(&mut self, ids: &[StableId], mut columns: Vec<Column>, plan: &[(usize, usize)]) {
        let mut plan = plan.iter().peekable();
        for (position, &id) in ids.iter().enumerate() {
            let entity = self.entities[position];
            if self.world.get_entity(entity).is_ok() {
                self.world.resource_mut::<Ids>().restored = Some(id);
                self.world.entity_mut(entity).insert(Persistent);
            }
            while let Some(&(_, column)) = plan.next_if(|step| step.0 == position) {
                (columns[column].insert_next)(self, entity);
            }
        }
    }
}

impl EntityMapper for Restorer<'_> {
    fn get_mapped(&mut self, stored: Entity) -> Entity {
        let id = StableId::behind(stored);
        if id == StableId::NOBODY {
            return Entity::PLACEHOLDER;
        }
        self.find(id).unwrap_or_else(|| {
            self.dangling.insert(self.kind);
            *self.dead.entry(id).or_insert_with(|| {
                let entity = self.world.spawn_empty().id();
                self.world.despawn(entity);
                entity
            })
        })
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
