//! The rolling tyre.

use friction_models::Error;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use num_dual::Dual64;
use proptest::array::uniform2;
use proptest::prelude::*;

use super::memory::assert_step_solves_rates;
use crate::common::*;

fn tyre() -> Result<Tyre<f64, [f64; 2]>, Error> {
    let bristles = LuGre::new(Stribeck::new([1.2, 1.0], [0.8, 0.5], 5.0)?, 200.0)?;
    Tyre::new(bristles.with_bristle_damping(1.5)?, 0.2)
}

#[test]
fn the_steady_force_is_that_of_the_reference_patch() -> Outcome {
    let mut worst = 0.0_f64;
    for case in reference("tyre.json") {
        let pair = |name: &str| <[f64; 2]>::try_from(numbers(&case[name])).unwrap();
        let scalar = |name: &str| number(&case[name]);
        let curve = Stribeck::new(pair("breakaway"), pair("kinetic"), scalar("stribeck_velocity"))?;
        let bristles = LuGre::new(curve.with_shape(scalar("shape"))?, scalar("stiffness"))?;
        let rolling = Tyre::new(bristles, scalar("patch"))?.rolling_at(scalar("rolling"));
        let (slip, expected) = (pair("slip"), pair("force"));
        for found in [rolling.steady_force(slip, 1.0), rolling.step(&mut [1e-3, 0.0], slip, 1e3)] {
            worst = worst.max(norm(&[0, 1].map(|i| found[i] - expected[i])) / norm(&expected));
        }
    }
    println!("{worst:.1e}");
    assert_within(worst, 0.0, 1e-9);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_tyre_that_does_not_roll_is_its_lugre(history in prop::collection::vec((uniform2(signed(-4.0, 2.0)), -1.0..9.0, decades(-5.0, 1.0)), 1..8)) {
        let (tyre, [mut still, mut crawling, mut bristles]) = (tyre()?, [[0.0; 2]; 3]);
        for (slip, load, dt) in history {
            let expected = tyre.bristles().step_under(&mut bristles, slip, load, dt);
            assert_eq!((tyre.rolling_at(0.0).step_under(&mut still, slip, load, dt), still), (expected, bristles));
            assert_all_within(&tyre.rolling_at(-1e-15).step_under(&mut crawling, slip, load, dt), &expected, 1e-11 * (1.0 + norm(&expected)));
            assert_eq!(tyre.rolling_at(0.0).steady_state(slip), tyre.bristles().steady_state(slip));
        }
    }

    /// Each bristle is a Dahl contact that has slipped since it entered. Simpson's rule sums them.
    #[test]
    fn the_steady_force_is_the_mean_over_the_patch(slip in decades(-12.0, 0.0), speed in 5.0..50.0_f64) {
        let bristle = |age: f64| 0.9 * (-200.0 * slip * age / 0.9).exp_m1();
        let weight = |i: u32| if i.is_multiple_of(4000) { 1.0 } else { f64::from(2 + 2 * (i % 2)) };
        let sum: f64 = (0..=4000).map(|i| weight(i) * bristle(0.2 / speed * f64::from(i) / 4000.0)).sum();
        let tyre = Tyre::new(LuGre::new(Stribeck::new(0.9, 0.9, 1.0)?, 200.0)?, 0.2)?;
        assert_relative(tyre.rolling_at(-speed).steady_force(slip, 3.0), 3.0 * sum / 12_000.0, 1e-13);
    }
}

#[test]
fn the_step_solves_the_rates() -> Outcome {
    let history =
        [([0.01, 0.0], 0.002), ([0.5, -0.3], 0.004), ([0.0; 2], 0.01), ([-4.0, 1.0], 0.02)];
    for speed in [0.3, 20.0] {
        assert_step_solves_rates(&tyre()?.rolling_at(speed), &history, 1e-9);
    }
    Ok(())
}

