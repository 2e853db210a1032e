//! Retention by table and by property.

use std::time::UNIX_EPOCH;

use super::Rule::{
    Deepest, LastOfVersion, LineCap, LoadedFrom, NewestLines, NotUnderstood, OtherLine, Recent,
    UnreportedFork,
};
use super::{MAX_LINES, Policy, Rule, Save};
use crate::lineage::{Ancestry, tips};
use crate::{Lineage, Versions, Writer};

/// One thing that happens to a folder. Saves are numbered from 0, in the order in which they are
/// made.
#[derive(Clone, Copy, Debug)]
enum Step {
    Saves(usize),
    /// A save that 0.1.0 made.
    Format1,
    NewGame,
    /// So many new games, each with so many saves.
    Games(usize, usize),
    /// Loads this save, with every other in sight.
    Load(usize),
    /// Loads this save while no other has arrived.
    LoadOffline(usize),
    Machine(&'static str),
    Version(&'static str, u32),
}
use Step::{Format1, Games, Load, LoadOffline, Machine, NewGame, Saves, Version};

struct Story {
    saves: Vec<(Lineage, Versions)>,
    ancestry: Ancestry,
    writer: Writer,
    versions: Versions,
}

impl Story {
    fn of(steps: &[Step]) -> Self {
        let (writer, versions) = (Writer::named("desktop"), [("hero".into(), 1)].into());
        let mut story = Self { saves: Vec::new(), ancestry: Ancestry::default(), writer, versions };
        steps.iter().for_each(|step| story.take(*step));
        story
    }

    fn take(&mut self, step: Step) {
        let highest_stamp = self.saves.len() as u64;
        match step {
            Saves(count) => {
                for stamp in (highest_stamp..).take(count) {
                    let lineage = self.ancestry.next(self.writer, stamp, UNIX_EPOCH);
                    self.ancestry.advance(&lineage);
                    self.saves.push((lineage, self.versions.clone()));
                }
            }
            Format1 => self
                .saves
                .push((Lineage::of_format_1_save(highest_stamp + 1), self.versions.clone())),
            NewGame => self.ancestry = Ancestry::default(),
            Games(games, saves) => {
                [NewGame, Saves(saves)].repeat(games).into_iter().for_each(|it| self.take(it))
            }
            Load(save) | LoadOffline(save) => {
                let present = self.saves.iter().map(|it| &it.0).filter(|_| matches!(step, Load(_)));
                let save = &self.saves[save].0;
                self.ancestry =
                    Ancestry::continuing(save, &Vec::from_iter(present)).loaded_from(save.id);
            }
            Machine(name) => self.writer = Writer::named(name),
            Version(kind, version) => _ = self.versions.insert(kind.into(), version),
        }
    }

    /// The verdicts on the saves numbered `stored`, once the last save is durable.
    fn decide(&self, stored: &[usize], policy: Policy) -> Vec<Option<Rule>> {
        let save = |at: usize| Save { lineage: &self.saves[at].0, versions: &self.saves[at].1 };
        let stored = Vec::from_iter(stored.iter().map(|at| save(*at)));
        let present = Vec::from_iter(stored.iter().map(|it| it.lineage));
        policy.decide(save(self.saves.len() - 1), &stored, &present)
    }
}

struct Case {
    name: &'static str,
    steps: &'static [Step],
    /// The verdicts on every save but the last, as runs of equal ones, with one recent save kept.
    expected: &'static [(usize, Option<Rule>)],
    /// The rules without any one of which other saves would go.
    needs: &'static [Rule],
}

#[rustfmt::skip]
const CASES: &[Case] = &[
    Case { name: "one game keeps its backup", steps: &[Saves(4)],
        expected: &[(2, None), (1, Some(Recent))], needs: &[Recent] },
    Case { name: "a new game leaves the last", steps: &[Saves(2), NewGame, Saves(3)],
        expected: &[(2, Some(OtherLine)), (1, None), (1, Some(Recent))], needs: &[OtherLine, Recent] },
    Case { name: "the save that was loaded stays", steps: &[Saves(2), Load(1), Saves(3)],
        expected: &[(1, None), (1, Some(LoadedFrom)), (1, None), (1, Some(Recent))], needs: &[LoadedFrom, Recent] },
    Case { name: "a replay keeps the deepest", steps: &[Saves(5), Load(0), Saves(2)],
        expected: &[(1, Some(LoadedFrom)), (3, None), (1, Some(Deepest)), (1, Some(Recent))],
        needs: &[LoadedFrom, Deepest, Recent] },
    Case { name: "a replay that catches up keeps only itself", steps: &[Saves(3), Load(0), Saves(2)],
        expected: &[(1, Some(LoadedFrom)), (2, None), (1, Some(Recent))], needs: &[LoadedFrom, Recent] },
    Case { name: "each earlier version keeps its last",
        steps: &[Saves(2), Version("hero", 2), Saves(2), Version("hero", 3), Saves(2)],
        expected: &[(1, None), (1, Some(LastOfVersion)), (1, None), (1, Some(LastOfVersion)), (1, Some(Recent))],
        needs: &[LastOfVersion, Recent] },
    Case { name: "a part's version counts, and a new part does not",
        steps: &[Saves(1), Version("pet", 1), Saves(2), Version("pet", 2), Saves(2)],
        expected: &[(2, None), (1, Some(LastOfVersion)), (1, Some(Recent))], needs: &[LastOfVersion, Recent] },
    Case { name: "format 1 keeps its last", steps: &[Format1, Format1, Load(1), Saves(1), Load(2), Saves(1)],
        expected: &[(1, None), (1, Some(LastOfVersion)), (1, Some(LoadedFrom))], needs: &[LastOfVersion] },
    Case { name: "a new game leaves format 1 alone", steps: &[Format1, Format1, Saves(1)],
        expected: &[(2, Some(OtherLine))], needs: &[OtherLine] },
    Case { name: "a later build's saves stay", steps: &[Version("hero", 2), Saves(3), Version("hero", 1), Saves(2)],
        expected: &[(3, Some(NotUnderstood)), (1, Some(Recent))], needs: &[NotUnderstood, Recent] },
    Case { name: "another machine's past is followed", steps: &[Saves(3), Machine("laptop"), Load(2), Saves(1)],
        expected: &[(2, None), (1, Some(LoadedFrom))], needs: &[] },
    Case { name: "the own side of a fork stays once the other is taken",
        steps: &[Saves(3), Machine("laptop"), LoadOffline(0), Saves(1), Machine("desktop"), Load(3), Saves(1)],
        expected: &[(1, None), (2, Some(OtherLine)), (1, Some(LoadedFrom))], needs: &[OtherLine] },
    Case { name: "ten other lines stay", steps: &[Games(11, 1)],
        expected: &[(10, Some(OtherLine))], needs: &[OtherLine] },
    Case { name: "of eleven, the shallowest goes whole", steps: &[Games(2, 3), Games(1, 2), Games(8, 3), Games(1, 1)],
        expected: &[(6, Some(OtherLine)), (2, None), (24, Some(OtherLine))], needs: &[OtherLine, LineCap] },
    Case { name: "the three newest stay however shallow", steps: &[Games(8, 2), Games(4, 1)],
        expected: &[(2, None), (17, Some(OtherLine))], needs: &[OtherLine, LineCap, NewestLines] },
    Case { name: "an unreported fork stays however shallow",
        steps: &[Saves(1), Machine("laptop"), Load(0), Saves(1), Machine("desktop"), Games(10, 3), LoadOffline(0), Saves(1)],
        expected: &[(1, Some(LoadedFrom)), (1, Some(OtherLine)), (3, None), (27, Some(OtherLine))],
        needs: &[OtherLine, LineCap, UnreportedFork] },
    Case { name: "a reported fork is a line like any other",
        steps: &[Saves(2), Machine("laptop"), LoadOffline(0), Saves(1), Machine("desktop"), Games(10, 3), Load(1), Saves(1)],
        expected: &[(1, None), (1, Some(LoadedFrom)), (1, None), (30, Some(OtherLine))], needs: &[OtherLine, LineCap] },
];

fn check(case: &Case) {
    let story = Story::of(case.steps);
    let stored = Vec::from_iter(0..story.saves.len() - 1);
    let decide = |left_out| story.decide(&stored, Policy { recent: 1, left_out });
    let expected = case.expected.iter().flat_map(|&(count, rule)| [rule].repeat(count));
    assert_eq!(decide(None), Vec::from_iter(expected), "{}", case.name);
    let kept = |left_out| Vec::from_iter(decide(left_out).iter().map(Option::is_some));
    for &rule in case.needs {
        assert_ne!(kept(Some(rule)), kept(None), "{} without {rule:?}", case.name);
    }
}

#[test]
fn each_case_gets_its_verdicts() {
    CASES.iter().for_each(check);
}

#[test]
fn copies_of_a_save_count_once_and_get_one_verdict() {
    for (case, recent) in CASES.iter().flat_map(|case| [(case, 1), (case, 2)]) {
        let (story, policy) = (Story::of(case.steps), Policy { recent, left_out: None });
        let stored = Vec::from_iter(0..story.saves.len() - 1);
        let once = story.decide(&stored, policy);
        assert_eq!(story.decide(&stored.repeat(2), policy), once.repeat(2), "{}", case.name);
    }
}

#[test]
fn each_rule_matters_in_some_case() {
    for rule in Rule::ALL {
        assert!(CASES.iter().any(|case| case.needs.contains(&rule)), "{rule:?}");
    }
}

#[test]
fn random_lives_keep_what_is_promised_and_stay_bounded() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut story, mut stored) = (Story::of(&[Saves(1)]), vec![0]);
        for _ in 0..60 {
            let some_save = stored[random.usize(..stored.len())];
            story.take(match random.u8(..10) {
                0 | 1 => NewGame,
                2 | 3 => Load(some_save),
                4 => LoadOffline(some_save),
                5 => Machine(["desktop", "laptop", "deck"][random.usize(..3)]),
                6 if seed % 2 == 0 => Version("hero", random.u32(1..=3)),
                _ => Saves(0),
            });
            story.take(Saves(1));
            let policy = Policy { recent: random.usize(..3), left_out: None };
            random.shuffle(&mut stored);
            let kept = kept_by(&story, &stored, policy);
            assert_promises(&story, &stored, &kept, policy.recent, seed);
            stored.sort_unstable();
            assert_eq!(kept_by(&story, &stored, policy), kept, "seed {seed}: in another order");
            stored = kept;
            stored.push(story.saves.len() - 1);
        }
    }
}

