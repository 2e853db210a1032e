#![doc = include_str!("../README.md")]

mod arguments;
mod attach;
mod bounds;
mod buffered;
mod mirror;

use proc_macro::TokenStream;

#[doc = include_str!("record.md")]
#[proc_macro_attribute]
pub fn record(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attach::expand("savestone_migrate", arguments.into(), item.into()).into()
}

// A macro cannot tell by which path it was reached. So the crate `savestone` re-exports this copy
// of `record`, whose expansion refers to `savestone`.
#[doc = include_str!("record.md")]
#[proc_macro_attribute]
pub fn record_through_savestone(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attach::expand("savestone", arguments.into(), item.into()).into()
}

/// The second half of [`record`]. As a derive it sees the type after `#[cfg]` has been applied,
/// and lets `#[serde]` attributes stay on the type for other derives to read.
#[doc(hidden)]
#[proc_macro_derive(Mirror, attributes(serde, savestone_record))]
pub fn derive_mirror(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(mirror::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}
