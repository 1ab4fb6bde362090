//! The batch calls of laws that truly stick.

use super::{check_by_axis, check_dims, check_slices, check_vectors};
use crate::error::Result;
use crate::law::{ContactStep, DryLaw, check_law};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, nan, positive_part};
#[cfg(feature = "std")]
use crate::simd::{Kernel, Streams};

/// True sticking for many point masses at once, such as particles, grains or the nodes of a cloth.
/// Every [`DryLaw`] has it. It is not in the prelude.
///
/// Each mass has one contact, and takes the step of [`DryLaw::resolve`] with the inverse mass
/// `1/m` and the free velocity `v + F·dt/m`. Velocities are relative to the surface and along it.
/// One that sticks is exactly zero, so a position that you advance by `v·dt` does not creep.
///
/// ```
/// use friction_models::law::DryBatch;
/// use friction_models::prelude::*;
///
/// let floor = StaticKinetic::new([0.5_f64, 0.5], [0.25, 0.25])?;
/// // Three grains: one that holds, one that breaks away, and one that slides already.
/// let (mut vx, mut vy) = ([0.0, 0.0, 3.0], [0.0, 0.0, 4.0]);
/// let (push_x, push_y) = ([4.0, 6.0, 0.0], [0.0; 3]);
/// let (masses, loads) = ([1.0; 3], [10.0; 3]);
/// let (mut fx, mut fy) = ([0.0; 3], [0.0; 3]);
/// floor.resolve_batch(
///     [&mut vx, &mut vy], [&push_x, &push_y], &masses, &loads, 0.1, [&mut fx, &mut fy],
/// )?;
/// assert_eq!((vx[0], fx[0]), (0.0, -4.0));
/// assert!((vx[1] - 0.35).abs() < 1e-14 && (fx[1] + 2.5).abs() < 1e-14);
/// assert!((vx[2].hypot(vy[2]) - 4.75).abs() < 1e-14);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// The step is an impulse, and so of first order: a mass that turns round may rest for one step on
/// the way. [`Body`](crate::Body) is exact through that. For masses with several contacts, use
/// [`FrictionConstraint`](crate::contact::FrictionConstraint).
///
/// To pin a node, give it an infinite mass: it keeps its velocity, and at rest reports no friction.
/// The largest finite mass will not do, since `dt/m` underflows. A contact that `resolve` would
/// refuse gets NaN for its velocity and its friction: its mass is not positive, a number is NaN, or
/// the step overflows.
///
/// # Speed and accuracy
///
/// [`Coulomb`](crate::Coulomb) and [`StaticKinetic`](crate::StaticKinetic) with equal limits on all
/// axes run on SIMD, under the conditions given for [`Batch`](crate::Batch). So do their sums and
/// their [`at_load`](crate::Model::at_load), such as a floor with cohesion. Everything else goes
/// through `resolve`.
///
/// A velocity is within 16 ulp of the single call's, measured against `|v| + |F|·dt/m`. A force
/// within rounding of the breakaway limit may fall on either side of it. No result depends on the
/// contact's place in the batch, and nothing allocates at fixed sizes.
pub trait DryBatch<T: Real, V: Coords<T> = T>: DryLaw<T, V> {
    /// Advances each velocity by `dt` under its applied force, and writes the mean friction force.
    /// There is one slice per axis, and one mass and one load per contact.
    ///
    /// # Errors
    /// `N` is not the law's number of axes, the slices differ in length, `dt` is not positive and
    /// finite, or the law sums dry laws of different shapes. Nothing is written.
    #[cfg_attr(not(feature = "std"), expect(unused_mut, reason = "only the kernels need it"))]
    fn resolve_batch<const N: usize>(
        &self,
        mut velocity: [&mut [T]; N],
        force: [&[T]; N],
        masses: &[T],
        loads: &[T],
        dt: T,
        mut out: [&mut [T]; N],
    ) -> Result<()> {
        check_resolve_by_axis(self, &velocity, &force, masses, loads, dt, &out)?;
        #[cfg(feature = "std")]
        if let Some(kernel) = self.resolve_kernel(dt) {
            let streams = Streams::new(&force, loads, &mut out).with_masses(masses);
            run(self, &kernel, dt, streams.with_state(&mut velocity));
            return Ok(());
        }
        for (contact, (&mass, &load)) in masses.iter().zip(loads).enumerate() {
            let mut moving = V::from_axes(N, |axis| velocity[axis][contact]);
            let applied = V::from_axes(N, |axis| force[axis][contact]);
            let friction = resolve_point(self, &mut moving, &applied, mass, load, dt);
            for axis in 0..N {
                (velocity[axis][contact], out[axis][contact]) =
                    (moving.at(axis), friction.at(axis));
            }
        }
        Ok(())
    }

