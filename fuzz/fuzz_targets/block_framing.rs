//! Fetched segments in Snappy and LZ4 blocks.
#![no_main]

mod fetched;
#[path = "../../tests/support/mod.rs"]
mod support;

use spillway::format::codec::Codec;

libfuzzer_sys::fuzz_target!(|input: (bool, u16, (u16, u8), &[u8])| {
    let (is_first, raw_len, harm, bytes) = input;
    fetched::check(
        if is_first {
            Some(Codec::Snappy { buffer_len: 512 })
        } else {
            Some(Codec::Lz4 { buffer_len: 512 })
        },
        raw_len,
        bytes,
        harm,
    );
});
