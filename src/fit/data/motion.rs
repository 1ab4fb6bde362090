//! The times and derivatives that a trajectory's samples carry besides the velocity.

use std::sync::Arc;

use super::trajectory::Smoothing;

/// A column that copies of a log share, since a long log's columns take most of a fit's memory.
pub(crate) type Shared = Arc<Vec<f64>>;

/// Appends to a column.
pub(crate) fn extend(column: &mut Shared, later: &[f64]) {
    Arc::make_mut(column).extend_from_slice(later);
}

/// The motion at each row of one or more runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Motion {
    /// The stamps, as they were given.
    pub(crate) time: Shared,
    /// The length of the step that ends at each row. It is zero where a run starts.
    pub(crate) duration: Shared,
    /// The mean velocity over that step.
    pub(crate) step_velocity: Shared,
    pub(crate) acceleration: Shared,
    /// For each row, how many derivatives are free of the filter's edge effects: 0, 1 (the
    /// velocity) or 2 (also the acceleration).
    pub(crate) clear_derivatives: Vec<u8>,
    /// Whether the velocity was derived from positions.
    pub(crate) is_derived: bool,
    /// The speed below which noise in the positions makes the velocity's sign unreliable.
    pub(crate) uncertain_speed: f64,
    /// The speed below which noise, or a filter that smears a stop, may have flipped the sign. It
    /// is at least `uncertain_speed`, and applies to a logged velocity as well as a derived one.
    pub(crate) doubtful_speed: f64,
    pub(crate) smoothing: Smoothing,
    pub(crate) velocity_cutoff: Option<f64>,
    pub(crate) acceleration_cutoff: Option<f64>,
    /// The derivatives from a second filter, which show how much a fit depends on the first.
    pub(crate) refiltered: Option<Derivatives>,
}

/// The derivatives of a log under one filter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Derivatives {
    pub(crate) velocity: Shared,
    pub(crate) step_velocity: Shared,
    pub(crate) acceleration: Shared,
}

impl Motion {
    /// Appends the rows of `later`. `velocities` are the velocity columns of `self` and `later`.
    pub(crate) fn append(&mut self, later: Self, velocities: [&Shared; 2]) {
        if self.refiltered.is_some() || later.refiltered.is_some() {
            let or_own = |motion: &Self, velocity: &Shared| Derivatives {
                velocity: velocity.clone(),
                step_velocity: motion.step_velocity.clone(),
                acceleration: motion.acceleration.clone(),
            };
            let mut first = self.refiltered.take().unwrap_or_else(|| or_own(self, velocities[0]));
            let second = later.refiltered.clone().unwrap_or_else(|| or_own(&later, velocities[1]));
            extend(&mut first.velocity, &second.velocity);
            extend(&mut first.step_velocity, &second.step_velocity);
            extend(&mut first.acceleration, &second.acceleration);
            self.refiltered = Some(first);
        }
        extend(&mut self.time, &later.time);
        extend(&mut self.duration, &later.duration);
        extend(&mut self.step_velocity, &later.step_velocity);
        extend(&mut self.acceleration, &later.acceleration);
        self.clear_derivatives.extend(later.clear_derivatives);
        self.uncertain_speed = self.uncertain_speed.max(later.uncertain_speed);
        self.doubtful_speed = self.doubtful_speed.max(later.doubtful_speed);
        let lower = |a: Option<f64>, b: Option<f64>| a.into_iter().chain(b).reduce(f64::min);
        self.velocity_cutoff = lower(self.velocity_cutoff, later.velocity_cutoff);
        self.acceleration_cutoff = lower(self.acceleration_cutoff, later.acceleration_cutoff);
    }

    /// The time since the first row, which stands still between runs.
    pub(crate) fn elapsed(&self) -> Vec<f64> {
        let advance = |time: &mut f64, dt: &f64| {
            *time += dt;
            Some(*time)
        };
        self.duration.iter().scan(0.0, advance).collect()
    }

    /// The distance from the start of each row's run.
    pub(crate) fn travel(&self) -> Vec<f64> {
        let advance = |travel: &mut f64, (velocity, &dt): (&f64, &f64)| {
            *travel = if dt == 0.0 { 0.0 } else { *travel + velocity * dt };
            Some(*travel)
        };
        self.step_velocity.iter().zip(self.duration.iter()).scan(0.0, advance).collect()
    }
}
