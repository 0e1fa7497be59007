//! Counting what is usual.

use std::collections::BTreeMap;

/// The value that comes most often, and how often. Of equally common ones it is the greatest: more
/// is lost by accident than is gained.
pub(crate) fn commonest<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count)
}

/// The [`commonest`] value alone.
pub(crate) fn usual<T: Ord>(values: impl IntoIterator<Item = T>) -> Option<T> {
    Some(commonest(values)?.0)
}

/// The size of the heap that holds the middle item, were the heaps laid out from small to large.
/// Unlike the median size, many small heaps do not pull it down.
pub(crate) fn typical_size(sizes: impl IntoIterator<Item = usize>) -> usize {
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_unstable();
    let total: usize = sizes.iter().sum();
    let mut so_far = 0;
    for size in sizes {
        so_far += size;
        if so_far * 2 >= total {
            return size;
        }
    }
    0
}
