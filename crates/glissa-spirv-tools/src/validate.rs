//! Validation, by the checks that the optimiser makes of its input: form, dominance and types.

use std::ffi::c_char;

use glissa::OptimizerOptions;

use crate::sink::Sink;
use crate::{module, slice};

/// `glissa_spv_validator_options_t`
#[repr(C)]
pub struct Options {
    /// By `glissa_spv_relaxation_t`. The checks have none of the rules that these lift.
    relaxes: [bool; 11],
    /// These two are by `spv_validator_limit`.
    has_limit: [bool; 9],
    limits: [u32; 9],
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_validate(
    words: *const u32,
    count: usize,
    _environment: *const c_char,
    options: &Options,
    sink: &Sink,
) -> bool {
    // SAFETY: the caller gives `count` words.
    let words = unsafe { slice(words, count) };
    sink.run(|| {
        if options.has_limit.contains(&true) {
            return Err("the universal limits cannot be checked".into());
        }
        module(words).optimize(&OptimizerOptions::default())?;
        Ok(())
    })
}
