//! The impulse inside an ellipsoid, in any dimension and for an inverse mass of any rank.
//!
//! With `P = limits∘y`, `A = diag(limits)·W·diag(limits)` and `b = limits∘v`, a sliding contact
//! has `(A + λI)·y = −b` and `|y| = 1` for one `λ > 0`. Newton's method on `1/|y(λ)| = 1` rises
//! monotonically to that `λ` from any lower bound, since the function is concave. Scaling the
//! holding impulse radially onto the ellipsoid would be wrong unless `A` is round.

use super::inverse_mass::entry_rounding;
use super::quick::{MAX_ITERATIONS, solve_quickly};
use super::singular::{Factorisation, orthogonal_part, orthonormal_basis};
use super::{Impulse, InverseMass};
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::ellipsoid::{level, opposing_force, with_friction, without_friction};
use crate::numerics::linear::{Cholesky, MatrixOps};
use crate::numerics::scalar::{Real, epsilon, positive_part, real, saturated, tiny};

/// Checks the input, and solves for limits of `coefficients` times the normal impulse.
#[inline(always)]
pub(crate) fn solve_raw_input<T: Real, V: Coords<T>>(
    coefficients: &V,
    free: V,
    inverse_mass: &V::Matrix,
    normal_impulse: T,
) -> Result<Impulse<V>> {
    let (axes, limits) = (coefficients.dim(), coefficients.scaled(normal_impulse));
    if free.dim() == axes
        && inverse_mass.has_size(axes)
        && let Some(solution) = solve_quickly(&limits, inverse_mass, entry_rounding(axes), &free)
    {
        return Ok(solution);
    }
    Ok(check_and_solve(coefficients, free.copied(), inverse_mass, normal_impulse)?.copied())
}

#[inline(never)]
fn check_and_solve<T: Real, V: Coords<T>>(
    coefficients: &V,
    free: V,
    inverse_mass: &V::Matrix,
    normal_impulse: T,
) -> Result<Impulse<V>> {
    check::vector("free velocity", coefficients.dim(), free.components())?;
    Rule::Finite.check("normal impulse", normal_impulse)?;
    InverseMass::<T, V>::checked(free.dim(), inverse_mass)?
        .solve_generally(&coefficients.scaled(positive_part(normal_impulse)), &free, T::zero())?
        .checked()
}

// Below, `speed` is the size of the velocities from which `free` was computed, if that is more than
// its own. It sets the rounding of `free`, below which a velocity in an immobile direction counts
// as zero.
impl<T: Real, V: Coords<T>> InverseMass<T, V> {
    /// The impulse inside the limits, and whether it stops every axis with friction.
    #[inline]
    pub(crate) fn solve(&self, limits: &V, free: &V, speed: T) -> Result<Impulse<V>> {
        self.solve_quickly(limits, free)
            .map_or_else(|| self.solve_generally(limits, free, speed), Ok)
    }

    /// `solve` for the quick cases: a contact that is the same in all directions, or has two axes.
    #[inline(always)]
    pub(crate) fn solve_quickly(&self, limits: &V, free: &V) -> Option<Impulse<V>> {
        solve_quickly(limits, &self.matrix, self.rounding, free)
    }

    /// The impulse that stops every axis with friction, if it lies inside the limits. Of several,
    /// it is the smallest in units of the limits.
    pub(crate) fn hold(&self, limits: &V, free: &V, speed: T) -> Option<Impulse<V>> {
        if limits.all_zero() {
            return None;
        }
        let impulse = match self.friction_factors(limits) {
            Some(factors) => factors.solve(&limits.zipped(free, with_friction)),
            None => {
                let problem = UnitProblem::new(self, limits, free, speed, false);
                let factors =
                    Cholesky::<T, V>::with_pivots_above(problem.matrix.clone(), T::zero())?;
                let shares = factors.solve(&problem.direction).scaled(problem.pull);
                limits.zipped(&problem.on_axes(shares), |limit, share| limit * share)
            }
        };
        (level(limits, &impulse) <= T::one()).then(|| {
            let held = self.outcome(impulse.mapped(|value| T::zero() - value), free);
            Impulse {
                velocity: limits.zipped(&held.velocity, without_friction),
                stuck: true,
                ..held
            }
        })
    }

    fn solve_generally(&self, limits: &V, free: &V, speed: T) -> Result<Impulse<V>> {
        if let Some(held) = self.hold(limits, free, speed) {
            return Ok(held);
        }
        if limits.all_zero() {
            // The impulse is zero, but this form keeps a dual number's derivative by the limits.
            let impulse = limits.zipped(&free.heading(), |limit, share| T::zero() - limit * share);
            return Ok(self.outcome(impulse, free));
        }
        let factors = self.friction_factors(limits);
        // Cap each limit at `1/ε` times the holding impulse, which does not change the result. A
        // larger one would make the other limits' squares underflow once they are scaled by it.
        let limits = &factors.as_ref().map_or(limits.clone(), |factors| {
            let ample = factors.solve(&limits.zipped(free, with_friction)).length() / epsilon();
            limits.mapped(|limit| if ample < limit { ample } else { limit })
        });
        let problem = UnitProblem::new(self, limits, free, speed, factors.is_some());
        // Friction too weak to change the velocity simply opposes the free velocity.
        if problem.pull * epsilon() > T::one() || problem.pull.is_zero() {
            return Ok(self.outcome(opposing_force(limits, free), free));
        }
        let shares = problem.on_axes(problem.on_unit_sphere()?);
        Ok(self.outcome(limits.zipped(&shares, |limit, share| T::zero() - limit * share), free))
    }

