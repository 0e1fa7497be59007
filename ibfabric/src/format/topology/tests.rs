use super::topology;
use crate::model::UnknownGap;
use crate::sim::Simulator;
use crate::testing::{demo, facts, port, random_fabric, scanner};
use crate::{DiscoverOptions, Fabric, Guid, Lid, NameMap, NodeKind};

const CLEAN: &str = r#"#
# Topology file: generated on Mon Jan  5 09:00:00 2026
#
# Initiated from node 0002c90300000010 port 0002c90300000011

vendid=0x2c9
devid=0xd2f0
sysimgguid=0x2c90200000010
switchguid=0x2c90200000010(2c90200000010)
Switch	200 "S-0002c90200000010"		# "Voltaire 4036 # "rack" 2" enhanced port 0 lid 1 lmc 0
[13]	"H-0002c90300000010"[1](2c90300000011) 		# "node1 mlx5_0 " lid 4 2xNDR
[129]	"R-0002c90400000010"[8](2c90400000018) 		# "gateway" lid 65535 1xXDR

vendid=0x2c9
devid=0x1021
caguid=0x2c90300000010
Ca	2 "H-0002c90300000010"		# "node1 mlx5_0 "
[1](2c90300000011) 	"S-0002c90200000010"[13]		# lid 4 lmc 2 "Voltaire 4036 # "rack" 2" lid 1 2xNDR

vendid=0x2c9
devid=0xc839
rtguid=0x2c90400000010
Rt	8 "R-0002c90400000010"		# "gateway"
[8](2c90400000018) 	"S-0002c90200000010"[129]		# lid 65535 lmc 0 "Voltaire 4036 # "rack" 2" lid 1 1xXDR
"#;

fn read(text: &str) -> Fabric {
    Fabric::from_bytes(text.as_bytes()).unwrap()
}

fn changed(from: &str, to: &str) -> String {
    assert!(CLEAN.contains(from), "{from}");
    CLEAN.replace(from, to)
}

#[test]
fn writes_what_it_read() {
    let fabric = read(CLEAN);
    let written = topology(&fabric).to_string();
    assert!(written.lines().skip(2).eq(CLEAN.lines().skip(2)), "{written}");

    let local = fabric.local_port().unwrap();
    assert_eq!((local.guid(), local.lid()), (Some(Guid(0x2c90300000011)), Some(Lid(4))));
    assert_eq!(local.rate().unwrap().to_string(), "2xNDR");
    assert_eq!(local.peer().unwrap().to_string(), "Voltaire 4036 # \"rack\" 2 port 13");
    assert_eq!(fabric.find("gateway").unwrap().kind(), NodeKind::Router);
}

#[test]
fn every_form_reads_as_the_clean_file() {
    let forms = [
        format!("\u{feff}{CLEAN}"),
        format!(
            "[root@head ~]# ibnetdiscover\nibwarn: [12] mad_rpc: failed\n{CLEAN}[root@head ~]# "
        ),
        format!("{CLEAN}\rswitch [ ha-active ] (config) # "),
        changed("\n", "\r\r\n"),
        changed("\n", "\r"),
        changed("\n", "\n\n  "),
        changed("\t", ""),
        changed("\t", "        "),
        changed("[13]\t", "[13](13)\t").replace("[129]\t", "[129](1/2/1)\t"),
        changed("[1](2c90300000011)", "[1](1)(2c90300000011)"),
        changed("[1](2c90300000011)", "[1](B9D0F0/0/0/1)(2c90300000011)")
            .replace("\"[13]", "\"[13](13)"),
        changed("vendid=0x2c9", "vendid=0x000002C9"),
        changed("[13]", "[13][ext 6]")
            .replace("\nvendid", "\nChassis 1 (guid 0x1)\nNon-Chassis Nodes\nvendid"),
        changed("(2c90200000010)", "(2c90200000010)\t# ISR9288 Spine 1 Chip 1"),
        changed("xNDR", "xNDR s=4 w=16 v=4"),
        changed("Switch", "SWITCH")
            .replace("lid", "LID")
            .replace("xNDR", "Xndr")
            .replace("devid=", "DevID = "),
    ];
    for form in forms {
        assert_eq!(read(&form), read(CLEAN), "{form}");
    }
}

#[test]
fn what_a_file_does_not_state_stays_unknown() {
    let fabric = read(
        "Switch 4 \"S-0000000000000001\"\n[2] \"H-0000000000000002\"[1]\nCa 1 \"H-0000000000000002\"",
    );
    let again = read(&topology(&fabric).to_string());
    for fabric in [fabric, again] {
        let port = fabric.links().next().unwrap().ends()[1];
        assert_eq!((port.guid(), port.lid(), port.rate(), port.state()), (None, None, None, None));
        assert_eq!((port.node().vendor_id(), fabric.local_port()), (None, None));
        assert_eq!(port.peer().unwrap().node().has_enhanced_port0(), None);
    }
}

