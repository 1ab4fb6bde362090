//! `Body::step` against closed forms.

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Real, Tabulated};
use nalgebra::{Rotation2, convert};
use num_dual::Dual64;
use serde_json::Value;

use super::scenes::*;
use crate::common::*;

fn levels(case: &Value, direction: &str) -> [f64; 2] {
    numbers(&case[direction]).try_into().unwrap()
}

/// Steps a reference case along `heading` in `parts` equal parts, and checks the end.
fn assert_matches<const N: usize>(
    case: &Value,
    law: &dyn DryLaw<f64, [f64; N]>,
    heading: [f64; N],
    parts: u32,
) {
    let [mass, dt, velocity, force] =
        ["mass", "dt", "velocity", "force"].map(|key| number(&case[key]));
    let along = |size: f64| heading.map(|part| part * size);
    let mut body = Body::new(mass, along(velocity)).unwrap();
    let friction: f64 = (0..parts)
        .map(|_| dot(&body.step(law, along(force), dt / f64::from(parts)), &heading))
        .sum();
    let (speed, end) = (velocity.abs() + force.abs() * dt / mass, number(&case["velocity_after"]));
    assert_all_within(&body.velocity(), &along(end), 1e-10 * speed);
    assert_all_within(
        &body.position(),
        &along(number(&case["position_after"])),
        1e-10 * speed * dt,
    );
    assert_within(
        friction / f64::from(parts),
        mass * (end - velocity) / dt - force,
        1e-10 * mass * speed / dt,
    );
    assert_eq!(body.is_stuck(), case["stuck"], "{case} in {parts} parts");
}

#[test]
fn steps_match_the_reference_in_any_number_of_parts() -> Outcome {
    for (case, mut draw) in reference("body_step.json").iter().zip(scenes(1000)) {
        let ([breakaway, kinetic], back) = (levels(case, "forward"), levels(case, "backward"));
        let drag = number(&case["viscous"]);
        let line = Asymmetric::new(
            StaticKinetic::new(breakaway, kinetic)?,
            StaticKinetic::new(back[0], back[1])?,
        )
        .plus(Viscous::new(drag)?);
        let frame = draw.frame::<3>();
        for parts in [1, 2, 3, 7, 100] {
            assert_matches(case, &PerAxis::new([line])?, [1.0], parts);
            assert_matches(case, &PerAxis::new([line; 3])?.rotated(frame)?, frame[1], parts);
            if back == [breakaway, kinetic] {
                let round = StaticKinetic::new([breakaway; 3], [kinetic; 3])?
                    .plus(Viscous::new([drag; 3])?);
                assert_matches(case, &round, frame[0], parts);
                let ribbed = StaticKinetic::new(
                    [0.0, breakaway, 3.0 * breakaway],
                    [0.0, kinetic, 0.5 * kinetic],
                )?
                .plus(Viscous::new([1.0, drag, 0.0])?);
                assert_matches(case, &ribbed.rotated(frame)?, frame[1], parts);
            }
        }
    }
    Ok(())
}

#[test]
fn a_reversal_within_the_step_is_followed() -> Outcome {
    let (floor, grip) = (Coulomb::new(0.5)?, 0.5 * 7.515);
    let mut body = Body::new(1.0, 0.25)?.with_normal_load(7.515)?;
    body.step(&floor, -6.306, 0.1);
    let stop: f64 = 0.25 / (6.306 + grip);
    assert_relative(
        body.position(),
        0.125 * stop - 0.5 * (6.306 - grip) * (0.1 - stop).powi(2),
        1e-14,
    );

    let mut body = Body::new(1.0, 1.0)?;
    body.step(&Coulomb::new(1.0)?, -3.0, 0.4);
    assert_within(body.velocity(), -0.3, 1e-15);
    assert!(!body.is_stuck());

    let ratchet = Asymmetric::new(Coulomb::new(5.0)?, Coulomb::new(0.0)?);
    assert_within(Body::new(1.0, 0.09)?.step(&ratchet, -1.0, 0.1), -0.75, 1e-15);
    Ok(())
}

