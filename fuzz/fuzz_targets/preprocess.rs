//! The preprocessor, as `-E` runs it.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((compiler, sources)) = glissa_fuzz::case(data) else { return };
    glissa_fuzz::render_messages(&compiler.preprocess(&sources[0]));
});
