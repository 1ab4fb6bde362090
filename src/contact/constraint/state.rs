//! A constraint's settings, and what it carries from one step to the next.

use crate::error::Result;
use crate::law::dry_step::DampedMass;
use crate::numerics::check::Rule;
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::{Real, nan};

/// The friction of one contact in a solver that sweeps over many, for any
/// [`DryLaw`](crate::law::DryLaw).
///
/// Keep one for each contact, from step to step. Collision detection and the normal impulses stay
/// your engine's.
///
/// 1. Once a step, after gravity and other forces, call [`prepare`](Self::prepare), and apply the
///    impulse that it returns.
/// 2. In each sweep, call [`solve`](Self::solve), and apply the change that it returns.
///
/// ```
/// use friction_models::contact::FrictionConstraint;
/// use friction_models::prelude::*;
///
/// // A unit mass on two contacts of load 5, which together hold a push of up to 5.
/// let (floor, dt) = (StaticKinetic::new(0.5_f64, 0.3)?, 0.01);
/// let mut contacts = [FrictionConstraint::new(0.0)?.with_weakening_distance(5e-3)?; 2];
/// let mut velocity = 0.0;
/// for _ in 0..100 {
///     let before = velocity;
///     velocity += 4.9 * dt;
///     for contact in &mut contacts {
///         velocity += contact.prepare(&floor, before, &1.0, dt)?;
///     }
///     for _ in 0..10 {
///         for contact in &mut contacts {
///             velocity += contact.solve(&floor, velocity, 5.0 * dt);
///         }
///     }
///     assert!(velocity.abs() < 1e-15);
/// }
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Breakaway or kinetic
///
/// During the sweeps a contact is overloaded for a while, until its neighbours take their share. If
/// it dropped to the kinetic level then, it would overload them in turn, and the whole would let go
/// early. So within a step a contact never goes from its breakaway limits back to its kinetic ones.
/// It has the breakaway limits
///
/// - if it ended the last step stuck,
/// - if it was slower than the rest speed before this step, or
/// - once a sweep has stopped it or turned it back.
///
/// A contact that breaks away therefore slides against its breakaway limit for that one step.
///
/// # What the sweeps leave unconverged
///
/// The velocity that the sweeps leave as a residual must not count as sliding, or the contact drops
/// to its kinetic level and the body lets go early. Give every contact of an engine a [weakening
/// distance](Self::with_weakening_distance), and a rest speed of zero.
///
/// A rest speed above the residual works too, but it treats all slow sliding as rest: with 5e-2,
/// a box that is held on a belt at 4 cm/s feels its breakaway level for ever. With neither, only a
/// lone contact holds up to its limit.
///
/// # Numerics and limits
///
/// Each `solve` is exact for its contact and its limits of the moment: for any ellipsoid or box,
/// with drag, and for a singular inverse mass. So once the impulse is inside its limits, no sweep
/// at the same normal impulse adds energy. Nothing allocates at fixed sizes.
///
/// The impulse is kept along the axes of your velocities. If those turn, as a contact's normal
/// does, carry them along with [`ContactPlane::tilted_to`](crate::contact::ContactPlane::tilted_to).
#[derive(Clone, Debug)]
pub struct FrictionConstraint<T: Real, V: Coords<T> = T> {
    rest_speed: T,
    weakening_distance: T,
    /// The distance slid as of the last `prepare`, capped at the weakening distance. It is a vector
    /// along the velocity, in the law's own axes. Independent axes each have their own distance.
    pub(crate) slid: V,
    /// The whole impulse of the step so far. A dynamic one is empty before the first step.
    pub(crate) impulse: V,
    /// The length of that step, or zero before the first.
    pub(crate) dt: T,
    pub(crate) stuck: bool,
    /// For a law with independent axes: one bit for each that the last sweep left still.
    pub(crate) held_axes: u32,
    pub(super) step: Step<T, V>,
}

/// What `prepare` works out for the sweeps.
#[derive(Clone, Debug)]
pub(super) struct Step<T: Real, V: Coords<T>> {
    pub(super) inverse_dt: T,
    /// The reciprocal of an inverse mass that is the same in all directions, and otherwise NaN.
    pub(super) round_mass: T,
    /// The velocity with which the contact slides, in world coordinates: the previous one, less
    /// its part along the axes that have their breakaway limits.
    pub(super) sliding: V,
    /// Whether all axes have their breakaway limits.
    pub(super) at_rest: bool,
    /// The share of the way from breakaway to sliding that each axis's limit has gone.
    pub(super) worn: V,
    /// The inverse mass with drag, in the law's own axes. `None` until the first step.
    pub(super) mass: Option<DampedMass<T, V>>,
}

