//! Counters that have risen since an earlier reading, and what each means.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use super::{HealthFinding, HealthPort, Judge};
use crate::analyze::Severity;
use crate::analyze::check::NEW_ERRORS_ACTION;
use crate::analyze::wording::list;
use crate::model::{Counter, HostPort, LastRun};

/// What the rise of some counters points to.
struct Cause {
    code: &'static str,
    severity: Severity,
    /// A rise of one, and of this many more an hour, is only worth knowing. With `None`, none is.
    harmless_an_hour: Option<f64>,
    what: &'static str,
    meaning: &'static str,
    action: &'static str,
    /// By the names of PerfMgt, and of the drivers mlx5, mlx4, bnxt_re, irdma and rxe.
    counters: &'static [&'static str],
}

const FIND_LOSS: &str = "If jobs are slow, look for discards on the switches. On RoCE, see that \
    PFC and ECN are on for its priority at each hop.";

const CAUSES: [Cause; 14] = [
    Cause {
        code: "link-flap",
        severity: Severity::Error,
        harmless_an_hour: None,
        what: "link flapped",
        meaning: "The link went down, which breaks the connections over it.",
        action: "Unless its switch was restarted, reseat the cable, and replace it if this goes on.",
        counters: &["link_downed", "carrier_down_count"],
    },
    Cause {
        code: "errors-rising",
        severity: Severity::Error,
        harmless_an_hour: None,
        what: "link errors",
        meaning: "Physical errors or buffer overruns came faster than the port's own limit.",
        action: NEW_ERRORS_ACTION,
        counters: &["local_link_integrity_errors", "excessive_buffer_overrun_errors"],
    },
    Cause {
        code: "errors-rising",
        severity: Severity::Error,
        harmless_an_hour: Some(120.0),
        what: "link errors",
        meaning: "Symbols or packets arrived damaged.",
        action: NEW_ERRORS_ACTION,
        counters: &["symbol_error", "port_rcv_errors", "rx_icrc_encapsulated"],
    },
    Cause {
        code: "errors-rising",
        severity: Severity::Error,
        harmless_an_hour: Some(1.0),
        what: "link errors",
        meaning: "The link had to train again.",
        action: NEW_ERRORS_ACTION,
        counters: &["link_error_recovery"],
    },
    Cause {
        code: "retries-exceeded",
        severity: Severity::Warning,
        harmless_an_hour: None,
        what: "connections gave up",
        meaning: "A peer did not answer any retry: it has died, or the path to it loses all.",
        action: "If the job's other hosts show this too, look at the one that does not.",
        counters: &[
            "req_transport_retries_exceeded",
            "sq_num_tree",
            "max_retry_exceeded",
            "retry_exceeded_err",
        ],
    },
    Cause::note(
        "errors-elsewhere",
        "packets damaged on an earlier hop",
        "A switch marked them as bad, so the fault is not in this host's cable.",
        "Run `ibfabric check`, which finds the cable.",
        &["port_rcv_remote_physical_errors"],
    ),
    Cause::note(
        "out-of-buffer",
        "out of receive buffers",
        "Messages arrived while the application here had posted no buffer for them.",
        "Give the application deeper receive queues, or more CPU to refill them.",
        &["out_of_buffer", "rq_num_rnr", "rx_out_of_buffer", "send_rnr_err"],
    ),
    Cause::note(
        "peer-not-ready",
        "receiver not ready",
        "A peer had no buffer posted, and told this host to wait and send again.",
        "Look for out-of-buffer on the job's other hosts.",
        &[
            "rnr_nak_retry_err",
            "req_rnr_retries_exceeded",
            "sq_num_rnr",
            "sq_num_rree",
            "rnr_naks_rcvd",
            "rcvd_rnr_err",
            "retry_rnr_exceeded_err",
        ],
    ),
    Cause::note(
        "retransmissions",
        "retransmissions",
        "Packets or their acknowledgements were lost or late, and were sent again.",
        FIND_LOSS,
        &[
            "local_ack_timeout_err",
            "roce_adp_retrans",
            "roce_adp_retrans_to",
            "roce_slow_restart",
            "duplicate_request",
            "to_retransmits",
            "dup_req",
            "completer_retry_err",
        ],
    ),
    Cause::note(
        "sequence-errors",
        "sequence errors",
        "Packets were lost or came out of order, and all after them were sent again.",
        FIND_LOSS,
        &[
            "packet_seq_err",
            "implied_nak_seq_err",
            "out_of_sequence",
            "rq_num_oos",
            "sq_num_oos",
            "seq_err_naks_rcvd",
            "oos_drop_count",
            "out_of_seq_request",
            "rcvd_seq_err",
        ],
    ),
    Cause::note(
        "congestion",
        "congestion",
        "Switches marked packets, senders were told to slow down, or packets waited too long.",
        "This is usual under load. If jobs are slow, look for a busy link or many senders to one \
         host.",
        &[
            "np_ecn_marked_roce_packets",
            "np_cnp_sent",
            "rp_cnp_handled",
            "rx_ecn_marked_pkts",
            "tx_cnp_pkts",
            "rx_cnp_pkts",
            "RxECNMrkd",
            "cnpSent",
            "cnpHandled",
            "port_xmit_discards",
        ],
    ),
    Cause::note(
        "congestion-ignored",
        "congestion notices ignored",
        "This adapter was told to slow down, and did not.",
        "See that ECN is on for RoCE's priority on this adapter.",
        &["rp_cnp_ignored", "cnpIgnored"],
    ),
    Cause::note(
        "partition",
        "packets with a wrong P_Key",
        "Packets were dropped because the port is not in their partition.",
        "Compare the job's P_Key with the subnet manager's partition file.",
        &["port_xmit_constraint_errors", "port_rcv_constraint_errors"],
    ),
    Cause::note(
        "bad-requests",
        "bad requests",
        "An application used a wrong address, key or length. The fabric is not at fault.",
        "Look in the job's log for completions with errors.",
        &[
            "req_remote_access_errors",
            "req_remote_invalid_request",
            "resp_remote_access_errors",
            "resp_local_length_error",
        ],
    ),
];

