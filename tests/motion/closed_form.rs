//! The spring-block against constant friction.

use std::f64::consts::PI;

use friction_models::prelude::*;
use friction_models::{EventKind, Run};
use proptest::prelude::*;
use serde_json::Value;

use crate::common::*;

/// The block of a reference case, with its weight as the normal load.
pub fn block_of(case: &Value, speed: f64) -> SpringBlock<f64> {
    let get = |key: &str| number(&case[key]);
    let block = SpringBlock::new(get("mass"), get("stiffness"), speed)
        .and_then(|block| block.with_damping(get("damping")));
    block.and_then(|block| block.with_normal_load(get("mass") * GRAVITY)).unwrap()
}

pub fn assert_cycle_of(case: &Value, law: &dyn DryLaw<f64>, tolerance: f64) -> Outcome {
    for direction in [1.0, -1.0] {
        let first = number(&case["first_breakaway"]);
        let run =
            block_of(case, direction * number(&case["speed"])).simulate(law, 5.0 * first + 3.0)?;
        assert_relative(run.events()[0].time, first, tolerance);
        assert_eq!(run.cycle().is_some(), case["stick_slip"], "{case}");
        let Some(cycle) = run.cycle() else { continue };
        let found = [
            cycle.period,
            cycle.stick_time,
            cycle.slip_time,
            direction * cycle.jump,
            direction * cycle.peak_velocity,
        ];
        for (found, key) in
            found.into_iter().zip(["period", "stick_time", "slip_time", "jump", "peak_velocity"])
        {
            assert_relative(found, number(&case[key]), tolerance);
        }
        assert_relative(
            direction * cycle.breakaway_force,
            number(&case["mu_static"]) * number(&case["mass"]) * GRAVITY,
            tolerance,
        );
        assert_relative(
            cycle.stick_fraction / cycle.frequency,
            number(&case["stick_time"]),
            tolerance,
        );
    }
    Ok(())
}

#[test]
fn cycles_match_the_reference_to_1e_11() -> Outcome {
    for case in
        reference("spring_block.json").iter().filter(|case| case["stribeck_velocity"].is_null())
    {
        assert_cycle_of(
            case,
            &StaticKinetic::new(number(&case["mu_static"]), number(&case["mu_kinetic"]))?,
            1e-11,
        )?;
    }
    Ok(())
}

/// Hides that a law's limits are constant, so that it is integrated.
pub struct Opaque<L>(pub L);

impl<L> Model<f64> for Opaque<L> {}
impl<L: DryLaw<f64>> DryLaw<f64> for Opaque<L> {
    fn limits(&self, heading: &f64, speed: f64, load: f64) -> f64 {
        self.0.limits(heading, speed, load)
    }
    fn breakaway_limits(&self, heading: &f64, load: f64) -> f64 {
        self.0.breakaway_limits(heading, load)
    }
    fn add_damping(&self, heading: &f64, out: &mut [f64]) {
        self.0.add_damping(heading, out);
    }
}

