//! A new project's whole program, after `cargo add savestone serde`.

use savestone::{Error, Slots, content_id, record, unchanged};
use serde::{Deserialize, Serialize};

content_id! {
    kind = "item",
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct ItemId(String);
}

#[record(kind = "bag", version = 2, steps = [unchanged])]
#[derive(Serialize, Deserialize)]
struct Bag<T> {
    #[serde(flatten)]
    pockets: std::collections::BTreeMap<String, T>,
}

fn main() -> Result<(), Error> {
    let (slots, rope) = (Slots::open("saves")?, || ItemId("rope".into()));
    slots.save("quicksave", &Bag { pockets: [("left".into(), rope())].into() })?;
    let (bag, _) = slots.load_latest::<Bag<ItemId>>()?;
    assert_eq!(bag.pockets["left"], rope());
    Ok(())
}
