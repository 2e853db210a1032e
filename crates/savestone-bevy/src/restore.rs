//! The half of a load that cannot fail: putting checked values into the `World`, in small steps.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::vec;

use bevy_ecs::archetype::{Archetype, ArchetypeId};
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use foldhash::HashMap;
use savestone_clock::{RestoreReport, SavedClocks};

use crate::clearing::Clearing;
use crate::clocks;
use crate::columns::{Column, Columns, InsertResource};
use crate::ids::{Ids, Persistent, StableId, count_persistent};
use crate::kept::Kept;
use crate::restorer::Restorer;
use crate::stage::Staged;

/// How many empty entities one step spawns.
const SPAWN_BATCH: usize = 1024;

/// Present while a load or a new game despawns and inserts.
///
/// An observer that must not act then, such as one that drops loot on a despawn, checks for it with
/// `Option<Res<Restoring>>`. A [`LoadingScreen`](crate::LoadingScreen) reads the progress from it.
#[derive(Resource, Debug)]
pub struct Restoring {
    progress: f32,
}

impl Restoring {
    /// How much of the work is done, from 0 to 1. It changes between frames, and never goes back.
    pub fn progress(&self) -> f32 {
        self.progress
    }
}

/// Where a restored world differs from a plain copy of the saved one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldReport {
    /// The kinds that stepped up from an earlier version.
    pub migrated: Vec<&'static str>,
    /// The kinds that this build has not registered, which are now [`Kept`].
    pub kept: Vec<String>,
    /// The kinds that refer to an entity that was despawned or not saved. Each such reference is
    /// now to a despawned entity, and each such relationship is gone.
    pub dangling: Vec<&'static str>,
    /// Which clocks found their time.
    pub clocks: RestoreReport,
}

/// A world that is being replaced. The work can stop after any step and go on in a later frame.
pub(crate) struct Restoration {
    phase: Phase,
    clearing: Clearing,
    restorer: Restorer,
    ids: Vec<StableId>,
    /// Taken when they are put in place.
    globals: Option<(StableId, SavedClocks, Kept)>,
    resources: VecDeque<InsertResource>,
    columns: VecDeque<Column>,
    plan: Peekable<vec::IntoIter<(usize, usize)>>,
    sparse_order: Vec<usize>,
    /// For each column, the position of the last entity that got a value from it.
    last_filled: Vec<Option<usize>>,
    /// For each archetype that has been met, the result of [`removable_columns`].
    removable: HashMap<ArchetypeId, Vec<(usize, ComponentId)>>,
    report: WorldReport,
    /// How many entities there were to despawn at the start.
    old_count: usize,
}

/// The phases, in their order. Each number counts the steps that its phase has taken.
#[derive(Clone, Copy)]
enum Phase {
    NotBegun,
    Clear(usize),
    /// All entities exist before any is filled, so that a reference may point forwards.
    Spawn,
    InsertResources,
    Fill(usize),
    SetAside(usize),
    PutBack(usize),
    Done,
}

/// Inserting a sparse-set component moves an entity to another archetype and leaves its row in the
/// table alone. So setting entities aside with this one, and putting them back in the saved order,
/// sorts an archetype without disturbing its table.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct SetAside;

impl Restoration {
    pub(crate) fn new(staged: Staged) -> Self {
        let Columns { positions, resources, components: columns, dangling } = staged.columns;
        let kept = staged.kept.kinds().map(str::to_owned).collect();
        let (migrated, clocks) = (staged.migrated, RestoreReport::default());
        Self {
            phase: Phase::NotBegun,
            clearing: Clearing::new(&staged.registry),
            restorer: Restorer::new(positions, dangling),
            ids: staged.entities,
            globals: Some((staged.next_id, staged.clocks, staged.kept)),
            resources,
            last_filled: vec![None; columns.len()],
            columns,
            plan: staged.plan.into_iter().peekable(),
            sparse_order: staged.sparse_order,
            removable: HashMap::default(),
            report: WorldReport { migrated, kept, dangling: Vec::new(), clocks },
            old_count: 0,
        }
    }

    /// Works until the world is whole, or until `should_pause` says so after some step. Gives
    /// whether the world is whole.
    pub(crate) fn advance(&mut self, world: &mut World, should_pause: impl Fn() -> bool) -> bool {
        loop {
            self.phase = self.step(world);
            if let Phase::Done = self.phase {
                world.remove_resource::<Restoring>();
                return true;
            }
            if should_pause() {
                world.insert_resource(Restoring { progress: self.progress() });
                return false;
            }
        }
    }

    pub(crate) fn into_report(self) -> WorldReport {
        WorldReport { dangling: self.restorer.dangling.into_iter().collect(), ..self.report }
    }

