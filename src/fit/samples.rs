//! The data that a fit reads.

use std::cell::OnceCell;

use super::input::{check_column, require_count};
use super::numerics::statistics::ranked;
use super::warning::Warning;
use crate::error::{Error, Result};
use crate::law::StatefulLaw;
use crate::numerics::check::{self, Rule};

/// What happens in less than one row in this many is taken for a transient.
pub(super) const TRANSIENTS_ONE_IN: usize = 20;

/// Speeds within this share of each other differ only by the rounding of a log.
pub(super) const SAME_SPEED: f64 = 1e-9;

/// The slowest speed is at least this share of the fastest, which bounds the size of a grid.
const LEAST_SPEED_SHARE: f64 = 1e-8;

/// Checked velocities and efforts, ready for a [`Fitter`](super::Fitter).
///
/// Steady measurements come in through [`new`](Self::new), and logs through
/// [`DwellLog`](super::DwellLog) or [`Trajectory`](super::Trajectory).
///
/// ```
/// use friction_models::fit::{Fitter, Parameter, Samples};
///
/// let angle = [0.0_f64, 0.7, 1.4, 2.1, 2.8];
/// let velocity = [0.5, 1.0, 1.5, 2.0, 2.5];
/// let gravity = angle.map(f64::cos);
/// let effort: Vec<f64> = (0..5).map(|k| 1.0 + 0.4 * velocity[k] + 3.0 * gravity[k]).collect();
///
/// let samples = Samples::new(&velocity, &effort)?.with_regressor("gravity", &gravity)?;
/// let fit = Fitter::automatic().fit(&samples)?;
/// let weight = fit.value(Parameter::Regressor("gravity".into())).unwrap();
/// assert!((weight - 3.0).abs() < 1e-9);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Samples {
    pub(super) velocity: Vec<f64>,
    pub(super) effort: Vec<f64>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) regressors: Vec<(String, Vec<f64>)>,
    pub(super) motion: Option<Motion>,
    /// What the preparation has to say in the report.
    pub(super) warnings: Vec<Warning>,
}

/// What a trajectory knows beyond velocities.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Motion {
    pub(super) time: Vec<f64>,
    /// The velocity held over the step that ends at each row.
    pub(super) step_velocity: Vec<f64>,
    pub(super) acceleration: Vec<f64>,
    /// For each row, how many of velocity and acceleration are clear of the filter's edges.
    pub(super) clear_derivatives: Vec<u8>,
    pub(super) velocity_cutoff: Option<f64>,
    pub(super) acceleration_cutoff: Option<f64>,
}

impl Motion {
    /// The step that ends at each row, as velocity and duration. The first has no duration.
    pub(super) fn steps(&self) -> impl Iterator<Item = (f64, f64)> {
        let durations = std::iter::once(0.0).chain(self.time.windows(2).map(|t| t[1] - t[0]));
        self.step_velocity.iter().copied().zip(durations)
    }
}

/// A law's state and effort after each step, starting from rest.
pub(super) fn replay(
    law: impl StatefulLaw<f64, State = f64>,
    steps: impl Iterator<Item = (f64, f64)>,
) -> impl Iterator<Item = (f64, f64)> {
    let mut state = law.rest_state();
    steps.map(move |(velocity, dt)| {
        let force = law.step(&mut state, velocity, dt);
        (state, -force)
    })
}

impl Samples {
    /// Efforts at steady velocities. Their order does not change the estimates, but keep the
    /// order of measurement: the uncertainties learn from it how the noise is correlated.
    ///
    /// # Errors
    /// There are no samples, the lengths differ, or a value is not finite.
    pub fn new(velocity: &[f64], effort: &[f64]) -> Result<Self> {
        Rule::Finite.check_each("velocity", velocity)?;
        check_column("effort", effort, velocity.len())?;
        Ok(Self {
            velocity: velocity.to_vec(),
            effort: effort.to_vec(),
            weights: None,
            regressors: Vec::new(),
            motion: None,
            warnings: Vec::new(),
        })
    }

    /// Weights each row, ideally by the inverse of its variance. Zero leaves a row out.
    ///
    /// # Errors
    /// The length differs, or a weight is negative or not finite.
    pub fn with_weights(self, weights: &[f64]) -> Result<Self> {
        check::length("weights", self.effort.len(), weights.len())?;
        Rule::NonNegative.check_each("weights", weights)?;
        Ok(Self { weights: Some(weights.to_vec()), ..self })
    }

    /// Adds a term of your own, such as gravity or mesh ripple, whose coefficient of either sign
    /// is fitted together with the friction. It replaces any earlier one of the same name.
    ///
    /// # Errors
    /// The length differs, or a value is not finite.
    pub fn with_regressor(mut self, name: &str, values: &[f64]) -> Result<Self> {
        check_column("regressor", values, self.effort.len())?;
        self.regressors.retain(|(other, _)| other != name);
        self.regressors.push((name.to_owned(), values.to_vec()));
        Ok(self)
    }

    /// The velocity at each row.
    pub fn velocity(&self) -> &[f64] {
        &self.velocity
    }

    /// The effort at each row.
    pub fn effort(&self) -> &[f64] {
        &self.effort
    }

    /// The time at each row of a trajectory.
    pub fn time(&self) -> Option<&[f64]> {
        self.motion.as_ref().map(|motion| motion.time.as_slice())
    }

