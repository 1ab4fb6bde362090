//! Limits that fall with the distance slid: in an engine with substeps, and on a fault.

use friction_models::Coords;
use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use nalgebra::{DVector, Matrix6, SMatrix, Vector2, Vector3, Vector6};

use crate::common::*;

/// An engine's settings at 60 Hz.
#[derive(Clone, Copy, Debug)]
struct Engine {
    substeps: usize,
    sweeps: usize,
    distance: f64,
}

const SUBSTEPPED: Engine = Engine { substeps: 4, sweeps: 2, distance: 5e-3 };

/// A corner's sliding velocity and its velocity off the floor, from the cube's velocity and spin.
struct Corner {
    tangent: SMatrix<f64, 2, 6>,
    normal: Vector6<f64>,
    normal_impulse: f64,
    friction: FrictionConstraint<f64, [f64; 2]>,
}

/// A cube of unit side and mass, on its four lower corners.
struct Cube {
    engine: Engine,
    corners: [Corner; 4],
    velocity: Vector6<f64>,
    travel: Vector2<f64>,
}

impl Cube {
    fn new(engine: Engine) -> Self {
        let corner = |[x, y]: [f64; 2]| {
            let mut rows = SMatrix::<f64, 3, 6>::identity();
            rows.columns_mut(3, 3).copy_from(&-Vector3::new(x, y, -0.5).cross_matrix());
            let friction = FrictionConstraint::new(0.0).unwrap();
            Corner {
                tangent: rows.fixed_rows(0).into(),
                normal: rows.row(2).transpose(),
                normal_impulse: 0.0,
                friction: friction.with_weakening_distance(engine.distance).unwrap(),
            }
        };
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(corner);
        Self { engine, corners, velocity: Vector6::zeros(), travel: Vector2::zeros() }
    }

    /// Runs under a force at the centre, on a floor that moves along x at the speed `belt`.
    fn run(&mut self, seconds: usize, force: impl Fn(&Self) -> Vector3<f64>, belt: f64) -> Outcome {
        let floor = StaticKinetic::new([0.5; 2], [0.3; 2])?;
        let inverse_mass = Matrix6::from_diagonal(&[1.0, 1.0, 1.0, 6.0, 6.0, 6.0].into());
        let (dt, belt) = (1.0 / (60 * self.engine.substeps) as f64, Vector2::new(belt, 0.0));
        for _ in 0..seconds * 60 * self.engine.substeps {
            let (before, push) = (self.velocity, force(self) * dt);
            let velocity = &mut self.velocity;
            *velocity += Vector6::new(push.x, push.y, push.z, 0.0, 0.0, 0.0);
            for Corner { tangent, normal, normal_impulse, friction } in &mut self.corners {
                let mobility = (*tangent * inverse_mass * tangent.transpose()).into();
                let warm =
                    friction.prepare(&floor, (*tangent * before - belt).into(), &mobility, dt)?;
                *velocity += inverse_mass
                    * (tangent.tr_mul(&Vector2::from(warm)) + *normal * *normal_impulse);
            }
            for _ in 0..self.engine.sweeps {
                for Corner { tangent, normal, normal_impulse, friction } in &mut self.corners {
                    let response = inverse_mass * *normal;
                    let change =
                        (-normal.dot(velocity) / normal.dot(&response)).max(-*normal_impulse);
                    *normal_impulse += change;
                    *velocity += response * change;
                    let change = friction.solve(
                        &floor,
                        (*tangent * *velocity - belt).into(),
                        *normal_impulse,
                    );
                    *velocity += inverse_mass * tangent.tr_mul(&Vector2::from(change));
                }
            }
            self.travel += self.velocity.xy() * dt;
        }
        Ok(())
    }
}

/// Whether the cube stays under a sideways force of `slope` times its load. The force is there from
/// the start, or comes suddenly once the cube has settled.
fn holds(engine: Engine, slope: f64, azimuth: f64, is_pushed: bool) -> bool {
    let mut cube = Cube::new(engine);
    cube.run(usize::from(is_pushed), |_| Vector3::z() * -GRAVITY, 0.0).unwrap();
    let tilted = Vector3::new(slope * azimuth.cos(), slope * azimuth.sin(), -1.0);
    let force = GRAVITY * if is_pushed { tilted } else { tilted.normalize() };
    cube.run(4, |_| force, 0.0).unwrap();
    cube.travel.norm() < 0.01 && cube.velocity.norm() < 1e-4
}

fn scenes() -> impl Iterator<Item = (f64, bool)> {
    (0..12).flat_map(|turn| [false, true].map(|is_pushed| (f64::from(turn) * 0.55, is_pushed)))
}

#[test]
fn a_cube_holds_to_its_static_slope_in_an_engine_with_substeps() {
    for (azimuth, is_pushed) in scenes() {
        assert!(holds(SUBSTEPPED, 0.48, azimuth, is_pushed), "{azimuth}, {is_pushed}");
        assert!(!holds(SUBSTEPPED, 0.51, azimuth, is_pushed), "{azimuth}, {is_pushed}");
        assert!(!holds(Engine { distance: 0.0, ..SUBSTEPPED }, 0.48, azimuth, is_pushed));
    }
}

