//! `FrictionConstraint` in a small engine, at 60 Hz with ten warm-started sweeps.

use friction_models::contact::FrictionConstraint;
use friction_models::prelude::*;
use friction_models::{Real, Tabulated};
use nalgebra::{DMatrix, DVector, Matrix2xX, Vector2, convert, dvector};

use super::scenes::*;
use crate::common::*;

const DT: f64 = 1.0 / 60.0;

type Grip = FrictionConstraint<f64, Vector2<f64>>;

/// Bodies in generalised coordinates, with contacts of given loads.
struct Engine {
    inverse_mass: DVector<f64>,
    velocity: DVector<f64>,
    /// Each contact's Jacobian, load and constraint.
    contacts: Vec<(Matrix2xX<f64>, f64, Grip)>,
}

impl Engine {
    fn new(masses: &[f64], contacts: &[(&[f64], f64)]) -> Self {
        let contact = |&(rows, load): &(&[f64], f64)| {
            (Matrix2xX::from_row_slice(rows), load, FrictionConstraint::new(1e-3).unwrap())
        };
        Self {
            inverse_mass: DVector::from_row_slice(masses).map(f64::recip),
            velocity: DVector::zeros(masses.len()),
            contacts: contacts.iter().map(contact).collect(),
        }
    }

    fn step(&mut self, force: &DVector<f64>) {
        let floor = StaticKinetic::new(Vector2::repeat(0.5), Vector2::repeat(0.3)).unwrap();
        let (before, inverse_mass) =
            (self.velocity.clone(), DMatrix::from_diagonal(&self.inverse_mass));
        self.velocity += &inverse_mass * force * DT;
        for (jacobian, _, grip) in &mut self.contacts {
            let response = &inverse_mass * jacobian.transpose();
            let warm =
                grip.prepare(&floor, &*jacobian * &before, &(&*jacobian * &response), DT).unwrap();
            self.velocity += response * warm;
        }
        for _ in 0..10 {
            for (jacobian, load, grip) in &mut self.contacts {
                let change = grip.solve(&floor, &*jacobian * &self.velocity, *load * DT);
                self.velocity += self.inverse_mass.component_mul(&jacobian.tr_mul(&change));
            }
        }
    }

    /// Ramps up to `force` in two seconds, waits one, and gives the distance of the next ten.
    fn drift_under(&mut self, force: DVector<f64>) -> f64 {
        (1..=180).for_each(|step| self.step(&(&force * (f64::from(step) / 120.0).min(1.0))));
        (0..600).fold(0.0, |distance, _| {
            self.step(&force);
            distance + self.velocity.norm() * DT
        })
    }
}

fn assert_lets_go_at(engine: impl Fn() -> Engine, limit: DVector<f64>) {
    assert_within(engine().drift_under(&limit * 0.98), 0.0, 1e-12);
    assert!(engine().drift_under(&limit * 1.02) > 10.0);
}

const WHOLE: &[f64] = &[1.0, 0.0, 0.0, 1.0];

#[test]
fn two_contacts_hold_what_they_hold_together() {
    assert_lets_go_at(|| Engine::new(&[1.0; 2], &[(WHOLE, 5.0); 2]), dvector![5.0, 0.0]);
    assert_lets_go_at(
        || Engine::new(&[1.0; 2], &[(WHOLE, 9.0), (WHOLE, 1.0)]),
        dvector![3.0, -4.0],
    );
}

