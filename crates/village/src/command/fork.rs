//! Showing the sides of a fork to the player, and finding the one that they pick.

use std::fmt::{self, Display, Write as _};
use std::num::NonZeroUsize;
use std::str::FromStr;

use anyhow::{Result, bail};
use savestone_slots::{Fork, ForkCause};

/// The number of a side. Side 1 opens by default, and the reported forks follow in their order.
#[derive(Clone, Copy)]
pub(super) struct Side(NonZeroUsize);

/// The side that the player has picked.
pub(super) enum Picked<'a> {
    /// The one that opens by default.
    Default,
    /// One of the reported forks.
    Other(&'a Fork),
}

impl Side {
    /// Finds this side in a game for which `forks` were reported.
    pub(super) fn among(self, forks: &[Fork]) -> Result<Picked<'_>> {
        let Some(index) = self.0.get().checked_sub(2) else { return Ok(Picked::Default) };
        match forks.get(index) {
            Some(fork) => Ok(Picked::Other(fork)),
            None if forks.is_empty() => bail!("there is no side {self}: no fork is open"),
            None => bail!("there is no side {self}: the sides are 1 to {}", forks.len() + 1),
        }
    }

    /// The error for picking this side where nothing has been saved.
    pub(super) fn of_no_game(self) -> anyhow::Error {
        anyhow::anyhow!("there is no side {self}: no game has been saved here")
    }
}

/// Lists every side with its number, beginning with the default one. It says nothing unless there
/// are `others`.
pub(super) fn tell_sides(default_title: &str, others: &[Fork], told: &mut String) -> fmt::Result {
    if others.is_empty() {
        return Ok(());
    }
    writeln!(told, "The game has forked. Pick a side with --side N:")?;
    writeln!(told, "  side 1: {} (opens by default)", default_title.escape_debug())?;
    for (number, Fork { title, place, cause, .. }) in (2..).zip(others) {
        let cause = match cause {
            ForkCause::PastedCopy => "an older copy was pasted in",
            _ => "played apart",
        };
        writeln!(told, "  side {number}: {} ({place}; {cause})", title.escape_debug())?;
    }
    Ok(())
}

impl FromStr for Side {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).map_err(|_| "sides are numbered from 1")
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
