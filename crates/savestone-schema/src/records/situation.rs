//! Situations, the player's commitments to them, and the journal that follows both.

use savestone_migrate::record;
use savestone_record::Fault;
use savestone_record::check::ensure;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{
    CommitmentId, EventId, EventKind, JournalEntryId, Place, SituationId, StorageId, Tick,
};

/// A theft that the player can make good.
#[record(kind = "situation")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SituationRecord {
    /// Its id.
    pub id: SituationId,
    /// The storage that was robbed.
    pub storage: StorageId,
    /// The theft.
    pub cause: EventId,
    /// When it became known.
    pub opened: Tick,
    /// What came of it.
    pub status: SituationStatus,
}

/// Where a situation is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SituationStatus {
    /// It waits for help.
    Active,
    /// Help came, at this tick.
    Resolved(Tick),
    /// It was given up, at this tick.
    Failed(Tick),
}

/// The player's promise to help with a situation.
#[record(kind = "commitment")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitmentRecord {
    /// Its id.
    pub id: CommitmentId,
    /// What it is about.
    pub situation: SituationId,
    /// When the help is to come.
    pub due: Tick,
    /// What came of it.
    pub status: CommitmentStatus,
}

/// Where a commitment is in its life. It always matches its situation's status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommitmentStatus {
    /// The situation is active.
    Open,
    /// This delivery resolved the situation.
    Kept(EventId),
    /// The situation failed.
    Broken,
}

/// A line of the player's journal, without its words.
#[record(kind = "journal_entry")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JournalEntryRecord {
    /// Its id.
    pub id: JournalEntryId,
    /// When it was written.
    pub tick: Tick,
    /// What it is about.
    pub situation: SituationId,
    /// What it says.
    pub note: JournalNote,
}

/// What a journal entry says of its situation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JournalNote {
    /// The player made this commitment.
    Promised(CommitmentId),
    /// It was resolved.
    Resolved,
    /// It failed.
    Failed,
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    let opened = |situation: &SituationRecord| situation.opened;
    cx.chronicle(&cx.situations, ("opened", opened), |situation| check_situation(cx, situation))?;
    cx.commitments.each(|commitment| check_commitment(cx, commitment))?;
    cx.chronicle(&cx.journal, ("tick", |entry| entry.tick), |entry| check_entry(cx, entry))
}

fn check_situation(cx: &Context<'_>, situation: &SituationRecord) -> Result<(), Fault> {
    cx.storages.require("storage", situation.storage)?;
    let cause = cx.events.require("cause", situation.cause)?;
    let theft =
        cause.kind == EventKind::Stolen && cause.source == Place::Storage(situation.storage);
    ensure("cause", theft, "is not a theft from this storage")?;
    cx.since("opened", situation.opened, cause.tick)?;
    match situation.status {
        SituationStatus::Active => Ok(()),
        SituationStatus::Resolved(closed) | SituationStatus::Failed(closed) => {
            cx.since("status", closed, situation.opened)
        }
    }
}

fn check_commitment(cx: &Context<'_>, commitment: &CommitmentRecord) -> Result<(), Fault> {
    let situation = cx.situations.require("situation", commitment.situation)?;
    ensure("due", commitment.due >= situation.opened, "is before the situation began")?;
    match (commitment.status, situation.status) {
        (CommitmentStatus::Open, SituationStatus::Active)
        | (CommitmentStatus::Broken, SituationStatus::Failed(_)) => Ok(()),
        (CommitmentStatus::Kept(delivery), SituationStatus::Resolved(tick)) => {
            let event = cx.events.require("status.kept", delivery)?;
            let resolving = (EventKind::Delivered, Place::Storage(situation.storage), tick);
            let resolved = (event.kind, event.destination, event.tick) == resolving;
            ensure("status.kept", resolved, "is not the delivery that resolved the situation")
        }
        _ => ensure("status", false, "disagrees with the situation's status"),
    }
}

fn check_entry(cx: &Context<'_>, entry: &JournalEntryRecord) -> Result<(), Fault> {
    let situation = cx.situations.require("situation", entry.situation)?;
    cx.since("tick", entry.tick, situation.opened)?;
    let agrees = match entry.note {
        JournalNote::Promised(id) => {
            cx.commitments.require("note.promised", id)?.situation == situation.id
        }
        JournalNote::Resolved => situation.status == SituationStatus::Resolved(entry.tick),
        JournalNote::Failed => situation.status == SituationStatus::Failed(entry.tick),
    };
    ensure("note", agrees, "is not what happened to the situation")
}
