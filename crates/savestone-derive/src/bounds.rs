//! The bounds under which a generic record can be saved and loaded.

use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Data, DeriveInput, Expr, ExprLit, Fields, Ident, Lifetime, Lit, Meta, MetaNameValue, Result,
    Token, TypePath, WherePredicate, parse_quote,
};

use crate::mirror::{WRITTEN_OTHERWISE, has, serde_options};

/// Options under which serde does not call a field's own `Deserialize`.
const READ_OTHERWISE: [&str; 4] = ["skip", "skip_deserializing", "with", "deserialize_with"];

/// The bounds that serde's two derives would have, together, since a record is always both saved
/// and loaded. A parameter that only marks a type, as in `Id<T>`, needs `bound = ""`.
pub(crate) fn of(item: &DeriveInput) -> Result<Vec<WherePredicate>> {
    let parameters: Vec<_> = item.generics.type_params().map(|param| param.ident.clone()).collect();
    let options = serde_options(&item.attrs)?;
    let variants: Vec<(Vec<Meta>, &Fields)> = match &item.data {
        Data::Struct(data) => vec![(Vec::new(), &data.fields)],
        Data::Enum(data) => {
            let variants = data.variants.iter();
            variants.map(|it| Ok((serde_options(&it.attrs)?, &it.fields))).collect::<Result<_>>()?
        }
        Data::Union(_) => Vec::new(),
    };

    let mut bounds = Vec::new();
    if has_word(&options, "default") && !item.generics.params.is_empty() {
        let (name, (_, generics, _)) = (&item.ident, item.generics.split_for_impl());
        bounds.push(parse_quote!(#name #generics: ::core::default::Default));
    }
    for (direction, needed, exempting) in [
        ("serialize", "Serialize", WRITTEN_OTHERWISE),
        ("deserialize", "DeserializeOwned", READ_OTHERWISE),
    ] {
        let needed = Ident::new(needed, item.ident.span());
        let on_type = add_given(&mut bounds, &options, direction)?;
        for (variant, fields) in &variants {
            let on_variant = add_given(&mut bounds, variant, direction)?;
            for field in *fields {
                let own = serde_options(&field.attrs)?;
                let on_field = add_given(&mut bounds, &own, direction)?;
                let mut uses = Uses { parameters: &parameters, found: Vec::new() };
                uses.visit_type_mut(&mut field.ty.clone());
                if !(on_type
                    || on_variant
                    || on_field
                    || has(variant, &exempting)
                    || has(&own, &exempting))
                {
                    bounds.extend(uses.found.iter().map(|used| -> WherePredicate {
                        parse_quote!(#used: __savestone::#needed)
                    }));
                }
                let is_read = direction == "deserialize" && !has(variant, &READ_OTHERWISE);
                if is_read && !on_type && !uses.found.is_empty() && takes_default(&own, &options) {
                    let field_type = &field.ty;
                    bounds.push(parse_quote!(#field_type: ::core::default::Default));
                }
            }
        }
    }
    Ok(bounds)
}

/// Whether a field may be filled in by its own type's `Default`.
fn takes_default(field: &[Meta], container: &[Meta]) -> bool {
    let is_given = has(field, &["default"]) || has(container, &["default"]);
    has_word(field, "default") || (has(field, &["skip", "skip_deserializing"]) && !is_given)
}

fn has_word(options: &[Meta], word: &str) -> bool {
    options.iter().any(|option| matches!(option, Meta::Path(path) if path.is_ident(word)))
}

/// Adds what `bound = "…"` or `bound(direction = "…")` says, and returns whether either is there.
fn add_given(bounds: &mut Vec<WherePredicate>, options: &[Meta], direction: &str) -> Result<bool> {
    let mut given = Vec::new();
    for option in options.iter().filter(|option| option.path().is_ident("bound")) {
        match option {
            Meta::NameValue(both) => given.push(both.value.clone()),
            Meta::List(list) => {
                let each =
                    list.parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated)?;
                given.extend(
                    each.into_iter().filter(|it| it.path.is_ident(direction)).map(|it| it.value),
                );
            }
            Meta::Path(_) => {}
        }
    }
    for value in &given {
        if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = value {
            let parsed =
                text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?;
            bounds.extend(parsed.into_iter().map(for_any_input));
        }
    }
    Ok(!given.is_empty())
}

/// A record borrows nothing from its input, so a bound on serde's `'de` holds for every lifetime.
fn for_any_input(mut bound: WherePredicate) -> WherePredicate {
    #[derive(Default)]
    struct Rename {
        is_used: bool,
        is_declared: bool,
    }
    impl VisitMut for Rename {
        fn visit_lifetime_param_mut(&mut self, param: &mut syn::LifetimeParam) {
            self.is_declared |= param.lifetime.ident == "de";
            visit_mut::visit_lifetime_param_mut(self, param);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "de" {
                (*lifetime, self.is_used) = (parse_quote!('__input), true);
            }
        }
    }
    let mut rename = Rename::default();
    rename.visit_where_predicate_mut(&mut bound);
    if let WherePredicate::Type(bound) = &mut bound
        && rename.is_used
        && !rename.is_declared
    {
        bound.lifetimes.get_or_insert_default().lifetimes.push(parse_quote!('__input));
    }
    bound
}

/// Finds `T` and `T::Id`, outside `PhantomData`.
struct Uses<'a> {
    parameters: &'a [Ident],
    found: Vec<TypePath>,
}

impl VisitMut for Uses<'_> {
    fn visit_type_path_mut(&mut self, path: &mut TypePath) {
        let segments = &path.path.segments;
        if segments.first().is_some_and(|first| self.parameters.contains(&first.ident)) {
            self.found.push(path.clone());
        } else if segments.last().is_none_or(|last| last.ident != "PhantomData") {
            visit_mut::visit_type_path_mut(self, path);
        }
    }
}
