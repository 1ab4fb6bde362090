//! The fixed-step body, on cases that physics engines are known to get wrong.

use friction_models::prelude::*;
use nalgebra::{Rotation2, Vector2, vector};
use proptest::prelude::*;

use crate::common::*;

/// A body of 1 kg on a slope, and the pull of gravity along it.
fn on_slope(degrees: f64, velocity: f64) -> (Body<f64>, f64) {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    (
        Body::new(1.0, velocity).and_then(|body| body.with_normal_load(GRAVITY * cosine)).unwrap(),
        GRAVITY * sine,
    )
}

#[test]
fn a_box_on_a_slope_does_not_creep_in_a_million_steps() -> Outcome {
    let ((mut body, downhill), floor) = (on_slope(20.0, 0.0), Coulomb::new(0.5)?);
    let friction = (0..1_000_000).fold(0.0, |_, _| body.step(&floor, downhill, 1e-3));
    assert_within(friction, -3.355, 5e-4);
    assert_eq!((body.position(), body.velocity(), body.is_stuck()), (0.0, 0.0, true));
    Ok(())
}

#[test]
fn a_box_holds_until_nudged() -> Outcome {
    let ((mut body, downhill), floor) = (on_slope(25.0, 0.0), StaticKinetic::new(0.6, 0.3)?);
    (0..100).for_each(|_| _ = body.step(&floor, downhill, 0.01));
    assert_eq!(body.position(), 0.0);
    body.set_velocity(1e-9);
    assert!(!body.is_stuck());
    (0..100).for_each(|_| _ = body.step(&floor, downhill, 0.01));
    assert_within(body.velocity(), 1.479, 5e-4);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_box_launched_uphill_stops_and_stays(speed in decades(-6.0, 1.0), dt in decades(-3.0, 3.0)) {
        let ((mut body, downhill), floor) = (on_slope(25.0, -speed), StaticKinetic::new(0.6, 0.3)?);
        let braking = downhill + 0.3 * body.normal_load();
        for _ in 0..(speed / braking / dt) as usize + 5 {
            body.step(&floor, downhill, dt);
        }
        prop_assert_eq!((body.velocity(), body.is_stuck()), (0.0, true));
        assert_relative(body.position(), -speed * speed / (2.0 * braking), 1e-11);
    }

    #[test]
    fn a_puck_slides_straight_at_any_heading(angle in -3.2..3.2_f64, dt in decades(-3.0, 0.0)) {
        let heading = vector![angle.cos(), angle.sin()];
        let (mut body, floor) = (Body::new(1.0, heading * 2.0)?.with_normal_load(GRAVITY)?, Coulomb::new(vector![0.5, 0.5])?);
        while !body.is_stuck() {
            body.step(&floor, Vector2::zeros(), dt);
            assert_within(body.position().perp(&heading), 0.0, 1e-13);
        }
        assert_within(body.position().dot(&heading), 4.0 / GRAVITY, 1e-12);
        assert_within(body.position().norm(), 0.4077, 5e-5);
    }

    #[test]
    fn a_turned_skate_glides_but_holds_sideways(angle in -3.2..3.2_f64, glide in signed(-3.0, 1.0)) {
        let frame = Rotation2::new(angle).into_inner();
        let skate = StaticKinetic::new(vector![0.0, 2.0], vector![0.0, 1.0])?.rotated(frame)?;
        let mut body = Body::new(1.0, Vector2::zeros())?;
        for _ in 0..100 {
            body.step(&skate, frame * vector![glide, 1.9], 0.01);
            prop_assert!(body.is_stuck());
        }
        assert_all_within(body.position().as_slice(), (frame * vector![glide / 2.0, 0.0]).as_slice(), 1e-13 * (1.0 + glide.abs()));
    }
}

