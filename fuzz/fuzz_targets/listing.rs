//! Any bytes, as the output of `ibnetdiscover -p` or `iblinkinfo`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz::load_and_simulate(bytes));
