//! A contact that loses its load forgets its path.

use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{Coords, StateJacobians};

use crate::common::*;

/// Calls `$check(law, velocity)` for each law that has a rest state.
macro_rules! for_each_law {
    ($check:ident) => {
        let line = LuGre::new(Stribeck::new(0.75, 0.5, 0.01)?, 1e4)?.with_bristle_damping(30.0)?;
        let plane = LuGre::new(Stribeck::new([0.75, 0.3], [0.5, 0.2], 0.01)?, 1e4)?;
        $check(Dahl::new(0.5, 1e4)?, 0.1)?;
        $check(Dahl::new(0.5, 1e4)?.with_shape(0.5)?, 0.1)?;
        $check(line, 0.1)?;
        $check(plane.rotated([[0.6, 0.8], [-0.8, 0.6]])?, [0.1, -0.2])?;
        $check(ElastoPlastic::new(line, 3e-5)?, 0.1)?;
        $check(MaxwellSlip::new(*line.curve(), [4e4, 1e4], [0.4, 0.6], 100.0)?, 0.1)?;
        $check(Tyre::new(plane, 0.2)?.rolling_at(3.0), [0.1, -0.2])?;
        $check(ElasticCoulomb::new(0.5, 1e4)?, 0.1)?;
        $check(ElasticCoulomb::new([0.5, 0.2], 1e4)?.with_damping(1e5)?, [0.1, -0.2])?;
    };
}

#[test]
fn a_contact_that_is_set_down_again_starts_afresh() -> Outcome {
    fn check<V: Coords<f64>>(law: impl StatefulLaw<f64, V>, velocity: V) -> Outcome {
        let still = V::from_axes(velocity.components().len(), |_| 0.0);
        for (load, in_the_air) in [(-3.0, &velocity), (0.0, &velocity), (-0.0, &still)] {
            let mut state = law.steady_state(velocity.clone());
            assert_eq!(law.step_under(&mut state, in_the_air.clone(), load, 0.0), still);
            assert_eq!(state, law.steady_state(velocity.clone()), "no time has passed");
            assert_eq!(law.step_under(&mut state, in_the_air.clone(), load, 1e-9), still);
            assert_eq!(state, law.rest_state());
            assert_eq!(law.steady_state_under(velocity.clone(), load), law.rest_state());
            assert_eq!(law.step_under(&mut state, still.clone(), 100.0, 0.1), still);
        }

        let (mut body, mut state) = (Body::new(1.0, velocity.clone())?, law.rest_state());
        body = body.with_normal_load(-3.0)?;
        body.step_stateful(&law, &mut state, still.clone(), 0.1);
        assert_eq!(body.velocity(), velocity);
        let mut landed = Body::new(1.0, still.clone())?.with_normal_load(100.0)?;
        landed.step_stateful(&law, &mut state, still.clone(), 0.1);
        assert_eq!(landed.velocity(), still, "the landing kicks the body");
        Ok(())
    }
    for_each_law!(check);
    Ok(())
}

#[test]
fn an_ode_solver_clears_the_state_once_and_it_stays_clear() -> Outcome {
    fn check<V: Coords<f64>>(law: impl StatefulLaw<f64, V>, velocity: V) -> Outcome {
        let (mut state, v) = (law.steady_state(velocity.clone()), velocity.components());
        assert!(!law.switch_modes_under(state.components_mut(), v, 5.0));
        assert!(law.switch_modes_under(state.components_mut(), v, 0.0));
        assert!(!law.switch_modes_under(state.components_mut(), v, 0.0));
        assert_eq!(state, law.rest_state());

        let (s, n) = (state.components().len(), v.len());
        let mut out = [s, n, s * s, s * n, s * n, n * n].map(|length| vec![7.0; length]);
        let [rate, force, rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] =
            &mut out;
        law.rates(state.components(), v, 0.0, rate, force);
        let blocks =
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
        law.jacobians(state.components(), v, 0.0, blocks);
        assert_eq!(norm(&out.concat()), 0.0, "{out:?}");
        Ok(())
    }
    for_each_law!(check);
    Ok(())
}

