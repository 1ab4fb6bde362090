use friction_models::friction::ElasticCoulomb;
use friction_models::law::AtLoad;
use friction_models::lugre::{RollingTyre, Tyre};
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, MaxwellState, Rotated, Simscape, Tabulated};
use nalgebra::{DMatrix, DVector, dvector, vector};
use proptest::prelude::*;

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

#[test]
fn every_law_is_stored_exactly() -> Outcome {
    let curve = Stribeck::new(1.5, 1.0, 1e-3)?
        .with_shape(1.5)?
        .with_transition_velocity(1e-5)?
        .with_transition(Transition::Polynomial);
    let lugre = LuGre::new(curve, 1e5)?
        .with_bristle_damping(316.0)?
        .with_damping_velocity(0.01)?
        .with_viscous(0.4)?;
    let skate = Coulomb::new(dvector![1.0, 0.2])?
        .with_transition_velocities(dvector![1e-6, 1e-4])?
        .with_transition(Transition::Tanh);
    assert_stored(
        "rotated_coulomb",
        skate.rotated(DMatrix::from_column_slice(2, 2, &[0.6, 0.8, -0.8, 0.6]))?,
    );
    assert_stored("static_kinetic", StaticKinetic::new(vector![0.5_f32, 0.1], vector![0.3, 0.0])?);
    assert_stored(
        "asymmetric_sum",
        Asymmetric::new(curve.plus(Viscous::new(0.4)?), Coulomb::new(2.0)?),
    );
    assert_stored("simscape", Simscape::new(25.0, 20.0, 0.1)?);
    assert_stored("drake", Drake::new(0.8, 0.5, 1e-3)?);
    assert_stored("brown_mcphee", BrownMcPhee::new(0.8, 0.5, 1e-3)?);
    assert_stored(
        "tabulated",
        Tabulated::new(vec![0.0, 1.0], vec![2.0, 1.0])?
            .with_breakaway(2.5)?
            .with_transition_velocity(1e-3)?,
    );
    assert_stored("elasto_plastic", ElastoPlastic::new(lugre, 7e-6)?);
    assert_stored("dahl", Dahl::new(2.0, 1e3)?.with_shape(0.5)?);
    assert_stored("dahl_plane", Dahl::new([2.0, 1.0], 1e3)?);
    let maxwell = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [4.0, 1.0], [0.25, 0.75], 100.0)?;
    let mut state = maxwell.rest_state();
    maxwell.step(&mut state, 0.5, 1.0);
    assert_stored("maxwell_slip", maxwell);
    assert_stored("maxwell_state", state);
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: [0.015, -0.002],
        slip_distance: [5.0, 50.0],
    };
    let rock = RateState::new(parameters)?;
    assert_stored(
        "rate_state",
        rock.with_evolution(Evolution::Nagata { stress_weakening: 2.0 })?.with_regularization(),
    );
    assert_stored("rate_state_prz", rock.with_evolution(Evolution::PerrinRiceZheng)?);
    Ok(())
}

