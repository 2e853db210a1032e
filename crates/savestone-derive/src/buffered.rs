//! Two more ways to read a record that makes serde buffer: one with `tag`, `untagged` or `flatten`.
//!
//! A mirror is a private copy of the type, on which serde's derive runs. A deserializer cannot see
//! what serde does with its buffer. So Savestone's codec gets a mirror that refuses unknown fields
//! itself, and the test kit gets a mirror that does not buffer at all.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, Meta, Path, Result, Token, parse_quote};

use crate::mirror::{CONVERSIONS, fields_mut, has, serde_options};

/// The further mirrors that the record needs, and the methods of `Plain` that call them.
pub(crate) fn readers(
    mirror: &DeriveInput,
    serde_derives: &TokenStream,
) -> Result<(TokenStream, TokenStream)> {
    let (mut mirrors, mut methods) = (TokenStream::new(), TokenStream::new());
    if has(&serde_options(&mirror.attrs)?, &CONVERSIONS) {
        return Ok((mirrors, methods));
    }
    let derives = Punctuated::<Path, Token![,]>::parse_terminated.parse2(serde_derives.clone())?;
    let is_deserialize =
        |path: &&Path| path.segments.last().is_some_and(|it| it.ident == "Deserialize");
    let derive = derives.iter().find(is_deserialize);
    for (purpose, copy) in [("strict", strict(mirror)?), ("unbuffered", unbuffered(mirror)?)] {
        let Some(mut copy) = copy else { continue };
        copy.ident = format_ident!("{}_{purpose}", mirror.ident);
        let (name, (_, generics, _)) = (&copy.ident, copy.generics.split_for_impl());
        let method = format_ident!("deserialize_{purpose}");
        mirrors.extend(quote! {
            #[derive(#derive)]
            #[allow(dead_code, nonstandard_style, clippy::all, clippy::pedantic)]
            #copy
        });
        methods.extend(quote! {
            #[inline]
            fn #method<'de, __D: __savestone::Deserializer<'de>>(__from: __D)
                -> ::core::result::Result<Self, __D::Error>
            {
                <#name #generics>::deserialize(__from)
            }
        });
    }
    Ok((mirrors, methods))
}

/// An expression for the text of an enum's option `name`, if it has that option.
pub(crate) fn enum_option(item: &DeriveInput, options: &[Meta], name: &str) -> TokenStream {
    let is_derived_enum = matches!(item.data, Data::Enum(_)) && !has(options, &CONVERSIONS);
    match options.iter().find(|option| option.path().is_ident(name)) {
        Some(Meta::NameValue(option)) if is_derived_enum => {
            let text = &option.value;
            quote!(::core::option::Option::Some(#text))
        }
        _ => quote!(::core::option::Option::None),
    }
}

/// A mirror that refuses the unknown fields of its variants, if it buffers them.
fn strict(mirror: &DeriveInput) -> Result<Option<DeriveInput>> {
    let Data::Enum(data) = &mirror.data else { return Ok(None) };
    let options = serde_options(&mirror.attrs)?;
    let mut buffers = has(&options, &["tag", "untagged"]) && !has(&options, &["content"]);
    for variant in &data.variants {
        buffers |= has(&serde_options(&variant.attrs)?, &["untagged"]);
    }
    let mut copy = mirror.clone();
    for field in fields_mut(&mut copy.data) {
        // With either option, a strict mirror would refuse fields that the type itself has written.
        if has(&serde_options(&field.attrs)?, &["flatten", "skip_deserializing"]) {
            return Ok(None);
        }
    }
    copy.attrs.push(parse_quote!(#[serde(deny_unknown_fields)]));
    Ok((buffers && !has(&options, &["deny_unknown_fields"])).then_some(copy))
}

/// A mirror that does not buffer: it has no `tag`, and each untagged variant and flattened field
/// gets a name. It is `None` for a record that does not buffer anyway.
fn unbuffered(mirror: &DeriveInput) -> Result<Option<DeriveInput>> {
    let mut copy = mirror.clone();
    let options = serde_options(&mirror.attrs)?;
    remove(&mut copy.attrs, &["tag", "content", "untagged"])?;
    let buffers = match &mut copy.data {
        Data::Struct(data) => name_flattened(&mut data.fields)?,
        Data::Enum(data) => {
            let (mut untagged, mut flattens) = (0, false);
            for variant in &mut data.variants {
                flattens |= name_flattened(&mut variant.fields)?;
                if has(&options, &["untagged"])
                    || has(&serde_options(&variant.attrs)?, &["untagged"])
                {
                    rename(&mut variant.attrs, &format!("(untagged {untagged})"))?;
                    untagged += 1;
                }
            }
            untagged > 0 || flattens || has(&options, &["tag"])
        }
        Data::Union(_) => false,
    };
    Ok(buffers.then_some(copy))
}

/// Turns each flattened field into a named one, and returns whether there was any.
fn name_flattened(fields: &mut Fields) -> Result<bool> {
    let mut count = 0;
    for field in fields {
        if has(&serde_options(&field.attrs)?, &["flatten"]) {
            rename(&mut field.attrs, &format!("(flattened {count})"))?;
            count += 1;
        }
    }
    Ok(count > 0)
}

fn rename(attributes: &mut Vec<Attribute>, name: &str) -> Result<()> {
    remove(attributes, &["flatten", "untagged", "rename", "alias"])?;
    attributes.push(parse_quote!(#[serde(rename = #name)]));
    Ok(())
}

fn remove(attributes: &mut Vec<Attribute>, names: &[&str]) -> Result<()> {
    let mut options = serde_options(attributes)?;
    options.retain(|option| !names.iter().any(|name| option.path().is_ident(name)));
    attributes.retain(|attribute| !attribute.path().is_ident("serde"));
    attributes.push(parse_quote!(#[serde(#(#options),*)]));
    Ok(())
}