#[test]
fn three_boxes_hold_on_each_other_up_to_the_static_limit() {
    // Along one axis, with two contacts under each box. On a slope all are at their limit at once.
    let layers: [&[f64]; 3] = [
        &[1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        &[-1.0, 1.0, 0.0, 0.0, 0.0, 0.0],
        &[0.0, -1.0, 1.0, 0.0, 0.0, 0.0],
    ];
    let contacts = [0, 0, 1, 1, 2, 2].map(|layer| (layers[layer], 5.0 * (3 - layer) as f64));
    assert_lets_go_at(|| Engine::new(&[1.0; 3], &contacts), dvector![5.0, 5.0, 5.0]);
    assert_lets_go_at(|| Engine::new(&[1.0; 3], &contacts), dvector![0.0, 0.0, 5.0]);
}

#[test]
fn a_table_holds_when_pushed_or_twisted() {
    let legs = [[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]]
        .map(|[x, y]| [1.0, 0.0, -y, 0.0, 1.0, x]);
    let table = || Engine::new(&[4.0, 4.0, 0.8], &legs.each_ref().map(|rows| (&rows[..], 10.0)));
    assert_lets_go_at(table, dvector![20.0, 0.0, 0.0]);
    assert_lets_go_at(table, dvector![12.0, -16.0, 0.0]);
    assert_lets_go_at(table, dvector![0.0, 0.0, 20.0 * 0.6_f64.hypot(0.4)]);
}

#[test]
fn a_block_thrown_up_a_slope_stays_at_any_launch_speed() {
    for mut draw in scenes(150) {
        let mut block = Engine::new(&[1.0; 2], &[(WHOLE, 5.0); 2]);
        let (uphill, speed) =
            (DVector::from_row_slice(&draw.frame::<2>()[0]), draw.decades(-4.0, 1.0));
        let gravity = &uphill * -draw.between(3.0, 4.9);
        block.velocity = uphill * speed;
        (0..(10.0 * speed) as u32 + 10).for_each(|_| block.step(&gravity));
        assert_within(block.velocity.norm(), 0.0, 1e-14);
    }
}

#[test]
fn a_sliding_contact_feels_the_kinetic_level_and_warm_starts_with_it() -> Outcome {
    let (floor, mut grip) = (StaticKinetic::new(0.5, 0.25)?, FrictionConstraint::new(1e-3)?);
    assert_eq!(grip.prepare(&floor, 4.0, &1.0, 0.5)?, 0.0);
    assert_eq!(grip.solve(&floor, 4.0, 4.0), -1.0);
    assert_eq!(grip.solve(&floor, 3.0, 2.0), 0.5); // the normal impulse has fallen
    assert_eq!((grip.impulse(), grip.is_stuck()), (-0.5, false));
    assert_eq!(grip.prepare(&floor, 3.5, &1.0, 0.125)?, -0.125);
    assert_eq!(grip.solve(&floor, 3.375, -1.0), 0.125); // lift-off
    Ok(())
}

#[test]
fn a_turning_blade_keeps_its_grip() -> Outcome {
    fn side_slip(blade: impl DryLaw<f64, [f64; 2]>) -> f64 {
        let (mut grip, mut velocity, mut worst) =
            (FrictionConstraint::new(1e-9).unwrap(), [5.0, 0.0], 0.0_f64);
        for step in 0..120 {
            let frame: [[f64; 2]; 2] =
                nalgebra::Rotation2::new(-0.01 * f64::from(step) * DT).into_inner().into();
            let law = (&blade).rotated(frame).unwrap();
            let warm = grip.prepare(&law, velocity, &[[1.0, 0.0], [0.0, 1.0]], DT).unwrap();
            velocity = [0, 1].map(|i| velocity[i] + 7.36 * frame[1][i] * DT + warm[i]);
            let change = grip.solve(&law, velocity, GRAVITY * DT);
            velocity = [0, 1].map(|i| velocity[i] + change[i]);
            worst = worst.max(dot(&velocity, &frame[1]).abs());
        }
        worst
    }
    assert_within(side_slip(StaticKinetic::new([0.0, 0.9], [0.0, 0.6])?), 0.0, 1e-13);
    let edges = [StaticKinetic::new(0.02, 0.01)?, StaticKinetic::new(0.9, 0.6)?];
    assert_within(side_slip(friction_models::law::PerAxis::new(edges)?), 0.0, 1e-13);
    Ok(())
}

#[test]
fn a_rising_table_settles_without_overshoot() -> Outcome {
    let (table, inertia, dt) = (Tabulated::new([0.0, 10.0], [0.02, 2.02])?, 2e-4, 1.0 / 240.0);
    let (mut grip, mut velocity) = (FrictionConstraint::new(1e-3)?, 0.0);
    for step in 1..=20 {
        velocity += (0.3 * dt + grip.prepare(&table, velocity, &(1.0 / inertia), dt)?) / inertia;
        velocity += grip.solve(&table, velocity, dt) / inertia;
        assert_within(velocity, 1.4 * (1.0 - (1.0 + 0.2 * dt / inertia).powi(-step)), 1e-13);
    }
    Ok(())
}

/// With drag or a rising curve the limits are no fixed set, so only the whole step must dissipate.
#[test]
fn no_sweep_adds_energy() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(400) {
            let mut velocity = DVector::from_fn(3, |_, _| draw.between(-0.1, 0.1));
            let mut contacts = [(); 3].map(|()| {
                let jacobian = DMatrix::from_fn(N, 3, |_, _| draw.between(-1.0, 1.0));
                let jacobian =
                    if draw.one_in(3) { jacobian.column(0) * jacobian.row(0) } else { jacobian };
                let (law, mut grip) =
                    (draw.law::<T, N>(), FrictionConstraint::new(convert(1e-3)).unwrap());
                let (mobility, before) = (&jacobian * jacobian.transpose(), &jacobian * &velocity);
                let mobility =
                    std::array::from_fn(|j| std::array::from_fn(|i| convert(mobility[(i, j)])));
                grip.prepare(
                    &law,
                    std::array::from_fn(|i| convert(before[i])),
                    &mobility,
                    convert(DT),
                )
                .unwrap();
                (law, jacobian, grip)
            });
            let (start, tolerance) = (velocity.norm_squared(), 1.0 + 1e3 * epsilon::<T>());
            for _ in 0..10 {
                for (law, jacobian, grip) in &mut contacts {
                    let (energy, slip) = (velocity.norm_squared(), &*jacobian * &velocity);
                    let change = plain(grip.solve(
                        law,
                        std::array::from_fn(|i| convert(slip[i])),
                        convert(3.0 * DT),
                    ));
                    velocity += jacobian.tr_mul(&DVector::from_row_slice(&change));
                    let mut drag = [[T::zero(); N]; N];
                    law.add_damping(&[T::one(); N], drag.as_flattened_mut());
                    law.add_damping(&[-T::one(); N], drag.as_flattened_mut());
                    let is_dry = law.limits_are_constant() && drag == [[T::zero(); N]; N];
                    let bound =
                        if is_dry { energy + (tolerance - 1.0) * start } else { f64::INFINITY };
                    assert!(
                        velocity.norm_squared() <= bound,
                        "scene {} on {N} axes: {velocity} from {energy} and {start}",
                        draw.seed
                    );
                }
                assert!(
                    velocity.norm_squared() <= start * tolerance,
                    "scene {} on {N} axes",
                    draw.seed
                );
            }
        }
    }
    in_every_space!(sweep);
}

