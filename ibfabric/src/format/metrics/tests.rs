use std::collections::BTreeSet;

use super::metrics;
use crate::sim::Simulator;
use crate::testing::{Design, FabricBuilder, demo, scanner};
use crate::{CheckOptions, Counter, Monitor};

fn of(simulator: Simulator) -> String {
    let update = Monitor::new(CheckOptions::default()).update(&mut scanner(simulator)).unwrap();
    metrics(&update).to_string()
}

fn values(text: &str, name: &str) -> Vec<f64> {
    let lines = text.lines().filter(|line| line.starts_with(&format!("{name}{{")));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

/// promtool passes a series that comes twice.
#[track_caller]
fn assert_each_series_once(text: &str) {
    let mut seen = BTreeSet::new();
    for line in text.lines() {
        let series = if line.starts_with('#') { line } else { line.rsplit_once(' ').unwrap().0 };
        assert!(seen.insert(series), "{line}");
    }
}

#[test]
fn rates_are_the_exporters_up_to_edr_and_right_from_hdr_on() {
    for (rate, data, raw) in [
        ("4xQDR", 32.0, 40.0),
        ("4xFDR10", 40.0, 41.25),
        ("4xFDR", 54.56, 56.25),
        ("4xEDR", 100.0, 103.125),
        ("2xHDR", 100.0, 106.25),
        ("4xNDR", 400.0, 425.0),
        ("4xXDR", 800.0, 850.0),
    ] {
        let mut builder = FabricBuilder::new();
        let switch = builder.switch("leaf", 1);
        builder.rate(rate.parse().unwrap()).host("host", switch, 1);
        let text = of(Simulator::new(builder.topology()).unwrap());
        for kind in ["switch_port", "hca"] {
            let gbps = |name| {
                values(&text, &format!("infiniband_{kind}_{name}_bytes_per_second"))[0] * 8.0 / 1e9
            };
            assert_eq!([gbps("rate"), gbps("raw_rate")], [data, raw], "{rate}");
        }
    }
}

#[test]
fn data_is_in_bytes_however_large() {
    let mut simulator = Simulator::demo();
    simulator.set_counter(simulator.at("node01", 1), Counter::XmitData, u64::MAX - 1);
    let sample =
        r#"transmit_data_bytes_total{guid="0x0002c90300100301",port="1"} 73786976294838206456"#;
    assert!(of(simulator).contains(sample));
}

#[test]
fn a_counter_that_a_device_lacks_has_no_sample() {
    let text = of(Simulator::demo());
    assert_eq!(values(&text, "infiniband_switch_port_vl15_dropped_total").len(), 52);
    assert!(!text.contains("qp1_dropped"));
}

#[test]
fn a_name_stays_within_its_label() {
    let mut builder = FabricBuilder::new();
    let switch = builder.switch("a\"} 1\nup 0\t\\", 1);
    builder.host("host", switch, 1);
    let text = of(Simulator::new(builder.topology()).unwrap());
    assert!(text.contains(r#"switch="a\"} 1 up 0 \\"} 1"#), "{text}");
}

#[test]
fn no_series_comes_twice_for_planes_or_for_a_duplicate_guid() {
    let mut site = Design::RAILS.site();
    site.planes = 4;
    let text = of(Simulator::new(site.build()).unwrap());
    assert_each_series_once(&text);
    assert_eq!(values(&text, "infiniband_hca_rate_bytes_per_second"), [100e9; 64]);

    let mut fabric = demo();
    let [first, second] = ["node05", "node25"].map(|name| crate::testing::port(&fabric, name, 1));
    let (node, guid) = (fabric.port(second).node().id(), fabric.port(first).node().guid());
    fabric.node_mut(node).guid = guid;
    fabric.port_mut(second).guid = fabric.port(first).guid().unwrap();
    let text = of(Simulator::new(fabric.finish()).unwrap());
    assert_each_series_once(&text);
    assert_eq!(values(&text, "infiniband_hca_port_receive_packets_total").len(), 34);
    assert!(text.contains("\nibfabric_unread_ports 2\n"));
}
