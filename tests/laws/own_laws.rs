//! A law that gives only the required methods is right in every call.

use friction_models::Real;
use friction_models::law::Check;
use friction_models::prelude::*;
use nalgebra::convert;

use crate::common::*;

/// Dahl's law with a level of 0.5 and a stiffness of 1e5. Its steady deflection is 5e-6.
struct OwnDahl;

impl<T: Real> Model<T> for OwnDahl {}
impl<T: Real> StatefulLaw<T> for OwnDahl {
    type State = T;

    fn rest_state(&self) -> T {
        T::zero()
    }

    fn rates(&self, z: &[T], v: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        rate[0] = v[0] - v[0].abs() * z[0] / convert(5e-6);
        force[0] = -load.max(T::zero()) * z[0] * convert(1e5);
    }
}

/// The same law with the force as its state, so the state's size is 0.5·load. Its rate divides by
/// the load.
struct ForceAsState;

impl Model<f32> for ForceAsState {}
impl StatefulLaw<f32> for ForceAsState {
    type State = f32;

    fn rest_state(&self) -> f32 {
        0.0
    }

    fn rates(&self, held: &[f32], v: &[f32], load: f32, rate: &mut [f32], force: &mut [f32]) {
        rate[0] = 1e5 * load * (v[0] - v[0].abs() * held[0] / (0.5 * load));
        force[0] = -held[0];
    }
}

/// Bristles whose level falls with the distance slid. Lift-off clears the bristles alone.
struct Wearing;

impl Model<f64> for Wearing {}
impl StatefulLaw<f64> for Wearing {
    type State = [f64; 2];

    fn rest_state(&self) -> [f64; 2] {
        [0.0; 2]
    }

    fn rates(&self, state: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        OwnDahl.rates(&state[..1], v, load / (1.0 + state[1]), &mut rate[..1], force);
        rate[1] = v[0].abs();
    }

    fn switch_modes_under(&self, state: &mut [f64], velocity: &[f64], load: f64) -> bool {
        OwnDahl.switch_modes_under(&mut state[..1], velocity, load)
    }
}

#[test]
fn a_contact_that_moved_in_the_air_lands_with_no_force() -> Outcome {
    fn check(law: &impl StatefulLaw<f64, State = f64>) {
        for load in [0.0, -3.0] {
            let mut state = law.rest_state();
            assert_relative(law.step_under(&mut state, 0.1, 10.0, 0.1), -5.0, 1e-8);
            assert_eq!(law.step_under(&mut state, 0.1, load, 0.1), 0.0);
            assert_eq!(law.step_under(&mut state, 0.0, 10.0, 0.1), 0.0);
            assert_eq!(law.steady_state_under(0.1, load), 0.0);
        }
    }
    check(&OwnDahl);
    check(&OwnDahl.rotated(-1.0)?);

    let mut held = 2.0;
    assert_eq!(ForceAsState.step_under(&mut held, 0.1, 0.0, 0.1), 0.0);
    Ok(())
}

#[test]
fn a_block_in_the_air_swings_freely() -> Outcome {
    let block = SpringBlock::new(1.0, 4.0, 0.0)?.with_normal_load(0.0)?;
    let run = block.with_initial_velocity(2.0)?.simulate_stateful(&OwnDahl, 3.0)?;
    assert_within(run.at(3.0)?.position, 6_f64.sin(), 1e-5);
    Ok(())
}

#[test]
fn what_an_override_keeps_through_lift_off_goes_on_evolving() {
    let mut state = Wearing.rest_state();
    Wearing.step_under(&mut state, 1.0, 10.0, 0.5);
    Wearing.step_under(&mut state, 1.0, 0.0, 0.25);
    assert_all_within(&state, &[0.0, 0.75], 1e-12);
}

#[test]
fn a_state_of_any_size_is_integrated_to_its_own_scale() {
    for travel in [0.1_f32, 1.0, 3.0, 100.0 / 3.0, 1e4] {
        let (dt, share) = (travel * 5e-6 / 0.01, f64::from(-(-travel).exp_m1()));
        assert_within(OwnDahl.step(&mut 0.0, 0.01, dt).into(), -0.5 * share, 1e-4);
        for load in [1e-9, 1.0, 1e7] {
            let force = ForceAsState.step_under(&mut 0.0, 0.01, load, dt);
            assert_within((force / load).into(), -0.5 * share, 1e-4);
        }
    }
    assert_relative(OwnDahl.state_scale_under(7.0), 5e-6, 1e-12);
    assert_relative(ForceAsState.state_scale_under(8e6).into(), 4e6, 1e-5);
    assert_all_within(&Wearing.state_scale(), &[5e-6, 1.0], 1e-15);
}

