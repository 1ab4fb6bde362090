//! Rate-and-state friction from a velocity step.

use friction_models::Evolution;
use friction_models::fit::Parameter::*;
use friction_models::fit::{RecordedDrive, VelocityStep, Warning};

use crate::{map, noise, seeds, ticks, warns};

const A: f64 = 0.008;
const D: f64 = 5.0;
const STEP_TIME: f64 = 4.003;

/// A test rig: its velocities, `b`, its stiffness and the rate of θ given `V·θ/D`.
struct Rig([f64; 2], f64, f64, fn(f64) -> f64);

/// Time, load point and friction, by the midpoint rule on the equations themselves.
fn record(&Rig([before, after], b, stiffness, ageing): &Rig, size: f64) -> [Vec<f64>; 3] {
    let rates = |[change, age]: [f64; 2]| {
        let velocity = before * ((change - b * (before * age / D).ln()) / A).exp();
        [stiffness * (after - velocity), ageing(velocity * age / D)]
    };
    let (time, mut noise) = (ticks(1500, 0.02), noise(1, 0.0));
    let travel = |t: f64| (t - STEP_TIME) * if t < STEP_TIME { before } else { after };
    let (mut now, mut y) = (STEP_TIME, [0.0, D / before]);
    let friction = map(&time, |end| {
        let step = (end - now).max(0.0) / 100.0;
        for _ in 0..100 {
            let advanced =
                |rate: [f64; 2], span: f64| [y[0] + span * rate[0], y[1] + span * rate[1]];
            y = advanced(rates(advanced(rates(y), step / 2.0)), step);
            now += step;
        }
        0.6 + y[0] + 2e-6 * travel(end) + size * noise()
    });
    let load_point = map(&time, |t| 800.0 + travel(t));
    [time, load_point, friction]
}

#[test]
fn steps_up_and_down_are_recovered_with_their_trend() {
    let (aging, slip) = (|x: f64| 1.0 - x, |x: f64| -x * x.ln());
    for (rig, evolution) in [
        (Rig([1.0, 10.0], 0.011, 3e-3, aging), Evolution::Aging),
        (Rig([10.0, 3.0], 0.004, 1e-2, aging), Evolution::Aging),
        (Rig([3.0, 10.0], -0.003, 2e-2, aging), Evolution::Aging),
        (Rig([3.0, 10.0], 0.012, 1.1e-3, aging), Evolution::Aging),
        (Rig([1.0, 10.0], 0.009, 2e-3, slip), Evolution::Slip),
    ] {
        let [time, load_point, friction] = record(&rig, 1e-6);
        let step = VelocityStep::new(&time, &load_point, &friction).unwrap();
        let fit = step.with_evolution(evolution).unwrap().fit().unwrap();
        let truth = [
            (DirectEffect, A),
            (EvolutionEffect, rig.1),
            (SlipDistance, D),
            (Stiffness, rig.2),
            (Trend, 2e-6),
        ];
        for (parameter, value) in truth {
            assert!((fit.value(parameter).unwrap() / value - 1.0).abs() < 0.01, "{fit}");
        }
        assert!((fit.step_time - STEP_TIME).abs() < 1e-9 && fit.score.rmse < 1.05e-6, "{fit}");
        assert!((fit.law().unwrap().parameters().reference_friction - 0.6).abs() < 1e-6);
    }
}

#[test]
fn noisy_records_in_any_units_keep_the_truth_within_three_errors() {
    let [time, load_point, friction] = record(&Rig([1.0, 10.0], 0.011, 3e-3, |x| 1.0 - x), 5e-4);
    for (length, second) in [(1e-6, 1.0), (1e6, 1e-6)] {
        let (time, load_point) = (map(&time, |t| t * second), map(&load_point, |x| x * length));
        let fit = VelocityStep::new(&time, &load_point, &friction).unwrap().fit().unwrap();
        for (parameter, truth) in
            [(DirectEffect, A), (SlipDistance, D * length), (Stiffness, 3e-3 / length)]
        {
            let estimate = fit.estimate(parameter).unwrap();
            let error = estimate.standard_error.unwrap();
            assert!((estimate.value - truth).abs() < 3.0 * error && error < 0.05 * truth, "{fit}");
        }
    }
    let level =
        VelocityStep::new(&time, &load_point, &friction).unwrap().without_trend().fit().unwrap();
    assert_eq!(level.value(Trend), None);
    #[cfg(feature = "serde")]
    assert_eq!(level, toml::from_str(&toml::to_string(&level).unwrap()).unwrap());
}

#[test]
fn a_record_without_a_step_says_so() {
    let (time, flat) = (ticks(50, 1.0), [0.6; 50]);
    let refusal = |position: fn(f64) -> f64| {
        VelocityStep::new(&time, &map(&time, position), &flat)
            .unwrap()
            .fit()
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(|t| t).contains("lack a step"));
    assert!(refusal(|t| t.min(20.0)).contains("velocity after the step is"));
    assert!(refusal(|t| t.max(3.0 * t - 40.0)).contains("lack a response"));
}

