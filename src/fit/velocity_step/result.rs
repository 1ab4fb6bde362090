//! A finished rate-and-state fit, and the law and machine that it stands for.

use super::record::Step;
use crate::error::Result;
use crate::fit::estimate::{Estimate, find, required};
use crate::fit::input::check_column;
use crate::fit::parameter::Parameter;
use crate::fit::samples::{Samples, Selection};
use crate::fit::score::Score;
use crate::fit::warning::Warning;
use crate::numerics::check::{self, Rule};
use crate::{Evolution, RateState, RateStateParameters, Slider};

/// The outcome of a [`VelocityStep`](super::VelocityStep). It prints as a report.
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
    /// When the load point changed its velocity.
    pub step_time: f64,
    /// Its velocity before and after.
    pub velocities: [f64; 2],
    /// Everything that was fitted, with its uncertainty given the step.
    pub parameters: Vec<Estimate>,
    /// How well the fit explains the record.
    pub score: Score,
    /// What to know before trusting it.
    pub warnings: Vec<Warning>,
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

    /// The machine, which repeats the step at time zero.
    ///
    /// # Errors
    /// As [`law`](Self::law).
    pub fn slider(&self) -> Result<Slider<f64>> {
        Slider::new(required(&self.parameters, Parameter::Stiffness)?, self.velocities[1])
    }

    /// The friction that the fit expects at these times of the record, with the trend.
    ///
    /// # Errors
    /// A time is not finite, or the slider fails as [`Slider::simulate`] can.
    pub fn predict(&self, time: &[f64]) -> Result<Vec<f64>> {
        Rule::Finite.check_each("time", time)?;
        let duration = time.iter().map(|time| time - self.step_time).fold(0.0, f64::max);
        let run = self.slider()?.simulate(&self.law()?, duration)?;
        let step =
            Step { time: self.step_time, before: self.velocities[0], after: self.velocities[1] };
        let trend = self.value(Parameter::Trend).unwrap_or(0.0);
        let friction = |time: &f64| {
            let elapsed = time - self.step_time;
            Ok(run.at(elapsed.max(0.0))?.friction + trend * step.travel(elapsed))
        };
        let friction: Vec<f64> = time.iter().map(friction).collect::<Result<_>>()?;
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
