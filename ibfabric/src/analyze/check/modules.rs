//! `module-alarm`: modules whose temperature or optical power is outside their own limits.

use super::draft::Reach;
use super::keys::port_place;
use super::physical::{Census, earlier_fault};
use super::{Checker, Code, Coverage, Draft};
use crate::analyze::physical::alarms::{self, Alarm};
use crate::analyze::wording::port_numbers;
use crate::model::{Module, Port, count};

const COOL: &str = "Check the airflow and the fans there. If its neighbours are cool, replace it.";
const CLEAN: &str = "If it receives too little, clean the fibre at both ends, and look for a tight \
    bend. If it sends too little, or too much, replace it.";
/// How many of its readings are outside their limits.
const ALARMS: &str = "module-alarms";
const MOST_PORTS_OF_A_MODULE: u8 = 8;
const LANES_OF_A_WHOLE_PORT: usize = 4;

/// A module, and the ports of one node that it serves.
struct Cage<'a> {
    module: &'a Module,
    ports: Vec<Port<'a>>,
}

impl Cage<'_> {
    /// Ports that are far apart have modules of their own, even with one serial number: the ends of
    /// one cable, or copies of one module.
    fn also_serves(&self, later: Port<'_>) -> bool {
        let first = self.ports[0];
        first.serial_number().is_some()
            && first.serial_number() == later.serial_number()
            && later.number() - first.number() < MOST_PORTS_OF_A_MODULE
    }
}

pub(super) fn check(checker: &mut Checker<'_>) -> Coverage {
    let mut census = Census::of("port", checker);
    let (mut of_temperature, mut of_power) = (Vec::new(), Vec::new());
    for node in checker.fabric.nodes() {
        let mut cages: Vec<Cage> = Vec::new();
        for port in node.ports().filter(|port| port.has_physical_layer()) {
            if checker.is_in_scope(port) {
                count_port(&mut census, port);
            }
            let Ok(Some(module)) = port.module() else { continue };
            match cages.iter_mut().find(|cage| cage.also_serves(port)) {
                Some(cage) => cage.ports.push(port),
                None => cages.push(Cage { module, ports: vec![port] }),
            }
        }
        for cage in &cages {
            if let Some(alarm) = alarms::of_temperature(cage.module) {
                of_temperature.push(draft(cage, "temperature", &[alarm]).action(COOL));
            }
            of_power.extend(power_alarm(checker, cage));
        }
    }

    let heading = |what: &'static str, action: &'static str| {
        move |number| {
            let summary = format!("{} are outside their limits of {what}", count(number, "module"));
            Draft::new(Code::ModuleAlarm, summary).action(action)
        }
    };
    let all = checker.list_of_lines(heading("optical power", CLEAN));
    for draft in of_power {
        // Weak light is a cause of errors, if it is known whose lanes they are.
        let port = checker.fabric.port(draft.ports[0]);
        let explained = if draft.reach == Reach::Ports { Some(port) } else { None };
        checker.explain(draft.in_list(all), explained);
    }
    checker.add_listed(of_temperature, heading("temperature", COOL));
    census.coverage(checker)
}

fn count_port(census: &mut Census, port: Port<'_>) {
    match port.module() {
        Ok(Some(module)) if module.celsius.is_some() && module.celsius_limits.is_none() => {
            census.excuse("no limits are known");
        }
        // Copper has no sensors, and so nothing to judge.
        Ok(_) => census.judged(),
        Err(why) => census.lacks(|| port.to_string(), why),
    }
}

/// The finding for a module's powers, unless they are right or an earlier finding has its cable.
fn power_alarm(checker: &mut Checker<'_>, cage: &Cage<'_>) -> Option<Draft> {
    let port = *cage.ports.iter().find(|port| port.has_link())?;
    // It is not known whose lanes they are, if the module serves several ports.
    let is_alone = cage.ports.len() == 1;
    let mut needed = 0;
    for up in cage.ports.iter().filter(|port| port.has_link()) {
        needed += usize::from(up.width().and_then(|width| width.lanes()).unwrap_or(1));
    }
    // Dark lanes may be why it is narrow.
    if is_alone && checker.cause_of(port).is_some_and(|cause| cause.code == Code::LinkDegraded) {
        needed = LANES_OF_A_WHOLE_PORT;
    }
    let alarms = alarms::of_power(port.module().ok()??, needed);
    if alarms.is_empty() {
        return None;
    }
    let draft = draft(cage, "power", &alarms).action(CLEAN);
    if is_alone
        && !checker.is_ignored(&draft)
        && let Some(cause) = earlier_fault(checker, port)
    {
        cause.add_effect(port, draft.in_one_line());
        cause.level.add(ALARMS, alarms.len() as u64);
        return None;
    }
    Some(draft)
}

fn draft(cage: &Cage<'_>, what: &str, alarms: &[Alarm]) -> Draft {
    let first = cage.ports[0];
    let place = format!("{} {}", first.node().unique_name(), port_numbers(&cage.ports));
    let summary = format!("the module in {place} is outside its limits of {what}");
    let mut draft = Draft::new(Code::ModuleAlarm, summary).figure(ALARMS, alarms.len());
    draft.add_ports(cage.ports.iter().flat_map(|port| port.with_peer()));
    for alarm in alarms {
        draft.add_evidence_on(first, alarm.to_string());
    }
    if cage.ports.len() > 1 {
        draft.reach = Reach::PortsBlameless;
    }
    draft.subject(format!("{}/{what}", port_place(first)))
}
