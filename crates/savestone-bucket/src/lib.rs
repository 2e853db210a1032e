#![doc = include_str!("../README.md")]

mod address;
mod bucket;
mod cache;
mod error;
mod file;
mod index;
mod objects;
mod runtime;
mod session;

pub use bucket::Bucket;
pub use object_store;
