//! A law's parameters in the form that the formulas read.

use super::MAX_AXES;
use crate::numerics::scalar::{Real, huge, real};

/// The shape of the transition at rest.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rise {
    Linear,
    Polynomial,
    Tanh,
}

/// The shape of the Stribeck fall, by its exponent: 2, 1 or any.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fall<T> {
    Gaussian,
    Exponential,
    Power(T),
}

/// A Stribeck curve without its transition.
pub(crate) struct Curve<'a, T> {
    pub(crate) breakaway: &'a [T],
    pub(crate) kinetic: &'a [T],
    pub(crate) velocity: T,
    pub(crate) shape: T,
}

/// What LuGre adds to its curve.
pub(crate) struct Damping<T> {
    pub(crate) bristle: T,
    pub(crate) fade_velocity: Option<T>,
    pub(crate) viscous: T,
}

/// Each `with_*` gives `None` for parameters so extreme that the formulas' checks on single
/// lanes would not ensure the result. Gains are reciprocal velocities, and zero on frictionless
/// axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms<T> {
    pub(super) axes: usize,
    /// Whether the ramp and the curve have their default shapes, all axes have friction and one
    /// transition velocity, and damping does not fade. This case has a loop of its own.
    pub(super) has_default_shapes: bool,
    pub(super) has_drag: bool,
    pub(super) drag: [T; MAX_AXES],
    pub(super) kinetic: [T; MAX_AXES],
    /// Breakaway less kinetic.
    pub(super) drops: [T; MAX_AXES],
    /// One on axes with friction, and zero on the others.
    pub(super) grips: [T; MAX_AXES],
    pub(super) rise: Rise,
    pub(super) ramp_gains: [T; MAX_AXES],
    pub(super) fall: Fall<T>,
    pub(super) fall_gains: [T; MAX_AXES],
    pub(super) stiffness: T,
    pub(super) compliance: T,
    pub(super) damping: T,
    pub(super) fade_gains: Option<[T; MAX_AXES]>,
    pub(super) dt: T,
    /// Beyond these, which no step reaches, the update of the deflection would cancel.
    pub(super) deflection_bounds: [T; MAX_AXES],
    /// `σ0/k²` at the breakaway level.
    pub(super) relaxations: [T; MAX_AXES],
    /// Whether all axes have the same levels, and can share one exponential.
    pub(super) is_isotropic: bool,
}

impl<T: Real> Terms<T> {
    /// No force on any axis.
    pub(super) fn new(axes: usize) -> Option<Self> {
        let (zero, zeros) = (T::zero(), [T::zero(); MAX_AXES]);
        (axes <= MAX_AXES).then_some(Self {
            axes,
            has_default_shapes: true,
            has_drag: false,
            drag: zeros,
            kinetic: zeros,
            drops: zeros,
            grips: zeros,
            rise: Rise::Linear,
            ramp_gains: zeros,
            fall: Fall::Gaussian,
            fall_gains: zeros,
            stiffness: zero,
            compliance: zero,
            damping: zero,
            fade_gains: None,
            dt: zero,
            deflection_bounds: zeros,
            relaxations: zeros,
            is_isotropic: false,
        })
    }

    /// The same terms, with what [`has_default_shapes`](Self::has_default_shapes) implies as constants.
    #[inline(always)]
    pub(super) fn known_plain(self) -> Self {
        let (rise, fall, grips) = (Rise::Linear, Fall::Gaussian, [T::one(); MAX_AXES]);
        Self { has_default_shapes: true, rise, fall, grips, fade_gains: None, ..self }
    }

    pub(super) fn with_drag(mut self, coefficient: impl Fn(usize) -> T) -> Option<Self> {
        (0..self.axes).for_each(|axis| self.drag[axis] += coefficient(axis));
        self.has_drag = true;
        self.drag.iter().all(|drag| drag.is_finite()).then_some(self)
    }

