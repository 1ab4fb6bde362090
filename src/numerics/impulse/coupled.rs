//! The forces of several contacts at rest, each within its own interval or ellipsoid.
//!
//! In coordinates that have a unit mass, the acceleration `x` minimises `½·|x − push|²` plus the
//! power that the limits take up. Intervals alone make a box. With ellipsoids, the method of
//! multipliers smooths that power within a band about rest, which narrows from round to round, and
//! Newton's method minimises it.

use alloc::vec::Vec;
use core::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::{Impulse, InverseMass};
use crate::error::{Error, Result};
use crate::numerics::coords::{Coords, VectorOps, norm_by, sum_by};
use crate::numerics::linear::{Cholesky, MatrixOps};
use crate::numerics::root;

/// The penalty on a contact's acceleration in each round, as a multiple of the contact's own mass.
/// It stops at 1e12, where a Newton step still has four correct digits.
const PENALTIES: [f64; 12] = [1e1, 1e3, 1e5, 1e7, 1e9, 1e10, 1e11, 1e12, 1e12, 1e12, 1e12, 1e12];

/// The most Newton steps in a round, which only guards against a hang. A round starts near its
/// solution, and takes a few.
const MAX_STEPS: usize = 100;

/// An acceleration below this share of the push is rounding.
const STILL: f64 = 1e-13;

/// A round can end only once its net force is below this share of the acceleration, or below the
/// cube of this share, 1e-9, of the push.
const SETTLED: f64 = 1e-3;

pub(crate) struct Coupled {
    /// One row for each contact axis: its acceleration per unit of each coordinate's. Coordinates
    /// that move no axis are left out.
    rows: DMatrix<f64>,
    /// The first axis of each contact, and then the number of all axes.
    starts: Vec<usize>,
}

/// One round of the method of multipliers.
struct Round<'a> {
    coupled: &'a Coupled,
    /// The rows times the unit of each force: its limit in an ellipsoid, and 1 in an interval.
    rows: &'a DMatrix<f64>,
    limits: &'a [[f64; 2]],
    push: &'a DVector<f64>,
    /// The forces of the last round, in their units.
    forces: &'a DVector<f64>,
    /// The penalty of each contact.
    penalties: Vec<f64>,
}

impl Coupled {
    /// `sizes` has the number of axes of each contact.
    pub(crate) fn new(rows: &[&[f64]], sizes: impl Iterator<Item = usize>) -> Self {
        let used: Vec<usize> =
            (0..rows[0].len()).filter(|&j| rows.iter().any(|row| row[j] != 0.0)).collect();
        let mut starts = alloc::vec![0];
        sizes.for_each(|size| starts.push(starts[starts.len() - 1] + size));
        Self { rows: DMatrix::from_fn(rows.len(), used.len(), |i, j| rows[i][used[j]]), starts }
    }

    pub(crate) fn rows_of(&self, contact: usize) -> Range<usize> {
        self.starts[contact]..self.starts[contact + 1]
    }

