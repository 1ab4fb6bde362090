//! `Mechanism`, against closed forms, other solvers and its own invariants.

#[path = "../common/mod.rs"]
mod common;
mod derivatives;
mod errors;
mod laws;
mod planes;
mod reference;
mod runs;
mod sweep;

use friction_models::stick_slip::{Contact, Mechanism};
use friction_models::{Coords, DryLaw, Error, EventKind};

/// A unit mass at rest on one dry contact.
fn block<'a>(law: impl DryLaw<f64> + Send + Sync + 'a) -> Result<Mechanism<'a, f64>, Error> {
    Mechanism::new(1.0, 0.0)?.with_contact(Contact::dry(law, [1.0])?)
}

/// The kind, the contact and the time of each event.
fn events<V: Coords<f64>>(
    run: &friction_models::stick_slip::MechanismRun<'_, f64, V>,
) -> Vec<(EventKind, usize, f64)> {
    run.events().iter().map(|event| (event.kind, event.contact, event.time)).collect()
}

#[track_caller]
fn assert_events(found: &[(EventKind, usize, f64)], expected: &[(EventKind, usize, f64)]) {
    let is_alike = |(a, b): (&(EventKind, usize, f64), &(EventKind, usize, f64))| {
        (a.0, a.1) == (b.0, b.1) && (a.2 - b.2).abs() <= 1e-7
    };
    let holds = found.len() == expected.len() && found.iter().zip(expected).all(is_alike);
    assert!(holds, "{found:?} is not {expected:?}");
}
