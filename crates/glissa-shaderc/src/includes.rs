//! Resolves `#include` through the caller's callbacks.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::{Mutex, PoisonError};

use glissa::{Compiler, IncludeCallbacks, IncludeRequest, Included, check_include_size};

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

#[derive(Clone, Copy)]
pub struct Callbacks {
    pub resolve: Resolve,
    pub release: Option<Release>,
    pub user_data: *mut c_void,
}

/// The callbacks of one compile.
struct Includer {
    callbacks: Callbacks,
    /// The results for the files that are being read, the innermost last.
    open: Mutex<Vec<*mut IncludeResult>>,
}

// SAFETY: The pointers are used only by the thread that is inside a compile function, as the caller expects.
unsafe impl Send for Includer {}
// SAFETY: As above.
unsafe impl Sync for Includer {}

impl Callbacks {
    /// A compiler for one compile.
    pub fn attach(self, compiler: Compiler) -> Compiler {
        compiler.include_callbacks(Includer { callbacks: self, open: Mutex::default() })
    }
}

impl IncludeCallbacks for Includer {
    /// `"name"` is looked for as `<name>` too.
    fn find(&self, request: IncludeRequest) -> Result<Included, String> {
        match self.ask(request, request.system) {
            Err(reason) if !request.system => self.ask(request, true).or(Err(reason)),
            answer => answer,
        }
    }

    fn release(&self) {
        let innermost = self.open.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(result) = innermost {
            self.give_back(result);
        }
    }
}

impl Includer {
    fn ask(&self, request: IncludeRequest, is_standard: bool) -> Result<Included, String> {
        let terminated = |text: &str| CString::new(text).map_err(|_| "its name has a NUL byte");
        let name = terminated(request.name)?;
        let includer = terminated(request.includers.last().unwrap_or(&""))?;
        let Callbacks { resolve, user_data, .. } = self.callbacks;
        let depth = request.includers.len();
        // SAFETY: The caller gave the callback for this use, and both strings outlast the call.
        let pointer = unsafe { resolve(user_data, name.as_ptr(), is_standard.into(), includer.as_ptr(), depth) };
        // SAFETY: A result is valid until it is released.
        let result = unsafe { pointer.as_ref() }.ok_or("the include callback gave no result")?;
        let answer = result.copied();
        match answer {
            Ok(_) => self.open.lock().unwrap_or_else(PoisonError::into_inner).push(pointer),
            Err(_) => self.give_back(pointer),
        }
        answer
    }

    fn give_back(&self, result: *mut IncludeResult) {
        if let Some(release) = self.callbacks.release {
            // SAFETY: The result came from the other callback, and is released once.
            unsafe { release(self.callbacks.user_data, result) };
        }
    }
}

impl IncludeResult {
    fn copied(&self) -> Result<Included, String> {
        check_include_size(self.content_length)?;
        // SAFETY: The header says that each pointer has as many bytes as its length.
        let name = unsafe { counted_text(self.source_name, self.source_name_length) };
        // SAFETY: As above.
        let content = unsafe { bytes(self.content, self.content_length) };
        // An empty name marks a failure, and the content then says why.
        if name.is_empty() {
            return Err(String::from_utf8_lossy(content).into());
        }
        Ok(Included { name, text: content.into() })
    }
}
