//! The choice of an instruction set at run time.

use pulp::WithSimd;

/// Runs `work` with the best instruction set enabled. Only code that is inlined into `work` is
/// compiled for that set. Unit tests choose the set themselves, so as to cover each one.
#[inline(always)]
pub(crate) fn dispatch<W: WithSimd>(work: W) -> W::Output {
    #[cfg(test)]
    return super::tests::dispatch(work);
    #[cfg(not(test))]
    pulp::Arch::new().dispatch(work)
}
