//! A folder of frozen saves and snapshots, kept in step with the game.

mod also;
mod files;
mod layouts;
mod plan;
mod report;
mod sample_values;
mod saves;
mod snapshot;
mod worlds;

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::path::PathBuf;

use savestone_migrate::ledger::{Catalog, ContentIds, Ledger};
use savestone_record::{Record, encode};
use serde::Serialize;
use similar::TextDiff;

use self::files::Files;
pub(crate) use self::plan::Freeze;
use self::sample_values::SampleValues;
use crate::root::Root;
use crate::{Failure, Subject};

/// How much of a snapshot's diff a failure shows.
const MAX_DIFF_LINES: usize = 40;

/// A game's folder of frozen saves and snapshots, which is committed with its code.
///
/// | file | holds | is |
/// | --- | --- | --- |
/// | `v03.sav` | a save of root version 3 | frozen |
/// | `v03.world/` | instead, for [`WorldFixtures`](crate::WorldFixtures), a whole world | frozen |
/// | `v03.layout.json` | every record's version and fields at that time | frozen |
/// | `v03.amended.json` | that layout with what has been seen of it since, if anything has | only added to |
/// | `also.summary.v02.layout.json` | the layout of a record given to [`also`](Self::also), at its version 2 | frozen |
/// | `shipped-ids.json` | every content id that the game has ever had | only added to |
/// | `snapshots/v03.txt` | that save loaded and played on | regenerated |
/// | `snapshots/new-game.txt` | a new game, played | regenerated |
/// | `snapshots/ids.json` | today's content ids | regenerated |
///
/// Any other file in `snapshots` is an orphan. Any other file beside it is left alone.
#[derive(Debug)]
#[must_use = "fixtures do nothing until they are checked or regenerated"]
pub struct Fixtures<G> {
    folder: PathBuf,
    seed: u64,
    ticks: u64,
    play_on: u64,
    content: Option<ContentIds>,
    also: Vec<Root>,
    accepted_hidden: Vec<String>,
    sample_values: Vec<SampleValues>,
    game: PhantomData<fn() -> G>,
}

/// What [`Fixtures::regenerate`] did to one file, named relative to the folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It was not there before.
    Added(String),
    /// It has new contents.
    Updated(String),
    /// It was a file in `snapshots` that belongs to no snapshot.
    Removed(String),
}