    #[inline]
    pub(super) fn outcome(&self, impulse: V, free: &V) -> Impulse<V> {
        Impulse { velocity: free.added(&impulse.transformed(&self.matrix)), impulse, stuck: false }
    }

    /// The factors of the block between the axes with friction, if it is clearly definite.
    fn friction_factors(&self, limits: &V) -> Option<Cholesky<T, V>> {
        let mut block = friction_block(&self.matrix, limits);
        let filler = block.largest_diagonal();
        for axis in (0..limits.dim()).filter(|&axis| limits.at(axis).is_zero()) {
            block.set(axis, axis, filler);
        }
        self.factors_of(block)
    }
}

fn friction_block<T: Real, V: Coords<T>>(matrix: &V::Matrix, limits: &V) -> V::Matrix {
    V::Matrix::tabulated(limits.dim(), |i, j| {
        with_friction(limits.at(i), with_friction(limits.at(j), matrix.entry(i, j)))
    })
}

/// `(matrix + λI)·y = pull·direction`: the problem in units in which the ellipsoid is the unit
/// sphere and the matrix is of order one.
struct UnitProblem<T: Real, V: Coords<T>> {
    matrix: V::Matrix,
    direction: V,
    pull: T,
    /// For a singular `W`, the problem's axes: first those that can move, and then one along the
    /// velocity that no impulse can stop. No other takes any impulse.
    basis: Option<V::Matrix>,
    /// A lower bound on `λ` that keeps the matrix regular.
    least_shift: T,
}

impl<T: Real, V: Coords<T>> UnitProblem<T, V> {
    fn new(mass: &InverseMass<T, V>, limits: &V, free: &V, speed: T, is_definite: bool) -> Self {
        let (axes, radius) = (free.dim(), limits.peak());
        // A limit whose square would underflow, once scaled by the largest, counts as zero.
        let shape = limits.mapped(|limit| limit / radius);
        let shape =
            shape.mapped(|share| if share < tiny::<T>().sqrt() { T::zero() } else { share });
        let size = peak_by(axes, |axis| shape.at(axis).powi(2) * mass.matrix.entry(axis, axis));
        let (reach, size) =
            (saturated(radius * size), if size.is_zero() { T::one() } else { size });
        let weigh = |vector: &V| shape.zipped(vector, |share, value| share * value);

        let (mut matrix, mut weighted, mut basis, mut immobile);
        if is_definite {
            let entry = |i, j| shape.at(i) * mass.matrix.entry(i, j) / size * shape.at(j);
            (matrix, weighted) = (V::Matrix::tabulated(axes, entry), weigh(free));
            (basis, immobile) = (None, None);
        } else {
            let (block, slip) =
                (friction_block(&mass.matrix, &shape), shape.zipped(free, with_friction));
            // The rounding of the velocity includes that of the change which an impulse at the
            // limit makes.
            let speed = speed + reach;
            let Factorisation { columns, rank, unreachable, .. } =
                Factorisation::new(&block, mass.rounding, &slip, speed);
            let columns =
                V::Matrix::tabulated(axes, |i, j| shape.at(i) * columns.entry(i, j) / size.sqrt());
            let mobile = orthonormal_basis::<T, V>(&columns, rank);
            let coordinates = mobile.transposed().times(&columns);
            matrix = coordinates.times(&coordinates.transposed());
            weighted = weigh(free).transformed_back(&mobile);
            let across = orthogonal_part(&mobile, &weigh(&unreachable));
            (basis, immobile) = (Some(mobile), None);
            if let Some(basis) = basis.as_mut().filter(|_| rank < axes && !across.all_zero()) {
                basis.set_column(rank, across.heading().components());
                weighted.components_mut()[rank] = across.length();
                immobile = Some(rank);
            }
        }
        for axis in (0..axes).filter(|&axis| Some(axis) != immobile) {
            if matrix.entry(axis, axis).is_zero() {
                matrix.set(axis, axis, T::one());
            }
        }
        let (direction, pull) = (weighted.heading(), weighted.length() / radius / size);
        let least_shift =
            immobile.map_or(T::zero(), |axis| (pull * direction.at(axis)).max(tiny()));
        Self { matrix, direction, pull, basis, least_shift }
    }

    fn on_axes(&self, shares: V) -> V {
        self.basis.as_ref().map(|basis| shares.transformed(basis)).unwrap_or(shares)
    }

    /// The `y` of length 1. It is shorter where only an axis with a vanishing limit slides.
    fn on_unit_sphere(&self) -> Result<V> {
        let Self { matrix, direction, pull, least_shift, .. } = self;
        // A lower bound by Jensen's inequality, and exact where the matrix is round.
        let mut shift = (*pull - direction.inner(&direction.transformed(matrix))).max(*least_shift);
        let (right, mut converged) = (direction.scaled(*pull), false);
        for _ in 0..MAX_ITERATIONS {
            let factors = Cholesky::<T, V>::with_pivots_above(matrix.shifted(shift), T::zero())
                .ok_or(Error::NotPositiveDefinite)?;
            let unscaled = factors.solve(&right);
            let (excess, solution) = (unscaled.length() - T::one(), unscaled.heading());
            // One more step after convergence makes a dual number's derivative converge too.
            if converged {
                return Ok(if shift.is_zero() && excess < T::zero() { unscaled } else { solution });
            }
            let next = shift + excess / solution.inner(&factors.solve(&solution));
            // The shift only rises, until rounding stops it.
            converged =
                excess <= epsilon::<T>() * real(64.0) || next <= shift * (T::one() + epsilon());
            shift = next.max(*least_shift);
        }
        Err(Error::NotConverged { name: "impulse" })
    }
}
