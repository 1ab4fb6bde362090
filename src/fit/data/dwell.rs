//! Averages a log that holds one speed after another into one sample per speed.

use std::ops::Range;

use super::input::{check_column, check_load, require_count};
use super::plateau::plateaus;
use super::samples::Samples;
use super::selection::SAME_SPEED;
use super::spikes::{DEFAULT_SPIKE_LIMIT, Sensor};
use crate::error::{Error, Result};
use crate::fit::diagnose::warning::Warning;
use crate::fit::numerics::statistics::{deviation, mean};
use crate::numerics::check::{self, Rule};

/// A command held for fewer rows than this is part of a ramp.
const FEWEST_ROWS: usize = 10;

/// How much of the start of each dwell is cut.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Settling {
    /// This share of its rows, from 0 to below 1.
    Share(f64),
    /// This many rows. A dwell with no more rows than that is left out.
    Rows(usize),
}

/// One stretch of constant speed, averaged.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Dwell {
    /// The rows of the log that were left after the settling.
    pub rows: Range<usize>,
    /// How many of them were left out as spikes.
    pub spikes: usize,
    /// The mean measured velocity.
    pub velocity: f64,
    /// The mean effort.
    pub effort: f64,
    /// The standard deviation of the effort from row to row.
    pub effort_deviation: f64,
}

/// A log that holds one speed after another.
///
/// It is split into dwells, the first third of each is cut, spikes are dropped, and the rest is
/// averaged. Stretches at rest and ramps between the dwells are left out.
///
/// ```
/// use friction_models::fit::{DwellLog, Fitter, Parameter};
///
/// let velocity: Vec<f64> = (0..400).map(|row| f64::from(1 + row / 100)).collect();
/// let mut effort: Vec<f64> = velocity.iter().map(|v| 2.0 + 0.5 * v).collect();
/// effort[100] = 40.0; // the kick that starts the second dwell
/// effort[270] = -9.0; // backlash
///
/// let log = DwellLog::new(&velocity, &effort)?;
/// assert_eq!(log.dwells()?.len(), 4);
/// let fit = Fitter::automatic().fit(&log.samples()?)?;
/// assert!((fit.value(Parameter::Kinetic).unwrap() - 2.0).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DwellLog<'a> {
    velocity: &'a [f64],
    effort: &'a [f64],
    command: Option<&'a [f64]>,
    load: Option<&'a [f64]>,
    settling: Settling,
    spike_limit: f64,
}

impl<'a> DwellLog<'a> {
    /// A log of evenly spaced rows, split where the measured velocity steps by over 3 % and by
    /// more than its noise. A dwell needs about `√rows` rows to be found this way.
    ///
    /// # Errors
    /// There are no rows, the lengths differ, or a value is not finite.
    pub fn new(velocity: &'a [f64], effort: &'a [f64]) -> Result<Self> {
        Rule::Finite.check_each("velocity", velocity)?;
        check_column("effort", effort, velocity.len())?;
        let (settling, spike_limit) = (Settling::Share(1.0 / 3.0), DEFAULT_SPIKE_LIMIT);
        Ok(Self { velocity, effort, command: None, load: None, settling, spike_limit })
    }

    /// Splits where the commanded velocity changes instead, which is more reliable. A command
    /// counts if it is not zero and is held for ten rows. If none is held that long, the longest
    /// count.
    ///
    /// # Errors
    /// The length differs, or a value is not finite.
    pub fn with_command(self, command: &'a [f64]) -> Result<Self> {
        check_column("command", command, self.velocity.len())?;
        Ok(Self { command: Some(command), ..self })
    }

    /// Gives the load at each row. Each sample then has its dwell's mean load, as in
    /// [`Samples::with_load`].
    ///
    /// # Errors
    /// The length differs, or a load is negative or not finite.
    pub fn with_load(self, load: &'a [f64]) -> Result<Self> {
        check_load(load, self.velocity.len())?;
        Ok(Self { load: Some(load), ..self })
    }

    /// Sets how much of the start of each dwell is cut.
    ///
    /// # Errors
    /// A share is not from 0 to below 1.
    pub fn with_settling(self, settling: Settling) -> Result<Self> {
        if let Settling::Share(share) = settling {
            let is_allowed = (0.0..1.0).contains(&share);
            check::require(is_allowed, "settling share", share, "from 0 to below 1")?;
        }
        Ok(Self { settling, ..self })
    }

