//! Laws that are chosen at run time, in the flat form that a person writes.

use std::collections::BTreeMap;

use friction_models::config::{AnyLaw, AnyState, Value};
use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Coords, Drake, Simscape, Tabulated};

use crate::common::*;
use crate::{assert_round_trips, assert_stored, assert_unloadable};

type Planar = AnyLaw<f64, [f64; 2]>;

/// A sample of every law. With `any_tyre.toml` it sets every key, so that none can change unseen.
fn every_law() -> BTreeMap<String, AnyLaw<f64>> {
    toml::from_str(include_str!("samples/any_laws.toml")).unwrap()
}

#[test]
fn each_key_reaches_its_parameter() -> Outcome {
    let curve = Stribeck::new(0.8, 0.6, 0.01)?.with_shape(1.5)?;
    let bristles =
        LuGre::new(curve, 1e4)?.with_bristle_damping(30.0)?.with_damping_velocity(0.1)?;
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-3,
        direct_effect: 0.01,
        evolution_effect: [0.012, 0.005],
        slip_distance: [1e-3, 1e-2],
    })?;
    let table = Tabulated::new([0.0, 1.0], [0.5, 0.3])?.with_breakaway(0.6)?;
    let expected: [AnyLaw<f64>; 15] = [
        Viscous::new(2.5)?.into(),
        Coulomb::new(0.5)?.with_transition(Transition::Tanh).with_transition_velocity(1e-4)?.into(),
        StaticKinetic::new(0.5, 0.3)?.plus(Viscous::new(2.0)?).into(),
        curve.with_transition(Transition::Polynomial).with_transition_velocity(1e-4)?.into(),
        table.with_transition_velocity(1e-4)?.into(),
        Simscape::new(0.5, 0.3, 0.1)?.into(),
        Drake::new(0.5, 0.3, 1e-4)?.into(),
        BrownMcPhee::new(0.5, 0.3, 1e-3)?.into(),
        Dahl::new(0.5, 1e4)?.with_shape(2.0)?.into(),
        bristles.with_viscous(0.4)?.into(),
        Tyre::new(bristles, 0.2)?.rolling_at(3.0).into(),
        ElasticCoulomb::new(0.5, 1e4)?.with_damping(30.0)?.into(),
        ElastoPlastic::new(bristles, 3e-5)?.into(),
        MaxwellSlip::new(curve, [4e4, 1e4], [0.4, 0.6], 100.0)?.into(),
        rock.with_evolution(Evolution::Nagata { stress_weakening: 2.0 })?
            .with_regularization()
            .into(),
    ];
    let loaded = every_law();
    assert!(expected.iter().map(AnyLaw::name).eq(AnyLaw::<f64>::names()));
    for law in expected {
        assert_eq!(loaded[law.name()], law);
        assert_round_trips(&law);
    }
    assert!(loaded["smooth"].smooth().is_ok());
    assert_round_trips(&loaded);

    let tread = LuGre::new(Stribeck::rising([0.7, 0.6], [0.8, 0.7], 5.0)?, 200.0)?;
    let tyre = Tyre::new(tread, 0.2)?.with_slip_stiffness([20.0, 12.5])?.with_elastic_share(0.5)?;
    let loaded: Planar = toml::from_str(include_str!("samples/any_tyre.toml")).unwrap();
    assert_eq!(loaded, tyre.into());
    assert_round_trips(&loaded);
    Ok(())
}

