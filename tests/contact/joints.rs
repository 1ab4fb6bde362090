//! `PerAxis`: joints with a limit each, coupled by an arm's inverse mass.

use friction_models::Tabulated;
use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use nalgebra::{DMatrix, DVector, SMatrix, SVector, dvector};
use num_dual::Dual64;

use super::scenes::*;
use crate::common::*;

#[test]
fn joints_match_the_reference_with_held_ones_exactly_still() -> Outcome {
    for case in reference("joints.json") {
        let (free, dt) = (DVector::from_vec(numbers(&case["free_velocity"])), number(&case["dt"]));
        let rows: Vec<f64> =
            case["inverse_mass"].as_array().unwrap().iter().flat_map(numbers).collect();
        let inverse_mass = DMatrix::from_row_slice(free.len(), free.len(), &rows);
        let laws: Result<Vec<_>, _> =
            numbers(&case["limit"]).into_iter().map(Coulomb::new).collect();
        let arm = PerAxis::new(laws?)?;
        let (impulse, velocity) = (numbers(&case["impulse"]), numbers(&case["velocity"]));
        for previous in [free.clone(), &free * 0.0, -&free] {
            let mut grip = FrictionConstraint::new(0.0)?;
            grip.prepare(&arm, previous.clone(), &inverse_mass, dt)?;
            assert_all_within(
                grip.solve(&arm, free.clone(), dt).as_slice(),
                &impulse,
                1e-9 * norm(&impulse),
            );
            let (free_velocity, inverse_mass) = (free.clone(), inverse_mass.clone());
            let hit = arm.resolve(&ContactStep {
                previous_velocity: previous,
                free_velocity,
                inverse_mass,
                load: 1.0,
                dt,
            })?;
            assert_all_within(hit.impulse.as_slice(), &impulse, 1e-9 * norm(&impulse));
            assert_all_within(hit.velocity.as_slice(), &velocity, 1e-9 * norm(&velocity));
            assert!(
                velocity
                    .iter()
                    .zip(&hit.velocity)
                    .all(|(expected, found)| (*expected == 0.0) == (*found == 0.0))
            );
        }
    }
    Ok(())
}

fn arm_mass(draw: &mut Draw, rank: usize) -> SMatrix<f64, 6, 6> {
    let mut root =
        SMatrix::<f64, 6, 6>::from_fn(
            |_, column| if column < rank { draw.between(-1.0, 1.0) } else { 0.0 },
        );
    root.row_iter_mut().for_each(|mut row| row *= draw.decades(-1.0, 1.0));
    root * root.transpose()
}

#[test]
fn an_arm_holds_with_every_joint_at_95_percent() -> Outcome {
    for mut draw in scenes(200) {
        let limits = [(); 6].map(|()| draw.decades(-1.0, 1.0));
        let joint = |limit: f64| -> Box<dyn DryLaw<f64>> {
            match draw.seed % 2 {
                0 => Box::new(StaticKinetic::new(limit, 0.6 * limit).unwrap()),
                _ => Box::new(
                    Tabulated::new([0.0, 1.0], [0.6 * limit, limit])
                        .unwrap()
                        .with_breakaway(limit)
                        .unwrap(),
                ),
            }
        };
        let arm = PerAxis::new(limits.map(joint))?;
        let (inverse_mass, dt) = (arm_mass(&mut draw, 6), 1e-3);
        let torque =
            SVector::from(limits.map(|limit| if draw.one_in(2) { 0.95 } else { -0.95 } * limit));
        let from_rest = |torque: SVector<f64, 6>| {
            let free_velocity = inverse_mass * torque * dt;
            arm.resolve(&ContactStep {
                previous_velocity: SVector::zeros(),
                free_velocity,
                inverse_mass,
                load: 1.0,
                dt,
            })
        };
        let hit = from_rest(torque)?;
        assert!(hit.stuck && hit.velocity == SVector::<f64, 6>::zeros(), "scene {}", draw.seed);
        assert!(!from_rest(torque * 1.1)?.stuck);
    }
    Ok(())
}

