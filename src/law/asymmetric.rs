//! Different laws for the two directions of one axis.

use super::{DryLaw, Law, Model};
use crate::numerics::check::assert_length;
use crate::numerics::scalar::Real;

/// One law for positive velocities and another for negative ones, on a single axis.
///
/// Seals, worn guides and cutting tools resist more one way than the other. Both laws are given
/// with positive levels. At exactly zero velocity the positive law answers.
///
/// ```
/// use friction_models::prelude::*;
///
/// let seal = Asymmetric::new(Coulomb::new(2.0)?, Coulomb::new(3.0)?.plus(Viscous::new(1.0)?));
/// assert_eq!(seal.force(1.0), -2.0);
/// assert_eq!(seal.force(-1.0), 4.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Asymmetric<P, N = P> {
    positive: P,
    negative: N,
}

impl<P, N> Asymmetric<P, N> {
    /// Joins the laws for the two directions.
    pub fn new(positive: P, negative: N) -> Self {
        Self { positive, negative }
    }

    /// The law for positive velocities.
    pub fn positive(&self) -> &P {
        &self.positive
    }

    /// The law for negative velocities.
    pub fn negative(&self) -> &N {
        &self.negative
    }
}

/// Calls a method on the law that is in charge of `$direction`.
macro_rules! by_direction {
    ($self:ident, $direction:expr, $method:ident $arguments:tt) => {
        if $direction < T::zero() { $self.negative.$method $arguments } else { $self.positive.$method $arguments }
    };
}

impl<T: Real, P: Model<T>, N: Model<T>> Model<T> for Asymmetric<P, N> {}

impl<T: Real, P: Law<T>, N: Law<T>> Law<T> for Asymmetric<P, N> {
    #[inline]
    fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
        assert_length("velocity", 1, velocity.len());
        by_direction!(self, velocity[0], add_force(velocity, load, out));
    }

    #[inline]
    fn is_monotone(&self) -> bool {
        self.positive.is_monotone() && self.negative.is_monotone()
    }

    fn dissipation_potential_under(&self, velocity: T, load: T) -> Option<T> {
        // Both are asked, so that whether there is a potential does not depend on the velocity.
        let (forward, backward) =
            if velocity < T::zero() { (T::zero(), velocity) } else { (velocity, T::zero()) };
        let positive = self.positive.dissipation_potential_under(forward, load)?;
        Some(positive + self.negative.dissipation_potential_under(backward, load)?)
    }

    #[inline]
    fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
        assert_length("velocity", 1, velocity.len());
        by_direction!(self, velocity[0], add_jacobian(velocity, load, out));
    }
}

impl<T: Real, P: DryLaw<T>, N: DryLaw<T>> DryLaw<T> for Asymmetric<P, N> {
    #[inline]
    fn limits(&self, heading: &T, speed: T, load: T) -> T {
        by_direction!(self, *heading, limits(heading, speed, load))
    }

    #[inline]
    fn breakaway_limits(&self, heading: &T, load: T) -> T {
        by_direction!(self, *heading, breakaway_limits(heading, load))
    }

    fn limits_are_constant(&self) -> bool {
        self.positive.limits_are_constant() && self.negative.limits_are_constant()
    }

    #[inline]
    fn add_damping(&self, heading: &T, out: &mut [T]) {
        by_direction!(self, *heading, add_damping(heading, out));
    }

    fn ellipsoid_count(&self) -> usize {
        self.positive.ellipsoid_count().max(self.negative.ellipsoid_count())
    }
}
