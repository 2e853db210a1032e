#![doc = include_str!("../README.md")]

mod arguments;
mod attach;
mod bounds;
mod buffered;
mod mirror;

use proc_macro::TokenStream;

/// Gives a struct or enum a stored name, a version, and the steps from its older versions.
///
/// It goes above `#[derive(Serialize, Deserialize)]`, and every `#[serde]` attribute keeps working.
///
/// | argument | means | default |
/// | --- | --- | --- |
/// | `kind = "hero"` | the stored name, which never changes | required |
/// | `version = 3` | the version that this build writes | 1 |
/// | `oldest = 2` | the oldest version that it reads | 1 |
/// | `steps = [a, b]` | a step from each version to the next, oldest first | none |
#[proc_macro_attribute]
pub fn record(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attach::expand(arguments.into(), item.into()).into()
}

/// The second half of [`record`]. As a derive it sees the type after `#[cfg]` has been applied,
/// and lets `#[serde]` attributes stay on the type for other derives to read.
#[doc(hidden)]
#[proc_macro_derive(Mirror, attributes(serde, savestone_record))]
pub fn derive_mirror(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(mirror::expand).unwrap_or_else(syn::Error::into_compile_error).into()
}
