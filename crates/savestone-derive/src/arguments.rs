//! What `#[record(…)]` says, checked.

use proc_macro2::{Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, Expr, ExprArray, LitInt, LitStr, Result};

/// A kind is stored in every pack's header and manifest.
const MAX_KIND_BYTES: usize = 64;

pub(crate) struct Arguments {
    pub(crate) kind: LitStr,
    pub(crate) version: u32,
    pub(crate) oldest: u32,
    pub(crate) steps: Vec<Expr>,
}

impl Arguments {
    pub(crate) fn parse(tokens: TokenStream) -> Result<Self> {
        let (mut kind, mut version, mut oldest, mut steps) = (None, None, None, None);
        let parser = syn::meta::parser(|meta| {
            match meta.path.get_ident().map(ToString::to_string).as_deref() {
                Some("kind") => once(&mut kind, meta.value()?.parse::<LitStr>()?, &meta),
                Some("version") => once(&mut version, parse_version(&meta)?, &meta),
                Some("oldest") => once(&mut oldest, parse_version(&meta)?, &meta),
                Some("steps") => once(&mut steps, meta.value()?.parse::<ExprArray>()?, &meta),
                _ => Err(meta.error("expected `kind`, `version`, `oldest` or `steps`")),
            }
        });
        parser.parse2(tokens)?;
        let arguments = Self {
            kind: kind.ok_or_else(|| {
                misuse("give the record a stored name that will never change: `kind = \"hero\"`")
            })?,
            version: version.unwrap_or(1),
            oldest: oldest.unwrap_or(1),
            steps: steps.map(|list| list.elems.into_iter().collect()).unwrap_or_default(),
        };
        arguments.check().map(|()| arguments)
    }

    fn check(&self) -> Result<()> {
        let Self { version, oldest, .. } = *self;
        let kind = self.kind.value();
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if !(1..=MAX_KIND_BYTES).contains(&kind.len()) || !kind.bytes().all(is_allowed) {
            let message =
                format!("a kind is 1 to {MAX_KIND_BYTES} ASCII letters, digits, `_`, `-` and `.`");
            return Err(Error::new(self.kind.span(), message));
        }
        let Some(needed) = version.checked_sub(oldest) else {
            return Err(misuse(&format!("`oldest` cannot be above `version`, which is {version}")));
        };
        let given = u32::try_from(self.steps.len()).unwrap_or(u32::MAX);
        let reached = oldest.saturating_add(given);
        if given < needed {
            return Err(misuse(&format!(
                "there is no step from version {reached} to {}: add one to the end of `steps = \
                 […]`, or the step `unchanged` if this record's own fields stay the same",
                reached + 1
            )));
        }
        if given > needed {
            return Err(misuse(&format!(
                "the steps lead from version {oldest} to {reached}: write `version = {reached}`, \
                 or remove the steps from before `oldest`"
            )));
        }
        Ok(())
    }
}

pub(crate) fn misuse(message: &str) -> Error {
    Error::new(Span::call_site(), message)
}

fn once<T>(slot: &mut Option<T>, value: T, meta: &ParseNestedMeta<'_>) -> Result<()> {
    slot.replace(value).map_or(Ok(()), |_| Err(meta.error("this is given twice: remove one")))
}

fn parse_version(meta: &ParseNestedMeta<'_>) -> Result<u32> {
    let literal: LitInt = meta.value()?.parse()?;
    match literal.base10_parse()? {
        0 => Err(Error::new(literal.span(), "versions start at 1")),
        version => Ok(version),
    }
}
