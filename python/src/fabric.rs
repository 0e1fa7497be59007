//! What is behind an `ibfabric.Fabric`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use ibfabric::{NameMap, Node, NodeId, NodeKind, Port, Rates, format};
use pyo3::prelude::*;

use crate::counters::Sweep;
use crate::diagnosis::{Report, Rules};
use crate::error::{detached, exception, parse};
use crate::record::{Object, Owner, Record, tuple};
use crate::rows::Rows;
use crate::value::Value;

/// A port, by the index of its node and its number.
pub(crate) type PortKey = (usize, u8);

/// A fabric, and the ID for each index of a node.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Fabric(pub(crate) Arc<ibfabric::Fabric>, Vec<NodeId>);

/// The map in a file, or else the stock tools'.
pub(crate) fn name_map(path: Option<PathBuf>) -> ibfabric::Result<NameMap> {
    path.map_or_else(NameMap::load_default, NameMap::load)
}

impl Fabric {
    pub(crate) fn new(fabric: impl Into<Arc<ibfabric::Fabric>>) -> Self {
        let fabric = fabric.into();
        let ids = fabric.nodes().map(Node::id).collect();
        Self(fabric, ids)
    }

    /// A new `ibfabric.Fabric`.
    pub(crate) fn owner<'py>(py: Python<'py>, fabric: &Arc<ibfabric::Fabric>) -> Object<'py> {
        py.import("ibfabric")?.getattr("Fabric")?.call1((Self::new(fabric.clone()),))
    }

    fn node(&self, index: usize) -> Node<'_> {
        self.0.node(self.1[index])
    }

    fn port(&self, (node, number): PortKey) -> Port<'_> {
        self.node(node).port(number).expect("it came from this fabric")
    }
}

#[pymethods]
impl Fabric {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf, names: Option<PathBuf>) -> PyResult<Self> {
        let load = || Ok(ibfabric::Fabric::load(path)?.with_more_names(&name_map(names)?));
        detached(py, load).map(Self::new)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        detached(py, || ibfabric::Fabric::from_bytes(bytes)).map(Self::new)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.0.save(path))
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || self.0.to_json())
    }

    fn sweeps(&self) -> Vec<Sweep> {
        self.0.sweeps().iter().cloned().map(Sweep).collect()
    }

    fn with_sweep(&self, sweep: &Sweep) -> Self {
        Self::new((*self.0).clone().with_sweep(sweep.0.clone()))
    }

    /// Each GUID that several nodes have, and how many they are.
    fn duplicate_guids(&self) -> Vec<(String, usize)> {
        self.0.duplicate_guids().iter().map(|it| (it[0].guid().to_string(), it.len())).collect()
    }

    /// How many nodes before this one have its GUID.
    fn twin(&self, index: usize) -> usize {
        let node = self.node(index);
        let before = self.0.nodes_by_guid(node.guid()).take_while(|&it| it != node);
        before.filter(|it| it.guid() == node.guid()).count()
    }

    fn equals(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }

    fn survey_complete(&self) -> bool {
        self.0.is_survey_complete()
    }

    fn summary(&self) -> String {
        self.0.to_string()
    }

    /// When it was seen, and whether on the simulator.
    fn origin(&self) -> (Option<SystemTime>, bool) {
        (self.0.origin().time, self.0.origin().simulated)
    }

    fn local_port<'py>(&self, owner: &Owner<'py>) -> Object<'py> {
        self.0.local_port().object(owner)
    }

    fn nodes(&self, kind: Option<&str>) -> PyResult<Rows> {
        let (fabric, kind) = (self.0.clone(), kind.map(parse::<NodeKind>).transpose()?);
        let nodes = fabric.nodes().filter(|node| kind.is_none_or(|kind| node.kind() == kind));
        let ids: Vec<_> = nodes.map(Node::id).collect();
        Ok(Rows::new(ids.len(), move |sink| sink.take(|row| fabric.node(ids[row]))))
    }

    fn ports(&self) -> Rows {
        let (fabric, ids) = (self.0.clone(), Vec::from_iter(self.0.ports().map(Port::id)));
        Rows::new(ids.len(), move |sink| sink.take(|row| fabric.port(ids[row])))
    }

    fn links(&self) -> Rows {
        let fabric = self.0.clone();
        let ends: Vec<_> = fabric.links().map(|link| link.ends()[0].id()).collect();
        Rows::new(ends.len(), move |sink| {
            sink.take(|row| fabric.port(ends[row]).link().expect("it has a cable"));
        })
    }

    fn gaps(&self) -> Rows {
        let fabric = self.0.clone();
        Rows::new(fabric.gaps().len(), move |sink| sink.take(|row| (&*fabric, &fabric.gaps()[row])))
    }

    fn find<'py>(&self, query: &str, owner: &Owner<'py>) -> Object<'py> {
        self.0.find(query).map_err(exception)?.to_object(owner)
    }

    fn find_all<'py>(&self, query: &str, owner: &Owner<'py>) -> Object<'py> {
        tuple(self.0.find_all(query).unwrap_or_default(), owner)
    }

    fn ports_of<'py>(&self, node: usize, owner: &Owner<'py>) -> Object<'py> {
        tuple(self.node(node).ports(), owner)
    }

    fn neighbors<'py>(&self, node: usize, owner: &Owner<'py>) -> Object<'py> {
        tuple(self.node(node).neighbors(), owner)
    }

    fn peer<'py>(&self, port: PortKey, owner: &Owner<'py>) -> Object<'py> {
        self.port(port).peer().object(owner)
    }

    fn link<'py>(&self, port: PortKey, owner: &Owner<'py>) -> PyResult<Option<Owner<'py>>> {
        self.port(port).link().map(|link| link.to_object(owner)).transpose()
    }

    fn managers<'py>(&self, owner: &Owner<'py>) -> PyResult<Option<Owner<'py>>> {
        self.0.managers().map(|managers| tuple(managers, owner)).transpose()
    }

    fn check<'py>(&self, rules: Rules, owner: &Owner<'py>) -> Object<'py> {
        let options = rules.read()?;
        (&owner.py().detach(|| self.0.check(&options))).to_object(owner)
    }

    fn diff<'py>(&self, old: &Owner<'py>, counters: bool, owner: &Owner<'py>) -> Object<'py> {
        crate::diff::between(old, owner, counters)
    }

    fn topology(&self, py: Python<'_>) -> String {
        py.detach(|| format::topology(&self.0).to_string())
    }

    fn dot(&self, py: Python<'_>) -> String {
        py.detach(|| format::dot(&self.0).to_string())
    }

    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| format::svg(&self.0).to_string())
    }

    fn svg_of_findings(&self, py: Python<'_>, report: &Report) -> String {
        py.detach(|| format::svg(&self.0).findings(&report.0).to_string())
    }

    fn svg_of_load(&self, py: Python<'_>, a: &Sweep, b: &Sweep) -> String {
        py.detach(|| format::svg(&self.0).load(Rates::between(&self.0, &a.0, &b.0)).to_string())
    }
}
