//! The lock between tabs. It is a Web Lock, which the browser frees however the page ends.

use std::io::{self, ErrorKind};

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::AbortSignal;

use super::js;

/// After a reload, the old page may let go a moment after the new one has started.
const PATIENCE_MS: u32 = 1000;

// `web-sys` has these only behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"], js_name = request)]
    fn request_lock(name: &str, options: &Object, holder: &JsValue) -> Result<Promise, JsValue>;
}

/// Held until it is dropped.
pub(super) struct TabLock {
    release: Function,
}

impl TabLock {
    /// `None` if another tab has it.
    pub(super) async fn take(name: &str) -> io::Result<Option<Self>> {
        if Reflect::get(&js_sys::global(), &"isSecureContext".into()).is_ok_and(|it| it == false) {
            let cause = "a browser locks saves only for a page on HTTPS or on localhost";
            return Err(io::Error::new(ErrorKind::Unsupported, cause));
        }
        let patiently = js::option("signal", AbortSignal::timeout_with_u32(PATIENCE_MS));
        match Self::request(name, &patiently).await {
            Ok(lock) => Ok(lock),
            // On a busy machine the time can run out although the lock is free.
            Err(_) => {
                Self::request(name, &js::option("ifAvailable", true)).await.map_err(js::error)
            }
        }
    }

    async fn request(name: &str, options: &Object) -> Result<Option<Self>, JsValue> {
        let ((answered, answer), (released, release)) = (js::deferred(), js::deferred());
        let lock = Self { release };
        // The browser calls this with the lock or with `null`, and frees the lock when `released`
        // ends.
        let holder = Closure::once_into_js(move |granted: JsValue| {
            answer.call1(&JsValue::NULL, &granted).ok();
            released
        });
        let request = request_lock(name, options, &holder)?;
        let granted = JsFuture::from(Promise::race(&Array::of2(&answered, &request))).await?;
        Ok(granted.is_truthy().then_some(lock))
    }
}

impl Drop for TabLock {
    fn drop(&mut self) {
        self.release.call0(&JsValue::NULL).ok();
    }
}
