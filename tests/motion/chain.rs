//! The Burridge-Knopoff chain.

use std::f64::consts::{PI, TAU};

use approx::assert_relative_eq;
use friction_models::prelude::*;
use friction_models::{ChainRun, Error, EventKind, Result, SlipEvent};
use num_dual::Dual64;
use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::common::floors::for_all;

fn events(run: &mut ChainRun<impl DryLaw<f64>, f64>, until: f64) -> Result<Vec<SlipEvent<f64>>> {
    run.events_until(until).collect()
}

fn rough_chain(count: usize, drive_velocity: f64) -> Result<Chain<f64>> {
    let mut random = StdRng::seed_from_u64(1);
    let positions: Vec<f64> = (0..count).map(|_| random.random_range(-0.05..0.05)).collect();
    Chain::new(SpringBlock::new(1.0, 1.0, drive_velocity)?, count, 4.0)?
        .with_initial_positions(positions)
}

/// Dry laws of several kinds, each with a forward breakaway level of 1.
fn laws() -> Result<Vec<Box<dyn DryLaw<f64>>>> {
    let two_levels = StaticKinetic::new(1.0, 0.6)?;
    Ok(vec![
        Box::new(two_levels),
        Box::new(Stribeck::new(1.0, 0.5, 0.1)?.with_shape(1.0)?),
        Box::new(Stribeck::new(1.0, 0.6, 1e-3)?.plus(Viscous::new(0.1)?)),
        // With so low a backward level, the block reverses without sticking.
        Box::new(Asymmetric::new(StaticKinetic::new(1.0, 0.1)?, StaticKinetic::new(0.3, 0.2)?)),
    ])
}

#[test]
fn one_block_equals_the_spring_block() -> Result<()> {
    for law in laws()? {
        for drive_velocity in [0.05, -0.02] {
            let block = SpringBlock::new(2.0, 3.0, drive_velocity)?
                .with_normal_load(1.5)?
                .with_damping(0.1)?
                .with_initial_position(0.1)?
                .with_initial_velocity(-0.3)?;
            let expected = block.with_tolerance(1e-12)?.simulate(&law, 60.0)?;
            let mut run = Chain::new(block, 1, 7.0)?.with_tolerance(1e-11)?.start(&law)?;
            let (mut catalogue, mut worst) = (Vec::new(), 0.0_f64);
            for sample in expected.samples(37) {
                catalogue.extend(events(&mut run, sample.time)?);
                worst = worst.max((run.positions().sum::<f64>() - sample.position).abs());
                worst = worst.max((run.velocities().sum::<f64>() - sample.velocity).abs());
                assert_eq!(run.velocities().all(|velocity| velocity == 0.0), sample.stuck);
            }
            let stops = expected.events().iter().filter(|event| event.kind == EventKind::Stop);
            assert!(catalogue.len() == stops.clone().count() && catalogue.len() > 1);
            for (event, stop) in catalogue.iter().zip(stops) {
                worst = worst.max((event.start + event.duration - stop.time).abs());
            }
            worst = worst.max((run.energy().dissipated - expected.energy().dissipated).abs());
            println!("one block differs by {worst:.1e}");
            assert!(worst < 1e-8);
        }
    }
    Ok(())
}

#[test]
fn equal_blocks_slip_as_one_in_the_closed_form() -> Result<()> {
    let (drop, speed) = (0.25_f64, 0.01);
    let slip_time = TAU - 2.0 * (drop / speed).atan();
    let period = 2.0 * drop / speed + slip_time;
    let chain = Chain::new(SpringBlock::new(1.0, 1.0, speed)?, 7, 2.0)?.with_tolerance(1e-9)?;
    let catalogue = events(&mut chain.start(StaticKinetic::new(1.0, 0.75)?)?, 110.0)?;
    let [event] = catalogue.as_slice() else { panic!("{catalogue:?}") };
    assert_eq!(event.blocks, 0..7);
    assert_relative_eq!(event.start, 100.0, max_relative = 1e-14);
    assert_relative_eq!(event.duration, slip_time, max_relative = 1e-8);
    assert_relative_eq!(event.moment, 7.0 * speed * period, max_relative = 1e-8);
    assert_relative_eq!(event.magnitude(), (7.0 * speed * period).log10(), max_relative = 1e-8);
    Ok(())
}

