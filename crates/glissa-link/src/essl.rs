//! What ESSL asks of a whole program, beyond what desktop GLSL does. glslang checks none of it.

use glissa_ir::{Flags, Ir, Member, Modes, TypeId, Types, Unit, VariableId};
use glissa_source::{Code, Diagnostics, Names};
use rustc_hash::FxHashSet;

use crate::Options;
use crate::linker::{declarations_differ, error, is_builtin, label_both};

/// For a uniform that `later` shares with an earlier stage. The members of a block may differ in precision.
pub(crate) fn check_member_precisions(
    ir: &Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    first: VariableId,
    second: VariableId,
    later: &Unit,
) {
    // ESSL 1.00 asks this only of what both stages use.
    let applies = later.env.version >= 300 || ir[first].used && ir[second].used;
    if !applies || ir.types.is_block(ir[first].ty) {
        return;
    }
    if let Some([ours, theirs]) = members_of_other_precision(&ir.types, ir[first].ty, ir[second].ty) {
        let what = format!("the precision of the member `{}`", names.text(ours.name));
        let problem = label_both(declarations_differ(ir, names, first, &what), ours.span, theirs.span);
        diagnostics.push(problem.help("state one precision on the member in both stages"));
    }
}

/// For an output and the input of the same name.
pub(crate) fn check_varying(
    ir: &Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    output: VariableId,
    input: VariableId,
    [producer, consumer]: [&Unit; 2],
) {
    if is_builtin(ir, input) {
        return;
    }
    let different = ir[output].qualifiers.flags ^ ir[input].qualifiers.flags;
    // `#pragma STDGL invariant(all)` makes every output invariant, and asks nothing of the inputs.
    let compares_invariance = consumer.env.version < 300 && !producer.layout.modes.contains(Modes::INVARIANT_ALL);
    let what = if different.contains(Flags::FLAT) {
        "`flat`"
    } else if different.contains(Flags::INVARIANT) && compares_invariance {
        "`invariant`"
    } else {
        return;
    };
    diagnostics.push(label_both(declarations_differ(ir, names, output, what), ir[output].span, ir[input].span));
}

/// Whether the program is for an OpenGL ES driver. SPIR-V has rules of its own.
pub(crate) fn is_for_essl_driver(options: &Options, unit: &Unit) -> bool {
    unit.env.is_es() && options.target.spirv.is_none()
}

pub(crate) fn check_versions(options: &Options, diagnostics: &mut Diagnostics, stages: &[Unit]) {
    let Some(first) = stages.iter().find(|stage| is_for_essl_driver(options, stage)) else { return };
    let differs = |stage: &&Unit| stage.env.is_es() && stage.env.version != first.env.version;
    if let Some(other) = stages.iter().find(differs) {
        let describe = |unit: &Unit| format!("the {} shader has {}", unit.env.stage.name(), unit.env.version);
        let message =
            format!("the stages of an ESSL program need one version, but {} and {}", describe(first), describe(other));
        diagnostics.push(error(Code::LinkMismatch, message));
    }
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
