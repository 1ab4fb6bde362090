//! Allocation that ends in an error where it would abort the program.

use alloc::vec::Vec;

use crate::error::{Error, Result};

/// Makes room for `more` items of what `name` describes.
#[inline]
pub(crate) fn reserve<E>(list: &mut Vec<E>, more: usize, name: &'static str) -> Result<()> {
    list.try_reserve(more).map_err(|_| {
        let bytes = list.len().saturating_add(more).saturating_mul(size_of::<E>());
        Error::OutOfMemory { name, bytes }
    })
}

/// The items in a new list.
pub(crate) fn collect<E>(
    items: impl ExactSizeIterator<Item = E>,
    name: &'static str,
) -> Result<Vec<E>> {
    let mut list = Vec::new();
    reserve(&mut list, items.len(), name)?;
    list.extend(items);
    Ok(list)
}

/// Asks for `bytes` in one piece and gives them back. A system that overcommits grants several
/// lists that each fit, and kills the program as it fills them.
pub(crate) fn check_room(bytes: usize, name: &'static str) -> Result<()> {
    reserve(core::hint::black_box(&mut Vec::<u8>::new()), bytes, name)
}
