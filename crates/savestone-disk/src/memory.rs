//! What a process remembers about one folder, whichever handle it is reached through.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

/// Values that last as long as the process uses one folder, such as the playthrough that is being
/// saved there. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Mutex<Vec<Arc<dyn Any + Send + Sync>>>>);

impl Memory {
    /// The one value of type `T`, which starts as its default.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut values = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        values.iter().find_map(|value| Arc::clone(value).downcast().ok()).unwrap_or_else(|| {
            let value = Arc::<T>::default();
            values.push(value.clone());
            value
        })
    }
}