#[test]
fn lift_off_hides_no_nan() -> Outcome {
    fn check<V: Coords<f64>>(law: impl StatefulLaw<f64, V>, velocity: V) -> Outcome {
        let lost = V::from_axes(velocity.components().len(), |_| f64::NAN);
        for (v, load, dt) in [(&lost, 0.0, 0.1), (&velocity, f64::NAN, 0.1), (&velocity, 0.0, -1.0)]
        {
            let force = law.step_under(&mut law.rest_state(), v.clone(), load, dt);
            assert!(force.components()[0].is_nan(), "{v:?}, {load}, {dt}: {force:?}");
        }
        Ok(())
    }
    for_each_law!(check);
    Ok(())
}

#[test]
fn a_batch_clears_only_the_contacts_in_the_air() -> Outcome {
    let law = Dahl::new(0.5, 1e4)?;
    let loads: Vec<f64> = (0..99).map(|contact| [-3.0, 0.0, 1.0][contact % 3]).collect();
    let (mut states, mut forces) = (vec![1e-5; 99], vec![7.0; 99]);
    law.step_batch([&mut states], [&[1.0; 99]], &loads, 0.1, [&mut forces])?;
    law.step_batch_vectors(&mut states, &[0.0; 99], &[100.0; 99], 0.1, &mut forces)?;
    assert_all_within(&forces, &[0.0, 0.0, -50.0].repeat(33), 1e-13);
    Ok(())
}

#[test]
fn a_spring_block_in_the_air_swings_freely() -> Outcome {
    let block =
        SpringBlock::new(1.0, 4.0, 0.0)?.with_normal_load(0.0)?.with_initial_velocity(2.0)?;
    let maxwell = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [4.0], [1.0], 100.0)?;
    let runs = [
        block.simulate_stateful(&Dahl::new(0.5, 1e4)?, 3.0)?,
        block.simulate_stateful(&maxwell, 3.0)?,
    ];
    for run in runs {
        assert_within(run.at(3.0)?.position, 6_f64.sin(), 1e-5);
    }
    Ok(())
}

/// The bristles' relaxation rate overflows, at about 7e317, but the force's slope by velocity is
/// only 1e158 times the load.
#[test]
fn a_tiny_level_beside_an_ordinary_one_leaves_the_rates_finite() -> Outcome {
    let law = LuGre::new(Stribeck::new([1e-160, 0.1], [1e-160, 0.1], 1.0)?, 0.1)?;
    let law = law.with_bristle_damping(0.1)?.with_damping_velocity(1e9)?;
    let (state, v) = ([-1e-159, 0.0], [2.75, -0.69]);
    let (mut rate, mut force) = ([0.0; 2], [0.0; 2]);
    law.rates(&state, &v, 1.0, &mut rate, &mut force);
    assert_relative(rate[0], 0.069e160, 1e-14);
    for load in [0.0, 2.0] {
        let mut blocks = [[0.0; 4]; 4];
        let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = &mut blocks;
        let out =
            StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity };
        law.jacobians(&state, &v, load, out);
        assert_relative(force_by_velocity[2], load * 0.1 * 0.1e160, 1e-14);
    }
    Ok(())
}

#[test]
fn the_critical_damping_of_bristles_falls_with_the_load() -> Outcome {
    let (mass, stiffness, load) = (2.0_f64, 1e5, 50.0);
    let law = LuGre::new(Stribeck::new(1.0, 1.0, 1.0)?, stiffness)?;
    let law = law.with_bristle_damping(2.0 * (stiffness * mass / load).sqrt())?;
    // A push far inside the limit gives x = v·t·exp(−ω·t), the critically damped response.
    let (mut body, mut state) = (Body::new(mass, 1e-7)?.with_normal_load(load)?, 0.0);
    let frequency = (stiffness * load / mass).sqrt();
    for _ in 0..20_000 {
        body.step_stateful(&law, &mut state, 0.0, 1e-4 / frequency);
    }
    assert_relative(body.position(), 1e-7 * 2.0 / frequency * (-2_f64).exp(), 1e-3);
    Ok(())
}
