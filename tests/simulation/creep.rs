//! Laws with memory, where they hold by creeping far more slowly than the drive moves.

use friction_models::prelude::*;
use friction_models::{Error, EventKind, Real, Run};

use crate::common::*;

pub fn classic<T: Real>() -> Result<LuGre<T>, Error> {
    let lift = nalgebra::convert::<f64, T>;
    LuGre::new(Stribeck::new(lift(1.5), lift(1.0), lift(1e-3))?, lift(1e5))?
        .with_bristle_damping(lift(1e5_f64.sqrt()))?
        .with_viscous(lift(0.4))
}

pub fn kinds<T: Real>(run: &Run<T>) -> Vec<EventKind> {
    run.events().iter().map(|event| event.kind).collect()
}

#[test]
fn a_slow_f32_run_lets_go_at_breakaway() -> Outcome {
    let run = SpringBlock::new(1.0_f32, 2.0, 1e-3)?.simulate_stateful(&classic()?, 2500.0)?;
    let peak = run.samples(50_000).fold(0.0_f32, |peak, at| peak.max(-at.friction_force));
    assert_within(peak.into(), 1.499, 2e-3);
    // SciPy's Radau gives a period of 411.215, at a tolerance of 1e-9.
    assert_within(run.cycle().expect("a cycle").period.into(), 411.0, 1.0);
    Ok(())
}

#[test]
fn stiff_bristles_let_go_at_breakaway() -> Outcome {
    for (stiffness, tolerance) in [(1e7, 1e-6), (1e10, 1e-9), (1e10, 1e-4), (1e13, 1e-2)] {
        let bristles = LuGre::new(Stribeck::new(0.5, 0.3, 0.01)?, stiffness)?
            .with_bristle_damping(2.0 * f64::sqrt(stiffness / 10.0))?;
        let elastic = ElastoPlastic::new(bristles, 0.2 / stiffness)?;
        let block =
            SpringBlock::new(1.0, 10.0, 1e-3)?.with_normal_load(10.0)?.with_tolerance(tolerance)?;
        for law in [&bristles as &dyn StatefulLaw<f64, State = f64>, &elastic] {
            let run = block.simulate_stateful(law, 1500.0)?;
            assert_relative(run.events()[0].spring_force, 5.0, 2e-3);
            assert!(run.samples(3000).all(|at| at.spring_force < 5.01));
        }
    }
    Ok(())
}

#[test]
fn bristles_that_spring_back_faster_than_the_drive_do_not_slip() -> Outcome {
    let run = SpringBlock::new(1.0_f64, 2.0, 1e-5)?.simulate_stateful(&classic()?, 2e5)?;
    assert_eq!(kinds(&run), [EventKind::Breakaway, EventKind::Stop].repeat(4));
    // A force drop of 0.5 on a spring of 2 gives a jump of 0.25·(1 + exp(−π·ζ/√(1 − ζ²))). The
    // damping ratio ζ is 0.1·√2, so the exponent is −π/7.
    let jump = 0.25 * (1.0 + (-std::f64::consts::PI / 7.0).exp());
    assert_relative(run.cycle().expect("a cycle").period, jump / 1e-5, 5e-3);
    Ok(())
}

/// At these speeds the bristles creep more slowly than the velocity noise from rounding the forces.
#[test]
fn f32_bristles_do_not_jitter_under_a_very_slow_drive() -> Outcome {
    for (speed, stiffness) in [(1e-5_f32, 1e5_f32), (1e-6, 1e7), (1e-7, 1e7)] {
        let law = LuGre::new(Stribeck::new(0.5, 0.3, 1e-2)?.with_shape(1.0)?, stiffness)?
            .with_bristle_damping(2.0 * (stiffness / 10.0).sqrt())?;
        for speed in (0..10_u8).map(|index| speed * (1.0 + 1e-3 * f32::from(index))) {
            let block = SpringBlock::new(1.0, 10.0, speed)?.with_normal_load(10.0)?;
            let run = block.with_step_limit(10_000).simulate_stateful(&law, 1.5 / speed)?;
            // Slips from 5 to about 1 start after a travel of 0.5, 0.9 and 1.3.
            let slips = run.events().windows(2).filter(|pair| pair[1].spring_force < 2.0);
            let travels: Vec<f32> = slips.map(|pair| pair[0].time * speed).collect();
            assert_eq!(travels.len(), 3);
            for (travel, expected) in travels.into_iter().zip([0.5, 0.9, 1.3]) {
                assert_relative(travel.into(), expected, 1e-3);
            }
        }
    }
    Ok(())
}

#[test]
fn nagatas_law_slides_steadily_in_f32() -> Outcome {
    let law = RateState::new(RateStateParameters {
        reference_friction: 0.6_f32,
        reference_velocity: 1e-6,
        direct_effect: 0.007,
        evolution_effect: 0.006,
        slip_distance: 5e-6,
    })?
    .with_evolution(Evolution::Nagata { stress_weakening: 2.0 })?;
    let block = SpringBlock::new(90.0, 1.2e6, 1.1e-6)?.with_normal_load(3000.0)?;
    let end = block.with_step_limit(2000).simulate_stateful(&law, 100.0)?.at(100.0)?;
    assert_within(end.friction_force.into(), -3000.0 * (0.6 + 0.001 * 1.1_f64.ln()), 5e-3);
    Ok(())
}

