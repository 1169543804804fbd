//! What the command prints. Names come from files, and must not steer the terminal.

use serde_json::Value;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::{Duration, Instant};
use tumble::internal::{is_control_code, printable};
use tumble::{Progress, SimulationBuilder};

/// Prints to standard error. It is no fault if nobody reads that.
pub fn tell(label: &str, message: impl Display) {
    let lines = Vec::from_iter(message.to_string().split('\n').map(printable));
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}

/// JSON's own escapes end at U+001F, and terminals obey some codes above that.
pub fn json_line(value: &Value) -> String {
    let escaped = |own| if is_control_code(own) { format!("\\u{:04x}", u32::from(own)) } else { String::from(own) };
    value.to_string().chars().map(escaped).collect()
}

/// A stream whose reader may have seen enough, as with `| head`. The rest is then dropped, and the command goes on to
/// finish its files.
pub struct Pipe<W> {
    out: W,
    is_closed: bool,
}

impl<W: Write> Pipe<W> {
    pub fn new(out: W) -> Self {
        Self { out, is_closed: false }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn while_open(&mut self, act: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        match if self.is_closed { Ok(()) } else { act(&mut self.out) } {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.while_open(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.while_open(W::flush)
    }
}

/// Has a build show a person at a terminal how far it has come, once it has taken a second.
pub fn with_progress(builder: SimulationBuilder) -> SimulationBuilder {
    let started = Instant::now();
    let show = move |Progress { done, total, .. }| {
        if started.elapsed() > Duration::from_secs(1) {
            let line = if done < total { format!("compiling kernels: {done} of {total}") } else { String::new() };
            let _ = write!(io::stderr(), "\r{line:40}\r");
        }
    };
    if io::stderr().is_terminal() { builder.on_progress(show) } else { builder }
}
