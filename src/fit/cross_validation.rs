//! Cross-validation: measures how well a model predicts rows that it was not fitted to.

use super::data::samples::Samples;
use super::diagnose::partial_test::{NEGLIGIBLE_RESIDUAL, PartialTest, critical_value};
use super::fitter::Fitter;
use super::model::FrictionModel;
use super::model_selection::Term;
use super::numerics::statistics::{deviation, mean, unit_of};
use super::numerics::vectorised::dot;
use super::parameter::Parameter;
use super::solve::design::Design;
use super::solve::solved::OUT_OF_RANGE;
use crate::error::Result;

/// The log is cut into 32 blocks, and each of 4 folds holds out every fourth block. Holding out
/// single rows would flatter the model, because neighbouring rows have correlated noise.
const BLOCKS: usize = 32;
const FOLDS: usize = 4;

/// The largest ratio of held-out RMSE, with a term over without it, at which the term is kept.
const KEEP_RMSE_RATIO: f64 = 0.99;

/// A model, with how well it predicts rows that it was not fitted to.
pub(super) struct Validated {
    pub(super) terms: Vec<Term>,
    pub(super) model: FrictionModel,
    /// The terms of the fit, with the delay and the ripple's period that its searches found.
    pub(super) design: Design,
    unknowns: usize,
    /// Whether the search for a Dahl or LuGre ratio stopped at the end of its range.
    pub(super) ends_at_bound: bool,
    /// Whether it has an inertia above zero.
    pub(super) has_inertia: bool,
    /// The held-out residual at each row of the log, divided by the largest effort. It is NaN at
    /// rows that the fit leaves out.
    residuals: Vec<f64>,
    /// The mean squared effort, in the same unit.
    mean_square: f64,
}

impl Validated {
    pub(super) fn new(fitter: Fitter, samples: &Samples, terms: Vec<Term>) -> Result<Self> {
        fitter.solve(samples, &mut |_| {}, |fitting, chosen| {
            let (rows, count) = (&fitting.selection.rows, samples.effort.len());
            let (problem, mut residuals) = (&chosen.solved.problem, vec![f64::NAN; count]);
            let unit = problem.target_unit() / unit_of(&samples.effort);
            let fold_of = |row: usize| row * BLOCKS.min(count) / count % FOLDS;
            for fold in 0..FOLDS {
                let kept: Vec<f64> =
                    rows.iter().map(|row| f64::from(fold_of(row) != fold)).collect();
                let fitted = chosen.solved.carried_to(problem.clone().weighted(&kept));
                let all = fitted.and_then(|fitted| problem.reevaluate(fitted.solution));
                let all = all.ok_or(OUT_OF_RANGE)?.residuals;
                let counted = fitter.loss.equivalent_residuals(problem, &all);
                for (row, residual) in
                    rows.iter().zip(&*counted).filter(|(row, _)| fold_of(*row) == fold)
                {
                    residuals[row] = residual * unit;
                }
            }
            let searched = terms.iter().filter(|term| matches!(term, Term::Delay | Term::Ripple));
            Ok(Self {
                unknowns: chosen.solved.parameters().len() + searched.count(),
                mean_square: problem.target_square() * unit * unit / rows.len() as f64,
                ends_at_bound: chosen
                    .solved
                    .parameters()
                    .iter()
                    .any(|it| chosen.solved.ratio_at_bound(it).is_some()),
                has_inertia: chosen.solved.value(&Parameter::Inertia).is_some_and(|it| it > 0.0),
                model: chosen.model,
                design: fitter.design,
                residuals,
                terms,
            })
        })
    }

    /// Whether this model predicts significantly better than a simpler one, on the rows that both
    /// use.
    pub(super) fn improves_on(&self, simpler: &Self) -> bool {
        let pairs = self.residuals.iter().zip(&simpler.residuals);
        let (own, other): (Vec<f64>, Vec<f64>) = pairs.filter(|(a, b)| !(*a + *b).is_nan()).unzip();
        let floor = NEGLIGIBLE_RESIDUAL.powi(2) * self.mean_square * own.len() as f64;
        if own.is_empty() {
            return false;
        }
        // The residuals are held out, so no degrees of freedom are subtracted for the unknowns.
        let test = PartialTest::new(dot(&other, &other), &own, 0, floor);
        // A smooth misfit leaves that test few effective samples, so it can miss a gain that shows
        // in every block. A paired t test over the blocks catches such a gain.
        let size = own.len().div_ceil(BLOCKS);
        let blocks = own.chunks(size).zip(other.chunks(size));
        let gains: Vec<f64> =
            blocks.map(|(own, other)| dot(other, other) - dot(own, own)).collect();
        let paired = gains.len() as f64 * (mean(&gains) / deviation(&gains)).powi(2);
        let is_consistent =
            size > 1 && paired > critical_value(1) && test.rmse_ratio < KEEP_RMSE_RATIO;
        is_consistent
            || test.passes(self.unknowns.saturating_sub(simpler.unknowns), KEEP_RMSE_RATIO)
    }
}
