//! The JSON around the values of one shape, worked out once for all its uses.

use crate::binary::ShapeKind;
use crate::{Fault, text};

pub(crate) struct Template {
    pub(super) kind: ShapeKind,
    /// A struct's fields as they are stored, or a variant's name.
    pub(super) fields: Vec<Field>,
    /// The indexes of the fields in canonical order, or `None` if they are already stored in it.
    pub(super) order: Option<Vec<usize>>,
}

pub(super) struct Field {
    /// A comma, the key and its colon, or a unit variant's string.
    text: Vec<u8>,
    /// The same padded with zeros, if it is short enough.
    padded: [u8; PADDED_BYTES],
}

/// Copying this many bytes and cutting back is quicker than a copy of varying length.
const PADDED_BYTES: usize = 16;

impl Template {
    /// Refuses a struct that has a field twice.
    pub(crate) fn new(kind: ShapeKind, names: &[&str]) -> Result<Self, Fault> {
        let mut sorted = Vec::from_iter(names.iter().zip(0..));
        sorted.sort_unstable();
        if let Some([(name, _), _]) = sorted.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(Fault::repeated_key().in_field(name));
        }
        let field = |name: &&str| {
            let mut text = Vec::with_capacity(PADDED_BYTES);
            match kind {
                ShapeKind::UnitVariant => text::string(&mut text, name.as_bytes()),
                ShapeKind::Struct | ShapeKind::Variant => {
                    text.push(b',');
                    text::key(&mut text, name);
                }
            }
            Field { padded: std::array::from_fn(|at| text.get(at).copied().unwrap_or(0)), text }
        };
        let order = (!names.is_sorted()).then(|| sorted.iter().map(|(_, index)| *index).collect());
        Ok(Self { kind, fields: names.iter().map(field).collect(), order })
    }

    /// The length of all its text, without the values.
    pub(super) fn text_bytes(&self) -> u64 {
        self.fields.iter().map(|field| field.text.len() as u64).sum::<u64>() + 2
    }
}

impl Field {
    #[inline(always)]
    pub(super) fn print(&self, out: &mut Vec<u8>) {
        if self.text.len() > PADDED_BYTES {
            return out.extend_from_slice(&self.text);
        }
        let end = out.len() + self.text.len();
        out.extend_from_slice(&self.padded);
        out.truncate(end);
    }
}
