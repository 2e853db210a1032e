//! A scenario for each operation on slots.

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use savestone_disk::{Disk, SimDisk};
use savestone_record::{Fault, FaultKind, Record, Rules, decode, digest, encode};
use savestone_slots::{Details, Error, LoadReport, Slots, Standing};

use crate::store::{SLOT, SLOT_FILE};
use crate::{Game, Outcome, Scenario};

/// The number of the state that every recovery saves. States are numbered from 0.
const LAST: usize = 5;
/// A name that a slot's file has between the two renames of a save.
const INTERRUPTED: &str = "save.sav.replaced-9-00000001";
const AUTOSAVES_KEPT: usize = 3;

/// A step of a scenario, given the game's states.
type Step<G> = fn(&GameStates<G>, &SimDisk) -> Outcome;

impl Scenario {
    /// Every operation on slots, with states from the first few ticks of `G`: saving, also beside
    /// another slot, after a load, after damage, after an interrupted save, over another playthrough
    /// and over a later build's; rescuing a refused state; importing; restoring an earlier save;
    /// renaming; deleting a slot or a playthrough; and rotating autosaves.
    pub fn slots<G: Game + 'static>(seed: u64) -> Vec<Self> {
        let play = GameStates::<G>::new(seed);
        let save: Step<G> = |play, disk| play.save(disk, 2);
        let delete: Step<G> = |_, disk| Ok(GameStates::<G>::slots(disk).delete(SLOT)?);
        let import: Step<G> = |play, disk| {
            Ok(GameStates::<G>::slots(disk).import(SLOT, &encode(&play.states[2])?).map(drop)?)
        };
        let restore: Step<G> =
            |_, disk| Ok(GameStates::<G>::slots(disk).restore(SLOT, Standing::Backup).map(drop)?);
        let play_on: Step<G> = |play, disk| {
            GameStates::<G>::slots(disk).load::<G::State>(SLOT)?;
            play.save(disk, 2)
        };
        let delete_playthrough: Step<G> = |_, disk| {
            let slots = GameStates::<G>::slots(disk);
            Ok(slots.delete_playthrough(slots.file(SLOT)?.header().lineage.playthrough)?)
        };
        let overwrite: Step<G> = |play, disk| play.overwrite(disk, 2);
        vec![
            play.replacing("save for the first time", |_, _| Ok(()), save),
            play.keeping("save after a load", GameStates::save_twice, play_on),
            play.keeping("save over another playthrough", GameStates::save_twice, save),
            play.keeping("save after an interrupted save", GameStates::interrupt, save),
            play.keeping("save after damage", GameStates::damage, save),
            play.keeping(
                "overwrite a later build's save",
                GameStates::save_as_later_build,
                overwrite,
            ),
            play.keeping("import", GameStates::save_twice, import),
            play.keeping("restore from the history", GameStates::save_twice, restore),
            play.replacing("delete", GameStates::save_twice, delete),
            play.replacing("delete after an interrupted save", GameStates::interrupt_twice, delete),
            play.replacing("delete after damage", GameStates::damage, delete),
            play.replacing("delete a playthrough", GameStates::save_twice, delete_playthrough),
            play.renaming(),
            play.replacing("rescue a refused state", GameStates::save_twice, |it, disk| {
                it.rescue(disk, 2)
            })
            .recovering_by(play.bind(|play, disk| play.rescue(disk, LAST))),
            play.overtaking(),
            play.autosaving(),
        ]
    }

    /// The first save over `old_save`, a save of an earlier version, which must be kept throughout.
    /// That file is only read.
    pub fn upgrade<G: Game + 'static>(old_save: impl Into<PathBuf>) -> Self {
        let (play, path) = (GameStates::<G>::new(0), old_save.into());
        let copy = move |_: &GameStates<G>, disk: &SimDisk| {
            disk.put(SLOT_FILE, fs::read(&path)?);
            Ok(())
        };
        play.keeping("save over an earlier version", copy, |play, disk| play.save(disk, 2))
    }

    /// A save in the background whose result nobody waits for, so that only `flush` can report a
    /// failure.
    pub fn background_save<G: Game<State: Send> + 'static>(seed: u64) -> Self {
        GameStates::<G>::new(seed).keeping(
            "save in the background",
            GameStates::save_twice,
            |play, disk| {
                let slots =
                    Slots::on(disk.clone()).with_spelling(G::SPELLING).with_rules(G::rules());
                let snapshot: G::State = decode(&encode(&play.states[2])?)?;
                drop(slots.save_in_background(SLOT, snapshot, details(2)));
                Ok(slots.flush()?)
            },
        )
    }
}

