//! Gives findings what a reader needs: names for ids, the instruction as assembly, and the line of the source.
//!
//! The module may be broken in any way, so nothing here relies on its form.

use glissa_spirv::grammar::Kind;
use glissa_spirv::view::View;
use glissa_spirv::{DebugInfo, Id, Instruction, Op, Speller, string_bytes};
use rustc_hash::FxHashMap;

use crate::finding::{Finding, SourceLine};

/// Later findings keep their rule and offset alone. Each detail can take a pass over the module.
const MOST_DETAILED: usize = 100;
/// In characters, of an instruction, a name or a line.
const LONGEST_TEXT: usize = 200;

/// The `OpString` of a file's name, and a line.
type Position = (Id, u32);

#[cold]
pub fn add_details(view: &View, findings: &mut [Finding]) {
    let speller = Speller::new(view.words());
    let positions = positions(view);
    for finding in findings.iter_mut().take(MOST_DETAILED) {
        finding.message = with_names(&finding.message, &speller);
        let Some(inst) = view.instructions().find(|inst| inst.offset == finding.offset) else { continue };
        finding.instruction = Some(printable(&speller.instruction(&inst, LONGEST_TEXT * char::MAX.len_utf8())));
        let offset = subject(view, &inst).offset;
        let earlier = &positions[..positions.partition_point(|&(start, _)| start <= offset)];
        if let Some(&(_, Some((file, line)))) = earlier.last() {
            let name = view.definition(file).map(|name| name.text(0)).unwrap_or_default();
            finding.source = Some(SourceLine { file: printable(&name), line, text: source_line(view, file, line) });
        }
    }
}

/// One line, which cannot steer a terminal.
fn printable(text: &str) -> String {
    let mut line: String = text.chars().take(LONGEST_TEXT).map(|it| if it.is_control() { ' ' } else { it }).collect();
    if text.chars().nth(LONGEST_TEXT).is_some() {
        line.push('…');
    }
    line
}

/// Turns each `%12` into the name that the assembly has for it.
fn with_names(message: &str, speller: &Speller) -> String {
    let mut parts = message.split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.push('%');
        let (digits, rest) = part.split_at(part.bytes().take_while(u8::is_ascii_digit).count());
        match digits.parse() {
            Ok(id) => text.extend([&printable(&speller.name(id)), rest]),
            Err(_) => text += part,
        }
    }
    text
}

/// A decoration, an entry point or a mode has the line of what it is about.
fn subject<'a>(view: &View<'a>, inst: &Instruction<'a>) -> Instruction<'a> {
    let target = match inst.op {
        Op::EntryPoint => inst.operands.get(1),
        Op::ExecutionMode | Op::ExecutionModeId => inst.operands.first(),
        op if op.is_annotation() => inst.operands.first(),
        _ => None,
    };
    target.and_then(|&id| view.definition(id)).unwrap_or(*inst)
}

/// The number and the operands of an instruction of NonSemantic.Shader.DebugInfo.
fn debug_info<'a>(sets: &FxHashMap<Id, Option<Kind>>, inst: &Instruction<'a>) -> Option<(u32, &'a [u32])> {
    match (inst.op, inst.operands) {
        (Op::ExtInst, [set, number, operands @ ..]) if sets.get(set) == Some(&Some(Kind::DebugInfo)) => {
            Some((*number, operands))
        }
        _ => None,
    }
}

fn imports(view: &View) -> FxHashMap<Id, Option<Kind>> {
    let imports = view.instructions().filter(|inst| inst.op == Op::ExtInstImport);
    imports.map(|inst| (inst.id, Kind::of_import(&inst.text(0)))).collect()
}

/// Each offset from which on another position holds.
fn positions(view: &View) -> Vec<(usize, Option<Position>)> {
    let sets = imports(view);
    let operand_of = |id, index: usize| view.definition(id)?.operands.get(index).copied();
    let mut changes = Vec::new();
    for inst in view.instructions() {
        match (inst.op, inst.operands, debug_info(&sets, &inst)) {
            (Op::Line, &[file, line, ..], _) => changes.push((inst.offset, Some((file, line)))),
            (_, _, Some((DebugInfo::DebugLine, &[source, line, ..]))) => {
                // The file of a `DebugSource` follows its set and its number. The line is a constant.
                changes.push((inst.offset, operand_of(source, 2).zip(operand_of(line, 0))));
            }
            (Op::NoLine, ..) | (_, _, Some((DebugInfo::DebugNoLine, _))) => changes.push((inst.offset, None)),
            (op, ..) if op.ends_block() => changes.push((inst.end(), None)),
            _ => {}
        }
    }
    changes
}

/// One line of a file, if the module holds its text. That may come in several pieces.
fn source_line(view: &View, file: Id, line: u32) -> Option<String> {
    let sets = imports(view);
    let string = |id: &Id| view.definition(*id).map_or(&[][..], |inst| inst.operands);
    let mut pieces: Vec<&[u32]> = Vec::new();
    for inst in view.instructions() {
        match (inst.op, inst.operands, debug_info(&sets, &inst)) {
            (Op::Source, [_, _, name, text @ ..], _) if pieces.is_empty() && *name == file && !text.is_empty() => {
                pieces.push(text)
            }
            (_, _, Some((DebugInfo::DebugSource, [name, text]))) if pieces.is_empty() && *name == file => {
                pieces.push(string(text))
            }
            _ if pieces.is_empty() => {}
            (Op::SourceContinued, text, _) => pieces.push(text),
            (_, _, Some((DebugInfo::DebugSourceContinued, [text]))) => pieces.push(string(text)),
            _ => break,
        }
    }
    // Pieces may repeat one string. No true source is larger than its module.
    let bytes: Vec<u8> = pieces.into_iter().flat_map(string_bytes).take(4 * view.words().len()).collect();
    let text = String::from_utf8_lossy(&bytes);
    // glslang puts a record of its options before the text, and ends it with this directive.
    let text = match text.split_once("#line 1\n") {
        Some((record, rest)) if record.starts_with("// OpModuleProcessed") => rest,
        _ => &text,
    };
    text.lines().nth(line.checked_sub(1)? as usize).map(|line| printable(line.trim()))
}
