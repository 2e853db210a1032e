//! Two releases of a game in which nothing happens, so that its frozen save shows next to nothing.

use std::marker::PhantomData;

use savestone_record::{Fault, Record};
use savestone_testkit::{Failure, Fixtures, Game};
use tempfile::TempDir;

/// A game whose state is always the default.
pub(crate) struct Still<T>(PhantomData<T>);

impl<T: Record + Default> Game for Still<T> {
    type State = T;

    fn start(_: u64) -> Self {
        Self(PhantomData)
    }

    fn step(&mut self) {}

    fn capture(&mut self) -> T {
        T::default()
    }

    fn restore(_: T) -> Result<Self, Fault> {
        Ok(Self(PhantomData))
    }
}

/// A fixtures folder, which is removed when this is dropped.
pub(crate) struct Home(pub(crate) TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder in which `T` has been frozen.
    pub(crate) fn with<T: Record + Default>() -> Self {
        let home = Self::new();
        home.of::<T>().regenerate().unwrap();
        home
    }

    pub(crate) fn of<T: Record + Default>(&self) -> Fixtures<Still<T>> {
        Fixtures::new(self.0.path()).ticks(1).play_on(1)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

/// Freezes `Old`, and regenerates with `New`.
pub(crate) fn upgrade<Old: Record + Default, New: Record + Default>() -> Result<(), Failure> {
    let home = Home::with::<Old>();
    home.of::<New>().regenerate()?;
    home.of::<New>().check()
}

/// Defines a root of the kind `game` with one field, `all`, which is an empty list of the item.
macro_rules! game {
    ($name:ident of $item:ty $(, $($arguments:tt)*)?) => {
        #[savestone_migrate::record(kind = "game" $(, $($arguments)*)?)]
        #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
        struct $name {
            all: Vec<$item>,
        }
    };
}

/// Gives each item the derives that a part of a saved state needs.
macro_rules! saved {
    ($($item:item)*) => {$(
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

pub(crate) use {game, saved};
