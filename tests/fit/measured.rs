//! Other people's measurements, against their published values and SciPy's best of many starts.
//!
//! The files are not part of this project. `FRICTION_DATA` names the folder that holds
//! `measured/`; docs/calibration.md gives their sources.

use std::path::PathBuf;

use friction_models::fit::FrictionModel::{Asymmetric, CoulombViscous, Dahl, LuGre};
use friction_models::fit::Parameter::*;
use friction_models::fit::{
    Cause, DwellLog, EffortRamp, Fit, Fitter, RecordedDrive, Samples, Settling, Smoothing,
    Trajectory, VelocityStep, Warning,
};

use crate::{assert_recovers, warns};

fn columns<const N: usize>(name: &str) -> [Vec<f64>; N] {
    columns_in("measured", name)
}

fn columns_in<const N: usize>(part: &str, name: &str) -> [Vec<f64>; N] {
    let folder =
        PathBuf::from(std::env::var_os("FRICTION_DATA").expect("FRICTION_DATA is not set"));
    let mut reader = csv::Reader::from_path(folder.join(part).join(name)).unwrap();
    let rows: Vec<Vec<f64>> = reader.deserialize().map(Result::unwrap).collect();
    std::array::from_fn(|column| rows.iter().map(|row| row[column]).collect())
}

