//! A clock: its state, and the names by which a restore can find it.

use uuid::Uuid;

use crate::{ClockId, ClockState, Rate};

/// A [`ClockState`] with an identity that outlives reordering, renaming and restarts.
///
/// ```
/// # use savestone_clock::{Clock, Rate};
/// let mut clock = Clock::new(Rate::per_tick(1)).with_path("clocks/tide.json");
/// assert!(clock.id().starts_with("path:tide.json:"));
/// let uuid = clock.assign_persistent_id();
/// assert_eq!(*clock.id(), uuid.to_string());
/// assert_eq!(&*clock.with_override("tide").id(), "tide");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clock {
    /// The time, rate and pause: the part that a restore replaces.
    pub state: ClockState,
    id_override: Option<ClockId>,
    persistent_id: Option<Uuid>,
    path_id: Option<ClockId>,
    runtime_id: ClockId,
}

impl Clock {
    /// An anonymous clock at time 0. Give it a name, a UUID or a path if it is to be restored in
    /// a later process.
    pub fn new(rate: Rate) -> Self {
        Self {
            state: ClockState::new(rate),
            id_override: None,
            persistent_id: None,
            path_id: None,
            runtime_id: ClockId::next_runtime(),
        }
    }

    /// Names the clock. An empty name is no name.
    #[must_use]
    pub fn with_override(mut self, name: &str) -> Self {
        self.id_override = (!name.is_empty()).then(|| ClockId(name.to_owned()));
        self
    }

    /// Gives the clock a UUID that was assigned earlier.
    #[must_use]
    pub fn with_persistent_id(mut self, persistent_id: Uuid) -> Self {
        self.persistent_id = Some(persistent_id);
        self
    }

    /// Says which file defines the clock; see [`ClockId::of_path`]. An empty path is no path.
    #[must_use]
    pub fn with_path(mut self, path: &str) -> Self {
        self.path_id = (!path.is_empty()).then(|| ClockId::of_path(path));
        self
    }

    /// The id under which the clock is saved. It is the first of these that the clock has: its
    /// override, its UUID, `path:<file>:<8 hex>`, or `runtime:<seed>:<counter>`.
    pub fn id(&self) -> ClockId {
        self.id_override
            .clone()
            .or_else(|| self.persistent_id.map(|uuid| ClockId(uuid.to_string())))
            .unwrap_or_else(|| self.path_id.as_ref().unwrap_or(&self.runtime_id).clone())
    }

    /// The clock's UUID, if it has one.
    pub fn persistent_id(&self) -> Option<Uuid> {
        self.persistent_id
    }

    /// Gives the clock a random UUID unless it has one, and returns its UUID. The game must
    /// store it, and pass it to [`with_persistent_id`](Self::with_persistent_id) next time.
    pub fn assign_persistent_id(&mut self) -> Uuid {
        *self.persistent_id.get_or_insert_with(Uuid::new_v4)
    }

    /// Gives the clock a new random UUID, which cuts its link to saves made under the old one.
    /// This is for a copy of another clock.
    pub fn regenerate_persistent_id(&mut self) -> Uuid {
        *self.persistent_id.insert(Uuid::new_v4())
    }

    pub(crate) fn path_id(&self) -> Option<&ClockId> {
        self.path_id.as_ref()
    }
}