    pub(super) fn with_levels(mut self, breakaway: &[T], kinetic: &[T]) -> Option<Self> {
        for axis in (0..self.axes).filter(|&axis| !breakaway[axis].is_zero()) {
            moderate(breakaway[axis])?;
            self.kinetic[axis] = kinetic[axis];
            self.drops[axis] = breakaway[axis] - kinetic[axis];
            self.grips[axis] = T::one();
        }
        self.has_default_shapes &= self.gripping_axes().count() == self.axes;
        Some(self)
    }

    pub(super) fn with_curve(self, curve: &Curve<'_, T>) -> Option<Self> {
        // A steep curve magnifies the rounding of the speed.
        let fall = match curve.shape {
            shape if shape == real(2.0) => Fall::Gaussian,
            shape if shape == T::one() => Fall::Exponential,
            shape if shape <= real(8.0) => Fall::Power(shape),
            _ => return None,
        };
        let terms = self.with_levels(curve.breakaway, curve.kinetic)?;
        let has_default_shapes = terms.has_default_shapes && matches!(fall, Fall::Gaussian);
        Some(Self { has_default_shapes, fall, fall_gains: terms.gains(curve.velocity)?, ..terms })
    }

    pub(super) fn with_ramp(mut self, rise: Rise, gains: &[T]) -> Option<Self> {
        for axis in self.gripping_axes() {
            self.ramp_gains[axis] = moderate(gains[axis])?;
            moderate(self.breakaway(axis) / gains[axis])?;
            self.has_default_shapes &= matches!(rise, Rise::Linear)
                && gains[axis] == gains[0]
                && moderate(self.breakaway(axis) * gains[axis]).is_some();
        }
        (self.axes == 1 || self.drops_are_shallow()).then_some(Self { rise, ..self })
    }

    pub(super) fn with_bristles(mut self, stiffness: T, dt: T) -> Option<Self> {
        self.compliance = T::one() / moderate(stiffness)?;
        for axis in self.gripping_axes() {
            let relaxation = moderate(stiffness / self.breakaway(axis).powi(2))?;
            moderate(relaxation * dt)?;
            moderate(relaxation * dt * self.breakaway(axis))?;
            self.deflection_bounds[axis] = self.breakaway(axis) * self.compliance * real(2.0);
            self.relaxations[axis] = relaxation;
        }
        self.is_isotropic = (1..self.axes)
            .all(|axis| self.kinetic[axis] == self.kinetic[0] && self.drops[axis] == self.drops[0]);
        self.drops_are_shallow().then_some(Self { stiffness, dt, ..self })
    }

    pub(super) fn with_damping(mut self, damping: &Damping<T>) -> Option<Self> {
        if let Some(velocity) = damping.fade_velocity {
            self.fade_gains = Some(self.gains(velocity)?);
            self.has_default_shapes = false;
        }
        for axis in self.gripping_axes() {
            moderate(T::one() + damping.bristle + damping.bristle / self.breakaway(axis))?;
        }
        Self { damping: damping.bristle, ..self }.with_drag(|_| damping.viscous)
    }

    fn breakaway(&self, axis: usize) -> T {
        self.kinetic[axis] + self.drops[axis]
    }

    fn gripping_axes(&self) -> impl Iterator<Item = usize> + use<T> {
        let grips = self.grips;
        (0..self.axes).filter(move |&axis| !grips[axis].is_zero())
    }

    fn gains(&self, velocity: T) -> Option<[T; MAX_AXES]> {
        let gain = T::one() / moderate(velocity)?;
        Some(self.grips.map(|grip| grip * gain))
    }

    /// Far down a deep drop, a level is known to the rounding of the breakaway level but not to
    /// its own. That will not do where levels divide.
    fn drops_are_shallow(&self) -> bool {
        (0..self.axes).all(|axis| self.breakaway(axis) <= self.kinetic[axis] * real(16.0))
    }
}

/// Passes on a positive value whose square is far from overflow and underflow.
fn moderate<T: Real>(value: T) -> Option<T> {
    let bound = huge::<T>().sqrt();
    (value < bound && value * bound > T::one()).then_some(value)
}