#[test]
fn a_pushed_block_stops_at_two_seconds_and_one_metre() -> Outcome {
    let (mut body, floor, dt) = (Body::new(1.0, 1.0)?, Coulomb::new(1.0)?, 1.0 / 1024.0);
    for step in 1..=4096 {
        body.step(&floor, 0.5, dt);
        assert_eq!(body.velocity() == 0.0, step >= 2048);
    }
    assert_eq!(body.position(), 1.0);
    Ok(())
}

#[test]
fn a_flywheel_stops_in_finite_time() -> Outcome {
    let (mut wheel, bearing) = (Body::new(1.0, 10.0)?, Coulomb::new(0.5)?.plus(Viscous::new(0.1)?));
    let steps = (1..).find(|_| (wheel.step(&bearing, 0.0, 1e-4), wheel.is_stuck()).1).unwrap();
    assert_within(f64::from(steps) * 1e-4, 10.986, 5e-4);
    assert_within(wheel.position(), 100.0 - 50.0 * 3_f64.ln(), 1e-3);
    Ok(())
}

#[test]
fn one_huge_viscous_step_coasts_the_right_distance() -> Outcome {
    let mut body = Body::new(2.0, 10.0)?;
    body.step(&Viscous::new(4.0)?, 0.0, 1e3);
    assert_relative(body.position(), 10.0 * 2.0 / 4.0, 1e-3);
    Ok(())
}

#[test]
fn friction_falls_with_the_load() -> Outcome {
    let (mut body, floor) = (Body::new(1.0, 0.0)?, StaticKinetic::new(0.5, 0.25)?);
    for (load, expected) in
        [(8.0, -2.0), (4.0, -2.0), (2.0, -0.5), (1.0, -0.25), (0.0, 0.0), (-3.0, 0.0)]
    {
        body.set_normal_load(load);
        assert_eq!(body.step(&floor, 2.0, 0.25), expected);
    }
    assert_eq!(body.velocity(), (1.5 + 1.75 + 2.0 + 2.0) * 0.25);
    Ok(())
}

#[test]
fn a_belt_carries_a_box_until_it_jerks() -> Outcome {
    let floor = StaticKinetic::new(4.0, 2.0)?;
    let mut body = Body::new(2.0, 0.0)?.with_surface_velocity(1.0)?.with_position(5.0)?;
    assert!(!body.is_stuck());
    (0..8).for_each(|_| _ = body.step(&floor, 0.0, 0.25));
    assert_eq!((body.position(), body.velocity(), body.is_stuck()), (6.5, 1.0, true));
    body.set_surface_velocity(1.375);
    assert_eq!(
        (body.step(&floor, 0.0, 0.25), body.velocity(), body.position()),
        (3.0, 1.375, 6.5 + 0.34375)
    );
    body.set_surface_velocity(2.0);
    assert_eq!(
        (body.step(&floor, 0.0, 0.25), body.velocity(), body.surface_velocity()),
        (2.0, 1.625, 2.0)
    );
    Ok(())
}

#[test]
fn a_spring_taken_at_the_midpoint_keeps_its_energy() -> Outcome {
    let (mut body, ice) = (Body::new(1.0_f64, 1.0)?, Coulomb::new(0.0)?);
    for _ in 0..10_000 {
        body.step(&ice, -body.midpoint(0.1), 0.1);
        assert_within(body.position().hypot(body.velocity()), 1.0, 2e-3);
    }
    Ok(())
}

