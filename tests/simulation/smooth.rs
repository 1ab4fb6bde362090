//! The spring-block against smooth laws.

use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Simscape};
use nalgebra::dvector;

use crate::common::*;

#[test]
fn a_viscous_law_gives_the_damped_oscillator() -> Outcome {
    let run = SpringBlock::new(1.0, 1.0, 1.0)?.simulate_smooth(&Viscous::new(1.2)?, 10.0)?;
    for at in run.samples(20) {
        let (sine, cosine) = f64::sin_cos(0.8 * at.time);
        assert_within(at.velocity, 1.0 - (-0.6 * at.time).exp() * (cosine + 0.75 * sine), 1e-8);
    }
    Ok(())
}

#[test]
fn a_block_that_creeps_up_to_the_drive_breaks_away_at_one_time() -> Outcome {
    // The gap to the drive's speed is 100/99·exp(−t), so it is 1 % at t = ln(100·100/99). The slip
    // begins 2·ln 2 later: twice the time that the gap took to fall from 2 % to 1 %.
    let expected = (400.0_f64 * 100.0 / 99.0).ln();
    for tolerance in [1e-12, 1e-9, 1e-7] {
        let block = SpringBlock::new(1.0, 100.0, 1.0)?.with_tolerance(tolerance)?;
        let run = block.simulate_smooth(&Viscous::new(101.0)?, 50.0)?;
        assert_eq!(run.events().len(), 1);
        assert_within(run.events()[0].time, expected, 2e3 * tolerance);
    }
    Ok(())
}

#[test]
fn within_its_transition_coulomb_friction_creeps() -> Outcome {
    // The ramp is a damper of 1e4, so the spring relaxes at k/c.
    let law = Coulomb::new(1.0)?.with_transition_velocity(1e-4)?;
    let block = SpringBlock::new(1e-6, 2.0, 0.0)?.with_initial_position(0.25)?;
    let run = block.simulate_smooth(&law, 5000.0)?;
    assert_relative(run.at(5000.0)?.position, 0.25 / std::f64::consts::E, 1e-7);
    assert!(run.events().is_empty() && run.at(5000.0)?.stuck);
    Ok(())
}

#[test]
fn a_narrow_peak_gives_the_exact_cycle_at_any_tolerance() -> Outcome {
    let (drop, impedance) = (0.2 * GRAVITY, 1000_f64.sqrt());
    let period = 2.0 * drop / 10.0
        + (std::f64::consts::TAU - 2.0 * (drop / (0.01 * impedance)).atan()) / impedance;
    let laws: [&dyn Law<f64>; 3] = [
        &Drake::new(0.5, 0.3, 1e-10)?,
        &Simscape::new(0.5, 0.3, 1e-10)?,
        &BrownMcPhee::new(0.5, 0.3, 1e-10)?,
    ];
    let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(GRAVITY)?;
    for law in laws {
        for tolerance in [1e-9, 1e-6, 1e-3] {
            let run = block.with_tolerance(tolerance)?.simulate_smooth(law, 3.0)?;
            assert_relative(run.cycle().expect("a cycle").period, period, 3e-3);
        }
    }
    Ok(())
}

#[test]
fn a_peak_catches_the_block_with_no_kinetic_level() -> Outcome {
    // A swing from 1.5 turns at −1.5, where the spring's force is beyond the peak of 1, and goes
    // on. A swing that turns at 0.9 is held there.
    let law = Drake::new(1.0, 0.0, 1e-9)?;
    let block = SpringBlock::new(1.0, 1.0, 0.0)?;
    let free = block.with_initial_position(1.5)?.simulate_smooth(&law, 5.0)?;
    assert_within(free.at(5.0)?.position, 1.5 * 5_f64.cos(), 1e-6);
    let caught = block.with_initial_velocity(0.9)?.simulate_smooth(&law, 5.0)?;
    assert_within(caught.at(5.0)?.position, 0.9, 1e-6);
    Ok(())
}

#[test]
fn a_plane_follows_the_dry_law() -> Outcome {
    let curve = Stribeck::new(dvector![0.5, 0.4], dvector![0.3, 0.2], 0.01)?
        .with_transition_velocity(1e-9)?;
    let block = SpringBlock::new(1.0, 1000.0, dvector![0.008, 0.006])?.with_normal_load(GRAVITY)?;
    let (smooth, dry) = (block.simulate_smooth(&curve, 1.5)?, block.simulate(&curve, 1.5)?);
    assert_all_within(smooth.at(1.5)?.position.as_slice(), dry.at(1.5)?.position.as_slice(), 1e-6);
    assert_refused(block.simulate_smooth(&Coulomb::new(dvector![1.0])?, 1.0), "length");
    Ok(())
}

#[test]
fn a_force_that_jumps_at_rest_is_refused() -> Outcome {
    struct Jump;
    impl Model<f64> for Jump {}
    impl Law<f64> for Jump {
        fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
            out[0] -= load * velocity[0].signum();
        }
    }
    let block =
        SpringBlock::new(1.0, 1.0, 0.0)?.with_initial_velocity(0.5)?.with_step_limit(10_000);
    assert!(block.simulate_smooth(&Jump, 0.4).is_ok());
    assert_refused(block.simulate_smooth(&Jump, 5.0), "t = 0.46364");
    Ok(())
}
