//! The impulse `P` that minimises `½·PᵀWP + Pᵀv` inside an ellipsoid.
//!
//! With `P = limits∘y`, `A = diag(limits)·W·diag(limits)` and `b = limits∘v`, a sliding contact
//! has `(A + λI)·y = −b` and `|y| = 1` for one `λ > 0`. Newton's method on `1/|y(λ)| = 1` rises
//! monotonically to that `λ` from any lower bound, since the function is concave. Scaling the
//! holding impulse radially onto the ellipsoid would be wrong unless `A` is round.

use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::ellipsoid::{in_units_of, with_friction};
use crate::numerics::linear::{Cholesky, MatrixOps};
use crate::numerics::scalar::{
    Real, epsilon, huge, in_safe_range, is_float, positive_part, real, tiny,
};

/// Newton's method typically takes three. The limit only guards against a hang.
const MAX_ITERATIONS: usize = 100;

/// What friction does over one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Impulse<V> {
    /// The impulse on the moving body, viscous part included.
    pub impulse: V,
    /// The relative velocity after the step.
    pub velocity: V,
    /// Whether friction holds. If so, the velocity is exactly zero on every axis with friction.
    pub stuck: bool,
}

impl<V> Impulse<V> {
    pub(crate) fn checked<T: Real>(self) -> Result<Self>
    where
        V: Coords<T>,
    {
        check::no_overflow("impulse", self.impulse.components())?;
        check::no_overflow("velocity", self.velocity.components())?;
        Ok(self)
    }
}

/// Solves for unchecked input. The fast paths accept only what is valid, so they need no checks.
#[inline(always)]
pub(crate) fn solve_unchecked<T: Real, V: Coords<T>>(
    coefficients: &V,
    free: V,
    inverse_mass: &V::Matrix,
    normal_impulse: T,
) -> Result<Impulse<V>> {
    let axes = coefficients.dim();
    if free.dim() == axes
        && inverse_mass.row_count() == axes
        && inverse_mass.entries().len() == axes * axes
        && let Some(solution) =
            solve_quickly(&coefficients.scaled(normal_impulse), inverse_mass, &free)
    {
        return Ok(solution);
    }
    // Copied in and out, so that the fast paths' vectors need no address and stay in registers.
    let copy = |vector: &V| V::copied_from(vector.components());
    let slow = check_and_solve(coefficients, copy(&free), inverse_mass, normal_impulse)?;
    Ok(Impulse { impulse: copy(&slow.impulse), velocity: copy(&slow.velocity), stuck: slow.stuck })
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
    check_inverse_mass::<T, V>(free.dim(), inverse_mass)?;
    solve_generally(&coefficients.scaled(positive_part(normal_impulse)), inverse_mass, &free)?
        .checked()
}

pub(crate) fn check_inverse_mass<T: Real, V: Coords<T>>(
    axes: usize,
    matrix: &V::Matrix,
) -> Result<()> {
    check::square("inverse mass", axes, matrix)?;
    let symmetric = (0..axes).all(|i| (0..i).all(|j| is_symmetric(matrix, i, j)));
    if symmetric && Cholesky::<T, V>::new(matrix.clone()).is_some() {
        Ok(())
    } else {
        Err(Error::NotPositiveDefinite)
    }
}

/// An engine's matrix is a product of others, and so is symmetric only to rounding.
#[inline(always)]
fn is_symmetric<T: Real>(matrix: &impl Square<T>, i: usize, j: usize) -> bool {
    (matrix.entry(i, j) - matrix.entry(j, i)).abs()
        <= epsilon::<T>().sqrt() * (matrix.entry(i, i) + matrix.entry(j, j))
}

/// Solves for checked input.
#[inline]
pub(crate) fn solve<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    free: &V,
) -> Result<Impulse<V>> {
    solve_quickly(limits, inverse_mass, free)
        .map_or_else(|| solve_generally(limits, inverse_mass, free), Ok)
}

