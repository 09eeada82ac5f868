//! Resolves `#include` through the caller's callbacks, and remembers their answers.
//!
//! A shader may be read again, when it is linked with others. The callbacks may be gone by then.

use std::collections::HashMap;
use std::ffi::{c_char, c_int, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use glissa::{Compiler, IncludeRequest, Included};

use crate::{bytes, c_text, text};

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

// The callbacks run only while their caller waits in `preprocess` or `parse`, and on its thread.
unsafe impl Send for Callbacks {}
unsafe impl Sync for Callbacks {}

/// The name, whether it is in angle brackets, and the files that lead there.
type Question = (String, bool, Vec<String>);

#[derive(Clone, Default)]
pub struct Answers(Arc<Mutex<HashMap<Question, Included>>>);

/// What a callback gave. It may be pointed into by a later answer, so all are released at the end of the step.
#[derive(Default)]
struct Loans(Vec<(Callbacks, usize)>);

impl Drop for Loans {
    fn drop(&mut self) {
        for (callbacks, address) in self.0.drain(..).rev() {
            if let Some(release) = callbacks.release {
                unsafe { release(callbacks.context, std::ptr::with_exposed_provenance_mut(address)) };
            }
        }
    }
}

impl Callbacks {
    pub fn are_set(&self) -> bool {
        self.system.is_some() || self.local.is_some()
    }

    /// `"name"` is looked for as `<name>` too.
    fn find(&self, request: IncludeRequest, loans: &mut Loans) -> Result<Included, String> {
        let (name, includer) = (c_text(request.name), c_text(request.includers.last().unwrap_or(&"")));
        let mut reason = String::new();
        for find in [self.local.filter(|_| !request.system), self.system].into_iter().flatten() {
            let pointer = unsafe { find(self.context, name.as_ptr(), includer.as_ptr(), request.includers.len()) };
            let Some(result) = (unsafe { pointer.as_ref() }) else { continue };
            loans.0.push((*self, pointer.expose_provenance()));
            let (name, content) = unsafe { (text(result.name), bytes(result.content, result.length)) };
            // An empty name marks a failure, and the content then says why.
            if !name.is_empty() {
                return Ok(Included { name, text: content.into() });
            }
            reason = String::from_utf8_lossy(content).into();
        }
        Err(if reason.is_empty() { "the program's includer has no such file".into() } else { reason })
    }
}

impl Answers {
    /// The compiler asks the callbacks what has not been answered yet. It must be dropped before they are.
    pub fn through(&self, compiler: Compiler, callbacks: Option<Callbacks>) -> Compiler {
        let (answers, loans) = (self.0.clone(), Mutex::new(Loans::default()));
        compiler.includer(move |request| {
            let question =
                (request.name.into(), request.system, request.includers[1..].iter().map(|&it| it.into()).collect());
            let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(known) = answers.get(&question) {
                return Ok(known.clone());
            }
            let callbacks = callbacks.ok_or("it was not included when the shader was parsed")?;
            let found = callbacks.find(request, &mut loans.lock().unwrap_or_else(PoisonError::into_inner))?;
            answers.insert(question, found.clone());
            Ok(found)
        })
    }
}
