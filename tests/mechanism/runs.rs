//! Redundant contacts, lift-off, breakpoints and restarts, in scenes with a closed form.

use std::f64::consts::PI;

use friction_models::EventKind::{Breakaway, Landing, LiftOff, Stop};
use friction_models::law::PerAxis;
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism, Signal};
use nalgebra::{DMatrix, DVector};

use crate::common::*;
use crate::{assert_events, block, events};

#[test]
fn two_brakes_share_a_shaft_and_let_go_together() -> Outcome {
    let run = block(StaticKinetic::new(3.0, 2.0)?)?
        .with_contact(Contact::dry(StaticKinetic::new(0.5, 0.25)?, [2.0])?)?
        .with_force(|now| now.time)
        .simulate(5.0)?;
    let held = run.at(2.0)?;
    assert_within(held.contacts[0].force[0] + 2.0 * held.contacts[1].force[0], -2.0, 1e-12);
    assert_events(&events(&run), &[(Breakaway, 0, 4.0), (Breakaway, 1, 4.0)]);
    assert_within(run.at(5.0)?.velocity, 4.5 - 2.5, 1e-7);
    for moment in run.samples(99)? {
        assert!(
            moment.contacts[0].force[0].abs() <= 3.0 + 1e-6
                && moment.contacts[1].force[0].abs() <= 0.5 + 1e-6
        );
    }
    Ok(())
}

#[test]
fn a_loop_of_contacts_holds_until_its_weakest_cut_gives() -> Outcome {
    // Both blocks lie on the floor and rub each other. Moving the first alone takes a force of
    // 1 + 2, and moving both takes 1 + 5.
    let mut pair =
        Mechanism::new([[1.0_f64, 0.0], [0.0, 3.0]], [0.0; 2])?.with_force(|now| [now.time, 0.0]);
    for (level, row) in [(1.0, [1.0, 0.0]), (5.0, [0.0, 1.0]), (2.0, [1.0, -1.0])] {
        pair = pair.with_contact(Contact::dry(Coulomb::new(level)?, [row])?)?;
    }
    let run = pair.simulate(4.0)?;
    assert_events(&events(&run), &[(Breakaway, 0, 3.0), (Breakaway, 2, 3.0)]);
    assert_all_within(&run.at(4.0)?.position, &[1.0 / 6.0, 0.0], 1e-8);
    Ok(())
}

#[test]
fn a_contact_lifts_off_and_lands() -> Outcome {
    let floor = Contact::dry(Coulomb::new(1.0_f64)?, [1.0])?.with_load_fn(|now| now.time.cos());
    let run = Mechanism::new(1.0, 1.5)?.with_contact(floor)?.simulate(6.0)?;
    assert_events(
        &events(&run),
        &[(LiftOff, 0, PI / 2.0), (Landing, 0, 1.5 * PI), (Stop, 0, 11.0 * PI / 6.0)],
    );
    let flying = run.at(3.0)?;
    assert_within(flying.velocity, 0.5, 1e-8);
    assert!(flying.contacts[0].force == [0.0] && !flying.contacts[0].stuck);
    Ok(())
}

#[test]
fn cohesion_holds_through_lift_off() -> Outcome {
    let seal = Coulomb::new(1.0_f64)?.at_load(1.0)?.plus(Coulomb::new(1.0)?);
    let contact = Contact::dry(seal, [1.0])?.with_load_fn(|now| 1.0 - now.time);
    let run = Mechanism::new(1.0, 0.0)?
        .with_force(|now| 0.5 * now.time)
        .with_contact(contact)?
        .simulate(3.0)?;
    assert_events(&events(&run), &[(LiftOff, 0, 1.0), (Breakaway, 0, 2.0)]);
    Ok(())
}

#[test]
fn a_one_way_clutch_holds_one_way_only() -> Outcome {
    let ratchet = Asymmetric::new(Coulomb::new(0.0)?, Coulomb::new(10.0)?);
    let run = block(ratchet)?.with_force(|now| now.time - 1.0).simulate(2.0)?;
    assert_events(&events(&run), &[(Breakaway, 0, 1.0)]);
    assert_within(run.at(2.0)?.position, 1.0 / 6.0, 1e-8);
    Ok(())
}

#[test]
fn joints_stick_one_by_one() -> Outcome {
    let arm = PerAxis::new([StaticKinetic::new(2.0, 1.0)?, StaticKinetic::new(1.0, 0.5)?])?;
    let run = Mechanism::new([[1.0_f64, 0.0], [0.0, 1.0]], [0.0; 2])?
        .with_force(|now| [now.time, -now.time])
        .with_contact(Contact::dry::<[f64; 2]>(arm, [[1.0, 0.0], [0.0, 1.0]])?)?
        .simulate(3.0)?;
    assert_events(&events(&run), &[(Breakaway, 0, 1.0), (Breakaway, 0, 2.0)]);
    assert_eq!([run.events()[0].joint, run.events()[1].joint], [Some(1), Some(0)]);
    assert_all_within(&run.at(3.0)?.velocity, &[1.5, -3.0], 1e-8);
    Ok(())
}