#[test]
fn bad_input_is_refused_or_gives_nan_for_one_step() -> Outcome {
    let (floor, identity) = (Coulomb::new([0.5_f64; 2])?, [[1.0, 0.0], [0.0, 1.0]]);
    assert_refused(FrictionConstraint::<f64>::new(-1.0), "rest speed is -1.0");
    let mut grip = FrictionConstraint::new(1e-3)?;
    assert!(grip.solve(&floor, [1.0; 2], 1.0)[0].is_nan());
    assert_refused(grip.prepare(&floor, [0.0; 2], &identity, 0.0), "dt is 0.0");
    assert_refused(grip.prepare(&floor, [0.0, f64::NAN], &identity, DT), "previous velocity[1]");
    let unlike = floor.plus(Coulomb::new([0.5, 0.1])?);
    assert_refused(grip.prepare(&unlike, [0.0; 2], &identity, DT), "sum of ellipsoids");
    assert_eq!(grip, FrictionConstraint::new(1e-3)?);
    for (velocity, normal_impulse) in
        [(f64::NAN, 1.0), (1.0, f64::NAN), (f64::INFINITY, 1.0), (1.0, f64::INFINITY)]
    {
        assert_eq!(grip.prepare(&floor, [0.0; 2], &identity, DT)?, [0.0; 2]);
        assert!(grip.solve(&floor, [velocity, 0.0], normal_impulse)[0].is_nan());
    }
    Ok(())
}
