//! What holds for the readers of all formats: as files are saved, cut and joined.

use std::io::Write;

use crate::format::{LinkInfo, TableLayout, port_lines, topology};
use crate::sim::Simulator;
use crate::testing::{FabricBuilder, scanner};
use crate::{Fabric, HostList, KnownFaults, NameMap, Plan, Thresholds};

const DB_CSV: &str = include_str!("../../../tests/command/cases/ibdiagnet2/ibdiagnet2.db_csv");
const NETLIST: &str = "Switch 12 \"edge\"\n[1] \"yew\"[1] w=17\n[2] \"elm\"[2]\n[11] \"core\"[12]\n\n\
    Hca 1 \"yew\"\n[1] \"edge\"[1] w=16\n\nHca 2 \"elm\"\n[1] \"core\"[1]\n[2] \"edge\"[2]\n\n\
    Switch 12 \"core\"\n[1] \"elm\"[1]\n[12] \"edge\"[11]\n";

/// Its last line has a LID of two digits, and a rate whose start is another rate.
fn fabric(first_guid: u64) -> Fabric {
    let mut builder = FabricBuilder::new();
    builder.rate("4xFDR10".parse().unwrap());
    let (edge, core) = (builder.switch("edge", 4), builder.switch("core #1", 3));
    let (elm, yew) = (builder.ca("elm's mlx4_0", 2), builder.ca("yew mlx4_0", 1));
    builder.cable((edge, 2), (core, 2)).cable((elm, 1), (edge, 3)).cable((elm, 2), (core, 3));
    builder.cable((yew, 1), (edge, 1)).lid((yew, 1), crate::Lid(25), 0).local_port((yew, 1));
    for (index, node) in (0..).zip([edge, core, elm, yew]) {
        builder.guid(node, crate::Guid(first_guid + 16 * index));
    }
    for (offset, port) in
        [(0, (edge, 0)), (16, (core, 0)), (33, (elm, 1)), (34, (elm, 2)), (49, (yew, 1))]
    {
        builder.port_guid(port, crate::Guid(first_guid + offset));
    }
    scanner(Simulator::new(builder.build().unwrap()).unwrap()).read_tables(None).unwrap()
}

fn listings(fabric: &Fabric) -> [String; 4] {
    let links = |layout: LinkInfo| fabric.nodes().map(|it| layout.node(it).to_string()).collect();
    [
        topology(fabric).to_string(),
        fabric.nodes().map(|node| port_lines(node).to_string()).collect(),
        links(LinkInfo::default()),
        links(LinkInfo::default().one_line(true)),
    ]
}

fn samples() -> Vec<String> {
    let mut samples = listings(&fabric(0x1000)).to_vec();
    samples.extend([NETLIST.into(), DB_CSV.into()]);
    samples
}

fn read(text: impl AsRef<[u8]>) -> Fabric {
    Fabric::from_bytes(text.as_ref()).unwrap()
}

