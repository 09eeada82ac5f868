//! glslang's C interface, and the few functions more that the C++ headers need. The headers document them.
//!
//! Every pointer that C passes is null or valid for what the header says. Those to our own objects are taken as
//! `Option`s of references and boxes, which have the same representation.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod environment;
mod hints;
mod includes;
mod input;
mod limits;
mod linked;
mod preprocessed;
mod program;
mod reflection;
mod setters;
mod settings;
mod shader;
mod spirv;
mod types;
mod unit;

use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `glslang_stage_t` numbers them in the same order.
const STAGES: [glissa::Stage; 14] = glissa::Stage::ALL;

/// Which of glslang's two interfaces the caller uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interface {
    C,
    Cpp,
}

/// The entry that a number from C stands for, unless that is out of range.
fn entry<T: Copy>(table: &[T], index: impl TryInto<usize>) -> Option<T> {
    table.get(index.try_into().ok()?).copied()
}

unsafe fn bytes<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the pointer is not null, and the caller guarantees `length` readable bytes for `'a`.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}

unsafe fn terminated<'a>(start: *const c_char) -> &'a [u8] {
    // SAFETY: the pointer is not null, and the caller guarantees a zero-terminated string that lives for `'a`.
    if start.is_null() { &[] } else { unsafe { CStr::from_ptr(start) }.to_bytes() }
}

unsafe fn text(start: *const c_char) -> String {
    // SAFETY: the caller gives a zero-terminated string or null, and it is copied before this returns.
    String::from_utf8_lossy(unsafe { terminated(start) }).into_owned()
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// A log's text, whether its step succeeded or not.
type Outcome = Result<String, String>;

fn error(text: &str) -> String {
    format!("ERROR: {text}\n")
}

/// Runs a step and adds to a log. A panic is a bug in glissa, and must not take the caller's process with it.
fn logged(log: &mut CString, step: impl FnOnce() -> Outcome) -> c_int {
    let outcome =
        catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| Err(error("glissa has a bug that this shader shows")));
    let (Ok(text) | Err(text)) = &outcome;
    *log = c_text(&(log.to_string_lossy() + text.as_str()));
    outcome.is_ok().into()
}

#[repr(C)]
pub struct Version {
    numbers: [c_int; 3],
    flavor: *const c_char,
}

/// The version of glslang that glissa gives the same modules as.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_get_version(version: Option<&mut Version>) {
    if let Some(version) = version {
        *version = Version { numbers: [16, 6, 0], flavor: c"".as_ptr() };
    }
}

/// There is nothing to set up.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_initialize_process() -> c_int {
    1
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_finalize_process() {}
