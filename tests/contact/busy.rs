//! Steps that stop and break away all the time. Plain floats take them on the quick path, and dual
//! numbers on the general one.

use std::cell::Cell;

use friction_models::Real;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use nalgebra::convert;
use num_dual::Dual64;

use super::scenes::*;
use crate::common::*;

/// Each kind of law that the quick path takes or must refuse.
fn laws<T: Real>() -> friction_models::Result<Vec<Box<dyn DryLaw<T>>>> {
    let [high, low, knee, drag] = [4.905, 2.943, 2e-3, 150.0].map(convert::<f64, T>);
    let (levels, oil) = (StaticKinetic::new(high, low)?, Viscous::new(drag)?);
    Ok(vec![
        Box::new(levels),
        Box::new(levels.plus(oil)),
        Box::new(Stribeck::new(high, low, knee)?.plus(oil)),
        Box::new(Stribeck::rising(low, high, knee)?),
        Box::new(Asymmetric::new(levels, Coulomb::new(T::zero())?.plus(oil))),
    ])
}

#[test]
fn the_quick_path_takes_the_general_ones_steps() -> Outcome {
    for (quick, general) in laws::<f64>()?.iter().zip(laws::<Dual64>()?) {
        let (mut body, mut twin) =
            (Body::new(1.0, 0.0)?, Body::new(Dual64::from(1.0), 0.0.into())?);
        let mut turns = 0;
        for step in 0..3000 {
            let (force, before) = (9.0 * (0.832 * f64::from(step) + 0.3).sin(), body.velocity());
            let friction = body.step(quick, force, 1e-3);
            assert_within(friction, twin.step(&general, force.into(), 1e-3.into()).re, 1e-10);
            assert_within(body.velocity(), twin.velocity().re, 1e-13);
            assert_within(body.position(), twin.position().re, 1e-12);
            assert_eq!(body.is_stuck(), twin.is_stuck());
            turns += u32::from(before != 0.0 && before * body.velocity() <= 0.0);
        }
        assert!(turns > 200, "{turns}");
    }
    Ok(())
}

/// The same in a plane, where a tenth of the steps turn by more than a right angle.
#[test]
fn the_quick_path_takes_the_general_ones_turns_and_stops() -> Outcome {
    fn laws<T: Real>() -> friction_models::Result<Vec<Dry<T, 2>>> {
        let [high, low, drag] = [[4.905; 2], [2.943; 2], [150.0; 2]].map(cast::<T, 2>);
        let oval = StaticKinetic::new(cast([6.0, 4.0]), cast([4.0, 2.0]))?;
        Ok(vec![
            Box::new(StaticKinetic::new(high, low)?),
            Box::new(Stribeck::new(high, low, convert(2e-3))?.plus(Viscous::new(drag)?)),
            Box::new(oval.rotated([[0.6, 0.8], [-0.8, 0.6]].map(cast))?),
            Box::new(oval),
        ])
    }
    for (quick, general) in laws::<f64>()?.iter().zip(laws::<Dual64>()?) {
        let (mut body, mut turns, mut stops) = (Body::new(1.0, [0.0; 2])?, 0, 0);
        for step in (0..5000).map(f64::from) {
            let (size, before) = (0.7 + 0.4 * (0.01 * step).sin(), body.velocity());
            let force = [9.0 * size * (0.832 * step).sin(), 5.0 * size * (0.448 * step).sin()];
            let mut twin = Body::new(Dual64::from(1.0), cast(before))?;
            body.set_position([0.0; 2]);
            let expected = plain(twin.step(&general, cast(force), 1e-3.into()));
            assert_all_within(&body.step(quick, force, 1e-3), &expected, 1e-10);
            assert_all_within(&body.velocity(), &plain(twin.velocity()), 1e-13);
            assert_all_within(&body.position(), &plain(twin.position()), 1e-16);
            assert_eq!(body.is_stuck(), twin.is_stuck());
            turns += u32::from(dot(&before, &body.velocity()) < 0.0);
            stops += u32::from(before != [0.0; 2] && body.is_stuck());
        }
        assert!(turns > 30 && stops > 30, "{turns}, {stops}");
    }
    Ok(())
}

