//! Friction with a fixed part and one that grows with the load.

use friction_models::fit::FrictionModel::{Asymmetric, CoulombViscous, Dahl, LuGre, Stribeck};
use friction_models::fit::Parameter::*;
use friction_models::fit::{DwellLog, Fitter, Samples, Trajectory, Warning};
use friction_models::{DryLaw, Law, StatefulLaw};

use crate::rig::Rig;
use crate::{JOINT, assert_recovers, joint, map, noise, sweep, ticks, warns};

fn loaded(rows: i32, load: impl Fn(usize) -> f64, effort: impl Fn(f64, f64) -> f64) -> Samples {
    let (velocity, mut noise) = (sweep(rows), noise(1, 0.0));
    let load: Vec<f64> = (0..velocity.len()).map(load).collect();
    let efforts = velocity.iter().zip(&load).map(|(&v, &load)| effort(v, load) + 0.002 * noise());
    Samples::new(&velocity, &efforts.collect::<Vec<_>>()).unwrap().with_load(&load).unwrap()
}

fn varied(row: usize) -> f64 {
    (row * 7 % 11) as f64
}

/// A geared servo. The fixed part and the part that grows with the load each have a Stribeck peak.
fn servo(v: f64, load: f64) -> f64 {
    joint(v) + v.signum() * load * (0.1 + 0.2 * (-(v / 0.05).powi(2)).exp())
}

#[test]
fn both_parts_of_a_stribeck_curve_become_one_law() {
    let samples = loaded(600, varied, servo);
    let fit = Fitter::automatic().fit(&samples).unwrap();
    assert_eq!(fit.model, Stribeck);
    assert_recovers(&fit, &JOINT, 0.005);
    assert_recovers(&fit, &[(KineticPerLoad, 0.1), (BreakawayPerLoad, 0.3)], 0.005);
    assert!(fit.score.rmse < 0.0022 && !warns!(fit, Warning::OneLoad { .. }));
    let law = fit.loaded_law().unwrap();
    for (velocity, load) in [(0.03, 0.0), (-0.03, 20.0), (0.8, 4.0)] {
        assert!((law.force_under(velocity, load) + servo(velocity, load)).abs() < 0.005);
    }
    assert!((law.breakaway_limits(&1.0, 10.0) - 4.5).abs() < 0.005);
    assert!(fit.law().unwrap_err().to_string().contains("loaded_law"));
    let unloaded = Samples::new(samples.velocity(), samples.effort()).unwrap();
    assert!(fit.predict(&unloaded).unwrap_err().to_string().contains("a load at each row"));
}

#[test]
fn a_level_that_is_all_load_still_shows_its_peak_and_directions_may_differ() {
    let pure = loaded(600, varied, |v, load| servo(v, load) - joint(v) + 0.4 * v);
    let fit = Fitter::automatic().fit(&pure).unwrap();
    assert_recovers(&fit, &[(KineticPerLoad, 0.1), (BreakawayPerLoad, 0.3)], 0.005);
    let lopsided = loaded(200, varied, |v, load| v.signum() * (1.0 + 0.3 * load) + 0.2 + v);
    let fit = Fitter::automatic().fit(&lopsided).unwrap();
    assert_eq!(fit.model, Asymmetric);
    assert_recovers(
        &fit,
        &[(KineticPositive, 1.2), (KineticNegative, 0.8), (KineticPerLoad, 0.3)],
        0.005,
    );
}

#[test]
fn one_load_throughout_is_not_identifiable() {
    let effort = |v: f64, _| 2.5 * v.signum() + v;
    for model in [CoulombViscous, Stribeck] {
        for load in [5.0, 0.0] {
            let fit = Fitter::new(model).fit(&loaded(200, |_| load, effort)).unwrap();
            assert!(
                warns!(fit, Warning::NotIdentifiable { parameter: KineticPerLoad, .. }),
                "{fit}"
            );
            assert!(warns!(fit, Warning::OneLoad { load: found, .. } if *found == load));
            assert!((fit.loaded_law().unwrap().force_under(0.5, load) + 3.0).abs() < 0.005);
        }
    }
    // A load that varies by 2 %, as from a sensor's noise, still counts as one load.
    let fit =
        Fitter::automatic().fit(&loaded(200, |row| 5.0 + 0.01 * varied(row), effort)).unwrap();
    assert!(warns!(fit, Warning::OneLoad { .. }) && fit.to_string().contains("not identifiable"));
}

#[test]
fn bristles_take_a_load_that_changes() {
    let (time, load) = (ticks(3000, 0.002), |t: f64| 3.0 + 2.0 * (1.1 * t).sin());
    for model in [Dahl, LuGre] {
        let (rig, mut noise) = (Rig::random(model, 1), noise(1, 0.0));
        let effort =
            map(&rig.friction_under(&time, |t| 1.0 + 0.4 * load(t)), |e| e + 0.002 * noise());
        let position = map(&time, |t| rig.motion(t, 0));
        let samples =
            Trajectory::from_positions(&time, &position, &effort).unwrap().samples().unwrap();
        let fit = Fitter::new(model).fit(&samples.with_load(&map(&time, load)).unwrap()).unwrap();
        let per_load = rig.truth().into_iter().filter_map(|(parameter, value)| match parameter {
            Kinetic => Some((KineticPerLoad, 0.4 * value)),
            Breakaway => Some((BreakawayPerLoad, 0.4 * value)),
            Stiffness => Some((StiffnessPerLoad, 0.4 * value)),
            BristleDamping => Some((BristleDampingPerLoad, 0.4 * value)),
            _ => None,
        });
        assert_recovers(&fit, &[rig.truth(), per_load.collect()].concat(), 0.02);
        assert!(fit.score.rmse < 0.0025, "{fit}");
        let (law, [(_, kinetic), (_, viscous)]) =
            (fit.stateful_law_at(5.0).unwrap(), [0, 1].map(|k| rig.truth()[k].clone()));
        assert!((law.step(&mut 0.0, 0.2, 10.0) + 3.0 * kinetic + 0.2 * viscous).abs() < 0.005);
        assert!(fit.stateful_law().unwrap_err().to_string().contains("stateful_law_at"));
    }
}

#[test]
fn dwells_keep_their_mean_load() {
    let dwells = [(1.0, 0.0), (2.0, 0.0), (1.0, 4.0), (3.0, 2.0), (-1.0, 6.0)];
    let (velocity, load): (Vec<f64>, Vec<f64>) =
        dwells.iter().flat_map(|&dwell| [dwell; 30]).unzip();
    let effort: Vec<f64> =
        velocity.iter().zip(&load).map(|(v, n)| v.signum() * (1.0 + 0.3 * n) + 0.5 * v).collect();
    let log = DwellLog::new(&velocity, &effort).unwrap().with_command(&velocity).unwrap();
    let fit = Fitter::new(CoulombViscous).fit(&log.with_load(&load).unwrap().samples().unwrap());
    assert_recovers(&fit.unwrap(), &[(Kinetic, 1.0), (KineticPerLoad, 0.3), (Viscous, 0.5)], 1e-10);
    assert!(log.with_load(&velocity).unwrap_err().to_string().contains("load[120] is -1.0"));
}
