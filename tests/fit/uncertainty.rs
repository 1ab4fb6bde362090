//! Whether the 95 % intervals cover the truth about 95 % of the time.

use friction_models::fit::FrictionModel::{CoulombViscous, Stribeck};
use friction_models::fit::{Fit, Fitter, Loss, Parameter, Samples, Warning};

use crate::{JOINT, joint, map, noise, sweep, ticks, warns};

const TRIALS: u64 = 500;
const LINE: [(Parameter, f64); 2] = [(Parameter::Kinetic, 1.0), (Parameter::Viscous, 0.4)];

fn line(velocity: f64) -> f64 {
    velocity.signum() + 0.4 * velocity
}

fn trials(fitter: Fitter, velocity: &[f64], effort: fn(f64) -> f64, correlation: f64) -> Vec<Fit> {
    let trial = |seed| {
        let mut noise = noise(seed, correlation);
        fitter
            .fit(&Samples::new(velocity, &map(velocity, |v| effort(v) + 0.03 * noise())).unwrap())
            .unwrap()
    };
    (0..TRIALS).map(trial).collect()
}

#[track_caller]
fn assert_covers(case: &str, fits: &[Fit], truth: &[(Parameter, f64)]) {
    for (parameter, value) in truth {
        let intervals =
            fits.iter().map(|fit| fit.estimate(parameter.clone()).unwrap().interval.unwrap());
        let share = intervals.filter(|[low, high]| (low..=high).contains(&value)).count() as f64
            / TRIALS as f64;
        println!("{case}: {parameter} is covered {:.1} % of the time", 100.0 * share);
        assert!((0.90..=0.99).contains(&share), "{case}: {parameter} is covered in {share}");
    }
}

#[test]
fn few_points_get_the_textbook_interval() {
    let samples = Samples::new(&[1.0, 2.0, 3.0, 4.0], &[2.0, 3.1, 3.9, 5.0]).unwrap();
    let fit = Fitter::new(CoulombViscous).fit(&samples).unwrap();
    // The slope is 0.98, the residual sum of squares 0.018, Σ(v − mean)² = 5, and t(2) = 4.3027.
    let (slope, error) =
        (fit.estimate(Parameter::Viscous).unwrap(), (0.018_f64 / 2.0 / 5.0).sqrt());
    assert!((slope.standard_error.unwrap() - error).abs() < 1e-10);
    assert!((slope.interval.unwrap()[1] - (0.98 + 4.3027 * error)).abs() < 1e-5);
}

#[test]
fn intervals_cover_under_white_noise() {
    for count in [10, 40, 400] {
        let case = format!("{count} rows");
        assert_covers(&case, &trials(Fitter::new(CoulombViscous), &sweep(count), line, 0.0), &LINE);
        assert_covers(&case, &trials(Fitter::new(Stribeck), &sweep(count), joint, 0.0), &JOINT);
    }
    for loss in [Loss::Huber, Loss::Tukey] {
        let fitter = Fitter::new(CoulombViscous).with_loss(loss);
        assert_covers(&format!("{loss:?}"), &trials(fitter, &sweep(200), line, 0.0), &LINE);
    }
}

#[test]
fn intervals_cover_under_correlated_noise_down_to_a_hundred_lengths() {
    for (count, correlation) in [(200, 0.5), (1000, 0.9), (5000, 0.98)] {
        let cycles = map(&ticks(count, 20.0 / f64::from(count)), |phase| (phase + 0.1).sin());
        let alternating = sweep(count as i32);
        for (name, velocity) in [
            ("sweep", map(&alternating, f64::abs)),
            ("cycles", cycles),
            ("alternating", alternating),
        ] {
            let case = format!("{name} at {correlation}");
            assert_covers(
                &case,
                &trials(Fitter::new(CoulombViscous), &velocity, line, correlation),
                &LINE,
            );
            if count <= 1000 {
                assert_covers(
                    &case,
                    &trials(Fitter::new(Stribeck), &velocity, joint, correlation),
                    &JOINT,
                );
            }
        }
    }
}

#[test]
fn the_report_warns_below_a_hundred_lengths() {
    let velocity = map(&sweep(1000), f64::abs);
    let warned = |correlation| {
        let fits = trials(Fitter::new(CoulombViscous), &velocity, line, correlation);
        fits.iter().filter(|fit| warns!(fit, Warning::FewIndependentSamples { .. })).count() as u64
    };
    assert_eq!([warned(0.99), warned(0.95), warned(0.75), warned(0.0)], [TRIALS, TRIALS, 0, 0]);
    assert!(warned(0.91) >= TRIALS * 95 / 100);
}
