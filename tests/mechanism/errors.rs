//! Bad input is refused with its cause, its time and its contact.

use friction_models::Error;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism, Now, Signal};
use nalgebra::{DMatrix, DVector, dvector};

use crate::block;
use crate::common::*;

type Dynamic<'a> = Mechanism<'a, f64, DVector<f64>>;

fn free<'a>(count: usize) -> Result<Dynamic<'a>, Error> {
    Mechanism::new(DMatrix::identity(count, count), DVector::zeros(count))
}

#[test]
fn bad_masses_are_refused() -> Outcome {
    for mass in [
        [[1.0, 1.0], [1.0, 1.0]],
        [[1.0, 0.5], [0.0, 1.0]],
        [[1.0, 0.0], [0.0, -1.0]],
        [[1.0, 0.0], [0.0, 0.0]],
    ] {
        assert_refused(
            Mechanism::new(mass, [0.0_f64; 2]),
            "mass matrix must be symmetric and positive definite",
        );
    }
    Mechanism::new([[1e9, 0.5], [0.5, 1e-9]], [0.0_f64; 2])?;
    assert_refused(Mechanism::new(f64::NAN, 0.0), "mass matrix is NaN");
    assert_refused(
        Dynamic::new(DMatrix::identity(3, 3), DVector::zeros(2)),
        "length 3, but must have length 2",
    );
    assert_refused(free(0), "initial velocity is empty");
    assert_refused(free(1001), "too many unknowns: found 2002, but the limit is 2000");
    Ok(())
}

#[test]
fn bad_contacts_are_refused() -> Outcome {
    let floor = Coulomb::new(1.0)?;
    assert_refused(Contact::dry(floor, [[0.0, 0.0]]), "a row of zeros");
    assert_refused(Contact::dry(floor, [[f64::NAN, 1.0]]), "row[0] is NaN");
    assert_refused(Contact::smooth(floor, [1.0, 1.0]), "rows has length 2, but must have length 1");
    assert_refused(
        Contact::dry(floor, [1.0])?.with_surface_velocity([1.0, 2.0]),
        "surface velocity has length 2",
    );
    assert_refused(Contact::dry(floor, [1.0])?.with_load(f64::INFINITY), "load is inf");
    let pair = free(2)?.with_contact(Contact::dry(floor, [dvector![1.0, 0.0]])?)?;
    assert_refused(
        pair.with_contact(Contact::dry(floor, [dvector![1.0]])?),
        "in contact 1: the contact's row has length 1",
    );
    Ok(())
}

#[track_caller]
fn place<R>(result: Result<R, Error>, words: &str) -> (f64, Option<usize>) {
    let Err(error @ Error::InMechanism { time: Some(time), contact, .. }) = result else {
        panic!("no error with a time")
    };
    assert!(error.to_string().contains(words), "{error}");
    (time, contact)
}

