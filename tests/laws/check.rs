//! `law::Check` passes every built-in law, and names the method behind each planted mistake.

use friction_models::friction::ElasticCoulomb;
use friction_models::law::{Check, PerAxis, Violation};
use friction_models::lugre::Tyre;
use friction_models::prelude::*;
use friction_models::{BrownMcPhee, Drake, Error, Impulse, Simscape, StateJacobians, Tabulated};
use nalgebra::dvector;

use super::rate_state::rock;
use crate::common::*;

type Checked = Result<(), Box<dyn std::error::Error>>;
type Plane = [f64; 2];

const TURN: [Plane; 2] = [[0.6, 0.8], [-0.8, 0.6]];

#[test]
fn built_in_laws_without_memory_pass() -> Checked {
    let check = Check::new();
    let (line, oil) = (Stribeck::new(0.75, 0.5, 0.01)?, Viscous::new([0.4, 0.1])?);
    let table = Tabulated::new([0.0, 1.0, 3.0], [2.0, 1.0, 2.0])?.with_breakaway(2.5)?;
    macro_rules! both {
        ($check:expr, $vector:ty: $($law:expr),*) => {$(
            $check.smooth::<_, $vector>(&$law)?;
            $check.dry::<_, $vector>(&$law)?;
        )*};
    }
    for transition in [Transition::Linear, Transition::Polynomial, Transition::Tanh] {
        let floor = Coulomb::new([0.5; 2])?.with_transition(transition);
        let blade = Stribeck::new([0.8, 0.08], [0.6, 0.03], 1e-3)?.with_transition(transition);
        both!(check, Plane: floor, blade, Coulomb::new([0.5, 0.0])?, blade.plus(oil).rotated(TURN)?);
        both!(check.with_preload(), Plane: blade.at_load(2.0)?.plus(floor));
    }
    both!(check, Plane: oil, table, PerAxis::new([line, line.with_shape(0.5)?])?);
    both!(check, f64: line, Asymmetric::new(line, Coulomb::new(0.0)?));
    both!(check, [f32; 2]: Stribeck::new([0.8_f32, 0.08], [0.6, 0.03], 1e-3)?);
    both!(check, _: Coulomb::new(dvector![0.5, 0.2, 0.1])?);
    check.dry(&StaticKinetic::new([0.5, 0.4], [0.3, 0.0])?)?;
    check.smooth::<_, Plane>(&Simscape::new(0.5, 0.3, 1e-3)?)?;
    check.smooth::<_, Plane>(&Drake::new(0.5, 0.3, 1e-3)?)?;
    check.smooth::<_, Plane>(&BrownMcPhee::new(0.5, 0.3, 1e-3)?)?;
    Ok(())
}

