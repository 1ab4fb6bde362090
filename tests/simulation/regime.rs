//! What a run has settled into.

use std::f64::consts::TAU;

use friction_models::prelude::*;
use friction_models::stick_slip::Regime;

use crate::common::*;

#[track_caller]
fn assert_repeats(regime: Regime<f64>, count: usize, time: f64) {
    let Regime::Periodic { cycles, period, .. } = regime else { panic!("{regime:?}") };
    assert_eq!(cycles, count);
    assert_relative(period, time, 3e-5);
}

#[test]
fn a_doubled_period_is_found_wherever_the_run_ends() -> Outcome {
    let floor = Stribeck::new(1.0, 0.5, 0.3)?.with_shape(1.0)?;
    let drive = Drive::from_fn(|time: f64| 0.2 + 0.3 * (0.7 * time).cos());
    let run =
        |duration: f64| SpringBlock::new(1.0, 1.0, 0.0)?.simulate_with(&floor, &drive, duration);
    for duration in [600.0, 606.0, 612.0] {
        assert_repeats(run(duration)?.regime(), 2, 2.0 * TAU / 0.7);
    }
    assert_eq!(run(30.0)?.regime(), Regime::Unsettled);
    Ok(())
}

#[test]
fn plain_stick_slip_repeats_until_its_drive_stops() -> Outcome {
    let floor = StaticKinetic::new(0.5, 0.3)?;
    let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(GRAVITY)?;
    assert_repeats(block.simulate(&floor, 10.0)?.regime(), 1, 0.501_852_643_7);
    assert_eq!(block.simulate(&floor, 1.2)?.regime(), Regime::Unsettled);
    assert_eq!(block.simulate(&floor, 0.0)?.regime(), Regime::Unsettled);
    let halted = Drive::piecewise([(0.0, 0.01), (5.0, 0.0)])?;
    assert_eq!(block.simulate_with(&floor, &halted, 10.0)?.regime(), Regime::AtRest);
    // A drive that is still loading the spring, however slowly, is no rest.
    let creeping = Drive::piecewise([(0.0, 0.01), (5.0, 1e-8)])?;
    assert_eq!(block.simulate_with(&floor, &creeping, 10.0)?.regime(), Regime::Unsettled);
    let single = SpringBlock::new(1.0_f32, 1000.0, 0.01)?.with_normal_load(9.81)?;
    let long = single.simulate(&StaticKinetic::new(0.5, 0.3)?, 2e4)?;
    assert!(matches!(long.regime(), Regime::Periodic { cycles: 1, .. }));
    Ok(())
}

#[test]
fn a_drive_out_of_step_with_the_cycle_never_repeats() -> Outcome {
    // Two frequencies in the golden ratio have no common period.
    let drive =
        Drive::from_fn(|t: f64| 0.1 + 0.03 * (0.2 * t).cos() + 0.03 * (0.323_606_8 * t).cos());
    let run = SpringBlock::new(1.0, 1.0, 0.0)?.simulate_with(
        &StaticKinetic::new(1.0, 0.5)?,
        &drive,
        3000.0,
    )?;
    assert!(run.cycles().count() > 192);
    assert_eq!(run.regime(), Regime::Unsettled);
    Ok(())
}

#[test]
fn sliding_is_steady_once_it_has_stopped_swinging() -> Outcome {
    let (floor, block) = (StaticKinetic::new(1.0, 0.5)?, SpringBlock::new(1.0, 1.0, 2.0)?);
    let damped = block.with_damping(1.0)?;
    assert_eq!(damped.simulate(&floor, 40.0)?.regime(), Regime::SteadySliding);
    assert_eq!(damped.simulate(&floor, 10.0)?.regime(), Regime::Unsettled);
    assert_eq!(
        block.with_initial_velocity(2.0)?.simulate(&floor, 40.0)?.regime(),
        Regime::Unsettled
    );
    Ok(())
}

#[test]
fn a_loose_tolerance_does_not_damp_sliding_that_turns_unstable() -> Outcome {
    // The curve's slope outweighs the damper above 9e-6 m/s, which the drive passes half the time.
    let guide = Stribeck::new(0.8725, 0.4765, 7.68e-4)?;
    let drive = Drive::from_fn(|time: f64| 8.85e-6 * (1.0 + 0.48 * (0.63 * time).cos()));
    let block =
        SpringBlock::new(5.35, 2.25e6, 0.0)?.with_normal_load(140.9)?.with_damping(1700.0)?;
    for tolerance in [1e-4, 1e-5, 1e-6] {
        let run = block.with_tolerance(tolerance)?.simulate_with(&guide, &drive, 17.4)?;
        assert!(run.events().len() > 100, "{tolerance}: {} events", run.events().len());
    }
    Ok(())
}
