//! Why a check failed.

use std::fmt::{self, Debug, Display};
use std::io;
use std::path::PathBuf;

use savestone_record::Fault;
use savestone_region::Key;

/// Why a check failed. `Debug` prints the same text as `Display`, so that a test which returns or
/// unwraps one shows it as written.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// Two games that should be the same are not.
    #[error("{0}")]
    Diverged(Box<Divergence>),
    /// The game's state broke its own rules, or could not be encoded or restored.
    #[error("at tick {tick} the state is refused: {fault}")]
    Refused {
        /// Ticks since the start of the run.
        tick: u64,
        /// What is wrong.
        fault: Fault,
    },
    /// The game panicked in a replay.
    #[error("the game panicked while playing tick {tick}")]
    Panicked {
        /// Ticks since the start of the run.
        tick: u64,
    },
    /// A save or load failed.
    #[error("{action}: {error}")]
    Store {
        /// What was being done.
        action: String,
        /// The store's error.
        error: savestone_slots::Error,
    },
    /// Opening a world, playing in it or committing it failed.
    #[error("{action}: {error}")]
    World {
        /// What was being done.
        action: String,
        /// The world's error.
        error: savestone_region::Error,
    },
    /// A world holds a chunk that the kit has no type for.
    #[error("chunk `{chunk}` is a `{}`, which `WorldGame::KINDS` lacks", .kind.escape_debug())]
    UnlistedKind {
        /// The chunk.
        chunk: Key,
        /// Its kind.
        kind: String,
    },
    /// A crash, an I/O error or the course of a player's life lost a save.
    #[error("`{scenario}` fails the sweep with seed {seed}:\n  {}\n{problem}", .story.join("\n  "))]
    Lost {
        /// The name of the scenario.
        scenario: String,
        /// The sweep's seed, with which it fails the same way again.
        seed: u64,
        /// What happened, in order.
        story: Vec<String>,
        /// What was wrong afterwards.
        problem: String,
    },
    /// The fixtures and the game disagree. Each entry is one problem, and says what to do.
    #[error("{}", .0.join("\n"))]
    Fixtures(Vec<String>),
    /// A fixture could not be read or written, or `git` could not be asked about one.
    #[error("{}: {error}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        error: io::Error,
    },
}

/// The first place where two games that should be the same differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// What was different about the second game.
    pub cause: Cause,
    /// Ticks since the start of the run.
    pub tick: u64,
    /// In a world, the first chunk that differs, in the order of the keys.
    pub chunk: Option<Key>,
    /// The first path that differs, in the state or in what [`observe`](crate::Game::observe) gave.
    pub path: String,
    /// The JSON there in the undisturbed game, shortened, if it has that path.
    pub expected: Option<String>,
    /// The same for the second game.
    pub found: Option<String>,
}

/// What had been done to the second of the two games in a [`Divergence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Nothing: the game is not deterministic.
    Nothing,
    /// Its state was captured along the way.
    Captured,
    /// Its state was saved and loaded, and differed before any game was restored from it.
    RoundTrip,
    /// It was restored from a save.
    Restored {
        /// The tick of that save.
        saved_at: u64,
    },
}

impl Failure {
    pub(crate) fn refused_at(tick: u64) -> impl Fn(Fault) -> Self {
        move |fault| Self::Refused { tick, fault }
    }

    pub(crate) fn in_world(action: &str) -> impl FnOnce(savestone_region::Error) -> Self {
        move |error| Self::World { action: action.to_owned(), error }
    }

    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |error| Self::Io { path: path.into(), error }
    }
}

impl Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (when, advice) = match self.cause {
            Cause::Nothing => (
                "between two runs from the same start".to_owned(),
                "The game is not deterministic. The usual cause is hash order: a `HashMap` or \
                 `HashSet` iterates differently in each run, so use a `BTreeMap` or sort first. \
                 Otherwise look for the wall clock, threads or a global.",
            ),
            Cause::Captured => (
                "once the game has been saved".to_owned(),
                "Saving must change nothing. Look at what `capture` mutates.",
            ),
            Cause::RoundTrip => (
                "after a save and a load".to_owned(),
                "A current state must load as it was saved. Look at `normalise`, and at any \
                 `Deserialize` written by hand.",
            ),
            Cause::Restored { saved_at } => (
                format!("after loading the save of tick {saved_at}"),
                "Something that it depends on is not saved, or `restore` changes it.",
            ),
        };
        let [expected, found] =
            [&self.expected, &self.found].map(|value| value.as_deref().unwrap_or("(absent)"));
        let chunk = self.chunk.as_ref().map(|key| format!(" in chunk `{key}`")).unwrap_or_default();
        writeln!(f, "at tick {}, `{}`{chunk} differs {when}", self.tick, self.path)?;
        write!(f, "  expected: {expected}\n  found:    {found}\n{advice}")
    }
}
