//! The ids of the game's content. One that leaves this file needs an entry in `content/ledger.json`.

use savestone_schema::{ActionContract, ActionId, EnemyId, EventKind, ItemId, PlaceKind};
use savestone_schema::{SpeciesId, TopicId};

macro_rules! ids {
    ($all:ident: $type:ident = $($name:ident $text:literal),*) => {
        $(#[doc = concat!("`", $text, "`")] pub const $name: $type = $type::new($text).unwrap();)*
        pub(crate) const $all: [$type; [$($text),*].len()] = [$($name),*];
    };
}

ids!(ITEMS: ItemId = GRAIN "grain", WOOD "wood", WATER "water");
ids!(ACTIONS: ActionId = GATHER "gather", EAT "eat", DRINK "drink", REST "rest", SHARE "share", FEED "feed");
ids!(SPECIES: SpeciesId = GOAT "goat", HEN "hen");
ids!(ENEMIES: EnemyId = WOLF "wolf", BANDIT "bandit");
ids!(TOPICS: TopicId = GENEROSITY "generosity");

pub(crate) fn contracts() -> Vec<ActionContract> {
    let contract = |id| {
        let (target, cost, effect) = match id {
            GATHER => (PlaceKind::Resource, None, Some(EventKind::Gathered)),
            DRINK => (PlaceKind::Well, None, None),
            SHARE => (PlaceKind::Neighbour, Some(EventKind::Given), None),
            FEED => (PlaceKind::Animal, Some(EventKind::Fed), None),
            _ => (PlaceKind::Home, Some(EventKind::Consumed), None),
        };
        ActionContract { id, target, cost, effect }
    };
    ACTIONS.map(contract).into()
}
