//! An inverse mass with a law's viscous drag folded into it.

use crate::error::Result;
use crate::numerics::check;
use crate::numerics::coords::{Coords, Square, VectorOps, peak_by};
use crate::numerics::impulse::{Impulse, InverseMass};
use crate::numerics::linear::MatrixOps;
use crate::numerics::scalar::{Real, real};

/// With implicit drag, `v⁺ = v + W·(P − dt·C·v⁺)`. That is the dry problem again, with both `W`
/// and `v` multiplied by the relaxation `(I + dt·W·C)⁻¹`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DampedMass<T: Real, V: Coords<T>> {
    undamped: InverseMass<T, V>,
    dt: T,
    drag: Option<Drag<T, V>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Drag<T: Real, V: Coords<T>> {
    damping: V::Matrix,
    relaxation: V::Matrix,
    relaxed: InverseMass<T, V>,
    /// The mass matrix, kept only where drag is strong. Such drag would magnify the velocity's
    /// rounding, so the impulse then comes from the change of momentum.
    mass: Option<V::Matrix>,
}

impl<T: Real, V: Coords<T, Matrix: Copy>> Copy for DampedMass<T, V> {}
impl<T: Real, V: Coords<T, Matrix: Copy>> Copy for Drag<T, V> {}

impl<T: Real, V: Coords<T>> DampedMass<T, V> {
    #[inline]
    pub(crate) fn new(undamped: InverseMass<T, V>, dt: T) -> Self {
        Self { undamped, dt, drag: None }
    }

    /// Sets the damping matrix, and tells whether it changed.
    #[inline]
    pub(crate) fn set_damping(&mut self, damping: V::Matrix) -> Result<bool> {
        if self.drag.as_ref().map_or(damping.vanishes(), |drag| drag.damping == damping) {
            return Ok(false);
        }
        let InverseMass { matrix, rounding } = &self.undamped;
        let stiffening = matrix.times(&damping).multiplied(self.dt).shifted(T::one());
        check::no_overflow("viscous impulse", stiffening.entries())?;
        let strength = peak_by(stiffening.entries().len(), |index| stiffening.entries()[index]);
        let (relaxation, is_definite) = (stiffening.inverted(), self.undamped.is_definite());
        // Drag shrinks the mobility, but not the rounding in a direction that has none. So a
        // singular matrix's relative rounding grows.
        let rounding = if is_definite { *rounding } else { *rounding * strength.max(T::one()) };
        let relaxed = InverseMass { matrix: relaxation.times(matrix), rounding };
        let mass = (is_definite && strength > real(2.0)).then(|| matrix.clone().inverted());
        self.drag = Some(Drag { damping, relaxation, relaxed, mass });
        Ok(true)
    }

    /// The inverse mass without drag.
    #[inline(always)]
    pub(crate) fn undamped(&self) -> &V::Matrix {
        &self.undamped.matrix
    }

    /// The inverse mass with drag folded in, against which dry friction is solved.
    #[inline]
    pub(crate) fn relaxed(&self) -> &InverseMass<T, V> {
        self.drag.as_ref().map_or(&self.undamped, |drag| &drag.relaxed)
    }

    /// The velocity after the step under drag alone, with no dry friction.
    #[inline]
    pub(crate) fn relax(&self, free: &V) -> V {
        self.drag.as_ref().map_or_else(|| free.clone(), |drag| free.transformed(&drag.relaxation))
    }

    /// Adds the drag's impulse to a dry one. `free` is the velocity without either.
    #[inline]
    pub(crate) fn with_drag(&self, dry: Impulse<V>, free: &V) -> Impulse<V> {
        let impulse = match &self.drag {
            None => return dry,
            Some(Drag { mass: Some(mass), .. }) => dry.velocity.minus(free).transformed(mass),
            Some(drag) => {
                dry.impulse.add_scaled(-self.dt, &dry.velocity.transformed(&drag.damping))
            }
        };
        Impulse { impulse, ..dry }
    }
}
