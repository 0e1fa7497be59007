//! A later release's snapshot may have a gap that this one does not know. No verdict is then whole.

use super::{CheckOptions, Coverage, Diagnosis, ErrorCheck, Outcome, Report, Subject, Thresholds};
use crate::model::{Fabric, UnknownGap};
use crate::testing::{port, scanner, small, tree};

fn with_unknown_gap(mut fabric: Fabric) -> Fabric {
    fabric.sections.unknown.gaps.push(UnknownGap::unexplained());
    fabric
}

fn coverage<'a>(report: &'a Report, code: &str) -> &'a Coverage {
    &report.stages().iter().find(|stage| stage.code == code).unwrap().coverage
}

fn partial(gaps: &str) -> Coverage {
    Coverage::Partial(format!("{gaps}; {}", UnknownGap::unexplained().message))
}

#[test]
fn the_discovery_stage_is_partial_and_blames_nothing() {
    // The second has no attributes, as if it came from a topology file.
    for whole in [small().survey(), tree(3, 4, &[])] {
        assert!(whole.check(&CheckOptions::default()).is_complete());
        let report = with_unknown_gap(whole).check(&CheckOptions::default());
        assert_eq!(*coverage(&report, "discovery"), partial("1 gap"));
        assert!(!report.is_complete() && !report.has_faults(), "{report}");
    }
}

#[test]
fn the_discovery_stage_names_it_beside_a_known_gap() {
    let mut simulator = small();
    simulator.lose_at(simulator.node("host7"), 1.0);
    let report = with_unknown_gap(simulator.survey()).check(&CheckOptions::default());
    assert_eq!(*coverage(&report, "discovery"), partial("2 gaps"));
    assert!(report.has_faults(), "{report}");
}

#[test]
fn a_diff_is_incomplete_whichever_fabric_has_it() {
    let whole = small().survey();
    let gapped = with_unknown_gap(whole.clone());
    assert!(whole.diff(&whole).is_complete());
    for diff in [whole.diff(&gapped), gapped.diff(&whole)] {
        assert!(diff.is_empty() && !diff.is_complete());
    }

    let report = whole.check(&CheckOptions::default().baseline(gapped));
    assert_eq!(coverage(&report, "baseline").status(), "partial");
    assert!(!report.is_complete());
}

#[test]
fn a_check_of_errors_is_incomplete() {
    let is_complete = |fabric: &Fabric| {
        ErrorCheck::new(fabric, &fabric.sweeps()[1], &Thresholds::default()).is_complete()
    };
    let whole = small().survey();
    assert!(is_complete(&whole));
    assert!(!is_complete(&with_unknown_gap(whole)));
}

#[test]
fn a_diagnosis_is_incomplete() {
    let is_complete = |fabric: &Fabric| {
        let port = port(fabric, "host5", 1);
        let subject = Subject { port, peer: None, routes: None, joined: Some(Vec::new()) };
        diagnose(fabric, Vec::new(), vec![subject]).is_complete()
    };
    let whole = small().survey();
    assert!(is_complete(&whole));
    assert!(!is_complete(&with_unknown_gap(whole)));
}

#[test]
fn a_host_that_is_not_found_may_be_in_it() {
    let outcome = |fabric: Fabric| {
        let question = super::Question { query: "host99".into(), host: None };
        let climbs = diagnose(&fabric, vec![question], Vec::new()).climbs().to_vec();
        climbs[0].steps()[0].outcome
    };
    let whole = small().survey();
    assert_eq!(outcome(whole.clone()), Outcome::Broken);
    assert_eq!(outcome(with_unknown_gap(whole)), Outcome::Unknown);
}

#[test]
fn a_trace_is_incomplete() {
    let mut trace = scanner(small()).trace("host5", "host9").unwrap();
    assert!(trace.is_complete());
    trace.fabric = with_unknown_gap(Fabric::clone(&trace.fabric)).into();
    assert!(!trace.is_complete());
}

fn diagnose(fabric: &Fabric, questions: Vec<super::Question>, subjects: Vec<Subject>) -> Diagnosis {
    let case = super::Case { questions, subjects, lacks: Vec::new(), source: super::Source::Live };
    Diagnosis::of(&fabric.check(&CheckOptions::default()), None, &case).unwrap()
}