#[test]
fn a_small_slip_meets_the_slip_stiffness_and_no_slip_lets_go() -> Outcome {
    let tyre = tyre()?;
    assert_eq!([4e3, -1.0].map(|load| tyre.slip_stiffness(load)), [8e4, 0.0]);
    for speed in [0.01, 30.0] {
        let force = tyre.rolling_at(speed).steady_force([1e-9 * speed, -2e-9 * speed], 4e3);
        assert_all_within(&force, &[-8e-5, 16e-5], 1e-11);
        // With no slip, the deflection decays over half a patch of rolling.
        let mut tread = [1e-3, 0.0];
        tyre.rolling_at(speed).step(&mut tread, [0.0; 2], 0.1 / speed);
        assert_relative(tread[0], 1e-3 * (-1_f64).exp(), 1e-15);
    }
    assert!(tyre.rolling_at(f64::NAN).step(&mut [0.0; 2], [1.0; 2], 0.1)[0].is_nan());
    let faint = Tyre::new(LuGre::new(Stribeck::new(5e-324, 5e-324, 1.0)?, 5e-324)?, 1e-9)?;
    assert_eq!(faint.rolling_at(5e-324).steady_state(1e-3), 1.0);
    assert_refused(Tyre::new(*tyre.bristles(), 0.0), "patch length is 0.0");
    Ok(())
}

#[test]
fn a_car_parked_across_a_hill_stays_at_60_hz() -> Outcome {
    let (parked, mut tread) = (tyre()?.rolling_at(0.0), [0.0; 2]);
    let mut car = Body::new(400.0, [3.0, 0.5])?.with_normal_load(3800.0)?;
    let mut place_after = |seconds: u32| {
        for _ in 0..60 * seconds {
            car.step_stateful(&parked, &mut tread, [600.0, -700.0], 1.0 / 60.0);
        }
        car.position()
    };
    assert_all_within(&place_after(10), &place_after(60), 1e-12);
    Ok(())
}

#[test]
fn a_dual_number_gives_the_slope_by_the_rolling_speed() -> Outcome {
    let [level, stiffness, patch, slip] = [0.9, 200.0, 0.2, 0.1].map(Dual64::from);
    let tyre = Tyre::new(LuGre::new(Stribeck::new(level, level, level)?, stiffness)?, patch)?;
    for speed in [0.5, 8.0, 40.0_f64] {
        // The force is −k·(1 − (1 − e⁻ˣ)/x), and x is in proportion to 1/U.
        let x = 200.0 * 0.1 / 0.9 * 0.2 / speed;
        let slope = 0.9 * ((1.0 - (-x).exp()) / x - (-x).exp()) / speed;
        let force = tyre.rolling_at(Dual64::new(speed, 1.0)).steady_force(slip, 1.0.into());
        assert_relative(force.eps, slope, 1e-12);
    }
    Ok(())
}

fn from_a_data_sheet() -> Result<Tyre<f64, [f64; 2]>, Error> {
    tyre()?.with_slip_stiffness([80e3 / 4e3, 50e3 / 4e3])
}

#[test]
fn each_axis_has_the_stiffness_of_its_data_sheet() -> Outcome {
    let sheet = from_a_data_sheet()?;
    assert_eq!((sheet.slip_stiffnesses(4e3), sheet.slip_stiffness(4e3)), ([80e3, 50e3], 80e3));
    let force = sheet.rolling_at(20.0).steady_force([20.0 * 1e-9; 2], 4e3);
    assert_all_within(&force.map(|force| force / 1e-9), &[-80e3, -50e3], 0.01);

    // In combined slip, each axis is that of a tyre with its stiffness on both.
    for (axis, stiffness) in [(0, 200.0), (1, 125.0)] {
        let uniform =
            LuGre::new(*sheet.bristles().curve(), stiffness)?.with_bristle_damping(1.5)?;
        for speed in [0.0, 20.0] {
            let mut states = [[0.0; 2]; 2];
            for slip in [[3.0, 0.0], [0.0, 3.0], [-0.1, 0.02], [0.5, -0.5]] {
                let found = sheet.rolling_at(speed).step(&mut states[0], slip, 5e-3);
                let expected =
                    Tyre::new(uniform, 0.2)?.rolling_at(speed).step(&mut states[1], slip, 5e-3);
                assert_within(found[axis], expected[axis], 1e-14);
            }
        }
    }
    assert_refused(sheet.with_slip_stiffness([20.0, 0.0]), "slip stiffness[1] is 0.0");
    assert_refused(sheet.with_slip_stiffness([20.0, 1e-310]), "deflection");
    for share in [-0.1, 1.0, f64::NAN] {
        assert_refused(sheet.with_elastic_share(share), "elastic share");
    }
    Ok(())
}

