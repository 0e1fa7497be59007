use crate::format::{LinkInfo, node_line, port_lines, topology};
use crate::sim::Simulator;
use crate::testing::{demo, random_fabric, scanner};
use crate::{CheckOptions, Fabric, Guid, Lid, NodeKind, PhysState, PortState, Speed, Width};

const PORTS: &str = "\
DR path slid 0; dlid 0; 0,1 -> new Switch {0000000000000100} portnum 0 lid 0-0 \"\"
SW     1  3 0x0000000000000100 4x ???                                    'rack's # 2 - a'
SW     1  2 0x0000000000000100 12x FDR10 - RT     0  8 0x0000000000000308 ( 'rack's # 2 - a' - '' )
SW     1  1 0x0000000000000100 4x EDR - CA     2  1 0x0000000000000201 ( 'rack's # 2 - a' - 'fir mlx5_0' )
RT     0  8 0x0000000000000308 12x FDR10 - SW     1  2 0x0000000000000100 ( '' - 'rack's # 2 - a' )
CA     2  1 0x0000000000000201 4x EDR - SW     1  1 0x0000000000000100 ( 'fir mlx5_0' - 'rack's # 2 - a' )
";

const LINKS: &str = r#"Switch: 0x0000000000000100 19" rack: top:
           1    1[ 6] ==( 1X          10.0 Gbps Initialize/  LinkUp) (HOQ:16 VL_Stall:7)==>       0    1[  ] "fir" (Could be 4X Could be FDR10 (Found link at QDR but expected speed is FDR10))
           1    2[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>       0    1[  ] "fir" (Could be 2X )
           1    3[  ] ==(                Down/Disabled)==>             [  ] "" ( )
           1    4[  ] ==( 4X      undefined (3) Active/  LinkUp)==>      "Port not available"
CA: fir:
      0x0000000000000301      0    1[  ] ==( 4X  10.0 Gbps (FDR10) Active/  LinkUp)==>       1    2[  ] "19" rack: top" (Could be 2X )
CA: fir:
      0x0000000000000201      0    1[  ] ==( 1X          10.0 Gbps Initialize/  LinkUp)==>       1    1[ 6] "19" rack: top" (Could be 4X Could be FDR10)
"#;

fn read(text: &str) -> Fabric {
    Fabric::from_bytes(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn error(text: &str) -> String {
    Fabric::from_bytes(text.as_bytes()).unwrap_err().to_string()
}

fn listings(fabric: &Fabric) -> [String; 3] {
    let links = |layout: LinkInfo| fabric.nodes().map(|it| layout.node(it).to_string()).collect();
    let ports = fabric.nodes().map(|node| port_lines(node).to_string()).collect();
    [ports, links(LinkInfo::default()), links(LinkInfo::default().one_line(true))]
}

fn discovered(fabric: Fabric) -> Fabric {
    scanner(Simulator::new(fabric).unwrap()).discover().unwrap()
}

#[test]
fn a_list_of_ports_gives_cables_and_leaves_the_rest_unknown() {
    let fabric = read(PORTS);
    assert_eq!(fabric.to_string(), "1 switch, 1 CA, 1 router, 2 cables");
    let switch = fabric.find("rack's # 2 - a").unwrap();
    let rates = Vec::from_iter(switch.ports().map(|port| port.rate().map(|it| it.to_string())));
    assert_eq!(rates, [Some("4xEDR".into()), Some("12xFDR10".into()), None]);
    assert!(switch.ports().all(|port| port.state().is_none() && port.lmc().is_none()));
    assert_eq!((switch.guid(), switch.is_guid_known()), (Guid(0x100), true));

    let fir = fabric.find("fir").unwrap();
    assert_eq!((fir.is_guid_known(), fir.device_id(), fir.lid()), (false, None, Some(Lid(2))));
    assert_eq!(node_line(fir).to_string(), "Ca\t: ? ports ? \"fir mlx5_0\"");
    assert_eq!(fir.port(1).unwrap().guid(), Some(Guid(0x201)));
}

#[test]
fn iblinkinfo_gives_states_labels_best_rates_and_gaps() {
    let fabric = read(LINKS);
    let port = |number| fabric.find("19\" rack: top").unwrap().port(number).unwrap();
    let best = |number| port(number).link().map(|it| (it.best_width(), it.best_speed()));

    // Neither adapter has a LID, and both have one name.
    let guids = [1, 2].map(|number| port(number).peer().unwrap().guid().unwrap());
    assert_eq!(guids, [Guid(0x201), Guid(0x301)]);
    assert_eq!((port(1).state(), port(1).label()), (Some(PortState::Init), Some("ext 6")));
    assert_eq!(best(1), Some((Some(Width::X4), Some(Speed::Fdr10))));
    assert_eq!(best(2), Some((None, Some(Speed::Fdr10))));
    assert_eq!((port(3).phys_state(), port(3).rate()), (Some(PhysState::Disabled), None));
    assert_eq!((port(4).width(), port(4).speed()), (Some(Width::X4), None));
    assert_eq!(fabric.to_string(), "1 switch, 2 CAs, 2 cables, 1 gap");

    assert_eq!(read(&fabric.to_json().unwrap()), fabric);
    let simulated = discovered(fabric.clone());
    let diff = simulated.diff(&fabric);
    assert!(diff.changes().is_empty(), "{diff}");
    let link = simulated.links().next().unwrap();
    assert_eq!(link.best_width(), Some(Width::X4));
}

#[test]
fn any_fabric_keeps_its_cables_in_each_layout() {
    for seed in 0..150 {
        let fabric = discovered(random_fabric(seed));
        if fabric.links().next().is_none() {
            continue;
        }
        for (index, text) in listings(&fabric).iter().enumerate() {
            let listed = read(text);
            assert_eq!(listed.switches().count(), fabric.switches().count(), "{text}");
            // `iblinkinfo -l` does not tell a router from an adapter.
            if index == 2 && fabric.nodes().any(|node| node.kind() == NodeKind::Router) {
                continue;
            }
            assert_eq!(listed.to_string(), fabric.to_string(), "seed {seed}");
            let saved =
                [listed.to_json().unwrap(), topology(&listed).to_string()].map(|it| read(&it));
            for listed in [&listed, &saved[0], &saved[1]] {
                for diff in [listed.diff(&fabric), fabric.diff(listed)] {
                    assert!(diff.is_empty() && diff.unseen().is_empty(), "seed {seed}: {diff}");
                }
            }
        }
    }
}

#[test]
fn planes_stay_one_adapter() {
    let text = include_str!("../../../tests/command/cases/planes.topo");
    let fabric = discovered(read(text));
    for text in listings(&fabric) {
        assert_eq!(read(&text).to_string(), fabric.to_string());
        assert!(!read(&text).check(&CheckOptions::default()).has_faults(), "{text}");
    }
}

#[test]
fn an_adapter_with_another_port_guid_is_replaced() {
    let fabric = discovered(demo());
    let guid = fabric.find("node07").unwrap().port(1).unwrap().guid().unwrap();
    let listed = read(&listings(&fabric)[0].replace(&guid.to_string(), "0x0000000000000077"));
    let diff = listed.diff(&fabric);
    assert_eq!(Vec::from_iter(diff.changes().iter().map(|it| it.code())), ["replaced"]);
}

#[test]
fn what_cannot_be_joined_is_refused_with_its_line() {
    let without = |text: &str, part: &str| -> String {
        text.split_inclusive('\n').filter(|line| !line.contains(part)).collect()
    };
    let alike = LINKS.replace("1    2[  ] \"19", "1    1[  ] \"19");
    let [_, links, _] = listings(&discovered(demo()));
    let down_only = without(&links, "Active");
    for (text, message) in [
        (alike, "line 9: line 7 has the same LIDs, ports and names"),
        (without(LINKS, "0x0000000000000301"), "no line for fir port 1 that leads back to line 3"),
        (without(LINKS, "CA: "), "line 6: expected a Switch: or CA: line before this port"),
        (down_only, "has no cable, as if it had been filtered"),
        (PORTS.replace("4x EDR", "4x QXR"), "line 4: expected a speed, such as HDR"),
        (
            PORTS.replace("EDR - CA", "EDR - CA\n"),
            "line 4: expected a LID from 0 to 65535. Was the line wrapped?",
        ),
        (PORTS.replace("CA     2  1", "CA 70000  1"), "line 4: expected a LID from 0 to 65535"),
    ] {
        assert!(error(&text).contains(message), "{}", error(&text));
    }
}

#[test]
fn a_cut_among_the_free_ports_of_the_last_switch_shows() {
    let lines = Vec::from_iter(PORTS.split_inclusive('\n'));
    let free = "SW 1 1 0x0000000000000100 4x SDR 'a'\n";
    let text = [lines[4], lines[1], lines[2], free].concat();
    assert_eq!(read(&text).links().count(), 1);
    assert!(error(text.strip_suffix(free).unwrap()).contains("its last switch below 2"));
}

#[test]
fn more_nodes_than_the_limit_are_refused() {
    let line = |guid| format!("CA 1 1 {guid:#x} 4x SDR ''\n");
    let text: String = (1..=Fabric::MAX_NODES + 1).map(line).collect();
    assert_eq!(error(&text), format!("line 100001: {}", Fabric::over_limit()));
}

#[test]
fn a_mail_may_add_remarks_and_no_break_spaces() {
    for text in [PORTS, LINKS] {
        let remarks = "0x0002c90300001234\n32\nSW 3 is the one\n";
        assert_eq!(read(&format!("{remarks}{text}{remarks}")), read(text));
        assert_eq!(read(&text.replace(' ', "\u{a0}")), read(text));
        assert_eq!(read(&text.replace(")\n", ")  <-- this one\n")), read(text));
    }
}
