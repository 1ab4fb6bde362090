//! Which of several coupled contacts break away.
//!
//! A contact at rest has its breakaway limit, unless it is *released* to its sliding level. A
//! choice of released contacts *fits* if no other sets off. With breakaway above kinetic several
//! choices can fit. The one taken has the most contacts stuck, and of those, the most that were
//! stuck before. So a contact that only turns round does not knock a neighbour loose with its
//! breakaway level, which it holds for no time at all.

use crate::error::Result;
use crate::numerics::scalar::{Real, epsilon, real};

/// The most undecided contacts for which every choice is tried. Eight take up to 255 solves.
const MAX_UNDECIDED: usize = 8;

/// A sliding level within this many epsilons of breakaway counts as equal to it.
const LEVEL_ROUNDING: f64 = 4.0;

/// Whether releasing a contact would lower its limit.
pub(crate) fn drops<T: Real>(limit: T, sliding: T) -> bool {
    sliding < limit * (T::one() - epsilon::<T>() * real(LEVEL_ROUNDING))
}

/// Contacts that are decided together.
pub(crate) trait Choice {
    /// The limits of all contacts under one choice.
    type Limits: Clone;
    /// How the contacts move under those limits.
    type Outcome;

    fn count(&self) -> usize;
    fn outcome(&self, limits: &Self::Limits) -> Result<Self::Outcome>;
    fn release(&self, limits: &mut Self::Limits, contact: usize);
    fn was_stuck(&self, contact: usize) -> bool;
    fn is_stuck(&self, outcome: &Self::Outcome, contact: usize) -> bool;

    /// Whether a contact sets off although it has not been released from a higher breakaway limit.
    fn misfits(&self, limits: &Self::Limits, outcome: &Self::Outcome, contact: usize) -> bool;

    /// Whether a contact is a candidate for release: it is not simply sliding on, and release would
    /// lower its `limits`.
    fn is_undecided(&self, limits: &Self::Limits, outcome: &Self::Outcome, contact: usize) -> bool;

    /// The outcome of the best choice that fits. `best` is that of releasing nothing.
    #[inline(never)]
    fn choose(&self, unreleased: &Self::Limits, mut best: Self::Outcome) -> Result<Self::Outcome> {
        let contacts = || 0..self.count();
        // First find a choice that fits, greedily: release one misfit at a time, and those that
        // turn round before those that were stuck.
        let (mut limits, mut released) = (unreleased.clone(), 0);
        while let Some(contact) = contacts()
            .filter(|&contact| self.misfits(&limits, &best, contact))
            .min_by_key(|&contact| self.was_stuck(contact))
        {
            self.release(&mut limits, contact);
            (best, released) = (self.outcome(&limits)?, released + 1);
        }

        // Then try every choice that releases no more contacts than that one, as a better one must.
        let open = || contacts().filter(|&contact| self.is_undecided(unreleased, &best, contact));
        let (mut undecided, count) = ([0; MAX_UNDECIDED], open().count());
        if released == 0 || !(2..=MAX_UNDECIDED).contains(&count) {
            return Ok(best);
        }
        undecided.iter_mut().zip(open()).for_each(|(slot, contact)| *slot = contact);
        let rank = |outcome: &Self::Outcome| {
            let stuck = || contacts().filter(|&contact| self.is_stuck(outcome, contact));
            (stuck().count(), stuck().filter(|&contact| self.was_stuck(contact)).count())
        };
        for choice in (1_u32..1 << count).filter(|choice| choice.count_ones() <= released) {
            let mut limits = unreleased.clone();
            let chosen = (0..count).filter(|bit| choice >> bit & 1 == 1);
            chosen.for_each(|bit| self.release(&mut limits, undecided[bit]));
            let outcome = self.outcome(&limits)?;
            let fits = !contacts().any(|contact| self.misfits(&limits, &outcome, contact));
            if fits && rank(&outcome) > rank(&best) {
                best = outcome;
            }
        }
        Ok(best)
    }
}