    /// [`resolve_batch`](Self::resolve_batch) for one vector per contact.
    ///
    /// ```
    /// use friction_models::law::DryBatch;
    /// use friction_models::prelude::*;
    ///
    /// let floor = Coulomb::new([0.5_f32, 0.5])?;
    /// let (mut velocities, mut friction) = ([[0.03, 0.04]; 50], [[0.0; 2]; 50]);
    /// let (wind, masses, weights) = ([[1.0, 0.0]; 50], [1.0; 50], [9.81; 50]);
    /// let dt = 1.0 / 60.0;
    /// floor.resolve_batch_vectors(&mut velocities, &wind, &masses, &weights, dt, &mut friction)?;
    /// assert_eq!(velocities, [[0.0; 2]; 50]);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As `resolve_batch`, or a dynamic vector has the wrong length. Nothing is written.
    fn resolve_batch_vectors(
        &self,
        velocities: &mut [V],
        forces: &[V],
        masses: &[T],
        loads: &[T],
        dt: T,
        out: &mut [V],
    ) -> Result<()> {
        check_resolve_vectors(self, velocities, forces, masses, loads, dt, out)?;
        #[cfg(feature = "std")]
        if let (Some(kernel), Some(axes)) = (self.resolve_kernel(dt), super::tile::axes(forces)) {
            super::tile::for_each(
                axes,
                velocities,
                forces,
                out,
                &|velocity, force, contacts, out| {
                    let streams = Streams::new(force, &loads[contacts.clone()], out);
                    run(
                        self,
                        &kernel,
                        dt,
                        streams.with_masses(&masses[contacts]).with_state(velocity),
                    );
                },
            );
            return Ok(());
        }
        for (contact, (velocity, force)) in velocities.iter_mut().zip(forces).enumerate() {
            out[contact] =
                resolve_point(self, velocity, force, masses[contact], loads[contact], dt);
        }
        Ok(())
    }

    /// [`resolve_batch`](Self::resolve_batch) on rayon's current thread pool, with results that
    /// are identical for any number of threads. Small batches stay on the calling thread.
    ///
    /// # Errors
    /// As `resolve_batch`.
    #[cfg(feature = "rayon")]
    fn par_resolve_batch<const N: usize>(
        &self,
        velocity: [&mut [T]; N],
        force: [&[T]; N],
        masses: &[T],
        loads: &[T],
        dt: T,
        out: [&mut [T]; N],
    ) -> Result<()>
    where
        Self: Sync,
    {
        check_resolve_by_axis(self, &velocity, &force, masses, loads, dt, &out)?;
        let slices = ((velocity, force), (masses, out));
        super::parallel::split(loads, slices, &|loads, ((velocity, force), (masses, out))| {
            self.resolve_batch(velocity, force, masses, loads, dt, out)
        })
    }

    /// [`resolve_batch_vectors`](Self::resolve_batch_vectors) on rayon's current thread pool.
    ///
    /// # Errors
    /// As `resolve_batch_vectors`.
    #[cfg(feature = "rayon")]
    fn par_resolve_batch_vectors(
        &self,
        velocities: &mut [V],
        forces: &[V],
        masses: &[T],
        loads: &[T],
        dt: T,
        out: &mut [V],
    ) -> Result<()>
    where
        Self: Sync,
    {
        check_resolve_vectors(self, velocities, forces, masses, loads, dt, out)?;
        let slices = ((velocities, forces), (masses, out));
        super::parallel::split(loads, slices, &|loads, ((velocities, forces), (masses, out))| {
            self.resolve_batch_vectors(velocities, forces, masses, loads, dt, out)
        })
    }
}

impl<T: Real, V: Coords<T>, L: DryLaw<T, V> + ?Sized> DryBatch<T, V> for L {}

/// Advances the velocity of one point mass, and returns the mean friction force.
#[inline]
fn resolve_point<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    velocity: &mut V,
    force: &V,
    mass: T,
    load: T,
    dt: T,
) -> V {
    let mobility = if mass > T::zero() { T::one() / mass } else { nan() };
    let step = ContactStep {
        previous_velocity: velocity.clone(),
        free_velocity: velocity.add_scaled(dt * mobility, force),
        inverse_mass: V::Matrix::uniform(force.dim(), mobility),
        load: positive_part(load),
        dt,
    };
    let Ok(hit) = law.resolve(&step) else {
        *velocity = force.scaled(nan());
        return velocity.clone();
    };
    *velocity = hit.velocity;
    hit.impulse.mapped(|impulse| impulse / dt)
}

fn check_resolve_by_axis<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    velocity: &[&mut [T]],
    force: &[&[T]],
    masses: &[T],
    loads: &[T],
    dt: T,
    out: &[&mut [T]],
) -> Result<()> {
    Rule::Positive.check("dt", dt)?;
    check_by_axis(law, velocity, loads, out)?;
    check_law(law, velocity.len())?;
    check_slices("a force slice (one entry per load)", loads.len(), force)?;
    check::length("masses", loads.len(), masses.len())
}

fn check_resolve_vectors<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    velocities: &[V],
    forces: &[V],
    masses: &[T],
    loads: &[T],
    dt: T,
    out: &[V],
) -> Result<()> {
    Rule::Positive.check("dt", dt)?;
    check_vectors(law, velocities, loads, out)?;
    check::length("forces", velocities.len(), forces.len())?;
    check::length("masses", velocities.len(), masses.len())?;
    let Some(axes) = velocities.first().map(V::dim) else { return Ok(()) };
    check_law(law, axes)?;
    check_dims("a force", axes, forces)
}

#[cfg(feature = "std")]
fn run<T: Real, V: Coords<T>>(
    law: &(impl DryLaw<T, V> + ?Sized),
    kernel: &Kernel<T>,
    dt: T,
    streams: Streams<'_, T>,
) {
    kernel.run(streams, &|velocity, force, load, mass, out| {
        let mut moving = V::copied_from(velocity);
        let friction = resolve_point(law, &mut moving, &V::copied_from(force), mass, load, dt);
        velocity.copy_from_slice(moving.components());
        out.copy_from_slice(friction.components());
    });
}
