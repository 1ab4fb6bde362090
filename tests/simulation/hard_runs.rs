//! Runs whose answer hangs on what the error estimate cannot see.

use std::f64::consts::TAU;

use std::cell::Cell;

use friction_models::law::StateJacobians;
use friction_models::prelude::*;
use friction_models::stick_slip::Regime;
use friction_models::{Error, Real};
use nalgebra::{DVector, convert};
use num_dual::Dual64;

use crate::common::*;

#[test]
fn a_very_soft_spring_with_a_very_fast_drive_acts_as_a_force() -> Outcome {
    for stiffness in [1e-10, 1e-14, 1e-20] {
        let drive = Drive::from_fn(|time: f64| time.cos() / stiffness);
        let run = SpringBlock::new(1.0, stiffness, 0.0)?.simulate_with(
            &Coulomb::new(0.5)?,
            &drive,
            20.0,
        )?;
        assert_within(run.at(20.0)?.position, 0.05816382, 1e-5);
    }
    Ok(())
}

#[test]
fn a_longest_step_finds_a_short_pulse_at_every_onset() -> Outcome {
    let block = SpringBlock::new(1.0, 100.0, 0.0)?.with_longest_step(0.02)?;
    for onset in (0..12).map(|index| 1.0 + 4.7942 * f64::from(index)) {
        let pulse = |time: f64| (TAU * ((time - onset) / 0.05).clamp(0.0, 1.0)).cos() - 1.0;
        let run = block.simulate_with(&Coulomb::new(100.0)?, &Drive::from_fn(pulse), 60.0)?;
        assert_within(run.at(60.0)?.drive_position, -0.05, 1e-7);
    }
    Ok(())
}

fn creeping<T: Real>(
    speed: f64,
    stiffness: f64,
    damping: f64,
) -> Result<(SpringBlock<T>, LuGre<T>), Error> {
    let curve = Stribeck::new(convert(0.5), convert(0.3), convert(speed))?.with_shape(T::one())?;
    let block = SpringBlock::new(T::one(), convert(10.0), convert(1e-7))?
        .with_normal_load(convert(10.0))?;
    Ok((block, LuGre::new(curve, convert(stiffness))?.with_bristle_damping(convert(damping))?))
}

#[test]
fn unstable_creep_on_bristles_ends_in_a_slip() -> Outcome {
    let (block, law) = creeping::<f64>(2e-3, 3e4, 40.0)?;
    assert!(!block.stability_stateful(&law)?.is_stable);
    let run = block.simulate_stateful(&law, 1.4e7)?;
    assert_ne!(run.regime(), Regime::SteadySliding);
    // The spring reaches breakaway at 5e6, and a slip takes it from 5 down to 1.
    assert_within(run.at(5.1e6)?.spring_force, 1.1, 0.02);
    Ok(())
}

#[test]
fn creep_that_only_quivers_stays_and_f32_says_that_it_cannot_follow() -> Outcome {
    let (block, law) = creeping::<f64>(0.01, 1e5, 100.0)?;
    // The complex roots of λ³ + 0.016·λ² + 6·λ + 0.2 have a real part of 0.008665. That oscillation
    // grows only until the bristles reverse, so the spring's force stays at 5.
    assert_within(block.stability_stateful(&law)?.growth_rate, 0.008665, 1e-6);
    assert_within(block.simulate_stateful(&law, 1.4e7)?.at(1.4e7)?.spring_force, 5.0, 1e-4);
    let (block, law) = creeping::<f32>(0.01, 1e5, 100.0)?;
    assert_refused(block.simulate_stateful(&law, 1.4e7), "needs `f64`");
    Ok(())
}

#[test]
fn rate_and_state_turns_unstable_at_its_critical_stiffness() -> Outcome {
    let growth = |stiffness: Dual64| {
        let rock = RateState::new(RateStateParameters {
            reference_friction: Dual64::from(0.6),
            reference_velocity: 1e-2.into(),
            direct_effect: 0.01.into(),
            evolution_effect: Dual64::from(0.015),
            slip_distance: Dual64::from(1e-3),
        })?;
        SpringBlock::new(2.0.into(), stiffness, Dual64::from(1e-2))?.stability_stateful(&rock)
    };
    // Rice and Ruina: (b − a)/D · (1 + m·V²/(a·D)).
    let critical = 5.0 * (1.0 + 2.0 * 1e-4 / 1e-5);
    let [soft, stiff] = [0.999, 1.001].map(|share| growth(Dual64::from(share * critical)));
    let (soft, stiff, at) = (soft?, stiff?, growth(Dual64::new(critical, 1.0))?);
    assert!(!soft.is_stable && stiff.is_stable);
    assert_within(at.growth_rate.re, 0.0, 1e-10);
    assert_relative(
        at.growth_rate.eps,
        (stiff.growth_rate.re - soft.growth_rate.re) / (0.002 * critical),
        1e-4,
    );
    assert_relative(at.net_damping.re, -0.005 / 1e-2, 1e-6);
    Ok(())
}