#[test]
fn built_in_laws_with_memory_pass() -> Checked {
    let check = Check::new();
    let line = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?.with_bristle_damping(316.0)?;
    let plane =
        LuGre::new(Stribeck::new([0.75, 0.3], [0.5, 0.2], 0.01)?, 1e4)?.with_viscous(0.4)?;
    check.stateful(&line)?;
    check.stateful::<_, Plane>(&PerAxis::new([line, line.with_viscous(0.4)?])?)?;
    let elements = |stiffnesses| MaxwellSlip::new(*line.curve(), stiffnesses, [0.4, 0.6], 100.0);
    check.stateful::<_, Plane>(&PerAxis::new([elements([4e4, 1e4])?, elements([3e3, 2e4])?])?)?;
    check.stateful(&line.with_damping_velocity(0.01)?)?;
    check.stateful(&plane.plus(Viscous::new([0.4, 0.1])?).rotated(TURN)?)?;
    check.with_preload().stateful(&line.at_load(2.0)?)?;
    check.stateful(&ElastoPlastic::new(line, 7e-6)?)?;
    check.stateful(&MaxwellSlip::new(*line.curve(), [4e4, 1e4], [0.4, 0.6], 100.0)?)?;
    check.stateful(&Dahl::new([0.5_f32, 0.0], 1e4)?)?;
    for shape in [0.5, 1.0, 2.0] {
        check.stateful(&Dahl::new(0.5, 1e4)?.with_shape(shape)?)?;
    }
    for speed in [0.0, 20.0] {
        let tyre = Tyre::new(plane, 0.2)?;
        check.stateful(&tyre.rolling_at(speed))?;
        let tyre = tyre.with_slip_stiffness([20.0, 12.5])?;
        check.stateful(&tyre.rolling_at(speed))?;
        check.stateful(&tyre.with_elastic_share(0.5)?.rolling_at(speed))?;
    }
    for damping in [0.0, 30.0] {
        check.stateful(&ElasticCoulomb::new(0.5, 1e4)?.with_damping(damping)?)?;
        check.stateful(&ElasticCoulomb::new([0.5, 0.2], 1e4)?.with_damping(damping)?)?;
    }
    let nagata = Evolution::Nagata { stress_weakening: 2.0 };
    for evolution in [Evolution::Aging, Evolution::Slip, Evolution::PerrinRiceZheng, nagata] {
        check.stateful(&rock(evolution))?;
        check.stateful(&rock(evolution).with_regularization())?;
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mistake {
    None,
    PullsUnderNegativeLoad,
    IgnoresLoad,
    OverwritesOut,
    NanAtRest,
    TransposedJacobian,
    JacobianOffByAThousandth,
    /// The override of a derived method has other physics.
    OtherPhysics,
    PlainFormDiffers,
    WrongPotential,
    ClaimsToBeMonotone,
    ClaimsConstantLimits,
    ClaimsToBeRound,
    SkewedFrame,
    ExplicitResolve,
    NegativeDamping,
    LeavesForceUnwritten,
    KeepsStateInTheAir,
    StepKeepsStateInTheAir,
    ExplicitStep,
    ScaleOfOne,
    WrongSign,
    PushesAtRest,
    BatchSharesOneLoad,
    NegativeDampingOnOneAxis,
    NegativeLimitAtSpeed,
    HidesItsSwitch,
}

/// A correct law of each kind in the plane, but for one mistake.
struct Planted(Mistake);

impl Planted {
    fn makes(&self, mistake: Mistake) -> bool {
        self.0 == mistake
    }

    fn load(&self, load: f64) -> f64 {
        match self.0 {
            Mistake::PullsUnderNegativeLoad => load,
            Mistake::IgnoresLoad => 1.0,
            Mistake::WrongSign => -load.max(0.0),
            _ => load.max(0.0),
        }
    }

    /// 1, or `factor` where this is the law's mistake.
    fn factor(&self, mistake: Mistake, factor: f64) -> f64 {
        if self.makes(mistake) { factor } else { 1.0 }
    }

    fn spoil(&self, jacobian: &mut [f64]) {
        jacobian[0] *= self.factor(Mistake::JacobianOffByAThousandth, 1.001);
        if self.makes(Mistake::TransposedJacobian) {
            jacobian.swap(1, 2);
        }
    }
}

fn curve() -> Stribeck<f64, Plane> {
    Stribeck::new([0.8, 0.4], [0.6, 0.2], 0.01).unwrap()
}

fn bristles() -> LuGre<f64, Plane> {
    LuGre::new(curve(), 1e5).unwrap()
}

impl Model<f64, Plane> for Planted {}

impl Law<f64, Plane> for Planted {
    fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        let pushes = self.makes(Mistake::PushesAtRest) && velocity == [0.0; 2];
        let force = curve().force(if pushes { [1.0; 2] } else { [velocity[0], velocity[1]] });
        let is_lost = self.makes(Mistake::NanAtRest) && velocity == [0.0; 2];
        for axis in 0..2 {
            out[axis] *= self.factor(Mistake::OverwritesOut, 0.0);
            out[axis] += if is_lost { f64::NAN } else { self.load(load) * force[axis] };
        }
    }

    fn add_jacobian(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
        let mut slopes = curve().jacobian_under([velocity[0], velocity[1]], load);
        self.spoil(slopes.as_flattened_mut());
        out.iter_mut().zip(slopes.as_flattened()).for_each(|(total, slope)| *total += slope);
    }

    fn add_forces(&self, velocity: &[&[f64]], loads: &[f64], out: &mut [&mut [f64]]) {
        let shared = vec![loads[0]; loads.len()];
        let loads = if self.makes(Mistake::BatchSharesOneLoad) { &shared } else { loads };
        curve().add_forces(velocity, loads, out);
    }

    fn force_under(&self, velocity: Plane, load: f64) -> Plane {
        curve().force_under(velocity, load * self.factor(Mistake::OtherPhysics, 1.01))
    }

    fn force(&self, velocity: Plane) -> Plane {
        self.force_under(velocity, self.factor(Mistake::PlainFormDiffers, 9.81))
    }

    fn resolve_smooth(&self, step: &ContactStep<f64, Plane>) -> Result<Impulse<Plane>, Error> {
        let mut hit = curve().resolve_smooth(step)?;
        if self.makes(Mistake::ExplicitResolve) {
            hit.impulse =
                self.force_under(step.previous_velocity, step.load).map(|force| force * step.dt);
        }
        Ok(hit)
    }

    fn is_monotone(&self) -> bool {
        self.makes(Mistake::ClaimsToBeMonotone)
    }

    fn dissipation_potential_under(&self, velocity: Plane, load: f64) -> Option<f64> {
        self.makes(Mistake::WrongPotential).then(|| self.dissipated_power_under(velocity, load))
    }
}

impl DryLaw<f64, Plane> for Planted {
    fn limits(&self, heading: &Plane, speed: f64, load: f64) -> Plane {
        let sign = if speed > 6.0 { self.factor(Mistake::NegativeLimitAtSpeed, -1.0) } else { 1.0 };
        curve().limits(heading, speed, 1.0).map(|limit| sign * limit * self.load(load))
    }

    fn limits_are_constant(&self) -> bool {
        self.makes(Mistake::ClaimsConstantLimits)
    }

    fn proportions(&self, _: usize) -> Option<Plane> {
        self.makes(Mistake::ClaimsToBeRound).then_some([1.0; 2])
    }

    fn frame(&self) -> Option<[Plane; 2]> {
        self.makes(Mistake::SkewedFrame).then_some([[1.0, 0.0], [0.1, 1.0]])
    }

    fn add_damping(&self, _: &Plane, out: &mut [f64]) {
        out[0] *= self.factor(Mistake::OverwritesOut, 0.0);
        out[0] += 0.5 * self.factor(Mistake::NegativeDamping, -1.0);
        out[3] += 0.01 * (self.factor(Mistake::NegativeDampingOnOneAxis, 0.0) - 1.0);
    }

    fn resolve(&self, step: &ContactStep<f64, Plane>) -> Result<Impulse<Plane>, Error> {
        let load = step.load * self.factor(Mistake::OtherPhysics, 1.01);
        curve().plus(Viscous::new([0.5, 0.0])?).resolve(&ContactStep { load, ..*step })
    }
}

impl StatefulLaw<f64, Plane> for Planted {
    type State = Plane;

    fn rest_state(&self) -> Plane {
        [0.0; 2]
    }

    fn rates(&self, state: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        let mut unit = [0.0; 2];
        bristles().rates(state, v, 1.0, rate, &mut unit);
        let written = if self.makes(Mistake::LeavesForceUnwritten) { 1 } else { 2 };
        (0..written).for_each(|axis| force[axis] = unit[axis] * self.load(load));
    }

    fn jacobians(&self, state: &[f64], v: &[f64], load: f64, out: StateJacobians<'_, f64>) {
        let rate_by_velocity = out.rate_by_velocity;
        bristles().jacobians(state, v, load, StateJacobians { rate_by_velocity, ..out });
        self.spoil(rate_by_velocity);
    }

    fn state_scale_under(&self, _: f64) -> Plane {
        if self.makes(Mistake::ScaleOfOne) { [1.0; 2] } else { bristles().state_scale() }
    }

    fn switch_modes_under(&self, state: &mut [f64], velocity: &[f64], load: f64) -> bool {
        !self.makes(Mistake::KeepsStateInTheAir)
            && bristles().switch_modes_under(state, velocity, load)
            && !self.makes(Mistake::HidesItsSwitch)
    }

    fn step_under(&self, state: &mut Plane, velocity: Plane, load: f64, dt: f64) -> Plane {
        if self.makes(Mistake::ExplicitStep) {
            let (mut rate, mut force) = ([0.0; 2], [0.0; 2]);
            self.rates(state, &velocity, load, &mut rate, &mut force);
            *state = [state[0] + dt * rate[0], state[1] + dt * rate[1]];
            return bristles().step_under(state, velocity, load, 0.0);
        }
        let load = if self.makes(Mistake::StepKeepsStateInTheAir) {
            load.max(1e-300)
        } else {
            self.load(load)
        };
        bristles().step_under(state, velocity, load, dt * self.factor(Mistake::OtherPhysics, 1.1))
    }

    fn step(&self, state: &mut Plane, velocity: Plane, dt: f64) -> Plane {
        self.step_under(state, velocity, self.factor(Mistake::PlainFormDiffers, 9.81), dt)
    }
}

#[track_caller]
fn assert_found(
    check: impl Fn(&Planted) -> Result<(), Violation>,
    cases: &[(Mistake, &str, &str)],
) {
    assert_eq!(check(&Planted(Mistake::None)), Ok(()));
    for &(mistake, method, words) in cases {
        let violation = check(&Planted(mistake)).expect_err(&format!("{mistake:?} passes"));
        let is_named = violation.method == method && violation.rule.contains(words);
        assert!(is_named, "{mistake:?} is reported as: {violation}");
    }
}

#[test]
fn mistakes_in_a_smooth_law_are_named() {
    let cases = [
        (Mistake::PullsUnderNegativeLoad, "add_force", "below zero"),
        (Mistake::IgnoresLoad, "add_jacobian", "slopes"),
        (Mistake::OverwritesOut, "add_force", "overwrite"),
        (Mistake::WrongSign, "add_force", "oppose"),
        (Mistake::PushesAtRest, "add_force", "zero at rest"),
        (Mistake::BatchSharesOneLoad, "add_forces", "agree"),
        (Mistake::NanAtRest, "add_force", "finite"),
        (Mistake::TransposedJacobian, "add_jacobian", "slopes"),
        (Mistake::JacobianOffByAThousandth, "add_jacobian", "slopes"),
        (Mistake::OtherPhysics, "force_under", "agree"),
        (Mistake::PlainFormDiffers, "force", "agree"),
        (Mistake::ExplicitResolve, "resolve_smooth", "agree"),
        (Mistake::ClaimsToBeMonotone, "is_monotone", "weakens"),
        (Mistake::WrongPotential, "dissipation_potential_under", "gradient"),
    ];
    assert_found(|law| Check::new().smooth(law), &cases);
    let sliding = Check::new().with_speeds(0.1, 1.0).unwrap();
    assert_found(
        |law| sliding.smooth(law),
        &[(Mistake::IgnoresLoad, "add_force", "no dry friction")],
    );
}

#[test]
fn mistakes_in_a_dry_law_are_named() {
    let cases = [
        (Mistake::PullsUnderNegativeLoad, "limits", "below zero"),
        (Mistake::IgnoresLoad, "limits", "no dry friction"),
        (Mistake::ClaimsConstantLimits, "limits_are_constant", "ignore the speed"),
        (Mistake::ClaimsToBeRound, "proportions", "those of the limits"),
        (Mistake::NegativeLimitAtSpeed, "limits", "not negative"),
        (Mistake::NegativeDampingOnOneAxis, "add_damping", "power"),
        (Mistake::SkewedFrame, "frame", "orthonormal"),
        (Mistake::OverwritesOut, "add_damping", "overwrite"),
        (Mistake::NegativeDamping, "add_damping", "power"),
        (Mistake::OtherPhysics, "resolve", "follow from the limits"),
    ];
    assert_found(|law| Check::new().dry(law), &cases);
}

#[test]
fn mistakes_in_a_law_with_memory_are_named() {
    let cases = [
        (Mistake::PullsUnderNegativeLoad, "rates", "below zero"),
        (Mistake::IgnoresLoad, "rates", "no dry friction"),
        (Mistake::LeavesForceUnwritten, "rates", "write"),
        (Mistake::TransposedJacobian, "jacobians", "rate's slopes"),
        (Mistake::JacobianOffByAThousandth, "jacobians", "rate's slopes"),
        (Mistake::KeepsStateInTheAir, "switch_modes_under", "forget at lift-off"),
        (Mistake::StepKeepsStateInTheAir, "step_under", "forget at lift-off"),
        (Mistake::OtherPhysics, "step_under", "follow `rates`"),
        (Mistake::ExplicitStep, "step_under", "stable"),
        (Mistake::PlainFormDiffers, "step", "agree"),
        (Mistake::HidesItsSwitch, "switch_modes_under", "return true"),
        (Mistake::ScaleOfOne, "state_scale_under", "size of the state"),
    ];
    assert_found(|law| Check::new().stateful(law), &cases);
}

#[test]
fn bad_settings_are_refused() {
    assert_refused(Check::new().with_speeds(0.0, 1.0), "the slowest speed is 0.0");
    assert_refused(Check::new().with_speeds(2.0, 1.0), "at least the slowest");
    assert_refused(Check::new().with_load(f64::NAN), "load is NaN");
}
