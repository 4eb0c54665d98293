//! Any bytes as LZ4 blocks are refused or give the stated length, and what we pack comes back.
#![no_main]

mod segment;
#[path = "../../tests/support/mod.rs"]
mod support;

use spillway::format::ifile::SPILL_CODEC;

libfuzzer_sys::fuzz_target!(|input: (u16, &[u8])| {
    let (number, bytes) = input;
    if let Ok(records) = segment::read(bytes, number.into(), true) {
        assert_eq!(records.len() + 2, usize::from(number));
    }

    let record = support::frame(b"key", bytes);
    let raw = [&record[..], &[0xFF, 0xFF]].concat();
    let (mut compressor, mut packed) = (SPILL_CODEC.compressor().unwrap(), Vec::new());
    for block in raw.chunks(1 + usize::from(number) % compressor.piece_len()) {
        compressor.compress(block, false, &mut packed).unwrap();
    }
    assert_eq!(segment::read(&packed, raw.len() as u64, true).unwrap(), record);
});
