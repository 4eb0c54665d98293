//! A plain segment is refused, or read back exactly.
#![no_main]

mod segment;
#[path = "../../tests/support/mod.rs"]
mod support;

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    if let Ok(records) = segment::read(body, body.len() as u64) {
        assert_eq!([&records[..], &[0xFF, 0xFF]].concat(), body);
        support::unframe(&records, 0);
    }
});