    /// The acceleration at each row of a trajectory.
    pub fn acceleration(&self) -> Option<&[f64]> {
        self.motion.as_ref().map(|motion| motion.acceleration.as_slice())
    }

    /// The frequency above which the velocity was smoothed, if it was.
    pub fn velocity_cutoff(&self) -> Option<f64> {
        self.motion.as_ref()?.velocity_cutoff
    }

    /// The frequency above which the acceleration was smoothed, if it was.
    pub fn acceleration_cutoff(&self) -> Option<f64> {
        self.motion.as_ref()?.acceleration_cutoff
    }

    pub(super) fn motion(&self) -> Result<&Motion> {
        self.motion.as_ref().ok_or(Error::Missing {
            what: "a trajectory with times, which inertia, Dahl and LuGre need",
        })
    }
}

/// The rows that count in a fit and in its scores.
pub(super) struct Selection<'a> {
    pub(super) samples: &'a Samples,
    pub(super) rows: Vec<usize>,
    pub(super) velocity: Vec<f64>,
    /// These two are computed when they are first asked for.
    speed_range: OnceCell<[f64; 2]>,
    order: OnceCell<Vec<usize>>,
}

impl<'a> Selection<'a> {
    /// The rows that are fast enough, have weight, and lie clear of the filter's edges. Rows at
    /// rest count only for a law with memory, since no other says what the effort is there.
    pub(super) fn new(
        samples: &'a Samples,
        minimum_speed: f64,
        has_memory: bool,
        has_inertia: bool,
    ) -> Self {
        let derivatives = 1 + u8::from(has_inertia);
        let counts = |&row: &usize| {
            let speed = samples.velocity[row].abs();
            speed >= minimum_speed
                && (speed > 0.0 || has_memory)
                && samples.weights.as_ref().is_none_or(|weights| weights[row] > 0.0)
                && samples.motion.as_ref().is_none_or(|m| m.clear_derivatives[row] >= derivatives)
        };
        let rows: Vec<usize> = (0..samples.velocity.len()).filter(counts).collect();
        let velocity = rows.iter().map(|&row| samples.velocity[row]).collect();
        Self { samples, rows, velocity, speed_range: OnceCell::new(), order: OnceCell::new() }
    }

    /// Every row of samples that were measured one after another.
    pub(super) fn series(samples: &'a Samples) -> Self {
        let every_row = Self::new(samples, 0.0, true, false);
        Self { order: every_row.rows.clone().into(), ..every_row }
    }

    pub(super) fn pick(&self, column: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|&row| column[row]).collect()
    }

    pub(super) fn weights(&self) -> Option<Vec<f64>> {
        self.samples.weights.as_ref().map(|weights| self.pick(weights))
    }

    /// The slowest and the fastest speed, given that some row moves. A reversal passes arbitrarily
    /// close to zero, so the slowest hundredth of the rows, but no more than ten, are passed over.
    pub(super) fn speed_range(&self) -> [f64; 2] {
        *self.speed_range.get_or_init(|| {
            let speeds = Vec::from_iter(self.velocity.iter().map(|v| v.abs()).filter(|&v| v > 0.0));
            let fastest = speeds.iter().copied().fold(0.0, f64::max);
            let rank = (speeds.len() / 100).min(10);
            [ranked(speeds, rank).max(LEAST_SPEED_SHARE * fastest), fastest]
        })
    }

    /// Checks that the velocities which pass `test` have `needed` different speeds.
    pub(super) fn require_speeds(
        &self,
        name: &'static str,
        needed: usize,
        test: fn(f64) -> bool,
    ) -> Result<()> {
        let mut seen: Vec<f64> = Vec::new();
        for speed in self.velocity.iter().filter(|&&v| v != 0.0 && test(v)).map(|v| v.abs()) {
            if seen.iter().all(|other| (other - speed).abs() > SAME_SPEED * speed) {
                seen.push(speed);
            }
            if seen.len() == needed {
                break;
            }
        }
        require_count(name, needed, seen.len())
    }

    /// Whether each direction holds more of the rows than transients would.
    pub(super) fn moves_both_ways(&self) -> bool {
        let rows = |direction: f64| self.velocity.iter().filter(|&&v| v * direction > 0.0).count();
        TRANSIENTS_ONE_IN * rows(1.0).min(rows(-1.0)) >= self.rows.len()
    }

    /// An order of the rows in which neighbours should have nearly the same true effort: that of
    /// time for a trajectory, and else that of velocity, whatever order the rows came in.
    pub(super) fn order(&self) -> &[usize] {
        self.order.get_or_init(|| {
            if self.samples.motion.is_some() {
                return (0..self.rows.len()).collect();
            }
            // The velocity's bits are made to sort as `total_cmp` does. Ties are shuffled by a
            // Fibonacci hash of the effort, since sorting them by effort would fake a trend.
            let key = |(index, &row): (usize, &usize)| {
                let bits = self.velocity[index].to_bits() as i64;
                let effort = self.samples.effort[row].to_bits();
                let hash = (effort ^ (effort >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
                (if bits < 0 { bits ^ i64::MAX } else { bits }, hash, index)
            };
            let mut keys: Vec<_> = self.rows.iter().enumerate().map(key).collect();
            keys.sort_unstable();
            keys.into_iter().map(|(.., index)| index).collect()
        })
    }
}