impl Cause {
    /// One that slows traffic, but that draining this host would not cure.
    const fn note(
        code: &'static str,
        what: &'static str,
        meaning: &'static str,
        action: &'static str,
        counters: &'static [&'static str],
    ) -> Self {
        let (severity, harmless_an_hour) = (Severity::Info, None);
        Self { code, severity, harmless_an_hour, what, meaning, action, counters }
    }

    fn finding(&self, it: &HealthPort, span: Duration) -> Option<HealthFinding> {
        let (mut risen, mut most) = (Vec::new(), 0);
        for &name in self.counters {
            if let Some(&rise @ 1..) = it.rises.get(name) {
                risen.push(format!("{name} +{rise}"));
                most = rise.max(most);
            }
        }
        if risen.is_empty() {
            return None;
        }
        let hours = span.as_secs_f64() / 3600.0;
        let is_harmless =
            self.harmless_an_hour.is_some_and(|rate| most as f64 <= 1.0 + rate * hours);
        let (severity, what) = if is_harmless {
            (Severity::Info, format!("a few {}", self.what))
        } else {
            (self.severity, self.what.into())
        };
        let rises = format!("{}: {} in {:.1} s", it.port(), risen.join(", "), span.as_secs_f64());
        let finding = HealthFinding::new(self.code, severity, what).on(it.port());
        Some(finding.evidence(self.meaning).evidence(rises).action(self.action.to_owned()))
    }
}

/// PerfMgt's counters of link errors stick at their maxima, where a driver's own wrap.
fn is_stuck(name: &str, value: u64) -> bool {
    let counter = match name {
        "symbol_error" => Counter::SymbolErrors,
        "link_error_recovery" => Counter::LinkRecoveries,
        "link_downed" => Counter::LinkDowned,
        "port_rcv_errors" => Counter::RcvErrors,
        "local_link_integrity_errors" => Counter::LinkIntegrityErrors,
        "excessive_buffer_overrun_errors" => Counter::BufferOverruns,
        _ => return false,
    };
    value == counter.basic_max()
}

pub(super) fn rises(it: &HostPort, last: Option<&LastRun>) -> BTreeMap<String, u64> {
    let mut rises = BTreeMap::new();
    // A link that has come up since, as after a repair, has counted errors on its way.
    let Some(last) = last.and_then(|last| last.port(&it.port)).filter(|last| last.active) else {
        return rises;
    };
    for (name, &now) in &it.counters {
        let Some(&before) = last.counters.get(name) else { continue };
        if before != now || !is_stuck(name, now) {
            // One that fell was cleared or has wrapped, and has counted at least this much since.
            rises.insert(name.clone(), now.checked_sub(before).unwrap_or(now));
        }
    }
    rises
}

pub(super) fn check(judge: &mut Judge<'_>, now: SystemTime) {
    judge.skip("counters", "the link's counters", "sysfs does not offer them", |it| {
        it.port.is_infiniband() && !it.has_pma_counters
    });
    judge.skip("hw-counters", "the driver's hw_counters", "sysfs does not offer them", |it| {
        !it.has_hw_counters
    });
    let Some(last) = judge.last else {
        let why = "there is no earlier reading of this boot, from --interval or --state";
        return judge.skip("rises", "errors and flaps", why, |it| !it.counters.is_empty());
    };

    judge.skip("flaps", "flaps", "no network interface can be seen here", |it| {
        !it.port.is_infiniband() && !it.counters.contains_key("carrier_down_count")
    });
    let span = now.duration_since(last.time).unwrap_or_default();
    let (mut new, mut stuck) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    // A link that is down has a finding, which accounts for its errors.
    for it in judge.fabric.iter().filter(|it| it.seen.is_active()) {
        if !last.port(it.port()).is_some_and(|last| last.active) {
            new.push(it.port());
        }
        for (name, _) in it.counters().iter().filter(|(name, value)| is_stuck(name, **value)) {
            stuck.entry(name).or_default().push(it.port());
        }
        for cause in &CAUSES {
            if let Some(finding) = cause.finding(it, span) {
                judge.findings.add(finding);
            }
        }
    }

    if !new.is_empty() {
        let text = format!("errors and flaps of {}: not Active at the earlier reading", list(new));
        judge.not_checked.insert("rises", text);
    }
    if !stuck.is_empty() {
        let names = stuck.iter().map(|(name, ports)| format!("{name} of {}", list(ports)));
        let text = format!("what is stuck at its maximum: {}", Vec::from_iter(names).join("; "));
        judge.not_checked.insert("saturated", text);
    }
}
