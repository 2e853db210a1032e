//! Saying why a request failed, in words that cannot hold a credential.
//!
//! The text of an `object_store` error is never passed on. It quotes the request's URL and the
//! server's answer, and S3 answers a bad signature with the access key and the session token.

use std::error::Error as _;
use std::io::{self, ErrorKind};
use std::iter;

use object_store::Error;

/// Longer than any of S3's or Azure's error codes.
const MAX_CODE_BYTES: usize = 64;

/// The error for a failed request. Its kind is never `NotFound` or `UnexpectedEof`, which would be
/// taken for a missing or a damaged save.
pub(crate) fn failed(error: Error) -> io::Error {
    let text = error.to_string();
    let (kind, cause) = match &error {
        Error::PermissionDenied { .. } | Error::Unauthenticated { .. } => {
            (ErrorKind::PermissionDenied, "the bucket refused the credentials")
        }
        Error::NotImplemented { .. } | Error::NotSupported { .. } => {
            return no_conditional_writes();
        }
        Error::NotFound { .. } => (ErrorKind::Other, "the bucket does not exist"),
        _ if text.contains("Received redirect") => {
            (ErrorKind::InvalidInput, "the bucket is in another region than the one that is set")
        }
        _ if text.contains("builder error") => (
            ErrorKind::InvalidInput,
            "the bucket's endpoint is not valid; one without TLS needs the setting `allow_http`",
        ),
        _ => {
            network_trouble(&error).unwrap_or((ErrorKind::Other, "a request to the bucket failed"))
        }
    };
    let details: Vec<_> = status(&text).into_iter().chain(code(&text)).collect();
    match details.as_slice() {
        [] => io::Error::new(kind, cause),
        details => io::Error::new(kind, format!("{cause} ({})", details.join(" "))),
    }
}

pub(crate) fn no_conditional_writes() -> io::Error {
    let message =
        "this store lacks conditional writes, without which two writers could both commit";
    io::Error::new(ErrorKind::Unsupported, message)
}

/// Whether a conditional write was turned down because its condition did not hold.
pub(crate) fn is_conflict(error: &Error) -> bool {
    matches!(error, Error::Precondition { .. } | Error::AlreadyExists { .. })
}

fn network_trouble(error: &Error) -> Option<(ErrorKind, &'static str)> {
    iter::successors(error.source(), |&cause| cause.source()).find_map(|cause| {
        let text = cause.to_string();
        if text.contains("timed out") {
            Some((ErrorKind::TimedOut, "the bucket did not answer in time"))
        } else if text.contains("certificate") {
            Some((ErrorKind::NotConnected, "the bucket's TLS certificate is not trusted"))
        } else if text.contains("dns error") || text.contains("tcp connect error") {
            Some((
                ErrorKind::NotConnected,
                "the bucket, or its source of credentials, is out of reach",
            ))
        } else {
            None
        }
    })
}

/// The three digits of the HTTP status.
fn status(text: &str) -> Option<&str> {
    let digits = text.split_once("status code: ")?.1.get(..3)?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some(digits)
}

/// The store's one word for the error, such as `NoSuchBucket`.
fn code(text: &str) -> Option<&str> {
    let (word, _) = text.split_once("<Code>")?.1.split_once("</Code>")?;
    (word.len() <= MAX_CODE_BYTES && word.bytes().all(|it| it.is_ascii_alphabetic()))
        .then_some(word)
}