pub fn assert_energy_closes<V: friction_models::Coords<f64>>(run: &Run<f64, V>, tolerance: f64) {
    let energy = run.energy();
    assert_within(
        energy.imbalance(),
        0.0,
        tolerance
            * (norm(&[energy.drive_work, energy.stored, energy.kinetic, energy.dissipated]) + 1e-3),
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_closed_form_and_the_integrator_agree(
        damping in prop_oneof![Just(0.0), Just(4.0), 0.0..12.0],
        viscous in prop_oneof![Just(0.0), 0.0..1.0],
        (position, velocity) in (signed(-1.0, 0.7), signed(-1.0, 0.7)),
        speeds in proptest::array::uniform3(signed(-1.0, 0.3)),
    ) {
        let law = Asymmetric::new(StaticKinetic::new(1.0, 0.6)?.plus(Viscous::new(viscous)?), StaticKinetic::new(1.4, 0.4)?);
        let block = SpringBlock::new(2.0, 2.0, 0.0)?.with_damping(damping)?.with_initial_position(position)?.with_initial_velocity(velocity)?;
        let drive = Drive::piecewise([0.0, 11.0, 17.0].into_iter().zip(speeds))?;
        let (exact, stepped) = (block.simulate_with(&law, &drive, 30.0)?, block.with_tolerance(1e-11)?.simulate_with(&Opaque(law), &drive, 30.0)?);
        for (exact, stepped) in exact.samples(47).zip(stepped.samples(47)) {
            let [exact, stepped] = [exact, stepped].map(|at| [at.position, at.velocity, at.drive_position, at.spring_force]);
            assert_all_within(&stepped, &exact, 1e-7);
        }
        assert_energy_closes(&exact, 1e-12);
        assert_energy_closes(&stepped, 1e-8);
        assert_within(stepped.energy().dissipated, exact.energy().dissipated, 1e-7 * (1.0 + exact.energy().dissipated));
    }
}

#[test]
fn a_free_swing_loses_a_fixed_amplitude_and_stops() -> Outcome {
    let law = StaticKinetic::new(1.5, 1.0)?;
    let block = SpringBlock::new(1.0, 4.0, 0.0)?.with_initial_position(2.3)?;
    for run in [block.simulate(&law, 1e9)?, block.simulate(&Opaque(law), 1e9)?] {
        let kinds: Vec<EventKind> = run.events().iter().map(|event| event.kind).collect();
        assert_eq!(
            kinds,
            [
                EventKind::Breakaway,
                EventKind::Reversal,
                EventKind::Reversal,
                EventKind::Reversal,
                EventKind::Stop
            ]
        );
        for (swings, (event, position)) in
            run.events().iter().zip([2.3, -1.8, 1.3, -0.8, 0.3]).enumerate()
        {
            assert_all_within(
                &[event.time, event.position],
                &[swings as f64 * PI / 2.0, position],
                1e-7,
            );
        }
        let (sliding, end) = (run.at(1.0)?, run.at(1e9)?);
        assert_eq!(
            (sliding.stuck, end.stuck, end.velocity, end.friction_force, run.cycle()),
            (false, true, 0.0, -end.spring_force, None)
        );
        assert_within(sliding.friction_force, 1.0, 1e-12);
        assert_within(run.energy().dissipated, 4.1 + 3.1 + 2.1 + 1.1, 1e-7);
    }
    Ok(())
}

#[test]
fn equal_levels_only_touch_zero() -> Outcome {
    let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(GRAVITY)?;
    for run in [
        block.simulate(&Coulomb::new(0.3)?, 1e12)?,
        block.simulate(&Opaque(Coulomb::new(0.3)?), 10.0)?,
    ] {
        assert_eq!((run.events().len(), run.cycle()), (1, None));
        assert_within(run.at(0.2943 + 3.0 * PI / 1000_f64.sqrt())?.velocity, 0.02, 1e-9);
    }
    Ok(())
}

#[test]
fn a_cycle_that_has_ceased_is_not_the_runs_cycle() -> Outcome {
    let drive = Drive::piecewise([(1.0, 0.01), (6.0, 0.0)])?;
    let run = SpringBlock::new(1.0, 1000.0, 0.0)?.with_normal_load(GRAVITY)?.simulate_with(
        &StaticKinetic::new(0.5, 0.3)?,
        &drive,
        10.0,
    )?;
    assert_eq!((run.cycle(), run.cycles().count()), (None, 8));
    assert_within(run.cycles().next().unwrap().start, 1.4905, 1e-14);
    Ok(())
}

#[test]
fn f32_finds_the_same_cycle() -> Outcome {
    let block = SpringBlock::new(1.0_f32, 1000.0, 0.01)?.with_normal_load(9.81)?;
    assert_relative(
        block.simulate(&StaticKinetic::new(0.5, 0.3)?, 10.0)?.cycle().unwrap().period.into(),
        0.501_852_643_7,
        1e-5,
    );
    let slow = SpringBlock::new(1.0_f32, 1000.0, 0.005)?.with_normal_load(9.81)?;
    assert_relative(
        slow.simulate(&Stribeck::new(0.5, 0.3, 0.01)?, 5.0)?.cycle().unwrap().period.into(),
        0.945_428_632_4,
        1e-3,
    );
    Ok(())
}

#[test]
fn limits_and_bad_input_are_refused() -> Outcome {
    let (block, law) = (
        SpringBlock::new(1.0, 1000.0, 0.01)?.with_normal_load(GRAVITY)?,
        StaticKinetic::new(0.5, 0.3)?,
    );
    assert_refused(block.simulate(&law, 1e300), "more than 2000000 events");
    assert_eq!(block.with_event_limit(38).simulate(&law, 10.0)?.events().len(), 38);
    assert_refused(block.with_event_limit(37).simulate(&law, 10.0), "more than 37 events");
    assert_refused(block.with_event_limit(5).simulate(&Opaque(law), 10.0), "more than 5 events");
    assert!(block.simulate(&law, 2.6e5)?.events().len() > 1_000_000);
    assert_refused(block.simulate(&law, -1.0), "duration is -1.0");
    assert_refused(block.simulate(&law, f64::INFINITY), "duration is inf");
    assert_refused(block.simulate(&law, 1.0)?.at(1.5), "time is 1.5");
    assert_refused(SpringBlock::new(-1.0, 1.0, 1.0), "mass is -1.0");
    assert_refused(SpringBlock::new(1.0, 0.0, 1.0), "stiffness is 0.0");
    assert_refused(SpringBlock::new(1.0, 1.0, f64::NAN), "drive velocity is NaN");
    assert_refused(block.with_damping(-2.0), "damping is -2.0");
    assert_refused(block.with_tolerance(1e-30), "tolerance is 1e-30");
    assert_refused(Drive::piecewise([(0.0, 1.0), (2.0, 1.0), (1.0, 0.0)]), "drive times[2] is 1.0");
    assert_refused(Drive::<f64>::piecewise([]), "empty");
    for run in [block.simulate(&law, 0.0)?, block.simulate(&Opaque(law), 0.0)?] {
        assert_eq!(
            (run.at(0.0)?.position, run.samples(0).len(), run.energy().drive_work),
            (0.0, 1, 0.0)
        );
    }
    Ok(())
}

/// A damper this strong hides the mass, and the block moves too little to relax the spring. So the
/// spring's force less friction grows at `k·V`, from 2 at breakaway at 0.5 s. The velocity is that
/// force over the damping.
#[test]
fn a_block_creeps_through_a_very_strong_damper() -> Outcome {
    let (floor, pull) = (StaticKinetic::new(5.0, 3.0)?, 1000.0 * 0.01);
    let [first, last]: [f64; 2] = [2.0, 2.0 + pull * 9.5];
    for damping in [1e10, 1e12, 1e16, 1e100] {
        let block = SpringBlock::new(1.0, 1000.0, 0.01)?.with_damping(damping)?;
        let run = block.simulate(&floor, 10.0)?;
        let (end, energy) = (run.at(10.0)?, run.energy());
        // The spring relaxes by k·t/c, which is at most 1e-6.
        let distance = (last.powi(2) - first.powi(2)) / (2.0 * pull * damping);
        assert_relative(end.position, distance, 1e-6);
        assert_relative(end.velocity, last / damping, 1e-6);
        assert_relative(end.spring_force, 100.0, 1e-6);
        assert_relative(energy.drive_work, 5.0, 1e-6);
        let heat = 3.0 * distance + (last.powi(3) - first.powi(3)) / (3.0 * pull * damping);
        assert_within(energy.dissipated, heat, 1e-6 * heat + 1e-14);
    }
    Ok(())
}
