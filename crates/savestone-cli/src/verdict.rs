//! All that is wrong with a world in any of its forms, for `verify` and `recover`.

use savestone_region::{Key, Notice, Problem, View};
use savestone_slots::{Damage, Error, Part, SaveFile};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::output::{Output, Report};
use crate::source::{Source, existing};

/// All that is wrong with a world.
#[derive(Default, Serialize)]
pub(crate) struct Verdict {
    pub(crate) status: Status,
    generation: Option<String>,
    chunks: usize,
    pub(crate) problems: Vec<Finding>,
    /// Damage that only other generations suffer. It fails nothing.
    pub(crate) history: Vec<Finding>,
    /// What is unusual, and is no damage.
    notes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Finding {
    pub(crate) file: String,
    /// The chunk that is lost by it, if any is.
    pub(crate) key: Option<Key>,
    pub(crate) problem: Failure,
    #[serde(skip)]
    is_damage: bool,
}

impl Verdict {
    /// Checks the world at `source`. It fails only if that does not open.
    pub(crate) fn of(source: &Source, context: &Context) -> Result<Self, Failure> {
        let (mut verdict, path) = (Self::default(), &source.world);
        let view = match Form::of(path, context).about(path)? {
            Form::SavedGame(file) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                verdict.check_slot_file(&file, &name);
                source.view(context)?
            }
            _ if source.generation.is_some() => source.view(context)?,
            _ => verdict.check_folder(source, context)?,
        };
        Ok(verdict.with_files_of(&view))
    }

    /// Adds what is wrong in the files of one generation, and sums up.
    pub(crate) fn with_files_of(mut self, view: &View) -> Self {
        for found in view.verify() {
            let is_in_an_outdated_chunk = found.key.is_none()
                && matches!(found.cause, Error::Damaged(Damage::Checksum(Part::Body)));
            let list = if is_in_an_outdated_chunk { &mut self.history } else { &mut self.problems };
            list.push(found.into());
        }
        // Lost chunks come first.
        self.problems.sort_by_key(|it| it.key.is_none());
        // Damage has the lowest code, and outranks what could not be checked.
        let status = self.problems.iter().map(|it| it.problem.status).min().unwrap_or_default();
        let generation = view.generation().map(|it| it.to_string());
        Self { status, generation, chunks: view.stubs().len(), ..self }
    }

    /// The first problem that costs the world a chunk.
    pub(crate) fn loss(&self) -> Option<&Finding> {
        self.problems.iter().find(|it| it.key.is_some())
    }

    /// What has cost the world a chunk, if anything has. A chunk that only cannot be checked now
    /// may be intact, so that is a failure.
    pub(crate) fn damaged_chunk(&self) -> Result<Option<String>, Failure> {
        match self.loss() {
            Some(lost) if lost.is_damage => Ok(Some(lost.problem.to_string())),
            Some(Finding { problem, .. }) => Err(Failure::new(problem.status, problem)),
            None => Ok(None),
        }
    }

    /// The worst problem, for a report that has one line for the whole world.
    pub(crate) fn summary(&self) -> Option<Failure> {
        let first = &self.problems.first()?.problem;
        Some(match self.problems.len() - 1 {
            0 => Failure::new(self.status, first),
            more => Failure::new(self.status, format_args!("{first} (and {more} more)")),
        })
    }

    fn check_slot_file(&mut self, file: &SaveFile, name: &str) {
        let header = file.header().damage.map_or(Ok(()), |damage| Err(damage.into()));
        if let Err(error) = header.and_then(|()| file.check_fully()) {
            let Failure { status, message } = error.into();
            let problem = Failure::new(status, format_args!("{name}: {message}"));
            self.problems.push(Finding {
                file: name.to_owned(),
                key: None,
                problem,
                is_damage: true,
            });
        }
    }

    /// Opens the newest complete generation, and checks all of the folder that is not part of it.
    fn check_folder(&mut self, source: &Source, context: &Context) -> Result<View, Failure> {
        let (view, report) = existing(&source.world, context)?.view().about(&source.world)?;
        for notice in report.notices {
            let problem = Failure::new(Status::Invalid, &notice);
            let file = match notice {
                Notice::Missing { file, .. } | Notice::Damaged { file, .. } => file,
                Notice::PointerDamaged => "CURRENT".to_owned(),
                // Checking the generation's files finds this again.
                Notice::Healed(_) => continue,
                _ => {
                    self.notes.push(notice.to_string());
                    continue;
                }
            };
            self.problems.push(Finding { file, key: None, problem, is_damage: true });
        }
        for found in view.verify_history().about(&source.world)? {
            if self.problems.iter().all(|known| known.file != found.file) {
                let found = Finding::from(found);
                let list = if found.is_damage { &mut self.history } else { &mut self.problems };
                list.push(found);
            }
        }
        Ok(view)
    }
}

impl From<Problem> for Finding {
    fn from(found: Problem) -> Self {
        let (message, is_damage) = (found.to_string(), matches!(found.cause, Error::Damaged(_)));
        let problem = Failure::new(Failure::from(found.cause).status, message);
        Self { file: found.file, key: found.key, problem, is_damage }
    }
}

impl Report for Verdict {
    fn print(&self, out: &mut Output) {
        self.notes.iter().for_each(|note| out.line(format!("note: {note}")));
        self.history.iter().for_each(|it| out.line(format!("only in history: {}", it.problem)));
        self.problems.iter().for_each(|found| out.line(&found.problem));
        let intact = self.chunks - self.problems.iter().filter(|it| it.key.is_some()).count();
        let generation = self.generation.as_deref().unwrap_or_default();
        out.line(format!("generation {generation}: {intact} of {} chunks ok", self.chunks));
    }
}
