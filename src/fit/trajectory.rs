//! Velocity and acceleration from a log against time.

use std::f64::consts::TAU;
use std::ops::Range;

use super::input::{check_column, check_time, require_count};
use super::numerics::filter::{differences, low_pass, resample};
use super::numerics::statistics::{dot, mean, ninth_decile, normalised};
use super::samples::{Motion, Samples};
use crate::error::Result;
use crate::numerics::check::{self, Rule};

/// The highest automatic cutoff, in cycles per sample.
const WIDEST_BAND: f64 = 0.1;

/// Noise below this share of a derivative's power is not worth a narrower band.
const HARMLESS_NOISE: f64 = 1e-6;

/// After this many periods of the cutoff, an edge's disturbance is down to a thousandth.
const EDGE_PERIODS: f64 = 3.0;

/// The share of the log that automatic trimming takes from each end, at most.
const LONGEST_EDGE: f64 = 0.1;

/// A step this many times as long as nine in ten others is a gap in the log.
const GAP: f64 = 5.0;

/// Two central differences in a row reach two rows to each side.
const FEWEST_ROWS: usize = 5;

/// How a [`Trajectory`] is low-passed_noise before it is differentiated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Smoothing {
    /// At a tenth of the sampling rate, halved for each derivative for as long as that removes
    /// mostly noise. Noise left in would shrink the inertia and blur the sign of the velocity.
    #[default]
    Automatic,
    /// At this frequency, in cycles per unit of time.
    Cutoff(f64),
    /// Not at all.
    Off,
}

/// A log of any motion, from which inertia and the laws with memory can be fitted too.
///
/// Derivatives are central differences after a fourth-order Butterworth filter run forwards and
/// backwards, because any delay against the effort would pass for viscous friction. Steps may be
/// uneven. A gap of over five times the usual step splits the log, and rows close to an end or a
/// gap are left out of fits. The effort is never filtered.
///
/// ```
/// use friction_models::fit::{Fitter, Parameter, Trajectory};
///
/// let time: Vec<f64> = (0..2000).map(|k| 0.01 * f64::from(k)).collect();
/// let position: Vec<f64> = time.iter().map(|t| t.sin()).collect();
/// let needed = |t: &f64| -2.0 * t.sin() + 1.5 * t.cos().signum() + 0.4 * t.cos();
/// let effort: Vec<f64> = time.iter().map(needed).collect();
///
/// let samples = Trajectory::from_positions(&time, &position, &effort)?.samples()?;
/// let fit = Fitter::automatic().with_inertia().fit(&samples)?;
/// assert!((fit.value(Parameter::Inertia).unwrap() - 2.0).abs() < 1e-3);
/// assert!((fit.value(Parameter::Kinetic).unwrap() - 1.5).abs() < 1e-3);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trajectory<'a> {
    time: &'a [f64],
    signal: &'a [f64],
    effort: &'a [f64],
    is_position: bool,
    smoothing: Smoothing,
    trim: Option<f64>,
}

impl<'a> Trajectory<'a> {
    /// A log of positions. Unwrap angles first.
    ///
    /// # Errors
    /// There are fewer than five rows, the lengths differ, a value is not finite, or the time
    /// does not rise from row to row.
    pub fn from_positions(time: &'a [f64], position: &'a [f64], effort: &'a [f64]) -> Result<Self> {
        check_column("position", position, time.len())?;
        Self::new(time, position, effort, true)
    }

    /// A log of velocities. They are taken as they are, each held over the step before it, and
    /// are smoothed only to find the acceleration.
    ///
    /// # Errors
    /// As [`from_positions`](Self::from_positions).
    pub fn from_velocities(
        time: &'a [f64],
        velocity: &'a [f64],
        effort: &'a [f64],
    ) -> Result<Self> {
        check_column("velocity", velocity, time.len())?;
        Self::new(time, velocity, effort, false)
    }

