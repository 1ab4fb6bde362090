//! Fits the delay and the ripple period by profile likelihood: for each trial value, all other
//! parameters are refitted.

use super::data::samples::Samples;
use super::diagnose::candidates::Candidates;
use super::diagnose::cause::Cause;
use super::diagnose::partial_test::{PartialTest, critical_value};
use super::diagnose::stepwise::{PERIOD_UNKNOWNS, Stepwise};
use super::estimate::Estimate;
use super::fitter::Fitter;
use super::model::FrictionModel;
use super::numerics::scalar_search::{least, refine, threshold};
use super::numerics::statistics::mean;
use super::parameter::Parameter;
use super::solve::design::{Design, Searched};
use super::solve::loss::Loss;
use super::solve::solved::{Rival, Solved};
use crate::error::{Error, Result};

/// The half-width of a 95 % interval of a normal distribution, in standard errors.
const QUANTILE: f64 = 1.96;

/// The search treats values as tied if their χ² differs by less than this. A difference of 1 is one
/// standard error.
const TOLERANCE: f64 = 1.0;

/// A parameter that is fitted by profile likelihood.
#[derive(Clone, Copy)]
enum Profiled {
    Delay,
    Period,
}

impl Profiled {
    const ALL: [Self; 2] = [Self::Delay, Self::Period];

    fn cause(self) -> Cause {
        match self {
            Self::Delay => Cause::Delay,
            Self::Period => Cause::Ripple,
        }
    }

    fn of(self, design: Design) -> Searched {
        match self {
            Self::Delay => design.delay,
            Self::Period => design.ripple_period,
        }
    }

    fn set(self, fitter: Fitter, value: Searched) -> Fitter {
        let design = match self {
            Self::Delay => Design { delay: value, ..fitter.design },
            Self::Period => Design { ripple_period: value, ..fitter.design },
        };
        Fitter { design, ..fitter }
    }

    /// The expected error of a first guess. For the delay it is one row or half the delay,
    /// whichever is longer. For the period it is the change that shifts the ripple by a fifth of a
    /// cycle over the stroke.
    fn step(self, value: f64, samples: &Samples) -> Result<f64> {
        let ends = |pick: fn(f64, f64) -> f64| samples.position()?.iter().copied().reduce(pick);
        let stroke = ends(f64::max).zip(ends(f64::min)).map(|(high, low)| high - low);
        Ok(match self {
            Self::Delay => mean(&samples.motion()?.duration).max(value.abs() / 2.0),
            Self::Period => value * (value / stroke.unwrap_or(value)) / 5.0,
        })
    }
}

impl Fitter {
    /// This fitter with its delay and ripple period set to their best values, if it fits them.
    pub(super) fn settled(&self, samples: &Samples) -> Result<Self> {
        let is_wanted = |number: &Profiled| number.of(self.design) == Searched::Wanted;
        let wanted: Vec<Profiled> = Profiled::ALL.into_iter().filter(is_wanted).collect();
        if wanted.is_empty() {
            return Ok(*self);
        }
        let causes: Vec<Cause> = wanted.iter().map(|number| number.cause()).collect();
        let plain = wanted.iter().fold(*self, |fitter, number| number.set(fitter, Searched::Off));
        let guesses = plain.solve(samples, &mut |_| {}, |fitting, chosen| {
            let candidates = Candidates::new(plain.design, fitting.selection, &chosen.solved, 0.0);
            let possible = candidates.causes();
            let is_possible = causes.iter().all(|cause| possible.contains(cause));
            Ok(if is_possible { Stepwise::new(&candidates).numbers(&causes) } else { Vec::new() })
        })?;
        if guesses.len() < wanted.len() {
            let what =
                "the times for a delay, the positions for a ripple, or the 32 rows that both need";
            return Err(Error::Missing { what });
        }
        let at_guess =
            |fitter, (number, guess): (&Profiled, f64)| number.set(fitter, Searched::At(guess));
        let guessed = wanted.iter().zip(guesses.iter().map(|it| it.number)).fold(*self, at_guess);
        guessed.solve(samples, &mut |_| {}, |fitting, chosen| {
            let (mut fitter, rows) = (fitting.fitter, fitting.selection.rows.len() as f64);
            for (number, guess) in wanted.iter().zip(&guesses) {
                let cost = |value: f64| {
                    let moved = number.set(fitter, Searched::At(value));
                    let solved = moved.near(chosen.model, &chosen.solved, Loss::Squared, samples);
                    solved.map_or(f64::INFINITY, |solved| mean_square(&solved, &chosen.solved))
                };
                // Rests hide much of a delay from the first guess, so also try half and twice it.
                let factors =
                    if matches!(number, Profiled::Delay) { &[1.0, 0.5, 2.0][..] } else { &[1.0] };
                let start = least(factors.iter().map(|factor| factor * guess.number), cost);
                let start = start.unwrap_or((guess.number, f64::INFINITY));
                let step = number.step(start.0, samples)?;
                fitter =
                    number.set(fitter, Searched::At(refine(start, step, TOLERANCE / rows, cost).0));
            }
            let Design { delay, ripple_period, .. } = fitter.design;
            Ok(Self { design: Design { delay, ripple_period, ..self.design }, ..*self })
        })
    }

