//! Walks, a survey and a diagnosis of a small fabric, with any bytes of its replies changed.

#![no_main]

use std::io;
use std::time::{Duration, SystemTime};

use ibfabric::ibmad::umad::LocalPort;
use ibfabric::ibmad::wire::Mad;
use ibfabric::ibmad::{Address, Client, Received, Sealed, Transport};
use ibfabric::sim::Simulator;
use ibfabric::{Fabric, Options, Scanner, SurveyOptions, WhyOptions};

/// Sets the byte at an offset of each reply whose number leaves a remainder.
struct Lie {
    divisor: usize,
    remainder: usize,
    offset: usize,
    value: u8,
}

struct Liar {
    simulator: Simulator,
    lies: Vec<Lie>,
    replies: usize,
    message: Vec<u8>,
}

impl Sealed for Liar {}

impl Transport for Liar {
    fn recv(&mut self, deadline: Duration) -> io::Result<Option<Received<'_>>> {
        let Some(received) = self.simulator.recv(deadline)? else { return Ok(None) };
        self.replies += 1;
        assert!(self.replies < 1_000_000, "it does not end");
        received.message.clone_into(&mut self.message);
        for lie in self.lies.iter().filter(|lie| self.replies % lie.divisor == lie.remainder) {
            if let Some(byte) = self.message.get_mut(lie.offset) {
                *byte = lie.value;
            }
        }
        Ok(Some(Received::new(received.from, &self.message, received.timed_out, received.at)))
    }

    fn send(&mut self, to: &Address, message: &[u8], timeout: Duration) -> io::Result<()> {
        self.simulator.send(to, message, timeout)
    }

    fn local_port(&mut self) -> io::Result<LocalPort> {
        self.simulator.local_port()
    }

    fn serve(&mut self, like: &Mad) -> io::Result<()> {
        self.simulator.serve(like)
    }

    fn now(&self) -> Duration {
        self.simulator.now()
    }

    fn epoch(&self) -> SystemTime {
        self.simulator.epoch()
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lie = |&[shift, high, low, offset, value]: &[u8; 5]| {
        let divisor = 1 << (shift % 10);
        let remainder = usize::from(u16::from_be_bytes([high, low])) % divisor;
        Lie { divisor, remainder, offset: offset.into(), value }
    };
    let lies = bytes.as_chunks().0.iter().take(16).map(lie).collect();
    let fabric = Fabric::from_bytes(rigs::Topology::two_level(2, 2, 2).to_string().as_bytes());
    let mut simulator = Simulator::new(fabric.unwrap()).unwrap();
    simulator.equip();
    let liar = Liar { simulator, lies, replies: 0, message: Vec::new() };
    let mut scanner = Scanner::from(Client::new(liar, Options::default()).unwrap());

    let _ = scanner.walk_to("leaf2", None).inspect(fuzz::exercise);
    let _ = scanner.walk_route("host2", "host4").map(|traces| traces[0].to_string());
    let _ = scanner.find_master().inspect(fuzz::exercise);
    let _ = scanner.discover().inspect(fuzz::exercise);
    let _ = scanner.survey_with(&SurveyOptions::default().physical(true)).inspect(fuzz::exercise);
    let _ = scanner.trace("host1", "host4").map(|trace| trace.to_string());
    let _ = scanner
        .why_with("host4", &WhyOptions::default().physical(true))
        .map(|diagnosis| diagnosis.to_string());
});