#[inline(always)]
fn solve_quickly<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    free: &V,
) -> Option<Impulse<V>> {
    let (axes, limit, mobility) = (free.dim(), limits.at(0), inverse_mass.entry(0, 0));
    let is_round = (1..axes).all(|i| {
        limits.at(i) == limit
            && inverse_mass.entry(i, i) == mobility
            && (0..i)
                .all(|j| inverse_mass.entry(i, j).is_zero() && inverse_mass.entry(j, i).is_zero())
    });
    // Dual numbers that are equal in value may differ in derivative, and so are not round.
    if is_round && (axes == 1 || is_float::<T>()) {
        solve_round(limit, mobility, free)
    } else if axes == 2 {
        solve_planar(limits, inverse_mass, free)
    } else {
        None
    }
}

/// Equal limits and equal mobility on all axes: a clamp to the ball.
#[inline(always)]
fn solve_round<T: Real, V: Coords<T>>(limit: T, mobility: T, free: &V) -> Option<Impulse<V>> {
    let reach = limit * mobility;
    let speed_squared = free.inner(free);
    let floor = tiny::<T>().sqrt().sqrt();
    if limit > floor && mobility > floor && speed_squared + reach * reach < huge() {
        Some(if speed_squared <= reach * reach {
            Impulse {
                impulse: free.mapped(|v| (T::zero() - v) / mobility),
                velocity: free.zeros_like(),
                stuck: true,
            }
        } else {
            let impulse = if free.dim() == 1 {
                free.mapped(|v| if v > T::zero() { -limit } else { limit })
            } else {
                free.scaled(-limit / speed_squared.sqrt())
            };
            Impulse { velocity: free.add_scaled(mobility, &impulse), impulse, stuck: false }
        })
    } else {
        None
    }
}

/// Two axes, where `y(λ) = −(adj(A)·b + λ·b) / det(A + λI)` needs no factorisation.
#[inline(always)]
fn solve_planar<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    free: &V,
) -> Option<Impulse<V>> {
    let (l0, l1) = (limits.at(0), limits.at(1));
    let (a00, a01, a11) = (
        l0 * l0 * inverse_mass.entry(0, 0),
        l0 * l1 * inverse_mass.entry(1, 0),
        l1 * l1 * inverse_mass.entry(1, 1),
    );
    let (b0, b1) = (l0 * free.at(0), l1 * free.at(1));
    let (trace, determinant, pull) = (a00 + a11, a00 * a11 - a01 * a01, b0 * b0 + b1 * b1);
    // The iteration forms up to sixth powers of these magnitudes.
    let is_valid = l0 > T::zero()
        && l1 > T::zero()
        && a00 > T::zero()
        && inverse_mass.entry(0, 0) * inverse_mass.entry(1, 1) > inverse_mass.entry(1, 0).powi(2)
        && is_symmetric(inverse_mass, 1, 0)
        && determinant * determinant * determinant > tiny()
        && in_safe_range((pull + trace * trace).powi(3));
    if !is_valid {
        return None;
    }
    let (g0, g1) = (a11 * b0 - a01 * b1, a00 * b1 - a01 * b0);
    let impulse_along = |y0: T, y1: T, scale: T| {
        V::from_axes(2, |axis| if axis == 0 { l0 * y0 * scale } else { l1 * y1 * scale })
    };
    if g0 * g0 + g1 * g1 <= determinant * determinant {
        return Some(Impulse {
            impulse: impulse_along(g0, g1, -T::one() / determinant),
            velocity: free.zeros_like(),
            stuck: true,
        });
    }
    let mut shift =
        positive_part(pull.sqrt() - (a00 * b0 * b0 + (a01 + a01) * b0 * b1 + a11 * b1 * b1) / pull);
    for _ in 0..MAX_ITERATIONS {
        let (y0, y1) = (g0 + shift * b0, g1 + shift * b1);
        let (square, divisor) = (y0 * y0 + y1 * y1, (shift + trace) * shift + determinant);
        let divisor_slope = shift + shift + trace;
        let step = (square.sqrt() - divisor)
            * (square / (divisor_slope * square - divisor * (y0 * b0 + y1 * b1)));
        shift += step;
        // Convergence is quadratic, on the scale of the distance to the nearest pole. Halley's
        // method saves an iteration, but measured slower.
        if step * divisor_slope <= epsilon::<T>().sqrt() * divisor {
            break;
        }
    }
    let (y0, y1) = (g0 + shift * b0, g1 + shift * b1);
    let impulse = impulse_along(y0, y1, -T::one() / ((shift + trace) * shift + determinant));
    Some(Impulse {
        velocity: free.added(&impulse.transformed(inverse_mass)),
        impulse,
        stuck: false,
    })
}

