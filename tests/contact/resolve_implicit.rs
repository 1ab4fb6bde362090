//! `resolve_smooth` and `resolve_stateful` in scenes whose answer is known.

use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Error, Real, Simscape};
use nalgebra::{DMatrix, DVector, Matrix2, Vector2, convert, dvector};
use num_dual::Dual64;

use crate::common::*;

type Plane = [f64; 2];

const DT: f64 = 1.0 / 60.0;
const TURN: [Plane; 2] = [[0.6, 0.8], [-0.8, 0.6]];
/// The inverse mass of a two-link arm.
const ARM: [Plane; 2] = [[1.0, -1.0], [-1.0, 4.0]];

fn pushed(velocity: Plane, force: Plane, inverse_mass: [Plane; 2]) -> ContactStep<f64, Plane> {
    let free = Vector2::from(velocity) + Matrix2::from(inverse_mass) * Vector2::from(force) * DT;
    ContactStep {
        previous_velocity: velocity,
        free_velocity: free.into(),
        inverse_mass,
        load: 1.0,
        dt: DT,
    }
}

fn joint(kinetic: f64) -> Result<LuGre<f64>, Error> {
    LuGre::new(Stribeck::new(1.5 * kinetic, kinetic, 1e-3)?, 1e5)?.with_bristle_damping(100.0)
}

#[test]
fn drag_solves_its_linear_equation_under_any_inverse_mass() -> Outcome {
    let (oil, drag) = (Viscous::new([30.0, 700.0])?, Matrix2::new(30.0, 0.0, 0.0, 700.0));
    for inverse_mass in [ARM, [[1.0, 2.0], [2.0, 4.0]], [[0.0, 0.0], [0.0, 3.0]], [[0.0; 2]; 2]] {
        let step = ContactStep {
            free_velocity: [0.3, -0.2],
            ..pushed([1.0, 1.0], [0.0; 2], inverse_mass)
        };
        let relaxation =
            (Matrix2::identity() + Matrix2::from(inverse_mass) * drag * DT).try_inverse();
        let velocity = relaxation.unwrap() * Vector2::new(0.3, -0.2);
        let hit = oil.resolve_smooth(&step)?;
        assert_all_within(&hit.velocity, velocity.as_slice(), 1e-14);
        assert_all_within(&hit.impulse, (drag * velocity * -DT).as_slice(), 1e-13);
    }
    Ok(())
}

#[test]
fn coupled_joints_at_a_third_of_breakaway_stay_put() -> Outcome {
    let (arm, mut bristles) = (PerAxis::new([joint(4.0)?, joint(0.8)?])?, [0.0; 2]);
    let (mut velocity, mut path) = ([0.0; 2], 0.0);
    for _ in 0..600 {
        velocity =
            arm.resolve_stateful(&mut bristles, &pushed(velocity, [2.0, 0.4], ARM))?.velocity;
        path += norm(&velocity) * DT;
    }
    assert!(path < 1e-4, "{path}");
    assert_all_within(&bristles, &[2e-5, 4e-6], 1e-15);
    Ok(())
}

#[test]
fn a_turned_law_settles_as_its_unturned_twin_does() -> Outcome {
    let law = LuGre::new(Stribeck::new([0.8, 0.08], [0.6, 0.06], 1e-3)?, 1e6)?;
    // The sum hides the frame from the search.
    let (turned, hidden) = (law.rotated(TURN)?, law.rotated(TURN)?.plus(Viscous::new([0.0; 2])?));
    for index in 0..40 {
        let push = [0.9 - 0.01 * f64::from(index), 0.2];
        let local: Plane = (Matrix2::from(TURN).transpose() * Vector2::from(push)).into();
        let mut runs = [(Body::new(1.0, [0.0; 2])?.with_normal_load(10.0)?, [0.0; 2]); 3];
        for _ in 0..120 {
            let [twin, first, second] = &mut runs;
            twin.0.step_stateful(&law, &mut twin.1, local, DT);
            first.0.step_stateful(&turned, &mut first.1, push, DT);
            second.0.step_stateful(&hidden, &mut second.1, push, DT);
        }
        let position = Matrix2::from(TURN) * Vector2::from(runs[0].0.position());
        for (body, bristles) in runs {
            assert_all_within(&bristles, &local.map(|force| force / 1e7), 1e-15);
            assert!(norm(&body.velocity()) < 1e-12);
        }
        for (body, _) in &runs[1..] {
            assert_all_within(&body.position(), position.as_slice(), 1e-6 * position.norm());
        }
    }
    Ok(())
}

