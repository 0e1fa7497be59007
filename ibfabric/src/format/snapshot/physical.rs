//! The section `physical`: a list for each kind of fact, whose records all have one form.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ids::{Id, Loading, PortRef, Saving};
use super::part::{Items, Part};
use super::values::{List, Text, Time};
use crate::Result;
use crate::model::{Facts, NoReading, NodeId, Physical, PortId, Printable, Unavailable};

const NO_FACT: &str = "expected \"value\", \"unsupported\" or \"unread\"";

#[derive(Serialize, Deserialize)]
#[serde(expecting = "the physical layer")]
struct Section<A, B, C, D, E, F> {
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<Time>,
    /// Why part of another tool's file could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
    firmware: A,
    temperatures: B,
    modules: C,
    bit_errors: D,
    last_downs: E,
    fec: F,
}

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a fact of a node or a port")]
struct Record<V> {
    node: Text<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<V>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unsupported: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<String>,
}

/// What a fact is about.
trait Subject: Copy + Ord {
    fn write(self, saving: &Saving) -> (Text<Id>, Option<u8>);
    fn read(loading: &Loading, node: Text<Id>, port: Option<u8>) -> Result<Self, String>;
}

impl Subject for NodeId {
    fn write(self, saving: &Saving) -> (Text<Id>, Option<u8>) {
        (saving.id(self), None)
    }

    fn read(loading: &Loading, node: Text<Id>, _: Option<u8>) -> Result<Self, String> {
        loading.node(node)
    }
}

impl Subject for PortId {
    fn write(self, saving: &Saving) -> (Text<Id>, Option<u8>) {
        let PortRef { node, port } = saving.port(self);
        (node, Some(port))
    }

    fn read(loading: &Loading, node: Text<Id>, port: Option<u8>) -> Result<Self, String> {
        loading.port(PortRef { node, port: port.ok_or("expected \"port\"")? })
    }
}

pub(super) fn write(saving: &Saving) -> Option<impl Serialize> {
    let physical = saving.fabric.sections.physical.as_ref()?;
    Some(Section {
        time: physical.time.map(Time),
        unread: physical.flaw.clone(),
        firmware: write_list(saving, &physical.firmware),
        temperatures: write_list(saving, &physical.temperatures),
        modules: write_list(saving, &physical.modules),
        bit_errors: write_list(saving, &physical.bit_errors),
        last_downs: write_list(saving, &physical.last_downs),
        fec: write_list(saving, &physical.fec),
    })
}

fn write_list<K: Subject, V: Serialize>(saving: &Saving, facts: &Facts<K, V>) -> impl Serialize {
    List(facts.iter().map(move |(subject, fact)| {
        let (node, port) = subject.write(saving);
        let mut record = Record { node, port, value: None, unsupported: None, unread: None };
        match fact {
            Ok(value) => record.value = Some(value),
            Err(Unavailable::Silent) => record.unsupported = Some("silent".into()),
            Err(Unavailable::Unread(reason)) => record.unread = Some(reason.code()),
            Err(_) => record.unsupported = Some("lacking".into()),
        }
        record
    }))
}

pub(super) fn read(section: Part, loading: &mut Loading) -> Result<()> {
    let lists: Section<Raw, Raw, Raw, Raw, Raw, Raw> = section.outline()?;
    let reader = Reader { section, loading };
    let physical = Physical {
        time: lists.time.map(|Time(time)| time),
        flaw: lists.unread.map(|flaw| Printable(&flaw).to_string()),
        firmware: reader.list("physical.firmware", lists.firmware)?,
        temperatures: reader.list("physical.temperatures", lists.temperatures)?,
        modules: reader.list("physical.modules", lists.modules)?,
        bit_errors: reader.list("physical.bit_errors", lists.bit_errors)?,
        last_downs: reader.list("physical.last_downs", lists.last_downs)?,
        fec: reader.list("physical.fec", lists.fec)?,
    };
    loading.fabric.sections.physical = Some(physical);
    Ok(())
}

/// A list that has yet to be read, if the file has it.
type Raw<'a> = Option<Items<'a>>;

struct Reader<'a> {
    section: Part<'a>,
    loading: &'a Loading,
}

impl<'a> Reader<'a> {
    fn list<K: Subject, V: DeserializeOwned>(
        &self,
        name: &'static str,
        items: Raw<'a>,
    ) -> Result<Facts<K, V>> {
        let mut facts = Facts::new();
        for item in items.into_iter().flat_map(|items| self.section.within(name, items)) {
            item.take(|Record { node, port, value, unsupported, unread }| {
                let fact = match (unread, unsupported.as_deref(), value) {
                    (Some(code), ..) => Err(Unavailable::Unread(NoReading::from_code(&code))),
                    (_, Some("silent"), _) => Err(Unavailable::Silent),
                    (_, Some(_), _) => Err(Unavailable::Unsupported),
                    (.., Some(value)) => Ok(value),
                    // Only a module may be none.
                    (.., None) => Ok(serde_json::from_str("null").or(Err(NO_FACT))?),
                };
                facts.insert(K::read(self.loading, node, port)?, fact);
                Ok(())
            })?;
        }
        Ok(facts)
    }
}