    fn new(
        time: &'a [f64],
        signal: &'a [f64],
        effort: &'a [f64],
        is_position: bool,
    ) -> Result<Self> {
        check_time(time)?;
        check_column("effort", effort, time.len())?;
        require_count("rows", FEWEST_ROWS, time.len())?;
        Ok(Self { time, signal, effort, is_position, smoothing: Smoothing::Automatic, trim: None })
    }

    /// Sets the low-pass filter.
    ///
    /// # Errors
    /// A cutoff is not positive, or not below half the sampling rate.
    pub fn with_smoothing(self, smoothing: Smoothing) -> Result<Self> {
        if let Smoothing::Cutoff(cutoff) = smoothing {
            let is_allowed = cutoff > 0.0 && cutoff * self.pieces().1 < 0.5;
            let rule = "positive and below half the sampling rate";
            check::require(is_allowed, "cutoff", cutoff, rule)?;
        }
        Ok(Self { smoothing, ..self })
    }

    /// Sets the duration that fits leave out at each end and around each gap. By default it is
    /// three periods of the cutoff, but at most a tenth of the log.
    ///
    /// # Errors
    /// The duration is negative or not finite.
    pub fn with_trim(self, duration: f64) -> Result<Self> {
        Ok(Self { trim: Some(Rule::NonNegative.check("trim", duration)?), ..self })
    }

    /// The samples, one for each row of the log, so that weights and regressors line up.
    ///
    /// # Errors
    /// No five rows follow each other without a gap, or a derivative overflows.
    pub fn samples(&self) -> Result<Samples> {
        let (pieces, step) = self.pieces();
        let longest = pieces.iter().max_by_key(|piece| piece.len()).cloned().unwrap_or_default();
        require_count("rows without a gap in time", FEWEST_ROWS, longest.len())?;
        let even =
            |rows: Range<usize>| Resampled::new(&self.time[rows.clone()], &self.signal[rows], step);
        let (reference, order) = (even(longest), 1 + i32::from(self.is_position));
        let band = |order: i32| match self.smoothing {
            Smoothing::Automatic if order > 0 => Some(reference.quiet_band(order)),
            Smoothing::Cutoff(cutoff) if order > 0 => Some(cutoff * step),
            _ => None,
        };
        let bands @ [velocity_band, acceleration_band] = [band(order - 1), band(order)];
        let edges = bands.map(|band| {
            let periods = band.map_or(0.0, |band| EDGE_PERIODS / band);
            self.trim.unwrap_or(step * periods.min(LONGEST_EDGE * reference.values.len() as f64))
        });

        let rows = self.time.len();
        let mut velocity = if self.is_position { vec![0.0; rows] } else { self.signal.to_vec() };
        let (mut path, mut acceleration) = (self.signal.to_vec(), vec![0.0; rows]);
        let mut clear_derivatives = vec![u8::from(!self.is_position); rows];
        for piece in pieces.into_iter().filter(|piece| piece.len() >= FEWEST_ROWS) {
            let even = even(piece.clone());
            if self.is_position {
                let smooth = even.smoothed(velocity_band);
                path[piece.clone()].copy_from_slice(&even.at_rows(&smooth, 0));
                velocity[piece.clone()].copy_from_slice(&even.at_rows(&smooth, 1));
            }
            acceleration[piece.clone()]
                .copy_from_slice(&even.at_rows(&even.smoothed(acceleration_band), order));
            let (start, end) = (self.time[piece.start], self.time[piece.end - 1]);
            for row in piece {
                let clearance = (self.time[row] - start).min(end - self.time[row]);
                clear_derivatives[row] =
                    edges.iter().take_while(|&&edge| clearance >= edge).count() as u8;
            }
        }
        let mut step_velocity = velocity.clone();
        if self.is_position {
            for row in 1..rows {
                step_velocity[row] =
                    (path[row] - path[row - 1]) / (self.time[row] - self.time[row - 1]);
            }
        }
        check::no_overflow("sampling rate", &[step.recip()])?;
        check::no_overflow("velocity", &velocity)?;
        check::no_overflow("velocity", &step_velocity)?;
        check::no_overflow("acceleration", &acceleration)?;
        let [velocity_cutoff, acceleration_cutoff] = bands.map(|band| Some(band? / step));
        let motion = Motion {
            time: self.time.to_vec(),
            step_velocity,
            acceleration,
            clear_derivatives,
            velocity_cutoff,
            acceleration_cutoff,
        };
        Ok(Samples { motion: Some(motion), ..Samples::new(&velocity, self.effort)? })
    }

