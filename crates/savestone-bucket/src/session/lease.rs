//! The lease: one for the whole prefix, held for as long as this session has any lock.
//!
//! Time only decides when another session may take over. What keeps a stalled one from committing
//! is that taking over changes the index, so that the stalled one's conditional write fails.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Weak};

use futures_util::future::try_join;
use savestone_disk::Refusal;
use uuid::Uuid;

use super::{Session, State, milliseconds};
use crate::index::{Index, Lease};
use crate::runtime;

/// The lease is renewed this often within its duration, so that it outlasts one renewal that fails.
const RENEWALS_PER_LEASE: u32 = 3;

/// This session's hold on the lease.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tenure {
    #[default]
    Free,
    /// The id tells this holding from the session's earlier and later ones.
    Held(Uuid),
    /// Another session has taken over. Every change is refused until all locks have been dropped.
    Lost,
}

impl Session {
    pub(crate) fn lock(self: &Arc<Self>, name: &str) -> io::Result<()> {
        let take = |state: &mut State| {
            state.locks.insert(name.to_owned()).then_some(()).ok_or_else(locked)
        };
        self.change(take)
    }

    pub(crate) fn unlock(self: &Arc<Self>, name: &str) {
        let _turn = self.turn.lock();
        self.state.lock().locks.remove(name);
        // If this fails, the lease lapses, and what was not synced is lost as in a power cut.
        self.release_if_unused().ok();
    }

    /// Runs `work` under the lease. With no lock held, the lease is taken just for it, and its
    /// changes are stored before this returns.
    pub(super) fn leasing(
        self: &Arc<Self>,
        work: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        if self.settings.is_read_only {
            return Err(io::Error::new(
                ErrorKind::ReadOnlyFilesystem,
                "the bucket is open read-only",
            ));
        }
        let _turn = self.turn.lock();
        if self.state.lock().tenure == Tenure::Free {
            runtime::wait(self.clone().acquire())?;
        }
        work().and(self.release_if_unused())
    }

    pub(super) fn check_lease(&self, index: &Index) -> io::Result<()> {
        if index.is_leased_to(self.id) { Ok(()) } else { Err(Refusal::LockLost.into()) }
    }

    async fn acquire(self: Arc<Self>) -> io::Result<()> {
        let mut writes = self.index_requests.lock().await;
        if self.state.lock().was_last_seen_free() {
            // The lease is most likely still free, so trying to take it at once saves a round trip.
            match self.take(&mut writes, None).await {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                taken => return taken,
            }
        }
        let lapsed = self.lapsed_index().await?;
        self.take(&mut writes, lapsed.as_deref()).await
    }

    /// Takes the lease if it is free, or if the stored index is still `lapsed`.
    async fn take(self: &Arc<Self>, writes: &mut u64, lapsed: Option<&Index>) -> io::Result<()> {
        let lease = Lease { session: self.id, duration_ms: milliseconds(self.settings.lease) };
        let take = |index: &mut Index, state: &State| {
            let is_anothers = index.lease.is_some() && !index.is_leased_to(self.id);
            if is_anothers && lapsed != Some(index) {
                return Err(locked());
            }
            if state.version.is_none() {
                index.identity = Uuid::new_v4();
            }
            index.lease = Some(lease);
            Ok(())
        };
        self.write_index(writes, take).await?;
        let (mut state, holding) = (self.state.lock(), Uuid::new_v4());
        if !state.index.is_leased_to(self.id) {
            return Err(locked());
        }
        state.tenure = Tenure::Held(holding);
        runtime::spawn(keep(Arc::downgrade(self), holding));
        Ok(())
    }

    /// The stored index, if it holds the lease of another session and that has lapsed.
    async fn lapsed_index(&self) -> io::Result<Option<Arc<Index>>> {
        let objects = &self.settings.objects;
        let has_checked_the_store = self.state.lock().has_checked_the_store;
        let written_at_ms = if has_checked_the_store {
            self.fetch_index().await?
        } else {
            try_join(self.fetch_index(), objects.check_conditional_writes()).await?.0
        };
        self.state.lock().has_checked_the_store = true;
        let index = self.state.lock().index.clone();
        let Some(lease) = index.lease.filter(|it| it.session != self.id) else { return Ok(None) };
        let age_ms = objects.now_ms().await?.saturating_sub(written_at_ms);
        Ok((age_ms > lease.duration_ms).then_some(index))
    }

    /// The caller holds `turn`.
    fn release_if_unused(self: &Arc<Self>) -> io::Result<()> {
        let tenure = {
            let state = self.state.lock();
            if state.needs_the_lease() {
                return Ok(());
            }
            state.tenure
        };
        let (this, mut released) = (self.clone(), Ok(()));
        if let Tenure::Held(holding) = tenure {
            released = runtime::wait(async move {
                this.sweep_if_due(holding).await.ok();
                this.store_changes(|index| index.lease = None).await
            });
        }
        self.state.lock().end_tenure(Tenure::Free);
        released
    }

    async fn renew(&self, holding: Uuid) -> io::Result<()> {
        let mut writes = self.index_requests.lock().await;
        self.write_index(&mut writes, |_, state| state.check_holding(holding)).await
    }
}

/// Renews the lease and sweeps, for as long as `holding` lasts.
async fn keep(session: Weak<Session>, holding: Uuid) {
    let current = || session.upgrade().filter(|it| it.state.lock().check_holding(holding).is_ok());
    let Some(period) = current().map(|it| it.settings.lease / RENEWALS_PER_LEASE) else { return };
    let mut pause = period;
    loop {
        tokio::time::sleep(pause).await;
        let Some(session) = current() else { return };
        // Each commit renews the lease too, so a busy world never waits behind a renewal.
        let silent_for = session.state.lock().written_at.map_or(period, |it| it.elapsed());
        pause = period.saturating_sub(silent_for);
        if pause.is_zero() {
            session.renew(holding).await.ok();
            pause = period;
        }
        // A long sweep must not hold up the next renewal.
        runtime::spawn(async move { drop(session.sweep_if_due(holding).await) });
    }
}

impl State {
    pub(super) fn check_holding(&self, holding: Uuid) -> io::Result<()> {
        if self.tenure == Tenure::Held(holding) { Ok(()) } else { Err(Refusal::LockLost.into()) }
    }

    /// Changes do not outlast their lease, since the next holder may sweep their blobs away.
    pub(super) fn end_tenure(&mut self, next: Tenure) {
        self.tenure = next;
        self.forget_changes();
    }

    fn was_last_seen_free(&self) -> bool {
        self.has_checked_the_store && self.version.is_some() && self.index.lease.is_none()
    }

    /// Whether the lease has to be kept. It is also kept while a file is staged, since that is
    /// about to be renamed, and taking the lease again would cost round trips.
    fn needs_the_lease(&self) -> bool {
        let is_staged = |(name, content): (&String, &Option<_>)| {
            content.is_some() && savestone_disk::is_temporary(name)
        };
        !self.locks.is_empty() || self.changes.iter().any(is_staged)
    }
}

pub(super) fn locked() -> io::Error {
    io::Error::new(ErrorKind::WouldBlock, "another writer holds these saves")
}
