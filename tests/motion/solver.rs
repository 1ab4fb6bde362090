//! The impulse solver.

use friction_models::prelude::*;
use nalgebra::{DMatrix, DVector, Matrix3, Vector3, dvector};
use num_dual::Dual64;
use proptest::array::{uniform3, uniform9};
use proptest::prelude::*;

use crate::common::*;

#[test]
fn impulses_match_the_reference_to_1e_10() -> Outcome {
    for case in reference("contact.json") {
        let (free, dt) = (DVector::from_vec(numbers(&case["free_velocity"])), number(&case["dt"]));
        let rows: Vec<f64> =
            case["inverse_mass"].as_array().unwrap().iter().flat_map(numbers).collect();
        let inverse_mass = DMatrix::from_row_slice(free.len(), free.len(), &rows);
        let law = Coulomb::new(DVector::from_vec(numbers(&case["limit"])))?;
        let short = law.impulse(free.clone(), &inverse_mass, dt)?;
        let step = ContactStep {
            previous_velocity: free.clone(),
            free_velocity: free,
            inverse_mass,
            load: 1.0,
            dt,
        };
        for hit in [short, law.resolve(&step)?] {
            let (impulse, velocity) = (numbers(&case["impulse"]), numbers(&case["velocity"]));
            assert_eq!(hit.stuck, case["stuck"], "{case}");
            assert_all_within(hit.impulse.as_slice(), &impulse, 1e-10 * norm(&impulse));
            assert_all_within(hit.velocity.as_slice(), &velocity, 1e-10 * norm(&velocity));
        }
    }
    Ok(())
}

fn inverse_mass() -> impl Strategy<Value = Matrix3<f64>> {
    let coupled = (uniform9(-1.0..1.0), decades(-3.0, 0.0)).prop_map(|(entries, floor)| {
        let root = Matrix3::from_column_slice(&entries);
        root * root.transpose() + Matrix3::identity() * floor
    });
    prop_oneof![4 => coupled, 1 => decades(-2.0, 2.0).prop_map(|mobility| Matrix3::identity() * mobility)]
}

