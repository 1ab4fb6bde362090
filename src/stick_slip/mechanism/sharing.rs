//! Whether stuck contacts can hold their force, and how redundant ones share it.
//!
//! Redundant contacts hold while any sharing of the force is within all limits. By the kinematic
//! theorem of limit analysis, that is so unless there is a motion in which the force would do more
//! work than friction at its limits would dissipate.

use alloc::vec;
use alloc::vec::Vec;

use nalgebra::{DMatrix, DVector};

use super::equations::Forces;
use super::model::{Model, Part, Row};
use crate::error::Result;
use crate::numerics::coords::{Coords, VectorOps, norm_by, peak_by, sum_by};
use crate::numerics::ellipsoid::with_friction;
use crate::numerics::impulse::Coupled;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, plain, real, tiny, to_f64};

/// Each trial scales the limits this share below the factor that seems just enough to hold, so that
/// the solver finds a motion. The error in that factor is the square of this share.
const SHORTFALL: f64 = 1e-6;

/// The most iterations in the search for that factor. Each about squares its error, or with
/// one-dimensional contacts finds another one that gives way.
const MAX_ROUNDS: usize = 50;

impl Part {
    pub(super) fn length<T: Real>(&self, value: impl Fn(usize) -> T + Copy) -> T {
        norm_by(self.rows.len(), |axis| value(self.rows[axis]))
    }

    /// By how much the force `held` is beyond the limits. Within them this is negative.
    pub(super) fn overload<T: Real>(&self, held: &[T], limits: &[[T; 2]]) -> T {
        if let [row] = self.rows[..] {
            return (-held[row] - limits[row][0]).max(held[row] - limits[row][1]);
        }
        let (size, largest) = (self.length(|row| held[row]), self.largest_limit(limits));
        if size.is_zero() || largest.is_zero() {
            return size - largest;
        }
        size - size / self.length(|row| with_friction(limits[row][0], held[row] / limits[row][0]))
    }

    pub(super) fn largest_limit<T: Real>(&self, limits: &[[T; 2]]) -> T {
        peak_by(self.rows.len(), |axis| limits[self.rows[axis]][0].max(limits[self.rows[axis]][1]))
    }

    /// The power that friction at its limits dissipates at the sliding velocity `slip`.
    fn power<T: Real>(&self, slip: &[T], limits: &[[T; 2]]) -> T {
        self.length(|row| slip[row] * limits[row][usize::from(slip[row] < T::zero())])
    }
}

/// A set of parts at rest, with the solver for their coupled forces.
pub(super) struct CoupledParts {
    pub(super) parts: Vec<usize>,
    /// The model's rows, part by part.
    pub(super) rows: Vec<usize>,
    pub(super) solver: Coupled,
}

impl CoupledParts {
    pub(super) fn new<T: Real>(model: &Model<'_, T>, parts: Vec<usize>) -> Self {
        let rows: Vec<usize> =
            parts.iter().flat_map(|&part| model.parts[part].rows.iter().copied()).collect();
        let sizes = parts.iter().map(|&part| model.parts[part].rows.len());
        let solver = Coupled::new(
            &rows.iter().map(|&row| &model.weighted_rows[row][..]).collect::<Vec<_>>(),
            sizes,
        );
        Self { parts, rows, solver }
    }

    /// The entries of `values` for these rows.
    pub(super) fn pick<T: Real>(&self, values: &[T]) -> DVector<f64> {
        DVector::from_axes(self.rows.len(), |index| to_f64(values[self.rows[index]]))
    }

    pub(super) fn pick_limits<T: Real>(&self, limits: &[[T; 2]], share: f64) -> Vec<[f64; 2]> {
        self.rows.iter().map(|&row| limits[row].map(|limit| to_f64(limit) * share)).collect()
    }
}

/// Sorts `items` into the sets that are joined by any chain of pairs.
pub(super) fn connected(
    mut items: Vec<usize>,
    are_joined: &dyn Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut sets = Vec::new();
    while let Some(first) = items.pop() {
        let (mut set, mut seen) = (vec![first], 0);
        while let Some(&item) = set.get(seen) {
            set.extend(items.extract_if(.., |other| are_joined(item, *other)));
            seen += 1;
        }
        set.sort_unstable();
        sets.push(set);
    }
    sets
}

/// Stuck parts whose constraints are redundant, so that force can be shifted between them.
pub(super) struct Group<T> {
    pub(super) members: CoupledParts,
    redundancies: Vec<Row<T>>,
}

