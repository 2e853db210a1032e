//! Which names a slot may have: one rule on every system, so that saves can move between them.

use std::borrow::Cow;

use crate::{Error, SaveId};

/// Leaves room in a 255-byte file name for decomposed accents and for our suffixes.
const MAX_NAME_BYTES: usize = 100;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// Checks a name to give to a slot or a series.
///
/// # Errors
/// [`Error::BadName`].
pub fn check(name: &str) -> Result<(), Error> {
    let problem = if name.is_empty() {
        "it is empty"
    } else if name.len() > MAX_NAME_BYTES {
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

/// Whether the name looks like a short name that Windows makes up, such as `QUICKS~1`.
fn is_short_alias(name: &str) -> bool {
    name.len() <= 8
        && name.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The name of the slot for the autosave `id`.
pub(crate) fn for_autosave(series: &str, id: SaveId) -> String {
    format!("{series}-{id}")
}

/// The inverse of [`for_autosave`].
pub(crate) fn of_autosave(slot: &str) -> Option<(&str, SaveId)> {
    let (series, _stamp) = slot.rsplit_once('-')?.0.rsplit_once('-')?;
    Some((series, slot[series.len() + 1..].parse().ok()?))
}

/// The series and the sequence number, if this is a name that Savestone 0.1.0 gave to autosaves.
pub(crate) fn of_format_1_autosave(slot: &str) -> Option<(&str, u64)> {
    let (series, digits) = slot.rsplit_once('-')?;
    Some((series, digits.parse().ok().filter(|it: &u64| it.to_string() == digits)?))
}

/// The name with each accent joined to its letter, as keyboards give it. HFS+ lists them apart.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { nfc(name).into() }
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
    let folded = nfd(name)
        .chars()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect::<String>();
    nfd(&folded)
}

cfg_select! {
    all(target_family = "wasm", feature = "js") => {
        fn nfc(text: &str) -> String {
            js_sys::JsString::from(text).normalize("NFC").into()
        }

        fn nfd(text: &str) -> String {
            js_sys::JsString::from(text).normalize("NFD").into()
        }
    }
    _ => {
        use unicode_normalization::UnicodeNormalization;

        fn nfc(text: &str) -> String {
            text.nfc().collect()
        }

        fn nfd(text: &str) -> String {
            text.nfd().collect()
        }
    }
}
