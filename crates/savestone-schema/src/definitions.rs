//! What the schema needs to know of today's build. None of it is ever saved.

use std::fmt::Debug;

use savestone_migrate::ledger::{Catalog, ContentId, ContentIds, Fate, Ledger, LedgerError};
use savestone_record::check::{ensure, fault};
use savestone_record::{Fault, FaultKind};

use crate::content;
use crate::{ActionId, EnemyId, EventKind, ItemId, PlaceKind, SpeciesId, Stack, Tile, TopicId};

/// The content that a state may name. Prices, yields and other balance values are not here:
/// history was made under old ones, so no invariant may depend on them.
#[derive(Debug)]
pub struct Definitions {
    /// The items.
    pub items: Vec<ItemId>,
    /// What villagers can do.
    pub actions: Vec<ActionContract>,
    /// The kinds of animal.
    pub species: Vec<SpeciesId>,
    /// The kinds of raider.
    pub enemies: Vec<EnemyId>,
    /// What can be talked about.
    pub topics: Vec<TopicId>,
    /// The map.
    pub terrain: Box<dyn Terrain>,
    /// What became of each id that is not in these lists. [`with_ledger`](Self::with_ledger)
    /// fills it in.
    pub ledger: ContentIds,
}

/// What every fact about an action must look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActionContract {
    /// The action.
    pub id: ActionId,
    /// What it is aimed at.
    pub target: PlaceKind,
    /// The event by which a success pays, if it does.
    pub cost: Option<EventKind>,
    /// The event by which a success yields, if it does.
    pub effect: Option<EventKind>,
}

/// The map, as far as saves depend on it.
pub trait Terrain: Debug + Send + Sync {
    /// What the tile can hold, if it is a pond, a pool or a channel.
    fn basin(&self, tile: Tile) -> Option<Basin>;
}

/// Terrain that holds a finite amount of liquid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Basin {
    /// The liquid.
    pub liquid: ItemId,
    /// The most charges that it holds.
    pub capacity: u32,
}

impl Definitions {
    /// Completes the definitions with the ledger of the ids that are no longer in their lists. Its
    /// kinds are `item`, `action`, `species`, `enemy` and `topic`.
    ///
    /// # Errors
    /// As [`Ledger::check`].
    pub fn with_ledger(self, ledger: Ledger) -> Result<Self, LedgerError> {
        let mut today = Catalog::default();
        today.extend(self.items.iter().map(DefinedId::key));
        today.extend(self.actions.iter().map(|action| action.id.key()));
        today.extend(self.species.iter().map(DefinedId::key));
        today.extend(self.enemies.iter().map(DefinedId::key));
        today.extend(self.topics.iter().map(DefinedId::key));
        ledger.check(&today)?;
        Ok(Self { ledger: content::ids(ledger, today), ..self })
    }

    /// The id is defined today, or the ledger has retired it.
    #[inline]
    pub(crate) fn defined(&self, field: &str, id: impl DefinedId) -> Result<(), Fault> {
        if id.is_defined(self) { Ok(()) } else { self.retired(field, id.key()) }
    }

    /// Someone may hold this stack, or it may lie on the ground, and a load would leave it there.
    pub(crate) fn holdable(&self, Stack { item, quantity }: Stack) -> Result<(), Fault> {
        let (kind, id) = item.key();
        if !item.is_defined(self) && self.ledger.ledger().fate(kind, id) == Some(Fate::Dropped) {
            return Err(fault(FaultKind::UnknownId, "item", format!("a load would drop `{id}`")));
        }
        self.defined("item", item)?;
        ensure("quantity", quantity > 0, "an empty stack has no record")
    }

    #[cold]
    pub(crate) fn retired(&self, field: &str, (kind, id): (&str, &str)) -> Result<(), Fault> {
        match self.ledger.ledger().fate(kind, id) {
            Some(Fate::Kept | Fate::Dropped) => Ok(()),
            _ => Err(fault(FaultKind::UnknownId, field, format!("no {kind} `{id}` is defined"))),
        }
    }

    #[inline]
    pub(crate) fn contract(&self, action: ActionId) -> Option<&ActionContract> {
        self.actions.iter().find(|contract| contract.id == action)
    }
}

/// A content id that [`Definitions`] lists.
pub(crate) trait DefinedId: Copy {
    /// Its kind and text, as the ledger has them.
    fn key(&self) -> (&'static str, &str);
    fn is_defined(&self, today: &Definitions) -> bool;
}

macro_rules! defined_id {
    ($type:ident, |$id:ident, $today:ident| $is_defined:expr) => {
        impl DefinedId for $type {
            fn key(&self) -> (&'static str, &str) {
                (Self::KIND, self.as_str())
            }

            #[inline]
            fn is_defined(&self, $today: &Definitions) -> bool {
                let $id = self;
                $is_defined
            }
        }
    };
}

defined_id!(ItemId, |id, today| today.items.contains(id));
defined_id!(ActionId, |id, today| today.contract(*id).is_some());
defined_id!(SpeciesId, |id, today| today.species.contains(id));
defined_id!(EnemyId, |id, today| today.enemies.contains(id));
defined_id!(TopicId, |id, today| today.topics.contains(id));
