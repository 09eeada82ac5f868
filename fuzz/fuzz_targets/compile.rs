//! The whole compiler, with reflection. Each module that it writes must read back.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((compiler, sources)) = glissa_fuzz::case(data) else { return };
    let result = compiler.link(&sources);
    glissa_fuzz::render_messages(&result);
    let Ok(output) = result else { return };
    std::hint::black_box((output.reflection(), output.active_resources(&[])));
    for module in output.modules() {
        glissa::Module::from_bytes(&module.to_bytes()).expect("a module of ours reads back");
    }
});
