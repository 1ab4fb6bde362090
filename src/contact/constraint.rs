//! One contact of an engine's iterative solver.

use super::held::axis_bit;
use super::weakening::{Weakened, weakened};
use crate::error::Result;
use crate::law::dry_step::{CurveStep, DampedMass, joints, sliding};
use crate::law::grip::{Grip, ball_holds, check_law, unit};
use crate::law::{DryLaw, DynDry, Impulse};
use crate::numerics::check::{self, Rule, assert_length};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::ellipsoid::{with_friction, without_friction};
use crate::numerics::impulse::{InverseMass, round_mobility};
use crate::numerics::scalar::{Real, huge, nan, sign, tiny};

/// The friction of one contact in a solver that sweeps over many, for any [`DryLaw`].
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
/// does, carry them along with [`ContactPlane::tilted_to`](super::ContactPlane::tilted_to).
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
    step: Step<T, V>,
}

/// What `prepare` works out for the sweeps.
#[derive(Clone, Debug)]
struct Step<T: Real, V: Coords<T>> {
    inverse_dt: T,
    /// The reciprocal of an inverse mass that is the same in all directions, and otherwise NaN.
    round_mass: T,
    /// The velocity with which the contact slides, in world coordinates: the previous one, less
    /// its part along the axes that have their breakaway limits.
    sliding: V,
    /// Whether all axes have their breakaway limits.
    at_rest: bool,
    /// The share of the way from breakaway to sliding that each axis's limit has gone.
    worn: V,
    /// The inverse mass with drag, in the law's own axes. `None` until the first step.
    mass: Option<DampedMass<T, V>>,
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

    /// Begins a step, and returns the last step's impulse for you to apply as a warm start. That
    /// impulse is scaled to the new `dt`, so that it stands for the same force.
    ///
    /// `previous_velocity` is the relative tangential velocity with which the last step ended.
    /// `inverse_mass` maps a tangential impulse to the change in that velocity; for two bodies it
    /// is the sum of theirs.
    ///
    /// # Errors
    /// A length is wrong, a number is not finite, `dt` is not positive, the inverse mass is not
    /// symmetric and positive semi-definite, or the law's limits are not valid or sum dry laws of
    /// different shapes. The constraint is then unchanged.
    pub fn prepare(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        previous_velocity: V,
        inverse_mass: &V::Matrix,
        dt: T,
    ) -> Result<V> {
        self.prepare_for(&law, &previous_velocity, inverse_mass, dt)
    }

    fn prepare_for(
        &mut self,
        law: &DynDry<'_, T, V>,
        previous: &V,
        inverse_mass: &V::Matrix,
        dt: T,
    ) -> Result<V> {
        let axes = previous.dim();
        check_law(law, axes)?;
        let is_first = self.dt.is_zero();
        check::vector(
            "previous velocity",
            if is_first { axes } else { self.impulse.dim() },
            previous.components(),
        )?;
        Rule::Positive.check("dt", dt)?;
        let world = InverseMass::<T, V>::checked(axes, inverse_mass)?;
        // A sweep that was given NaN must not spoil every later step.
        let warm = if is_first || !self.impulse.all_finite() {
            previous.zeros_like()
        } else {
            self.impulse.scaled(dt / self.dt)
        };
        check::no_overflow("warm start", warm.components())?;

        let law = Grip::new(law, T::one(), dt);
        let local = law.to_local(previous);
        let mut mass = DampedMass::new(InverseMass::new(law.matrix_to_local(world.matrix)), dt);
        mass.set_damping(law.damping(&local))?;
        let mask = law.friction_axes(&local, &local)?;
        let (sliding, at_rest) = if law.is_box(axes) {
            let is_resting = |axis| {
                self.held_axes & axis_bit(axis) != 0 || local.at(axis).abs() <= self.rest_speed
            };
            (
                V::from_axes(
                    axes,
                    |axis| if is_resting(axis) { T::zero() } else { local.at(axis) },
                ),
                false,
            )
        } else if self.stuck || mask.zipped(&local, with_friction).length() <= self.rest_speed {
            (mask.zipped(&local, without_friction), true)
        } else {
            (local, false)
        };
        let slip = match law.is_box(axes) {
            true => sliding.clone(),
            false => mask.zipped(&sliding, with_friction),
        };
        self.step = Step {
            worn: self.slide_on(&slip, law.is_box(axes), dt),
            inverse_dt: T::one() / dt,
            round_mass: round_mobility(inverse_mass).map_or(nan(), |mobility| T::one() / mobility),
            sliding: law.to_world(&sliding),
            at_rest,
            mass: Some(mass),
        };
        (self.impulse, self.dt) = (warm.clone(), dt);
        Ok(warm)
    }

