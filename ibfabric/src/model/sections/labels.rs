//! The section `labels`: what is printed beside a port on its front panel. Only files have it.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::{Section, renumber_keys};
use crate::model::assemble::{NewIds, Renumber};
use crate::model::{Port, PortId, Printable};

/// The most bytes of a label.
const MAX_LEN: usize = 32;

/// Only those that differ from the port's number.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels(BTreeMap<PortId, Box<str>>);

impl Labels {
    /// Keeps a text as a port's label, unless it says no more than the number does.
    pub(crate) fn add(&mut self, port: PortId, number: u8, text: &str) {
        let text = text.trim();
        if !text.is_empty() && text.len() <= MAX_LEN && text.parse() != Ok(number) {
            self.0.insert(port, text.into());
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (PortId, &str)> + Clone {
        self.0.iter().map(|(&port, label)| (port, &**label))
    }
}

/// Like the names from a map, labels are no facts of the fabric.
impl PartialEq for Labels {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Renumber for Labels {
    fn renumber(&mut self, ids: &NewIds) {
        renumber_keys(&mut self.0, ids);
    }
}

impl Section for Labels {
    /// Nothing is asked.
    fn is_complete(&self) -> bool {
        true
    }
}

impl<'a> Port<'a> {
    /// What its front panel calls it, such as `1/2/1`, if its file says so and that is not just its
    /// number. It may hold any character.
    pub fn label(self) -> Option<&'a str> {
        Some(self.fabric().sections.labels.0.get(&self.id())?)
    }

    /// `3`, or `3 (1/2/1)`.
    pub(crate) fn number_and_label(self) -> impl Display {
        match self.label() {
            Some(label) => format!("{} ({})", self.number(), Printable(label)),
            None => self.number().to_string(),
        }
    }
}
