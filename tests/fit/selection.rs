//! Causes and model selection, on random joints with random faults.

use std::f64::consts::TAU;

use friction_models::fit::Parameter::*;
use friction_models::fit::{
    Cause, Fit, Fitter, FrictionModel, Parameter, Samples, Term, Trajectory, Warning,
};
use rand::prelude::*;

use crate::{assert_recovers, map, noise, seeds, ticks, warns};

/// The faults that a model selection can mend, and those that it can only name.
const MENDABLE: [Cause; 7] = [
    Cause::Inertia,
    Cause::Position,
    Cause::Delay,
    Cause::VelocityLag,
    Cause::Hysteresis,
    Cause::Ripple,
    Cause::Load,
];
const OTHERS: [Cause; 2] = [Cause::Drift, Cause::Curve];

/// The truth is integrated in this many steps for each row.
const SUBSTEPS: usize = 4;

struct Log {
    samples: Samples,
    truth: Vec<(Parameter, f64)>,
}

/// A joint that follows three sines for 12 s, with these faults at random sizes.
fn log(seed: u64, faults: &[Cause], rows: u32, correlation: f64) -> Log {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut between = |low: f64, high: f64| rng.random_range(low..high);
    let waves = [(0.7, 1.3, 1.2), (2.0, 3.5, 0.8), (5.0, 8.0, 0.5)].map(|(low, high, speed)| {
        (between(low, high), speed * between(0.7, 1.3), between(0.0, TAU))
    });
    let motion = |t: f64, order: i32| -> f64 {
        let turn = f64::from(order) * TAU / 4.0;
        let wave = |(rate, speed, phase): &(f64, f64, f64)| {
            speed * rate.powi(order - 1) * (rate * t + phase + turn).sin()
        };
        waves.iter().map(wave).sum()
    };
    let (kinetic, viscous, scatter) = (between(0.5, 2.0), between(0.2, 1.0), between(0.01, 0.06));
    let mut size =
        |fault: Cause, low, high| between(low, high) * f64::from(faults.contains(&fault));
    let (inertia, weight) = (size(Cause::Inertia, 0.02, 0.3), size(Cause::Position, 0.3, 3.0));
    let (delay, lag) = (size(Cause::Delay, -0.01, 0.03), size(Cause::VelocityLag, 0.02, 0.1));
    let delay = delay + 0.005 * delay.signum() * f64::from(delay != 0.0);
    let (distance, ripple) = (size(Cause::Hysteresis, 0.01, 0.3), size(Cause::Ripple, 0.1, 0.6));
    let (drift, bend) = (size(Cause::Drift, 0.15, 0.5), size(Cause::Curve, 1.0, 2.5));
    let per_load = size(Cause::Load, 0.1, 0.4);
    let (period, phase, angle) = (between(0.05, 0.3), between(0.0, TAU), between(0.0, TAU));
    let load = |t: f64| 2.0 + (0.9 * t + 1.0).sin() + 0.5 * (2.3 * t).sin();

    let dt = 12.0 / f64::from(rows);
    let (time, mut noise) = (ticks(rows, dt), noise(seed, correlation));
    let (mut bristles, mut filtered, step) = (0.0, motion(0.0, 1), dt / SUBSTEPS as f64);
    let effort = map(&time, |now| {
        let t = now - delay;
        for end in (0..SUBSTEPS).rev().map(|k| t - k as f64 * step).filter(|&end| end > 0.0) {
            let travel = motion(end, 0) - motion((end - step).max(0.0), 0);
            bristles += (travel.signum() - bristles) * -(-travel.abs() / distance).exp_m1();
        }
        let [x, v, a] = [0, 1, 2].map(|order| motion(t, order));
        let level = kinetic * (1.0 + drift * (-t / 4.0).exp()) + per_load * load(t);
        let friction = level * if distance > 0.0 { bristles } else { v.signum() };
        let drag = viscous * v + bend * v.abs().sqrt().copysign(v);
        let of_position = weight * (x + angle).cos() + ripple * (TAU * x / period + phase).cos();
        friction + drag + inertia * a + of_position + scatter * noise()
    });
    let velocity = map(&time, |t| {
        for k in (0..SUBSTEPS).rev().filter(|_| t > 0.0) {
            filtered -=
                (motion(t - (k as f64 + 0.5) * step, 1) - filtered) * (-step / lag).exp_m1();
        }
        if lag > 0.0 { filtered } else { motion(t, 1) }
    });
    let samples =
        Trajectory::from_velocities(&time, &velocity, &effort).unwrap().samples().unwrap();
    let samples = samples.with_position(&map(&time, |t| motion(t, 0))).unwrap();
    let truth = [
        (Kinetic, kinetic),
        (Viscous, viscous),
        (Inertia, inertia),
        (Delay, delay),
        (KineticPerLoad, per_load),
        (GravityCosine, weight * angle.cos()),
        (Stiffness, if distance > 0.0 { kinetic / distance } else { 0.0 }),
        (RipplePeriod, if ripple > 0.0 { period } else { 0.0 }),
    ];
    Log {
        samples: samples.with_load(&map(&time, load)).unwrap(),
        truth: truth.into_iter().filter(|(_, value)| *value != 0.0).collect(),
    }
}