    fn contacts(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// The acceleration of the coordinates under these forces on the axes.
    pub(crate) fn push_of(&self, forces: &DVector<f64>) -> DVector<f64> {
        self.rows.tr_mul(forces)
    }

    /// The forces, and the accelerations that they leave, which are exactly zero for a contact that
    /// holds. `limits` has each axis's limit against a motion forwards, and against one backwards.
    pub(crate) fn solve(
        &self,
        limits: &[[f64; 2]],
        push: &DVector<f64>,
    ) -> Result<Impulse<DVector<f64>>> {
        let axes = limits.len();
        if self.starts.len() > axes {
            let [lower, upper] = [(0, -1.0), (1, 1.0)]
                .map(|(side, sign)| DVector::from_axes(axes, |i| sign * limits[i][side]));
            let product = |i: usize, j: usize| {
                sum_by(self.rows.ncols(), |k| self.rows[(i, k)] * self.rows[(j, k)])
            };
            let mass = InverseMass::<f64, DVector<f64>>::new(DMatrix::tabulated(axes, product));
            return mass.solve_in_box(&lower, &upper, &(&self.rows * push));
        }
        // Scale the push to length 1, so that no square overflows or underflows.
        let size = Some(push.length()).filter(|&size| size > 0.0).unwrap_or(1.0);
        let limits: Vec<[f64; 2]> =
            limits.iter().map(|pair| pair.map(|limit| limit / size)).collect();
        let found = self.solve_with_ellipsoids(&limits, &(push / size));
        let (forces, onward) = found.ok_or(Error::NotConverged { name: "contacts' forces" })?;
        Ok(Impulse { impulse: forces * size, velocity: onward * size, stuck: false })
    }

    fn solve_with_ellipsoids(
        &self,
        limits: &[[f64; 2]],
        push: &DVector<f64>,
    ) -> Option<(DVector<f64>, DVector<f64>)> {
        let mut units = DVector::filled(limits.len(), 1.0);
        self.contacts()
            .filter(|axes| axes.len() > 1)
            .flatten()
            .for_each(|axis| units[axis] = limits[axis][0]);
        let rows = DMatrix::from_fn(limits.len(), push.len(), |i, j| units[i] * self.rows[(i, j)]);
        let size = |rows: &DMatrix<f64>, axes: Range<usize>| rows.rows_range(axes).norm();
        let sizes: Vec<f64> = self.contacts().map(|axes| size(&rows, axes)).collect();
        let (mut forces, mut x) = (units.zeros_like(), push.clone());
        for penalty in PENALTIES {
            let penalties = sizes
                .iter()
                .map(|size| {
                    Some(penalty / (size * size)).filter(|it| it.is_finite()).unwrap_or(0.0)
                })
                .collect();
            let round =
                Round { coupled: self, rows: &rows, limits, push, forces: &forces, penalties };
            x = round.minimum(x)?;
            let next = round.forces_at(&x, None);
            let change = |(axes, size): (Range<usize>, &f64)| {
                (next.rows_range(axes.clone()) - forces.rows_range(axes)).norm() * size
            };
            let is_done = self
                .contacts()
                .zip(&sizes)
                .map(change)
                .all(|change| change <= penalty * STILL * 0.01);
            forces = next;
            if is_done {
                break;
            }
        }
        let mut onward = &self.rows * x;
        for axes in self.contacts() {
            if onward.rows_range(axes.clone()).norm() <= STILL * size(&self.rows, axes.clone()) {
                onward.rows_range_mut(axes).fill(0.0);
            }
        }
        Some((forces.component_mul(&units), onward))
    }
}

impl Round<'_> {
    /// The forces at the acceleration `x`. Their slopes against it are added to `curvature`.
    fn forces_at(
        &self,
        x: &DVector<f64>,
        mut curvature: Option<&mut DMatrix<f64>>,
    ) -> DVector<f64> {
        let mut forces = self.rows * x;
        for (axes, &penalty) in self.coupled.contacts().zip(&self.penalties) {
            axes.clone().for_each(|axis| forces[axis] = self.forces[axis] - penalty * forces[axis]);
            let (trial, first) = (&mut forces.as_mut_slice()[axes.clone()], axes.start);
            // A force on its limit can change only its direction, and by less the further the trial
            // force lies beyond the limit.
            let (is_on_limit, follows) = if let [force] = trial {
                let within = force.clamp(-self.limits[first][0], self.limits[first][1]);
                (false, f64::from(u8::from(core::mem::replace(force, within) == within)))
            } else {
                let level = norm_by(trial.len(), |axis| trial[axis]).max(1.0);
                trial.iter_mut().for_each(|force| *force /= level);
                (level > 1.0, 1.0 / level)
            };
            let Some(curvature) = curvature.as_deref_mut() else { continue };
            let mut rows = self.rows.rows_range(axes).into_owned();
            if is_on_limit {
                let normal = DVector::copied_from(trial);
                rows -= &normal * normal.tr_mul(&rows);
            }
            *curvature += rows.tr_mul(&rows) * (penalty * follows);
        }
        forces
    }

    fn gradient(&self, x: &DVector<f64>, curvature: Option<&mut DMatrix<f64>>) -> DVector<f64> {
        x - self.push - self.rows.tr_mul(&self.forces_at(x, curvature))
    }

    fn minimum(&self, mut x: DVector<f64>) -> Option<DVector<f64>> {
        for _ in 0..MAX_STEPS {
            let mut curvature = DMatrix::identity(x.len(), x.len());
            let gradient = self.gradient(&x, Some(&mut curvature));
            let step =
                -Cholesky::<f64, DVector<f64>>::with_pivots_above(curvature, 0.0)?.solve(&gradient);
            let slope = |share: f64| self.gradient(&x.add_scaled(share, &step), None).dot(&step);
            let (first, last) = ((0.0, gradient.dot(&step)), (1.0, slope(1.0)));
            if first.1 >= 0.0 {
                break;
            }
            let share =
                if last.1 > -0.01 * first.1 { root::bracketed(slope, first, last) } else { 1.0 };
            x = x.add_scaled(share, &step);
            // A short step can still bring a force to its limit, after which the next is long.
            if step.norm() <= 4.0 * f64::EPSILON * (1.0 + x.norm())
                && gradient.norm() <= SETTLED * x.norm().max(SETTLED * SETTLED)
            {
                break;
            }
        }
        Some(x).filter(DVector::all_finite)
    }
}
