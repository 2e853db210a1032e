//! A small game that saves in a browser and on a desktop, in files that either can load.
//!
//! `cargo xtask web --serve` serves its page. On a desktop it plays on from its last save by the
//! moves that it is given: `cargo run -p savestone-web --example lantern nneesw`.

mod game;
#[cfg(target_family = "wasm")]
mod page;

const GAME: &str = "Savestone Lantern";

/// The page's script starts the game.
#[cfg(target_family = "wasm")]
fn main() {}

#[cfg(not(target_family = "wasm"))]
fn main() {
    use savestone_slots::{Details, Error, Slots};

    async fn play() -> Result<(), Error> {
        let slots = Slots::on(savestone_web::open(GAME).await?);
        let mut game = match slots.load_latest() {
            Err(Error::NotFound) => game::Game::new(),
            loaded => loaded?.0,
        };
        std::env::args().skip(1).for_each(|moves| game.play(&moves));
        println!("{}{}", game.field(), game.title());
        slots.save_with("desktop", &game, &Details::titled(game.title())).map(drop)
    }

    savestone_web::run(async {
        if let Err(error) = play().await {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    });
}
