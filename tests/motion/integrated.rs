//! The spring-block where no closed form exists: falling curves, planes and users' drives.

use friction_models::EventKind;
use friction_models::prelude::*;
use nalgebra::{DVector, Rotation2, Vector2, Vector3, vector};

use super::closed_form::{assert_cycle_of, assert_energy_closes};
use crate::common::*;

#[test]
fn stribeck_cycles_match_the_reference_to_1e_7() -> Outcome {
    for case in
        reference("spring_block.json").iter().filter(|case| !case["stribeck_velocity"].is_null())
    {
        let law = Stribeck::new(
            number(&case["mu_static"]),
            number(&case["mu_kinetic"]),
            number(&case["stribeck_velocity"]),
        )?;
        assert_cycle_of(case, &law, 1e-7)?;
    }
    Ok(())
}

/// The level `1/(1 + 3|v|)`, until it turns to NaN at the given speed.
struct Hyperbolic(f64);

impl Model<f64> for Hyperbolic {}
impl DryLaw<f64> for Hyperbolic {
    fn limits(&self, _: &f64, speed: f64, load: f64) -> f64 {
        if speed < self.0 { load / (1.0 + 3.0 * speed) } else { f64::NAN }
    }
}

#[test]
fn leines_belt_has_its_period() -> Outcome {
    let run = SpringBlock::new(1.0, 1.0, -0.2)?.simulate(&Hyperbolic(f64::INFINITY), 40.0)?;
    assert_within(run.cycle().unwrap().period, 12.001031, 5e-7);
    assert_energy_closes(&run, 1e-8);
    Ok(())
}

fn weighted<V: friction_models::Coords<f64>>(drive: V) -> SpringBlock<f64, V> {
    SpringBlock::new(1.0, 1000.0, drive).and_then(|block| block.with_normal_load(GRAVITY)).unwrap()
}

fn assert_same_cycle<V: friction_models::Coords<f64>>(
    run: friction_models::Run<f64, V>,
    line: friction_models::Cycle<f64>,
    heading: &[f64],
) {
    let cycle = run.cycle().expect("a cycle");
    assert_relative(cycle.period, line.period, 1e-7);
    assert_relative(cycle.stick_time, line.stick_time, 1e-7);
    for (vector, size) in [
        (cycle.jump, line.jump),
        (cycle.peak_velocity, line.peak_velocity),
        (cycle.breakaway_force, line.breakaway_force),
    ] {
        let expected: Vec<f64> = heading.iter().map(|share| share * size).collect();
        assert_all_within(vector.components(), &expected, 1e-7 * size);
    }
    assert_energy_closes(&run, 1e-7);
}

#[test]
fn straight_pulls_in_a_plane_and_in_space_repeat_the_line() -> Outcome {
    for (breakaway, kinetic) in [(0.5, 0.3), (0.8, 0.2)] {
        let line = weighted(0.01)
            .simulate(&StaticKinetic::new(breakaway, kinetic)?, 4.0)?
            .cycle()
            .unwrap();
        let curved = weighted(0.01)
            .simulate(&Stribeck::new(breakaway, kinetic, 0.01)?, 4.0)?
            .cycle()
            .unwrap();
        for angle in [0.0, 0.3, 2.0, -0.785_f64] {
            let (flat, frame) =
                (vector![angle.cos(), angle.sin()], Rotation2::new(angle).into_inner());
            let isotropic =
                StaticKinetic::new(Vector2::repeat(breakaway), Vector2::repeat(kinetic))?;
            assert_same_cycle(
                weighted(flat * 0.01).simulate(&isotropic, 4.0)?,
                line,
                flat.as_slice(),
            );
            let falling =
                Stribeck::new(Vector2::repeat(breakaway), Vector2::repeat(kinetic), 0.01)?;
            assert_same_cycle(
                weighted(flat * 0.01).simulate(&falling, 4.0)?,
                curved,
                flat.as_slice(),
            );
            for across in [0.0, 0.3, 3.0] {
                let skate =
                    StaticKinetic::new(vector![breakaway, 1.5 * across], vector![kinetic, across])?
                        .rotated(frame)?;
                assert_same_cycle(
                    weighted(flat * 0.01).simulate(&skate, 4.0)?,
                    line,
                    flat.as_slice(),
                );
            }
            let steep = vector![0.6 * flat.x, 0.6 * flat.y, -0.8];
            let isotropic =
                StaticKinetic::new(Vector3::repeat(breakaway), Vector3::repeat(kinetic))?;
            assert_same_cycle(
                weighted(steep * 0.01).simulate(&isotropic, 4.0)?,
                line,
                steep.as_slice(),
            );
        }
        let dynamic = StaticKinetic::new(
            DVector::from_vec(vec![0.9, breakaway, 0.1]),
            DVector::from_vec(vec![0.7, kinetic, 0.1]),
        )?;
        assert_same_cycle(
            weighted(DVector::from_vec(vec![0.0, 0.01, 0.0])).simulate(&dynamic, 4.0)?,
            line,
            &[0.0, 1.0, 0.0],
        );
    }
    Ok(())
}

