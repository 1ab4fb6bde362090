//! Fits rate-and-state friction under any motion of the load point.

use super::experiment::Experiment;
use super::result::RateStateFit;
use crate::Evolution;
use crate::error::Result;

/// A record of friction under any motion of the load point: holds, several steps or a smooth drive.
///
/// The load point is followed by straight lines to within its noise, with at most 1,000 corners.
/// The slider must be in steady sliding forwards until the first of them. The model and its search
/// are those of [`VelocityStep`](super::VelocityStep).
///
/// ```
/// use friction_models::fit::{Parameter, RecordedDrive};
/// use friction_models::prelude::*;
///
/// let rock = RateState::new(RateStateParameters {
///     reference_friction: 0.6,
///     reference_velocity: 1.0,
///     direct_effect: 0.008,
///     evolution_effect: 0.012,
///     slip_distance: 8.0,
/// })?;
/// let slide_hold_slide = Drive::piecewise([(0.0, 1.0), (10.0, 0.0), (60.0, 1.0)])?;
/// let run = Slider::new(2e-3, 1.0)?.simulate_with(&rock, &slide_hold_slide, 150.0)?;
/// let time: Vec<f64> = run.samples(300).map(|sample| sample.time).collect();
/// let load_point: Vec<f64> = run.samples(300).map(|sample| sample.drive_position).collect();
/// let friction: Vec<f64> = run.samples(300).map(|sample| sample.friction).collect();
///
/// let fit = RecordedDrive::new(&time, &load_point, &friction)?.fit()?;
/// assert!((fit.value(Parameter::EvolutionEffect).unwrap() - 0.012).abs() < 1e-6);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RecordedDrive<'a> {
    experiment: Experiment<'a>,
}

impl<'a> RecordedDrive<'a> {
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

    /// Finds `a`, `b`, `D`, the stiffness, the friction at the start and the trend.
    ///
    /// # Errors
    /// The load point does not start forwards or never changes its velocity, too few rows follow
    /// the first change, the friction does not respond, or a parameter overflows.
    pub fn fit(&self) -> Result<RateStateFit> {
        self.experiment.fit(&self.experiment.record.find_steps()?)
    }
}
