//! What a save holds of a world, as it is stored.

use std::collections::{BTreeMap, BTreeSet};

use savestone_clock::SavedClocks;
use savestone_record::{Fault, Opaque};
use savestone_store::Versions;
use serde::{Deserialize, Serialize};

use crate::ids::StableId;
use crate::part_json::PartJson;

/// The body of a save. Nothing in it has been checked.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Table by table, each in the order in which queries visit it.
    pub(crate) entities: Vec<StableId>,
    /// A query that names a sparse-set component visits archetypes instead of tables. This lists
    /// the entities of each archetype whose order is not that of its table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sparse_order: Vec<StableId>,
    pub(crate) next_id: StableId,
    pub(crate) clocks: SavedClocks,
    /// The version of every part that the build had, whether or not the world held any of it.
    pub(crate) versions: Versions,
    /// The kinds that some entity lacks although another of its components requires them. It tells
    /// a component that the game has removed from one that only a later build requires.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) lacking: BTreeSet<String>,
    pub(crate) components: BTreeMap<String, PartJson>,
    pub(crate) resources: BTreeMap<String, PartJson>,
}

impl Contents {
    /// The world of a new game.
    pub(crate) fn empty() -> Self {
        let (entities, sparse_order, clocks, versions, lacking, components, resources) =
            Default::default();
        let next_id = StableId::FIRST;
        Self { entities, sparse_order, next_id, clocks, versions, lacking, components, resources }
    }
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