#[test]
fn equal_levels_give_no_cycle_in_a_plane() -> Outcome {
    let run = weighted(vector![0.006, 0.008]).simulate(&Coulomb::new(vector![0.3, 0.3])?, 3.0)?;
    assert_eq!(run.cycle(), None);
    assert_within(
        run.at(3.0)?.velocity.norm(),
        0.01 * (1.0 - (1000_f64.sqrt() * (3.0 - 0.2943)).cos()),
        1e-7,
    );
    Ok(())
}

/// Where a finely stepped body ends up.
fn stepped(
    law: &impl DryLaw<f64, Vector2<f64>>,
    drive: Vector2<f64>,
    duration: f64,
) -> Vector2<f64> {
    let (mut body, dt) = (
        Body::new(1.0, Vector2::zeros()).and_then(|body| body.with_normal_load(GRAVITY)).unwrap(),
        1e-5,
    );
    for step in 0..(duration / dt).round() as u32 {
        body.step(law, (drive * (f64::from(step) + 0.5) * dt - body.midpoint(dt)) * 1000.0, dt);
    }
    body.position()
}

#[test]
fn an_oblique_pull_converges_and_agrees_with_a_stepped_body() -> Outcome {
    let drive = vector![0.008, 0.006];
    let brushed = StaticKinetic::new(vector![0.5, 0.25], vector![0.3, 0.15])?
        .plus(Viscous::new(vector![1.0, 0.2])?);
    let skate = StaticKinetic::new(vector![0.5, 0.0], vector![0.3, 0.0])?
        .rotated(Rotation2::new(0.2).into_inner())?
        .plus(Viscous::new(vector![1.0, 3.0])?);
    let laws: [&dyn DryLaw<f64, Vector2<f64>>; 2] = [&brushed, &skate];
    for law in laws {
        let [coarse, fine, finest] = [1e-5, 1e-8, 1e-11].map(|tolerance| {
            weighted(drive).with_tolerance(tolerance).unwrap().simulate(law, 2.0).unwrap()
        });
        let end = finest.at(2.0)?.position;
        let (coarse_error, fine_error) =
            ((coarse.at(2.0)?.position - end).norm(), (fine.at(2.0)?.position - end).norm());
        assert!(
            fine_error < 1e-9 && fine_error < coarse_error / 30.0,
            "{coarse_error} {fine_error}"
        );
        assert!(finest.events().len() >= 6);
        assert_all_within(stepped(&law, drive, 2.0).as_slice(), end.as_slice(), 2e-6);
        assert_energy_closes(&finest, 1e-9);
    }
    Ok(())
}

#[test]
fn a_function_drive_moves_a_free_block_as_theory_says() -> Outcome {
    // ẍ + 4x = 4·sin t from rest.
    let (block, shaker) = (SpringBlock::new(1.0, 4.0, 0.0)?, Drive::from_fn(f64::cos));
    let run = block.simulate_with(&Coulomb::new(0.0)?, &shaker, 9.0)?;
    for at in run.samples(50) {
        assert_within(at.position, (4.0 * at.time.sin() - 2.0 * (2.0 * at.time).sin()) / 3.0, 1e-7);
    }
    assert_energy_closes(&run, 1e-8);
    let lifted = SpringBlock::new(1.0, 4.0, [1.0, 2.0])?
        .with_normal_load(0.0)?
        .simulate(&Coulomb::new([1.0; 2])?, 3.0)?;
    assert_within(lifted.at(3.0)?.position[1], 6.0 - 6_f64.sin(), 1e-7);
    Ok(())
}

