//! The `simulate` methods of a spring-block, which choose between the closed form and integration.

use super::smooth::{Hook, Memoryless};
use super::storage::{combined_size, with_storage};
use super::{Drive, Run, SpringBlock, dry, exact, stateful};
use crate::error::{Error, Result};
use crate::law::{DryLaw, Law, StatefulLaw, check_law};
use crate::numerics::coords::Coords;
use crate::numerics::scalar::Real;

impl<T: Real, V: Coords<T>> SpringBlock<T, V> {
    /// Runs for `duration` with true sticking.
    ///
    /// # Errors
    /// The duration is negative or not finite; the law and the block differ in their number of
    /// axes; in several dimensions, the law sums dry laws of different shapes or has independent
    /// axes; the run passes its limit on events or steps; memory runs out; the motion overflows; or
    /// the tolerance cannot be met.
    pub fn simulate(&self, law: &(impl DryLaw<T, V> + ?Sized), duration: T) -> Result<Run<T, V>> {
        self.simulate_with(law, &Drive::constant(self.drive_velocity().clone())?, duration)
    }

    /// [`simulate`](Self::simulate) with another drive in place of the block's own.
    ///
    /// # Errors
    /// As `simulate`, or the drive's velocity has the wrong length or is not finite.
    pub fn simulate_with(
        &self,
        law: &(impl DryLaw<T, V> + ?Sized),
        drive: &Drive<'_, T, V>,
        duration: T,
    ) -> Result<Run<T, V>> {
        check_law(law, self.axes())?;
        if self.axes() > 1 && law.axes_are_independent() {
            return Err(Error::IndependentAxes);
        }
        let segments = drive.segments(self.axes(), duration)?;
        if self.axes() == 1
            && law.limits_are_constant()
            && segments[0].constant_velocity().is_some()
        {
            return exact::simulate(self, &law, &segments);
        }
        with_storage!(combined_size(2, V::AXES, 0, Some(0)), [2, 4, 6], Y => dry::simulate::<T, V, Y<T>>(self, &law, &segments))
    }

    /// Runs for `duration` with a smooth law, including its transition through zero velocity.
    ///
    /// The block creeps where [`simulate`](Self::simulate) would hold it, so
    /// [`Event`](super::Event)s are defined by the drive's speed. Under a drive slower than the
    /// transition velocity, the block only creeps.
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::Drake;
    ///
    /// let block = SpringBlock::new(1.0_f64, 1000.0, 0.01)?.with_normal_load(9.81)?;
    /// let run = block.simulate_smooth(&Drake::new(0.5, 0.3, 1e-7)?, 10.0)?;
    /// // With so narrow a transition it is close to the exact cycle of 0.50185.
    /// assert!(run.cycle().is_some_and(|cycle| (cycle.period - 0.50185).abs() < 1e-3));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`simulate_stateful`](Self::simulate_stateful). A law whose force jumps at rest cannot
    /// meet the tolerance there; make it a [`DryLaw`].
    pub fn simulate_smooth(
        &self,
        law: &(impl Law<T, V> + ?Sized),
        duration: T,
    ) -> Result<Run<T, V>> {
        self.simulate_smooth_with(law, &Drive::constant(self.drive_velocity().clone())?, duration)
    }

    /// [`simulate_smooth`](Self::simulate_smooth) with another drive in place of the block's own.
    ///
    /// # Errors
    /// As `simulate_smooth`, or the drive's velocity has the wrong length or is not finite.
    pub fn simulate_smooth_with(
        &self,
        law: &(impl Law<T, V> + ?Sized),
        drive: &Drive<'_, T, V>,
        duration: T,
    ) -> Result<Run<T, V>> {
        law.check_axes(self.axes())?;
        let segments = drive.segments(self.axes(), duration)?;
        let law = Memoryless::<&Hook<'_, T>, &Hook<'_, T>> {
            add_force: &|velocity, load, out| law.add_force(velocity, load, out),
            add_jacobian: &|velocity, load, out| law.add_jacobian(velocity, load, out),
            has_joints: law.axes_are_joints(),
        };
        with_storage!(combined_size(2, V::AXES, 0, Some(0)), [2, 4, 6], Y => stateful::simulate::<T, V, Y<T>, _>(self, &law, &segments))
    }

    /// Runs for `duration` with a law that has memory.
    ///
    /// Rate-and-state friction cannot rest, so unless told otherwise the block then starts in
    /// steady sliding at the law's reference velocity, with the spring loaded to match.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?
    ///     .with_bristle_damping(1e5_f64.sqrt())?
    ///     .with_viscous(0.4)?;
    /// let run = SpringBlock::new(1.0, 2.0, 0.1)?.simulate_stateful(&law, 25.0)?;
    /// assert!((run.at(25.0)?.position - 1.9088392).abs() < 1e-7);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`simulate`](Self::simulate), or the law's force is not finite at the start.
    pub fn simulate_stateful<L: StatefulLaw<T, V> + ?Sized>(
        &self,
        law: &L,
        duration: T,
    ) -> Result<Run<T, V>> {
        self.simulate_stateful_with(law, &Drive::constant(self.drive_velocity().clone())?, duration)
    }

    /// [`simulate_stateful`](Self::simulate_stateful) with another drive in place of the block's
    /// own.
    ///
    /// # Errors
    /// As `simulate_stateful`, or the drive's velocity has the wrong length or is not finite.
    pub fn simulate_stateful_with<L: StatefulLaw<T, V> + ?Sized>(
        &self,
        law: &L,
        drive: &Drive<'_, T, V>,
        duration: T,
    ) -> Result<Run<T, V>> {
        law.check_axes(self.axes())?;
        let segments = drive.segments(self.axes(), duration)?;
        with_storage!(
            combined_size(2, V::AXES, 1, <L::State as Coords<T>>::AXES),
            [3, 4, 6, 8, 9, 10],
            Y => stateful::simulate::<T, V, Y<T>, L>(self, law, &segments)
        )
    }
}