#[test]
fn resolve_is_not_stuck_while_it_passes_through_rest() -> Outcome {
    fn passing<const N: usize>(law: impl DryLaw<f64, [f64; N]>, push: f64) -> ([f64; N], bool) {
        let along = |size: f64| std::array::from_fn(|axis| if axis == 0 { size } else { 0.0 });
        let inverse_mass = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
        let step = ContactStep {
            previous_velocity: along(0.25),
            free_velocity: along(0.25 + 0.1 * push),
            inverse_mass,
            load: 1.0,
            dt: 0.1,
        };
        law.resolve(&step).map(|hit| (hit.velocity, hit.stuck)).unwrap()
    }
    for (breakaway, stuck) in [(1.0, false), (4.0, true)] {
        let law = StaticKinetic::new(breakaway, 1.0)?;
        assert_eq!(passing(PerAxis::new([law])?, -3.0), ([0.0], stuck));
        assert_eq!(passing(PerAxis::new([law; 2])?, -3.0), ([0.0; 2], stuck));
        assert_eq!(passing(StaticKinetic::new([breakaway; 2], [1.0; 2])?, -3.0), ([0.0; 2], stuck));
        assert_eq!(
            passing(StaticKinetic::new([breakaway, 9.0], [1.0, 2.0])?, -3.0),
            ([0.0; 2], stuck)
        );
    }
    // Stopped by the strong direction, but pushed along the one that holds nothing.
    let ratchet = Asymmetric::new(Coulomb::new(5.0)?, Coulomb::new(0.0)?);
    assert_eq!(passing(PerAxis::new([ratchet])?, -1.0), ([0.0], false));
    Ok(())
}

#[test]
fn drag_coasts_the_right_distance_at_any_frame_rate() -> Outcome {
    let mut body = Body::new(1.0, 3.0)?;
    (0..60).for_each(|_| _ = body.step(&Viscous::new(30.0).unwrap(), 0.0, 1.0 / 30.0));
    assert_within(body.position(), 0.1, 1e-15);
    assert!(!body.is_stuck());

    // Each of the drag's own axes coasts by itself, whatever the frame of the dry part.
    let frame = rotation([0.3, -1.0, 2.0]);
    let drag = Viscous::new([30.0, 3.0, 10.0])?.rotated(frame)?.plus(Coulomb::new([0.0; 3])?);
    for parts in [1, 300] {
        let mut body = Body::new(1.0, [3.0, 1.0, -2.0])?;
        (0..parts).for_each(|_| _ = body.step(&drag, [0.0; 3], 20.0 / f64::from(parts)));
        for (axis, coefficient) in frame.iter().zip([30.0, 3.0, 10.0]) {
            assert_within(
                dot(&body.position(), axis),
                dot(&[3.0, 1.0, -2.0], axis) / coefficient,
                1e-12,
            );
        }
    }

    for dt in [9.99, 10.0, 1e6] {
        let mut body = Body::new(1.0, 10.0)?;
        body.step(&Coulomb::new(1.0)?.plus(Viscous::new(10.0)?), 0.0, dt);
        assert_within(body.position(), 1.0 - 101_f64.ln() / 100.0, 1e-14);
        assert!(body.is_stuck());
    }
    Ok(())
}

#[test]
fn a_rising_table_settles_without_overshoot() -> Outcome {
    let (table, inertia, dt) = (Tabulated::new([0.0, 10.0], [0.02, 2.02])?, 2e-4, 1.0 / 240.0);
    let (mut line, mut plane) = (Body::new(inertia, 0.0)?, Body::new(inertia, [0.0; 2])?);
    let (mut resolved, mut joints) = ([0.0; 2], [0.0; 2]);
    for step in 1..=20 {
        line.step(&table, 0.3, dt);
        plane.step(&table, [0.18, 0.24], dt);
        let exact = 1.4 * (1.0 - (-0.2 * dt * f64::from(step) / inertia).exp());
        assert_within(line.velocity(), exact, 1e-13);
        assert_all_within(&plane.velocity(), &[0.6 * exact, 0.8 * exact], 1e-13);

        let after = |previous: [f64; 2], force: [f64; 2]| ContactStep {
            previous_velocity: previous,
            free_velocity: [0, 1].map(|axis| previous[axis] + force[axis] * dt / inertia),
            inverse_mass: [[1.0 / inertia, 0.0], [0.0, 1.0 / inertia]],
            load: 1.0,
            dt,
        };
        resolved = table.resolve(&after(resolved, [0.18, 0.24]))?.velocity;
        joints = PerAxis::new([table; 2])?.resolve(&after(joints, [0.3, -0.3]))?.velocity;
        let backward_euler = 1.4 * (1.0 - (1.0 + 0.2 * dt / inertia).powi(-step));
        assert_within(norm(&resolved), backward_euler, 1e-13);
        assert_all_within(&joints, &[backward_euler, -backward_euler], 1e-13);
    }
    Ok(())
}

#[test]
fn a_frictionless_axis_does_not_hide_the_stop_on_another() -> Outcome {
    for glide in [1e-12, 1.0, 1e3] {
        let mut body = Body::new(1.0, [1.0, glide])?;
        body.step(&Coulomb::new([1.0, 0.0])?, [0.0; 2], 10.0);
        assert_within(body.position()[0], 0.5, 1e-15);
        assert_relative(body.position()[1], 10.0 * glide, 1e-15);
        assert_eq!((body.velocity(), body.is_stuck()), ([0.0, glide], true));
    }
    Ok(())
}

