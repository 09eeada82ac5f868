//! `glslang_resource_t`

use std::ffi::{CString, c_char, c_int};
use std::sync::LazyLock;

use glissa::Limits;

/// In the order of a `.conf` file.
#[repr(C)]
pub struct Resource {
    numbers: [c_int; 102],
    settings: [u8; 9],
}

const ZERO: Resource = Resource { numbers: [0; _], settings: [0; _] };

impl Resource {
    fn of(limits: &Limits) -> Resource {
        let mut resource = ZERO;
        let mut values = limits.iter().map(|(_, value)| value);
        resource.numbers.fill_with(|| values.next().unwrap_or(0));
        resource.settings.fill_with(|| u8::from(values.next() != Some(0)));
        resource
    }

    pub fn limits(&self) -> Limits {
        Limits::from_values(self.numbers.into_iter().chain(self.settings.map(c_int::from)))
    }
}

/// The interface promises the caller one structure to write in. The library never reads it.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_resource() -> *mut Resource {
    static mut CALLERS: Resource = ZERO;
    &raw mut CALLERS
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_default_resource() -> &'static Resource {
    static DEFAULT: LazyLock<Resource> = LazyLock::new(|| Resource::of(&Limits::default()));
    &DEFAULT
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_default_resource_string() -> *const c_char {
    static TEXT: LazyLock<CString> = LazyLock::new(|| crate::c_text(&Limits::default().to_string()));
    TEXT.as_ptr()
}

/// It has no result, so like glslang's it prints what it cannot read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_decode_resource_limits(resource: Option<&mut Resource>, text: *const c_char) {
    use std::io::Write;
    let Some(resource) = resource else { return };
    let mut limits = resource.limits();
    // SAFETY: the C interface takes a zero-terminated string or null.
    if let Err(problem) = limits.apply(&unsafe { crate::text(text) }) {
        let _ = std::io::stderr().write_all(crate::error(&problem).as_bytes());
    }
    *resource = Resource::of(&limits);
}

#[test]
fn the_structure_holds_every_limit() {
    assert_eq!(Limits::default().iter().count(), ZERO.numbers.len() + ZERO.settings.len());
    assert_eq!(Resource::of(&Limits::shaderc()).limits(), Limits::shaderc());
}
