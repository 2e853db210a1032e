//! From a path and a generation on the command line to an open world.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indicatif::{ProgressBar, ProgressStyle};
use savestone_region::{Generation, OpenReport, Options, Progress, View, World};
use savestone_slots::Limits;

use crate::failure::{About, Failure, Status};
use crate::input::BUILD;
use crate::output::complain;

/// One generation of a world.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// The world's folder
    pub(super) world: PathBuf,
    /// An earlier generation, by its number or its whole name
    #[arg(long, short)]
    pub(super) generation: Option<Wanted>,
}

/// A generation, as the user names it.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Numbered(u64),
    Named(Generation),
}

impl Source {
    /// What `WORLD` or `WORLD@GENERATION` names, unless the path is no world's.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        if path.exists() {
            return is_world(path).then(|| Self { world: path.to_owned(), generation: None });
        }
        let (world, generation) = path.to_str()?.rsplit_once('@')?;
        let generation = Some(generation.parse().ok()?);
        is_world(world.as_ref()).then(|| Self { world: world.into(), generation })
    }

    pub(super) fn view(&self, limits: Limits) -> Result<View, Failure> {
        let options = existing(&self.world, limits)?;
        let view = || -> Result<View, Failure> {
            match self.generation {
                Some(wanted) => Ok(options.view_at(wanted.among(&options)?)?),
                None => Ok(noting(&self.world, options.view()?)),
            }
        };
        view().about(&self.world)
    }
}

impl Wanted {
    pub(super) fn among(self, world: &Options) -> Result<Generation, Failure> {
        let sequence = match self {
            Self::Named(generation) => return Ok(generation),
            Self::Numbered(sequence) => sequence,
        };
        let all = world.generations()?.into_iter().map(|it| it.generation);
        match Vec::from_iter(all.filter(|it| it.sequence() == sequence))[..] {
            [only] => Ok(only),
            [] => Err(Failure::new(
                Status::Unreadable,
                format!("there is no complete generation {sequence}: `world log` lists them"),
            )),
            [one, other, ..] => Err(Failure::new(
                Status::WrongCall,
                format!("more than one generation has the number {sequence}: say {one} or {other}"),
            )),
        }
    }
}

impl FromStr for Wanted {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wanted = text.parse().map(Self::Numbered).or_else(|_| text.parse().map(Self::Named));
        wanted.map_err(|_| "expected a number or a name that `savestone world log` shows")
    }
}

pub(crate) fn is_world(path: &Path) -> bool {
    // A folder that cannot be read is reported by whoever opens it as a world.
    path.is_dir() && World::at(path).exists().unwrap_or(true)
}

/// The world in `folder`, which need not have begun.
pub(super) fn options(folder: &Path, limits: Limits) -> Options {
    let bar = progress_bar(0);
    World::at(folder).limits(limits).build(BUILD).on_progress(move |Progress { done, total }| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total as u64);
        if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
    })
}

/// [`options`] for every command but `import`, since a mistyped path must not become a world.
pub(super) fn existing(folder: &Path, limits: Limits) -> Result<Options, Failure> {
    if !folder.metadata().about(folder)?.is_dir() {
        return Err(Failure::new(Status::WrongCall, "this is not a folder")).about(folder);
    }
    if !is_world(folder) {
        return Err(Failure::new(Status::Unreadable, "there is no world here")).about(folder);
    }
    Ok(options(folder, limits))
}

/// Tells the user whatever was unusual about opening the world.
pub(super) fn noting<T>(folder: &Path, (opened, report): (T, OpenReport)) -> T {
    for notice in report.notices {
        complain(format_args!("savestone: {}: note: {notice}", folder.display()));
    }
    opened
}

/// A bar on standard error, if that is a terminal.
pub(super) fn progress_bar(chunks: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} chunks, {eta} left");
    ProgressBar::new(chunks as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