#[test]
fn a_box_held_on_a_slow_belt_feels_the_kinetic_level() -> Outcome {
    let mut cube = Cube::new(SUBSTEPPED);
    let tether = |cube: &Cube| -1e4 * cube.travel - 200.0 * cube.velocity.xy();
    cube.run(3, |cube| tether(cube).push(-GRAVITY), 0.04)?;
    assert_within(tether(&cube).x / GRAVITY, -0.3, 1e-6);
    Ok(())
}

/// The slip of a unit mass under the force `6.9 − 2x` on each axis, once it has stopped.
fn final_slip<V: Coords<f64>>(
    law: &impl DryLaw<f64, V>,
    heading: &V,
    mobility: &V::Matrix,
    dt: f64,
) -> f64 {
    let along = |size: f64| {
        V::from_axes(heading.components().len(), |axis| size * heading.components()[axis])
    };
    let mut fault =
        FrictionConstraint::new(0.0).and_then(|it| it.with_weakening_distance(0.4)).unwrap();
    let part = |vector: V| vector.components()[0] / heading.components()[0];
    let (mut slip, mut speed) = (0.0, 0.0);
    for _ in 0..(6.0 / dt) as usize {
        let before = along(speed);
        speed += (6.9 - 2.0 * slip) * dt + part(fault.prepare(law, before, mobility, dt).unwrap());
        speed += part(fault.solve(law, along(speed), dt));
        slip += speed * dt;
    }
    assert!(fault.is_stuck());
    slip
}

#[test]
fn a_fault_slips_as_far_as_its_energy_balance_says() -> Outcome {
    // The work 6.9·x − x² pays for 5.2·x, and for the fracture energy 1.6·0.4/2.
    let expected = 0.85 + f64::sqrt(0.85 * 0.85 - 0.32);
    assert_within(expected, 1.48443, 5e-6);
    let (rock, unit) = (StaticKinetic::new(6.8, 5.2)?, [[1.0, 0.0], [0.0, 1.0]]);
    assert_within(final_slip(&rock, &1.0, &1.0, 1e-4), expected, 1e-5);

    let round = StaticKinetic::new([6.8; 2], [5.2; 2])?;
    let oval = StaticKinetic::new([6.8, 9.0], [5.2, 2.0])?.rotated([[0.6, 0.8], [-0.8, 0.6]])?;
    let dynamic = StaticKinetic::new(DVector::repeat(1, 6.8), DVector::repeat(1, 5.2))?;
    for found in [
        final_slip(&round, &[0.6, -0.8], &unit, 1e-3),
        final_slip(&oval, &[0.6, 0.8], &unit, 1e-3),
        final_slip(&PerAxis::new([rock; 2])?, &[1.0, -1.0], &unit, 1e-3),
        final_slip(&dynamic, &DVector::repeat(1, 1.0), &nalgebra::DMatrix::identity(1, 1), 1e-3),
    ] {
        assert_within(found, expected, 1e-4);
    }
    Ok(())
}

#[test]
fn each_joint_weakens_by_its_own_slip_and_heals_at_rest() -> Outcome {
    let (joints, dt) = (PerAxis::new([StaticKinetic::new(2.0, 1.0)?; 2])?, 0.125);
    let mut grip = FrictionConstraint::new(0.0)?.with_weakening_distance(1.0)?;
    // The bodies are so heavy that friction does not slow them.
    let mut force_after = |before: [f64; 2], now: [f64; 2]| {
        grip.prepare(&joints, before, &[[1e-9, 0.0], [0.0, 1e-9]], dt).unwrap();
        grip.solve(&joints, now, dt);
        grip.impulse().map(|impulse| impulse / dt)
    };
    assert_eq!(force_after([4.0, -1.0], [4.0, -1.0]), [-1.5, 1.875]);
    assert_eq!(force_after([4.0, -1.0], [4.0, -1.0]), [-1.0, 1.75]);
    assert_eq!(force_after([4.0, 0.0], [4.0, -1.0]), [-1.0, 2.0]);
    assert_eq!(force_after([4.0, -1.0], [4.0, -1.0]), [-1.0, 1.875]);
    Ok(())
}

#[test]
fn a_reversal_heals_the_contact_wherever_it_falls_in_a_step() -> Outcome {
    let (floor, dt) = (StaticKinetic::new(0.5, 0.3)?, 1e-4);
    // Under a push of −1 the slip is 2.5·(1 − cosh(√20·t))/100 from the stop until its size
    // is 0.01, and then the level is 0.3.
    let (rate, cosh) = (20_f64.sqrt(), 1.4_f64);
    let (weakening, speed) = (cosh.acosh() / rate, 0.025 * rate * cosh.acosh().sinh());
    for start in [0.5, 0.50003, 0.50006, 0.50009] {
        let mut grip = FrictionConstraint::new(0.0)?.with_weakening_distance(0.01)?;
        let (mut velocity, mut since_stop) = (start, 0.0);
        while since_stop < 0.3 {
            velocity += grip.prepare(&floor, velocity, &1.0, dt)? - dt;
            velocity += grip.solve(&floor, velocity, dt);
            since_stop += if velocity < 0.0 { dt } else { 0.0 };
        }
        assert_within(-velocity, speed + 0.7 * (0.3 - weakening), 3e-4);
    }
    Ok(())
}

#[test]
fn a_bad_distance_is_refused() -> Outcome {
    for distance in [-1e-3, f64::NAN, f64::INFINITY] {
        let grip = FrictionConstraint::<f64>::new(0.0)?;
        assert_refused(grip.with_weakening_distance(distance), "weakening distance");
    }
    Ok(())
}
