//! The force and Jacobian of a curve that depends on the speed alone.

use crate::numerics::check::assert_length;
use crate::numerics::coords::{Coords, norm_by};
use crate::numerics::scalar::{Real, positive_part, product};

/// A friction level against speed that starts from zero.
pub(super) trait SpeedCurve<T: Real> {
    fn level(&self, speed: T) -> T;
    fn slope(&self, speed: T) -> T;
}

#[inline]
pub(super) fn add_force<T: Real, V: Coords<T>>(
    curve: &impl SpeedCurve<T>,
    velocity: &[T],
    load: T,
    out: &mut [T],
) {
    assert_length("velocity", V::AXES.unwrap_or(velocity.len().max(1)), velocity.len());
    assert_length("out", velocity.len(), out.len());
    let speed = norm_by(velocity.len(), |axis| velocity[axis]);
    let level = curve.level(speed);
    for (force, &along) in out.iter_mut().zip(velocity) {
        // At rest the force is zero, but written so that a dual number finds the slope.
        let resistance = if speed.is_zero() {
            product(curve.slope(T::zero()), along)
        } else {
            product(level, along / speed)
        };
        *force -= product(resistance, positive_part(load));
    }
}

pub(super) fn add_jacobian<T: Real, V: Coords<T>>(
    curve: &impl SpeedCurve<T>,
    velocity: &[T],
    load: T,
    out: &mut [T],
) {
    let axes = velocity.len();
    assert_length("velocity", V::AXES.unwrap_or(axes.max(1)), axes);
    assert_length("the Jacobian", axes * axes, out.len());
    let speed = norm_by(axes, |axis| velocity[axis]);
    let along = curve.slope(speed);
    let across = if speed.is_zero() { along } else { curve.level(speed) / speed };
    let direction = |axis: usize| if speed.is_zero() { T::zero() } else { velocity[axis] / speed };
    for column in 0..axes {
        for row in 0..axes {
            let parallel = direction(row) * direction(column);
            let normal = if row == column { T::one() - parallel } else { -parallel };
            out[column * axes + row] -=
                product(product(along, parallel) + product(across, normal), positive_part(load));
        }
    }
}

/// Makes a [`SpeedCurve`] a [`Law`](crate::Law) for every vector type.
macro_rules! isotropic_law {
    ($curve:ty $(, $table:ident)?) => {
        impl<T: Real, V: $crate::Coords<T> $(, $table: AsRef<[T]>)?> $crate::Model<T, V> for $curve {}

        impl<T: Real, V: $crate::Coords<T> $(, $table: AsRef<[T]>)?> $crate::Law<T, V> for $curve {
            #[inline]
            fn add_force(&self, velocity: &[T], load: T, out: &mut [T]) {
                super::isotropic::add_force::<T, V>(self, velocity, load, out);
            }

            fn add_jacobian(&self, velocity: &[T], load: T, out: &mut [T]) {
                super::isotropic::add_jacobian::<T, V>(self, velocity, load, out);
            }
        }
    };
}

pub(super) use isotropic_law;
