//! The optimiser. The generator word of the module, which it only copies, chooses the options.

#![no_main]

use glissa::{Module, Optimization, OptimizerOptions};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (Ok(module), Some(&choice)) = (Module::from_bytes(data), data.get(8)) else { return };
    let is_set = |bit: u8| choice >> bit & 1 != 0;
    let mut options = OptimizerOptions::default();
    options.goal = Some(if is_set(0) { Optimization::Size } else { Optimization::Speed });
    options.skip_validation = !is_set(1);
    options.strip_debug = is_set(2);
    options.strip_nonsemantic = is_set(3);
    options.freeze_spec_constants = is_set(4);
    options.preserve_interface = is_set(5);
    options.default_values.extend(is_set(6).then(|| (0, "3".into())));
    let _ = std::hint::black_box(module.optimize(&options));
});