#[test]
fn a_file_as_a_person_writes_it_loads_and_saves_as_written() -> Outcome {
    let text = "law = \"stribeck\"\nbreakaway = 0.7\nkinetic = [0.4, 0.2]\nstribeck_velocity = 0.03\nviscous = 2.5\n";
    let law: Planar = toml::from_str(text).unwrap();
    assert_eq!(
        law,
        Stribeck::new([0.7; 2], [0.4, 0.2], 0.03)?.plus(Viscous::new([2.5; 2])?).into()
    );
    assert_eq!(toml::to_string(&law).unwrap(), text);

    let loose =
        r#"{"Kinetic": [1, 2], "stiffness": 1000, "damping": null, "LAW": "Elastic Coulomb"}"#;
    assert_eq!(
        serde_json::from_str::<Planar>(loose).unwrap(),
        ElasticCoulomb::new([1.0, 2.0], 1e3)?.into()
    );
    assert_round_trips(&AnyLaw::from(Coulomb::new([0.1_f32, 0.7])?));
    assert_round_trips(&AnyLaw::from(Coulomb::new(nalgebra::DVector::repeat(3, 0.5))?));

    assert_unloadable::<Planar>(
        r#"{"kinetic": 1}"#,
        "\"law\" is missing; it must be one of: viscous,",
    );
    assert_unloadable::<Planar>(r#"{"law": "coulomb", "kinetic": -1}"#, "kinetic[0] is -1.0");
    assert_unloadable::<Planar>(
        r#"{"law": "coulomb", "kinetic": "0.5"}"#,
        "kinetic is \"0.5\", but",
    );
    assert_unloadable::<Planar>(
        r#"{"law": "coulomb", "kinetic": {}}"#,
        "a number, a list of numbers",
    );
    assert_unloadable::<Planar>(r#"{"friction": {"law": "coulomb"}}"#, "a law under a header");
    assert_unloadable::<AnyState<f64>>(r#"{"law": "lugr", "values": [0]}"#, "must be one of");
    Ok(())
}

fn assert_errors_name_their_keys<V: Coords<f64>>(law: &AnyLaw<f64, V>) {
    for (key, value) in law.parameters() {
        let spoilt = match value {
            Value::List(list) => Value::List(vec![f64::NAN; list.len()]),
            _ => Value::Number(f64::NAN),
        };
        let message = law.with_parameter(key, spoilt).unwrap_err().to_string();
        assert_eq!(message.split([' ', '[']).next(), Some(key), "{message}");
    }
}

#[test]
fn an_error_names_the_key_as_the_file_spells_it() {
    every_law().values().for_each(assert_errors_name_their_keys);
    let tyre: Planar = toml::from_str(include_str!("samples/any_tyre.toml")).unwrap();
    assert_errors_name_their_keys(&tyre);
}

#[test]
fn a_checkpoint_restarts_exactly() -> Outcome {
    type Checkpoint = (AnyLaw<f64>, AnyState<f64>, Body<f64>);
    let run = |(law, state, body): &mut Checkpoint, steps: std::ops::Range<u32>| {
        steps.into_iter().try_for_each(|step| {
            law.step_body(body, state, 1.2 * (0.1 * f64::from(step)).sin(), 0.01).map(drop)
        })
    };
    for law in every_law().into_values() {
        let mut original = (law.clone(), law.rest_state(), Body::new(1.0, 0.1)?);
        run(&mut original, 0..25)?;
        let mut restarted: Checkpoint =
            serde_json::from_str(&serde_json::to_string(&original).unwrap()).unwrap();
        assert_round_trips(&original.1);
        run(&mut original, 25..50)?;
        run(&mut restarted, 25..50)?;
        assert_eq!(restarted, original);
    }
    let state: AnyState<f64, [f64; 2]> =
        toml::from_str("law = 'lugre'\nvalues = [1e-5, -2e-6]").unwrap();
    assert_eq!((state.law(), state.values()), ("lugre", &[1e-5, -2e-6][..]));
    assert_stored("any_state", state);

    let (law, mut short) = (
        &every_law()["maxwell_slip"],
        toml::from_str("law = 'maxwell_slip'\nvalues = [0.0]").unwrap(),
    );
    assert_refused(
        law.step_body(&mut Body::new(1.0, 0.0)?, &mut short, 1.0, 0.01),
        "state has length 1",
    );
    Ok(())
}
