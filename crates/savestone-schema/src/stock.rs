//! A holder's goods.

use savestone_record::Fault;
use savestone_record::check::{ascending, each};
use serde::{Deserialize, Serialize};

use crate::{Definitions, ItemId};

/// Goods: one stack of each item that is held, in order of item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Stock(pub Vec<Stack>);

/// Some of one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// The item.
    pub item: ItemId,
    /// How many, at least one.
    pub quantity: u32,
}

impl Stock {
    /// How many of `item` are held.
    pub fn quantity(&self, item: ItemId) -> u32 {
        self.0.iter().find(|stack| stack.item == item).map_or(0, |stack| stack.quantity)
    }

    /// Adds as many as the stack has room for, and returns how many that was.
    pub fn add(&mut self, item: ItemId, quantity: u32) -> u32 {
        let held = self.quantity(item);
        let added = quantity.min(u32::MAX - held);
        self.set(item, held + added);
        added
    }

    /// Takes up to `quantity`, and returns how many that was.
    pub fn take(&mut self, item: ItemId, quantity: u32) -> u32 {
        let held = self.quantity(item);
        let taken = quantity.min(held);
        self.set(item, held - taken);
        taken
    }

    fn set(&mut self, item: ItemId, quantity: u32) {
        self.0.retain(|stack| stack.item != item);
        if quantity > 0 {
            let position = self.0.partition_point(|stack| stack.item < item);
            self.0.insert(position, Stack { item, quantity });
        }
    }

    pub(crate) fn check(&self, today: &Definitions) -> Result<(), Fault> {
        each("stock", &self.0, |stack| today.holdable(*stack))?;
        ascending("stock", &self.0, |stack| stack.item)
    }
}
