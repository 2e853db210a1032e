#![doc = include_str!("../README.md")]

mod crash;
mod failure;
mod fixtures;
mod frame;
mod game;
mod layout;
mod lives;
mod proof;
mod retired_ids;
mod root;
mod run;
mod store;
mod subject;
mod text;
mod world;

pub use crash::{Coverage, Outcome, Scenario, Sweep};
pub use failure::{Cause, Divergence, Failure};
pub use fixtures::{Change, Fixtures};
pub use game::Game;
pub use lives::{Lived, Lives, Rule};
pub use run::Run;
pub use savestone_record::Fault;
pub use subject::Subject;
pub use world::{ChunkKind, InWorld, WorldFixtures, WorldGame, WorldRun};