/// How far 400 kg on a locked wheel move in a minute on a 15 % slope, while a push of `push` times
/// the weight swings at 1 Hz, and the load by `bounce` at 1.5 Hz.
fn walk(share: f64, push: [f64; 2], bounce: f64) -> Result<f64, Error> {
    let curve = Stribeck::new([1.2, 1.1], [0.75, 0.7], 8.0)?.with_shape(1.0)?;
    let tyre = Tyre::new(LuGre::new(curve, 250.0)?.with_bristle_damping(2.0)?, 0.2)?;
    let locked = tyre.with_elastic_share(share)?.rolling_at(0.0);
    let (mut car, mut tread, mut start) = (Body::new(400.0, [0.0; 2])?, [0.0; 2], [0.0; 2]);
    let (weight, (sine, cosine)) = (400.0 * GRAVITY, 0.15_f64.atan().sin_cos());
    for tick in 0..70 * 60 {
        let phase = std::f64::consts::TAU * f64::from(tick) / 60.0;
        start = if tick == 600 { car.position() } else { start };
        car.set_normal_load(weight * cosine * (1.0 + bounce * (1.5 * phase).sin()));
        let force = [push[0] * phase.sin() - sine, push[1] * phase.cos()].map(|it| it * weight);
        car.step_stateful(&locked, &mut tread, force, 1.0 / 60.0);
    }
    Ok(norm(&[0, 1].map(|axis| car.position()[axis] - start[axis])))
}

#[test]
fn an_elastic_share_keeps_a_rocked_car_parked() -> Outcome {
    for (push, bounce) in [([0.05, 0.0], 0.0), ([0.0; 2], 0.2), ([0.05, 0.05], 0.2)] {
        let (plain, elastic) = (walk(0.0, push, bounce)?, walk(0.5, push, bounce)?);
        println!("{plain:.1e} m without, {elastic:.1e} m with");
        assert!(plain > 3e-3 && elastic < 1e-9, "{plain}, {elastic}");
    }
    Ok(())
}

#[test]
fn an_elastic_step_solves_its_rates() -> Outcome {
    let history = [([0.1, 0.0], 0.01), ([0.2, -0.1], 0.01), ([0.0; 2], 0.01), ([-0.4, 0.1], 0.02)];
    for speed in [0.0, 0.3, 20.0] {
        let tyre = from_a_data_sheet()?.with_elastic_share(0.5)?;
        assert_step_solves_rates(&tyre.rolling_at(speed), &history, 1e-7);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn an_elastic_share_leaves_the_steady_force_alone(slip in uniform2(signed(-3.0, 1.5)), speed in signed(-3.0, 1.5), share in 0.01..0.99) {
        prop_assume!(slip != [0.0; 2]);
        let plain = from_a_data_sheet()?;
        let (elastic, mut tread) = (plain.with_elastic_share(share)?.rolling_at(speed), [0.0; 2]);
        // Each step is about a tenth of the deflection's relaxation time.
        let dt = 0.1 / (200.0 * norm(&slip) + 10.0 * speed.abs());
        let force = (0..1500).fold([0.0; 2], |_, _| elastic.step(&mut tread, slip, dt));
        let expected = plain.rolling_at(speed).steady_force(slip, 1.0);
        assert_all_within(&force, &expected, 1e-9 * norm(&expected));
    }

    #[test]
    fn an_elastic_tread_stays_within_its_limits_and_gives_out_no_energy(history in prop::collection::vec((uniform2(signed(-2.0, 0.0)), decades(-3.0, -1.0)), 1..30), share in 0.01..0.99) {
        let bristles = LuGre::new(Stribeck::new([1.2, 1.0], [0.8, 0.5], 0.5)?, 200.0)?;
        let tyre = Tyre::new(bristles, 0.2)?.with_slip_stiffness([20.0, 5.0])?;
        let (locked, mut tread, mut work) = (tyre.with_elastic_share(share)?.rolling_at(0.0), [0.0; 2], 0.0);
        for (slip, dt) in history.into_iter().flat_map(|(slip, dt)| [(slip, dt / 8.0); 8]) {
            let force = locked.step(&mut tread, slip, dt);
            work += (force[0] * slip[0] + force[1] * slip[1]) * dt;
            assert!(force[0].abs() <= 1.2 + 1e-8 && force[1].abs() <= 1.0 + 1e-8 && work <= 1e-12);
        }
    }
}
