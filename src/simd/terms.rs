//! A law's parameters in the form that the formulas read.

use crate::numerics::ellipsoid::STRAIN_MARGIN;
use crate::numerics::scalar::{Real, huge, real};

/// The most axes that a kernel takes.
pub(crate) const MAX_AXES: usize = 3;

/// The largest Stribeck exponent that gets a kernel. The exponent multiplies the relative rounding
/// error of the speed, so 8 costs three bits.
const STEEPEST_SHAPE: f64 = 8.0;

/// The largest ratio between the breakaway and kinetic levels for a formula that divides by a
/// level. The lower level inherits the rounding error of the higher, so 16 costs four bits.
const DEEPEST_DROP: f64 = 16.0;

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

/// LuGre's damping terms: σ1, v_d and σ2.
pub(crate) struct Damping<T> {
    pub(crate) bristle: T,
    pub(crate) fade_velocity: Option<T>,
    pub(crate) viscous: T,
}

/// The constants of one kernel. Gains are reciprocal velocities, and zero on frictionless axes.
///
/// The formulas check only each lane's inputs. So the `with_` methods return `None` for parameters
/// so extreme that a lane could pass those checks and still be wrong.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms<T> {
    pub(super) axes: usize,
    /// Whether the ramp and the curve have their default shapes, all axes have friction and one
    /// transition velocity, and damping does not fade. This case has a loop of its own.
    pub(super) has_default_shapes: bool,
    pub(super) has_drag: bool,
    pub(super) drag: [T; MAX_AXES],
    pub(super) kinetic: [T; MAX_AXES],
    pub(super) breakaway: [T; MAX_AXES],
    /// One on axes with friction, and zero on the others.
    pub(super) friction_mask: [T; MAX_AXES],
    pub(super) rise: Rise,
    pub(super) ramp_gains: [T; MAX_AXES],
    pub(super) fall: Fall<T>,
    pub(super) fall_gains: [T; MAX_AXES],
    pub(super) stiffness: T,
    pub(super) compliance: T,
    pub(super) damping: T,
    pub(super) fade_gains: Option<[T; MAX_AXES]>,
    pub(super) dt: T,
    /// The largest steady deflection plus 0.05 %, which no step exceeds. A larger deflection may
    /// need capping, so the scalar law takes such lanes.
    pub(super) deflection_bounds: [T; MAX_AXES],
    /// `σ0/k²` at the breakaway level.
    pub(super) relaxations: [T; MAX_AXES],
    /// Whether all axes have the same levels, and can share one exponential.
    pub(super) is_isotropic: bool,
    /// The load-independent parts of a sticking step's breakaway and kinetic limits.
    pub(super) cohesion: [T; 2],
    /// `1/dt`, for a sticking step.
    pub(super) step_rate: T,
    /// The force of an elastic contact per unit of velocity over the step, `K·dt + c`.
    pub(super) impedance: T,
    /// The spring's share of the impedance, `K·dt / (K·dt + c)`.
    pub(super) spring_share: T,
}

impl<T: Real> Terms<T> {
    /// No force on any axis.
    #[inline(always)]
    pub(super) fn new(axes: usize) -> Option<Self> {
        let (zero, zeros) = (T::zero(), [T::zero(); MAX_AXES]);
        (axes <= MAX_AXES).then_some(Self {
            axes,
            has_default_shapes: true,
            has_drag: false,
            drag: zeros,
            kinetic: zeros,
            breakaway: zeros,
            friction_mask: zeros,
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
            cohesion: [zero; 2],
            step_rate: zero,
            impedance: zero,
            spring_share: zero,
        })
    }

    /// The same terms, given that [`has_default_shapes`](Self::has_default_shapes) holds. What it
    /// implies is written out as constants, so that the compiler drops the other branches.
    #[inline(always)]
    pub(super) fn with_default_shapes(self) -> Self {
        let (rise, fall, friction_mask) = (Rise::Linear, Fall::Gaussian, [T::one(); MAX_AXES]);
        Self { has_default_shapes: true, rise, fall, friction_mask, fade_gains: None, ..self }
    }

    #[inline(always)]
    pub(super) fn with_drag(mut self, coefficient: impl Fn(usize) -> T) -> Option<Self> {
        (0..self.axes).for_each(|axis| self.drag[axis] += coefficient(axis));
        self.has_drag = true;
        self.drag.iter().all(|drag| drag.is_finite()).then_some(self)
    }

    #[inline(always)]
    pub(super) fn with_levels(mut self, breakaway: &[T], kinetic: &[T]) -> Option<Self> {
        for axis in (0..self.axes).filter(|&axis| !breakaway[axis].is_zero()) {
            self.breakaway[axis] = moderate(breakaway[axis])?;
            self.kinetic[axis] = kinetic[axis];
            moderate(self.highest(axis))?;
            self.friction_mask[axis] = T::one();
        }
        self.has_default_shapes &= self.axes_with_friction().count() == self.axes;
        Some(self)
    }

    #[inline(always)]
    pub(super) fn with_curve(self, curve: &Curve<'_, T>) -> Option<Self> {
        let fall = match curve.shape {
            shape if shape == real(2.0) => Fall::Gaussian,
            shape if shape == T::one() => Fall::Exponential,
            shape if shape <= real(STEEPEST_SHAPE) => Fall::Power(shape),
            _ => return None,
        };
        let terms = self.with_levels(curve.breakaway, curve.kinetic)?;
        let has_default_shapes = terms.has_default_shapes && matches!(fall, Fall::Gaussian);
        Some(Self { has_default_shapes, fall, fall_gains: terms.gains(curve.velocity)?, ..terms })
    }

