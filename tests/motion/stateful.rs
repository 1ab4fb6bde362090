//! The spring-block against laws with memory.

use friction_models::EventKind;
use friction_models::prelude::*;
use nalgebra::DVector;
use num_dual::Dual64;

use super::closed_form::assert_energy_closes;
use crate::common::*;

pub fn classic() -> LuGre<f64> {
    let law = Stribeck::new(1.5, 1.0, 1e-3).and_then(|curve| LuGre::new(curve, 1e5));
    law.and_then(|law| law.with_bristle_damping(1e5_f64.sqrt())?.with_viscous(0.4)).unwrap()
}

pub fn maxwell() -> MaxwellSlip<f64, [f64; 3]> {
    MaxwellSlip::new(*classic().curve(), [6e4, 3e4, 1e4], [0.2, 0.3, 0.5], 500.0).unwrap()
}

#[test]
fn the_classic_run_matches_the_reference_to_1e_7() -> Outcome {
    let case = &reference("lugre_block.json")[0];
    let run = SpringBlock::new(1.0, 2.0, 0.1)?.simulate_stateful(&classic(), 20.0)?;
    for (index, time) in numbers(&case["time"]).into_iter().enumerate() {
        assert_within(run.at(time)?.position, number(&case["position"][index]), 1e-7);
        assert_within(run.at(time)?.velocity, number(&case["velocity"][index]), 1e-7);
    }
    let breakaways: Vec<f64> = run
        .events()
        .iter()
        .filter(|event| event.kind == EventKind::Breakaway)
        .map(|event| event.time)
        .collect();
    let expected = numbers(&case["times_velocity_rises_through_drive_speed"]);
    assert_all_within(&breakaways, &expected, 1e-6);
    let cycle = run.cycle().unwrap();
    assert_within(cycle.period, expected[1] - expected[0], 1e-6);
    assert_within(run.at(cycle.start + cycle.slip_time)?.velocity, 0.1, 1e-9);
    let sliding = run.at(8.0)?;
    assert_within(sliding.friction_force, -1.0 - 0.4 * sliding.velocity, 1e-6);
    assert!(run.at(6.0)?.stuck && !sliding.stuck);
    assert_energy_closes(&run, 1e-7);
    Ok(())
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn the_classic_run_matches_exudyn_to_1e_8() -> Outcome {
    let end = SpringBlock::new(1.0, 2.0, 0.1)?.simulate_stateful(&classic(), 25.0)?.at(25.0)?;
    for expected in outside("exudyn_lugre.json")["expected_x_v_z"].as_object().unwrap().values() {
        println!("difference: {:.1e}", end.position - number(&expected[0]));
        assert_all_within(&[end.position, end.velocity], &numbers(expected)[..2], 1e-8);
    }
    Ok(())
}

#[test]
fn an_isotropic_plane_repeats_the_line() -> Outcome {
    let expected = number(&reference("lugre_block.json")[0]["position"][7]);
    let plane = LuGre::new(Stribeck::new([1.5; 2], [1.0; 2], 1e-3)?, 1e5)?
        .with_bristle_damping(1e5_f64.sqrt())?
        .with_viscous(0.4)?;
    let end =
        SpringBlock::new(1.0, 2.0, [0.06, -0.08])?.simulate_stateful(&plane, 16.0)?.at(16.0)?;
    assert_all_within(&end.position, &[0.6 * expected, -0.8 * expected], 1e-7);
    let level = |value: f64| DVector::from_vec(vec![0.0, value, 0.5 * value]);
    let space = LuGre::new(Stribeck::new(level(1.5), level(1.0), 1e-3)?, 1e5)?
        .with_bristle_damping(1e5_f64.sqrt())?
        .with_viscous(0.4)?;
    let end = SpringBlock::new(1.0, 2.0, DVector::from_vec(vec![0.0, 0.1, 0.0]))?
        .simulate_stateful(&space, 16.0)?
        .at(16.0)?;
    assert_all_within(end.position.as_slice(), &[0.0, expected, 0.0], 1e-7);
    Ok(())
}

#[test]
fn every_law_agrees_with_a_finely_stepped_body() -> Outcome {
    fn assert_agrees(law: &impl StatefulLaw<f64>) -> Outcome {
        let drive = Drive::piecewise([(0.0, 0.05), (0.6, -0.05)])?;
        let run = SpringBlock::new(1.0, 100.0, 0.0)?
            .with_damping(1.0)?
            .simulate_stateful_with(law, &drive, 1.6)?;
        let (mut body, mut state, dt) = (Body::new(1.0, 0.0)?, law.rest_state(), 2e-5);
        for step in 1..=80_000 {
            let pull = 0.05 * (0.6 - (f64::from(step) * dt - 0.6).abs());
            body.step_stateful(
                law,
                &mut state,
                100.0 * (pull - body.position()) - body.velocity(),
                dt,
            );
        }
        assert_within(run.at(1.6)?.position, body.position(), 3e-5);
        assert_energy_closes(&run, 1e-6);
        Ok(())
    }
    assert_agrees(&ElastoPlastic::new(classic(), 7e-6)?)?;
    assert_agrees(&Dahl::new(1.0, 1e4)?.with_shape(1.5)?)?;
    assert_agrees(&Dahl::new(1.0, 1e4)?.with_shape(0.5)?)?;
    assert_agrees(&maxwell())
}

#[test]
fn ripples_on_steady_sliding_are_no_cycle() -> Outcome {
    let run =
        SpringBlock::new(1.0, 2.0, 1.0)?.with_damping(0.6)?.simulate_stateful(&classic(), 100.0)?;
    assert_eq!((run.cycle(), run.events().len()), (None, 1));
    assert_within(run.at(100.0)?.spring_force, 2.0, 1e-8);
    Ok(())
}

#[test]
fn rate_and_state_with_inertia_gives_cycles() -> Outcome {
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-6,
        direct_effect: 0.01,
        evolution_effect: 0.015,
        slip_distance: 1e-5,
    };
    for law in [RateState::new(parameters)?, RateState::new(parameters)?.with_regularization()] {
        let block = |share: f64| {
            SpringBlock::new(1.0, share * law.critical_stiffness() * 1000.0, 2e-6)?
                .with_normal_load(1000.0)
        };
        let run = block(0.3)?.simulate_stateful(&law, 8000.0)?;
        assert_all_within(
            &[run.at(0.0)?.velocity, run.at(0.0)?.spring_force],
            &[1e-6, 600.0],
            1e-12,
        );
        let cycle = run.cycle().expect("a cycle");
        assert!(cycle.peak_velocity > 1e-3 && cycle.stick_fraction > 0.9, "{cycle:?}");
        assert_relative(cycle.jump, 2e-6 * cycle.period, 1e-4);
        assert_eq!(block(3.0)?.simulate_stateful(&law, 2000.0)?.cycle(), None);
    }
    let resting = SpringBlock::new(1.0, 1.0, 1e-6)?.with_initial_velocity(0.0)?;
    assert_refused(
        resting.simulate_stateful(&RateState::new(parameters)?, 1.0),
        "force at the initial velocity",
    );
    Ok(())
}