fn error(text: impl AsRef<[u8]>) -> String {
    Fabric::from_bytes(text.as_ref()).unwrap_err().to_string()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn quoted(text: &str, mark: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

/// A text as Windows, terminals, mail and spreadsheets save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&utf16(&windows, u16::to_le_bytes)).unwrap();
    let prompt = "\x1b]0;root@head\x07[root@head ~]# ";
    let texts = [
        text.replace('\n', "\r"),
        text.replace('\n', "\r\r\n"),
        text.replace('\n', "   \n\n"),
        text.trim_end().into(),
        format!("{prompt}cat x\r\nibwarn: [7] mad_rpc: failed\r\n{text}{prompt}"),
        format!("On Monday you wrote:\n{}\nThanks\n", quoted(text, "> ")),
        quoted(text, "> >> "),
        // A spreadsheet pads each row to the longest.
        text.replace('\n', "\t\t\r\n"),
    ];
    let mut forms = Vec::from_iter(texts.map(String::into_bytes));
    forms.extend([utf16(&windows, u16::to_le_bytes), utf16(&windows, u16::to_be_bytes)]);
    forms.extend([gzip.finish().unwrap(), windows.into()]);
    forms
}

#[test]
fn each_format_reads_the_same_however_it_was_saved() {
    for sample in samples() {
        for form in as_saved(&sample) {
            let fabric = Fabric::from_bytes(&form);
            assert_eq!(fabric.ok(), Some(read(&sample)), "{}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn tables_read_the_same_however_they_were_saved() {
    let fabric = fabric(0x1000);
    let text = TableLayout::of_all(&fabric).unwrap().to_string();
    let mut forms = as_saved(&text);
    // A spreadsheet makes columns of the words, and numbers of the ports.
    forms.push(text.replace(" 00", " ").replace(' ', "\t").into());
    for form in forms {
        let again = fabric.clone().routes_from_bytes(&form);
        assert_eq!(again.ok().as_ref(), Some(&fabric), "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_listing_may_have_any_spacing() {
    let names =
        |fabric: Fabric| Vec::from_iter(fabric.links().map(|it| (it.to_string(), it.rate())));
    for listing in listings(&fabric(0x1000)) {
        let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ") + "\n";
        let squeezed: String = listing.lines().map(words).collect();
        for form in [squeezed, listing.replace("  ", "\u{a0} "), listing.replace("  ", "\t")] {
            assert_eq!(names(read(&form)), names(read(&listing)), "{form}");
        }
    }
}

#[test]
fn the_small_files_are_read_in_utf_16_too() {
    let saved = |text: &str| utf16(&format!("\u{feff}{text}\r\n"), u16::to_le_bytes);
    let map = NameMap::from_bytes(&saved("0x1 \"é\"")).unwrap();
    assert_eq!((map.get(crate::Guid(1)), map.warnings().len()), (Some("é"), 0));
    let thresholds = "SymbolErrors=3";
    assert_eq!(
        Thresholds::from_bytes(&saved(thresholds)).unwrap(),
        Thresholds::from_bytes(thresholds.as_bytes()).unwrap()
    );
    assert!(
        KnownFaults::from_bytes(&saved("no-sm"), "known").unwrap().by_key.contains_key("no-sm")
    );
    let plan = Plan::from_bytes(&saved("src,src_port,dst,dst_port\r\nedge,1,yew,1"), "plan");
    assert_eq!(plan.unwrap().rows.len(), 1);

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("hosts"), saved("gpu[1-2]")).unwrap();
    assert_eq!(HostList::load(folder.path().join("hosts")).unwrap(), "gpu1,gpu2".parse().unwrap());
    let snapshot = fabric(0x1000);
    assert_eq!(read(saved(&snapshot.to_json().unwrap())), read(snapshot.to_json().unwrap()));
}

#[test]
fn what_is_not_read_is_refused_with_its_cause() {
    let fabric = fabric(0x1000);
    let tables = TableLayout::of_all(&fabric).unwrap().to_string();
    for (bytes, cause) in [
        (utf16(&samples()[0], u16::to_le_bytes), "save it as UTF-8 if it is UTF-16"),
        (b"ibdiagnet2/\0\0\0\0ustar".into(), "Unpack it if it is an archive"),
        (quoted(&fabric.to_json().unwrap(), "> ").into(), "quoted as in a mail"),
        (samples()[1].replace("SW", "\x1b[31mSW\x1b[m").into(), "a terminal's colour codes"),
        (tables.into(), "Give them with --load-routes"),
        (b"\n \n".into(), "it is empty"),
    ] {
        assert!(error(&bytes).contains(cause), "{}", error(&bytes));
    }
    let plan = Plan::from_bytes(b"> src,src_port,dst,dst_port\n> a,1,b,1\n", "plan");
    assert!(plan.unwrap_err().to_string().contains("quoted as in a mail"));
}

/// All that a file says of the nodes that have cables, and of those cables.
fn cabled(fabric: &Fabric) -> Vec<String> {
    let mut lines = Vec::new();
    for port in fabric.ports().filter(|port| port.peer().is_some()) {
        let address = (port.guid(), port.lid(), port.lmc(), port.state());
        lines.push(format!("{port} {address:?} {:?} {:?}", port.peer(), port.rate()));
    }
    lines
}

#[test]
fn no_cut_loses_a_part_that_the_rest_refers_to() {
    for sample in samples() {
        let whole = read(&sample);
        // The rows of counters are most of the dump, and each cut of them is like the next.
        let step = if sample.len() > 10_000 { 7 } else { 1 };
        for length in (0..sample.len()).step_by(step) {
            let text = &sample[..length];
            match Fabric::from_bytes(text.as_bytes()) {
                // A netlist's first line is a fabric of one switch, and refers to nothing.
                Ok(_) if sample == NETLIST && !text.contains('[') => {}
                Ok(fabric) => {
                    assert_eq!(cabled(&fabric), cabled(&whole), "{text}");
                    let sweeps = fabric.sweeps().last();
                    assert!(sweeps.is_none() || sweeps == whole.sweeps().last(), "{text}");
                }
                Err(error) => {
                    let (error, line) = (error.to_string(), text.trim_end().lines().count());
                    let says_where = error.starts_with(&format!("line {line}: "))
                        && error.ends_with("Was it cut short?");
                    // Its first line may be too short to tell the format by.
                    let is_unknown = error.starts_with("not a") && length < 130;
                    assert!(says_where || is_unknown, "{error}\n{text}");
                }
            }
        }
    }
}

#[test]
fn no_cut_of_the_tables_gives_a_wrong_entry() {
    let whole = fabric(0x1000);
    let text = TableLayout::of_all(&whole).unwrap().destinations(false).to_string();
    let text = text.replace("0x0019 001", "0x0019 012");
    let whole = whole.routes_from_bytes(text.as_bytes()).unwrap();
    let mut accepted = 0;
    for length in 0..text.len() {
        let Ok(cut) = whole.clone().routes_from_bytes(&text.as_bytes()[..length]) else { continue };
        accepted += 1;
        for (switch, expected) in cut.switches().zip(whole.switches()) {
            let Some(table) = switch.forwarding_table() else { continue };
            for lid in (1..=25).map(crate::Lid) {
                let expected = expected.forwarding_table().unwrap().port(lid);
                assert!(table.port(lid).is_err() || table.port(lid) == expected, "{length}");
            }
        }
        assert!(!cut.has_all_tables() || cut == whole, "{length}");
    }
    assert!(accepted > text.len() * 3 / 4);
}

#[test]
fn a_log_may_hold_several_listings_of_one_subnet_but_not_of_two() {
    let [own, other] = [0x1000, 0x2000].map(|guid| listings(&fabric(guid)));
    for (first, second) in [(0, 1), (0, 2), (3, 0), (1, 2), (2, 1)] {
        let joined = format!("{}{}", own[first], own[second]);
        assert_eq!(read(joined).links().count(), 4);
        let joined = format!("{}{}", own[first], other[second]);
        assert!(error(joined).contains("a second dump starts"), "{first} {second}");
    }
    for listing in own {
        for joined in [format!("{listing}{DB_CSV}"), format!("{DB_CSV}{listing}")] {
            assert!(error(joined).contains("a second dump starts"));
        }
    }
}

#[test]
fn a_second_dump_is_refused_at_its_first_line() {
    let [first, second] = [0x1000, 0x2000].map(|guid| listings(&fabric(guid)));
    for (index, (first, second)) in first.iter().zip(&second).enumerate() {
        // A topology file starts with an empty comment.
        let line = first.lines().count() + if index == 0 { 2 } else { 1 };
        let second = second.replace("edge", "rail2").replace("core", "spine");
        for second in [&second, first] {
            let error = error(format!("{first}{second}"));
            assert!(error.starts_with(&format!("line {line}: a second dump starts")), "{error}");
        }
    }

    let line = DB_CSV.lines().count() + 4;
    assert!(error(DB_CSV.repeat(2)).starts_with(&format!("line {line}: a second dump starts")));

    // Without their headers, it shows by the LIDs that both have.
    let bare = |text: &str| text[text.find("\n\n").unwrap()..].to_owned();
    let (first, second) = (bare(&first[0]), bare(&second[0]));
    let before = first.clone() + &second[..second.find("Switch").unwrap()];
    let line = before.lines().count() + 1;
    assert!(error(first + &second).starts_with(&format!("line {line}: a second dump starts")));
}