#[test]
fn a_turning_blade_keeps_its_grip() -> Outcome {
    fn side_slip(blade: impl DryLaw<f64, [f64; 2]>) -> f64 {
        let mut body = Body::new(1.0, [5.0, 0.0]).unwrap().with_normal_load(GRAVITY).unwrap();
        let slips = (0..120).map(|step| {
            let frame: [[f64; 2]; 2] =
                Rotation2::new(-0.001 * f64::from(step) / 60.0).into_inner().into();
            body.step(
                &(&blade).rotated(frame).unwrap(),
                frame[1].map(|part| 7.36 * part),
                1.0 / 60.0,
            );
            dot(&body.velocity(), &frame[1]).abs()
        });
        slips.fold(0.0, f64::max)
    }
    assert_within(side_slip(StaticKinetic::new([0.0, 0.9], [0.0, 0.6])?), 0.0, 1e-14);
    let edges = PerAxis::new([StaticKinetic::new(0.02, 0.01)?, StaticKinetic::new(0.9, 0.6)?])?;
    assert_within(side_slip(edges), 0.0, 1e-14);
    assert_within(side_slip(edges.plus(Viscous::new([0.0, 0.01])?)), 0.0, 1e-14);
    Ok(())
}

#[test]
fn f32_keeps_changes_below_its_rounding() -> Outcome {
    let (ice, start) = (Coulomb::new(0.0_f32)?, Body::new(1.0_f32, 0.01)?.with_position(300.0)?);
    let [mut dry, mut smooth, mut bristled] = [start; 3];
    let mut riding = start.with_surface_velocity(0.01)?;
    let mut drive = Drivetrain::new(Gear::new(2.0_f32, 1.0)?, 1.0, 0.0)?
        .with_angle(300.0)?
        .with_velocity(0.01)?;
    let [mut wheel, mut smooth_wheel] = [Body::new(1.0_f32, 1000.0)?; 2];
    let mut geared = Drivetrain::new(Gear::new(2.0_f32, 1.0)?.with_drag(0.01)?, 1.0, 0.0)?
        .with_velocity(1000.0)?;
    for _ in 0..10_000 {
        dry.step(&ice, 0.0, 1e-3);
        smooth.step_smooth(&ice, 0.0, 1e-3);
        bristled.step_stateful(&Dahl::new(0.0, 1.0)?, &mut 0.0, 0.0, 1e-3);
        riding.step(&Coulomb::new(1.0)?, 0.0, 1e-3);
        drive.step(0.0, 0.0, 1e-3);
        wheel.step(&Coulomb::new(0.01)?, 0.0, 1e-3);
        smooth_wheel.step_smooth(&Coulomb::new(0.01)?, 0.0, 1e-3);
        geared.step(0.0, 0.0, 1e-3);
    }
    let positions = [dry, smooth, bristled, riding].map(|body| body.position());
    assert_all_within(&plain(positions), &[300.1; 4], 4e-5);
    assert_within(drive.angle().into(), 300.1, 4e-5);
    assert_all_within(
        &plain([wheel.velocity(), smooth_wheel.velocity(), geared.velocity()]),
        &[999.9; 3],
        1e-4,
    );

    dry.set_position(2.0);
    dry.step(&Coulomb::new(1e9)?, 0.0, 1.0);
    assert_eq!(dry.position(), 2.0);
    Ok(())
}

#[test]
fn a_shaken_table_carries_a_box_only_below_its_limit() -> Outcome {
    let (floor, dt) = (StaticKinetic::new(1.0, 0.5)?, 1e-3);
    for peak in [0.99, 3.0] {
        let mut body = Body::new(1.0, 0.0)?;
        let mut stuck_steps = 0;
        for step in 1..=20_000 {
            let (surface, before) = (peak * (f64::from(step) * dt).sin(), body.surface_velocity());
            body.set_surface_velocity(surface);
            let friction = body.step(&floor, 0.0, dt);
            assert!(friction.abs() <= 1.0);
            if body.is_stuck() {
                assert!(body.velocity() == surface && (surface - before).abs() <= dt);
                stuck_steps += 1;
            }
        }
        assert_eq!(stuck_steps == 20_000, peak < 1.0);
    }
    Ok(())
}

