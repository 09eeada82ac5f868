//! NonSemantic.Shader.DebugInfo: lines and columns must lie in the text of their source, where the module has it.

use glissa_spirv::grammar::Kind;
use glissa_spirv::{DebugInfo as D, Id, string_bytes};
use rustc_hash::FxHashMap;

use crate::check::{Check, Outcome};
use crate::form::Import;
use crate::module::Module;
use crate::options::Relaxation;

/// The length of each line of a text, in bytes. A `DebugSourceContinued` may add to the last.
type Lines = Vec<u32>;

pub fn check(module: &Module) {
    let set = Import::Known(Kind::DebugInfo);
    if !module.features.imports_set(set) || module.options.relaxes(Relaxation::SourcePositions) {
        return;
    }
    let mut sources: FxHashMap<Id, Lines> = FxHashMap::default();
    let mut last_source = 0;
    // Sources may share a string. Reading no more than the module's size keeps the work linear.
    let mut budget = 2 * module.view.words().len();
    for inst in module.view.instructions() {
        let &[import, number, ref operands @ ..] = inst.operands else { continue };
        if !inst.op.is_extended() || module.features.import(import) != Some(set) {
            continue;
        }
        let text = match (number, operands) {
            (D::DebugSource, &[_file, text, ..]) => {
                last_source = inst.id;
                sources.insert(inst.id, vec![0]);
                text
            }
            (D::DebugSourceContinued, &[text, ..]) => text,
            _ => {
                let _ = positions(&module.at(inst), number, operands, &sources);
                continue;
            }
        };
        let words = module.definition(text).operands;
        match (sources.get_mut(&last_source), budget.checked_sub(words.len())) {
            (Some(lines), Some(left)) => {
                budget = left;
                add_text(lines, words);
            }
            // A source that was not read to its end is not checked.
            _ => _ = sources.remove(&last_source),
        }
    }
}

fn add_text(lines: &mut Lines, words: &[u32]) {
    for byte in string_bytes(words) {
        match lines.last_mut() {
            Some(length) if byte != b'\n' => *length += 1,
            _ => lines.push(0),
        }
    }
}

fn positions(c: &Check, number: u32, operands: &[Id], sources: &FxHashMap<Id, Lines>) -> Outcome {
    let (source, places) = match (number, operands) {
        (D::DebugLine, &[source, first_line, last_line, first_column, last_column, ..]) => {
            (source, [(first_line, first_column), (last_line, last_column)])
        }
        (D::DebugLexicalBlock, &[source, line, column, ..])
        | (
            D::DebugTypedef
            | D::DebugTypeEnum
            | D::DebugTypeComposite
            | D::DebugTypeMember
            | D::DebugGlobalVariable
            | D::DebugLocalVariable
            | D::DebugFunctionDeclaration
            | D::DebugFunction,
            &[_, _, source, line, column, ..],
        ) => (source, [(line, column); 2]),
        _ => return Ok(()),
    };
    let Some(lines) = sources.get(&source) else { return Ok(()) };
    for (line, column) in places {
        let (Some(line), Some(column)) = (c.integer(line), c.integer(column)) else { continue };
        if line <= 0 {
            require!(c, number != D::DebugLine, "lines count from 1");
            continue;
        }
        let Some(&length) = lines.get(line as usize - 1) else {
            return c.fail(format_args!("the source has {} lines, and no line {line}", lines.len()));
        };
        require!(c, column <= i64::from(length) + 1, "line {line} has {length} bytes, and no column {column}");
    }
    Ok(())
}
