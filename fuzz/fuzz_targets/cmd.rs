//! A cmd command line, as `shell_commands` and as `effects`.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| picket_fuzz::shell("cmd", text));
