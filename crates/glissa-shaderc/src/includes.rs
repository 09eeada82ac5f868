//! Resolves `#include` through the caller's callbacks.

use std::ffi::{CString, c_char, c_int, c_void};

use glissa::{IncludeRequest, Included};

use crate::{bytes, counted_text};

#[repr(C)]
pub struct IncludeResult {
    source_name: *const c_char,
    source_name_length: usize,
    content: *const c_char,
    content_length: usize,
    user_data: *mut c_void,
}

pub type Resolve = unsafe extern "C" fn(*mut c_void, *const c_char, c_int, *const c_char, usize) -> *mut IncludeResult;
pub type Release = unsafe extern "C" fn(*mut c_void, *mut IncludeResult);

pub struct Callbacks {
    pub resolve: Resolve,
    pub release: Option<Release>,
    pub user_data: *mut c_void,
}

// The callbacks run only on a thread that is inside one of the compile functions, as the caller expects.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

impl Callbacks {
    pub fn include(&self, request: IncludeRequest) -> Result<Included, String> {
        let terminated = |text: &str| CString::new(text).map_err(|_| "its name has a NUL byte");
        let (name, includer) = (terminated(request.name)?, terminated(request.includers.last().unwrap_or(&""))?);
        let (kind, depth) = (c_int::from(request.system), request.includers.len());
        let pointer = unsafe { (self.resolve)(self.user_data, name.as_ptr(), kind, includer.as_ptr(), depth) };
        let result = unsafe { pointer.as_ref() }.ok_or("the include callback gave no result")?;
        let name = unsafe { counted_text(result.source_name, result.source_name_length) };
        let content = unsafe { bytes(result.content, result.content_length) };
        // An empty name marks a failure, and the content then says why.
        let included = if name.is_empty() {
            Err(String::from_utf8_lossy(content).into())
        } else {
            Ok(Included { name, text: content.into() })
        };
        if let Some(release) = self.release {
            unsafe { release(self.user_data, pointer) };
        }
        included
    }
}