#[test]
fn a_box_that_an_accelerating_belt_overtakes_is_caught() -> Outcome {
    // The belt's acceleration is beyond the kinetic level, and inside the breakaway level.
    for dt in [1e-3, 0.013, 0.1] {
        let (floor, mut body) = (StaticKinetic::new(1.0, 0.25)?, Body::new(1.0, 0.5)?);
        for step in 1..=(2.0 / dt) as u32 {
            body.set_surface_velocity(0.9 * f64::from(step) * dt);
            body.step(&floor, 0.0, dt);
        }
        assert!(body.is_stuck() && body.velocity() == body.surface_velocity());
    }
    Ok(())
}

#[test]
fn a_turntable_taken_at_the_midpoint_keeps_its_radius() -> Outcome {
    let (floor, dt) = (Coulomb::new([5.0; 2])?, 1.0 / 60.0);
    let mut body =
        Body::new(1.0, [0.0, 1.0])?.with_position([1.0, 0.0])?.with_surface_velocity([0.0, 1.0])?;
    for _ in 0..3600 {
        let [x, y] = body.midpoint(dt);
        body.set_surface_velocity([-y, x]);
        body.step(&floor, [0.0; 2], dt);
        assert!(body.is_stuck());
    }
    assert_within(norm(&body.position()), 1.0, 1e-3);
    Ok(())
}

#[test]
fn a_one_way_clutch_turns_one_way_only() -> Outcome {
    let clutch = Asymmetric::new(Coulomb::new(0.0)?, Coulomb::new(1e3)?);
    let mut body = Body::new(1.0, 0.0)?;
    for _ in 0..5 {
        body.step(&clutch, 1.0, 1.0); // 0.5 forwards
        body.step(&clutch, -2.0, 1.0); // 0.25 more, and then held
        assert!(body.is_stuck());
    }
    assert_eq!(body.position(), 3.75);
    body.step(&clutch, 0.0, 1.0);
    assert!(body.is_stuck());
    Ok(())
}

#[test]
fn derivatives_pass_through_stops_reversals_and_curves() {
    fn distance<T: Real>([kinetic, drag, slope, velocity, force]: [T; 5], axes: usize) -> T {
        let (lift, zero) = (convert::<f64, T>, T::zero());
        let table = Tabulated::new([zero, T::one()], [kinetic, kinetic + slope]).unwrap();
        let vector = |along: T, across: T| {
            nalgebra::DVector::from_fn(axes, |axis, _| if axis == 0 { along } else { across })
        };
        let law = Viscous::new(vector(drag, lift(0.2))).unwrap().plus(table);
        let mut body = Body::new(lift(2.0), vector(velocity, lift(0.4))).unwrap();
        (0..3).for_each(|_| _ = body.step(&law, vector(force, zero), lift(0.5)));
        body.position()[0]
    }
    for (axes, force) in [(1, -0.3), (1, -3.0), (2, -3.0), (2, 2.0)] {
        let point = [1.0, 0.3, 0.5, 0.9, force];
        for index in 0..5 {
            let moved =
                |by: f64| std::array::from_fn(|i| point[i] + if i == index { by } else { 0.0 });
            let difference = (distance(moved(1e-5), axes) - distance(moved(-1e-5), axes)) / 2e-5;
            let dual = distance(
                std::array::from_fn(|i| Dual64::new(point[i], f64::from(i == index))),
                axes,
            );
            assert_within(dual.eps, difference, 1e-7);
        }
    }
}

#[test]
fn a_stop_on_the_boundary_of_a_step_keeps_its_derivative() -> Outcome {
    // The distance is v²/2μ, or t − μ·t²/2 where the body does not stop.
    for (level, dt, slope) in [(2.0, 0.25, -0.125), (2.0, 0.5, -0.125), (0.0, 0.5, -2.0)] {
        let mut body = Body::new(Dual64::from(1.0), Dual64::from(1.0))?;
        for _ in 0..(2.0 / dt) as u32 {
            body.step(&Coulomb::new(Dual64::new(level, 1.0))?, 0.0.into(), dt.into());
        }
        assert_within(body.position().eps, slope, 1e-15);
    }
    Ok(())
}

#[test]
fn slight_drag_between_independent_axes_changes_the_stop_slightly() -> Outcome {
    let frame = [[0.6, 0.8], [-0.8, 0.6]];
    let edges = PerAxis::new([StaticKinetic::new(7.5, 5.0)?; 2])?.rotated(frame)?;
    let mut body = Body::new(1.0, [0.08, 0.0])?;
    body.step(&edges.plus(Viscous::new([0.001, 0.002])?), [0.0; 2], 1.0 / 60.0);
    assert_relative(dot(&body.position(), &frame[0]), 0.048 * 0.048 / 10.0, 1e-4);
    assert_relative(dot(&body.position(), &frame[1]), -0.064 * 0.064 / 10.0, 1e-4);
    assert!(body.is_stuck());
    Ok(())
}
