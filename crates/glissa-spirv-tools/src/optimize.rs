//! The optimiser, with its passes named by the flags of spirv-opt.

use std::ffi::c_char;

use glissa::Recipe;

use crate::sink::Sink;
use crate::{module, slice, string};

/// `glissa_spv_optimizer_options_t`
#[repr(C)]
pub struct Options {
    max_id_bound: u32,
    _run_validator: bool,
    preserve_bindings: bool,
    preserve_interface: bool,
    preserve_spec_constants: bool,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_check_pass(flag: *const c_char, sink: &Sink) -> bool {
    // SAFETY: the caller gives a zero-terminated string.
    let flag = unsafe { string(flag) };
    sink.run(|| Ok(Recipe::default().add(&flag)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_optimize(
    words: *const u32,
    count: usize,
    flags: *const *const c_char,
    flag_count: usize,
    options: &Options,
    sink: &Sink,
) -> bool {
    // SAFETY: the caller gives `count` words.
    let words = unsafe { slice(words, count) };
    // SAFETY: the caller gives `flag_count` zero-terminated strings.
    let flags: Vec<String> = unsafe { slice(flags, flag_count).iter().map(|&flag| string(flag)).collect() };
    sink.run(|| {
        let mut recipe = Recipe::default();
        // The header has run the validator, with the caller's options, if it was asked to.
        recipe.options.skip_validation = true;
        recipe.options.preserve_bindings = options.preserve_bindings;
        recipe.options.preserve_interface = options.preserve_interface;
        recipe.options.preserve_spec_constants = options.preserve_spec_constants;
        for flag in &flags {
            recipe.add(flag)?;
        }
        if let Some(pass) = recipe.lone_pass() {
            sink.warn(format!("`{pass}` cannot run alone, so the whole optimiser runs"));
        }
        let optimized = recipe.run(&module(words))?;
        let bound = optimized.module.id_bound();
        if bound > options.max_id_bound {
            return Err(
                format!("the ids need a bound of {bound}, and the options allow {}", options.max_id_bound).into()
            );
        }
        if let Some(hindrance) = optimized.hindrance {
            sink.warn(format!("nothing is optimised, as {hindrance}"));
        }
        sink.give(optimized.module.words());
        Ok(())
    })
}
