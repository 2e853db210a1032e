//! Villages, their storages and their resources.

use savestone_migrate::{Fields, StepResult, record, unchanged};
use savestone_record::Fault;
use savestone_record::check::ensure;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{ItemId, ResourceId, Stock, StorageId, Tile, VillageId};

/// A village. The root's steps took its stock, in version 2, and its trades, in version 3.
#[record(kind = "village", version = 3, steps = [link_storage, unchanged])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VillageRecord {
    /// Its id.
    pub id: VillageId,
    /// Where its goods are.
    pub storage: StorageId,
    /// Where its people drink.
    pub well: Tile,
}

/// A store of goods.
#[record(kind = "storage")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StorageRecord {
    /// Its id.
    pub id: StorageId,
    /// Its owner.
    pub village: VillageId,
    /// What it holds.
    pub stock: Stock,
}

/// A field or a grove.
#[record(kind = "resource")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceRecord {
    /// Its id.
    pub id: ResourceId,
    /// Its owner.
    pub village: VillageId,
    /// What grows there.
    pub item: ItemId,
    /// How much is ready to gather.
    pub remaining: u32,
}

/// The storage that was split out of a village took the village's id.
fn link_storage(village: &mut Fields) -> StepResult {
    village.insert("storage", village.get::<u32>("id")?)
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    cx.storages.each(|storage| {
        cx.villages.require("village", storage.village)?;
        storage.stock.check(cx.definitions)
    })?;
    cx.villages.each(|village| {
        let storage = cx.storages.require("storage", village.storage)?;
        ensure("storage", storage.village == village.id, "belongs to another village")
    })?;
    cx.resources.each(|resource| {
        cx.villages.require("village", resource.village)?;
        cx.defined("item", resource.item)
    })
}
