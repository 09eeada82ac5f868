//! Resolves `#include` through the caller's callbacks.

use std::ffi::{CString, c_char, c_int, c_void};

use std::sync::{Mutex, PoisonError};

use glissa::{Compiler, IncludeRequest, Included};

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

// The callbacks run only on a thread that is inside one of the compile functions, as the caller expects.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

/// The results that one compile has been given. A later request may rest on them, so they are released at its end.
struct Loans(Callbacks, Vec<usize>);

impl Drop for Loans {
    fn drop(&mut self) {
        self.1.iter().rev().for_each(|&address| self.0.release(std::ptr::with_exposed_provenance_mut(address)));
    }
}

impl Callbacks {
    /// A compiler for one compile.
    pub fn attach(self, compiler: Compiler) -> Compiler {
        let loans = Mutex::new(Loans(self, Vec::new()));
        compiler.includer(move |request| {
            let loans = &mut loans.lock().unwrap_or_else(PoisonError::into_inner);
            // `"name"` is looked for as `<name>` too.
            let first = self.ask(request, request.system, loans);
            first.or_else(
                |reason| if request.system { Err(reason) } else { self.ask(request, true, loans).or(Err(reason)) },
            )
        })
    }

    fn ask(&self, request: IncludeRequest, is_standard: bool, loans: &mut Loans) -> Result<Included, String> {
        let terminated = |text: &str| CString::new(text).map_err(|_| "its name has a NUL byte");
        let (name, includer) = (terminated(request.name)?, terminated(request.includers.last().unwrap_or(&""))?);
        let (kind, depth) = (c_int::from(is_standard), request.includers.len());
        let pointer = unsafe { (self.resolve)(self.user_data, name.as_ptr(), kind, includer.as_ptr(), depth) };
        let result = unsafe { pointer.as_ref() }.ok_or("the include callback gave no result")?;
        let name = unsafe { counted_text(result.source_name, result.source_name_length) };
        let content = unsafe { bytes(result.content, result.content_length) };
        // An empty name marks a failure, and the content then says why.
        if name.is_empty() {
            let reason = String::from_utf8_lossy(content).into();
            self.release(pointer);
            return Err(reason);
        }
        loans.1.push(pointer.expose_provenance());
        Ok(Included { name, text: content.into() })
    }

    fn release(&self, result: *mut IncludeResult) {
        if let Some(release) = self.release {
            unsafe { release(self.user_data, result) };
        }
    }
}