    /// Sets how many standard deviations from a dwell's median make a velocity or an effort a
    /// spike. The default is 5, and infinity keeps every row. Up to a tenth of the rows may be
    /// spikes. A single count of a coarse sensor is never one.
    ///
    /// # Errors
    /// The limit is below 2.
    pub fn with_spike_limit(self, deviations: f64) -> Result<Self> {
        let spike_limit =
            check::require(deviations >= 2.0, "spike limit", deviations, "at least 2")?;
        Ok(Self { spike_limit, ..self })
    }

    /// The dwells, in the order of the log.
    ///
    /// # Errors
    /// There is none, the command is hardly ever held, or the scatter of an effort overflows.
    pub fn dwells(&self) -> Result<Vec<Dwell>> {
        let sensors = [Sensor::of_velocity(self.velocity), Sensor::of(self.effort)];
        let found = || Ok(plateaus(self.velocity, sensors[0]));
        let stretches = self.command.map_or_else(found, held_commands)?;
        let dwells: Vec<Dwell> =
            stretches.into_iter().filter_map(|rows| self.average(rows, sensors)).collect();
        require_count("dwells that outlast their settling", 1, dwells.len())?;
        dwells
            .iter()
            .try_for_each(|dwell| check::no_overflow("scatter", &[dwell.effort_deviation]))?;
        Ok(dwells)
    }

    /// One sample for each dwell. They have equal weights, because the error of a dwell's mean
    /// comes mostly from drift and position, not from the noise within the dwell.
    ///
    /// # Errors
    /// As [`dwells`](Self::dwells).
    pub fn samples(&self) -> Result<Samples> {
        let dwells = self.dwells()?;
        let (velocity, effort): (Vec<f64>, Vec<f64>) =
            dwells.iter().map(|d| (d.velocity, d.effort)).unzip();
        let count = dwells.iter().map(|dwell| dwell.spikes).sum();
        let warnings = Vec::from_iter((count > 0).then_some(Warning::SpikesDropped { count }));
        let means = |load: &[f64]| dwells.iter().map(|d| mean(&load[d.rows.clone()])).collect();
        Ok(Samples { warnings, load: self.load.map(means), ..Samples::new(&velocity, &effort)? })
    }

    fn average(&self, stretch: Range<usize>, sensors: [Sensor; 2]) -> Option<Dwell> {
        let cut = match self.settling {
            Settling::Share(share) => (share * stretch.len() as f64) as usize,
            Settling::Rows(rows) => rows,
        };
        let rows = (cut < stretch.len()).then(|| stretch.start + cut..stretch.end)?;
        let [velocity, effort] = [self.velocity, self.effort].map(|column| &column[rows.clone()]);
        let spikes = [(velocity, sensors[0]), (effort, sensors[1])]
            .map(|(column, sensor)| sensor.spikes(column, self.spike_limit));
        let calm = (0..rows.len()).filter(|&row| !spikes[0][row] && !spikes[1][row]);
        let (velocity, effort): (Vec<f64>, Vec<f64>) =
            calm.map(|row| (velocity[row], effort[row])).unzip();
        (!effort.is_empty()).then(|| Dwell {
            spikes: rows.len() - effort.len(),
            rows,
            velocity: mean(&velocity),
            effort: mean(&effort),
            effort_deviation: deviation(&effort),
        })
    }
}

fn held_commands(command: &[f64]) -> Result<Vec<Range<usize>>> {
    let lengths = command.chunk_by(|a, b| (a - b).abs() <= SAME_SPEED * a.abs()).map(<[f64]>::len);
    let runs = lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end));
    let mut runs: Vec<Range<usize>> = runs.filter(|run| command[run.start] != 0.0).collect();
    let fewest = runs.iter().map(Range::len).max().unwrap_or(0).clamp(2, FEWEST_ROWS);
    let commanded: usize = runs.iter().map(Range::len).sum();
    runs.retain(|run| run.len() >= fewest);
    // Refuse a command that is held in at most a tenth of its rows: it is probably a measured
    // speed.
    if 10 * runs.iter().map(Range::len).sum::<usize>() <= commanded {
        return Err(Error::Missing {
            what: "a command that is held steady; is it the measured speed?",
        });
    }
    Ok(runs)
}
