//! What was said lately, as topic ids. The words are presentation, and not saved.

use savestone_migrate::record;
use savestone_record::check::{ensure, fault};
use savestone_record::{Fault, FaultKind};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{ConversationActId, EventId, NpcId, Tick, TopicId};

/// The most conversation acts in a state. The game drops the oldest.
pub const MAX_CONVERSATION_ACTS: usize = 32;

/// One thing that one villager said to another.
#[record(kind = "conversation_act")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConversationActRecord {
    /// Its id.
    pub id: ConversationActId,
    /// When it was said.
    pub tick: Tick,
    /// By whom.
    pub speaker: NpcId,
    /// To whom.
    pub listener: NpcId,
    /// What kind of thing was said.
    pub topic: TopicId,
    /// The event spoken of, in which the speaker took part.
    pub about: EventId,
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    let count = cx.state.conversation_acts.len();
    if count > MAX_CONVERSATION_ACTS {
        let message = format!("holds {count} acts, and the limit is {MAX_CONVERSATION_ACTS}");
        return Err(fault(FaultKind::Limit, "conversation_acts", message));
    }
    cx.chronicle(&cx.conversation_acts, ("tick", |act| act.tick), |act| {
        cx.npcs.require("speaker", act.speaker)?;
        cx.npcs.require("listener", act.listener)?;
        ensure("listener", act.listener != act.speaker, "is the speaker")?;
        cx.defined("topic", act.topic)?;
        let event = cx.events.require("about", act.about)?;
        ensure("about", event.involves(act.speaker), "the speaker was not there")?;
        cx.since("tick", act.tick, event.tick)
    })
}
