//! Batches against single calls. The library's unit tests include this file, since only they can
//! choose the instruction set.

use core::array::from_fn;

use friction_models::law::DryBatch;
use friction_models::nalgebra::{convert, convert_unchecked};
use friction_models::prelude::*;

use super::cases::{Contact, Format, Parameters, for_all, vector};

const ULPS: f64 = 16.0;

type AnyLaw<'a, T, const N: usize> = &'a dyn Law<T, [T; N]>;
type AnyStatefulLaw<'a, T, const N: usize> = &'a dyn StatefulLaw<T, [T; N], State = [T; N]>;

macro_rules! for_all_types {
    ($cases:expr, $property:ident) => {
        for_all::<f32>($cases, &$property::<f32, 1>);
        for_all::<f32>($cases, &$property::<f32, 2>);
        for_all::<f32>($cases, &$property::<f32, 3>);
        for_all::<f64>($cases, &$property::<f64, 1>);
        for_all::<f64>($cases, &$property::<f64, 2>);
        for_all::<f64>($cases, &$property::<f64, 3>);
    };
}

pub(crate) fn forces_equal_single_calls() {
    for_all_types!(cases(), forces_agree);
}

pub(crate) fn steps_equal_single_calls() {
    for_all_types!(cases(), steps_agree);
}

pub(crate) fn springs_equal_single_calls() {
    for_all_types!(cases(), springs_agree);
}

pub(crate) fn sticking_equals_single_calls() {
    for_all_types!(cases(), sticking_agrees);
}

pub(crate) fn results_do_not_depend_on_length_or_place() {
    for_all_types!(8, pieces_agree);
}

/// 256 unless `PROPTEST_CASES` says otherwise.
fn cases() -> u32 {
    proptest::test_runner::Config::default().cases
}

fn plain<T: Format>(value: T) -> f64 {
    convert_unchecked(value)
}

fn norm<T: Format, const N: usize>(values: [T; N]) -> f64 {
    values.into_iter().fold(0.0, |norm, value| norm.hypot(plain(value)))
}

fn columns<T: Format, const N: usize>(rows: &[[T; N]]) -> [Vec<T>; N] {
    from_fn(|axis| rows.iter().map(|row| row[axis]).collect())
}

fn rows<T: Format, const N: usize>(columns: &[Vec<T>; N]) -> Vec<[T; N]> {
    (0..columns[0].len()).map(|contact| from_fn(|axis| columns[axis][contact])).collect()
}

/// The bits of each number, with all NaNs alike.
fn bits<T: Format, const N: usize>(rows: &[[T; N]]) -> Vec<Option<u64>> {
    let values = rows.as_flattened().iter().map(|&value| plain(value));
    values.map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
}

/// `size` is what the ulps are measured against, and `floor` what an underflow may cost.
#[track_caller]
fn assert_close<T: Format, const N: usize>(
    batch: [T; N],
    single: [T; N],
    size: f64,
    floor: f64,
    context: &dyn core::fmt::Debug,
) {
    let tolerance = ULPS * (T::EPSILON * size + T::SMALLEST * floor.max(1.0));
    for (found, expected) in batch.map(plain).into_iter().zip(single.map(plain)) {
        let close = if expected.is_finite() && found.is_finite() {
            found == expected || (found - expected).abs() <= tolerance
        } else {
            found == expected || (found.is_nan() && expected.is_nan())
        };
        assert!(close, "{batch:?} is not {single:?} to {tolerance:e} for {context:?}");
    }
}

struct Inputs<T, const N: usize> {
    velocities: Vec<[T; N]>,
    loads: Vec<T>,
    states: Vec<[T; N]>,
    dt: T,
}

impl<T: Format, const N: usize> Inputs<T, N> {
    fn new(parameters: &Parameters, contacts: &[Contact]) -> Self {
        let reach = parameters.kinetic.map(|level| level / parameters.stiffness);
        let state = |contact: &Contact| vector(from_fn(|axis| contact.strain[axis] * reach[axis]));
        Self {
            velocities: contacts.iter().map(|contact| vector(contact.velocity)).collect(),
            loads: contacts.iter().map(|contact| convert(contact.load)).collect(),
            states: contacts.iter().map(state).collect(),
            dt: convert(parameters.dt),
        }
    }

