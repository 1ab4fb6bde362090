//! What the command's tests share: temporary logs, and ways to run it on them.

mod fits;
mod logs;
mod outputs;
mod reading;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;
use serde_json::Value;

use super::options::Options;
use super::request::{Request, Role};
use super::simulated;
use super::support::Outcome;
use super::table::{Table, read_text};

const NAMES: [(Role, &str); 2] = [(Role::Velocity, "velocity"), (Role::Effort, "effort")];
const CLEAN: &str = "velocity,effort\n-0.5,-1.25\n1.5,1.75\n2,20\n";

fn parse(text: &str, wanted: &[(Role, &str)], decimal_comma: bool) -> Outcome<Table> {
    Table::parse(text, &Request { columns: wanted.to_vec(), decimal_comma, ..Request::default() })
}

#[track_caller]
fn assert_reads(text: &str, wanted: &[(Role, &str)]) -> Vec<String> {
    let table = parse(text, wanted, false).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let values = |role| -> Vec<f64> {
        table.runs[0].iter().map(|&row| table.column(role).unwrap().values[row]).collect()
    };
    assert_eq!(values(Role::Velocity), [-0.5, 1.5, 2.0], "{text:?}");
    assert_eq!(values(Role::Effort), [-1.25, 1.75, 20.0], "{text:?}");
    table.notes
}

fn refusal(text: &str) -> String {
    parse(text, &NAMES, false).unwrap_err().to_string()
}

/// A temporary file, deleted on drop.
struct Scratch(PathBuf);

impl Scratch {
    fn named(name: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        Self(std::env::temp_dir().join(format!("calibrate-{process}-{count}-{name}")))
    }

    fn holding(text: &str) -> Self {
        let file = Self::named("log.csv");
        std::fs::write(&file.0, text).unwrap();
        file
    }

    fn path(&self) -> &str {
        self.0.to_str().unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

/// The report and the picture for these paths and flags.
fn outputs(paths: &[&str], flags: &str) -> Result<(String, String), String> {
    let plot = Scratch::named("plot.svg");
    let words = ["calibrate", "--plot", plot.path()].into_iter().chain(flags.split_whitespace());
    let options = Options::try_parse_from(words.chain(paths.iter().copied()));
    let report = super::run(&options.map_err(|e| e.to_string())?).map_err(|e| e.to_string())?;
    Ok((report, std::fs::read_to_string(&plot.0).unwrap()))
}

fn json(paths: &[&str], flags: &str) -> Result<Value, String> {
    Ok(serde_json::from_str(&outputs(paths, &format!("--json {flags}"))?.0).unwrap())
}

fn run(text: &str, flags: &str) -> Result<Value, String> {
    json(&[Scratch::holding(text).path()], flags)
}

/// The time, position, velocity and effort of a joint whose parameters are [`JOINT`].
fn joint() -> impl Iterator<Item = [f64; 4]> {
    (0..600).map(|row| 0.02 * f64::from(row)).map(|t| {
        let (position, velocity) = (4.0 * (t + 0.005).sin(), 4.0 * (t + 0.005).cos());
        let wobble = 0.003 * (1e3 * t * t).sin();
        [t, position, velocity, velocity.signum() + 0.5 * velocity - 0.2 * position + wobble]
    })
}

const JOINT: [(&str, f64); 3] = [("kinetic", 1.0), ("viscous", 0.5), ("inertia", 0.2)];

fn log(header: &str, line: impl Fn([f64; 4]) -> String) -> String {
    joint().fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

#[track_caller]
fn assert_finds(json: &Value, truth: &[(&str, f64)]) {
    for (name, value) in truth {
        let found = json["parameters"][name].as_f64().unwrap_or(f64::NAN);
        assert!((found / value - 1.0).abs() < 0.03, "{name} should be {value}: {json:#}");
    }
}

#[track_caller]
fn assert_says(text: impl ToString, words: &str) {
    assert!(text.to_string().contains(words), "{words:?} is not in {}", text.to_string());
}
