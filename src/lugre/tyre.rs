//! A rolling tyre.

use super::LuGre;
use super::elastic_range::ElasticRange;
use super::lift_off::deflection_ignores_load;
use super::patch::Rolling;
use crate::error::Result;
use crate::law::lift_off::is_lifted;
use crate::law::{Model, StateJacobians, StatefulLaw, rate_and_force};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, clamp, huge, positive_part, product, real};

/// A tyre with a true slip curve and combined slip, which also holds at rest.
///
/// It is [`LuGre`] in a patch that rolls. Bristles enter the patch unloaded, so a small slip gives
/// a small force, where any other law of this crate would give its full level. Low speeds need no
/// special case: by default, a tyre at a rolling speed of zero is exactly its `LuGre`.
///
/// With the slip velocity `v`, the rolling speed `U = |ω·R|` and the mean deflection `z`:
///
/// ```text
/// żᵢ = vᵢ − (rᵢ + κᵢ·U/L)·zᵢ        rᵢ = σ0·|k∘v| / kᵢ²        f = −N·(σ0·z + σ1·ż) − σ2·v
/// κ = A / (1 − A/x)                 A = 1 − e⁻ˣ                 x = r·L/U
/// ```
///
/// This `κ` makes the steady force exactly that of a uniformly loaded patch,
/// `−N·σ0·(vᵢ/rᵢ)·(1 − Aᵢ/xᵢ)`.
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `bristles` | k(v), σ0, σ1, σ2 | as [`LuGre`], with coefficients for levels | one axis along the wheel, and one across it if you steer |
/// | `patch_length` | L | distance | > 0 |
/// | `slip_stiffness` | σ0·L/2 | force per unit of slip and of load, on each axis | > 0; from the bristles' σ0 by default |
/// | `elastic_share` | e | share of the kinetic level | 0 to 0.99; 0 by default, and 0.5 to park a car |
///
/// The slip velocity is that of the tread over the road: the hub's velocity, less `ω·R` along the
/// wheel. The force acts on the tyre. Keep one state for each wheel, whatever its speed.
///
/// ```
/// use friction_models::lugre::Tyre;
/// use friction_models::prelude::*;
///
/// let bristles = LuGre::new(Stribeck::new([1.2_f64, 1.1], [0.8, 0.8], 5.0)?, 200.0)?;
/// let tyre = Tyre::new(bristles, 0.2)?;
/// let mut tread = bristles.rest_state();
///
/// // At 20 m/s under 4 kN, the wheel turns 0.01 % too slowly.
/// let (speed, slip) = (20.0, 1e-4);
/// let [braking, _] = tyre.rolling_at(speed).step_under(&mut tread, [slip * speed, 0.0], 4e3, 1.0);
/// assert!((braking + slip * tyre.slip_stiffness(4e3)).abs() < 0.01); // 8 N
///
/// // Locked, it skids at the kinetic level, with little left for steering.
/// let [braking, side] = tyre.rolling_at(0.0).step_under(&mut tread, [speed, 0.2], 4e3, 1.0);
/// assert!((braking + 3200.0).abs() < 1.0 && side.abs() < 33.0);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// `step` is exact for constant slip and rolling speeds, whatever `dt`. A wheel on its tread is a
/// stiff oscillator, so at a game's time step couple them implicitly, as
/// [`Body::step_stateful`](crate::Body::step_stateful) and the `wheel` example do. The Jacobians
/// hold the rolling speed fixed; for the derivative by that speed, pass it as a dual number.
///
/// Without an [elastic share](Self::with_elastic_share) a parked tyre drifts under vibration, as
/// LuGre does. Its force always has LuGre's [response to a changing
/// load](LuGre#a-load-that-changes). It has no aligning torque, camber or rolling resistance; for
/// the last, see [`Coulomb::rolling`](crate::Coulomb::rolling).
#[doc(alias("tire", "wheel", "brush"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tyre<T, V = T> {
    bristles: LuGre<T, V>,
    patch_length: T,
    /// The slip stiffness as it was given, and the σ0 of each axis that follows from it.
    per_axis: Option<(V, V)>,
    elastic_share: T,
}

impl<T: Real, V: Coords<T>> Tyre<T, V> {
    /// A tyre whose tread has these bristles, and touches the road over `patch_length`.
    ///
    /// # Errors
    /// The length is not positive and finite.
    pub fn new(bristles: LuGre<T, V>, patch_length: T) -> Result<Self> {
        let patch_length = Rule::Positive.check("patch length", patch_length)?;
        Ok(Self { bristles, patch_length, per_axis: None, elastic_share: T::zero() })
    }

