#![doc = include_str!("../README.md")]

mod content;
mod context;
mod definitions;
mod history;
mod ids;
mod names;
mod place;
mod records;
pub mod regional;
mod repair;
mod rules;
mod scope;
mod state;
mod stock;

pub use definitions::{ActionContract, Basin, Definitions, Terrain};
pub use ids::*;
pub use names::*;
pub use place::{Place, PlaceKind, Tile};
pub use records::*;
pub use rules::StateRules;
pub use scope::Scope;
pub use state::SimulationStateRecord;
pub use stock::{Stack, Stock};