#[test]
fn derivatives_pass_through_every_simulation() -> Outcome {
    fn positions<T: friction_models::Real>(breakaway: T) -> Result<[T; 3], friction_models::Error> {
        let lift = nalgebra::convert::<f64, T>;
        let (block, end) = (
            SpringBlock::new(lift(1.0), lift(2.0), lift(0.1))?.with_damping(lift(0.1))?,
            lift(15.5),
        );
        let curve = Stribeck::new(breakaway, lift(1.0), lift(0.01))?;
        let bristles = LuGre::new(curve, lift(1e4))?.with_bristle_damping(lift(100.0))?;
        let runs = [
            block.simulate(&StaticKinetic::new(breakaway, lift(1.0))?, end)?,
            block.simulate(&curve, end)?,
            block.simulate_stateful(&bristles, end)?,
        ];
        Ok(runs.map(|run| run.at(end).unwrap().position))
    }
    let (above, below) = (positions(1.5001)?, positions(1.4999)?);
    for (index, dual) in positions(Dual64::new(1.5, 1.0))?.into_iter().enumerate() {
        assert_relative(dual.eps, (above[index] - below[index]) / 2e-4, 1e-4);
    }
    Ok(())
}

#[test]
fn steep_regularised_friction_starts_from_rest_and_reverses() -> Outcome {
    fn assert_slides<T: friction_models::Real>(direct_effect: f64) -> Outcome {
        let lift = nalgebra::convert::<f64, T>;
        let law = RateState::new(RateStateParameters {
            reference_friction: lift(0.8),
            reference_velocity: lift(1e-3),
            direct_effect: lift(direct_effect),
            evolution_effect: lift(0.5 * direct_effect),
            slip_distance: lift(1e-5),
        })?;
        let block = SpringBlock::new(lift(1.0), lift(1000.0), T::zero())?
            .with_normal_load(lift(10.0))?
            .with_damping(lift(60.0))?;
        let drive = Drive::piecewise([(T::zero(), lift(1e-3)), (lift(15.0), lift(-1e-3))])?;
        let run = block.with_initial_velocity(T::zero())?.simulate_stateful_with(
            &law.with_regularization(),
            &drive,
            lift(40.0),
        )?;
        for (time, force) in [(4.0, 4.0), (14.0, 8.06), (40.0, -8.06)] {
            assert_within(
                nalgebra::convert_unchecked(run.at(lift(time))?.spring_force),
                force,
                1e-2,
            );
        }
        Ok(())
    }
    assert_slides::<f64>(0.001)?;
    assert_slides::<f32>(0.005)
}

#[test]
fn a_sine_drive_is_not_mistaken_for_rest() -> Outcome {
    let shaker = Drive::from_fn(|time: f64| 0.05 * (std::f64::consts::TAU * time).sin());
    let block = SpringBlock::new(1.0, 1e3, 0.0)?.with_normal_load(3.0)?.with_tolerance(1e-6)?;
    let run = block.simulate_stateful_with(&classic(), &shaker, 128.0)?;
    assert_within(run.cycle().expect("a cycle").period, 1.0, 1e-3);
    Ok(())
}

#[test]
fn a_slow_reversal_passes_through_creep() -> Outcome {
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-6,
        direct_effect: 0.0041,
        evolution_effect: 0.0035,
        slip_distance: 2.7e-5,
    };
    let drive = Drive::piecewise([(0.0, 5.5e-6), (1500.0, 0.0), (2100.0, -5.5e-6)])?;
    for mass in [0.05, 3.0, 320.0] {
        let block = SpringBlock::new(mass, 1225.0 * mass, 0.0)?.with_normal_load(GRAVITY * mass)?;
        let run = block.simulate_stateful_with(
            &RateState::new(parameters)?.with_regularization(),
            &drive,
            5200.0,
        )?;
        assert_within(
            run.at(5200.0)?.spring_force / (GRAVITY * mass),
            -0.6 - 0.0006 * 5.5_f64.ln(),
            1e-6,
        );
    }
    Ok(())
}
