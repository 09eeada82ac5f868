//! `unwritten-output`: what must be written when a stage ends, or emits a vertex.

use glissa_ir::{Flags, Qualifiers, Storage, VariableId};
use glissa_language::{Builtin, Stage};
use glissa_source::{Code, Diagnostic, Span};

use super::holes::Origin;
use super::reads::Subject;
use super::{State, Walk};
use crate::Program;
use crate::flow::Analysis;
use crate::parts::Mask;

/// Whether each invocation has outputs of its own.
pub fn are_private(program: &Program) -> bool {
    matches!(program.shader.unit.env.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry | Stage::Fragment)
}

/// The outputs that each invocation must write.
pub fn of(program: &Program) -> Vec<VariableId> {
    let unit = program.shader.unit;
    let is_output = |&id: &VariableId| program.ir[id].qualifiers.storage == Storage::Out && are_private(program);
    unit.globals.iter().chain(&unit.builtins).copied().filter(is_output).collect()
}

impl Walk<'_, '_> {
    /// `EmitVertex()` takes the outputs, and leaves them undefined.
    pub(super) fn emit_vertex(&mut self, span: Span, state: &mut State) {
        if self.is_entry_point() {
            self.check_outputs(span, state);
        }
        self.terms.logic.spend(self.shared.outputs.len());
        for index in 0..self.shared.outputs.len() {
            let output = self.shared.outputs[index];
            // A function that emits is taken to leave the outputs as its caller needs them.
            let value = if self.is_entry_point() {
                self.unwritten(Origin::Declared(output))
            } else {
                self.terms.unknown().into()
            };
            self.set(output, value, state);
        }
    }

    pub(super) fn check_outputs(&mut self, at: Span, state: &State) {
        if self.summary.has_unknown_effects || !self.has_time() {
            return;
        }
        for index in 0..self.shared.outputs.len() {
            let output = self.shared.outputs[index];
            for hole in self.open_holes(output, state) {
                let mask = hole.mask & self.needed(output);
                if mask != 0 && self.shared.reported.insert(output) {
                    let finding = self.unwritten_output(output, mask, at);
                    if self.has_time() {
                        self.shared.findings.push(finding);
                    }
                }
            }
        }
    }

    /// The components of an output that must be written.
    fn needed(&mut self, output: VariableId) -> Mask {
        let shader = self.program.shader;
        let variable = &self.ir[output];
        let index = self.index(output);
        let written = self.locals[index].written;
        let is_geometry = shader.unit.env.stage == Stage::Geometry;
        let is_needed = |name, span, qualifiers: &Qualifiers, is_written: bool| match qualifiers.builtin {
            Some(Builtin::Position | Builtin::FragDepth | Builtin::FragColor) => is_written,
            Some(_) => false,
            // Only one vertex of a primitive gives a flat output.
            None if is_geometry && qualifiers.has(Flags::FLAT) => false,
            // What nothing writes may be for another build, or for another shader that has the header.
            None => is_written || shader.is_own(span) && !self.program.mentions.anywhere(name),
        };
        // An attachment gets all of a colour. A later stage may read only what is in use of a vector or an array.
        let in_use = |ty, qualifiers: &Qualifiers, all: Mask| {
            let is_taken_whole = shader.unit.env.stage == Stage::Fragment || qualifiers.builtin.is_some();
            if written & all == 0 || is_taken_whole && !self.ir.types.is_array(ty) { all } else { written & all }
        };
        if !self.ir.types.is_block(variable.ty) {
            let mask = in_use(variable.ty, &variable.qualifiers, Mask::MAX);
            return if is_needed(variable.name, variable.span, &variable.qualifiers, written != 0) { mask } else { 0 };
        }
        let mut needed = 0;
        for (member, mask) in self.program.parts.members(variable.ty) {
            if is_needed(member.name, member.span, &member.qualifiers, written & mask != 0) {
                needed |= in_use(member.ty, &member.qualifiers, mask);
            }
        }
        needed
    }

    fn unwritten_output(&mut self, output: VariableId, mask: Mask, at: Span) -> Diagnostic {
        let name = self.spell(Subject::Variable(output), mask);
        let declaration = self.ir[output].span;
        let Some(write) = self.earlier_write(output, mask, self.ir[self.function].end) else {
            let index = self.index(output);
            let span = if declaration.is_none() || self.locals[index].written != 0 { at } else { declaration };
            return Diagnostic::new(Code::UnwrittenOutput, span, format!("the output {name} is never written"))
                .label(declaration, "declared here")
                .note("what reads it gets an undefined value");
        };
        let finding = if self.program.shader.unit.env.stage == Stage::Geometry {
            Diagnostic::new(Code::UnwrittenOutput, at, format!("this vertex may be emitted without writing {name}"))
                .note("all outputs are undefined after each `EmitVertex()`")
        } else {
            Diagnostic::new(Code::UnwrittenOutput, at, format!("the shader may end here without writing {name}"))
        };
        finding.label(write, "written here, but not on every path")
    }
}
