//! The result of a rate-and-state fit, which builds the fitted law, slider and drive.

use super::drive::Steps;
use crate::error::Result;
use crate::fit::data::input::check_column;
use crate::fit::data::samples::Samples;
use crate::fit::data::selection::Selection;
use crate::fit::diagnose::warning::Warning;
use crate::fit::estimate::{Estimate, find, required};
use crate::fit::parameter::Parameter;
use crate::fit::score::Score;
use crate::numerics::check::{self, Rule};
use crate::{Drive, Evolution, RateState, RateStateParameters, Slider};

/// The outcome of a [`VelocityStep`](super::VelocityStep) or a
/// [`RecordedDrive`](super::RecordedDrive). It prints as a report.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct RateStateFit {
    /// The law by which the state evolves.
    pub evolution: Evolution<f64>,
    /// When the load point first changed its velocity.
    pub step_time: f64,
    /// Its velocity before and after.
    pub velocities: [f64; 2],
    /// Everything that was fitted, with its uncertainty given the drive.
    pub parameters: Vec<Estimate>,
    /// How well the fit explains the record.
    pub score: Score,
    /// What to know before trusting it.
    pub warnings: Vec<Warning>,
    /// The changes of velocity after the first. A saved fit without this field has one step.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(super) later_steps: Option<Vec<[f64; 2]>>,
}

impl RateStateFit {
    /// A parameter with its uncertainty, if it was fitted.
    pub fn estimate(&self, parameter: Parameter) -> Option<&Estimate> {
        find(&self.parameters, &parameter)
    }

    /// A parameter's value, if it was fitted.
    pub fn value(&self, parameter: Parameter) -> Option<f64> {
        self.estimate(parameter).map(|estimate| estimate.value)
    }

    /// The law, with the velocity before the step as its reference.
    ///
    /// # Errors
    /// The parameters were edited, and one is missing or out of range.
    pub fn law(&self) -> Result<RateState<f64>> {
        RateState::new(RateStateParameters {
            reference_friction: required(&self.parameters, Parameter::ReferenceFriction)?,
            reference_velocity: self.velocities[0],
            direct_effect: required(&self.parameters, Parameter::DirectEffect)?,
            evolution_effect: required(&self.parameters, Parameter::EvolutionEffect)?,
            slip_distance: required(&self.parameters, Parameter::SlipDistance)?,
        })?
        .with_evolution(self.evolution)
    }

    /// The slider with the fitted stiffness, driven by the first step at time zero. For the whole
    /// record, give it the [`drive`](Self::drive).
    ///
    /// # Errors
    /// As [`law`](Self::law).
    pub fn slider(&self) -> Result<Slider<f64>> {
        Slider::new(required(&self.parameters, Parameter::Stiffness)?, self.velocities[1])
    }

    /// The load point's motion from [`step_time`](Self::step_time) on, which is its time zero.
    ///
    /// # Errors
    /// The fit was edited, and a velocity is not finite.
    pub fn drive(&self) -> Result<Drive<'static, f64>> {
        self.steps().drive(1.0, 1.0)
    }

    /// The time since the first change and the new velocity, for each change after it.
    pub(crate) fn later_steps(&self) -> &[[f64; 2]] {
        self.later_steps.as_deref().unwrap_or_default()
    }

    fn steps(&self) -> Steps {
        let mut steps = Steps::single(self.step_time, self.velocities);
        steps.changes.extend(self.later_steps());
        steps
    }

    /// The friction that the fit expects at these times of the record, with the trend.
    ///
    /// # Errors
    /// A time is not finite, or the slider fails as [`Slider::simulate`] can.
    pub fn predict(&self, time: &[f64]) -> Result<Vec<f64>> {
        Rule::Finite.check_each("time", time)?;
        let elapsed: Vec<f64> = time.iter().map(|time| time - self.step_time).collect();
        let duration = elapsed.iter().copied().fold(0.0, f64::max);
        let run = self.slider()?.simulate_with(&self.law()?, &self.drive()?, duration)?;
        let trend = self.value(Parameter::Trend).unwrap_or(0.0);
        let friction = |(elapsed, travel): (&f64, f64)| {
            Ok(run.at(elapsed.max(0.0))?.friction + trend * travel)
        };
        let travel = self.steps().travel(&elapsed);
        let friction: Vec<f64> = elapsed.iter().zip(travel).map(friction).collect::<Result<_>>()?;
        check::no_overflow("predicted friction", &friction)?;
        Ok(friction)
    }

    /// How well the fit explains friction measured at these times, such as rows held out.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or the lengths differ or a friction is not finite.
    pub fn score_on(&self, time: &[f64], friction: &[f64]) -> Result<Score> {
        check_column("friction", friction, time.len())?;
        let samples = Samples::new(&vec![1.0; time.len()], friction)?;
        Score::new(&Selection::series(&samples), &self.predict(time)?)
    }
}
