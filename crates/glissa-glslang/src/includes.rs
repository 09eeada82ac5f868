//! Resolves `#include` through the caller's callbacks, which are called in glslang's order.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

use glissa::{Compiler, IncludeCallbacks, IncludeRequest, Included, check_include_size};

use crate::{Interface, bytes, c_text, text};

#[repr(C)]
pub struct IncludeResult {
    name: *const c_char,
    content: *const c_char,
    length: usize,
}

type Find = unsafe extern "C" fn(*mut c_void, *const c_char, *const c_char, usize) -> *mut IncludeResult;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Callbacks {
    system: Option<Find>,
    local: Option<Find>,
    release: Option<unsafe extern "C" fn(*mut c_void, *mut IncludeResult) -> c_int>,
    context: *mut c_void,
}

/// The callbacks of one call of `preprocess` or `parse`.
struct Includer {
    callbacks: Callbacks,
    interface: Interface,
    /// The results for the files that are being read, the innermost last.
    open: Mutex<Vec<*mut IncludeResult>>,
}

// SAFETY: The pointers are used only while the caller waits in `preprocess` or `parse`, and on its thread.
unsafe impl Send for Includer {}
// SAFETY: As above.
unsafe impl Sync for Includer {}

impl Callbacks {
    /// The result must not be used once `preprocess` or `parse` has returned. Without callbacks, it reads files.
    pub fn attach(self, compiler: Compiler, interface: Interface) -> Compiler {
        if self.system.is_none() && self.local.is_none() {
            let no_directories: [&str; 0] = [];
            return compiler.include_files(no_directories);
        }
        compiler.include_callbacks(Includer { callbacks: self, interface, open: Mutex::default() })
    }
}

impl IncludeCallbacks for Includer {
    /// `"name"` is looked for as `<name>` too.
    fn find(&self, request: IncludeRequest) -> Result<Included, String> {
        let local = if request.system { None } else { self.callbacks.local };
        let mut reason = None;
        for find in [local, self.callbacks.system] {
            let pointer = find.map_or(null_mut(), |find| self.ask(find, request));
            // SAFETY: A result is valid until it is released.
            match unsafe { pointer.as_ref() }.map(IncludeResult::copied) {
                Some(Ok(included)) => {
                    self.open.lock().unwrap_or_else(PoisonError::into_inner).push(pointer);
                    return Ok(included);
                }
                Some(Err(given)) if !given.is_empty() => reason = Some(given),
                _ => {}
            }
            self.give_back(pointer);
        }
        Err(reason.unwrap_or_else(|| "the program's includer has no such file".into()))
    }

    fn release(&self) {
        let innermost = self.open.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(result) = innermost {
            self.give_back(result);
        }
    }
}

impl Includer {
    fn ask(&self, find: Find, request: IncludeRequest) -> *mut IncludeResult {
        let name = c_text(request.name);
        let includer = c_text(request.includers.last().unwrap_or(&""));
        // SAFETY: The caller gave the callback for this use, and both strings outlast the call.
        unsafe { find(self.callbacks.context, name.as_ptr(), includer.as_ptr(), request.includers.len()) }
    }

    /// glslang gives a C++ includer a null to release for each search without a result, even for the local one that
    /// `<name>` skips. Includers that count their releases rely on it.
    fn give_back(&self, result: *mut IncludeResult) {
        if let Some(release) = self.callbacks.release
            && (!result.is_null() || self.interface == Interface::Cpp)
        {
            // SAFETY: The result came from one of the other callbacks, and is released once.
            unsafe { release(self.callbacks.context, result) };
        }
    }
}

impl IncludeResult {
    fn copied(&self) -> Result<Included, String> {
        check_include_size(self.length)?;
        // SAFETY: The header says that the name ends in a zero, and that the content has that length.
        let (name, content) = unsafe { (text(self.name), bytes(self.content, self.length)) };
        // An empty name marks a failure, and the content then says why.
        if name.is_empty() {
            return Err(String::from_utf8_lossy(content).into());
        }
        Ok(Included { name, text: content.into() })
    }
}
