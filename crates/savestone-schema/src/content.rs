//! Bringing a loaded state's content ids up to date, by the ledger.

use savestone_migrate::ledger::{Catalog, ContentIds, Ledger};
use savestone_record::{Fault, FaultKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::regional::TradeEventRecord;
use crate::*;

/// A dropped item leaves stocks and the ground. Elsewhere a dropped id stays, inert, because it is
/// history, or because history refers to the record that holds it.
pub(crate) fn ids(ledger: Ledger, today: Catalog) -> ContentIds {
    ContentIds::new(ledger, today)
        .drop_whole::<Stack>()
        .drop_whole::<GroundItemRecord>()
        .keep_dropped_in::<ResourceRecord>()
        .keep_dropped_in::<Activity>()
        .keep_dropped_in::<AnimalRecord>()
        .keep_dropped_in::<CombatantRecord>()
        .keep_dropped_in::<OpportunityRecord>()
        .keep_dropped_in::<EconomicEventRecord>()
        .keep_dropped_in::<ActivityFactRecord>()
        .keep_dropped_in::<ConversationActRecord>()
        .keep_dropped_in::<TradeEventRecord>()
}

/// Updates every id in `record`. If any has changed, each of its `stocks` is sorted again, and two
/// stacks that are now of the same item become one.
pub(crate) fn update<'a, T, Stocks>(
    record: &'a mut T,
    today: &Definitions,
    stocks: impl FnOnce(&'a mut T) -> Stocks,
) -> Result<(), Fault>
where
    T: Serialize + DeserializeOwned,
    Stocks: IntoIterator<Item = &'a mut Stock>,
{
    if today.ledger.update(record)?.is_empty() {
        return Ok(());
    }
    stocks(record).into_iter().try_for_each(restack)
}

fn restack(stock: &mut Stock) -> Result<(), Fault> {
    for Stack { item, quantity } in std::mem::take(&mut stock.0) {
        if stock.add(item, quantity) < quantity {
            let message = "two stacks that the ledger merges are too large for one";
            return Err(Fault::new(FaultKind::Limit, message));
        }
    }
    Ok(())
}
