//! The quick backward Euler step for a law whose friction never weakens with the speed, on a mass
//! that is the same in all directions.
//!
//! The equation then has only one solution, so any starting point will do. The first guess takes
//! the friction at the free velocity. If that is not the solution, Newton's method starts from it,
//! or from rest if the guess reverses the motion.

use super::Balance;
use super::equation::Equation;
use crate::law::Law;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, huge, is_float};

/// The most Newton steps before the general search takes over. A linear transition takes at most
/// one, and a curved one about five.
const MAX_STEPS: usize = 12;

/// The solution for a `free` velocity, where `gain` is `dt / mass`. It is `None` for a law that is
/// not monotone, a dual number, a number near overflow, or if Newton's method does not converge.
#[inline(always)]
pub(crate) fn balance_monotone<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    free: &V,
    gain: T,
    load: T,
) -> Option<Balance<V>> {
    let is_in_range = free.inner(free) + load.abs() + gain < huge();
    if !(is_float::<T>() && law.is_monotone() && gain > T::zero() && is_in_range) {
        return None;
    }
    let guess = law.force_under(free.clone(), load);
    let velocity = free.add_scaled(gain, &guess);
    let friction = law.force_under(velocity.clone(), load);
    let equation = Equation { free, gain: &V::Matrix::uniform(free.dim(), gain) };
    // On one axis, a constant sliding level gives exactly the same force at both velocities.
    let is_met =
        if free.dim() == 1 { friction == guess } else { equation.is_met(&velocity, &friction) };
    if is_met {
        return Some(Balance { velocity, friction });
    }
    let start = if velocity.inner(free) > T::zero() { velocity } else { free.zeros_like() };
    newton(law, free.copied(), gain, load, start.copied())
}

#[inline(never)]
fn newton<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    free: V,
    gain: T,
    load: T,
    mut velocity: V,
) -> Option<Balance<V>> {
    let equation = Equation { free: &free, gain: &V::Matrix::uniform(free.dim(), gain) };
    for _ in 0..=MAX_STEPS {
        let friction = law.force_under(velocity.clone(), load);
        if equation.is_met(&velocity, &friction) {
            return Some(Balance { velocity, friction });
        }
        let residual = equation.exact_residual(&velocity, &friction);
        let slopes = law.jacobian_under(velocity.clone(), load).multiplied(-gain).shifted(T::one());
        velocity = velocity.minus(&match free.dim() {
            1 => residual.mapped(|error| error / slopes.entry(0, 0)),
            _ => residual.transformed(&slopes.inverted()),
        });
    }
    None
}
