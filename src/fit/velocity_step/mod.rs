//! Rate-and-state friction from a step in velocity.

mod record;
mod response;
mod result;

use super::loss::Loss;
use super::parameter::Parameter;
use super::score::Score;
use super::solved::Solved;
use crate::Evolution;
use crate::error::{Error, Result};
use record::Record;
pub use result::RateStateFit;

/// A record of friction across one step in the velocity of the load point, up or down.
///
/// The step's time and both velocities come from two lines through the load point's position.
/// The model is a [`Slider`](crate::Slider) with one state variable, in steady sliding until the
/// step, plus a linear trend. Its search covers `b/a` from −3 to 12 and `k·D/a` from 0.03 to 1000.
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
    record: Record<'a>,
    evolution: Evolution<f64>,
    has_trend: bool,
}

impl<'a> VelocityStep<'a> {
    /// A record of the load point's position and the coefficient of friction.
    ///
    /// # Errors
    /// There are fewer than twelve rows, the lengths differ, a value is not finite, or the time
    /// does not rise from row to row.
    pub fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        let record = Record::new(time, load_point, friction)?;
        Ok(Self { record, evolution: Evolution::Aging, has_trend: true })
    }

    /// Sets the law by which the state evolves, which is aging by default.
    ///
    /// # Errors
    /// Nagata's constant is negative or not finite.
    pub fn with_evolution(self, evolution: Evolution<f64>) -> Result<Self> {
        response::unit_law(1.0, evolution)?;
        Ok(Self { evolution, ..self })
    }

    /// Fits no trend, for a record that has none or has had it removed.
    #[must_use]
    pub fn without_trend(self) -> Self {
        Self { has_trend: false, ..self }
    }

    /// Finds `a`, `b`, `D`, the stiffness, the friction before the step and the trend.
    ///
    /// # Errors
    /// The load point does not step from one positive velocity to another, too few rows lie on
    /// one side of the step, or a parameter overflows.
    pub fn fit(&self) -> Result<RateStateFit> {
        let step = self.record.find_step()?;
        let problem = response::problem(&self.record, step, self.evolution, self.has_trend)?;
        let solved = Solved::new(problem, Loss::Squared, &mut |_| {})?;
        let jacobian = solved.jacobian()?;
        if solved.is_at_bound(&Parameter::DirectEffect) {
            return Err(Error::Missing { what: "a response of friction to the step" });
        }
        let (parameters, warnings) = solved.estimates(&jacobian)?;
        let (step_time, velocities) = (step.time, [step.before, step.after]);
        let (evolution, score) = (self.evolution, Score::default());
        let fit = RateStateFit { evolution, step_time, velocities, parameters, score, warnings };
        Ok(RateStateFit { score: fit.score_on(self.record.time, self.record.friction)?, ..fit })
    }
}
