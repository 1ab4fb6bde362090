//! One contact between two grains.

use super::state::{GrainState, unit_normal};
use crate::contact::tangent::{carried, twisted};
use crate::error::Result;
use crate::friction::ElasticCoulomb;
use crate::law::StatefulLaw;
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::VectorOps;
use crate::numerics::scalar::{Real, huge, is_float, is_unit_square, nan};

/// The tangential force between two grains in space, for a discrete-element code.
///
/// It is the spring, damper and slider of [`ElasticCoulomb`], in world coordinates. Before each
/// step the spring turns with the pair: by the smallest rotation that follows the normal, and then
/// about the normal by the twist. So a stuck pair that tumbles as one body keeps its force.
///
/// Fill one in for each touching pair in each step, and keep a [`GrainState`] for as long as they
/// touch. With `velocity` as the first grain's minus the second's, the force acts on the first
/// grain, and its opposite on the second.
///
/// ```
/// use friction_models::contact::{GrainContact, GrainState};
///
/// let (mut history, dt) = (GrainState::default(), 1e-3);
/// let contact = GrainContact {
///     normal: [0.0, 0.0, 1.0_f64],
///     velocity: [0.1, 0.0, -0.3],
///     twist: 0.0,
///     load: 2.0,
///     kinetic: 0.5,
///     stiffness: 1e3,
///     damping: 0.0,
/// };
/// let [x, _, z] = contact.step(&mut history, dt);
/// assert!((x + 0.1).abs() < 1e-15 && z == 0.0);
///
/// // The pair spins by a quarter turn about its normal, and the force that it holds turns with it.
/// let twist = std::f64::consts::FRAC_PI_2;
/// let spinning = GrainContact { velocity: [0.0; 3], twist, ..contact };
/// let forces: Vec<_> = (0..1000).map(|_| spinning.step(&mut history, dt)).collect();
/// assert!(forces[999][0].abs() < 1e-7 && (forces[999][1] + 0.1).abs() < 1e-7);
/// ```
///
/// For spheres at `x₁` and `x₂`, with spins `ω`, let each `R` be the sphere's radius less half the
/// overlap. The two must add up to the distance between the centres, or a rigid rotation of the
/// pair would count as slip.
///
/// ```text
/// normal = (x₁ − x₂)/|x₁ − x₂|      velocity = v₁ − v₂ − (R₁·ω₁ + R₂·ω₂) × normal
/// twist = (ω₁ + ω₂)·normal / 2      torque on either sphere = −R·normal × force
/// ```
///
/// The `heap` example is a complete simulation, with a second contact for rolling resistance.
///
/// # Mindlin's contact
///
/// Between elastic spheres the stiffness is `8·G*·a`, where `a = √(R*·overlap)` is the radius of
/// the contact. Pass the current stiffness in each step; changing it does not change a held force.
/// While the stiffness does not fall, no history of motion and load draws energy from the contact.
/// Where it does fall, [`GrainState::softened`] keeps that true.
///
/// # Numerics and limits
///
/// The step is `ElasticCoulomb`'s, so grains of reduced mass `m` need a `dt` below `2·√(m/K)` and
/// `2·m/c`. For solid spheres, whose spin yields too, `m` is 2/7 of the pair's reduced mass.
///
/// For a twist of `θ = twist·dt`, the spring turns by about `θ − θ³/12`. The normal may turn by up
/// to 90° in a step. More is refused, since it means that the grains have
/// [swapped](GrainState::swapped) their order. With a `dt` of zero, a step returns the force and
/// leaves the state unchanged.
#[doc(alias("DEM", "granular", "Cundall", "Mindlin", "tangential history"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GrainContact<T> {
    /// The contact's normal, pointing either way, but the same way in every step. Any length will
    /// do, and a unit vector is fastest.
    pub normal: [T; 3],
    /// The velocity of this grain's surface at the contact, less that of the other's. Any part
    /// along the normal is ignored.
    pub velocity: [T; 3],
    /// The mean of the two grains' spins about `normal`, in radians per unit of time.
    pub twist: T,
    /// The normal force. At or below zero the grains are apart, which clears the state.
    pub load: T,
    /// The coefficient of friction μ, at least 0.
    pub kinetic: T,
    /// The tangential stiffness K, in force per distance, at least 0.
    pub stiffness: T,
    /// The tangential damping c, in force per velocity, at least 0. The `gamma_t` of LAMMPS's
    /// Hookean contact is per unit of time, so multiply it by the pair's reduced mass.
    pub damping: T,
}

