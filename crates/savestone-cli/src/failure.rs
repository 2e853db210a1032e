//! What went wrong, and the exit status for it.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use savestone_region::Error as WorldError;
use savestone_slots::{Error, Fault};
use serde::Serialize;

/// The exit status, which scripts rely on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    #[serde(rename = "ok")]
    Success = 0,
    Invalid = 1,
    WrongCall = 2,
    NewerFormat = 3,
    Unreadable = 4,
}

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub(crate) status: Status,
    pub(crate) message: String,
}

/// Says which file a failure concerns.
pub(crate) trait About<T> {
    fn about(self, path: &Path) -> Result<T, Failure>;
}

impl Failure {
    pub(crate) fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    /// Undoes [`about`](About::about), for a report that names the file itself.
    pub(crate) fn without(self, path: &Path) -> Self {
        let prefix = format!("{}: ", path.display());
        Self::new(self.status, self.message.strip_prefix(&prefix).unwrap_or(&self.message))
    }
}

impl<T, E: Into<Failure>> About<T> for Result<T, E> {
    fn about(self, path: &Path) -> Result<T, Failure> {
        self.map_err(|error| {
            let failure = error.into();
            Failure::new(failure.status, format_args!("{}: {failure}", path.display()))
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::NameTaken { existing } => {
                let message = format!("some systems would take the name for `{existing}.sav`");
                return Self::new(Status::WrongCall, message);
            }
            Error::WrongKey => {
                return Self::new(Status::Unreadable, format_args!("{error}; see --key-file"));
            }
            Error::BadName(_) => Status::WrongCall,
            Error::NewerFormat { .. } => Status::NewerFormat,
            Error::NotFound
            | Error::Missing { .. }
            | Error::Unreadable(_)
            | Error::Unwritable(_)
            | Error::NotDurable(_)
            | Error::Locked
            | Error::LockLost => Status::Unreadable,
            _ => Status::Invalid,
        };
        Self::new(status, error)
    }
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        let message = match &error {
            WorldError::Store(Error::WrongKey) => return Error::WrongKey.into(),
            WorldError::Incomplete(_) => {
                format!("{error}; `savestone world export --salvage` gets what is left")
            }
            WorldError::Refused { rescue: Some(file), .. } => {
                format!("{error}; the refused changes are kept in {file}")
            }
            _ => error.to_string(),
        };
        let status = match error {
            WorldError::Store(cause) | WorldError::Chunk { cause, .. } => Self::from(cause).status,
            _ => Status::Invalid,
        };
        Self::new(status, message)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::new(Status::Invalid, fault)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(Status::Unreadable, error)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
