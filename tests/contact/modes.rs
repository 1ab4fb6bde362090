//! Which coupled joints break away, against a search through every set of modes.

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use nalgebra::{DMatrix, DVector};
use num_dual::Dual64;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::common::*;

#[test]
fn a_reversal_does_not_knock_a_neighbour_loose() -> Outcome {
    let arm = PerAxis::new([StaticKinetic::new(2.0, 1.0)?, StaticKinetic::new(3.0, 1.5)?])?;
    let hit = arm.resolve(&ContactStep {
        previous_velocity: [0.0, 0.01],
        free_velocity: [0.0, -0.035],
        inverse_mass: [[1.0, -1.0], [-1.0, 2.0]],
        load: 1.0,
        dt: 1e-3,
    })?;
    assert_eq!(hit.velocity[0], 0.0);
    assert_all_within(&[hit.impulse[0], hit.velocity[1]], &[1.5e-3, -0.0335], 1e-16);
    Ok(())
}

/// The most joints that are stuck in any set of modes that fits, from rest and over a unit of time.
fn most_stuck(levels: &[[f64; 2]], inverse_mass: &DMatrix<f64>, free: &DVector<f64>) -> usize {
    let count = levels.len();
    let fitting = (0..3_usize.pow(count as u32)).filter_map(|code| {
        let mode = |joint: usize| (code / 3_usize.pow(joint as u32) % 3) as f64 - 1.0;
        // A stuck joint has no velocity, and a sliding one has its kinetic level.
        let matrix = DMatrix::from_fn(count, count, |i, j| match mode(i) {
            0.0 => inverse_mass[(i, j)],
            _ => f64::from(i == j),
        });
        let right = DVector::from_fn(count, |i, _| {
            if mode(i) == 0.0 { -free[i] } else { -mode(i) * levels[i][1] }
        });
        let impulse = matrix.lu().solve(&right)?;
        let velocity = free + inverse_mass * &impulse;
        let fits = |i: usize| {
            if mode(i) == 0.0 {
                impulse[i].abs() <= levels[i][0]
            } else {
                mode(i) * velocity[i] > 0.0
            }
        };
        (0..count).all(fits).then(|| (0..count).filter(|&i| mode(i) == 0.0).count())
    });
    fitting.max().expect("some set of modes fits")
}

#[test]
fn as_many_joints_as_possible_stay_stuck() -> Outcome {
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..1500 {
        let count = random.random_range(2..=4);
        let root = DMatrix::from_fn(count, count, |_, _| random.random_range(-1.0..1.0));
        let inverse_mass = &root * root.transpose() + DMatrix::identity(count, count) * 0.05;
        let mut level = || random.random_range(0.5..2.0);
        let levels: Vec<_> =
            (0..count).map(|_| level()).map(|level| [level, 0.4 * level]).collect();
        let torque = DVector::from_fn(count, |i, _| levels[i][0] * random.random_range(-2.0..2.0));
        let (free_velocity, previous_velocity) = (&inverse_mass * torque, DVector::zeros(count));
        let expected = most_stuck(&levels, &inverse_mass, &free_velocity);

        let laws: Result<Vec<_>, _> =
            levels.iter().map(|level| StaticKinetic::new(level[0], level[1])).collect();
        let step =
            ContactStep { previous_velocity, free_velocity, inverse_mass, load: 1.0, dt: 1.0 };
        let hit = PerAxis::new(laws?)?.resolve(&step)?;
        assert_eq!(
            hit.velocity.iter().filter(|&&velocity| velocity == 0.0).count(),
            expected,
            "{levels:?} {step:?}"
        );
        for (joint, [breakaway, kinetic]) in levels.into_iter().enumerate() {
            match hit.velocity[joint] {
                0.0 => assert!(hit.impulse[joint].abs() <= breakaway),
                velocity => assert_eq!(hit.impulse[joint], -kinetic.copysign(velocity)),
            }
        }
    }
    Ok(())
}

#[test]
fn a_level_of_zero_has_its_derivative() -> Outcome {
    let (level, plain) = (Dual64::new(0.0, 1.0), |values: [f64; 2]| values.map(Dual64::from));
    // The other joint is held, and then slides. Holding it lessens the first one's mobility to 1/2.
    for (other, mobility) in [(100.0, 0.5), (0.1, 1.0)] {
        let arm = PerAxis::new([Coulomb::new(level)?, Coulomb::new(other.into())?])?;
        for direction in [1.0, -1.0] {
            let hit = arm.resolve(&ContactStep {
                previous_velocity: plain([0.0; 2]),
                free_velocity: plain([0.3 * direction, 0.02]),
                inverse_mass: [[1.0, -1.0], [-1.0, 2.0]].map(plain),
                load: 1.0.into(),
                dt: 0.01.into(),
            })?;
            assert_within(hit.impulse[0].eps, -0.01 * direction, 1e-17);
            assert_within(hit.velocity[0].eps, -0.01 * direction * mobility, 1e-17);
        }
    }
    Ok(())
}
