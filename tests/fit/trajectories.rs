//! Fits to motion against time.

use friction_models::StatefulLaw;
use friction_models::fit::FrictionModel::{CoulombViscous, Dahl, LuGre};
use friction_models::fit::Parameter::*;
use friction_models::fit::{Fitter, Ratio, Samples, Smoothing, Trajectory, Warning, unwrap_angles};

use crate::{JOINT, assert_recovers, map, noise, ticks, warns};

const RIG: [(friction_models::fit::Parameter, f64); 4] =
    [(Kinetic, 1.5), (Viscous, 0.8), (Inertia, 0.3), (Offset, -0.4)];

/// Position, velocity and acceleration: two sines of unrelated periods.
fn motion(t: f64) -> [f64; 3] {
    let (slow, fast) = (1.3 * t, 4.1 * t);
    [
        slow.sin() + 0.2 * fast.sin(),
        1.3 * slow.cos() + 0.82 * fast.cos(),
        -1.69 * slow.sin() - 3.362 * fast.sin(),
    ]
}

fn rig(t: f64) -> f64 {
    let [_, velocity, acceleration] = motion(t);
    1.5 * velocity.signum() + 0.8 * velocity + 0.3 * acceleration - 0.4
}

fn fitter() -> Fitter {
    Fitter::new(CoulombViscous).with_inertia().with_offset()
}

fn from_positions(
    time: &[f64],
    position: impl Fn(f64) -> f64,
    effort: impl FnMut(f64) -> f64,
) -> Samples {
    Trajectory::from_positions(time, &map(time, position), &map(time, effort))
        .unwrap()
        .samples()
        .unwrap()
}

#[test]
fn derivatives_have_no_delay() {
    let time = ticks(4000, 0.005);
    let samples = from_positions(&time, |t| motion(t)[0], rig);
    for row in fitter().fit(&samples).unwrap().counted_rows(&samples) {
        let [_, velocity, acceleration] = motion(time[row]);
        // A delay of a tenth of a step would make these errors 2.5e-3 and 8e-3.
        assert!((samples.velocity()[row] - velocity).abs() < 2e-4);
        assert!((samples.acceleration().unwrap()[row] - acceleration).abs() < 4e-3);
    }
}

#[test]
fn inertia_offset_and_regressors_are_fitted_together() {
    let (time, mut noise) = (ticks(6000, 0.005), noise(1, 0.0));
    let (gravity, ripple) = (|t| motion(t)[0].cos(), |t| (40.0 * motion(t)[0]).sin());
    let effort = |t| rig(t) + 2.0 * gravity(t) - 0.2 * ripple(t) + 0.01 * noise();
    let samples = from_positions(&time, |t| motion(t)[0], effort);
    let samples = samples.with_regressor("gravity", &map(&time, gravity)).unwrap();
    let fit = fitter()
        .fit(&samples.clone().with_regressor("ripple", &map(&time, ripple)).unwrap())
        .unwrap();
    assert_recovers(&fit, &RIG, 0.01);
    assert_recovers(
        &fit,
        &[(Regressor("gravity".into()), 2.0), (Regressor("ripple".into()), -0.2)],
        0.01,
    );
    assert!(fit.predict(&samples).unwrap_err().to_string().contains("regressor"));
}

#[test]
fn steps_may_be_uneven_and_the_log_may_have_gaps() {
    let mut noise = noise(2, 0.0);
    let jittered = map(&ticks(6000, 0.005), |t| t + 0.002 * noise().tanh());
    let two_rates = map(&ticks(6000, 0.003), |t| t + 2.0 * (t - 9.0).max(0.0));
    let paused = map(&jittered, |t| t + 1000.3 * (t / 7.0).floor());
    for time in [jittered, two_rates, paused] {
        assert_recovers(
            &fitter().fit(&from_positions(&time, |t| motion(t)[0], rig)).unwrap(),
            &RIG,
            0.01,
        );
    }
}

#[test]
fn a_coarse_encoder_lowers_the_cutoff_instead_of_the_inertia() {
    let time = ticks(20_000, 0.001);
    let (position, effort) = (map(&time, |t| (motion(t)[0] * 2e3).round() / 2e3), map(&time, rig));
    let log = Trajectory::from_positions(&time, &position, &effort).unwrap();
    assert_recovers(&fitter().fit(&log.samples().unwrap()).unwrap(), &RIG, 0.01);
    let wide = log.with_smoothing(Smoothing::Cutoff(100.0)).unwrap().samples().unwrap();
    assert!((wide.acceleration_cutoff().unwrap() - 100.0).abs() < 1e-9);
    assert!(fitter().fit(&wide).unwrap().value(Inertia).unwrap() < 0.1);
}

