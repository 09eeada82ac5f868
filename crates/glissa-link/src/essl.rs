//! What ESSL asks of a whole program, beyond what desktop GLSL does. glslang checks none of it.

use glissa_ir::{Flags, Ir, Member, Modes, TypeId, Types, Unit, VariableId};
use glissa_source::{Code, Diagnostic, Diagnostics, Names};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::linker::{Linker, error, is_builtin, title};

impl Linker<'_> {
    /// For a uniform that `later` shares with an earlier stage. The members of a block may differ in precision.
    pub(crate) fn check_member_precisions(&mut self, first: VariableId, second: VariableId, later: &Unit) {
        let types = &self.ir.types;
        // ESSL 1.00 asks this only of what both stages use.
        let applies = later.env.version >= 300 || self.ir[first].used && self.ir[second].used;
        if !applies || !is_for_essl_driver(self.options, later) || types.is_block(self.ir[first].ty) {
            return;
        }
        if let Some([ours, theirs]) = members_of_other_precision(types, self.ir[first].ty, self.ir[second].ty) {
            let message = format!(
                "two declarations of `{}` differ in the precision of the member `{}`",
                title(self.ir, self.names, first),
                self.names.text(ours.name)
            );
            let problem =
                error(Code::LinkMismatch, message).label(theirs.span, "declared here").label(ours.span, "and here");
            self.diagnostics.push(problem.help("state one precision on the member in both stages"));
        }
    }

    /// For an output and the input of the same name.
    pub(crate) fn check_essl_varying(&mut self, output: VariableId, input: VariableId, stages: [&Unit; 2]) {
        let [producer, consumer] = stages;
        if !is_for_essl_driver(self.options, consumer) || is_builtin(self.ir, input) {
            return;
        }
        let different = self.ir[output].qualifiers.flags ^ self.ir[input].qualifiers.flags;
        // The pragma makes every output invariant, and asks nothing of the inputs.
        let compares_invariance = consumer.env.version < 300 && !producer.layout.modes.contains(Modes::INVARIANT_ALL);
        let what = if different.contains(Flags::FLAT) {
            "`flat`"
        } else if different.contains(Flags::INVARIANT) && compares_invariance {
            "`invariant`"
        } else {
            return;
        };
        let problem = mismatch(self.ir, self.names, output, input, what);
        self.diagnostics.push(problem);
    }
}

/// Whether the program is for an OpenGL ES driver. SPIR-V has rules of its own.
pub(crate) fn is_for_essl_driver(options: &Options, unit: &Unit) -> bool {
    unit.env.is_es() && options.target.spirv.is_none()
}

pub(crate) fn check_essl_versions(options: &Options, diagnostics: &mut Diagnostics, stages: &[Unit]) {
    let Some(first) = stages.iter().find(|stage| is_for_essl_driver(options, stage)) else { return };
    let differs = |stage: &&Unit| stage.env.is_es() && stage.env.version != first.env.version;
    if let Some(other) = stages.iter().find(differs) {
        let describe = |unit: &Unit| format!("the {} shader has {}", unit.env.stage.name(), unit.env.version);
        let message =
            format!("the stages of an ESSL program need one version, but {} and {}", describe(first), describe(other));
        diagnostics.push(error(Code::LinkMismatch, message));
    }
}

fn mismatch(ir: &Ir, names: &Names, first: VariableId, second: VariableId, what: &str) -> Diagnostic {
    error(Code::LinkMismatch, format!("two declarations of `{}` differ in {what}", title(ir, names, first)))
        .label(ir[second].span, "declared here")
        .label(ir[first].span, "and here")
}

/// The first pair of members, at any depth, whose precisions differ.
fn members_of_other_precision(types: &Types, ours: TypeId, theirs: TypeId) -> Option<[&Member; 2]> {
    let mut pending = vec![(ours, theirs)];
    let mut seen = FxHashSet::default();
    while let Some((ours, theirs)) = pending.pop() {
        let (Some(first), Some(second)) = (types.struct_of(ours), types.struct_of(theirs)) else { continue };
        for (a, b) in first.members.iter().zip(&second.members) {
            if a.qualifiers.precision != b.qualifiers.precision {
                return Some([a, b]);
            }
            if seen.insert((a.ty, b.ty)) {
                pending.push((a.ty, b.ty));
            }
        }
    }
    None
}
