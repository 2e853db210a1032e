//! The error of the serializers and the deserializer that apply a ledger.

use std::fmt::Display;

use savestone_record::{Fault, FaultKind};
use serde::de::{Expected, Unexpected};
use serde::{de, ser};

/// A [`Fault`] wrapped in another type. A record recognises Savestone's own format by its error
/// type, `Fault`. With this error type it serializes as its plain derive does, with no version tag
/// and no steps.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(super) struct Error(#[from] pub(super) Fault);

impl Error {
    pub(super) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Fault::new(kind, message))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self(ser::Error::custom(message))
    }
}

/// These use the wording of `Fault`, which never quotes the player's text.
impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self(de::Error::custom(message))
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self(Fault::invalid_type(found, expected))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self(Fault::invalid_value(found, expected))
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        Self(Fault::unknown_variant(variant, expected))
    }
}
