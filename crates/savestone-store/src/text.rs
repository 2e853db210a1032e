//! A text file's bytes as text.

use std::borrow::Cow;

use savestone_record::{Fault, FaultKind};

/// The text of a JSON file as people's tools save it: UTF-8, or UTF-16 with a byte order mark.
///
/// ```
/// assert_eq!(savestone_store::__private::json_text(b"\xff\xfe[\0]\0")?, "[]");
/// # Ok::<(), savestone_record::Fault>(())
/// ```
///
/// # Errors
/// When the file is empty or in another encoding. No character is ever replaced.
pub fn json_text(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, encoding, true) => {
            Err(format!("the file is not {}: save it as UTF-8", encoding.name()))
        }
        (text, ..) if text.trim_ascii().is_empty() => Err("the file is empty".to_owned()),
        (text, ..) => Ok(text),
    }
    .map_err(|cause| Fault::new(FaultKind::Syntax, cause))
}
