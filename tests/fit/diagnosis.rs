//! What the report says of rows at rest and of terms that were left out.

use friction_models::fit::FrictionModel::{CoulombViscous, Dahl, Stribeck};
use friction_models::fit::Parameter::*;
use friction_models::fit::{Fit, Fitter, Samples, Trajectory, Warning};
use rand::prelude::*;

use crate::rig::Rig;
use crate::{JOINT, assert_recovers, joint, map, noise, seeds, sweep, ticks, warns};

fn line(velocity: f64) -> f64 {
    velocity.signum() + 0.5 * velocity
}

/// The causes of the residuals that the fit's warnings name.
fn followed(fit: &Fit) -> Vec<&'static str> {
    let name = |warning: &Warning| match warning {
        Warning::Standstill { .. } => Some("rest"),
        Warning::FollowsAcceleration { .. } => Some("acceleration"),
        Warning::FollowsPosition { .. } => Some("position"),
        Warning::FollowsLoad { .. } => Some("load"),
        Warning::RunsDiffer { .. } => Some("runs"),
        _ => None,
    };
    fit.warnings.iter().filter_map(name).collect()
}

#[test]
fn rests_are_found_in_any_order_share_and_posture() {
    // The rows at rest, the bias and noise of their velocity, and the effort that they hold.
    for (rests, bias, jitter, held) in [
        (400, 0.0, 1e-3, 0.0),
        (30, 0.0, 1e-3, 0.0),
        (8000, 0.0, 1e-4, 0.0),
        (400, 0.0, 2e-2, 0.0),
        (400, 0.0, 1e-3, 0.9),
        (400, 5e-3, 1e-3, 0.0),
    ] {
        let mut noise = noise(1, 0.0);
        let mut rows: Vec<_> = map(&ticks(1000, 0.02), |t| 3.0 * (t + 0.01).sin())
            .into_iter()
            .map(|v| (v, line(v)))
            .collect();
        rows.extend((0..rests).map(|_| (bias + jitter * noise(), held)));
        rows.shuffle(&mut StdRng::seed_from_u64(1));
        let (velocity, effort): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
        let samples = Samples::new(&velocity, &map(&effort, |e| e - 0.3 + 0.01 * noise())).unwrap();
        let fitter = Fitter::new(CoulombViscous).with_offset();
        let misled = fitter.fit(&samples).unwrap();
        let is_counted = |count: usize| (rests..rests + 40).contains(&count);
        assert!(
            warns!(misled, Warning::Standstill { count, .. } if is_counted(*count)),
            "{rests} {jitter}: {misled}"
        );
        assert_eq!(misled.score.r_squared_ceiling, None);
        let moving = fitter.with_minimum_speed(fitter.rest_speed(&samples).unwrap()).unwrap();
        let fit = moving.fit(&samples).unwrap();
        assert_recovers(&fit, &[(Kinetic, 1.0), (Viscous, 0.5)], 0.005);
        assert!(followed(&fit).is_empty(), "{fit}");
    }
}

#[test]
fn slow_dwells_are_kept_when_the_rests_between_them_go() {
    let mut noise = noise(2, 0.0);
    let command: Vec<f64> =
        sweep(16).into_iter().flat_map(|v| [[v; 60], [0.0; 60]].concat()).collect();
    let velocity = map(&command, |v| v + 2e-4 * noise());
    let effort = map(&command, |v| if v == 0.0 { 0.0 } else { joint(v) } + 0.01 * noise());
    let samples = Samples::new(&velocity, &effort).unwrap();
    let speed = Fitter::automatic().rest_speed(&samples).unwrap();
    let fit = Fitter::automatic().with_minimum_speed(speed).unwrap().fit(&samples).unwrap();
    assert_eq!(fit.score.samples, 16 * 60);
    assert_recovers(&fit, &JOINT, 0.01);
}

