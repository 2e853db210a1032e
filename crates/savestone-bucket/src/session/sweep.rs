//! Removing the blobs that nothing names: those of replaced files, and those of killed writers.
//!
//! One sweep condemns a blob and the next removes it, so readers in other processes have the time
//! between to finish. Condemning is a write of the index by a session that has held the lease since
//! before it listed the blobs. Any other session's blob in that list was therefore made under an
//! earlier lease, and can never be published.

use std::collections::BTreeSet;
use std::io;

use futures_util::future::try_join;
use uuid::Uuid;

use super::{Session, State};
use crate::index::Index;

/// The least time between two sweeps.
const GRACE_MS: u64 = 10 * 60 * 1000;

impl Session {
    pub(super) async fn sweep_if_due(&self, holding: Uuid) -> io::Result<()> {
        let Ok(_only_one) = self.sweeping.try_lock() else { return Ok(()) };
        let (objects, before) = (&self.settings.objects, self.state.lock().index.clone());
        let due_at_ms = before.swept_at_ms.saturating_add(GRACE_MS);
        if self.state.lock().store_time_at_least_ms() < due_at_ms {
            return Ok(());
        }
        let (now_ms, listed) = try_join(objects.now_ms(), objects.list_blobs()).await?;
        self.state.lock().set_store_time(now_ms);
        if now_ms < due_at_ms {
            return Ok(());
        }
        let (doomed, others): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|(id, _)| before.condemned.contains(id));
        let condemn = |index: &mut Index, state: &State| {
            state.check_holding(holding)?;
            let needed: BTreeSet<_> = index.blobs().chain(state.blobs_in_use()).collect();
            index.condemned =
                others.iter().map(|it| it.0).filter(|it| !needed.contains(it)).collect();
            index.swept_at_ms = now_ms;
            Ok(())
        };
        self.write_index(&mut *self.index_requests.lock().await, condemn).await?;
        objects.remove_blobs(doomed.into_iter().map(|(_, path)| path).collect()).await;
        Ok(())
    }
}

impl State {
    /// The blobs that this session has open, or is about to name.
    fn blobs_in_use(&self) -> impl Iterator<Item = Uuid> {
        let open = self.open_blobs.iter().filter(|(_, it)| it.strong_count() > 0).map(|it| *it.0);
        open.chain(self.changes.values().flatten().filter_map(|content| content.blob_id()))
    }
}
