//! From a path and a generation on the command line to an open world.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indicatif::{ProgressBar, ProgressStyle};
use savestone_region::{Generation, OpenReport, Options, Progress, View, World};

use crate::context::{Context, folder_of, kind_of};
use crate::failure::{About, Failure, Status};
use crate::form::{Form, in_bundle};
use crate::output::complain;

/// One generation of a world.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// A world's folder, a saved game's file or a bundle
    pub(crate) world: PathBuf,
    /// An earlier generation, by its number or its whole name
    #[arg(long, short)]
    pub(crate) generation: Option<Wanted>,
}

/// A generation, as the user names it.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    Numbered(u64),
    Named(Generation),
}

impl Source {
    /// What `WORLD` or `WORLD@GENERATION` names, unless the path is no world's.
    pub(crate) fn at(path: &Path, context: &Context) -> Option<Self> {
        Some(Self::named(path)).filter(|source| Form::of(&source.world, context).is_ok())
    }

    /// What `WORLD` or `WORLD@GENERATION` names, whether or not there is such a world.
    pub(crate) fn named(path: &Path) -> Self {
        let with_generation = || {
            let (world, generation) =
                path.to_str()?.rsplit_once('@').filter(|_| kind_of(path).is_err())?;
            Some(Self { world: world.into(), generation: Some(generation.parse().ok()?) })
        };
        with_generation().unwrap_or_else(|| Self { world: path.to_owned(), generation: None })
    }

    pub(crate) fn view(&self, context: &Context) -> Result<View, Failure> {
        let path = &self.world;
        if let (Form::SavedGame(file), None) =
            (Form::of(path, context).about(path)?, self.generation)
        {
            let slots = context.slots(folder_of(path)).about(path)?;
            // A bundle that is made of this view then names the game's build, and not this command.
            let saved_games = World::in_slots(&slots.with_build(&file.header().build));
            return with_progress(saved_games).view_file(&file).about(path);
        }
        let options = existing(path, context)?;
        let view = || -> Result<View, Failure> {
            match self.generation {
                Some(wanted) => Ok(options.view_at(wanted.among(&options)?)?),
                None => Ok(noting(path, options.view()?)),
            }
        };
        view().about(path)
    }
}

impl Wanted {
    pub(crate) fn among(self, world: &Options) -> Result<Generation, Failure> {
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

/// The world in `folder`, which need not have begun.
pub(crate) fn options(folder: &Path, context: &Context) -> Result<Options, Failure> {
    context.world(folder).map(with_progress).about(folder)
}

fn with_progress<Home>(options: Options<Home>) -> Options<Home> {
    let bar = progress_bar(0);
    options.on_progress(move |Progress { done, total }| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total as u64);
        if done < total { bar.set_position(done as u64) } else { bar.finish_and_clear() }
    })
}

/// The world in a folder or a bundle. Every command but `import` starts here, since a mistyped path
/// must not become a world.
pub(crate) fn existing(path: &Path, context: &Context) -> Result<Options, Failure> {
    match Form::of(path, context).about(path)? {
        Form::Folder => options(path, context),
        Form::Bundle => in_bundle(path, context).map(with_progress).about(path),
        Form::SavedGame(_) => {
            let message =
                "a saved game has no generations: `savestone list --files` shows its history";
            Err(Failure::new(Status::WrongCall, message)).about(path)
        }
    }
}

/// Tells the user whatever was unusual about opening the world.
pub(crate) fn noting<T>(folder: &Path, (opened, report): (T, OpenReport)) -> T {
    for notice in report.notices {
        complain(format_args!("savestone: {}: note: {notice}", folder.display()));
    }
    opened
}

/// A bar on standard error, if that is a terminal.
pub(crate) fn progress_bar(chunks: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} chunks, {eta} left");
    ProgressBar::new(chunks as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