/// The impulse that stops every axis with friction, if it lies inside the limits.
#[inline]
pub(crate) fn hold<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    free: &V,
) -> Option<Impulse<V>> {
    if limits.all_zero() {
        return None;
    }
    let friction_block = V::Matrix::tabulated(free.dim(), |i, j| {
        if i == j || !(limits.at(i).is_zero() || limits.at(j).is_zero()) {
            inverse_mass.entry(i, j)
        } else {
            T::zero()
        }
    });
    let impulse = Cholesky::<T, V>::new(friction_block)?
        .solve(&limits.zipped(free, with_friction))
        .mapped(|value| T::zero() - value);
    (in_units_of(limits, &impulse).length() <= T::one()).then(|| {
        let moved = free.added(&impulse.transformed(inverse_mass));
        Impulse {
            impulse,
            velocity: moved.minus(&limits.zipped(&moved, with_friction)),
            stuck: true,
        }
    })
}

fn solve_generally<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    free: &V,
) -> Result<Impulse<V>> {
    if let Some(held) = hold(limits, inverse_mass, free) {
        return Ok(held);
    }
    let axes = free.dim();
    let radius = peak_by(axes, |axis| limits.at(axis));
    if radius.is_zero() {
        return Ok(Impulse { impulse: free.zeros_like(), velocity: free.clone(), stuck: false });
    }
    // A limit whose square would vanish beside the largest one's is no limit.
    let shape =
        limits.mapped(
            |limit| if limit / radius < tiny::<T>().sqrt() { T::zero() } else { limit / radius },
        );
    let size =
        peak_by(axes, |axis| shape.at(axis) * shape.at(axis) * inverse_mass.entry(axis, axis));
    let matrix = V::Matrix::tabulated(axes, |i, j| {
        if i == j && shape.at(i).is_zero() {
            T::one()
        } else {
            shape.at(i) * inverse_mass.entry(i, j) / size * shape.at(j)
        }
    });
    let weighted = shape.zipped(free, |share, velocity| share * velocity);
    let (direction, pull) = (weighted.heading(), weighted.length() / radius / size);
    let opposed = if pull * epsilon() > T::one() || pull.is_zero() {
        direction
    } else {
        on_unit_sphere(&matrix, &direction, pull)?
    };
    let impulse = limits.zipped(&opposed, |limit, share| T::zero() - limit * share);
    Ok(Impulse { velocity: free.added(&impulse.transformed(inverse_mass)), impulse, stuck: false })
}

/// The unit vector `(matrix + λI)⁻¹ · pull · direction`.
fn on_unit_sphere<T: Real, V: Coords<T>>(matrix: &V::Matrix, direction: &V, pull: T) -> Result<V> {
    let right = direction.scaled(pull);
    // A lower bound by Jensen's inequality, and exact where the matrix is round.
    let mut shift = positive_part(pull - direction.inner(&direction.transformed(matrix)));
    let mut solution = direction.clone();
    let mut converged = false;
    for _ in 0..MAX_ITERATIONS {
        let factors =
            Cholesky::<T, V>::new(matrix.shifted(shift)).ok_or(Error::NotPositiveDefinite)?;
        let unscaled = factors.solve(&right);
        let excess = unscaled.length() - T::one();
        solution = unscaled.heading();
        // One step past convergence settles a dual number's derivative too.
        if converged {
            break;
        }
        converged = excess <= epsilon::<T>() * real(64.0);
        shift = positive_part(shift + excess / solution.inner(&factors.solve(&solution)));
    }
    Ok(solution)
}
