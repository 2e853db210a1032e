//! Compares today's layout with the newest frozen one.

use super::fields::changes;
use super::shape::Tree;
use super::trace::Trace;
use super::{Layout, step_source};

impl Trace {
    /// The ways in which this layout would misread, or be misread by, the build that froze `frozen`.
    pub(crate) fn problems_since(&self, frozen: &Layout) -> Vec<String> {
        let today = &self.layout;
        if today.root != frozen.root {
            let (old, new) = (&frozen.root, &today.root);
            return vec![format!(
                "The root's kind changed from `{old}` to `{new}`, so old saves would be refused. \
                 Change it back."
            )];
        }
        let mut problems = Vec::new();
        let mut raised = Vec::new();
        for (kind, new) in &today.records {
            let Some(old) = frozen.records.get(kind) else { continue };
            if new.version < old.version {
                let (old, new) = (old.version, new.version);
                problems.push(format!("The version of `{kind}` fell from {old} to {new}."));
            } else if new.version > old.version {
                raised.push(format!("`{kind}`"));
            } else {
                problems.extend(self.unraised(kind, frozen));
            }
        }
        let root_version = today.root_version();
        if !raised.is_empty() && root_version == frozen.root_version() {
            problems.push(format!(
                "The version of {} was raised, but the root's was not, so an older build could not \
                 tell from the header that a save is too new. Raise `{}` to version {}, with the \
                 step `unchanged` if it needs no other.",
                raised.join(" and "),
                today.root,
                root_version.saturating_add(1),
            ));
        }
        problems
    }

    /// The problem with the record `name`, if its fields have changed since `frozen` and its
    /// version has not.
    fn unraised(&self, name: &str, frozen: &Layout) -> Option<String> {
        let old = frozen.records.get(name)?;
        let new = self.layout.fields_beside(name, &old.fields);
        let changes = Some(changes(&old.fields, &new)).filter(|it| !it.is_empty())?;
        let mut text = format!(
            "The layout of `{name}` changed, but its version is still {}. Raise it to {} and add a step.",
            old.version,
            old.version.saturating_add(1),
        );
        for change in changes {
            for (sign, words) in [('-', change.before), ('+', change.after)] {
                text.extend(words.map(|words| format!("\n  {sign} {}: {words}", change.path)));
            }
        }
        let source = step_source::write(name, &Tree::of(frozen), self);
        text.extend(source.map(|source| format!("\n\n{source}")));
        Some(text)
    }
}
