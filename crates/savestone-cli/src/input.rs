//! Reading the files that people write: JSON and keys.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use savestone_seal::SealKey;
use savestone_slots::Limits;
use zeroize::Zeroizing;

use crate::failure::{About, Failure, Status};

/// Far more than a key takes in any encoding.
const MAX_KEY_FILE_BYTES: usize = 4096;

/// The text of a JSON file, or of standard input for `-`.
pub(crate) fn read_text(path: &Path, limits: Limits) -> Result<String, Failure> {
    let read = || -> Result<String, Failure> {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            limits.check_save_bytes(file.metadata()?.len())?;
            Box::new(file)
        };
        let mut bytes = Vec::new();
        source.take(limits.max_save_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        limits.check_save_bytes(bytes.len() as u64)?;
        Ok(savestone_store::__private::json_text(&bytes)?.into_owned())
    };
    read().about(path)
}

pub(crate) fn is_json_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The key in the file at `path`.
pub(crate) fn read_key(path: &Path) -> Result<SealKey, Failure> {
    // A buffer that grew would leave copies of the key behind.
    let mut text = Zeroizing::new(Vec::with_capacity(2 * MAX_KEY_FILE_BYTES));
    let file = File::open(path).about(path)?;
    file.take(MAX_KEY_FILE_BYTES as u64).read_to_end(&mut text).about(path)?;
    SealKey::from_hex(&*text).map_err(|why| Failure::new(Status::WrongCall, why)).about(path)
}
