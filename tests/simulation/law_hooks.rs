//! What a simulation asks of a law: its steady state, its modes, and derivatives at special values.

use std::sync::Arc;

use friction_models::friction::ElasticCoulomb;
use friction_models::prelude::*;
use friction_models::{Coords, MaxwellState, Real, Tabulated};
use num_dual::Dual64;

use crate::common::*;

/// Bristles whose stiffness ignores the load, so that their steady deflection grows with it.
#[derive(Clone, Copy)]
struct Bristles;

impl<T: Real> Model<T> for Bristles {}
impl<T: Real> StatefulLaw<T> for Bristles {
    type State = T;

    fn rest_state(&self) -> T {
        T::zero()
    }

    fn rates(&self, z: &[T], v: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        let (stiffness, level): (T, T) = (nalgebra::convert(1000.0), nalgebra::convert(0.5));
        rate[0] = v[0] - stiffness * v[0].abs() * z[0] / (level * load);
        force[0] = -stiffness * z[0];
    }
}

#[test]
fn a_run_starts_steady_under_its_own_load() -> Outcome {
    let block = SpringBlock::new(1.0, 1.0, 1.0)?.with_normal_load(10.0)?;
    let run = block.with_initial_velocity(1.0)?.simulate_stateful(&Bristles, 0.1)?;
    assert_relative(run.at(0.0)?.friction_force, -5.0, 1e-9);
    for load in [1.0, 10.0] {
        let steady = Bristles.steady_state_under(Dual64::from(1.0), Dual64::new(load, 1.0));
        assert_relative(steady.eps, 5e-4, 1e-8);
    }
    Ok(())
}

#[test]
fn a_start_of_the_users_choosing_is_kept() {
    /// Wear grows for ever, so there is no steady state to find.
    struct Wearing;
    impl Model<f64> for Wearing {}
    impl StatefulLaw<f64> for Wearing {
        type State = f64;
        fn rest_state(&self) -> f64 {
            0.0
        }
        fn rates(&self, _: &[f64], v: &[f64], load: f64, rate: &mut [f64], _: &mut [f64]) {
            rate[0] = load * v[0].abs();
        }
        fn steady_state(&self, _: f64) -> f64 {
            0.25
        }
        fn switch_modes(&self, _: &mut [f64], velocity: &[f64]) -> bool {
            velocity[0] < 0.0
        }
    }
    assert_eq!(Wearing.steady_state_under(1.0, 10.0), 0.25);
    assert!(Wearing.switch_modes_under(&mut [0.0], &[-1.0], 10.0));
}

#[test]
fn pointers_and_combinators_pass_the_load_on() -> Outcome {
    /// Answers every question with the load.
    struct Echo;
    impl Model<f64> for Echo {}
    impl StatefulLaw<f64> for Echo {
        type State = f64;
        fn rest_state(&self) -> f64 {
            0.0
        }
        fn rates(&self, _: &[f64], _: &[f64], _: f64, _: &mut [f64], _: &mut [f64]) {}
        fn steady_state_under(&self, velocity: f64, load: f64) -> f64 {
            velocity * load
        }
        fn switch_modes_under(&self, state: &mut [f64], velocity: &[f64], load: f64) -> bool {
            state[0] = velocity[0] * load;
            true
        }
        fn switch_trigger(&self, _: &[f64], velocity: &[f64], load: f64) -> Option<f64> {
            Some(velocity[0] * load)
        }
    }
    let pinned = Echo.at_load(3.0)?;
    let laws: [(&dyn StatefulLaw<f64, State = f64>, f64); 6] = [
        (&&Echo, 7.0),
        (&Box::new(Echo), 7.0),
        (&Arc::new(Echo), 7.0),
        (&Echo.plus(Viscous::new(1.0)?), 7.0),
        (&Echo.rotated(-1.0)?, -7.0),
        (&pinned, 3.0),
    ];
    for (law, expected) in laws {
        let mut state = [0.0];
        assert!(law.switch_modes_under(&mut state, &[1.0], 7.0));
        let trigger = law.switch_trigger(&state, &[1.0], 7.0);
        assert_eq!([law.steady_state_under(1.0, 7.0), state[0]], [expected; 2]);
        assert_eq!(trigger, Some(expected));
    }
    let mut state = [0.0];
    assert!(pinned.switch_modes(&mut state, &[1.0]));
    assert_eq!([pinned.steady_state(1.0), state[0]], [3.0; 2]);
    Ok(())
}

/// The block rings as it starts to slide, and each swing is shorter than the contact's elastic
/// deflection. Only the state's scale tells these swings from slips, so it must follow the load.
#[test]
fn a_limit_gives_the_same_events_however_load_and_coefficient_share_it() -> Outcome {
    let spring = |level: f64| ElasticCoulomb::new(level, 1e4)?.with_damping(200.0);
    let block = SpringBlock::new(1.0, 100.0, 5e-4)?.with_damping(0.6)?;
    let plain = block.simulate_stateful(&spring(5.0)?, 130.0)?;
    for load in [1e-6, 1e3, 1e9] {
        let (law, pressed) = (spring(5.0 / load)?, block.with_normal_load(load)?);
        assert_relative(law.state_scale_under(load), 5.0, 1e-15);
        for run in [
            pressed.simulate_stateful(&law, 130.0)?,
            pressed.simulate_stateful(&law.plus(Viscous::new(0.0)?), 130.0)?,
            block.simulate_stateful(&law.at_load(load)?, 130.0)?,
        ] {
            assert_eq!(run.events().len(), plain.events().len());
            assert_relative(run.events()[0].time, plain.events()[0].time, 1e-7);
        }
    }
    Ok(())
}