#[track_caller]
fn matching(baseline: f64, fitter: Fitter, samples: &Samples) -> Fit {
    let fit = fitter.fit(samples).unwrap();
    println!("{fit}\nbaseline RMSE {baseline}\n");
    assert!(fit.score.rmse <= 1.01 * baseline);
    fit
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn emps_with_default_settings_gives_the_published_values() {
    let [time, position, _, force] = columns("emps.csv");
    let samples = Trajectory::from_positions(&time, &position, &force).unwrap().samples().unwrap();
    let fit = matching(2.475, Fitter::automatic().with_inertia().with_offset(), &samples);
    assert_recovers(&fit, &[(Inertia, 95.1089), (Viscous, 203.5034), (Kinetic, 20.3935)], 0.01);
    assert!((fit.value(Offset).unwrap() + 3.1648).abs() < 0.05);
    assert!(warns!(fit, Warning::NoStribeckPeak) && warns!(fit, Warning::UnequalDirections { .. }));
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn emps_as_the_baseline_prepared_it() {
    let [time, position, _, force] = columns("emps.csv");
    let log = Trajectory::from_positions(&time, &position, &force).unwrap();
    let log = log.with_smoothing(Smoothing::Cutoff(100.0)).unwrap().with_trim(0.0).unwrap();
    let weights: Vec<f64> = (0..time.len()).map(|row| f64::from(u8::from(row >= 49))).collect();
    let samples = log.samples().unwrap().with_weights(&weights).unwrap();
    matching(2.475, Fitter::new(CoulombViscous).with_inertia().with_offset(), &samples);
    matching(2.356, Fitter::new(Dahl).with_inertia().with_offset(), &samples);
    let apart = matching(2.026, Fitter::new(Asymmetric).with_inertia(), &samples);
    assert_recovers(&apart, &[(ViscousPositive, 168.0), (ViscousNegative, 241.0)], 0.01);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn kinova_dwells() {
    let [command, velocity, torque] = columns("kinova_dwell.csv");
    let measured = DwellLog::new(&velocity, &torque).unwrap();
    let log = measured.with_command(&command).unwrap();
    let plain =
        log.with_settling(Settling::Rows(1000)).unwrap().with_spike_limit(f64::INFINITY).unwrap();
    let baseline =
        [(Kinetic, 1.324), (Viscous, 0.755), (Breakaway, 1.523), (StribeckVelocity, 0.0935)];
    for log in [plain, log] {
        assert_recovers(
            &matching(0.01165, Fitter::automatic(), &log.samples().unwrap()),
            &baseline,
            0.01,
        );
    }
    assert_recovers(
        &Fitter::automatic().fit(&measured.samples().unwrap()).unwrap(),
        &baseline[..2],
        0.01,
    );
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn arm_in_presliding() {
    let [run, time, angle, torque] = columns("arm_presliding.csv");
    let split = run.partition_point(|&run| run == 1.0);
    let [first, second] = [0..split, split..run.len()].map(|rows| {
        let log =
            Trajectory::from_positions(&time[rows.clone()], &angle[rows.clone()], &torque[rows])
                .unwrap();
        log.with_smoothing(Smoothing::Off).unwrap().samples().unwrap()
    });
    let dahl = matching(0.779, Fitter::new(Dahl).with_offset(), &first);
    assert_recovers(&dahl, &[(Stiffness, 141_190.0)], 0.01);
    let lugre = matching(0.775, Fitter::new(LuGre).with_offset(), &first);
    let held_out = [dahl, lugre].map(|fit| fit.score_on(&second).unwrap().rmse);
    println!("run 2: {held_out:?}");
    assert!(held_out[0] <= 1.01 * 0.622);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn servo_breakaway_depends_on_the_threshold() {
    let [time, velocity, torque] = columns("servo_breakaway.csv");
    let breakaway = EffortRamp::new(&time, &velocity, &torque).unwrap().breakaway().unwrap();
    println!("{breakaway}");
    // The command rises to 0.05 in 3 s.
    assert!((breakaway.ramp_rate / (0.05 / 3.0) - 1.0).abs() < 0.01);
    assert!(warns!(breakaway, Warning::ThresholdMatters { .. }));
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn basalt_velocity_step() {
    let [time, load_point, friction] = columns("basalt_step.csv");
    let any_drive = RecordedDrive::new(&time, &load_point, &friction).unwrap().fit().unwrap();
    println!("{any_drive}");
    assert!((any_drive.value(DirectEffect).unwrap() / 0.00840 - 1.0).abs() < 0.15);
    let fit = VelocityStep::new(&time, &load_point, &friction).unwrap().fit().unwrap();
    println!("{fit}");
    assert!(fit.score.rmse <= 1.01 * 8.44e-4);
    for (parameter, baseline) in [
        (DirectEffect, 0.00840),
        (EvolutionEffect, 0.00871),
        (SlipDistance, 7.56),
        (Stiffness, 0.00318),
    ] {
        let [low, high] = fit.estimate(parameter).unwrap().interval.unwrap();
        assert!((low..high).contains(&baseline));
    }
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn franka_wrist_without_its_rests() {
    let [time, _, velocity, effort] = columns("franka_wrist.csv");
    let timed = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    let fitter = Fitter::automatic().with_offset();
    for samples in [&Samples::new(&velocity, &effort).unwrap(), &timed] {
        assert!(warns!(fitter.fit(samples).unwrap(), Warning::Standstill { .. }));
        let moving = fitter.with_minimum_speed(fitter.rest_speed(samples).unwrap()).unwrap();
        let fit = moving.fit(samples).unwrap();
        println!("{fit}\n");
        assert_recovers(&fit, &[(Kinetic, 0.20)], 0.05);
        assert_eq!(fit.estimate(Viscous).unwrap().interval.unwrap()[0], 0.0);
    }
    matching(0.05126, Fitter::new(Dahl).with_offset(), &timed);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn servo_rack_needs_its_inertia() {
    let [time, velocity, effort] = columns("servo_rack.csv");
    let timed = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    for samples in [&Samples::new(&velocity, &effort).unwrap(), &timed] {
        let fit = Fitter::automatic().fit(samples).unwrap();
        assert!(warns!(fit, Warning::FollowsAcceleration { .. }), "{fit}");
        assert_eq!(fit.score.r_squared_ceiling, None);
    }
    matching(0.9259, Fitter::automatic().with_inertia(), &timed);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn ur10e_shoulder_needs_gravity_and_load() {
    let [time, position, velocity, effort, gravity, load] = columns("ur10e_shoulder.csv");
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    let samples = samples.with_position(&position).unwrap();
    assert!(warns!(Fitter::automatic().fit(&samples).unwrap(), Warning::FollowsPosition { .. }));
    let fitter = Fitter::new(CoulombViscous).with_inertia().with_offset();
    let fitter = fitter.with_minimum_speed(0.01).unwrap();
    let samples = samples.with_regressor("gravity", &gravity).unwrap();
    assert!(warns!(fitter.fit(&samples).unwrap(), Warning::FollowsLoad { .. }));
    assert!(matching(0.3148, fitter, &samples.with_load(&load).unwrap()).score.rmse <= 0.3148);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn made_up_rock_records_give_their_truth() {
    for name in ["slide_hold_slide.csv", "two_steps.csv"] {
        let [time, load_point, friction] = columns_in("logs", name);
        let step = VelocityStep::new(&time, &load_point, &friction).unwrap().fit();
        assert!(step.unwrap_err().to_string().contains("exactly one step"));
        let fit = RecordedDrive::new(&time, &load_point, &friction).unwrap().fit().unwrap();
        println!("{fit}\n");
        for (parameter, truth) in [
            (DirectEffect, 0.008),
            (EvolutionEffect, 0.012),
            (SlipDistance, 8.0),
            (Stiffness, 0.002),
        ] {
            assert!((fit.value(parameter).unwrap() / truth - 1.0).abs() < 0.03);
        }
    }
}

/// A log of times, positions, velocities and efforts.
fn joint_log(name: &str) -> Samples {
    let [time, position, velocity, effort] = columns(name);
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    samples.with_position(&position).unwrap()
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn the_damper_has_hysteresis_and_the_tiago_a_lag() {
    let (damper, fitter) = (joint_log("friction_damper.csv"), Fitter::automatic());
    let moving = fitter.with_minimum_speed(fitter.rest_speed(&damper).unwrap()).unwrap();
    assert_eq!(moving.fit(&damper).unwrap().causes()[0], Cause::Hysteresis);
    // The baseline lag of 0.14 s is known only to one row, which is 0.01 s.
    let tiago = joint_log("tiago_arm.csv");
    let fit = Fitter::automatic().fit(&tiago).unwrap();
    assert!(
        warns!(fit, Warning::LaggingVelocity { lag, .. } if (lag - 0.14).abs() < 0.01),
        "{fit}"
    );
    let found = Fitter::automatic().select_model(&tiago).unwrap();
    assert_recovers(&found.fit, &[(Kinetic, 0.137), (Inertia, 0.21)], 0.1);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn a_model_selection_is_no_worse_than_the_baselines() {
    let derived = |time: &[f64], position: &[f64], effort: &[f64]| {
        Trajectory::from_positions(time, position, effort).unwrap().samples().unwrap()
    };
    let [time, position, _, force] = columns("emps.csv");
    let emps = derived(&time, &position, &force);
    let [run, time, angle, torque] = columns("arm_presliding.csv");
    let rows = run.partition_point(|&run| run == 1.0);
    let arm = derived(&time[..rows], &angle[..rows], &torque[..rows]);
    let [time, velocity, effort] = columns("servo_rack.csv");
    let rack = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    let [.., load] = columns::<6>("ur10e_shoulder.csv");
    let shoulder = joint_log("ur10e_shoulder.csv").with_load(&load).unwrap();
    let any = Fitter::automatic().without_load();
    for (baseline, fitter, samples) in [
        (0.37, any, joint_log("friction_damper.csv")),
        (2.026, any, emps),
        (0.779, any, arm),
        (0.05126, any, joint_log("franka_wrist.csv")),
        (0.9259, any, rack),
        (0.3148, any.with_minimum_speed(0.01).unwrap(), shoulder),
    ] {
        let found = fitter.select_model(&samples).unwrap();
        println!("{}\nadopted {:?}, baseline RMSE {baseline}\n", found.fit, found.adopted);
        assert!(found.fit.score.rmse <= baseline);
    }
}
