//! The crash sweep: an operation is broken off at every step, and what is left is examined.

mod scenario;
mod slots;
mod trial;
mod world;

use std::fmt::{self, Display};
use std::iter::Sum;

pub use self::scenario::{Outcome, Scenario};
use self::trial::Trial;
use crate::Failure;

/// Breaks a [`Scenario`] at every operation of a simulated disk.
///
/// At each operation the disk fails once, and fails for good; it also fills up. After each of
/// those the process is killed, and the power is cut in several seeded ways. What is left must be
/// the old state or the new, whole, and the new one if the call had returned `Ok`. From each such
/// state, the load and the scenario's recovery are then swept in the same way.
#[derive(Clone, Copy, Debug)]
#[must_use = "a sweep does nothing until it is run"]
pub struct Sweep {
    seed: u64,
    power_cuts: u32,
}

/// How much a sweep covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Runs in which the disk failed or filled up.
    pub faults: u64,
    /// States of the disk that were examined and differ in at least one name or byte.
    pub states: u64,
}

impl Sweep {
    /// A sweep for every run of the tests. It tries 16 power cuts on each distinct disk that a fault
    /// leaves.
    pub fn quick(seed: u64) -> Self {
        Self { seed, power_cuts: 16 }
    }

    /// A sweep for a release: 512 power cuts instead.
    pub fn long(seed: u64) -> Self {
        Self { seed, power_cuts: 512 }
    }

    /// Sweeps one scenario.
    ///
    /// # Errors
    /// [`Failure::Lost`] tells the first story that ends badly.
    pub fn run(&self, scenario: &Scenario) -> Result<Coverage, Failure> {
        Trial::new(*self, scenario, None).run()
    }

    /// Leaves out each of the scenario's syncs in turn, and lists those whose absence the sweep
    /// does not notice. Either such a sync only costs time, or the scenario observes too little.
    ///
    /// # Errors
    /// As [`run`](Self::run), with no sync left out.
    pub fn unnoticed_syncs(&self, scenario: &Scenario) -> Result<Vec<String>, Failure> {
        self.run(scenario)?;
        let syncs = Trial::new(*self, scenario, None).syncs()?.into_iter().enumerate();
        let unnoticed =
            syncs.filter(|(sync, _)| Trial::new(*self, scenario, Some(*sync)).run().is_ok());
        Ok(unnoticed.map(|(_, description)| description).collect())
    }
}

impl Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            faults: sum.faults + part.faults,
            states: sum.states + part.states,
        })
    }
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} faults, {} distinct states", self.faults, self.states)
    }
}
