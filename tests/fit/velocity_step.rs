//! Rate-and-state friction from a velocity step.

use friction_models::Evolution;
use friction_models::fit::Parameter::*;
use friction_models::fit::VelocityStep;

use crate::{map, noise, ticks};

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
