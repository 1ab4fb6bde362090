//! The batch calls of laws without memory.

use super::{check_by_axis, check_vectors};
use crate::error::Result;
use crate::law::Law;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::{Kernel, Streams};

/// Contacts per call of `add_forces`. With 1024, the output stays in the cache between being zeroed
/// and being added to.
const ROUND: usize = 1024;

/// Contacts per call of a law that is pinned to one load. Their loads are an array on the stack, so
/// there are only 32 without `std`, where the stack may be small. With `std` each call builds a
/// SIMD kernel, and more contacts share that cost.
const PINNED_ROUND: usize = if cfg!(feature = "std") { ROUND } else { 32 };

/// The longest dynamic vector that is evaluated on the stack.
const STACK_AXES: usize = 8;

/// Forces for many contacts at once. Every [`Law`] has it.
///
/// ```
/// use friction_models::prelude::*;
///
/// let floor = Coulomb::new([0.5_f64, 0.5])?;
/// let (vx, vy, loads) = ([3.0, 0.0], [4.0, 0.0], [10.0, 10.0]);
/// let (mut fx, mut fy) = ([0.0; 2], [0.0; 2]);
/// floor.force_batch([&vx, &vy], &loads, [&mut fx, &mut fy])?;
/// assert!((fx[0] + 3.0).abs() < 1e-14 && (fy[0] + 4.0).abs() < 1e-14);
/// assert_eq!((fx[1], fy[1]), (0.0, 0.0));
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Speed and accuracy
///
/// [`Coulomb`](crate::Coulomb), [`Stribeck`](crate::Stribeck), [`Viscous`](crate::Viscous) and
/// their sums, also [`at_load`](crate::Model::at_load), run on the best SIMD instructions found at
/// run time: in `f32` and `f64`, with up to three axes and the `std` feature. No compiler flag is
/// needed, but optimisation is. Other laws and scalars, extreme parameters and single contacts with
/// extreme values go through [`Law::add_force`], so the batch is as range-safe as the single call.
///
/// A result is within 16 ulp of the single call's, measured against the size of the force (for
/// `Stribeck`, against breakaway times load). It never depends on the contact's place in the
/// batch. It does differ between processors, so for lockstep use single calls, and nalgebra's
/// `libm-force` feature. The calls allocate nothing, unless dynamic vectors have more than eight
/// axes.
pub trait Batch<T: Real, V: Coords<T> = T>: Law<T, V> {
    /// Writes the force of each contact, from one slice per axis and one load per contact.
    ///
    /// This is the fastest layout. Any length and alignment will do.
    ///
    /// # Errors
    /// `N` is not the law's number of axes, or the slices differ in length. Nothing is written.
    fn force_batch<const N: usize>(
        &self,
        velocity: [&[T]; N],
        loads: &[T],
        mut out: [&mut [T]; N],
    ) -> Result<()> {
        check_by_axis(self, &velocity, loads, &out)?;
        #[cfg(feature = "std")]
        if let Some(kernel) = self.kernel() {
            run(self, &kernel, Streams::new(&velocity, loads, &mut out));
            return Ok(());
        }
        for start in (0..loads.len()).step_by(ROUND) {
            let round = start..loads.len().min(start + ROUND);
            let mut out = out.each_mut().map(|slice| &mut slice[round.clone()]);
            out.iter_mut().for_each(|slice| slice.fill(T::zero()));
            self.add_forces(&velocity.map(|slice| &slice[round.clone()]), &loads[round], &mut out);
        }
        Ok(())
    }

    /// [`force_batch`](Self::force_batch) for one vector per contact.
    ///
    /// ```
    /// use friction_models::nalgebra::Vector2;
    /// use friction_models::prelude::*;
    ///
    /// let oil = Viscous::new(Vector2::new(0.5, 2.0))?;
    /// let mut forces = [Vector2::zeros(); 100];
    /// oil.force_batch_vectors(&[Vector2::new(2.0, -1.0); 100], &[1.0; 100], &mut forces)?;
    /// assert_eq!(forces[99], Vector2::new(-1.0, 2.0));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The slices differ in length, or a dynamic vector has the wrong length. Nothing is written.
    fn force_batch_vectors(&self, velocities: &[V], loads: &[T], out: &mut [V]) -> Result<()> {
        check_vectors(self, velocities, loads, out)?;
        #[cfg(feature = "std")]
        if let Some(axes) = super::tile::axes(velocities) {
            let kernel = self.kernel();
            super::tile::for_each::<T, V, V>(
                axes,
                &mut [],
                velocities,
                out,
                &|_, velocity, contacts, out| {
                    let loads = &loads[contacts];
                    if let Some(kernel) = &kernel {
                        run(self, kernel, Streams::new(velocity, loads, out));
                    } else {
                        out.iter_mut().for_each(|slice| slice.fill(T::zero()));
                        self.add_forces(velocity, loads, out);
                    }
                },
            );
            return Ok(());
        }
        for ((velocity, &load), force) in velocities.iter().zip(loads).zip(out) {
            self.force_into_under(velocity.components(), load, force.components_mut());
        }
        Ok(())
    }

