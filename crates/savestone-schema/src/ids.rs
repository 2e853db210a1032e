//! A type for each kind of numbered record, the cursors that hand them out, and ticks.

use std::fmt::{self, Display};

use savestone_record::check::Identified;
use serde::{Deserialize, Serialize};

use crate::records::*;
use crate::regional::CaravanRecord;

macro_rules! ids {
    ($($cursor:ident: $id:ident of $record:ident,)*) => {
        /// The next id of each kind. A cursor stays above every id ever used, so that history
        /// never comes to name a newer record.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub struct NextIds {
            $(#[doc = concat!("For the next [`", stringify!($record), "`].")] pub $cursor: $id,)*
        }

        impl Default for NextIds {
            fn default() -> Self {
                Self { $($cursor: $id(1),)* }
            }
        }

        $(id!($id of $record);)*
    };
}

macro_rules! id {
    ($id:ident of $record:ident) => {
        #[doc = concat!("Names one [`", stringify!($record), "`].")]
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        #[serde(transparent)]
        pub struct $id(pub u32);

        impl $id {
            /// As a cursor: hands out this id and moves on. When the ids run out the cursor
            /// stays, and validation refuses the state.
            pub fn issue(&mut self) -> Self {
                std::mem::replace(self, Self(self.0.saturating_add(1)))
            }
        }

        impl From<$id> for u64 {
            fn from(id: $id) -> Self {
                id.0.into()
            }
        }

        impl Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl Identified for $record {
            type Id = $id;
            const NOUN: &'static str = <Self as savestone_record::Record>::KIND;

            fn id(&self) -> $id {
                self.id
            }
        }
    };
}

ids! {
    village: VillageId of VillageRecord,
    storage: StorageId of StorageRecord,
    resource: ResourceId of ResourceRecord,
    npc: NpcId of NpcRecord,
    animal: AnimalId of AnimalRecord,
    faction: FactionId of FactionRecord,
    combatant: CombatantId of CombatantRecord,
    event: EventId of EconomicEventRecord,
    fact: FactId of ActivityFactRecord,
    opportunity: OpportunityId of OpportunityRecord,
    situation: SituationId of SituationRecord,
    journal_entry: JournalEntryId of JournalEntryRecord,
    commitment: CommitmentId of CommitmentRecord,
    conversation_act: ConversationActId of ConversationActRecord,
}

// A caravan belongs to no location, so its cursor is the region's.
id!(CaravanId of CaravanRecord);

/// A step of the simulation, counted from the start of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tick(pub u64);

impl Tick {
    /// So many ticks later, or the last tick there is.
    #[must_use]
    pub fn plus(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }

    /// So many ticks earlier, or tick 0.
    #[must_use]
    pub fn minus(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }
}

impl Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}", self.0)
    }
}
