//! Fits to efforts at steady speeds, and the choice between them.

use friction_models::fit::FrictionModel::{Asymmetric, CoulombViscous, Stribeck};
use friction_models::fit::Parameter::*;
use friction_models::fit::{Fit, Fitter, Loss, Samples, Warning};
use friction_models::{DryLaw, Law};
use proptest::prelude::{prop_assert, prop_assert_eq, proptest};
use rand::prelude::*;

use crate::common::seeded;
use crate::{JOINT, assert_recovers, joint, map, noise, sweep, ticks, warns};

fn fit(fitter: Fitter, velocity: &[f64], effort: &[f64]) -> Fit {
    fitter.fit(&Samples::new(velocity, effort).unwrap()).unwrap()
}

fn noisy(velocity: &[f64], seed: u64, effort: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut noise = noise(seed, 0.0);
    map(velocity, |v| effort(v) + 0.01 * noise())
}

#[test]
fn a_falling_effort_gives_no_negative_slope() {
    for fitter in [Fitter::automatic(), Fitter::new(CoulombViscous)] {
        let fit = fit(fitter, &[1.0, 2.0, 3.0, 4.0], &[1.2, 1.1, 1.05, 1.03]);
        assert_recovers(&fit, &[(Kinetic, 1.095)], 1e-14);
        assert_eq!(fit.value(Viscous), Some(0.0));
        assert!(warns!(fit, Warning::AtBound { parameter: Viscous, .. }));
    }
}

#[test]
fn unequal_directions_are_recovered_or_reported() {
    let velocity = [-2.0, -1.0, -0.5, 0.5, 1.0, 2.0];
    let effort = map(&velocity, |v| if v > 0.0 { 0.560 + 0.562 * v } else { -0.584 + 0.482 * v });
    let slopes = [(ViscousPositive, 0.562), (ViscousNegative, 0.482)];
    for fitter in [Fitter::automatic(), Fitter::new(Asymmetric)] {
        let fit = fit(fitter, &velocity, &effort);
        assert_recovers(&fit, &[(KineticPositive, 0.560), (KineticNegative, 0.584)], 1e-12);
        assert_recovers(&fit, &slopes, 1e-12);
        assert!((fit.law().unwrap().force(-3.0) - (0.584 + 3.0 * 0.482)).abs() < 1e-12);
    }
    assert!(warns!(
        fit(Fitter::new(CoulombViscous), &velocity, &effort),
        Warning::UnequalDirections { .. }
    ));
    let shared = fit(Fitter::new(Asymmetric).with_offset(), &velocity, &effort);
    assert_recovers(&shared, &[(Kinetic, 0.572), (Offset, -0.012)], 1e-10);
    assert_recovers(&shared, &slopes, 1e-12);
}

#[test]
fn exact_data_give_the_exact_curve_and_shape() {
    let velocity = sweep(40);
    assert_recovers(&fit(Fitter::automatic(), &velocity, &map(&velocity, joint)), &JOINT, 1e-9);
    let effort =
        map(&velocity, |v| v.signum() * (2.0 + (-(v.abs() / 0.1).powf(1.3)).exp()) + v - 0.3);
    let truth = [(Breakaway, 3.0), (Kinetic, 2.0), (StribeckVelocity, 0.1), (Offset, -0.3)];
    let fitter = Fitter::new(Stribeck).with_offset();
    let free = fit(fitter.with_free_shape(), &velocity, &effort);
    assert_recovers(&free, &[(Shape, 1.3)], 1e-8);
    for fit in [free, fit(fitter.with_shape(1.3).unwrap(), &velocity, &effort)] {
        assert_recovers(&fit, &truth, 1e-8);
        assert!(fit.score.rmse < 1e-9 && warns!(fit, Warning::BreakawayExtrapolated { .. }));
        assert!((fit.law().unwrap().breakaway_limits(&1.0, 1.0) - 3.0).abs() < 1e-7);
    }
}

#[test]
fn automatic_choice_seldom_invents_anything() {
    for count in [8, 30, 300] {
        let velocity = sweep(count);
        let invents = |&seed: &u64| {
            let fit = fit(
                Fitter::automatic(),
                &velocity,
                &noisy(&velocity, seed, |v| v.signum() + 0.4 * v),
            );
            fit.model != CoulombViscous || !warns!(fit, Warning::NoStribeckPeak)
        };
        assert!((0..300).filter(invents).count() <= 4, "with {count} samples");
    }
}

#[test]
fn a_curve_that_bends_without_falling_is_no_peak() {
    let velocity = sweep(200);
    let drag = |v: f64| v.signum() * (1.0 + 2.0 * v * v) + 0.5 * v;
    let masked = |v: f64| joint(v) + 10.0 * v;
    let endless = |v: f64| v.signum() * (1.0 - 0.3 * v * v);
    for effort in [&drag as &dyn Fn(f64) -> f64, &masked, &endless] {
        let effort = noisy(&velocity, 1, effort);
        assert_eq!(fit(Fitter::automatic(), &velocity, &effort).model, CoulombViscous);
        assert!(warns!(fit(Fitter::new(Stribeck), &velocity, &effort), Warning::NoStribeckPeak));
    }
}