#[test]
fn a_short_pulse_is_seen_at_every_onset() -> Outcome {
    for onset in (0..24).map(|index| 1.0 + 2.3971 * f64::from(index)) {
        let pulse = move |time: f64| if (onset..onset + 0.05).contains(&time) { 3.0 } else { 0.0 };
        let block = block(Coulomb::new(1.0)?)?.with_force(move |now| pulse(now.time));
        let (blind, told) = (
            block.clone().with_longest_step(0.05)?,
            block.with_breakpoints([onset + 0.05, onset])?,
        );
        // A step across a jump that it is not told of has some hundred times the usual error.
        for (block, allowed) in [(blind, 1e-8), (told, 1e-10)] {
            let run = block.simulate(60.0)?;
            assert_events(&events(&run), &[(Breakaway, 0, onset), (Stop, 0, onset + 0.15)]);
            assert_within(run.at(60.0)?.position, 0.0075, allowed);
        }
    }
    Ok(())
}

#[test]
fn a_fast_force_that_barely_passes_the_limit_is_seen_in_a_long_stick() -> Outcome {
    // The amplitude passes the limit at t = 500, and the force peaks every 0.05 s.
    let run = block(StaticKinetic::new(1.0, 0.5)?)?
        .with_force(|now| now.time / 500.0 * (20.0 * PI * now.time).sin())
        .simulate(501.0)?;
    assert!((500.0..500.05).contains(&run.events()[0].time), "{:?}", run.events()[0]);
    Ok(())
}

#[test]
fn a_long_record_gives_newmarks_displacement() -> Outcome {
    let (dt, level) = (0.005, 0.8);
    let shake = |index: i32| {
        let time = f64::from(index) * dt;
        (1.3 * (7.1 * time).sin() + 0.7 * (23.0 * time + 1.0).sin()) * (PI * time / 100.0).sin()
    };
    let ground = Signal::sampled(dt, (0..=20_000).map(shake))?;
    let slope = Asymmetric::new(Coulomb::new(level)?, Coulomb::new(100.0)?);
    let run = block(slope)?
        .with_force(|now| ground.at(now.time))
        .with_breakpoints(ground.times())?
        .simulate(100.0)?;
    // Newmark's own rule, in steps a hundred times finer than the record.
    let (mut position, mut velocity, step) = (0.0, 0.0_f64, dt / 100.0);
    for index in 0..2_000_000 {
        let next =
            (velocity + step * (ground.at((f64::from(index) + 0.5) * step) - level)).max(0.0);
        (position, velocity) = (position + step * (velocity + next) / 2.0, next);
    }
    assert_relative(run.at(100.0)?.position, position, 1e-6);
    Ok(())
}

#[test]
fn a_run_goes_on_from_any_moment() -> Outcome {
    let bristles = LuGre::new(Stribeck::new(0.4, 0.3, 0.01)?, 1e4)?.with_bristle_damping(50.0)?;
    let pair = Mechanism::new([[2.0_f64, 0.1], [0.1, 1.0]], [0.0, 0.3])?
        .with_states([0.0], |now, rates| rates[0] = now.position[0])?
        .with_force(|now| {
            [3.0 * (2.0 * now.time).sin() - 4.0 * now.position[0] - now.states[0], 0.0]
        })
        .with_contact(
            Contact::dry(StaticKinetic::new(1.5, 1.0)?, [[1.0, 0.0]])?
                .with_surface_velocity([0.1])?,
        )?
        .with_contact(Contact::stateful(bristles, [[-1.0, 1.0]])?)?;
    let whole = pair.simulate(6.0)?;
    assert!(whole.events().len() > 4);
    let times = whole.events().iter().map(|event| event.time).chain([0.0, 1.1, 2.9, 4.4, 6.0]);
    for time in times {
        let rest = pair.simulate_from(&whole.at(time)?, 6.0 - time)?;
        assert_all_within(&rest.at(rest.end())?.position, &whole.at(6.0)?.position, 1e-6);
    }
    Ok(())
}

