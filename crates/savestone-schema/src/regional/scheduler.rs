//! The scheduler chunk: work that falls due in locations, active or not.

use savestone_migrate::record;
use savestone_record::check::{ensure, unique};
use savestone_record::{Fault, Rules};
use serde::{Deserialize, Serialize};

use super::RegionalRules;
use crate::{CaravanId, LocationId, Tick, WorldId};

/// Everything that is due to happen in a region.
#[record(kind = "scheduler")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchedulerRecord {
    /// The world.
    pub world_id: WorldId,
    /// In the order in which they will run: by tick, and then as they were scheduled.
    pub jobs: Vec<JobRecord>,
}

/// One thing that is due.
#[record(kind = "job")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobRecord {
    /// When.
    pub due: Tick,
    /// Where.
    pub location: LocationId,
    /// What.
    pub task: Task,
}

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// A new caravan forms.
    Muster,
    /// The caravan leaves, or disbands.
    Depart(CaravanId),
    /// The caravan comes in from the road.
    Arrive(CaravanId),
}

impl SchedulerRecord {
    /// Adds a job, after all those that are due no later.
    pub fn schedule(&mut self, job: JobRecord) {
        self.jobs.insert(self.jobs.partition_point(|other| other.due <= job.due), job);
    }
}

impl Task {
    /// The caravan that the task needs.
    pub fn caravan(self) -> Option<CaravanId> {
        match self {
            Self::Muster => None,
            Self::Depart(caravan) | Self::Arrive(caravan) => Some(caravan),
        }
    }
}

impl Rules<SchedulerRecord> for RegionalRules {
    fn validate(&self, SchedulerRecord { jobs, .. }: &SchedulerRecord) -> Result<(), Fault> {
        ensure("jobs", jobs.is_sorted_by_key(|job| job.due), "out of order")?;
        // A caravan with two jobs would be in two places. A muster is keyed by its own position.
        unique("jobs", jobs.iter().enumerate(), |(index, job)| job.task.caravan().ok_or(index))
    }
}
