//! The contract of a [`DryLaw`].

use super::point::{NO_FRICTION, Outcome, Point, peak};
use crate::law::{ContactStep, DryLaw, DynDry, check_law};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ellipsoid::sum_of_one_shape;
use crate::numerics::impulse::InverseMass;
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, real};

/// The applied forces at which `resolve` is tested, as multiples of the breakaway limit: well
/// inside it, just inside, just outside, and two against the motion.
const PUSHES: [f64; 5] = [0.3, 0.98, 1.02, -0.9, -4.0];

const AGREE: &str = "follow from the limits, the frame and the damping";

pub(super) fn check<T: Real, V: Coords<T>>(law: &dyn DryLaw<T, V>, point: &Point<T, V>) -> Outcome {
    let Point { velocity, load, .. } = point;
    let (heading, speed, axes, load) =
        (velocity.heading(), velocity.length(), velocity.dim(), *load);
    let zeros = velocity.zeros_like();
    let sliding = |load: T| law.limits(&heading, speed, load);
    let breakaway = |load: T| law.breakaway_limits(&heading, load);
    let readers: [(_, &dyn Fn(T) -> V); 3] = [
        ("limits", &sliding),
        ("limits", &|load| law.limits(&zeros, T::zero(), load)),
        ("breakaway_limits", &breakaway),
    ];
    for (method, read) in readers {
        let (limits, unloaded) = (read(load), read(T::zero()));
        let (limits, unloaded, zeros) =
            (limits.components(), unloaded.components(), zeros.components());
        point.require(
            limits.len() == axes,
            (method, "give one limit for each axis"),
            limits,
            zeros,
        )?;
        point.valid((method, "be finite and not negative"), limits, Some(T::zero()))?;
        point.ignores_pull(method, read)?;
        if point.lifts_off {
            point.under(T::zero()).same((method, NO_FRICTION), unloaded, zeros)?;
        }
        if let Some(shape) = law.proportions(axes) {
            let is_alike = sum_of_one_shape(&shape, &read(load)).is_some();
            let demand = ("proportions", "be those of the limits at every speed, heading and load");
            point.require(is_alike, demand, shape.components(), limits)?;
        }
        if law.ellipsoid_count() == 0 {
            point.same(("ellipsoid_count", "be zero only where the limits are"), limits, zeros)?;
        }
    }
    if law.limits_are_constant() {
        let demand = ("limits_are_constant", "be true only where the limits ignore the speed");
        let slowest = law.limits(&heading, T::zero(), load);
        point.same(demand, sliding(load).components(), slowest.components())?;
    }
    if let Some(frame) = law.frame() {
        let (gram, identity) =
            (frame.transposed().times(&frame), V::Matrix::uniform(axes, T::one()));
        point.same(
            ("frame", "be orthonormal, so that RᵀR is I"),
            gram.entries(),
            identity.entries(),
        )?;
    }
    let mut damping = V::Matrix::zeroed(axes);
    let entries = point.added("add_damping", axes * axes, &|out| law.add_damping(&heading, out))?;
    damping.entries_mut().copy_from_slice(&entries);
    let demand = ("add_damping", "be symmetric, and put no power in at any velocity");
    let is_passive = InverseMass::<T, V>::checked(axes, &damping).is_ok();
    let mended =
        V::Matrix::tabulated(
            axes,
            |i, j| if i == j { damping.entry(i, i).abs() } else { T::zero() },
        );
    point.require(is_passive, demand, &entries, mended.entries())?;
    // A sum of unlike ellipsoids has a sliding force, but no description from which to derive one.
    if check_law(law, axes).is_err() {
        return Ok(());
    }
    check_derived(law, &law, point)
}

fn check_derived<T: Real, V: Coords<T>>(
    law: &dyn DryLaw<T, V>,
    described: &DynDry<'_, T, V>,
    point: &Point<T, V>,
) -> Outcome {
    let Point { velocity, load, .. } = point;
    let (heading, axes, load) = (velocity.heading(), velocity.dim(), *load);
    for point in [point, &point.at_rest()] {
        let found = law.sliding_force(point.velocity.clone(), load);
        let expected = described.sliding_force(point.velocity.clone(), load);
        point.same(("sliding_force", AGREE), found.components(), expected.components())?;
    }

    // `dt` is chosen so that the breakaway limit changes a unit mass's velocity by twice its size.
    let limit = peak(law.breakaway_limits(&heading, load).components());
    let (change, limit) =
        (velocity.scaled(real(2.0)), if limit > T::zero() { limit } else { load });
    let coupling = real::<T>(0.2 / axes as f64);
    let coupled = V::Matrix::tabulated(axes, |i, j| if i == j { T::one() } else { coupling });
    for inverse_mass in [V::Matrix::uniform(axes, T::one()), coupled] {
        for (previous, push) in PUSHES.iter().flat_map(|push| [(0.0, *push), (1.0, *push)]) {
            let previous_velocity = velocity.scaled(real(previous));
            let step = ContactStep {
                free_velocity: previous_velocity.add_scaled(real(push), &change),
                previous_velocity,
                inverse_mass: inverse_mass.clone(),
                load,
                dt: change.length() / limit,
            };
            point.same_step(("resolve", AGREE), law.resolve(&step), described.resolve(&step))?;
        }
    }
    Ok(())
}
