//! Properties over hostile numbers. Such a property allows an error, so it also counts successes:
//! otherwise a library that refused everything would pass.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{TestCaseResult, TestRunner};

use super::seeded;

/// How many cases succeeded at each entry point.
#[derive(Default)]
pub struct Tally(RefCell<BTreeMap<String, u32>>);

impl Tally {
    /// Counts the case under `name` if it `succeeded`, and returns that.
    pub fn count(&self, name: &str, succeeded: bool) -> bool {
        *self.0.borrow_mut().entry(name.to_owned()).or_default() += u32::from(succeeded);
        succeeded
    }

    /// Like [`Result::ok`], and counts the case under `name` if it is `Ok`.
    pub fn ok<T, E>(&self, name: &str, result: Result<T, E>) -> Option<T> {
        self.count(name, result.is_ok());
        result.ok()
    }

    #[track_caller]
    fn assert_floors(self, cases: u32, floors: &[(&str, f64)]) {
        let share = |(name, count)| (name, 100.0 * f64::from(count) / f64::from(cases));
        let shares: BTreeMap<_, _> = self.0.into_inner().into_iter().map(share).collect();
        assert_eq!(shares.len(), floors.len(), "each of these needs a floor: {shares:.1?}");
        for &(name, floor) in floors {
            let share = shares.get(name).copied().unwrap_or(0.0);
            assert!(share >= floor, "{name} succeeds in under {floor} % of cases: {shares:.1?}");
        }
    }
}

/// Runs a seeded property, and checks that each name that it counts succeeded in at least the
/// percentage of cases in `floors`. A floor is about four fifths of the share that succeeds, and
/// less where successes are few, which leaves room for another seed.
#[track_caller]
pub fn for_all<S: Strategy>(
    cases: u32,
    floors: &[(&str, f64)],
    strategy: S,
    property: impl Fn(&Tally, S::Value) -> TestCaseResult,
) {
    let (tally, mut runner) = (Tally::default(), TestRunner::new(seeded(cases)));
    if let Err(failure) = runner.run(&strategy, |case| property(&tally, case)) {
        panic!("{failure}");
    }
    tally.assert_floors(runner.config().cases, floors);
}
