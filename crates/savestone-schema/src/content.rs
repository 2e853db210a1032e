//! Bringing a loaded state's content ids up to date, by the ledger.

use savestone_migrate::ledger::{Fate, Resolver};
use savestone_record::{Fault, FaultKind};

use crate::*;

/// Renames and replaces ids everywhere, and removes dropped items from stocks and the ground.
/// Elsewhere a dropped id stays, inert, because history refers to the record that holds it.
pub(crate) fn update(state: &mut SimulationStateRecord, today: &Definitions) -> Result<(), Fault> {
    update_with(today, |ids| update_state(state, ids))
}

/// Lets `visit` update any ids, and then reports all those that are unknown.
pub(crate) fn update_with(
    today: &Definitions,
    visit: impl FnOnce(&mut Updater<'_>),
) -> Result<(), Fault> {
    let catalog = today.catalog();
    let mut ids = Updater { today, resolver: today.ledger.resolver(&catalog), failure: None };
    visit(&mut ids);
    ids.resolver.finish()?;
    ids.failure.map_or(Ok(()), Err)
}

fn update_state(state: &mut SimulationStateRecord, ids: &mut Updater<'_>) {
    state.storages.iter_mut().for_each(|storage| ids.update_stock(&mut storage.stock));
    ids.update_stock(&mut state.player.stock);
    state.ground_items.retain_mut(|ground| ids.update(&mut ground.item) != Fate::Dropped);

    ids.update_all(state.resources.iter_mut().map(|resource| &mut resource.item));
    ids.update_all(state.log.events.iter_mut().map(|event| &mut event.item));
    ids.update_all(state.opportunities.iter_mut().map(|opportunity| &mut opportunity.item));
    ids.update_all(
        state.npcs.iter_mut().filter_map(|npc| Some(&mut npc.activity.as_mut()?.action)),
    );
    ids.update_all(state.activity_facts.iter_mut().filter_map(|fact| match &mut fact.outcome {
        Outcome::Succeeded { action, .. } | Outcome::Blocked { action, .. } => Some(action),
        Outcome::LegacyTaskBlocked(_) => None,
    }));
    ids.update_all(state.animals.iter_mut().map(|animal| &mut animal.definition));
    ids.update_all(state.combatants.iter_mut().map(|combatant| &mut combatant.definition));
    ids.update_all(state.conversation_acts.iter_mut().map(|act| &mut act.topic));
}

pub(crate) struct Updater<'a> {
    today: &'a Definitions,
    resolver: Resolver<'a>,
    failure: Option<Fault>,
}

impl<'a> Updater<'a> {
    #[inline]
    fn update<I: ContentId>(&mut self, id: &mut I) -> Fate<'a> {
        if id.is_defined(self.today) {
            return Fate::Kept;
        }
        let (kind, text) = id.key();
        let fate = self.resolver.resolve(kind, text);
        if let Fate::Renamed(new) | Fate::Replaced(new) = fate {
            match I::parse(new) {
                Some(new) => *id = new,
                None => self.fail(FaultKind::UnknownId, "the ledger leads to a malformed id"),
            }
        }
        fate
    }

    pub(crate) fn update_all<'s, I: ContentId + 's>(
        &mut self,
        ids: impl Iterator<Item = &'s mut I>,
    ) {
        for id in ids {
            self.update(id);
        }
    }

    /// Stacks are added again one by one, since two may now be of the same item.
    pub(crate) fn update_stock(&mut self, stock: &mut Stock) {
        let outdated: Vec<_> =
            stock.0.extract_if(.., |stack| !stack.item.is_defined(self.today)).collect();
        for Stack { mut item, quantity } in outdated {
            if self.update(&mut item) != Fate::Dropped && stock.add(item, quantity) < quantity {
                self.fail(
                    FaultKind::Limit,
                    "two stacks that the ledger merges are too large for one",
                );
            }
        }
    }

    fn fail(&mut self, kind: FaultKind, message: &str) {
        self.failure.get_or_insert_with(|| Fault::new(kind, message));
    }
}

/// An id that [`Definitions`] lists and the ledger tracks.
pub(crate) trait ContentId: Copy {
    /// Its kind and text, as the ledger has them.
    fn key(&self) -> (&'static str, &str);
    fn parse(text: &str) -> Option<Self>;
    fn is_defined(&self, today: &Definitions) -> bool;
}

macro_rules! content_id {
    ($type:ident, $kind:literal, |$id:ident, $today:ident| $is_defined:expr) => {
        impl ContentId for $type {
            fn key(&self) -> (&'static str, &str) {
                ($kind, self.as_str())
            }

            fn parse(text: &str) -> Option<Self> {
                Self::new(text)
            }

            #[inline]
            fn is_defined(&self, $today: &Definitions) -> bool {
                let $id = self;
                $is_defined
            }
        }
    };
}

content_id!(ItemId, "item", |id, today| today.items.contains(id));
content_id!(ActionId, "action", |id, today| today.contract(*id).is_some());
content_id!(SpeciesId, "species", |id, today| today.species.contains(id));
content_id!(EnemyId, "enemy", |id, today| today.enemies.contains(id));
content_id!(TopicId, "topic", |id, today| today.topics.contains(id));