#[test]
fn with_one_level_the_velocity_only_touches_zero() -> Result<()> {
    let chain = Chain::new(SpringBlock::new(1.0, 1.0, 0.1)?, 1, 0.0)?.with_tolerance(1e-10)?;
    let mut run = chain.start(Coulomb::new(1.0)?)?;
    assert!(events(&mut run, 110.0)?.len() <= (100.0 / TAU) as usize);
    let expected = 0.1 * (100.0 - 100.0_f64.sin());
    assert_relative_eq!(run.positions().sum::<f64>(), expected, max_relative = 1e-9);
    Ok(())
}

#[test]
fn a_law_that_turns_to_nan_is_an_error() -> Result<()> {
    struct Broken;
    impl Model<f64> for Broken {}
    impl DryLaw<f64> for Broken {
        fn limits(&self, _: &f64, speed: f64, _: f64) -> f64 {
            (1.0 - 100.0 * speed).sqrt()
        }
    }
    let outcome = events(&mut rough_chain(3, 0.1)?.start(Broken)?, 100.0);
    assert!(matches!(outcome, Err(Error::ToleranceNotMet { .. })), "{outcome:?}");
    Ok(())
}

#[test]
fn without_friction_a_normal_mode_keeps_its_shape_and_frequency() -> Result<()> {
    for mode in [1.0, 7.0] {
        let wavenumber = PI * mode / 8.0;
        let shape = (0..8).map(|block| (wavenumber * (f64::from(block) + 0.5)).cos());
        let frequency = ((1.0 + 12.0 * (wavenumber / 2.0).sin().powi(2)) / 2.0).sqrt();
        let mut run = Chain::new(SpringBlock::new(2.0, 1.0, 0.0)?, 8, 3.0)?
            .with_initial_positions(shape.clone().collect::<Vec<_>>())?
            .start(Coulomb::new(0.0)?)?;
        assert_eq!(events(&mut run, 10.0)?, []);
        for (position, amplitude) in run.positions().zip(shape) {
            assert_relative_eq!(position, amplitude * (10.0 * frequency).cos(), epsilon = 1e-4);
        }
    }
    Ok(())
}

#[test]
fn a_rupture_agrees_with_many_small_steps_of_plain_bodies() -> Result<()> {
    let (chain, law) = (rough_chain(12, 0.05)?, StaticKinetic::new(1.0, 0.6)?);
    let mut bodies = Vec::new();
    for &position in chain.initial_positions().unwrap() {
        bodies.push(Body::new(1.0, 0.0)?.with_position(position)?);
    }
    let dt = 1e-4;
    for step in 0..250_000 {
        let x: [f64; 12] = std::array::from_fn(|block| bodies[block].midpoint(dt));
        let drive = 0.05 * (f64::from(step) + 0.5) * dt;
        for (i, body) in bodies.iter_mut().enumerate() {
            let bend = x[i.saturating_sub(1)] - 2.0 * x[i] + x[(i + 1).min(11)];
            body.step(&law, drive - x[i] + 4.0 * bend, dt);
        }
    }
    let mut run = chain.start(law)?;
    assert!(events(&mut run, 25.0)?.iter().any(|event| event.blocks.len() > 5));
    for (position, body) in run.positions().zip(&bodies) {
        assert_relative_eq!(position, body.position(), epsilon = 2e-4);
    }
    Ok(())
}

#[test]
fn the_energy_account_closes_with_the_tolerance() -> Result<()> {
    for law in laws()? {
        for tolerance in [1e-4, 1e-6, 1e-8] {
            let mut run = rough_chain(30, 0.01)?.with_tolerance(tolerance)?.start(&law)?;
            assert!(events(&mut run, 250.0)?.len() > 5);
            let energy = run.energy();
            let imbalance = energy.imbalance().abs() / energy.dissipated;
            println!("tolerance {tolerance:e}: imbalance {imbalance:.1e}");
            assert!(imbalance < 10.0 * tolerance);
        }
    }
    Ok(())
}

#[test]
fn the_catalogue_accounts_for_every_slip() -> Result<()> {
    let chain = rough_chain(200, -1e-7)?.with_tolerance(1e-4)?;
    let weakening = Stribeck::new(0.5, 0.0, 0.1)?.with_shape(1.0)?;
    let mut run = chain.start(StaticKinetic::new(0.5, 0.48)?.plus(weakening))?;
    let catalogue = events(&mut run, 3e7)?;
    assert!(catalogue.len() > 200 && run.velocities().all(|velocity| velocity == 0.0));
    let start: f64 = chain.initial_positions().unwrap().iter().sum();
    let moment: f64 = catalogue.iter().map(|event| event.moment).sum();
    assert_relative_eq!(moment, run.positions().sum::<f64>() - start, max_relative = 1e-12);
    assert!(catalogue.iter().all(|event| event.blocks.contains(&event.epicenter)));
    assert!(catalogue.iter().any(|event| event.blocks.len() == 1));
    assert!(catalogue.iter().any(|event| event.blocks.len() > 30));
    Ok(())
}

