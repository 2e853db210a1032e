//! What the plugin needs from each registered type, and the form of its data in a save.

use bevy_ecs::prelude::*;
use savestone_record::{Fault, Opaque};
use serde::{Deserialize, Serialize};

use crate::StableId;
use crate::capture::Encoding;
use crate::part_json::PartJson;
use crate::stage::Staged;
use crate::unsaved::Reattach;

/// One registered component, resource or relationship.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) kind: &'static str,
    pub(crate) version: u32,
    pub(crate) section: Section,
    /// Copies the data out of the world, on the main thread.
    pub(crate) copy: fn(&mut World) -> Copied,
    /// Decodes and checks the stored data, on any thread.
    pub(crate) stage: fn(Stored<'_>, &mut Staged) -> Result<(), Fault>,
    /// Of a relationship: parts the unsaved sources from their persistent targets, for a load.
    pub(crate) detach: Option<fn(&mut World) -> Reattach>,
}

/// Encodes a copy, on any thread. It gives `None` if the world had no such data.
pub(crate) type Copied = Box<dyn FnOnce(&mut Encoding) -> Result<Option<Opaque>, Fault> + Send>;

/// What a save holds of one part.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) kind: &'static str,
    /// `None` if the build that wrote the save did not have the part.
    pub(crate) version: Option<u32>,
    pub(crate) data: Option<&'a PartJson>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    /// A list of [`Row`]s for each component and relationship.
    Components,
    Resources,
}

impl Section {
    /// Places a fault in the part `kind` of this section.
    pub(crate) fn locate(self, kind: &str, fault: Fault) -> Fault {
        fault.in_field(kind).in_field(match self {
            Self::Components => "components",
            Self::Resources => "resources",
        })
    }
}

/// One entity's value. The field `id` lets a diff match rows by entity.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row<T> {
    pub(crate) id: StableId,
    pub(crate) value: T,
}

/// Encodes rows in order of id, so that moving an entity between tables changes none of them.
pub(crate) fn encode_rows<T: Serialize>(mut rows: Vec<Row<T>>) -> Result<Option<Opaque>, Fault> {
    rows.sort_by_key(|row| row.id);
    (!rows.is_empty()).then(|| Opaque::encode(&rows)).transpose()
}
