//! Fetched segments in zstd, and plain ones.
#![no_main]

mod fetched;
#[path = "../../tests/support/mod.rs"]
mod support;

use spillway::format::codec::Codec;

libfuzzer_sys::fuzz_target!(|input: (bool, u16, (u16, u8), &[u8])| {
    let (is_first, raw_len, harm, bytes) = input;
    fetched::check(
        if is_first { Some(Codec::Zstd { level: 1 }) } else { None },
        raw_len,
        bytes,
        harm,
    );
});