#[test]
fn velocities_do_as_well_and_edges_are_trimmed_as_told() {
    let time = ticks(2049, 1.0 / 128.0);
    let (velocity, effort) = (map(&time, |t| motion(t)[1]), map(&time, rig));
    let log = Trajectory::from_velocities(&time, &velocity, &effort).unwrap();
    let fit = fitter().fit(&log.with_trim(1.0).unwrap().samples().unwrap()).unwrap();
    assert_recovers(&fit, &RIG, 1e-3);
    assert_eq!(fit.score.samples, 2049 - 2 * 128);
    assert_eq!(Fitter::automatic().fit(&log.samples().unwrap()).unwrap().score.samples, 2049);
}

#[test]
fn long_rests_earn_a_warning() {
    let (time, mut noise) = (ticks(3000, 0.01), noise(3, 0.0));
    let moves = |t: f64| t < 6.0 * std::f64::consts::PI;
    let velocity = map(&time, |t| if moves(t) { t.sin().powi(3) } else { 1e-4 * noise() });
    let needed =
        |t: f64| 1.5 * t.sin().signum() + 0.8 * t.sin().powi(3) + 0.9 * t.sin().powi(2) * t.cos();
    let effort = map(&time, |t| if moves(t) { needed(t) - 0.4 } else { 0.0 });
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    assert!(warns!(fitter().fit(&samples).unwrap(), Warning::Standstill { .. }));
    let fit = fitter().with_minimum_speed(0.01).unwrap().fit(&samples).unwrap();
    assert_recovers(&fit, &RIG, 0.01);
    assert!(!warns!(fit, Warning::Standstill { .. }));
}

/// The effort of LuGre bristles, by Euler's method on the equations themselves in tiny steps.
fn bristle_efforts(time: &[f64], peak: f64, damping: f64) -> Vec<f64> {
    let (mut deflection, mut now, mut noise) = (0.0, 0.0, noise(4, 0.0));
    map(time, |end| {
        let (step, mut rate) = ((end - now) / 200.0, 0.0);
        for _ in 0..200 {
            let velocity = 0.1 * motion(now + step / 2.0)[1];
            let level = 1.0 + peak * (-(velocity / 0.05).powi(2)).exp();
            rate = velocity - 150.0 * velocity.abs() * deflection / level;
            deflection += step * rate;
            now += step;
        }
        150.0 * deflection + damping * rate + 0.4 * 0.1 * motion(end)[1] + 0.002 * noise()
    })
}

#[test]
fn dahl_is_recovered_at_any_scale_and_predicts_another_run() {
    let time = ticks(3000, 0.005);
    let effort = bristle_efforts(&time, 0.0, 0.0);
    for (length, force) in [(1.0, 1.0), (1e-6, 1e6), (1e6, 1e-6)] {
        let (position, effort) =
            (map(&time, |t| 0.1 * length * motion(t)[0]), map(&effort, |e| e * force));
        let samples = |rows: usize| {
            Trajectory::from_positions(&time[..rows], &position[..rows], &effort[..rows])
                .unwrap()
                .samples()
                .unwrap()
        };
        let fit = Fitter::new(Dahl).fit(&samples(1500)).unwrap();
        let per_length = force / length;
        assert_recovers(
            &fit,
            &[(Kinetic, force), (Stiffness, 150.0 * per_length), (Viscous, 0.4 * per_length)],
            0.01,
        );
        assert!(fit.score_on(&samples(3000)).unwrap().rmse < 0.0022 * force);
    }
}

#[test]
fn lugre_is_recovered_with_no_guess() {
    let time = ticks(6000, 0.002);
    let (position, effort) = (map(&time, |t| 0.1 * motion(t)[0]), bristle_efforts(&time, 0.5, 3.0));
    let samples = Trajectory::from_positions(&time, &position, &effort).unwrap().samples().unwrap();
    let fit = Fitter::new(LuGre).fit(&samples).unwrap();
    assert_recovers(&fit, &JOINT, 0.02);
    assert_recovers(&fit, &[(Stiffness, 150.0), (BristleDamping, 3.0)], 0.02);
    let law = fit.stateful_law().unwrap();
    assert!((law.step(&mut law.rest_state(), 0.2, 10.0) + 1.08).abs() < 0.005);
}

