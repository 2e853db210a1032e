//! The trait that a game with a chunked world implements.

mod kind;
mod play;
mod player_save;

use savestone_region::{Error, Options, World};
use serde::Serialize;

pub use self::kind::ChunkKind;
pub use self::play::InWorld;
use crate::{Fixtures, Run};

/// A [`Run`] of a [`WorldGame`]. To save is to commit, and to load is to open a copy of the folder.
pub type WorldRun<G> = Run<InWorld<G>>;

/// The [`Fixtures`] of a [`WorldGame`].
///
/// A world has a version for each kind of chunk and none of its own, so frozen worlds are just
/// counted: `v02.world` is frozen when a kind's version has risen, or a kind is new, since `v01.world`.
pub type WorldFixtures<G> = Fixtures<InWorld<G>>;

/// [`Game`](crate::Game), for a game that keeps its state in a [`World`]. The kit opens the worlds,
/// on a disk in memory, and the game owns them.
///
/// ```
/// use savestone_migrate::record;
/// use savestone_region::{Error, Key, Options, World};
/// use savestone_testkit::{ChunkKind, WorldGame, WorldRun};
///
/// #[record(kind = "field")]
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Field { wheat: u64 }
///
/// struct Farm(World);
///
/// impl WorldGame for Farm {
///     const KINDS: &[ChunkKind] = &[ChunkKind::of::<Field>()];
///
///     fn declare(options: Options) -> Options { options.kind::<Field>() }
///     fn start(mut world: World, seed: u64) -> Result<Self, Error> {
///         world.put(Key::location("north"), Field { wheat: seed })?;
///         Ok(Self(world))
///     }
///     fn resume(world: World) -> Result<Self, Error> { Ok(Self(world)) }
///     fn step(&mut self) -> Result<(), Error> {
///         self.0.require_mut::<Field>(&Key::location("north"))?.wheat += 1;
///         Ok(())
///     }
///     fn capture(&mut self) -> Result<&mut World, Error> { Ok(&mut self.0) }
/// }
///
/// WorldRun::<Farm>::from_seed(7).ticks(20).check_continuation()?;
/// # Ok::<(), savestone_testkit::Failure>(())
/// ```
pub trait WorldGame: Sized {
    /// Every type of chunk. A check fails if the world holds one that is not listed.
    const KINDS: &[ChunkKind];

    /// Adds what the game itself adds before it opens a world: kinds, rules, scope and retention.
    fn declare(options: Options) -> Options;

    /// Starts a new game in an empty world.
    ///
    /// # Errors
    /// The world's.
    fn start(world: World, seed: u64) -> Result<Self, Error>;

    /// Continues from a world that has just been opened, as a new process would.
    ///
    /// # Errors
    /// The world's.
    fn resume(world: World) -> Result<Self, Error>;

    /// Plays one tick.
    ///
    /// # Errors
    /// The world's.
    fn step(&mut self) -> Result<(), Error>;

    /// Puts any state that the game keeps elsewhere into the world, and returns the world for the
    /// kit to commit.
    ///
    /// # Errors
    /// The world's.
    fn capture(&mut self) -> Result<&mut World, Error>;

    /// As [`Game::observe`](crate::Game::observe).
    fn observe(&mut self) -> impl Serialize {}
}
