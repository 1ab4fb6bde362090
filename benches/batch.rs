//! The batch calls in both layouts, beside a loop of single calls.
//!
//! `benches/peers/run` compares them with other languages and libraries.

use std::array::from_fn;
use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use friction_models::Real;
use friction_models::law::DryBatch;
use friction_models::prelude::*;
use nalgebra::convert;
use rand::prelude::*;

const CONTACTS: usize = 4096;

/// The same random contacts in both layouts.
struct Contacts<T, const N: usize> {
    vectors: Vec<[T; N]>,
    axes: [Vec<T>; N],
    loads: Vec<T>,
}

impl<T: Real, const N: usize> Contacts<T, N> {
    fn new() -> Self {
        let mut random = StdRng::seed_from_u64(1);
        let mut between = |low: f64, high: f64| convert(random.random_range(low..high));
        let vectors: Vec<[T; N]> =
            (0..CONTACTS).map(|_| from_fn(|_| between(-0.02, 0.02))).collect();
        Self {
            axes: from_fn(|axis| vectors.iter().map(|vector| vector[axis]).collect()),
            loads: (0..CONTACTS).map(|_| between(1.0, 10.0)).collect(),
            vectors,
        }
    }

    fn group<'a>(criterion: &'a mut Criterion, law: &str) -> BenchmarkGroup<'a, WallTime> {
        let mut group =
            criterion.benchmark_group(format!("{law}, {N}-D, {}", std::any::type_name::<T>()));
        group.throughput(Throughput::Elements(CONTACTS as u64));
        group
    }

    fn forces(&self, criterion: &mut Criterion, name: &str, law: impl Law<T, [T; N]>) {
        let (Self { vectors, axes, loads }, law) = (self, black_box(&law));
        let (mut by_axis, mut by_vector) = (axes.clone(), vectors.clone());
        let mut group = Self::group(criterion, name);
        group.bench_function("by axis", |bencher| {
            bencher
                .iter(|| law.force_batch(slices(axes), loads, slices_mut(&mut by_axis)).unwrap());
        });
        group.bench_function("vectors", |bencher| {
            bencher.iter(|| law.force_batch_vectors(vectors, loads, &mut by_vector).unwrap());
        });
        group.bench_function("single calls", |bencher| {
            bencher.iter(|| {
                for ((force, &velocity), &load) in by_vector.iter_mut().zip(vectors).zip(loads) {
                    *force = law.force_under(velocity, load);
                }
                black_box(&mut by_vector);
            });
        });
    }

    fn steps<L>(&self, criterion: &mut Criterion, name: &str, law: L)
    where
        L: StatefulLaw<T, [T; N], State = [T; N]>,
    {
        let (Self { vectors, axes, loads }, law, dt) = (self, black_box(&law), convert(1e-3));
        let (mut by_axis, mut by_vector) = (axes.clone(), vectors.clone());
        let mut state: [_; N] = from_fn(|_| vec![T::zero(); CONTACTS]);
        let mut states = vec![law.rest_state(); CONTACTS];
        let mut group = Self::group(criterion, name);
        group.bench_function("by axis", |bencher| {
            bencher.iter(|| {
                let (state, out) = (slices_mut(&mut state), slices_mut(&mut by_axis));
                law.step_batch(state, slices(axes), loads, dt, out).unwrap();
            });
        });
        group.bench_function("vectors", |bencher| {
            bencher.iter(|| {
                law.step_batch_vectors(&mut states, vectors, loads, dt, &mut by_vector).unwrap();
            });
        });
        group.bench_function("single calls", |bencher| {
            bencher.iter(|| {
                for (index, state) in states.iter_mut().enumerate() {
                    by_vector[index] = law.step_under(state, vectors[index], loads[index], dt);
                }
                black_box(&mut by_vector);
            });
        });
    }

    /// The velocities serve as the applied forces too, and the loads as the masses.
    fn sticking(&self, criterion: &mut Criterion, name: &str, law: impl DryLaw<T, [T; N]>) {
        let (Self { axes, loads, .. }, law, dt) = (self, black_box(&law), convert(1e-3));
        let (mut velocity, mut out) = (axes.clone(), axes.clone());
        Self::group(criterion, name).bench_function("by axis", |bencher| {
            bencher.iter(|| {
                let (velocity, out) = (slices_mut(&mut velocity), slices_mut(&mut out));
                law.resolve_batch(velocity, slices(axes), loads, loads, dt, out).unwrap();
            });
        });
    }
}

fn slices<T, const N: usize>(axes: &[Vec<T>; N]) -> [&[T]; N] {
    axes.each_ref().map(Vec::as_slice)
}

fn slices_mut<T, const N: usize>(axes: &mut [Vec<T>; N]) -> [&mut [T]; N] {
    axes.each_mut().map(Vec::as_mut_slice)
}

fn laws<T: Real, const N: usize>(criterion: &mut Criterion) {
    let levels = |values: [f64; 3]| from_fn::<T, N, _>(|axis| convert(values[axis]));
    let (breakaway, kinetic) = (levels([1.5, 0.5, 0.9]), levels([1.0, 0.4, 0.7]));
    let curve = Stribeck::new(breakaway, kinetic, convert(0.01)).unwrap();
    let (oil, stiffness) = (Viscous::new(levels([0.4; 3])).unwrap(), convert(1e5));
    let lugre = LuGre::new(curve, stiffness).unwrap().with_bristle_damping(convert(316.0)).unwrap();
    let contacts = Contacts::new();
    contacts.forces(criterion, "Coulomb", Coulomb::new(kinetic).unwrap());
    contacts.forces(criterion, "Stribeck plus viscous", curve.plus(oil));
    contacts.steps(criterion, "Dahl", Dahl::new(kinetic, stiffness).unwrap());
    contacts.steps(criterion, "LuGre plus viscous", lugre.plus(oil));
    let floor = StaticKinetic::new(levels([0.5; 3]), levels([0.3; 3])).unwrap();
    let cohesion = floor.at_load(convert(2.0)).unwrap();
    contacts.sticking(criterion, "Sticking", floor);
    contacts.sticking(criterion, "Sticking at one load", cohesion);
    contacts.sticking(criterion, "Sticking with cohesion", floor.plus(cohesion));
}

criterion_group!(
    benches,
    laws::<f64, 1>,
    laws::<f64, 2>,
    laws::<f64, 3>,
    laws::<f32, 2>,
    laws::<f32, 3>
);
criterion_main!(benches);