    /// [`force_batch`](Self::force_batch) on rayon's current thread pool, with results that are
    /// identical for any number of threads. Small batches stay on the calling thread.
    ///
    /// # Errors
    /// As `force_batch`.
    #[cfg(feature = "rayon")]
    fn par_force_batch<const N: usize>(
        &self,
        velocity: [&[T]; N],
        loads: &[T],
        out: [&mut [T]; N],
    ) -> Result<()>
    where
        Self: Sync,
    {
        check_by_axis(self, &velocity, loads, &out)?;
        super::parallel::split(loads, (velocity, out), &|loads, (velocity, out)| {
            self.force_batch(velocity, loads, out)
        })
    }

    /// [`force_batch_vectors`](Self::force_batch_vectors) on rayon's current thread pool.
    ///
    /// # Errors
    /// As `force_batch_vectors`.
    #[cfg(feature = "rayon")]
    fn par_force_batch_vectors(&self, velocities: &[V], loads: &[T], out: &mut [V]) -> Result<()>
    where
        Self: Sync,
    {
        check_vectors(self, velocities, loads, out)?;
        super::parallel::split(loads, (velocities, out), &|loads, (velocities, out)| {
            self.force_batch_vectors(velocities, loads, out)
        })
    }
}

impl<T: Real, V: Coords<T>, L: Law<T, V> + ?Sized> Batch<T, V> for L {}

/// The default implementation of [`Law::add_forces`].
#[track_caller]
pub(crate) fn add_forces<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    velocity: &[&[T]],
    loads: &[T],
    out: &mut [&mut [T]],
) {
    if let Err(error) = check_by_axis(law, velocity, loads, out) {
        panic!("{error}");
    }
    #[cfg(feature = "std")]
    if let Some(kernel) = law.kernel() {
        return run(law, &kernel, Streams::new(velocity, loads, out).accumulating());
    }
    add_one_by_one(law, velocity, loads.iter().copied(), out);
}

fn add_one_by_one<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    velocity: &[&[T]],
    loads: impl Iterator<Item = T>,
    out: &mut [&mut [T]],
) {
    let axes = velocity.len();
    let one_by_one = |point: &mut [T], force: &mut [T]| {
        for (contact, load) in loads.enumerate() {
            for axis in 0..point.len() {
                (point[axis], force[axis]) = (velocity[axis][contact], out[axis][contact]);
            }
            law.add_force(point, load, force);
            for (axis, &total) in force.iter().enumerate() {
                out[axis][contact] = total;
            }
        }
    };
    if V::AXES.is_none() && axes <= STACK_AXES {
        let [mut point, mut force] = [[T::zero(); STACK_AXES]; 2];
        one_by_one(&mut point[..axes], &mut force[..axes]);
    } else {
        let (mut point, mut force) = (V::filled(axes, T::zero()), V::filled(axes, T::zero()));
        one_by_one(point.components_mut(), force.components_mut());
    }
}

/// [`Law::add_forces`] with `load` in the place of each of `loads`.
#[track_caller]
pub(crate) fn add_forces_at_load<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    load: T,
    velocity: &[&[T]],
    loads: &[T],
    out: &mut [&mut [T]],
) {
    if let Err(error) = check_by_axis(law, velocity, loads, out) {
        panic!("{error}");
    }
    let axes = velocity.len();
    if axes > STACK_AXES {
        return add_one_by_one(law, velocity, loads.iter().map(|_| load), out);
    }
    let pinned = [load; PINNED_ROUND];
    for start in (0..loads.len()).step_by(PINNED_ROUND) {
        let round = start..loads.len().min(start + PINNED_ROUND);
        let mut velocities: [&[T]; STACK_AXES] = Default::default();
        let mut forces: [&mut [T]; STACK_AXES] = Default::default();
        for (axis, force) in out.iter_mut().enumerate() {
            (velocities[axis], forces[axis]) =
                (&velocity[axis][round.clone()], &mut force[round.clone()]);
        }
        law.add_forces(&velocities[..axes], &pinned[..round.len()], &mut forces[..axes]);
    }
}

#[cfg(feature = "std")]
fn run<T: Real, V: Coords<T>>(
    law: &(impl Law<T, V> + ?Sized),
    kernel: &Kernel<T>,
    streams: Streams<'_, T>,
) {
    kernel.run(streams, &|_, velocity, load, _, force| law.add_force(velocity, load, force));
}
