//! How results and messages go back to the caller.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `spv_message_level_t`
#[derive(Clone, Copy)]
enum Level {
    InternalError = 1,
    Error = 2,
    Warning = 3,
}

/// `spv_position_t`. All three count from 0.
#[repr(C)]
#[derive(Default)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// In bytes of a text, or in words of a module.
    pub index: usize,
}

pub struct Remark {
    pub position: Position,
    pub text: String,
}

impl<T: std::fmt::Display> From<T> for Remark {
    fn from(text: T) -> Remark {
        Remark { position: Position::default(), text: text.to_string() }
    }
}

/// `glissa_spv_sink_t`. Only C makes one, and it vouches that the callbacks take the context.
#[repr(C)]
pub struct Sink {
    context: *mut c_void,
    result: unsafe extern "C" fn(*mut c_void, *const c_void, usize),
    message: unsafe extern "C" fn(*mut c_void, c_int, &Position, *const c_char),
}

impl Sink {
    /// Runs a step, and tells whether it succeeded. A panic is a bug in glissa, and must not end the caller's process.
    pub fn run(&self, step: impl FnOnce() -> Result<(), Remark>) -> bool {
        match catch_unwind(AssertUnwindSafe(step)) {
            Ok(Ok(())) => return true,
            Ok(Err(remark)) => self.tell(Level::Error, remark),
            Err(_) => self.tell(Level::InternalError, "glissa has a bug that this module shows".into()),
        }
        false
    }

    /// Hands over words, or the bytes of a text.
    pub fn give<T>(&self, result: &[T]) {
        // SAFETY: the callback takes this context, and copies the values before it returns.
        unsafe { (self.result)(self.context, result.as_ptr().cast(), size_of_val(result)) };
    }

    pub fn warn(&self, remark: impl Into<Remark>) {
        self.tell(Level::Warning, remark.into());
    }

    fn tell(&self, level: Level, remark: Remark) {
        let text = CString::new(remark.text.replace('\0', " ")).unwrap_or_default();
        // SAFETY: the callback takes this context, and the text outlives the call.
        unsafe { (self.message)(self.context, level as c_int, &remark.position, text.as_ptr()) };
    }
}
