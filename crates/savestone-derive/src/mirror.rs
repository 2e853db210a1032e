//! The derive behind `#[record]`. It makes a mirror, which is a private copy of the type, runs
//! serde's own derives on that, and writes the impls that call them.
//!
//! `#[serde(remote = "Self")]` would need no mirror, but it leaves an inherent `deserialize` on the
//! type, which `Hero::deserialize(…)` would call and so skip the steps.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Field, Fields, Ident, Meta, Result, Token, Visibility,
    parse_quote,
};

use crate::arguments::{Arguments, misuse};
use crate::{bounds, buffered};

/// Options under which serde writes a struct as something else.
pub(crate) const CONVERSIONS: [&str; 4] = ["transparent", "into", "from", "try_from"];
/// Options under which serde does not call a field's own `Serialize`.
pub(crate) const WRITTEN_OTHERWISE: [&str; 4] =
    ["skip", "skip_serializing", "with", "serialize_with"];

pub(crate) fn expand(item: DeriveInput) -> Result<TokenStream> {
    let mut ours = item.attrs.iter().filter(|it| it.path().is_ident("savestone_record"));
    let mut next =
        || ours.next().ok_or_else(|| misuse("use `#[record]`"))?.parse_args::<TokenStream>();
    let library: Ident = syn::parse2(next()?)?;
    let Arguments { kind, version, oldest, steps } = Arguments::parse(next()?)?;
    let serde_derives = next()?;

    let options = serde_options(&item.attrs)?;
    if has(&options, &["remote"]) {
        return Err(misuse("a record cannot be `remote`: put `#[record]` on a type of your own"));
    }
    let has_named_fields =
        matches!(&item.data, Data::Struct(data) if matches!(data.fields, Fields::Named(_)));
    let layout = if has_named_fields && !has(&options, &CONVERSIONS) {
        quote!(Inline)
    } else {
        quote!(Wrapped)
    };

    let mut generics = item.generics.clone();
    generics.make_where_clause().predicates.extend(bounds::of(&item)?);
    let mut reading = generics.clone();
    reading.params.insert(0, parse_quote!('de));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (reading_generics, ..) = reading.split_for_impl();

    let name = &item.ident;
    let record = quote!(#name #type_generics);
    let mirror_name = format_ident!("__{name}Mirror");
    let mirror =
        DeriveInput { ident: mirror_name.clone(), generics: generics.clone(), ..item.clone() };
    let mirror = mirror_of(mirror, name, &options)?;
    let (other_mirrors, other_readers) = buffered::readers(&mirror, &serde_derives)?;
    let mirrors = replace_self(quote!(#mirror #other_mirrors), name, &record);
    let [enum_tag, enum_content] =
        ["tag", "content"].map(|it| buffered::enum_option(&item, &options, it));
    let versions = oldest..version;

    Ok(quote! {
        const _: () = {
            use ::#library::__private as __savestone;

            #[derive(#serde_derives)]
            #[allow(dead_code, nonstandard_style, clippy::all, clippy::pedantic)]
            #mirrors

            #[automatically_derived]
            impl #impl_generics __savestone::Plain for #record #where_clause {
                const DESCRIPTOR: &'static __savestone::Descriptor = &__savestone::Descriptor {
                    kind: #kind,
                    version: #version,
                    oldest: #oldest,
                    layout: __savestone::Layout::#layout,
                    step: |__body, __from| match __from {
                        #(#versions => __savestone::run_step(__body, #steps),)*
                        _ => ::core::result::Result::Ok(()),
                    },
                    resave: __savestone::resave::<Self>,
                    enum_tag: #enum_tag,
                    enum_content: #enum_content,
                    library: ::core::stringify!(#library),
                    step_sources: &[#(::core::stringify!(#steps)),*],
                };

                #[inline]
                fn serialize_plain<__S: __savestone::Serializer>(&self, __to: __S)
                    -> ::core::result::Result<__S::Ok, __S::Error>
                {
                    <#mirror_name #type_generics>::serialize(self, __to)
                }

                #[inline]
                fn deserialize_plain<'de, __D: __savestone::Deserializer<'de>>(__from: __D)
                    -> ::core::result::Result<Self, __D::Error>
                {
                    <#mirror_name #type_generics>::deserialize(__from)
                }

                #other_readers
            }

            #[automatically_derived]
            impl #impl_generics ::#library::Record for #record #where_clause {}

            #[automatically_derived]
            impl #impl_generics __savestone::Serialize for #record #where_clause {
                #[inline]
                fn serialize<__S: __savestone::Serializer>(&self, __to: __S)
                    -> ::core::result::Result<__S::Ok, __S::Error>
                {
                    __savestone::serialize(self, __to)
                }
            }

            #[automatically_derived]
            impl #reading_generics __savestone::Deserialize<'de> for #record #where_clause {
                #[inline]
                fn deserialize<__D: __savestone::Deserializer<'de>>(__from: __D)
                    -> ::core::result::Result<Self, __D::Error>
                {
                    __savestone::deserialize(__from)
                }
            }
        };
    })
}

/// Strips a copy of the type down to what serde reads, and points it at the real type.
fn mirror_of(mut mirror: DeriveInput, real: &Ident, options: &[Meta]) -> Result<DeriveInput> {
    let is_internally_tagged = has(options, &["tag"]) && !has(options, &["content"]);
    if let Data::Enum(data) = &mut mirror.data {
        for variant in &mut data.variants {
            let options = strip(&mut variant.attrs)?;
            variant.discriminant = None;
            if let Fields::Unnamed(content) = &mut variant.fields
                && is_internally_tagged
                && !has(&options, &WRITTEN_OTHERWISE)
            {
                content.unnamed.iter_mut().try_for_each(spread)?;
            }
        }
    }
    for field in fields_mut(&mut mirror.data) {
        if has(&strip(&mut field.attrs)?, &["flatten"]) {
            spread(field)?;
        }
    }
    let is_packed = mirror.attrs.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("repr") => {
            list.tokens.clone().into_iter().any(|token| token.to_string() == "packed")
        }
        _ => false,
    });
    let (path, name) = (real.to_string(), real.unraw().to_string());
    let rename = (!has(options, &["rename"])).then(|| quote!(rename = #name,));
    // The bounds are on the mirror itself, and serde's own would be ambiguous beside them.
    let kept = options.iter().filter(|option| !option.path().is_ident("bound"));
    mirror.attrs = vec![parse_quote!(#[serde(remote = #path, bound = "", #rename #(#kept),*)])];
    // serde copies the fields of a packed struct, to which there can be no references.
    mirror.attrs.extend(is_packed.then(|| parse_quote!(#[repr(C, packed)])));
    mirror.vis = Visibility::Inherited;
    Ok(mirror)
}

/// Removes every attribute of a field or variant except its serde options, and removes `bound` from
/// those. Returns the options.
fn strip(attributes: &mut Vec<Attribute>) -> Result<Vec<Meta>> {
    let mut options = serde_options(attributes)?;
    options.retain(|option| !option.path().is_ident("bound"));
    *attributes = vec![parse_quote!(#[serde(#(#options),*)])];
    Ok(options)
}

/// Makes a flattened field tell the encoder its type. serde itself passes on only the field's
/// members, as part of the object around it.
fn spread(field: &mut Field) -> Result<()> {
    if !has(&serde_options(&field.attrs)?, &WRITTEN_OTHERWISE) {
        let path = "__savestone::serialize_spread";
        field.attrs.push(parse_quote!(#[serde(serialize_with = #path)]));
    }
    Ok(())
}

/// Whether any of `names` is among `options`.
pub(crate) fn has(options: &[Meta], names: &[&str]) -> bool {
    options.iter().any(|option| names.iter().any(|name| option.path().is_ident(name)))
}

/// In the mirror, `Self` has to go on meaning the real type, in `"Self::is_empty"` too.
fn replace_self(tokens: TokenStream, name: &Ident, record: &TokenStream) -> TokenStream {
    let replace = |token: TokenTree| match &token {
        TokenTree::Ident(ident) if ident == "Self" => record.clone(),
        TokenTree::Group(group) => {
            let mut inner =
                Group::new(group.delimiter(), replace_self(group.stream(), name, record));
            inner.set_span(group.span());
            inner.into_token_stream()
        }
        TokenTree::Literal(literal)
            if let Some(rest) = literal.to_string().strip_prefix("\"Self::") =>
        {
            let mut path = Literal::string(&format!("{name}::{}", rest.trim_end_matches('"')));
            path.set_span(literal.span());
            path.into_token_stream()
        }
        _ => token.into(),
    };
    tokens.into_iter().map(replace).collect()
}

pub(crate) fn fields_mut(data: &mut Data) -> Vec<&mut Field> {
    match data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => data.variants.iter_mut().flat_map(|it| &mut it.fields).collect(),
        Data::Union(data) => data.fields.named.iter_mut().collect(),
    }
}

/// Everything inside the `#[serde(…)]` attributes.
pub(crate) fn serde_options(attributes: &[Attribute]) -> Result<Vec<Meta>> {
    let mut options = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("serde")) {
        options.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
    }
    Ok(options)
}
