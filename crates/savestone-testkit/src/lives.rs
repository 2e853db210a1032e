//! The sweep of players' lives: random stories on several machines, checked against a record of
//! what was saved.

mod cloud;
mod home;
mod record;
mod slots;
mod world;

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::Range;

pub use savestone_store::retention::Rule;

use self::home::Home;
use crate::{Failure, Game, Outcome, WorldGame};

/// Plays seeded stories of a player with one to four machines and a sync service.
///
/// The player continues, loads older saves, starts new games, meets failed loads, updates and
/// downgrades, deletes, renames and pastes backups. Clocks go back and the power fails. The service
/// syncs wholly, partly, in mid-play, without deletions, or by picking one side. Throughout:
///
/// 1. Every save that returned `Ok` loads exactly, unless it was superseded, deleted, discarded by
///    the service or pushed out by the cap of ten lines.
/// 2. Nothing removes another writer's world file, or a file that is not understood.
/// 3. A load gives a state that was once saved or an error, never a false "not found" or a silent
///    fallback.
/// 4. Synced machines continue from the same save. A fork is reported until it is acknowledged and
///    then never again, and one machine alone never sees one.
/// 5. Files do not pile up.
/// 6. Opening the slots afresh for each call, or saving another kind in between, changes nothing.
///
/// ```
/// # use savestone_testkit::{Fault, Game, Lives};
/// # #[savestone_migrate::record(kind = "mine")]
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Mine { gold: u64 }
/// # impl Game for Mine {
/// #     type State = Self;
/// #     fn start(seed: u64) -> Self { Self { gold: seed } }
/// #     fn step(&mut self) { self.gold += 1 }
/// #     fn capture(&mut self) -> Self { self.clone() }
/// #     fn restore(state: Self) -> Result<Self, Fault> { Ok(state) }
/// # }
/// let lived = Lives::seeds(0..5).in_slots::<Mine>()?;
/// assert_eq!(lived.lives, 5);
/// # Ok::<(), savestone_testkit::Failure>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "no life is played until `in_slots`, `in_world` or `in_saved_worlds` is called"]
pub struct Lives {
    seeds: Range<u64>,
    left_out: Option<Rule>,
}

/// Counts of what happened in a sweep of [`Lives`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lived {
    /// The stories that were played.
    pub lives: u64,
    /// The saves and commits in them that returned `Ok`.
    pub saves: u64,
    /// The forks that were reported.
    pub forks: u64,
    /// The saves and commits in which the power failed or the game was killed.
    pub crashes: u64,
}

impl Lives {
    /// One life for each seed.
    pub fn seeds(seeds: Range<u64>) -> Self {
        Self { seeds, left_out: None }
    }

    /// Breaks Savestone on purpose, by leaving out one rule of retention, to show that the sweep
    /// notices.
    pub fn leaving_out(self, rule: Rule) -> Self {
        Self { left_out: Some(rule), ..self }
    }

    /// Plays the lives with `G`'s state in slots and autosaves.
    ///
    /// # Errors
    /// [`Failure::Lost`] tells the first story that ends badly.
    pub fn in_slots<G: Game>(&self) -> Result<Lived, Failure> {
        self.play("a life in slots", slots::live::<slots::Document<G>>)
    }

    /// Plays the lives with `G`'s state in one world that is saved in place.
    ///
    /// # Errors
    /// As [`in_slots`](Self::in_slots).
    pub fn in_world<G: WorldGame>(&self) -> Result<Lived, Failure> {
        self.play("a life in a world", world::live::<G>)
    }

    /// Plays the lives with `G`'s state in saved games that are worlds.
    ///
    /// # Errors
    /// As [`in_slots`](Self::in_slots).
    pub fn in_saved_worlds<G: WorldGame>(&self) -> Result<Lived, Failure> {
        self.play("a life in saved worlds", slots::live::<slots::SavedWorld<G>>)
    }

    fn play(&self, name: &str, live: fn(&mut Home) -> Outcome) -> Result<Lived, Failure> {
        let one = |seed| {
            let mut home = Home::new(seed, self.left_out);
            match live(&mut home) {
                Ok(()) => Ok(home.lived),
                Err(problem) => {
                    let (scenario, problem) = (name.to_owned(), problem.to_string());
                    Err(Failure::Lost { scenario, seed, story: home.story, problem })
                }
            }
        };
        self.seeds.clone().map(one).sum()
    }
}

impl Sum for Lived {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            lives: sum.lives + part.lives,
            saves: sum.saves + part.saves,
            forks: sum.forks + part.forks,
            crashes: sum.crashes + part.crashes,
        })
    }
}

impl Display for Lived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lives, saves, forks, crashes } = self;
        write!(f, "{lives} lives, with {saves} saves, {forks} forks and {crashes} crashes")
    }
}

/// Ends the life with this problem unless `$holds`.
macro_rules! require {
    ($holds:expr, $($problem:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($problem)*).into());
        }
    };
}
use require;
