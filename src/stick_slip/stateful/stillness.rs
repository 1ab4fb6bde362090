//! Special handling of a block that barely moves: in a hold, or under a drive so slow that the
//! bristles only creep.
//!
//! There the error estimate sees only rounding, which can keep the steps short for ever, or set off
//! a slip that should not happen.

use super::{StatefulBlock, linearised};
use crate::error::{Error, Result};
use crate::law::{StatefulLaw, rate_and_force};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::ode::growth::growth_rate;
use crate::numerics::ode::{Integrator, Step};
use crate::numerics::scalar::{Real, real, to_f64};
use crate::stick_slip::mechanics::Mechanics;
use crate::stick_slip::presliding::Presliding;

/// The share of the drive's speed below which a block may be idle. A faster one may be oscillating,
/// which a long step would wrongly damp.
const IDLE_SPEED: f64 = 0.1;

/// How far the drive stretches the spring in a leap, which is one long step from idle, as a share
/// of the extension's allowed error. That bounds the overshoot past breakaway, which could set off
/// a false slip.
const LEAP: f64 = 0.1;

/// The largest relative change in the spring's force for which an instability counts as a mere
/// quiver of the bristles.
const QUIVER: f64 = 1e-4;

/// The e-folding times for which a disturbance of 1 % in the velocity is followed, to see what it
/// grows into.
const QUIVER_GROWTH: f64 = 30.0;
/// The most steps for following it. If they run out, the instability is not taken for a quiver.
const QUIVER_STEPS: usize = 500_000;

/// The decades of speed above the drive's in which to look for weakening. Ten suffice, since a
/// drive of a nanometre a second lies nine below the speed of a slip.
const DECADES_ABOVE_THE_DRIVE: i32 = 10;

