#![doc = include_str!("../README.md")]

mod details;
mod document;
mod error;
mod file;
mod hint;
mod limits;
pub mod lineage;
mod lock;
pub mod pack;
#[cfg_attr(target_family = "wasm", path = "parallel/one_thread.rs")]
mod parallel;
mod payload;
pub mod pipeline;
mod removal;
mod report;
pub mod retention;
mod text;
pub mod versions;
mod worker;
pub mod world_file;

pub use details::Details;
pub use document::Document;
pub use error::{Damage, Error, Part};
pub use file::SaveFile;
pub use limits::Limits;
pub use lineage::{Lineage, Playthrough, SaveId, Writer};
pub use lock::lock;
pub use pack::{Header, Role};
pub use payload::Payload;
pub use report::{Fork, ForkCause, Recovered};
pub use savestone_record::Spelling;
pub use versions::Versions;
pub use worker::{Pending, Worker};

/// What the other Savestone crates need of this one. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::file::Remains;
    pub use crate::lineage::ids::short_hash;
    pub use crate::lock::LOCK_FILE;
    pub use crate::pack::trace::has_trace_of_a_pack;
    pub use crate::removal::{freeing_elsewhere, remove_all};
    pub use crate::text::json_text;
    pub use crate::worker::{LateFailure, Queue};
    pub use crate::world_file::in_use::FilesInUse;
    pub use crate::world_file::read_ahead::read_indexes_ahead;

    pub mod hint {
        pub use crate::hint::{read, write};
    }

    pub mod parallel {
        pub use crate::parallel::{drop_elsewhere, is_in_the_games_pool, join, map};
    }

    pub mod parity {
        pub use crate::pack::parity::{Checked, FOOTER_BYTES, bytes_for, check, is_footer, of};
    }

    pub mod sealed {
        pub use crate::pack::sealed::{fields, header};
    }
}
