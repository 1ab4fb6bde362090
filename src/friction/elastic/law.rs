//! The parameters of the spring and slider.

use crate::error::Result;
use crate::law::Model;
use crate::numerics::check::{Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, real};

/// A spring in series with a Coulomb slider, for impacts, bolted joints and any contact whose load
/// changes much.
///
/// The state is the spring's force `s` on the moving body. A step stretches the spring, and the
/// slider brings it back to the closest point inside the ellipsoid with semi-axes `k·N`:
///
/// ```text
/// f = s⁺ = closest(s − K·v·dt)
/// ```
///
/// So a held force ignores a rising load, a falling load caps it, and lift-off clears it. Nothing
/// drifts, and no history of load and motion draws energy from the law. A cycle of amplitude
/// `X > k·N/K` loses `4·k·N·(X − k·N/K)`.
///
/// A damper acts beside the spring, and the slider caps their sum. The new spring force lies
/// between the old one and the capped sum, so even a large damper force never loads the spring in
/// the wrong direction:
///
/// ```text
/// f = closest(s − (K·dt + c)·v)        s⁺ = closest(s + (f − s)·K·dt / (K·dt + c))
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `kinetic` | k, or μ | force, or a coefficient if you pass a load | ≥ 0; zero is a frictionless axis |
/// | `stiffness` | K | force per distance, whatever the load | > 0 |
/// | `damping` | c | force per velocity, whatever the load | ≥ 0; 0 by default |
///
/// ```
/// use friction_models::friction::ElasticCoulomb;
/// use friction_models::prelude::*;
///
/// let grain = ElasticCoulomb::new(0.5, 1024.0)?;
/// let mut spring = grain.rest_state();
/// assert_eq!(grain.step_under(&mut spring, 0.25, 1.0, 1.0 / 1024.0), -0.25);
/// assert_eq!(grain.step_under(&mut spring, 0.0, 100.0, 1.0), -0.25); // pressed harder
/// assert_eq!(grain.step_under(&mut spring, 0.0, 0.25, 1.0), -0.125); // eased, so it slips
/// assert_eq!(grain.step_under(&mut spring, 0.0, 0.0, 1.0), 0.0); // lifted off
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Grains, and a stiffness that changes
///
/// For grains in space, use [`GrainContact`](crate::contact::GrainContact), which has this law in
/// world coordinates and turns the spring with the pair. For unequal limits, keep the state in the
/// axes of a [`ContactPlane`](crate::contact::ContactPlane).
///
/// Each step may have its own [stiffness](Self::with_stiffness), as in Mindlin's contact.
/// A spring that softens under a held force gains energy. To rule that out, multiply the state by
/// `K_new/K_old` whenever the stiffness falls.
///
/// # Numerics and limits
///
/// `step` is the backward Euler method, and stable for any `dt`. It is exact while the contact
/// sticks, and on one axis without damping; otherwise it is first order. A mass that you couple to
/// it explicitly needs `dt` below `2·√(m/K)` and `2·m/c`, and
/// [`Body::step_stateful`](crate::Body::step_stateful) does not.
///
/// Your own ODE solver must call [`switch_modes_under`](crate::StatefulLaw::switch_modes_under)
/// after each step, which caps the spring. It returns `true` if that changed the spring by more
/// than 0.01 %. `state_scale_under` gives the limits.
///
/// Without damping the rate jumps where slip begins. A dual number follows how that moment moves
/// only if the solver stops there, as [`SpringBlock`](crate::SpringBlock) does with
/// [`switch_trigger`](crate::StatefulLaw::switch_trigger). On several axes the undamped `rates`
/// begin to slip 0.001 % below the limits, or a solver would chatter along them. `step` has no such
/// band.
///
/// The model is known as Jenkins's element, and as Cundall and Strack's tangential spring.
#[doc(alias("Jenkins", "Cundall", "Mindlin", "DEM", "granular"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElasticCoulomb<T, V = T> {
    kinetic: V,
    stiffness: T,
    damping: T,
}

impl<T: Real, V: Coords<T>> ElasticCoulomb<T, V> {
    /// A slider with one limit per axis, behind a spring of the given stiffness.
    ///
    /// # Errors
    /// There are no axes, a limit is negative or not finite, or the stiffness is not positive and
    /// finite.
    pub fn new(kinetic: V, stiffness: T) -> Result<Self> {
        Rule::NonNegative.check_each("kinetic", kinetic.components())?;
        Self { kinetic, stiffness, damping: T::zero() }.with_stiffness(stiffness)
    }

    /// For a caller that has checked the numbers itself. The stiffness may be zero.
    #[inline(always)]
    pub(crate) fn unchecked(kinetic: V, stiffness: T, damping: T) -> Self {
        Self { kinetic, stiffness, damping }
    }

    /// Sets the stiffness. A state stays valid, and keeps its force.
    ///
    /// # Errors
    /// The stiffness is not positive and finite.
    #[inline]
    pub fn with_stiffness(self, stiffness: T) -> Result<Self> {
        Ok(Self { stiffness: Rule::Positive.check("stiffness", stiffness)?, ..self })
    }

    /// Sets the damper beside the spring. `2·√(K·m)` damps a mass `m` critically, at any load.
    ///
    /// # Errors
    /// The damping is negative or not finite.
    #[inline]
    pub fn with_damping(self, damping: T) -> Result<Self> {
        Ok(Self { damping: Rule::NonNegative.check("damping", damping)?, ..self })
    }

    /// The limit on each axis.
    #[doc(alias("mu", "F_c"))]
    pub fn kinetic(&self) -> &V {
        &self.kinetic
    }

    /// The spring's stiffness.
    #[doc(alias = "k_t")]
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The damper's coefficient, in force per velocity.
    ///
    /// It is not the `gamma_t` of LAMMPS's Hookean contact, which is per unit of time: multiply
    /// that by the pair's reduced mass.
    pub fn damping(&self) -> T {
        self.damping
    }

    /// The energy in the spring, `|s|²/(2·K)`.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn stored_energy(&self, state: &V) -> T {
        assert_length("state", self.kinetic.dim(), state.dim());
        state.inner(&state.mapped(|force| force / self.stiffness)) * real(0.5)
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for ElasticCoulomb<T, V> {
    fn axes(&self) -> Option<usize> {
        Some(self.kinetic.dim())
    }
}