/// A law that does not say that it is monotone, and so gets the general search.
struct Unannounced<L>(L);

impl<const N: usize, L> Model<f64, [f64; N]> for Unannounced<L> {}
impl<const N: usize, L: Law<f64, [f64; N]>> Law<f64, [f64; N]> for Unannounced<L> {
    fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        self.0.add_force(velocity, load, out);
    }

    fn add_jacobian(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        self.0.add_jacobian(velocity, load, out);
    }
}

#[test]
fn a_monotone_law_goes_straight_to_the_step_that_the_search_finds() -> Outcome {
    fn sweep<const N: usize>() -> Outcome {
        for mut draw in scenes(150) {
            let shape = [Transition::Linear, Transition::Polynomial, Transition::Tanh];
            let law = Coulomb::new([1.0; N])?
                .with_transition(shape[draw.seed as usize % 3])
                .with_transition_velocity(draw.decades(-7.0, -1.0))?
                .plus(Viscous::new(draw.levels())?);
            assert!(law.is_monotone());
            let (mut body, dt) =
                (Body::new(draw.decades(-2.0, 1.0), [0.0; N])?, draw.decades(-4.0, -1.0));
            for _ in 0..20 {
                let (mut twin, force) = (body, draw.vector(2.0));
                let size = norm(&body.velocity()) + 4.0 * dt / body.mass();
                let expected = twin.step_smooth(&Unannounced(law), force, dt);
                assert_all_within(&body.step_smooth(&law, force, dt), &expected, 1e-9);
                assert_all_within(&body.velocity(), &twin.velocity(), 1e-12 * size);
            }
        }
        Ok(())
    }
    sweep::<1>().and(sweep::<2>())
}

thread_local!(static EVALUATIONS: Cell<u32> = const { Cell::new(0) });

/// The same for a law with memory, which then has no slope for Newton's method.
impl<const N: usize, L: StatefulLaw<f64, [f64; N]>> StatefulLaw<f64, [f64; N]> for Unannounced<L> {
    type State = L::State;

    fn rest_state(&self) -> L::State {
        self.0.rest_state()
    }

    fn rates(&self, state: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        self.0.rates(state, v, load, rate, force);
    }

    fn step_under(&self, state: &mut L::State, v: [f64; N], load: f64, dt: f64) -> [f64; N] {
        EVALUATIONS.set(EVALUATIONS.get() + 1);
        self.0.step_under(state, v, load, dt)
    }
}

#[test]
fn tangents_reach_the_balance_that_secants_reach() -> Outcome {
    for mut draw in scenes(1500) {
        let (ratio, knee, stiffness) =
            (draw.decades(0.0, 0.5), draw.decades(-4.0, 0.0), draw.decades(2.0, 7.0));
        let curve = if draw.one_in(6) {
            Stribeck::rising([1.0], [ratio], knee)?
        } else {
            Stribeck::new([ratio], [1.0], knee)?
        };
        let law = LuGre::new(curve.with_shape(draw.between(0.5, 2.5))?, stiffness)?
            .with_bristle_damping(draw.between(0.0, 1.0) * stiffness.sqrt())?
            .with_damping_velocity(draw.decades(-3.0, 1.0))?
            .plus(Viscous::new([draw.decades(-2.0, 1.0)])?);
        let (mut body, dt) = (Body::new(draw.decades(-2.0, 1.0), [0.0])?, draw.decades(-4.0, -1.5));
        let mut state = law.rest_state();
        for _ in 0..30 {
            let (mut twin, mut twin_state, force) = (body, state, draw.vector(2.0 * ratio));
            let (before, size) = (state, body.velocity()[0].abs() + 4.0 * dt / body.mass());
            twin.step_stateful(&Unannounced(law), &mut twin_state, force, dt);
            body.step_stateful(&law, &mut state, force, dt);
            let ([found], [expected]) = (body.velocity(), twin.velocity());
            assert!(
                (found - expected).abs() <= 1e-10 * size,
                "scene {}: {found:e}, {expected:e}",
                draw.seed
            );

            // Central differences check the slope itself.
            let force_at = |v: f64| law.step(&mut before.clone(), [v], dt)[0];
            let (v, h) = (found, 1e-5 * found.abs());
            let slope = law.step_slope(&before, v, 1.0, dt).expect("LuGre has a slope");
            assert_within(
                slope * h,
                0.5 * (force_at(v + h) - force_at(v - h)),
                1e-11 * (1.0 + force_at(v).abs()),
            );
        }
    }
    Ok(())
}

