//! The mechanism and its settings.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use super::contact::Function;
use super::model::{Functions, Model};
use super::simulate::{Limits, simulate};
use super::{Contact, MechanismRun, Moment, Now};
use crate::error::{Error, Result};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, Square, VectorOps};
use crate::numerics::scalar::{Real, may_be_dual};
use crate::stick_slip::settings::check_tolerance;
use crate::stick_slip::storage::{combined_size, with_storage};

type Rates<'a, T, V> = Arc<dyn Fn(&Now<'_, T, V>, &mut [T]) + Send + Sync + 'a>;

/// Masses, your own forces and states, and any number of frictional contacts.
///
/// ```text
/// M·q̈ = force(t, q, q̇, s) + Σ rowᵢᵀ·frictionᵢ        ṡ = rates(t, q, q̇, s)
/// ```
///
/// The mass matrix `M` and the [rows](Contact) are constant. Dry contacts truly stick, and every
/// [event](super::ContactEvent) is located.
///
/// ```
/// use friction_models::prelude::*;
/// use friction_models::stick_slip::{Contact, Mechanism};
///
/// // A shaken crate on a spring, with a box that lies loose on top of it.
/// let (floor, lid) = (StaticKinetic::new(0.3, 0.2)?, StaticKinetic::new(0.5, 0.4)?);
/// let stack = Mechanism::new([[2.0_f64, 0.0], [0.0, 1.0]], [0.0, 0.0])?
///     .with_force(|now| [14.0 * (2.0 * now.time).sin() - 10.0 * now.position[0], 0.0])
///     .with_contact(Contact::dry(floor, [[1.0, 0.0]])?.with_load(29.43)?)?
///     .with_contact(Contact::dry(lid, [[-1.0, 1.0]])?.with_load(9.81)?)?;
/// let end = stack.simulate(10.0)?.at(10.0)?;
/// assert!((end.position[0] + 0.5742926).abs() < 1e-6);
/// assert!((end.position[1] - end.position[0] + 1.0296081).abs() < 1e-6);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Which contacts stick
///
/// Every stuck contact must be within its breakaway limit, and every contact that starts to slide
/// must accelerate against its sliding friction. If several choices satisfy that, the one with the
/// most contacts stuck is taken. A tie goes to the one that keeps the most of those that were stuck
/// before. All choices are compared if up to eight coupled contacts are at rest. With more, the
/// overloaded ones are released one by one.
///
/// Redundant contacts, such as two brakes on one shaft, hold while any sharing of the force is
/// within all limits. The forces that you read are then in proportion to the limits, as far as
/// those allow.
///
/// # Your functions
///
/// Your functions are also called at trial points, in any order, so they must not keep state of
/// their own. Give the times at which they jump or have a kink to
/// [`with_breakpoints`](Self::with_breakpoints). Without breakpoints, a pulse shorter than a third
/// of the [longest step](Self::with_longest_step) can be missed.
///
/// A kink that depends on the motion, such as a saturation or an end stop made of a spring, only
/// costs some short steps. A *jump* that depends on the motion is not located, so give it a steep
/// ramp. If the motion comes to lie on the jump, as with `signum` of a velocity or an integrator
/// that stops at a limit, the steps stall and the run ends with an error. If it only passes
/// through, the motion is right but a dual number's derivative misses the jump. The same goes for a
/// jump in time that has no breakpoint.
///
/// # Numerics and limits
///
/// Dry contacts on a line are integrated by the explicit method of Dormand and Prince, until the
/// system proves stiff. All else takes the stiff method Rodas5P. Each step's error is relative to
/// the largest size that the quantity has had in the run. A run keeps five numbers a step for each
/// unknown.
///
/// A mechanism may have 2,000 unknowns (two for each coordinate, and one for each state, those of
/// the laws included) and 1,000 rows. The algebra is dense, so a stiff one is slow long before
/// that. For a long row of like blocks use [`Chain`](crate::stick_slip::Chain).
///
/// Dual numbers carry derivatives through a whole run, events included. Those hold as long as a
/// small change of the parameter leaves the sequence of events as it is.
#[derive(Clone)]
pub struct Mechanism<'a, T, V = T> {
    model: Model<'a, T>,
    position: V,
    velocity: V,
    states: Vec<T>,
    functions: Given<'a, T, V>,
    limits: Limits<T>,
}

/// The user's functions.
#[derive(Clone)]
struct Given<'a, T, V> {
    coordinates: usize,
    force: Option<Function<'a, T, V, V>>,
    rates: Option<Rates<'a, T, V>>,
    /// The load functions, each with the index of its contact.
    loads: Vec<(usize, Function<'a, T, V, T>)>,
}

