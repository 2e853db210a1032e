//! What every system needs during a tick: chance, the log, and records by id or by age.

use savestone_record::check::{Identified, position};
use savestone_schema::*;

use crate::Build;

/// A state while it is being changed.
pub(crate) struct Turn<'a> {
    pub(crate) state: &'a mut SimulationStateRecord,
    pub(crate) build: &'a Build,
}

/// What the clocks say of a tick.
#[derive(Clone, Copy)]
pub(crate) struct Elapsed {
    pub(crate) minute: u64,
    pub(crate) weather: bool,
    pub(crate) growth: bool,
}

/// An event before it has an id and a tick.
pub(crate) struct Movement {
    pub(crate) actor: Actor,
    pub(crate) kind: EventKind,
    pub(crate) item: ItemId,
    pub(crate) quantity: u32,
    /// The source and the destination.
    pub(crate) route: [Place; 2],
}

impl Turn<'_> {
    pub(crate) fn roll(&mut self, sides: u32) -> u32 {
        roll(self.state.seed, &mut self.state.random_position, sides)
    }

    pub(crate) fn one_in(&mut self, chances: u32) -> bool {
        self.roll(chances) == 0
    }

    /// Logs a movement of goods, unless nothing moved.
    pub(crate) fn log(&mut self, movement: Movement) -> Option<EventId> {
        let Movement { actor, kind, item, quantity, route: [source, destination] } = movement;
        (quantity > 0).then(|| {
            let (id, tick) = (self.state.next_ids.event.issue(), self.state.tick);
            let event =
                EconomicEventRecord { id, tick, actor, kind, item, quantity, source, destination };
            self.state.log.events.push(event);
            id
        })
    }

    pub(crate) fn stock(&mut self, storage: StorageId) -> Option<&mut Stock> {
        find_mut(&mut self.state.storages, storage).map(|storage| &mut storage.stock)
    }

    /// The events of one kind in one tick.
    pub(crate) fn events(&self, kind: EventKind, tick: Tick) -> Vec<EconomicEventRecord> {
        let events = &self.state.log.events;
        let recent = events[first_since(events, tick, |event| event.tick)..].iter();
        recent.take_while(|event| event.tick == tick).filter(|e| e.kind == kind).cloned().collect()
    }

    /// Those who live on either side of a villager.
    pub(crate) fn neighbours(&self, npc: NpcId) -> [Option<NpcId>; 2] {
        let npcs = &self.state.npcs;
        let Some(own) = position(npcs, npc) else { return [None; 2] };
        [own.wrapping_sub(1), own + 1].map(|next| {
            npcs.get(next).filter(|next| next.village == npcs[own].village).map(|next| next.id)
        })
    }
}

/// A random number below `sides`.
///
/// This is SplitMix64, whose nth number follows from the seed and n. It is written out because
/// a library's generator may change its numbers in an update, and old saves must play on alike.
pub(crate) fn roll(seed: u64, position: &mut u64, sides: u32) -> u32 {
    *position = position.wrapping_add(1);
    let step = position.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut bits = seed.wrapping_add(step);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    let high = (bits ^ (bits >> 31)) >> 32;
    ((high * u64::from(sides)) >> 32) as u32
}

pub(crate) fn find<T: Identified>(records: &[T], id: T::Id) -> Option<&T> {
    records.get(position(records, id)?)
}

pub(crate) fn find_mut<T: Identified>(records: &mut [T], id: T::Id) -> Option<&mut T> {
    records.get_mut(position(records, id)?)
}

/// Where a history's records from `earliest` on begin.
pub(crate) fn first_since<T>(history: &[T], earliest: Tick, tick: impl Fn(&T) -> Tick) -> usize {
    history.partition_point(|record| tick(record) < earliest)
}
