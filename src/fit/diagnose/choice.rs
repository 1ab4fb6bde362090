//! The tests that choose among the laws without memory.

use super::partial_test::PartialTest;
use super::warning::Warning;
use crate::fit::data::selection::Selection;
use crate::fit::numerics::linear::{Column, square};
use crate::fit::parameter::Parameter::{
    self, Breakaway, BreakawayPerLoad, Kinetic, KineticPerLoad, StribeckVelocity,
};
use crate::fit::solve::solved::Solved;
use crate::{DryLaw, Model, Stribeck, Viscous};

/// The penalty per added parameter on the statistic `freedom · ln(cost ratio)`. For two parameters
/// it equals an F test at `exp(−6)`, or 0.25 %.
const PENALTY: f64 = 6.0;

/// A Stribeck curve must lose this share of its height to count as falling.
const LEAST_FALL: f64 = 0.01;

/// The number of speeds at which a fall is sought: about eight per decade over the widest range.
const TRIAL_SPEEDS: usize = 64;

/// A significant improvement of a richer model over a simpler one on the same rows.
#[derive(Clone, Copy)]
pub(crate) struct Improvement {
    /// The test statistic less the penalty for the added parameters. It is positive.
    pub(crate) evidence: f64,
    rmse_ratio: f64,
}

impl Improvement {
    /// Tests `rich` against `simple`.
    pub(crate) fn between(
        selection: &Selection<'_>,
        simple: &Solved,
        rich: &Solved,
    ) -> Option<Self> {
        let (unknowns, residuals) = (rich.parameters().len(), &rich.solution.residuals);
        // Under a robust loss, give both fits the richer one's weights, so that outliers cannot
        // decide.
        let (before, ordered) = match simple.loss.weights(&simple.problem, residuals) {
            None => (simple.solution.cost, selection.in_order(residuals.as_slice())),
            Some(weights) => {
                let roots = Column::from(weights).map(f64::sqrt);
                let before = square(&simple.solution.residuals.component_mul(&roots));
                (
                    before,
                    selection
                        .in_order(residuals.component_mul(&roots).as_slice())
                        .into_owned()
                        .into(),
                )
            }
        };
        let PartialTest { statistic, rmse_ratio } =
            PartialTest::new(before, &ordered, unknowns, simple.problem.rounding_cost());
        let evidence = statistic - PENALTY * (unknowns - simple.parameters().len()) as f64;
        (evidence > 0.0).then_some(Self { evidence, rmse_ratio })
    }

    pub(crate) fn as_unequal_directions(self) -> Warning {
        Warning::UnequalDirections { rmse_ratio: self.rmse_ratio }
    }
}

/// Whether a Stribeck fit has found a real peak and has not merely absorbed some other misfit. The
/// kinetic level must be above zero, and the curve, viscous part included, must fall within the
/// measured speeds. The levels are taken at this `load`.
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
