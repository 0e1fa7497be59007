//! Sections: each is one kind of data that is collected onto the graph.
//!
//! `docs/architecture.md` lists the steps to add one.

pub(super) mod forwarding;
pub(super) mod groups;
pub(super) mod labels;
pub(super) mod lanes;
pub(super) mod managers;
pub(super) mod partitions;
pub(super) mod physical;
pub(super) mod probes;
pub(super) mod states;
pub(super) mod unknown;

use std::collections::BTreeMap;

use super::assemble::{NewIds, Renumber};
use super::{Cause, Sweep};

/// Declares each section once, so that none can be left out of what is done to all.
macro_rules! sections {
    ($($name:ident: $type:ty,)*) => {
        /// One that is `None` or empty was not collected.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(crate) struct Sections {
            $(pub(crate) $name: $type,)*
        }

        impl Renumber for Sections {
            fn renumber(&mut self, ids: &NewIds) {
                $(self.$name.renumber(ids);)*
            }
        }

        impl Sections {
            /// The names of those for which something was asked and not answered.
            pub(crate) fn incomplete(&self) -> Vec<&'static str> {
                let mut names = Vec::new();
                $(if !self.$name.is_complete() {
                    names.push(stringify!($name));
                })*
                names
            }
        }
    };
}

sections! {
    probes: Option<probes::Probes>,
    managers: Option<managers::Managers>,
    pkeys: Option<partitions::PKeyTables>,
    groups: Option<groups::Groups>,
    labels: labels::Labels,
    states: states::States,
    forwarding: Option<forwarding::Tables>,
    path_sls: Option<lanes::PathSls>,
    sl_to_vl: Option<lanes::SlToVlTables>,
    physical: Option<physical::Physical>,
    sweeps: Vec<Sweep>,
    unknown: unknown::Unknown,
}

/// A section keeps its own record of what could not be read.
pub(crate) trait Section: Renumber {
    /// Whether all that was asked was answered.
    fn is_complete(&self) -> bool;
}

impl<S: Section> Section for Option<S> {
    fn is_complete(&self) -> bool {
        self.as_ref().is_none_or(S::is_complete)
    }
}

/// For each thing that was asked about, its value or why it was not read.
pub(crate) type Answers<K, V> = BTreeMap<K, Result<V, Cause>>;

impl<K: Renumber + Ord, V: Renumber> Section for Answers<K, V> {
    fn is_complete(&self) -> bool {
        self.values().all(Result::is_ok)
    }
}

impl<K: Renumber + Ord, V: Renumber> Renumber for Answers<K, V> {
    fn renumber(&mut self, ids: &NewIds) {
        for (mut key, mut answer) in std::mem::take(self) {
            key.renumber(ids);
            if let Ok(value) = &mut answer {
                value.renumber(ids);
            }
            self.insert(key, answer);
        }
    }
}

/// For a map whose values hold no IDs.
fn renumber_keys<K: Renumber + Ord, V>(map: &mut BTreeMap<K, V>, ids: &NewIds) {
    for (mut key, value) in std::mem::take(map) {
        key.renumber(ids);
        map.insert(key, value);
    }
}

/// Declares that these types hold no ID of a node or a port.
macro_rules! without_ids {
    ($($type:ty),*) => {$(
        impl $crate::model::Renumber for $type {
            fn renumber(&mut self, _: &$crate::model::assemble::NewIds) {}
        }
    )*};
}
pub(super) use without_ids;
