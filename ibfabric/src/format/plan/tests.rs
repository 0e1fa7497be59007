use crate::Plan;

const CLEAN: &str = "src,src_port,dst,dst_port,rate\nn1 mlx5_0,1,leaf,7,4xHDR\nleaf,21,spine,1,\n";

fn read(text: &str) -> Result<Vec<String>, String> {
    let plan = Plan::from_bytes(text.as_bytes(), "p").map_err(|error| error.to_string())?;
    let mut cables = Vec::new();
    for row in plan.rows {
        let (near, far) = (row.near, row.far.unwrap());
        let rate = row.rate.map(|rate| rate.to_string()).unwrap_or_default();
        cables.push([near.device, near.port, far.device, far.port, rate].join("|"));
    }
    Ok(cables)
}

fn with_header(header: &str) -> String {
    CLEAN.replace("src,src_port,dst,dst_port,rate", header)
}

#[test]
fn a_plan_as_people_keep_it_reads_as_a_clean_one() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(clean, ["n1 mlx5_0|1|leaf|7|4xHDR", "leaf|21|spine|1|"]);
    let headers = [
        "SRC,SRC PORT,DST,DST PORT,RATE",
        "A-Node,A-Port,Z-Node,Z-Port,Speed",
        "#Fields:StartDevice,StartPort,EndDevice,EndPort,Link Speed",
        "From,From Port,To,To Port,Rate",
        "Node A,Port A,Node B,Port B,rate",
        "Source Device,Source Port,Destination Device,Destination Port,rate",
        "Host,Host Port,Switch,Switch Port,rate",
        "node,port,peer_node,peer_port,rate",
        "From,Port,To,Port,rate",
        "Hostname,HCA,Switch,Port,rate",
        "Device A,Termination A,Device B,Termination B,rate",
        "Source,,Destination\nsrc,src_port,dst,dst_port,rate",
        "device1,port1,device2,port2,rate",
        "src,src_port,dst,dst_port,rate,name,src_guid,speed,port,,",
    ];
    let forms = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.replace("leaf", "\"leaf\""),
        format!("Hall 2, row 7; as built\n\n{CLEAN}Total: 2\n"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("rack,{}", CLEAN.trim_end().replace('\n', "\n#1,")),
        format!("{CLEAN}# n2,1,leaf,8\n\u{feff}SRC,SRC_PORT,dst,dst_port\n"),
    ];
    for text in forms.into_iter().chain(headers.map(with_header)) {
        assert_eq!(read(&text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn a_rate_is_read_in_any_usual_form() {
    for (text, rate) in [
        ("4X NDR", "4xNDR"),
        ("fdr10", "FDR10"),
        ("HDR100", "100 Gb/s"),
        ("400G", "400 Gb/s"),
        ("56 Gb/sec", "56 Gb/s"),
        ("200", "200 Gb/s"),
        ("200.0", "200 Gb/s"),
        ("200000", "200 Gb/s"),
        ("\"200,000\"", "200 Gb/s"),
        ("\"200.000,00\"", "200 Gb/s"),
    ] {
        assert!(
            read(&CLEAN.replace("4xHDR", text)).unwrap()[0].ends_with(&format!("|{rate}")),
            "{text}"
        );
    }
}

#[test]
fn a_bad_plan_is_refused_with_its_line_and_the_cause() {
    for (text, message) in [
        (String::new(), "p: not a cabling plan"),
        (
            with_header("src,src_port,dst,rate"),
            "p:1: the header has \"src\" and \"dst\", but no port",
        ),
        (
            with_header("src,src_port,dst,dst_port,Source"),
            "p:1: the header is ambiguous: both \"src\" (column 1) and \"Source\" (column 5)",
        ),
        (
            with_header("title\r\n\r\nDevice,Port,Device,Port"),
            "p:3: the header is ambiguous: both \"Device\"",
        ),
        ("src,src_port,dst,dst_port\n".into(), "p: the plan has a header, but no cables"),
        (CLEAN.replace("4xHDR", "fast"), "p:2: \"fast\" is no rate"),
        (CLEAN.replace("\nleaf,", "\n\n,"), "p:4: the port \"21\" has no device"),
        (CLEAN.replace("n1", "\"n1"), "p:2: a cell runs on"),
        (CLEAN.replace("4xHDR", "4xHDR,\"note"), "p:2: a cell runs on"),
        (CLEAN.chars().flat_map(|c| [c, '\0']).collect(), "p: this is not UTF-8 text"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}
