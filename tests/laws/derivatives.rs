//! Analytic Jacobians against dual numbers, and dual numbers against finite differences.

use friction_models::friction::ElasticCoulomb;
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{
    BrownMcPhee, Coords, Drake, Error, Real, Simscape, Square, StateJacobians, Tabulated,
};
use num_dual::{Dual32, Dual64};
use proptest::array::{uniform2, uniform3};
use proptest::prelude::*;

use crate::common::*;

fn lift<T: Real>(value: f64) -> T {
    nalgebra::convert(value)
}

fn seed<V: Coords<Dual64>>(values: &[f64], index: usize) -> V {
    V::from_axes(values.len(), |i| Dual64::new(values[i], f64::from(i == index)))
}

type Laws<T> = Vec<Box<dyn Law<T, [T; 3]>>>;

fn memoryless<T: Real>(
    limits: [f64; 3],
    transitions: [f64; 3],
    shape: f64,
) -> Result<Laws<T>, Error> {
    let (kinetic, transitions) = (limits.map(lift), transitions.map(lift));
    let breakaway = [0, 1, 2].map(|axis| lift(limits[axis] * (1.2 + axis as f64)));
    let coulomb = Coulomb::new(kinetic)?.with_transition_velocities(transitions)?;
    let stribeck = Stribeck::new(breakaway, kinetic, lift(0.05))?
        .with_shape(lift(shape))?
        .with_transition_velocities(transitions)?;
    Ok(vec![
        Box::new(coulomb),
        Box::new(coulomb.with_transition(Transition::Polynomial)),
        Box::new(coulomb.with_transition(Transition::Tanh)),
        Box::new(stribeck.with_transition(Transition::Tanh)),
        Box::new(stribeck.plus(Viscous::new([0.3, 0.0, 2.0].map(lift))?)),
        Box::new(Simscape::new(lift(1.5), lift(1.1), lift(0.02))?),
        Box::new(Drake::new(lift(1.5), lift(1.1), lift(0.02))?),
        Box::new(BrownMcPhee::new(lift(1.5), lift(1.1), lift(0.02))?),
        Box::new(
            Tabulated::new([0.0, 0.02, 0.3].map(lift), [1.5, 1.0, 1.2].map(lift))?
                .with_transition_velocity(lift(0.004))?,
        ),
    ])
}

/// The Jacobians of `rates`, in the order of [`StateJacobians`]' fields.
fn jacobians<V: Coords<f64>>(
    law: &impl StatefulLaw<f64, V>,
    state: &[f64],
    velocity: &[f64],
) -> [Vec<f64>; 4] {
    let (s, n) = (state.len(), velocity.len());
    let mut blocks = [s * s, s * n, n * s, n * n].map(|length| vec![f64::NAN; length]);
    let [rate_by_state, rate_by_velocity, force_by_state, force_by_velocity] = &mut blocks;
    law.jacobians(
        state,
        velocity,
        2.5,
        StateJacobians { rate_by_state, rate_by_velocity, force_by_state, force_by_velocity },
    );
    blocks
}

#[track_caller]
fn assert_stateful_jacobians<V: Coords<f64>, W: Coords<Dual64>>(
    plain: &impl StatefulLaw<f64, V>,
    dual: &impl StatefulLaw<Dual64, W>,
    state: &[f64],
    velocity: &[f64],
) {
    let mut expected: [Vec<f64>; 4] = Default::default();
    let point = [state, velocity].concat();
    for index in 0..point.len() {
        let seeded: nalgebra::DVector<Dual64> = seed(&point, index);
        let (z, v) = seeded.as_slice().split_at(state.len());
        let (mut rate, mut force) = (z.to_vec(), v.to_vec());
        dual.rates(z, v, lift(2.5), &mut rate, &mut force);
        let block = usize::from(index >= state.len());
        expected[block].extend(rate.iter().map(|value| value.eps));
        expected[block + 2].extend(force.iter().map(|value| value.eps));
    }
    for (found, expected) in jacobians(plain, state, velocity).iter().zip(&expected) {
        assert_all_within(found, expected, 1e-9 * norm(expected) + 1e-12);
    }
}

