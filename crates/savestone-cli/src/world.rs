//! `savestone world`: the commands that only a world needs.

mod export;
mod forget;
mod get;
mod history;
mod import;
mod log;
mod paths;
mod rescues;

use crate::context::Context;
use crate::failure::{Failure, Status};
use crate::output::Output;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Import(import::Args),
    Export(export::Args),
    Log(log::Args),
    Get(get::Args),
    Rollback(history::Rollback),
    Compact(history::Compact),
    Forget(forget::Args),
    Rescues(rescues::Args),
}

pub(crate) fn run(
    command: &Command,
    context: &Context,
    out: &mut Output,
) -> Result<Status, Failure> {
    match command {
        Command::Import(args) => import::run(args, context, out),
        Command::Export(args) => export::run(args, context, out),
        Command::Log(args) => log::run(args, context, out),
        Command::Get(args) => get::run(args, context, out),
        Command::Rollback(args) => history::roll_back(args, context, out),
        Command::Compact(args) => history::compact(args, context, out),
        Command::Rescues(args) => rescues::run(args, context, out),
        Command::Forget(args) => forget::run(args, context, out),
    }
}
