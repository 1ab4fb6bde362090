//! A rolling tyre.

use super::LuGre;
use super::lift_off::deflection_ignores_load;
use super::patch::Rolling;
use crate::error::Result;
use crate::law::{Model, StateJacobians, StatefulLaw};
use crate::numerics::check::Rule;
use crate::numerics::coords::Coords;
use crate::numerics::scalar::{Real, clamp, huge, positive_part, product, real};

/// A tyre with a true slip curve and combined slip, which also holds at rest.
///
/// It is [`LuGre`] in a patch that rolls. Bristles enter the patch unloaded, so a small slip gives
/// a small force, where any other law of this crate would give its full level. Nothing is divided
/// by the speed, and nothing is blended: at a rolling speed of zero the tyre is its `LuGre`.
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
/// stiff oscillator, so at a game's step couple them implicitly, as
/// [`Body::step_stateful`](crate::Body::step_stateful) and the `wheel` example do. The Jacobians
/// hold the rolling speed fixed; a dual number gives the derivative by it.
///
/// The tyre inherits LuGre's drift under vibration, and its [response to a changing
/// load](LuGre#a-load-that-changes). It has one stiffness for all axes, and no aligning torque,
/// camber or rolling resistance; for the last, see [`Coulomb::rolling`](crate::Coulomb::rolling).
#[doc(alias("tire", "wheel", "brush"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tyre<T, V = T> {
    bristles: LuGre<T, V>,
    patch_length: T,
}

impl<T: Real, V: Coords<T>> Tyre<T, V> {
    /// A tyre whose tread has these bristles, and touches the road over `patch_length`.
    ///
    /// # Errors
    /// The length is not positive and finite.
    pub fn new(bristles: LuGre<T, V>, patch_length: T) -> Result<Self> {
        Ok(Self { bristles, patch_length: Rule::Positive.check("patch length", patch_length)? })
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

    /// The steady force per unit of a small slip ratio `v/U` or slip angle, `N·σ0·L/2`, without
    /// the viscous term.
    #[doc(alias = "cornering_stiffness")]
    pub fn slip_stiffness(&self, load: T) -> T {
        product(positive_part(load), self.bristles.stiffness() * self.patch_length * real(0.5))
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
            self.tyre.bristles.force_from(deflection[axis], T::zero(), slip[axis], load)
        })
    }

    #[inline(always)]
    fn patch(&self) -> Rolling<T> {
        // With the cap, the relaxation overflows only where slip alone accounts for it.
        Rolling { turnover: clamp(self.speed.abs() / self.tyre.patch_length, T::zero(), huge()) }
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
    }

    fn jacobians(&self, state: &[T], velocity: &[T], load: T, out: StateJacobians<'_, T>) {
        self.tyre.bristles.jacobians_in(self.patch(), state, velocity, load, out);
    }

    fn state_scale(&self) -> V {
        self.tyre.bristles.state_scale()
    }

    fn steady_state(&self, velocity: V) -> V {
        self.tyre.bristles.steady_state_in(self.patch(), velocity)
    }

    #[inline]
    fn switch_modes(&self, state: &mut [T], _: &[T]) -> bool {
        self.tyre.bristles.cap(state)
    }

    deflection_ignores_load!(V);

    #[inline(always)]
    fn step_under(&self, state: &mut V, velocity: V, load: T, dt: T) -> V {
        let bristles = &self.tyre.bristles;
        let stribeck_factor = bristles.stribeck_factor_at(velocity.components());
        bristles.step_in(self.patch(), state, &velocity, load, dt, stribeck_factor)
    }
}
