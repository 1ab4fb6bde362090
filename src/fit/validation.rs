//! Scoring a fit on a log that it has not seen.

use super::data::samples::Samples;
use super::diagnose::rest::find_rests;
use super::parameter::Parameter;
use super::result::Fit;
use super::score::Score;
use super::solve::design::Design;
use crate::error::Result;

impl Fit {
    /// How well the fit explains a second log, which is the fairest test of it.
    ///
    /// Unlike [`score_on`](Self::score_on), this leaves out the second log's own rows at rest if
    /// the law has no memory, and gives every run the first run's offset.
    ///
    /// # Errors
    /// As `score_on`.
    pub fn validate(&self, samples: &Samples) -> Result<Score> {
        let mut fit = self.clone();
        fit.parameters.retain(|estimate| !matches!(estimate.parameter, Parameter::RunOffset(_)));
        if !fit.model.has_memory() {
            let design =
                Design { inertia: fit.value(Parameter::Inertia).is_some(), ..Design::PLAIN };
            let rests = find_rests(design, &fit.select(samples));
            fit.minimum_speed = rests.map_or(fit.minimum_speed, |rests| rests.speed);
        }
        fit.score_on(samples)
    }
}
