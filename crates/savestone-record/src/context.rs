//! What one encode or decode has to know across serde's adapters, which pass no state along.

use std::cell::RefCell;

use crate::{Digest, Fault, FaultKind};

thread_local! {
    /// The context of the innermost call of [`scoped`].
    static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Context {
    /// Version faults that an untagged enum may have swallowed, by the record's text.
    swallowed: Vec<(Digest, Fault)>,
    /// The latest version fault, which reaches the caller as mere text from behind a trait object.
    raised: Option<Fault>,
    buffered_spelling: Spelling,
    /// Whether a buffered record did not fit its type, as it might have with [`Spelling::Lenient`].
    had_misfit: bool,
}

/// Whether `16.0` may stand for an integer and `"7"` for a number as a key, as other writers have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Spelling {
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

/// Notes a fault of versions or steps, so that it keeps its kind wherever it passes.
#[cold]
pub(crate) fn raise(fault: Fault) -> Fault {
    with(|context| context.raised = Some(fault.clone()));
    fault
}

/// Runs one encode or decode, and fails it if a version fault was swallowed on the way.
pub(crate) fn scoped<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    run(with(|outer| outer.buffered_spelling).unwrap_or_default(), work).0
}

/// Runs a whole load. An untagged enum picks the first variant that fits, so the records that serde
/// has buffered are read exactly, and leniently only if the text does not load without that.
pub(crate) fn load<T>(work: impl Fn() -> Result<T, Fault>) -> Result<T, Fault> {
    match run(Spelling::Exact, &work) {
        (Err(_), Context { had_misfit: true, .. }) => run(Spelling::Lenient, work).0,
        (result, _) => result,
    }
}

/// Runs `read` on the text of a record that serde has buffered, and remembers a version fault.
pub(crate) fn buffered<T>(
    json: &str,
    read: impl FnOnce(Spelling) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let spelling = with(|context| context.buffered_spelling).unwrap_or_default();
    let (result, _) = run(spelling, || read(spelling));
    with(|context| match &result {
        // The text was another variant's record, so the earlier variant's fault means nothing.
        Ok(_) if !context.swallowed.is_empty() => {
            let accepted = Digest::of(json.as_bytes());
            context.swallowed.retain(|(digest, _)| *digest != accepted);
        }
        Ok(_) => {}
        Err(fault) if must_surface(fault, json) => {
            context.swallowed.push((Digest::of(json.as_bytes()), fault.clone()));
        }
        Err(_) => context.had_misfit = true,
    });
    result
}

/// Text without a tag may be meant for another variant that is no record at all.
fn must_surface(fault: &Fault, json: &str) -> bool {
    match fault.kind() {
        FaultKind::TooNew => true,
        FaultKind::TooOld | FaultKind::Step => crate::stored_version(json).is_ok_and(|v| v > 1),
        _ => false,
    }
}

fn run<T>(
    buffered_spelling: Spelling,
    work: impl FnOnce() -> Result<T, Fault>,
) -> (Result<T, Fault>, Context) {
    struct Restore(Option<Context>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _outer =
        Restore(CURRENT.replace(Some(Context { buffered_spelling, ..Context::default() })));
    let result = work();
    let context = CURRENT.take().unwrap_or_default();
    let swallowed = context.swallowed.first().map(|(_, fault)| fault);
    let result = match (result, swallowed.or(context.raised.as_ref())) {
        // erased-serde turns an error into text, so only the text shows that this is the same one.
        (Err(outer), Some(inner)) if outer.message().contains(inner.message()) => {
            let message = outer.message().to_owned();
            Err(outer.reworded(inner.kind(), message))
        }
        (result, _) => swallowed.cloned().map_or(result, Err),
    };
    (result, context)
}