/// Maxwell slip with the default, integrated step.
struct Integrated<T>(MaxwellSlip<T, [T; 2]>);

impl<T: Real> Model<T> for Integrated<T> {}
impl<T: Real> StatefulLaw<T> for Integrated<T> {
    type State = MaxwellState<T, 2>;

    fn rest_state(&self) -> Self::State {
        self.0.rest_state()
    }
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.0.rates(state, velocity, load, rate, force);
    }
    fn state_scale(&self) -> Self::State {
        self.0.state_scale()
    }
    fn switch_modes(&self, state: &mut [T], velocity: &[T]) -> bool {
        self.0.switch_modes(state, velocity)
    }
    fn switch_trigger(&self, state: &[T], velocity: &[T], load: T) -> Option<T> {
        self.0.switch_trigger(state, velocity, load)
    }
}

fn elements<T: Real>(level: T) -> Result<MaxwellSlip<T, [T; 2]>, friction_models::Error> {
    let lift = nalgebra::convert::<f64, T>;
    let curve = Stribeck::new(level, level, T::one())?;
    MaxwellSlip::new(curve, [4e4, 1e4].map(lift), [0.4, 0.6].map(lift), lift(0.1))
}

#[test]
fn a_step_of_no_length_leaves_the_modes_alone() -> Outcome {
    let law = elements(1.0)?;
    let laws: [&dyn StatefulLaw<f64, State = _>; 2] = [&law, &Integrated(law)];
    for (wrapped, velocity) in laws.into_iter().flat_map(|law| [(law, 0.0), (law, -1.0)]) {
        let mut state = law.steady_state(1.0);
        assert_within(wrapped.step(&mut state, velocity, 0.0), -1.0, 1e-15);
        assert_eq!(state, law.steady_state(1.0));
    }
    Ok(())
}

#[test]
fn the_default_step_finds_a_switch_within_it() -> Outcome {
    // The stiff element yields halfway, at 0.4 of the level, and the soft one ends at 0.2.
    let law = Integrated(elements(Dual64::new(1.0, 1.0))?);
    let force = law.step(&mut law.rest_state(), 2e-5.into(), 1.0.into());
    assert_within(force.re, -0.6, 1e-9);
    assert_within(force.eps, -0.4, 1e-8);
    Ok(())
}

#[test]
fn a_step_of_no_length_has_the_rate_as_its_derivative() -> Outcome {
    fn check<L: StatefulLaw<Dual64>>(law: L, state: &[f64]) {
        let mut state = L::State::from_axes(state.len(), |i| state[i].into());
        let (mut rate, velocity) = (state.clone(), Dual64::from(3.0));
        law.rates(
            state.components(),
            &[velocity],
            1.0.into(),
            rate.components_mut(),
            &mut [velocity],
        );
        law.step(&mut state, velocity, Dual64::new(0.0, 1.0));
        assert!(rate.components()[0].re.abs() > 0.01);
        assert_relative(state.components()[0].eps, rate.components()[0].re, 1e-12);
    }
    let one = Dual64::from(1.0);
    let bristles = LuGre::new(Stribeck::new(one, one, one)?, one)?;
    check(bristles, &[0.8]);
    check(Dahl::new(one, one)?.with_shape(2.0.into())?, &[0.8]);
    check(ElastoPlastic::new(bristles, 0.5.into())?, &[0.8]);
    check(elements(one)?, &[0.0; 4]);
    check(Bristles, &[1e-4]);
    let parameters = RateStateParameters {
        reference_friction: one,
        reference_velocity: one,
        direct_effect: one,
        evolution_effect: one,
        slip_distance: one,
    };
    check(RateState::new(parameters)?, &[0.8]);
    Ok(())
}

#[test]
fn a_saturated_dahl_law_follows_its_level() -> Outcome {
    // The force starts saturated at the level of 1. `share` is how much of an infinitesimal rise in
    // the level it follows, over a slip of 3·level/stiffness.
    for (shape, share) in [(0.5, 1.0), (1.0, 1.0 - (-3.0_f64).exp()), (2.0, 0.0)] {
        let law = Dahl::new(Dual64::new(1.0, 1.0), 1.0.into())?.with_shape(shape.into())?;
        assert_within(law.step(&mut 1.0.into(), 3.0.into(), 1.0.into()).eps, -share, 1e-15);
    }
    Ok(())
}

#[test]
fn curves_keep_their_derivatives_at_special_values() -> Outcome {
    let (one, seeded) = (Dual64::from(1.0), Dual64::new(1.0, 1.0));
    assert!(!Stribeck::new(seeded, one, one)?.limits_are_constant());
    let table = Tabulated::new([0.0.into(), one], [one, seeded])?;
    assert!(!DryLaw::<Dual64>::limits_are_constant(&table));
    assert!(DryLaw::<Dual64>::limits_are_constant(&Tabulated::new([one], [seeded])?));

    let cusp = Stribeck::new(Dual64::from(3.0), one, 0.5.into())?.with_shape(one)?;
    assert_eq!(cusp.limits(&one, Dual64::new(0.0, 1.0), one).eps, -4.0);
    // A frame is polished to a rotation, so stretching it changes nothing.
    assert_eq!(Viscous::new(one)?.rotated(seeded)?.force(one).eps, 0.0);
    Ok(())
}
