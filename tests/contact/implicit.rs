//! `Body` with smooth laws and with laws that have memory.

use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Real, Simscape};
use nalgebra::convert;
use num_dual::Dual64;

use super::scenes::*;
use crate::common::*;

#[test]
fn a_smooth_law_creeps_at_the_speed_that_holds_the_load() -> Outcome {
    let (sine, cosine) = 20_f64.to_radians().sin_cos();
    let mut body = Body::new(1.0, 0.0)?.with_normal_load(GRAVITY * cosine)?;
    (0..3600).for_each(|_| _ = body.step_smooth(&Coulomb::new(0.5).unwrap(), GRAVITY * sine, 1.0));
    assert_relative(body.position(), 3600.0 * 1e-6 * sine / cosine / 0.5, 1e-9);
    assert!(!body.is_stuck());

    let mut body = Body::new(1.0, 3.0)?;
    (0..120).for_each(|_| _ = body.step_smooth(&Viscous::new(30.0).unwrap(), 0.0, 1.0 / 30.0));
    assert_within(body.position(), 0.1, 1e-15);
    Ok(())
}

#[test]
fn a_peaked_curve_holds_up_to_its_peak_at_any_step() -> Outcome {
    fn assert_holds<const N: usize>(law: &dyn Law<f64, [f64; N]>, dt: f64) {
        let along = |size: f64| [size / (N as f64).sqrt(); N];
        let mut body = Body::new(1.0, [0.0; N]).unwrap();
        (0..20).for_each(|_| _ = body.step_smooth(law, along(1.4), dt));
        assert!(norm(&body.velocity()) < 1e-3, "{:?} at {dt}", body.velocity());
        let friction = (0..2000).fold([0.0; N], |_, _| body.step_smooth(law, along(1.6), dt));
        assert_all_within(&friction, &along(-1.0), 1e-6);
    }
    for dt in [1e-3, 1.0 / 60.0, 10.0] {
        assert_holds::<1>(&Stribeck::new([1.5], [1.0], 1e-3)?, dt);
        assert_holds::<2>(&Stribeck::new([1.5; 2], [1.0; 2], 1e-3)?, dt);
        assert_holds::<1>(&Simscape::new(1.5, 1.0, 1e-3)?, dt);
        assert_holds::<2>(&Simscape::new(1.5, 1.0, 1e-3)?, dt);
        assert_holds::<1>(&Drake::new(1.5, 1.0, 1e-3)?, dt);
        assert_holds::<2>(&Drake::new(1.5, 1.0, 1e-3)?, dt);
        assert_holds::<1>(&BrownMcPhee::new(1.5, 1.0, 1e-3)?, dt);
        assert_holds::<2>(&BrownMcPhee::new(1.5, 1.0, 1e-3)?, dt);
    }
    Ok(())
}

#[test]
fn smooth_steps_balance_momentum_and_never_add_energy() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(400) {
            let (kinetic, speed) = (draw.levels::<N>(), convert(draw.decades(-6.0, -2.0)));
            let shape = [Transition::Linear, Transition::Polynomial, Transition::Tanh]
                [draw.seed as usize % 3];
            let curve = Stribeck::new(
                cast(kinetic.map(|level| 1.5 * level)),
                cast::<T, N>(kinetic),
                convert(0.05),
            );
            let curve =
                curve.unwrap().with_transition(shape).with_transition_velocity(speed).unwrap();
            let law: Box<dyn Law<T, [T; N]>> = match draw.seed % 4 {
                0 => Box::new(Drake::new(convert(1.5), T::one(), speed).unwrap()),
                1 => Box::new(curve.rotated(draw.frame::<N>().map(cast)).unwrap()),
                _ => Box::new(curve),
            };
            let mut body = Body::new(T::one(), cast::<T, N>(draw.vector(1.0))).unwrap();
            for _ in 0..8 {
                let (before, force, dt) =
                    (plain(body.velocity()), draw.vector::<N>(2.0), draw.decades(-3.0, 1.0));
                let friction = plain(body.step_smooth(&law, cast(force), convert(dt)));
                let after = plain(body.velocity());
                let newton: [f64; N] =
                    std::array::from_fn(|i| before[i] + (force[i] + friction[i]) * dt);
                let tolerance = 2.0 * epsilon::<T>().sqrt() * (norm(&before) + 4.0 * dt);
                assert!(
                    distance(&after, &newton) <= tolerance,
                    "scene {} on {N} axes: {after:?}",
                    draw.seed
                );
                assert!(
                    dot(&friction, &after) * dt <= tolerance * norm(&after),
                    "scene {}",
                    draw.seed
                );
                assert!(
                    norm(&friction) * dt <= 1.5 * norm(&kinetic).max(1.0) * dt + tolerance,
                    "scene {}",
                    draw.seed
                );
            }
        }
    }
    in_every_space!(sweep);
}

