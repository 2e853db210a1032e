//! The native run that the browser has to agree with. The two exchange files through a folder.

#[path = "../../../crates/savestone-web/tests/probe/cave.rs"]
mod cave;
#[expect(dead_code, reason = "nothing is drawn here")]
#[path = "../../../crates/savestone-web/examples/lantern/game.rs"]
mod game;

use std::fs;
use std::path::Path;

use anyhow::ensure;
use savestone_record::digest;
use savestone_region::World;
use savestone_slots::{Details, Slots};

use self::cave::{Cavern, dig};
use self::game::Game;

/// The moves before a save, and those after its load.
const MOVES: [&str; 2] =
    ["nnnneeeessssssssswwwwwwwwwnwnwnwnwnw", "eeeeeeeeeseeeeeeeeeseeeeeeeeeseseses"];
/// The days of digging before a save, and in all.
const DAYS: [u32; 2] = [6, 9];

/// Saves both games at half time, and notes what they come to when they are played without a stop.
pub(super) fn prepare(exchange: &Path) -> anyhow::Result<()> {
    let slots = Slots::open(exchange.join("desktop"))?;
    let mut game = Game::new();
    game.play(MOVES[0]);
    slots.save_with("quicksave", &game, &Details::titled(game.title()))?;
    game.play(MOVES[1]);

    let games = World::in_slots(&slots).kind::<Cavern>();
    let mut world = games.new_game();
    dig(&mut world, 0..DAYS[0])?;
    world.save_as("cave", &Details::default())?;
    games.view("cave")?.0.bundle(fs::File::create(exchange.join("cave.tar"))?)?;
    dig(&mut world, DAYS[0]..DAYS[1])?;
    world.commit()?;

    let (game, cave) = (digest(&game)?, world.view().digest());
    let json = format!(r#"{{"moves":{MOVES:?},"days":{DAYS:?},"game":"{game}","cave":"{cave}"}}"#);
    Ok(fs::write(exchange.join("native.json"), json)?)
}

/// Loads what the browser has downloaded at full time, as a desktop game would.
pub(super) fn check_downloads(exchange: &Path) -> anyhow::Result<()> {
    let native = fs::read_to_string(exchange.join("native.json"))?;
    let downloads = exchange.join("downloads");
    let (game, _) = Slots::open(&downloads)?.load::<Game>("from the web")?;
    let (cave, _) = World::in_bundle(downloads.join("cave.tar"))?.kind::<Cavern>().view()?;
    ensure!(cave.verify().is_empty(), "the downloaded world is damaged");
    for digest in [digest(&game)?, cave.digest()] {
        ensure!(native.contains(&digest.to_string()), "a download differs from the native run");
    }
    Ok(())
}