    /// The forces, after checking that both layouts give the same bits.
    fn forces(&self, law: AnyLaw<T, N>) -> Vec<[T; N]> {
        let mut by_vector = vec![[convert(7.0); N]; self.loads.len()];
        let (velocity, mut by_axis) = (columns(&self.velocities), columns(&by_vector));
        let out = by_axis.each_mut().map(Vec::as_mut_slice);
        law.force_batch(velocity.each_ref().map(Vec::as_slice), &self.loads, out).unwrap();
        law.force_batch_vectors(&self.velocities, &self.loads, &mut by_vector).unwrap();
        assert_eq!(bits(&rows(&by_axis)), bits(&by_vector));
        by_vector
    }

    /// The new states and the forces, after the same check.
    fn step(&self, law: AnyStatefulLaw<T, N>) -> [Vec<[T; N]>; 2] {
        let Self { velocities, loads, dt, .. } = self;
        let (mut states, mut forces) = (self.states.clone(), vec![[convert(7.0); N]; loads.len()]);
        let [mut state, velocity, mut out] = [&states, velocities, &forces].map(|v| columns(v));
        law.step_batch(
            state.each_mut().map(Vec::as_mut_slice),
            velocity.each_ref().map(Vec::as_slice),
            loads,
            *dt,
            out.each_mut().map(Vec::as_mut_slice),
        )
        .unwrap();
        law.step_batch_vectors(&mut states, velocities, loads, *dt, &mut forces).unwrap();
        assert_eq!((bits(&rows(&state)), bits(&rows(&out))), (bits(&states), bits(&forces)));
        [states, forces]
    }
}

fn forces_agree<T: Format, const N: usize>(parameters: &Parameters, contacts: &[Contact]) -> bool {
    let (Some(coulomb), Some(stribeck), Some(oil)) =
        (parameters.coulomb::<T, N>(), parameters.stribeck::<T, N>(), parameters.oil::<T, N>())
    else {
        return false;
    };
    let inputs = Inputs::<T, N>::new(parameters, contacts);
    let breakaway = stribeck.breakaway().map(plain).into_iter().fold(0.0, f64::max);
    let pinned = coulomb.at_load(convert(0.75)).unwrap();
    let laws: [(&str, AnyLaw<T, N>, f64); 8] = [
        ("Coulomb", &coulomb, 0.0),
        ("Viscous", &oil, 0.0),
        ("Viscous + Coulomb", &oil.plus(coulomb), 0.0),
        ("Stribeck", &stribeck, breakaway),
        ("Stribeck + Viscous", &stribeck.plus(oil), breakaway),
        ("Coulomb + (Stribeck + Viscous)", &coulomb.plus(stribeck.plus(oil)), breakaway),
        ("pinned Coulomb + Viscous", &pinned.plus(oil), 0.0),
        ("pinned Coulomb + Stribeck", &pinned.plus(stribeck), breakaway),
    ];
    for (name, law, level) in laws {
        for (index, batch) in inputs.forces(law).into_iter().enumerate() {
            let (velocity, load) = (inputs.velocities[index], inputs.loads[index]);
            let single = law.force_under(velocity, load);
            if plain(load) == f64::INFINITY {
                // An infinite load times a component is NaN where that underflowed to zero, and
                // infinite where not. The batch and the single call may differ in which.
                assert_eq!(batch.map(|f| f.is_finite()), single.map(|f| f.is_finite()), "{name}");
                continue;
            }
            let size = norm(single).max(level * plain(load));
            let floor = breakaway.max(1.0) * plain(load).max(1.0);
            assert_close(batch, single, size, floor, &(name, velocity, load));
            if norm(velocity) == 0.0 {
                assert_eq!(bits(&[batch]), bits(&[single]), "{name} at rest");
            }
        }
    }
    true
}

