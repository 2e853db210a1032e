//! `savestone verify` on a world.

use savestone_region::{Key, Notice, Problem, View};
use savestone_slots::Limits;
use serde::Serialize;

use super::open::{Source, existing};
use crate::failure::{About, Failure, Status};
use crate::output::{Format, Output, Report};

#[derive(Serialize)]
struct Verdict {
    status: Status,
    generation: Option<String>,
    chunks: usize,
    problems: Vec<Finding>,
    /// What is unusual, and is no damage.
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Finding {
    file: String,
    /// The chunk that is lost by it, if any is.
    key: Option<Key>,
    problem: Failure,
}

pub(crate) fn verify(
    source: &Source,
    limits: Limits,
    format: Format,
    out: &mut Output,
) -> Result<Status, Failure> {
    let (mut problems, mut notes) = (Vec::new(), Vec::new());
    let view = match source.generation {
        Some(_) => source.view(limits)?,
        None => newest(source, limits, &mut problems, &mut notes)?,
    };
    problems.extend(view.verify().into_iter().map(Finding::from));
    // Damage has the lowest code, and outranks what could not be checked.
    let status = problems.iter().map(|it| it.problem.status).min().unwrap_or(Status::Success);
    let (generation, chunks) = (view.generation().map(|it| it.to_string()), view.stubs().len());
    out.report(&Verdict { status, generation, chunks, problems, notes }, format);
    Ok(status)
}

/// Opens the newest complete generation, and checks all of the folder that is not part of it.
fn newest(
    source: &Source,
    limits: Limits,
    problems: &mut Vec<Finding>,
    notes: &mut Vec<String>,
) -> Result<View, Failure> {
    let (view, report) = existing(&source.world, limits)?.view().about(&source.world)?;
    for notice in report.notices {
        let problem = Failure::new(Status::Invalid, &notice);
        let file = match notice {
            Notice::Missing { file, .. } | Notice::Damaged { file, .. } => file,
            Notice::PointerDamaged => "CURRENT".to_owned(),
            _ => {
                notes.push(notice.to_string());
                continue;
            }
        };
        problems.push(Finding { file, key: None, problem });
    }
    let mut others = view.verify_history().about(&source.world)?;
    others.retain(|it| problems.iter().all(|known| known.file != it.file));
    problems.extend(others.into_iter().map(Finding::from));
    Ok(view)
}

impl From<Problem> for Finding {
    fn from(found: Problem) -> Self {
        let message = found.to_string();
        let problem = Failure::new(Failure::from(found.cause).status, message);
        Self { file: found.file, key: found.key, problem }
    }
}

impl Report for Verdict {
    fn print(&self, out: &mut Output) {
        self.notes.iter().for_each(|note| out.line(format!("note: {note}")));
        self.problems.iter().for_each(|found| out.line(&found.problem));
        let intact = self.chunks - self.problems.iter().filter(|it| it.key.is_some()).count();
        let generation = self.generation.as_deref().unwrap_or_default();
        out.line(format!("generation {generation}: {intact} of {} chunks ok", self.chunks));
    }
}
