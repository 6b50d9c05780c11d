//! Long work on a thread of its own, while the calling thread stays awake for Ctrl-C.
//!
//! Python runs its signal handlers only on the main thread, and only when asked. So the caller waits without
//! the GIL, and wakes up often to ask, and to pass on what the work reports.

use std::process;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pyo3::prelude::*;
use serde::Serialize;
use slidecount::job::{Observer, Progress, Stop};
use slidecount::{Control, RunError};

use crate::errors::{Error, raised};

const TICK: Duration = Duration::from_millis(50);
/// As much as the main thread of the command has.
const STACK_BYTES: usize = 8 << 20;

/// How long an interrupted call waits for its work to stop.
const PATIENCE: Duration = Duration::from_millis(1500);

/// Interrupted threads that are still planning, or still writing a large checkpoint, each with the id of its
/// process. A forked process has its parent's list, but not the threads.
static STOPPING: Mutex<Vec<(u32, JoinHandle<()>)>> = Mutex::new(Vec::new());

/// Waits until all interrupted work has stopped, and so has unlocked its directory.
pub fn finish(python: Python) -> PyResult<()> {
    let is_running = |(process, thread): &(u32, JoinHandle<()>)| {
        *process == process::id() && !thread.is_finished()
    };
    while STOPPING.lock().iter().any(is_running) {
        python.detach(|| thread::sleep(TICK));
        python.check_signals()?;
    }
    Ok(())
}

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
    finish(python)?;
    let (own_stop, receiver) = (stop.clone(), Mutex::new(receiver));
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let observer = Box::new(Messenger(sender.clone()));
        let result = task(&mut Control { stop: own_stop, observer, ..Control::default() });
        let _ = sender
            .send(Message::Done(result.map(|it| serde_json::to_string(&it).unwrap_or_default())));
    })?;
    let exception = loop {
        let heard = match python.detach(|| receiver.lock().recv_timeout(TICK)) {
            Ok(Message::Done(result)) => return result.map_err(raised),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new_err("slidecount has a bug, and has printed where"));
            }
            Err(RecvTimeoutError::Timeout) => Ok(()),
            Ok(Message::Note(text)) => listener.call_method1("note", (text,)).map(drop),
            Ok(Message::Progress(step, fraction)) => {
                listener.call_method1("progress", (step, fraction)).map(drop)
            }
        };
        if let Err(exception) = heard.and_then(|()| python.check_signals()) {
            break exception;
        }
    };
    stop.request();
    let deadline = Instant::now() + PATIENCE;
    let wait = || receiver.lock().recv_timeout(deadline.saturating_duration_since(Instant::now()));
    python.detach(|| while matches!(wait(), Ok(Message::Note(_) | Message::Progress(..))) {});
    STOPPING.lock().push((process::id(), thread));
    Err(exception)
}
