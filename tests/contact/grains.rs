//! The contact between grains: its turning, its rule, its energy and its refusals.

#[path = "../common/grain_columns.rs"]
mod grain_columns;

use std::array::from_fn;

use friction_models::Real;
use friction_models::contact::{ContactPlane, GrainContact, GrainState};
use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use nalgebra::{Rotation3, Vector3, convert};
use num_dual::Dual64;
use rand::prelude::*;

use crate::common::*;

const DT: f64 = 1e-3;

fn resting<T: Real>(normal: [f64; 3]) -> GrainContact<T> {
    let [twist, load, kinetic, stiffness, damping] = [0.0, 10.0, 0.5, 1e3, 0.0].map(convert);
    GrainContact {
        normal: normal.map(convert),
        velocity: [twist; 3],
        twist,
        load,
        kinetic,
        stiffness,
        damping,
    }
}

fn any_vector(random: &mut StdRng) -> Vector3<f64> {
    Vector3::from_fn(|_, _| random.random_range(-1.0..1.0))
}

#[test]
fn a_stuck_pair_keeps_its_force_as_it_tumbles() -> Outcome {
    let random = &mut StdRng::seed_from_u64(1);
    for case in 0..40 {
        let normal = any_vector(random).normalize();
        let held = normal.cross(&any_vector(random)).normalize();
        // The spin is 1 rad/s: about the normal, across it, or about any axis.
        let spin = [normal, held].get(case).copied().unwrap_or(any_vector(random).normalize());
        let mut state = GrainState::new(held.into(), normal.into())?;
        let mut narrow = GrainState::new(held.cast::<f32>().into(), normal.cast::<f32>().into())?;
        let mut plane = ContactPlane::new(normal.into())?.with_heading(held.into())?;
        for step in 1..=3000 {
            let turn = Rotation3::new(spin * DT * f64::from(step));
            let (now, twist, expected) = ((turn * normal).into(), spin.dot(&normal), turn * held);
            let force = GrainContact { twist, ..resting(now) }.step(&mut state, DT);
            assert_all_within(&force, expected.as_slice(), 1e-6);
            let force =
                GrainContact { twist: twist as f32, ..resting(now) }.step(&mut narrow, DT as f32);
            assert_all_within(&force.map(f64::from), expected.as_slice(), 1e-5);
            plane = plane.tilted_to(now)?.twisted_by(twist * DT)?;
            assert_all_within(&plane.heading(), expected.as_slice(), 1e-6);
        }
    }
    Ok(())
}

#[test]
fn a_still_pair_keeps_its_force_for_ever_in_f32() -> Outcome {
    let contact = resting::<f32>(Vector3::new(0.3, -0.5, 0.7).normalize().into());
    let mut state = GrainState::default();
    let held = GrainContact { velocity: [1.0, 2.0, 0.0], ..contact }.step(&mut state, 1e-3);
    let end = (0..100_000).fold(held, |_, _| contact.step(&mut state, 1e-3));
    assert_all_within(&end.map(f64::from), &held.map(f64::from), 1e-5);
    Ok(())
}

/// A step that may stick, slip or lift off, at this normal.
fn any_contact(random: &mut StdRng, normal: Vector3<f64>) -> GrainContact<f64> {
    GrainContact {
        normal: normal.into(),
        velocity: (any_vector(random) * 10_f64.powf(random.random_range(-2.0..1.0))).into(),
        twist: 0.0,
        load: random.random_range(-0.5..10.0),
        kinetic: random.random_range(0.0..1.0),
        stiffness: random.random_range(100.0..2000.0),
        damping: random.random_range(-1.0..2.0_f64).max(0.0),
    }
}

#[test]
fn with_a_fixed_normal_it_is_elastic_coulomb() -> Outcome {
    let random = &mut StdRng::seed_from_u64(2);
    for length in [1.0, 1.0, 1e-3, 1e200] {
        let normal = any_vector(random).normalize();
        let (plane, mut spring, mut state) =
            (ContactPlane::new(normal.into())?, [0.0; 2], GrainState::default());
        for _ in 0..2000 {
            let contact = any_contact(random, normal * length);
            let law = ElasticCoulomb::new([contact.kinetic; 2], contact.stiffness)?
                .with_damping(contact.damping)?;
            let dt = if random.random_bool(0.05) { 0.0 } else { DT };
            let expected =
                law.step_under(&mut spring, plane.to_plane(contact.velocity), contact.load, dt);
            assert_all_within(&contact.step(&mut state, dt), &plane.to_world(expected), 1e-13);
            assert_all_within(&state.spring(), &plane.to_world(spring), 1e-13);
        }
    }
    Ok(())
}

#[test]
fn no_history_draws_energy() -> Outcome {
    let random = &mut StdRng::seed_from_u64(3);
    let energy =
        |state: &GrainState<f64>, stiffness: f64| norm(&state.spring()).powi(2) / (2.0 * stiffness);
    for case in 0..40 {
        let (mut normal, mut state, mut stiffness) = (Vector3::z(), GrainState::default(), 1e3);
        for _ in 0..500 {
            normal = (normal + any_vector(random) * 0.4).normalize();
            let mut contact = GrainContact {
                twist: random.random_range(-2e3..2e3),
                ..any_contact(random, normal)
            };
            let before = energy(&state, stiffness);
            if case % 2 == 0 {
                contact.stiffness = stiffness;
            }
            state = state.softened(contact.stiffness / stiffness)?;
            stiffness = contact.stiffness;
            let force = Vector3::from(contact.step(&mut state, DT));
            let work = force.dot(&Vector3::from(contact.velocity)) * DT;
            assert!(work + energy(&state, stiffness) - before <= 1e-15);
            assert!(force.norm() <= contact.kinetic * contact.load.max(0.0) * (1.0 + 1e-15));
            assert_within(force.dot(&normal), 0.0, 1e-14);
        }
    }
    Ok(())
}

