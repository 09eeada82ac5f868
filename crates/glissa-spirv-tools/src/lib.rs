//! The C functions under the C++ headers of SPIRV-Tools. `include/spirv-tools/glissa.h` declares them.
//!
//! Every pointer that C passes is null or valid for what the header says. No call keeps anything.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod optimize;
mod sink;
mod text;
mod validate;

use std::ffi::{CStr, c_char};

use glissa::Module;

unsafe fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the pointer is not null, and the caller guarantees `length` readable values for `'a`.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

unsafe fn string(start: *const c_char) -> String {
    // SAFETY: the pointer is not null, and the caller guarantees a zero-terminated string.
    if start.is_null() { String::new() } else { unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned() }
}

/// The words may have either byte order.
fn module(words: &[u32]) -> Module {
    const SWAPPED_MAGIC: u32 = 0x0302_2307;
    let is_swapped = words.first() == Some(&SWAPPED_MAGIC);
    Module::from_words(words.iter().map(|&word| if is_swapped { word.swap_bytes() } else { word }).collect())
}
