//! The background worker, apart from any store.

use std::fmt;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use savestone_store::{Error, Worker};

/// A failure that counts how often it is shown.
struct Counted(Arc<AtomicUsize>);

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fetch_add(1, Ordering::Relaxed);
        f.write_str("a test's failure")
    }
}

impl From<Error> for Counted {
    fn from(_: Error) -> Self {
        Self(Arc::default())
    }
}

#[test]
fn a_failure_that_nobody_saw_is_printed_whether_the_worker_or_the_handle_goes_first() {
    let shown = Arc::new(AtomicUsize::new(0));
    let worker = Worker::default();
    let [first, last] = [(); 2].map(|()| {
        let failure = Counted(shown.clone());
        worker.submit(|| Err::<(), _>(failure))
    });
    drop((first, worker, last));
    assert_eq!(shown.load(Ordering::Relaxed), 2);
}

#[test]
fn a_result_is_given_once() {
    let worker: Worker = Worker::default();
    let mut pending = worker.submit(|| Ok(7));
    worker.wait();
    assert_eq!([(); 2].map(|()| pending.poll().map(Result::unwrap)), [Some(7), None]);
}

#[test]
fn a_panic_with_any_payload_becomes_an_error() {
    let worker: Worker = Worker::default();
    let number = 7;
    let messages = [
        worker.submit::<()>(|| panic!("plain")),
        worker.submit(move || panic!("formatted {number}")),
        worker.submit(move || std::panic::panic_any(number)),
    ]
    .map(|pending| pending.wait().unwrap_err().to_string());
    let expected = ["plain", "formatted 7", "no message"];
    assert_eq!(messages, expected.map(|it| format!("the background work panicked: {it}")));
}

#[test]
fn a_handle_is_a_future_that_wakes_its_task() {
    struct Task(mpsc::Sender<()>);
    impl Wake for Task {
        fn wake(self: Arc<Self>) {
            self.0.send(()).unwrap();
        }
    }

    let (worker, (go, gate), (wake, woken)) =
        (<Worker>::default(), mpsc::channel(), mpsc::channel());
    let mut pending = worker.submit(move || Ok(gate.recv().unwrap()));
    let waker = Waker::from(Arc::new(Task(wake)));
    let mut poll = || Future::poll(Pin::new(&mut pending), &mut Context::from_waker(&waker));
    assert!(poll().is_pending());
    go.send(7).unwrap();
    worker.wait();
    woken.try_recv().unwrap();
    assert!(matches!(poll(), Poll::Ready(Ok(7))));
}