#[test]
fn lift_off_clears_the_state_and_a_swap_turns_it_round() -> Outcome {
    let (contact, held) =
        (resting([0.0, 0.0, 1.0]), GrainState::new([1.0, 2.0, 0.0], [0.0, 0.0, 3.0])?);
    // Mindlin's stiffness is zero where the grains only just touch.
    for load in [0.0, -1.0] {
        let mut state = held;
        assert_eq!(GrainContact { load, stiffness: 0.0, ..contact }.step(&mut state, DT), [0.0; 3]);
        assert_eq!(state, GrainState::default());
    }
    let other = resting([1e-3, 0.0, -1.0]);
    assert_refused(other.try_step(&mut { held }, DT), "swapped");
    assert_all_within(&other.step(&mut held.swapped(), DT), &[-1.0, -2.0, -1e-3], 1e-6);
    Ok(())
}

#[test]
fn bad_numbers_are_named_and_leave_the_state() -> Outcome {
    let (good, held) =
        (resting([0.0, 0.0, 1.0]), GrainState::new([1.0, 2.0, 0.0], [0.0, 0.0, 1.0])?);
    let mut cases = vec![
        (GrainContact { normal: [0.0; 3], ..good }, DT, "the normal's length"),
        (GrainContact { kinetic: -0.5, load: -1.0, ..good }, DT, "kinetic"),
    ];
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        cases.extend([
            (GrainContact { normal: [0.0, bad, 1.0], ..good }, DT, "normal[1]"),
            (GrainContact { velocity: [0.0, 0.0, bad], ..good }, DT, "velocity[2]"),
            (GrainContact { twist: bad, ..good }, DT, "twist"),
            (GrainContact { load: bad, ..good }, DT, "load"),
        ]);
    }
    for bad in [f64::NAN, f64::INFINITY, -1e-9] {
        cases.extend([
            (GrainContact { kinetic: bad, ..good }, DT, "kinetic"),
            (GrainContact { stiffness: bad, ..good }, DT, "stiffness"),
            (GrainContact { damping: bad, ..good }, DT, "damping"),
            (good, bad, "dt"),
        ]);
    }
    for (contact, dt, name) in cases {
        let mut state = held;
        assert_refused(contact.try_step(&mut state, dt), name);
        assert!(contact.step(&mut state, dt).iter().all(|part| part.is_nan()));
        assert_eq!(state, held);
    }
    assert_refused(GrainState::new([f64::NAN; 3], [0.0; 3]), "spring[0]");
    assert_refused(held.softened(-1.0), "ratio of stiffnesses");
    Ok(())
}

#[test]
fn dual_numbers_give_the_derivatives_of_sticking_and_slipping() {
    let seeded = |value: f64| Dual64::new(value, 1.0);
    let sliding =
        GrainContact { velocity: [0.6, 0.8, 5.0].map(convert), ..resting([0.0, 0.0, 1.0]) };
    let slopes = |contact: GrainContact<Dual64>, dt: f64| {
        contact.step(&mut GrainState::default(), convert(dt)).map(|part| part.eps)
    };
    assert_all_within(
        &slopes(GrainContact { stiffness: seeded(1e3), ..sliding }, DT),
        &[-6e-4, -8e-4, 0.0],
        1e-15,
    );
    assert_all_within(
        &slopes(GrainContact { kinetic: seeded(0.5), ..sliding }, 1.0),
        &[-6.0, -8.0, 0.0],
        1e-9,
    );
    // The length of the normal plays no part.
    let normal = [convert(0.0), convert(0.0), seeded(1.0)];
    assert_all_within(&slopes(GrainContact { normal, ..sliding }, DT), &[0.0; 3], 1e-15);
}

/// Steps a batch in which contact `i` slides at the speed `i`, and gives the force along x.
fn batch_of<T: Real>(
    count: usize,
    short: usize,
    dt: f64,
    is_parallel: bool,
) -> Result<Vec<T>, friction_models::Error> {
    let values = [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1e9, 0.5, 1e3, 0.0];
    let column = |slice: usize| -> Vec<T> {
        let value = |index: usize| {
            values.get(slice).map_or(0.0, |&it| if slice == 3 { index as f64 } else { it })
        };
        (0..count - usize::from(slice == short)).map(|index| convert(value(index))).collect()
    };
    let (given, mut written) = (from_fn(column), from_fn(|slice| column(11 + slice)));
    let (batch, states, forces) = grain_columns::batch_from(&given, &mut written);
    match is_parallel {
        #[cfg(feature = "rayon")]
        true => batch.par_step(states, convert(dt), forces)?,
        _ => batch.step(states, convert(dt), forces)?,
    }
    let [.., along_x, _, _] = written;
    Ok(along_x)
}

#[test]
fn a_batch_takes_any_length_scalar_and_number_of_threads() -> Outcome {
    for (count, is_parallel) in [(0, false), (1, true), (67, false), (70_001, true)] {
        let expected: Vec<f64> = (0..count).map(|index| -(index as f64)).collect();
        assert_eq!(batch_of::<f64>(count, 20, DT, is_parallel)?, expected);
    }
    assert_eq!(batch_of::<Dual64>(3, 20, DT, false)?[2].re, -2.0);
    for (short, name) in [
        (1, "normal"),
        (5, "velocity"),
        (6, "twist"),
        (10, "damping"),
        (16, "state"),
        (17, "output"),
    ] {
        assert_refused(batch_of::<f64>(5, short, DT, false), name);
    }
    assert_refused(batch_of::<f64>(5, 20, -DT, true), "dt");
    Ok(())
}
