//! Gears that lose more at rest than in motion.

use approx::assert_relative_eq;
use friction_models::Result;
use friction_models::prelude::*;
use proptest::prelude::*;

use super::any_train;
use crate::common::{assert_refused, seeded};

/// Under a load of 100, this gear lifts with an input torque of 13 and lowers with 5.5. At rest it
/// holds for input torques from 1.5 to 21.
fn sticky() -> Result<Gear<f64>> {
    let running = Gear::new(10.0, 0.8)?.with_backward_efficiency(0.6)?.with_drag(0.5)?;
    running.with_breakaway_efficiencies(0.5, 0.25)?.with_breakaway_drag(1.0)
}

#[test]
fn breakaway_widens_the_holding_range_and_nothing_else() -> Result<()> {
    let gear = sticky()?;
    assert_eq!((gear.holding_range(100.0), gear.holding_range(-100.0)), (1.5..=21.0, -21.0..=-1.5));
    assert_eq!(gear.holding_range(0.0), -1.0..=1.0);
    assert_eq!([1.0, -1.0].map(|way| gear.input_torque(100.0, way)), [13.0, 5.5]);
    assert_eq!(Gear::new(-2.0, 0.5)?.then(gear).holding_range(100.0), -21.0..=-0.375);
    // At the ripple's crest the mesh loss at breakaway grows from 10 to 15.
    let crest = gear.with_ripple(0.5)?.holding_range_at(100.0, std::f64::consts::FRAC_PI_2);
    assert_eq!(*crest.end(), 26.0);
    assert!(gear.holding_range(f64::NAN).end().is_nan());
    Ok(())
}

#[test]
fn a_torque_that_cannot_start_the_gear_keeps_it_running() -> Result<()> {
    let mut hoist = Drivetrain::new(sticky()?, 1.0, 200.0)?;
    for held in [20.0, 2.0] {
        hoist.step(held, 100.0, 1.0);
        assert_eq!((hoist.mode(), hoist.angle()), (GearMode::Stuck, 0.0));
    }
    hoist.step(27.0, 100.0, 1.0);
    hoist.step(20.0, 100.0, 1.0);
    assert_relative_eq!(hoist.velocity(), (14.0 + 7.0) / 3.5);
    // A torque of 2.5 would let a running gear fall, but this one stops first, and then holds.
    let angle = hoist.angle();
    hoist.step(2.5, 100.0, 9.0);
    assert_eq!((hoist.mode(), hoist.velocity()), (GearMode::Stuck, 0.0));
    assert_relative_eq!(hoist.angle() - angle, 6.0, max_relative = 1e-14);
    Ok(())
}

#[test]
fn a_worm_can_lock_at_rest_and_run_away_once_nudged() -> Result<()> {
    let (running, resting) = (Gear::worm(30.0, 0.1, 0.06)?, Gear::worm(30.0, 0.1, 0.15)?);
    let worm =
        running.with_breakaway_efficiencies(resting.efficiency(), resting.backward_efficiency())?;
    assert!(!worm.is_self_locking() && worm.holding_range(1e6).contains(&0.0));
    for (nudge, mode) in [(0.0, GearMode::Stuck), (-1e-6, GearMode::BackDriven)] {
        let mut hoist = Drivetrain::new(worm, 1.0, 1.0)?.with_velocity(nudge)?;
        hoist.step(0.0, 100.0, 1.0);
        assert_eq!(hoist.mode(), mode);
    }
    Ok(())
}

#[test]
fn breakaway_values_are_never_the_better_ones() -> Result<()> {
    let gear = sticky()?;
    assert_refused(gear.with_breakaway_efficiencies(0.9, 0.1), "breakaway efficiency is 0.9");
    assert_refused(gear.with_breakaway_efficiencies(0.0, 0.1), "breakaway efficiency is 0.0");
    assert_refused(gear.with_breakaway_efficiencies(0.5, 0.7), "backward efficiency is 0.7");
    assert_refused(gear.with_breakaway_drag(0.4), "breakaway drag is 0.4");
    assert_refused(gear.with_drag(2.0), "at most the breakaway drag");
    assert_refused(gear.with_backward_efficiency(0.2), "at least the one at breakaway");
    let plain = Gear::new(2.0, 0.9)?.with_drag(3.0)?.with_backward_efficiency(0.7)?;
    assert_eq!(
        [
            plain.breakaway_efficiency(),
            plain.breakaway_backward_efficiency(),
            plain.breakaway_drag()
        ],
        [0.9, 0.7, 3.0]
    );
    Ok(())
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_train_starts_just_outside_its_holding_range(train in any_train(), share in 0.3..1.0, load in -50.0..50.0, angle in -3.0..3.0) {
        let stiffen = |gear: &Gear<f64>| {
            gear.with_breakaway_efficiencies(gear.efficiency() * share, gear.backward_efficiency() - 1.0 + share)?.with_breakaway_drag(gear.drag() / share)
        };
        let sticky = train.iter().map(stiffen).collect::<Result<Vec<_>>>()?;
        let (low, high) = sticky.holding_range_at(load, angle).into_inner();
        let running = train.holding_range_at(load, angle);
        prop_assert!(low <= *running.start() && high >= *running.end());
        let margin = 1e-6 * (high - low);
        for (torque, way) in [(low - margin, -1.0), (low + margin, 0.0), (high - margin, 0.0), (high + margin, 1.0)] {
            let mut drive = Drivetrain::new(&sticky, 1.0, 0.0)?.with_angle(angle)?;
            drive.step(torque, load, 0.01);
            assert!(if way == 0.0 { drive.velocity() == 0.0 } else { drive.velocity() * way > 0.0 });
        }
    }
}
