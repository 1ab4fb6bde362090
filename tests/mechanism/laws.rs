//! Every kind of law in a mechanism.

use friction_models::config::AnyLaw;
use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use friction_models::{Drake, Error, Simscape};

use crate::common::*;

fn pulled<'a>(contact: Contact<'a, f64>) -> Result<Mechanism<'a, f64>, Error> {
    Mechanism::new(1.0, 0.0)?
        .with_force(|now| 10.0 * (0.05 * now.time - now.position) - 0.2 * now.velocity)
        .with_contact(contact)
}

#[test]
fn each_law_moves_a_block_as_in_the_spring_block() -> Outcome {
    let curve = Stribeck::new(1.5, 1.0, 1e-3)?;
    let bristles = LuGre::new(curve, 1e5)?.with_bristle_damping(316.0)?;
    let laws: [AnyLaw<f64>; 10] = [
        curve.into(),
        AnyLaw::from(curve).with_parameter("smooth", friction_models::config::Value::Flag(true))?,
        Drake::new(1.5, 1.0, 1e-7)?.into(),
        Simscape::new(1.5, 1.0, 1e-4)?.into(),
        bristles.into(),
        Dahl::new(1.0, 1e3)?.into(),
        ElastoPlastic::new(bristles, 7e-6)?.into(),
        MaxwellSlip::new(curve, [400.0, 100.0], [0.4, 0.6], 100.0)?.into(),
        ElasticCoulomb::new(1.0, 1e3)?.into(),
        ElasticCoulomb::new(1.0, 1e3)?.with_damping(3.0)?.into(),
    ];
    let block = SpringBlock::new(1.0, 10.0, 0.05)?.with_damping(0.2)?.with_tolerance(1e-11)?;
    for law in laws {
        let expected = match (law.dry(), law.smooth()) {
            (Ok(law), _) => block.simulate(law, 10.0)?,
            (_, Ok(law)) => block.simulate_smooth(law, 10.0)?,
            _ => block.simulate_stateful(law.stateful()?, 10.0)?,
        };
        let contact = Contact::any(&law, [1.0])?;
        // The same scene seen from the drive: a belt runs under a block that is tied to a wall.
        let belt = Mechanism::new(1.0_f64, -0.05)?
            .with_force(|now| -10.0 * now.position - 0.2 * (now.velocity + 0.05))
            .with_contact(contact.clone().with_surface_velocity([-0.05])?)?;
        for (mechanism, speed) in [(pulled(contact)?, 0.0), (belt, 0.05)] {
            let run = mechanism.with_step_limit(30_000).simulate(10.0)?;
            for (found, expected) in run.samples(23)?.iter().zip(expected.samples(23)) {
                let miss = found.position + speed * found.time - expected.position;
                assert!(miss.abs() < 1e-6, "{law:?} misses by {miss:e} at {}", found.time);
            }
            assert!(run.energy()?.imbalance().abs() < 1e-6, "{law:?}: {:?}", run.energy());
        }
    }
    Ok(())
}

#[test]
fn rate_and_state_slides_as_in_the_spring_block() -> Outcome {
    let rock = RateState::new(RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1e-2,
        direct_effect: 0.01,
        evolution_effect: 0.015,
        slip_distance: 1e-3,
    })?;
    let expected = SpringBlock::new(1.0, 3.0, 0.012)?.simulate_stateful(&rock, 30.0)?;
    let run = Mechanism::new(1.0_f64, 1e-2)?
        .with_initial_position(-0.2)?
        .with_force(|now| 3.0 * (0.012 * now.time - now.position))
        .with_contact(Contact::stateful(rock, [1.0])?)?
        .simulate(30.0)?;
    assert_within(run.at(30.0)?.position, expected.at(30.0)?.position, 1e-6);
    Ok(())
}

