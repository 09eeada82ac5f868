//! The validator. The generator word of the module, which it ignores, chooses the options.

#![no_main]

use glissa::Module;
use glissa::validation::{Environment, Options, Relaxation};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (Ok(module), Some(&choice)) = (Module::from_bytes(data), data.get(8)) else { return };
    let name = ["vulkan1.4", "vulkan1.0", "spv1.6", "opengl4.5"][usize::from(choice % 4)];
    let mut options = Options::new(Environment::named(name).unwrap());
    let relaxations = [Relaxation::ScalarBlockLayout, Relaxation::BeforeHlslLegalization, Relaxation::StructStore];
    for (bit, relaxation) in (2..).zip(relaxations) {
        if choice >> bit & 1 != 0 {
            options.relax(relaxation);
        }
    }
    std::hint::black_box(module.validate(&options));
});
