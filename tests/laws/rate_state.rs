//! Rate-and-state friction, without a slider.

use friction_models::prelude::*;
use nalgebra::Matrix3;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::memory::assert_step_solves_rates;
use crate::common::*;

const EVOLUTIONS: [Evolution<f64>; 4] = [
    Evolution::Aging,
    Evolution::Slip,
    Evolution::PerrinRiceZheng,
    Evolution::Nagata { stress_weakening: 2.0 },
];

const ROCK: RateStateParameters<f64> = RateStateParameters {
    reference_friction: 0.6,
    reference_velocity: 2.0,
    direct_effect: 0.01,
    evolution_effect: 0.015,
    slip_distance: 5.0,
};

pub fn rock(evolution: Evolution<f64>) -> RateState<f64> {
    RateState::new(ROCK).and_then(|law| law.with_evolution(evolution)).unwrap()
}

fn two_states(evolution: Evolution<f64>) -> RateState<f64, [f64; 2]> {
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.012,
        evolution_effect: [0.0185, 0.0088],
        slip_distance: [5.0, 50.0],
    };
    RateState::new(parameters).and_then(|law| law.with_evolution(evolution)).unwrap()
}

#[test]
fn steps_solve_the_rate_equations() {
    for evolution in EVOLUTIONS {
        let history = [(10.0, 0.2), (10.0, 1.0), (0.1, 3.0), (0.1, 80.0), (3.0, 1e-7)];
        assert_step_solves_rates(&rock(evolution), &history, 1e-9);
        assert_step_solves_rates(&two_states(evolution), &history, 1e-8);
        assert_step_solves_rates(
            &rock(evolution).with_regularization(),
            &[(-3.0, 1.0), (1.0, 2.0)],
            1e-8,
        );
    }
    for evolution in EVOLUTIONS {
        assert_step_solves_rates(
            &rock(evolution).with_regularization(),
            &[(-3.0, 1.0), (0.0, 7.0), (1.0, 2.0)],
            1e-9,
        );
    }
}

#[test]
fn steady_sliding_has_the_textbook_level_and_age() {
    for evolution in EVOLUTIONS {
        let (law, age) =
            (rock(evolution), if evolution == Evolution::PerrinRiceZheng { 0.5 } else { 0.25 });
        let mut stepped = law.rest_state();
        assert_within(
            law.step_under(&mut stepped, 20.0, 3.0, 1e9),
            -3.0 * (0.6 - 0.005 * 10_f64.ln()),
            1e-14,
        );
        assert_within(law.steady_state(20.0), stepped, 1e-14);
        assert_relative(law.ages(&stepped, 20.0), age, 1e-14);
    }
}

#[test]
fn a_hold_ages_the_contacts_by_its_length() {
    let law = rock(Evolution::Aging).with_regularization();
    let mut state = law.rest_state();
    assert_eq!(law.step(&mut state, 0.0, 100.0), 0.0);
    assert_relative(law.ages(&state, 0.0), 102.5, 1e-14);
}

#[test]
fn the_regularised_form_is_the_asinh_and_does_not_overflow() -> Outcome {
    let steep = RateState::new(RateStateParameters {
        reference_friction: 0.8,
        direct_effect: 0.001,
        ..ROCK
    })?
    .with_regularization();
    assert_eq!(
        (steep.friction(&0.0, 2.0), steep.friction(&0.0, -2.0), steep.friction(&0.0, 0.0)),
        (0.8, -0.8, 0.0)
    );
    let soft =
        RateState::new(RateStateParameters { direct_effect: 0.1, ..ROCK })?.with_regularization();
    let nagata = soft.with_evolution(EVOLUTIONS[3])?;
    for velocity in [-1e9, -3.0, -1e-3, 1e-12, 0.02, 40.0] {
        let formula =
            |log_age: f64| 0.1 * (velocity / 4.0 * ((0.6 + 0.015 * log_age) / 0.1).exp()).asinh();
        assert_relative(soft.friction(&1.5, velocity), formula(1.5), 1e-13);
        assert_relative(
            nagata.friction(&1.5, velocity),
            formula((nagata.ages(&1.5, velocity) * 0.4).ln()),
            1e-13,
        );
        for law in [soft, nagata] {
            assert_relative(law.velocity(&1.5, law.friction(&1.5, velocity)), velocity, 1e-12);
        }
    }
    assert!(rock(Evolution::Aging).friction(&0.0, -1.0).is_nan());
    Ok(())
}

