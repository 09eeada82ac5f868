//! `shaderc_compilation_result_t`

use std::ffi::{CString, c_char, c_int};

use glissa::{Heading, Message, Severity, Style};

#[derive(Clone, Copy)]
pub(crate) enum Status {
    Success = 0,
    InvalidStage = 1,
    CompilationError = 2,
    InternalError = 3,
    NullResult = 4,
    InvalidAssembly = 5,
    ConfigurationError = 8,
}

pub struct CompileResult {
    status: Status,
    /// In words, since callers cast the bytes of a module to `uint32_t`. A zero follows, to end a text.
    content: Vec<u32>,
    length: usize,
    messages: CString,
    warnings: usize,
    errors: usize,
}

impl CompileResult {
    pub(crate) fn new(status: Status, content: &[u8], messages: &[Message]) -> CompileResult {
        let word = |bytes: &[u8]| u32::from_ne_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        let errors = messages.iter().filter(|message| message.severity() == Severity::Error).count();
        CompileResult {
            status,
            content: content.chunks(4).map(word).chain([0]).collect(),
            length: content.len(),
            messages: terminated(Style { heading: Heading::Glslc, ..Style::default() }.render_all(messages)),
            warnings: messages.len() - errors,
            errors,
        }
    }

    pub(crate) fn failure(status: Status, file: &str, message: &str) -> CompileResult {
        CompileResult {
            messages: terminated(format!("{file}: error: {message}\n")),
            errors: 1,
            ..CompileResult::new(status, &[], &[])
        }
    }
}

fn terminated(text: String) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_release(_: Option<Box<CompileResult>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_length(result: Option<&CompileResult>) -> usize {
    result.map_or(0, |result| result.length)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_num_warnings(result: Option<&CompileResult>) -> usize {
    result.map_or(0, |result| result.warnings)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_num_errors(result: Option<&CompileResult>) -> usize {
    result.map_or(0, |result| result.errors)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_compilation_status(result: Option<&CompileResult>) -> c_int {
    result.map_or(Status::NullResult, |result| result.status) as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_bytes(result: Option<&CompileResult>) -> *const c_char {
    result.map_or(std::ptr::null(), |result| result.content.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_result_get_error_message(result: Option<&CompileResult>) -> *const c_char {
    result.map_or(c"".as_ptr(), |result| result.messages.as_ptr())
}