fn steps_agree<T: Format, const N: usize>(parameters: &Parameters, contacts: &[Contact]) -> bool {
    let (Some(dahl), Some(lugre), Some(oil)) =
        (parameters.dahl::<T, N>(), parameters.lugre::<T, N>(), parameters.oil::<T, N>())
    else {
        return false;
    };
    let inputs = Inputs::<T, N>::new(parameters, contacts);
    let (stiffness, damping) = (parameters.stiffness, parameters.bristle_damping);
    let laws: [(&str, AnyStatefulLaw<T, N>, f64); 4] = [
        ("Dahl", &dahl, 0.0),
        ("Dahl + Viscous", &dahl.plus(oil), 0.0),
        ("LuGre", &lugre, damping),
        ("LuGre + Viscous", &lugre.plus(oil), damping),
    ];
    for (name, law, damping) in laws {
        let [states, forces] = inputs.step(law);
        for index in 0..contacts.len() {
            let (velocity, load) = (inputs.velocities[index], inputs.loads[index]);
            let (before, mut after) = (inputs.states[index], inputs.states[index]);
            let single = law.step_under(&mut after, velocity, load, inputs.dt);
            let context = (name, before, velocity, load);
            // A frictionless axis ignores its state, whatever that holds.
            let held = |i: usize| if dahl.kinetic()[i].is_zero() { T::zero() } else { before[i] };
            let deflection = norm::<T, N>(from_fn(held)).max(norm(after));
            assert_close(states[index], after, deflection, 1.0, &context);

            // The terms are the spring, the drag, and the two parts of the damped rate.
            let (mut rate, mut unused) = ([T::zero(); N], [T::zero(); N]);
            law.rates(&before, &velocity, load, &mut rate, &mut unused);
            let speed = norm(velocity).max(norm::<T, N>(from_fn(|i| velocity[i] - rate[i])));
            let dry = plain(load) * (stiffness * deflection).max(damping * speed);
            let drag = norm(law.step_under(&mut [T::zero(); N], velocity, T::zero(), T::zero()));
            let floor = stiffness.max(damping).max(1.0) * plain(load).max(1.0);
            assert_close(forces[index], single, dry.max(drag), floor, &context);
        }
    }
    true
}

fn springs_agree<T: Format, const N: usize>(parameters: &Parameters, contacts: &[Contact]) -> bool {
    let (Some(spring), Some(oil)) = (parameters.spring::<T, N>(), parameters.oil::<T, N>()) else {
        return false;
    };
    let Ok(damped) = spring.with_damping(convert(parameters.bristle_damping)) else { return false };
    let mut inputs = Inputs::<T, N>::new(parameters, contacts);
    let limit = |contact: &Contact| parameters.kinetic[0] * contact.load;
    inputs.states = contacts.iter().map(|c| vector(c.strain.map(|s| s * limit(c)))).collect();
    let laws: [(&str, AnyStatefulLaw<T, N>); 3] =
        [("spring", &spring), ("damped", &damped), ("damped + Viscous", &damped.plus(oil))];
    for (name, law) in laws {
        let [states, forces] = inputs.step(law);
        for index in 0..contacts.len() {
            let (velocity, load) = (inputs.velocities[index], inputs.loads[index]);
            let (before, mut after) = (inputs.states[index], inputs.states[index]);
            let single = law.step_under(&mut after, velocity, load, inputs.dt);
            let context = (name, before, velocity, load);
            let size = norm(before).max(norm(after));
            assert_close(states[index], after, size, 1.0, &context);
            let dry = norm(damped.step_under(&mut before.clone(), velocity, load, inputs.dt));
            assert_close(forces[index], single, size.max(dry).max(norm(single)), 1.0, &context);
            if norm(velocity) == 0.0 && norm(before) < 0.999 * limit(&contacts[index]) {
                assert!(states[index] == before || after != before, "{context:?} crept");
            }
        }
    }
    true
}

/// The new velocities and the friction, after checking that both layouts give the same bits.
fn resolve<T: Format, const N: usize>(
    law: &dyn DryLaw<T, [T; N]>,
    Inputs { velocities, loads, states: applied, dt }: &Inputs<T, N>,
    masses: &[T],
) -> [Vec<[T; N]>; 2] {
    let (mut after, mut friction) = (velocities.clone(), vec![[convert(7.0); N]; loads.len()]);
    let [mut velocity, force, mut out] = [&after, applied, &friction].map(|v| columns(v));
    law.resolve_batch(
        velocity.each_mut().map(Vec::as_mut_slice),
        force.each_ref().map(Vec::as_slice),
        masses,
        loads,
        *dt,
        out.each_mut().map(Vec::as_mut_slice),
    )
    .unwrap();
    law.resolve_batch_vectors(&mut after, applied, masses, loads, *dt, &mut friction).unwrap();
    assert_eq!((bits(&rows(&velocity)), bits(&rows(&out))), (bits(&after), bits(&friction)));
    [after, friction]
}

