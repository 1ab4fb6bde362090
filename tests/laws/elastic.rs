//! The spring and slider.

use std::f64::consts::TAU;

use friction_models::contact::{GrainContact, GrainState};
use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::{Coords, Error};
use nalgebra::DVector;
use proptest::array::uniform3;
use proptest::prelude::*;

use crate::common::*;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The size of a force in units of the limits.
fn level(limits: [f64; 3], force: [f64; 3]) -> f64 {
    norm(&[0, 1, 2].map(|i| if force[i] == 0.0 { 0.0 } else { force[i] / limits[i] }))
}

/// Velocity, load, `dt`, and a factor on the stiffness.
fn history() -> impl Strategy<Value = Vec<([f64; 3], f64, f64, f64)>> {
    let load = prop_oneof![9 => decades(-1.0, 3.0), 1 => -1.0..=0.0];
    let step = (uniform3(signed(-3.0, 1.0)), load, decades(-5.0, 0.0), decades(-1.0, 1.0));
    prop::collection::vec(step, 1..40)
}

fn any_limits() -> impl Strategy<Value = [f64; 3]> {
    prop_oneof![limits(-2.0, 1.0), decades(-2.0, 1.0).prop_map(|limit| [limit; 3])]
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_history_draws_energy(limits in any_limits(), damping in prop_oneof![Just(0.0), decades(-1.0, 4.0)], history in history(), softens: bool) {
        let mut law = ElasticCoulomb::new(limits, 2e3)?.with_damping(damping)?;
        let (mut spring, mut put_in) = (law.rest_state(), 0.0);
        for (velocity, load, dt, factor) in history {
            if softens {
                let stiffness = 2e3 * factor;
                spring = spring.map(|force| force * (stiffness / law.stiffness()).min(1.0));
                law = law.with_stiffness(stiffness)?;
            }
            let before = dot(&spring, &spring) / (2.0 * law.stiffness());
            let force = law.step_under(&mut spring, velocity, load, dt);
            let (work, stored) = (-dot(&force, &velocity) * dt, law.stored_energy(&spring));
            put_in += work;
            assert_relative(stored, dot(&spring, &spring) / (2.0 * law.stiffness()), 1e-14);
            prop_assert!(stored - before <= work + 1e-12 * (stored + before), "{stored} from {before} and {work}");
            prop_assert!(put_in >= stored * (1.0 - 1e-9));
            let limits = limits.map(|limit| limit * load.max(0.0));
            prop_assert!(level(limits, force).max(level(limits, spring)) <= 1.0 + 1e-12);
        }
    }

    /// The force is the point of the limit ellipsoid closest to the trial force if no other point
    /// reaches further along the gap between the two.
    #[test]
    fn the_slider_returns_to_the_closest_point(limits in any_limits(), spring in uniform3(signed(-2.0, 1.0)), velocity in uniform3(signed(-3.0, 2.0))) {
        let force = ElasticCoulomb::new(limits, 4.0)?.step_under(&mut { spring }, velocity, 2.0, 0.25);
        let gap = [0, 1, 2].map(|i| if limits[i] == 0.0 { 0.0 } else { spring[i] - velocity[i] - force[i] });
        let furthest = norm(&[0, 1, 2].map(|i| 2.0 * limits[i] * gap[i]));
        prop_assert!(level(limits, force) <= 2.0 + 1e-12);
        assert_within(dot(&gap, &force), furthest, 1e-12 * (furthest + dot(&force, &force)));

        let any = ElasticCoulomb::new(DVector::from_row_slice(&limits), 4.0)?;
        let [mut spring, velocity] = [spring, velocity].map(|values| DVector::from_row_slice(&values));
        assert_all_within(any.step_under(&mut spring, velocity, 2.0, 0.25).as_slice(), &force, 1e-13 * norm(&force));
    }
}

#[test]
fn a_cycle_loses_the_area_of_its_parallelogram() -> Outcome {
    let (friction, load, stiffness) = (0.5, 40.0, 2e3);
    let law = ElasticCoulomb::new([friction; 2], stiffness)?;
    // The corners of the loop fall on steps, so that the trapezoidal rule is exact.
    for (quarter, distance) in [(100, 5e-5), (150, 1e-4), (700, 1e-4)] {
        let (mut spring, mut last, mut lost) = (law.rest_state(), [0.0; 2], 0.0);
        // The first quarter only leads into the cycle.
        for (way, steps, counts) in
            [(1.0, quarter, 0.0), (-1.0, 2 * quarter, 1.0), (1.0, 2 * quarter, 1.0)]
        {
            for _ in 0..steps {
                let velocity = [0.6 * way, -0.8 * way];
                let force = law.step_under(&mut spring, velocity, load, distance);
                lost -= counts * 0.5 * (dot(&force, &velocity) + dot(&last, &velocity)) * distance;
                last = force;
            }
        }
        let (amplitude, limit) = (f64::from(quarter) * distance, friction * load);
        assert_within(lost, 4.0 * limit * (amplitude - limit / stiffness).max(0.0), 1e-12);
    }
    Ok(())
}