    /// The estimates of the delay and the ripple period. For each, the fit one standard error away
    /// is added to `rivals`, which widens the other parameters' errors.
    pub(super) fn profiled(
        &self,
        model: FrictionModel,
        solved: &Solved,
        samples: &Samples,
        rivals: &mut Vec<Rival>,
    ) -> Vec<Estimate> {
        let estimate = |(number, parameter): (Profiled, Parameter)| {
            let value = number.of(self.design).value()?;
            let at = |shift: f64, loss| {
                number.set(*self, Searched::At(value + shift)).near(model, solved, loss, samples)
            };
            let best = at(0.0, Loss::Squared)?;
            let excess = |other: Solved| {
                let before =
                    best.solution.cost * mean_square(&other, &best) / mean_square(&best, &best);
                let (residuals, floor) =
                    (best.solution.residuals.as_slice(), best.problem.rounding_cost());
                PartialTest::new(before, residuals, best.parameters().len(), floor).statistic
            };
            let is_rejected = |other: Solved| excess(other) > QUANTILE.powi(2);
            // Even in pure noise some period fits best, with a minimum as narrow as a true one. So
            // a period gets an interval only if the ripple itself is significant.
            let without =
                || number.set(*self, Searched::Off).near(model, solved, Loss::Squared, samples);
            let is_real = matches!(number, Profiled::Delay)
                || without()
                    .is_some_and(|plain| excess(plain) > critical_value(2 + PERIOD_UNKNOWNS));
            let is_far = |reach: f64| {
                [reach, -reach]
                    .into_iter()
                    .all(|shift| at(shift, Loss::Squared).is_none_or(is_rejected))
            };
            // The widest half-interval. Beyond it, the search would not have found the minimum.
            let farthest = 8.0 * number.step(value, samples).ok()?;
            let reach = (is_real && is_far(farthest)).then(|| threshold(farthest, is_far));
            let rival = at(reach.unwrap_or(farthest) / QUANTILE, self.loss);
            rivals
                .extend(rival.map(|rival| Rival { values: rival.values(), is_refiltered: false }));
            let interval = reach.map(|reach| [value - reach, value + reach]);
            Some(Estimate {
                parameter,
                value,
                standard_error: reach.map(|it| it / QUANTILE),
                interval,
            })
        };
        let numbers =
            [(Profiled::Period, Parameter::RipplePeriod), (Profiled::Delay, Parameter::Delay)];
        numbers.into_iter().filter_map(estimate).collect()
    }

    /// Refits `start` locally at this fitter's delay and ripple period.
    fn near(
        &self,
        model: FrictionModel,
        start: &Solved,
        loss: Loss,
        samples: &Samples,
    ) -> Option<Solved> {
        let aligned = samples.aligned(self.design.delay.value()).ok()?;
        let problem = self.design.problem(model, &self.select(&aligned)).ok()?;
        let start = problem.solution_at(&start.solution.point)?;
        Solved::near(problem, loss, start)
    }
}

/// The mean squared residual in the units of `other`. It is a mean because a change of the delay
/// changes the number of rows.
fn mean_square(solved: &Solved, other: &Solved) -> f64 {
    let unit = solved.problem.target_unit() / other.problem.target_unit();
    solved.solution.cost * unit * unit / solved.solution.residuals.len() as f64
}
