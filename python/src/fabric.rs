//! What is behind an `ibfabric.Fabric`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use ibfabric::{Node, NodeId, Port, Rates, SlurmOptions, format};
use pyo3::prelude::*;

use crate::cabling::{PlanFiles, plan};
use crate::check::Report;
use crate::error::{detached, exception, invalid, parse};
use crate::inventory::Listing;
use crate::options::{Rules, name_map, why_options};
use crate::record::{Object, Owner, Record, none, optional, tuple};
use crate::rows::Rows;
use crate::shape::ShapeRecord;
use crate::sweep::Sweep;
use crate::{diff, fabric_tables};

/// Python knows a node by its index in the fabric, and a port by that and its number.
#[pyclass(frozen, module = "ibfabric._native")]
pub(crate) struct Fabric {
    pub(crate) inner: Arc<ibfabric::Fabric>,
    /// The ID for each index.
    ids: Vec<NodeId>,
}

/// A fabric with the `ibfabric.Fabric` that it is behind, for a result that spans several.
pub(crate) struct OwnedFabric {
    pub(crate) fabric: Arc<ibfabric::Fabric>,
    pub(crate) owner: Py<PyAny>,
}

impl OwnedFabric {
    pub(crate) fn of(owner: &Owner<'_>) -> PyResult<Self> {
        let fabric = Fabric::behind(owner)?.inner.clone();
        Ok(Self { fabric, owner: owner.clone().unbind() })
    }
}

impl Fabric {
    pub(crate) fn new(fabric: impl Into<Arc<ibfabric::Fabric>>) -> Self {
        let inner = fabric.into();
        let ids = inner.nodes().map(Node::id).collect();
        Self { inner, ids }
    }

    /// A new `ibfabric.Fabric`.
    pub(crate) fn new_owner<'py>(py: Python<'py>, fabric: &Arc<ibfabric::Fabric>) -> Object<'py> {
        py.import("ibfabric")?.getattr("Fabric")?.call1((Self::new(fabric.clone()),))
    }

    /// The one behind an `ibfabric.Fabric`.
    pub(crate) fn behind<'py>(owner: &Owner<'py>) -> PyResult<PyRef<'py, Self>> {
        Ok(owner.getattr("_native")?.extract()?)
    }

    fn node(&self, index: usize) -> Node<'_> {
        self.inner.node(self.ids[index])
    }

    pub(crate) fn port(&self, node: usize, number: u8) -> Port<'_> {
        self.node(node).port(number).expect("it came from this fabric")
    }

    /// How many nodes before this one have its GUID. That tells duplicates apart.
    pub(crate) fn duplicates_before(&self, node: Node<'_>) -> usize {
        let mut count = 0;
        for other in self.inner.nodes_by_guid(node.guid()) {
            if other.id() == node.id() {
                break;
            }
            // The lookup also gives nodes that have this as the GUID of a port.
            if other.guid() == node.guid() {
                count += 1;
            }
        }
        count
    }
}