    #[inline(always)]
    pub(super) fn with_ramp(mut self, rise: Rise, gains: &[T]) -> Option<Self> {
        for axis in self.axes_with_friction() {
            self.ramp_gains[axis] = moderate(gains[axis])?;
            moderate(self.breakaway[axis] / gains[axis])?;
            self.has_default_shapes &= matches!(rise, Rise::Linear)
                && gains[axis] == gains[0]
                && moderate(self.breakaway[axis] * gains[axis]).is_some();
        }
        // With one axis the formula does not divide by a level, so a falling curve may drop by any
        // ratio. A steeply rising curve would still lose its level at rest to rounding.
        let only_falls = self.axes == 1 && self.breakaway[0] >= self.kinetic[0];
        (only_falls || self.drops_are_shallow()).then_some(Self { rise, ..self })
    }

    #[inline(always)]
    pub(super) fn with_bristles(mut self, stiffness: T, dt: T) -> Option<Self> {
        self.compliance = T::one() / moderate(stiffness)?;
        for axis in self.axes_with_friction() {
            let relaxation = moderate(stiffness / self.breakaway[axis].powi(2))?;
            moderate(relaxation * dt)?;
            moderate(relaxation * dt * self.breakaway[axis])?;
            self.deflection_bounds[axis] =
                self.highest(axis) * self.compliance * real(1.0 + 0.5 * STRAIN_MARGIN);
            self.relaxations[axis] = relaxation;
        }
        self.is_isotropic = (1..self.axes).all(|axis| {
            self.kinetic[axis] == self.kinetic[0] && self.breakaway[axis] == self.breakaway[0]
        });
        self.drops_are_shallow().then_some(Self { stiffness, dt, ..self })
    }

    #[inline(always)]
    pub(super) fn with_damping(mut self, damping: &Damping<T>) -> Option<Self> {
        if let Some(velocity) = damping.fade_velocity {
            self.fade_gains = Some(self.gains(velocity)?);
            self.has_default_shapes = false;
        }
        for axis in self.axes_with_friction() {
            moderate(T::one() + damping.bristle + damping.bristle / self.breakaway[axis])?;
        }
        Self { damping: damping.bristle, ..self }.with_drag(|_| damping.viscous)
    }

    /// The same level on all axes, at rest and while sliding.
    #[inline(always)]
    pub(super) fn with_round_levels(mut self, breakaway: T, kinetic: T) -> Option<Self> {
        (self.breakaway, self.kinetic) = ([moderate(breakaway)?; _], [moderate(kinetic)?; _]);
        Some(self)
    }

    #[inline(always)]
    pub(super) fn with_step(self, dt: T) -> Option<Self> {
        Some(Self { step_rate: T::one() / moderate(dt)?, ..self })
    }

    /// A sticking step under a fixed `load`. Each limit is then constant, and stored as cohesion.
    #[inline(always)]
    pub(super) fn sticking_at_load(self, load: T) -> Option<Self> {
        let limit = |level: T, cohesion: T| moderate(level * load + cohesion);
        let cohesion = [
            limit(self.breakaway[0], self.cohesion[0])?,
            limit(self.kinetic[0], self.cohesion[1])?,
        ];
        let zeros = [T::zero(); _];
        (load >= T::zero()).then_some(Self { breakaway: zeros, kinetic: zeros, cohesion, ..self })
    }

    /// The sticking step of two laws' limits together.
    #[inline(always)]
    pub(super) fn sticking_plus(mut self, other: &Self) -> Self {
        for part in 0..2 {
            self.cohesion[part] += other.cohesion[part];
        }
        self.breakaway[0] += other.breakaway[0];
        self.kinetic[0] += other.kinetic[0];
        self
    }

    /// Whether a sticking step's limit drops at breakaway.
    #[inline(always)]
    pub(super) fn drops(&self) -> bool {
        self.breakaway[0] != self.kinetic[0] || self.cohesion[0] != self.cohesion[1]
    }

    /// Sets the spring and the damper of an elastic contact. `elastic` is `K·dt`.
    #[inline(always)]
    pub(super) fn with_spring(self, elastic: T, damping: T) -> Option<Self> {
        let impedance = moderate(moderate(elastic)? + damping)?;
        Some(Self { impedance, spring_share: elastic / impedance, ..self })
    }

    #[inline(always)]
    fn axes_with_friction(&self) -> impl Iterator<Item = usize> + use<T> {
        let friction_mask = self.friction_mask;
        (0..self.axes).filter(move |&axis| !friction_mask[axis].is_zero())
    }

    #[inline(always)]
    fn gains(&self, velocity: T) -> Option<[T; MAX_AXES]> {
        let gain = T::one() / moderate(velocity)?;
        Some(self.friction_mask.map(|flag| flag * gain))
    }

    #[inline(always)]
    fn drops_are_shallow(&self) -> bool {
        let lowest = |axis: usize| self.breakaway[axis].min(self.kinetic[axis]);
        (0..self.axes).all(|axis| self.highest(axis) <= lowest(axis) * real(DEEPEST_DROP))
    }

    #[inline(always)]
    fn highest(&self, axis: usize) -> T {
        self.breakaway[axis].max(self.kinetic[axis])
    }
}

/// `Some(value)` if it is positive and its square is far from overflow and underflow.
#[inline(always)]
pub(super) fn moderate<T: Real>(value: T) -> Option<T> {
    let bound = huge::<T>().sqrt();
    (value < bound && value * bound > T::one()).then_some(value)
}