#[test]
fn load_cycles_move_a_body_on_bristles_and_not_one_on_the_spring() -> Outcome {
    fn drift(law: impl StatefulLaw<f64>) -> Result<f64, Error> {
        let (mut body, mut state, mut start) = (Body::new(1.0, 0.0)?, law.rest_state(), 0.0);
        for step in 0..6000 {
            start = if step == 1000 { body.position() } else { start };
            body = body.with_normal_load(20.0 + 10.0 * (TAU * f64::from(step) / 100.0).sin())?;
            body.step_stateful(&law, &mut state, 3.0, 0.01);
        }
        Ok(body.position() - start)
    }
    assert_within(drift(ElasticCoulomb::new(0.5, 2e5)?)?, 0.0, 1e-17);
    assert_within(drift(ElasticCoulomb::new(0.5, 2e5)?.with_damping(900.0)?)?, 0.0, 1e-17);
    // Dahl's bristles drift by over six times their mean deflection of 1.5e-5.
    assert!(drift(Dahl::new(0.5, 1e4)?)? > 1e-4);
    Ok(())
}

#[test]
fn a_held_force_keeps_its_bits_while_the_load_changes() -> Outcome {
    let (law, held) = (ElasticCoulomb::new([0.5, 0.2], 1e4)?.with_damping(3.0)?, [-0.3, 0.1]);
    let mut spring = held;
    for load in [1.0, 100.0, 0.8, 1e200] {
        assert_eq!(law.step_under(&mut spring, [0.0; 2], load, 0.1), held);
    }
    Ok(())
}

/// A slide along y, after one along x, swings the force round as a tractrix:
/// `tan(θ/2) = e^(−K·y/F)`.
#[test]
fn a_turn_follows_the_tractrix_to_first_order() -> Outcome {
    let law = ElasticCoulomb::new([0.5, 0.5], 100.0)?;
    let error = |steps: u32| {
        let mut spring = law.steady_state_under([1.0, 0.0], 4.0);
        for _ in 0..steps {
            law.step_under(&mut spring, [0.0, 1.0], 4.0, 0.02 / f64::from(steps));
        }
        norm(&[spring[0] + 2.0 / 1_f64.cosh(), spring[1] + 2.0 * 1_f64.tanh()])
    };
    assert!(error(1000) < 1e-3);
    assert_relative(error(1000) / error(2000), 2.0, 0.01);
    Ok(())
}

/// While the slider slips, the spring takes over from the damper with the time constant `c/K`.
#[test]
fn a_damper_shares_the_cap_and_never_turns_the_spring_backwards() -> Outcome {
    let (law, mut spring) = (ElasticCoulomb::new(1.0, 100.0)?.with_damping(10.0)?, 0.0);
    assert_within(law.step(&mut { spring }, 0.02, 0.1), -0.2 - 0.2, 1e-15);
    for _ in 0..10_000 {
        assert_eq!(law.step(&mut spring, 50.0, 1e-5), -1.0);
        assert!(spring < 0.0);
    }
    assert_within(spring, (-1_f64).exp() - 1.0, 2e-5);
    Ok(())
}

#[test]
fn short_steps_solve_the_rates() -> Outcome {
    for damping in [0.0, 2.0] {
        let law = ElasticCoulomb::new([0.5, 0.2, 0.0], 40.0)?.with_damping(damping)?;
        let mut spring = law.rest_state();
        for velocity in [[0.01, 0.0, 1.0], [0.1, 0.05, 0.0], [-0.02, 0.1, 0.0], [-0.3, -0.1, 0.0]] {
            let (state, force) = super::memory::integrate(&law, &spring, &velocity, 0.5);
            let stepped = (0..20_000).map(|_| law.step_under(&mut spring, velocity, 2.0, 2.5e-5));
            assert_all_within(&stepped.last().unwrap(), &force, 3e-4);
            assert_all_within(&spring, &state, 3e-4);
        }
    }
    Ok(())
}