#[test]
fn rests_are_found_behind_the_filter_and_in_a_second_log() {
    let (time, mut noise) = (ticks(4000, 0.005), noise(3, 0.0));
    let phase = |t: f64| (2.0 * (t - 4.0)).clamp(0.0, 6.0 * std::f64::consts::PI);
    let speed = |t: f64| (2.0 * phase(t).sin() * 1e9).round() / 1e9;
    let position = map(&time, |t| ((1.0 - phase(t).cos()) * 1e4 + 0.5 * noise()).round() / 1e4);
    let effort =
        map(&time, |t| if speed(t) == 0.0 { 0.2 } else { line(speed(t)) } + 0.01 * noise());
    let samples = Trajectory::from_positions(&time, &position, &effort).unwrap().samples().unwrap();
    let fitter = Fitter::automatic();
    let moving = fitter.with_minimum_speed(fitter.rest_speed(&samples).unwrap_or(0.0)).unwrap();
    assert_recovers(&moving.fit(&samples).unwrap(), &[(Kinetic, 1.0), (Viscous, 0.5)], 0.02);
    assert_eq!(Fitter::new(Dahl).rest_speed(&samples), None);

    let exact = fitter.fit(&Samples::new(&sweep(10), &map(&sweep(10), line)).unwrap()).unwrap();
    let second = Samples::new(&map(&time, |t| speed(t) + 1e-3 * noise()), &effort).unwrap();
    assert!(exact.score_on(&second).unwrap().rmse > 0.5);
    assert!((exact.validate(&second).unwrap().rmse - 0.01).abs() < 0.001);
}

#[test]
fn each_missing_term_is_named_and_no_other() {
    for seed in seeds(10) {
        let (rig, time, mut noise) =
            (Rig::random(CoulombViscous, seed), ticks(1500, 0.004), noise(seed, 0.0));
        let [position, velocity] = [0, 1].map(|order| map(&time, |t| 100.0 * rig.motion(t, order)));
        let load = |t: f64| 2.0 + (0.9 * t).sin();
        let inertia = |t: f64| 0.5 * rig.motion(t, 2);
        let gravity = |t: f64| (100.0 * rig.motion(t, 0) + 0.7).cos();
        let loaded = |t: f64| 0.3 * load(t) * rig.motion(t, 1).signum();
        let both = |t: f64| inertia(t) + gravity(t);
        for (term, names) in [
            (&inertia as &dyn Fn(f64) -> f64, &["acceleration"][..]),
            (&gravity, &["position"]),
            (&loaded, &["load"]),
            (&both, &["acceleration", "position"]),
        ] {
            let effort = map(&time, |t| line(100.0 * rig.motion(t, 1)) + term(t) + 0.02 * noise());
            let timed =
                Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
            let untimed =
                Samples::new(&velocity, &effort).unwrap().with_position(&position).unwrap();
            for samples in [timed.clone().with_position(&position).unwrap(), timed, untimed] {
                let samples = samples.with_load(&map(&time, load)).unwrap();
                let fit = Fitter::automatic().without_load().fit(&samples).unwrap();
                assert_eq!(followed(&fit), names, "seed {seed}: {fit}");
                assert_eq!(fit.score.r_squared_ceiling, None);
            }
        }
    }
}

#[test]
fn a_single_sine_cannot_tell_inertia_from_position() {
    let (time, mut noise) = (ticks(600, 0.02), noise(1, 0.0));
    let velocity = map(&time, |t| 3.0 * (3.0 * t).cos());
    let effort =
        map(&time, |t| line(3.0 * (3.0 * t).cos()) - 18.0 * (3.0 * t).sin() + 0.01 * noise());
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    assert_eq!(followed(&Fitter::automatic().fit(&samples).unwrap()), ["acceleration"]);
    let samples = samples.with_position(&map(&time, |t| (3.0 * t).sin())).unwrap();
    assert_eq!(followed(&Fitter::automatic().fit(&samples).unwrap()), ["acceleration", "position"]);
}

#[test]
fn a_drift_in_time_is_no_noise() {
    let (time, mut noise) = (ticks(2000, 0.02), noise(1, 0.0));
    let velocity = map(&time, |t| 2.0 + (3.0 * t).sin());
    for (drift, has_ceiling) in [(0.0, true), (0.02, false)] {
        let effort = map(&time, |t| line(2.0 + (3.0 * t).sin()) + drift * t + 0.05 * noise());
        let timed = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples();
        for samples in [Samples::new(&velocity, &effort), timed] {
            let score = Fitter::automatic().fit(&samples.unwrap()).unwrap().score;
            assert_eq!(score.r_squared_ceiling.is_some(), has_ceiling);
            assert_eq!(score.to_string().contains("not noise"), !has_ceiling);
        }
    }
}

