//! Dual numbers through the events of a mechanism.

use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};
use friction_models::{Error, Real};
use nalgebra::convert;
use num_dual::Dual64;

use crate::common::*;

/// Compares the derivatives of `result` by each parameter with central differences.
fn assert_derivatives<const N: usize>(
    at: [f64; N],
    plain: impl Fn([f64; N]) -> Result<f64, Error>,
    dual: impl Fn([Dual64; N]) -> Result<Dual64, Error>,
) -> Outcome {
    for index in 0..N {
        let moved = |by: f64| plain(std::array::from_fn(|i| at[i] + f64::from(i == index) * by));
        let expected = (moved(1e-4)? - moved(-1e-4)?) / 2e-4;
        let found = dual(std::array::from_fn(|i| Dual64::new(at[i], f64::from(i == index))))?.eps;
        assert!(expected.abs() > 1e-3, "parameter {index} has no effect");
        assert!(
            (found - expected).abs() <= 1e-4 * expected.abs(),
            "parameter {index}: {found} is not {expected}"
        );
    }
    Ok(())
}

/// A shaken stack on a belt, with a second brake on the floor that engages at a breakpoint.
fn stack<T: Real>(
    [mass, breakaway, kinetic, load, belt, onset, brake]: [T; 7],
) -> Result<T, Error> {
    let (zero, one, number) = (T::zero(), T::one(), convert::<f64, T>);
    let floor = Contact::dry(StaticKinetic::new(breakaway, kinetic)?, [[one, zero]])?
        .with_load(number(20.0))?;
    let second = Contact::dry(Coulomb::new(brake)?, [[one, zero]])?
        .with_load_fn(move |now| if now.time < onset { zero } else { one });
    let lid = Contact::dry(Stribeck::new(number(0.3), number(0.2), number(0.3))?, [[-one, one]])?;
    let run = Mechanism::new([[mass, zero], [zero, one]], [zero; 2])?
        .with_force(|now| {
            [number(11.0) * (now.time + now.time).sin() - number(3.0) * now.position[0], zero]
        })
        .with_contact(floor.with_surface_velocity([belt])?)?
        .with_contact(second.with_surface_velocity([belt])?)?
        .with_contact(lid.with_load_fn(move |now| load + now.time.cos()))?
        .with_breakpoints([onset])?
        .with_tolerance(number(1e-11))?
        .simulate(number(5.0))?;
    assert!(run.events().len() > 8);
    Ok(run.at(number(5.0))?.position[1] + run.events()[6].time + run.range(one, number(4.0))?.1[0])
}

#[test]
fn derivatives_pass_through_every_kind_of_event() -> Outcome {
    assert_derivatives([2.0, 0.3, 0.2, 6.0, 0.1, 0.9, 1.5], stack, stack)
}

/// A puck that is pushed loose along an ellipse, and stops again, beside bristles.
fn puck<T: Real>([breakaway, kinetic, push, stiffness]: [T; 4]) -> Result<T, Error> {
    let (zero, one, number) = (T::zero(), T::one(), convert::<f64, T>);
    let (identity, floor) =
        ([[one, zero], [zero, one]], StaticKinetic::new([breakaway, one], [kinetic, number(0.7)])?);
    let run = Mechanism::new(identity, [zero; 2])?
        .with_force(|now| [push * now.time.sin(), (now.time * number(1.3)).sin()])
        .with_contact(Contact::dry(floor, identity)?)?
        .with_contact(Contact::stateful(Dahl::new(number(0.2), stiffness)?, [[one, one]])?)?
        .with_tolerance(number(1e-11))?
        .simulate(number(7.0))?;
    assert!(run.events().len() > 1);
    Ok(run.at(number(7.0))?.position[0])
}

#[test]
fn derivatives_pass_through_events_in_a_plane() -> Outcome {
    assert_derivatives([1.2, 0.9, 0.7, 2.0], puck, puck)
}