#[test]
fn a_malformed_line_is_reported_with_its_number() {
    let cut = |at: &str| CLEAN[..CLEAN.rfind(at).unwrap()].to_owned();
    for (text, message) in [
        (changed("devid=0x1021", "devid=zz"), "line 15: expected a hexadecimal number"),
        (changed("devid=0x1021", "devid=0x10210"), "line 15: the number is too large"),
        (changed("Ca\t2", "Ca\t300"), "line 17: expected from 1 to 254 ports"),
        (changed("lid 4 2xNDR", "lid 4 3xNDR"), "line 11: expected a width and a speed"),
        (changed("lid 4 lmc", "lid 70000 lmc"), "line 18: expected a LID"),
        (changed("lmc 2", "lmc 8"), "line 18: expected an LMC"),
        (
            changed("[129]\t\"R", "[201]\t\"R"),
            "line 12: Voltaire 4036 # \"rack\" 2 has ports 1 to 200",
        ),
        (changed("[129]\t\"R", "oops\t\"R"), "line 12: expected a node, a port or a # comment"),
        (changed("\"[13]", "\"[14]"), "line 18: node1 mlx5_0 port 1 is also cabled to"),
        (
            format!("{CLEAN}Ca 1 \"H-0002c90300000010\""),
            "line 25: \"H-0002c90300000010\" is described twice",
        ),
        (cut("vendid"), "line 18: the file ends after this line, and has no node \"R-0002c904"),
        (
            cut("Rt"),
            "line 22: the file ends after this line, and the node of line 20 has no Switch",
        ),
        (cut("[129]"), "line 24: gateway port 8 is also cabled to"),
        (NETLIST.replace("\"yew\"\n[2]", "\"yew\" w=32\n[2]"), "line 2: expected a width's mask"),
        (
            format!("{NETLIST}[1] \"edge\"[2] w=1\n"),
            "line 3: the ends of edge port 2 <-> elm port 1 have no width",
        ),
        ("hello\n".into(), "not a topology file"),
    ] {
        let error = Fabric::from_bytes(text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn any_fabric_survives_writing_and_reading() {
    for seed in 0..100 {
        let mut fabric = random_fabric(seed);
        assert_eq!(read(&topology(&fabric).to_string()), fabric, "seed {seed}");

        let guid = fabric.nodes[0].guid;
        fabric.nodes.last_mut().unwrap().guid = guid;
        assert_eq!(facts(&read(&topology(&fabric).to_string())), facts(&fabric), "seed {seed}");
    }
}

#[test]
fn a_partial_fabric_is_still_partial_when_read_back() {
    let mut simulator = Simulator::new(demo()).unwrap();
    simulator.lose_on(port(&demo(), "leaf1", 7), 1.0);
    let found = scanner(simulator).discover_with(&DiscoverOptions::default().max_hops(2)).unwrap();
    let again = read(&topology(&found).to_string());
    assert_eq!((again.gaps(), again.origin().max_hops), (found.gaps(), Some(2)));
    assert_eq!(again.gaps().len(), 1);
}

#[test]
fn a_mapped_name_too_long_for_a_description_is_kept() {
    let (guid, name) = (demo().find("leaf1").unwrap().guid(), "x".repeat(100));
    let text = topology(&demo().with_names(NameMap::from_iter([(guid, &name)]))).to_string();
    assert_eq!(read(&text).find(&name).unwrap().guid(), guid);
}

#[test]
fn a_fabric_with_an_unknown_gap_is_still_incomplete_when_read_back() {
    let mut fabric = read(CLEAN);
    let tables = UnknownGap { message: "cannot read the \"tables\": # 2".into(), record: None };
    fabric.sections.unknown.gaps = vec![UnknownGap::unexplained(), tables];

    let text = topology(&fabric).to_string();
    assert!(text.contains("\n# Incomplete: cannot read the \"tables\": # 2\n"), "{text}");
    assert!(!read(&text).is_complete());
    assert_eq!(read(&text), fabric);
}

#[test]
fn the_reason_why_a_file_is_incomplete_stays_a_line_of_text() {
    let reason = |line: &str| {
        let fabric = read(&format!("{line}\n{CLEAN}"));
        fabric.unknown_gaps().collect::<String>()
    };
    assert_eq!(reason("#incomplete : a\x1b[2J\u{9b}b"), "a [2J b");
    assert_eq!(reason("# Incomplete:"), UnknownGap::unexplained().message);
    assert_eq!(reason(&format!("# Incomplete: {}", "é".repeat(5000))), "é".repeat(1024));
    assert_eq!(reason("#\u{a0}Incomplete:\u{a0}pasted"), "pasted");
    assert_eq!(reason("# Incomplete list of our racks"), "");
}

#[test]
fn a_gap_in_an_unknown_attribute_is_kept_and_a_damaged_one_is_refused() {
    let with_gap = |gap: &str| format!("{CLEAN}# Gap: \"S-0002c90200000010\"{gap}\n");

    let fabric = read(&with_gap("[13] CableInfo timeout 0,1"));
    assert!(fabric.gaps().is_empty() && !fabric.is_complete());
    let message = "cannot read CableInfo, which this release does not know: no answer";
    assert_eq!(Vec::from_iter(fabric.unknown_gaps()), [message]);
    assert_eq!(read(&topology(&fabric).to_string()), fabric);

    for (gap, message) in [
        (" PortInfo timeout 0,1", "line 25: the gap names no known place"),
        ("[13] CableInfo", "line 25: expected the gap's attribute, cause and route"),
    ] {
        let error = Fabric::from_bytes(with_gap(gap).as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

const NETLIST: &str =
    "Switch 4 \"edge\"\n[1] \"yew\"\n[2] \"elm\"\n\nHca 1 \"yew\"\nHca 1 \"elm\"\n";

#[test]
fn a_netlist_has_names_and_cables_and_nothing_else() {
    let fabric = read(&format!("{NETLIST}do Baselid \"edge\"[0] 7\n"));
    let written = topology(&fabric).to_string();
    assert!(!written.contains("guid=") && !written.contains('('), "{written}");
    for fabric in [read(&written), read(&fabric.to_json().unwrap()), fabric] {
        let port = fabric.find("yew").unwrap().port(1).unwrap();
        assert_eq!(port.peer().unwrap().to_string(), "edge port 1");
        assert_eq!((port.guid(), port.lid(), port.rate()), (None, None, None));
        assert!(fabric.nodes().all(|node| !node.is_guid_known()));
    }
}

#[test]
fn a_netlist_is_simulated_as_a_fabric_that_works() {
    let report = scanner(Simulator::new(read(NETLIST)).unwrap()).check().unwrap();
    assert!(!report.has_faults() && report.is_complete(), "{report}");
    assert!(report.fabric().nodes().all(|node| !node.is_guid_known()));
}

#[test]
fn a_netlists_nodes_are_compared_by_name_and_never_by_their_numbers() {
    let changes = |new: &Fabric, old: &Fabric| {
        Vec::from_iter(new.diff(old).changes().iter().map(|change| change.code()))
    };
    // In the other order, each host has the other's number.
    let reordered = NETLIST.replace("Hca 1 \"yew\"\nHca 1 \"elm\"", "Hca 1 \"elm\"\nHca 1 \"yew\"");
    assert_eq!(changes(&read(&reordered), &read(NETLIST)), [""; 0]);

    let real = read(&NETLIST.replace("Switch", "switchguid=0x7\nSwitch").replace(
        "Hca 1 \"yew\"\nHca 1 \"elm\"",
        "caguid=0x100002\nHca 1 \"yew\"\ncaguid=0x100000\nHca 1 \"elm\"",
    ));
    let simulated = scanner(Simulator::new(read(NETLIST)).unwrap()).discover().unwrap();
    for sketch in [read(NETLIST), simulated] {
        assert_eq!([changes(&real, &sketch), changes(&sketch, &real)], [[""; 0]; 2]);
    }
    let swapped = NETLIST.replace("[1] \"yew\"\n[2]", "[2] \"yew\"\n[1]");
    assert_eq!(changes(&real, &read(&swapped)), ["swapped"]);
}

#[test]
fn an_included_file_is_not_read_and_is_said_to_be_missing() {
    let fabric = read(&format!("{NETLIST}include \"more.net\"\n"));
    let message = "line 7 includes another file, which is not read";
    assert_eq!(Vec::from_iter(fabric.unknown_gaps()), [message]);
}

#[test]
fn a_guid_that_is_not_known_is_never_written_as_zero() {
    let text = changed("(2c90300000011)", "").replace("(2c90200000010)", "");
    let fabric = read(&text);
    let mut written = topology(&fabric).to_string();
    for node in fabric.nodes() {
        let links = crate::format::LinkInfo::default();
        written += &format!("{}{}", links.node(node), links.one_line(true).node(node));
        written += &crate::format::port_lines(node).to_string();
    }
    assert!(!written.contains("(0)") && !written.contains(&"0".repeat(16)), "{written}");
    assert_eq!(read(&topology(&fabric).to_string()), fabric);
}

#[test]
fn a_file_with_guids_may_be_written_by_hand_with_lines_at_one_end_or_both() {
    let text = "Switch 8 \"S-0000000000000001\"\n[1] \"S-0000000000000002\"[1]\n\
        [2] \"H-0000000000000003\"[1]\nSwitch 8 \"S-0000000000000002\"\n\
        [1] \"S-0000000000000001\"[1]\nCa 1 \"H-0000000000000003\"\n";
    assert_eq!(read(text).links().count(), 2);
}