#[test]
fn ruptures_are_one_event_only_if_they_touch() -> Result<()> {
    let block = SpringBlock::new(1.0, 1.0, 0.0)?;
    let catalogue = |positions: &[f64]| {
        let chain = Chain::new(block, positions.len(), 0.5)?.with_initial_positions(positions)?;
        events(&mut chain.start(StaticKinetic::new(1.0, 0.8)?)?, 100.0)
    };
    let apart = catalogue(&[0.0, -0.6, 0.0, -0.7, 0.0])?;
    assert_eq!(apart.iter().map(|event| event.blocks.clone()).collect::<Vec<_>>(), [1..2, 3..4]);
    // Between stuck neighbours, a block swings for half a period of the stiffness k + 2·k_c.
    assert_relative_eq!(apart[0].moment, 0.4, max_relative = 1e-6);
    assert_relative_eq!(apart[1].duration, PI / 2.0_f64.sqrt(), max_relative = 1e-6);

    let met = catalogue(&[-1.2, -0.9, -0.9, -0.9, -1.3])?;
    assert_eq!((met.len(), met[0].blocks.clone(), met[0].start), (1, 0..5, 0.0));
    Ok(())
}

#[test]
fn waiting_takes_no_steps() -> Result<()> {
    let law = StaticKinetic::new(1.0, 0.9)?;
    let mut idle = rough_chain(1000, 1e-20)?.with_step_limit(0).start(law)?;
    assert_eq!((events(&mut idle, 1e19)?, idle.time()), (vec![], 1e19));

    // At the slower speed a whole slip is too short to change the time.
    let first_events = |speed: f64| -> Result<(Vec<SlipEvent<f64>>, u64)> {
        let mut run = rough_chain(1000, speed)?.with_step_limit(1000).start(law)?;
        let catalogue = run.events_until(1.0 / speed).take(50).collect::<Result<_>>()?;
        Ok((catalogue, run.block_steps()))
    };
    let ((slow, slow_cost), (slower, slower_cost)) = (first_events(1e-10)?, first_events(1e-20)?);
    assert!(slow.len() == 50 && slow_cost == slower_cost);
    for (slow, slower) in slow.iter().zip(&slower) {
        assert_eq!(slow.blocks, slower.blocks);
        assert_relative_eq!(slow.duration, slower.duration, max_relative = 1e-7);
        assert_relative_eq!(slow.start * 1e10, slower.start, max_relative = 1e-7);
    }
    Ok(())
}

#[test]
#[cfg(feature = "approx")]
fn events_compare_approximately() -> Result<()> {
    let first_event = |tolerance| -> Result<SlipEvent<f64>> {
        let chain = rough_chain(20, 1e-3)?.with_tolerance(tolerance)?;
        Ok(chain.start(StaticKinetic::new(1.0, 0.8)?)?.next_event(1e4)?.unwrap())
    };
    let (mut rough, fine) = (first_event(1e-6)?, first_event(1e-9)?);
    assert_relative_eq!(rough, fine, max_relative = 1e-5);
    rough.blocks.end += 1;
    approx::assert_relative_ne!(rough, fine, max_relative = 1e-5);
    Ok(())
}

#[test]
fn other_scalars_work() -> Result<()> {
    let chain = Chain::new(SpringBlock::new(1.0_f32, 1.0, 1e-6)?, 3, 0.5)?;
    let mut run = chain.start(StaticKinetic::new(1.0, 0.75)?)?;
    assert_relative_eq!(run.events_until(2e6).next().unwrap()?.moment, 1.5, max_relative = 1e-3);

    // A lone block jumps by 2·(F_s − F_k)/k.
    let block = SpringBlock::new(Dual64::from(1.0), 4.0.into(), Dual64::from(1e-9))?;
    let law = StaticKinetic::new(Dual64::from(1.0), Dual64::new(0.75, 1.0))?;
    let mut run = Chain::new(block, 1, 0.0.into())?.start(law)?;
    let event = run.events_until(1e9.into()).next().unwrap()?;
    assert_relative_eq!(event.moment.eps, -0.5, max_relative = 1e-5);
    Ok(())
}

