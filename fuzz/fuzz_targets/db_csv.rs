//! Any bytes, as ibdiagnet's dump.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz::load_and_simulate(bytes));
