//! A game at one tick, as text that can be compared.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::{Digest, Json, Path, diff, encode};
use savestone_region::{Key, View};
use serde::Serialize;

use crate::subject::Playable;
use crate::{Cause, Divergence, Failure};

/// How much of a differing value a failure shows.
const MAX_SHOWN_CHARS: usize = 200;

pub(crate) struct Frame {
    pub(crate) tick: u64,
    state: State,
    observed: String,
}

enum State {
    Save(String),
    /// A world. Its chunks are compared by their digests, and read only where those differ.
    World(View),
}

impl Frame {
    pub(crate) fn of_state(state: &impl Serialize, tick: u64) -> Result<Self, Failure> {
        let state = State::Save(encode(state).map_err(Failure::refused_at(tick))?);
        Ok(Self { tick, state, observed: String::new() })
    }

    pub(crate) fn of_world(view: View, tick: u64) -> Self {
        Self { tick, state: State::World(view), observed: String::new() }
    }

    pub(crate) fn observing(self, live: &impl Serialize) -> Result<Self, Failure> {
        Ok(Self { observed: encode(live).map_err(Failure::refused_at(self.tick))?, ..self })
    }

    pub(crate) fn digest(&self) -> Digest {
        match &self.state {
            State::Save(json) => Digest::of(json.as_bytes()),
            State::World(view) => view.digest(),
        }
    }

    /// The whole state. A world is an object with a member for each chunk.
    pub(crate) fn json(&self) -> Result<String, Failure> {
        let view = match &self.state {
            State::Save(json) => return Ok(json.clone()),
            State::World(view) => view,
        };
        let member = |key: Key| {
            let name = encode(&key).map_err(Failure::refused_at(self.tick))?;
            Ok(format!("{name}:{}", chunk_json(view, &key)?.unwrap_or_default()))
        };
        let members: Result<Vec<_>, Failure> = digests(view).into_keys().map(member).collect();
        Ok(format!("{{{}}}", members?.join(",")))
    }

    /// Fails unless `other` is the same as the game that this frame was taken from.
    pub(crate) fn expect_game(
        &self,
        other: &mut impl Playable,
        cause: Cause,
    ) -> Result<(), Failure> {
        let other = other.frame(self.tick)?;
        self.expect_state(&other, cause)?;
        self.compare(None, [Some(&self.observed), Some(&other.observed)], cause)
    }

    pub(crate) fn expect_state(&self, other: &Self, cause: Cause) -> Result<(), Failure> {
        let (State::World(expected), State::World(found)) = (&self.state, &other.state) else {
            return self.compare(None, [Some(&self.json()?), Some(&other.json()?)], cause);
        };
        let (ours, theirs) = (digests(expected), digests(found));
        let keys = BTreeSet::from_iter(ours.keys().chain(theirs.keys()));
        keys.into_iter().filter(|key| ours.get(key) != theirs.get(key)).try_for_each(|key| {
            let (expected, found) = (chunk_json(expected, key)?, chunk_json(found, key)?);
            self.compare(Some(key), [expected.as_deref(), found.as_deref()], cause)
        })
    }

    pub(crate) fn compare(
        &self,
        chunk: Option<&Key>,
        [expected, found]: [Option<&str>; 2],
        cause: Cause,
    ) -> Result<(), Failure> {
        if expected == found {
            return Ok(());
        }
        let parse = |text| Json::parse(text).map_err(Failure::refused_at(self.tick));
        let differences = match expected.zip(found) {
            Some((expected, found)) => diff(parse(expected)?, parse(found)?),
            None => Vec::new(),
        };
        let (path, expected, found) = match differences.first() {
            Some(first) => (first.path.to_string(), first.before, first.after),
            None => (Path::default().to_string(), expected, found),
        };
        let (expected, found, chunk) = (expected.map(shorten), found.map(shorten), chunk.cloned());
        let divergence = Divergence { cause, tick: self.tick, chunk, path, expected, found };
        Err(Failure::Diverged(Box::new(divergence)))
    }
}

pub(crate) fn digests(view: &View) -> BTreeMap<Key, Digest> {
    view.stubs().into_iter().map(|stub| (stub.key, stub.digest)).collect()
}

pub(crate) fn chunk_json(view: &View, key: &Key) -> Result<Option<String>, Failure> {
    view.json(key).map_err(Failure::in_world("reading the world"))
}

pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