#[test]
fn a_function_with_jumps_agrees_with_the_piecewise_drive() -> Outcome {
    let law = StaticKinetic::new(0.5, 0.3)?;
    let jumps = Drive::from_fn(|time| {
        if time < 1.0 {
            0.0
        } else if time < 2.2 {
            0.01
        } else {
            -0.02
        }
    });
    let exact =
        weighted(0.0).simulate_with(&law, &Drive::piecewise([(1.0, 0.01), (2.2, -0.02)])?, 4.0)?;
    let stepped = weighted(0.0).simulate_with(&law, &jumps, 4.0)?;
    assert_eq!(stepped.events().len(), exact.events().len());
    assert_within(stepped.at(4.0)?.position, exact.at(4.0)?.position, 1e-8);
    Ok(())
}

#[test]
fn failures_say_what_and_when() -> Outcome {
    let block = SpringBlock::new(1.0, 1.0, 0.2)?;
    let law = Hyperbolic(f64::INFINITY);
    assert_refused(
        block.simulate_with(
            &law,
            &Drive::from_fn(|time| if time < 2.0 { 0.2 } else { f64::NAN }),
            8.0,
        ),
        "returned NaN at t = 2.0",
    );
    let loose_axis = StaticKinetic::new([0.5, 0.4], [0.3, 0.0])?;
    assert_refused(weighted([0.008, 0.006]).simulate(&loose_axis, 1.0), "kinetic[1] is 0.0");
    assert_refused(block.simulate(&Hyperbolic(0.1), 20.0), "cannot meet its tolerance at t = 5.");
    assert_refused(block.with_step_limit(50).simulate(&law, 20.0), "50 steps reached only t = ");
    let (plane, floor) =
        (SpringBlock::new(1.0, 1.0, DVector::zeros(2))?, Coulomb::new(DVector::repeat(2, 1.0))?);
    assert_refused(
        plane.simulate_with(&floor, &Drive::from_fn(|_| DVector::zeros(3)), 1.0),
        "drive velocity has length 3",
    );
    assert_refused(
        plane.simulate(&Coulomb::new(DVector::repeat(3, 1.0))?, 1.0),
        "must have length 3",
    );
    let unlike = floor.plus(Coulomb::new(nalgebra::dvector![0.5, 0.1])?);
    assert_refused(plane.simulate(&unlike, 1.0), "sum of ellipsoids");
    Ok(())
}

#[test]
fn steep_curves_break_away_without_phantom_events() -> Outcome {
    for (damping, shape, tolerance) in [(100.0, 1.0, 1e-9), (100.0, 1.0, 1e-6), (6.0, 0.5, 1e-9)] {
        let block = weighted(1e-5).with_damping(damping)?.with_tolerance(tolerance)?;
        let run = block.simulate(&Stribeck::new(0.5, 0.3, 1e-6)?.with_shape(shape)?, 2000.0)?;
        assert!(
            run.events().len() < 30
                && run.events().iter().all(|event| event.kind != EventKind::Reversal)
        );
    }
    let block =
        SpringBlock::new(1.0_f32, 1000.0, 1e-5)?.with_normal_load(9.81)?.with_damping(100.0)?;
    assert!(
        block.simulate(&Stribeck::new(0.5, 0.3, 1e-6)?.with_shape(1.0)?, 2000.0)?.events().len()
            < 30
    );

    let (cusp, damped) = (Stribeck::new(0.5, 0.3, 1e-4)?.with_shape(0.5)?, |speed: f64| {
        weighted(speed).with_damping(6.0)
    });
    let critical = damped(0.01)?.critical_velocity(&cusp)?.unwrap();
    assert!(damped(critical * 0.999)?.simulate(&cusp, 5.0)?.cycle().is_some());
    assert!(damped(critical * 1.001)?.simulate(&cusp, 5.0)?.cycle().is_none());
    Ok(())
}

#[test]
fn very_unequal_limits_still_come_to_rest() -> Outcome {
    for (ratio, tolerance) in
        [(0.02, 1e-9), (0.02, 1e-6), (0.02, 1e-10), (0.1, 1e-9), (0.001, 1e-9)]
    {
        let skate = StaticKinetic::new([0.5, 0.5 * ratio], [0.3, 0.3 * ratio])?;
        let block = weighted([6e-4, 8e-4]).with_damping(3.0)?.with_tolerance(tolerance)?;
        assert_energy_closes(
            &block.with_step_limit(60_000).simulate(&skate, 12.0)?,
            1e3 * tolerance,
        );
    }
    let skate = StaticKinetic::new([0.5, 0.01], [0.3, 0.006])?;
    assert!(weighted([6e-6, 8e-6]).with_damping(3.0)?.simulate(&skate, 2000.0)?.cycle().is_some());
    Ok(())
}
