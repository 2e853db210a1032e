//! Where in a state the tree's writer is.

use std::borrow::Cow;
use std::fmt::Write;

use savestone_record::{Fault, FaultKind};

use super::Error;

/// The way from the root of the state to one value.
#[derive(Debug, Default)]
pub(in crate::ledger) struct Place {
    pub(super) steps: Vec<Step>,
    /// Whether the value is inside a type in which the game keeps dropped ids.
    pub(in crate::ledger) keeps_dropped: bool,
}

#[derive(Debug)]
pub(super) enum Step {
    /// Into a struct's field or a variant's content.
    Field(Cow<'static, str>),
    /// Into a tuple or an array.
    Element(usize),
    /// Into a list or a set.
    Item(usize),
    /// Into the key of the map entry at this position.
    Key(usize),
    /// Into the value of the map entry at this position.
    Value(usize),
}

impl Place {
    /// An error at this place.
    pub(in crate::ledger) fn error(&self, kind: FaultKind, message: String) -> Error {
        Error(self.steps.iter().rev().fold(Fault::new(kind, message), |fault, step| match step {
            Step::Field(name) => fault.in_field(name),
            Step::Element(at) | Step::Item(at) | Step::Key(at) | Step::Value(at) => {
                fault.in_index(*at)
            }
        }))
    }

    /// The place with its positions left out, such as `npcs[].weapon`, which all items of a list
    /// share. The first elements of a tuple are told apart, since their types may differ.
    pub(in crate::ledger) fn general(&self) -> String {
        const TUPLE_ELEMENTS: usize = 12;
        let mut text = String::new();
        for step in &self.steps {
            // Writing to a string cannot fail.
            let _ = match step {
                Step::Field(name) if text.is_empty() => write!(text, "{name}"),
                Step::Field(name) => write!(text, ".{name}"),
                Step::Element(at @ ..TUPLE_ELEMENTS) => write!(text, "[{at}]"),
                Step::Element(_) | Step::Item(_) => write!(text, "[]"),
                Step::Key(_) => write!(text, "{{key}}"),
                Step::Value(_) => write!(text, "{{value}}"),
            };
        }
        text
    }
}
