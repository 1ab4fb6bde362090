//! One step of the integrator, its dense output, and events located on that.

use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::root;
use crate::numerics::scalar::{Real, epsilon, nan, plain, real, with_root_derivative};

/// The most bisections for an event: twice the 53 bits of an `f64`. That reaches the last bit of
/// any share large enough to move the clock.
const MAX_BISECTIONS: usize = 106;

/// The halvings in the search for a peak. Twelve find its place to 1e-4 of a step, and so its
/// height to 1e-8 of the step's change.
const SUMMIT_HALVINGS: usize = 12;

/// A step from `start` to `end`, with a polynomial for the solution between them.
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

    /// The solution's rate of change at `share` of a step that has a length.
    #[cfg(feature = "alloc")]
    pub(crate) fn rate_at(&self, share: T) -> Y {
        let [a, b, c] = &self.dense;
        Y::from_axes(self.start.dim(), |i| {
            let bend = a.at(i) + share * (b.at(i) + share * c.at(i));
            let slope = b.at(i) + (share + share) * c.at(i);
            let rest = T::one() - share;
            (self.change.at(i) + (rest - share) * bend + share * rest * slope) / self.span
        })
    }

    /// The solution's integral over time, up to `share` of the step.
    #[cfg(feature = "alloc")]
    pub(crate) fn integral(&self, share: T) -> Y {
        let add = |sum: Y, (&node, weight): (&f64, f64)| {
            sum.add_scaled(self.span * share * real(weight), &self.at(share * real(node)))
        };
        super::record::NODES.iter().zip(super::record::WEIGHTS).fold(self.start.zeros_like(), add)
    }

    /// A bound on how far each component gets from its start within the step.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn reach(&self) -> Y {
        let [a, b, c] = &self.dense;
        Y::from_axes(self.start.dim(), |i| {
            self.change.at(i).abs() + (a.at(i).abs() + b.at(i).abs() + c.at(i).abs()) * real(0.25)
        })
    }

    /// The first share of the step at which `switch` changes the discrete modes of the solution, or
    /// `trigger` turns positive. It looks at the middle, the end, the `probes`, and where `trigger`
    /// peaks. Both are given a share and the solution there.
    ///
    /// Where `trigger` has a root there, it gives a dual number the share's derivative.
    #[inline]
    pub(crate) fn first_switch(
        &self,
        probes: impl IntoIterator<Item = T>,
        switch: impl Fn(T, &mut Y) -> bool,
        trigger: impl Fn(T, &Y) -> Option<T>,
    ) -> Option<T> {
        // The trigger's own crossing counts as an event, since a rate may jump there with no change
        // of mode. Otherwise steps could keep ending just short of that jump.
        let is_armed = trigger(T::zero(), &self.start).is_some_and(|value| value < T::zero());
        let switches = |share: T| {
            let mut y = self.at(share);
            is_armed && trigger(share, &y).is_some_and(|value| value > T::zero())
                || switch(share, &mut y)
        };
        let (mut no, mut first) = (T::zero(), None);
        let mut probe = |share: T| {
            if switches(share) && first.is_none_or(|first| share < first) {
                first = Some(share);
            }
        };
        probes.into_iter().for_each(&mut probe);
        probe(real(0.5));
        probe(T::one());
        self.summit(&trigger).into_iter().for_each(probe);
        let mut yes = first?;
        for _ in 0..MAX_BISECTIONS {
            if yes - no <= epsilon::<T>() * yes {
                break;
            }
            let middle = (no + yes) * real(0.5);
            *(if switches(middle) { &mut yes } else { &mut no }) = middle;
        }
        Some(with_root_derivative(yes, T::one(), |share| {
            trigger(share, &self.at(share)).unwrap_or_else(nan)
        }))
    }

    /// About where `trigger` peaks within the step, if it comes near enough to zero to matter.
    #[inline]
    fn summit(&self, trigger: &impl Fn(T, &Y) -> Option<T>) -> Option<T> {
        let point = |share: T| Some((share, trigger(share, &self.at(share))?));
        let [start, middle, end] = [T::zero(), real(0.5), T::one()].map(point);
        let (start, middle, end) = (start?, middle?, end?);
        let higher = |a: (T, T), b: (T, T)| if b.1 > a.1 { b } else { a };
        let mut best = higher(higher(start, middle), end);
        // A peak between the three samples hardly exceeds the highest by more than their spread.
        let spread = best.1 - start.1.min(middle.1).min(end.1);
        if best.1 + spread < T::zero() {
            return None;
        }
        let height = |share: T| point(share).map_or_else(nan, |point| point.1);
        best = climb(&height, best, real(0.5));
        Some(plain(best.0)).filter(|share| !share.is_zero())
    }

    /// The first share of the step at which `trigger` turns positive, even if only briefly.
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only simulations need it"))]
    pub(crate) fn first_crossing(&self, trigger: impl Fn(&Y) -> T) -> Option<T> {
        let value_at = |share: T| trigger(&self.at(share));
        let crossing = |before: (T, T), beyond: (T, T)| {
            with_root_derivative(root::bracketed(value_at, before, beyond), T::one(), value_at)
        };
        let quarter = real::<T>(0.25);
        let samples: [(T, T); 5] = core::array::from_fn(|i| {
            let share = quarter * real(i as f64);
            (share, value_at(share))
        });
        if let Some(first) = samples.iter().position(|sample| sample.1 > T::zero()) {
            return Some(if first == 0 {
                T::zero()
            } else {
                crossing(samples[first - 1], samples[first])
            });
        }
        // A graze between samples shows at the top of a parabola through three of them.
        samples.windows(3).find_map(|three| {
            let (before, middle, after) = (three[0].1, three[1].1, three[2].1);
            let offset = (after - before) * real(0.5) / (middle + middle - before - after);
            let is_top = middle + middle > before + after && offset.abs() < T::one();
            let share = Some(three[1].0 + offset * quarter).filter(|_| is_top)?;
            let top = (share, value_at(share));
            (top.1 > T::zero()).then(|| crossing(three[0], top))
        })
    }
}

/// The maximum of `height` within `radius` of `best`, by a search that halves the radius. Points
/// are pairs of a share of the step and its height.
pub(crate) fn climb<T: Real>(height: &dyn Fn(T) -> T, mut best: (T, T), mut radius: T) -> (T, T) {
    for _ in 0..SUMMIT_HALVINGS {
        radius *= real(0.5);
        for share in [(best.0 - radius).max(T::zero()), (best.0 + radius).min(T::one())] {
            let value = height(share);
            if value > best.1 {
                best = (share, value);
            }
        }
    }
    best
}