#[test]
fn they_pass_the_check() {
    assert_eq!(Check::new().stateful::<f64, f64>(&OwnDahl), Ok(()));
    assert_eq!(Check::new().stateful::<f32, f32>(&OwnDahl), Ok(()));
    assert_eq!(Check::new().stateful(&Wearing), Ok(()));
}

/// Bouc and Wen's law with an exponent of 2 and the given sign of its force. From rest its state is
/// the `tanh` of 1e4 times the slip.
struct BoucWen(f64);

impl Model<f64> for BoucWen {}
impl StatefulLaw<f64> for BoucWen {
    type State = f64;

    fn rest_state(&self) -> f64 {
        0.0
    }

    fn rates(&self, z: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        let (z, v) = (z[0], v[0]);
        rate[0] = 1e4 * (v - 0.5 * v.abs() * z * z.abs() - 0.5 * v * z * z);
        force[0] = self.0 * 0.5 * load.max(0.0) * z;
    }
}

#[test]
fn a_step_of_any_length_saturates_a_law_whose_rate_is_flat_at_rest() {
    for decade in -6..=15 {
        let dt = 10_f64.powi(decade);
        assert_within(BoucWen(-1.0).step(&mut 0.0, 0.1, dt), -0.5 * (1e3 * dt).tanh(), 1e-8);
    }
    assert_within(BoucWen(-1.0).steady_state(-10.0), -1.0, 1e-8);
    assert_eq!(Check::new().stateful(&BoucWen(-1.0)), Ok(()));
    assert!(Check::new().stateful(&BoucWen(1.0)).unwrap_err().rule.contains("opposes"));
}

/// Two joints, each with a level of 0.5 and a transition of this width.
struct TwoJoints<T>(T);

impl<T: Real> Model<T, [T; 2]> for TwoJoints<T> {}
impl<T: Real> Law<T, [T; 2]> for TwoJoints<T> {
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        for (out, &part) in out.iter_mut().zip(velocity) {
            *out -= load.max(T::zero()) * convert(0.5) * (part / self.0).tanh();
        }
    }
}

#[test]
fn the_default_jacobian_resolves_a_slow_joint_beside_a_fast_one() -> Outcome {
    for slow in [0.0, 1e-9, 7e-7, -3e-6] {
        let slope = -0.5e6 / (slow / 1e-6_f64).cosh().powi(2);
        assert_within(TwoJoints(1e-6).jacobian([5.0, slow])[1][1] / slope, 1.0, 1e-5);
    }
    let mut body = Body::new(1.0_f32, [1.0, 0.0])?.with_normal_load(10.0)?;
    body.try_step_smooth(&TwoJoints(1e-4), [0.0, 0.1], 0.01)?;
    // The slow joint's friction, 5·v/1e-4, and its inertia, v/0.01, share the push.
    assert_within(f64::from(body.velocity()[0]), 0.95, 1e-6);
    assert_within(f64::from(body.velocity()[1]) * 50_100.0 / 0.1, 1.0, 1e-3);
    Ok(())
}

/// The smooth law v/√(v² + 0.01²). Its potential loses digits to cancellation near rest, and is
/// offset by this constant.
struct Softened(f64);

impl Model<f64> for Softened {}
impl Law<f64> for Softened {
    fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        out[0] -= load.max(0.0) * velocity[0] / velocity[0].hypot(0.01);
    }

    fn dissipation_potential_under(&self, velocity: f64, load: f64) -> Option<f64> {
        Some(load.max(0.0) * (velocity.hypot(0.01) - 0.01 + self.0))
    }
}

#[test]
fn the_check_allows_for_the_rounding_in_a_potential_but_not_for_an_offset() {
    assert_eq!(Check::new().smooth(&Softened(0.0)), Ok(()));
    assert!(Check::new().smooth(&Softened(0.01)).unwrap_err().rule.contains("zero at rest"));
}
