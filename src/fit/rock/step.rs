//! Fits rate-and-state friction to a single step in velocity.

use super::experiment::Experiment;
use super::result::RateStateFit;
use crate::Evolution;
use crate::error::{Error, Result};
use crate::fit::parameter::Parameter;

/// How far the load point may deviate from two straight lines, beyond its noise, as a share of
/// their corner's distance from the record's chord. Real rigs deviate by up to 0.01.
const STRAY_OF_CORNER: f64 = 0.03;

/// A second limit on that deviation, as a share of the fitted slip distance `D`. It catches a brief
/// hold in a long record, which the first limit misses.
const STRAY_OF_SLIP_DISTANCE: f64 = 0.5;

const NOT_ONE_STEP: Error = Error::Missing {
    what: "a load point that makes exactly one step; fit holds, several steps or any other drive \
           with `RecordedDrive`",
};

/// A record of friction across one step in the velocity of the load point, up or down.
///
/// The step's time and both velocities come from two lines through the load point's position.
/// The model is a [`Slider`](crate::Slider) with one state variable, in steady sliding until the
/// step, plus a linear trend. Its search covers `b/a` from −3 to 12 and `k·D/a` from 0.03 to 1000.
/// Any other load point is refused, and is a case for [`RecordedDrive`](super::RecordedDrive).
///
/// ```
/// use friction_models::fit::{Parameter, VelocityStep};
/// use friction_models::prelude::*;
///
/// let rock = RateState::new(RateStateParameters {
///     reference_friction: 0.6,
///     reference_velocity: 1.0,
///     direct_effect: 0.01,
///     evolution_effect: 0.012,
///     slip_distance: 10.0,
/// })?;
/// let run = Slider::new(2e-3, 10.0)?.simulate(&rock, 20.0)?;
/// let time: Vec<f64> = (-50..200).map(|k| 0.1 * f64::from(k)).collect();
/// let load_point: Vec<f64> = time.iter().map(|&t| t.max(10.0 * t)).collect();
/// let friction = time.iter().map(|&t| Ok(run.at(t.max(0.0))?.friction));
/// let friction = friction.collect::<friction_models::Result<Vec<f64>>>()?;
///
/// let fit = VelocityStep::new(&time, &load_point, &friction)?.fit()?;
/// assert!((fit.value(Parameter::SlipDistance).unwrap() - 10.0).abs() < 1e-4);
/// assert!((fit.law()?.parameters().evolution_effect - 0.012).abs() < 1e-7);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VelocityStep<'a> {
    experiment: Experiment<'a>,
}

impl<'a> VelocityStep<'a> {
    /// A record of the load point's position and the coefficient of friction.
    ///
    /// # Errors
    /// There are fewer than twelve rows, the lengths differ, a value is not finite, or the time
    /// does not rise from row to row.
    pub fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        Ok(Self { experiment: Experiment::new(time, load_point, friction)? })
    }

    /// Sets the law by which the state evolves, which is aging by default.
    ///
    /// # Errors
    /// Nagata's constant is negative or not finite.
    pub fn with_evolution(self, evolution: Evolution<f64>) -> Result<Self> {
        Ok(Self { experiment: self.experiment.with_evolution(evolution)? })
    }

    /// Fits no trend, for a record that has none or has had it removed.
    #[must_use]
    pub fn without_trend(self) -> Self {
        Self { experiment: self.experiment.without_trend() }
    }

    /// Finds `a`, `b`, `D`, the stiffness, the friction before the step and the trend.
    ///
    /// # Errors
    /// The load point does not make one step from one positive velocity to another, too few rows
    /// lie on one side of the step, or a parameter overflows.
    pub fn fit(&self) -> Result<RateStateFit> {
        let record = &self.experiment.record;
        let step = record.find_step().map_err(|error| {
            // With several steps the two-line fit can fail in any way, so report the real reason.
            if record.corners().len() > 3 { NOT_ONE_STEP } else { error }
        })?;
        let stray = record.stray(&step);
        if stray > STRAY_OF_CORNER * record.corner_depth(&step) {
            return Err(NOT_ONE_STEP);
        }
        let fit = self.experiment.fit(&step)?;
        let slip_distance = fit.value(Parameter::SlipDistance).unwrap_or(f64::INFINITY);
        if stray > STRAY_OF_SLIP_DISTANCE * slip_distance { Err(NOT_ONE_STEP) } else { Ok(fit) }
    }
}