/// Time, load point and friction under any drive, for a 0.008, b 0.012, D 8 and k 0.002.
fn driven(travel: impl Fn(f64) -> f64, rows: u32, jitter: f64) -> [Vec<f64>; 3] {
    let (time, mut noise) = (ticks(rows, 0.25), noise(2, 0.0));
    let first = travel(1.0) - travel(0.0);
    // The slip and θ; the spring's force follows from the slip.
    let change = |t: f64, slip: f64| 0.002 * (travel(t) - slip);
    let rates = |t: f64, [slip, age]: [f64; 2]| {
        let velocity = first * ((change(t, slip) - 0.012 * (first * age / 8.0).ln()) / A).exp();
        [velocity, 1.0 - velocity * age / 8.0]
    };
    let (mut now, mut y) = (0.0, [travel(0.0), 8.0 / first]);
    let friction = map(&time, |end| {
        let step = (end - now) / 200.0;
        for _ in 0..200 {
            let advanced = |rate: [f64; 2], span: f64| [0, 1].map(|k| y[k] + span * rate[k]);
            y = advanced(rates(now + step / 2.0, advanced(rates(now, y), step / 2.0)), step);
            now += step;
        }
        0.6 + change(end, y[0]) + 5e-5 * noise()
    });
    let load_point = map(&time, |t| travel(t) + jitter * noise());
    [time, load_point, friction]
}

type Travel = fn(f64) -> f64;

const DRIVES: [(&str, Travel); 6] = [
    ("slide, hold, slide", |t| t.min(10.1) + (t - 90.1).max(0.0)),
    ("up and down", |t| t + 9.0 * (t.clamp(20.1, 50.1) - 20.1)),
    ("up twice", |t| t + 2.0 * (t - 30.0).max(0.0) + 7.0 * (t - 90.0).max(0.0)),
    ("a hold to the end", |t| t + 2.0 * (t - 20.0).clamp(0.0, 30.0) - (t - 50.0).max(0.0)),
    ("a brief hold after a step", |t| {
        t + 9.0 * (t - 60.0).max(0.0) - 10.0 * (t - 120.0).clamp(0.0, 1.0)
    }),
    ("a swell", |t| t + 15.0 * (1.0 - (0.06 * (t - 20.0).max(0.0)).cos())),
];

#[test]
fn any_recorded_drive_gives_the_truth_and_is_no_single_step() {
    // Without jitter the swell's polyline has hundreds of corners and is slow to fit, so that case
    // runs only with `FRICTION_SWEEP` of 2 or more.
    for seed in seeds(1).take(2) {
        for ((name, travel), is_exact) in DRIVES.into_iter().zip([seed == 0, seed != 0].repeat(3)) {
            let jitter = if is_exact { 0.0 } else { 0.02 };
            let [time, load_point, friction] = driven(travel, 640, jitter);
            let step = VelocityStep::new(&time, &load_point, &friction).unwrap().fit();
            assert!(step.unwrap_err().to_string().contains("RecordedDrive"), "{name}");
            let fit = RecordedDrive::new(&time, &load_point, &friction).unwrap().fit().unwrap();
            for (parameter, truth) in [
                (DirectEffect, A),
                (EvolutionEffect, 0.012),
                (SlipDistance, 8.0),
                (Stiffness, 0.002),
            ] {
                let found = fit.value(parameter).unwrap();
                assert!((found / truth - 1.0).abs() < 0.03, "{name}, jitter {jitter}: {fit}");
            }
            let run = fit.slider().unwrap().simulate_with(
                &fit.law().unwrap(),
                &fit.drive().unwrap(),
                50.0,
            );
            let moved = travel(fit.step_time + 50.0) - travel(fit.step_time);
            assert!((run.unwrap().at(50.0).unwrap().drive_position - moved).abs() < 0.2, "{name}");
            #[cfg(feature = "serde")]
            assert_eq!(fit, toml::from_str(&toml::to_string(&fit).unwrap()).unwrap());
        }
    }
}

#[test]
fn one_step_passes_with_a_noisy_or_coarse_load_point() {
    let [time, exact, friction] = driven(|t| t + 4.0 * (t - 40.1).max(0.0), 400, 0.0);
    let mut noise = noise(3, 0.0);
    for load_point in [map(&exact, |x| x + 0.3 * noise()), map(&exact, f64::round)] {
        let fit = VelocityStep::new(&time, &load_point, &friction).unwrap().fit().unwrap();
        assert!((fit.value(EvolutionEffect).unwrap() / 0.012 - 1.0).abs() < 0.03, "{fit}");
    }
}

#[test]
fn a_recorded_drive_must_start_forwards_and_change() {
    let (time, flat) = (ticks(50, 1.0), [0.6; 50]);
    let refusal = |position: Travel| {
        RecordedDrive::new(&time, &map(&time, position), &flat)
            .unwrap()
            .fit()
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(|t| 2.0 * t).contains("lack a change"));
    assert!(refusal(|t| t.max(20.0)).contains("start in steady sliding"));
    assert!(refusal(|t| t.min(46.0)).contains("too few rows after"));
}

#[test]
fn a_ratio_on_its_bound_is_named() {
    // b/a is −4, and the search ends at −3.
    let [time, load_point, friction] = record(&Rig([3.0, 10.0], -0.032, 2e-2, |x| 1.0 - x), 1e-5);
    let fit = VelocityStep::new(&time, &load_point, &friction).unwrap().fit().unwrap();
    assert!(
        fit.to_string().contains("evolution_effect / direct_effect is at its bound of -3"),
        "{fit}"
    );
    assert!(!warns!(fit, Warning::AtBound { .. }));
}