#[test]
fn a_peak_and_unequal_directions_are_both_reported() {
    let velocity = sweep(400);
    let lopsided = |extra: f64| {
        fit(Fitter::automatic(), &velocity, &noisy(&velocity, 1, |v| joint(v) + extra))
    };
    let (slight, strong) = (lopsided(0.03), lopsided(0.6));
    assert!(
        slight.model == Stribeck && warns!(slight, Warning::UnequalDirections { .. }),
        "{slight}"
    );
    assert!(strong.model == Asymmetric && warns!(strong, Warning::StribeckPeakLeftOut), "{strong}");
}

#[test]
fn robust_losses_resist_outliers() {
    let velocity = sweep(300);
    let mut effort = noisy(&velocity, 2, joint);
    effort.iter_mut().step_by(20).for_each(|effort| *effort += 8.0);
    let plain = fit(Fitter::new(Stribeck), &velocity, &effort);
    assert!(
        plain.value(Kinetic).unwrap() > 1.1
            && warns!(plain, Warning::Outliers { resisted: false, .. })
    );
    for loss in [Loss::Huber, Loss::Tukey] {
        let fit = fit(Fitter::automatic().with_loss(loss), &velocity, &effort);
        assert_recovers(&fit, &JOINT, 0.02);
        assert!(warns!(fit, Warning::Outliers { count: 15, resisted: true, .. }), "{fit}");
    }
}

#[test]
fn a_weight_counts_as_repeated_rows() {
    let (velocity, effort) = ([1.0, 2.0, 3.0, 4.0, 5.0], [1.0, 2.5, 2.7, 4.0, 99.0]);
    let samples =
        Samples::new(&velocity, &effort).unwrap().with_weights(&[1.0, 3.0, 1.0, 1.0, 0.0]).unwrap();
    let weighted = Fitter::new(CoulombViscous).fit(&samples).unwrap();
    // The textbook line through (1, 1), (2, 2.5) three times, (3, 2.7) and (4, 4).
    assert_recovers(&weighted, &[(Viscous, 0.86875), (Kinetic, 0.50625)], 1e-12);
    let repeated = fit(
        Fitter::new(CoulombViscous),
        &[1.0, 2.0, 2.0, 2.0, 3.0, 4.0],
        &[1.0, 2.5, 2.5, 2.5, 2.7, 4.0],
    );
    assert!((weighted.score.rmse - repeated.score.rmse).abs() < 1e-12);
}

#[test]
fn rows_at_rest_or_too_slow_are_left_out() {
    let fitter = Fitter::automatic().with_minimum_speed(0.5).unwrap();
    let samples = Samples::new(&[0.0, -0.1, 1.0, 2.0, 3.0], &[0.7, 5.0, 1.5, 2.0, 2.5]).unwrap();
    let fit = fitter.fit(&samples).unwrap();
    assert_recovers(&fit, &[(Kinetic, 1.0), (Viscous, 0.5)], 1e-12);
    assert_eq!(fit.counted_rows(&samples), [2, 3, 4]);
    assert_eq!(Fitter::automatic().fit(&samples).unwrap().score.samples, 4);
}

#[test]
fn an_offset_in_one_direction_is_not_identifiable() {
    let velocity = map(&ticks(50, 0.1), |v| v + 1.0);
    let fit = fit(Fitter::automatic().with_offset(), &velocity, &noisy(&velocity, 3, |v| 2.0 + v));
    assert_recovers(&fit, &[(Kinetic, 2.0), (Viscous, 1.0)], 0.01);
    assert!(warns!(fit, Warning::NotIdentifiable { parameter: Kinetic, .. }));
    assert!(warns!(fit, Warning::NotIdentifiable { parameter: Offset, .. }));
    assert!(fit.estimate(Viscous).unwrap().standard_error.is_some());
}

#[test]
fn a_force_given_as_the_effort_is_noticed() {
    let velocity = sweep(20);
    assert!(warns!(
        fit(Fitter::automatic(), &velocity, &map(&velocity, |v| -joint(v))),
        Warning::EffortOpposesMotion
    ));
}

#[test]
fn a_low_r_squared_comes_with_its_ceiling() {
    // Speeds uniform on 1..2 at slope 1 have the signal variance 1/12, and the noise has as much.
    let velocity: Vec<f64> =
        (0..20_000).map(|k| (-1.0_f64).powi(k) * (1.0 + f64::from(k) / 2e4)).collect();
    let mut noise = noise(4, 0.0);
    let effort = map(&velocity, |v| 3.0 * v.signum() + v + noise() / 12_f64.sqrt());
    let score = fit(Fitter::automatic(), &velocity, &effort).score;
    let pooled = 1.0 - (1.0 / 12.0) / (4.5 * 4.5 + 2.0 / 12.0);
    for share in [score.r_squared, score.r_squared_ceiling] {
        assert!((share.unwrap() - pooled).abs() < 2e-4);
    }
    for share in [score.r_squared_positive, score.r_squared_negative] {
        assert!((share.unwrap() - 0.5).abs() < 0.02);
    }
    // A model that misses the peak stays well below what the noise allows.
    let velocity = map(&sweep(500), f64::abs);
    let score = fit(Fitter::new(CoulombViscous), &velocity, &noisy(&velocity, 5, joint)).score;
    assert!(score.r_squared.unwrap() < 0.1 && score.r_squared_ceiling.unwrap() > 0.99);
}