    /// Gives each axis its own slip stiffness, in place of the one that the bristles' σ0 implies.
    ///
    /// Slip stiffness is the slope of the steady force against the slip ratio, or the slip angle in
    /// radians, at zero slip. Give it per unit of load: divide a data sheet's figure by its load.
    ///
    /// ```
    /// use friction_models::lugre::Tyre;
    /// use friction_models::prelude::*;
    ///
    /// // 80 kN per unit of slip and 50 kN/rad, under 4 kN.
    /// let tread = LuGre::new(Stribeck::new([1.2_f64, 1.1], [0.8, 0.8], 5.0)?, 200.0)?;
    /// let tyre = Tyre::new(tread, 0.2)?.with_slip_stiffness([80e3 / 4e3, 50e3 / 4e3])?;
    /// let [_, side] = tyre.rolling_at(20.0).steady_force([0.0, 20.0 * 1e-4], 4e3);
    /// assert!((side + 5.0).abs() < 0.01); // at a slip angle of 0.1 mrad
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// The length differs from the limits', a stiffness is not positive and finite, or the largest
    /// deflection overflows.
    #[doc(alias("with_cornering_stiffness", "longitudinal stiffness"))]
    pub fn with_slip_stiffness(self, per_load: V) -> Result<Self> {
        let levels = self.bristles.curve().highest();
        check::length("slip stiffness", levels.dim(), per_load.dim())?;
        Rule::Positive.check_each("slip stiffness", per_load.components())?;
        let stiffnesses = per_load.mapped(|stiffness| stiffness / self.patch_length * real(2.0));
        check::no_overflow("slip stiffness / patch length", stiffnesses.components())?;
        let reach = levels.zipped(&stiffnesses, |level, stiffness| level / stiffness * real(2.0));
        check::no_overflow("deflection, breakaway / stiffness,", reach.components())?;
        Ok(Self { per_axis: Some((per_load, stiffnesses)), ..self })
    }

    /// Makes the tread purely elastic while its force is within this share of the kinetic level,
    /// so that a parked car does not walk downhill when it is rocked.
    ///
    /// The share must cover the slope and the rocking together. For example, a share of 0.5 with a
    /// kinetic level of 0.75 holds 0.375 of the load. The steady force is unchanged at every slip
    /// and rolling speed.
    ///
    /// The relaxation by slip, `rᵢ·zᵢ`, is multiplied by a factor that rises smoothly from 0 to 1
    /// as the force goes from `e` to `e·(2 − e)` of the kinetic ellipse. While the tyre rolls with
    /// a steady force inside that ellipse, both bounds shrink in proportion to that force.
    ///
    /// A step that is not wholly beyond those bounds is integrated to 1e-9, and the Jacobians there
    /// are central differences. Such a step takes about a microsecond while parked, and tens of
    /// microseconds where it crosses the bounds. An implicit step such as `Body::step_stateful`
    /// tries many steps, and can then take milliseconds. The integration fails, and the step gives
    /// NaN, only if levels or stiffnesses differ by many orders of magnitude between the axes.
    ///
    /// # Errors
    /// The share is negative or above 0.99. Nearer to 1, the factor would become a jump.
    pub fn with_elastic_share(self, share: T) -> Result<Self> {
        let is_share = share >= T::zero() && share <= real(0.99);
        let elastic_share = check::require(is_share, "elastic share", share, "from 0 to 0.99")?;
        Ok(Self { elastic_share, ..self })
    }

    /// The same tyre with other bristles, which must have the same levels.
    #[cfg(feature = "alloc")]
    pub(crate) fn with_bristles(self, bristles: LuGre<T, V>) -> Self {
        Self { bristles, ..self }
    }

    #[cfg(any(feature = "alloc", feature = "serde"))]
    pub(crate) fn given_slip_stiffness(&self) -> Option<&V> {
        self.per_axis.as_ref().map(|pair| &pair.0)
    }

    /// The share of the kinetic level within which nothing creeps.
    pub fn elastic_share(&self) -> T {
        self.elastic_share
    }

    /// The tread's steady curve, stiffness and damping.
    pub fn bristles(&self) -> &LuGre<T, V> {
        &self.bristles
    }

    /// The length of the contact patch.
    #[doc(alias = "L")]
    pub fn patch_length(&self) -> T {
        self.patch_length
    }

    /// The first of the [`slip_stiffnesses`](Self::slip_stiffnesses): the one along the wheel.
    pub fn slip_stiffness(&self, load: T) -> T {
        self.slip_stiffnesses(load).at(0)
    }

    /// On each axis, the steady force per unit of a small slip ratio `v/U` or slip angle,
    /// `N·σ0·L/2`, without the viscous term.
    #[doc(alias = "cornering_stiffness")]
    pub fn slip_stiffnesses(&self, load: T) -> V {
        let implied = self.bristles.stiffness() * self.patch_length * real(0.5);
        V::from_axes(self.bristles.curve().kinetic().dim(), |axis| {
            let per_load = self.per_axis.as_ref().map_or(implied, |pair| pair.0.at(axis));
            product(positive_part(load), per_load)
        })
    }

