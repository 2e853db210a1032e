#![doc = include_str!("../README.md")]

mod assumptions;
mod binary;
mod body;
mod canonicalise;
pub mod check;
mod codec;
mod context;
mod cursor;
mod decode;
mod diff;
mod digest;
mod encode;
mod fault;
mod forms;
#[doc(hidden)]
pub mod hook;
mod json;
mod opaque;
mod path;
mod pretty;
mod print;
mod record;
mod scan;
mod sorting;
mod text;

pub use codec::{Codec, Spelling, canonicalise, decode, encode, stored_version};
pub use diff::{Difference, diff};
pub use digest::{Digest, digest};
pub use fault::{Fault, FaultKind};
pub use json::Json;
pub use opaque::Opaque;
pub use path::Path;
pub use record::{NoRules, Record, Rules, Snapshot};
