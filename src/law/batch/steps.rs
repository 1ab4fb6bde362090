//! The batch calls of laws with memory.

use super::{check_by_axis, check_dims, check_slices, check_vectors};
use crate::error::Result;
use crate::law::{StatefulLaw, state_size};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::Coords;
#[cfg(feature = "std")]
use crate::numerics::coords::VectorOps;
use crate::numerics::scalar::Real;
#[cfg(feature = "std")]
use crate::simd::{Kernel, Streams};

/// Steps for many contacts at once. Every [`StatefulLaw`] has it.
///
/// ```
/// use friction_models::prelude::*;
///
/// let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?;
/// let (velocity, loads) = ([0.1, -0.1, 0.0], [1.0, 2.0, 3.0]);
/// let (mut bristles, mut forces) = ([law.rest_state(); 3], [0.0; 3]);
/// law.step_batch([&mut bristles], [&velocity], &loads, 0.01, [&mut forces])?;
/// assert!((forces[0] + 1.0).abs() < 1e-14 && (forces[1] - 2.0).abs() < 1e-14);
/// assert_eq!(forces[2], 0.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Speed and accuracy
///
/// [`LuGre`](crate::LuGre), [`Dahl`](crate::Dahl) with its default shape, and
/// [`ElasticCoulomb`](crate::friction::ElasticCoulomb) with equal limits, alone or plus
/// [`Viscous`](crate::Viscous), run on SIMD under the conditions given for
/// [`Batch`](crate::Batch). Everything else goes through [`StatefulLaw::step_under`].
///
/// A force is within 16 ulp of the single call's, measured against its largest term, and does
/// not depend on the contact's place in the batch. Nothing allocates at fixed sizes.
pub trait StatefulBatch<T: Real, V: Coords<T> = T>: StatefulLaw<T, V> {
    /// Advances each contact by `dt` and writes its force at the end. There is one slice per
    /// state variable, one per axis, and one load per contact.
    ///
    /// # Errors
    /// `S` is not the size of the law's state, `N` is not its number of axes, the slices differ
    /// in length, or `dt` is negative or not finite. Nothing is written.
    fn step_batch<const S: usize, const N: usize>(
        &self,
        mut state: [&mut [T]; S],
        velocity: [&[T]; N],
        loads: &[T],
        dt: T,
        mut out: [&mut [T]; N],
    ) -> Result<()> {
        check_step_by_axis(self, &state, &velocity, loads, dt, &out)?;
        #[cfg(feature = "std")]
        if let Some(kernel) = self.step_kernel(dt) {
            run(self, &kernel, dt, Streams::new(&velocity, loads, &mut out).with_state(&mut state));
            return Ok(());
        }
        for (contact, &load) in loads.iter().enumerate() {
            let mut memory = Self::State::from_axes(S, |index| state[index][contact]);
            let velocity = V::from_axes(N, |axis| velocity[axis][contact]);
            let force = self.step_under(&mut memory, velocity, load, dt);
            state.iter_mut().zip(memory.components()).for_each(|(slice, &z)| slice[contact] = z);
            out.iter_mut().zip(force.components()).for_each(|(slice, &f)| slice[contact] = f);
        }
        Ok(())
    }

    /// [`step_batch`](Self::step_batch) for one state and one vector per contact.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let law = Dahl::new([1.0_f64, 1.0], 1e4)?;
    /// let (mut states, mut forces) = ([law.rest_state(); 50], [[0.0; 2]; 50]);
    /// law.step_batch_vectors(&mut states, &[[3.0, 4.0]; 50], &[10.0; 50], 1.0, &mut forces)?;
    /// assert!((forces[49][0] + 6.0).abs() < 1e-13 && (forces[49][1] + 8.0).abs() < 1e-13);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The slices differ in length, a dynamic vector has the wrong length, or `dt` is negative or
    /// not finite. Nothing is written.
    fn step_batch_vectors(
        &self,
        states: &mut [Self::State],
        velocities: &[V],
        loads: &[T],
        dt: T,
        out: &mut [V],
    ) -> Result<()> {
        check_step_vectors(self, states, velocities, loads, dt, out)?;
        #[cfg(feature = "std")]
        if let (Some(kernel), Some(axes)) = (self.step_kernel(dt), super::tile::axes(velocities)) {
            super::tile::for_each(
                axes,
                states,
                velocities,
                out,
                &|state, velocity, contacts, out| {
                    let streams = Streams::new(velocity, &loads[contacts], out);
                    run(self, &kernel, dt, streams.with_state(state));
                },
            );
            return Ok(());
        }
        for (contact, state) in states.iter_mut().enumerate() {
            out[contact] = self.step_under(state, velocities[contact].clone(), loads[contact], dt);
        }
        Ok(())
    }

    /// [`step_batch`](Self::step_batch) on rayon's current thread pool, with results that are
    /// identical for any number of threads. Small batches stay on the calling thread.
    ///
    /// # Errors
    /// As `step_batch`.
    #[cfg(feature = "rayon")]
    fn par_step_batch<const S: usize, const N: usize>(
        &self,
        state: [&mut [T]; S],
        velocity: [&[T]; N],
        loads: &[T],
        dt: T,
        out: [&mut [T]; N],
    ) -> Result<()>
    where
        Self: Sync,
    {
        check_step_by_axis(self, &state, &velocity, loads, dt, &out)?;
        super::parallel::split(
            loads,
            (state, (velocity, out)),
            &|loads, (state, (velocity, out))| self.step_batch(state, velocity, loads, dt, out),
        )
    }

    /// [`step_batch_vectors`](Self::step_batch_vectors) on rayon's current thread pool.
    ///
    /// # Errors
    /// As `step_batch_vectors`.
    #[cfg(feature = "rayon")]
    fn par_step_batch_vectors(
        &self,
        states: &mut [Self::State],
        velocities: &[V],
        loads: &[T],
        dt: T,
        out: &mut [V],
    ) -> Result<()>
    where
        Self: Sync,
    {
        check_step_vectors(self, states, velocities, loads, dt, out)?;
        let slices = (states, (velocities, out));
        super::parallel::split(loads, slices, &|loads, (states, (velocities, out))| {
            self.step_batch_vectors(states, velocities, loads, dt, out)
        })
    }
}

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> StatefulBatch<T, V> for L {}

fn check_step_by_axis<T: Real, V: Coords<T>>(
    law: &(impl StatefulLaw<T, V> + ?Sized),
    state: &[&mut [T]],
    velocity: &[&[T]],
    loads: &[T],
    dt: T,
    out: &[&mut [T]],
) -> Result<()> {
    Rule::NonNegative.check("dt", dt)?;
    check_by_axis(law, velocity, loads, out)?;
    check::length("state", state_size(law), state.len())?;
    check_slices("a state slice (one entry per load)", loads.len(), state)
}

fn check_step_vectors<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    states: &[L::State],
    velocities: &[V],
    loads: &[T],
    dt: T,
    out: &[V],
) -> Result<()> {
    Rule::NonNegative.check("dt", dt)?;
    check_vectors(law, velocities, loads, out)?;
    check::length("states", velocities.len(), states.len())?;
    check_dims("a state", state_size(law), states)
}

#[cfg(feature = "std")]
fn run<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized>(
    law: &L,
    kernel: &Kernel<T>,
    dt: T,
    streams: Streams<'_, T>,
) {
    kernel.run(streams, &|state, velocity, load, _, out| {
        let mut memory = L::State::copied_from(state);
        let force = law.step_under(&mut memory, V::copied_from(velocity), load, dt);
        state.copy_from_slice(memory.components());
        out.copy_from_slice(force.components());
    });
}
