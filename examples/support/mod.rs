//! What the examples share: plots, output files and error reporting.

// Each example uses its own part of this module.
#![allow(dead_code, unused_macros)]
#![macro_use]

/// The standard macro, but with no panic once the reader has gone, as after `| head`.
macro_rules! println {
    () => {
        $crate::support::print_line(std::io::stdout(), format_args!(""))
    };
    ($($text:tt)*) => {
        $crate::support::print_line(std::io::stdout(), format_args!($($text)*))
    };
}

/// The same for the standard error.
macro_rules! eprintln {
    ($($text:tt)*) => {
        $crate::support::print_line(std::io::stderr(), format_args!($($text)*))
    };
}

pub mod heat;
pub mod plot;

use std::error::Error;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Standard gravity, in m/s².
pub const GRAVITY: f64 = 9.81;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Turns an example's outcome into an exit code, with the error in plain words.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Prints a line. A closed pipe is no error, so that the example still writes its files.
pub fn print_line(mut stream: impl Write, text: std::fmt::Arguments<'_>) {
    if let Err(error) = writeln!(stream, "{text}")
        && error.kind() != ErrorKind::BrokenPipe
    {
        writeln!(std::io::stderr(), "error: cannot print: {error}").ok();
        std::process::exit(1);
    }
}

/// A number in at most 13 characters: with six decimals, or an exponent where those say too little
/// or too much.
pub fn figure(value: f64) -> String {
    if value == 0.0 || (1e-3..1e5).contains(&value.abs()) {
        format!("{value:.6}")
    } else {
        format!("{value:.5e}")
    }
}

/// Where an example's picture goes unless told otherwise.
pub fn plot_path(name: &str) -> PathBuf {
    PathBuf::from(format!("target/plots/{name}.svg"))
}

/// Writes a file whole or not at all, and prints its path.
pub fn write_file(path: &Path, contents: &[u8]) -> Outcome {
    let write = || -> std::io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        // A rename would replace a device, pipe or link instead of writing through it.
        if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fs::write(path, contents);
        }
        let mut partial = path.as_os_str().to_owned();
        partial.push(format!(".{}.partial", std::process::id()));
        fs::write(&partial, contents).and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
            fs::remove_file(&partial).ok();
        })
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

/// Writes a table of numbers as CSV, with every digit that they have.
pub fn write_csv<const N: usize>(
    path: &Path,
    header: [&str; N],
    rows: impl IntoIterator<Item = [f64; N]>,
) -> Outcome {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for row in rows {
        writer.serialize(row.as_slice())?;
    }
    write_file(path, &writer.into_inner()?)
}

/// `intervals + 1` even steps from `from` to `to`.
pub fn evenly(from: f64, to: f64, intervals: usize) -> impl Iterator<Item = f64> {
    (0..=intervals).map(move |index| from + (to - from) * index as f64 / intervals as f64)
}
