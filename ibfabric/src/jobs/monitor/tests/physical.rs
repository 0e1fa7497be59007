//! Reading the physical layer at its own pace.

use ibmad::wire::vendor;

use super::*;
use crate::format::metrics;
use crate::testing::equipped;

fn has_asked_firmware(watch: &Watch) -> bool {
    watch.tap.take_sent().iter().any(|(_, mad)| mad.header().class() == vendor::CLASS)
}

#[test]
fn it_is_read_at_once_then_each_quarter_of_an_hour_and_served_in_between() {
    let mut watch = Watch::new(equipped(), CheckOptions::default().physical(true));
    let high_ber = r#"ibfabric_findings{code="high-ber",severity="warning"}"#;
    assert!(has_asked_firmware(&watch));
    watch.tap.simulator().bit_errors("host5", 1).symbol_ber = Some(4e-13);

    let mut turns = 0;
    while !has_asked_firmware(&watch) {
        assert!(metrics(&watch.last).to_string().contains(&format!("{high_ber} 0\n")));
        watch.last = watch.monitor.update(&mut watch.scanner).unwrap();
        turns += 1;
    }
    assert!((180..=181).contains(&turns), "{turns}");
    let text = metrics(&watch.last).to_string();
    assert!(text.contains(&format!("{high_ber} 1\n")));
    assert!(text.contains(r#"node="host5",kind="symbol"} 0.0000000000004"#));
    assert!(watch.last.physical().unwrap().find("host5").unwrap().firmware().is_ok());
}

#[test]
fn unless_it_is_asked_for_it_is_neither_read_nor_said_to_be_healthy() {
    let watch = Watch::new(equipped(), CheckOptions::default());
    assert!(!has_asked_firmware(&watch) && watch.last.physical().is_none());
    assert!(!metrics(&watch.last).to_string().contains("high-ber"));
}