impl<'a, T: Real, V: Coords<T>> Mechanism<'a, T, V> {
    /// Free masses at position zero, with this initial velocity.
    ///
    /// # Errors
    /// The velocity is empty or not finite, the matrix has another size or is not symmetric and
    /// positive definite, or there are over 1,000 coordinates.
    pub fn new(mass: V::Matrix, velocity: V) -> Result<Self> {
        Rule::Finite.check_each("initial velocity", velocity.components())?;
        let coordinates = velocity.dim();
        check::square("mass matrix", coordinates, &mass)?;
        Ok(Self {
            model: Model::new(coordinates, mass.entries())?,
            position: velocity.zeros_like(),
            velocity,
            states: Vec::new(),
            functions: Given { coordinates, force: None, rates: None, loads: Vec::new() },
            limits: Limits::default(),
        })
    }

    /// Sets where the coordinates start.
    ///
    /// # Errors
    /// The position has the wrong length or is not finite.
    pub fn with_initial_position(self, position: V) -> Result<Self> {
        check::vector("initial position", self.velocity.dim(), position.components())?;
        Ok(Self { position, ..self })
    }

    /// Sets all forces but friction: springs, dampers, gravity, motors.
    #[must_use]
    pub fn with_force(mut self, force: impl Fn(&Now<'_, T, V>) -> V + Send + Sync + 'a) -> Self {
        self.functions.force = Some(Arc::new(force));
        self
    }

    /// Sets states of your own, such as a controller's. `rates` writes their rates into a slice of
    /// zeros.
    ///
    /// # Errors
    /// There are no initial values, one is not finite, or the mechanism would have too many
    /// unknowns.
    pub fn with_states(
        mut self,
        initial: impl IntoIterator<Item = T>,
        rates: impl Fn(&Now<'_, T, V>, &mut [T]) + Send + Sync + 'a,
    ) -> Result<Self> {
        self.states = initial.into_iter().collect();
        Rule::Finite.check_each("initial states", &self.states)?;
        self.model.set_own_states(self.states.len())?;
        self.functions.rates = Some(Arc::new(rates));
        Ok(self)
    }

    /// Adds a contact. Contacts are numbered from zero, in the order in which they are added.
    ///
    /// # Errors
    /// A row has the wrong length, the law's limits are not valid, or the mechanism would be too
    /// large. A dry law in a plane must have a kinetic limit on each axis that has a breakaway one,
    /// and an [`ElasticCoulomb`](crate::friction::ElasticCoulomb) under a changing load needs some
    /// damping.
    pub fn with_contact(mut self, contact: Contact<'a, T, V>) -> Result<Self> {
        let Contact { friction, rows, surface_velocity, load, load_fn } = contact;
        let (index, rows) =
            (self.model.contacts.len(), rows.iter().map(V::components).collect::<Vec<_>>());
        self.model
            .add(friction, &rows, &surface_velocity, load_fn.is_none().then_some(load))
            .map_err(|cause| cause.in_mechanism(None::<T>, Some(index)))?;
        self.functions.loads.extend(load_fn.map(|load| (index, load)));
        Ok(self)
    }

    /// Adds times, in any order, at which your functions jump or have a kink. No step crosses one,
    /// and your functions are never called at exactly that time, so `<` and `<=` work alike in
    /// them.
    ///
    /// # Errors
    /// A time is not finite.
    pub fn with_breakpoints(mut self, times: impl IntoIterator<Item = T>) -> Result<Self> {
        self.model.add_breakpoints(times.into_iter().collect())?;
        Ok(self)
    }

    /// Sets the longest step: by default 1/256 of the run. Make it about as long as the shortest
    /// pulse in your functions that has no breakpoints.
    ///
    /// # Errors
    /// The step is not positive and finite.
    pub fn with_longest_step(mut self, step: T) -> Result<Self> {
        self.limits.longest_step = Some(Rule::Positive.check("longest step", step)?);
        Ok(self)
    }

    /// Sets the integrator's relative tolerance per step: by default 1e-9, or 6e-5 in `f32`.
    ///
    /// # Errors
    /// The tolerance is below 8 machine epsilons or above 0.01.
    pub fn with_tolerance(mut self, tolerance: T) -> Result<Self> {
        self.model.tolerance = check_tolerance(tolerance)?;
        Ok(self)
    }

    /// Sets the most events that a run may have: by default 200,000.
    #[must_use]
    pub fn with_event_limit(mut self, limit: usize) -> Self {
        self.limits.events = Some(limit);
        self
    }

    /// Sets the most steps that a run may take: by default 1,000,000, or with over 25 unknowns as
    /// many as fill 1 GB.
    #[must_use]
    pub fn with_step_limit(mut self, limit: usize) -> Self {
        self.limits.steps = Some(limit);
        self
    }

    /// Runs from time zero for `duration`.
    ///
    /// # Errors
    /// The duration is negative or not finite. Or [`Error::InMechanism`], with the time and the
    /// contact: one of your functions or a law gives a number that is not finite, or a vector of
    /// the wrong length; contacts switch between sticking and sliding without end; the run passes
    /// its limit on events or steps; memory runs out; or the tolerance cannot be met.
    pub fn simulate(&self, duration: T) -> Result<MechanismRun<'a, T, V>> {
        let (position, velocity, states) =
            (self.position.clone(), self.velocity.clone(), self.states.clone());
        self.run(
            &Moment { time: T::zero(), position, velocity, states, contacts: Vec::new() },
            duration,
        )
    }

    /// Runs for `duration` from a moment of an earlier run. The time continues from the moment's.
    ///
    /// That run may be of another mechanism with the same coordinates, states and contacts, and you
    /// may change the moment first, as for an impact. For many short runs, such as one for each
    /// sample of a controller, set the [longest step](Self::with_longest_step) to their duration.
    ///
    /// ```
    /// use friction_models::prelude::*;
    /// use friction_models::stick_slip::{Contact, Mechanism};
    ///
    /// let floor = Contact::dry(Coulomb::new(1.0)?, [1.0])?;
    /// let puck = Mechanism::new(1.0_f64, 3.0)?.with_contact(floor)?;
    /// let mut hit = puck.simulate(1.0)?.at(1.0)?;
    /// hit.velocity *= -0.5; // it bounces off a wall at 2.5
    /// let end = puck.simulate_from(&hit, 2.0)?.at(3.0)?;
    /// assert!(end.contacts[0].stuck && (end.position - 2.0).abs() < 1e-12);
    /// # Ok::<(), friction_models::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`simulate`](Self::simulate), or the moment has other lengths or a number that is not
    /// finite.
    pub fn simulate_from(
        &self,
        moment: &Moment<T, V>,
        duration: T,
    ) -> Result<MechanismRun<'a, T, V>> {
        Rule::Finite.check("the moment's time", moment.time)?;
        check::vector("the moment's position", self.velocity.dim(), moment.position.components())?;
        check::vector("the moment's velocity", self.velocity.dim(), moment.velocity.components())?;
        check::any_vector("the moment's list of states", self.states.len(), &moment.states)?;
        check::length(
            "the moment's list of contacts",
            self.model.contacts.len(),
            moment.contacts.len(),
        )?;
        for (index, (own, given)) in self.model.contacts.iter().zip(&moment.contacts).enumerate() {
            check::any_vector("the moment's state", own.states.len(), &given.state)
                .map_err(|cause| cause.in_mechanism(None::<T>, Some(index)))?;
        }
        self.run(moment, duration)
    }