/// A push between the kinetic and the breakaway level has a creeping and a sliding solution.
#[test]
fn a_body_takes_the_solution_that_it_reaches_first() -> Outcome {
    fn check<T: Real>(law: impl Law<T> + Law<T, [T; 2]>, peak: f64) -> Outcome {
        let lift = convert::<f64, T>;
        let mut line = Body::new(lift(0.02), T::zero())?.with_normal_load(lift(20.0))?;
        let mut plane = Body::new(lift(0.02), [T::zero(); 2])?.with_normal_load(lift(20.0))?;
        // A reversal passes through rest, and must be caught on the other side too.
        for push in [8.1, -8.1] {
            for _ in 0..60 {
                line.step_smooth(&law, lift(push), lift(DT));
                plane.step_smooth(&law, [0.6 * push, 0.8 * push].map(lift), lift(DT));
            }
            let [x, y] = plane.velocity();
            for speed in [line.velocity().abs(), x.hypot(y)] {
                let force = Law::<T>::force_under(&law, speed, lift(20.0));
                assert!(speed < lift(peak) && (force + lift(8.1)).abs() < lift(1e-3), "{speed}");
            }
        }
        Ok(())
    }
    for (kinetic, peak) in [(0.3, 1e-4), (0.3, 1e-7), (0.0, 1e-4)] {
        check(Drake::new(0.5, kinetic, peak)?, peak)?;
        check(Drake::new(0.5, kinetic as f32, peak as f32)?, peak)?;
        check(Simscape::new(0.5, kinetic as f32, peak as f32)?, peak)?;
        check(BrownMcPhee::new(0.5, kinetic as f32, peak as f32)?, peak)?;
    }
    // 10x³ − 15x⁴ + 6x⁵ is 0.81 at x = 0.680.
    let mut body = Body::new(0.02_f32, 0.0)?.with_normal_load(20.0)?;
    body.step_smooth(&Drake::new(0.5, 0.3, 1e-4)?, 8.1, 1.0 / 60.0);
    assert_within(body.velocity().into(), 6.8e-5, 2e-7);
    Ok(())
}

#[test]
fn stiff_bristles_in_f32_hold_a_push_below_breakaway() -> Outcome {
    let law = LuGre::new(Stribeck::new(0.5_f32, 0.3, 1e-4)?, 1e8)?;
    let (mut body, mut bristles) = (Body::new(0.02, 0.0)?.with_normal_load(20.0)?, 0.0);
    for _ in 0..60 {
        body.step_stateful(&law, &mut bristles, 8.1, 1.0 / 60.0);
    }
    assert!(body.position() < 1e-7, "{}", body.position());
    Ok(())
}

#[test]
fn a_joint_creeps_below_its_peak_while_its_neighbour_breaks_away() -> Outcome {
    let arm = PerAxis::new([Drake::new(0.5, 0.3, 1e-4)?; 2])?;
    let mut velocity = [0.0; 2];
    for _ in 0..60 {
        velocity = arm.resolve_smooth(&pushed(velocity, [0.35, 0.7], ARM))?.velocity;
    }
    // The second slides at 0.3 with an inertia of 1/3, and its reaction of 0.4 eases the first to
    // −0.05.
    assert_within(velocity[1], 3.0 * 0.4, 1e-3);
    assert_within(arm.force(velocity)[0], 0.05, 1e-9);
    let mut velocity = [0.0; 2];
    for _ in 0..60 {
        velocity = arm.resolve_smooth(&pushed(velocity, [0.85, 0.7], ARM))?.velocity;
    }
    assert!(velocity[0] < 1e-4, "{velocity:?}");
    assert_within(arm.force(velocity)[0], -0.45, 1e-9);
    Ok(())
}

#[test]
fn joints_with_larger_states_stand_one_after_the_other() -> Outcome {
    let elements =
        |level| MaxwellSlip::new(Stribeck::new(level, level, 1.0)?, [4e4, 1e4], [0.4, 0.6], 100.0);
    let (first, second) = (elements(1.0)?, elements(3.0)?);
    let arm = PerAxis::new(vec![first, second])?;
    let mut state = StatefulLaw::<f64, DVector<f64>>::rest_state(&arm);
    let force = arm.step(&mut state, dvector![2e-5, -2e-5], 1.0);
    // The first joint's stiff element slips at 0.4, and the second's holds 0.8 of its 1.2.
    assert_all_within(force.as_slice(), &[-0.6, 1.0], 1e-15);
    assert_all_within(state.as_slice(), &[1e-5, 2e-5, 1.0, 0.0, -2e-5, -2e-5, 0.0, 0.0], 1e-20);
    Ok(())
}