impl<T: Real> GrainContact<T> {
    /// Advances the state by `dt`, and returns the force at the end.
    ///
    /// Whatever [`try_step`](Self::try_step) refuses gives NaN, and leaves the state as it was.
    #[inline(always)]
    pub fn step(&self, state: &mut GrainState<T>, dt: T) -> [T; 3] {
        self.try_step(state, dt).unwrap_or([nan(); 3])
    }

    /// [`step`](Self::step), with the cause of a refusal.
    ///
    /// # Errors
    /// A number is not finite, the normal is zero or has turned by over 90°, the coefficient,
    /// stiffness, damping or `dt` is negative, or the force overflows. The state is then unchanged.
    #[inline(always)]
    pub fn try_step(&self, state: &mut GrainState<T>, dt: T) -> Result<[T; 3]> {
        let force;
        (force, *state) = match self.step_quickly(state, dt) {
            Some(outcome) => outcome,
            None => Self::step_generally(Self { ..*self }, *state, dt)?,
        };
        Ok(force)
    }

    /// The fast step, for grains that touch, a unit normal and numbers far from overflow. Anything
    /// else gives `None`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step_quickly(&self, state: &GrainState<T>, dt: T) -> Option<([T; 3], GrainState<T>)> {
        let Self { normal, load, kinetic, stiffness, damping, .. } = *self;
        // Testing sign bits is cheaper than a full check. A NaN or an infinity that passes here
        // makes the trial force non-finite, and `step_in_ball` then returns `None`.
        let has_sign =
            kinetic.is_sign_negative() | stiffness.is_sign_negative() | damping.is_sign_negative();
        let is_usual = is_float::<T>()
            && !has_sign
            && dt > T::zero()
            && is_unit_square(normal.inner(&normal))
            && state.normal.inner(&normal) >= T::zero()
            && kinetic * load < huge();
        if !is_usual {
            return None;
        }
        let (mut spring, slip) = self.spring_and_slip(state, dt);
        let force = self.law().step_in_ball(kinetic * load, &mut spring, &slip, dt)?;
        Some((force, GrainState { spring, normal }))
    }

    #[inline(never)]
    fn step_generally(self, state: GrainState<T>, dt: T) -> Result<([T; 3], GrainState<T>)> {
        let contact = Self { normal: unit_normal(&self.normal)?, ..self };
        Rule::Finite.check_each("velocity", &self.velocity)?;
        Rule::Finite.check("twist", self.twist)?;
        Rule::Finite.check("load", self.load)?;
        Rule::NonNegative.check("kinetic", self.kinetic)?;
        Rule::NonNegative.check("stiffness", self.stiffness)?;
        Rule::NonNegative.check("damping", self.damping)?;
        Rule::NonNegative.check("dt", dt)?;
        let (force, after) = if self.load > T::zero() {
            let cosine = state.normal.inner(&contact.normal);
            let name = "the cosine between the last step's normal and this one";
            let rule = "at least 0; if the grains have changed their order, use `swapped`";
            check::require(cosine >= T::zero(), name, cosine, rule)?;
            let (mut spring, slip) = contact.spring_and_slip(&state, dt);
            let force = self.law().step_under(&mut spring, slip, self.load, dt);
            check::no_overflow("force", [force, spring].as_flattened())?;
            (force, GrainState { spring, normal: contact.normal })
        } else {
            ([T::zero(); 3], GrainState::default())
        };
        Ok((force, if dt.is_zero() { state } else { after }))
    }

    /// The spring once it has turned with the pair, and the tangential part of the velocity.
    #[inline(always)]
    fn spring_and_slip(&self, state: &GrainState<T>, dt: T) -> ([T; 3], [T; 3]) {
        let Self { normal, velocity, twist, .. } = self;
        let spring = twisted(&carried(&state.spring, &state.normal, normal), normal, *twist * dt);
        (spring, velocity.add_scaled(-velocity.inner(normal), normal))
    }

    /// The law on three world axes. Equal limits only scale the trial force, so it stays in the
    /// tangent plane.
    #[inline(always)]
    fn law(&self) -> ElasticCoulomb<T, [T; 3]> {
        ElasticCoulomb::unchecked([self.kinetic; 3], self.stiffness, self.damping)
    }
}
