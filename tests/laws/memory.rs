//! LuGre and its relatives.

use friction_models::prelude::*;
use friction_models::{Coords, Error, Real};
use nalgebra::DVector;
use proptest::array::uniform3;
use proptest::prelude::*;

use crate::common::*;

fn classic<T: Real>() -> Result<LuGre<T>, Error> {
    let [breakaway, kinetic, speed, stiffness, damping, viscous] =
        [1.5, 1.0, 1e-3, 1e5, 1e5_f64.sqrt(), 0.4].map(nalgebra::convert);
    LuGre::new(Stribeck::new(breakaway, kinetic, speed)?, stiffness)?
        .with_bristle_damping(damping)?
        .with_viscous(viscous)
}

fn maxwell<T: Real>() -> Result<MaxwellSlip<T, [T; 3]>, Error> {
    MaxwellSlip::new(
        *classic()?.curve(),
        [6e4, 3e4, 1e4].map(nalgebra::convert),
        [0.2, 0.3, 0.5].map(nalgebra::convert),
        nalgebra::convert(50.0),
    )
}

#[test]
fn classic_lugre_settles_where_euler_explodes() -> Outcome {
    let law = classic::<f64>()?;
    let (mut state, mut euler, mut force) = (law.rest_state(), [0.0], 0.0);
    for _ in 0..8 {
        force = law.step(&mut state, 0.1, 1e-3);
        let mut rate = [0.0];
        law.rates(&euler, &[0.1], 1.0, &mut rate, &mut [0.0]);
        euler[0] += 1e-3 * rate[0];
    }
    assert_within(force, -1.04, 1e-14);
    assert_relative(euler[0] - 1e-5, -1e-5 * 9_f64.powi(8), 1e-9);
    Ok(())
}

/// Steps through `history` whole and in halves; `bound` is the largest deflection.
fn assert_bounded_and_composable<T: Real>(
    law: impl StatefulLaw<T>,
    history: &[(f64, f64)],
    bound: f64,
    tolerance: f64,
) {
    let (lift, plain) =
        (nalgebra::convert::<f64, T>, |value: &T| nalgebra::convert_unchecked::<T, f64>(*value));
    let mut state = law.rest_state();
    for &(velocity, dt) in history {
        let mut halves = state.clone();
        let whole = law.step(&mut state, lift(velocity), lift(dt));
        let halved = [0, 1].map(|_| law.step(&mut halves, lift(velocity), lift(dt / 2.0)))[1];
        let deflections = state.components().len().div_ceil(2);
        let [state, halves] = [&state, &halves]
            .map(|state| state.components()[..deflections].iter().map(plain).collect::<Vec<f64>>());
        assert!(state.iter().all(|z| z.abs() <= bound * (1.0 + tolerance)), "{state:?}");
        assert_all_within(&halves, &state, tolerance * bound);
        assert_within(plain(&halved), plain(&whole), tolerance * (1.5 + 1e3 * velocity.abs()));
    }
}

fn assert_all_laws_step_well<T: Real>(history: &[(f64, f64)], rounding: f64) -> Outcome {
    let lift = nalgebra::convert::<f64, T>;
    assert_bounded_and_composable(classic::<T>()?, history, 1.5e-5, rounding);
    assert_bounded_and_composable(
        ElastoPlastic::new(classic::<T>()?, lift(7e-6))?,
        history,
        1.5e-5,
        rounding.max(1e-7),
    );
    assert_bounded_and_composable(maxwell::<T>()?, history, 7.5e-5, rounding);
    for shape in [0.5, 1.0, 2.0] {
        assert_bounded_and_composable(
            Dahl::new(T::one(), lift(1e5))?.with_shape(lift(shape))?,
            history,
            1e-5,
            rounding,
        );
    }
    Ok(())
}

