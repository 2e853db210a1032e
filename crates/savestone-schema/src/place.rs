//! Where goods come from and go to, and what an activity is aimed at.

use serde::{Deserialize, Serialize};

use crate::{AnimalId, CombatantId, NpcId, ResourceId, StorageId};

/// One end of an economic event, or the target of an activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// A village's storage.
    Storage(StorageId),
    /// A field or a grove.
    Resource(ResourceId),
    /// A villager.
    Npc(NpcId),
    /// An animal.
    Animal(AnimalId),
    /// A raider, who may since have been defeated.
    Combatant(CombatantId),
    /// A tile of this location.
    Tile(Tile),
    /// The player.
    Player,
    /// Any other location.
    Elsewhere,
}

/// The kinds of [`Place`] that an action can be aimed at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    /// The actor's own storage.
    Home,
    /// A resource of the actor's village.
    Resource,
    /// Another villager of the actor's village.
    Neighbour,
    /// An animal of the actor's village.
    Animal,
    /// The well of the actor's village.
    Well,
}

/// Coordinates within a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tile {
    /// From west to east.
    pub x: u32,
    /// From north to south.
    pub y: u32,
}
