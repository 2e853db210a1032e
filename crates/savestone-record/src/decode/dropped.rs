//! Finding an unknown field that serde has dropped out of the decoder's sight.
//!
//! serde buffers the fields of a flattened struct and of an untagged or internally tagged enum, and
//! throws away those that the type does not have. So a record in which that may have happened is
//! encoded again as soon as it is read. A field that is then missing was either left out at its default,
//! read under an alias, or dropped. To tell which, the field is given a value that no type accepts,
//! and the record is read again. If that succeeds, nothing reads the field.

use std::borrow::Cow;

use serde::Serialize;

use super::Decoder;
use crate::context::{ENCODED_AGAIN, HAS_BUFFERED};
use crate::cursor::Cursor;
use crate::encode::Encoder;
use crate::hook::{Descriptor, Records};
use crate::path::Segment;
use crate::{Fault, Json, assumptions, context, forms};

/// Bytes that are not UTF-8, which serde buffers and hardly any type accepts.
const SPOILT: &str = r#"{"$bytes":"/w=="}"#;
/// Each trial loads a record again, so one load makes no more than this many.
const MAX_TRIALS: usize = 256;

/// Remembers which visitors of maps buffer fields, which takes longer to tell than a small map to read.
#[derive(Default)]
pub(super) struct BufferingVisitors(Vec<(&'static str, bool)>);

impl BufferingVisitors {
    /// Notes that the visitor with this name is about to read a map.
    pub(super) fn note(&mut self, visitor: &'static str) {
        let known = self.0.iter().find(|(it, _)| std::ptr::eq(*it, visitor)).map(|it| it.1);
        let buffers = known.unwrap_or_else(|| {
            let buffers = assumptions::buffers_fields(visitor);
            self.0.push((visitor, buffers));
            buffers
        });
        HAS_BUFFERED.set(HAS_BUFFERED.get() || buffers);
    }
}

/// Watches for buffering while one record is read.
pub(super) struct Watch {
    outer_has_buffered: bool,
}

impl Watch {
    #[inline(always)]
    pub(super) fn start() -> Self {
        Self { outer_has_buffered: HAS_BUFFERED.replace(false) }
    }

    /// Whether the record has to be checked.
    #[inline(always)]
    pub(super) fn finish(self) -> bool {
        HAS_BUFFERED.replace(self.outer_has_buffered)
    }
}

/// Called by a record's visitor, which alone knows its type, with what it has read.
#[inline(always)]
pub(crate) fn encode_again_if_buffered<T: Serialize>(record: &T) {
    if HAS_BUFFERED.get() {
        encode_again(&|encoder| encoder.value_out_of_line(record));
    }
}

#[cold]
fn encode_again(write: &dyn Fn(&mut Encoder) -> Result<(), Fault>) {
    // The decoder has already bounded the depth.
    let json = Encoder::with(u32::MAX, Records::Allowed, |encoder| {
        context::scoped(|| write(encoder)).and_then(|()| encoder.json())
    });
    ENCODED_AGAIN.set(json.ok());
}

/// The fields that were missing from a record's new JSON, and that a trial has shown to be read.
#[derive(Default)]
pub(super) struct FieldsInUse {
    /// A record's kind and the keys that lead to the field.
    known: Vec<(&'static str, Vec<String>)>,
}

/// One step from a record to a value inside it.
enum Step<'j> {
    Key(Cow<'j, str>),
    /// The item's index and its JSON.
    Item(usize, Json<'j>),
}

impl Decoder<'_> {
    /// Refuses the record that has just been read from `json`, if it has lost a field.
    #[cold]
    pub(super) fn check_nothing_dropped(
        &mut self,
        record: &Descriptor,
        json: &str,
    ) -> Result<(), Fault> {
        let Some(again) = ENCODED_AGAIN.take().filter(|again| again != json) else { return Ok(()) };
        if self.is_in_trial {
            return Ok(());
        }
        let (trial, known) = (self.trial(record), &mut self.fields_in_use.known);
        let mut is_dropped = |path: &[Step<'_>], value: Json<'_>| {
            let keys = path.iter().filter_map(|step| match step {
                Step::Key(key) => Some(key.to_string()),
                Step::Item(..) => None,
            });
            let field = (record.kind, keys.collect());
            if known.len() >= MAX_TRIALS || known.contains(&field) {
                return false;
            }
            known.push(field);
            let start = value.text().as_ptr().addr() - json.as_ptr().addr();
            let spoilt = [&json[..start], SPOILT, &json[start + value.text().len()..]].concat();
            trial.run(&spoilt).is_ok_and(|it| it.json == again)
        };
        let (read, again) = (Json::checked(json.trim_ascii()), Json::checked(&again));
        let mut path = Vec::new();
        if !find_missing(read, again, &mut path, &mut is_dropped) {
            return Ok(());
        }
        Err(path.iter().rfold(Fault::unknown_field(), |fault, step| match step {
            Step::Key(key) if key == forms::BODY || forms::is_form(key) => fault,
            Step::Key(key) => fault.within(Segment::Field(forms::unescape_key(key).to_owned())),
            Step::Item(index, item) => fault.within(Cursor::new(item.text()).item_segment(*index)),
        }))
    }
}

/// Offers each member that `read` has and `again` lacks to `is_dropped`, and stops with `path` at the
/// first that it accepts.
fn find_missing<'j>(
    read: Json<'j>,
    again: Json<'_>,
    path: &mut Vec<Step<'j>>,
    is_dropped: &mut impl FnMut(&[Step<'_>], Json<'_>) -> bool,
) -> bool {
    let mut search = |step, read: Json<'j>, again: Option<Json<'_>>| {
        path.push(step);
        let found = match again {
            Some(again) => read != again && find_missing(read, again, path, is_dropped),
            None => is_dropped(path, read),
        };
        path.truncate(path.len() - usize::from(!found));
        found
    };
    if let (Some(items), Some(again)) = (read.items(), again.items()) {
        let mut both = items.into_iter().zip(again).enumerate();
        return both
            .any(|(index, (item, again))| search(Step::Item(index, item), item, Some(again)));
    }
    let (Some(members), Some(others)) = (fields_of(read), fields_of(again)) else { return false };
    // A record at another version has been through its steps, and has had its own check.
    if read.get(forms::VERSION) != again.get(forms::VERSION) {
        return false;
    }
    let others = foldhash::HashMap::from_iter(others);
    members.into_iter().any(|(key, value)| {
        let again = others.get(&key).copied();
        search(Step::Key(key), value, again)
    })
}

/// The members of an object, or of pairs whose keys are strings, as serde's buffering can make of one.
fn fields_of(json: Json<'_>) -> Option<Vec<(Cow<'_, str>, Json<'_>)>> {
    let of_pairs = |(key, value): (Json<'_>, _)| Some((key.as_str()?.into_owned().into(), value));
    json.pairs().and_then(|it| it.into_iter().map(of_pairs).collect()).or_else(|| json.members())
}
