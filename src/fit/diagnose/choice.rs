//! Whether the data support a richer model.

use super::warning::Warning;
use crate::fit::data::selection::Selection;
use crate::fit::numerics::linear::{Column, NormalEquations, residuals, square};
use crate::fit::numerics::separable::Solution;
use crate::fit::numerics::statistics::normalised;
use crate::fit::numerics::uncertainty::Noise;
use crate::fit::parameter::Parameter::{
    self, Breakaway, BreakawayPerLoad, Kinetic, KineticPerLoad, StribeckVelocity,
};
use crate::fit::solve::loss::Loss;
use crate::fit::solve::solved::Solved;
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
pub(crate) struct Improvement {
    /// The test statistic less the penalty for the added parameters. It is positive.
    pub(crate) evidence: f64,
    rmse_ratio: f64,
}

impl Improvement {
    pub(crate) fn between(
        selection: &Selection<'_>,
        simple: &Solved,
        rich: &Solved,
    ) -> Option<Self> {
        let added = rich.parameters().len() - simple.parameters().len();
        Self::new(selection, simple, &rich.solution.residuals, added)
    }

    /// What a symmetric fit would gain from a level and a slope for each direction.
    pub(crate) fn by_asymmetry(selection: &Selection<'_>, solved: &Solved) -> Option<Self> {
        let mut added = vec![normalised(selection.of_velocity(f64::abs)).0];
        if !solved.parameters().contains(&Parameter::Offset) {
            added.push(vec![1.0; selection.rows.len()].into());
        }
        added.iter_mut().for_each(|column| solved.problem.weigh(column));
        // Parameters on a bound stay there, or freeing them would pass for asymmetry.
        let unknowns = solved.jacobian().into_iter().zip(solved.parameters());
        let free = unknowns.filter(|(_, parameter)| !solved.is_at_bound(parameter));
        let columns: Vec<&Column> = free.map(|(column, _)| column).chain(&added).collect();
        let Solution { residuals: before, cost, .. } = &solved.solution;
        let target = solved.loss.equivalent_residuals(&solved.problem, before);
        let equations = NormalEquations::new(columns.iter().copied(), &target);
        // A gain that would be chance even among independent rows needs no closer look.
        let best_case = -(before.len() as f64) * (1.0 - equations.explained() / cost).ln();
        if solved.loss == Loss::Squared && best_case < PENALTY * added.len() as f64 {
            return None;
        }
        let after = residuals(before, &columns, &equations.solve(&|_| false));
        Self::new(selection, solved, &after, added.len())
    }

    /// Tests the residuals `rich`, which took `added` more parameters than `simple` has.
    fn new(
        selection: &Selection<'_>,
        simple: &Solved,
        rich: &Column,
        added: usize,
    ) -> Option<Self> {
        // Under a robust loss both are weighted as the richer fit is, so outliers decide nothing.
        let (before, ordered) = match simple.loss.weights(&simple.problem, rich) {
            None => (simple.solution.cost, selection.in_order(rich.as_slice())),
            Some(weights) => {
                let roots = Column::from(weights).map(f64::sqrt);
                let before = square(&simple.solution.residuals.component_mul(&roots));
                (before, selection.in_order(rich.component_mul(&roots).as_slice()))
            }
        };
        let unknowns = simple.parameters().len() + added;
        let (statistic, rmse_ratio) =
            compare(before, &ordered, unknowns, simple.problem.rounding_cost());
        let evidence = statistic - PENALTY * added as f64;
        (evidence > 0.0).then_some(Self { evidence, rmse_ratio })
    }

    pub(crate) fn as_unequal_directions(self) -> Warning {
        Warning::UnequalDirections { rmse_ratio: self.rmse_ratio }
    }
}

/// How far a series of `residuals`, left by this many unknowns, improves on the cost `before`: a
/// statistic that is χ² if the gain is chance, and the ratio of the RMSEs. Costs below `floor` are
/// rounding.
pub(crate) fn compare(before: f64, residuals: &[f64], unknowns: usize, floor: f64) -> (f64, f64) {
    let noise = Noise::new(residuals, unknowns);
    let ratio = (noise.square() + floor) / (before + floor);
    let independent = noise.independent_samples();
    let freedom = independent.max(FEWEST_INDEPENDENT).min(residuals.len() as f64) - unknowns as f64;
    (-freedom.max(0.0) * ratio.ln(), ratio.sqrt())
}

/// Whether a Stribeck fit has found a peak, rather than bent itself to some other misfit: the
/// kinetic level is off its bound, and the curve, viscous part included, falls within the speeds.
/// The levels are taken at this `load`.
pub(crate) fn shows_peak(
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