fn lugre<T: Real>(limits: [f64; 3]) -> Result<LuGre<T, [T; 3]>, Error> {
    let breakaway = [0, 1, 2].map(|axis| lift(limits[axis] * (1.2 + axis as f64)));
    LuGre::new(Stribeck::new(breakaway, limits.map(lift), lift(0.05))?, lift(40.0))?
        .with_bristle_damping(lift(3.0))?
        .with_damping_velocity(lift(0.2))?
        .with_viscous(lift(0.4))
}

fn bristles<T: Real>(
    [breakaway, kinetic, speed, stiffness, damping]: [T; 5],
) -> Result<LuGre<T>, Error> {
    LuGre::new(Stribeck::new(breakaway, kinetic, speed)?, stiffness)?
        .with_bristle_damping(damping)?
        .with_damping_velocity(lift(0.2))?
        .with_viscous(lift(0.4))
}

const BRISTLES: [f64; 5] = [1.5, 1.1, 0.05, 40.0, 3.0];

fn maxwell<T: Real>(p: [T; 5]) -> Result<MaxwellSlip<T, [T; 2]>, Error> {
    MaxwellSlip::new(
        Stribeck::new(p[0], p[1], p[2])?,
        [p[3], lift(9.0)],
        [lift(0.3), lift(0.7)],
        p[4],
    )
}

fn rock<T: Real>(
    p: [T; 5],
    evolution: usize,
    regularized: bool,
) -> Result<RateState<T, [T; 2]>, Error> {
    let evolution = [
        Evolution::Aging,
        Evolution::Slip,
        Evolution::PerrinRiceZheng,
        Evolution::Nagata { stress_weakening: lift(0.7) },
    ][evolution];
    let law = RateState::new(RateStateParameters {
        reference_friction: p[0] / lift(2.0),
        reference_velocity: p[2],
        direct_effect: p[1] / lift(8.0),
        evolution_effect: [p[3] / lift(400.0), lift(-0.05)],
        slip_distance: [p[4] / lift(100.0), lift(0.2)],
    })?
    .with_evolution(evolution)?;
    Ok(if regularized { law.with_regularization() } else { law })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn jacobians_equal_dual_derivatives(limits in limits(-1.0, 1.0), transitions in uniform3(decades(-3.0, -1.0)), shape in 0.5..3.0, v in prop_oneof![1 => Just([0.0; 3]), 9 => uniform3(signed(-4.0, 0.5))]) {
        for (plain, dual) in memoryless::<f64>(limits, transitions, shape)?.iter().zip(memoryless::<Dual64>(limits, transitions, shape)?) {
            let expected = [0, 1, 2].map(|axis| dual.force_under(seed(&v, axis), lift(2.5)).map(|force| force.eps)).concat();
            assert_all_within(plain.jacobian_under(v, 2.5).entries(), &expected, 1e-11 * norm(&expected) + 1e-11);
        }
    }

    #[test]
    fn scalar_jacobians_equal_dual_derivatives_in_f32(limit in 0.1_f32..10.0, v in signed(-4.0, 0.0), shape in 0.5_f32..3.0) {
        let (v, dual) = (v as f32, Dual32::from_re);
        let plain = Stribeck::new(2.0 * limit, limit, 0.05)?.with_shape(shape)?.with_transition_velocity(0.01)?;
        let lifted = Stribeck::new(dual(2.0 * limit), dual(limit), dual(0.05))?.with_shape(dual(shape))?.with_transition_velocity(dual(0.01))?;
        let expected = lifted.force(dual(v).derivative()).eps;
        assert_within(plain.jacobian(v).into(), expected.into(), 1e-5 * f64::from(expected.abs() + limit));
    }

    #[test]
    fn lugre_jacobians_equal_dual_derivatives(limits in limits(-1.0, 1.0), z in uniform3(signed(-3.0, -1.0)), v in uniform3(signed(-3.0, 0.0)), angles in uniform3(-3.0..3.0)) {
        assert_stateful_jacobians(&lugre::<f64>(limits)?, &lugre::<Dual64>(limits)?, &z, &v);
        let (frame, drag) = (rotation(angles), [0.1, 0.2, 0.3]);
        let plain = lugre::<f64>(limits)?.plus(Viscous::new(drag)?).rotated(frame)?;
        let dual = lugre::<Dual64>(limits)?.plus(Viscous::new(drag.map(lift))?).rotated(frame.map(|column| column.map(lift)))?;
        assert_stateful_jacobians(&plain, &dual, &z, &v);
    }

    #[test]
    fn tyre_jacobians_equal_dual_derivatives(limits in limits(-1.0, 1.0), z in uniform3(signed(-3.0, -1.0)), v in uniform3(signed(-3.0, 0.0)), speed in signed(-2.0, 2.0)) {
        let (plain, dual) = (Tyre::new(lugre::<f64>(limits)?, 0.2)?, Tyre::new(lugre::<Dual64>(limits)?, lift(0.2))?);
        assert_stateful_jacobians(&plain.rolling_at(speed), &dual.rolling_at(lift(speed)), &z, &v);
    }

    #[test]
    fn elastic_jacobians_equal_dual_derivatives(limits in prop_oneof![3 => limits(-1.0, 0.5), 1 => Just([0.4; 3])], s in uniform3(signed(-2.0, 0.7)), v in uniform3(-1.0..1.0), damping in prop_oneof![Just(0.0), decades(-1.0, 1.0)]) {
        fn law<T: Real, const N: usize>(limits: [f64; 3], damping: f64) -> ElasticCoulomb<T, [T; N]> {
            let limits = std::array::from_fn(|axis| lift(limits[axis]));
            ElasticCoulomb::new(limits, lift(40.0)).unwrap().with_damping(lift(damping)).unwrap()
        }
        assert_stateful_jacobians(&law::<f64, 1>(limits, damping), &law::<Dual64, 1>(limits, damping), &s[..1], &v[..1]);
        assert_stateful_jacobians(&law::<f64, 2>(limits, damping), &law::<Dual64, 2>(limits, damping), &s[..2], &v[..2]);
        assert_stateful_jacobians(&law::<f64, 3>(limits, damping), &law::<Dual64, 3>(limits, damping), &s, &v);
    }

    #[test]
    fn scalar_stateful_jacobians_equal_dual_derivatives(z in uniform2(-0.04..0.04), speed in decades(-3.0, 0.0), backward: bool, shape in 0.5..3.0, evolution in 0..4_usize) {
        let (v, dual) = ([if backward { -speed } else { speed }], BRISTLES.map(lift::<Dual64>));
        assert_stateful_jacobians(&ElastoPlastic::new(bristles(BRISTLES)?, 0.01)?, &ElastoPlastic::new(bristles(dual)?, lift(0.01))?, &z[..1], &v);
        assert_stateful_jacobians(&Dahl::new(1.1, 40.0)?.with_shape(shape)?, &Dahl::new(dual[1], dual[3])?.with_shape(lift(shape))?, &z[..1], &v);
        assert_stateful_jacobians(&Dahl::new(1.1, 40.0)?, &Dahl::new(dual[1], dual[3])?, &z[..1], &v);
        for modes in [[v[0].signum(), 0.0], [0.0, v[0].signum()]] {
            assert_stateful_jacobians(&maxwell(BRISTLES)?, &maxwell(dual)?, &[z, modes].concat(), &v);
        }
        let state = z.map(|z| 50.0 * z);
        assert_stateful_jacobians(&rock(BRISTLES, evolution, true)?, &rock(dual, evolution, true)?, &state, &v);
        assert_stateful_jacobians(&rock(BRISTLES, evolution, false)?, &rock(dual, evolution, false)?, &state, &[speed]);
    }
}

