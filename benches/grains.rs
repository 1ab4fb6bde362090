//! Contacts between grains, beside the loop that projects and rescales its springs.
//!
//! `cargo bench --bench grains` takes two steps of 1,024 contacts.

mod contest;
mod grain_scene;

use std::any::type_name;
use std::array::from_fn;
use std::hint::black_box;

use contest::{Contest, Work};
use friction_models::Real;
use friction_models::contact::{ContactPlane, GrainContact, GrainState};
use friction_models::nalgebra::convert;
use grain_scene::{DT, batched, by_hand, columns, scene};

const CONTACTS: usize = 1024;

fn each<T: Real, S: Clone + 'static>(
    state: impl Fn(&GrainContact<T>) -> S,
    step: impl Fn(&GrainContact<T>, &mut S, T) -> [T; 3] + 'static,
) -> Work {
    let (steps, mut forces) = (scene::<T>(CONTACTS), vec![[T::zero(); 3]; CONTACTS]);
    let mut states: Vec<S> = steps[0].iter().map(state).collect();
    Box::new(move || {
        for contacts in black_box(&steps) {
            let dt = black_box(convert(DT));
            for ((contact, state), force) in contacts.iter().zip(&mut states).zip(&mut forces) {
                *force = step(contact, state, dt);
            }
            black_box(&mut forces);
        }
    })
}

fn plain<T: Real>() -> Work {
    each(|_| [T::zero(); 3], by_hand)
}

fn contests<T: Real>() -> [Contest; 2] {
    let single =
        each::<T, _>(|_| GrainState::default(), |contact, state, dt| contact.step(state, dt));
    let steps = scene::<T>(CONTACTS).map(|contacts| columns(&contacts));
    let mut written = from_fn(|_| vec![T::zero(); CONTACTS]);
    let batch: Work = Box::new(move || {
        steps.iter().for_each(|given| batched(black_box(given), &mut written, convert(DT)))
    });
    [("GrainContact::step", single), ("GrainBatch::step", batch)].map(|(name, ours)| Contest {
        name: format!("{name}, {}", type_name::<T>()),
        ours,
        by_hand: plain::<T>(),
    })
}

fn main() {
    let tilted = each::<f64, _>(
        |contact| ContactPlane::new(contact.normal).unwrap(),
        |contact, plane, _| {
            *plane = plane.tilted_to(contact.normal).unwrap();
            plane.heading()
        },
    );
    let plane = Contest {
        name: "ContactPlane::tilted_to, f64".into(),
        ours: tilted,
        by_hand: plain::<f64>(),
    };
    let mut all: Vec<_> =
        contests::<f64>().into_iter().chain(contests::<f32>()).chain([plane]).collect();
    contest::run(&mut all);
}
