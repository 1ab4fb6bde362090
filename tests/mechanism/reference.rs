//! Values from SciPy, from closed forms and from Modelica's reference results.

use std::f64::consts::{PI, TAU};

use friction_models::EventKind;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use nalgebra::{DMatrix, DVector};
use serde_json::Value;

use crate::common::*;
use crate::{block, events};

fn matrix(value: &Value) -> DMatrix<f64> {
    let rows: Vec<Vec<f64>> = value.as_array().unwrap().iter().map(numbers).collect();
    DMatrix::from_fn(rows.len(), rows.len(), |i, j| rows[i][j])
}

#[test]
fn random_mechanisms_match_scipy() -> Outcome {
    for (index, case) in reference("mechanism.json").iter().enumerate() {
        let vector = |value: &Value| DVector::from_vec(numbers(value));
        let (stiffness, frequency) = (matrix(&case["stiffness"]), number(&case["frequency"]));
        let (damping, amplitude) = (vector(&case["damping"]), vector(&case["amplitude"]));
        let mut mechanism = Mechanism::new(matrix(&case["mass"]), vector(&case["start_velocity"]))?
            .with_initial_position(vector(&case["start_position"]))?
            .with_force(|now| {
                &amplitude * (frequency * now.time).sin()
                    - &stiffness * &now.position
                    - damping.component_mul(&now.velocity)
            });
        for given in case["contacts"].as_array().unwrap() {
            let [breakaway, kinetic, load, swing, frequency, slope, surface] = [
                "breakaway",
                "kinetic",
                "load",
                "load_swing",
                "load_frequency",
                "load_slope",
                "surface_velocity",
            ]
            .map(|key| number(&given[key]));
            let rows = [vector(&given["row"])];
            let contact = match given["stribeck_velocity"].as_f64() {
                Some(speed) => Contact::dry(Stribeck::new(breakaway, kinetic, speed)?, rows)?,
                None => Contact::dry(StaticKinetic::new(breakaway, kinetic)?, rows)?,
            };
            let contact = contact.with_load_fn(move |now| {
                load + swing * (frequency * now.time).sin() + slope * now.position[0]
            });
            mechanism = mechanism.with_contact(contact.with_surface_velocity([surface])?)?;
        }
        let run = mechanism.simulate(number(&case["time"]))?;
        let end = run.at(run.end())?;
        assert_all_within(end.position.as_slice(), &numbers(&case["position"]), 1e-6);
        assert_all_within(end.velocity.as_slice(), &numbers(&case["velocity"]), 1e-6);
        let changes = run.events().iter().filter(|event| event.time > 0.0).count();
        assert_eq!(changes as f64, number(&case["events"]), "case {index}");
    }
    Ok(())
}

#[test]
fn den_hartogs_oscillator_has_its_amplitude() -> Outcome {
    for (level, ratio, amplitude) in
        [(0.2, 0.7, 1.927774518), (0.5, 1.2, 1.657467471), (0.6, 0.5, 1.251594340)]
    {
        let period = TAU / ratio;
        let run = block(Coulomb::new(level)?)?
            .with_force(|now| (ratio * now.time).sin() - now.position)
            .simulate(150.0 * period)?;
        let (lowest, highest) = run.range(run.end() - period, run.end())?;
        assert_within((highest - lowest) / 2.0, amplitude, 1e-7);
        assert_eq!(run.repeats_after(period)?, Some(1));
        assert_eq!(run.repeats_after(period / 3.0)?, Some(3));
        assert_eq!(run.repeats_after(period * 2_f64.sqrt())?, None);
    }
    Ok(())
}

#[test]
fn a_block_with_no_spring() -> Outcome {
    let run = block(Coulomb::new(0.5)?)?.with_force(|now| now.time.sin()).simulate(20.0)?;
    assert_within(run.at(20.0)?.position, 0.05816382, 3e-8);
    assert_within(run.events()[0].time, PI / 6.0, 1e-9);
    Ok(())
}

#[test]
fn a_vibrating_load_lets_a_block_walk() -> Outcome {
    for (kinetic, position) in [(0.5, 0.04992425), (0.4, 0.14207974)] {
        let floor = Contact::dry(StaticKinetic::new(0.5, kinetic)?, [1.0])?
            .with_load_fn(|now| 1.0 + 0.5 * (TAU * now.time).cos());
        let run = Mechanism::new(1.0_f64, 0.0)?
            .with_force(|_| 0.35)
            .with_contact(floor)?
            .simulate(10.0)?;
        assert_within(run.at(10.0)?.position, position, 1e-8);
    }
    Ok(())
}

#[test]
fn a_load_that_follows_the_position() -> Outcome {
    let floor =
        Contact::dry(Coulomb::new(0.2_f64)?, [1.0])?.with_load_fn(|now| 1.0 + now.position / 2.0);
    let block =
        Mechanism::new(1.0, 0.0)?.with_initial_position(1.5)?.with_force(|now| -now.position);
    let end = block.with_contact(floor)?.simulate(30.0)?.at(30.0)?;
    assert_within(end.position, -0.11616162, 1e-8);
    assert!(end.contacts[0].stuck && end.velocity == 0.0);
    Ok(())
}