    /// Adds the last step's slip at this velocity, and tells how far each axis has weakened.
    fn slide_on(&mut self, velocity: &V, is_box: bool, dt: T) -> V {
        let (distance, is_first) = (self.weakening_distance, self.dt.is_zero());
        if is_first {
            self.slid = velocity.zeros_like();
        }
        if distance.is_zero() {
            return V::filled(velocity.dim(), T::one());
        }
        let dt = if is_first { dt } else { self.dt };
        // A contact that turns back has been at rest, whether or not a step ended there.
        let path = |before: T, speed: T, goes_on: bool| {
            (if goes_on { before } else { T::zero() } + speed * dt).min(distance)
        };
        if is_box {
            self.slid = self.slid.zipped(velocity, |slid, velocity| {
                sign(velocity) * path(slid.abs(), velocity.abs(), slid * velocity > T::zero())
            });
            return self.slid.mapped(|slid| slid.abs() / distance);
        }
        let goes_on = self.slid.inner(velocity) > T::zero();
        let path = path(self.slid.length(), velocity.length(), goes_on);
        self.slid = velocity.heading().scaled(path);
        V::filled(velocity.dim(), path / distance)
    }

    /// One sweep: from the relative tangential velocity as it is now, the change of impulse for you
    /// to apply.
    ///
    /// `normal_impulse` is the contact's whole normal impulse in this step so far. At or below zero
    /// there is no dry friction. The law must be the one given to [`prepare`](Self::prepare).
    ///
    /// A number that is not finite gives NaN, and so does a call before the first `prepare`.
    ///
    /// # Panics
    /// A dynamic vector has the wrong length.
    #[inline(always)]
    pub fn solve(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        velocity: V,
        normal_impulse: T,
    ) -> V {
        match self.solve_round(law, &velocity, normal_impulse) {
            Some(change) => change,
            None => self.solve_or_spoil(&law, velocity.copied(), normal_impulse).copied(),
        }
    }

