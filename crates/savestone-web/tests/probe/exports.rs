//! Slots and worlds, as functions for JavaScript. An `Err` becomes an exception.
#![expect(unreachable_pub, reason = "wasm-bindgen exports only what is `pub`")]

use std::cell::RefCell;

use savestone_disk::{Disk, check_contract};
use savestone_migrate::record;
use savestone_region::{InSlots, Options, World};
use savestone_slots::{Details, ExportedFile, Slots};
use wasm_bindgen::prelude::*;

use crate::cave::{Cavern, dig};

type Outcome<T = ()> = Result<T, JsError>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console, js_name = error)]
    fn log_error(message: &str);
}

/// A state that compresses badly, and is known by its number.
#[record(kind = "hoard")]
#[derive(serde::Serialize, serde::Deserialize, PartialEq)]
struct Hoard {
    number: u32,
    noise: String,
}

impl Hoard {
    fn new(number: u32, bytes: usize) -> Self {
        let next = |random: &u32| Some(random.wrapping_mul(747_796_405).wrapping_add(1));
        let letter = |random: u32| char::from(b'?' + (random.to_be_bytes()[0] >> 2));
        let noise = std::iter::successors(Some(number), next).map(letter).take(bytes).collect();
        Self { number, noise }
    }
}

#[wasm_bindgen]
struct Probe {
    slots: Slots,
    /// On a disk of its own.
    world: RefCell<World>,
}

#[wasm_bindgen]
impl Probe {
    pub async fn open() -> Outcome<Self> {
        std::panic::set_hook(Box::new(|panic| log_error(&panic.to_string())));
        let slots = Slots::on(savestone_web::open("Probe").await?);
        let (world, _) =
            World::on(savestone_web::open("Probe cave").await?).kind::<Cavern>().open()?;
        Ok(Self { slots, world: world.into() })
    }

    pub async fn check_contract() -> Outcome {
        let storage = savestone_web::open("Contract").await?;
        check_contract(&storage)?;
        Ok(Slots::on(storage).flush_async().await?)
    }

    pub async fn identity(game: &str) -> Outcome<String> {
        Ok(savestone_web::open(game).await?.identity()?)
    }

    pub fn identity_then(game: String, then: js_sys::Function) {
        savestone_web::run(async move {
            let identity = savestone_web::open(&game).await.ok().and_then(|it| it.identity().ok());
            then.call1(&JsValue::NULL, &identity.into()).ok();
        });
    }

    pub async fn persist() -> bool {
        savestone_web::persist().await
    }

    pub fn open_a_folder() -> Outcome {
        Ok(Slots::open("saves").map(drop)?)
    }

    pub async fn save(&self, slot: &str, number: u32, bytes: usize) -> Outcome {
        self.slots.save_in_background(slot, Hoard::new(number, bytes), Details::default()).await?;
        Ok(())
    }

    pub fn save_blocking(&self, slot: &str, number: u32, bytes: usize) -> Outcome {
        Ok(self.slots.save(slot, &Hoard::new(number, bytes)).map(drop)?)
    }

    /// Makes the calls that block on a desktop.
    pub fn save_and_wait(&self, slot: &str, number: u32) -> Outcome {
        self.slots.save_in_background(slot, Hoard::new(number, 9), Details::default()).wait()?;
        Ok(self.slots.flush()?)
    }

    /// The state's number, and whether an older copy stood in.
    pub fn load(&self, slot: &str) -> Outcome<Vec<JsValue>> {
        let (hoard, report) = self.slots.load::<Hoard>(slot)?;
        if hoard != Hoard::new(hoard.number, hoard.noise.len()) {
            return Err(JsError::new("the state is not one that was saved"));
        }
        Ok(vec![hoard.number.into(), report.recovered.is_some().into()])
    }

    pub fn delete(&self, slot: &str) -> Outcome {
        Ok(self.slots.delete(slot)?)
    }

    pub async fn flush(&self) -> Outcome {
        Ok(self.slots.flush_async().await?)
    }

    /// Digs the world that is saved in place, and commits.
    pub async fn dig(&self, from: u32, to: u32) -> Outcome {
        dig(&mut self.world.borrow_mut(), from..to)?;
        let committing = self.world.borrow_mut().commit_in_background();
        Ok(committing.await.map(drop)?)
    }

    pub async fn compact(&self) -> Outcome {
        self.world.borrow_mut().compact()?;
        let flushing = self.world.borrow().flush_async();
        Ok(flushing.await?)
    }

    pub fn world_digest(&self) -> Outcome<String> {
        let view = self.world.borrow().view();
        view.verify().first().map_or(Ok(()), |it| Err(JsError::new(&it.to_string())))?;
        Ok(view.digest().to_string())
    }

    /// Plays on from the saved game in `slot`, saves it there, and gives its digest.
    pub async fn dig_saved_game(&self, slot: &str, from: u32, to: u32) -> Outcome<String> {
        let (mut world, _) = self.games().load_in_background(slot).await?;
        dig(&mut world, from..to)?;
        world.save_in_background(slot, Details::default()).await?;
        Ok(world.view().digest().to_string())
    }

    pub fn export_world(&self, slot: &str) -> Outcome<Vec<u8>> {
        Ok(self.games().export_file(slot)?.bytes)
    }

    pub async fn import_world(&self, name: String, bytes: Vec<u8>) -> Outcome<String> {
        let saved = self.games().import_file(&ExportedFile { name, bytes })?;
        Ok(self.slots.flush_async().await.map(|()| saved.slot)?)
    }

    fn games(&self) -> Options<InSlots> {
        World::in_slots(&self.slots).kind::<Cavern>()
    }
}