#[test]
fn the_classic_lugre_set_is_recovered_from_a_controllers_log() {
    let curve = friction_models::Stribeck::new(1.5, 1.0, 1e-3).unwrap();
    let law = friction_models::LuGre::new(curve, 1e5).unwrap();
    let law = law.with_bristle_damping(316.0).unwrap().with_viscous(0.4).unwrap();
    let time = ticks(4000, 1e-3);
    let (velocity, mut state) = (map(&time, |t| 0.01 * (5.0 * t).sin()), 0.0);
    let effort = map(&velocity, |v| -law.step(&mut state, v, 1e-3));
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    let truth = [
        (Breakaway, 1.5),
        (StribeckVelocity, 1e-3),
        (Stiffness, 1e5),
        (BristleDamping, 316.0),
        (Viscous, 0.4),
    ];
    assert_recovers(&Fitter::new(LuGre).fit(&samples).unwrap(), &truth, 1e-6);
}

#[test]
fn lugres_damping_has_no_half_step_lag() {
    // Holding the velocity over each step would add σ0·dt/2 = 0.375 to the damping of 3.
    let time = ticks(3000, 0.005);
    let effort = bristle_efforts(&time, 0.5, 3.0);
    let [position, velocity] = [0, 1].map(|order| map(&time, |t| 0.1 * motion(t)[order]));
    for log in [
        Trajectory::from_positions(&time, &position, &effort),
        Trajectory::from_velocities(&time, &velocity, &effort),
    ] {
        let fit = Fitter::new(LuGre).fit(&log.unwrap().samples().unwrap()).unwrap();
        assert_recovers(&fit, &[(Stiffness, 150.0), (BristleDamping, 3.0)], 0.003);
        assert!(fit.score.rmse < 0.0021, "{fit}");
    }
}

#[test]
fn lugres_ratio_on_its_bound_is_not_blamed_on_breakaway() {
    let time = ticks(3000, 0.005);
    let (position, effort) =
        (map(&time, |t| 0.1 * motion(t)[0]), bristle_efforts(&time, 11.0, 3.0));
    let samples = Trajectory::from_positions(&time, &position, &effort).unwrap().samples().unwrap();
    let fit = Fitter::new(LuGre).fit(&samples).unwrap();
    assert!(warns!(fit, Warning::RatioAtBound { ratio: Ratio::Peak, .. }), "{fit}");
    assert!(fit.to_string().contains("breakaway / kinetic is at its bound of 8,"));
    assert!(!warns!(fit, Warning::AtBound { parameter: Breakaway, .. }));
}

#[test]
fn rounded_stamps_give_way_to_the_even_clock_but_true_jitter_stays() {
    let (even, mut noise) = (ticks(3000, 1.0 / 300.0), noise(5, 0.0));
    let jittered = map(&even, |t| t + 5e-4 * noise().tanh());
    // At 900 Hz the rounded stamps look like 1 kHz with every tenth row lost.
    let (fast, rounded) = (ticks(3000, 1.0 / 900.0), |t: f64| (t * 1e3).round() / 1e3);
    let lossy: Vec<f64> =
        ticks(3400, 1e-3).chunks(10).flat_map(|rows| &rows[1..]).copied().collect();
    for (taken, stamped) in [
        (&even, map(&even, rounded)),
        (&fast, map(&fast, rounded)),
        (&jittered, jittered.clone()),
        (&lossy, lossy.clone()),
    ] {
        let (position, effort) = (map(taken, |t| motion(t)[0]), map(taken, rig));
        let samples =
            Trajectory::from_positions(&stamped, &position, &effort).unwrap().samples().unwrap();
        let error = |row: usize| (samples.velocity()[row] - motion(taken[row])[1]).abs();
        assert!((100..2900).all(|row| error(row) < 1e-4));
    }
}

#[test]
fn a_wrapped_angle_is_noticed_and_can_be_unwrapped() {
    let time = ticks(2000, 0.01);
    for turn in [std::f64::consts::TAU, 360.0] {
        let angle = map(&time, |t| 2.0 * turn * motion(t)[0]);
        let wrapped = map(&angle, |angle| angle - turn * (angle / turn).round());
        let fit = |angle: &[f64]| {
            let effort = map(&time, rig);
            fitter()
                .fit(&Trajectory::from_positions(&time, angle, &effort).unwrap().samples().unwrap())
                .unwrap()
        };
        assert!(warns!(fit(&wrapped), Warning::WrappedAngle { turn: found, .. } if *found == turn));
        assert!(!warns!(fit(&angle), Warning::WrappedAngle { .. }));
        let unwrapped = unwrap_angles(&wrapped, turn).unwrap();
        assert!(unwrapped.iter().zip(&angle).all(|(a, b)| (a - b).abs() < 1e-10));
    }
    assert!(unwrap_angles(&[359.0, 1.0], 6.3).unwrap_err().to_string().contains("same unit"));
}