#[test]
fn dual_numbers_find_the_derivative_of_the_balance() -> Outcome {
    fn impulse<T: Real>(level: T, inverse_mass: [Plane; 2]) -> Result<[T; 2], Error> {
        let lift = convert::<f64, T>;
        let curve = Stribeck::new([level, lift(0.4)], [lift(0.3); 2], lift(0.05))?;
        let step = ContactStep {
            previous_velocity: [0.01, 0.02].map(lift),
            free_velocity: [0.03, 0.05].map(lift),
            inverse_mass: inverse_mass.map(|column| column.map(lift)),
            load: lift(2.0),
            dt: lift(DT),
        };
        let bristles =
            LuGre::new(curve, lift(1e3))?.resolve_stateful(&mut [T::zero(); 2], &step)?;
        Ok([curve.resolve_smooth(&step)?.impulse[0], bristles.impulse[0]])
    }
    for inverse_mass in [ARM, [[1.0, 2.0], [2.0, 4.0]]] {
        let (above, below) =
            (impulse(0.6 + 1e-5, inverse_mass)?, impulse(0.6 - 1e-5, inverse_mass)?);
        for (index, dual) in impulse(Dual64::new(0.6, 1.0), inverse_mass)?.into_iter().enumerate() {
            assert_relative(dual.eps, (above[index] - below[index]) / 2e-5, 1e-7);
        }
    }
    Ok(())
}

#[test]
fn bad_input_is_named_and_leaves_the_state_alone() -> Outcome {
    let (arm, step) = (PerAxis::new([joint(4.0)?, joint(0.8)?])?, pushed([0.0; 2], [1.0; 2], ARM));
    let (floor, mut state) = (Coulomb::new([0.5; 2])?, [1e-6, 2e-6]);
    for (step, words) in [
        (ContactStep { dt: -1.0, ..step }, "dt is -1.0"),
        (ContactStep { load: f64::NAN, ..step }, "load is NaN"),
        (ContactStep { free_velocity: [0.0, f64::INFINITY], ..step }, "free velocity[1]"),
        (ContactStep { inverse_mass: [[1.0, 2.0], [2.0, 1.0]], ..step }, "semi-definite"),
    ] {
        assert_refused(arm.resolve_stateful(&mut state, &step), words);
        assert_refused(floor.rotated(TURN)?.resolve_smooth(&step), words);
    }
    assert_refused(arm.resolve_stateful(&mut [0.0, f64::NAN], &step), "state[1] is NaN");
    let still = arm.resolve_stateful(&mut state, &ContactStep { dt: 0.0, ..step })?;
    assert_eq!((still.velocity, state), (step.free_velocity, [1e-6, 2e-6]));

    let dynamic = ContactStep {
        previous_velocity: DVector::zeros(3),
        free_velocity: DVector::zeros(3),
        inverse_mass: DMatrix::identity(3, 3),
        load: 1.0,
        dt: DT,
    };
    assert_refused(
        Coulomb::new(dvector![1.0, 1.0])?.resolve_smooth(&dynamic),
        "must have length 2",
    );
    let bristles = Dahl::new(dvector![1.0, 1.0, 1.0], 1e3)?;
    assert_refused(bristles.resolve_stateful(&mut dvector![0.0], &dynamic), "state has length 1");

    // Plain rate-and-state friction has no force at a velocity below zero, and none can reverse
    // this.
    let parameters = RateStateParameters {
        reference_friction: 0.6,
        reference_velocity: 1.0,
        direct_effect: 0.01,
        evolution_effect: 0.015,
        slip_distance: 10.0,
    };
    let (mut body, mut age) = (Body::new(1.0, 1.0)?, 0.25);
    assert_refused(
        body.try_step_stateful(&RateState::new(parameters)?, &mut age, -1e4, 1.0),
        "did not converge",
    );
    assert_refused(body.try_step_smooth(&Coulomb::new(1.0)?, f64::NAN, DT), "force is NaN");
    assert_eq!((body, age), (Body::new(1.0, 1.0)?, 0.25));
    Ok(())
}

#[test]
fn a_velocity_near_overflow_is_not_taken_for_a_balance() -> Outcome {
    let step = ContactStep {
        previous_velocity: 0.1,
        free_velocity: 3e38,
        inverse_mass: 1.0,
        load: 1.0,
        dt: 0.01,
    };
    let hit = Coulomb::new(1.0_f32)?.resolve_smooth(&step)?;
    assert_within(f64::from(hit.velocity) / 3e38, 1.0, 1e-6);
    Ok(())
}

#[test]
fn a_balance_on_a_curved_cliff_lies_at_the_speed_of_the_cliff() -> Outcome {
    let curve = Stribeck::new([2.83, 1.44], [0.1, 0.86], 0.8)?.with_shape(1e9)?;
    let law = LuGre::new(curve, 0.47)?.with_bristle_damping(1.44)?.with_damping_velocity(0.86)?;
    let mut body = Body::new(1.0, [0.0; 2])?;
    body.try_step_stateful(&law.with_viscous(1.44)?, &mut [-3.25, 0.0], [0.0, 2.5], 1.08)?;
    assert_within(Vector2::from(body.velocity()).norm(), 0.8, 1e-7);
    Ok(())
}
