//! What `tracing` reports on this thread, as text.

use std::{
    cell::RefCell,
    io::{self, Write},
    sync::Once,
};

thread_local!(static LOGGED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

/// The lines logged since the last call. Call it once to begin.
pub fn take() -> Vec<String> {
    // A subscriber for each test would race with other tests over which call sites are enabled.
    static SUBSCRIBED: Once = Once::new();
    SUBSCRIBED.call_once(|| tracing_subscriber::fmt().with_ansi(false).with_writer(|| Log).init());
    String::from_utf8(LOGGED.take()).unwrap().lines().map(str::to_owned).collect()
}

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A task may log while its thread ends.
        _ = LOGGED.try_with(|logged| logged.borrow_mut().extend(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