#[test]
fn the_slope_at_rest_is_limit_over_transition_velocity() -> Outcome {
    assert_eq!(
        Coulomb::new([2.0, 0.5])?.with_transition_velocities([0.5, 0.25])?.jacobian([0.0; 2]),
        [[-4.0, 0.0], [0.0, -2.0]]
    );
    let tanh = Coulomb::new(lift::<Dual64>(2.0))?.with_transition(Transition::Tanh);
    assert_relative(tanh.force(seed(&[0.0], 0)).eps, -2e6, 1e-15);
    assert_eq!(tanh.force(seed(&[1e3], 0)).eps, 0.0);
    let (plain, dual) = (rock(BRISTLES, 3, true)?, rock(BRISTLES.map(lift::<Dual64>), 3, true)?);
    let near_rest = plain.friction(&[0.3, 0.2], 1e-14) / 1e-14;
    assert_relative(-jacobians(&plain, &[0.3, 0.2], &[0.0])[3][0], 2.5 * near_rest, 1e-6);
    assert_relative(dual.friction(&[0.3, 0.2].map(lift), seed(&[0.0], 0)).eps, near_rest, 1e-6);
    Ok(())
}

/// The force after a history with a rest and, where the law allows, a reversal.
fn after_history<T: Real>(law: Result<impl StatefulLaw<T>, Error>) -> T {
    let law = law.unwrap();
    let mut state = law.rest_state();
    let history = [(0.03, 0.2), (0.06, 0.7), (0.0, 0.3), (-0.04, 0.5), (0.02, 0.4)];
    history.into_iter().fold(T::zero(), |_, (velocity, dt)| {
        law.step_under(&mut state, lift(velocity), lift(2.0), lift(dt))
    })
}