/// The tyre's step is integrated, so its force has noise that no search can get below.
#[test]
fn the_search_does_not_chase_the_noise_of_an_integrated_step() -> Outcome {
    for mut draw in scenes(40) {
        let curve = Stribeck::new([1.5, 0.9], [1.0, 0.6], draw.decades(-3.0, -1.0))?;
        let tyre =
            Tyre::new(LuGre::new(curve, draw.decades(2.0, 3.0))?, 0.2)?.with_elastic_share(0.5)?;
        let law = Unannounced(tyre.rolling_at(draw.decades(-3.0, 1.0)));
        let (mut body, dt) =
            (Body::new(draw.decades(-2.0, 0.0), [0.0; 2])?, draw.decades(-3.0, -1.5));
        let mut state = law.rest_state();
        for _ in 0..30 {
            let (before, force) = (body.velocity(), draw.vector(2.0));
            EVALUATIONS.set(0);
            let friction = body.try_step_stateful(&law, &mut state, force, dt)?;
            assert!(EVALUATIONS.get() <= 100, "scene {}: {}", draw.seed, EVALUATIONS.get());
            let implied =
                [0, 1].map(|i| body.mass() * (body.velocity()[i] - before[i]) / dt - force[i]);
            assert_all_within(&friction, &implied, 2e-8);
        }
    }
    Ok(())
}

#[test]
fn a_turn_is_the_same_in_any_unit_of_mass() -> Outcome {
    let turned = |unit: f64| -> friction_models::Result<[f64; 2]> {
        let mut body = Body::new(unit, [1.0, 0.2])?;
        body.try_step(&Coulomb::new([unit; 2])?, [-3.0 * unit, 0.5 * unit], 0.5)?;
        Ok(body.position())
    };
    for unit in [1e-170, 1e170] {
        assert_all_within(&turned(unit)?, &turned(1.0)?, 1e-14);
    }
    Ok(())
}

/// Without friction, `x = (v − F/c)·(1 − e^(−c·t))/c + F·t/c` for a unit mass.
#[test]
fn friction_below_rounding_does_not_shift_a_reversal() -> Outcome {
    let law = Coulomb::new([0.5; 2])?.plus(Viscous::new([2.0; 2])?);
    for load in [1e-15, 1e-16, 1e-17, 1e-200] {
        let mut body = Body::new(1.0, [1.0, 0.0])?.with_normal_load(load)?;
        body.step(&law, [-3.0, 0.0], 1.0);
        assert_within(body.position()[0], 1.25 * (1.0 - (-2.0_f64).exp()) - 1.5, 1e-14);
    }
    Ok(())
}

/// Heavy damping gives this step three balances, which a scan finds at 0.09368, 0.00219 and
/// −0.00125.
#[test]
fn a_body_that_slows_sharply_takes_the_first_balance() -> Outcome {
    let law = LuGre::new(Stribeck::new(1.27, 0.28, 1.3e-3)?, 320.0)?.with_bristle_damping(280.0)?;
    let mut body = Body::new(0.026, 0.57)?.with_normal_load(83.0)?;
    body.step_stateful(&law, &mut 2.460625e-3, 0.092, 0.048);
    assert_within(body.velocity(), 0.09368, 1e-5);
    Ok(())
}
