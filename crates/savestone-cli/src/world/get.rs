//! `savestone world get`: one chunk's JSON.

use savestone_record::Json;
use savestone_region::Key;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::output::Output;
use crate::source::Source;

/// Print one chunk's canonical JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world get saves/world 3,4
  savestone world get --pretty --generation 41 saves/world @group/7")]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    /// The chunk, as `savestone list WORLD` shows it
    #[arg(allow_hyphen_values = true)]
    key: Key,
    /// Indent it, for reading
    #[arg(long)]
    pretty: bool,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let (view, world, key) = (args.source.view(context)?, &args.source.world, &args.key);
    let Some(json) = view.json(key).about(world)? else {
        let why = if view.is_removed(key) { "has been removed" } else { "is not in the world" };
        return Err(Failure::new(Status::Unreadable, format!("chunk `{key}` {why}"))).about(world);
    };
    if args.pretty {
        out.pretty(Json::parse_to_depth(&json, context.limits.max_depth).about(world)?);
    } else {
        out.canonical(&json);
    }
    Ok(Status::Success)
}