#[test]
fn the_critical_stiffness_is_where_an_eigenvalue_crosses() -> Outcome {
    assert_relative(rock(Evolution::Slip).critical_stiffness(), 1e-3, 1e-14);
    assert_relative(rock(EVOLUTIONS[3]).critical_stiffness(), 1e-3 / 3.0, 1e-14);
    assert_eq!(
        RateState::new(RateStateParameters { direct_effect: 0.02, ..ROCK })?.critical_stiffness(),
        0.0
    );
    assert_within(two_states(Evolution::Aging).critical_stiffness(), 1.5037e-3, 0.00005e-3);
    for (evolution, c) in [(Evolution::Aging, 0.0), (EVOLUTIONS[3], 2.0)] {
        // The linearised slider in (μ, ln θ1, ln θ2), at V = 1.
        let growth_rate = |stiffness: f64| {
            let log_speed = nalgebra::RowVector3::new(1.0, -0.0185, -0.0088) / 0.012;
            let loading = -stiffness * log_speed;
            let age = |own: [f64; 3], b: f64, distance: f64| {
                -(log_speed + nalgebra::RowVector3::from(own)) / distance - loading * c / b
            };
            let jacobian = Matrix3::from_rows(&[
                loading,
                age([0.0, 1.0, 0.0], 0.0185, 5.0),
                age([0.0, 0.0, 1.0], 0.0088, 50.0),
            ]);
            jacobian.complex_eigenvalues().iter().map(|value| value.re).fold(f64::MIN, f64::max)
        };
        let critical = two_states(evolution).critical_stiffness();
        assert!(
            growth_rate(critical * (1.0 - 1e-8)) > 0.0
                && growth_rate(critical * (1.0 + 1e-8)) < 0.0
        );
    }
    Ok(())
}

#[test]
fn the_logarithm_holds_over_the_whole_range() -> Outcome {
    let law = RateState::new(RateStateParameters { reference_velocity: 1e-200, ..ROCK })?;
    assert_relative(law.friction(&0.0, 1e200), 0.6 + 4.0 * 10_f64.ln(), 1e-14);
    assert!(!law.is_regularized() && law.with_regularization().is_regularized());
    Ok(())
}

#[test]
fn nagatas_term_acts_on_every_state_variable() {
    // A jump in velocity moves each ln θ by −(c/b)·Δμ, so that Δμ = a·Δln V − 2c·Δμ.
    let law = two_states(EVOLUTIONS[3]);
    assert_relative(law.friction(&law.rest_state(), 10.0) - 0.6, 0.012 * 10_f64.ln() / 5.0, 1e-12);
    let three = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.007,
        evolution_effect: [0.01; 3],
        slip_distance: [1.0; 3],
    };
    let law = RateState::new(three).and_then(|law| law.with_evolution(EVOLUTIONS[3])).unwrap();
    assert_relative(law.friction(&law.rest_state(), 10.0) - 0.6, 0.001 * 10_f64.ln(), 1e-12);
}

#[test]
fn equal_state_variables_have_the_critical_stiffness_of_their_sum() -> Outcome {
    for (direct_effect, distance) in
        [(1e-6, 1e-9), (0.019_999, 1e-9), (1e-6, 1e9), (0.019_999, 1e9)]
    {
        let parameters = RateStateParameters {
            reference_friction: 0.6,
            reference_velocity: 1.0,
            direct_effect,
            evolution_effect: [0.01; 2],
            slip_distance: [distance; 2],
        };
        assert_relative(
            RateState::new(parameters)?.critical_stiffness(),
            (0.02 - direct_effect) / distance,
            1e-9,
        );
    }
    Ok(())
}