    /// The runs of rows between gaps, and the mean step within them.
    fn pieces(&self) -> (Vec<Range<usize>>, f64) {
        let mut steps: Vec<f64> = self.time.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let longest_step = GAP * ninth_decile(&steps);
        let ends = (1..self.time.len()).filter(|&row| steps[row - 1] > longest_step);
        let mut start = 0;
        let pieces =
            ends.chain([self.time.len()]).map(|end| std::mem::replace(&mut start, end)..end);
        let pieces = pieces.collect();
        steps.retain(|&step| step <= longest_step);
        (pieces, mean(&steps))
    }
}

/// A piece of the signal on an even grid, in units that keep its squares in range.
struct Resampled {
    values: Vec<f64>,
    unit: f64,
    step: f64,
    grid: Vec<f64>,
    /// Where on the grid the log's rows lie.
    rows: Vec<f64>,
}

impl Resampled {
    fn new(time: &[f64], signal: &[f64], usual_step: f64) -> Self {
        let span = time[time.len() - 1] - time[0];
        let steps = (span / usual_step).round().max(1.0);
        let rows: Vec<f64> = time.iter().map(|t| (t - time[0]) / span * steps).collect();
        let grid: Vec<f64> = (0..=steps as usize).map(|node| node as f64).collect();
        let (signal, unit) = normalised(signal.to_vec());
        let values = resample(&rows, signal.as_slice(), &grid);
        Self { values, unit, step: span / steps, grid, rows }
    }

    fn smoothed(&self, band: Option<f64>) -> Vec<f64> {
        band.map_or_else(|| self.values.clone(), |band| low_pass(&self.values, band))
    }

    /// A derivative of values on the grid, at the log's rows and in its units.
    fn at_rows(&self, values: &[f64], order: i32) -> Vec<f64> {
        let in_units =
            |value: f64| (0..order).fold(value * self.unit, |value, _| value / self.step);
        let at_rows = resample(&self.grid, &derivative(values, order), &self.rows);
        at_rows.into_iter().map(in_units).collect()
    }

    /// The cutoff, in cycles per sample, that best separates this derivative from white noise.
    ///
    /// It is halved until the noise that passes is harmless, or until halving would remove more
    /// than twice that noise's power, and so mostly signal.
    fn quiet_band(&self, order: i32) -> f64 {
        let mut band = WIDEST_BAND;
        let smooth = low_pass(&self.values, band);
        let noise = distance_squared(&self.values, &smooth) / (1.0 - 2.0 * band);
        let mut slopes = derivative(&smooth, order);
        while band / 2.0 * LONGEST_EDGE * self.values.len() as f64 >= EDGE_PERIODS {
            let passed_noise =
                noise * 2.0 * band * (TAU * band).powi(2 * order) / f64::from(2 * order + 1);
            if passed_noise <= HARMLESS_NOISE * dot(&slopes, &slopes) {
                break;
            }
            let smoother = derivative(&low_pass(&self.values, band / 2.0), order);
            if distance_squared(&slopes, &smoother) > 2.0 * passed_noise {
                break;
            }
            (band, slopes) = (band / 2.0, smoother);
        }
        band
    }
}

fn distance_squared(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| (a - b).powi(2)).sum()
}

fn derivative(values: &[f64], order: i32) -> Vec<f64> {
    (0..order).fold(values.to_vec(), |values, _| differences(&values))
}
