//! `divergent-barrier`, `divergent-derivative` and `missing-nonuniform`. Each message shows the chain from the input,
//! through the condition and the calls, to the fault.

use glissa_builtins::{BuiltinFunction, Traits};
use glissa_ir::{BuiltinId, ExprFlags, ExprId};
use glissa_language::Extension;
use glissa_source::{Code, Diagnostic, Edit, Span};

use super::sources::Scope;
use super::{Cause, Split, State, Value, Walk};

/// A message shows no more calls than this.
const MOST_CALLS: usize = 8;

impl Walk<'_> {
    pub(super) fn check_barrier(&mut self, call: ExprId, state: &State) {
        // The message blames the condition that is nearest to the barrier.
        let innermost = state.split.checked_ilog2().map_or(0, |level| 1 << level);
        let Some(split) = self.outermost(innermost) else { return };
        if state.is_reached && self.is_new(call, split) {
            let message = "some invocations of the workgroup may not reach this barrier";
            let finding = Diagnostic::new(Code::DivergentBarrier, self.ir[call].span, message)
                .note("the others may then hang, or read what is not yet written")
                .help("move the barrier to where all invocations get, and guard only the work around it");
            self.findings.push(self.with_flow(finding, split));
        }
    }

    pub(super) fn check_derivative(
        &mut self,
        call: ExprId,
        id: BuiltinId,
        operand: ExprId,
        value: Value,
        state: &State,
    ) {
        let Some(split) = self.outermost(state.split) else { return };
        // Drivers can take the derivative of a coordinate that all four fragments have made before they parted.
        let is_explicit = glissa_builtins::lowering(id).has(Traits::DERIVATIVE);
        let is_at_risk = value.varies != 0 && (is_explicit || value.made_under == Some(split.condition));
        if !is_at_risk || !state.is_reached || !self.is_new(call, split) {
            return;
        }
        let name = BuiltinFunction::of(id);
        let message = format!("`{name}` needs the neighbouring fragments, and they may not get here");
        let finding = Diagnostic::new(Code::DivergentDerivative, self.ir[call].at, message);
        let finding = if is_explicit {
            finding.help("take the derivative before the branch or loop")
        } else {
            finding
                .label(self.ir[operand].span, "only the fragments that get here compute this")
                .note("the level of detail comes from the differences between their coordinates, and so is undefined")
                .help("sample before the branch or loop, or use `textureLod` or `textureGrad`")
        };
        self.findings.push(self.with_flow(finding, split));
    }

    pub(super) fn check_index(&mut self, element: ExprId, index: ExprId, value: Value, state: &State) {
        let ir = self.ir;
        let is_marked = self.is_marked || value.is_marked || ir[index].flags.contains(ExprFlags::NONUNIFORM);
        let Some(cause) = value.cause else { return };
        if is_marked || !state.is_reached || !self.reported.insert(element) {
            return;
        }
        let message = "this index of a descriptor may differ between invocations";
        let finding = Diagnostic::new(Code::MissingNonuniform, ir[index].span, message)
            .note("some GPUs then use the descriptor of one invocation for all");
        let finding = self.with_cause(self.with_calls(finding), cause);
        self.findings.push(self.with_cure_for_index(finding, element));
    }

    fn with_cure_for_index(&self, finding: Diagnostic, element: ExprId) -> Diagnostic {
        let shader = self.program.shader;
        if !shader.unit.env.is_vulkan() {
            return finding.help("use an array texture, or branch on the index and use a constant in each branch");
        }
        let finding = finding.help("wrap the index in `nonuniformEXT(…)`");
        let brackets = self.ir[element].at.to(self.ir[element].span.end());
        if !shader.is_written(brackets) {
            return finding;
        }
        let finding = finding
            .edit(Edit::InsertAfter(brackets.start(), "nonuniformEXT(".into()))
            .edit(Edit::InsertBefore(brackets.end(), ")".into()));
        if shader.unit.extensions.contains(Extension::EXT_nonuniform_qualifier) {
            return finding;
        }
        finding.edit(Edit::AddDirective("#extension GL_EXT_nonuniform_qualifier : require".into()))
    }

    /// One condition gets one warning, however many calls stand under it. So does one call.
    fn is_new(&mut self, call: ExprId, split: Split) -> bool {
        !self.reported.contains(&call) && self.reported.insert(split.condition) && self.reported.insert(call)
    }

    fn with_flow(&self, finding: Diagnostic, split: Split) -> Diagnostic {
        let condition = self.ir[split.condition].span;
        let is_its_own_cause = condition == self.ir[split.cause.source].span;
        let mut finding = self.with_calls(finding).label(split.jump, "so only some leave here");
        if !is_its_own_cause {
            finding = finding.label(condition, "this condition depends on it");
        }
        self.with_cause(finding, split.cause)
    }

    fn with_calls(&self, finding: Diagnostic) -> Diagnostic {
        let calls = self.calls.iter().rev().take(MOST_CALLS);
        calls.fold(finding, |finding, &call| finding.label(call, "reached through this call"))
    }

    fn with_cause(&self, finding: Diagnostic, cause: Cause) -> Diagnostic {
        let differs = match self.scope {
            Scope::Workgroup => "this differs within the workgroup",
            Scope::Quad => "this differs between neighbouring fragments",
            Scope::Draw => "this differs between invocations",
        };
        let branch = cause.branch.map_or(Span::NONE, |condition| self.ir[condition].span);
        finding
            .label(branch, "what is assigned under this condition differs too")
            .label(self.ir[cause.source].span, differs)
    }
}
