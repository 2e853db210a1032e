//! Handing a file to the player, and taking one from them.

use js_sys::{Array, Uint8Array};
use savestone_slots::{Error, ExportedFile};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, File, HtmlAnchorElement, HtmlInputElement, Url, Window};

use super::js;

/// No event tells when the browser has read a download, which may wait for the player to confirm
/// it.
const DOWNLOAD_KEPT_MS: i32 = 5 * 60 * 1000;

/// Has the browser download `file`, which comes from `export_file`. Call it for a click or a key.
///
/// # Errors
/// [`Error::Unwritable`] where there is no page, as in a worker.
pub fn download(file: &ExportedFile) -> Result<(), Error> {
    start_download(file).map_err(|thrown| Error::unwritable(js::error(thrown)))
}

/// Lets the player choose a file, to be given to `import_file`, and gives `None` if they cancel. A
/// browser shows the dialog only just after a click or a key.
///
/// # Errors
/// [`Error::Limit`] if the file is larger than `max_bytes`, before any of it is read.
/// [`Error::Unreadable`] if it cannot be read, or the browser refuses to show the dialog.
pub async fn upload(max_bytes: u32) -> Result<Option<ExportedFile>, Error> {
    let unreadable = |thrown| Error::unreadable(js::error(thrown));
    let Some(file) = choose_file().await.map_err(unreadable)? else { return Ok(None) };
    if file.size() > max_bytes.into() {
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "it is a length"
        )]
        let found = file.size() as u64;
        return Err(Error::Limit { name: "max_bytes", limit: max_bytes.into(), found });
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(unreadable)?;
    Ok(Some(ExportedFile { name: file.name(), bytes: Uint8Array::new(&buffer).to_vec() }))
}

fn start_download(file: &ExportedFile) -> Result<(), JsValue> {
    let (link, options) = (element::<HtmlAnchorElement>("a")?, BlobPropertyBag::new());
    // With no type, a browser guesses one and may add its extension to the name.
    options.set_type("application/octet-stream");
    let parts = Array::of1(&Uint8Array::from(&file.bytes[..]));
    let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    link.set_href(&url);
    link.set_download(&file.name);
    link.click();
    let free = Closure::once_into_js(move || Url::revoke_object_url(&url));
    window()?
        .set_timeout_with_callback_and_timeout_and_arguments_0(
            free.unchecked_ref(),
            DOWNLOAD_KEPT_MS,
        )
        .map(drop)
}

async fn choose_file() -> Result<Option<File>, JsValue> {
    let input = element::<HtmlInputElement>("input")?;
    input.set_type("file");
    let end = js::event(|handler| {
        input.set_onchange(handler);
        input.set_oncancel(handler);
    });
    // A `click` that the browser ignores would never end, whereas this throws.
    input.show_picker()?;
    end.await?;
    Ok(input.files().and_then(|files| files.get(0)))
}

fn element<T: JsCast>(tag: &str) -> Result<T, JsValue> {
    Ok(window()?.document().ok_or_else(no_page)?.create_element(tag)?.unchecked_into())
}

fn window() -> Result<Window, JsValue> {
    web_sys::window().ok_or_else(no_page)
}

fn no_page() -> JsValue {
    JsError::new("this needs a page, and a worker has none").into()
}