    /// The law of the slip velocity while the tread rolls at `speed`, which is spin times radius.
    /// Its sign does not matter, and NaN gives NaN forces. Call this at every step.
    #[inline(always)]
    pub fn rolling_at(&self, speed: T) -> RollingTyre<T, V> {
        RollingTyre { tyre: self.clone(), speed }
    }
}

/// A [`Tyre`] at one rolling speed: a [`StatefulLaw`] of the slip velocity. Built by
/// [`Tyre::rolling_at`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RollingTyre<T, V = T> {
    tyre: Tyre<T, V>,
    speed: T,
}

impl<T: Real, V: Coords<T>> RollingTyre<T, V> {
    /// The tyre.
    pub fn tyre(&self) -> &Tyre<T, V> {
        &self.tyre
    }

    /// The rolling speed, as it was given.
    #[doc(alias = "U")]
    pub fn speed(&self) -> T {
        self.speed
    }

    /// The force after a long time at this slip velocity: a point of the slip curve.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    pub fn steady_force(&self, slip_velocity: V, load: T) -> V {
        let state = self.steady_state(slip_velocity.clone());
        let (deflection, slip) = (state.components(), slip_velocity.components());
        V::from_axes(slip.len(), |axis| {
            let elastic = self.tyre.bristles.stiffness_in(self.patch(), axis) * deflection[axis];
            self.tyre.bristles.force_from(elastic, T::zero(), slip[axis], load)
        })
    }

    #[inline(always)]
    fn patch(&self) -> Rolling<'_, T> {
        Rolling {
            // Cap the turnover, so that only slip, and never rolling, can overflow the relaxation.
            turnover: clamp(self.speed.abs() / self.tyre.patch_length, T::zero(), huge()),
            stiffnesses: self.tyre.per_axis.as_ref().map(|pair| pair.1.components()),
        }
    }

    #[inline(always)]
    fn has_elastic_range(&self, load: T) -> bool {
        !self.tyre.elastic_share.is_zero() && !is_lifted(load)
    }

    fn elastic_range(&self, velocity: &[T]) -> ElasticRange<'_, T, V> {
        ElasticRange::new(&self.tyre.bristles, self.patch(), self.tyre.elastic_share, velocity)
    }

    #[inline(always)]
    fn plain_step(&self, state: &mut V, velocity: &V, load: T, dt: T) -> V {
        let bristles = &self.tyre.bristles;
        let stribeck_factor = bristles.stribeck_factor_at(velocity.components());
        bristles.step_in(self.patch(), state, velocity, load, dt, stribeck_factor)
    }

    #[inline(never)]
    fn step_with_elastic_range(&self, state: &mut V, velocity: &V, load: T, dt: T) -> V {
        if dt > T::zero() {
            self.tyre.bristles.cap_in(self.patch(), state.components_mut());
        }
        let start = state.clone();
        let force = self.plain_step(state, velocity, load, dt);
        let range = self.elastic_range(velocity.components());
        if range.plays_no_part([&start, state], dt) {
            return force;
        }
        *state = range.advanced(start, dt);
        rate_and_force(self, state, velocity, load).1
    }
}

impl<T: Real, V: Coords<T>> Model<T, V> for RollingTyre<T, V> {
    fn axes(&self) -> Option<usize> {
        self.tyre.bristles.axes()
    }
}

impl<T: Real, V: Coords<T>> StatefulLaw<T, V> for RollingTyre<T, V> {
    type State = V;

    fn rest_state(&self) -> V {
        self.tyre.bristles.rest_state()
    }

    #[inline]
    fn rates(&self, state: &[T], velocity: &[T], load: T, rate: &mut [T], force: &mut [T]) {
        self.tyre.bristles.rates_in(self.patch(), state, velocity, load, rate, force);
        if self.has_elastic_range(load) {
            self.elastic_range(velocity).correct(state, load, rate, force);
        }
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, mut out: StateJacobians<'_, T>) {
        check::assert_length("state", self.rest_state().dim(), state.len());
        check::assert_length("velocity", state.len(), velocity.len());
        if self.has_elastic_range(load) && self.elastic_range(velocity).reaches(state) {
            let rates = |state: &V, velocity: &V| rate_and_force(self, state, velocity, load);
            let [state, velocity] = [state, velocity].map(V::copied_from);
            return out.take_differences(&rates, &state, &self.state_scale(), &velocity);
        }
        self.tyre.bristles.jacobians_in(self.patch(), state, velocity, load, out);
    }

    fn state_scale(&self) -> V {
        self.tyre.bristles.state_scale_in(self.patch())
    }

    fn steady_state(&self, velocity: V) -> V {
        self.tyre.bristles.steady_state_in(self.patch(), velocity)
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], _: &[T]) -> bool {
        self.tyre.bristles.cap_in(self.patch(), state)
    }

    deflection_ignores_load!(V);

    #[inline(always)]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        if self.has_elastic_range(load) {
            return self.step_with_elastic_range(state, &velocity, load, dt);
        }
        self.plain_step(state, &velocity, load, dt)
    }
}
