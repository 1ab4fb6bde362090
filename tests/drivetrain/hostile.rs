//! Extreme numbers: no panic, NaN from NaN, and none from finite input.

use friction_models::prelude::*;
use proptest::prelude::*;

use crate::common::floors::for_all;

fn hostile() -> impl Strategy<Value = f64> {
    let sizes = [0.0, 5e-324, 1e-300, 1e-9, 0.5, 1.0, 3.0, 1e9, 1e300, f64::MAX];
    prop_oneof![
        16 => prop::sample::select(sizes.to_vec()),
        4 => prop::sample::select(sizes.map(|size| -size).to_vec()),
        1 => prop::sample::select(vec![f64::INFINITY, f64::NEG_INFINITY, f64::NAN]),
    ]
}

/// A stage with every hostile parameter that it accepts.
fn hostile_stage() -> impl Strategy<Value = Gear<f64>> {
    prop::array::uniform13(hostile()).prop_map(|number| {
        let gear = Gear::worm(number[0], number[1], number[2])
            .or(Gear::rated_worm(number[0], number[3]))
            .or(Gear::spur(number[0]))
            .or(Gear::new(-2.0, number[4]))
            .unwrap_or(Gear::spur(2.0).unwrap());
        let setters = [
            Gear::with_backward_efficiency,
            Gear::with_drag,
            Gear::with_backlash,
            Gear::with_ripple,
            Gear::with_teeth,
            Gear::with_ripple_phase,
            Gear::with_breakaway_drag,
            |gear: Gear<f64>, to: f64| gear.with_breakaway_efficiencies(to.abs(), to),
        ];
        setters
            .iter()
            .zip(&number[5..])
            .fold(gear, |gear, (set, &to)| set(gear, to).unwrap_or(gear))
    })
}

fn all_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

#[test]
fn trains() {
    // `hostile_stage` keeps an ordinary value where an extreme one is refused. These minimum
    // percentages of cases make sure that each parameter is still exercised.
    let floors = [
        ("backlash", 50.0),
        ("breakaway", 25.0),
        ("drag", 50.0),
        ("extreme ratio", 28.0),
        ("loss", 57.0),
        ("ripple", 4.0),
    ];
    let cases = (prop::collection::vec(hostile_stage(), 0..4), prop::array::uniform3(hostile()));
    for_all(20_000, &floors, cases, |tally, (train, [load, velocity, angle])| {
        tally.count("extreme ratio", train.iter().any(|gear| gear.ratio().abs() > 1e8));
        tally.count("loss", train.efficiency() < 1.0);
        tally.count("backlash", train.backlash() > 0.0);
        tally.count("breakaway", *train.holding_range(1.0).end() > train.input_torque(1.0, 1.0));
        tally.count("drag", train.input_torque(0.0, 1.0) != 0.0);
        tally.count("ripple", train.input_torque_at(1.0, 1.0, 0.0) != train.input_torque(1.0, 1.0));
        let figures =
            [train.ratio(), train.efficiency(), train.backward_efficiency(), train.backlash()];
        prop_assert!(!figures.iter().any(|figure| figure.is_nan()));
        let torque = train.input_torque_at(load, velocity, angle);
        if all_finite(&[load, velocity, angle]) {
            let holding = train.holding_range_at(load, angle);
            prop_assert!(!torque.is_nan() && holding.contains(&torque), "{torque} {holding:?}");
        } else if load.is_nan() || velocity.is_nan() {
            prop_assert!(torque.is_nan());
        }
        Ok(())
    });
}

#[test]
fn drivetrains() {
    let floors = [("step", 10.0), ("step without gears", 5.0)];
    let cases = (prop::collection::vec(hostile_stage(), 0..3), prop::array::uniform6(hostile()));
    for_all(20_000, &floors, cases, |tally, (train, [inner, outer, velocity, input, load, dt])| {
        let built =
            Drivetrain::new(&train, inner, outer).and_then(|drive| drive.with_velocity(velocity));
        if let Ok(start) = built {
            let mut drive = start;
            let name = if train.is_empty() { "step without gears" } else { "step" };
            if tally.count(name, drive.try_step(input, load, dt).is_ok()) {
                prop_assert!(all_finite(&[drive.angle(), drive.velocity(), input, load, dt]));
            } else {
                prop_assert_eq!(drive, start);
            }
        }
        Ok(())
    });
}

#[test]
fn shafts_and_bearings() {
    let floors = [("ring", 17.0), ("rolling", 38.0), ("shaft", 33.0)];
    for_all(20_000, &floors, prop::array::uniform5(hostile()), |tally, [a, b, c, twist, rate]| {
        let shaft = Backlash::new(a, b).and_then(|shaft| shaft.with_damping(c));
        if let Some(shaft) = tally.ok("shaft", shaft) {
            let torque = shaft.torque(twist, rate);
            prop_assert!(!torque.is_nan() || !all_finite(&[b * twist, c * rate]));
            prop_assert!(torque.is_nan() || !(twist.is_nan() || rate.is_nan()));
        }
        let rolling = tally.ok("rolling", Coulomb::rolling(a, b));
        let ring = tally.ok("ring", Coulomb::twisting_ring(a, b, c));
        for law in [rolling, ring].into_iter().flatten() {
            prop_assert!(!rate.is_finite() || law.force(rate).is_finite());
        }
        Ok(())
    });
}

#[test]
fn compensators() {
    let floors = [("tuned", 26.0)];
    for_all(20_000, &floors, prop::array::uniform7(hostile()), |tally, numbers| {
        let [gain, limit, band, fade, reference, load, dt] = numbers;
        let curve = Stribeck::new(1.5, 1.0, 0.01)?;
        let tuned = Feedforward::new(curve.plus(Viscous::new(2.0)?))
            .with_gain(gain)
            .and_then(|assist| assist.with_limit(limit)?.with_dead_band(band))
            .and_then(|assist| BreakawayFeedforward::new(assist, fade));
        if let Some(pushing) = tally.ok("tuned", tuned) {
            let lugre =
                Feedforward::new(LuGre::new(curve, 1e4)?).with_gain(gain)?.with_limit(limit)?;
            let (mut travel, mut bristles) = (0.0, 0.0);
            for reference in [reference, reference, -reference] {
                let efforts = [
                    pushing.feedforward().effort_under(reference, load),
                    pushing.step_under(&mut travel, reference, load, dt),
                    lugre.step_under(&mut bristles, reference, load, dt),
                ];
                if all_finite(&[reference, load, dt]) && dt >= 0.0 {
                    prop_assert!(efforts.iter().all(|effort| effort.abs() <= limit), "{efforts:?}");
                } else if reference.is_nan() {
                    prop_assert!(efforts.iter().all(|effort| effort.is_nan()));
                }
            }
        }
        Ok(())
    });
}
