//! Assembling and disassembling.

use std::ffi::c_char;

use glissa::validation::Environment;
use glissa::{AssemblerOptions, AssemblyStyle, Module};

use crate::sink::{Position, Remark, Sink};
use crate::{module, slice, string};

/// In `spv_text_to_binary_options_t`.
const PRESERVE_NUMERIC_IDS: u32 = 1 << 1;

// `spv_binary_to_text_options_t`
const COLOR: u32 = 1 << 2;
const INDENT: u32 = 1 << 3;
const SHOW_BYTE_OFFSET: u32 = 1 << 4;
const NO_HEADER: u32 = 1 << 5;
const FRIENDLY_NAMES: u32 = 1 << 6;
const COMMENT: u32 = 1 << 7;
const NESTED_INDENT: u32 = 1 << 8;
const REORDER_BLOCKS: u32 = 1 << 9;
const HANDLE_UNKNOWN_OPCODES: u32 = 1 << 10;

fn style(bits: u32) -> AssemblyStyle {
    let has = |bit: u32| bits & bit != 0;
    let mut style = AssemblyStyle::default();
    style.color = has(COLOR);
    style.no_indent = !has(INDENT);
    style.offsets = has(SHOW_BYTE_OFFSET);
    style.no_header = has(NO_HEADER);
    style.raw_ids = !has(FRIENDLY_NAMES);
    style.comments = has(COMMENT);
    style.nested = has(NESTED_INDENT);
    style.reorder_blocks = has(REORDER_BLOCKS);
    style.unknown_opcodes = has(HANDLE_UNKNOWN_OPCODES);
    style
}

fn first_mistake(error: &glissa::Error) -> Remark {
    let Some(message) = error.messages().first() else { return error.into() };
    let position = message.location().map_or_else(Position::default, |place| Position {
        line: (place.line as usize).saturating_sub(1),
        column: (place.column as usize).saturating_sub(1),
        index: place.bytes.start,
    });
    Remark { position, text: message.text().into() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_assemble(
    text: *const u8,
    length: usize,
    environment: *const c_char,
    bits: u32,
    sink: &Sink,
) -> bool {
    // SAFETY: the caller gives `length` bytes.
    let text = unsafe { slice(text, length) };
    // SAFETY: the caller gives a zero-terminated string.
    let environment = unsafe { string(environment) };
    // Callers count the zero at the end of a literal, or pass a buffer that is longer than its text.
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    sink.run(|| {
        let mut options = AssemblerOptions::default();
        options.set_environment(Environment::named(&environment).ok_or("the target environment is not known")?);
        options.preserve_numeric_ids = bits & PRESERVE_NUMERIC_IDS != 0;
        sink.give(Module::assemble("input", text, &options).map_err(|error| first_mistake(&error))?.words());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_spv_disassemble(words: *const u32, count: usize, bits: u32, sink: &Sink) -> bool {
    // SAFETY: the caller gives `count` words.
    let words = unsafe { slice(words, count) };
    sink.run(|| {
        sink.give(module(words).disassemble(&style(bits))?.as_bytes());
        Ok(())
    })
}
