//! The changes that the store does not have yet, and who is to be told how they end.
//!
//! ```text
//! stored -> step -> step -> visible
//! ```
//!
//! A step is the files as one call of the game's left them. Each caller of `Disk::when_durable`
//! answers for the changes since the caller before it, so a failure is told to those whom it has
//! cost something, and to nobody else. If there is no such caller yet, it is kept for the next.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::mem;
use std::task::{Context, Poll, Waker};

use savestone_disk::WhenDurable;

use super::files::{Contents, Files, Transaction, only_removals};

/// A step holds on to the saves that later ones replace. Past this many, a new step joins the last.
const MAX_WAITING_STEPS: usize = 4;

pub(super) struct Backlog {
    stored: Files,
    /// Oldest first.
    steps: VecDeque<Step>,
    /// How many of the steps are being written.
    steps_under_way: usize,
    visible: Files,
    /// Whether `visible` has changed since the last step.
    is_changed: bool,
    /// Whether the next caller of `when_durable` has changes to answer for.
    is_unanswered: bool,
    /// The failure that has undone such changes before that caller came.
    untold: Option<io::Error>,
    next_id: u64,
    writer: Option<Waker>,
}

struct Step {
    files: Files,
    waiting: Vec<Answer>,
}

/// One way to store the oldest steps.
pub(super) struct Attempt {
    files: Files,
    steps: usize,
}

/// A caller of `when_durable`, and what it is to be told so far.
pub(super) struct Answer {
    then: WhenDurable,
    has_changes: bool,
    failure: Option<io::Error>,
}

impl Backlog {
    pub(super) fn after(stored: Files) -> Self {
        Self {
            next_id: stored.values().map(|it| it.id.saturating_add(1)).max().unwrap_or(0),
            visible: stored.clone(),
            stored,
            steps: VecDeque::new(),
            steps_under_way: 0,
            is_changed: false,
            is_unanswered: false,
            untold: None,
            writer: None,
        }
    }

    pub(super) fn visible(&self) -> &Files {
        &self.visible
    }

    pub(super) fn new_contents(&mut self, parts: &[&[u8]]) -> io::Result<Contents> {
        let (mut bytes, len) = (Vec::new(), parts.iter().map(|part| part.len()).sum());
        bytes.try_reserve_exact(len).map_err(|_| ErrorKind::OutOfMemory)?;
        parts.iter().for_each(|part| bytes.extend_from_slice(part));
        self.next_id += 1;
        Ok(Contents::new(self.next_id - 1, bytes))
    }

    /// Runs `change`, which must leave the files as they are if it fails.
    pub(super) fn change(
        &mut self,
        change: impl FnOnce(&mut Files) -> io::Result<()>,
    ) -> io::Result<()> {
        change(&mut self.visible)?;
        self.is_unanswered = true;
        self.note_change();
        Ok(())
    }

    pub(super) fn write_hint(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let contents = Contents { is_hint: true, ..self.new_contents(&[bytes])? };
        self.visible.insert(name.to_owned(), contents);
        self.note_change();
        Ok(())
    }

    /// The next caller of `when_durable` needs the changes of earlier callers too, as an autosave
    /// does when it finds the same state in the last one.
    pub(super) fn rely_on_all(&mut self) {
        self.is_unanswered |= !self.is_settled();
    }

    /// Has `then` wait for all changes so far. If there are none, its answer is given back.
    pub(super) fn ask(&mut self, then: WhenDurable) -> Option<Answer> {
        self.end_step();
        let has_changes = mem::take(&mut self.is_unanswered);
        let answer = Answer { then, has_changes, failure: self.untold.take() };
        let Some(last) = self.steps.back_mut() else { return Some(answer) };
        last.waiting.push(answer);
        None
    }

    /// Once there is anything to store, the ways to do so, to be tried in turn until one succeeds.
    /// [`finish`](Self::finish) has to follow.
    pub(super) fn poll_attempts(&mut self, context: &Context<'_>) -> Poll<Vec<Attempt>> {
        self.end_step();
        let (Some(first), Some(last)) = (self.steps.front(), self.steps.back()) else {
            self.writer = Some(context.waker().clone());
            return Poll::Pending;
        };
        self.steps_under_way = self.steps.len();
        // A page that is closing has time for only one transaction.
        let mut attempts = vec![Attempt { files: last.files.clone(), steps: self.steps.len() }];
        // The first step may be the very deletion that makes room for the second.
        if self.steps.len() > 1 {
            attempts.push(Attempt { files: first.files.clone(), steps: 1 });
        }
        // A full store refuses even the smallest write, and the player must still be able to
        // delete.
        let removals = only_removals(&self.stored, &first.files);
        attempts.extend(removals.map(|files| Attempt { files, steps: 1 }));
        Poll::Ready(attempts)
    }

    pub(super) fn transaction_for(&self, attempt: &Attempt) -> Transaction {
        Transaction::between(&self.stored, &attempt.files)
    }

    /// Takes in the attempt that has succeeded or the last one's failure, and gives who is to know.
    pub(super) fn finish(&mut self, outcome: io::Result<Attempt>) -> Vec<Answer> {
        self.steps_under_way = 0;
        match outcome {
            Ok(Attempt { files, steps }) => {
                self.stored = files;
                let answers = self.steps.drain(..steps).flat_map(|step| step.waiting).collect();
                self.is_unanswered &= !self.is_settled();
                answers
            }
            Err(failure) => self.undo(failure),
        }
    }

    /// Goes back to what is stored. Later steps go too, since they were made on top of the one that
    /// has failed.
    fn undo(&mut self, failure: io::Error) -> Vec<Answer> {
        (self.visible, self.is_changed) = (self.stored.clone(), false);
        let mut answers: Vec<_> = self.steps.drain(..).flat_map(|step| step.waiting).collect();
        for answer in answers.iter_mut().filter(|it| it.has_changes) {
            answer.failure = Some(io::Error::new(failure.kind(), failure.to_string()));
        }
        if mem::take(&mut self.is_unanswered) {
            self.untold = Some(failure);
        }
        answers
    }

    fn is_settled(&self) -> bool {
        self.steps.is_empty() && !self.is_changed
    }

    fn note_change(&mut self) {
        self.is_changed = true;
        self.writer.take().into_iter().for_each(Waker::wake);
    }

    fn end_step(&mut self) {
        if !mem::take(&mut self.is_changed) {
            return;
        }
        let is_full = self.steps.len() - self.steps_under_way >= MAX_WAITING_STEPS;
        let waiting = self.steps.pop_back_if(|_| is_full).map_or(Vec::new(), |it| it.waiting);
        self.steps.push_back(Step { files: self.visible.clone(), waiting });
    }
}

impl Answer {
    pub(super) fn give(self) {
        (self.then)(self.failure.map_or(Ok(()), Err));
    }
}
