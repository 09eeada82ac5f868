//! Everything outside the functions, one instruction at a time.

mod annotations;
mod constants;
mod decoration_table;
mod modes;
mod preamble;
mod types;
pub mod variables;

use glissa_spirv::Op;

use crate::check::{Check, Outcome};
use crate::code;
use crate::module::Module;
use crate::options::Limit;

pub fn check(module: &Module) {
    let mut seen = Seen::default();
    for inst in module.view.declarations() {
        let _ = declaration(&module.at(inst), &mut seen);
        seen.previous = inst.op;
    }
    annotations::check_decorations(module);
    modes::check_entry_points(module);
}

/// What the earlier declarations have taken.
#[derive(Default)]
struct Seen<'a> {
    types: types::Declared<'a>,
    modes: modes::Declared,
    variables: usize,
    previous: Op,
}

fn declaration<'a>(c: &Check<'a>, seen: &mut Seen<'a>) -> Outcome {
    match c.inst.op {
        Op::Capability => preamble::capability(c),
        Op::Extension => preamble::extension(c),
        Op::ExtInstImport => preamble::import(c),
        Op::MemoryModel => preamble::memory_model(c),
        Op::SamplerImageAddressingModeNV => preamble::handle_width(c),
        Op::SourceContinued => preamble::continued_source(c, seen.previous),
        Op::Source => preamble::source(c),
        Op::ExecutionMode | Op::ExecutionModeId => modes::execution_mode(c, &mut seen.modes),
        Op::DecorationGroup | Op::GroupDecorate | Op::GroupMemberDecorate => annotations::group(c),
        Op::Variable | Op::UntypedVariableKHR => {
            seen.variables += 1;
            let most = c.options.limit(Limit::GlobalVariables);
            // Only the first past the limit is reported.
            require!(c, seen.variables != most + 1, "the module has more than {most} global variables");
            variables::variable(c, variables::Scope::Global)
        }
        Op::TypeForwardPointer => types::declaration(c, &mut seen.types),
        Op::Line | Op::Undef | Op::ExtInst | Op::ExtInstWithForwardRefsKHR => code::instruction(c),
        op if op.is_annotation() => annotations::annotation(c),
        op if op.declares_type() => types::declaration(c, &mut seen.types),
        op if op.declares_constant() => constants::constant(c),
        _ => Ok(()),
    }
}
