//! Random laws and contacts, both ordinary and hostile.

use core::cell::Cell;

use friction_models::Real;
use friction_models::friction::ElasticCoulomb;
use friction_models::nalgebra::convert;
use friction_models::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// The limits of a float type.
pub(crate) trait Format: Real {
    const EPSILON: f64;
    const SMALLEST: f64;
    const LARGEST: f64;
}

impl Format for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const SMALLEST: f64 = f32::from_bits(1) as f64;
    const LARGEST: f64 = f32::MAX as f64;
}

impl Format for f64 {
    const EPSILON: f64 = f64::EPSILON;
    const SMALLEST: f64 = f64::from_bits(1);
    const LARGEST: f64 = f64::MAX;
}

/// The parameters of every law at once. Each law takes what it needs, for its first `N` axes.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub(crate) kinetic: [f64; 3],
    pub(crate) breakaway_ratio: [f64; 3],
    pub(crate) transition_velocities: [f64; 3],
    pub(crate) transition: Transition,
    pub(crate) stribeck_velocity: f64,
    pub(crate) shape: f64,
    pub(crate) viscous: [f64; 3],
    pub(crate) stiffness: f64,
    pub(crate) bristle_damping: f64,
    pub(crate) damping_velocity: Option<f64>,
    pub(crate) dt: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub(crate) velocity: [f64; 3],
    pub(crate) load: f64,
    pub(crate) mass: f64,
    /// The deflection as a share of kinetic / stiffness. The spring's test takes it as a share of
    /// the limit force, and the sticking test as an applied force, in units of twice the limit.
    pub(crate) strain: [f64; 3],
}

pub(crate) fn vector<T: Real, const N: usize>(values: [f64; 3]) -> [T; N] {
    core::array::from_fn(|axis| convert(values[axis]))
}

/// A constructor gives `None` where hostile parameters make no valid law.
impl Parameters {
    pub(crate) fn breakaway(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.kinetic[axis] * self.breakaway_ratio[axis])
    }

    pub(crate) fn coulomb<T: Real, const N: usize>(&self) -> Option<Coulomb<T, [T; N]>> {
        let law = Coulomb::new(vector(self.kinetic)).ok()?.with_transition(self.transition);
        law.with_transition_velocities(vector(self.transition_velocities)).ok()
    }

    pub(crate) fn stribeck<T: Real, const N: usize>(&self) -> Option<Stribeck<T, [T; N]>> {
        let (breakaway, kinetic) = (vector(self.breakaway()), vector(self.kinetic));
        // A zero in `viscous[1]` serves as a die: it makes about one curve in six a rising one.
        let law = match self.viscous[1] == 0.0 {
            true => Stribeck::rising(kinetic, breakaway, convert(self.stribeck_velocity)).ok()?,
            false => Stribeck::new(breakaway, kinetic, convert(self.stribeck_velocity)).ok()?,
        };
        let law = law.with_shape(convert(self.shape)).ok()?.with_transition(self.transition);
        law.with_transition_velocities(vector(self.transition_velocities)).ok()
    }

    pub(crate) fn oil<T: Real, const N: usize>(&self) -> Option<Viscous<T, [T; N]>> {
        Viscous::new(vector(self.viscous)).ok()
    }

    pub(crate) fn dahl<T: Real, const N: usize>(&self) -> Option<Dahl<T, [T; N]>> {
        Dahl::new(vector(self.kinetic), convert(self.stiffness)).ok()
    }

    pub(crate) fn spring<T: Real, const N: usize>(&self) -> Option<ElasticCoulomb<T, [T; N]>> {
        ElasticCoulomb::new([convert(self.kinetic[0]); N], convert(self.stiffness)).ok()
    }

    pub(crate) fn floor<T: Real, const N: usize>(&self) -> Option<StaticKinetic<T, [T; N]>> {
        StaticKinetic::new([convert(self.breakaway()[0]); N], [convert(self.kinetic[0]); N]).ok()
    }

    pub(crate) fn lugre<T: Real, const N: usize>(&self) -> Option<LuGre<T, [T; N]>> {
        let law = LuGre::new(self.stribeck()?, convert(self.stiffness)).ok()?;
        let law = law.with_bristle_damping(convert(self.bristle_damping)).ok()?;
        let law = law.with_viscous(convert(self.viscous[2])).ok()?;
        self.damping_velocity.map_or(Ok(law), |fade| law.with_damping_velocity(convert(fade))).ok()
    }
}