#[test]
fn laws_for_changing_loads_are_stored_and_checked() -> Outcome {
    let tyre = Tyre::new(LuGre::new(Stribeck::new([1.2, 1.1], [0.8, 0.7], 5.0)?, 200.0)?, 0.2)?;
    assert_stored("tyre", tyre);
    assert_stored("rolling_tyre", tyre.rolling_at(-3.0));
    assert_stored("parking_tyre", tyre.with_slip_stiffness([20.0, 12.5])?.with_elastic_share(0.5)?);
    assert_stored("elastic_coulomb", ElasticCoulomb::new([0.5, 0.25], 2e3)?.with_damping(4.0)?);
    assert_stored(
        "loaded_servo",
        Coulomb::new(0.6)?.at_load(1.0)?.plus(Stribeck::new(0.22, 0.05, 0.1)?),
    );

    let short = serde_json::from_str::<ElasticCoulomb<f64>>(r#"{"kinetic": 0.5, "stiffness": 9}"#);
    assert_eq!(short.unwrap(), ElasticCoulomb::new(0.5, 9.0)?);
    assert_unloadable::<ElasticCoulomb<f64>>(
        r#"{"kinetic": 1, "stiffness": 0}"#,
        "stiffness is 0.0",
    );
    assert_unloadable::<AtLoad<Coulomb<f64>, f64>>(
        r#"{"law": {"kinetic": 1}, "load": -1}"#,
        "load is -1.0",
    );
    let flat = serde_json::to_string(&tyre).unwrap().replace(r#"length":0.2"#, r#"length":0"#);
    assert_unloadable::<Tyre<f64, [f64; 2]>>(&flat, "patch length is 0.0");
    let lost = toml::to_string(&tyre.rolling_at(f64::NAN)).unwrap();
    let refusal = toml::from_str::<RollingTyre<f64, [f64; 2]>>(&lost).unwrap_err().to_string();
    assert!(refusal.contains("rolling speed is NaN"), "{refusal}");
    Ok(())
}

#[test]
fn settings_with_defaults_may_be_left_out() -> Outcome {
    let text =
        "stiffness = 1e5\ncurve = { breakaway = 1.5, kinetic = 1, stribeck_velocity = 1e-3 }";
    assert_eq!(
        toml::from_str::<LuGre<f64>>(text).unwrap(),
        LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?
    );
    Ok(())
}

#[test]
fn loading_validates() {
    type Plane = Coulomb<f64, [f64; 2]>;
    assert_unloadable::<Plane>(r#"{"kinetic": [1, -2]}"#, "kinetic[1] is -2.0");
    assert_unloadable::<Plane>(r#"{"kinetic": [1]}"#, "length 1, but must have length 2");
    assert_unloadable::<Plane>(r#"{"kinetic": [1, 2, 3, 4]}"#, "length 4, but must have length 2");
    assert_unloadable::<Plane>(r#"{"kinetic": 1}"#, "a list of numbers");
    assert_unloadable::<Plane>("{}", "missing field `kinetic`");
    assert_unloadable::<StaticKinetic<f64>>(
        r#"{"breakaway": 1, "kinetic": 2}"#,
        "at most the breakaway",
    );
    assert_unloadable::<Dahl<f64, [f64; 2]>>(
        r#"{"kinetic": [1, 1], "stiffness": 1, "shape": 2}"#,
        "shape is 2.0",
    );
    assert_unloadable::<MaxwellState<f64, 1>>(
        r#"{"deflections": [0], "modes": [2]}"#,
        "modes is 2.0",
    );
    assert_unloadable::<Rotated<Plane, f64, [f64; 2]>>(
        r#"{"law": {"kinetic": [1, 2]}, "rotation": [1, 0, 1, 1]}"#,
        "orthonormal",
    );
    type Dynamic = Rotated<Coulomb<f64, DVector<f64>>, f64, DVector<f64>>;
    assert_unloadable::<Dynamic>(
        r#"{"law": {"kinetic": [1, 2]}, "rotation": [1, 0, 1]}"#,
        "square matrix",
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_numbers_round_trip(limits in limits::<3>(-300.0, 300.0), speed in decades(-300.0, 300.0), angles in proptest::array::uniform3(-3.0..3.0)) {
        let rough = rotation(angles).map(|column| column.map(|entry| f64::from(entry as f32)));
        assert_round_trips(&Stribeck::new(limits, limits.map(|limit| limit / 3.0), speed)?.rotated(rough)?);
    }
}

#[test]
fn a_rising_curve_is_stored_in_any_format_and_a_slip_of_the_pen_is_refused() -> Outcome {
    let bearing = Stribeck::rising([0.03, 0.05], [0.07, 0.05], 0.05)?.with_shape(1.0)?;
    assert_stored("rising_stribeck", bearing);
    let bristles = LuGre::new(bearing, 100.0)?;
    assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&bristles).unwrap()), Ok(bristles));
    let swapped = r#"{"breakaway": 0.03, "kinetic": 0.07, "stribeck_velocity": 0.05}"#;
    assert_unloadable::<Stribeck<f64>>(swapped, "at most the breakaway level");
    Ok(())
}
