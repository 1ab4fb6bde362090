//! What a contact between grains remembers.

use crate::contact::tangent::{NORMAL, direction};
use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::VectorOps;
use crate::numerics::scalar::{Real, is_float, is_unit_square};

/// The memory of one [`GrainContact`](super::GrainContact): its spring's force, and the last
/// normal, to which that force is perpendicular. A new contact starts from the default, in which
/// both are zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrainState<T> {
    pub(super) spring: [T; 3],
    pub(super) normal: [T; 3],
}

impl<T: Real> Default for GrainState<T> {
    #[inline]
    fn default() -> Self {
        Self { spring: [T::zero(); 3], normal: [T::zero(); 3] }
    }
}

impl<T: Real> GrainState<T> {
    /// A state from its parts, such as those of a [batch](super::GrainStates). The spring must be
    /// perpendicular to the normal. If yours may not be, give a normal of zero: the next step then
    /// projects the spring onto its own tangent plane.
    ///
    /// # Errors
    /// A number is not finite.
    pub fn new(spring: [T; 3], normal: [T; 3]) -> Result<Self> {
        Rule::Finite.check_each("spring", &spring)?;
        Ok(Self { spring, normal: if normal.all_zero() { normal } else { unit_normal(&normal)? } })
    }

    /// The spring's force on the grain, in world coordinates. Its energy is `|spring|²/(2·K)`.
    pub fn spring(&self) -> [T; 3] {
        self.spring
    }

    /// The unit normal of the last step, or zero while the grains are apart.
    pub fn normal(&self) -> [T; 3] {
        self.normal
    }

    /// The same contact as the other grain sees it, for when a pair changes its order.
    #[must_use]
    pub fn swapped(&self) -> Self {
        let [spring, normal] =
            [self.spring, self.normal].map(|it| it.mapped(|part| T::zero() - part));
        Self { spring, normal }
    }

    /// The state after the stiffness has changed by the factor `ratio`, new over old.
    ///
    /// A spring that softens under a held force would gain energy. So this keeps its stretch where
    /// the stiffness falls, and its force where it rises. Call it before each step of a contact
    /// whose stiffness follows the overlap, as Mindlin's does.
    ///
    /// # Errors
    /// The ratio is negative or NaN.
    #[inline]
    pub fn softened(&self, ratio: T) -> Result<Self> {
        check::require(ratio >= T::zero(), "the ratio of stiffnesses", ratio, "at least 0")?;
        Ok(Self { spring: self.spring.scaled(ratio.min(T::one())), ..*self })
    }
}

/// Normalises a normal. One that already has unit length, to rounding, is returned unchanged.
pub(super) fn unit_normal<T: Real>(normal: &[T; 3]) -> Result<[T; 3]> {
    let is_unit = is_float::<T>() && is_unit_square(normal.inner(normal));
    if is_unit { Ok(*normal) } else { direction(NORMAL, normal) }
}