#[test]
fn stiff_anisotropic_bristles_give_the_force_of_their_state() -> Outcome {
    let law = Dahl::new([0.5, 0.25], 1e6)?;
    let (mut body, mut state) =
        (Body::new(1.0, [0.0; 2])?.with_normal_load(10.0)?, law.rest_state());
    for force in [[-4.0, -1.0], [-3.0, -2.5]] {
        for _ in 0..3 {
            let friction = body.step_stateful(&law, &mut state, force, 1.0 / 60.0);
            assert_all_within(&friction, &state.map(|deflection| -1e7 * deflection), 1e-7);
        }
    }
    Ok(())
}

#[test]
fn in_every_scene_the_force_is_that_of_the_state() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(300) {
            let (kinetic, stiffness) = (draw.levels::<N>(), draw.decades(3.0, 7.0));
            let ratio = if draw.one_in(2) { 1.0 } else { 1.5 };
            let curve = Stribeck::new(
                cast(kinetic.map(|level| ratio * level)),
                cast::<T, N>(kinetic),
                convert(1e-2),
            );
            let law = LuGre::new(curve.unwrap(), convert(stiffness)).unwrap();
            let (mut body, mut state) =
                (Body::new(T::one(), [T::zero(); N]).unwrap(), law.rest_state());
            let dt = draw.decades(-3.0, -1.0);
            for _ in 0..8 {
                let (before, force) =
                    (plain(body.velocity()), kinetic.map(|level| draw.between(-1.2, 1.2) * level));
                let friction =
                    plain(body.step_stateful(&law, &mut state, cast(force), convert(dt)));
                let tolerance = 4.0 * epsilon::<T>().sqrt() * norm(&kinetic);
                let of_state = plain(state).map(|deflection| -stiffness * deflection);
                assert!(
                    distance(&friction, &of_state) <= tolerance,
                    "scene {} on {N} axes: {friction:?} {of_state:?}",
                    draw.seed
                );
                let gained: [f64; N] = std::array::from_fn(|i| {
                    (plain(body.velocity())[i] - before[i]) / dt - force[i]
                });
                assert!(
                    distance(&friction, &gained) <= tolerance,
                    "scene {} on {N} axes",
                    draw.seed
                );
            }
        }
    }
    in_every_space!(sweep);
}

#[test]
fn a_law_with_no_balance_gives_nan_and_not_a_guess() -> Outcome {
    /// It pushes harder than any inertia can answer, along the first axis.
    struct Runaway;
    impl<const N: usize> Model<f64, [f64; N]> for Runaway {}
    impl<const N: usize> Law<f64, [f64; N]> for Runaway {
        fn add_force(&self, velocity: &[f64], _: f64, out: &mut [f64]) {
            out[0] += 1.0 + velocity[0] * velocity[0];
        }
    }
    assert!(Body::new(1.0, [1.0])?.step_smooth(&Runaway, [0.0], 1.0)[0].is_nan());
    assert!(Body::new(1.0, [1.0; 2])?.step_smooth(&Runaway, [0.0; 2], 1.0)[0].is_nan());

    let mut body = Body::new(1.0_f64, 1.0)?;
    assert_eq!((body.step_smooth(&Viscous::new(2.0)?, 5.0, 0.0), body.velocity()), (-2.0, 1.0));
    assert!(body.step_smooth(&Viscous::new(2.0)?, 0.0, -1.0).is_nan() && body.position().is_nan());
    Ok(())
}