/// Integrates `rates` with small Runge-Kutta steps, as a check on the closed forms.
pub fn integrate<V: Coords<f64>, L: StatefulLaw<f64, V>>(
    law: &L,
    state: &L::State,
    velocity: &V,
    duration: f64,
) -> (Vec<f64>, Vec<f64>) {
    let evaluate = |z: &DVector<f64>| {
        let (mut rate, mut force) = (z.clone(), velocity.components().to_vec());
        law.rates(z.as_slice(), velocity.components(), 2.0, rate.as_mut_slice(), &mut force);
        (rate, force)
    };
    let (mut z, h) = (DVector::from_row_slice(state.components()), duration / 4000.0);
    law.switch_modes(z.as_mut_slice(), velocity.components());
    for _ in 0..4000 {
        z = runge_kutta(|z| evaluate(z).0, &z, h);
        law.switch_modes(z.as_mut_slice(), velocity.components());
    }
    (z.as_slice().to_vec(), evaluate(&z).1)
}

#[track_caller]
pub fn assert_step_solves_rates<V: Coords<f64>, L: StatefulLaw<f64, V>>(
    law: &L,
    history: &[(V, f64)],
    tolerance: f64,
) {
    let mut state = law.rest_state();
    for (velocity, dt) in history {
        let (expected_state, expected_force) = integrate(law, &state, velocity, *dt);
        let force = law.step_under(&mut state, velocity.clone(), 2.0, *dt);
        assert_all_within(
            state.components(),
            &expected_state,
            tolerance * norm(law.state_scale().components()),
        );
        assert_all_within(force.components(), &expected_force, tolerance * 10.0);
    }
}

#[test]
fn steps_solve_the_rate_equations() -> Outcome {
    let history = [
        (1e-4, 0.02),
        (5e-4, 0.016),
        (2e-4, 0.3),
        (2e-3, 0.002),
        (0.0, 1.0),
        (-1e-3, 0.025),
        (1e-3, 1e-7),
        (-4e-3, 0.02),
    ];
    let fading = classic::<f64>()?.with_damping_velocity(2e-3)?;
    assert_step_solves_rates(&fading, &history, 1e-11);
    assert_step_solves_rates(&ElastoPlastic::new(fading, 7e-6)?, &history, 1e-8);
    assert_step_solves_rates(&ElastoPlastic::new(fading, 0.0)?, &history, 1e-8);
    for (shape, tolerance) in [(0.5, 1e-6), (1.0, 1e-11), (1.000_001, 1e-11), (2.5, 1e-11)] {
        assert_step_solves_rates(&Dahl::new(1.2, 1e5)?.with_shape(shape)?, &history, tolerance);
    }
    // The Runge-Kutta reference finds each switch of modes up to one step late, hence the
    // tolerance.
    assert_step_solves_rates(&maxwell()?, &history, 2e-4);
    let plane = LuGre::new(Stribeck::new([1.5, 0.9, 0.0], [1.0, 0.4, 0.0], 1e-3)?, 1e5)?
        .with_bristle_damping(300.0)?;
    assert_step_solves_rates(
        &plane,
        &[([1e-3, 2e-4, 1.0], 1e-3), ([-4e-4, 1e-3, 0.0], 0.02), ([0.0, -1e-3, 0.0], 0.004)],
        1e-11,
    );
    Ok(())
}

