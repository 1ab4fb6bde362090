//! Parts that ignore the load.

use friction_models::contact::FrictionConstraint;
use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use num_dual::Dual64;

use crate::common::*;

#[test]
fn a_servo_breaks_away_at_its_fixed_part_plus_a_share_of_the_load() -> Outcome {
    let servo = Coulomb::new(0.6)?.at_load(1.0)?.plus(Stribeck::new(0.22, 0.05, 0.1)?);
    for (load, limit) in [(10.0, 2.8), (0.0, 0.6), (-5.0, 0.6)] {
        assert_within(servo.breakaway_limits(&1.0, load), limit, 1e-15);
        for (torque, holds) in [(limit - 1e-9, true), (limit + 1e-9, false)] {
            let mut joint = Body::new(0.1, 0.0)?.with_normal_load(load)?;
            joint.step(&servo, -torque, 0.01);
            let step = ContactStep {
                previous_velocity: 0.0,
                free_velocity: 0.1 * torque,
                inverse_mass: 10.0,
                load,
                dt: 0.01,
            };
            assert_eq!(
                [joint.is_stuck(), servo.resolve(&step)?.stuck],
                [holds; 2],
                "{load}, {torque}"
            );
        }
        let mut grip = FrictionConstraint::<f64, f64>::new(1e-3)?;
        grip.prepare(&servo, 0.0, &10.0, 0.01)?;
        let change = grip.solve(&servo, 0.1 * (limit - 1e-9), load * 0.01);
        assert!(grip.is_stuck());
        assert_within(change, -0.01 * limit, 1e-10);

        let block = SpringBlock::new(1.0, 100.0, 0.01)?.with_normal_load(load)?;
        assert_within(block.simulate(&servo, 3.0)?.events()[0].time, limit, 1e-9);
        let sliding = -0.6 - 0.05 * load.max(0.0);
        assert_all_within(
            &[servo.force_under(3.0, load), servo.sliding_force(3.0, load)],
            &[sliding; 2],
            1e-15,
        );
    }
    Ok(())
}

#[test]
fn a_pinned_law_answers_as_under_its_own_load() -> Outcome {
    let floor = Coulomb::new([0.5, 0.5])?.with_transition_velocity(0.25)?;
    let pinned = floor.at_load(4.0)?.at_load(9.0)?;
    assert_eq!(pinned.jacobian_under([0.0; 2], 0.0), [[-8.0, 0.0], [0.0, -8.0]]);
    assert_eq!(pinned.dissipated_power_under([2.0, 0.0], -1.0), 4.0);
    let mut step = ContactStep {
        previous_velocity: [1.0, 0.0],
        free_velocity: [1.0, 0.0],
        inverse_mass: [[1.0, 0.0], [0.0, 1.0]],
        load: 0.0,
        dt: 0.125,
    };
    assert_eq!(pinned.resolve(&step)?.velocity, [0.75, 0.0]);
    step.load = f64::NAN;
    assert_refused(pinned.resolve(&step), "load is NaN");

    // A preloaded bolt never lifts off.
    let bolt = ElasticCoulomb::new(0.5, 8.0)?.at_load(4.0)?;
    let mut spring = [bolt.steady_state(1.0)];
    assert!(!bolt.switch_modes_under(&mut spring, &[0.0], 0.0));
    assert_eq!(bolt.step_under(&mut spring[0], -1.0, 0.0, 0.125), -1.0);
    assert_refused(floor.at_load(-1.0), "load is -1.0");
    assert_refused(floor.at_load(f64::INFINITY), "load is inf");
    Ok(())
}

#[test]
fn a_dual_number_sees_the_pinned_load_and_not_the_given_one() -> Outcome {
    let law = Coulomb::new(Dual64::from(0.5))?.at_load(Dual64::new(4.0, 1.0))?;
    assert_eq!(law.force_under(1.0.into(), Dual64::new(7.0, 100.0)).eps, -0.5);
    Ok(())
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn the_limits_are_those_of_bam() -> Outcome {
    let mut errors = Vec::new();
    for model in outside("bam_limits.json")["models"].as_array().unwrap() {
        let parameter =
            |name: &str, default: f64| model["parameters"][name].as_f64().unwrap_or(default);
        let part = |base: &str, drop: &str| {
            let kinetic = number(&model["parameters"][base]);
            Stribeck::new(
                kinetic + parameter(drop, 0.0),
                kinetic,
                parameter("dtheta_stribeck", 1.0),
            )?
            .with_shape(parameter("alpha", 2.0))
        };
        let fixed = part("friction_base", "friction_stribeck")?.at_load(1.0)?;
        let servo = fixed.plus(part("load_friction_base", "load_friction_stribeck")?);
        for case in model["cases"].as_array().unwrap() {
            let load = (number(&case["motor_torque"]) - number(&case["external_torque"])).abs();
            let velocity = number(&case["velocity"]);
            errors.push(
                servo.limits(&velocity.signum(), velocity.abs(), load) - number(&case["limit"]),
            );
        }
    }
    println!("{:.1e}", norm(&errors));
    assert_all_within(&errors, &[0.0; 24], 1e-14);
    Ok(())
}
