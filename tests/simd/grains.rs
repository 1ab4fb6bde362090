//! Batches of grain contacts against single calls, on ordinary and hostile numbers.

#[path = "../common/grain_columns.rs"]
mod grain_columns;

use core::array::from_fn;

use friction_models::contact::{GrainContact, GrainState};
use friction_models::nalgebra::{Vector3, convert, convert_unchecked};
use rand::prelude::*;

use super::cases::Format;

/// A contact's eleven inputs, its state and its force.
type Row<T> = [T; 20];

pub(crate) fn grains_equal_single_calls() {
    (0..60).for_each(agree::<f32>);
    (0..60).for_each(agree::<f64>);
}

fn drawn<T: Format>(random: &mut StdRng) -> Row<T> {
    let mut vector = || Vector3::from_fn(|_, _| random.random_range(-1.0..1.0));
    let (before, tilt, pull, velocity) = (vector().normalize(), vector(), vector(), vector());
    let mut size = |low: f64, high: f64| match random.random_bool(0.1) {
        true => 0.0,
        false => 10_f64.powf(random.random_range(low..high)),
    };
    let (normal, velocity) =
        ((before + tilt * size(-4.0, 0.5)).normalize(), velocity * size(-4.0, 1.0));
    let (spring, before) = (before.cross(&pull) * size(-2.0, 2.0), before * size(0.0, 1e-30));
    let rest =
        [size(-1.0, 3.0), size(-1.0, 3.0) - 0.2, size(-2.0, 0.0), size(2.0, 6.0), size(-1.0, 2.0)];
    let parts = [
        normal.as_slice(),
        velocity.as_slice(),
        &rest,
        spring.as_slice(),
        before.as_slice(),
        &[7.0; 3],
    ]
    .concat();
    let mut row = from_fn(|index| parts[index]);
    if random.random_bool(0.3) {
        let extreme = 10_f64.powf(random.random_range(-1.0..1.0) * T::LARGEST.log10());
        let hostile =
            [0.0, 1.0, T::SMALLEST, T::LARGEST, f64::INFINITY, f64::NAN, extreme, extreme];
        row[random.random_range(0..17)] =
            hostile.choose(random).unwrap() * [1.0, -1.0].choose(random).unwrap();
    }
    row.map(convert)
}

fn batched<T: Format>(rows: &[Row<T>], dt: T) -> Vec<Row<T>> {
    let column = |number: usize| -> Vec<T> { rows.iter().map(|row| row[number]).collect() };
    let (given, mut written) = (from_fn(column), from_fn(|number| column(11 + number)));
    let (batch, states, forces) = grain_columns::batch_from(&given, &mut written);
    batch.step(states, dt, forces).unwrap();
    let columns = [&given[..], &written].concat();
    (0..rows.len()).map(|index| from_fn(|number| columns[number][index])).collect()
}

fn agree<T: Format>(seed: u64) {
    let random = &mut StdRng::seed_from_u64(seed);
    let rows: Vec<Row<T>> = (0..random.random_range(1..200)).map(|_| drawn(random)).collect();
    let dt: T = convert(if seed == 0 { 0.0 } else { 10_f64.powf(random.random_range(-6.0..-2.0)) });
    let (found, plain) = (batched(&rows, dt), convert_unchecked::<T, f64>);
    let text = |rows: &[Row<T>]| format!("{rows:?}");
    assert_eq!(text(&batched(&rows[1..], dt)), text(&found[1..]), "the place matters");

    for (row, found) in rows.iter().zip(found) {
        let [normal, velocity, spring, before] =
            [0, 3, 11, 14].map(|first| from_fn(|i| row[first + i]));
        let [twist, load, kinetic, stiffness, damping] = from_fn(|i| row[6 + i]);
        let contact = GrainContact { normal, velocity, twist, load, kinetic, stiffness, damping };
        let single = GrainState::new(spring, before)
            .and_then(|mut state| Ok((contact.try_step(&mut state, dt)?, state)));
        let Ok((force, state)) = single else {
            assert_eq!(format!("{:?}", &found[11..17]), format!("{:?}", &row[11..17]));
            assert!(found[17..].iter().all(|&part| plain(part).is_nan()), "{row:?}");
            continue;
        };
        let size = |vector: [T; 3]| vector.into_iter().map(plain).fold(0.0, f64::hypot);
        let largest =
            size(spring) + size(velocity) * (plain(stiffness) * plain(dt) + plain(damping));
        for (index, expected) in (11..).zip([state.spring(), state.normal(), force].concat()) {
            let allowed = 16.0
                * (T::EPSILON * if (14..17).contains(&index) { 1.0 } else { largest }
                    + T::SMALLEST);
            let error = (plain(found[index]) - plain(expected)).abs();
            assert!(
                error == 0.0 || error <= allowed,
                "{row:?} gave {found:?}, and not {expected} at {index}"
            );
        }
    }
}