#[test]
fn the_rates_are_the_published_ones() -> Outcome {
    let rate_of = |law: &dyn StatefulLaw<f64, State = f64>, z: f64, v: f64| {
        let (mut rate, mut force) = ([0.0], [0.0]);
        law.rates(&[z], &[v], 2.0, &mut rate, &mut force);
        (rate[0], force[0])
    };
    let (v, steady) = (1e-3, (1.0 + 0.5 * (-1.0_f64).exp()) / 1e5);
    let (rate, force) = rate_of(&classic()?.with_damping_velocity(2e-3)?, 5e-6, v);
    assert_relative(rate, v * (1.0 - 5e-6 / steady), 1e-14);
    assert_relative(
        force,
        -2.0 * (0.5 + 1e5_f64.sqrt() * (-0.25_f64).exp() * rate) - 0.4 * v,
        1e-14,
    );
    let alpha =
        0.5 * (std::f64::consts::PI * (9e-6 - (steady + 7e-6) / 2.0) / (steady - 7e-6)).sin() + 0.5;
    for (z, alpha) in [(-1e-5, 0.0), (6e-6, 0.0), (9e-6, alpha), (1.4e-5, 1.0)] {
        assert_relative(
            rate_of(&ElastoPlastic::new(classic()?, 7e-6)?, -z, -v).0,
            -v * (1.0 - alpha * z / steady),
            1e-13,
        );
    }
    let (rate, force) = rate_of(&Dahl::new(2.0, 100.0)?.with_shape(3.0)?, 0.01, -0.5);
    assert_all_within(&[rate, force], &[-0.5 * 1.5_f64.powi(3), -2.0], 1e-14);
    let mut rate = [9.0; 6];
    maxwell()?.rates(&[4e-6, 0.0, 0.0, 1.0, 0.0, 0.0], &[v], 1.0, &mut rate, &mut [0.0]);
    assert_all_within(
        &rate,
        &[50.0 * (0.2 - 0.24 / (steady * 1e5)) / 6e4, v, v, 0.0, 0.0, 0.0],
        1e-18,
    );
    Ok(())
}

fn assert_steady_force_is_stribecks<const N: usize>(
    limits: [f64; 3],
    velocity: [f64; 3],
) -> Outcome {
    let kinetic: [f64; N] = std::array::from_fn(|axis| limits[axis]);
    let velocity: [f64; N] = std::array::from_fn(|axis| velocity[axis]);
    let curve = Stribeck::new(
        std::array::from_fn(|axis| kinetic[axis] * (1.2 + axis as f64)),
        kinetic,
        0.01,
    )?
    .with_transition_velocity(1e-9)?;
    let law = LuGre::new(curve, 1e4)?.with_bristle_damping(1.0)?;
    let expected = curve.force_under(velocity, 3.0);
    assert_all_within(
        &law.step_under(&mut law.rest_state(), velocity, 3.0, 1e9),
        &expected,
        1e-14 * norm(&expected),
    );
    assert_all_within(
        &law.step_under(&mut law.steady_state(velocity), velocity, 3.0, 0.0),
        &expected,
        1e-13 * (norm(&expected) + norm(&velocity)),
    );
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_step_is_bounded_and_two_halves_make_a_whole(history in prop::collection::vec((signed(-6.0, 1.0), decades(-9.0, 3.0)), 1..8)) {
        assert_all_laws_step_well::<f64>(&history, 1e-14)?;
        assert_all_laws_step_well::<f32>(&history, 1e-5)?;
    }

    #[test]
    fn the_steady_force_is_the_stribeck_laws(limits in limits(-1.0, 1.0), velocity in uniform3(signed(-4.0, 1.0))) {
        assert_steady_force_is_stribecks::<1>(limits, velocity)?;
        assert_steady_force_is_stribecks::<2>(limits, velocity)?;
        assert_steady_force_is_stribecks::<3>(limits, velocity)?;
    }

    #[test]
    fn each_axis_stays_within_its_breakaway_limit(limits in limits::<3>(-1.0, 1.0), history in prop::collection::vec((uniform3(signed(-5.0, 1.0)), decades(-9.0, 3.0)), 1..8)) {
        let breakaway = limits.map(|limit| 1.5 * limit);
        let law = LuGre::new(Stribeck::new(breakaway, limits, 0.01)?, 1e4)?.with_bristle_damping(30.0)?;
        let mut state = law.rest_state();
        for (velocity, dt) in history {
            prop_assert_eq!(law.step_under(&mut state.clone(), velocity, 0.0, dt), [0.0; 3]);
            let force = law.step(&mut state, velocity, dt);
            for axis in 0..3 {
                prop_assert!((1e4 * state[axis]).abs() <= breakaway[axis] * (1.0 + 1e-14));
                prop_assert!(limits[axis] > 0.0 || force[axis] == 0.0);
            }
        }
    }
}

