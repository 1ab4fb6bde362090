//! SIMD kernels that evaluate batches of `f32` or `f64` contacts, on the instruction set found at
//! run time.
//!
//! Each contact takes one *lane*, and a *block* is the contacts that are computed together. The
//! *tail* is the contacts after the last whole block. A lane whose numbers are too extreme for a
//! formula is *rejected*, and the scalar law recomputes it.
//!
//! A law describes itself as a [`Kernel`]. Kernels are generic, so a program compiles only those
//! for the laws, scalars and sizes that it batches.

mod decay;
mod dispatch;
mod float;
mod format;
mod formulas;
mod grains;
mod guard;
mod lanes;
mod math;
mod registers;
mod stream;
mod terms;
#[cfg(test)]
mod tests;

use core::any::Any;

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::radius;
use crate::numerics::scalar::Real;
pub(crate) use decay::decays;
pub(crate) use dispatch::dispatch;
use float::Float;
use formulas::{Bristles, DragOnly, Dry, Elastic, Formula, Sticking};
pub(crate) use grains::GrainKernel;
use stream::Loop;
pub(crate) use stream::{ScalarLaw, Streams};
use terms::Terms;
pub(crate) use terms::{Curve, Damping, MAX_AXES, Rise};

/// At most one dry law plus any viscous drag, ready to run in one pass.
///
/// It appears in hidden trait methods, but users cannot name it. The constructors give `None`
/// for other scalars than `f32` and `f64`, more than three axes, and extreme parameters.
#[derive(Clone, Copy, Debug)]
#[allow(unreachable_pub)]
pub struct Kernel<T> {
    blocks: Loop<T>,
    terms: Terms<T>,
    is_drag_only: bool,
    /// The load of every contact, if the law ignores theirs.
    load: Option<T>,
}

impl<T: Real> Kernel<T> {
    #[inline(always)]
    pub(crate) fn viscous<V: Coords<T>>(coefficient: &V) -> Option<Self> {
        let coefficient = coefficient.components();
        let terms = Terms::new(coefficient.len())?.with_drag(|axis| coefficient[axis])?;
        Some(Self { is_drag_only: true, ..Self::new::<V, DragOnly>(terms)? })
    }

    #[inline(always)]
    pub(crate) fn coulomb<V: Coords<T>>(kinetic: &V, rise: Rise, gains: &V) -> Option<Self> {
        let kinetic = kinetic.components();
        let terms = Terms::new(kinetic.len())?.with_levels(kinetic, kinetic)?;
        Self::new::<V, Dry<false>>(terms.with_ramp(rise, gains.components())?)
    }

    #[inline(always)]
    pub(crate) fn stribeck<V: Coords<T>>(
        curve: &Curve<'_, T>,
        rise: Rise,
        gains: &V,
    ) -> Option<Self> {
        let terms = Terms::new(curve.kinetic.len())?.with_curve(curve)?;
        Self::new::<V, Dry<true>>(terms.with_ramp(rise, gains.components())?)
    }

    #[inline(always)]
    pub(crate) fn dahl<V: Coords<T>>(kinetic: &V, stiffness: T, dt: T) -> Option<Self> {
        let kinetic = kinetic.components();
        let terms = Terms::new(kinetic.len())?.with_levels(kinetic, kinetic)?;
        Self::new::<V, Bristles<false>>(terms.with_bristles(stiffness, dt)?)
    }

    #[inline(always)]
    pub(crate) fn lugre<V: Coords<T>>(
        curve: &Curve<'_, T>,
        stiffness: T,
        damping: &Damping<T>,
        dt: T,
    ) -> Option<Self> {
        let terms = Terms::new(curve.kinetic.len())?.with_curve(curve)?;
        Self::new::<V, Bristles<true>>(terms.with_bristles(stiffness, dt)?.with_damping(damping)?)
    }