#[test]
fn a_stack_in_both_precisions() -> Outcome {
    macro_rules! stack {
        ($scalar:ty) => {{
            let (floor, lid) =
                (StaticKinetic::<$scalar>::new(0.3, 0.2)?, StaticKinetic::new(0.5, 0.4)?);
            Mechanism::<$scalar, _>::new([[2.0, 0.0], [0.0, 1.0]], [0.0, 0.0])?
                .with_force(|now| [14.0 * (2.0 * now.time).sin() - 10.0 * now.position[0], 0.0])
                .with_contact(Contact::dry(floor, [[1.0, 0.0]])?.with_load(29.43)?)?
                .with_contact(Contact::dry(lid, [[-1.0, 1.0]])?.with_load(9.81)?)?
                .simulate(10.0)?
                .at(10.0)?
                .position
                .map(f64::from)
        }};
    }
    for ([bottom, top], allowed) in [(stack!(f64), 1e-7), (stack!(f32), 2e-3)] {
        assert_all_within(&[bottom, top - bottom], &[-0.5742926, -1.0296081], allowed);
    }
    Ok(())
}

#[test]
fn a_reversal_does_not_knock_a_neighbour_loose() -> Outcome {
    let run = Mechanism::new([[1.0_f64, 0.0], [0.0, 1.0]], [0.0, 15.0])?
        .with_force(|now| [0.0, -10.0 * now.position[1]])
        .with_contact(Contact::dry(StaticKinetic::new(2.0, 1.0)?, [[1.0, 0.0]])?)?
        .with_contact(Contact::dry(StaticKinetic::new(3.0, 1.5)?, [[-1.0, 1.0]])?)?
        .simulate(2.0)?;
    assert_eq!(run.at(2.0)?.position[0], 0.0);
    assert_within(run.at(2.0)?.position[1], 0.1523004, 1e-7);
    assert!(events(&run).iter().all(|event| (event.0, event.1) == (EventKind::Reversal, 1)));
    Ok(())
}

#[test]
fn a_pid_loop_hunts() -> Outcome {
    let bristles = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?
        .with_bristle_damping(1e5_f64.sqrt())?
        .with_viscous(0.4)?;
    let servo = Mechanism::new(1.0_f64, 0.0)?
        .with_states([0.0], |now, rates| rates[0] = now.position - 1.0)?
        .with_force(|now| -3.0 * (now.position - 1.0) - 4.0 * now.states[0] - 6.0 * now.velocity)
        .with_contact(Contact::stateful(bristles, [1.0])?)?;
    let run = servo.simulate(60.0)?;
    assert_all_within(
        &[run.at(20.0)?.position, run.at(60.0)?.position],
        &[1.1104599, 1.0639056],
        2e-7,
    );
    Ok(())
}

/// The level 0.4 − 0.45·u + 0.6·u³.
struct Cubic;

impl Model<f64> for Cubic {}
impl DryLaw<f64> for Cubic {
    fn limits(&self, _: &f64, speed: f64, load: f64) -> f64 {
        load.max(0.0) * (0.4 - 0.45 * speed + 0.6 * speed.powi(3))
    }
}

#[test]
fn a_block_on_a_belt_has_its_period() -> Outcome {
    let run = Mechanism::new(1.0_f64, 0.2)?
        .with_force(|now| -now.position - 0.1 * now.velocity)
        .with_contact(Contact::dry(Cubic, [1.0])?.with_surface_velocity([0.2])?)?
        .simulate(100.0)?;
    let stops: Vec<f64> = events(&run)
        .iter()
        .filter(|event| event.0 == EventKind::Stop)
        .map(|event| event.2)
        .collect();
    assert_within(stops[5] - stops[4], 6.799421444, 1e-7);
    let energy = run.energy()?;
    assert!(energy.dissipated > 1.0 && energy.imbalance().abs() < 1e-8, "{energy:?}");
    Ok(())
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn coupled_clutches_match_modelica() -> Outcome {
    let clutch = |first: usize| {
        let row: [f64; 4] =
            std::array::from_fn(|i| f64::from(i == first + 1) - f64::from(i == first));
        Contact::dry(StaticKinetic::new(0.55, 0.5)?, [row])
    };
    let run = Mechanism::new(nalgebra::Matrix4::identity().into(), [10.0_f64, 0.0, 0.0, 0.0])?
        .with_force(|now| [10.0 * (10.0 * PI * now.time).sin(), 0.0, 0.0, 0.0])
        .with_contact(clutch(0)?.with_load_fn(|now| 20.0 * (0.4 * PI * now.time).cos()))?
        .with_contact(clutch(1)?.with_load_fn(|now| if now.time < 0.4 { 0.0 } else { 20.0 }))?
        .with_contact(clutch(2)?.with_load_fn(|now| if now.time < 0.9 { 0.0 } else { 20.0 }))?
        .with_breakpoints([0.4, 0.9])?
        .simulate(1.5)?;
    let expected = &outside("modelica_clutches.json")["expected"];
    let columns = ["J1.w", "clutch1.w_rel", "clutch2.w_rel", "clutch3.w_rel"]
        .map(|name| numbers(&expected[name]));
    let mut worst = 0.0_f64;
    for (row, time) in numbers(&expected["time"]).into_iter().enumerate() {
        let now = run.at(time)?;
        let found = [
            now.velocity[0],
            now.contacts[0].velocity[0],
            now.contacts[1].velocity[0],
            now.contacts[2].velocity[0],
        ];
        assert_all_within(&found, &columns.each_ref().map(|column| column[row]), 2e-4);
        worst = found
            .iter()
            .zip(&columns)
            .fold(worst, |worst, (found, column)| worst.max((found - column[row]).abs()));
    }
    println!("the largest difference is {worst:.1e}");
    Ok(())
}
