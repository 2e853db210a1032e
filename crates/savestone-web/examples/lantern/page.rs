//! What the page's script calls. An `Err` becomes an exception, whose message the page shows.
#![expect(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

use std::cell::RefCell;
use std::time::UNIX_EPOCH;

use savestone_slots::{Details, Error, Listed, Slots};
use wasm_bindgen::prelude::*;

use crate::GAME;
use crate::game::Game;

const MAX_UPLOAD_BYTES: u32 = 1 << 20;

#[wasm_bindgen]
struct Lantern {
    slots: Slots,
    game: RefCell<Game>,
}

/// One line of the load menu.
#[wasm_bindgen(getter_with_clone)]
struct MenuEntry {
    pub slot: String,
    pub title: String,
    pub saved_at_ms: Option<f64>,
}

#[wasm_bindgen]
impl Lantern {
    pub async fn open() -> Result<Self, JsError> {
        match savestone_web::open(GAME).await {
            Ok(storage) => Ok(Self { slots: Slots::on(storage), game: RefCell::new(Game::new()) }),
            Err(Error::Locked) => {
                Err(JsError::new("The saves are locked, since the game is open in another tab."))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub fn new_game(&self) {
        self.slots.new_game::<Game>();
        self.game.replace(Game::new());
    }

    pub fn play(&self, moves: &str) {
        self.game.borrow_mut().play(moves);
    }

    pub fn field(&self) -> String {
        self.game.borrow().field()
    }

    pub fn title(&self) -> String {
        self.game.borrow().title()
    }

    pub fn digest(&self) -> Result<String, JsError> {
        Ok(savestone_record::digest(&*self.game.borrow())?.to_string())
    }

    /// Ends once the save is durable, so the page never says "Saved" of one that is not.
    pub async fn save(&self, slot: &str) -> Result<(), JsError> {
        let (game, details) = (self.game.borrow().clone(), Details::titled(self.title()));
        self.slots.save_in_background(slot, game, details).await?;
        Ok(())
    }

    pub async fn autosave(&self) -> Result<(), JsError> {
        let (game, details) = (self.game.borrow().clone(), Details::titled(self.title()));
        self.slots.autosave_in_background("auto", game, details).await?;
        Ok(())
    }

    /// Loads `slot`, or the latest save, and says whether an older copy had to stand in for it.
    pub fn load(&self, slot: Option<String>) -> Result<bool, JsError> {
        let (game, report) = match slot {
            Some(slot) => self.slots.load(&slot),
            None => self.slots.load_latest(),
        }?;
        self.game.replace(game);
        Ok(report.recovered.is_some())
    }

    pub fn menu(&self) -> Result<Vec<MenuEntry>, JsError> {
        let entry = |Listed { slot, header, .. }| {
            let saved_at = header.as_ref().ok().and_then(|it| it.lineage.saved_at());
            let since_1970 = saved_at.and_then(|it| it.duration_since(UNIX_EPOCH).ok());
            let title = header.map_or_else(|error| error.to_string(), |it| it.title);
            MenuEntry { slot, title, saved_at_ms: since_1970.map(|it| it.as_secs_f64() * 1000.0) }
        };
        Ok(self.slots.list()?.into_iter().map(entry).collect())
    }

    pub async fn delete(&self, slot: &str) -> Result<(), JsError> {
        self.slots.delete(slot)?;
        Ok(self.slots.flush_async().await?)
    }

    pub fn download(&self, slot: &str) -> Result<(), JsError> {
        Ok(savestone_web::download(&self.slots.export_file(slot)?)?)
    }

    /// Gives the new slot, unless the player cancels.
    pub async fn upload(&self) -> Result<Option<String>, JsError> {
        let Some(file) = savestone_web::upload(MAX_UPLOAD_BYTES).await? else { return Ok(None) };
        let saved = self.slots.in_background(move |slots| slots.import_file::<Game>(&file)).await?;
        Ok(Some(saved.slot))
    }
}
