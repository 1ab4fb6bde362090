//! The batch calls, on the best instruction set of this machine.

mod agreement;
mod allocation;
mod cases;
mod interface;
#[cfg(feature = "rayon")]
mod threads;

#[test]
fn forces_equal_single_calls() {
    agreement::forces_equal_single_calls();
}

#[test]
fn steps_equal_single_calls() {
    agreement::steps_equal_single_calls();
}

#[test]
fn results_do_not_depend_on_length_or_place() {
    agreement::results_do_not_depend_on_length_or_place();
}
