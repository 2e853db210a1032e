//! One game's IndexedDB database.

use std::io;

use js_sys::{Array, Object, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{IdbDatabase, IdbObjectStore, IdbOpenDbRequest, IdbRequest, IdbTransaction};

use super::js;
use crate::mirror::{Contents, Files, Transaction};

const VERSION: u32 = 1;
/// Each file's name, with the key of its contents.
const NAMES: &str = "names";
/// A `Uint8Array` for each key, which is a number in decimal digits.
const CONTENTS: &str = "contents";
/// Holds only the identity.
const ABOUT: &str = "about";
const IDENTITY: &str = "identity";

// `web-sys` reaches the first two only through a window, and lacks the others' present form.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = indexedDB, js_name = open)]
    fn open_database(name: &str, version: u32) -> Result<IdbOpenDbRequest, JsValue>;
    #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
    fn random_uuid() -> JsValue;

    #[wasm_bindgen(extends = IdbDatabase)]
    type Connection;
    #[wasm_bindgen(catch, method)]
    fn transaction(
        this: &Connection,
        stores: &Array,
        mode: &str,
        options: &Object,
    ) -> Result<OpenTransaction, JsValue>;

    #[wasm_bindgen(extends = IdbTransaction)]
    type OpenTransaction;
    #[wasm_bindgen(catch, method)]
    fn commit(this: &OpenTransaction) -> Result<(), JsValue>;
}

pub(super) struct Database(Connection);

impl Database {
    pub(super) async fn open(name: &str) -> io::Result<Self> {
        let request = open_database(name, VERSION).map_err(js::error)?;
        let upgrading = request.clone();
        let create = Closure::<dyn Fn() -> Result<(), JsValue>>::new(move || {
            let database: IdbDatabase = upgrading.result()?.unchecked_into();
            database.create_object_store(NAMES)?;
            database.create_object_store(CONTENTS)?;
            let about = database.create_object_store(ABOUT)?;
            about.put_with_key(&random_uuid(), &IDENTITY.into()).map(drop)
        });
        request.set_onupgradeneeded(Some(create.as_ref().unchecked_ref()));
        let database: IdbDatabase =
            result_of(request.into()).await.map_err(js::error)?.unchecked_into();
        // Whoever deletes the database would otherwise wait until this page has closed.
        let closing = database.clone();
        let close = Closure::once_into_js(move || closing.close());
        database.set_onversionchange(Some(close.unchecked_ref()));
        Ok(Self(database.unchecked_into()))
    }

    /// Every file, and the identity of this copy of the saves.
    pub(super) async fn read(&self) -> io::Result<(Files, String)> {
        self.read_all().await.map_err(js::error)
    }

    /// Ends once the system has all of `changes` on its disk, or none.
    pub(super) async fn commit(&self, changes: &Transaction) -> io::Result<()> {
        let (stores, strict) =
            (Array::of2(&NAMES.into(), &CONTENTS.into()), js::option("durability", "strict"));
        let transaction = self.0.transaction(&stores, "readwrite", &strict).map_err(js::error)?;
        let end = js::event(|handler| {
            transaction.set_oncomplete(handler);
            transaction.set_onabort(handler);
        });
        // Without `commit` the browser would wait for the page, which may be closing.
        if let Err(thrown) = request(&transaction, changes).and_then(|()| transaction.commit()) {
            transaction.abort().ok();
            return Err(js::error(thrown));
        }
        match (js::text(&end.await.map_err(js::error)?, "type").as_str(), transaction.error()) {
            ("complete", _) => Ok(()),
            (_, Some(error)) => Err(js::error(error.into())),
            (_, None) => Err(io::Error::other("the browser has aborted the transaction")),
        }
    }

    async fn read_all(&self) -> Result<(Files, String), JsValue> {
        let identity = result_of(self.reading(ABOUT)?.get(&IDENTITY.into())?);
        let names = self.reading(NAMES)?;
        let (names, keys) = (result_of(names.get_all_keys()?), result_of(names.get_all()?));
        let (names, keys) = (Array::from(&names.await?), Array::from(&keys.await?));
        // A failed read aborts its transaction, so each has its own.
        let reads = keys.iter().map(|key| Ok(result_of(self.reading(CONTENTS)?.get(&key)?)));
        let reads = reads.collect::<Result<Vec<_>, JsValue>>()?;

        let mut files = Files::new();
        for ((name, key), read) in names.iter().zip(keys.iter()).zip(reads) {
            let bytes = match read.await {
                Ok(value) => value.dyn_ref().map(Uint8Array::to_vec),
                // This is how a browser says that the value is lost for good.
                Err(thrown) if js::text(&thrown, "name") == "NotReadableError" => None,
                Err(thrown) => return Err(thrown),
            };
            let id = key.as_string().and_then(|digits| digits.parse().ok());
            if let Some((name, id)) = name.as_string().zip(id) {
                // A file without its contents is a damaged one, and its backup stands in for it.
                files.insert(name, Contents::new(id, bytes.unwrap_or_default()));
            }
        }
        Ok((files, identity.await?.as_string().unwrap_or_default()))
    }

    fn reading(&self, store: &str) -> Result<IdbObjectStore, JsValue> {
        self.0.transaction_with_str(store)?.object_store(store)
    }
}

fn request(transaction: &IdbTransaction, changes: &Transaction) -> Result<(), JsValue> {
    let (names, contents) = (transaction.object_store(NAMES)?, transaction.object_store(CONTENTS)?);
    let key = |id: u64| JsValue::from(id.to_string());
    for name in &changes.removed_names {
        names.delete(&name.into())?;
    }
    for &id in &changes.removed_contents {
        contents.delete(&key(id))?;
    }
    for new in &changes.contents {
        contents.put_with_key(&Uint8Array::from(&new.bytes[..]), &key(new.id))?;
    }
    for (name, id) in &changes.names {
        names.put_with_key(&key(*id), &name.into())?;
    }
    Ok(())
}

/// Listens from now on, so that many requests can be made before the first is awaited.
fn result_of(request: IdbRequest) -> impl Future<Output = Result<JsValue, JsValue>> {
    let end = js::event(|handler| {
        request.set_onsuccess(handler);
        request.set_onerror(handler);
    });
    async move {
        end.await?;
        request.error()?.map_or_else(|| request.result(), |error| Err(error.into()))
    }
}
