//! Reading tables. `tests/` has what the stock tools print under ibsim.

use crate::{Cause, Fabric, Lid};

const PORTS: &str = "\
SW   1 16 0x0000000000000100 4x EDR - CA 200  1 0x0000000000000301 ( 'edge' - 'yew' )
SW   1  1 0x0000000000000100 4x EDR - CA   2  1 0x0000000000000201 ( 'edge' - 'fir' )
CA 200  1 0x0000000000000301 4x EDR - SW   1 16 0x0000000000000100 ( 'yew' - 'edge' )
CA   2  1 0x0000000000000201 4x EDR - SW   1  1 0x0000000000000100 ( 'fir' - 'edge' )
";

const TABLE: &str = "\
Unicast lids [0x0-0xc8] of switch Lid 1 guid 0x0000000000000100 (edge):
  Lid  Out   Destination
       Port     Info
0x0001 000 : (Switch portguid 0x0000000000000100: 'edge')
0x0002 001 : (Channel Adapter portguid 0x0000000000000201: 'fir')
0x00c8 016 : (Channel Adapter portguid 0x0000000000000301: 'yew')
3 valid lids dumped
";

fn read(text: &str) -> Result<Fabric, String> {
    let fabric = Fabric::from_bytes(PORTS.as_bytes()).unwrap();
    fabric.routes_from_bytes(text.as_bytes()).map_err(|error| error.to_string())
}

/// The entries for the LIDs 2, 3 and 200. `None` is one that is unread.
fn entries(text: &str) -> [Option<Option<u8>>; 3] {
    let fabric = read(text).unwrap();
    assert_eq!(Fabric::from_bytes(fabric.to_json().unwrap().as_bytes()).unwrap(), fabric);
    let table = fabric.find("edge").unwrap().forwarding_table().unwrap();
    [2, 3, 200]
        .map(|lid| table.port(Lid(lid)).inspect_err(|&it| assert_eq!(it, Cause::NotInFile)).ok())
}

const WHOLE: [Option<Option<u8>>; 3] = [Some(Some(1)), Some(None), Some(Some(16))];

#[test]
fn the_port_is_decimal_and_a_lid_without_a_row_has_no_route() {
    assert_eq!(entries(TABLE), WHOLE);
    assert_eq!(entries(&TABLE.repeat(2)), WHOLE);
    let multicast =
        "Multicast mlids [0xc000-0xc3ff] of switch Lid 1 guid 0x100 (edge):\n0xc000 x x\n";
    assert_eq!(entries(&format!("{TABLE}{multicast}1 valid mlids dumped\n")), WHOLE);

    let opensm = "Unicast lids [0-200] of switch Lid 1 guid 0x0000000000000100 ('edge'):\n\
        0x0002 001 # Channel Adapter portguid 0x201: 'fir'\n0x00c8 016 # unknown\n200 lids dumped\n";
    assert_eq!(entries(opensm), WHOLE);
}

#[test]
fn after_an_error_only_the_later_lids_are_unread() {
    let rows = &TABLE[..TABLE.find("0x00c8 ").unwrap()];
    let errors = "ibwarn: [12] _do_madrpc: recv failed\nibroute: iberror: failed: dump tables\n";
    assert_eq!(entries(&format!("{rows}{errors}")), [Some(Some(1)), None, None]);
    let routes = read(&format!("{rows}{errors}")).unwrap().routes().unwrap();
    assert!(!routes.has_faults() && !routes.is_complete(), "{routes}");

    let all_rows = TABLE.replace("3 valid lids dumped\n", errors);
    assert_eq!(entries(&all_rows), WHOLE);
    assert!(read(&all_rows).unwrap().routes().unwrap().is_complete());
}

#[test]
fn a_warning_may_land_anywhere_in_a_line() {
    let warnings = "ibwarn: [12] mad_rpc: failed\nSubnGet(LFT) failed on switch 'edge' DR path slid \
        0; dlid 0; 0,1 Node GUID 0x100 SMA LID 1; MAD status 0x0 AM 0x3\n";
    for at in 0..=TABLE.len() {
        let text = format!("{}{warnings}{}", &TABLE[..at], &TABLE[at..]);
        assert_eq!(entries(&text), [Some(Some(1)), Some(None), None], "{text}");
    }
}

#[test]
fn a_range_of_lids_leaves_the_others_unread() {
    let heading = "Unicast lids [0x3-0x10] of switch Lid 1 guid 0x0000000000000100 (edge):";
    assert_eq!(entries(&format!("{heading}\n0 valid lids dumped\n")), [None, Some(None), None]);
    let from_1 = TABLE[..TABLE.find("0x00c8 ").unwrap()].replace("0x0-0xc8", "0x1-0x10");
    assert_eq!(
        entries(&format!("{from_1}2 valid lids dumped\n")),
        [Some(Some(1)), Some(None), None]
    );
    let ours = TABLE.replace("0x00c8 ", "# LIDs 3 to 63 could not be read: no answer\n0x00c8 ");
    assert_eq!(entries(&ours), [Some(Some(1)), None, Some(Some(16))]);
}

#[test]
fn tables_that_do_not_fit_are_refused_with_their_line() {
    let other = TABLE.replace("0x0002 001", "0x0002 002");
    for (text, message) in [
        (TABLE.replace("100 (edge)", "999 (edge)"), "line 1: the topology has no switch 0x"),
        (TABLE.replace("Lid 1", "Lid 7"), "line 1: edge has LID 7 here, and 1 in the topology"),
        (TABLE.replace("0xc8]", "0xc000]"), "line 1: expected a range of unicast LIDs"),
        (TABLE.replace("0x0002 001", "0x0002 one"), "line 5: expected a LID and a port"),
        (TABLE.replace("0x00c8", "0x00c9"), "line 6: the LID is out of order"),
        (TABLE.replace("0x0002 001", "lost"), "line 7: the table of line 1 has 2 rows, not 3"),
        (format!("{TABLE}{other}"), "line 8: edge has an earlier table, which differs"),
        (PORTS.into(), "not the output of ibroute or dump_fts, or an opensm-lfts.dump"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }

    let netlist = Fabric::from_bytes(b"Switch 4 \"edge\"").unwrap();
    assert!(
        netlist.routes_from_bytes(TABLE.as_bytes()).unwrap_err().to_string().contains("no LIDs")
    );
}

#[test]
fn headings_alone_cannot_ask_for_more_than_the_limit() {
    let heading = "Unicast lids [0x0-0xbfff] of switch Lid 1 guid 0x100 (edge):\n";
    let error = read(&heading.repeat(11_000)).unwrap_err();
    assert_eq!(error, "line 10923: the tables are over the limit of 536870912 entries");
}
