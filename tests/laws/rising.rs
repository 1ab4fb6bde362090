//! A Stribeck curve that rises, wherever a falling one works.

use friction_models::config::{AnyLaw, Value};
use friction_models::law::{Check, DryBatch};
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};

use crate::common::*;

fn bearing() -> Stribeck<f64> {
    Stribeck::rising(0.03, 0.07, 0.05).and_then(|curve| curve.with_shape(1.0)).unwrap()
}

fn level(speed: f64) -> f64 {
    0.07 - 0.04 * (-speed / 0.05).exp()
}

#[test]
fn it_holds_to_its_level_at_rest_and_then_slides_where_the_curve_meets_the_push() -> Outcome {
    let speed = 0.05 * 2_f64.ln();
    // At the longer step, a level taken from the start of the step would make the speed swing.
    for dt in [0.1, 100.0] {
        let mut body = Body::new(1.0, 0.0)?;
        assert_eq!(body.step(&bearing(), 0.0299, dt), -0.0299);
        let (mut smooth, mut batched) = (body, [0.0]);
        for _ in 0..1000 {
            body.step(&bearing(), 0.05, dt);
            smooth.step_smooth(&bearing(), 0.05, dt);
            bearing().resolve_batch([&mut batched], [&[0.05]], &[1.0], &[1.0], dt, [&mut [0.0]])?;
        }
        assert_all_within(&[body.velocity(), smooth.velocity(), batched[0]], &[speed; 3], 1e-9);
    }
    Ok(())
}

#[test]
fn bristles_reach_the_level_at_speed_and_keep_it_at_rest() -> Outcome {
    fn check(law: impl StatefulLaw<f64> + Send + Sync + Clone) -> Outcome {
        assert_eq!(Check::new().stateful(&law), Ok(()));
        let mut state = law.rest_state();
        for speed in [0.01, 3.0] {
            assert_within(law.step(&mut state, speed, 1e3), -level(speed), 1e-12);
        }
        assert_within(law.step(&mut state, 0.0, 1.0), -0.07, 1e-12);
        let run = SpringBlock::new(1.0, 1.0, 0.05)?.simulate_stateful(&law, 200.0)?;
        assert_within(run.at(200.0)?.spring_force, level(0.05), 1e-8);
        Ok(())
    }
    let bristles = LuGre::new(bearing(), 100.0)?;
    check(bristles)?;
    check(ElastoPlastic::new(bristles, 2e-4)?)?;
    check(MaxwellSlip::new(bearing(), [60.0, 40.0], [0.3, 0.7], 1.0)?)?;
    check(Tyre::new(bristles, 0.2)?.with_elastic_share(0.5)?.rolling_at(0.0))?;
    assert_refused(ElastoPlastic::new(bristles, 4e-4), "the level at rest / stiffness");
    // The deflection can be 7/3 of the steady one, so damping can give out energy.
    let damped = bristles.with_bristle_damping(3.0)?;
    assert!(!damped.with_viscous(3.9)?.is_provably_passive(1.0));
    assert!(damped.with_viscous(4.1)?.is_provably_passive(1.0));
    Ok(())
}

#[test]
fn simulations_find_steady_sliding() -> Outcome {
    let block = SpringBlock::new(1.0, 1.0, 0.05)?;
    assert!(block.stability(&bearing())?.is_stable);
    let run = block.simulate(&bearing(), 200.0)?;
    assert_within(run.events()[0].time, 0.6, 1e-9);
    assert_within(run.at(200.0)?.spring_force, level(0.05), 1e-9);
    let belt = Contact::dry(bearing(), [1.0])?.with_surface_velocity([0.05])?;
    let held = Mechanism::new(1.0, 0.0)?.with_force(|now| -now.position).with_contact(belt)?;
    assert_within(held.simulate(200.0)?.at(200.0)?.position, level(0.05), 1e-9);
    Ok(())
}

#[test]
fn the_order_of_the_levels_is_checked_both_ways() -> Outcome {
    assert_eq!(Check::new().dry(&bearing()), Ok(()));
    assert_refused(Stribeck::new(0.03, 0.07, 0.05), "at most the breakaway level");
    assert_refused(Stribeck::rising([0.03, 0.08], [0.07; 2], 0.05), "the level at rest[1] is 0.08");
    for at_rest in [0.0, 1e-20] {
        assert_refused(
            Stribeck::rising(at_rest, 0.07, 0.05),
            "positive where the level at speed is",
        );
    }
    assert_refused(Stribeck::rising(0.03, f64::NAN, 0.05), "the level at speed");
    assert_eq!(
        Stribeck::rising([0.0, 0.5], [0.0, 0.5], 1.0)?,
        Stribeck::new([0.0, 0.5], [0.0, 0.5], 1.0)?
    );

    let faster = AnyLaw::<f64>::from(bearing()).with_parameter("kinetic", 0.09)?;
    assert_within(faster.dry()?.sliding_force(9.0, 1.0), -0.09, 1e-15);
    assert_refused(
        faster.with_parameter("rising", Value::Flag(false)),
        "at most the breakaway level",
    );
    Ok(())
}