#[test]
fn a_stiff_spring_and_damper_do_not_hold_back_the_steps() -> Outcome {
    // Mass over damping is only 1e-6 s, so the motion is that of ẋ + x = sin t.
    let run = block(Coulomb::new(0.0)?)?
        .with_force(|now| 1e6 * (now.time.sin() - now.position - now.velocity))
        .with_step_limit(20_000)
        .simulate(30.0)?;
    assert_within(run.at(30.0)?.position, (30_f64.sin() - 30_f64.cos()) / 2.0, 2e-6);
    Ok(())
}

#[test]
fn a_balance_of_large_forces_rests_in_few_steps() -> Outcome {
    let run = Mechanism::new(0.3_f64, 0.0)?
        .with_initial_position(-0.3 * 9.81 / 7.0)?
        .with_force(|now| -7.0 * now.position - 0.3 * 9.81 - 0.1 * now.velocity)
        .with_step_limit(5000)
        .simulate(100.0)?;
    assert_within(run.at(100.0)?.position, -0.3 * 9.81 / 7.0, 1e-12);
    Ok(())
}

#[test]
fn a_wave_reaches_the_end_of_a_frictionless_chain_in_few_steps() -> Outcome {
    let count = 12;
    let run = Mechanism::new(DMatrix::identity(count, count), DVector::zeros(count))?
        .with_force(|now: &friction_models::stick_slip::Now<'_, f64, DVector<f64>>| {
            let pull = |a: usize, b: usize| {
                now.position.get(b).map_or(0.0, |other| other - now.position[a])
            };
            DVector::from_fn(count, |i, _| {
                pull(i, i + 1) + pull(i, i.wrapping_sub(1)) + f64::from(i == 0)
            })
        })
        .with_step_limit(3000)
        .simulate(20.0)?;
    assert_within(run.at(20.0)?.position.sum(), 200.0, 1e-8);
    Ok(())
}

#[test]
fn a_run_of_no_duration_shows_the_start() -> Outcome {
    let run = block(Coulomb::new(1.0)?)?.with_force(|_| 0.25).simulate(0.0)?;
    assert_eq!(run.at(0.0)?.contacts[0].force, [-0.25]);
    assert_eq!(run.energy()?.imbalance(), 0.0);
    Ok(())
}

#[test]
fn a_signal_joins_its_samples_and_is_zero_outside() -> Outcome {
    let signal = Signal::new([1.0, 2.0, 4.0], [3.0, 5.0, 1.0])?;
    assert_eq!(
        [0.9, 1.0, 1.5, 2.0, 3.0, 4.0, 4.1].map(|time| signal.at(time)),
        [0.0, 3.0, 4.0, 5.0, 3.0, 1.0, 0.0]
    );
    assert!(signal.at(f64::NAN).is_nan());
    assert_eq!(Signal::sampled(1.0, [7.0])?.at(0.0), 7.0);
    Ok(())
}

#[test]
fn a_stiff_end_stop_keeps_the_energy() -> Outcome {
    for stiffness in [1e8, 1e12, 1e16] {
        let run = Mechanism::new(1.0_f64, 2.9)?
            .with_force(|now| stiffness * (now.position.clamp(-0.5, 0.5) - now.position))
            .with_contact(Contact::dry(Coulomb::new(1.0)?, [1.0])?)?
            .simulate(10.0)?;
        assert_within(run.dissipation()?[0], 2.9 * 2.9 / 2.0, 1e-5);
    }
    Ok(())
}

#[test]
fn the_units_of_force_and_the_length_of_the_wait_play_no_part() -> Outcome {
    for unit in [1e-250, 1e-150, 1e200] {
        let floor = Contact::dry(Coulomb::new(1.0)?, [1.0])?.with_load(unit)?;
        let run = Mechanism::new(unit, 0.0_f64)?
            .with_force(|now| unit * now.time)
            .with_contact(floor)?
            .simulate(2.0)?;
        assert_within(run.at(2.0)?.position, 1.0 / 6.0, 1e-8);
    }
    let puck =
        Mechanism::new(1.0_f64, 1.0)?.with_contact(Contact::dry(Coulomb::new(1.0)?, [1.0])?)?;
    assert_events(&events(&puck.simulate(1e18)?), &[(Stop, 0, 1.0)]);
    Ok(())
}

#[test]
fn a_small_change_on_a_large_speed_is_no_repetition() -> Outcome {
    let speeding_up = Mechanism::new(1.0_f32, 0.0)?.with_force(|_| 1.0);
    assert_eq!(speeding_up.simulate(500.0)?.repeats_after(1.0)?, None);
    let rippling =
        Mechanism::new(1.0_f64, 1e5)?.with_force(|now| now.time.sin()).simulate(100.0)?;
    assert_eq!([rippling.repeats_after(2.0 * PI)?, rippling.repeats_after(4.4)?], [Some(1), None]);
    Ok(())
}
