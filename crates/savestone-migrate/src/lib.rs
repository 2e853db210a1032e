#![doc = include_str!("../README.md")]

mod children;
mod fields;
pub mod ledger;
mod variants;

pub use fields::{Fields, StepResult, tidy, unchanged};
pub use savestone_derive::record;
pub use savestone_record::{
    Fault, FaultKind, NoRules, Opaque, Record, Rules, check, decode, encode,
};

/// What `#[record]` and `content_id!` expand to, and what the test kit needs. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use savestone_derive::Mirror;
    pub use savestone_record::hook::{
        Descriptor, Layout, Plain, deserialize, resave, serialize, serialize_spread,
    };
    pub use serde::de::DeserializeOwned;
    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use crate::fields::run_step;
    pub use crate::ledger::declare::{PlainId, serialize_id};
    pub use crate::ledger::plant::IdPlace;
}