/// Those of `stored` that stay, in rising order.
fn kept_by(story: &Story, stored: &[usize], policy: Policy) -> Vec<usize> {
    let verdicts = stored.iter().zip(story.decide(stored, policy));
    let mut kept = Vec::from_iter(verdicts.filter_map(|(at, rule)| rule.map(|_| *at)));
    kept.sort_unstable();
    kept
}

fn assert_promises(story: &Story, stored: &[usize], kept: &[usize], recent: usize, seed: u64) {
    let (lineage, version) =
        (|at: usize| &story.saves[at].0, |at: usize| story.saves[at].1["hero"]);
    let last = story.saves.len() - 1;
    let new = lineage(last);
    let (ahead, understood): (Vec<_>, Vec<_>) =
        stored.iter().partition(|it| version(**it) > version(last));
    let (mut followed, others): (Vec<_>, Vec<_>) =
        understood.into_iter().partition(|it| new.follows(lineage(*it)));
    followed.sort_unstable_by(|a, b| b.cmp(a));
    let lines = tips(others.iter().map(|at| (*at, lineage(*at))).collect(), |it| it.1);
    let lines = Vec::from_iter(lines.into_iter().map(|it| it.0));
    let depth =
        |saves: &[usize]| saves.iter().map(|at| lineage(*at).depth).fold(new.depth, u64::max);

    let mut promised = ahead;
    promised.extend(followed.iter().take(recent));
    promised.extend(followed.iter().find(|at| Some(lineage(**at).id) == new.loaded_from));
    promised.extend(
        (1..version(last)).filter_map(|old| followed.iter().find(|at| version(**at) == old)),
    );
    promised.extend(if lines.len() <= MAX_LINES { &others } else { &lines[..3] });
    assert!(promised.iter().all(|at| kept.contains(at)), "seed {seed}: {promised:?} in {kept:?}");

    let still =
        |saves: &[usize]| Vec::from_iter(saves.iter().copied().filter(|at| kept.contains(at)));
    assert_eq!(depth(&still(&followed)), depth(&followed), "seed {seed}");
    // Beside the recent ones: the one loaded, the deepest, and the last of two earlier versions.
    assert!(still(&followed).len() <= recent + 4, "seed {seed}");
    let present = Vec::from_iter(stored.iter().chain([&last]).map(|at| lineage(*at)));
    let is_unreported =
        |at: &&usize| present.iter().any(|it| lineage(**at).is_unreported_fork_of(it, &present));
    let unreported = Vec::from_iter(lines.iter().filter(is_unreported).copied());
    assert_eq!(still(&unreported), unreported, "seed {seed}");
    let allowed = lines.len().min(MAX_LINES)..=MAX_LINES.max(unreported.len() + 3);
    assert!(allowed.contains(&still(&lines).len()), "seed {seed}");
}
