use std::f64::consts::TAU;

use approx::{assert_relative_eq, relative_eq};
use friction_models::Result;
use friction_models::prelude::*;
use num_dual::Dual64;
use proptest::prelude::*;

use super::{any_train, either_way};
use crate::common::{assert_refused, numbers, outside, seeded};

/// It holds a load of 100 for inputs from 6 to 12.5, and its output inertia reflects to 2.
fn hoist() -> Drivetrain<Gear<f64>, f64> {
    let gear = Gear::new(10.0, 0.8).unwrap().with_backward_efficiency(0.6).unwrap();
    Drivetrain::new(gear, 1.0, 200.0).unwrap()
}

/// A locking gear whose output inertia reflects to `reflected`, moving down at a speed of 1.
fn lowering_worm(reflected: f64) -> Result<Drivetrain<Gear<f64>, f64>> {
    let worm = Gear::new(10.0, 0.4)?.with_backward_efficiency(-0.5)?;
    Drivetrain::new(worm, 1.0, 100.0 * reflected)?.with_velocity(-1.0)
}

#[test]
fn it_holds_drives_and_is_driven_back() {
    for (input, mode, acceleration) in [
        (6.0, GearMode::Stuck, 0.0),
        (12.5, GearMode::Stuck, 0.0),
        (16.0, GearMode::Driving, 3.5 / (1.0 + 2.0 / 0.8)),
        (4.0, GearMode::BackDriven, -2.0 / (1.0 + 2.0 * 0.6)),
        // The input outruns the falling load, so the teeth change flanks.
        (-20.0, GearMode::Driving, -(20.0 + 12.5) / (1.0 + 2.0 / 0.8)),
    ] {
        let mut hoist = hoist();
        hoist.step(input, 100.0, 3.0);
        assert_eq!(hoist.mode(), mode);
        assert_relative_eq!(hoist.velocity(), 3.0 * acceleration, max_relative = 1e-14);
        assert_relative_eq!(hoist.output_angle(), 0.45 * acceleration, max_relative = 1e-14);
    }
}

#[test]
fn one_step_passes_exactly_through_a_stop_and_a_reversal() -> Result<()> {
    let mut held = hoist().with_velocity(2.0)?;
    held.step(9.0, 100.0, 1e9);
    assert_eq!((held.mode(), held.velocity()), (GearMode::Stuck, 0.0));
    assert_relative_eq!(held.angle(), 2.0);

    // It decelerates at 3 for one second, and then accelerates downwards at 4/2.2.
    let mut dropped = hoist().with_velocity(3.0)?;
    dropped.step(2.0, 100.0, 3.0);
    assert_relative_eq!(dropped.output_velocity(), -0.8 / 2.2, max_relative = 1e-14);
    assert_relative_eq!(dropped.angle(), 1.5 - 8.0 / 2.2, max_relative = 1e-14);
    Ok(())
}

#[test]
fn a_locking_gear_brakes_a_light_output_and_jams_on_a_heavy_one() -> Result<()> {
    let mut light = lowering_worm(1.0)?;
    light.step(0.0, 100.0, 0.05);
    assert_eq!(light.mode(), GearMode::BackDriven);
    assert_relative_eq!(light.velocity(), -1.0 + 0.05 * 5.0 / (1.0 - 0.5));

    for reflected in [2.0, 3.0] {
        let mut heavy = lowering_worm(reflected)?;
        heavy.step(0.0, 100.0, 1e-9);
        assert_eq!((heavy.mode(), heavy.velocity(), heavy.angle()), (GearMode::Jammed, 0.0, 0.0));
        heavy.step(0.0, 100.0, 1.0);
        assert_eq!((heavy.mode(), heavy.angle()), (GearMode::Stuck, 0.0));
    }
    Ok(())
}

#[test]
fn a_heavy_output_runs_while_the_input_keeps_ahead() -> Result<()> {
    // In free fall the output would accelerate at 10/4, measured at the input shaft.
    let (mut ahead, mut behind) = (lowering_worm(4.0)?, lowering_worm(4.0)?);
    ahead.step(-2.6, 100.0, 1.0);
    behind.step(-2.4, 100.0, 1.0);
    assert_eq!((ahead.mode(), behind.mode()), (GearMode::Driving, GearMode::Jammed));
    assert_relative_eq!(ahead.velocity(), -1.0 - (2.6 + 25.0) / (1.0 + 4.0 / 0.4));
    Ok(())
}

#[test]
fn ripple_does_the_work_of_its_integral() -> Result<()> {
    let gear = Gear::new(2.0, 0.5)?.with_ripple(0.5)?.with_teeth(3.0)?;
    let mut drive = Drivetrain::new(gear, 1.0_f64, 0.0)?.with_velocity(2.0)?;
    for _ in 0..2000 {
        drive.step(2.0, 2.0, 1e-3);
    }
    let work = 0.5 * ((3.0 * drive.angle()).cos() - 1.0) / 3.0;
    assert_relative_eq!(0.5 * drive.velocity().powi(2) - 2.0, work, epsilon = 1e-6);
    assert!(work < -0.01);
    Ok(())
}

#[test]
fn dual_numbers_differentiate_a_step() -> Result<()> {
    let gear = Gear::new(Dual64::from(10.0), 0.8.into())?;
    let mut drive = Drivetrain::new(gear, 1.0.into(), 200.0.into())?;
    drive.step(Dual64::new(4.0, 1.0), 100.0.into(), 1.0.into());
    assert_relative_eq!(drive.velocity().eps, 1.0 / (1.0 + 2.0 * 0.8));
    Ok(())
}

