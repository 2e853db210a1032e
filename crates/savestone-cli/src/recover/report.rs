//! What `savestone recover` has found, and has done or would do.

use serde::Serialize;

use crate::failure::{Failure, Status};
use crate::output::{Output, Report};
use crate::verdict::Verdict;

#[derive(Default, Serialize)]
pub(super) struct Recovery {
    /// Newer files or generations that were passed over, each with its damage.
    pub(super) damaged: Vec<Damaged>,
    /// The file or generation to put back, unless the save is intact or only needs mending.
    pub(super) source: Option<String>,
    /// What is wrong with the save's header, if it is to be rewritten from its own state.
    pub(super) header_damage: Option<String>,
    /// The world's files whose damage has cost no chunk, and which are to be written again.
    pub(super) mended: Vec<String>,
    pub(super) is_applied: bool,
}

#[derive(Serialize)]
pub(super) struct Damaged {
    file: String,
    damage: String,
}

impl Recovery {
    pub(super) fn pass_over(&mut self, file: String, damage: impl ToString) {
        self.damaged.push(Damaged { file, damage: damage.to_string() });
    }

    /// Plans to mend the files of a world that has lost no chunk.
    pub(super) fn plan_mending(&mut self, verdict: &Verdict) {
        self.mended.extend(verdict.problems.iter().map(|it| it.file.clone()));
    }

    pub(super) fn is_needed(&self) -> bool {
        self.source.is_some() || !self.mended.is_empty()
    }

    /// The failure for a save of which every copy has been passed over.
    pub(super) fn no_intact_copy(&self) -> Failure {
        match self.damaged.first() {
            Some(it) => {
                Failure::new(Status::Invalid, format!("{}, and no copy is intact", it.damage))
            }
            None => savestone_slots::Error::NotFound.into(),
        }
    }
}

impl Report for Recovery {
    fn print(&self, out: &mut Output) {
        for Damaged { file, damage } in &self.damaged {
            out.line(format!("{file} is damaged, and is kept: {damage}"));
        }
        if !self.is_needed() {
            return out.line("the save is intact, so there is nothing to recover");
        }
        let tense = |done, planned| if self.is_applied { done } else { planned };
        match (&self.source, &self.header_damage) {
            (Some(source), Some(damage)) => {
                out.line(format!("{source} has a damaged header, and still loads: {damage}"));
                let verb = tense("rewrote", "would rewrite");
                out.line(format!("{verb} it from its spare header, without any thumbnail"));
            }
            (Some(source), None) => {
                out.line(format!("{} back a copy of {source}", tense("put", "would put")));
            }
            (None, _) => {}
        }
        for file in &self.mended {
            out.line(format!("{} {file}, with nothing lost", tense("mended", "would mend")));
        }
        if !self.is_applied {
            out.line("nothing has changed: run this again with --apply");
        }
    }
}
