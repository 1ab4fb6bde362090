//! The LuGre bristle model.

use crate::error::Result;
use crate::law::Model;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, positive_part, real};
use crate::stribeck::Stribeck;

/// Friction as elastic bristles: presliding, frictional lag and a Stribeck curve in one law.
///
/// The state is the bristles' deflection `z`, and `k = k(v)` are the limits of the steady curve:
///
/// ```text
/// żᵢ = vᵢ − σ0·|k∘v|·zᵢ / kᵢ²        f = −N·(σ0·z + σ1·ż) − σ2·v
/// ```
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `curve` | k(v), or g(v) | as [`Stribeck`] | kinetic > 0 wherever breakaway > 0 |
/// | `stiffness` | σ0 | level per distance | > 0 |
/// | `bristle_damping` | σ1 | level per velocity | ≥ 0; 0 by default |
/// | `damping_velocity` | v_d | velocity | > 0; makes the damping `σ1·exp(−(v/v_d)²)` |
/// | `viscous` | σ2 | force per velocity | ≥ 0; 0 by default |
///
/// ```
/// use friction_models::prelude::*;
///
/// let law = LuGre::new(Stribeck::new(1.5_f64, 1.0, 1e-3)?, 1e5)?
///     .with_bristle_damping(316.0)?
///     .with_viscous(0.4)?;
/// let mut bristles = law.rest_state();
/// let mut force = 0.0;
/// for _ in 0..10 {
///     force = law.step(&mut bristles, 0.1, 1e-3); // explicit Euler diverges at this step
/// }
/// assert!((force + 1.04).abs() < 1e-12);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// `step` is exact for a constant velocity, whatever `dt`. The steady force is the curve's,
/// without its transition. The deflection is the same under any positive load, is zero on
/// frictionless axes, and keeps `|σ0·zᵢ|` within the highest level of each axis; in a turn the
/// force can leave the ellipsoid.
///
/// LuGre drifts under a force that vibrates below breakaway;
/// [`ElastoPlastic`](crate::ElastoPlastic) does not. With bristle damping it can give out energy;
/// see [`is_provably_passive`](Self::is_provably_passive).
///
/// The model is due to Canudas de Wit, Olsson, Åström and Lischinsky (1995).
///
/// # A load that changes
///
/// Lift-off, a load of zero or less, clears the deflection. `step_under` does that itself. With
/// your own ODE solver, call [`switch_modes_under`](crate::StatefulLaw::switch_modes_under) after
/// each step.
///
/// The bristles' stiffness is `N·σ0`, so raising the load multiplies a held force and the stored
/// energy, with no motion: −0.3 under a load of 1 becomes −30 under 100. That is the model, and no
/// shorter step cures it. A bouncing sphere can leave with more energy than it brought, as the
/// `bounce` example shows, and load cycles make a held body drift. Where the load changes much,
/// use [`ElasticCoulomb`](crate::friction::ElasticCoulomb).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LuGre<T, V = T> {
    curve: Stribeck<T, V>,
    stiffness: T,
    bristle_damping: T,
    damping_velocity: Option<T>,
    viscous: T,
}

impl<T: Real, V: Coords<T>> LuGre<T, V> {
    /// Bristles of the given stiffness that slide steadily along `curve`.
    ///
    /// # Errors
    /// The stiffness is not positive and finite, an axis has a breakaway level but no kinetic
    /// one, or the largest deflection overflows.
    pub fn new(curve: Stribeck<T, V>, stiffness: T) -> Result<Self> {
        Rule::Positive.check("stiffness", stiffness)?;
        check::require_each(
            "kinetic",
            curve.kinetic().components(),
            "positive where breakaway is",
            |axis, level| level > T::zero() || curve.breakaway().at(axis).is_zero(),
        )?;
        check::no_overflow(
            "deflection, breakaway / stiffness,",
            curve.highest().mapped(|level| level / stiffness * real(2.0)).components(),
        )?;
        Ok(Self {
            curve,
            stiffness,
            bristle_damping: T::zero(),
            damping_velocity: None,
            viscous: T::zero(),
        })
    }

