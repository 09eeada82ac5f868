//! The SPIR-V reader, as `--disassemble` runs it.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(module) = glissa::Module::from_bytes(data) {
        let _ = std::hint::black_box((module.listing(), module.assembly()));
    }
});
