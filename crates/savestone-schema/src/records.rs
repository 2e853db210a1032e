//! The nested records: a file for each family, with its steps and checks.

pub(crate) mod activity;
pub(crate) mod animal;
pub(crate) mod combat;
pub(crate) mod conversation;
pub(crate) mod event;
pub(crate) mod liquid;
pub(crate) mod npc;
pub(crate) mod opportunity;
pub(crate) mod player;
pub(crate) mod situation;
pub(crate) mod social;
pub(crate) mod village;

pub use activity::{ActivityFactRecord, BlockReason, Outcome};
pub use animal::{AnimalRecord, Reservation, Routine};
pub use combat::{CombatantRecord, FactionRecord};
pub use conversation::{ConversationActRecord, MAX_CONVERSATION_ACTS};
pub use event::{Actor, EconomicEventRecord, EventKind, EventLogRecord};
pub use liquid::{FiniteLiquidRecord, GroundItemRecord, pour};
pub use npc::{Activity, Needs, NpcRecord};
pub use opportunity::{OpportunityRecord, OpportunityStatus};
pub use player::PlayerRecord;
pub use situation::{
    CommitmentRecord, CommitmentStatus, JournalEntryRecord, JournalNote, SituationRecord,
    SituationStatus,
};
pub use social::{KnowledgeRecord, Provenance, RelationshipRecord};
pub use village::{ResourceRecord, StorageRecord, VillageRecord};
