//! The chain and its settings.

use alloc::vec::Vec;

use crate::error::Result;
use crate::numerics::check::{self, Rule};
use crate::numerics::scalar::{Real, epsilon, in_safe_range, real};
use crate::stick_slip::SpringBlock;
use crate::stick_slip::settings::{DEFAULT_STEP_LIMIT, check_tolerance};

/// The longest shared step, in radians of the fastest mode. Within it a velocity turns at most
/// once, which the search for stops relies on.
const LONGEST_STEP: f64 = 0.25;

/// The most blocks in a chain. That is far more than is practical to simulate, so a larger count is
/// a mistake that would exhaust memory.
const MAX_BLOCKS: usize = 100_000_000;

/// A row of spring-blocks tied to their neighbours: the Burridge-Knopoff model of a fault.
///
/// ```text
/// m·ẍᵢ = k·(V·t − xᵢ) + k_c·(xᵢ₊₁ − 2·xᵢ + xᵢ₋₁) − c·ẋᵢ + friction
/// ```
///
/// Both ends are free. Every block is a copy of one [`SpringBlock`], with its mass, stiffness,
/// drive velocity, damping, load and initial state. The tolerance and step limit are the chain's.
///
/// | Parameter | Symbol | Unit | Range |
/// |---|---|---|---|
/// | `block_count` | | none | 1 to 100 million |
/// | `coupling` | k_c | force per distance | ≥ 0 |
/// | `initial_positions` | | distance | one per block; equal ones all slip together |
/// | `tolerance` | | none | 1e-6 by default, and 1e-4 in `f32` |
///
/// ```
/// use friction_models::prelude::*;
///
/// let block = SpringBlock::new(1.0_f64, 1.0, 1e-6)?;
/// let fault = Chain::new(block, 3, 0.5)?.with_initial_positions([0.0, -0.25, 0.0])?;
/// let mut run = fault.start(StaticKinetic::new(1.0, 0.9)?)?;
///
/// // The middle block is the most loaded, so it goes first, and alone.
/// let first = run.events_until(1e6).next().expect("a block slips")?;
/// assert_eq!(first.blocks, 1..2);
/// assert!((first.start - 5e5).abs() < 1e-6 && (first.moment - 0.1).abs() < 1e-5);
/// # Ok::<(), friction_models::Error>(())
/// ```
///
/// # Numerics and limits
///
/// Stuck blocks do not move at all. One whose neighbours are stuck too costs nothing until its
/// breakaway time, and while all are stuck the run jumps to the next such time. Memory is linear
/// in the blocks, and does not grow with the events.
///
/// The sliding blocks share a step. Within it each follows an extrapolation of its neighbours, by
/// an adaptive Runge-Kutta method that locates its own starts and stops. The error is of third
/// order in the shared step, so a thousandth of the tolerance costs ten times the work. The
/// tolerance is a guide to the relative error of one slip: long runs are chaotic, and only their
/// statistics converge.
///
/// The method is explicit, so damping far above critical takes many steps. And a law that
/// falls smoothly from breakaway lets a block creep in tiny slips, whose number grows as the drive
/// slows; a small drop at breakaway, as [`StaticKinetic`](crate::StaticKinetic) has, prevents that.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias("BurridgeKnopoff", "earthquake"))]
pub struct Chain<T> {
    block: SpringBlock<T>,
    block_count: usize,
    coupling: T,
    initial_positions: Option<Vec<T>>,
    tolerance: T,
    step_limit: usize,
}

impl<T: Real> Chain<T> {
    /// Copies of `block`, with a spring of stiffness `coupling` between neighbours.
    ///
    /// # Errors
    /// The count is zero or above 100 million, or the coupling is negative, not finite, or out of
    /// range for the mass.
    pub fn new(block: SpringBlock<T>, block_count: usize, coupling: T) -> Result<Self> {
        let fits = (1..=MAX_BLOCKS).contains(&block_count);
        check::require(fits, "block count", block_count as f64, "from 1 to 100 million")?;
        let chain = Self {
            block,
            block_count,
            coupling: Rule::NonNegative.check("coupling", coupling)?,
            initial_positions: None,
            tolerance: real(if epsilon::<T>() > real(1e-10) { 1e-4 } else { 1e-6 }),
            step_limit: DEFAULT_STEP_LIMIT,
        };
        check::require(
            in_safe_range(chain.top_stiffness() / block.mass()),
            "coupling / mass",
            coupling / block.mass(),
            "within the scalar's range",
        )?;
        Ok(chain)
    }

    /// Sets where each block starts. At zero, all its springs are slack.
    ///
    /// # Errors
    /// There is not one position per block, or one is not finite.
    pub fn with_initial_positions(self, positions: impl Into<Vec<T>>) -> Result<Self> {
        let positions = positions.into();
        check::length("initial positions", self.block_count, positions.len())?;
        Rule::Finite.check_each("initial positions", &positions)?;
        Ok(Self { initial_positions: Some(positions), ..self })
    }

    /// Sets the relative error to aim for in one slip.
    ///
    /// # Errors
    /// The tolerance is not between 8 machine epsilons and 0.01.
    pub fn with_tolerance(self, tolerance: T) -> Result<Self> {
        Ok(Self { tolerance: check_tolerance(tolerance)?, ..self })
    }

    /// Sets how many steps a run may take in search of its next event; a million by default. A
    /// chain that keeps sliding, and so never finishes an event, then ends with an error.
    #[must_use]
    pub fn with_step_limit(self, limit: usize) -> Self {
        Self { step_limit: limit, ..self }
    }

    /// The block of which the chain is made.
    pub fn block(&self) -> &SpringBlock<T> {
        &self.block
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    /// The stiffness between neighbours.
    pub fn coupling(&self) -> T {
        self.coupling
    }

    /// Where each block starts, if that was set.
    pub fn initial_positions(&self) -> Option<&[T]> {
        self.initial_positions.as_deref()
    }

    /// The relative error aimed for in one slip.
    pub fn tolerance(&self) -> T {
        self.tolerance
    }

    /// How many steps a run may take in search of its next event.
    pub fn step_limit(&self) -> usize {
        self.step_limit
    }

    /// The part of [`top_stiffness`](Self::top_stiffness) that comes from the coupling springs.
    fn top_coupling(&self) -> T {
        if self.block_count > 1 { self.coupling * real(4.0) } else { T::zero() }
    }

    /// The stiffness of the fastest mode, in which neighbours swing against each other.
    fn top_stiffness(&self) -> T {
        self.block.stiffness() + self.top_coupling()
    }

    /// The step that the sliding blocks share.
    ///
    /// A block sees a neighbour's start or stop one step late. For a step of `θ` radians of the
    /// fastest mode, that causes a relative error in its speed of about `θ³/100`, times the
    /// coupling's share of that mode's stiffness.
    pub(super) fn shared_step(&self) -> T {
        let (longest, allowed) = (real::<T>(LONGEST_STEP), self.tolerance * real(100.0));
        let share = self.top_coupling() / self.top_stiffness();
        let angle =
            if share * longest.powi(3) > allowed { (allowed / share).cbrt() } else { longest };
        angle / (self.top_stiffness() / self.block.mass()).sqrt()
    }
}
