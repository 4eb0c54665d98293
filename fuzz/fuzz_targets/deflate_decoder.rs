//! Fetched segments in zlib and gzip.
#![no_main]

mod fetched;
#[path = "../../tests/support/mod.rs"]
mod support;

use spillway::format::codec::Codec;

libfuzzer_sys::fuzz_target!(|input: (bool, u16, (u16, u8), &[u8])| {
    let (is_first, raw_len, harm, bytes) = input;
    fetched::check(
        if is_first { Some(Codec::Zlib { level: 2 }) } else { Some(Codec::Gzip { level: 2 }) },
        raw_len,
        bytes,
        harm,
    );
});