fn sticking_agrees<T: Format, const N: usize>(
    parameters: &Parameters,
    contacts: &[Contact],
) -> bool {
    let mut inputs = Inputs::<T, N>::new(parameters, contacts);
    let dt = inputs.dt;
    let Some(floor) = parameters.floor::<T, N>().filter(|_| dt > T::zero() && dt.is_finite())
    else {
        return false;
    };
    let limit = |c: &Contact| parameters.kinetic[0] * if c.load.is_finite() { c.load } else { 1.0 };
    let push = |c: &Contact| vector(c.strain.map(|share| 2.0 * share * limit(c)));
    inputs.states = contacts.iter().map(push).collect();
    let masses: Vec<T> = contacts.iter().map(|contact| convert(contact.mass)).collect();
    let plain_floor = Coulomb::new(*floor.kinetic()).unwrap();
    let pinned = floor.at_load(convert(0.75)).unwrap();
    let (cohesive, twice) = (plain_floor.plus(pinned), floor.plus(plain_floor));
    let laws: [(&str, &dyn DryLaw<T, [T; N]>); 5] = [
        ("StaticKinetic", &floor),
        ("Coulomb", &plain_floor),
        ("pinned", &pinned),
        ("cohesive", &cohesive),
        ("twice", &twice),
    ];
    for (name, law) in laws {
        let [velocities, friction] = resolve(law, &inputs, &masses);
        for (index, &mass) in masses.iter().enumerate() {
            let (before, applied) = (inputs.velocities[index], inputs.states[index]);
            let (load, mobility) = (inputs.loads[index], T::one() / mass);
            let context = (name, before, applied, mass, load);
            let single = law.resolve(&ContactStep {
                previous_velocity: before,
                free_velocity: from_fn(|axis| before[axis] + dt * mobility * applied[axis]),
                inverse_mass: from_fn(|i| from_fn(|j| if i == j { mobility } else { T::zero() })),
                load: if load < T::zero() { T::zero() } else { load },
                dt,
            });
            let Some(single) = single.ok().filter(|_| mass > T::zero()) else {
                let results = velocities[index].into_iter().chain(friction[index]);
                assert!(results.map(plain).all(f64::is_nan), "{context:?} was not refused");
                continue;
            };
            let (inertia, rate) = (plain(mass) / plain(dt), 1.0 / plain(dt));
            let speed = norm(before) + norm(applied) / inertia;
            let floor = (1.0 / inertia).max(plain(mobility));
            assert_close(velocities[index], single.velocity, speed, floor, &context);
            let mean = single.impulse.map(|impulse| impulse / dt);
            let size = norm(mean).max(norm(applied));
            assert_close(friction[index], mean, size, rate.max(inertia), &context);
            // The single call also holds against a push whose effect underflows.
            let underflows = norm(applied) * inertia.recip().min(1.0) < T::SMALLEST / T::EPSILON;
            if single.stuck && (!underflows || norm(applied) == 0.0) {
                assert_eq!(norm(velocities[index]), 0.0, "{context:?} crept");
            }
        }
    }
    true
}

/// Cuts the batch at every contact, which gives every tail length at every alignment.
fn pieces_agree<T: Format, const N: usize>(parameters: &Parameters, contacts: &[Contact]) -> bool {
    let (Some(stribeck), Some(lugre)) = (parameters.stribeck::<T, N>(), parameters.lugre::<T, N>())
    else {
        return false;
    };
    let contacts: Vec<_> = contacts.iter().copied().cycle().take(70).collect();
    let inputs = Inputs::<T, N>::new(parameters, &contacts);
    let (forces, [states, step_forces]) = (inputs.forces(&stribeck), inputs.step(&lugre));
    let velocity = columns(&inputs.velocities);
    for cut in 0..contacts.len() {
        let [mut out, mut state, mut step_out] = [(); 3].map(|()| columns(&inputs.states));
        for piece in [0..cut, cut..contacts.len()] {
            let velocity = velocity.each_ref().map(|axis| &axis[piece.clone()]);
            let loads = &inputs.loads[piece.clone()];
            let [out, state, step_out] = [&mut out, &mut state, &mut step_out]
                .map(|columns| columns.each_mut().map(|axis| &mut axis[piece.clone()]));
            stribeck.force_batch(velocity, loads, out).unwrap();
            lugre.step_batch(state, velocity, loads, inputs.dt, step_out).unwrap();
        }
        assert_eq!(bits(&rows(&out)), bits(&forces), "forces, cut at {cut}");
        assert_eq!(bits(&rows(&state)), bits(&states), "states, cut at {cut}");
        assert_eq!(bits(&rows(&step_out)), bits(&step_forces), "steps, cut at {cut}");
    }
    true
}
