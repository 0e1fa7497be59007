mod errors;
mod files;
mod fixture;
mod later_release;
mod round_trip;
mod routes;
mod size;

use serde_json::Value;

use crate::Fabric;
use crate::sim::Simulator;
use crate::testing::scanner;

fn demo() -> Fabric {
    scanner(Simulator::demo()).discover().unwrap()
}

fn tree(fabric: &Fabric) -> Value {
    serde_json::from_str(&fabric.to_json().unwrap()).unwrap()
}

fn load(text: impl ToString) -> crate::Result<Fabric> {
    Fabric::from_bytes(text.to_string().as_bytes())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(bytes, flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut packed).unwrap();
    packed
}
