//! Standard output and standard error. Unlike `println!`, nothing here panics when a pipe closes.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Standard output was closed by its reader, as `head` does. That is no failure.
#[derive(Debug)]
struct ReaderLeft;

impl Display for ReaderLeft {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("standard output was closed")
    }
}

impl std::error::Error for ReaderLeft {}

/// Writes a command's results to standard output.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ReaderLeft.into(),
        _ => anyhow::Error::new(error).context("cannot write to standard output"),
    })
}

pub fn print_json(value: &serde_json::Value) -> anyhow::Result<()> {
    print(|out| writeln!(out, "{value:#}"))
}

pub fn reader_left(error: &anyhow::Error) -> bool {
    error.is::<ReaderLeft>()
}

pub fn note(note: impl Display) {
    let _ = writeln!(io::stderr(), "{note}");
}

pub fn warn(warning: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {warning}");
}

pub fn warn_about(file: &Path, warnings: &[String]) {
    warnings.iter().for_each(|warning| warn(format_args!("{}: {warning}", file.display())));
}

pub fn fail(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "error: {error:#}");
}