    /// The step of elastic Coulomb friction. Unequal limits have no closed form, and so no kernel.
    #[inline(always)]
    pub(crate) fn elastic<V: Coords<T>>(
        kinetic: &V,
        stiffness: T,
        damping: T,
        dt: T,
    ) -> Option<Self> {
        let level = radius(kinetic)?;
        let terms = Terms::new(kinetic.dim())?.with_round_levels(level, level)?;
        let terms = terms.with_spring(stiffness * dt, damping)?;
        if damping.is_zero() {
            Self::new::<V, Elastic<false>>(terms)
        } else {
            Self::new::<V, Elastic<true>>(terms)
        }
    }

    /// The sticking step of equal limits, where breakaway may be above kinetic if it `DROPS`.
    #[inline(always)]
    pub(crate) fn sticking<V: Coords<T>, const DROPS: bool>(
        breakaway: &V,
        kinetic: &V,
        dt: T,
    ) -> Option<Self> {
        let terms = Terms::new(kinetic.dim())?.with_step(dt)?;
        Self::new::<V, Sticking<DROPS>>(
            terms.with_round_levels(radius(breakaway)?, radius(kinetic)?)?,
        )
    }

    /// The sticking step of the sum of two isotropic laws. If either's limit drops at breakaway,
    /// the sum uses that law's loop.
    #[inline(always)]
    pub(crate) fn sticking_plus(self, other: Self) -> Self {
        let main = if other.terms.drops() { other } else { self };
        Self { terms: self.terms.sticking_plus(&other.terms), ..main }
    }

    /// This sticking step with the same fixed load on every contact.
    ///
    /// Unlike [`at_load`](Self::at_load), it folds the load into the limits. So the result can be
    /// summed with a step that takes each contact's own load, and both run in one loop.
    #[inline(always)]
    pub(crate) fn sticking_at_load(self, load: T) -> Option<Self> {
        Some(Self { terms: self.terms.sticking_at_load(load)?, ..self })
    }

    /// Both kernels in one pass, if one of them is only drag.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        let (main, extra) = if other.is_drag_only { (self, other) } else { (other, self) };
        if !extra.is_drag_only || main.terms.axes != extra.terms.axes {
            return None;
        }
        Some(Self { terms: main.terms.with_drag(|axis| extra.terms.drag[axis])?, ..main })
    }

    /// This kernel with the same fixed load on every contact. A load that is already fixed is kept.
    #[inline(always)]
    pub(crate) fn at_load(self, load: T) -> Self {
        Self { load: self.load.or(Some(load)), ..self }
    }

    /// Evaluates all contacts, with `scalar_law` for those outside the formula's range.
    #[inline(always)]
    pub(crate) fn run(&self, streams: Streams<'_, T>, scalar_law: ScalarLaw<'_, T>) {
        match self.load {
            None => stream::run(self.blocks, &self.terms, streams, scalar_law),
            Some(load) => stream::run_at_load(self.blocks, &self.terms, streams, load, scalar_law),
        }
    }

    #[inline(always)]
    fn new<V: Coords<T>, F: Formula>(terms: Terms<T>) -> Option<Self> {
        // The constant conditions keep loops that cannot be reached from being compiled.
        let blocks = if const { size_of::<T>() == size_of::<f64>() } {
            Self::compiled_as::<f64, V, F>(terms.axes)
        } else if const { size_of::<T>() == size_of::<f32>() } {
            Self::compiled_as::<f32, V, F>(terms.axes)
        } else {
            None
        };
        Some(Self { blocks: blocks?, terms, is_drag_only: false, load: None })
    }

    /// The loop for the float type `P`, if that is `T`.
    #[inline(always)]
    fn compiled_as<P: Float, V: Coords<T>, F: Formula>(axes: usize) -> Option<Loop<T>> {
        let mut blocks: Option<Loop<P>> = None;
        macro_rules! try_axes {
            ($($count:literal),*) => {$(
                if const { matches!(V::AXES, None | Some($count)) } {
                    blocks = (axes == $count).then_some(stream::blocks::<P, F, $count> as _).or(blocks);
                }
            )*};
        }
        try_axes!(1, 2, 3);
        (&blocks? as &dyn Any).downcast_ref().copied()
    }
}