/// A level with a dip at a speed of 0.5: 1 − 0.45·u + 0.6·u³.
struct Cubic;

impl Model<f64> for Cubic {}
impl DryLaw<f64> for Cubic {
    fn limits(&self, _: &f64, speed: f64, load: f64) -> f64 {
        load.max(0.0) * (1.0 - 0.45 * speed + 0.6 * speed.powi(3))
    }
}

#[test]
fn a_limit_cycle_that_never_sticks_is_periodic() -> Outcome {
    // Averaging gives a swing in speed of 2·√(0.25 − V²) = 0.28 about V = 0.48, at the block's own
    // period.
    let block = SpringBlock::new(1.0, 100.0, 0.48)?
        .with_initial_velocity(0.6)?
        .with_initial_position(-0.0085)?;
    let run = block.simulate(&Cubic, 600.0)?;
    let Regime::Periodic { cycles: 1, period, .. } = run.regime() else {
        panic!("{:?}", run.regime())
    };
    assert_relative(period, TAU / 10.0, 1e-3);
    assert!(run.events().is_empty() && run.cycle().is_none());
    assert_eq!(block.simulate(&Cubic, 30.0)?.regime(), Regime::Unsettled);
    Ok(())
}

#[test]
fn an_iwan_joint_of_many_elements_follows_its_backbone() -> Outcome {
    // Element i of n slips at a displacement of (i + ½)/n, so the force tends to x − x²/2.
    let count = 60;
    let slips = DVector::from_fn(count, |i, _| (i as f64 + 0.5) / count as f64);
    let (stiffnesses, weights) = (slips.map(|_| 1.0 / count as f64), &slips / slips.sum());
    let joint = MaxwellSlip::new(Stribeck::new(0.5, 0.5, 1.0)?, stiffnesses, weights, 10.0)?;
    let block = SpringBlock::new(1e-3, 1.0, 0.01)?.with_damping(0.1)?;
    let end = block.simulate_stateful(&joint, 100.0)?.at(100.0)?;
    assert_within(-end.friction_force, end.position - end.position.powi(2) / 2.0, 1e-4);
    Ok(())
}

/// A wrapper that does not forward `switch_trigger`, and counts the calls of `rates`.
struct Plain<L>(L, Cell<usize>);

impl<L> Model<f64> for Plain<L> {}
impl<L: StatefulLaw<f64>> StatefulLaw<f64> for Plain<L> {
    type State = L::State;

    fn rest_state(&self) -> L::State {
        self.0.rest_state()
    }

    fn state_scale(&self) -> L::State {
        self.0.state_scale()
    }

    fn rates(&self, state: &[f64], v: &[f64], load: f64, rate: &mut [f64], force: &mut [f64]) {
        self.1.set(self.1.get() + 1);
        self.0.rates(state, v, load, rate, force);
    }

    fn jacobians(&self, state: &[f64], v: &[f64], load: f64, out: StateJacobians<'_, f64>) {
        self.0.jacobians(state, v, load, out);
    }

    fn switch_modes(&self, state: &mut [f64], velocity: &[f64]) -> bool {
        self.0.switch_modes(state, velocity)
    }
}

#[test]
fn a_slip_just_before_a_turn_is_seen_without_a_trigger() -> Outcome {
    let element = MaxwellSlip::new(Stribeck::new(1.0, 1.0, 1.0)?, [1.0], [1.0], 1.0)?;
    let law = Plain(element, Cell::new(0));
    for excess in [1e-5, 2e-5, 4e-5] {
        // Released from −(1 + excess), the block would stretch the element by 1 + excess, past its
        // limit of 1. By the balance of energy the element slips by the excess, to first order.
        let block = SpringBlock::new(1.0, 1.0, 0.0)?.with_initial_position(-1.0 - excess)?;
        let end = block.simulate_stateful(&law, 3.0)?.at(3.0)?;
        assert_relative(end.position + 1.0 + excess + end.friction_force, excess, 1e-2);
    }
    Ok(())
}

#[test]
fn steps_aim_at_the_kink_of_bristles_at_rest() -> Outcome {
    // Undamped bristles ring after each slip, and turn round a hundred times a second.
    let law = Plain(LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?, Cell::new(0));
    SpringBlock::new(1.0, 2.0, 0.0)?.with_initial_velocity(0.01)?.simulate_stateful(&law, 1.0)?;
    // The rates have a kink at zero velocity. Steps that merely shrink until they pass each kink,
    // instead of aiming at it, take 43,600 calls.
    assert!(law.1.get() < 42_500, "{}", law.1.get());
    Ok(())
}
