//! Gathering what has one cause.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Items by key. The groups, and the items in each, stay in the order in which they came.
pub(super) struct Groups<K, T> {
    indices: FxHashMap<K, usize>,
    groups: Vec<Vec<T>>,
}

impl<K: Hash + Eq, T> Groups<K, T> {
    pub(super) fn new() -> Self {
        Self { indices: FxHashMap::default(), groups: Vec::new() }
    }

    pub(super) fn add(&mut self, key: K, item: T) {
        if let Some(&index) = self.indices.get(&key) {
            self.groups[index].push(item);
        } else {
            self.indices.insert(key, self.groups.len());
            self.groups.push(vec![item]);
        }
    }

    pub(super) fn into_vec(self) -> Vec<Vec<T>> {
        self.groups
    }
}
