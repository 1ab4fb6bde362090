//! `Body::step` with every dry law, checked by energy, by its long-run motion and by `resolve`.

use friction_models::Real;
use friction_models::prelude::*;
use nalgebra::convert;

use super::scenes::*;
use crate::common::*;

/// A force that is often along the velocity, since that is where bodies reverse.
fn force_on<const N: usize>(draw: &mut Draw, velocity: [f64; N]) -> [f64; N] {
    let size = if draw.one_in(6) { 0.0 } else { draw.decades(-0.7, 0.8) };
    let along = -size / norm(&velocity).max(1e-9);
    if draw.one_in(3) { velocity.map(|part| along * part) } else { draw.vector(size) }
}

#[test]
fn no_step_gains_energy_and_momentum_balances() {
    fn sweep<T: Real, const N: usize>() {
        // In scene 32797, drag from a glide on a frictionless axis pulls a held axis loose, and the
        // force then turns it back within the same step.
        for mut draw in scenes(1500).chain([scene(32_797)]) {
            let (law, mass) = (draw.law::<T, N>(), draw.decades(-2.0, 1.0));
            let mut body = Body::new(convert(mass), cast::<T, N>(draw.vector(2.0))).unwrap();
            for _ in 0..6 {
                let (before, dt) = (plain(body.velocity()), draw.decades(-3.0, 1.5));
                let force = cast::<T, N>(force_on(&mut draw, before));
                body.set_position([T::zero(); N]);
                let friction = body.try_step(&law, force, convert(dt));
                let friction =
                    plain(friction.unwrap_or_else(|error| panic!("scene {}: {error}", draw.seed)));
                let (after, force, moved) =
                    (plain(body.velocity()), plain(force), plain(body.position()));
                let gain = 0.5 * mass * (dot(&after, &after) - dot(&before, &before));
                let speed = norm(&before) + norm(&force) * dt / mass;
                let scale = mass * dot(&before, &before)
                    + norm(&force) * (norm(&moved) + norm(&after) * dt);
                let excess = gain - dot(&force, &moved);
                assert!(
                    excess <= 100.0 * epsilon::<T>() * scale,
                    "scene {} on {N} axes: {excess:e} of {scale:e}",
                    draw.seed
                );
                let newton: [f64; N] =
                    std::array::from_fn(|i| before[i] + (force[i] + friction[i]) * dt / mass);
                let error = distance(&after, &newton) / speed.max(1e-30);
                assert!(
                    error <= epsilon::<T>().sqrt(),
                    "scene {} on {N} axes: {error:e}",
                    draw.seed
                );
            }
        }
    }
    in_every_space!(sweep);
}

#[test]
fn under_a_constant_force_nothing_chatters() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(300) {
            let (law, mass, start) =
                (draw.law::<T, N>(), draw.decades(-3.0, 0.0), draw.vector(2.0));
            let (force, dt) = (cast::<T, N>(force_on(&mut draw, start)), draw.decades(-2.0, 0.0));
            let mut body = Body::new(convert(mass), cast::<T, N>(start)).unwrap();
            let (mut last_change, mut swings, mut slips) = ([0.0; N], 0, 0);
            for _ in 0..40 {
                let (before, was_stuck) = (plain(body.velocity()), body.is_stuck());
                body.step(&law, force, convert(dt));
                let after = plain(body.velocity());
                let change = std::array::from_fn(|axis| after[axis] - before[axis]);
                let is_real = norm(&change) > 1e-3 * (norm(&after) + norm(&before)) + 1e-6;
                swings += u32::from(is_real && dot(&change, &last_change) < 0.0);
                slips += u32::from(was_stuck && !body.is_stuck());
                last_change = change;
            }
            // A curved path may turn once or twice. A glide's drag may pull a held axis loose.
            assert!(
                swings <= 2 && slips <= 1,
                "scene {} on {N} axes: {swings}, {slips}",
                draw.seed
            );
        }
    }
    in_every_space!(sweep);
}

/// The position after one second of backward Euler steps of `resolve`.
fn resolved<const N: usize>(
    law: &Dry<f64, N>,
    start: [f64; N],
    force: [f64; N],
    steps: u32,
) -> [f64; N] {
    let (mut position, mut velocity, dt) = ([0.0; N], start, 1.0 / f64::from(steps));
    let inverse_mass = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
    for _ in 0..steps {
        let free_velocity = std::array::from_fn(|axis| velocity[axis] + force[axis] * dt);
        let step =
            ContactStep { previous_velocity: velocity, free_velocity, inverse_mass, load: 1.0, dt };
        let after = law.resolve(&step).unwrap().velocity;
        (0..N).for_each(|axis| position[axis] += 0.5 * (velocity[axis] + after[axis]) * dt);
        velocity = after;
    }
    position
}

#[test]
fn halving_the_step_converges_on_a_finely_stepped_reference() {
    fn errors<T: Real, const N: usize>(
        law: Dry<T, N>,
        start: [f64; N],
        force: [f64; N],
        reference: [f64; N],
    ) -> [f64; 4] {
        [8, 16, 32, 256].map(|steps| {
            let mut body = Body::new(T::one(), cast::<T, N>(start)).unwrap();
            (0..steps)
                .for_each(|_| _ = body.step(&law, cast(force), convert(1.0 / f64::from(steps))));
            distance(&plain(body.position()), &reference) / (norm(&start) + norm(&force))
        })
    }
    fn sweep<const N: usize>() {
        let mut totals = [[0.0; 4]; 2];
        for mut draw in scenes(60) {
            let (narrow, wide, start) =
                (draw.clone().law::<f32, N>(), draw.law::<f64, N>(), draw.vector(1.0));
            let force = force_on(&mut draw, start);
            let reference = resolved(&wide, start, force, 4096);
            let both =
                [errors(narrow, start, force, reference), errors(wide, start, force, reference)];
            for (total, errors) in totals.iter_mut().zip(both) {
                assert!(errors[3] < 4.0 / 256.0, "scene {} on {N} axes: {errors:?}", draw.seed);
                (0..4).for_each(|index| total[index] += errors[index]);
            }
        }
        for [coarse, half, quarter, fine] in totals {
            assert!(
                half < 0.75 * coarse && quarter < 0.75 * half && fine < 0.5 * quarter,
                "{totals:?}"
            );
        }
    }
    sweep::<1>();
    sweep::<2>();
    sweep::<3>();
}