impl<G: Subject> Fixtures<G> {
    /// The fixtures in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            folder,
            seed: 1,
            ticks: 200,
            play_on: 50,
            content: None,
            also: Vec::new(),
            accepted_hidden: Vec::new(),
            sample_values: Vec::new(),
            game: PhantomData,
        }
    }

    /// The seed of the new game that is snapshotted, and frozen at each new version. The default
    /// is 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How long that game is played: 200 ticks by default. Play until every kind of record is there.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// How long each frozen save is played before its snapshot. The default is 50 ticks.
    pub fn play_on(self, ticks: u64) -> Self {
        Self { play_on: ticks, ..self }
    }

    /// Also checks that every content id that was ever defined still is, or is in the ledger, and
    /// that a load follows the ledger at each place that holds a declared id.
    pub fn content_ids(self, ids: ContentIds) -> Self {
        Self { content: Some(ids), ..self }
    }

    /// [`content_ids`](Self::content_ids), for a game that has no [`ContentIds`] of its own.
    pub fn ledger(self, ledger: Ledger, today: Catalog) -> Self {
        self.content_ids(ContentIds::new(ledger, today))
    }

    /// Also protects `T`, a record that is stored outside the state's own types: a load menu's
    /// summary, or a mod's record inside an `Opaque`.
    ///
    /// Its layout is frozen at each of its versions, a changed layout needs a new version, and its
    /// steps are tried on samples. Its version rises without the root's.
    ///
    /// ```
    /// # use savestone_testkit::{Fixtures, Game};
    /// #[savestone_migrate::record(kind = "summary")]
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Summary { day: u32 }
    ///
    /// # fn fixtures<G: Game>() -> Fixtures<G> {
    /// Fixtures::new("fixtures").also::<Summary>()
    /// # }
    /// ```
    pub fn also<T: Record>(mut self) -> Self {
        self.also.push(Root::of::<T>());
        self
    }

    /// Accepts that the kit cannot see inside the type at `place`, such as `"hero.script"`. Copy
    /// `place` from the failure that reports it. The values that played states have there must
    /// still load.
    pub fn accept_hidden(mut self, place: &str) -> Self {
        self.accepted_hidden.push(place.to_owned());
        self
    }

    /// Makes the kit's samples use only `values` at `place`. A sample is a made-up save on which
    /// the kit tries your steps. `versions` are those of the record that `place` starts with.
    ///
    /// Use this where a step rightly refuses a made-up value, or a type refuses them all. With no
    /// values, no sample has that variant, item or optional value.
    ///
    /// ```
    /// # use savestone_testkit::{Fixtures, Game};
    /// # fn fixtures<G: Game>() -> Fixtures<G> {
    /// // Up to version 2, a hero's class was a string that could only be one of these.
    /// Fixtures::new("fixtures/hero").sample_values("hero.class", ..=2, ["knight", "mage"])
    /// # }
    /// ```
    pub fn sample_values(
        mut self,
        place: &str,
        versions: impl RangeBounds<u32>,
        values: impl IntoIterator<Item: Serialize>,
    ) -> Self {
        self.sample_values.push(SampleValues {
            place: place.to_owned(),
            versions: (versions.start_bound().cloned(), versions.end_bound().cloned()),
            values: values.into_iter().map(|value| encode(&value)).collect(),
        });
        self
    }

    /// Checks that [`regenerate`](Self::regenerate) would succeed and change nothing.
    ///
    /// # Errors
    /// As `regenerate`, and [`Failure::Fixtures`] with a diff of each file that is out of date.
    pub fn check(&self) -> Result<(), Failure> {
        let found = Files::read(&self.folder)?;
        let wanted = self.plan(&found)?;
        let describe = |change| match change {
            Change::Added(name) => format!("{name} is missing."),
            Change::Removed(name) => format!("{name} is an orphan."),
            Change::Updated(name) => {
                format!("{name} is out of date:\n{}", diff(&found.text(&name), &wanted.text(&name)))
            }
        };
        let mut problems = Vec::from_iter(found.changes_to(&wanted).into_iter().map(describe));
        if problems.is_empty() {
            return Ok(());
        }
        let advice =
            "If this is intended, call `regenerate()` on these fixtures, and commit the folder.";
        problems.push(advice.to_owned());
        Err(Failure::Fixtures(problems))
    }

    /// Rewrites the snapshots, removes orphans, and freezes a save and a layout if the current
    /// version has none. It never rewrites a frozen file, and a second call changes nothing.
    ///
    /// On the way, each frozen save is loaded from a copy, saved and loaded twice more with equal
    /// bytes, and played on. Samples of each frozen layout are stepped up and decoded, and samples
    /// of today's are saved and loaded.
    ///
    /// # Errors
    /// Nothing is written if a layout changed and its version did not, a nested version rose and
    /// the root's did not, an earlier version has no frozen save, a frozen save or a sample
    /// fails, a hidden type is not accepted, or a shipped id is gone with no entry in the ledger.
    pub fn regenerate(&self) -> Result<Vec<Change>, Failure> {
        let found = Files::read(&self.folder)?;
        let wanted = self.plan(&found)?;
        let changes = found.changes_to(&wanted);
        wanted.write(&self.folder, &changes)?;
        Ok(changes)
    }

    /// Markdown for a pull request, on what changed since the git revision `base`: versions raised,
    /// fields added, removed or retyped, ids retired, continuations that changed, and any frozen
    /// file that was touched.
    ///
    /// # Errors
    /// When `git` cannot be run, the folder is not in a repository, or `base` is not in that.
    pub fn report(&self, base: &str) -> Result<String, Failure> {
        let (before, after) =
            (Files::read_from_git(&self.folder, base)?, Files::read(&self.folder)?);
        let layout = layouts::todays_layout::<G>(&self.survey(&after));
        report::write(base, &before, &after, &layout, &self.survey_also(), self.check())
    }

    /// The frozen saves that this build accepts, oldest first, for [`Run::from_save`](crate::Run::from_save).
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn frozen_saves(&self) -> Result<Vec<PathBuf>, Failure> {
        let versions = G::accepted(&Files::read(&self.folder)?).into_iter();
        Ok(versions.map(|version| self.folder.join(G::FROZEN.name(version))).collect())
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Added(name) => write!(f, "added {name}"),
            Self::Updated(name) => write!(f, "updated {name}"),
            Self::Removed(name) => write!(f, "removed {name}"),
        }
    }
}

fn diff(before: &str, after: &str) -> String {
    let diff = TextDiff::from_lines(before, after).unified_diff().context_radius(2).to_string();
    let mut lines = Vec::from_iter(diff.lines().map(|line| format!("  {line}")));
    if let Some(hidden @ 1..) = lines.len().checked_sub(MAX_DIFF_LINES) {
        lines.truncate(MAX_DIFF_LINES);
        lines.push(format!("  … and {hidden} more lines"));
    }
    lines.join("\n")
}