    /// The quick sweep, which clamps the impulse to a ball. It needs a law and a mass that are the
    /// same in all directions, and numbers far from overflow and underflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn solve_round(
        &mut self,
        law: &(impl DryLaw<T, V> + ?Sized),
        velocity: &V,
        normal_impulse: T,
    ) -> Option<V> {
        let Step { inverse_dt, round_mass, sliding, at_rest, worn, .. } = &self.step;
        let axes = velocity.dim();
        if axes != self.impulse.dim() {
            return None;
        }
        let law = Grip::quick(law, axes, normal_impulse * *inverse_dt)?;
        let holding = self.impulse.add_scaled(-*round_mass, velocity);
        let ((pull, size), (before, speed)) = (unit(&holding), unit(sliding));
        let heading = if axes == 1 || *at_rest { pull.scaled(-T::one()) } else { before };
        let kinetic = law.round_sliding(&heading, speed)?;
        let level = if *at_rest {
            law.round_breakaway(&holding.scaled(-T::one()))?.max(kinetic)
        } else if worn.at(0) < T::one() {
            weakened(law.round_breakaway(&heading)?, kinetic, worn.at(0))
        } else {
            kinetic
        };
        let limit = level * self.dt;
        let fits = ball_holds(limit, &holding);
        // A sliding contact that stops or turns back changes its limits, which is the rare case.
        let keeps_limits = *at_rest || (!fits && sliding.inner(&holding) < T::zero());
        let grips = limit > tiny::<T>().sqrt();
        let is_valid =
            (grips || limit.is_zero()) && size + limit + normal_impulse.abs() < huge::<T>().sqrt();
        let is_explicit =
            || law.keeps(&heading, &V::filled(axes, level), speed, (size - limit) / *round_mass);
        if !(is_valid && keeps_limits && (fits || is_explicit())) {
            return None;
        }
        let (total, stuck) =
            if fits { (holding, grips) } else { (holding.scaled(limit / size), false) };
        let change = total.minus(&self.impulse);
        (self.impulse, self.stuck) = (total, stuck);
        Some(change)
    }

    #[inline(never)]
    fn solve_or_spoil(&mut self, law: &DynDry<'_, T, V>, velocity: V, normal_impulse: T) -> V {
        if self.step.mass.is_none() {
            return velocity.scaled(nan());
        }
        assert_length("velocity", self.impulse.dim(), velocity.dim());
        let is_valid =
            velocity.all_finite() && normal_impulse.is_finite() && self.impulse.all_finite();
        let hit = is_valid.then(|| self.solve_generally(law, &velocity, normal_impulse)).flatten();
        let (total, stuck) =
            hit.map_or_else(|| (velocity.scaled(nan()), false), |hit| (hit.impulse, hit.stuck));
        let change = total.minus(&self.impulse);
        (self.impulse, self.stuck) = (total, stuck);
        change
    }

    fn solve_generally(
        &mut self,
        law: &DynDry<'_, T, V>,
        velocity: &V,
        normal_impulse: T,
    ) -> Option<Impulse<V>> {
        let Step { inverse_dt, sliding, at_rest, worn, mass, .. } = &mut self.step;
        let is_weakening = worn.components().iter().any(|&share| share < T::one());
        let weakening = Weakened { law, worn };
        let law: &DynDry<'_, T, V> = if is_weakening { &weakening } else { law };
        let (law, mass) = (Grip::new(law, normal_impulse * *inverse_dt, self.dt), mass.as_mut()?);
        let (velocity, mut before) = (law.to_local(velocity), law.to_local(sliding));
        let free = velocity.minus(&law.to_local(&self.impulse).transformed(mass.undamped()));
        let dry = if law.is_box(free.dim()) {
            let hit = joints::with_own_damping(&law, mass, &free, |mass| {
                sweep_in_box(&law, mass, &mut before, &free)
            })
            .ok()?;
            let still = (0..free.dim()).filter(|&axis| hit.velocity.at(axis).is_zero());
            self.held_axes = still.fold(0, |bits, axis| bits | axis_bit(axis));
            hit
        } else {
            mass.set_damping(law.damping(&free)).ok()?;
            sweep_in_ellipsoid(&law, mass, &mut before, at_rest, &free).ok()?
        };
        *sliding = law.to_world(&before);
        let hit = mass.with_drag(dry, &free).checked().ok()?;
        Some(Impulse { impulse: law.to_world(&hit.impulse), ..hit })
    }
}

/// One sweep within an ellipsoid. If it stops the contact or turns it back, it sets `at_rest` and
/// zeroes `sliding` on the axes with friction.
fn sweep_in_ellipsoid<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    sliding: &mut V,
    at_rest: &mut bool,
    free: &V,
) -> Result<Impulse<V>> {
    let (mask, free) = (law.friction_axes(free, sliding)?, mass.relax(free));
    if !*at_rest {
        let hit = sliding::slide(law, mass, [sliding, &free], [&mask, &free.zeros_like()])?;
        let slip = mask.zipped(sliding, with_friction);
        if slip.heading().inner(&hit.velocity) > T::zero() {
            return Ok(Impulse { stuck: false, ..hit });
        }
        (*sliding, *at_rest) = (sliding.minus(&slip), true);
    }
    sliding::slide(law, mass, [sliding, &free], [&mask, &law.breakaway(&free)?])
}

/// One sweep within a box. It zeroes `sliding` on each axis that it stops or turns back.
fn sweep_in_box<T: Real, V: Coords<T>>(
    law: &Grip<'_, T, V>,
    mass: &DampedMass<T, V>,
    sliding: &mut V,
    free: &V,
) -> Result<Impulse<V>> {
    let (breakaway, kinetic) = &law.bounds_and_sliding(free.dim())?;
    loop {
        let explicit = &breakaway.while_moving(law, sliding)?;
        let step = CurveStep {
            law,
            explicit,
            kinetic,
            previous: sliding,
            guess: sliding,
            keeps_breakaway: false,
        };
        let hit = step.solve(mass, free)?;
        let still_sliding = sliding.zipped(&hit.velocity, |before, now| {
            if sign(before) == sign(now) { before } else { T::zero() }
        });
        if still_sliding == *sliding {
            return Ok(hit);
        }
        *sliding = still_sliding;
    }
}