#[test]
fn bad_steps_leave_the_body_or_turn_it_to_nan() -> Outcome {
    let (start, floor) = (Body::new(1.0_f64, 1.0)?, Coulomb::new(1.0)?);
    let mut body = start;
    assert_refused(Body::new(0.0, 1.0), "mass is 0.0");
    assert_refused(start.with_position(f64::NAN), "position is NaN");
    assert_refused(body.try_step(&floor, f64::NAN, 0.1), "force is NaN");
    assert_refused(body.try_step(&floor, 0.0, -0.1), "dt is -0.1");
    assert_eq!((body.step(&floor, 5.0, 0.0), body), (0.0, start));
    // At a `dt` of zero the dry step ignores the load. The others still return the force under it.
    let (mut paused, bristles, mut state) = (start, Dahl::new(1.0, 1e4)?, 0.0);
    paused.set_normal_load(f64::NAN);
    assert_eq!(paused.try_step(&floor, 5.0, 0.0)?, 0.0);
    assert_refused(paused.try_step_smooth(&floor, 5.0, 0.0), "load is NaN");
    assert_refused(paused.try_step_stateful(&bristles, &mut state, 5.0, 0.0), "load is NaN");
    assert!(
        body.step(&floor, f64::NAN, 0.1).is_nan()
            && body.position().is_nan()
            && body.velocity().is_nan()
    );
    Ok(())
}

#[test]
#[should_panic(expected = "sum of ellipsoids")]
fn two_unlike_dry_laws_cannot_stick_in_a_plane() {
    let [law, other] = [[1.0, 0.5], [0.5, 1.0]].map(|limits| Coulomb::new(limits).unwrap());
    Body::new(1.0, [0.0; 2]).unwrap().step(&law.plus(other), [1.0; 2], 0.1);
}

#[test]
#[ignore = "needs FRICTION_DATA"]
fn modelicas_stribeck_mass_matches_to_2e_4() -> Outcome {
    /// Modelica's stop breaks away at 1.001 times its curve's start.
    struct Stop(Stribeck<f64>);
    impl Model<f64> for Stop {}
    impl DryLaw<f64> for Stop {
        fn limits(&self, heading: &f64, speed: f64, load: f64) -> f64 {
            self.0.limits(heading, speed, load)
        }
        fn breakaway_limits(&self, heading: &f64, load: f64) -> f64 {
            1.001 * self.0.breakaway_limits(heading, load)
        }
    }
    let expected = &outside("modelica_stribeck.json")["expected"];
    let law = Stop(Stribeck::new(15.0, 5.0, 0.5)?.with_shape(1.0)?).plus(Viscous::new(1.0)?);
    let (mut body, mut steps, dt) = (Body::new(1.0, 0.0)?, 0_u32, 1e-6);
    let mut worst = 0.0_f64;
    for (index, time) in numbers(&expected["time"]).into_iter().enumerate() {
        while (f64::from(steps) + 0.5) * dt < time {
            body.step(
                &law,
                25.0 * (std::f64::consts::FRAC_PI_2 * (f64::from(steps) + 0.5) * dt).sin(),
                dt,
            );
            steps += 1;
        }
        worst = worst
            .max((body.position() - number(&expected["stop1.s"][index])).abs())
            .max((body.velocity() - number(&expected["stop1.v"][index])).abs());
    }
    println!("largest difference: {worst:.1e}");
    assert!(worst <= 2e-4);
    Ok(())
}

#[test]
fn a_heavy_body_moves_as_newton_says() -> Outcome {
    let mut body = Body::new(4.0, 1.0)?;
    assert_eq!(body.step(&Coulomb::new(1.0)?, 9.0, 0.5), -1.0);
    assert_eq!((body.velocity(), body.position()), (2.0, 0.75));
    // Mild damping: the distance is that of the exponential decay, to first order in the step.
    let mut body = Body::new(4.0, 1.0)?;
    body.step(&Viscous::new(2.0)?, 0.0, 0.2);
    assert_relative(body.position(), 2.0 * (1.0 - (-0.1_f64).exp()), 4e-3);
    Ok(())
}

#[test]
fn an_axis_that_lets_go_entirely_is_not_stuck() -> Outcome {
    let mut body = Body::new(1.0, [0.0, 1.0])?;
    body.step(&StaticKinetic::new([0.5, 0.4], [0.3, 0.0])?, [0.0; 2], 0.1);
    assert_eq!((body.velocity(), body.is_stuck()), ([0.0, 1.0], false));
    Ok(())
}
