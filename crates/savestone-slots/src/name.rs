//! Which names a slot may have: one rule on every system, so that saves can move between them.

use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// Leaves room in a 255-byte file name for decomposed accents and for our suffixes.
const MAX_NAME_BYTES: usize = 100;
/// What fits in a file name before `.sav`.
const MAX_STORED_NAME_BYTES: usize = 251;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// Checks a name to save under.
pub(crate) fn check(name: &str) -> Result<(), Error> {
    check_up_to(name, MAX_NAME_BYTES)
}

/// Checks a name to look for, which a player's or a cloud drive's copying may have lengthened.
pub(crate) fn check_stored(name: &str) -> Result<(), Error> {
    check_up_to(name, MAX_STORED_NAME_BYTES)
}

fn check_up_to(name: &str, max_bytes: usize) -> Result<(), Error> {
    let problem = if name.is_empty() {
        "it is empty"
    } else if name.len() > max_bytes {
        "it is longer than 100 bytes"
    } else if name.contains(|c: char| c.is_control() || r#"<>:"/\|?*"#.contains(c)) {
        r#"it holds a control code or one of < > : " / \ | ? *"#
    } else if name.starts_with(['.', ' ']) || name.ends_with(['.', ' ']) {
        "it starts or ends with a dot or a space"
    } else if name.split('.').skip(1).any(|part| part.eq_ignore_ascii_case("sav")) {
        "`.sav` is kept for the names of a slot's own files"
    } else if is_device_name(name) {
        "Windows takes it for a device"
    } else if is_short_alias(name) {
        "Windows may take it for the short name of another file"
    } else {
        return Ok(());
    };
    Err(Error::BadName(problem))
}

/// Whether Windows takes the name for a device, such as `nul.txt`.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    DEVICES.contains(&stem.as_str())
        || port.is_some_and(|port| port.parse().is_ok_and(|c| "0123456789¹²³".contains::<char>(c)))
}

/// Such as `QUICKS~1`.
fn is_short_alias(name: &str) -> bool {
    name.len() <= 8
        && name.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// Whether some file system takes the two for one name.
pub(crate) fn collide(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        a.eq_ignore_ascii_case(b)
    } else {
        folded_name(a) == folded_name(b)
    }
}

/// The name as a file system that ignores case and the spelling of accents sees it.
pub fn folded_name(name: &str) -> String {
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfd().collect()
}