    fn step(&mut self, world: &mut World) -> Phase {
        match self.phase {
            Phase::NotBegun => {
                world.insert_resource(Restoring { progress: 0.0 });
                self.old_count = count_persistent(world);
                Phase::Clear(0)
            }
            Phase::Clear(done) if self.clearing.step(world) => Phase::Clear(done + 1),
            Phase::Clear(_) => {
                if let Some((next_id, clocks, kept)) = self.globals.take() {
                    world.resource_mut::<Ids>().next = next_id;
                    self.report.clocks = clocks::restore(world, &clocks);
                    world.insert_resource(kept);
                }
                Phase::Spawn
            }
            Phase::Spawn => {
                let count = SPAWN_BATCH.min(self.ids.len() - self.restorer.entities.len());
                self.restorer.entities.extend(world.spawn_batch(std::iter::repeat_n((), count)));
                if count == SPAWN_BATCH { Phase::Spawn } else { Phase::InsertResources }
            }
            Phase::InsertResources => match self.resources.pop_front() {
                Some(insert) => {
                    insert(world, &mut self.restorer);
                    Phase::InsertResources
                }
                None => Phase::Fill(0),
            },
            Phase::Fill(done) if done == self.ids.len() => Phase::SetAside(0),
            Phase::Fill(done) => {
                self.fill(world, done);
                Phase::Fill(done + 1)
            }
            Phase::SetAside(done) if done == self.sparse_order.len() => Phase::PutBack(0),
            Phase::SetAside(done) => {
                if let Ok(mut entity) = world.get_entity_mut(self.in_sparse_order(done)) {
                    entity.insert(SetAside);
                }
                Phase::SetAside(done + 1)
            }
            Phase::PutBack(done) if done == self.sparse_order.len() => Phase::Done,
            Phase::PutBack(done) => {
                if let Ok(mut entity) = world.get_entity_mut(self.in_sparse_order(done)) {
                    entity.remove::<SetAside>();
                }
                Phase::PutBack(done + 1)
            }
            Phase::Done => Phase::Done,
        }
    }

    /// Finishes one entity before the next is started. It is then always the last row of the table
    /// that it leaves, so no other row moves, and each table fills in the saved order.
    fn fill(&mut self, world: &mut World, position: usize) {
        let (id, entity) = (self.ids[position], self.restorer.entities[position]);
        // An observer may despawn the entity at any point.
        if world.get_entity(entity).is_ok() {
            world.resource_mut::<Ids>().restored = Some(id);
            world.entity_mut(entity).insert(Persistent);
        }
        while let Some((_, column)) = self.plan.next_if(|step| step.0 == position) {
            (self.columns[column].insert_next)(world, &mut self.restorer, entity);
            self.last_filled[column] = Some(position);
        }
        let Ok(mut filled) = world.get_entity_mut(entity) else { return };

        // A requirement, a hook or an observer may have added what the game had removed.
        let archetype = filled.archetype();
        let find = || removable_columns(filled.world(), archetype, &self.columns);
        for &mut (column, component) in self.removable.entry(archetype.id()).or_insert_with(find) {
            if self.last_filled[column] != Some(position) && filled.is_spawned() {
                filled.remove_by_id(component);
            }
        }
        for reattach in self.clearing.detached.remove(&id).into_iter().flatten() {
            reattach(world, entity);
        }
    }

    fn in_sparse_order(&self, index: usize) -> Entity {
        self.restorer.entities[self.sparse_order[index]]
    }

    fn progress(&self) -> f32 {
        let (old, new, sparse) = (self.old_count, self.ids.len(), self.sparse_order.len());
        let total = old + new + 2 * sparse;
        let done = match self.phase {
            Phase::NotBegun => 0,
            Phase::Clear(done) => done.min(old),
            Phase::Spawn | Phase::InsertResources => old,
            Phase::Fill(done) => old + done,
            Phase::SetAside(done) => old + new + done,
            Phase::PutBack(done) => old + new + sparse + done,
            Phase::Done => total,
        };
        done as f32 / total.max(1) as f32
    }
}

/// The components of `archetype` that an entity must lose unless the save lists them for it, each
/// with its column. One that is required, and that the saved game never lacked, stays: that
/// requirement is newer than the save.
fn removable_columns(
    world: &World,
    archetype: &Archetype,
    columns: &VecDeque<Column>,
) -> Vec<(usize, ComponentId)> {
    let required = archetype.iter_components();
    let required = required.filter_map(|id| world.get_required_components_by_id(id));
    let required = Vec::from_iter(required.flat_map(|it| it.iter_ids()));
    let removable = columns.iter().enumerate().filter_map(|(index, column)| {
        let exact = column.exact.filter(|it| archetype.contains(it.component))?;
        (exact.was_lacking || !required.contains(&exact.component))
            .then_some((index, exact.component))
    });
    removable.collect()
}
