//! In a browser the saves are a mirror of an IndexedDB database, which one tab at a time may open.

mod database;
mod js;
mod lock;
mod transfer;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use js_sys::{Date, Promise};
use savestone_slots::Error;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};

use self::database::Database;
use self::lock::TabLock;
pub use self::transfer::{download, upload};
pub use crate::mirror::Mirror as Storage;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "storage"], js_name = persist)]
    fn ask_to_persist() -> Result<Promise, JsValue>;
}

thread_local! {
    /// The saves that are open or being opened, by game. They are shared, so that two parts of a
    /// page that open the same saves do not lock each other out.
    static OPENINGS: RefCell<BTreeMap<String, Opening>> = RefCell::default();
}

#[derive(Clone)]
struct Opening {
    done: Promise,
    result: Rc<OnceCell<Result<Storage, Error>>>,
}

pub(crate) async fn open(game: &str) -> Result<Storage, Error> {
    savestone_slots::__private::check_name(game)?;
    let opening = OPENINGS.with_borrow_mut(|all| {
        all.retain(|_, opening| !matches!(opening.result.get(), Some(Err(_))));
        all.entry(game.to_owned()).or_insert_with(|| Opening::start(game)).clone()
    });
    JsFuture::from(opening.done).await.ok();
    let unfinished = || Err(Error::unreadable(io::ErrorKind::Interrupted.into()));
    opening.result.get().cloned().unwrap_or_else(unfinished)
}

pub(crate) fn run(game: impl Future<Output = ()> + 'static) {
    spawn_local(game);
}

pub(crate) async fn persist() -> bool {
    let Ok(answer) = ask_to_persist() else { return false };
    JsFuture::from(answer).await.is_ok_and(|answer| answer.is_truthy())
}

impl Opening {
    fn start(game: &str) -> Self {
        let (name, result) = (format!("savestone/{game}"), Rc::new(OnceCell::new()));
        let place = result.clone();
        let done = future_to_promise(async move {
            place.set(connect(&name).await).ok();
            Ok(JsValue::UNDEFINED)
        });
        Self { done, result }
    }
}

async fn connect(name: &str) -> Result<Storage, Error> {
    let lock = TabLock::take(name).await.map_err(Error::unreadable)?.ok_or(Error::Locked)?;
    let database = Database::open(name).await.map_err(Error::unreadable)?;
    let (files, identity) = database.read().await.map_err(Error::unreadable)?;
    let storage = Storage::of(files, identity, now);
    spawn_local(write_back(storage.clone(), database, lock));
    Ok(storage)
}

async fn write_back(storage: Storage, database: Database, _held_meanwhile: TabLock) {
    let has_asked_to_persist = Cell::new(false);
    let commit = async |transaction: &_| {
        database.commit(transaction).await?;
        // Firefox asks the player, who can judge that better after a save than at the launch.
        if !has_asked_to_persist.replace(true) {
            spawn_local(async { _ = persist().await });
        }
        Ok(())
    };
    // On a desktop a failure that the game never takes is printed, but here standard error leads
    // nowhere.
    let log = |failure: &io::Error| {
        web_sys::console::error_1(&format!("savestone: a change was not stored: {failure}").into());
    };
    storage.write_back(commit, log).await;
}

fn now() -> SystemTime {
    UNIX_EPOCH + Duration::try_from_secs_f64(Date::now() / 1000.0).unwrap_or_default()
}
