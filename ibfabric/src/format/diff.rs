//! A diff in JSON reports.

use serde::{Serialize, Serializer};

use crate::analyze::{Change, Diff, Unseen};
use crate::model::{Counter, Growth, Node, Port};

#[derive(Serialize)]
struct DiffRecord<'a> {
    complete: bool,
    changes: &'a [Change<'a>],
    unseen: &'a [Unseen<'a>],
}

#[derive(Serialize)]
struct ChangeRecord<'a> {
    code: &'static str,
    message: String,
    old: Parts<'a>,
    new: Parts<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<ErrorRecord<'a>>,
}

#[derive(Serialize)]
struct Parts<'a> {
    nodes: &'a [Node<'a>],
    ports: &'a [Port<'a>],
}

#[derive(Serialize)]
struct ErrorRecord<'a> {
    port: Port<'a>,
    counter: &'static str,
    growth: u64,
    exact: bool,
    seconds: Option<f64>,
}

#[derive(Serialize)]
struct UnseenRecord<'a> {
    message: String,
    known_from: &'static str,
    #[serde(flatten)]
    parts: Parts<'a>,
}

impl Serialize for Diff<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = DiffRecord {
            complete: self.is_complete(),
            changes: self.changes(),
            unseen: self.unseen(),
        };
        record.serialize(serializer)
    }
}

impl Serialize for Change<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = ChangeRecord {
            code: self.code(),
            message: self.to_string(),
            old: Parts { nodes: self.old_nodes(), ports: &self.old_ports() },
            new: Parts { nodes: self.new_nodes(), ports: &self.new_ports() },
            errors: new_errors(self),
        };
        record.serialize(serializer)
    }
}

/// Each error counter that is certain to have grown, at each end of the cable.
fn new_errors<'a>(change: &Change<'a>) -> Vec<ErrorRecord<'a>> {
    let mut records = Vec::new();
    let Change::ErrorsGrew { ends } = change else { return records };
    for rates in ends {
        for counter in Counter::errors() {
            let growth = rates.growth(counter);
            if growth.at_least() == 0 {
                continue;
            }
            records.push(ErrorRecord {
                port: rates.port(),
                counter: counter.name(),
                growth: growth.at_least(),
                exact: matches!(growth, Growth::Exact(_)),
                seconds: rates.seconds(),
            });
        }
    }
    records
}

impl Serialize for Unseen<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = UnseenRecord {
            message: self.to_string(),
            known_from: if self.is_old() { "old" } else { "new" },
            parts: Parts { nodes: self.nodes(), ports: self.ports() },
        };
        record.serialize(serializer)
    }
}
