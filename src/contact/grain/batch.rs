//! Many contacts between grains in one call.

use core::array::from_fn;

use super::{GrainContact, GrainState};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::scalar::{Real, nan};

/// Many [`GrainContact`]s, with one slice for each scalar field and each vector component.
///
/// ```
/// use friction_models::contact::{GrainBatch, GrainStates};
///
/// let all = |value: f64| vec![value; 100];
/// let (zeros, ones) = (all(0.0), all(1.0));
/// let batch = GrainBatch {
///     normal: [&zeros, &zeros, &ones],
///     velocity: [&all(0.3), &all(0.4), &zeros],
///     twist: &zeros,
///     load: &all(2.0),
///     kinetic: &all(0.5),
///     stiffness: &all(1e4),
///     damping: &zeros,
/// };
/// // New contacts start from zeros. Keep these six slices from step to step.
/// let [mut spring, mut normal, mut force] = [(); 3].map(|()| [all(0.0), all(0.0), all(0.0)]);
/// let [spring, normal, out] =
///     [&mut spring, &mut normal, &mut force].map(|axes| axes.each_mut().map(|axis| &mut axis[..]));
/// batch.step(GrainStates { spring, normal }, 1e-3, out)?;
/// assert!((force[0][99] + 0.6).abs() < 1e-15 && (force[1][99] + 0.8).abs() < 1e-15);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Speed and accuracy
///
/// With `std`, `f32` and `f64` run on SIMD. A contact falls back to the slower
/// [`GrainContact::try_step`] if its normal is not of unit length to rounding, or if the squares of
/// its values come near overflow or underflow.
///
/// A force is within 16 ulp of the single call's, measured against its largest term, and does not
/// depend on the contact's place in the batch. Nothing allocates. A contact that
/// [`GrainContact::try_step`] refuses gets a force of NaN, and keeps its state.
#[derive(Clone, Copy, Debug)]
pub struct GrainBatch<'a, T> {
    /// The x, y and z of each [normal](GrainContact::normal).
    pub normal: [&'a [T]; 3],
    /// The x, y and z of each relative [velocity](GrainContact::velocity).
    pub velocity: [&'a [T]; 3],
    /// Each pair's mean [spin about its normal](GrainContact::twist).
    pub twist: &'a [T],
    /// Each normal force.
    pub load: &'a [T],
    /// Each coefficient of friction.
    pub kinetic: &'a [T],
    /// Each tangential stiffness.
    pub stiffness: &'a [T],
    /// Each tangential damping.
    pub damping: &'a [T],
}

/// The [`GrainState`]s of a [`GrainBatch`], with one slice for each vector component. A new contact
/// has zeros in all six.
#[derive(Debug)]
pub struct GrainStates<'a, T> {
    /// The x, y and z of each spring's force.
    pub spring: [&'a mut [T]; 3],
    /// The x, y and z of each normal in the last step.
    pub normal: [&'a mut [T]; 3],
}

/// The slices that are read, in the order of the fields.
type Inputs<'a, T> = [&'a [T]; 11];

/// The slices that are written: the spring, the normal and the force.
type Outputs<'a, T> = [&'a mut [T]; 9];

impl<T: Real> GrainBatch<'_, T> {
    /// Advances each state by `dt`, and writes the x, y and z of each force.
    ///
    /// # Errors
    /// The slices differ in length, or `dt` is negative or not finite. Nothing is written.
    pub fn step<'a>(&self, states: GrainStates<'a, T>, dt: T, out: [&'a mut [T]; 3]) -> Result<()> {
        let (inputs, outputs) = self.checked(states, dt, out)?;
        step_all(inputs, outputs, dt);
        Ok(())
    }

    /// [`step`](Self::step) on rayon's current thread pool, with results that are identical for any
    /// number of threads. Small batches stay on the calling thread.
    ///
    /// # Errors
    /// As `step`.
    #[cfg(feature = "rayon")]
    pub fn par_step<'a>(
        &self,
        states: GrainStates<'a, T>,
        dt: T,
        out: [&'a mut [T]; 3],
    ) -> Result<()> {
        crate::law::split(self.load, self.checked(states, dt, out)?, &|_, (inputs, outputs)| {
            step_all(inputs, outputs, dt);
            Ok(())
        })
    }

    fn checked<'a>(
        &self,
        GrainStates { spring, normal }: GrainStates<'a, T>,
        dt: T,
        out: [&'a mut [T]; 3],
    ) -> Result<(Inputs<'_, T>, Outputs<'a, T>)> {
        Rule::NonNegative.check("dt", dt)?;
        let ([nx, ny, nz], [vx, vy, vz]) = (self.normal, self.velocity);
        let inputs = [
            nx,
            ny,
            nz,
            vx,
            vy,
            vz,
            self.twist,
            self.load,
            self.kinetic,
            self.stiffness,
            self.damping,
        ];
        let ([sx, sy, sz], [mx, my, mz], [fx, fy, fz]) = (spring, normal, out);
        let outputs = [sx, sy, sz, mx, my, mz, fx, fy, fz];
        let lengths = inputs.iter().map(|it| it.len()).chain(outputs.iter().map(|it| it.len()));
        for (slice, length) in lengths.enumerate() {
            let name = match slice {
                0..3 => "a normal slice (one entry per load)",
                3..6 => "a velocity slice (one entry per load)",
                6 => "twist (one entry per load)",
                8 => "kinetic (one entry per load)",
                9 => "stiffness (one entry per load)",
                10 => "damping (one entry per load)",
                11..17 => "a state slice (one entry per load)",
                _ => "an output slice (one entry per load)",
            };
            check::length(name, self.load.len(), length)?;
        }
        Ok((inputs, outputs))
    }
}

fn step_all<T: Real>(inputs: Inputs<'_, T>, mut outputs: Outputs<'_, T>, dt: T) {
    let single = |inputs: &Inputs<'_, T>, outputs: &mut Outputs<'_, T>, index: usize| {
        let [nx, ny, nz, vx, vy, vz, twist, load, kinetic, stiffness, damping] =
            inputs.map(|slice| slice[index]);
        let (normal, velocity) = ([nx, ny, nz], [vx, vy, vz]);
        let contact = GrainContact { normal, velocity, twist, load, kinetic, stiffness, damping };
        let [spring, normal] = [0, 3].map(|first| from_fn(|axis| outputs[first + axis][index]));
        let stepped = GrainState::new(spring, normal).and_then(|mut state| {
            let force = contact.try_step(&mut state, dt)?;
            Ok([state.spring, state.normal, force])
        });
        let values = stepped.unwrap_or([spring, normal, [nan(); 3]]);
        outputs.iter_mut().zip(values.as_flattened()).for_each(|(slice, &it)| slice[index] = it);
    };
    #[cfg(feature = "std")]
    if let Some(kernel) = crate::simd::GrainKernel::new(dt) {
        return kernel.run(inputs, outputs, &single);
    }
    (0..inputs[0].len()).for_each(|index| single(&inputs, &mut outputs, index));
}
