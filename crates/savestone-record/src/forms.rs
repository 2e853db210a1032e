//! The reserved `$` keys, and the rules that the encoder and decoder share about them.

use std::hash::Hash;

use crate::{Fault, FaultKind};

/// A record's version.
pub(crate) const VERSION: &str = "$v";
/// The body of a record that is not a struct, beside its version.
pub(crate) const BODY: &str = "$";
/// A map as a list of pairs, for keys that are not strings and for order that is state.
pub(crate) const MAP: &str = "$map";
/// A `Some` whose content would read as `None`.
pub(crate) const SOME: &str = "$some";
/// An infinity or a NaN.
pub(crate) const FLOAT: &str = "$float";
/// Bytes, in base64.
pub(crate) const BYTES: &str = "$bytes";

/// Comes before [`VERSION`] and [`BODY`] while serde buffers them, which keeps them apart from a
/// user's own keys of the same name.
pub(crate) const BUFFERED_PREFIX: &str = "\u{7f}savestone\u{7f}";
pub(crate) const BUFFERED_VERSION: &str = "\u{7f}savestone\u{7f}$v";
pub(crate) const BUFFERED_BODY: &str = "\u{7f}savestone\u{7f}$";

const QUIET_NAN: u64 = 0x7ff8 << 48;

/// Whether an object with this key stands for something other than an object.
pub(crate) fn is_form(key: &str) -> bool {
    matches!(key, MAP | SOME | FLOAT | BYTES)
}

/// Removes the `$` that was put in front of a game's key. A key with a single `$` that is not one
/// of Savestone's, such as another serializer's `$type` in a plain save, is returned as it is.
#[inline]
pub(crate) fn unescape_key(key: &str) -> &str {
    if key.starts_with("$$") { &key[1..] } else { key }
}

pub(crate) fn parse_version(text: &str) -> Result<u32, Fault> {
    match text.strip_suffix(".0").unwrap_or(text).parse() {
        Ok(version) if version > 0 => Ok(version),
        _ => Err(Fault::new(FaultKind::Shape, "a version is an integer from 1 to 4294967295")
            .in_field(VERSION)),
    }
}

/// The fault for a version tag on a type that has no versions in this build.
#[cold]
pub(crate) fn unexpected_tag(version: u32) -> Fault {
    too_new(version, 1)
}

#[cold]
pub(crate) fn too_new(version: u32, newest: u32) -> Fault {
    let message = format!("version {version} is newer than this build, which reads up to {newest}");
    Fault::new(FaultKind::TooNew, message)
}

/// The content of a [`FLOAT`] form. Every NaN keeps its bits.
pub(crate) fn float_name(value: f64) -> String {
    match value {
        f64::INFINITY => "inf".into(),
        f64::NEG_INFINITY => "-inf".into(),
        _ if value.to_bits() == QUIET_NAN => "nan".into(),
        _ => format!("nan:{:016x}", value.to_bits()),
    }
}

pub(crate) fn parse_float_name(name: &str) -> Option<f64> {
    match name {
        "inf" => Some(f64::INFINITY),
        "-inf" => Some(f64::NEG_INFINITY),
        "nan" => Some(f64::from_bits(QUIET_NAN)),
        _ => u64::from_str_radix(name.strip_prefix("nan:")?, 16)
            .map(f64::from_bits)
            .ok()
            .filter(|value| value.is_nan()),
    }
}

/// Widens an infinity or NaN by its bits, since a cast may change a NaN's.
pub(crate) fn widen(value: f32) -> f64 {
    let bits = u64::from(value.to_bits());
    f64::from_bits((bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
}

/// The inverse of [`widen`].
pub(crate) fn narrow(value: f64) -> f32 {
    let bits = value.to_bits();
    let (sign, payload) = ((bits >> 63) as u32, ((bits >> 29) & 0x7f_ffff) as u32);
    let payload = if value.is_nan() && payload == 0 { 0x40_0000 } else { payload };
    f32::from_bits(sign << 31 | 0xff << 23 | payload)
}

/// The position of the first key that repeats an earlier one.
pub(crate) fn first_repeat<K: Ord + Hash>(keys: impl Iterator<Item = K> + Clone) -> Option<usize> {
    if keys.clone().is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut seen = foldhash::HashSet::default();
    keys.map(|key| seen.insert(key)).position(|is_new| !is_new)
}