/// Checks the optimality conditions on the leading axes.
fn assert_optimal(
    limits: &[f64],
    inverse_mass: &DMatrix<f64>,
    free: &DVector<f64>,
    (impulse, velocity, stuck): (DVector<f64>, DVector<f64>, bool),
    tolerance: f64,
) {
    let size = free.norm() + (inverse_mass.abs() * impulse.abs()).norm();
    assert_all_within(
        velocity.as_slice(),
        (free + inverse_mass * &impulse).as_slice(),
        tolerance * size,
    );
    let gripped = || (0..limits.len()).filter(|&axis| limits[axis] > 0.0);
    assert!((0..limits.len()).all(|axis| limits[axis] > 0.0 || impulse[axis] == 0.0));
    let shares: Vec<f64> = gripped().map(|axis| impulse[axis] / limits[axis]).collect();
    if stuck {
        assert!(gripped().all(|axis| velocity[axis] == 0.0) && norm(&shares) <= 1.0 + tolerance);
    } else if !shares.is_empty() {
        // On the surface, and opposed to the final slip: k∘v⁺ = −|k∘v⁺|·P/k.
        assert_within(norm(&shares), 1.0, tolerance);
        let slip: Vec<f64> = gripped().map(|axis| limits[axis] * velocity[axis]).collect();
        let opposed: Vec<f64> = shares.iter().map(|share| -share * norm(&slip)).collect();
        assert_all_within(&slip, &opposed, tolerance * size * norm(limits));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_impulse_is_optimal_for_limit_ratios_up_to_1e6(limits in prop_oneof![4 => limits::<3>(-3.0, 3.0), 1 => decades(-2.0, 2.0).prop_map(|limit| [limit; 3])], matrix in inverse_mass(), free in uniform3(signed(-4.0, 3.0)), axes in 1..4_usize) {
        let (limits, free) = (DVector::from_row_slice(&limits[..axes]), DVector::from_row_slice(&free[..axes]));
        let matrix = DMatrix::from_fn(axes, axes, |row, column| matrix[(row, column)]);
        let hit = Coulomb::new(limits.clone())?.impulse(free.clone(), &matrix, 1.0)?;
        assert_optimal(limits.as_slice(), &matrix, &free, (hit.impulse, hit.velocity, hit.stuck), 1e-12);
        let hit = Coulomb::new(limits.clone().cast::<f32>())?.impulse(free.clone().cast(), &matrix.clone().cast(), 1.0)?;
        assert_optimal(limits.as_slice(), &matrix, &free, (hit.impulse.cast(), hit.velocity.cast(), hit.stuck), 1e-4);
    }

    #[test]
    fn without_a_push_a_step_never_adds_energy(limits in limits::<3>(-2.0, 2.0), drag in limits::<3>(-2.0, 2.0), angles in uniform3(-3.0..3.0), matrix in inverse_mass(), v in uniform3(signed(-3.0, 2.0)), dt in decades(-6.0, 4.0)) {
        let (limits, v) = (Vector3::from(limits), Vector3::from(v));
        let law = Stribeck::new(limits * 2.0, limits, 0.1)?.rotated(rotation(angles).into())?.plus(Viscous::new(Vector3::from(drag))?);
        let hit = law.resolve(&ContactStep { previous_velocity: v, free_velocity: v, inverse_mass: matrix, load: 1.0, dt })?;
        let energy = |v: Vector3<f64>| v.dot(&matrix.cholesky().unwrap().solve(&v));
        prop_assert!(energy(hit.velocity) <= energy(v) * (1.0 + 1e-11));
        assert_all_within(hit.velocity.as_slice(), (v + matrix * hit.impulse).as_slice(), 1e-8 * v.norm());
        prop_assert!(!hit.stuck || limits.min() == 0.0 || hit.velocity == Vector3::zeros());
    }

    #[test]
    fn a_rotated_problem_has_the_rotated_answer(limits in limits::<3>(-1.0, 1.0), angles in uniform3(-3.0..3.0), matrix in inverse_mass(), before in uniform3(signed(-1.0, 0.0)), free in uniform3(-3.0..3.0)) {
        let (limits, frame) = (Vector3::from(limits), Matrix3::from(rotation(angles)));
        let law = Viscous::new(Vector3::new(0.5, 0.0, 2.0))?.plus(StaticKinetic::new(limits * 2.0, limits)?);
        let step = ContactStep { previous_velocity: before.into(), free_velocity: free.into(), inverse_mass: matrix, load: 2.0, dt: 0.3 };
        let turned = ContactStep { previous_velocity: frame * step.previous_velocity, free_velocity: frame * step.free_velocity, inverse_mass: frame * matrix * frame.transpose(), ..step };
        let (local, world) = (law.resolve(&step)?, law.rotated(frame)?.resolve(&turned)?);
        prop_assert_eq!(local.stuck, world.stuck);
        assert_all_within(world.impulse.as_slice(), (frame * local.impulse).as_slice(), 1e-10 * (1.0 + local.impulse.norm()));
    }

    #[test]
    fn a_change_of_units_changes_nothing(limits in limits::<3>(-1.0, 1.0), matrix in inverse_mass(), free in uniform3(signed(-1.0, 1.0)), mass in decades(-140.0, 140.0), speed in decades(-160.0, 160.0), axes in 1..4_usize) {
        let (law, free) = (Coulomb::new(DVector::from_row_slice(&limits[..axes]))?, DVector::from_row_slice(&free[..axes]));
        let matrix = DMatrix::from_fn(axes, axes, |row, column| matrix[(row, column)]);
        let (plain, converted) = (law.impulse(free.clone(), &matrix, 1.0)?, law.impulse(free * speed, &(matrix / mass), mass * speed)?);
        assert_all_within((converted.impulse / (mass * speed)).as_slice(), plain.impulse.as_slice(), 1e-10 * plain.impulse.norm());
    }
}

#[test]
fn the_breakaway_limit_applies_at_rest_and_at_a_reversal() -> Outcome {
    let law = StaticKinetic::new(4.0, 1.0)?;
    let after = |previous_velocity: f64, push: f64| {
        let step = ContactStep {
            previous_velocity,
            free_velocity: previous_velocity + push,
            inverse_mass: 1.0,
            load: 1.0,
            dt: 1.0,
        };
        law.resolve(&step).map(|hit| (hit.velocity, hit.stuck))
    };
    assert_eq!(after(0.0, 4.0)?, (0.0, true));
    assert_eq!(after(0.0, 5.0)?, (4.0, false));
    assert_eq!(after(0.5, 2.0)?, (1.5, false));
    assert_eq!(after(0.5, -3.0)?, (0.0, true));
    assert_eq!(after(0.5, -4.25)?, (-2.75, false));
    Ok(())
}

#[test]
fn viscous_terms_are_implicit_and_the_level_is_the_previous_speeds() -> Outcome {
    let law = Stribeck::new(3.0, 1.0, 2.0)?.plus(Viscous::new(4.0)?).plus(Coulomb::new(0.5)?);
    let hit = law.resolve(&ContactStep {
        previous_velocity: 2.0,
        free_velocity: 9.0,
        inverse_mass: 0.5,
        load: 2.0,
        dt: 3.0,
    })?;
    let level = 1.5 + 2.0 * (-1.0_f64).exp();
    assert_relative(hit.velocity, (9.0 - 0.5 * 6.0 * level) / (1.0 + 0.5 * 3.0 * 4.0), 1e-14);
    assert_relative(hit.impulse, (hit.velocity - 9.0) / 0.5, 1e-14);
    let skate = Stribeck::new([3.0, 0.0], [1.0, 0.0], 2.0)?;
    let step = ContactStep {
        previous_velocity: [2.0, 5.0],
        free_velocity: [9.0, 0.0],
        inverse_mass: [[1.0, 0.0], [0.0, 1.0]],
        load: 1.0,
        dt: 1.0,
    };
    assert_relative(skate.resolve(&step)?.impulse[0], 0.5 - level, 1e-14);
    Ok(())
}

#[test]
fn derivatives_pass_through_the_solver() -> Outcome {
    fn first_impulse<T: friction_models::Real>(limit: T, axes: usize, coupling: f64) -> T {
        let lift = nalgebra::convert::<f64, T>;
        let law = Coulomb::new(DVector::from_fn(
            axes,
            |axis, _| if axis == 0 { limit } else { lift(0.5) },
        ))
        .unwrap();
        let matrix = DMatrix::from_fn(axes, axes, |row, column| {
            lift(if row == column { 1.0 } else { coupling })
        });
        law.impulse(DVector::from_fn(axes, |axis, _| lift(0.7 + axis as f64)), &matrix, T::one())
            .unwrap()
            .impulse[0]
    }
    for (limit, axes, coupling) in
        [(0.5, 1, 0.0), (0.5, 2, 0.0), (0.5, 3, 0.0), (0.9, 2, 0.3), (0.9, 3, 0.3)]
    {
        let difference = (first_impulse(limit + 1e-5, axes, coupling)
            - first_impulse(limit - 1e-5, axes, coupling))
            / 2e-5;
        assert_relative(
            first_impulse(Dual64::new(limit, 1.0), axes, coupling).eps,
            difference,
            1e-7,
        );
    }
    Ok(())
}

#[test]
fn bad_steps_are_refused() -> Outcome {
    let identity = [[1.0, 0.0], [0.0, 1.0]];
    for law in [Coulomb::new([1.0, 1.0])?, Coulomb::new([1.0, 0.2])?, Coulomb::new([1.0, 0.0])?] {
        let step = ContactStep {
            previous_velocity: [0.0; 2],
            free_velocity: [1.0; 2],
            inverse_mass: identity,
            load: 1.0,
            dt: 0.1,
        };
        for matrix in [
            [[1.0, 2.0], [2.0, 1.0]],
            [[1.0, 0.5], [0.0, 1.0]],
            [[1.0, 0.0], [0.5, 1.0]],
            [[-1.0, 0.0], [0.0, -1.0]],
            [[1.0, 1.001], [1.001, 1.0]],
            [[0.0, 1.0], [1.0, 0.0]],
        ] {
            assert_refused(law.impulse([1.0; 2], &matrix, 0.1), "positive definite");
            assert_refused(
                law.resolve(&ContactStep { inverse_mass: matrix, ..step }),
                "positive definite",
            );
        }
        for bad in [f64::NAN, f64::INFINITY] {
            assert_refused(law.impulse([1.0, bad], &identity, 0.1), "free velocity[1]");
            assert_refused(
                law.impulse([1.0; 2], &[[bad, 0.0], [0.0, bad]], 0.1),
                "inverse mass[0]",
            );
            assert_refused(law.impulse([1.0; 2], &identity, bad), "normal impulse");
            assert_refused(law.resolve(&ContactStep { load: bad, ..step }), "load");
        }
        assert_refused(law.resolve(&ContactStep { dt: -0.1, ..step }), "dt is -0.1");
        assert_refused(law.plus(Coulomb::new([0.1, 0.7])?).resolve(&step), "sum of ellipsoids");
        let lifted = law.impulse([1.0; 2], &identity, -3.0)?;
        assert_eq!((lifted.impulse, lifted.velocity, lifted.stuck), ([0.0; 2], [1.0; 2], false));
    }
    let dynamic = Coulomb::new(dvector![1.0, 0.2])?;
    assert_refused(
        dynamic.impulse(dvector![1.0], &DMatrix::identity(2, 2), 0.1),
        "free velocity has length 1",
    );
    assert_refused(
        dynamic.impulse(dvector![1.0, 1.0], &DMatrix::identity(4, 1), 0.1),
        "inverse mass has length 4",
    );
    assert_refused(
        dynamic.impulse(dvector![1.0, 1.0], &DMatrix::identity(2, 1), 0.1),
        "inverse mass has length 2",
    );
    Ok(())
}