/// One to three of these faults.
fn mix(seed: u64, faults: &[Cause]) -> Vec<Cause> {
    let mut rng = StdRng::seed_from_u64(!seed);
    let count = rng.random_range(1..=3);
    faults.choose_multiple(&mut rng, count).copied().collect()
}

fn fitter() -> Fitter {
    Fitter::automatic().without_load()
}

fn fit(faults: &[Cause]) -> (Fit, Log) {
    let log = log(1, faults, 1500, 0.0);
    (fitter().fit(&log.samples).unwrap(), log)
}

#[test]
fn the_first_cause_is_a_true_one() {
    let (all, mut right) = ([&MENDABLE[..], &OTHERS].concat(), 0);
    for seed in seeds(30) {
        let faults = mix(seed, &all);
        let causes = fitter().fit(&log(seed, &faults, 1200, 0.0).samples).unwrap().causes();
        let is_right = causes.first().is_some_and(|first| faults.contains(first));
        right += u64::from(is_right);
        if !is_right {
            println!("seed {seed}: {causes:?} for {faults:?}");
        }
    }
    println!("the first cause is a true one in {right} of {} logs", seeds(30).end);
    assert!(10 * right >= 9 * seeds(30).end);
}

#[test]
fn clean_logs_have_no_cause_and_gain_no_term() {
    for (rows, correlation) in [(1200, 0.0), (1200, 0.7), (300, 0.0)] {
        let (mut named, mut adopted) = (0, 0);
        for seed in seeds(10) {
            let samples = log(seed, &[], rows, correlation).samples;
            named += u64::from(!fitter().fit(&samples).unwrap().causes().is_empty());
            adopted += u64::from(!fitter().select_model(&samples).unwrap().adopted.is_empty());
        }
        let logs = seeds(10).end;
        println!(
            "{rows} rows, correlation {correlation}: of {logs}, {named} with a cause, {adopted} with a term"
        );
        assert!(20 * named.max(adopted) < logs);
    }
}

#[test]
fn the_intervals_of_a_selected_model_cover_the_truth() {
    let mut counts = std::collections::BTreeMap::<Parameter, [u32; 2]>::new();
    for seed in seeds(12) {
        let faults = mix(seed, &MENDABLE);
        let Log { samples, truth } = log(seed, &faults, 1200, 0.0);
        let found = fitter().select_model(&samples).unwrap();
        for (parameter, value) in truth {
            let interval = found.fit.estimate(parameter.clone()).and_then(|it| it.interval);
            let covers = interval.is_some_and(|[low, high]| (low..=high).contains(&value));
            if !covers {
                let adopted = &found.adopted;
                println!(
                    "seed {seed}, {faults:?}, {adopted:?}: {parameter} {value} is outside {interval:?}"
                );
            }
            let [covered, all] = counts.entry(parameter).or_default();
            (*covered, *all) = (*covered + u32::from(covers), *all + 1);
        }
    }
    let [covered, all] = [0, 1].map(|k| counts.values().map(|count| count[k]).sum::<u32>());
    println!("{covered} of {all} intervals cover the truth: {counts:?}");
    assert!(10 * covered >= 9 * all);
}