#[test]
fn a_smooth_step_has_a_derivative_by_the_breakaway_level() {
    fn position<T: Real>(breakaway: T) -> T {
        let lift = convert::<f64, T>;
        let law = Stribeck::new(breakaway, T::one(), lift(0.05)).unwrap();
        let mut body = Body::new(T::one(), T::zero()).unwrap();
        (0..200).for_each(|step| {
            _ = body.step_smooth(&law, lift(0.0101 * f64::from(step)), lift(0.01))
        });
        body.position()
    }
    let difference = (position(1.500_001) - position(1.499_999)) / 2e-6;
    assert!(difference < -0.01);
    assert_relative(position(Dual64::new(1.5, 1.0)).eps, difference, 1e-6);
}

#[test]
fn a_body_coasts_to_rest_through_underflow() {
    fn sweep<T: Real, const N: usize>() {
        for mut draw in scenes(10) {
            let (levels, dt) = ([convert::<f64, T>(5.0); N], convert(1.0 / 60.0));
            let (floor, bristles) =
                (Coulomb::new(levels).unwrap(), Dahl::new(levels, convert(1e6)).unwrap());
            let [mut smooth, mut bristled] =
                [Body::new(T::one(), cast::<T, N>(draw.vector(1.0))).unwrap(); 2];
            let mut state = bristles.rest_state();
            for _ in 0..600 {
                smooth.step_smooth(&floor, [T::zero(); N], dt);
                bristled.step_stateful(&bristles, &mut state, [T::zero(); N], dt);
            }
            assert!(norm(&plain(smooth.velocity())) + norm(&plain(bristled.velocity())) < 1e-25);
        }
    }
    in_every_space!(sweep);
}

#[test]
fn long_steps_on_a_turned_falling_curve_find_a_balance() -> Outcome {
    let ribbed = Stribeck::new([0.075, 0.75], [0.05, 0.5], 0.01)?;
    let mut body = Body::new(0.2, [-0.3, -0.4])?.with_normal_load(2.0)?;
    let law = ribbed.rotated([[0.6, 0.8], [-0.8, 0.6]])?;
    assert!((0..4).all(|_| norm(&body.step_smooth(&law, [0.54, -0.42], 5.0)) <= 1.5));
    for mut draw in scenes(1500) {
        let (law, force, dt) =
            (ribbed.rotated(draw.frame())?, draw.vector(0.6), draw.decades(-1.0, 2.0));
        let mut body = Body::new(0.2, draw.vector(0.5))?;
        assert!(
            (0..3).all(|_| norm(&body.step_smooth(&law, force, dt)) <= 0.751),
            "scene {}",
            draw.seed
        );
    }
    Ok(())
}

#[test]
fn a_stiff_axis_puts_no_force_on_a_frictionless_one_in_f32() -> Outcome {
    for scene in 0..240_u16 {
        let (sine, cosine) = (0.37 * f32::from(scene % 12)).sin_cos();
        let frame = [[cosine, sine], [-sine, cosine]];
        let stiffness = 10_f32.powi(5 + i32::from(scene / 12 % 5));
        let law: Box<dyn StatefulLaw<f32, [f32; 2], State = [f32; 2]>> = if scene < 120 {
            Box::new(ElasticCoulomb::new([0.0, 1.0], stiffness)?.rotated(frame)?)
        } else {
            Box::new(Dahl::new([0.0, 1.0], 0.1 * stiffness)?.rotated(frame)?)
        };
        let speed = if scene / 60 % 2 == 0 { 10.0 } else { -0.5 };
        let mut blade = Body::new(1.0, [speed * cosine, speed * sine])?.with_normal_load(10.0)?;
        let mut state = law.rest_state();
        for _ in 0..10 {
            let [x, y] = blade.step_stateful(&*law, &mut state, [-3.0, -3.0], 1.0 / 60.0);
            // A thousandth of the limit. One bit of the velocity is a force of 6e-5 over this step.
            assert!((x * cosine + y * sine).abs() < 0.01, "scene {scene}: {x}, {y}");
        }
    }
    Ok(())
}