#[test]
fn endless_sliding_ends_at_the_step_limit() -> Result<()> {
    let chain = rough_chain(5, 10.0)?.with_step_limit(2000);
    let mut run = chain.start(Coulomb::new(0.1)?.plus(Viscous::new(1.0)?))?;
    let items: Vec<_> = run.events_until(1e300).collect();
    assert!(matches!(items.last(), Some(Err(Error::TooManySteps { limit: 2000, .. }))));
    let stopped_at = run.time();
    assert_eq!(events(&mut run, stopped_at + 1.0)?, []);
    assert!(run.energy().imbalance().abs() < 1e-6 * run.energy().drive_work);
    Ok(())
}

#[test]
fn bad_input_is_named() -> Result<()> {
    let block = SpringBlock::new(1.0, 1.0, 1.0)?;
    let chain = || Chain::new(block, 2, 1.0);
    let mut run = chain()?.start(Coulomb::new(1.0)?)?;
    for (error, start) in [
        (Chain::new(block, 0, 1.0).err(), "block count is 0.0"),
        (Chain::new(block, usize::MAX, 1.0).err(), "block count is"),
        (Chain::new(block, 2, -1.0).err(), "coupling is -1.0"),
        (Chain::new(block, 2, 1e308).err(), "coupling / mass is"),
        (chain()?.with_initial_positions([0.0]).err(), "initial positions has length 1"),
        (chain()?.with_initial_positions([0.0, f64::NAN]).err(), "initial positions[1] is NaN"),
        (chain()?.with_tolerance(0.0).err(), "tolerance is 0.0"),
        (events(&mut run, -1.0).err(), "time is -1.0"),
        (events(&mut run, f64::INFINITY).err(), "time is inf"),
    ] {
        let message = error.expect(start).to_string();
        assert!(message.starts_with(start), "{message}");
    }
    Ok(())
}

fn hostile() -> impl Strategy<Value = f64> {
    let sizes = vec![0.0, -0.0, 5e-324, 1e-300, 1e-9, 1e9, 1e300, -1e300, f64::INFINITY, f64::NAN];
    prop_oneof![3 => 0.1..3.0, 1 => prop::sample::select(sizes)]
}

#[test]
fn hostile_numbers_end_in_an_error_or_a_finite_state() {
    let floors = [("event", 1.0), ("run", 23.0), ("start", 30.0)];
    for_all(3000, &floors, prop::array::uniform9(hostile()), |tally, numbers| {
        let [mass, stiffness, speed, coupling, load, damping, offset, fall, until] = numbers;
        let started = SpringBlock::new(mass, stiffness, speed)
            .and_then(|block| block.with_normal_load(load)?.with_damping(damping))
            .and_then(|block| {
                Chain::new(block, 3, coupling)?.with_initial_positions([0.0, offset, 0.0])
            })
            .and_then(|chain| chain.with_step_limit(500).start(Stribeck::new(1.0, 0.5, fall)?));
        if let Some(mut run) = tally.ok("start", started) {
            let events: Vec<_> = run.events_until(until).take(5).collect();
            tally.count("run", events.iter().all(Result::is_ok));
            tally.count("event", events.iter().any(Result::is_ok));
            for event in events.into_iter().flatten() {
                prop_assert!(
                    [event.start, event.duration, event.moment].iter().all(|x| x.is_finite())
                );
            }
            prop_assert!(run.positions().chain(run.velocities()).all(f64::is_finite));
            prop_assert!(!run.energy().imbalance().is_nan());
        }
        Ok(())
    });
}

#[test]
fn slips_that_follow_each_other_closely_are_separate_events_however_often_one_looks()
-> crate::common::Outcome {
    let chain = Chain::new(SpringBlock::new(1.0_f64, 1.0, 0.1)?, 2, 1.2)?
        .with_initial_positions([0.0, -0.2])?;
    let watched = |looks: u32| -> Result<_, friction_models::Error> {
        let (mut run, mut events) = (chain.start(StaticKinetic::new(1.0, 0.6)?)?, Vec::new());
        for time in (1..=looks).map(|look| 60.0 * f64::from(look) / f64::from(looks)) {
            for event in run.events_until(time) {
                let event = event?;
                assert!(event.start + event.duration <= time + 1e-12);
                events.push(event);
            }
            assert_eq!(run.time(), time);
            assert!(run.energy().imbalance().abs() < 1e-5, "{:?}", run.energy());
        }
        Ok((events, run.positions().collect::<Vec<_>>()))
    };
    let once = watched(1)?;
    // A plain Euler loop with steps of 2.5e-5 counts as many. The closest two are 0.005 apart.
    assert_eq!(once.0.len(), 19);
    assert_eq!(watched(1000)?, once);
    assert_eq!(watched(7919)?, once);
    Ok(())
}