#[test]
fn each_fault_alone_is_the_only_cause_and_leads_the_report() {
    for fault in MENDABLE.into_iter().chain(OTHERS) {
        let (fit, _) = fit(&[fault]);
        assert_eq!(fit.causes(), [fault], "{fit}");
        assert!(
            fit.to_string().lines().nth(1).unwrap().starts_with(&format!("warning ({fault}): ")),
            "{fit}"
        );
    }
    let (clean, _) = fit(&[]);
    assert!(warns!(clean, Warning::NoStribeckPeak) && !clean.to_string().contains("Stribeck"));
}

#[test]
fn warnings_give_the_size_of_a_fault() {
    let (time, mut noise) = (ticks(2000, 0.005), noise(1, 0.0));
    let position = |t: f64| (1.3 * t).sin() + 0.2 * (4.1 * t).sin();
    let velocity = |t: f64| 1.3 * (1.3 * t).cos() + 0.82 * (4.1 * t).cos();
    let line = |t: f64| velocity(t).signum() + 0.5 * velocity(t);
    let mut first = |lag: f64, effort: &dyn Fn(f64) -> f64| {
        let (effort, logged) =
            (map(&time, |t| effort(t) + 0.01 * noise()), map(&time, |t| velocity(t - lag)));
        let samples =
            Trajectory::from_velocities(&time, &logged, &effort).unwrap().samples().unwrap();
        let fit = fitter().fit(&samples.with_position(&map(&time, position)).unwrap()).unwrap();
        fit.ranked_warnings()[0].clone()
    };
    let near = |found: f64, truth: f64| (found / truth - 1.0).abs() < 0.05;
    let found = first(0.0, &|t| line(t + 0.04));
    assert!(matches!(found, Warning::DelayedEffort { delay, .. } if near(delay, -0.04)), "{found}");
    let found = first(0.07, &line);
    assert!(matches!(found, Warning::LaggingVelocity { lag, .. } if near(lag, 0.07)), "{found}");
    let found = first(0.0, &|t| line(t) + 0.2 * (TAU * position(t) / 0.031).sin());
    assert!(matches!(found, Warning::Ripple { period, .. } if near(period, 0.031)), "{found}");
    let found = first(0.0, &|t| line(t) - 0.03 * t * velocity(t).signum());
    assert!(matches!(found, Warning::Drift { change, .. } if near(change, -0.3)), "{found}");
}

#[test]
fn a_wrong_sign_is_found_behind_larger_terms() {
    for faults in [&[][..], &[Cause::Position, Cause::Inertia], &[Cause::Hysteresis]] {
        let logged = log(2, faults, 1200, 0.0).samples;
        let effort = map(logged.effort(), |effort| 4.0 - effort);
        let log = Trajectory::from_velocities(logged.time().unwrap(), logged.velocity(), &effort);
        let samples = log.unwrap().samples().unwrap();
        assert_eq!(fitter().fit(&samples).unwrap().causes(), [Cause::Sign], "{faults:?}");
        assert!(fitter().select_model(&samples).unwrap_err().to_string().contains("sign"));
    }
}

#[test]
fn a_selection_keeps_what_was_asked_and_its_fitter_repeats_it() {
    let Log { samples, truth } =
        log(3, &[Cause::Delay, Cause::Ripple, Cause::VelocityLag], 1500, 0.0);
    let mut shares = Vec::new();
    let asked = Fitter::new(FrictionModel::CoulombViscous).without_load().with_offset();
    let found = asked.select_model_with_progress(&samples, |share| shares.push(share)).unwrap();
    assert_eq!(found.adopted, [Term::DerivedVelocity, Term::Delay, Term::Ripple]);
    assert!(found.fit.value(Offset).is_some() && found.fit.causes().is_empty());
    assert_recovers(&found.fit, &truth, 0.05);
    assert_eq!(found.fitter.fit(&found.samples).unwrap(), found.fit);
    for fit in [found.fit.clone(), asked.fit(&samples).unwrap()] {
        assert_eq!(
            serde_json::from_str::<Fit>(&serde_json::to_string(&fit).unwrap()).unwrap(),
            fit
        );
    }
    assert_eq!(found.fit.score_on(&found.samples).unwrap(), found.fit.score);
    assert!(shares.is_sorted() && shares.last() == Some(&1.0));
}

