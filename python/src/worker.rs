//! Long work on a thread of its own, while the calling thread stays awake for Ctrl-C.
//!
//! Python runs its signal handlers only on the main thread, and only when asked. So the caller waits without
//! the GIL, and wakes up often to ask, and to pass on what the work reports.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::prelude::*;
use serde::Serialize;
use slidecount::job::{Observer, Progress, Stop};
use slidecount::{Control, RunError};

use crate::errors::{Error, raised};

const TICK: Duration = Duration::from_millis(50);
/// As much as the main thread of the command has.
const STACK_BYTES: usize = 8 << 20;

/// Interrupted threads that had nothing to save. Each ends once its planning has, and may touch its run's
/// directory until then.
static ABANDONED: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

enum Message {
    Note(String),
    Progress(String, f64),
    Done(Result<String, RunError>),
}

struct Messenger(Sender<Message>);

impl Observer for Messenger {
    fn progress(&mut self, progress: &Progress) {
        let _ = self.0.send(Message::Progress(progress.step.into(), progress.layer_fraction));
    }

    fn note(&mut self, text: &str) {
        let _ = self.0.send(Message::Note(text.into()));
    }
}

/// The result of `task` as JSON. The `listener` is a `Listener` of `_progress.py`.
pub fn work<T: Serialize>(
    listener: &Bound<PyAny>,
    task: impl FnOnce(&mut Control) -> Result<T, RunError> + Send + 'static,
) -> PyResult<String> {
    let (python, stop, (sender, receiver)) = (listener.py(), Stop::new(), mpsc::channel());
    let (own_stop, receiver, earlier) =
        (stop.clone(), Mutex::new(receiver), std::mem::take(&mut *ABANDONED.lock()));
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        earlier.into_iter().for_each(|thread| drop(thread.join()));
        let observer = Box::new(Messenger(sender.clone()));
        let result = task(&mut Control { stop: own_stop, observer, ..Control::default() });
        let _ = sender
            .send(Message::Done(result.map(|it| serde_json::to_string(&it).unwrap_or_default())));
    })?;
    let mut exception = None;
    loop {
        let heard = match python.detach(|| receiver.lock().recv_timeout(TICK)) {
            Ok(Message::Done(result)) => {
                return exception.map_or_else(|| result.map_err(raised), Err);
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err("slidecount has a bug, and has printed where"));
            }
            Err(RecvTimeoutError::Timeout) => Ok(()),
            Ok(Message::Note(text)) => listener.call_method1("note", (text,)).map(drop),
            Ok(Message::Progress(step, fraction)) => {
                listener.call_method1("progress", (step, fraction)).map(drop)
            }
        };
        if let Err(error) = heard.and_then(|()| python.check_signals()) {
            stop.request();
            if !stop.has_work_begun() {
                ABANDONED.lock().push(thread);
                return Err(error);
            }
            exception.get_or_insert(error);
        }
    }
}