#[test]
fn with_no_drive_bristles_stick_and_stop_as_a_dry_law_does() -> Outcome {
    let block = SpringBlock::new(1.0_f64, 2.0, 0.0)?;
    let resting = block.simulate_stateful(&classic()?, 10.0)?;
    assert!(resting.events().is_empty() && resting.samples(10).all(|at| at.stuck));
    let held = block.with_initial_position(0.3)?.simulate_stateful(&classic()?, 10.0)?;
    assert!(held.events().is_empty() && held.at(10.0)?.stuck);

    let released = block.with_initial_position(4.0)?;
    let run = released.simulate_stateful(&classic()?, 20.0)?;
    let exact = released.simulate(&StaticKinetic::new(1.5, 1.0)?.plus(Viscous::new(0.4)?), 20.0)?;
    assert_eq!(kinds(&run), kinds(&exact));
    assert_eq!(kinds(&run).last(), Some(&EventKind::Stop));
    for (found, expected) in run.events().iter().zip(exact.events()) {
        assert_within(found.time, expected.time, 0.03);
    }
    assert!(run.at(20.0)?.stuck && !run.at(1.0)?.stuck);
    Ok(())
}

#[test]
fn stiff_bristles_near_their_limit_rest_through_a_long_hold() -> Outcome {
    let bristles = LuGre::new(Stribeck::new(0.6, 0.3, 1e-2)?, 1e12)?.with_bristle_damping(7e5)?;
    for tolerance in [1e-4, 1e-5, 1e-6, 1e-9] {
        let block =
            SpringBlock::new(1.0, 1.0, 0.0)?.with_tolerance(tolerance)?.with_step_limit(5000);
        // The swing about the kinetic level of 0.3 ends at −0.57.
        let run = block
            .with_initial_position(1.17)?
            .simulate_stateful(&ElastoPlastic::new(bristles, 2e-13)?, 1e3)?;
        assert_within(run.at(1e3)?.position, -0.57, 2e-3);
    }
    Ok(())
}

#[test]
fn damped_bristles_report_their_friction_in_fast_sliding() -> Outcome {
    let bristles = LuGre::new(Stribeck::new(0.6, 0.3, 1e-4)?, 1e10)?.with_bristle_damping(2e5)?;
    let block =
        SpringBlock::new(1.0, 1.0, 0.0)?.with_initial_position(-3.0)?.with_tolerance(1e-5)?;
    for at in block.simulate_stateful(&bristles, 3.0)?.samples(3000).skip(5) {
        assert_within(at.friction_force, -0.3, 2e-3);
    }
    Ok(())
}

#[test]
fn an_element_that_only_just_reaches_its_limit_slips() -> Outcome {
    // The swing would stretch the element to 1.001 of its limit, so it must slip for the excess.
    let law = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [99.0], [1.0], 1.0)?;
    let offset = -1.001 / 99.0 * 50.0;
    for tolerance in [1e-6, 1e-5, 1e-4] {
        let block = SpringBlock::new(1.0, 1.0, 0.0)?.with_tolerance(tolerance)?;
        let run = block.with_initial_position(offset)?.simulate_stateful(&law, 0.5)?;
        assert!(run.samples(2000).all(|at| at.friction_force > -1.0 - 1e-4));
    }
    Ok(())
}

#[test]
fn a_slipping_element_feels_a_narrow_peak_as_the_block_stops() -> Outcome {
    // The block decelerates at 2, so it spends an effective 5e-4·√π/2 s in the Stribeck peak. The
    // force meanwhile grows at attraction·(1 − 1/level), which is about 10·0.01.
    let law = MaxwellSlip::new(Stribeck::new(1.01, 1.0, 1e-3)?, [1e4], [1.0], 10.0)?;
    let block = SpringBlock::new(0.5, 1e-9, 0.0)?.with_initial_velocity(1.0)?;
    let force = block.simulate_stateful(&law, 0.5001)?.at(0.5)?.friction_force;
    assert_relative(-force - 1.0, 10.0 * 0.01 * 2.5e-4 * std::f64::consts::PI.sqrt(), 0.02);
    Ok(())
}

#[test]
fn an_overdamped_block_slides_until_the_hold() -> Outcome {
    // It nears the drive's speed from below, and never passes it.
    let block = SpringBlock::new(1.0, 1.0, 0.0)?.with_damping(3.0)?;
    let drive = Drive::piecewise([(0.0, 1.0), (200.0, 0.0)])?;
    let run = block.simulate_stateful_with(&Dahl::new(0.1, 1.0)?, &drive, 220.0)?;
    assert_eq!(kinds(&run), [EventKind::Breakaway, EventKind::Stop]);
    assert_within(run.events()[1].time, 200.0, 0.01);
    Ok(())
}

#[test]
fn a_slip_too_brief_for_the_clock_keeps_its_peak() -> Outcome {
    // The slip takes 0.1 s, and by then the clock moves in steps of 0.5 s.
    let block = SpringBlock::new(1.0_f32, 1000.0, 1e-9)?.with_normal_load(10.0)?;
    let run = block.simulate(&Stribeck::new(0.5, 0.3, 1e-6)?, 1e7)?;
    let cycle = run.cycles().next().expect("a cycle");
    assert_relative(cycle.peak_velocity.into(), 2.0 / 1000_f64.sqrt(), 0.01);
    Ok(())
}