/// Moves of 1.8 s at one speed after another, with ramps of 0.3 s and rests between them.
fn trapezoids(t: f64) -> [f64; 3] {
    let speeds = [0.5, -1.0, 1.5, -0.3, 0.8, -1.5, 0.2, -0.2].into_iter().zip(0..);
    let corners = speeds.flat_map(|(speed, k)| {
        [(0.3, 1.0), (0.6, -1.0), (1.8, -1.0), (2.1, 1.0)]
            .map(|(at, turn)| (t - at - 2.5 * f64::from(k), turn * speed / 0.3))
    });
    let sums =
        corners.filter(|(since, _)| *since > 0.0).fold([0.0; 3], |[x, v, a], (since, change)| {
            [x + change * since * since / 2.0, v + change * since, a + change]
        });
    sums.map(|sum| (sum * 1e10).round() / 1e10)
}

#[test]
fn rests_noisy_velocities_and_coarse_encoders_are_no_dynamics() {
    let (time, count) = (ticks(4000, 0.005), TAU / 4096.0);
    let sine = |t: f64| [(2.0 * t).sin(), 2.0 * (2.0 * t).cos(), -4.0 * (2.0 * t).sin()];
    type Motion<'a> = &'a dyn Fn(f64) -> [f64; 3];
    // The noise of the logged velocity, or `None` for an encoder's positions; and the delay.
    let scenes: [(Motion<'_>, Option<f64>, f64); 5] = [
        (&trapezoids, None, 0.0),
        (&trapezoids, Some(0.005), 0.0),
        (&trapezoids, Some(0.0), 0.022),
        (&sine, Some(0.02), 0.0),
        (&sine, None, 0.0),
    ];
    for seed in seeds(1) {
        for (motion, jitter, delay) in scenes {
            let (mut noise, start) = (noise(seed, 0.0), 0.0013 * (seed + 1) as f64);
            let effort = map(&time, |t| {
                let [_, v, a] = motion(t + start - delay);
                f64::from(v != 0.0) * v.signum() + 0.5 * v + 0.2 * a + 0.03 * noise()
            });
            let position = map(&time, |t| (motion(t + start)[0] / count).round() * count);
            let velocity = map(&time, |t| motion(t + start)[1] + jitter.unwrap_or(0.0) * noise());
            let log = match jitter {
                Some(_) => Trajectory::from_velocities(&time, &velocity, &effort),
                None => Trajectory::from_positions(&time, &position, &effort),
            };
            let found = fitter().select_model(&log.unwrap().samples().unwrap()).unwrap();
            let expected = &[Term::Inertia, Term::Delay][..1 + usize::from(delay > 0.0)];
            assert_eq!(found.adopted, expected, "seed {seed}, {jitter:?}: {}", found.fit);
            assert_recovers(&found.fit, &[(Kinetic, 1.0), (Viscous, 0.5), (Inertia, 0.2)], 0.04);
        }
    }
}

#[test]
fn a_ripple_that_is_not_there_has_no_period() {
    let fit = fitter().with_ripple().fit(&log(4, &[], 1200, 0.0).samples).unwrap();
    assert!(warns!(fit, Warning::NotIdentifiable { parameter: RipplePeriod, .. }), "{fit}");
}

#[test]
fn terms_name_the_column_that_they_lack() {
    let velocity = map(&ticks(100, 0.1), f64::cos);
    let samples = Samples::new(&velocity, &map(&velocity, f64::signum)).unwrap();
    for (fitter, lacking) in [
        (fitter().with_spring(), "position"),
        (fitter().with_gravity(), "position"),
        (fitter().with_ripple(), "position"),
        (fitter().with_delay(), "times"),
    ] {
        assert!(fitter.fit(&samples).unwrap_err().to_string().contains(lacking));
    }
    assert!(samples.delayed(0.1).is_err() && samples.with_derived_velocity().is_err());
    assert_eq!(fitter().select_model(&samples).unwrap().adopted, []);
}