struct GameStates<G: Game> {
    states: Vec<G::State>,
}

impl<G: Game + 'static> GameStates<G> {
    fn new(seed: u64) -> Rc<Self> {
        let mut game = G::start(seed);
        let next = |_| {
            game.step();
            game.capture()
        };
        Rc::new(Self { states: (0..=LAST).map(next).collect() })
    }

    fn replacing(self: &Rc<Self>, name: &str, prepare: Step<G>, act: Step<G>) -> Scenario {
        Scenario::new(name, self.bind(act), Self::observe)
            .after(self.bind(prepare))
            .recovering_by(self.bind(|play, disk| play.save(disk, LAST)))
    }

    /// Also demands that the slot's latest file, as `prepare` leaves it, stays under some name.
    fn keeping(
        self: &Rc<Self>,
        name: &str,
        prepare: impl Fn(&Self, &SimDisk) -> Outcome + 'static,
        act: Step<G>,
    ) -> Scenario {
        let (play, kept) = (Rc::clone(self), Rc::new(RefCell::new(None)));
        let expected = Rc::clone(&kept);
        let observe = move |disk: &SimDisk| {
            if !disk.files().values().any(|bytes| Some(bytes) == expected.borrow().as_ref()) {
                return Err("the file that was to be kept is gone".into());
            }
            Self::observe(disk)
        };
        Scenario::new(name, self.bind(act), observe)
            .after(move |disk| {
                prepare(&play, disk)
                    .map(|()| drop(kept.replace(disk.get(SLOT_FILE).or(disk.get(INTERRUPTED)))))
            })
            .recovering_by(self.bind(|play, disk| play.overwrite(disk, LAST)))
    }

    /// A save must become the latest of the folder, whatever could be read of the other slots.
    fn overtaking(self: &Rc<Self>) -> Scenario {
        let observe = |disk: &SimDisk| describe(Self::slots(disk).load_latest::<G::State>());
        let save_elsewhere: Step<G> = |play, disk| {
            let slots = Self::slots(disk);
            Ok((0..2).try_for_each(|n| slots.save("other", &play.states[n]).map(drop))?)
        };
        Scenario::new(
            "save beside another slot",
            self.bind(|play, disk| play.save(disk, 2)),
            observe,
        )
        .after(self.bind(save_elsewhere))
        .recovering_by(self.bind(|play, disk| play.save(disk, LAST)))
    }

    /// The save must be under exactly one of the two names.
    fn renaming(self: &Rc<Self>) -> Scenario {
        let observe = |disk: &SimDisk| {
            let slots = Self::slots(disk);
            let [old, new] = [SLOT, "renamed"].map(|slot| describe(slots.load::<G::State>(slot)));
            Ok(format!("{} under the old name and {} under the new", old?, new?))
        };
        Scenario::new("rename", |disk| Ok(Self::slots(disk).rename(SLOT, "renamed")?), observe)
            .after(self.bind(Self::save_twice))
    }

    fn autosaving(self: &Rc<Self>) -> Scenario {
        let observe = |disk: &SimDisk| {
            let slots = Self::slots(disk);
            let listed = slots.list()?;
            listed.iter().try_for_each(|it| slots.load::<G::State>(&it.slot).map(drop))?;
            if listed.len() < AUTOSAVES_KEPT {
                return Err(format!("only {} autosaves are left", listed.len()).into());
            }
            describe(slots.load_latest::<G::State>())
        };
        let fill: Step<G> =
            |play, disk| (0..AUTOSAVES_KEPT).try_for_each(|n| play.autosave(disk, n));
        let rotate: Step<G> = |play, disk| {
            Self::slots(disk).load_latest::<G::State>()?;
            play.autosave(disk, AUTOSAVES_KEPT)
        };
        Scenario::new("rotate autosaves", self.bind(rotate), observe)
            .after(self.bind(fill))
            .recovering_by(self.bind(|play, disk| play.autosave(disk, LAST)))
    }

    fn bind(self: &Rc<Self>, step: Step<G>) -> impl Fn(&SimDisk) -> Outcome + use<G> {
        let play = Rc::clone(self);
        move |disk| step(&play, disk)
    }

    fn slots(disk: &SimDisk) -> Slots<impl Rules<G::State> + use<G>> {
        Slots::on(disk.clone()).with_spelling(G::SPELLING).with_rules(G::rules())
    }

    fn observe(disk: &SimDisk) -> Outcome<String> {
        let slots = Self::slots(disk);
        let saved = describe(slots.load::<G::State>(SLOT))?;
        match slots.load_rescue::<G::State>(SLOT, |_| Ok(())) {
            Err(Error::NotFound) => Ok(saved),
            rescued => Ok(format!("{saved} with the rescued {}", describe(rescued)?)),
        }
    }

    fn save(&self, disk: &SimDisk, n: usize) -> Outcome {
        Ok(Self::slots(disk).save_with(SLOT, &self.states[n], &details(n)).map(drop)?)
    }

    fn overwrite(&self, disk: &SimDisk, n: usize) -> Outcome {
        Ok(Self::slots(disk).overwrite(SLOT, &self.states[n], &details(n)).map(drop)?)
    }

    fn autosave(&self, disk: &SimDisk, n: usize) -> Outcome {
        let slots = Self::slots(disk);
        // In a game whose first ticks change nothing, only a new game writes another autosave.
        if n > 0 && digest(&self.states[n])? == digest(&self.states[n - 1])? {
            slots.new_game::<G::State>();
        }
        Ok(slots.autosave(SLOT, &self.states[n], &details(n)).map(drop)?)
    }

    fn rescue(&self, disk: &SimDisk, n: usize) -> Outcome {
        let slots = Slots::on(disk.clone()).with_spelling(G::SPELLING).with_rules(RefuseAll);
        match slots.save_with(SLOT, &self.states[n], &details(n)) {
            Err(Error::Refused { rescue: Some(_), .. }) => Ok(()),
            Err(error) => Err(error.into()),
            Ok(_) => Err("a refused state was saved".into()),
        }
    }

    fn save_twice(&self, disk: &SimDisk) -> Outcome {
        (0..2).try_for_each(|n| self.save(disk, n))
    }

    /// Leaves the slot as a stop between a save's two renames does.
    fn interrupt(&self, disk: &SimDisk) -> Outcome {
        self.save_twice(disk)?;
        Ok(disk.rename(SLOT_FILE, INTERRUPTED)?)
    }

    /// As `interrupt`, with a second leftover file from an earlier save. A load must take the later.
    fn interrupt_twice(&self, disk: &SimDisk) -> Outcome {
        self.interrupt(disk)?;
        Ok(disk.rename("save.sav.bak", "save.sav.replaced-8-00000001")?)
    }

    fn damage(&self, disk: &SimDisk) -> Outcome {
        self.save_twice(disk)?;
        let bytes = disk.get(SLOT_FILE).unwrap_or_default();
        disk.put(SLOT_FILE, &bytes[..bytes.len() / 2]);
        Ok(())
    }

    fn save_as_later_build(&self, disk: &SimDisk) -> Outcome {
        self.save_twice(disk)?;
        let json = format!(r#"{{"$v":{}}}"#, G::State::VERSION.saturating_add(1));
        Ok(Self::slots(disk).import(SLOT, &json).map(drop)?)
    }
}

/// The title tells the saves apart even in a game whose first ticks change nothing.
fn details(n: usize) -> Details {
    Details::titled(format!("save {n}"))
}

fn describe<T: Record>(loaded: Result<(T, LoadReport), Error>) -> Outcome<String> {
    match loaded {
        Ok((state, report)) => Ok(format!("\"{}\" ({})", report.header.title, digest(&state)?)),
        Err(Error::NotFound) => Ok("no save".to_owned()),
        Err(Error::TooNew(_)) => Ok("a later build's save".to_owned()),
        Err(error) => Err(error.into()),
    }
}

struct RefuseAll;

impl<T> Rules<T> for RefuseAll {
    fn validate(&self, _: &T) -> Result<(), Fault> {
        Err(Fault::new(FaultKind::Invariant, "refused on purpose"))
    }
}
