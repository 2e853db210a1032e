//! Small pieces of JSON, spelled as a save spells them.

pub(crate) fn quoted(text: &str) -> String {
    savestone_record::encode(text).unwrap_or_default()
}

/// A member of an object. A `$` at the start of its name is doubled.
pub(crate) fn member(name: &str, value: &str) -> String {
    let escape = if name.starts_with('$') { "$" } else { "" };
    format!("{}:{value}", quoted(&format!("{escape}{name}")))
}

/// The name of a member as the game wrote it.
pub(crate) fn unescaped(name: &str) -> &str {
    if name.starts_with("$$") { &name[1..] } else { name }
}

/// An object of `members`, leaving out any that is empty.
pub(crate) fn object(members: impl IntoIterator<Item = String>) -> String {
    let members = Vec::from_iter(members.into_iter().filter(|member| !member.is_empty()));
    format!("{{{}}}", members.join(","))
}

/// The members of an object without its braces, or nothing for any other value.
pub(crate) fn members_of(object: &str) -> &str {
    object.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default()
}

/// The fields of a struct that is a record, without its version tag.
pub(crate) fn untagged(record: &str) -> String {
    match record.strip_prefix("{\"$v\":") {
        Some(rest) => format!(
            "{{{}",
            rest.trim_start_matches(|it: char| it.is_ascii_digit()).trim_start_matches(',')
        ),
        None => record.to_owned(),
    }
}

/// The text of a record at `version`, from that of its body.
pub(crate) fn record(version: u32, body: &str) -> String {
    let is_plain_object = body.starts_with('{') && !body.starts_with("{\"$");
    match version {
        1 if !body.starts_with("{\"$v\"") => body.to_owned(),
        _ if is_plain_object => object([format!("\"$v\":{version}"), members_of(body).to_owned()]),
        _ => format!("{{\"$v\":{version},\"$\":{body}}}"),
    }
}
