//! The attribute: checks its use, and swaps serde's two derives for ours.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Path, Result, Token, parse_quote};

use crate::arguments::{Arguments, misuse};

/// `library` is the crate that the game depends on, through which the expansion reaches our code.
pub(crate) fn expand(library: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    attach(library, arguments, item.clone()).unwrap_or_else(|error| {
        // The item is still emitted, as a record if possible, so that one mistake gives one error
        // and not one for each use of the type.
        let item = attach(library, quote!(kind = "mistaken"), item.clone()).unwrap_or(item);
        error.into_compile_error().into_iter().chain(item).collect()
    })
}

fn attach(library: &str, arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    Arguments::parse(arguments.clone())?;
    let item =
        syn::parse2::<DeriveInput>(item).ok().filter(|it| !matches!(it.data, Data::Union(_)));
    let mut item = item.ok_or_else(|| misuse("put `#[record]` on a struct or an enum"))?;
    if let Some(lifetime) = item.generics.lifetimes().next() {
        let message = "a record outlives the file that it is read from: use owned fields";
        return Err(Error::new_spanned(lifetime, message));
    }

    let mut serde_derives = Vec::new();
    for attribute in item.attrs.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
        let derives = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?;
        let (serde, others): (Vec<_>, Vec<_>) = derives.into_iter().partition(is_serde_derive);
        serde_derives.extend(serde);
        *attribute = parse_quote!(#[derive(#(#others),*)]);
    }
    if serde_derives.len() != 2 {
        return Err(misuse("put `#[derive(Serialize, Deserialize)]` below `#[record]`"));
    }
    let library = format_ident!("{library}");
    Ok(quote! {
        #[derive(::#library::__private::Mirror)]
        #[savestone_record(#library)]
        #[savestone_record(#arguments)]
        #[savestone_record(#(#serde_derives),*)]
        #item
    })
}

/// rkyv's derives have the same names, and are told apart by their path.
fn is_serde_derive(path: &Path) -> bool {
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    match names.as_slice() {
        [.., module, _] if !module.starts_with("serde") => false,
        [.., name] => name == "Serialize" || name == "Deserialize",
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_with_a_missing_step_is_still_a_record_to_its_users() {
        let hero = quote!(
            #[derive(Serialize, Deserialize)]
            struct Hero;
        );
        let expanded = expand("savestone", quote!(kind = "a", version = 2), hero).to_string();
        assert!(expanded.contains("compile_error") && expanded.contains("Mirror"), "{expanded}");
    }

    #[test]
    fn misuse_says_what_to_do() {
        let hero = quote!(
            #[derive(Serialize, Deserialize)]
            struct Hero;
        );
        let cases = [
            (quote!(), &hero, "give the record a stored name"),
            (quote!(kind = "a b"), &hero, "a kind is 1 to 64 ASCII letters"),
            (quote!(kind = "a", kind = "b"), &hero, "this is given twice"),
            (quote!(kind = "a", verison = 2), &hero, "expected `kind`, `version`, `oldest` or"),
            (quote!(kind = "a", version = 0), &hero, "versions start at 1"),
            (quote!(kind = "a", oldest = 2), &hero, "`oldest` cannot be above `version`"),
            (quote!(kind = "a", version = 3, steps = [a]), &hero, "no step from version 2 to 3"),
            (quote!(kind = "a", steps = [a]), &hero, "write `version = 2`"),
            (
                quote!(kind = "a"),
                &quote!(
                    fn hero() {}
                ),
                "on a struct or an enum",
            ),
            (
                quote!(kind = "a"),
                &quote!(
                    struct Hero;
                ),
                "Deserialize)]` below `#[record]`",
            ),
            (
                quote!(kind = "a"),
                &quote!(
                    struct Hero<'a>(&'a str);
                ),
                "use owned fields",
            ),
        ];
        for (arguments, item, advice) in cases {
            let message = attach("savestone", arguments, item.clone()).unwrap_err().to_string();
            assert!(message.contains(advice), "{message}");
        }
    }
}
