//! The implicit coupling of a mass to a force that depends on its final velocity.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, huge, is_float, real, tiny};
use crate::numerics::{difference, root};

const MAX_NEWTON_STEPS: usize = 30;
const SETBACKS_PER_AXIS: usize = 8;

/// Solves `v = free + compliance·force(v)`, starting from `guess`.
///
/// Friction saturates within a tiny range of velocity, over which plain Newton steps would jump
/// to and fro. So each only gives a direction, along which a bracketing search finds the balance.
pub(super) fn balance<T: Real, V: Coords<T>>(
    force: impl Fn(&V) -> V,
    free: &V,
    compliance: T,
    guess: V,
) -> V {
    let residual = |velocity: &V| velocity.minus(free).add_scaled(-compliance, &force(velocity));
    let mut error = residual(&guess);
    let (mut velocity, mut setbacks) = (guess, 0);
    for _ in 0..MAX_NEWTON_STEPS {
        let rounding = epsilon::<T>() * real(8.0) * (velocity.length() + free.length());
        if error.length() <= rounding && is_float::<T>() {
            break;
        }
        let direction = newton_direction(&residual, &velocity, &error, free);
        if !direction.all_finite() {
            break;
        }
        if error.length() <= rounding {
            // This last correction is rounding, but it carries a dual number's derivative.
            return velocity.added(&direction);
        }
        let heading = direction.heading();
        let start = error.inner(&heading);
        // The next Newton step is cheaper than a precise search.
        let along = |share: T| {
            let value = residual(&velocity.add_scaled(share, &direction)).inner(&heading);
            if value.abs() <= start.abs() * real(1e-3) { T::zero() } else { value }
        };
        let share = root::outwards(along, (T::zero(), start), T::one(), huge::<T>().sqrt());
        velocity = velocity.add_scaled(share.unwrap_or_else(T::zero), &direction);
        let before = core::mem::replace(&mut error, residual(&velocity));
        // On one axis only rounding or a jump in the force can keep the error from falling.
        setbacks += usize::from(error.length() > before.length() * real(0.5));
        if setbacks > SETBACKS_PER_AXIS * (free.dim() - 1) {
            break;
        }
    }
    velocity
}

/// Newton's step, or steepest descent where friction weakens so fast that Newton's leads uphill.
fn newton_direction<T: Real, V: Coords<T>>(
    residual: &impl Fn(&V) -> V,
    velocity: &V,
    error: &V,
    free: &V,
) -> V {
    let scale = if velocity.all_zero() {
        (free.length() + error.length()) * real(1e-3) + tiny()
    } else {
        velocity.length()
    };
    let jacobian = difference::square_jacobian(residual, velocity, |_| scale);
    let descent = error.scaled(-T::one());
    let newton = descent.transformed(&jacobian.inverted());
    if newton.heading().inner(&descent.heading()) > T::zero() || error.all_zero() {
        newton
    } else {
        descent
    }
}
