//! The settings and the fit that `VelocityStep` and `RecordedDrive` share.

use super::drive::Steps;
use super::record::Record;
use super::response;
use super::result::RateStateFit;
use crate::Evolution;
use crate::error::{Error, Result};
use crate::fit::parameter::Parameter;
use crate::fit::score::Score;
use crate::fit::solve::loss::Loss;
use crate::fit::solve::solved::Solved;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Experiment<'a> {
    pub(super) record: Record<'a>,
    evolution: Evolution<f64>,
    has_trend: bool,
}

impl<'a> Experiment<'a> {
    pub(super) fn new(time: &'a [f64], load_point: &'a [f64], friction: &'a [f64]) -> Result<Self> {
        let record = Record::new(time, load_point, friction)?;
        Ok(Self { record, evolution: Evolution::Aging, has_trend: true })
    }

    pub(super) fn with_evolution(self, evolution: Evolution<f64>) -> Result<Self> {
        response::unit_law(1.0, evolution)?;
        Ok(Self { evolution, ..self })
    }

    pub(super) fn without_trend(self) -> Self {
        Self { has_trend: false, ..self }
    }

    pub(super) fn fit(&self, steps: &Steps) -> Result<RateStateFit> {
        let problem = response::problem(&self.record, steps, self.evolution, self.has_trend)?;
        let solved = Solved::new(problem, Loss::Squared, &mut |_| {})?;
        if solved.is_at_bound(&Parameter::DirectEffect) {
            return Err(Error::Missing { what: "a response of friction to the step" });
        }
        let (parameters, warnings) = solved.estimates(&[])?;
        let fit = RateStateFit {
            evolution: self.evolution,
            step_time: steps.start,
            velocities: [steps.before, steps.changes[0][1]],
            parameters,
            score: Score::default(),
            warnings,
            later_steps: Some(steps.changes[1..].to_vec()),
        };
        Ok(RateStateFit { score: fit.score_on(self.record.time, self.record.friction)?, ..fit })
    }
}
