//! The bounds under which a generic record can be saved and loaded.

use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{
    DeriveInput, Expr, ExprLit, Ident, Lit, Meta, Result, Token, TypePath, WherePredicate,
    parse_quote,
};

use crate::mirror::{fields_mut, serde_options};

/// What `#[serde(bound = "…")]` says, or else that each type parameter which a saved field uses is
/// itself saved. A parameter that only marks a type, as in `Id<T>`, needs `bound = ""`.
pub(crate) fn of(item: &DeriveInput) -> Result<Vec<WherePredicate>> {
    let options = serde_options(&item.attrs)?;
    if let Some(Meta::NameValue(bound)) = options.iter().find(|meta| meta.path().is_ident("bound"))
        && let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = &bound.value
    {
        let given = text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?;
        return Ok(given.into_iter().collect());
    }
    let parameters: Vec<_> = item.generics.type_params().map(|param| param.ident.clone()).collect();
    let mut bounds = Vec::new();
    for field in fields_mut(&mut item.data.clone()) {
        let mut uses = Uses { parameters: &parameters, found: Vec::new() };
        uses.visit_type_mut(&mut field.ty);
        let options = serde_options(&field.attrs)?;
        let has =
            |word| options.iter().any(|it| matches!(it, Meta::Path(path) if path.is_ident(word)));
        if !uses.found.is_empty() && (has("skip") || has("default")) {
            let field_type = &field.ty;
            bounds.push(parse_quote!(#field_type: ::core::default::Default));
        }
        if !has("skip") {
            bounds.extend(uses.found.iter().map(|used| -> WherePredicate {
                parse_quote!(#used: ::savestone_migrate::__private::Serialize
                    + ::savestone_migrate::__private::DeserializeOwned)
            }));
        }
    }
    Ok(bounds)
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
