//! Step-size checks for a contact whose velocity comes near zero or changes direction (a *turn*).

use crate::law::{StatefulLaw, rate_and_force};
use crate::numerics::coords::{Coords, VectorOps, peak_by};
use crate::numerics::root;
use crate::numerics::scalar::{Real, clamp, real};

/// The ratio between the speeds at which the curve is probed. The peaks of the usual curves are
/// about this wide.
const PROBE_RATIO: f64 = 3.0;

/// The most probes on each side of the slowest point. They reach down to 3⁻²⁵ ≈ 1e-12 of the step's
/// change in velocity, and the next step looks closer.
const PROBES: usize = 25;

/// How far the force may deviate from a linear function of the velocity within one step, as a share
/// of the force scale. A step across a whole transition deviates by the full kinetic level.
const LARGEST_BEND: f64 = 0.05;

/// Where to look for a switch of a law's modes, as shares of the time to a turn. The remaining time
/// halves down to a thousandth, where the remaining deflection is a millionth of the step's.
const TOWARDS_A_TURN: [f64; 10] =
    [0.5, 0.75, 0.875, 0.938, 0.969, 0.984, 0.992, 0.996, 0.998, 0.999];

/// The most that a step may change the velocity of a dry contact in a plane, as a share of it.
/// Below 1, no step can pass through rest, where friction turns round.
pub(super) const LARGEST_VELOCITY_CHANGE: f64 = 0.7;

/// In a plane, a relative speed below this many tolerances counts as rest, because integration
/// error keeps the velocity from passing exactly through zero.
pub(super) const REST_MARGIN: f64 = 10.0;

/// The error allowed in the direction of sliding, in radians, which decides the force near rest.
pub(super) const HEADING_TOLERANCE: f64 = 1e-4;

/// The share of a step at which the velocity turns round, if it does. `velocity` takes a share.
#[inline(always)]
pub(super) fn locate<T: Real, V: Coords<T>>(
    [start, end]: &[V; 2],
    velocity: impl Fn(T) -> V,
) -> Option<T> {
    let (first, last) = ((T::zero(), start.inner(start)), (T::one(), start.inner(end)));
    (last.1 < T::zero()).then(|| root::bracketed(|share| velocity(share).inner(start), first, last))
}

/// The shares of a step at which to look for a switch of modes. An element can reach its limit just
/// before a `turn`, and be back within it by the end of the step.
#[inline(always)]
pub(super) fn probes<T: Real>(turn: Option<T>) -> impl Iterator<Item = T> {
    turn.into_iter().flat_map(|turn| TOWARDS_A_TURN.iter().map(move |&share| turn * real(share)))
}

/// For a law with modes, the error in the state's rate that a step through zero velocity may have
/// missed, divided by the error `allowed` in the state.
///
/// A slipping element keeps its direction until its mode switches, so its rate is similar on both
/// sides of zero velocity. The integrator's stages can then miss a narrow Stribeck peak between
/// them.
pub(super) fn missed_peak<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    [state, allowed]: [&L::State; 2],
    [start, end]: &[V; 2],
    load: T,
) -> T {
    if law.switch_trigger(state.components(), start.components(), load).is_none() {
        return T::zero();
    }
    let rate = |velocity: &V| rate_and_force(law, state, velocity, load).0;
    let (turn, first) = (slowest_share(start, end), rate(start));
    let line = first.add_scaled(turn, &rate(end).minus(&first));
    let bend = rate(&start.add_scaled(turn, &end.minus(start))).minus(&line);
    peak_by(bend.dim(), |i| bend.at(i) / allowed.at(i))
}

/// The share of the straight line from one velocity to another at which the speed is least.
pub(super) fn slowest_share<T: Real, V: Coords<T>>(from: &V, to: &V) -> T {
    let change = to.minus(from);
    if change.all_zero() {
        return T::zero();
    }
    clamp(-from.inner(&change.heading()) / change.length(), T::zero(), T::one())
}

/// How far `force` deviates from a straight line between two velocities, divided by the deviation
/// that one step may have.
///
/// A friction curve may change sign and peak at speeds many decades below those at the step's ends,
/// where the step's few stages would miss it. So a step that comes near zero velocity is probed at
/// ever lower speeds.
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