#[test]
fn a_function_that_fails_is_named_with_its_time() -> Outcome {
    let (stuck, root) = (block(Coulomb::new(10.0)?)?, |now: &Now<'_, f64>| (2.0 - now.time).sqrt());
    let second = Contact::smooth(Coulomb::new(1.0)?, [1.0])?.with_load_fn(root);
    for (mechanism, words, contact) in [
        (stuck.clone().with_force(root), "your force is NaN", None),
        (
            stuck.clone().with_states([0.0], move |now, rates| rates[0] = root(now))?,
            "your state is NaN",
            None,
        ),
        (stuck.with_contact(second)?, "load is NaN", Some(1)),
    ] {
        let found = place(mechanism.simulate(3.0), words);
        assert_within(found.0, 2.0, 1e-6);
        assert_eq!(found.1, contact);
    }
    assert_eq!(
        place(free(2)?.with_force(|_| dvector![1.0]).simulate(1.0), "your force has length 1"),
        (0.0, None)
    );
    Ok(())
}

#[test]
fn a_force_that_fails_beyond_a_speed_is_named_too() -> Outcome {
    // The net force is 1, so the speed reaches 3 after as many seconds.
    let pushed =
        block(Coulomb::new(1.0)?)?.with_force(|now| 2.0 + 0.0 * (3.0 - now.velocity).sqrt());
    assert_within(place(pushed.simulate(5.0), "your force is NaN").0, 3.0, 1e-6);
    Ok(())
}

#[test]
fn endless_events_are_refused() -> Outcome {
    // The load vanishes at rest and is there at any speed, so the block can neither stay nor go.
    let contact = Contact::dry(Coulomb::new(2.0_f64)?, [1.0])?
        .with_load_fn(|now| f64::from(now.velocity > 0.0));
    let pushed = Mechanism::new(1.0, 1.0)?.with_force(|_| 1.0).with_contact(contact)?;
    let (time, contact) = place(pushed.simulate(2.0), "without end");
    assert!((time - 1.0).abs() < 1e-3 && contact == Some(0), "{time}");

    let shaken = block(Coulomb::new(0.1)?)?.with_force(|now| now.time.sin());
    assert_eq!(
        place(shaken.clone().with_event_limit(3).simulate(100.0), "more than 3 events").1,
        Some(0)
    );
    place(shaken.with_step_limit(30).simulate(100.0), "30 steps");
    Ok(())
}

#[test]
fn bad_times_are_refused() -> Outcome {
    let block = block(Coulomb::new(1.0)?)?;
    assert_refused(block.simulate(-1.0), "duration is -1.0");
    assert_refused(block.clone().with_breakpoints([1.0, f64::NAN]), "breakpoints[1] is NaN");
    assert_refused(block.clone().with_longest_step(0.0), "longest step is 0.0");
    let run = block.simulate(1.0)?;
    assert_refused(run.at(1.5), "time is 1.5");
    assert_refused(run.range(0.7, 0.2), "at least `from`");
    assert_refused(run.repeats_after(0.4), "too few periods in the run: found 2");
    let other = block.with_states([0.0], |_, _| ())?;
    assert_refused(
        other.simulate_from(&run.at(1.0)?, 1.0),
        "states has length 0, but must have length 1",
    );
    assert_refused(Signal::new([0.0, 0.0], [1.0, 2.0]), "times[1] is 0.0");
    assert_refused(Signal::sampled(0.1, [1.0, f64::NAN]), "values[1] is NaN");
    Ok(())
}

#[test]
fn a_force_that_chatters_or_blows_up_is_blamed() -> Outcome {
    let free = Mechanism::new(1.0_f64, 1.0)?.with_step_limit(20_000);
    for mechanism in [
        free.clone().with_force(|now| -now.velocity.signum()),
        free.with_force(|now| now.velocity.powi(2)),
    ] {
        assert_within(place(mechanism.simulate(2.0), "stalled").0, 1.0, 1e-2);
    }
    Ok(())
}

#[test]
fn the_end_of_a_later_run_allows_for_rounding() -> Outcome {
    let free = Mechanism::new(1.0_f64, 1.0)?;
    let mut moment = free.simulate(0.7)?.at(0.7)?;
    assert_within(free.simulate_from(&moment, 0.1)?.at(0.8)?.position, 0.8, 1e-12);
    moment.time = 1e20;
    assert_refused(free.simulate_from(&moment, 0.1), "so late a time");
    Ok(())
}

#[test]
fn an_energy_beyond_the_range_is_refused() -> Outcome {
    // A force of 1e160 moves the block by 5e159 in a second.
    let run = block(Coulomb::new(1e150)?)?.with_force(|_| 1e160).simulate(1.0)?;
    assert_relative(run.at(1.0)?.position, 5e159, 1e-9);
    assert_refused(run.energy(), "energy");
    assert_refused(run.dissipation(), "energy");
    Ok(())
}
