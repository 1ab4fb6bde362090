//! The fixed-step body with stiff bristles.

use std::f64::consts::TAU;

use friction_models::prelude::*;
use proptest::array::uniform3;
use proptest::prelude::*;

use super::stateful::{classic, maxwell};
use crate::common::*;

/// How far 1 kg moves in a cycle of a force that stays well below breakaway.
fn drift(law: &impl StatefulLaw<f64>) -> f64 {
    let (mut body, mut state, dt) = (Body::new(1.0, 0.0).unwrap(), law.rest_state(), 2e-4);
    let positions = [0, 1, 2, 3].map(|second| {
        for step in 1..=5000 {
            let time = f64::from(second) + f64::from(step) * dt;
            body.step_stateful(
                law,
                &mut state,
                if time < 1.0 { 0.5 * time } else { 0.5 + 0.1 * (TAU * time).sin() },
                dt,
            );
        }
        body.position()
    });
    positions[3] - positions[2]
}

#[test]
fn lugre_drifts_and_the_elastic_models_do_not() -> Outcome {
    assert_within(drift(&classic()), 1.51e-6, 0.005e-6);
    assert_within(drift(&ElastoPlastic::new(classic(), 7e-6)?), 0.0, 1e-15);
    Ok(())
}

#[test]
fn slow_loops_hold_and_slide_with_stiff_bristles() -> Outcome {
    fn assert_stable(law: &impl StatefulLaw<f64>, dt: f64) {
        let (mut body, mut state) = (Body::new(1.0, 0.0).unwrap(), law.rest_state());
        let mut push = |force: f64, duration: f64| {
            let friction = (0..(duration / dt).ceil() as usize)
                .fold(0.0, |_, _| body.step_stateful(law, &mut state, force, dt));
            (body.position(), body.velocity(), friction)
        };
        let (position, velocity, friction) = push(0.5, 20.0);
        assert!(
            position.abs() < 1e-4 && velocity.abs() < 1e-7 && (friction + 0.5).abs() < 1e-4,
            "{position} {velocity} {friction} at {dt}"
        );
        assert_relative(push(3.0, 40.0).1, 5.0, 1e-4);
        assert_within(push(0.0, 20.0).1, 0.0, 1e-7);
    }
    for dt in [1e-3, 1.0 / 60.0, 1.0] {
        assert_stable(&classic(), dt);
        assert_stable(&ElastoPlastic::new(classic(), 7e-6)?, dt);
        assert_stable(&Dahl::new(1.0, 1e7)?.with_shape(0.7)?.plus(Viscous::new(0.4)?), dt);
        assert_stable(&maxwell().plus(Viscous::new(0.4)?), dt);
    }
    Ok(())
}

#[test]
fn the_coupling_converges_to_the_reference_run() -> Outcome {
    let case = &reference("lugre_block.json")[0];
    let error_at_ten_seconds = |dt: f64| {
        let (mut body, mut state) = (Body::new(1.0, 0.0).unwrap(), 0.0);
        for step in 1..=(10.0 / dt).round() as u32 {
            body.step_stateful(
                &classic(),
                &mut state,
                2.0 * (0.1 * f64::from(step) * dt - body.position()),
                dt,
            );
        }
        (body.position() - number(&case["position"][4])).abs()
    };
    let (coarse, fine) = (error_at_ten_seconds(1e-3), error_at_ten_seconds(1e-4));
    assert!(coarse < 2e-3 && fine < coarse / 5.0, "{coarse} {fine}");
    Ok(())
}

#[test]
fn rate_and_state_finds_its_steady_speed_from_rest() -> Outcome {
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-3,
        direct_effect: 0.02,
        evolution_effect: 0.01,
        slip_distance: 1e-5,
    };
    for law in [RateState::new(parameters)?, RateState::new(parameters)?.with_regularization()] {
        let (mut body, mut state) =
            (Body::new(1.0, 0.0)?.with_normal_load(10.0)?, law.rest_state());
        (0..2000).for_each(|_| _ = body.step_stateful(&law, &mut state, 6.1, 0.01));
        assert_relative(body.velocity(), 1e-3 * 1_f64.exp(), 1e-9);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_force_is_the_laws_and_balances_momentum_in_space(limits in limits::<3>(-1.0, 1.0), belt in uniform3(signed(-3.0, 0.0)), history in prop::collection::vec((uniform3(signed(-1.0, 1.0)), decades(-4.0, 0.0)), 1..12)) {
        let law = LuGre::new(Stribeck::new(limits.map(|limit| 1.5 * limit), limits, 1e-3)?, 1e5)?.with_bristle_damping(316.0)?;
        let (mut body, mut state) = (Body::new(2.0, [0.0; 3])?.with_surface_velocity(belt)?, law.rest_state());
        for (force, dt) in history {
            let (before, mut replay) = (body.velocity(), state);
            let friction = body.step_stateful(&law, &mut state, force, dt);
            let after = body.velocity();
            assert_all_within(&after, &[0, 1, 2].map(|i| before[i] + (force[i] + friction[i]) * dt / 2.0), 1e-7 * (norm(&after) + norm(&before) + norm(&belt) + dt));
            assert_all_within(&friction, &law.step(&mut replay, [0, 1, 2].map(|i| after[i] - belt[i]), dt), 1e-6);
        }
    }
}

#[test]
fn on_a_jump_of_the_force_momentum_decides() -> Outcome {
    struct Sign;
    impl Model<f64> for Sign {}
    impl StatefulLaw<f64> for Sign {
        type State = f64;
        fn rest_state(&self) -> f64 {
            0.0
        }
        fn rates(
            &self,
            _: &[f64],
            velocity: &[f64],
            load: f64,
            rate: &mut [f64],
            force: &mut [f64],
        ) {
            (rate[0], force[0]) = (0.0, -load * (velocity[0] - 0.5).signum());
        }
    }
    let mut body = Body::new(4.0, 0.55)?;
    assert_within(body.step_stateful(&Sign, &mut 0.0, 0.3, 0.5), -0.7, 1e-12);
    assert_within(body.velocity(), 0.5, 1e-14);
    body.set_normal_load(f64::NAN);
    assert!(
        body.step_stateful(&classic(), &mut 0.0, 0.3, 0.5).is_nan() && body.position().is_nan()
    );
    Ok(())
}

#[test]
fn a_spring_taken_at_the_position_keeps_its_energy() -> Outcome {
    let mut body = Body::new(1.0_f64, 1.0)?.with_normal_load(0.0)?;
    for _ in 0..10_000 {
        body.step_stateful(&Dahl::new(1.0, 1e5)?, &mut 0.0, -body.position(), 0.1);
        assert_within(body.position().hypot(body.velocity()), 1.0, 0.03);
    }
    Ok(())
}

#[test]
fn derivatives_pass_through_the_coupling() {
    fn position<T: friction_models::Real>(kinetic: T) -> T {
        let lift = nalgebra::convert::<f64, T>;
        let law = Dahl::new(kinetic, lift(100.0)).unwrap();
        let (mut body, mut state) = (Body::new(lift(2.0), T::zero()).unwrap(), law.rest_state());
        (0..30).for_each(|_| _ = body.step_stateful(&law, &mut state, lift(1.2), lift(0.05)));
        body.position()
    }
    let difference = (position(1.000_01) - position(0.999_99)) / 2e-5;
    assert_relative(position(num_dual::Dual64::new(1.0, 1.0)).eps, difference, 1e-7);
}