impl<T: Real> Group<T> {
    pub(super) fn all(model: &Model<'_, T>, redundancies: &[Row<T>]) -> Vec<Self> {
        if redundancies.is_empty() {
            return Vec::new();
        }
        let parts_in = |forces: &Row<T>| -> Vec<usize> {
            let is_in = |part: &usize| {
                forces.0.iter().any(|entry| model.parts[*part].rows.contains(&entry.0))
            };
            (0..model.parts.len()).filter(is_in).collect()
        };
        let parts: Vec<Vec<usize>> = redundancies.iter().map(parts_in).collect();
        let overlap = |a: usize, b: usize| parts[a].iter().any(|part| parts[b].contains(part));
        let group = |set: Vec<usize>| {
            let members =
                (0..model.parts.len()).filter(|part| set.iter().any(|&i| parts[i].contains(part)));
            let redundancies = set.iter().map(|&index| redundancies[index].clone()).collect();
            Self { members: CoupledParts::new(model, members.collect()), redundancies }
        };
        connected((0..parts.len()).collect(), &overlap).into_iter().map(group).collect()
    }

    /// Shares out the force held, within the limits if that can be done, and gives the group's
    /// overload.
    pub(super) fn share(&self, model: &Model<'_, T>, forces: &mut Forces<T>) -> Result<T> {
        let Forces { held, limits, .. } = forces;
        let parts = || self.members.parts.iter().map(|&part| &model.parts[part]);
        self.spread(held, limits);
        let worst =
            parts().map(|part| part.overload(held, limits)).reduce(T::max).unwrap_or_else(T::zero);
        if worst <= T::zero() {
            return Ok(worst);
        }

        // Find the factor `share` on the limits that just holds. With too small a factor the
        // contacts move, and that motion's work ÷ dissipation is a better lower bound.
        let (push, mut slip) =
            (self.members.solver.push_of(&-self.members.pick(held)), vec![T::zero(); held.len()]);
        let work = |slip: &[T], held: &[T]| -sum_by(held.len(), |row| slip[row] * held[row]);
        let taken_up =
            |slip: &[T]| parts().fold(T::zero(), |sum, part| sum + part.power(slip, limits));
        let (mut share, mut sharing) = (0.0, None);
        for _ in 0..MAX_ROUNDS {
            let found = self
                .members
                .solver
                .solve(&self.members.pick_limits(limits, share * (1.0 - SHORTFALL)), &push)?;
            let speed = found.velocity.amax();
            if speed == 0.0 {
                break;
            }
            self.members
                .rows
                .iter()
                .zip(&found.velocity)
                .for_each(|(&row, &part)| slip[row] = real(part / speed));
            sharing = Some(found.impulse);
            let needed = to_f64(work(&slip, held) / taken_up(&slip));
            if !(needed.is_finite() && needed > share * (1.0 + SHORTFALL)) {
                break;
            }
            share = needed;
        }
        let Some(sharing) = sharing else { return Ok(worst) };
        // The solver's forces fall slightly short of the total, so the remainder is spread as
        // before.
        let rows = || self.members.rows.iter().zip(&sharing);
        rows().for_each(|(&row, &force)| held[row] -= real(force));
        self.spread(held, limits);
        rows().for_each(|(&row, &force)| held[row] += real(force));
        // In exact arithmetic every sharing does the same work in this motion. This sharing is the
        // least sensitive to the motion's rounding error.
        Ok(work(&slip, held) - taken_up(&slip))
    }

    /// Takes the sharing with the least sum of force² / limit. For brakes on one shaft, that is in
    /// proportion to their limits.
    fn spread(&self, held: &mut [T], limits: &[[T; 2]]) {
        let (rows, count) = (&self.members.rows, self.redundancies.len());
        let limit = |row: usize| limits[row][0] + limits[row][1];
        let largest = plain(peak_by(rows.len(), |index| limit(rows[index]))) + tiny();
        let weighted = |forces: &Row<T>| {
            let weight = |row: usize| T::one() / (limit(row) / largest + epsilon::<T>().sqrt());
            Row(forces.0.iter().map(|&(row, force)| (row, force * weight(row))).collect())
        };
        let weighted: Vec<Row<T>> = self.redundancies.iter().map(weighted).collect();
        let (mut normal, mut buffer) = (DMatrix::zeros(count, count), vec![T::zero(); held.len()]);
        for (column, forces) in self.redundancies.iter().enumerate() {
            buffer.fill(T::zero());
            forces.add_to(&mut buffer, T::one());
            (0..count).for_each(|row| normal.set(row, column, weighted[row].times(&buffer)));
        }
        let amounts = DVector::from_axes(count, |row| weighted[row].times(held))
            .transformed(&normal.inverted());
        self.redundancies
            .iter()
            .zip(&amounts)
            .for_each(|(forces, &amount)| forces.add_to(held, -amount));
    }
}
