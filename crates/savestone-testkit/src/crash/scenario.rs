//! One operation on stored state, described for the sweep.

use std::error::Error;
use std::fmt::{self, Debug};

use savestone_disk::SimDisk;

/// The result of a part of a [`Scenario`].
pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub(super) type Part<T = ()> = Box<dyn Fn(&SimDisk) -> Outcome<T>>;

/// An operation that must be atomic and durable, for a [`Sweep`](crate::Sweep).
///
/// [`Scenario::slots`] has one for each operation on slots. Each part of a scenario is called many
/// times, and opens what it needs from the disk that it is given, as a new process would.
///
/// ```
/// use savestone_disk::{Disk, SimDisk, stage};
/// use savestone_testkit::{Outcome, Scenario, Sweep};
///
/// fn write(disk: &SimDisk, text: &str) -> Outcome {
///     stage(disk, "settings", &[text.as_bytes()])?.publish()?;
///     Ok(disk.sync()?)
/// }
///
/// let scenario = Scenario::new(
///     "change the settings",
///     |disk| write(disk, "loud"),
///     |disk| Ok(String::from_utf8(disk.get("settings").ok_or("no settings")?)?),
/// )
/// .after(|disk| write(disk, "quiet"))
/// .recovering_by(|disk| write(disk, "silent"));
///
/// Sweep::quick(1).run(&scenario)?;
/// assert!(Sweep::quick(1).unnoticed_syncs(&scenario)?.is_empty());
/// # Ok::<(), savestone_testkit::Failure>(())
/// ```
#[must_use = "a scenario does nothing until it is swept"]
pub struct Scenario {
    name: String,
    pub(super) prepare: Part,
    pub(super) act: Part,
    pub(super) observe: Part<String>,
    pub(super) recover: Option<Part>,
}

impl Scenario {
    /// `act` is the operation, and returns `Ok` only if it promises that its work is durable.
    /// `observe` describes the stored state as a player would find it, such as by a digest, and
    /// fails if anything is missing. The old and new states are what it says around an undisturbed
    /// `act`.
    pub fn new(
        name: impl Into<String>,
        act: impl Fn(&SimDisk) -> Outcome + 'static,
        observe: impl Fn(&SimDisk) -> Outcome<String> + 'static,
    ) -> Self {
        let (act, observe) = (Box::new(act), Box::new(observe));
        Self { name: name.into(), prepare: Box::new(|_| Ok(())), act, observe, recover: None }
    }

    /// Sets up the disk, which is otherwise empty. No fault strikes here.
    pub fn after(self, prepare: impl Fn(&SimDisk) -> Outcome + 'static) -> Self {
        Self { prepare: Box::new(prepare), ..self }
    }

    /// What the game does next, such as saving again. It must succeed on whatever a crash has
    /// left, and is held to the same promises when it is broken off itself.
    pub fn recovering_by(self, recover: impl Fn(&SimDisk) -> Outcome + 'static) -> Self {
        Self { recover: Some(Box::new(recover)), ..self }
    }

    /// The scenario's name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Debug for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scenario").field(&self.name).finish()
    }
}