#[test]
fn bad_input_is_named_and_changes_nothing() -> Result<()> {
    let (gear, mut drive) = (Gear::spur(2.0)?, hoist());
    assert_refused(Drivetrain::new(gear, 0.0, 1.0), "input inertia is 0.0");
    assert_refused(Drivetrain::new(gear, 1.0, -1.0), "output inertia is -1.0");
    assert_refused(Drivetrain::new([Gear::spur(1e200)?; 2], 1.0, 1.0), "the ratio overflows");
    assert_refused(drive.try_step(f64::NAN, 0.0, 1.0), "input torque is NaN");
    assert_refused(drive.try_step(0.0, f64::INFINITY, 1.0), "load is inf");
    assert_refused(drive.try_step(0.0, 0.0, -1.0), "dt is -1.0");
    assert_refused(drive.try_step(1e300, 0.0, 1e300), "the gear's motion overflows");
    assert_eq!(drive, hoist());
    drive.step(f64::NAN, 0.0, 1.0);
    assert!(drive.angle().is_nan() && drive.velocity().is_nan());
    Ok(())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_step_balances_the_torques_and_jams_only_if_nothing_can(
        train in any_train(), inertia in 0.0..50.0, velocity in either_way(),
        input in -50.0..50.0, load in -50.0..50.0,
    ) {
        let train: Vec<_> = train.iter().map(|stage| stage.with_ripple(0.0).unwrap()).collect();
        let needed = |rate: f64| rate + train.input_torque(load + inertia * rate / train.ratio(), velocity);
        let mut drive = Drivetrain::new(&train, 1.0, inertia)?.with_velocity(velocity)?;
        drive.step(input, load, 1e-5);
        if drive.mode() == GearMode::Jammed {
            prop_assert!(train.is_self_locking());
            for rate in (-300..300).map(|index| (f64::from(index) / 20.0).sinh()) {
                prop_assert!((needed(rate) - input) * velocity > 0.0);
            }
        } else if drive.velocity() * velocity > 0.0 {
            let rate = (drive.velocity() - velocity) / 1e-5;
            // Rounding in the velocity gives the acceleration an error of 1e-10.
            let (below, above) = (needed(rate - 1e-9) - input, needed(rate + 1e-9) - input);
            prop_assert!(below <= 0.0 && above >= 0.0, "{below} {above}");
        }
    }

    #[test]
    fn a_step_of_any_length_makes_no_energy_and_equals_its_halves(
        train in any_train(), inertia in 0.0..50.0, velocity in either_way(),
        input in -50.0..50.0, load in -50.0..50.0, dt in 0.0..10.0,
    ) {
        let train: Vec<_> = train.iter().map(|stage| stage.with_ripple(0.0).unwrap()).collect();
        let start = Drivetrain::new(&train, 1.0, inertia)?.with_velocity(velocity)?;
        let energy = |drive: &Drivetrain<_, f64>| {
            0.5 * (drive.velocity().powi(2) + inertia * drive.output_velocity().powi(2))
        };
        let (mut whole, mut halves) = (start, start);
        whole.step(input, load, dt);
        halves.step(input, load, dt / 2.0);
        halves.step(input, load, dt / 2.0);
        let work = input * whole.angle() - load * whole.output_angle();
        prop_assert!(energy(&whole) <= energy(&start) + work + 1e-12 * work.abs());
        prop_assert!(relative_eq!(whole.angle(), halves.angle(), epsilon = 1e-11, max_relative = 1e-11));
    }
}

/// The largest errors in the output's angle and velocity, and in the time of a change of mode.
fn errors_against_modelica(data: &serde_json::Value, substeps: u32) -> Result<[f64; 3]> {
    let (expected, dt) = (&data["expected"], 0.005 / f64::from(substeps));
    let (angles, velocities) =
        (numbers(&expected["Inertia2.phi"]), numbers(&expected["Inertia2.w"]));
    let mut drive = Drivetrain::new(Gear::new(2.0, 0.5)?, 1.0, 1.5)?;
    let (mut errors, mut changes) = ([0.0_f64; 3], Vec::new());
    for step in 1..=100 * substeps {
        let (time, before) = ((f64::from(step) - 0.5) * dt, drive.mode() == GearMode::Stuck);
        drive.step(10.0 * (TAU * time).sin(), 10.0 - 2.5 * time, dt);
        if (drive.mode() == GearMode::Stuck) != before {
            changes.push(time);
        }
        if step % substeps == 0 {
            let row = (step / substeps) as usize;
            errors[0] = errors[0].max((drive.output_angle() - angles[row]).abs());
            errors[1] = errors[1].max((drive.output_velocity() - velocities[row]).abs());
            assert_eq!(drive.velocity() == 0.0, velocities[row].abs() < 1e-9, "row {row}");
        }
    }
    let expected = data["mode_changes"].as_array().expect("an array of changes");
    assert_eq!(changes.len(), expected.len());
    for (time, change) in changes.iter().zip(expected) {
        errors[2] = errors[2].max((time - numbers(change)[0]).abs());
    }
    Ok(errors)
}

#[test]
#[ignore = "reads outside/modelica_lossy_gear.json from the folder in FRICTION_DATA"]
fn it_converges_to_modelicas_lossy_gear() -> Result<()> {
    let data = outside("modelica_lossy_gear.json");
    for substeps in [25, 250, 2500] {
        let [angle, velocity, time] = errors_against_modelica(&data, substeps)?;
        let dt = 0.005 / f64::from(substeps);
        println!("dt {dt:e}: angle {angle:.1e}, velocity {velocity:.1e}, changes {time:.1e}");
        assert!(angle < 1e-6 && velocity < 1e-6 && time < dt + 1e-6);
    }
    Ok(())
}