/// Each joint is either still within its breakaway limits, or feels its law's force: at its old
/// speed or, on a rising curve, at its new one.
#[test]
fn every_joint_obeys_its_own_law_for_matrices_of_every_rank() -> Outcome {
    for mut draw in scenes(2100) {
        let arm = PerAxis::new([(); 6].map(|()| draw.joint::<f64>()))?;
        let (rank, dt) = (draw.seed as usize % 7, draw.decades(-3.0, -1.0));
        let inverse_mass = arm_mass(&mut draw, rank);
        let previous =
            SVector::from_fn(
                |_, _| if draw.one_in(2) { 0.0 } else { dt * draw.between(-5.0, 5.0) },
            );
        let free = previous + inverse_mass * SVector::from(draw.vector(2.0)) * dt;
        let hit = arm.resolve(&ContactStep {
            previous_velocity: previous,
            free_velocity: free,
            inverse_mass,
            load: 1.0,
            dt,
        });
        let hit = hit.unwrap_or_else(|error| panic!("scene {}: {error}", draw.seed));
        let mismatch = (free + inverse_mass * hit.impulse - hit.velocity).norm();
        assert!(mismatch <= 1e-9 * (free.norm() + inverse_mass.norm() * dt), "scene {}", draw.seed);
        for (axis, law) in arm.laws().iter().enumerate() {
            let (force, after) = (hit.impulse[axis] / dt, hit.velocity[axis]);
            let heading = if after == 0.0 { -force.signum() } else { after.signum() };
            let levels = [(heading * previous[axis]).max(0.0), after.abs()]
                .map(|speed| law.limits(&heading, speed, 1.0));
            let mut drag = [0.0];
            law.add_damping(&heading, &mut drag);
            let dry = -heading * (force + drag[0] * after);
            let obeys = if after == 0.0 {
                dry <= law.breakaway_limits(&heading, 1.0).max(levels[0]) + 1e-6
            } else {
                levels.iter().any(|level| (dry - level).abs() < 1e-6)
            };
            assert!(
                obeys,
                "scene {}, joint {axis}: {dry} against {levels:?} at {after}",
                draw.seed
            );
        }
    }
    Ok(())
}

#[test]
fn a_joint_that_breaks_away_falls_to_its_kinetic_level() -> Outcome {
    let arm = PerAxis::new([StaticKinetic::new(4.0, 1.0)?; 2])?;
    let inverse_mass = [[1.0, 0.0], [0.0, 1.0]];
    let step = ContactStep {
        previous_velocity: [0.0, 0.5],
        free_velocity: [5.0, -2.5],
        inverse_mass,
        load: 1.0,
        dt: 1.0,
    };
    assert_eq!(arm.resolve(&step)?.velocity, [4.0, 0.0]);
    let step = ContactStep { free_velocity: [4.0, -3.75], ..step };
    assert_eq!(arm.resolve(&step)?.velocity, [0.0, -2.75]);
    Ok(())
}

#[test]
fn as_a_law_each_axis_stands_alone() -> Outcome {
    let (bearing, seal) =
        (Coulomb::new(2.0)?.plus(Viscous::new(0.5)?), Tabulated::new([0.0, 1.0], [1.0, 3.0])?);
    let arm = PerAxis::new([&bearing as &dyn Law<f64>, &seal])?;
    assert_eq!(arm.force_under([2.0, -0.5], 10.0), [-21.0, 20.0]);
    assert_eq!(Law::<f64, [f64; 2]>::jacobian(&arm, [2.0, -0.5]), [[-0.5, 0.0], [0.0, -2.0]]);
    let (mut first, mut second) = ([0.0; 2], [0.0; 2]);
    Batch::<f64, [f64; 2]>::force_batch(
        &arm,
        [&[2.0, -4.0], &[-0.5, 1.0]],
        &[10.0, 1.0],
        [&mut first, &mut second],
    )?;
    assert_all_within(&[first, second].concat(), &[-21.0, 4.0, 20.0, -3.0], 1e-14);

    let arm = PerAxis::new(vec![StaticKinetic::new(3.0, 2.0)?; 2])?;
    assert_eq!(arm.sliding_force(dvector![1.0, -1e-3], 1.0), dvector![-2.0, 2.0]);
    let assist = BreakawayFeedforward::new(Feedforward::new(&arm), 1.0)?;
    assert_eq!(
        assist.step(&mut dvector![0.0, 0.0], dvector![1.0, -1e-3], 0.1),
        dvector![3.0, -3.0]
    );
    assert_refused(
        Body::new(1.0, dvector![0.0])?.try_step(&arm, dvector![1.0], 0.1),
        "must have length 2",
    );
    assert_refused(
        SpringBlock::new(1.0, 1.0, dvector![1.0, 1.0])?.simulate(&arm, 1.0),
        "stick independently",
    );
    assert_refused(PerAxis::new(Vec::<Coulomb<f64>>::new()), "is empty");
    Ok(())
}

#[test]
fn derivatives_pass_through_the_joints() -> Outcome {
    // The first joint holds, so the second has the mobility 4 − 1²/1.
    let lift = Dual64::from;
    let arm = PerAxis::new([Coulomb::new(lift(9.0))?, Coulomb::new(Dual64::new(1.0, 1.0))?])?;
    let inverse_mass = [[1.0, -1.0], [-1.0, 4.0]].map(|column| column.map(lift));
    let (previous_velocity, free_velocity) = ([lift(0.0); 2], [0.0, 7.0].map(lift));
    let hit = arm.resolve(&ContactStep {
        previous_velocity,
        free_velocity,
        inverse_mass,
        load: lift(1.0),
        dt: lift(1.0),
    })?;
    assert_eq!(hit.velocity.map(|part| (part.re, part.eps)), [(0.0, 0.0), (4.0, -3.0)]);
    Ok(())
}
