//! Critical speeds, stability and the hand estimates.

use friction_models::prelude::*;

use super::closed_form::{Opaque, block_of};
use crate::common::*;

#[test]
fn critical_speeds_match_the_reference_to_1e_9() -> Outcome {
    for case in reference("critical_speed.json") {
        let (law, expected) = (
            StaticKinetic::new(number(&case["mu_static"]), number(&case["mu_kinetic"]))?,
            number(&case["critical_speed"]),
        );
        assert_relative(block_of(&case, 1.0).critical_velocity(&law)?.unwrap(), expected, 1e-9);
        assert_relative(
            block_of(&case, -1.0).critical_velocity(&Opaque(law))?.unwrap(),
            -expected,
            1e-6,
        );
        assert!(block_of(&case, expected * (1.0 - 1e-9)).simulate(&law, 10.0)?.cycle().is_some());
        assert!(block_of(&case, expected * (1.0 + 1e-9)).simulate(&law, 10.0)?.cycle().is_none());
    }
    Ok(())
}

fn block(speed: f64, damping: f64) -> SpringBlock<f64> {
    SpringBlock::new(1.0, 1000.0, speed)
        .and_then(|block| block.with_normal_load(GRAVITY)?.with_damping(damping))
        .unwrap()
}

#[test]
fn without_damping_no_speed_helps_and_with_enough_none_is_needed() -> Outcome {
    let (floor, curve) = (StaticKinetic::new(0.5, 0.3)?, Stribeck::new(0.5, 0.3, 0.01)?);
    assert_eq!(block(0.01, 0.0).critical_velocity(&floor)?, None);
    assert_eq!(block(0.01, 0.0).critical_velocity(&curve)?, None);
    assert_eq!(block(0.01, 0.0).critical_velocity(&Coulomb::new(0.3)?)?, Some(0.0));
    assert_eq!(block(0.01, 30.0).critical_velocity(&floor.plus(Viscous::new(34.0)?))?, Some(0.0));
    assert_eq!(block(0.01, 400.0).critical_velocity(&curve)?, Some(0.0));
    Ok(())
}

#[test]
fn an_overdamped_block_stick_slips_within_a_band() -> Outcome {
    let curve = Stribeck::new(0.5, 0.3, 0.01)?;
    let cycle_at = |speed: f64| block(speed, 80.0).simulate(&curve, 20.0).map(|run| run.cycle());
    assert_within(cycle_at(0.005)?.unwrap().period, 0.35923, 5e-6);
    assert_eq!(cycle_at(0.001)?, None);
    let top = block(0.001, 80.0).critical_velocity(&curve)?.unwrap();
    assert!(top > 0.005 && cycle_at(top * 0.9999)?.is_some() && cycle_at(top * 1.0001)?.is_none());
    Ok(())
}

#[test]
fn steady_sliding_is_unstable_where_the_curve_falls_faster_than_damping_rises() -> Outcome {
    let curve = Stribeck::new(0.5, 0.3, 0.01)?.plus(Viscous::new(2.0)?);
    let slope = -0.2 * GRAVITY * 200.0 * (-1.0_f64).exp() + 2.0;
    for damping in [0.0, 120.0, 160.0, 900.0] {
        let (stability, net) = (block(-0.01, damping).stability(&curve)?, damping + slope);
        assert_within(stability.net_damping, net, 1e-7);
        assert_within(
            stability.growth_rate,
            (-net + (net * net - 4000.0).max(0.0).sqrt()) / 2.0,
            1e-6,
        );
        assert_eq!(stability.is_stable, net > 0.0);
    }
    assert!(!block(0.01, 0.0).stability(&Coulomb::new(0.3)?)?.is_stable);
    assert_refused(block(0.0, 1.0).stability(&curve), "drive speed is 0.0");
    Ok(())
}

#[test]
fn the_hand_estimates_are_the_textbooks() -> Outcome {
    let estimate = block(-0.01, 0.0).estimate(&StaticKinetic::new(0.5, 0.3)?)?;
    assert_all_within(
        &[estimate.period, estimate.stick_time, estimate.slip_time],
        &[0.590, 0.4905, 0.0993],
        2e-4,
    );
    assert_within(estimate.jump, -3.924e-3, 1e-15);
    assert_within(estimate.frequency, 1.695, 1e-3);
    Ok(())
}
