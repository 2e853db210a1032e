//! From a chunk's key to a relative path and back, by one rule on every system.
//!
//! A key is its own path wherever that is safe. A part of it that is not is written with `%` escapes,
//! and so is a part that would be mistaken for such an escape. No two keys have the same path.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use savestone_region::{Class, Error, Key};
use savestone_slots::__private::{folded_name, is_device_name};

const EMPTY: &str = "%empty";
const MAX_NAME_BYTES: usize = 255;
/// What version control and file managers leave in a folder. These are never chunks.
const LITTER: [&str; 6] =
    [".git", ".gitattributes", ".gitignore", ".ds_store", "thumbs.db", "desktop.ini"];

/// The key's path, with `/` between its parts. It has no root, no drive and no `..`.
pub(super) fn path_of(key: &Key) -> String {
    let text = match key.class() {
        Class::Location if !names_a_class(key.name()) => key.name(),
        _ => key.as_str(),
    };
    Vec::from_iter(text.split('/').map(escape)).join("/")
}

/// The key of the file at `path`, which has `/` between its parts.
pub(super) fn key_of(path: &str) -> Result<Key, Error> {
    let parts = path.split('/').map(|name| unescape(name).unwrap_or_else(|| name.to_owned()));
    let text = Vec::from_iter(parts).join("/");
    if names_a_class(&text) { text.parse() } else { Key::location(text).as_str().parse() }
}

pub(super) fn is_litter(name: &str) -> bool {
    name.starts_with("._") || LITTER.iter().any(|it| it.eq_ignore_ascii_case(name))
}

fn names_a_class(text: &str) -> bool {
    text.starts_with('@') && text.parse::<Key>().is_ok()
}

fn escape(part: &str) -> String {
    if part.is_empty() {
        return EMPTY.to_owned();
    }
    let is_forbidden = |c: char| c.is_control() || r#"<>:"\|?*"#.contains(c);
    let is_special = part.ends_with(['.', ' ']) || is_device_name(part) || is_litter(part);
    if !is_special && !part.contains(is_forbidden) && unescape(part).is_none() {
        return part.to_owned();
    }
    let last = part.chars().count() - 1;
    let escaped = part.chars().enumerate().map(|(place, c)| {
        if is_forbidden(c) || c == '%' || (is_special && (place == 0 || place == last)) {
            c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()
        } else {
            c.to_string()
        }
    });
    escaped.collect()
}

/// The part that [`escape`] turns into `name`, unless that is `name` itself.
fn unescape(name: &str) -> Option<String> {
    if name == EMPTY {
        return Some(String::new());
    }
    let part = percent_decode_str(name).decode_utf8().ok()?;
    (part != name && !part.contains('/') && escape(&part) == name).then(|| part.into_owned())
}

/// The files and folders of one export so far, by what a system that ignores case and accents sees.
#[derive(Default)]
pub(super) struct Claims(HashMap<String, Claim>);

struct Claim {
    spelling: String,
    is_file: bool,
    key: Key,
}

impl Claims {
    /// The key's path, or why some system could not hold it beside those claimed before.
    pub(super) fn claim(&mut self, key: &Key) -> Result<String, String> {
        let path = path_of(key);
        if path.split('/').any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(format!("a file name takes at most {MAX_NAME_BYTES} bytes"));
        }
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let places = Vec::from_iter(folders.chain([&*path]).map(|it| (folded_name(it), it)));
        for (folded, spelling) in &places {
            if let Some(other) = self.0.get(folded)
                && (other.is_file || **spelling == path || other.spelling != *spelling)
            {
                return Err(format!("on some systems its path clashes with `{}`", other.key));
            }
        }
        for (folded, spelling) in places {
            self.0.entry(folded).or_insert_with(|| Claim {
                spelling: spelling.to_owned(),
                is_file: spelling == path,
                key: key.clone(),
            });
        }
        Ok(path)
    }
}
