//! How a step turns a value without parts into one of another type.

use crate::layout::shape::{Node, Shape};

#[derive(PartialEq, Eq)]
pub(super) enum Conversion {
    /// Every old value is read as it is.
    Needless,
    /// The source of a closure for `retype`.
    By(String),
    Unknown,
}

pub(super) fn conversion(old: &Node, new: &Node) -> Conversion {
    let (from, to) = match (&old.shape, &new.shape) {
        // Nothing is known of a place that was hidden, so nothing is known to have changed.
        (Shape::Leaf(from), _) if from == "any" || from == "untraced" => {
            return Conversion::Needless;
        }
        (Shape::Leaf(from), Shape::Leaf(to)) => (from.as_str(), to.as_str()),
        _ => return Conversion::Unknown,
    };
    let is_float = |word| matches!(word, "f32" | "f64");
    let result = match (integer_range(from), integer_range(to)) {
        _ if from == to || matches!((from, to), ("f32", "f64") | ("char", "string")) => {
            return Conversion::Needless;
        }
        (Some(_), None) if is_float(to) => return Conversion::Needless,
        (Some((old_min, old_max)), Some((min, max))) => match (old_min < min, old_max > max) {
            (false, false) => return Conversion::Needless,
            (false, true) => format!("{to}::try_from(old).unwrap_or({to}::MAX)"),
            (true, false) => format!("{to}::try_from(old).unwrap_or({to}::MIN)"),
            (true, true) => format!("old.clamp({to}::MIN.into(), {to}::MAX.into())"),
        },
        (None, Some(_)) if is_float(from) => format!("old.round() as {to}"),
        (None, Some(_)) if from == "bool" => "u8::from(old)".to_owned(),
        (Some(_), None) if to == "bool" => "old != 0".to_owned(),
        (Some(_), None) if to == "string" => "old.to_string()".to_owned(),
        _ if (from, to) == ("f64", "f32") => "old as f32".to_owned(),
        _ => return Conversion::Unknown,
    };
    Conversion::By(format!("|old: {from}| Ok({result})"))
}

/// The literal for the empty or zero value of the type called `word`.
pub(super) fn zero(word: &str) -> Option<&'static str> {
    match word {
        "bool" => Some("false"),
        "string" => Some("\"\""),
        "f32" | "f64" => Some("0.0"),
        _ => integer_range(word).map(|_| "0"),
    }
}

fn integer_range(word: &str) -> Option<(i128, u128)> {
    let (sign, bits) = word.split_at_checked(1)?;
    let unused = 128_u32.checked_sub(bits.parse().ok().filter(|bits| *bits >= 8)?)?;
    match sign {
        "u" => Some((0, u128::MAX >> unused)),
        "i" => Some((i128::MIN >> unused, u128::MAX >> (unused + 1))),
        _ => None,
    }
}