/// The value after `duration`, by 20,000 Runge-Kutta steps that grow geometrically.
fn on_a_growing_grid(rate: impl Fn(f64) -> f64, mut value: f64, duration: f64) -> f64 {
    let mut time = 0.0;
    for step in (0..20_000).rev() {
        let h = duration * (-1e-3 * f64::from(step)).exp() - time;
        value = runge_kutta(|&value| rate(value), &value, h);
        time += h;
    }
    value
}

fn regularised_nagata(a: f64, b: f64, c: f64) -> Result<RateState<f64>, friction_models::Error> {
    let law = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: a,
        evolution_effect: b,
        slip_distance: 1.0,
    })?;
    Ok(law.with_evolution(Evolution::Nagata { stress_weakening: c })?.with_regularization())
}

/// The reference integrates the law's equations in the age itself.
#[test]
fn regularised_nagata_steps_follow_the_equations() -> Outcome {
    let mut random = StdRng::seed_from_u64(1);
    for scene in 0..150 {
        let mut decades = |low: f64, high: f64| 10_f64.powf(random.random_range(low..high));
        let (a, c, dt) = (decades(-2.0, -0.7), decades(-1.0, 1.0), decades(-4.0, 4.0));
        let b = a * decades(-1.0, 0.7) * if scene % 5 == 0 { -1.0 } else { 1.0 };
        let (speed, first_age) =
            (if scene % 7 == 0 { 0.0 } else { decades(-9.0, 1.0) }, decades(-5.0, 5.0));
        let dt = dt.min(30.0 / speed);
        let friction = |log_age: f64| a * (0.5 * speed * ((0.6 + b * log_age) / a).exp()).asinh();
        let rate =
            |log_age: f64| ((-log_age).exp() - speed) / (1.0 + c * (friction(log_age) / a).tanh());
        let log_age = on_a_growing_grid(rate, first_age.ln(), dt);
        let law = regularised_nagata(a, b, c)?;
        let mut state = first_age.ln() + c / b * (friction(first_age.ln()) - 0.6);
        assert_relative(law.step(&mut state, -speed, dt), friction(log_age), 1e-9);
        assert_within(law.ages(&state, speed).ln(), log_age, 1e-9);
    }
    Ok(())
}

/// The creep speed is 4.9e-32. Below it the reference is Runge-Kutta on the law's own rates.
#[test]
fn regularised_nagata_steps_below_the_creep_speed() -> Outcome {
    let mut random = StdRng::seed_from_u64(2);
    for scene in 0..18 {
        let mut decades = |low: f64, high: f64| 10_f64.powf(random.random_range(low..high));
        // With μ0/a near 72, |μ| passes through `a` at this speed, where the slowing varies most.
        let (a, c, speed) = (decades(-2.15, -2.0), decades(-1.0, 0.7), decades(-32.5, -31.31));
        let b = a * decades(0.0, 0.5) * if scene % 3 == 0 { -1.0 } else { 1.0 };
        let (law, dt) = (regularised_nagata(a, b, c)?, decades(-1.0, 4.0));
        let start = decades(-3.0, 0.0).ln() - c / b * 0.6;
        let rate = |state: f64| {
            let mut rate = [0.0];
            law.rates(&[state], &[speed], 1.0, &mut rate, &mut [0.0]);
            rate[0]
        };
        let (mut stepped, expected) = (start, on_a_growing_grid(rate, start, dt));
        law.step(&mut stepped, speed, dt);
        assert_within(stepped, expected, 1e-9);
    }

    // With a negative b, the fall of μ to zero cuts the age by exp(−c·μ0/|b|), or 1e-260. The
    // contact then ages by the time alone.
    let law = regularised_nagata(0.004, -0.002, 2.0)?;
    let mut state = law.rest_state();
    assert!(law.step(&mut state, 1e-45, 3.0).abs() < 1e-12);
    assert_relative(law.ages(&state, 1e-45), 3.0, 1e-9);
    Ok(())
}
