//! The contract of a [`Law`].

use alloc::vec::Vec;

use super::point::{NO_PULL, Outcome, Point, peak};
use crate::law::{Law, implicit_step};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{Real, epsilon, nan, positive_part, real};

const AGREE: &str = "agree with `add_force`";

pub(super) fn check<T: Real, V: Coords<T>>(law: &dyn Law<T, V>, point: &Point<T, V>) -> Outcome {
    let Point { velocity, load, .. } = point;
    let (at, axes, load) = (velocity.components(), velocity.dim(), *load);
    let force_at = |velocity: &[T], load: T| {
        let mut force = V::filled(axes, T::zero());
        law.add_force(velocity, load, force.components_mut());
        force
    };
    let force = point.added("add_force", axes, &|out| law.add_force(at, load, out))?;
    point.opposes(("add_force", "oppose the velocity"), &V::copied_from(&force))?;
    let at_rest = point.at_rest();
    let zeros = at_rest.velocity.components();
    let still = at_rest.added("add_force", axes, &|out| law.add_force(zeros, load, out))?;
    let top_force = force_at(point.at_top_speed().components(), load).length();
    let rounding = top_force * epsilon() * real(16.0);
    at_rest.close(("add_force", "be zero at rest"), &still, zeros, &|_| rounding)?;
    point.ignores_pull("add_force", &|load| force_at(at, load))?;
    point.is_only_drag("add_force", &|velocity| force_at(velocity.components(), T::zero()))?;

    let scales = V::filled(axes, velocity.length());
    let jacobian =
        point.added("add_jacobian", axes * axes, &|out| law.add_jacobian(at, load, out))?;
    let forces = |velocity: &[T]| force_at(velocity, load).components().to_vec();
    let demand = ("add_jacobian", "give the slopes of `add_force`");
    point.slopes(demand, &jacobian, &forces, at, (scales.components(), top_force))?;
    at_rest.added("add_jacobian", axes * axes, &|out| law.add_jacobian(zeros, load, out))?;
    let [pulled, unloaded] =
        [-load, T::zero()].map(|load| law.jacobian_under(velocity.clone(), load));
    point.under(-load).same(("add_jacobian", NO_PULL), pulled.entries(), unloaded.entries())?;

    if law.is_monotone() {
        let gained =
            V::copied_from(&force).minus(&force_at(velocity.scaled(real(0.5)).components(), load));
        let weakening = positive_part(gained.inner(&velocity.heading()));
        let demand = ("is_monotone", "be false where friction weakens with the speed");
        point.close(demand, &[weakening], &[T::zero()], &|_| rounding)?;
    }
    if law.dissipation_potential_under(velocity.clone(), load).is_some() {
        let negated = |velocity: &[T]| {
            let potential = law.dissipation_potential_under(V::copied_from(velocity), load);
            alloc::vec![-potential.unwrap_or_else(nan)]
        };
        let demand = ("dissipation_potential_under", "have minus the force as its gradient");
        let largest = peak(&negated(point.at_top_speed().components()));
        point.slopes(demand, &force, &negated, at, (scales.components(), largest))?;
        let (demand, rounding) = ((demand.0, "be zero at rest"), largest * epsilon() * real(16.0));
        at_rest.close(demand, &[-negated(zeros)[0]], &[T::zero()], &|_| rounding)?;
    }
    check_derived(law, point, &force, &jacobian)
}

/// Each derived method must give what follows from the force and the Jacobian.
fn check_derived<T: Real, V: Coords<T>>(
    law: &dyn Law<T, V>,
    point: &Point<T, V>,
    force: &[T],
    jacobian: &[T],
) -> Outcome {
    let (v, load) = (|| point.velocity.clone(), point.load);
    let gives_force = |method, found: V| point.same((method, AGREE), found.components(), force);
    let gives_pair = |method, (on_a, on_b): (V, V)| {
        gives_force(method, on_a).and_then(|()| gives_force(method, on_b.scaled(-T::one())))
    };
    let written = |write: &dyn Fn(&mut [T])| {
        let mut out = v().scaled(nan());
        write(out.components_mut());
        out
    };
    let (lost, twice) = (|_| v().scaled(nan()), || v().added(&v()));
    let power = [T::zero() - V::copied_from(force).inner(&v())];

    gives_force("force_under", law.force_under(v(), load))?;
    gives_force(
        "force_into_under",
        written(&|out| law.force_into_under(v().components(), load, out)),
    )?;
    gives_pair("force_pair_under", law.force_pair_under(twice(), v(), load))?;
    gives_force("try_force_under", law.try_force_under(v(), load).unwrap_or_else(lost))?;
    point.same(("jacobian_under", AGREE), law.jacobian_under(v(), load).entries(), jacobian)?;
    point.same(
        ("dissipated_power_under", AGREE),
        &[law.dissipated_power_under(v(), load)],
        &power,
    )?;
    // The second contact of the batch has another velocity and another load.
    let batch = point.added("add_forces", 2 * force.len(), &|out| {
        let pairs: Vec<[T; 2]> = v().components().iter().map(|&part| [part, -part]).collect();
        let velocity: Vec<&[T]> = pairs.iter().map(|pair| &pair[..]).collect();
        law.add_forces(&velocity, &[load, load + load], &mut out.chunks_mut(2).collect::<Vec<_>>());
    })?;
    let second = law.force_under(v().scaled(-T::one()), load + load);
    let both: Vec<T> = (0..force.len()).flat_map(|axis| [force[axis], second.at(axis)]).collect();
    point.same(("add_forces", AGREE), &batch, &both)?;
    let step = point.braking_step(&V::copied_from(force));
    let friction = |velocity: &V| law.force_under(velocity.clone(), load);
    let slopes = |velocity: &V| law.jacobian_under(velocity.clone(), load);
    let expected = implicit_step::resolve_smooth(&step, &friction, &slopes);
    point.same_step(("resolve_smooth", AGREE), law.resolve_smooth(&step), expected)?;
    if load != T::one() {
        return Ok(());
    }

    gives_force("force", law.force(v()))?;
    gives_force("force_into", written(&|out| law.force_into(v().components(), out)))?;
    gives_pair("force_pair", law.force_pair(twice(), v()))?;
    gives_force("try_force", law.try_force(v()).unwrap_or_else(lost))?;
    point.same(("jacobian", AGREE), law.jacobian(v()).entries(), jacobian)?;
    point.same(("dissipated_power", AGREE), &[law.dissipated_power(v())], &power)?;
    let (found, expected) =
        (law.dissipation_potential(v()), law.dissipation_potential_under(v(), load));
    let demand = ("dissipation_potential", "agree with `dissipation_potential_under`");
    point.same(demand, found.as_slice(), expected.as_slice())
}
