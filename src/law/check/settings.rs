//! The public [`Check`], and the velocities and loads at which it tries a law.

use alloc::vec::Vec;

use super::point::{Point, Violation};
use super::{dry, smooth, stateful};
use crate::error::Result;
use crate::law::{DryLaw, Law, StatefulLaw};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

/// The number of intervals on the logarithmic grid of speeds. Over the default eight decades, that
/// is three speeds in every two decades.
const SPEEDS: u8 = 12;

/// Tests a law of your own against the [contract](crate::law#a-law-of-your-own) of its trait.
///
/// It tries the law over a range of speeds, in both directions, under two loads and in the air.
///
/// | It finds | Such as |
/// |---|---|
/// | friction after lift-off | a level times `load` where `load.max(0.0)` belongs; a state that kicks on landing |
/// | a force that does work | a wrong sign, on any axis; `signum`, which is 1 at rest; negative damping |
/// | a wrong Jacobian | a wrong sign, a missing term, rows in the place of columns |
/// | a derived method that disagrees | a `resolve` or a `step_under` with other physics than `limits` or `rates` |
/// | a false description | `limits_are_constant` on a curve; a potential whose gradient is not the force |
/// | a misused `out` | `=` in a method that must add; an entry left unwritten |
///
/// ```
/// use friction_models::{law::Check, prelude::*};
///
/// struct Brake;
///
/// impl Model<f64> for Brake {}
/// impl Law<f64> for Brake {
///     fn add_force(&self, velocity: &[f64], load: f64, out: &mut [f64]) {
///         out[0] -= 0.4 * load * (velocity[0] / 1e-3).tanh(); // pushes under a negative load
///     }
/// }
///
/// let violation = Check::new().smooth(&Brake).unwrap_err();
/// assert_eq!(violation.method, "add_force");
/// assert!(violation.to_string().contains("a load below zero"));
/// assert!(Check::new().smooth(&Coulomb::new(0.4)?).is_ok());
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// A pass is evidence and no proof, since only some dozens of points are tried. A Jacobian must be
/// right to about 1e-4 in `f64` and 5 % in `f32`, so prefer `f64`. A `step_under` may be of first
/// order, and must come within 1 % of the integrated rates in 256 parts. A law that takes dynamic
/// vectors of any length is tried on two axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    slowest: f64,
    fastest: f64,
    load: f64,
    lifts_off: bool,
}

impl Default for Check {
    fn default() -> Self {
        Self::new()
    }
}

impl Check {
    /// A check at speeds from 1e-7 to 10, under loads of 1 and 10.
    pub fn new() -> Self {
        Self { slowest: 1e-7, fastest: 10.0, load: 10.0, lifts_off: true }
    }

    /// Sets the range of speeds.
    ///
    /// # Errors
    /// A speed is not positive and finite, or `fastest` is below `slowest`.
    pub fn with_speeds(self, slowest: f64, fastest: f64) -> Result<Self> {
        Rule::Positive.check("the slowest speed", slowest)?;
        let is_valid = fastest.is_finite() && fastest >= slowest;
        check::require(is_valid, "the fastest speed", fastest, "finite and at least the slowest")?;
        Ok(Self { slowest, fastest, ..self })
    }

    /// Sets the load that is tried beside 1.
    ///
    /// # Errors
    /// The load is not positive and finite.
    pub fn with_load(self, load: f64) -> Result<Self> {
        Ok(Self { load: Rule::Positive.check("load", load)?, ..self })
    }

    /// Allows friction under no load, as a seal has, or a law with a part
    /// [`at_load`](crate::Model::at_load).
    #[must_use]
    pub fn with_preload(self) -> Self {
        Self { lifts_off: false, ..self }
    }

    /// Checks a [`Law`].
    ///
    /// # Errors
    /// The first violation that was found.
    pub fn smooth<T: Real, V: Coords<T>>(
        &self,
        law: &(impl Law<T, V> + ?Sized),
    ) -> Result<(), Violation> {
        self.points(law.axes(), None).iter().try_for_each(|point| smooth::check(&law, point))
    }

    /// Checks a [`DryLaw`].
    ///
    /// # Errors
    /// The first violation that was found.
    pub fn dry<T: Real, V: Coords<T>>(
        &self,
        law: &(impl DryLaw<T, V> + ?Sized),
    ) -> Result<(), Violation> {
        self.points(law.axes(), None).iter().try_for_each(|point| dry::check(&law, point))
    }

    /// Checks a [`StatefulLaw`]. One that cannot rest is tried only along its `sliding_start`.
    ///
    /// # Errors
    /// The first violation that was found.
    pub fn stateful<T: Real, V: Coords<T>>(
        &self,
        law: &(impl StatefulLaw<T, V> + ?Sized),
    ) -> Result<(), Violation> {
        let points = self.points(law.axes(), law.sliding_start());
        points.iter().try_for_each(|point| stateful::check(&law, point))
    }

    fn points<T: Real, V: Coords<T>>(
        &self,
        axes: Option<usize>,
        along: Option<V>,
    ) -> Vec<Point<T, V>> {
        let (slowest, fastest) = (real::<T>(self.slowest), real::<T>(self.fastest));
        let mut points = Vec::new();
        for index in 0..=SPEEDS {
            // The offset of 0.43 avoids round speeds, at which a law may have a kink.
            let share = ((f64::from(index) + 0.43) / f64::from(SPEEDS)).min(0.9997);
            let speed = slowest * (fastest / slowest).powf(real(share));
            // An oblique direction: its components differ in size, and none is near zero.
            let oblique = V::from_axes(axes.unwrap_or(2), |axis| {
                let wave = real::<T>((axis + 1) as f64 * (f64::from(index) + 1.0)).sin();
                wave + wave.signum() * real(0.3)
            });
            for (direction, load) in [(1.0, 1.0), (-1.0, 1.0), (1.0, self.load), (-1.0, self.load)]
            {
                let heading = along.clone().unwrap_or_else(|| oblique.scaled(real(direction)));
                let velocity = heading.heading().scaled(speed);
                points.push(Point {
                    velocity,
                    load: real(load),
                    lifts_off: self.lifts_off,
                    fastest,
                });
            }
        }
        points
    }
}
