//! Limits that fall with the distance slid.

use crate::law::{DryLaw, DynDry, Model};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;

/// The limit that has gone the share `worn` of the way from `breakaway` to `sliding`. Where
/// `sliding` is the higher, as on a rising curve, it is `sliding`.
#[inline(always)]
pub(super) fn weakened<T: Real>(breakaway: T, sliding: T, worn: T) -> T {
    if breakaway > sliding { breakaway * (T::one() - worn) + sliding * worn } else { sliding }
}

/// A dry law whose sliding limits have only partly fallen, by a share on each of its axes.
pub(super) struct Weakened<'a, T: Real, V: Coords<T>> {
    pub(super) law: &'a DynDry<'a, T, V>,
    pub(super) worn: &'a V,
}

impl<T: Real, V: Coords<T>> Model<T, V> for Weakened<'_, T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.worn.dim())
    }
}

impl<T: Real, V: Coords<T>> DryLaw<T, V> for Weakened<'_, T, V> {
    fn limits(&self, heading: &V, speed: T, load: T) -> V {
        let (mut limits, breakaway) =
            (self.law.limits(heading, speed, load), self.breakaway_limits(heading, load));
        let shares = breakaway.components().iter().zip(self.worn.components());
        for (limit, (&breakaway, &worn)) in limits.components_mut().iter_mut().zip(shares) {
            *limit = weakened(breakaway, *limit, worn);
        }
        limits
    }

    fn breakaway_limits(&self, heading: &V, load: T) -> V {
        self.law.breakaway_limits(heading, load)
    }

    fn limits_are_constant(&self) -> bool {
        self.law.limits_are_constant()
    }

    fn axes_are_independent(&self) -> bool {
        self.law.axes_are_independent()
    }

    fn frame(&self) -> Option<V::Matrix> {
        self.law.frame()
    }

    fn add_damping(&self, heading: &V, out: &mut [T]) {
        self.law.add_damping(heading, out);
    }
}