#[test]
fn scalar_laws_slide_steadily_on_their_curves() -> Outcome {
    fn steady_force(law: impl StatefulLaw<f64>) -> f64 {
        law.step_under(&mut law.steady_state(-1e-3), -1e-3, 2.0, 1e-5)
    }
    let level = 2.0 + (-1.0_f64).exp();
    assert_relative(steady_force(maxwell()?), level, 1e-14);
    assert_relative(steady_force(ElastoPlastic::new(classic()?, 7e-6)?), level + 4e-4, 1e-14);
    assert_relative(steady_force(Dahl::new(1.2, 1e5)?.with_shape(0.5)?), 2.4, 1e-14);
    assert_all_within(
        maxwell::<f64>()?.state_scale().components(),
        &[5e-6, 1.5e-5, 7.5e-5, 1.0, 1.0, 1.0],
        1e-19,
    );
    assert_eq!(ElastoPlastic::new(classic()?, 7e-6)?.state_scale(), 1.5e-5);
    assert_eq!(Dahl::new([2.0, 0.0], 8.0)?.state_scale(), [0.25, 1.0]);
    Ok(())
}

/// The energy that the law gives out over a cycle of slow sliding and a short dash.
fn energy_released(law: &LuGre<f64>) -> f64 {
    let mut state = law.rest_state();
    let mut cycle = || {
        let mut work = 0.0;
        for (velocity, duration) in [(1e-4, 1.0), (1.0, 2e-5)] {
            let dt = duration / 2000.0;
            for _ in 0..2000 {
                work += law.step(&mut state, velocity, dt / 2.0) * velocity * dt;
                law.step(&mut state, velocity, dt / 2.0);
            }
        }
        work
    };
    cycle();
    cycle()
}

#[test]
fn the_classic_set_is_not_passive_and_the_check_says_so() -> Outcome {
    let law = classic::<f64>()?;
    assert_within(energy_released(&law), 1.18e-3, 0.005e-3);
    let enough = 1e5_f64.sqrt() * 0.5;
    assert!(!law.is_provably_passive(1.0) && law.is_provably_passive(0.0));
    assert!(
        !law.with_viscous(enough * 0.99)?.is_provably_passive(1.0)
            && !law.with_viscous(enough)?.is_provably_passive(2.0)
    );
    assert!(!law.with_damping_velocity(0.0296)?.is_provably_passive(1.0));
    for passive in [
        law.with_viscous(enough)?,
        law.with_bristle_damping(0.0)?,
        law.with_damping_velocity(0.0294)?,
    ] {
        assert!(passive.is_provably_passive(1.0) && energy_released(&passive) < 0.0);
    }
    let plane = |breakaway, kinetic| {
        LuGre::new(Stribeck::new(breakaway, kinetic, 1e-3)?, 1e5)?
            .with_bristle_damping(4.0)?
            .with_viscous(2.0)
    };
    assert!(
        plane([3.0; 2], [2.0; 2])?.is_provably_passive(1.0)
            && !plane([3.1; 2], [2.0; 2])?.is_provably_passive(1.0)
    );
    assert!(
        !plane([3.0, 2.9], [2.0; 2])?.is_provably_passive(1.0)
            && !plane([3.0; 2], [2.0, 2.1])?.is_provably_passive(1.0)
    );
    let fading = plane([3.1; 2], [2.0; 2])?;
    assert!(
        fading.with_damping_velocity(4.6)?.is_provably_passive(1.0)
            && !fading.with_damping_velocity(4.7)?.is_provably_passive(1.0)
    );
    Ok(())
}

