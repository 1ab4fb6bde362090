//! Inverse masses of every rank.

use friction_models::contact::FrictionConstraint;
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Impulse, Real};
use nalgebra::{DMatrix, DVector, convert};

use super::scenes::*;
use crate::common::*;

fn outer(j: [f64; 2]) -> [[f64; 2]; 2] {
    j.map(|column| j.map(|row| row * column))
}

#[test]
fn a_hinged_body_is_braked_along_its_one_direction() -> Outcome {
    let (j, floor) = ([0.1, 0.33], Coulomb::new([0.5; 2])?);
    let velocity = j.map(|part| 0.1 * part);
    let expected = j.map(|part| part * (0.1 - 0.05 * norm(&j)));
    assert_all_within(&expected, &[0.0083, 0.0273], 5e-5);

    let step = ContactStep {
        previous_velocity: velocity,
        free_velocity: velocity,
        inverse_mass: outer(j),
        load: 10.0,
        dt: 0.01,
    };
    let mut grip = FrictionConstraint::new(1e-3)?;
    grip.prepare(&floor, velocity, &outer(j), 0.01)?;
    let change = grip.solve(&floor, velocity, 0.1);
    for hit in [floor.resolve(&step)?, floor.impulse(velocity, &outer(j), 0.1)?] {
        assert_all_within(&hit.velocity, &expected, 1e-15);
        assert_all_within(&hit.impulse, &change, 1e-15);
    }
    Ok(())
}

#[test]
fn any_hinge_moves_as_its_one_axis_equation_says() -> Outcome {
    for mut draw in scenes(3000) {
        let (mut j, spin, push) =
            (draw.vector::<2>(1.0), draw.between(-1.0, 1.0), draw.between(-2.0, 2.0));
        j[0] *= [1.0, 1e-4, 0.0][draw.seed as usize % 3];
        let drag = if draw.one_in(2) { 0.0 } else { draw.decades(-1.0, 4.0) };
        let (spin, lever) = (if draw.one_in(3) { 0.0 } else { spin }, norm(&j));
        let law = StaticKinetic::new([1.5; 2], [1.0; 2])?
            .plus(Viscous::new([drag; 2])?)
            .rotated(draw.frame())?;
        let (previous_velocity, free_velocity) =
            (j.map(|j| j * spin), j.map(|j| j * (spin + push)));
        let hit = law.resolve(&ContactStep {
            previous_velocity,
            free_velocity,
            inverse_mass: outer(j),
            load: 1.0,
            dt: 1.0,
        })?;

        let (free, holds) = (spin + push, push.abs() <= 1.5 * lever);
        let slid = free.signum() * (free.abs() - lever).max(0.0) / (1.0 + drag * lever * lever);
        let stuck = holds && spin * slid <= 0.0;
        let after = if stuck { 0.0 } else { slid };
        assert_eq!(hit.stuck, stuck, "scene {}", draw.seed);
        assert_all_within(&hit.velocity, &j.map(|j| j * after), 1e-11);
        // The smallest impulse with that effect lies along j.
        assert_all_within(
            &hit.impulse,
            &j.map(|j| j * (after - free) / (lever * lever)),
            1e-9 * (1.0 + drag),
        );
    }
    Ok(())
}

