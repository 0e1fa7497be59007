//! Staging the physical layer of a simulator that is [equipped](Simulator::equip).

use super::{scanner, small};
use crate::SurveyOptions;
use crate::model::{BitErrors, Fabric, Firmware, Module};
use crate::sim::Simulator;

/// The small tree, whose hosts have copper cables and whose uplinks are optical.
pub(crate) fn equipped() -> Simulator {
    let mut simulator = small();
    simulator.equip();
    simulator
}

impl Simulator {
    pub(crate) fn firmware(&mut self, node: &str) -> &mut Firmware {
        let node = self.node(node);
        self.physical().firmware.get_mut(&node).unwrap().as_mut().unwrap()
    }

    pub(crate) fn module(&mut self, node: &str, number: u8) -> &mut Module {
        let port = self.at(node, number);
        let fact = self.physical().modules.get_mut(&port).unwrap();
        fact.as_mut().unwrap().get_or_insert_default()
    }

    pub(crate) fn bit_errors(&mut self, node: &str, number: u8) -> &mut BitErrors {
        let port = self.at(node, number);
        self.physical().bit_errors.get_mut(&port).unwrap().as_mut().unwrap()
    }

    pub(crate) fn survey_physical(self) -> Fabric {
        scanner(self).survey_with(&SurveyOptions::default().physical(true)).unwrap()
    }
}
