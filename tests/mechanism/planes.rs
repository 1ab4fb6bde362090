//! Dry contacts in a plane.

use friction_models::EventKind::{Breakaway, Reversal, Stop};
use friction_models::prelude::*;
use friction_models::stick_slip::{Contact, Mechanism};

use crate::common::*;
use crate::{assert_events, events};

const IDENTITY: [[f64; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[test]
fn a_puck_on_a_slope_stops_where_the_closed_form_says() -> Outcome {
    // Thrown across a slope, with friction k times the pull of gravity.
    let (k, speed) = (2.0_f64, 1.5);
    let run = Mechanism::new(IDENTITY, [0.0, speed])?
        .with_force(|_| [1.0, 0.0])
        .with_contact(Contact::dry(Coulomb::new([k, k])?, IDENTITY)?)?
        .simulate(2.0)?;
    assert_events(&events(&run), &[(Stop, 0, speed * k / (k * k - 1.0))]);
    let end = run.at(2.0)?;
    let expected =
        [speed * speed / (4.0 * (k * k - 1.0)), 2.0 * k * speed * speed / (4.0 * k * k - 1.0)];
    assert_all_within(&end.position, &expected, 1e-8);
    assert_all_within(&end.contacts[0].force, &[-1.0, 0.0], 1e-12);
    Ok(())
}

#[test]
fn a_straight_swing_in_the_plane_turns_round_as_on_a_line() -> Outcome {
    let run = Mechanism::new(IDENTITY, [0.0; 2])?
        .with_initial_position([2.7, 3.6])?
        .with_force(|now| now.position.map(|part| -part))
        .with_contact(Contact::dry(Coulomb::new([1.0, 1.0])?, IDENTITY)?)?
        .simulate(8.0)?;
    let pi = std::f64::consts::PI;
    assert_events(&events(&run), &[(Breakaway, 0, 0.0), (Reversal, 0, pi), (Stop, 0, 2.0 * pi)]);
    assert_all_within(&run.at(8.0)?.position, &[0.3, 0.4], 1e-7);
    Ok(())
}

#[test]
fn a_turned_ellipse_moves_as_the_spring_block_does() -> Outcome {
    let floor = Stribeck::new([0.9, 0.5], [0.6, 0.3], 0.1)?
        .plus(Viscous::new([0.1, 0.3])?)
        .rotated([[0.6, 0.8], [-0.8, 0.6]])?;
    let drive = [0.1, 0.03];
    let expected = SpringBlock::new(1.0, 4.0, drive)?.simulate(&floor, 12.0)?;
    let run = Mechanism::new(IDENTITY, [0.0; 2])?
        .with_force(|now| [0, 1].map(|i| 4.0 * (drive[i] * now.time - now.position[i])))
        .with_contact(Contact::dry(&floor, IDENTITY)?)?
        .simulate(12.0)?;
    assert_eq!(run.events().len(), expected.events().len());
    for (found, expected) in run.samples(37)?.iter().zip(expected.samples(37)) {
        assert_all_within(&found.position, &expected.position, 1e-6);
        assert_all_within(&found.contacts[0].force, &expected.friction_force, 1e-5);
    }
    Ok(())
}

#[test]
fn a_blade_glides_while_it_holds() -> Outcome {
    let blade = Coulomb::new([0.0, 2.0])?.rotated([[0.6, 0.8], [-0.8, 0.6]])?;
    let run = Mechanism::new(IDENTITY, [0.0; 2])?
        .with_force(|_| [1.0, 0.0])
        .with_contact(Contact::dry(blade, IDENTITY)?)?
        .simulate(2.0)?;
    let end = run.at(2.0)?;
    assert!(end.contacts[0].stuck);
    assert_all_within(&end.position, &[1.2 * 0.6, 1.2 * 0.8], 1e-12);
    Ok(())
}

/// A table with four feet, each 1 from its centre and holding 1.
fn table<'a>(
    force: [f64; 3],
    kinetic: f64,
) -> Result<Mechanism<'a, f64, [f64; 3]>, friction_models::Error> {
    let mass = [[4.0, 0.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 3.0]];
    let mut table =
        Mechanism::new(mass, [0.0; 3])?.with_force(move |now| force.map(|part| part * now.time));
    for (x, y) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
        let foot = StaticKinetic::new([1.0; 2], [kinetic; 2])?;
        table = table.with_contact(Contact::dry(foot, [[1.0, 0.0, -y], [0.0, 1.0, x]])?)?;
    }
    Ok(table)
}

#[test]
fn a_table_on_four_feet_lets_go_on_its_limit_surface() -> Outcome {
    // Turning about (0, −c), each foot's force lies across its arm from there.
    let about = |c: f64| {
        let side = c.hypot(1.0);
        [-(1.0 + (c - 1.0).signum() + 2.0 * c / side), 0.0, 1.0 - (c - 1.0).signum() + 2.0 / side]
    };
    for limit in [[2.4, 3.2, 0.0], [0.0, 0.0, 4.0], about(0.4), about(3.0)] {
        for kinetic in [1.0, 0.7] {
            let run = table(limit, kinetic)?.simulate(1.5)?;
            assert_events(&events(&run), &[0, 1, 2, 3].map(|foot| (Breakaway, foot, 1.0)));
            for moment in run.samples(29)? {
                assert!(
                    moment.contacts.iter().all(|foot| norm(&foot.force) <= 1.0 + 1e-5),
                    "{moment:?}"
                );
            }
            let energy = run.energy()?;
            assert!(energy.imbalance().abs() <= 1e-7 * energy.drive_work, "{energy:?}");
        }
    }
    Ok(())
}

#[test]
fn a_table_pivots_on_one_foot() -> Outcome {
    // About the foot at (0, −1), the other three resist a moment of 2 + 2√2, and the push has a
    // moment of 2·t.
    let run = table([-1.0, 0.0, 1.0], 1.0)?.simulate(3.0)?;
    let start = 1.0 + 2_f64.sqrt();
    assert_events(
        &events(&run),
        &[(Breakaway, 0, start), (Breakaway, 1, start), (Breakaway, 2, start)],
    );
    assert_within(run.at(3.0)?.velocity[2], (3.0 - start).powi(2) / 7.0, 1e-7);
    Ok(())
}
