//! Runs that last for very many of the block's own periods.

use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::stick_slip::Regime;
use friction_models::{Error, Slider};

use crate::common::*;

fn crawling(tolerance: f64) -> Result<SpringBlock<f64>, Error> {
    SpringBlock::new(1.0, 1000.0, 1e-7)?
        .with_normal_load(9.81)?
        .with_damping(1.0)?
        .with_tolerance(tolerance)
}

#[test]
fn slips_too_brief_for_an_f32_clock_keep_their_heat_and_speed() -> Outcome {
    // Each slip is half a swing about the kinetic force of 3, from 5 down to 1.
    for speed in [1e-7_f32, 1e-9] {
        let run = SpringBlock::new(1.0, 1000.0, speed)?
            .simulate(&StaticKinetic::new(5.0, 3.0)?, 0.02 / speed)?;
        assert_relative(run.energy().dissipated.into(), 4.0 * 3.0 * 0.004, 1e-4);
        assert_relative(
            run.cycle().expect("a cycle").peak_velocity.into(),
            2.0 / 1e3_f64.sqrt(),
            1e-4,
        );
    }
    Ok(())
}

#[test]
fn an_f32_block_keeps_up_with_its_drive_through_many_cycles() -> Outcome {
    let run =
        SpringBlock::new(1.0_f32, 1000.0, 0.01)?.simulate(&StaticKinetic::new(5.0, 3.0)?, 1e5)?;
    assert_relative(run.at(1e5)?.drive_position.into(), 1000.0, 1e-6);
    assert!(run.energy().imbalance().abs() < 1e-5 * run.energy().drive_work);
    Ok(())
}

#[test]
fn an_undamped_spring_starts_to_slide_at_any_tolerance() -> Outcome {
    let spring = ElasticCoulomb::new(0.3, 98100.0)?;
    for tolerance in [1e-9, 1e-7, 1e-6, 1e-5, 1e-4, 1e-2] {
        let run = crawling(tolerance)?.with_step_limit(50_000).simulate_stateful(&spring, 2e5)?;
        assert_eq!(run.regime(), Regime::SteadySliding);
        assert_relative(run.at(2e5)?.spring_force, 0.3 * 9.81, 1e-6);
    }
    Ok(())
}

/// A sliding spring's stiffness matrix is singular, and in some units its rounding error is large
/// enough to pass for a pivot.
#[test]
fn an_f32_spring_slides_on_a_plane_in_few_steps_whatever_the_unit_of_mass() -> Outcome {
    for unit in [1e-9_f32, 1e-3, 1.0] {
        let spring = ElasticCoulomb::new([2.7e9 * unit, 2.4e9 * unit], 1.4e15 * unit)?;
        let block = SpringBlock::new(6e7 * unit, 5e12 * unit, [3e-4, 4e-4])?;
        let block = block.with_damping(8e9 * unit)?.with_step_limit(5000);
        let friction = block.simulate_stateful(&spring, 20.0)?.at(20.0)?.friction_force;
        // Maximum dissipation: −k²·v/|k·v|.
        assert_relative((friction[0] / unit).into(), -2.7e9 * 8.1 / 8.1_f64.hypot(9.6), 1e-3);
        assert_relative((friction[1] / unit).into(), -2.4e9 * 9.6 / 8.1_f64.hypot(9.6), 1e-3);
    }
    Ok(())
}

#[test]
fn the_swing_after_a_change_of_mode_is_not_spread_over_a_long_step() -> Outcome {
    let law = MaxwellSlip::new(Stribeck::new(0.5, 0.3, 1e-3)?, [7e3, 3e3], [0.4, 0.6], 100.0)?;
    for tolerance in [1e-9, 1e-7, 1e-5] {
        let run = crawling(tolerance)?.simulate_stateful(&law, 2e5)?;
        assert_eq!(run.regime(), Regime::SteadySliding);
        run.samples(200).skip(60).for_each(|at| assert_relative(at.velocity, 1e-7, 1e-3));
        assert!(run.energy().imbalance().abs() < 1e-6 * run.energy().drive_work);
    }
    Ok(())
}

#[test]
fn nor_is_the_swing_after_a_change_of_drive() -> Outcome {
    let (block, drive) = (crawling(1e-4)?, Drive::piecewise([(0.0, 1e-7), (1e7, 1.2e-7)])?);
    let (flat, rock) = (
        Stribeck::new(0.3, 0.2999, 1e3)?,
        RateState::new(RateStateParameters {
            reference_friction: 0.6,
            reference_velocity: 1e-7,
            direct_effect: 0.01,
            evolution_effect: 0.005,
            slip_distance: 1e-6,
        })?,
    );
    let runs = [
        block.simulate_with(&flat, &drive, 2e7)?,
        block.simulate_smooth_with(&flat.with_transition_velocity(1e-9)?, &drive, 2e7)?,
        block.simulate_stateful_with(&Dahl::new(0.3, 1e4)?, &drive, 2e7)?,
    ];
    let slider = Slider::new(1e4, 1e-7)?.with_tolerance(1e-4)?.simulate_with(&rock, &drive, 2e7)?;
    for time in [1.01e7, 1.1e7, 1.3e7, 1.7e7] {
        for run in &runs {
            assert_relative(run.at(time)?.velocity, 1.2e-7, 1e-3);
        }
        assert_relative(slider.at(time)?.velocity, 1.2e-7, 1e-3);
    }
    Ok(())
}
