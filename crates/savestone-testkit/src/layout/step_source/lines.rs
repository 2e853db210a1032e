//! Lays out the lines of a step's source.

use crate::layout::shape::Node;

/// Lines of Rust. They work on `fields`, which is the value that they are about.
pub(super) type Lines = Vec<String>;

/// A step called `name`, whose types come from the crate `library`.
pub(super) fn function(library: &str, name: &str, body: Lines) -> Lines {
    let is_used = |item: &&str| {
        body.iter().any(|line| {
            ["(", "::", ">"].iter().any(|after| line.contains(&format!("{item}{after}")))
        })
    };
    let imports = ["Opaque", "tidy"].into_iter().filter(is_used);
    let imports = Vec::from_iter(imports.map(|item| format!("use {library}::{item};")));
    let argument = if has_code(&body) { "fields" } else { "_fields" };
    let head = format!("fn {name}({argument}: &mut {library}::Fields) -> {library}::StepResult {{");
    block(head, [imports, body, vec!["Ok(())".to_owned()]].concat(), "}")
}

/// `body` between `head` and `tail`. Where there is no code to enclose, its comments stand alone.
pub(super) fn block(head: String, body: Lines, tail: &str) -> Lines {
    if !has_code(&body) {
        return body;
    }
    let indented = body.into_iter().map(|line| format!("    {line}"));
    [head].into_iter().chain(indented).chain([tail.to_owned()]).collect()
}

/// A call whose last argument is a closure that runs `body`. `call` ends with the comma before it.
pub(super) fn with_closure(call: &str, mut body: Lines, tail: &str) -> Lines {
    if has_code(&body) {
        body.push("Ok(())".to_owned());
    }
    block(format!("{call} |fields| {{"), body, tail)
}

/// Runs `body` on the `Opaque` called `item`, unless that is `None`.
pub(super) fn on_item(item: &str, node: &Node, body: Lines) -> Lines {
    let text = format!("{}.json().text()", item.trim_start_matches('*'));
    let lines = with_closure(&format!("{item} = Opaque::parse(&tidy({text},"), body, "})?)?;");
    match node.options {
        0 => lines,
        _ => block(format!("if {text} != \"null\" {{"), lines, "}"),
    }
}

fn has_code(lines: &[String]) -> bool {
    lines.iter().any(|line| !line.starts_with("//"))
}

pub(super) fn decide(question: &str) -> String {
    format!("// DECIDE: {question}")
}

pub(super) fn retype_items(mut body: Lines) -> Lines {
    if has_code(&body) {
        body.push("Ok(items)".to_owned());
    }
    block("fields.retype_value(|mut items: Vec<Opaque>| {".to_owned(), body, "})?;")
}

pub(super) fn retyped(new: &Node) -> String {
    decide(&format!("`{}` has another type. What should an old value become?", new.place))
}

pub(super) fn unwritten(node: &Node) -> String {
    decide(&format!("`{}` has changed in a way that you have to write by hand.", node.place))
}
