//! The laws and contacts that every contender gets.

use std::array::from_fn;

use anyhow::Result;
use friction_models::Real;
use friction_models::friction::ElasticCoulomb;
use friction_models::law::DryBatch;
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
    /// A spring and a slider, with equal limits.
    Elastic,
    /// The sticking step of Coulomb friction, with equal limits.
    Sticking,
    /// The same with a breakaway level.
    Breakaway,
}

impl Kind {
    /// Whether the state is the velocity, which an applied force changes.
    pub fn sticks(self) -> bool {
        matches!(self, Self::Sticking | Self::Breakaway)
    }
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
    pub applied: [Vec<T>; N],
    pub masses: Vec<T>,
    pub state: [Vec<T>; N],
    pub out: [Vec<T>; N],
}

pub fn slices<T, const N: usize>(axes: &[Vec<T>; N]) -> [&[T]; N] {
    axes.each_ref().map(Vec::as_slice)
}

pub fn slices_mut<T, const N: usize>(axes: &mut [Vec<T>; N]) -> [&mut [T]; N] {
    axes.each_mut().map(Vec::as_mut_slice)
}

pub type Evaluate<T, const N: usize> = Box<dyn Fn(&mut Workload<T, N>)>;

/// One of our laws, as the calls that evaluate a workload.
pub struct Ours<T, const N: usize> {
    pub batch: Evaluate<T, N>,
    pub single_calls: Evaluate<T, N>,
}

