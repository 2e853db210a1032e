//! Savestone's reference game: the rules and definitions over [`savestone_schema`].
//!
//! ```
//! use village::{Build, HOME, Simulation};
//!
//! let mut played = Simulation::new(&Build::default(), HOME, 7, 24);
//! played.play(100);
//! let (mut loaded, _clocks) = Simulation::from_state(&Build::default(), HOME, played.capture())?;
//! played.play(50);
//! loaded.play(50);
//! assert_eq!(played.state(), loaded.state());
//! # Ok::<(), savestone_record::Fault>(())
//! ```

mod account;
mod build;
pub mod content;
mod founding;
mod region;
mod rescue;
mod simulation;
mod systems;
mod turn;
mod under_test;

pub use account::Account;
pub use build::{Balance, Build};
pub use founding::VILLAGERS_PER_VILLAGE;
pub use region::{Region, RegionAccount};
pub use rescue::load_rescued;
pub use simulation::{HOME, Simulation};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/changing-state.md")]
struct ChangingState;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Testing;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/worlds.md")]
struct Worlds;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/saved-worlds.md")]
struct SavedWorlds;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/getting-started.md")]
struct GettingStarted;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/adopting.md")]
struct Adopting;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/load-menu.md")]
struct LoadMenu;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rules.md")]
struct RulesPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/mods.md")]
struct Mods;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/worlds-in-place.md")]
struct WorldsInPlace;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/voxel-game.md")]
struct VoxelGame;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/crash-tests.md")]
struct CrashTests;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference-game.md")]
struct ReferenceGame;
