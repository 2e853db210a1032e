//! Arguments that are the URL of a bucket.

use std::ffi::OsString;
use std::path::Path;

use crate::failure::{Failure, Status};

/// The URL that `path` is, if it starts with a scheme.
pub(crate) fn of(path: &Path) -> Option<String> {
    let text = path.to_str()?;
    let (scheme, _) = text.split_once("://")?;
    // One letter is a drive. On Windows, `Path::join` puts a backslash between the parts.
    let is_scheme = scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_scheme.then(|| text.replace('\\', "/"))
}

/// Refuses a URL that may hold a credential, before any message can quote the argument.
pub(crate) fn refuse_credentials(arguments: impl Iterator<Item = OsString>) -> Result<(), Failure> {
    let mut urls = arguments.filter_map(|argument| of(Path::new(&argument)));
    if urls.any(|url| may_hold_a_credential(&url)) {
        let message = "a URL has a user, a password or `?`: credentials belong in the environment";
        return Err(Failure::new(Status::WrongCall, message));
    }
    Ok(())
}

/// A secret key may hold a slash, so the colon before it is all that shows in the URL's first part.
fn may_hold_a_credential(url: &str) -> bool {
    url.contains('?') || url.split('/').nth(2).is_some_and(|host| host.contains(['@', ':']))
}

/// The bucket at `url`. Each call gives the same writer, with its connections.
#[cfg(feature = "bucket")]
pub(crate) fn bucket(url: String) -> Result<savestone_bucket::Bucket, Failure> {
    use std::collections::btree_map::{BTreeMap, Entry};
    use std::sync::{Mutex, PoisonError};

    use savestone_bucket::Bucket;

    static OPENED: Mutex<BTreeMap<String, Bucket>> = Mutex::new(BTreeMap::new());
    match OPENED.lock().unwrap_or_else(PoisonError::into_inner).entry(url) {
        Entry::Occupied(known) => Ok(known.get().clone()),
        Entry::Vacant(new) => {
            let opened =
                Bucket::open(new.key()).map_err(|why| Failure::new(Status::WrongCall, why));
            Ok(new.insert(opened?).clone())
        }
    }
}