#[test]
fn clean_logs_are_seldom_accused() {
    for (rows, size, correlation) in
        [(40, 0.05, 0.0), (300, 0.01, 0.0), (300, 1.0, 0.0), (1000, 0.05, 0.9)]
    {
        let (mut accused, mut fits) = (0, 0);
        for seed in seeds(40) {
            let (rig, mut noise) = (Rig::random(Stribeck, seed), noise(seed, correlation));
            let time = ticks(rows, 4.0 / f64::from(rows));
            let [position, cycling] =
                [0, 1].map(|order| map(&time, |t| 10.0 * rig.motion(t, order)));
            let load = map(&time, |t| 2.0 + (0.9 * t).sin());
            let effort = map(&cycling, |v| joint(v) + size * noise());
            let timed = Trajectory::from_velocities(&time, &cycling, &effort).unwrap().samples();
            let swept = sweep(rows as i32);
            let steady = Samples::new(&swept, &map(&swept, |v| joint(v) + size * noise()));
            for samples in [timed, steady] {
                let samples = samples.unwrap().with_position(&position).unwrap();
                let samples = samples.with_load(&load).unwrap();
                let fit = Fitter::new(Stribeck).without_load().fit(&samples).unwrap();
                (accused, fits) = (accused + usize::from(!followed(&fit).is_empty()), fits + 1);
            }
        }
        println!(
            "{rows} rows, noise {size}, correlation {correlation}: {accused} of {fits} accused"
        );
        assert!(20 * accused <= fits);
    }
}

#[test]
fn a_staircase_of_speeds_against_time_is_no_rough_motion() {
    for rows in [20, 100, 600] {
        let velocity: Vec<f64> = sweep(16).into_iter().flat_map(|v| vec![v; rows]).collect();
        let (time, mut noise) = (ticks(velocity.len() as u32, 0.01), noise(1, 0.0));
        for size in [0.003, 0.03, 0.3] {
            let effort = map(&velocity, |v| joint(v) + size * noise());
            let samples = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples();
            let fit = Fitter::new(Stribeck).fit(&samples.unwrap()).unwrap();
            assert!(
                followed(&fit).is_empty() && !warns!(fit, Warning::RoughMotion { .. }),
                "{rows} {size}: {fit}"
            );
        }
    }
}

#[test]
fn three_missing_terms_that_hide_each_other_are_all_named() {
    let (time, mut noise) = (ticks(3000, 0.005), noise(1, 0.0));
    let position = |t: f64| (1.3 * t).sin() + 0.3 * (3.7 * t + 1.0).sin();
    let velocity = |t: f64| 1.3 * (1.3 * t).cos() + 1.11 * (3.7 * t + 1.0).cos();
    let acceleration = |t: f64| -1.69 * (1.3 * t).sin() - 4.107 * (3.7 * t + 1.0).sin();
    let load = |t: f64| 5.0 + 4.0 * (0.5 * t).sin();
    let effort = map(&time, |t| {
        let missing =
            0.1 * acceleration(t) + position(t).sin() + 0.1 * load(t) * velocity(t).signum();
        line(velocity(t)) + missing + 0.02 * noise()
    });
    let velocity = map(&time, velocity);
    let samples = Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples();
    let samples = samples.unwrap().with_position(&map(&time, position)).unwrap();
    let samples = samples.with_load(&map(&time, load)).unwrap();
    let fit = Fitter::automatic().without_load().fit(&samples).unwrap();
    assert_eq!(followed(&fit), ["acceleration", "load", "position"], "{fit}");
}

#[test]
fn runs_whose_friction_differs_are_named() {
    let (time, mut noise) = (ticks(1000, 0.01), noise(1, 0.0));
    let velocity = map(&time, |t| (1.3 * t).cos() + (3.7 * t + 1.0).cos());
    for (level, slope, names) in [(0.0, 0.0, &[][..]), (0.8, 0.0, &["runs"]), (0.0, 0.3, &["runs"])]
    {
        let runs = [0.0, 1.0].map(|share| {
            let extra = |v: f64| share * (level * v.signum() + slope * v);
            let effort = map(&velocity, |v| line(v) + extra(v) + 0.02 * noise());
            Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap()
        });
        let fit = Fitter::automatic().with_offset().fit(&Samples::join(runs).unwrap()).unwrap();
        assert_eq!(followed(&fit), names, "{fit}");
    }
}
