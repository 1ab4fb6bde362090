//! Whether the data support a richer model.

use super::numerics::linear::{Column, NormalEquations};
use super::numerics::statistics::{dot, normalised};
use super::numerics::uncertainty::Noise;
use super::parameter::Parameter::{
    self, Breakaway, BreakawayPerLoad, Kinetic, KineticPerLoad, StribeckVelocity,
};
use super::selection::Selection;
use super::solved::Solved;
use super::warning::Warning;
use crate::{DryLaw, Model, Stribeck, Viscous};

/// What each added parameter must earn in `freedom · ln(cost ratio)`. For two parameters that is
/// an F test at `exp(−6)`, or 0.25 %.
const PENALTY: f64 = 6.0;

/// Residuals count as at least this many independent ones. A smooth misfit looks like correlated
/// noise, and would otherwise veto a far better model.
const FEWEST_INDEPENDENT: f64 = 25.0;

/// A Stribeck curve must lose this share of its height to count as falling.
const LEAST_FALL: f64 = 0.01;

/// The fall is sought at this many speeds, which is about eight a decade over the widest range.
const TRIAL_SPEEDS: usize = 64;

/// How much better a richer model fits the same rows. It exists only where that is significant.
#[derive(Clone, Copy)]
pub(super) struct Improvement {
    /// The test statistic less the penalty for the added parameters. It is positive.
    pub(super) evidence: f64,
    rmse_ratio: f64,
}

impl Improvement {
    pub(super) fn between(
        selection: &Selection<'_>,
        simple: &Solved,
        rich: &Solved,
    ) -> Option<Self> {
        let added = rich.parameters().len() - simple.parameters().len();
        Self::new(selection, simple, &rich.solution.residuals, added)
    }

    /// What a symmetric fit would gain from a level and a slope for each direction.
    pub(super) fn by_asymmetry(
        selection: &Selection<'_>,
        solved: &Solved,
        jacobian: &[Column],
    ) -> Option<Self> {
        let mut added = vec![normalised(selection.velocity.iter().map(|v| v.abs()).collect()).0];
        if !solved.parameters().contains(&Parameter::Offset) {
            added.push(vec![1.0; selection.rows.len()].into());
        }
        added.iter_mut().for_each(|column| solved.problem.weigh(column));
        // Parameters on a bound stay there, or freeing them would pass for asymmetry.
        let free = jacobian.iter().zip(solved.parameters()).filter(|(_, p)| !solved.is_at_bound(p));
        let columns: Vec<_> = free.map(|(column, _)| column).chain(&added).collect();
        let mut residuals = solved.solution.residuals.clone();
        let target = solved.loss.equivalent_residuals(&solved.problem, &residuals);
        let changes = NormalEquations::new(columns.clone(), &target).solve(&|_| false);
        for (&column, change) in columns.iter().zip(&changes) {
            residuals.axpy(-change, column, 1.0);
        }
        Self::new(selection, solved, &residuals, added.len())
    }

    /// Tests the residuals `rich`, which took `added` more parameters than `simple` has.
    fn new(
        selection: &Selection<'_>,
        simple: &Solved,
        rich: &Column,
        added: usize,
    ) -> Option<Self> {
        // Under a robust loss both are weighted as the richer fit is, so outliers decide nothing.
        let weights = simple.loss.weights(&simple.problem, rich);
        let rich = rich.as_slice();
        let root = |row: usize| weights.as_ref().map_or(1.0, |weights| weights[row].sqrt());
        let ordered: Vec<f64> =
            selection.order().iter().map(|&row| rich[row] * root(row)).collect();
        let before = simple.solution.residuals.as_slice().iter().enumerate();
        let before: f64 = before.map(|(row, residual)| (residual * root(row)).powi(2)).sum();
        let unknowns = simple.parameters().len() + added;
        let (statistic, rmse_ratio) =
            compare(before, &ordered, unknowns, simple.problem.rounding_cost());
        let evidence = statistic - PENALTY * added as f64;
        (evidence > 0.0).then_some(Self { evidence, rmse_ratio })
    }

    pub(super) fn as_unequal_directions(self) -> Warning {
        Warning::UnequalDirections { rmse_ratio: self.rmse_ratio }
    }
}

/// How far a series of `residuals`, left by this many unknowns, improves on the cost `before`: a
/// statistic that is χ² if the gain is chance, and the ratio of the RMSEs. Costs below `floor` are
/// rounding.
pub(super) fn compare(before: f64, residuals: &[f64], unknowns: usize, floor: f64) -> (f64, f64) {
    let ratio = (dot(residuals, residuals) + floor) / (before + floor);
    let independent = Noise::new(residuals, unknowns).independent_samples();
    let freedom = independent.max(FEWEST_INDEPENDENT).min(residuals.len() as f64) - unknowns as f64;
    (-freedom.max(0.0) * ratio.ln(), ratio.sqrt())
}

/// Whether a Stribeck fit has found a peak, rather than bent itself to some other misfit: the
/// kinetic level is off its bound, and the curve, viscous part included, falls within the speeds.
/// The levels are taken at this `load`.
pub(super) fn shows_peak(
    solved: &Solved,
    shape: f64,
    load: f64,
    [slowest, fastest]: [f64; 2],
) -> bool {
    let level =
        |fixed, per_load| Some(solved.value(fixed)? + load * solved.value(per_load).unwrap_or(0.0));
    let falls = || {
        let velocity = solved.value(&StribeckVelocity).filter(|&v| v < fastest)?;
        let curve = Stribeck::new(
            level(&Breakaway, &BreakawayPerLoad)?,
            level(&Kinetic, &KineticPerLoad)?,
            velocity,
        );
        let viscous = Viscous::new(solved.value(&Parameter::Viscous)?).ok()?;
        let law = curve.ok()?.with_shape(shape).ok()?.plus(viscous);
        let factor = (fastest / slowest).powf(1.0 / (TRIAL_SPEEDS - 1) as f64);
        let speeds = std::iter::successors(Some(slowest), |speed| Some(speed * factor));
        let mut highest = 0.0_f64;
        speeds.take(TRIAL_SPEEDS).map(|speed| -law.sliding_force(speed, 1.0)).find(|&effort| {
            highest = highest.max(effort);
            effort < (1.0 - LEAST_FALL) * highest
        })
    };
    let has_level = |name| solved.value(name).is_some() && !solved.is_at_bound(name);
    (has_level(&Kinetic) || has_level(&KineticPerLoad)) && falls().is_some()
}
