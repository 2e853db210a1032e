//! What one encode or decode has to know across serde's adapters, which pass no state along.
//!
//! Whatever is generic here is compiled for each of a game's records, so work is passed as `dyn`.

use std::cell::{Cell, RefCell};

use crate::hook::Descriptor;
use crate::{Digest, Fault, FaultKind};

thread_local! {
    /// The context of the innermost call of [`scoped`].
    static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) };

    // These three are touched for each record, so they stand outside the `RefCell`.
    /// The record that has just announced itself to the codec, and has not been taken up yet.
    pub(crate) static ANNOUNCED: Cell<Option<&'static Descriptor>> = const { Cell::new(None) };
    /// Whether serde has buffered fields of the innermost record that is being read.
    pub(crate) static HAS_BUFFERED: Cell<bool> = const { Cell::new(false) };
    /// The JSON of the record that has just been read, if serde buffered any of its fields.
    pub(crate) static ENCODED_AGAIN: Cell<Option<String>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Context {
    /// Version faults that an untagged enum may have swallowed, by the record's text.
    swallowed: Vec<(Digest, Fault)>,
    /// The kind of the version fault that has just been turned into text.
    kind_of_text: Option<FaultKind>,
    buffered_strictness: Strictness,
    /// Whether a buffered record did not fit its type, as it might have with [`Strictness::Lenient`].
    had_misfit: bool,
}

/// Whether `16.0` may stand for an integer and `"7"` for a number as a key, as other writers have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Strictness {
    #[default]
    Exact,
    Lenient,
}

fn with<T>(use_it: impl FnOnce(&mut Context) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|context| context.as_mut().map(use_it))
}

/// Whether our codec is running on this thread.
pub(crate) fn is_running() -> bool {
    with(|_| ()).is_some()
}

/// Notes that a fault of `kind` is being turned into text. That is the only way in which it gets
/// through erased-serde or out of serde's buffering, and a version fault has to keep its kind.
pub(crate) fn note_text_of(kind: FaultKind) {
    if matches!(kind, FaultKind::TooNew | FaultKind::TooOld | FaultKind::Step) {
        with(|context| context.kind_of_text = Some(kind));
    }
}

/// The kind for the fault that is now being made from text, if one was noted.
pub(crate) fn take_kind_of_text() -> Option<FaultKind> {
    with(|context| context.kind_of_text.take())?
}

/// Runs one encode or decode, and fails it if a version fault was swallowed on the way.
#[inline]
pub(crate) fn scoped<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    let scope = Scope::enter(buffered_strictness());
    let result = work();
    scope.leave(result.as_ref().err()).0.map_or(result, Err)
}

/// Runs a whole load. An untagged enum picks the first variant that fits, so the records that serde
/// has buffered are read exactly, and leniently only if the text does not load without that.
pub(crate) fn load(work: &mut dyn FnMut() -> Result<(), Fault>) -> Result<(), Fault> {
    match run(Strictness::Exact, work) {
        (Err(_), Context { had_misfit: true, .. }) => run(Strictness::Lenient, work).0,
        (result, _) => result,
    }
}

/// Runs `read` on the text of a record that serde has buffered, and remembers a version fault.
pub(crate) fn buffered(
    json: &str,
    read: &mut dyn FnMut(Strictness) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let strictness = buffered_strictness();
    let (result, _) = run(strictness, &mut || read(strictness));
    with(|context| match &result {
        // A later variant of the enum has accepted the text, so an earlier one's fault is void.
        Ok(()) if !context.swallowed.is_empty() => {
            let accepted = Digest::of(json.as_bytes());
            context.swallowed.retain(|(digest, _)| *digest != accepted);
        }
        Ok(()) => {}
        Err(fault) if must_surface(fault, json) => {
            context.swallowed.push((Digest::of(json.as_bytes()), fault.clone()));
        }
        Err(_) => context.had_misfit = true,
    });
    result
}

fn buffered_strictness() -> Strictness {
    with(|context| context.buffered_strictness).unwrap_or_default()
}

/// Whether `fault` fails the load even if another variant of an untagged enum accepts `json`. Text
/// with no version tag may rightly belong to a variant that is not a record.
fn must_surface(fault: &Fault, json: &str) -> bool {
    match fault.kind() {
        FaultKind::TooNew => true,
        FaultKind::TooOld | FaultKind::Step => crate::stored_version(json).is_ok_and(|v| v > 1),
        _ => false,
    }
}

fn run(
    strictness: Strictness,
    work: &mut dyn FnMut() -> Result<(), Fault>,
) -> (Result<(), Fault>, Context) {
    let scope = Scope::enter(strictness);
    let result = work();
    let (swallowed, context) = scope.leave(result.as_ref().err());
    (swallowed.map_or(result, Err), context)
}

/// Holds the outer context, and puts it back even after a panic.
struct Scope(Option<Context>);

impl Scope {
    fn enter(buffered_strictness: Strictness) -> Self {
        Self(CURRENT.replace(Some(Context { buffered_strictness, ..Context::default() })))
    }

    /// Gives the swallowed fault, if any, that has to take the place of the work's result.
    fn leave(self, failure: Option<&Fault>) -> (Option<Fault>, Context) {
        let context = CURRENT.take().unwrap_or_default();
        let swallowed = context.swallowed.first().map(|(_, fault)| fault);
        // If the work failed with a fault of the same kind, that one is better: it has the whole path.
        let hidden = swallowed.filter(|it| failure.is_none_or(|outer| outer.kind() != it.kind()));
        (hidden.cloned(), context)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}
