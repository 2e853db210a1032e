//! `savestone world`, and the side of the other commands that concerns worlds.

mod chunks;
mod export;
mod forget;
mod form;
mod history;
mod import;
mod inspect;
mod log;
mod open;
mod paths;
mod rescues;
mod verify;

use savestone_slots::Limits;

pub(crate) use self::chunks::{as_one_document, changed_chunks};
pub(crate) use self::form::{Form, worlds_in};
pub(crate) use self::inspect::{inspect, list};
pub(crate) use self::open::{Source, existing};
pub(crate) use self::verify::Verdict;
use crate::failure::{Failure, Status};
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Import(import::Args),
    Export(export::Args),
    Log(log::Args),
    Get(chunks::Get),
    Rollback(history::Rollback),
    Compact(history::Compact),
    Forget(forget::Args),
    Rescues(rescues::Args),
}

pub(crate) fn run(command: &Command, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    match command {
        Command::Import(args) => import::run(args, limits, out),
        Command::Export(args) => export::run(args, limits, out),
        Command::Log(args) => log::run(args, limits, out),
        Command::Get(args) => chunks::get(args, limits, out),
        Command::Rollback(args) => history::roll_back(args, limits, out),
        Command::Compact(args) => history::compact(args, limits, out),
        Command::Rescues(args) => rescues::run(args, limits, out),
        Command::Forget(args) => forget::run(args, limits, out),
    }
}