impl<T: Float, const N: usize> Workload<T, N> {
    /// Speeds are within twice the Stribeck velocity, where no `exp` underflows and sends a peer
    /// down its slow path. One contact in 32 is at rest, and one is in the transition. About half
    /// of the applied forces are beyond the kinetic limit.
    pub fn new(count: usize) -> Self {
        let mut random = StdRng::seed_from_u64(1);
        let mut speed = |contact: usize| match contact % 32 {
            5 => 0.0,
            20 => random.random_range(-5e-7..5e-7),
            _ => random.random_range(-0.02..0.02),
        };
        let velocity = from_fn(|_| (0..count).map(|contact| convert(speed(contact))).collect());
        let mut draw = |low: f64, high: f64| -> Vec<T> {
            (0..count).map(|_| convert(random.random_range(low..high))).collect()
        };
        let push = 11.0 / (N as f64).sqrt();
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
            loads: draw(1.0, 10.0),
            applied: from_fn(|_| draw(-push, push)),
            masses: draw(0.1, 1.0),
            state: from_fn(|_| vec![T::zero(); count]),
            out: from_fn(|_| vec![T::zero(); count]),
        }
    }

    /// The parameters in the order of their fields, then the velocities, loads, applied forces and
    /// masses.
    pub fn flattened(&self) -> Vec<T> {
        let p = &self.parameters;
        let scalars =
            [p.transition_velocity, p.stribeck_velocity, p.viscous, p.stiffness, p.damping, p.dt];
        let (velocity, applied) = (self.velocity.concat(), self.applied.concat());
        [&p.kinetic[..], &p.breakaway, &scalars, &velocity, &self.loads, &applied, &self.masses]
            .concat()
    }

    /// The forces of the second evaluation from the start, axis after axis. They depend on the
    /// state that the first one left.
    pub fn early_forces(&mut self, kind: Kind, evaluate: impl Fn(&mut Self)) -> Vec<f64> {
        self.state.iter_mut().chain(&mut self.out).for_each(|axis| axis.fill(T::zero()));
        if kind.sticks() {
            self.state.clone_from(&self.velocity);
        }
        evaluate(self);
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
            Kind::Elastic => Self::steps(ElasticCoulomb::new([p.kinetic[0]; N], p.stiffness)?),
            Kind::Sticking => Self::sticking(Coulomb::new([p.kinetic[0]; N])?),
            Kind::Breakaway => {
                Self::sticking(StaticKinetic::new([p.breakaway[0]; N], [p.kinetic[0]; N])?)
            }
        })
    }

    fn forces(law: impl Law<T, [T; N]> + Copy + 'static) -> Ours<T, N> {
        let batch = move |w: &mut Self| {
            law.force_batch(slices(&w.velocity), &w.loads, slices_mut(&mut w.out))
                .expect("equal lengths");
        };
        let single_calls =
            move |w: &mut Self| w.each::<false>(|v, load, _| law.force_under(v, load));
        Ours { batch: Box::new(batch), single_calls: Box::new(single_calls) }
    }

    fn steps(law: impl StatefulLaw<T, [T; N], State = [T; N]> + Copy + 'static) -> Ours<T, N> {
        let batch = move |w: &mut Self| {
            let (state, out) = (slices_mut(&mut w.state), slices_mut(&mut w.out));
            law.step_batch(state, slices(&w.velocity), &w.loads, w.parameters.dt, out)
                .expect("equal lengths");
        };
        let single_calls = move |w: &mut Self| {
            let dt = w.parameters.dt;
            w.each::<true>(|v, load, state| law.step_under(state, v, load, dt));
        };
        Ours { batch: Box::new(batch), single_calls: Box::new(single_calls) }
    }

    fn sticking(law: impl DryLaw<T, [T; N]> + Copy + 'static) -> Ours<T, N> {
        let batch = move |w: &mut Self| {
            let (velocity, out) = (slices_mut(&mut w.state), slices_mut(&mut w.out));
            law.resolve_batch(
                velocity,
                slices(&w.applied),
                &w.masses,
                &w.loads,
                w.parameters.dt,
                out,
            )
            .expect("equal lengths");
        };
        let single_calls = move |w: &mut Self| {
            let (dt, step_rate) = (w.parameters.dt, T::one() / w.parameters.dt);
            w.each_mass(|applied, mass, load, v| {
                let mobility = T::one() / mass;
                let diagonal = |i: usize, j: usize| if i == j { mobility } else { T::zero() };
                let step = ContactStep {
                    previous_velocity: *v,
                    free_velocity: from_fn(|a| v[a] + dt * mobility * applied[a]),
                    inverse_mass: from_fn(|i| from_fn(|j| diagonal(i, j))),
                    load,
                    dt,
                };
                let hit = law.resolve(&step).expect("a valid step");
                *v = hit.velocity;
                hit.impulse.map(|impulse| impulse * step_rate)
            });
        };
        Ours { batch: Box::new(batch), single_calls: Box::new(single_calls) }
    }

    /// Writes each contact's force, from its velocity, load and state.
    #[inline(always)]
    pub fn each<const HAS_STATE: bool>(
        &mut self,
        force: impl Fn([T; N], T, &mut [T; N]) -> [T; N],
    ) {
        let Self { velocity, loads, state, out, .. } = self;
        let loads = &loads[..];
        each_contact::<T, N, HAS_STATE>(velocity, loads.len(), state, out, |i, v, z| {
            force(v, loads[i], z)
        });
    }

    /// Writes each contact's force, from its applied force, mass, load and velocity.
    #[inline(always)]
    pub fn each_mass(&mut self, force: impl Fn([T; N], T, T, &mut [T; N]) -> [T; N]) {
        let Self { applied, masses, loads, state, out, .. } = self;
        let (masses, loads) = (&masses[..loads.len()], &loads[..]);
        each_contact::<T, N, true>(applied, loads.len(), state, out, |i, f, v| {
            force(f, masses[i], loads[i], v)
        });
    }
}

#[inline(always)]
fn each_contact<T: Float, const N: usize, const HAS_STATE: bool>(
    input: &[Vec<T>; N],
    count: usize,
    state: &mut [Vec<T>; N],
    out: &mut [Vec<T>; N],
    force: impl Fn(usize, [T; N], &mut [T; N]) -> [T; N],
) {
    let input = input.each_ref().map(|axis| &axis[..count]);
    let state = state.each_mut().map(|axis| &mut axis[..count]);
    let out = out.each_mut().map(|axis| &mut axis[..count]);
    for i in 0..count {
        let mut z = from_fn(|a| if HAS_STATE { state[a][i] } else { T::zero() });
        let force = force(i, from_fn(|a| input[a][i]), &mut z);
        for a in 0..N {
            out[a][i] = force[a];
            if HAS_STATE {
                state[a][i] = z[a];
            }
        }
    }
}
