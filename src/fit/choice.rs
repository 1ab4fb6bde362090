//! Whether the data support a richer model.

use super::estimate::Solved;
use super::numerics::nnls;
use super::numerics::separable::gram_of;
use super::numerics::statistics::{add_multiple, dot, normalised};
use super::numerics::uncertainty::Noise;
use super::samples::Selection;
use super::{Parameter, Warning};
use crate::{DryLaw, Model, Stribeck, Viscous};

/// What a parameter must earn in `freedom · ln(cost ratio)`. For two parameters that is an F
/// test at 0.25 %.
const PRICE: f64 = 6.0;

/// A smooth misfit looks like correlated noise, and would otherwise veto a far better model.
const FEWEST_INDEPENDENT: f64 = 25.0;

/// A Stribeck curve must lose this share of its height to count as falling.
const LEAST_FALL: f64 = 0.01;

/// What richer residuals gain over simpler ones.
#[derive(Clone, Copy)]
pub(super) struct Gain {
    /// The evidence left after paying for the added parameters.
    pub(super) surplus: f64,
    rmse_ratio: f64,
}

impl Gain {
    pub(super) fn is_real(self) -> bool {
        self.surplus > 0.0
    }

    pub(super) fn as_unequal_directions(self) -> Option<Warning> {
        self.is_real().then_some(Warning::UnequalDirections { rmse_ratio: self.rmse_ratio })
    }
}

/// Compares fits to the same rows.
pub(super) struct Judge<'a> {
    pub(super) selection: &'a Selection<'a>,
    /// See [`Selection::neighbour_order`].
    pub(super) order: Vec<usize>,
}

impl Judge<'_> {
    pub(super) fn compare(&self, simple: &Solved<'_>, rich: &Solved<'_>) -> Gain {
        self.gain(simple, &rich.solution.residuals, rich.labels.len() - simple.labels.len())
    }

    fn gain(&self, simple: &Solved<'_>, rich: &[f64], added: usize) -> Gain {
        // Under a robust loss both are weighted as the richer fit is, so that outliers decide nothing.
        let weights = simple.loss.weights(&simple.problem, rich);
        let weighted = |residuals: &[f64], row: usize| {
            weights.as_ref().map_or(residuals[row], |weights| residuals[row] * weights[row].sqrt())
        };
        let ordered: Vec<f64> = self.order.iter().map(|&row| weighted(rich, row)).collect();
        let before: f64 =
            (0..rich.len()).map(|row| weighted(&simple.solution.residuals, row).powi(2)).sum();
        let floor = simple.problem.rounding_cost();
        let ratio = (dot(&ordered, &ordered) + floor) / (before + floor);
        let unknowns = simple.labels.len() + added;
        let independent = Noise::new(&ordered, unknowns).independent_samples();
        let freedom = independent.max(FEWEST_INDEPENDENT).min(rich.len() as f64) - unknowns as f64;
        Gain {
            surplus: -freedom.max(0.0) * ratio.ln() - PRICE * added as f64,
            rmse_ratio: ratio.sqrt(),
        }
    }

    /// What a symmetric fit would gain from a level and a slope for each direction.
    pub(super) fn asymmetry(&self, solved: &Solved<'_>, jacobian: &[Vec<f64>]) -> Option<Gain> {
        let selection = self.selection;
        if !selection.moves_both_ways() {
            return None;
        }
        let mut added = vec![normalised(selection.velocity.iter().map(|v| v.abs()).collect()).0];
        if !solved.labels.contains(&Parameter::Offset) {
            added.push(vec![1.0; selection.rows.len()]);
        }
        added.iter_mut().for_each(|column| solved.problem.weigh(column));
        // Parameters on a bound stay there, or freeing them would pass for asymmetry.
        let free =
            jacobian.iter().zip(&solved.labels).filter(|(_, label)| !solved.is_at_bound(label));
        let columns: Vec<&Vec<f64>> = free.map(|(column, _)| column).chain(&added).collect();
        let mut residuals = solved.solution.residuals.clone();
        let pulls = solved.loss.equivalent_residuals(&solved.problem, &residuals);
        let moment: Vec<f64> = columns.iter().map(|column| dot(column, &pulls)).collect();
        let changes = nnls::solve(&gram_of(&columns), &moment, &vec![false; columns.len()]);
        for (column, change) in columns.iter().zip(changes) {
            add_multiple(&mut residuals, -change, column);
        }
        Some(self.gain(solved, &residuals, added.len()))
    }
}

/// Whether a Stribeck fit has found a peak, rather than bent itself to some other misfit: the
/// kinetic level is off its bound, and the curve, viscous part included, falls within `speeds`.
pub(super) fn shows_peak(solved: &Solved<'_>, shape: f64, speeds: [f64; 2]) -> bool {
    let falls = || {
        let value = |parameter| solved.value(parameter);
        let stribeck_velocity = value(Parameter::StribeckVelocity).filter(|&v| v < speeds[1])?;
        let curve = Stribeck::new(
            value(Parameter::Breakaway)?,
            value(Parameter::Kinetic)?,
            stribeck_velocity,
        );
        let curve = curve.ok()?.with_shape(value(Parameter::Shape).unwrap_or(shape)).ok()?;
        let law = curve.plus(Viscous::new(value(Parameter::Viscous)?).ok()?);
        let factor = (speeds[1] / speeds[0]).powf(1.0 / 63.0);
        let mut highest = 0.0_f64;
        Some(std::iter::successors(Some(speeds[0]), |speed| Some(speed * factor)).take(64).any(
            |speed| {
                let effort = -law.sliding_force(speed, 1.0);
                highest = highest.max(effort);
                effort < (1.0 - LEAST_FALL) * highest
            },
        ))
    };
    !solved.is_at_bound(&Parameter::Kinetic) && falls() == Some(true)
}
