//! Growing the lists that a crowd fills. Doubling could leave half of each empty.

/// Makes room for `more` items, and then for an eighth as many again as there are.
#[inline]
pub(crate) fn reserve_sparingly<T>(list: &mut Vec<T>, more: usize) {
    if list.capacity() - list.len() < more {
        list.reserve_exact(more + list.len() / 8);
    }
}