#[test]
fn progress_rises_to_one() {
    let velocity = sweep(50);
    let (samples, mut shares) =
        (Samples::new(&velocity, &noisy(&velocity, 1, joint)).unwrap(), Vec::new());
    Fitter::automatic()
        .with_loss(Loss::Huber)
        .fit_with_progress(&samples, |share| shares.push(share))
        .unwrap();
    assert!(
        shares.len() > 10 && shares.is_sorted() && shares[0] == 0.0 && shares.ends_with(&[1.0])
    );
}

#[cfg(feature = "serde")]
#[test]
fn a_fit_survives_json_and_toml() {
    let velocity = map(&sweep(30), f64::abs);
    let samples = Samples::new(&velocity, &noisy(&velocity, 1, joint)).unwrap();
    let samples = samples.with_regressor("ripple", &map(&velocity, |v| (90.0 * v).sin())).unwrap();
    let fit = Fitter::automatic().with_offset().fit(&samples).unwrap();
    let json = serde_json::to_string(&fit).unwrap();
    assert_eq!(serde_json::from_str::<Fit>(&json).unwrap(), fit);
    assert_eq!(toml::from_str::<Fit>(&toml::to_string(&fit).unwrap()).unwrap(), fit);
    assert!(
        serde_json::from_str::<Fit>(&json.replace("\"rmse\"", "\"extra\":1,\"rmse\"")).is_err()
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_scale_will_do(speed in -6.0..=6.0, force in -6.0..=6.0, seed in 0..1000_u64) {
        let (speed, force, velocity) = (10_f64.powf(speed), 10_f64.powf(force), sweep(400));
        let effort = map(&noisy(&velocity, seed, joint), |effort| effort * force);
        let fit = fit(Fitter::automatic(), &map(&velocity, |v| v * speed), &effort);
        let units = [force, force, speed, force / speed];
        let truth: Vec<_> = JOINT.into_iter().zip(units).map(|((name, value), unit)| (name, value * unit)).collect();
        assert_recovers(&fit, &truth, 0.04);
        // The law's transition must not reach into the measured speeds.
        prop_assert!((fit.law().unwrap().force(0.005 * speed) / force + joint(0.005)).abs() < 0.01);
    }

    #[test]
    fn the_order_of_rows_changes_nothing(seed in 0..1000_u64, size in 0.01..0.5, is_robust: bool) {
        let mut noise = noise(seed, 0.9);
        let mut rows: Vec<_> = sweep(30).repeat(4).into_iter().map(|v| (v, joint(v) + size * noise())).collect();
        let fitter = Fitter::automatic().with_loss(if is_robust { Loss::Huber } else { Loss::Squared });
        let [before, after] = [(); 2].map(|()| {
            let (velocity, effort): (Vec<f64>, Vec<f64>) = rows.iter().copied().unzip();
            rows.shuffle(&mut StdRng::seed_from_u64(seed));
            fit(fitter, &velocity, &effort)
        });
        prop_assert_eq!(before.model, after.model);
        for (a, b) in before.parameters.iter().zip(&after.parameters) {
            prop_assert!((a.value - b.value).abs() <= 1e-7 * a.value.abs(), "{before}\n{after}");
        }
    }
}

#[test]
fn a_long_prediction_is_the_sliding_force_at_any_speed() {
    let velocity = sweep(200);
    let peaked = noisy(&velocity, 1, joint);
    let lopsided = noisy(&velocity, 2, |v| joint(v) + 0.3 * v.abs() + 0.2);
    let fits = [
        fit(Fitter::new(Stribeck), &velocity, &peaked),
        fit(Fitter::new(Stribeck).with_shape(0.5).unwrap(), &velocity, &peaked),
        fit(Fitter::new(Asymmetric), &velocity, &lopsided),
    ];
    for slowest in [1e-9, 1e-100, 1e-310, 5e-324] {
        let velocity = [vec![0.0, slowest, -slowest, 1e200], sweep(1030)].concat();
        let samples = Samples::new(&velocity, &velocity).unwrap();
        for fit in &fits {
            let law = fit.law().unwrap();
            for (&v, effort) in velocity.iter().zip(fit.predict(&samples).unwrap()) {
                let expected = -law.sliding_force(v, 1.0);
                assert!((effort - expected).abs() <= 1e-14 * expected.abs(), "{effort} at {v}");
            }
        }
    }
}
