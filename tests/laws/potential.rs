//! The dissipation potential.

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{Error, Real};
use nalgebra::{Matrix2, Vector2};
use num_dual::{Dual2_64, Dual64};
use proptest::array::uniform3;
use proptest::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::common::*;

const TRANSITIONS: [Transition; 3] = [Transition::Linear, Transition::Polynomial, Transition::Tanh];

type Laws<T> = Vec<Box<dyn Law<T, [T; 3]>>>;

fn laws<T: Real>(
    limits: [f64; 3],
    shape: Transition,
    frame: [[f64; 3]; 3],
) -> Result<Laws<T>, Error> {
    let lift = nalgebra::convert::<f64, T>;
    let widths = limits.map(|limit| lift(if limit == 0.0 { 1.0 } else { 0.01 / limit }));
    let dry = Coulomb::new(limits.map(lift))?
        .with_transition(shape)
        .with_transition_velocities(widths)?;
    let oil = Viscous::new([0.3, 0.0, 2.0].map(lift))?;
    let line = |axis: usize| {
        Coulomb::new(lift(limits[axis % 3]))?
            .with_transition(shape)
            .with_transition_velocity(lift(0.02))
    };
    let joint = |axis: usize| Ok::<_, Error>(Asymmetric::new(line(axis)?, line(axis + 1)?));
    let turned = dry.plus(oil).rotated(frame.map(|column| column.map(lift)))?;
    Ok(vec![
        Box::new(dry),
        Box::new(oil),
        Box::new(turned.plus(dry.at_load(lift(0.7))?)),
        Box::new(PerAxis::new([joint(0)?, joint(1)?, joint(2)?])?),
    ])
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_gradient_is_minus_the_force(limits in limits(-1.0, 1.0), v in uniform3(signed(-8.0, 1.0)), load in -0.5..5.0_f64, angles in uniform3(-3.0..3.0)) {
        for shape in TRANSITIONS {
            let frame = rotation(angles);
            for (plain, dual) in laws::<f64>(limits, shape, frame)?.iter().zip(laws::<Dual64>(limits, shape, frame)?) {
                let seeded = |axis: usize| [0, 1, 2].map(|i| Dual64::new(v[i], f64::from(i == axis)));
                let found = [0, 1, 2].map(|axis| dual.dissipation_potential_under(seeded(axis), load.into()).unwrap());
                let force = plain.force_under(v, load);
                assert_all_within(&found.map(|potential| -potential.eps), &force, 1e-12 * norm(&force));
                assert_relative(plain.dissipation_potential_under(v, load).unwrap(), found[0].re, 1e-12);
                assert_eq!(plain.dissipation_potential([0.0; 3]), Some(0.0));
            }
        }
    }
}

/// A gradient cannot see a jump between the branches, but the integral of the force can.
#[test]
fn the_potential_is_the_integral_of_the_force() -> Outcome {
    for shape in TRANSITIONS {
        let law = Coulomb::new(2.0)?.with_transition(shape).with_transition_velocity(0.5)?;
        let (mut integral, step) = (0.0, 1e-3);
        for speed in (1..=12_000).map(|index| f64::from(index) * step) {
            let simpson =
                law.force(speed - step) + 4.0 * law.force(speed - step / 2.0) + law.force(speed);
            integral -= simpson * step / 6.0;
            assert_relative(law.dissipation_potential(-speed).unwrap(), integral, 1e-11);
        }
    }
    Ok(())
}

#[test]
fn the_curvature_at_rest_is_the_slope_of_the_force() -> Outcome {
    for (shape, slope) in TRANSITIONS.into_iter().zip([1.0, 1.875, 1.0]) {
        let law = Coulomb::new([Dual2_64::from(2.0); 2])?.with_transition(shape);
        let at_rest = [Dual2_64::from(0.0).derivative(), 0.0.into()];
        assert_relative(law.dissipation_potential(at_rest).unwrap().v2, 2e6 * slope, 1e-15);
    }
    Ok(())
}

#[test]
fn a_law_with_no_potential_says_so_at_every_velocity() -> Outcome {
    let (skate, curve) = (Coulomb::new([1.0, 0.2])?, Stribeck::new(1.5, 1.0, 0.1)?);
    for v in [0.0, 1e-7, -3.0] {
        assert_eq!(skate.dissipation_potential([v; 2]), None);
        assert_eq!(Viscous::new([1.0; 2])?.plus(skate).dissipation_potential([v; 2]), None);
        assert_eq!(Asymmetric::new(Coulomb::new(1.0)?, curve).dissipation_potential(v), None);
    }
    Ok(())
}

#[test]
fn extreme_speeds_keep_their_digits() -> Outcome {
    let floor = Coulomb::new([2.0; 2])?;
    assert_relative(floor.dissipation_potential([3e200, 4e200]).unwrap(), 1e201, 1e-15);
    let fine = floor.with_transition_velocity(1e-200)?;
    assert_relative(fine.dissipation_potential([3e-201, 4e-201]).unwrap(), 0.25e-200, 1e-15);
    assert!(floor.dissipation_potential_under([f64::NAN, 0.0], 0.0).unwrap().is_nan());
    Ok(())
}

#[test]
fn a_line_search_makes_every_implicit_step_converge() -> Outcome {
    let mut random = StdRng::seed_from_u64(1);
    let mut failures = [0, 0];
    for case in 0..200 {
        let limits = Vector2::from_fn(|_, _| random.random_range(0.1..1.0));
        let law = Coulomb::new(limits)?.with_transition(TRANSITIONS[case % 3]);
        let law = law.with_transition_velocities(limits.map(|limit| 1e-4 / limit))?;
        let [start, free] =
            [(); 2].map(|()| Vector2::from_fn(|_, _| random.random_range(-0.1..0.1)));
        let gain = 0.2;
        let residual = |v: Vector2<f64>| v - free - gain * law.force(v);
        let merit = |v: Vector2<f64>| {
            0.5 * (v - free).norm_squared() + gain * law.dissipation_potential(v).unwrap()
        };
        for searches in [false, true] {
            let mut v = start;
            for _ in 0..50 {
                let mut step =
                    -(Matrix2::identity() - gain * law.jacobian(v)).try_inverse().unwrap()
                        * residual(v);
                // Armijo's rule, with room for the rounding of the merit.
                while searches
                    && merit(v + step) > merit(v) * (1.0 + 1e-14) + 0.1 * residual(v).dot(&step)
                {
                    step *= 0.5;
                }
                v += step;
            }
            failures[usize::from(searches)] += u32::from(residual(v).norm() > 1e-12);
        }
    }
    println!("{failures:?}");
    assert!(failures[0] > 50 && failures[1] == 0, "{failures:?}");
    Ok(())
}
