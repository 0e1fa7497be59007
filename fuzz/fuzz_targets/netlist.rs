//! Any bytes, as an ibsim netlist.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz::load_and_simulate(bytes));
