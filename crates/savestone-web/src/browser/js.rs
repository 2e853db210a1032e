//! JavaScript's callbacks, options and exceptions, in Rust's terms.

use std::io::{self, ErrorKind};

use js_sys::{Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// A promise, and the function that resolves it with its argument.
pub(super) fn deferred() -> (Promise, Function) {
    let mut resolver = JsValue::UNDEFINED.unchecked_into();
    let promise = Promise::new(&mut |resolve, _| resolver = resolve);
    (promise, resolver)
}

/// Ends when the handler that `listen` is given is first called, even before this is polled.
pub(super) fn event(listen: impl FnOnce(Option<&Function>)) -> JsFuture {
    let (promise, handler) = deferred();
    listen(Some(&handler));
    promise.into()
}

/// The object `{ key: value }`.
pub(super) fn option(key: &str, value: impl Into<JsValue>) -> Object {
    let options = Object::new();
    Reflect::set(&options, &key.into(), &value.into()).ok();
    options
}

/// The text in the property `key` of `object`, or nothing.
pub(super) fn text(object: &JsValue, key: &str) -> String {
    Reflect::get(object, &key.into()).ok().and_then(|it| it.as_string()).unwrap_or_default()
}

pub(super) fn error(thrown: JsValue) -> io::Error {
    let (kind, meaning) = match text(&thrown, "name").as_str() {
        "QuotaExceededError" => (ErrorKind::StorageFull, "the browser's storage is full"),
        "SecurityError" => {
            (ErrorKind::PermissionDenied, "the browser denies this page its storage")
        }
        "InvalidStateError" => {
            (ErrorKind::NotConnected, "the browser has closed its storage: reload the page")
        }
        name => return io::Error::other(format!("{name}: {}", text(&thrown, "message"))),
    };
    io::Error::new(kind, meaning)
}