/// The simulation integrates the rates and their Jacobians, and `Body` takes steps.
#[test]
fn a_spring_block_and_a_stepped_body_agree() -> Outcome {
    fn check<V: Coords<f64>>(law: ElasticCoulomb<f64, V>, drive: V, start: V) -> Outcome {
        let block = SpringBlock::new(1.0, 30.0, drive.clone())?.with_normal_load(10.0)?;
        let run = block
            .with_initial_position(start.clone())?
            .with_step_limit(5000)
            .simulate_stateful(&law, 2.0)?;
        let (axes, dt) = (drive.components().len(), 2e-5);
        let mut body = Body::new(1.0, V::from_axes(axes, |_| 0.0))?.with_normal_load(10.0)?;
        let mut spring = law.rest_state();
        let place =
            |body: &Body<f64, V>, i: usize| start.components()[i] + body.position().components()[i];
        for step in 0..100_000 {
            let time = f64::from(step) * dt;
            let pull =
                V::from_axes(axes, |i| 30.0 * (drive.components()[i] * time - place(&body, i)));
            body.step_stateful(&law, &mut spring, pull, dt);
        }
        let stepped: Vec<_> = (0..axes).map(|i| place(&body, i)).collect();
        assert_all_within(run.at(2.0)?.position.components(), &stepped, 2e-4);
        Ok(())
    }
    for damping in [0.0, 5.0] {
        check(ElasticCoulomb::new(0.3, 500.0)?.with_damping(damping)?, 0.2, 0.5)?;
        check(
            ElasticCoulomb::new([0.3, 0.1], 500.0)?.with_damping(damping)?,
            [0.3, 0.1],
            [0.0, 0.4],
        )?;
    }
    Ok(())
}

#[test]
fn extreme_steps_end_on_the_limits() -> Outcome {
    let law = ElasticCoulomb::new([1.0, 0.2], 1e10)?;
    let sliding = [-1.0 / 1.04_f64.sqrt(), -0.04 / 1.04_f64.sqrt()];
    for (speed, dt) in
        [(1.0, 1e9), (1e200, 1.0), (1e300, 1e300), (1e-200, 1e250), (1.0, f64::INFINITY)]
    {
        assert_all_within(&law.step(&mut [0.5, -0.1], [speed; 2], dt), &sliding, 1e-15);
    }
    assert_all_within(&law.steady_state([3.0; 2]), &sliding, 1e-15);
    assert_eq!(law.step(&mut [0.5, -0.1], [0.0; 2], f64::INFINITY), [0.5, -0.1]);
    let small = ElasticCoulomb::new([1e-25_f32; 2], 1.0)?.step(&mut [0.0; 2], [3e-25, 4e-25], 1.0);
    assert_all_within(&small.map(f64::from), &[-0.6e-25, -0.8e-25], 1e-31);
    Ok(())
}

/// With limits ten or more decades apart, the closest point of the ellipse keeps the trial force on
/// the long axis, and caps only the short one.
#[test]
fn limits_of_very_different_sizes_cap_the_short_axis_only() -> Outcome {
    for decades in (10..300).step_by(7) {
        let ratio = 10_f64.powi(decades);
        for (limits, width) in [([1.0, ratio], 1.0), ([1.0 / ratio, 2.5], 0.8 / ratio)] {
            let force = ElasticCoulomb::new(limits, 1.0)?.step(&mut [0.0; 2], [-4.0, -1.5], 1.0);
            assert_all_within(&force, &[width, 1.5], 1e-9);
        }
    }
    assert_eq!(ElasticCoulomb::new(1.0, 1e300)?.step(&mut { -1.0 }, 1e160, 0.0), -1.0);
    Ok(())
}

#[test]
fn bad_parameters_are_named() -> Outcome {
    assert_refused(ElasticCoulomb::new([0.5, -0.1], 1.0), "kinetic[1] is -0.1");
    assert_refused(ElasticCoulomb::new(0.5, 0.0), "stiffness is 0.0");
    assert_refused(ElasticCoulomb::new(0.5, 1.0)?.with_stiffness(f64::NAN), "stiffness is NaN");
    assert_refused(ElasticCoulomb::new(0.5, 1.0)?.with_damping(-1.0), "damping is -1.0");
    Ok(())
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn the_forces_are_those_of_lammps() -> Outcome {
    let file = outside("lammps_history.json");
    let vector = |value| <[f64; 3]>::try_from(numbers(value)).unwrap();
    let runs = file["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 4);
    for run in runs {
        let mut state = GrainState::default();
        let (mut error, mut largest) = (0.0_f64, 0.0_f64);
        for step in run["steps"].as_array().unwrap() {
            let contact = GrainContact {
                normal: vector(&step["normal"]),
                velocity: vector(&step["velocity"]),
                twist: 0.0,
                load: number(&step["load"]),
                kinetic: number(&file["friction"]),
                stiffness: number(&step["stiffness"]),
                damping: 0.0,
            };
            let found = contact.try_step(&mut state, number(&file["dt"]))?;
            let expected = vector(&step["force"]);
            error = error.max(norm(&[0, 1, 2].map(|i| found[i] - expected[i])));
            largest = largest.max(norm(&expected));
        }
        // LAMMPS projects the stored force where we rotate it.
        let tolerance = if run["normal_turns"] == true { 2e-4 } else { 1e-12 };
        println!("{}, turning {}: {:.1e}", run["model"], run["normal_turns"], error / largest);
        assert_within(error / largest, 0.0, tolerance);
    }
    Ok(())
}