    fn run(&self, from: &Moment<T, V>, duration: T) -> Result<MechanismRun<'a, T, V>> {
        Rule::NonNegative.check("duration", duration)?;
        let times = (from.time, Rule::Finite.check("the end of the run", from.time + duration)?);
        let moves_the_clock = duration.is_zero() || times.1 > times.0;
        check::require(
            moves_the_clock,
            "duration",
            duration,
            "long enough to change so late a time",
        )?;
        let mut model = self.model.clone();
        model.functions = Some(Arc::new(self.functions.clone()));
        let known = [from.position.components(), from.velocity.components(), &from.states].concat();
        let (limits, contacts) = (&self.limits, &from.contacts);
        // A few coordinates with no states fit into registers, which halves the time.
        let history = if const { !may_be_dual::<T>() } && model.size() == 2 * self.velocity.dim() {
            with_storage!(combined_size(2, V::AXES, 0, Some(0)), [2, 4, 6, 8], Y => simulate::<T, Y<T>>(&model, limits, times, known, contacts))
        } else {
            simulate::<T, nalgebra::DVector<T>>(&model, limits, times, known, contacts)
        };
        Ok(MechanismRun::new(model, times, history?))
    }
}

impl<T: Real, V: Coords<T>> Functions<T> for Given<'_, T, V> {
    fn call(
        &self,
        time: T,
        known: &[T],
        force: &mut [T],
        rates: &mut [T],
        loads: &mut [T],
    ) -> Result<()> {
        let count = V::AXES.unwrap_or(self.coordinates);
        let [position, velocity] =
            [0, count].map(|first| V::copied_from(&known[first..first + count]));
        let now = Now { time, position, velocity, states: &known[2 * count..] };
        let named =
            |contact: Option<usize>| move |cause: Error| cause.in_mechanism(Some(time), contact);
        if let Some(function) = &self.force {
            let found = function(&now);
            check::vector("your force", count, found.components()).map_err(named(None))?;
            force[..count].copy_from_slice(found.components());
        }
        if let Some(function) = &self.rates {
            rates.fill(T::zero());
            function(&now, rates);
            Rule::Finite.check_each("the rate of your state", rates).map_err(named(None))?;
        }
        for (contact, function) in &self.loads {
            loads[*contact] =
                Rule::Finite.check("load", function(&now)).map_err(named(Some(*contact)))?;
        }
        Ok(())
    }
}

impl<T: Real, V: fmt::Debug> fmt::Debug for Mechanism<'_, T, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Mechanism")
            .field("position", &self.position)
            .field("velocity", &self.velocity)
            .field("states", &self.states)
            .field("contacts", &self.model.contacts.len())
            .finish_non_exhaustive()
    }
}
