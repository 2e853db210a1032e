//! A game at one tick, as text that can be compared.

use savestone_record::{Json, diff, encode};

use crate::{Cause, Divergence, Failure, Game};

/// How much of a differing value a failure shows.
const MAX_SHOWN_CHARS: usize = 200;

pub(crate) struct Frame {
    tick: u64,
    pub(crate) state: String,
    observed: String,
}

impl Frame {
    pub(crate) fn of<G: Game>(game: &mut G, tick: u64) -> Result<Self, Failure> {
        let refused = Failure::refused_at(tick);
        let state = encode(&game.capture()).map_err(&refused)?;
        Ok(Self { tick, state, observed: encode(&game.observe()).map_err(refused)? })
    }

    /// Fails unless `other` is the same as the game that this frame was taken from.
    pub(crate) fn expect_game<G: Game>(&self, other: &mut G, cause: Cause) -> Result<(), Failure> {
        let other = Self::of(other, self.tick)?;
        self.compare(&self.state, &other.state, cause)?;
        self.compare(&self.observed, &other.observed, cause)
    }

    pub(crate) fn expect_loaded<G: Game>(&self, loaded: &G::State) -> Result<(), Failure> {
        let loaded = encode(loaded).map_err(Failure::refused_at(self.tick))?;
        self.compare(&self.state, &loaded, Cause::RoundTrip)
    }

    fn compare(&self, expected: &str, found: &str, cause: Cause) -> Result<(), Failure> {
        if expected == found {
            return Ok(());
        }
        let parse = |text| Json::parse(text).map_err(Failure::refused_at(self.tick));
        let differences = diff(parse(expected)?, parse(found)?);
        let (path, expected, found) = match differences.first() {
            Some(first) => (first.path.to_string(), first.before, first.after),
            None => (savestone_record::Path::default().to_string(), Some(expected), Some(found)),
        };
        let (expected, found) = (expected.map(shorten), found.map(shorten));
        let divergence = Divergence { cause, tick: self.tick, path, expected, found };
        Err(Failure::Diverged(Box::new(divergence)))
    }
}

pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
