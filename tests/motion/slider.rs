//! The massless rate-and-state slider.

use friction_models::prelude::*;
use nalgebra::DVector;

use crate::common::*;

fn law(
    reference_velocity: f64,
    direct_effect: f64,
    evolution_effect: f64,
    slip_distance: f64,
) -> RateState<f64> {
    RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity,
        direct_effect,
        evolution_effect,
        slip_distance,
    })
    .unwrap()
}

#[test]
fn velocity_steps_match_the_reference_to_1e_8() -> Outcome {
    for case in reference("velocity_step.json") {
        let get = |key: &str| number(&case[key]);
        let evolution =
            if case["evolution"] == "slip" { Evolution::Slip } else { Evolution::Aging };
        let rock = law(get("reference_velocity"), get("a"), get("b"), get("dc"))
            .with_evolution(evolution)?;
        let (times, speed) = (numbers(&case["time"]), get("velocity_after"));
        let slider = Slider::new(get("stiffness"), speed)?;
        for run in [
            slider.simulate(&rock, 40.0)?,
            slider.simulate_with(&rock, &Drive::from_fn(|_| speed), 40.0)?,
        ] {
            let frictions: Vec<f64> =
                times.iter().map(|&time| run.at(time).unwrap().friction).collect();
            assert_all_within(&frictions, &numbers(&case["mu"]), 1e-8);
            let slipped: f64 = run
                .samples(20_000)
                .map(|at| at.velocity * if at.time % 40.0 == 0.0 { 1e-3 } else { 2e-3 })
                .sum();
            assert_all_within(
                &[run.at(40.0)?.position, run.at(40.0)?.drive_position],
                &[slipped, 40.0 * speed],
                1e-5,
            );
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn all_of_rsfmodels_cases_match_to_2e_8() -> Outcome {
    let cases = outside("rsfmodel.json")["cases"].as_array().unwrap().clone();
    assert_eq!(cases.len(), 8);
    for case in cases {
        let states = case["states"].as_array().unwrap();
        let column = |key: &str| {
            DVector::from_iterator(states.len(), states.iter().map(|state| number(&state[key])))
        };
        let evolution = match states[0]["law"].as_str().unwrap() {
            "Dieterich" => Evolution::Aging,
            "Ruina" => Evolution::Slip,
            "Prz" => Evolution::PerrinRiceZheng,
            _ => Evolution::Nagata { stress_weakening: number(&states[0]["c"]) },
        };
        let rock = RateState::new(RateStateParameters {
            reference_friction: number(&case["mu0"]),
            reference_velocity: number(&case["vref"]),
            direct_effect: number(&case["a"]),
            evolution_effect: column("b"),
            slip_distance: column("Dc"),
        })?
        .with_evolution(evolution)?;
        let run = Slider::new(number(&case["k"]), 1.0)?.simulate_with(
            &rock,
            &Drive::piecewise([(0.0, 1.0), (10.0, 10.0)])?,
            40.0,
        )?;
        let (found, expected): (Vec<f64>, _) = (
            run.samples(40).map(|at| at.friction).collect(),
            numbers(&case["expected"]["friction"]),
        );
        println!(
            "{}: {:.1e}",
            case["name"],
            found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        );
        assert_all_within(&found, &expected, 2e-8);
    }
    Ok(())
}

#[test]
fn a_reversal_and_a_long_hold_are_survived() -> Outcome {
    let drive = Drive::piecewise([(0.0, -300.0), (2.0, 0.0), (100.5, 300.0)])?;
    let plain = law(300.0, 0.007, 0.003, 100.0);
    for rock in [plain, plain.with_regularization()] {
        let run = Slider::new(0.00128, 300.0)?.simulate_with(&rock, &drive, 120.0)?;
        let frictions: Vec<f64> = run.samples(120_000).map(|at| at.friction).collect();
        // The extremes are from SciPy's Radau, at a tolerance of 1e-11.
        assert_within(frictions.iter().copied().fold(1.0, f64::min), -0.1728, 5e-5);
        assert_within(frictions.iter().copied().fold(0.0, f64::max), 0.6166, 5e-5);
        assert_within(run.at(120.0)?.friction, 0.6, 1e-9);
    }
    Ok(())
}

#[test]
fn the_regularised_slider_slides_backwards() -> Outcome {
    let run = Slider::new(0.01, -5.0)?
        .with_initial_velocity(2.0)?
        .simulate(&law(1.0, 0.01, 0.005, 1.0).with_regularization(), 100.0)?;
    assert_within(run.at(0.0)?.friction, 0.6 + 0.005 * 2_f64.ln(), 1e-15);
    assert_all_within(
        &[run.at(100.0)?.friction, run.at(100.0)?.velocity],
        &[-0.6 - 0.005 * 5_f64.ln(), -5.0],
        1e-8,
    );
    Ok(())
}

#[test]
fn a_soft_slider_runs_away_and_the_error_suggests_inertia() -> Outcome {
    for evolution in [Evolution::Aging, Evolution::Slip] {
        let rock = law(1.0, 0.01, 0.015, 10.0).with_evolution(evolution)?;
        let soft = Slider::new(0.5 * rock.critical_stiffness(), 2.0)?;
        assert_refused(soft.simulate(&rock, 1e4), "runs away");
        assert_refused(soft.simulate(&rock, 1e4), "inertia");
        assert_refused(soft.with_step_limit(3).simulate(&rock, 1e4), "3 steps");
    }
    assert_refused(Slider::new(0.0, 1.0), "stiffness is 0.0");
    Ok(())
}
