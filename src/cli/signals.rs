//! Turning signals into a request to stop, or into an error.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::{mem, ptr};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGXFSZ};
use signal_hook::flag::register;
use signal_hook::low_level;

use super::{Exit, Failure, Result};
use crate::job::Stop;

/// Signals come to the whole process, so the process has one stop.
pub static STOP: LazyLock<Stop> = LazyLock::new(Stop::new);
/// Whether the command has its exit code.
static HAS_OUTCOME: AtomicBool = AtomicBool::new(false);

/// A stop that SIGINT, SIGTERM and SIGHUP request, and whose time slice SIGUSR1 ends. From now on
/// these signals no longer kill the process.
pub fn stop_on_signals() -> Result<Stop> {
    let interrupts = interrupts().map(|signal| (signal, STOP.flag()));
    for (signal, flag) in interrupts.chain([(SIGUSR1, STOP.time_slice_flag())]) {
        register(signal, flag).map_err(unhandled(signal))?;
    }
    Ok(STOP.clone())
}

/// Makes an interrupt end the process at once, as [`Exit::Stopped`], until work begins. So reading
/// and planning need never check the stop. SIGUSR1 does so too in a command with no time slices.
pub fn exit_on_early_signals(has_time_slices: bool) -> Result<()> {
    const MESSAGE: &str = "slidecount: stopped before there was any work to save\n";
    let stop = stop_on_signals()?;
    for signal in interrupts().chain((!has_time_slices).then_some(SIGUSR1)) {
        let stop = stop.clone();
        let exit_if_early = move || {
            if !stop.has_work_begun() && !HAS_OUTCOME.load(Relaxed) {
                // SAFETY: the pointer and the length are those of a constant.
                unsafe { libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len()) };
                low_level::exit(Exit::Stopped as i32);
            }
        };
        // SAFETY: an atomic load, `write` and `_exit` are all allowed in a signal handler.
        unsafe { low_level::register(signal, exit_if_early) }.map_err(unhandled(signal))?;
    }
    Ok(())
}

/// Keeps a signal from replacing the command's message and exit code. A launcher sends one to the
/// ranks that are slower to exit.
pub fn keep_outcome() {
    HAS_OUTCOME.store(true, Relaxed);
}

fn interrupts() -> impl Iterator<Item = libc::c_int> {
    // `nohup` has asked for the run to outlive its terminal.
    [SIGINT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP))
}

fn unhandled(signal: libc::c_int) -> impl Fn(std::io::Error) -> Failure {
    move |error| Failure::new(Exit::Failed, format!("cannot handle signal {signal}: {error}"))
}

/// Makes a write past `ulimit -f` fail with an error, where SIGXFSZ would end the process.
pub fn survive_file_size_limit() {
    let _ = register(SIGXFSZ, Arc::default());
}

fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