#[test]
fn impulses_are_optimal_for_matrices_of_every_rank() {
    fn sweep<T: Real>(tolerance: f64) {
        for mut draw in scenes(4000) {
            let axes = 1 + draw.seed as usize % 4;
            let rank = draw.seed as usize / 4 % (axes + 1);
            let root = DMatrix::from_fn(axes, rank, |_, _| draw.between(-1.0, 1.0));
            let matrix = &root * root.transpose();
            let limits =
                DVector::from_fn(
                    axes,
                    |_, _| if draw.one_in(8) { 0.0 } else { draw.decades(-1.5, 1.0) },
                );
            let mut free = &root * DVector::from_fn(rank, |_, _| draw.between(-1.0, 1.0));
            let is_reachable = !draw.one_in(3);
            if !is_reachable {
                free += DVector::from_fn(axes, |_, _| draw.between(-1.0, 1.0))
                    * draw.decades(-3.0, 0.0);
            }
            let law = Coulomb::new(limits.map(convert::<f64, T>)).unwrap();
            let hit = law.impulse(free.map(convert), &matrix.map(convert), T::one());
            let Impulse { impulse, velocity, stuck, .. } =
                hit.unwrap_or_else(|error| panic!("scene {}: {error}", draw.seed));
            let [impulse, velocity] =
                [impulse, velocity].map(|vector| vector.map(|part| plain([part])[0]));

            let slack = tolerance * (free.norm() + matrix.norm() * impulse.norm());
            assert!(
                (&free + &matrix * &impulse - &velocity).norm() <= slack,
                "scene {}",
                draw.seed
            );
            let shares =
                impulse.zip_map(
                    &limits,
                    |impulse, limit| if impulse == 0.0 { 0.0 } else { impulse / limit },
                );
            let slip = limits.component_mul(&velocity);
            // Optimal means inside the limits, and dissipating as much as any impulse there could.
            assert!(shares.norm() <= 1.0 + tolerance, "scene {}", draw.seed);
            assert!(
                (&slip + &shares * slip.norm()).norm() <= slack * limits.max(),
                "scene {}",
                draw.seed
            );
            assert!(!stuck || slip.norm() == 0.0, "scene {}", draw.seed);

            // The pseudo-inverse gives the smallest impulse that holds.
            let weights = DMatrix::from_diagonal(&limits);
            let inverse = (&weights * &matrix * &weights).pseudo_inverse(1e-13).unwrap();
            let smallest = -&inverse * (&weights * &free);
            if is_reachable && smallest.norm() < 0.9 && limits.max() > 0.0 && inverse.norm() < 1e3 {
                assert!(
                    stuck && (&shares - smallest).norm() <= 1e3 * tolerance,
                    "scene {}",
                    draw.seed
                );
            }
        }
    }
    sweep::<f64>(1e-11);
    sweep::<f32>(2e-4);
}

#[test]
fn indefinite_matrices_are_refused() -> Outcome {
    for mut draw in scenes(500) {
        let frame = nalgebra::Matrix3::from(draw.frame::<3>());
        let values = nalgebra::vector![
            1.0,
            if draw.one_in(2) { 0.0 } else { 0.3 },
            -draw.decades(-6.0, 0.0)
        ];
        let matrix: [[f64; 3]; 3] =
            (frame * nalgebra::Matrix3::from_diagonal(&values) * frame.transpose()).into();
        let law = Coulomb::new(draw.levels::<3>())?;
        assert_refused(law.impulse([1.0; 3], &matrix, 1.0), "semi-definite");
        assert_refused(
            FrictionConstraint::new(0.0)?.prepare(&law, [0.0; 3], &matrix, 1.0),
            "semi-definite",
        );
    }
    Ok(())
}

#[test]
fn a_free_disc_stops_sliding_and_spinning_together() -> Outcome {
    let (disc, dt) = (Coulomb::disc(1.0, 1.0)?, 1e-5);
    let inverse_mass = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 2.0]];
    let (mut velocity, mut time, mut travel) = ([1.0, 0.0, 1.0], 0.0, 0.0);
    while velocity != [0.0; 3] {
        assert!(velocity[0] > 0.0 && velocity[2] > 0.0);
        let step = ContactStep {
            previous_velocity: velocity,
            free_velocity: velocity,
            inverse_mass,
            load: 1.0,
            dt,
        };
        velocity = disc.resolve(&step)?.velocity;
        (time, travel) = (time + dt, travel + velocity[0] * dt);
    }
    assert_within(time, 1.252032, 2.0 * dt);
    assert_within(travel, 0.612245, 2.0 * dt);

    let pad = StaticKinetic::disc(0.6, 0.3, 0.5)?;
    assert_all_within(
        &[*pad.breakaway(), *pad.kinetic()].concat(),
        &[0.6, 0.6, 0.2, 0.3, 0.3, 0.1],
        1e-16,
    );
    assert_refused(Coulomb::disc(0.3, 0.0), "radius is 0.0");
    assert_refused(StaticKinetic::disc(0.2, 0.3, 1.0), "kinetic is 0.3");
    Ok(())
}

