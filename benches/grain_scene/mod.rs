//! Contacts between grains, and the loop that a discrete-element code has for them.

#[path = "../../tests/common/grain_columns.rs"]
mod grain_columns;

use std::array::from_fn;

use friction_models::Real;
use friction_models::contact::GrainContact;
use friction_models::nalgebra::{Vector3, convert};
use rand::prelude::*;

pub const DT: f64 = 1e-4;

/// The contacts of two steps, between which the normals turn by about two milliradians and the
/// velocities change. Each contact has parameters of its own, and about a third of them slip.
pub fn scene<T: Real>(count: usize) -> [Vec<GrainContact<T>>; 2] {
    let mut random = StdRng::seed_from_u64(1);
    let pair = |_| {
        let mut vector = || Vector3::from_fn(|_, _| random.random_range(-1.0..1.0));
        let (normal, tilt, velocity, drift) = (vector(), vector() * 1e-3, vector(), vector());
        let [twist, load, kinetic, stiffness, damping] =
            [-5.0..5.0, 1.0..10.0, 0.3..0.7, 5e3..2e4, 0.5..2.0]
                .map(|range| convert(random.random_range(range)));
        let drift = drift * f64::from(random.random_bool(1.0 / 3.0));
        [1.0, -1.0].map(|sign: f64| {
            let normal = (normal + tilt * sign).map(convert::<f64, T>).normalize().into();
            let velocity = (velocity * 0.1 * sign + drift).map(convert::<f64, T>).into();
            GrainContact { normal, velocity, twist, load, kinetic, stiffness, damping }
        })
    };
    let pairs: Vec<[GrainContact<T>; 2]> = (0..count).map(pair).collect();
    from_fn(|step| pairs.iter().map(|pair| pair[step]).collect())
}

/// The usual code. It projects the spring across the new normal and restores its length. It
/// ignores the twist, and guards against nothing.
#[inline(always)]
pub fn by_hand<T: Real>(contact: &GrainContact<T>, spring: &mut [T; 3], dt: T) -> [T; 3] {
    let GrainContact { normal, velocity, load, kinetic, stiffness, damping, .. } = *contact;
    let dot = |a: [T; 3], b: [T; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let add = |a: [T; 3], k: T, b: [T; 3]| [a[0] + k * b[0], a[1] + k * b[1], a[2] + k * b[2]];
    let scale = |k: T, a: [T; 3]| [k * a[0], k * a[1], k * a[2]];
    let slip = add(velocity, -dot(velocity, normal), normal);
    let mut turned = add(*spring, -dot(*spring, normal), normal);
    if dot(turned, turned) > T::zero() {
        turned = scale((dot(*spring, *spring) / dot(turned, turned)).sqrt(), turned);
    }
    *spring = add(turned, -stiffness * dt, slip);
    let (mut force, limit) = (add(*spring, -damping, slip), kinetic * load);
    if dot(force, force) > limit * limit {
        force = scale(limit / dot(force, force).sqrt(), force);
        *spring = add(force, damping, slip);
    }
    force
}

/// One vector for each number of the contacts, in the order of their fields.
pub fn columns<T: Real>(contacts: &[GrainContact<T>]) -> [Vec<T>; 11] {
    let row = |it: &GrainContact<T>| {
        [&it.normal[..], &it.velocity, &[it.twist, it.load, it.kinetic, it.stiffness, it.damping]]
            .concat()
    };
    from_fn(|column| contacts.iter().map(|contact| row(contact)[column]).collect())
}

/// Steps those columns as a batch. `written` has the springs, the last normals and the forces.
pub fn batched<T: Real>(given: &[Vec<T>; 11], written: &mut [Vec<T>; 9], dt: T) {
    let (batch, states, forces) = grain_columns::batch_from(given, written);
    batch.step(states, dt, forces).unwrap();
}