#[test]
fn maxwell_slip_closes_inner_loops_and_lugre_does_not() -> Outcome {
    /// The force at the end of a path, with and without an inner loop on the way.
    fn with_and_without_loop(law: impl StatefulLaw<f64>) -> [f64; 2] {
        [&[30e-6, -20e-6, 9e-6, -9e-6, -4e-6][..], &[30e-6, -24e-6]].map(|moves| {
            let mut state = law.rest_state();
            moves.iter().fold(0.0, |_, distance: &f64| {
                law.step(&mut state, 1e-5_f64.copysign(*distance), distance.abs() / 1e-5)
            })
        })
    }
    let [looped, direct] = with_and_without_loop(maxwell()?);
    assert_within(looped, direct, 1e-14);
    let fixed = maxwell::<f64>()?;
    let dynamic = MaxwellSlip::new(
        *fixed.curve(),
        DVector::from_row_slice(fixed.stiffnesses()),
        DVector::from_row_slice(fixed.weights()),
        50.0,
    )?;
    assert_eq!(with_and_without_loop(dynamic), [looped, direct]);
    let [looped, direct] = with_and_without_loop(classic()?);
    assert!((looped - direct).abs() > 0.05);
    Ok(())
}

#[test]
fn slipping_elements_lag_behind_the_curve() -> Outcome {
    let law = maxwell::<f64>()?;
    let (mut state, level) = (law.steady_state(1.0), 1.0 + 0.5 * (-0.25_f64).exp());
    let left = (-50.0 * 0.02 / level).exp();
    assert_relative(law.step(&mut state, 5e-4, 0.02), -(level + (1.0 - level) * left), 1e-14);

    // An element that slips stays slipping although its force is below the curve.
    let mut mixed = [0.0, 1e-6, 1e-6, 0.0, 1.0, 0.0];
    assert!(!law.switch_modes(&mut mixed, &[1e-3]) && mixed[3..] == [0.0, 1.0, 0.0]);
    assert!(!classic::<f64>()?.switch_modes(&mut [0.0], &[1.0]));
    Ok(())
}

#[test]
fn a_users_wrapper_can_integrate_maxwell_slip() -> Outcome {
    struct Wrapper(MaxwellSlip<f64, [f64; 3]>);
    impl Model<f64> for Wrapper {}
    impl StatefulLaw<f64> for Wrapper {
        type State = friction_models::MaxwellState<f64, 3>;
        fn rest_state(&self) -> Self::State {
            self.0.steady_state(1.0)
        }
        fn rates(
            &self,
            state: &[f64],
            velocity: &[f64],
            load: f64,
            rate: &mut [f64],
            force: &mut [f64],
        ) {
            self.0.rates(state, velocity, load, rate, force);
        }
        fn state_scale(&self) -> Self::State {
            self.0.state_scale()
        }
    }
    let wrapper = Wrapper(maxwell()?);
    let exact = wrapper.0.step(&mut wrapper.rest_state(), 5e-4, 0.5);
    assert_within(wrapper.step(&mut wrapper.rest_state(), 5e-4, 0.5), exact, 1e-8);
    Ok(())
}

#[test]
fn dahl_saturates_with_a_finite_slope() -> Outcome {
    let (law, straight) = (Dahl::new(1.0, 1.0)?.with_shape(0.5)?, f64::EPSILON.powf(0.4));
    for (shortfall, expected) in
        [(4.0 * straight, 2.0), (straight / 4.0, 0.25), (0.0, 0.0), (-straight / 4.0, -0.25)]
    {
        let mut rate = [0.0];
        law.rates(&[1.0 - shortfall], &[1.0], 1.0, &mut rate, &mut [0.0]);
        assert_within(rate[0] / straight.sqrt(), expected, 1e-8);
    }
    assert_eq!(law.step(&mut 1.0, 1.0, 1.0), -1.0);
    Ok(())
}