impl<T: Real, V: Coords<T, Matrix: Copy> + Copy> Copy for FrictionConstraint<T, V> {}
impl<T: Real, V: Coords<T, Matrix: Copy> + Copy> Copy for Step<T, V> {}

/// Two constraints are equal if they carry the same settings and state into their next step.
impl<T: Real, V: Coords<T>> PartialEq for FrictionConstraint<T, V> {
    fn eq(&self, other: &Self) -> bool {
        let numbers = |this: &Self| {
            (this.rest_speed, this.weakening_distance, this.dt, this.stuck, this.held_axes)
        };
        numbers(self) == numbers(other) && self.impulse == other.impulse && self.slid == other.slid
    }
}

impl<T: Real, V: Coords<T>> FrictionConstraint<T, V> {
    /// A new contact, which counts as at rest while it is no faster than `rest_speed`.
    ///
    /// # Errors
    /// The speed is negative or not finite.
    pub fn new(rest_speed: T) -> Result<Self> {
        let zeros = V::filled(0, T::zero());
        Ok(Self {
            rest_speed: Rule::NonNegative.check("rest speed", rest_speed)?,
            weakening_distance: T::zero(),
            slid: zeros.clone(),
            impulse: zeros.clone(),
            dt: T::zero(),
            stuck: false,
            held_axes: 0,
            step: Step {
                inverse_dt: nan(),
                round_mass: nan(),
                worn: zeros.clone(),
                sliding: zeros,
                at_rest: false,
                mass: None,
            },
        })
    }

    /// Lets the limit fall from its breakaway to its sliding level over this much slip, and not at
    /// once. This is the linear slip-weakening law of fault mechanics, with its distance `D_c`.
    ///
    /// ```text
    /// limit = breakaway + (sliding − breakaway)·min(slip / distance, 1)
    /// ```
    ///
    /// The slip is the length of the path since the contact was last at rest, or turned back by
    /// over 90° in one step. Each `prepare` adds the previous velocity times the last `dt`, and the
    /// limit is then fixed for the step. A contact that begins in motion counts one step of that
    /// motion.
    ///
    /// In an engine it makes a brief residual of the sweeps harmless, while steady sliding feels
    /// the kinetic level however slow it is. 5 mm suits bodies of about a metre at 60 Hz. The table
    /// gives the steepest slope that a metre cube on four corners holds, placed or suddenly pushed,
    /// with levels of 0.5 and 0.3. With no distance, it lets go near the kinetic level.
    ///
    /// | Substeps | Sweeps in each | 1 mm | 5 mm | 20 mm |
    /// |--:|--:|--:|--:|--:|
    /// | 1 | 4 | 0.41 | 0.46 | 0.48 |
    /// | 1 | 10 | 0.46 | 0.48 | 0.49 |
    /// | 4 | 1 | 0.43 | 0.46 | 0.48 |
    /// | 4 | 2 | 0.46 | 0.48 | 0.49 |
    /// | 8 | 1 | 0.46 | 0.48 | 0.49 |
    ///
    /// Call `prepare` in every substep. For a fault, take steps in which it slips a small part of
    /// the distance, since the error is of first order.
    ///
    /// # Errors
    /// The distance is negative or not finite. Zero, the default, drops the limit at once.
    #[doc(alias("slip-weakening", "slip_weakening", "D_c", "critical slip distance"))]
    pub fn with_weakening_distance(self, distance: T) -> Result<Self> {
        Ok(Self {
            weakening_distance: Rule::NonNegative.check("weakening distance", distance)?,
            ..self
        })
    }

    /// The slip over which the limit falls from its breakaway to its sliding level.
    pub fn weakening_distance(&self) -> T {
        self.weakening_distance
    }

    /// The speed up to which the contact counts as at rest.
    pub fn rest_speed(&self) -> T {
        self.rest_speed
    }

    /// The whole impulse of this step so far, warm start and viscous part included.
    pub fn impulse(&self) -> V {
        self.impulse.clone()
    }

    /// Whether friction held in the last sweep, so that the contact was left exactly still.
    ///
    /// Under a body that holds, a contact may be at its limit while its neighbours take the rest.
    /// It then reports `false`, although it moves by no more than the sweeps leave unconverged.
    pub fn is_stuck(&self) -> bool {
        self.stuck
    }
}
