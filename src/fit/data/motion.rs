//! What a trajectory knows beyond velocities.

use std::sync::Arc;

use super::trajectory::Smoothing;

/// The motion at each row of one or more runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Motion {
    /// The stamps, as they were given.
    pub(crate) time: Vec<f64>,
    /// The length of the step that ends at each row. It is zero where a run starts.
    pub(crate) duration: Arc<Vec<f64>>,
    /// The mean velocity over that step.
    pub(crate) step_velocity: Arc<Vec<f64>>,
    pub(crate) acceleration: Vec<f64>,
    /// For each row, how many of velocity and acceleration are clear of the filter's edges.
    pub(crate) clear_derivatives: Vec<u8>,
    /// Whether the velocity was derived from positions.
    pub(crate) is_derived: bool,
    /// The speed below which noise in the positions leaves the direction open.
    pub(crate) uncertain_speed: f64,
    pub(crate) smoothing: Smoothing,
    pub(crate) velocity_cutoff: Option<f64>,
    pub(crate) acceleration_cutoff: Option<f64>,
    /// The same log through another filter, where that makes a difference.
    pub(crate) refiltered: Option<Derivatives>,
}

/// What one choice of filter makes of a log.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Derivatives {
    pub(crate) velocity: Vec<f64>,
    pub(crate) step_velocity: Vec<f64>,
    pub(crate) acceleration: Vec<f64>,
}

impl Motion {
    /// Continues with the rows of `later`. `velocities` are those at the rows of each.
    pub(crate) fn append(&mut self, later: Self, velocities: [&[f64]; 2]) {
        if self.refiltered.is_some() || later.refiltered.is_some() {
            let or_own = |motion: &Self, velocity: &[f64]| Derivatives {
                velocity: velocity.to_vec(),
                step_velocity: motion.step_velocity.to_vec(),
                acceleration: motion.acceleration.clone(),
            };
            let mut first = self.refiltered.take().unwrap_or_else(|| or_own(self, velocities[0]));
            let second = later.refiltered.clone().unwrap_or_else(|| or_own(&later, velocities[1]));
            first.velocity.extend(second.velocity);
            first.step_velocity.extend(second.step_velocity);
            first.acceleration.extend(second.acceleration);
            self.refiltered = Some(first);
        }
        self.time.extend(later.time);
        Arc::make_mut(&mut self.duration).extend_from_slice(&later.duration);
        Arc::make_mut(&mut self.step_velocity).extend_from_slice(&later.step_velocity);
        self.acceleration.extend(later.acceleration);
        self.clear_derivatives.extend(later.clear_derivatives);
        self.uncertain_speed = self.uncertain_speed.max(later.uncertain_speed);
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
