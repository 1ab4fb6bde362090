//! One contact of a mechanism, as the user gives it.

use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use super::Now;
use super::friction::{Friction, OnAxes};
use crate::config::AnyLaw;
use crate::error::Result;
use crate::law::{DryLaw, Law, StatefulLaw, check_law};
use crate::numerics::check::{self, Rule};
use crate::numerics::coords::{Coords, VectorOps};
use crate::numerics::scalar::Real;
use crate::stick_slip::smooth::Memoryless;

pub(super) type Function<'a, T, V, R> = Arc<dyn Fn(&Now<'_, T, V>) -> R + Send + Sync + 'a>;

/// A friction law, and where it acts in a [`Mechanism`](super::Mechanism).
///
/// A contact has one *row* for each axis of its law. The row times the mechanism's velocity is the
/// contact's sliding velocity on that axis, and the row times its friction is the force on the
/// coordinates.
///
/// | Contact | Rows |
/// |---|---|
/// | the only mass, on the floor | `[1.0]` |
/// | the second of two masses, on the first; a clutch between two shafts | `[[-1.0, 1.0]]` |
/// | a brake pad at radius `r` on the first of two shafts | `[[r, 0.0]]` |
/// | a foot at `(x, y)` of a table that shifts and turns a little | `[[1.0, 0.0, -y], [0.0, 1.0, x]]` |
///
/// The load is 1 unless you give one. Pass the law by value, or borrow it with `&`. A law that
/// takes vectors of any type, such as `Drake`, `Tabulated` or `PerAxis`, must be told which:
/// `Contact::smooth::<f64>(…)` on a line, and `Contact::dry::<[f64; 2]>(…)` on two axes.
#[derive(Clone)]
pub struct Contact<'a, T, V = T> {
    pub(super) friction: Friction<'a, T>,
    pub(super) rows: Vec<V>,
    pub(super) surface_velocity: Vec<T>,
    pub(super) load: T,
    pub(super) load_fn: Option<Function<'a, T, V, T>>,
}

impl<'a, T: Real, V: Coords<T>> Contact<'a, T, V> {
    /// A contact that truly sticks.
    ///
    /// # Errors
    /// The rows are not as many as the law's axes, or one is all zero or not finite; or the law
    /// sums dry laws of different shapes.
    pub fn dry<A: Coords<T>>(
        law: impl DryLaw<T, A> + Send + Sync + 'a,
        rows: impl IntoIterator<Item = V>,
    ) -> Result<Self> {
        let rows = checked(rows, law.axes())?;
        check_law(&law, rows.len())?;
        Ok(Self::new(Friction::Dry(Arc::new(OnAxes(law, PhantomData))), rows))
    }

    /// A contact with a smooth law, which creeps within its transition.
    ///
    /// # Errors
    /// The rows are not as many as the law's axes, or one is all zero or not finite.
    pub fn smooth<A: Coords<T>>(
        law: impl Law<T, A> + Send + Sync + 'a,
        rows: impl IntoIterator<Item = V>,
    ) -> Result<Self> {
        let rows = checked(rows, law.axes())?;
        law.check_axes(rows.len())?;
        let (has_joints, law) = (law.axes_are_joints(), Arc::new(law));
        let twin = Arc::clone(&law);
        let law = Memoryless {
            add_force: move |velocity: &[T], load: T, out: &mut [T]| {
                law.add_force(velocity, load, out)
            },
            add_jacobian: move |velocity: &[T], load: T, out: &mut [T]| {
                twin.add_jacobian(velocity, load, out)
            },
            has_joints,
        };
        Ok(Self::new(Friction::Yielding(Arc::new(OnAxes(law, PhantomData::<A>))), rows))
    }

    /// A contact with memory. It starts in the state that is steady at its initial velocity.
    ///
    /// # Errors
    /// The rows are not as many as the law's axes, or one is all zero or not finite.
    pub fn stateful<A: Coords<T>>(
        law: impl StatefulLaw<T, A> + Send + Sync + 'a,
        rows: impl IntoIterator<Item = V>,
    ) -> Result<Self> {
        let rows = checked(rows, law.axes())?;
        law.check_axes(rows.len())?;
        Ok(Self::new(Friction::Yielding(Arc::new(OnAxes(law, PhantomData))), rows))
    }

    /// A contact with a law from a settings file. It is dry, smooth or stateful, as that law is.
    ///
    /// # Errors
    /// As [`dry`](Self::dry).
    pub fn any<A: Coords<T>>(
        law: &AnyLaw<T, A>,
        rows: impl IntoIterator<Item = V>,
    ) -> Result<Self> {
        match (law.dry(), law.smooth()) {
            (Ok(law), _) => Self::dry(law.clone(), rows),
            (_, Ok(law)) => Self::smooth(law.clone(), rows),
            _ => Self::stateful(law.stateful()?.clone(), rows),
        }
    }

    fn new(friction: Friction<'a, T>, rows: Vec<V>) -> Self {
        let surface_velocity = vec![T::zero(); rows.len()];
        Self { friction, rows, surface_velocity, load: T::one(), load_fn: None }
    }

    /// Sets a constant normal load. At or below zero the contact has lifted off.
    ///
    /// # Errors
    /// The load is not finite.
    pub fn with_load(self, load: T) -> Result<Self> {
        Ok(Self { load: Rule::Finite.check("load", load)?, load_fn: None, ..self })
    }

    /// Sets a normal load that changes with the time, the motion or your own states.
    #[must_use]
    pub fn with_load_fn(self, load: impl Fn(&Now<'_, T, V>) -> T + Send + Sync + 'a) -> Self {
        Self { load: T::one(), load_fn: Some(Arc::new(load)), ..self }
    }

    /// Sets the constant velocity of the surface along each row, as for a belt.
    ///
    /// For a surface that accelerates, give it a coordinate, or work in its frame as
    /// [`Signal`](super::Signal)'s example does.
    ///
    /// # Errors
    /// There is not one finite number for each row.
    pub fn with_surface_velocity(self, velocity: impl IntoIterator<Item = T>) -> Result<Self> {
        let surface_velocity: Vec<T> = velocity.into_iter().collect();
        check::vector("surface velocity", self.rows.len(), &surface_velocity)?;
        Ok(Self { surface_velocity, ..self })
    }
}

fn checked<T: Real, V: Coords<T>>(
    rows: impl IntoIterator<Item = V>,
    axes: Option<usize>,
) -> Result<Vec<V>> {
    let rows: Vec<V> = rows.into_iter().collect();
    check::length("the contact's list of rows", axes.unwrap_or(rows.len()), rows.len())?;
    rows.iter()
        .try_for_each(|row| Rule::Finite.check_each("the contact's row", row.components()))?;
    let sizes: Vec<T> = rows.iter().map(V::length).collect();
    let rule = "positive, since a row of zeros never slides";
    check::require_each("the size of the contact's row", &sizes, rule, |_, size| size > T::zero())?;
    Ok(rows)
}

impl<T: fmt::Debug, V: fmt::Debug> fmt::Debug for Contact<'_, T, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Contact")
            .field("rows", &self.rows)
            .field("surface_velocity", &self.surface_velocity)
            .field("load", &self.load_fn.is_none().then_some(&self.load))
            .finish_non_exhaustive()
    }
}
