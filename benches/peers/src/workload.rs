//! The laws and contacts that every contender gets.

use std::array::from_fn;

use anyhow::Result;
use friction_models::Real;
use friction_models::nalgebra::convert;
use friction_models::prelude::*;
use rand::prelude::*;

pub trait Float: Real + bytemuck::Pod + Into<f64> {}
impl Float for f32 {}
impl Float for f64 {}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub enum Kind {
    Viscous,
    Coulomb,
    /// With a viscous term.
    Stribeck,
    Dahl,
    LuGre,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parameters<T> {
    pub kinetic: [T; 3],
    pub breakaway: [T; 3],
    pub transition_velocity: T,
    pub stribeck_velocity: T,
    pub viscous: T,
    pub stiffness: T,
    pub damping: T,
    pub dt: T,
}

pub struct Workload<T, const N: usize> {
    pub parameters: Parameters<T>,
    pub velocity: [Vec<T>; N],
    pub loads: Vec<T>,
    pub state: [Vec<T>; N],
    pub out: [Vec<T>; N],
}

pub fn slices<T, const N: usize>(axes: &[Vec<T>; N]) -> [&[T]; N] {
    axes.each_ref().map(Vec::as_slice)
}

pub fn slices_mut<T, const N: usize>(axes: &mut [Vec<T>; N]) -> [&mut [T]; N] {
    axes.each_mut().map(Vec::as_mut_slice)
}

/// One of our laws, as the call that evaluates a workload.
pub type Ours<T, const N: usize> = Box<dyn Fn(&mut Workload<T, N>)>;

impl<T: Float, const N: usize> Workload<T, N> {
    /// Speeds are within twice the Stribeck velocity, where no `exp` underflows and sends a peer
    /// down its slow path. One contact in 32 is at rest, and one is in the transition.
    pub fn new(count: usize) -> Self {
        let mut random = StdRng::seed_from_u64(1);
        let mut speed = |contact: usize| match contact % 32 {
            5 => 0.0,
            20 => random.random_range(-5e-7..5e-7),
            _ => random.random_range(-0.02..0.02),
        };
        let velocity = from_fn(|_| (0..count).map(|contact| convert(speed(contact))).collect());
        Self {
            parameters: std::hint::black_box(Parameters {
                kinetic: [1.0, 0.4, 0.7].map(convert),
                breakaway: [1.5, 0.5, 0.9].map(convert),
                transition_velocity: convert(1e-6),
                stribeck_velocity: convert(0.01),
                viscous: convert(0.4),
                stiffness: convert(1e5),
                damping: convert(316.0),
                dt: convert(1e-3),
            }),
            velocity,
            loads: (0..count).map(|_| convert(random.random_range(1.0..10.0))).collect(),
            state: from_fn(|_| vec![T::zero(); count]),
            out: from_fn(|_| vec![T::zero(); count]),
        }
    }

    /// The parameters in the order of their fields, then the velocities and the loads.
    pub fn flattened(&self) -> Vec<T> {
        let p = &self.parameters;
        let scalars =
            [p.transition_velocity, p.stribeck_velocity, p.viscous, p.stiffness, p.damping, p.dt];
        [&p.kinetic[..], &p.breakaway, &scalars, &self.velocity.concat(), &self.loads].concat()
    }

    /// The forces of one evaluation from the rest state, axis after axis.
    pub fn first_forces(&mut self, evaluate: impl Fn(&mut Self)) -> Vec<f64> {
        self.state.iter_mut().chain(&mut self.out).for_each(|axis| axis.fill(T::zero()));
        evaluate(self);
        self.out.concat().into_iter().map(Into::into).collect()
    }

    fn curve(&self) -> Result<Stribeck<T, [T; N]>> {
        let p = &self.parameters;
        let (breakaway, kinetic) = (from_fn(|i| p.breakaway[i]), from_fn(|i| p.kinetic[i]));
        let curve = Stribeck::new(breakaway, kinetic, p.stribeck_velocity)?;
        Ok(curve.with_transition_velocity(p.transition_velocity)?)
    }

    pub fn lugre(&self) -> Result<LuGre<T, [T; N]>> {
        let p = &self.parameters;
        let law = LuGre::new(self.curve()?, p.stiffness)?;
        Ok(law.with_bristle_damping(p.damping)?.with_viscous(p.viscous)?)
    }

    pub fn ours(&self, kind: Kind) -> Result<Ours<T, N>> {
        let (p, curve) = (self.parameters, self.curve()?);
        let (kinetic, oil) = (*curve.kinetic(), Viscous::new([p.viscous; N])?);
        Ok(match kind {
            Kind::Viscous => Self::forces(oil),
            Kind::Coulomb => Self::forces(
                Coulomb::new(kinetic)?.with_transition_velocity(p.transition_velocity)?,
            ),
            Kind::Stribeck => Self::forces(curve.plus(oil)),
            Kind::Dahl => Self::steps(Dahl::new(kinetic, p.stiffness)?),
            Kind::LuGre => Self::steps(self.lugre()?),
        })
    }

    fn forces(law: impl Law<T, [T; N]> + 'static) -> Ours<T, N> {
        Box::new(move |w| {
            law.force_batch(slices(&w.velocity), &w.loads, slices_mut(&mut w.out))
                .expect("equal lengths");
        })
    }

    fn steps(law: impl StatefulLaw<T, [T; N]> + 'static) -> Ours<T, N> {
        Box::new(move |w| {
            let (state, out) = (slices_mut(&mut w.state), slices_mut(&mut w.out));
            law.step_batch(state, slices(&w.velocity), &w.loads, w.parameters.dt, out)
                .expect("equal lengths");
        })
    }
}
