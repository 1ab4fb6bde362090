use std::f64::consts::{FRAC_PI_2, TAU};

use approx::{assert_relative_eq, relative_eq};
use friction_models::Result;
use friction_models::prelude::*;
use num_dual::Dual64;
use proptest::prelude::*;

use super::{any_stage, any_train, either_way};
use crate::common::{assert_refused, seeded};

fn locking_worm() -> Gear<f64> {
    Gear::worm(40.0_f64, 3.0_f64.to_radians(), 0.1).unwrap()
}

#[test]
fn efficiencies_multiply() -> Result<()> {
    let train = Gear::new(2.0_f64, 0.97)?.then(Gear::new(3.0, 0.97)?);
    assert_eq!((train.ratio(), train.efficiency(), train.is_self_locking()), (6.0, 0.9409, false));
    assert_relative_eq!(Gear::spur(2.0)?.then(Gear::spur(3.0)?).backward_efficiency(), 0.9409);
    assert_relative_eq!([Gear::planetary(5.0)?; 2].efficiency(), 0.8836);
    assert_relative_eq!([Gear::planetary(5.0_f32)?; 2].efficiency(), 0.8836);
    Ok(())
}

#[test]
fn the_holding_range_lies_between_lowering_and_lifting() -> Result<()> {
    let gear = Gear::new(10.0, 0.85)?;
    let (low, high) = gear.holding_range(100.0).into_inner();
    assert_relative_eq!(low, 8.5);
    assert_relative_eq!(high, 11.765, epsilon = 5e-4);
    assert_eq!(gear.holding_range(-100.0), -high..=-low);
    assert_eq!(Gear::new(-10.0, 0.85)?.holding_range(100.0), -high..=-low);
    assert_eq!(gear.with_drag(0.5)?.holding_range(100.0), low - 0.5..=high + 0.5);
    assert_eq!(gear.with_drag(0.5)?.holding_range(0.0), -0.5..=0.5);
    assert_eq!(gear.input_torque(100.0, 0.0), 10.0);
    Ok(())
}

#[test]
fn a_worm_follows_its_inclined_plane() -> Result<()> {
    assert_relative_eq!(locking_worm().efficiency(), 0.342, epsilon = 5e-4);
    for (lead, friction) in [(0.05_f64, 0.1_f64), (0.3, 0.05), (1.2, 0.2), (0.4, 0.0)] {
        let (worm, angle) = (Gear::worm(30.0, lead, friction)?, friction.atan());
        let (forward, backward) = (worm.efficiency(), worm.backward_efficiency());
        assert_relative_eq!(forward, lead.tan() / (lead + angle).tan(), max_relative = 1e-14);
        assert_relative_eq!(backward, (lead - angle).tan() / lead.tan(), max_relative = 1e-14);
        assert_eq!(worm.is_self_locking(), lead <= angle);
    }
    let fine = Gear::worm(30.0, 1e-4, 2e-4)?;
    let rated = Gear::rated_worm(30.0, fine.efficiency())?;
    assert_relative_eq!(rated.backward_efficiency(), fine.backward_efficiency(), epsilon = 1e-6);
    assert!(Gear::rated_worm(30.0, 0.5)?.is_self_locking());
    assert!(!Gear::rated_worm(30.0, 0.51)?.is_self_locking());
    Ok(())
}

#[test]
fn two_locking_worms_still_lock() {
    let worm = locking_worm();
    let train = worm.then(worm);
    assert!(train.is_self_locking());
    assert_relative_eq!(
        train.backward_efficiency(),
        worm.backward_efficiency() / worm.efficiency()
    );
    assert!(train.holding_range(1e6).contains(&0.0));
}

#[test]
fn backlash_adds_up_at_the_output() -> Result<()> {
    let stage = |ratio, play| Gear::spur(ratio)?.with_backlash(play);
    let train = [stage(2.0, 0.06)?, stage(-3.0, 0.02)?, stage(5.0, 0.01)?];
    assert_relative_eq!(train.backlash(), 0.06 / 15.0 + 0.02 / 5.0 + 0.01);
    Ok(())
}

#[test]
fn flanks_push_but_never_pull() -> Result<()> {
    let shaft = Backlash::new(0.5, 100.0)?.with_damping(2.0)?;
    for side in [1.0, -1.0] {
        assert_eq!(shaft.torque(side * 0.25, side * 9.0), 0.0);
        assert_eq!(shaft.deflection(side * 0.375), side * 0.125);
        assert_eq!(shaft.torque(side * 0.375, side), side * 14.5);
        assert_eq!(shaft.torque(side * 0.375, -side), side * 10.5);
        assert_eq!(shaft.torque(side * 0.375, -side * 9.0), 0.0);
    }
    assert_eq!(Backlash::new(0.0, 100.0)?.with_damping(2.0)?.torque(0.125, -9.0), -5.5);
    Ok(())
}