fn final_forces<T: Real>(p: [T; 5]) -> Vec<T> {
    let shape_two = Stribeck::new(p[0], p[1], p[2])
        .and_then(|curve| curve.with_shape(p[4] - T::one()))
        .unwrap();
    let mut forces = vec![
        shape_two.force(lift(0.04)),
        after_history(bristles(p)),
        after_history(Dahl::new(p[1], p[3])),
        after_history(Dahl::new(p[1], p[3]).and_then(|law| law.with_shape(p[0]))),
        after_history(Dahl::new(p[1], p[3]).and_then(|law| law.with_shape(p[4] - lift(2.0)))),
        after_history(bristles(p).and_then(|law| ElastoPlastic::new(law, p[2] * lift(0.1)))),
        after_history(maxwell(p)),
        after_history(
            bristles(p).and_then(|law| Ok(Tyre::new(law, p[2])?.rolling_at(p[0] / p[3]))),
        ),
        after_history(ElasticCoulomb::new(p[1] / lift(2.0), p[3])),
        after_history(
            ElasticCoulomb::new(p[1] / lift(2.0), p[3]).and_then(|law| law.with_damping(p[4])),
        ),
    ];
    forces.extend((0..4).map(|evolution| after_history(rock(p, evolution, true))));
    forces
}

#[test]
fn parameter_derivatives_pass_through_step() {
    for (index, value) in BRISTLES.into_iter().enumerate() {
        let step = 1e-4 * value;
        let shifted = |by: f64| {
            final_forces(std::array::from_fn(|i| BRISTLES[i] + if i == index { by } else { 0.0 }))
        };
        let differences: Vec<f64> = shifted(step)
            .iter()
            .zip(shifted(-step))
            .map(|(above, below)| (above - below) / (2.0 * step))
            .collect();
        let duals: Vec<f64> =
            final_forces::<Dual64>(seed(&BRISTLES, index)).iter().map(|force| force.eps).collect();
        assert!(norm(&differences) > 1e-3);
        assert_all_within(&duals, &differences, 1e-6 * norm(&differences));
    }
}

/// LuGre with nothing but the required methods.
struct Bare(LuGre<f64, [f64; 3]>);

impl Model<f64, [f64; 3]> for Bare {}
impl StatefulLaw<f64, [f64; 3]> for Bare {
    type State = [f64; 3];
    fn rest_state(&self) -> [f64; 3] {
        [0.0; 3]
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
}

impl Law<f64, [f64; 3]> for Bare {
    fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        self.0.curve().add_force(velocity, load, out);
    }
}

#[test]
fn the_provided_methods_agree_with_the_closed_forms() -> Outcome {
    let law = lugre::<f64>([1.0, 0.4, 2.0])?;
    let (state, velocity) = ([0.01, -0.004, 0.02], [0.03, 0.05, -0.01]);
    for (found, expected) in
        jacobians(&Bare(law), &state, &velocity).iter().zip(jacobians(&law, &state, &velocity))
    {
        assert_all_within(found, &expected, 1e-8 * norm(&expected));
    }
    for velocity in [velocity, [0.0; 3]] {
        let expected = law.curve().jacobian(velocity).concat();
        assert_all_within(
            Bare(law).jacobian(velocity).entries(),
            &expected,
            1e-8 * norm(&expected),
        );
    }
    for dt in [0.0, 1e-6, 0.3, 1e4] {
        let (mut integrated, mut exact) = (state, state);
        assert_all_within(
            &Bare(law).step_under(&mut integrated, velocity, 2.0, dt),
            &law.step_under(&mut exact, velocity, 2.0, dt),
            1e-7,
        );
    }
    assert_all_within(&Bare(law).steady_state(velocity), &law.steady_state(velocity), 1e-9);
    assert!(Bare(law).step(&mut [0.0; 3], velocity, -1.0)[0].is_nan());
    Ok(())
}
