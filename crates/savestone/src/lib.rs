#![doc = include_str!("../README.md")]

#[cfg(feature = "bevy")]
#[doc(inline)]
pub use savestone_bevy as bevy;
#[cfg(feature = "bucket")]
#[doc(inline)]
pub use savestone_bucket as bucket;
#[cfg(feature = "clocks")]
#[doc(inline)]
pub use savestone_clock as clock;
#[doc(inline)]
pub use savestone_derive::record_through_savestone as record;
#[doc(inline)]
pub use savestone_disk as disk;
#[doc(hidden)]
pub use savestone_migrate::__private;
#[doc(inline)]
pub use savestone_migrate::{Fields, StepResult, content_id, ledger, tidy, unchanged};
#[doc(inline)]
pub use savestone_record::{Digest, check, decode, diff, digest, encode};
#[cfg(feature = "worlds")]
#[doc(inline)]
pub use savestone_region as world;
#[cfg(feature = "seal")]
#[doc(inline)]
pub use savestone_seal as seal;
// The `__private` above hides the one that this would bring.
#[doc(inline)]
pub use savestone_slots::*;
#[cfg(feature = "testkit")]
#[doc(inline)]
pub use savestone_testkit as testkit;
#[cfg(feature = "web")]
#[doc(inline)]
pub use savestone_web as web;