impl<T: Real, V: Coords<T>, L: StatefulLaw<T, V> + ?Sized> StatefulBlock<'_, T, V, L> {
    /// The length of a much longer step that is safe to try, if the block is nearly at rest and
    /// neither the spring nor the contact has moved by the tolerance in this `step`.
    pub(super) fn leap_from_idle<Y: Coords<T>>(&self, step: &Step<T, Y>, allowed: &Y) -> Option<T> {
        let (axes, speed) =
            (self.mechanics.block.axes(), self.mechanics.velocity(&step.end).length());
        let is_still =
            |i: usize, slack: T| (step.end.at(i) - step.start.at(i)).abs() * slack <= allowed.at(i);
        let is_idle = self.has_memory()
            && speed < self.speed_floor * real(IDLE_SPEED)
            && (0..axes).all(|i| is_still(i, T::one()))
            && (2 * axes..allowed.dim()).all(|i| is_still(i, self.state_slack));
        is_idle.then(|| allowed.at(0) * real(LEAP) / self.speed_floor)
    }

    /// How fast a disturbance of steady sliding grows, under a constant drive.
    fn steady_growth<Y: Coords<T>>(&self) -> Option<T> {
        let Mechanics { block, segment, .. } = self.mechanics;
        let velocity = segment.constant_velocity()?;
        let steady = self.law.steady_state_under(velocity.clone(), block.normal_load());
        let jacobian = linearised::<T, V, Y, L>(block, self.law, &steady, velocity);
        jacobian
            .entries()
            .iter()
            .all(T::is_finite)
            .then(|| growth_rate(jacobian.entries(), jacobian.row_count()))?
    }

    /// Whether a disturbance of the unstable sliding at `y` grows into no more than a quiver of the
    /// bristles, which leaves the spring's force as it is. Such a quiver can be ignored, and would
    /// take millions of steps in a long run.
    #[cold]
    pub(super) fn only_quivers<Y: Coords<T>>(&self, y: &Y, time: T) -> bool {
        let Mechanics { block, segment, .. } = self.mechanics;
        let horizon = self.steady_growth::<Y>().map(|growth| real::<T>(QUIVER_GROWTH) / growth);
        let Some(horizon) =
            horizon.filter(|&horizon| horizon > T::zero() && horizon < segment.end - time)
        else {
            return false;
        };
        let mut disturbed = y.clone();
        self.mechanics.set_velocity(&mut disturbed, &self.mechanics.velocity(y).scaled(real(1.01)));
        let mut probe =
            Integrator::new(disturbed, block.tolerance(), block.frequency().recip(), QUIVER_STEPS);
        let (extension, swing) = (self.mechanics.extension(y), block.frequency().recip());
        loop {
            match probe.step(self, horizon, swing) {
                Ok(None) => return true,
                Ok(Some(_))
                    if self.mechanics.extension(&probe.y).minus(&extension).length()
                        <= extension.length() * real(QUIVER) =>
                {
                    self.switch_modes(&mut probe.y);
                }
                _ => return false,
            }
        }
    }

    /// Whether steady friction is lower at some speed above the drive's. If not, no error could set
    /// off a slip.
    fn weakens(&self) -> bool {
        let Mechanics { block, segment, .. } = self.mechanics;
        let (drive, load) = (segment.velocity(T::zero()), block.normal_load());
        let resistance = |decades: i32| {
            let velocity = drive.scaled(real::<T>(10.0).powi(decades));
            let steady = self.law.steady_state_under(velocity.clone(), load);
            -rate_and_force(self.law, &steady, &velocity, load).1.inner(&drive.heading())
        };
        let lower = resistance(0) * (T::one() - block.tolerance());
        (1..=DECADES_ABOVE_THE_DRIVE).any(|decades| resistance(decades) < lower)
    }

    /// Refuses a breakaway that the errors of a narrow scalar, such as `f32`, may have caused.
    ///
    /// A drive that is too slow to excite the bristles above the tolerance leads into a steady
    /// creep, once it has crossed the presliding range. Unless that creep is so unstable that it
    /// grows by a factor of e within one period of the block, whether it ends in a slip depends on
    /// differences that the scalar cannot resolve.
    #[cold]
    pub(super) fn check_breakaway<Y: Coords<T>>(
        &self,
        presliding: &Presliding<T>,
        elapsed: T,
        time: T,
    ) -> Result<()> {
        let Mechanics { block, segment, .. } = self.mechanics;
        let stirring =
            presliding.range * presliding.frequency * block.tolerance() * self.state_slack;
        let is_creeping = segment.speed <= stirring && segment.speed * elapsed > presliding.range;
        let is_marginal = |growth: T| growth * T::two_pi() < block.frequency();
        if is_creeping && self.weakens() && self.steady_growth::<Y>().is_some_and(is_marginal) {
            return Err(Error::NeedsWiderScalar { time: to_f64(time) });
        }
        Ok(())
    }

    /// Stops a block whose swings about rest have died down to the tolerance, and tells if it did.
    ///
    /// Bristles have a kink at rest. Rounding alone would keep the block crossing it, in steps as
    /// short as its ringing, for the whole of a hold.
    #[inline(never)]
    pub(super) fn freezes<Y: Coords<T>>(
        &self,
        step: &Step<T, Y>,
        y: &mut Y,
        presliding: &Presliding<T>,
    ) -> bool {
        let (velocity, resolution) =
            (self.mechanics.velocity(y), self.mechanics.force_resolution(y));
        let has_turned = self.mechanics.velocity(&step.start).inner(&velocity) < T::zero();
        let impedance = presliding.frequency * self.mechanics.block.mass();
        if !has_turned || impedance.is_zero() || velocity.length() * impedance > resolution {
            return false;
        }
        let mut still = y.clone();
        self.mechanics.set_velocity(&mut still, &velocity.zeros_like());
        let (state_rate, friction) = self.evaluate(&still);
        let unbalanced = self.mechanics.applied_force(&still).added(&friction).length();
        let rests = state_rate.all_zero() && unbalanced <= resolution;
        if rests {
            *y = still;
        }
        rests
    }
}