#[test]
fn the_discs_ellipsoid_is_as_close_to_the_true_surface_as_stated() -> Outcome {
    let (disc, rings, spokes) = (Coulomb::disc(1.0, 1.0)?, 100, 200);
    let mut worst = [0.0_f64; 2];
    for step in 1..50 {
        let (speed, spin) = (f64::from(step) * std::f64::consts::FRAC_PI_2 / 50.0).sin_cos();
        let (mut force, mut torque) = (0.0, 0.0);
        for (ring, spoke) in (0..rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke)))
        {
            let radius = (f64::from(ring) + 0.5) / f64::from(rings);
            let (sine, cosine) =
                ((f64::from(spoke) + 0.5) * std::f64::consts::TAU / f64::from(spokes)).sin_cos();
            let slip = [speed - spin * radius * sine, spin * radius * cosine];
            let weight = 2.0 * radius / f64::from(rings * spokes) / norm(&slip);
            force -= weight * slip[0];
            torque -= weight * radius * (cosine * slip[1] - sine * slip[0]);
        }
        let ours = disc.force([speed, 0.0, spin]);
        worst =
            [worst[0].max((ours[0] - force).abs()), worst[1].max(1.5 * (ours[2] - torque).abs())];
    }
    assert_all_within(&worst, &[0.12, 0.15], 0.005);
    Ok(())
}

#[test]
fn a_velocity_that_is_only_rounding_takes_no_impulse() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(300) {
            let (j, limits) = (draw.vector::<N>(1.0), [(); N].map(|()| draw.decades(-1.5, 0.0)));
            let j = j.map(|part| part + 0.3_f64.copysign(part));
            let step = ContactStep {
                previous_velocity: [T::zero(); N],
                free_velocity: cast(draw.vector(0.1 * epsilon::<T>())),
                inverse_mass: j.map(|column| cast(j.map(|row| 10.0 * row * column))),
                load: T::one(),
                dt: T::one(),
            };
            let joints =
                PerAxis::new(cast::<T, N>(limits).map(|limit| Coulomb::new(limit).unwrap()))
                    .unwrap();
            for hit in [joints.resolve(&step), Coulomb::new(cast(limits)).unwrap().resolve(&step)] {
                let hit = hit.unwrap();
                assert!(
                    hit.stuck && norm(&plain(hit.impulse)) < 1e3 * epsilon::<T>(),
                    "scene {}",
                    draw.seed
                );
            }
        }
    }
    in_every_space!(sweep);
}

#[test]
fn an_ample_limit_holds_its_axis_however_weak_the_other_is() {
    let (free, inverse_mass) = ([3.9, 1.4], [[1.0, 0.2], [0.2, 1.0]]);
    for (weak, ample) in [(1.26, 5e159), (1e-200, 1e10), (1e-100, 1e100)] {
        let law = Coulomb::<f64, _>::new([weak, ample]).unwrap();
        let hit = law.impulse(free, &inverse_mass, 1.0).unwrap();
        // The first axis slides at its limit, and the second takes just what stops it.
        let expected = [-weak, -(1.4 - 0.2 * weak)];
        for (found, expected) in hit.impulse.into_iter().zip(expected) {
            assert!((found - expected).abs() < 1e-14, "{weak} and {ample}: {hit:?}");
        }
    }
}