#[test]
fn each_stage_ripples_at_its_own_mesh_frequency() -> Result<()> {
    let first = Gear::new(4.0, 0.8)?.with_ripple(0.2)?.with_teeth(11.0)?;
    let second = Gear::new(2.0, 0.5)?.with_ripple(0.1)?.with_teeth(12.0)?;
    let train = first.then(second.with_ripple_phase(FRAC_PI_2)?);
    let amplitude = |wave: &dyn Fn(f64) -> f64| {
        let angles = (0..256).map(|index| TAU * f64::from(index) / 256.0);
        angles.map(|angle| train.input_torque_at(8.0, 1.0, angle) * wave(angle)).sum::<f64>()
            / 128.0
    };
    // The torque is (1.25 + 0.25·0.2·sin 11θ)·(2 + 1·0.1·cos 3θ).
    assert_relative_eq!(amplitude(&|_| 0.5), train.input_torque(8.0, 1.0), epsilon = 1e-13);
    assert_relative_eq!(amplitude(&|angle| (11.0 * angle).sin()), 0.1, epsilon = 1e-13);
    assert_relative_eq!(amplitude(&|angle| (3.0 * angle).cos()), 0.125, epsilon = 1e-13);
    assert_relative_eq!(amplitude(&|angle| (12.0 * angle).cos()), 0.0, epsilon = 1e-13);
    Ok(())
}

#[test]
fn dual_numbers_give_the_sensitivity_to_efficiency() -> Result<()> {
    let gear = Gear::new(Dual64::from(10.0), Dual64::new(0.8, 1.0))?;
    let torque = |velocity: f64| gear.input_torque(100.0.into(), velocity.into());
    assert_relative_eq!(torque(1.0).eps, -10.0 / 0.64, max_relative = 1e-14);
    assert_relative_eq!(torque(-1.0).eps, 10.0);
    Ok(())
}

#[test]
fn bad_parameters_are_named() -> Result<()> {
    let gear = Gear::spur(2.0)?;
    assert_refused(Gear::new(2.0, 1.1), "efficiency is 1.1");
    assert_refused(Gear::new(2.0, 0.0), "efficiency is 0.0");
    assert_refused(Gear::new(0.0, 0.9), "ratio is 0.0");
    assert_refused(gear.with_backlash(-0.1), "backlash is -0.1");
    assert_refused(gear.with_backward_efficiency(1.1), "backward efficiency is 1.1");
    assert_refused(gear.with_drag(-1.0), "drag is -1.0");
    assert_refused(gear.with_ripple(1.5), "ripple is 1.5");
    assert_refused(gear.with_teeth(0.0), "teeth is 0.0");
    assert_refused(gear.with_ripple_phase(f64::NAN), "ripple phase is NaN");
    assert_refused(Gear::worm(40.0, 3.0, 0.1), "lead angle is 3.0, but must be in radians");
    assert_refused(Gear::worm(40.0, 1.5, 0.1), "lead angle is 1.5");
    assert_refused(Gear::worm(40.0, 0.1, -0.1), "friction is -0.1");
    assert_refused(Backlash::new(-0.1, 1.0), "backlash width is -0.1");
    assert_refused(Backlash::new(0.1, 0.0), "stiffness is 0.0");
    assert_refused(Backlash::new(0.1, 1.0)?.with_damping(-1.0), "damping is -1.0");
    Ok(())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn no_gear_gives_out_more_power_than_it_takes(
        train in any_train(), load in -100.0..100.0, velocity in either_way(), angle in -9.0..9.0,
    ) {
        let output = load * velocity / train.ratio();
        for torque in [train.input_torque(load, velocity), train.input_torque_at(load, velocity, angle)] {
            prop_assert!(torque * velocity >= output - 1e-14 * output.abs());
        }
        prop_assert!(train.holding_range_at(load, angle).contains(&train.input_torque(load, 0.0)));
    }

    #[test]
    fn a_train_equals_its_stages_in_turn(
        [a, b, c] in [any_stage(), any_stage(), any_stage()],
        load in -100.0..100.0, velocity in either_way(), angle in -1.0..1.0,
    ) {
        let (to_b, to_c) = (a.ratio(), a.ratio() * b.ratio());
        let at_c = c.input_torque_at(load, velocity / to_c, angle / to_c);
        let at_b = b.input_torque_at(at_c, velocity / to_b, angle / to_b);
        let expected = a.input_torque_at(at_b, velocity, angle);
        let forms: [Box<dyn Transmission<f64>>; 4] = [
            Box::new(a.then(b).then(c)),
            Box::new(a.then([b, c])),
            Box::new(vec![a, b, c]),
            Box::new((&a).then(&b).then(&c)),
        ];
        for train in forms {
            let torque = train.input_torque_at(load, velocity, angle);
            prop_assert!(relative_eq!(torque, expected, epsilon = 1e-10, max_relative = 1e-10));
        }
    }

    #[test]
    fn a_trains_efficiencies_are_its_power_ratios(train in any_train()) {
        let train: Vec<_> = train.iter().map(|stage| stage.with_drag(0.0).unwrap()).collect();
        let ratio = train.ratio();
        let (lifting, lowering) = (train.input_torque(ratio, 1.0), train.input_torque(ratio, -1.0));
        prop_assert!(relative_eq!(train.efficiency(), 1.0 / lifting, max_relative = 1e-14));
        prop_assert!(relative_eq!(train.backward_efficiency(), lowering, max_relative = 1e-14));
        prop_assert_eq!(train.is_self_locking(), lowering <= 0.0);
    }

    #[test]
    fn any_train_with_a_locking_worm_locks(
        before in any_train(), after in any_train(), load in -1e9..1e9,
    ) {
        let train = before.then(locking_worm()).then(after);
        prop_assert!(train.is_self_locking() && train.backward_efficiency() <= 0.0);
        prop_assert!(train.holding_range(load).contains(&0.0));
    }
}
