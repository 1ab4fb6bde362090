//! What the block needs to run against a smooth law.

use super::mechanics::slowest_share;
use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

/// The ratio between the speeds at which the curve is probed. The peaks of the usual curves are
/// about this wide.
const PROBE_RATIO: f64 = 3.0;

/// The probes go down to 1e-12 of the step's speed, and the next step looks further.
const PROBES: usize = 25;

/// How far the force may leave a straight line within a step, as a share of the forces at work. A
/// step across a whole transition leaves it by all of the kinetic level.
const LARGEST_BEND: f64 = 0.05;

/// Adds what a smooth law gives at a velocity and a load to its last argument.
type Hook<'a, T> = &'a dyn Fn(&[T], T, &mut [T]);

/// A smooth law, as a law with nothing to remember. Behind `dyn`, all laws share one solver.
pub(super) struct Memoryless<'a, T> {
    pub(super) add_force: Hook<'a, T>,
    pub(super) add_jacobian: Hook<'a, T>,
}

impl<T: Real, V: Coords<T>> Model<T, V> for Memoryless<'_, T> {}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for Memoryless<'_, T> {
    type State = [T; 0];

    fn rest_state(&self) -> [T; 0] {
        []
    }

    fn state_scale_under(&self, _: T) -> [T; 0] {
        []
    }

    fn steady_state_under(&self, _: V, _: T) -> [T; 0] {
        []
    }

    #[inline(always)]
    fn rates(&self, _: &[T], velocity: &[T], load: T, _: &mut [T], force: &mut [T]) {
        force.fill(T::zero());
        (self.add_force)(velocity, load, force);
    }

    fn jacobians(&self, _: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
        out.force_by_velocity.fill(T::zero());
        (self.add_jacobian)(velocity, load, out.force_by_velocity);
    }
}

/// How far `force` leaves a straight line between two velocities, over what one step may cover.
///
/// Curves turn and peak within a speed of rest that may be many decades below the step's own, and
/// the step's few stages would miss that. So a step that comes near rest is probed on the way.
pub(super) fn bend_near_rest<T: Real, V: Coords<T>>(
    force: &dyn Fn(&V) -> V,
    [start, end]: [V; 2],
    force_scale: T,
) -> T {
    let (change, slowest) = (end.minus(&start), slowest_share(&start, &end));
    let least_speed = start.add_scaled(slowest, &change).length();
    let (mut bend, mut offset) = (T::zero(), T::one() / real(PROBE_RATIO));
    let is_near_rest = |offset: T| change.length() * offset > least_speed;
    if !is_near_rest(offset) {
        return bend;
    }
    let (first, last) = (force(&start), force(&end));
    for _ in 0..PROBES {
        for share in [slowest - slowest * offset, slowest + (T::one() - slowest) * offset] {
            let line = first.add_scaled(share, &last.minus(&first));
            bend = bend.max(force(&start.add_scaled(share, &change)).minus(&line).length());
        }
        offset /= real(PROBE_RATIO);
        if !is_near_rest(offset) {
            break;
        }
    }
    bend / (force_scale.max(first.length()).max(last.length()) * real(LARGEST_BEND))
}
