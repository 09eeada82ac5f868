//! libshaderc's C interface. `include/shaderc/shaderc.h` documents it.
//!
//! Every pointer that C passes is null or valid for what the header says. Those to options and results are taken as
//! `Option`s of references and boxes, which have the same representation.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod compile;
mod hints;
mod includes;
mod options;
mod result;

use std::ffi::{CStr, c_char, c_int, c_uint};

pub use compile::*;
pub use options::*;
pub use result::*;

/// The bytes at `start`, of which there are none at null.
unsafe fn bytes<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    // SAFETY: the pointer is not null, and the caller guarantees `length` readable bytes for `'a`.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } }
}

unsafe fn counted_text(start: *const c_char, length: usize) -> String {
    // SAFETY: the caller gives `length` bytes or null, and they are copied before this returns.
    String::from_utf8_lossy(unsafe { bytes(start, length) }).into_owned()
}

unsafe fn terminated_text(start: *const c_char) -> String {
    // SAFETY: the pointer is not null, and the caller guarantees a zero-terminated string.
    if start.is_null() { String::new() } else { unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned() }
}

/// In the order of `shaderc_profile`.
const PROFILES: [glissa::Profile; 4] = {
    use glissa::Profile;
    [Profile::None, Profile::Core, Profile::Compatibility, Profile::Es]
};

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_get_spv_version(version: Option<&mut c_uint>, revision: Option<&mut c_uint>) {
    if let (Some(version), Some(revision)) = (version, revision) {
        *version = glissa::SpirvVersion::V1_6.word();
        *revision = 1;
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderc_parse_version_profile(
    text: *const c_char,
    version: Option<&mut c_int>,
    profile: Option<&mut c_int>,
) -> bool {
    const VERSIONS: [c_int; 17] = [100, 110, 120, 130, 140, 150, 300, 310, 320, 330, 400, 410, 420, 430, 440, 450, 460];
    // SAFETY: The text ends in a zero, or is null.
    let text = unsafe { terminated_text(text) };
    if text.len() > "450compatibility".len() {
        return false;
    }
    let parse = || {
        let (number, name) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
        let number = number.parse().ok().filter(|number| VERSIONS.contains(number))?;
        // White space may stand before the profile. libshaderc ignores any words after it.
        let name = name.split_ascii_whitespace().next().unwrap_or_default();
        *version? = number;
        *profile? = PROFILES.iter().position(|profile| profile.name() == name)? as c_int;
        Some(())
    };
    parse().is_some()
}
