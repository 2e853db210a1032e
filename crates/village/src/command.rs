//! What the `village` command does, with a module for each way of saving the game.

mod args;
mod fork;
mod old_world;
mod regional;
mod session;
mod size;
mod slot;

use anyhow::Result;

pub(crate) use self::args::Args;

/// Loads or starts a game, plays it and saves it. What the player should hear is added to `told`.
pub(crate) fn run(args: &Args, told: &mut String) -> Result<()> {
    if args.regional { regional::play(args, told) } else { slot::play(args, told) }
}