/// Log-uniform between two powers of ten.
fn decades(low: f64, high: f64) -> BoxedStrategy<f64> {
    (low..high).prop_map(|exponent| 10_f64.powf(exponent)).boxed()
}

fn signed(size: BoxedStrategy<f64>) -> BoxedStrategy<f64> {
    (size, any::<bool>()).prop_map(|(size, flip)| if flip { -size } else { size }).boxed()
}

fn or_zero(value: BoxedStrategy<f64>) -> BoxedStrategy<f64> {
    prop_oneof![5 => value, 1 => Just(0.0)].boxed()
}

/// Three values, which are often all the same.
fn per_axis(value: BoxedStrategy<f64>) -> BoxedStrategy<[f64; 3]> {
    prop_oneof![value.clone().prop_map(|x| [x; 3]), proptest::array::uniform3(value)].boxed()
}

fn parameters<T: Format>() -> impl Strategy<Value = Parameters> {
    let top = T::LARGEST.log10();
    let size = |low, high| {
        prop_oneof![60 => decades(low, high), 2 => decades(-top / 2.0, top / 2.0), 1 => decades(-top, top)]
            .boxed()
    };
    (
        per_axis(or_zero(size(-2.0, 2.0))),
        per_axis(prop_oneof![1 => Just(1.0), 8 => 1.0..3.0, 1 => decades(0.0, 4.0)].boxed()),
        per_axis(size(-7.0, -1.0)),
        // The default transition and shape have SIMD loops of their own, so each gets 4 cases in 6.
prop_oneof![4 => Just(Transition::Linear), 1 => Just(Transition::Polynomial), 1 => Just(Transition::Tanh)],
        size(-3.0, 0.0),
        prop_oneof![4 => Just(2.0), 1 => Just(1.0), 1 => decades(-1.0, 1.0)],
        per_axis(or_zero(size(-3.0, 1.0))),
        size(1.0, 7.0),
        or_zero(size(-1.0, 3.0)),
        proptest::option::of(size(-3.0, 0.0)),
        prop_oneof![20 => size(-9.0, 3.0), 1 => Just(0.0)],
    )
        .prop_map(|p| Parameters {
            kinetic: p.0,
            breakaway_ratio: p.1,
            transition_velocities: p.2,
            transition: p.3,
            stribeck_velocity: p.4,
            shape: p.5,
            viscous: p.6,
            stiffness: p.7,
            bristle_damping: p.8,
            damping_velocity: p.9,
            dt: p.10,
        })
}

fn contact<T: Format>() -> impl Strategy<Value = Contact> {
    let special = select(vec![0.0, T::SMALLEST, T::LARGEST, f64::INFINITY, f64::NAN]);
    let hostile =
        signed(prop_oneof![special, decades(T::SMALLEST.log10(), T::LARGEST.log10())].boxed());
    let speed = prop_oneof![8 => signed(or_zero(decades(-8.0, 2.0))), 1 => hostile.clone()];
    let load = prop_oneof![8 => decades(-1.0, 4.0), 1 => -1.0..0.0, 1 => hostile.clone()];
    let mass = prop_oneof![20 => decades(-4.0, 3.0), 1 => hostile.clone()];
    let strain = prop_oneof![20 => or_zero((-1.0..1.0).boxed()), 1 => hostile];
    (per_axis(speed.boxed()), load, mass, per_axis(strain.boxed()))
        .prop_map(|(velocity, load, mass, strain)| Contact { velocity, load, mass, strain })
}

/// Runs a seeded property over laws, and batches that can be longer than the widest block.
///
/// The property says whether the parameters made valid laws, which most must.
pub(crate) fn for_all<T: Format>(cases: u32, property: &dyn Fn(&Parameters, &[Contact]) -> bool) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let strategy = (parameters::<T>(), proptest::collection::vec(contact::<T>(), 0..80));
    let valid = Cell::new(0);
    let outcome = TestRunner::new(config).run(&strategy, |(parameters, contacts)| {
        valid.set(valid.get() + u32::from(property(&parameters, &contacts)));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(4 * valid.get() >= 3 * cases, "only {} of {cases} cases made laws", valid.get());
}
