//! The Jacobian of a step's friction force by finite differences, for a law that has none of its
//! own.

use super::equation::Equation;
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, epsilon, plain, real, tiny};

/// The friction force of the step at a trial velocity.
pub(super) type Friction<'a, V> = &'a mut dyn FnMut(&V) -> V;

/// The derivative of that force with respect to the velocity.
pub(super) type Jacobian<'a, T, V> = &'a dyn Fn(&V) -> <V as Coords<T>>::Matrix;

/// The shortest difference step, in epsilons of the velocity. Rounding then costs 3 % of a slope.
const SHORTEST_STEP: f64 = 32.0;

/// The most tries at a difference step. Each shortens it by a factor of `ε^⅙` or less, so twelve
/// reach the shortest, which is `ε²` of the equation's terms.
const MAX_RETRIES: usize = 12;

/// The speed below which an axis counts as at rest, in an equation whose terms have this `size`.
pub(super) fn rest_speed<T: Real>(size: T) -> T {
    (epsilon::<T>() * epsilon() * size + tiny::<T>().sqrt()) * real(SHORTEST_STEP)
}

/// One-sided differences at `velocity`, where the force is `force`, each in the direction of that
/// axis's part of `towards`.
///
/// Bristles may saturate within a micrometre a second while the body moves by metres. So each step
/// is shortened until the force changes little against the terms of its own equation. A jump in the
/// force then shows as a slope so steep that it holds the axis still, as it should.
pub(super) fn differences<T: Real, V: Coords<T>>(
    equation: &Equation<'_, T, V>,
    friction: Friction<'_, V>,
    [velocity, force]: [&V; 2],
    towards: &V,
) -> V::Matrix {
    let (axes, wanted, allowed) = (velocity.dim(), epsilon::<T>().sqrt(), epsilon::<T>().cbrt());
    let (mut slopes, mut probe) = (V::Matrix::zeroed(axes), velocity.clone());
    // A turned frame mixes the rounding of the largest force into all of them.
    let least_force = force.peak() * wanted * real(SHORTEST_STEP);
    for axis in 0..axes {
        let gain = equation.gain.entry(axis, axis).abs();
        let size = plain(equation.size(velocity, force, axis) + gain * least_force);
        // For an axis that counts as at rest, make even the shortest step long enough to cross a
        // jump at zero.
        let speed = plain(velocity.at(axis).abs());
        let near_rest = if speed <= rest_speed(size) { speed } else { T::zero() };
        let floor = speed * epsilon() * real(SHORTEST_STEP)
            + near_rest
            + rest_speed(size) / real(SHORTEST_STEP);
        let mut step = wanted * size;
        for _ in 0..MAX_RETRIES {
            let signed =
                if towards.at(axis) < T::zero() { -step.max(floor) } else { step.max(floor) };
            probe.components_mut()[axis] = velocity.at(axis) + signed;
            let change = friction(&probe).minus(force);
            let share = plain(gain * change.at(axis).abs() / size);
            if change.all_finite() && !(share > allowed && step > floor) {
                let column = change.mapped(|part| part / (probe.at(axis) - velocity.at(axis)));
                slopes.set_column(axis, column.components());
                break;
            }
            step *= if change.all_finite() { wanted / share } else { wanted };
        }
        probe.components_mut()[axis] = velocity.at(axis);
    }
    slopes
}