#[test]
fn bristles_forget_in_the_air() -> Outcome {
    let contact =
        Contact::stateful(Dahl::new(1.0_f64, 1e3)?, [1.0])?.with_load_fn(|now| now.time.cos());
    let run = Mechanism::new(1.0, 3.0)?.with_contact(contact)?.simulate(5.0)?;
    assert_within(run.at(1.0)?.contacts[0].state[0], 1e-3, 1e-10);
    assert_eq!(run.at(3.0)?.contacts[0].state, [0.0]);
    assert_within(run.at(3.0)?.velocity, 2.0, 1e-8);
    assert_eq!(run.events().len(), 2);
    Ok(())
}

#[test]
fn a_spring_and_slider_follows_a_changing_load() -> Outcome {
    let (law, load) =
        (ElasticCoulomb::new(0.5, 200.0)?, |time: f64| 1.0 + 0.8 * (3.0 * time).sin());
    let force = |time: f64, position: f64| (2.0 * time).sin() - position;
    let shaken = |law| {
        let contact = Contact::stateful(law, [1.0])?.with_load_fn(move |now| load(now.time));
        Mechanism::new(1.0, 0.0)?
            .with_force(move |now| force(now.time, now.position))
            .with_contact(contact)
    };
    assert_refused(shaken(law), "in contact 0: under a changing load");
    let law = law.with_damping(0.06)?;
    let run = shaken(law)?.with_step_limit(20_000).simulate(6.0)?;
    // The law's own steps, in a leapfrog loop.
    let (mut position, mut velocity, mut spring, dt) = (0.0, 0.0, 0.0, 2e-6);
    for time in (1..=3_000_000).map(|step| f64::from(step) * dt) {
        position += dt * velocity;
        velocity +=
            dt * (force(time, position) + law.step_under(&mut spring, velocity, load(time), dt));
    }
    assert_within(run.at(6.0)?.position, position, 1e-4);
    Ok(())
}

#[test]
fn a_long_hold_on_bristles_takes_few_steps() -> Outcome {
    let bristles = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?.with_bristle_damping(316.0)?;
    let run = Mechanism::new(1.0_f64, 0.5)?
        .with_force(|now| 0.3 - now.position)
        .with_contact(Contact::stateful(bristles, [1.0])?)?
        .with_step_limit(20_000)
        .simulate(1e5)?;
    assert_within(run.at(1e5)?.position, run.at(2.0)?.position, 1e-9);
    Ok(())
}

#[test]
fn steady_sliding_that_is_unstable_does_not_last() -> Outcome {
    let law = LuGre::new(Stribeck::new(0.5, 0.3, 2e-3)?.with_shape(1.0)?, 3e4)?
        .with_bristle_damping(40.0)?;
    let run = Mechanism::new(1.0_f64, -1e-7)?
        .with_force(|now| -10.0 * now.position)
        .with_contact(
            Contact::stateful(law, [1.0])?.with_load(10.0)?.with_surface_velocity([-1e-7])?,
        )?
        .simulate(5.1e6)?;
    let (lowest, highest) = run.range(5e6, 5.1e6)?;
    assert!(highest - lowest > 0.3, "{lowest} to {highest}");
    Ok(())
}

#[test]
fn steep_curves_under_a_slow_drive_break_away_as_in_the_spring_block() -> Outcome {
    for (damping, shape) in [(100.0, 1.0), (6.0, 0.5), (6.0, 1.0), (6.0, 2.0), (0.0, 0.3)] {
        let floor = Stribeck::new(0.5, 0.3, 1e-6)?.with_shape(shape)?;
        let block = SpringBlock::new(1.0, 1000.0, 1e-5)?.with_normal_load(9.81)?;
        let expected = block.with_damping(damping)?.simulate(&floor, 2000.0)?;
        let run = Mechanism::new(1.0_f64, 0.0)?
            .with_force(|now| 1000.0 * (1e-5 * now.time - now.position) - damping * now.velocity)
            .with_contact(Contact::dry(floor, [1.0])?.with_load(9.81)?)?
            .with_step_limit(50_000)
            .simulate(2000.0)?;
        assert_eq!(run.events().len(), expected.events().len(), "{damping}, {shape}");
        assert_relative(run.at(2000.0)?.position, expected.at(2000.0)?.position, 1e-5);
    }
    Ok(())
}
