//! One step of the integrator, its dense output, and events located on that.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, nan, real, with_root_derivative};

/// Twice the bits of an `f64`: enough for the last bit of any share that could move the clock.
const MAX_BISECTIONS: usize = 106;

/// A step from `start` to `end`, with a polynomial for the solution between them.
#[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only simulations keep time"))]
pub(crate) struct Step<T, Y> {
    /// The time at the start.
    pub(crate) time: T,
    pub(crate) span: T,
    pub(crate) start: Y,
    pub(crate) end: Y,
    /// The share of the span at which an event cut the step short, if one did.
    pub(crate) event: Option<T>,
    /// `end − start`, without the rounding of that difference.
    pub(super) change: Y,
    /// The coefficients of the dense output's departure from a straight line.
    pub(super) dense: [Y; 3],
}

impl<T: Real, Y: Coords<T>> Step<T, Y> {
    /// The share of the span that was taken.
    #[inline(always)]
    pub(crate) fn taken(&self) -> T {
        self.event.unwrap_or_else(T::one)
    }

    /// The solution at `share` of the way through the step.
    #[inline]
    pub(crate) fn at(&self, share: T) -> Y {
        let [a, b, c] = &self.dense;
        Y::from_axes(self.start.dim(), |i| {
            let bend = a.at(i) + share * (b.at(i) + share * c.at(i));
            self.start.at(i) + share * (self.change.at(i) + (T::one() - share) * bend)
        })
    }

    /// The first share of the step at which `switch` changes the discrete modes of the solution.
    /// Where `trigger` has a root there, it gives a dual number the share's derivative.
    #[inline]
    pub(crate) fn first_switch(
        &self,
        switch: impl Fn(&mut Y) -> bool,
        trigger: impl Fn(&Y) -> Option<T>,
    ) -> Option<T> {
        let switches = |share: T| switch(&mut self.at(share));
        let (mut no, mut yes) =
            (T::zero(), [real(0.5), T::one()].into_iter().find(|&share| switches(share))?);
        for _ in 0..MAX_BISECTIONS {
            if yes - no <= epsilon::<T>() * yes {
                break;
            }
            let middle = (no + yes) * real(0.5);
            *(if switches(middle) { &mut yes } else { &mut no }) = middle;
        }
        Some(with_root_derivative(yes, T::one(), |share| {
            trigger(&self.at(share)).unwrap_or_else(nan)
        }))
    }

    /// The first share of the step at which `trigger` turns positive, even if only briefly.
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only simulations need it"))]
    pub(crate) fn first_crossing(&self, trigger: impl Fn(&Y) -> T) -> Option<T> {
        let value_at = |share: T| trigger(&self.at(share));
        let quarter = real::<T>(0.25);
        let samples: [(T, T); 5] = core::array::from_fn(|i| {
            let share = quarter * real(i as f64);
            (share, value_at(share))
        });
        if let Some(first) = samples.iter().position(|sample| sample.1 > T::zero()) {
            return Some(if first == 0 {
                T::zero()
            } else {
                root::bracketed(value_at, samples[first - 1], samples[first])
            });
        }
        // A graze between samples shows at the top of a parabola through three of them.
        samples.windows(3).find_map(|three| {
            let (before, middle, after) = (three[0].1, three[1].1, three[2].1);
            let offset = (after - before) * real(0.5) / (middle + middle - before - after);
            let is_top = middle + middle > before + after && offset.abs() < T::one();
            let share = Some(three[1].0 + offset * quarter).filter(|_| is_top)?;
            let top = (share, value_at(share));
            (top.1 > T::zero()).then(|| root::bracketed(value_at, three[0], top))
        })
    }
}
