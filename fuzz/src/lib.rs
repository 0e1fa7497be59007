//! What the fuzz targets share.

use ibfabric::sim::Simulator;
use ibfabric::{
    CheckOptions, Fabric, InventoryOptions, Options, Rates, Scanner, SlurmOptions, format,
};

/// Does all that `--load` and `--sim` can do with a file. Its content tells its format, so the
/// targets for the formats differ only in the files that they start from.
pub fn load_and_simulate(bytes: &[u8]) {
    let fabric = match Fabric::from_bytes(bytes) {
        Ok(fabric) => fabric,
        Err(error) => return assert_is_text(&error.to_string()),
    };
    exercise(&fabric);

    let Ok(simulator) = Simulator::new(fabric) else { return };
    if let Ok(found) = Scanner::simulate(simulator, Options::default()).unwrap().inventory() {
        exercise(found.fabric());
    }
}

/// Does all that can be done with a fabric, however it came about.
pub fn exercise(fabric: &Fabric) {
    match fabric.to_json() {
        Ok(snapshot) => assert_eq!(&Fabric::from_bytes(snapshot.as_bytes()).unwrap(), fabric),
        // A topology file can give a longer name than a snapshot takes.
        Err(error) => assert!(error.to_string().contains("over the limit"), "{error}"),
    }

    let topology = format::topology(fabric).to_string();
    let again = Fabric::from_bytes(topology.as_bytes()).unwrap();
    assert_eq!(again.to_string(), fabric.to_string());

    let mut text = fabric.check(&CheckOptions::default()).to_string();
    text += &again.diff(fabric).to_string();
    text += &format!("{topology}{}{}", format::dot(fabric), format::svg(fabric));
    for node in fabric.nodes() {
        let links = format::LinkInfo::default().node(node);
        text += &format!("{}{}{links}", format::node_line(node), format::port_lines(node));
    }
    text += &format!("{}{}", fabric.shape(), format::plan(fabric));
    if let Ok(topology) = fabric.slurm(&SlurmOptions::default()) {
        text += &topology.to_string();
    }
    if let (Ok(routes), Ok(tables)) = (fabric.routes(), format::TableLayout::of_all(fabric)) {
        text += &format!("{routes}{tables}");
    }
    if let Ok(inventory) = fabric.inventory(&InventoryOptions::default()) {
        text += &format!("{inventory}{}", format::inventory_csv(&inventory));
        text += &inventory.remarks().concat();
    }
    assert_is_text(&text);

    for rates in Rates::of(fabric).iter().flat_map(Rates::worst_first) {
        assert!(rates.xmit_bytes_per_second().is_none_or(|rate| rate.is_finite() && rate >= 0.0));
    }
}

/// Panics if a text could command a terminal.
pub fn assert_is_text(text: &str) {
    assert!(!text.contains(|it: char| it.is_control() && !"\n\t".contains(it)), "{text:?}");
}