#[pymethods]
impl Fabric {
    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        names: Option<PathBuf>,
        routes: Option<PathBuf>,
    ) -> PyResult<Self> {
        let names = name_map(py, names)?;
        let load = || {
            let fabric = ibfabric::Fabric::load(path)?.with_more_names(&names);
            match routes {
                Some(routes) => fabric.load_routes(routes),
                None => Ok(fabric),
            }
        };
        Ok(Self::new(detached(py, load)?))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self::new(detached(py, || ibfabric::Fabric::from_bytes(bytes))?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        detached(py, || self.inner.save(path))
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        detached(py, || self.inner.to_json())
    }

    fn rows(&self, name: &str) -> PyResult<Rows> {
        let rows = fabric_tables::rows(self.inner.clone(), name);
        rows.ok_or_else(|| invalid(format_args!("a fabric has no table of {name}")))
    }

    fn sweeps(&self) -> Vec<Sweep> {
        self.inner.sweeps().iter().cloned().map(Sweep).collect()
    }

    fn with_sweep(&self, sweep: &Sweep) -> Self {
        Self::new((*self.inner).clone().with_sweep(sweep.0.clone()))
    }

    /// Each GUID that several nodes have, and how many they are.
    fn other_subnets(&self) -> Vec<String> {
        self.inner.origin().other_subnets.clone()
    }

    fn duplicate_guids(&self) -> Vec<(String, usize)> {
        let sets = self.inner.duplicate_guids();
        sets.iter().map(|nodes| (nodes[0].guid().to_string(), nodes.len())).collect()
    }

    fn equals(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.inner, &other.inner) || self.inner == other.inner
    }

    fn node_count(&self) -> usize {
        self.ids.len()
    }

    fn complete(&self) -> bool {
        self.inner.is_complete()
    }

    fn survey_complete(&self) -> bool {
        self.inner.is_survey_complete()
    }

    fn unknown_gaps(&self) -> Vec<&str> {
        self.inner.unknown_gaps().collect()
    }

    fn summary(&self) -> String {
        self.inner.to_string()
    }

    fn time(&self) -> Option<SystemTime> {
        self.inner.origin().time
    }

    fn simulated(&self) -> bool {
        self.inner.origin().simulated
    }

    fn local_port<'py>(&self, owner: &Owner<'py>) -> Object<'py> {
        optional(self.inner.local_port(), owner)
    }

    fn find<'py>(&self, query: &str, owner: &Owner<'py>) -> Object<'py> {
        self.inner.find(query).map_err(exception)?.to_object(owner)
    }

    fn find_all<'py>(&self, query: &str, owner: &Owner<'py>) -> Object<'py> {
        // Its only error is that there are none.
        tuple(self.inner.find_all(query).unwrap_or_default(), owner)
    }

    fn ports_of<'py>(&self, node: usize, owner: &Owner<'py>) -> Object<'py> {
        tuple(self.node(node).ports(), owner)
    }

    fn neighbors<'py>(&self, node: usize, owner: &Owner<'py>) -> Object<'py> {
        tuple(self.node(node).neighbors(), owner)
    }

    fn peer<'py>(&self, node: usize, number: u8, owner: &Owner<'py>) -> Object<'py> {
        optional(self.port(node, number).peer(), owner)
    }

    fn link<'py>(&self, node: usize, number: u8, owner: &Owner<'py>) -> Object<'py> {
        optional(self.port(node, number).link(), owner)
    }

    fn shortest_path<'py>(&self, start: usize, end: usize, owner: &Owner<'py>) -> Object<'py> {
        let py = owner.py();
        match py.detach(|| self.inner.shortest_path(self.node(start), self.node(end))) {
            Some(exits) => tuple(exits, owner),
            None => Ok(none(py)),
        }
    }

    fn managers<'py>(&self, owner: &Owner<'py>) -> Object<'py> {
        match self.inner.managers() {
            Some(managers) => tuple(managers, owner),
            None => Ok(none(owner.py())),
        }
    }

    fn check<'py>(&self, rules: Rules<'py>, owner: &Owner<'py>) -> Object<'py> {
        let options = rules.into_options()?;
        let report = owner.py().detach(|| self.inner.check(&options));
        report.to_object(owner)
    }

    fn routes<'py>(&self, owner: &Owner<'py>) -> Object<'py> {
        detached(owner.py(), || self.inner.routes())?.to_object(owner)
    }

    fn inventory<'py>(&self, listing: Listing, owner: &Owner<'py>) -> Object<'py> {
        let options = listing.into_options()?;
        detached(owner.py(), || self.inner.inventory(&options))?.to_object(owner)
    }

    fn routes_through<'py>(&self, node: &str, number: u8, owner: &Owner<'py>) -> Object<'py> {
        detached(owner.py(), || self.inner.routes_through(node, number))?.to_object(owner)
    }

    fn trace<'py>(&self, source: &str, destination: &str, owner: &Owner<'py>) -> Object<'py> {
        detached(owner.py(), || self.inner.trace(source, destination))?.to_object(owner)
    }

    fn trace_rails<'py>(&self, source: &str, destination: &str, owner: &Owner<'py>) -> Object<'py> {
        tuple(&detached(owner.py(), || self.inner.trace_rails(source, destination))?, owner)
    }

    fn why<'py>(
        &self,
        host: &str,
        peer: Option<String>,
        baseline: Option<&Self>,
        owner: &Owner<'py>,
    ) -> Object<'py> {
        let options = why_options(peer, baseline);
        detached(owner.py(), || self.inner.why_with(host, &options))?.to_object(owner)
    }

    fn diff<'py>(&self, old: &Owner<'py>, counters: bool, owner: &Owner<'py>) -> Object<'py> {
        diff::between(old, owner, counters)
    }

    fn shape<'py>(&self, owner: &Owner<'py>) -> Object<'py> {
        let shape = owner.py().detach(|| self.inner.shape());
        ShapeRecord { fabric: &self.inner, shape: &shape }.to_object(owner)
    }

    fn cabling<'py>(&self, files: PlanFiles, owner: &Owner<'py>) -> Object<'py> {
        let plan = plan(&files)?;
        detached(owner.py(), || self.inner.cabling(&plan))?.to_object(owner)
    }

    fn plan(&self, py: Python<'_>) -> String {
        py.detach(|| format::plan(&self.inner).to_string())
    }

    /// The text, and a line on each host or adapter that it leaves out.
    fn slurm(
        &self,
        py: Python<'_>,
        blocks: bool,
        hosts: Option<&str>,
    ) -> PyResult<(String, Vec<String>)> {
        let mut options = SlurmOptions::default().blocks(blocks);
        if let Some(hosts) = hosts {
            options = options.hosts(parse(hosts)?);
        }
        let topology = detached(py, || self.inner.slurm(&options))?;
        let absent = topology.absent().iter().map(|name| format!("{name} is not on the fabric"));
        let unnamed =
            topology.unnamed().iter().map(|port| format!("{port} has no usable host name"));
        Ok((topology.to_string(), absent.chain(unnamed).collect()))
    }

    /// The names in a list that no host on the fabric has.
    fn absent(&self, py: Python<'_>, hosts: &str) -> PyResult<Vec<String>> {
        let hosts = parse(hosts)?;
        Ok(py.detach(|| self.inner.job(&hosts).absent().into_iter().map(String::from).collect()))
    }

    fn topology(&self, py: Python<'_>) -> String {
        py.detach(|| format::topology(&self.inner).to_string())
    }

    fn dot(&self, py: Python<'_>) -> String {
        py.detach(|| format::dot(&self.inner).to_string())
    }

    fn svg(&self, py: Python<'_>) -> String {
        py.detach(|| format::svg(&self.inner).to_string())
    }

    fn svg_of_findings(&self, py: Python<'_>, report: &Report) -> String {
        py.detach(|| format::svg(&self.inner).findings(&report.0).to_string())
    }

    fn svg_of_load(&self, py: Python<'_>, earlier: &Sweep, later: &Sweep) -> String {
        let rates = Rates::between(&self.inner, &earlier.0, &later.0);
        py.detach(|| format::svg(&self.inner).load(rates).to_string())
    }
}
