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
