use friction_models::prelude::*;
use friction_models::{
    Cycle, CycleEstimate, Energy, Event, Impulse, Sample, SliderSample, Stability,
};

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

#[test]
fn settings_and_bodies_are_stored_exactly() -> Outcome {
    let block = SpringBlock::new(1.0, 1000.0, [0.01, 0.0])?
        .with_damping(6.0)?
        .with_normal_load(9.81)?
        .with_tolerance(1e-8)?;
    assert_stored(
        "spring_block",
        block
            .with_initial_position([0.1, 0.2])?
            .with_initial_velocity([0.3, 0.4])?
            .with_event_limit(10)
            .with_step_limit(20),
    );
    assert_stored(
        "slider",
        Slider::new(1e-3, 10.0)?
            .with_initial_velocity(2.0)?
            .with_tolerance(1e-8)?
            .with_step_limit(20),
    );
    let mut body = Body::new(2.0, 0.0)?.with_normal_load(8.0)?.with_surface_velocity(1.0)?;
    body.step(&Coulomb::new(0.5)?, 0.0, 0.25);
    body.set_surface_velocity(3.0);
    assert_stored("body", body);
    assert_stored(
        "contact_step",
        ContactStep {
            previous_velocity: [0.0, 1.0],
            free_velocity: [2.0, 3.0],
            inverse_mass: [[1.0, 0.5], [0.5, 2.0]],
            load: 4.0,
            dt: 0.5,
        },
    );
    assert_unloadable::<SpringBlock<f64>>(
        r#"{"mass": 0, "stiffness": 1, "drive_velocity": 1}"#,
        "mass is 0.0",
    );
    Ok(())
}

/// A result's last digits may differ between versions and platforms, so its sample is checked by
/// opening it whole, and not against a new run.
#[track_caller]
fn assert_result_stored<
    X: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
>(
    fresh: X,
    name: &str,
) {
    assert_round_trips(&fresh);
    let samples: toml::Table = toml::from_str(include_str!("samples/results.toml")).unwrap();
    let opened: X = samples[name].clone().try_into().unwrap();
    assert_eq!(toml::Value::try_from(opened).unwrap(), samples[name]);
}

#[test]
fn results_are_stored_exactly() -> Outcome {
    let (block, floor) = (SpringBlock::new(1.0, 1000.0, 0.01)?, StaticKinetic::new(5.0, 3.0)?);
    let run = block.simulate(&floor, 3.0)?;
    assert_result_stored::<Cycle<f64>>(run.cycle().unwrap(), "cycle");
    assert_result_stored::<Event<f64>>(run.events()[1], "event");
    assert_result_stored::<Sample<f64>>(run.at(0.55)?, "sample");
    assert_result_stored::<Energy<f64>>(run.energy(), "energy");
    assert_result_stored::<CycleEstimate<f64>>(block.estimate(&floor)?, "estimate");
    assert_result_stored::<Stability<f64>>(block.stability(&floor)?, "stability");
    assert_result_stored::<Impulse<f64>>(Coulomb::new(0.3)?.impulse(0.7, &1.0, 1.0)?, "impulse");
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: 0.005,
        slip_distance: 10.0,
    })?;
    assert_result_stored::<SliderSample<f64>>(
        Slider::new(1e-3, 10.0)?.simulate(&rock, 1.0)?.at(1.0)?,
        "slider_sample",
    );
    Ok(())
}

#[cfg(feature = "approx")]
#[test]
fn results_compare_approximately() -> Outcome {
    use approx::{assert_abs_diff_eq, assert_abs_diff_ne, assert_relative_eq, assert_relative_ne};
    let run = |mass: f64| {
        SpringBlock::new(mass, 1000.0, 0.01)?.simulate(&StaticKinetic::new(5.0, 3.0)?, 3.0)
    };
    let (light, heavy) = (run(1.0)?, run(1.0 + 1e-6)?);
    assert_relative_eq!(light.cycle().unwrap(), heavy.cycle().unwrap(), max_relative = 1e-5);
    assert_relative_ne!(light.cycle().unwrap(), heavy.cycle().unwrap(), max_relative = 1e-8);
    assert_abs_diff_eq!(light.events()[1], heavy.events()[1], epsilon = 1e-5);
    assert_abs_diff_ne!(light.events()[0], light.events()[1], epsilon = 1e9);
    let hit = |speed: f64| Coulomb::new(0.5)?.impulse(speed, &1.0, 1.0);
    assert_relative_eq!(hit(2.0)?, hit(2.0 + 1e-9)?, max_relative = 1e-8);
    assert_abs_diff_ne!(hit(0.5)?, hit(0.5 + 1e-9)?, epsilon = 1.0);
    Ok(())
}
