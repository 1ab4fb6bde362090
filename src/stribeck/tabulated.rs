//! A measured curve, as a table.

use super::isotropic::{SpeedCurve, isotropic_law};
use crate::error::Result;
use crate::friction::Transition;
use crate::friction::ramp::DEFAULT_TRANSITION_VELOCITY;
use crate::law::DryLaw;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, is_float, positive_part, product, real};

/// A table of level against speed, interpolated linearly as in Modelica, in any dimension.
///
/// Beyond either end the nearest segment is extrapolated, but unlike in Modelica never below zero.
/// A table of one row is a constant level. The columns can be arrays, which need no allocator, or
/// vectors or slices.
///
/// | Parameter | Unit | Range |
/// |---|---|---|
/// | `speeds` | velocity | ≥ 0 and rising |
/// | `levels` | force, or a coefficient if you pass a load | ≥ 0 |
/// | `breakaway` | the same | at least the level at zero speed, which is the default |
/// | `transition_velocity` | velocity | > 0; 1e-6 by default |
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::Tabulated;
///
/// let bearing = Tabulated::new([0.0, 1.0, 3.0], [2.0, 1.0, 2.0])?.with_breakaway(2.5)?;
/// assert_eq!(bearing.force(0.5), -1.5);
/// assert_eq!(bearing.force(-5.0), 3.0);
/// assert_eq!(bearing.breakaway_limits(&1.0, 1.0), 2.5);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tabulated<T, S> {
    speeds: S,
    levels: S,
    breakaway: T,
    transition_velocity: T,
}

impl<T: Real, S: AsRef<[T]>> Tabulated<T, S> {
    /// A curve through the given points.
    ///
    /// # Errors
    /// The table is empty, its columns differ in length, an entry is negative or not finite, or
    /// the speeds do not rise.
    pub fn new(speeds: S, levels: S) -> Result<Self> {
        Rule::NonNegative.check_each("speeds", speeds.as_ref())?;
        check::ascending("speeds", speeds.as_ref())?;
        check::length("levels", speeds.as_ref().len(), levels.as_ref().len())?;
        Rule::NonNegative.check_each("levels", levels.as_ref())?;
        let table = Self {
            speeds,
            levels,
            breakaway: T::zero(),
            transition_velocity: real(DEFAULT_TRANSITION_VELOCITY),
        };
        let breakaway = table.look_up(T::zero()).0;
        table.with_breakaway(breakaway)
    }

    /// Sets the limit at rest for sticking. For a Modelica table, pass its `peak` times the level
    /// at zero speed. That level is extrapolated if the first row is not at zero.
    ///
    /// # Errors
    /// The limit is not finite, or is below the level at zero speed.
    pub fn with_breakaway(self, breakaway: T) -> Result<Self> {
        let holds = breakaway.is_finite() && breakaway >= self.look_up(T::zero()).0;
        check::require(
            holds,
            "breakaway",
            breakaway,
            "finite and at least the level at zero speed",
        )?;
        Ok(Self { breakaway, ..self })
    }

    /// Sets the speed at which the force reaches the table's level.
    ///
    /// # Errors
    /// The velocity is not positive and finite.
    pub fn with_transition_velocity(self, velocity: T) -> Result<Self> {
        Ok(Self {
            transition_velocity: Rule::Positive.check("transition velocity", velocity)?,
            ..self
        })
    }

    /// The table's speeds.
    pub fn speeds(&self) -> &[T] {
        self.speeds.as_ref()
    }

    /// The table's levels.
    pub fn levels(&self) -> &[T] {
        self.levels.as_ref()
    }

    /// The limit at rest.
    pub fn breakaway(&self) -> T {
        self.breakaway
    }

    /// The speed at which the force reaches the table's level.
    pub fn transition_velocity(&self) -> T {
        self.transition_velocity
    }

    #[cfg(feature = "serde")]
    pub(crate) fn columns(&self) -> (&S, &S) {
        (&self.speeds, &self.levels)
    }

    /// The level and its slope.
    fn look_up(&self, speed: T) -> (T, T) {
        let (speeds, levels) = (self.speeds(), self.levels());
        if speeds.len() == 1 {
            return (levels[0], T::zero());
        }
        let upper = speeds.partition_point(|&knot| knot <= speed).clamp(1, speeds.len() - 1);
        let (run, rise) = (speeds[upper] - speeds[upper - 1], levels[upper] - levels[upper - 1]);
        let level = levels[upper - 1] + product(rise, (speed - speeds[upper - 1]) / run);
        if level < T::zero() { (T::zero(), T::zero()) } else { (level, rise / run) }
    }
}

impl<T: Real, S: AsRef<[T]>> SpeedCurve<T> for Tabulated<T, S> {
    #[inline]
    fn level(&self, speed: T) -> T {
        product(self.look_up(speed).0, Transition::Linear.share(speed / self.transition_velocity))
    }

    fn slope(&self, speed: T) -> T {
        let ((level, slope), ratio) = (self.look_up(speed), speed / self.transition_velocity);
        product(slope, Transition::Linear.share(ratio))
            + product(level, Transition::Linear.slope(ratio)) / self.transition_velocity
    }
}

isotropic_law!(Tabulated<T, S>, S);

impl<T: Real, V: Coords<T>, S: AsRef<[T]>> DryLaw<T, V> for Tabulated<T, S> {
    #[inline]
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        V::filled(heading.dim(), product(self.look_up(speed).0, positive_part(load)))
    }

    #[inline]
    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        V::filled(heading.dim(), self.breakaway * positive_part(load))
    }

    #[inline]
    fn proportions(&self, axes: usize) -> Option<V> {
        Some(V::filled(axes, T::one()))
    }

    fn limits_are_constant(&self) -> bool {
        // Dual numbers that compare equal may still differ in their derivatives.
        let levels = self.levels();
        levels[1..].iter().all(|&level| is_float::<T>() && level == levels[0])
    }
}