    /// Sets the bristles' damping. `2·√(σ0·m/N)` damps a mass `m` critically under the load `N`.
    ///
    /// # Errors
    /// The damping is negative or not finite.
    pub fn with_bristle_damping(self, damping: T) -> Result<Self> {
        Ok(Self { bristle_damping: Rule::NonNegative.check("bristle damping", damping)?, ..self })
    }

    /// Lets the bristles' damping fade above this speed, which can make the law passive.
    ///
    /// # Errors
    /// The velocity is not positive and finite.
    pub fn with_damping_velocity(self, velocity: T) -> Result<Self> {
        Ok(Self {
            damping_velocity: Some(Rule::Positive.check("damping velocity", velocity)?),
            ..self
        })
    }

    /// Sets the viscous coefficient on all axes. For one per axis, add a
    /// [`Viscous`](crate::Viscous) with `plus`.
    ///
    /// # Errors
    /// The coefficient is negative or not finite.
    pub fn with_viscous(self, viscous: T) -> Result<Self> {
        Ok(Self { viscous: Rule::NonNegative.check("viscous coefficient", viscous)?, ..self })
    }

    /// The steady curve.
    pub fn curve(&self) -> &Stribeck<T, V> {
        &self.curve
    }

    /// The bristles' stiffness.
    #[doc(alias = "sigma0")]
    pub fn stiffness(&self) -> T {
        self.stiffness
    }

    /// The bristles' damping at rest.
    #[doc(alias = "sigma1")]
    pub fn bristle_damping(&self) -> T {
        self.bristle_damping
    }

    /// The speed above which the bristles' damping fades, if it does.
    #[doc(alias = "v_d")]
    pub fn damping_velocity(&self) -> Option<T> {
        self.damping_velocity
    }

    /// The viscous coefficient.
    #[doc(alias = "sigma2")]
    pub fn viscous(&self) -> T {
        self.viscous
    }

    /// Whether, under this constant load, no motion can draw energy from the law.
    ///
    /// `true` proves passivity, but `false` does not disprove it. Without bristle damping the law
    /// is always passive. With it, and equal limits on all axes, either of these suffices:
    ///
    /// - `σ2 ≥ N·σ1·(F_s − F_c) / F_c`;
    /// - a damping that fades, with `σ1·v_d ≤ 4·√(2e)·F_c`.
    ///
    /// On a rising curve, read `F_s` as the higher level and `F_c` as the lower.
    /// Nothing is claimed for damped anisotropic bristles or a varying load.
    ///
    /// ```
    /// use friction_models::prelude::*;
    ///
    /// let classic = LuGre::new(Stribeck::new(1.5, 1.0, 1e-3)?, 1e5)?.with_bristle_damping(316.0)?;
    /// assert!(!classic.is_provably_passive(1.0));
    /// assert!(classic.with_damping_velocity(0.01)?.is_provably_passive(1.0));
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    pub fn is_provably_passive(&self, load: T) -> bool {
        let damping = self.bristle_damping * positive_part(load);
        let (highest, lowest) = (self.curve.highest(), self.curve.lowest());
        let isotropic = (1..lowest.dim())
            .all(|axis| lowest.at(axis) == lowest.at(0) && highest.at(axis) == highest.at(0));
        let viscous_covers = self.viscous * lowest.at(0) >= damping * self.curve.drop_on(0).abs();
        // The dissipation is a quadratic form in z and v, definite while σ1(v)·|v| ≤ 4·k(v).
        let fading_limit = real::<T>(32.0 * core::f64::consts::E).sqrt() * lowest.at(0);
        let fades = self
            .damping_velocity
            .is_some_and(|velocity| self.bristle_damping * velocity <= fading_limit);
        damping.is_zero() || (isotropic && (viscous_covers || fades))
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for LuGre<T, V> {
    fn axes(&self) -> Option<usize> {
        self.curve.axes()
    }
}
