//! Quick impulse solvers, for a contact that is the same in all directions and for one with two
//! axes.
//!
//! They accept only what is valid and well within range, so their input needs no checks.

use super::Impulse;
use super::inverse_mass::{is_symmetric, round_mobility};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, huge, in_safe_range, positive_part, tiny};

/// The most Newton iterations, which only guards against a hang. Three are typical.
pub(super) const MAX_ITERATIONS: usize = 100;

/// `rounding` is the relative rounding of the matrix, within which it may be singular.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn solve_quickly<T: Real, V: Coords<T>>(
    limits: &V,
    inverse_mass: &V::Matrix,
    rounding: T,
    free: &V,
) -> Option<Impulse<V>> {
    match radius(limits).zip(round_mobility(inverse_mass)) {
        Some((limit, mobility)) => solve_round(limit, mobility, free),
        None if free.dim() == 2 => solve_planar(limits, inverse_mass, rounding, free),
        None => None,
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
    rounding: T,
    free: &V,
) -> Option<Impulse<V>> {
    let (l0, l1) = (limits.at(0), limits.at(1));
    let (w00, w01, w11) =
        (inverse_mass.entry(0, 0), inverse_mass.entry(1, 0), inverse_mass.entry(1, 1));
    let (a00, a01, a11) = (l0 * l0 * w00, l0 * l1 * w01, l1 * l1 * w11);
    let (b0, b1) = (l0 * free.at(0), l1 * free.at(1));
    let (trace, determinant, pull) = (a00 + a11, a00 * a11 - a01 * a01, b0 * b0 + b1 * b1);
    // The iteration forms up to sixth powers of these magnitudes.
    let is_valid = l0 > T::zero()
        && l1 > T::zero()
        && a00 > T::zero()
        && w00 * w11 - w01 * w01 > rounding * (w00 + w11) * (w00 + w11)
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
        // Convergence is quadratic, so stop once the step is below `√ε` of the distance to the
        // nearest pole.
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
