//! The Python process that runs the NumPy and SciPy peers and times them itself.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

pub struct Python(Child);

impl Python {
    pub fn start(work: &Path) -> Result<Self> {
        let child = Command::new(work.join("venv/bin/python"))
            .arg("-B")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Ok(Self(child.context("starting Python")?))
    }

    /// Sends a command of `peers.py` and returns its answer.
    pub fn ask(&mut self, command: &str) -> Result<Vec<f64>> {
        writeln!(self.0.stdin.as_mut().context("no pipe to Python")?, "{command}")?;
        let mut line = String::new();
        BufReader::new(self.0.stdout.as_mut().context("no pipe from Python")?)
            .read_line(&mut line)?;
        ensure!(!line.is_empty(), "Python ended during {command:?}");
        Ok(line.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    }

    /// The shortest of `calls` repeats of the last work.
    pub fn best_of(&mut self, calls: usize) -> Result<f64> {
        Ok(self.ask(&format!("time {calls}"))?.into_iter().fold(f64::INFINITY, f64::min))
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.0.wait();
    }
}
