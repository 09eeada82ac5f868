//! If-conversion. A small construct without effects loses its branches: all its instructions run, and `OpSelect` takes
//! the place of each phi.
//!
//! That is an `If`, or a block that is left only by guards, as an inlined `if (c) return x; return y;` is. All
//! positions here are of the new body, whose last instructions are the construct.

use glissa_spirv::enumerants::{SelectionControl, StorageClass};
use glissa_spirv::{Op, Version};
use glissa_ssa::{Condition, Control, DebugId, Effect, Inst, InstId, Memory, Opcode, Value, VariableId};
use smallvec::SmallVec;

use super::{Gain, Rebuilder};
use crate::Goal;

/// The first version in which one boolean can choose between two vectors.
const SCALAR_CONDITIONS: Version = Version::new(1, 4);

/// Markers and erased instructions cost nothing, but the search must have a bound. It looks at this many positions for
/// each instruction that may be speculated.
const SEARCHED_FOR_EACH: usize = 8;

/// How many instructions may run needlessly, to spare a branch.
fn most_speculated(goal: Goal) -> usize {
    match goal {
        Goal::Speed => 8,
        Goal::Size => 24,
    }
}

impl Rebuilder<'_> {
    /// Whether all that follows the first of these `If`s may run in any case, and each phi may be a selection.
    pub(super) fn can_flatten(&self, branches: &[InstId]) -> bool {
        let code = &self.b.code;
        let most = most_speculated(self.goal);
        let positions = branches[0].until(code.end());
        if positions.len() > SEARCHED_FOR_EACH * most {
            return false;
        }
        let mut ifs = 0;
        let mut speculated = 0;
        for at in positions {
            match code.control(at) {
                Some(Control::If { hint, .. }) if !hint.intersects(SelectionControl::DontFlatten) => ifs += 1,
                _ if matches!(code[at].op, Opcode::Else | Opcode::Break | Opcode::End | Opcode::Erased) => {}
                None if speculated < most && self.is_harmless(at) => speculated += 1,
                _ => return false,
            }
        }
        // SPIR-V 1.4 can select any composite, but naga only scalars and vectors.
        let can_select = |phi: &Inst| self.b.module[phi.ty].scalar.is_some() && !phi.decorations.has_others();
        ifs == branches.len() && self.state.joins.phis().all(can_select)
    }

    /// Whether an instruction is quick, and may run where the program did not ask for it.
    fn is_harmless(&self, at: InstId) -> bool {
        let inst = &self.b.code[at];
        let module = &*self.b.module;
        // Of all loads, only that of a whole input is sure to be in bounds.
        let is_input_load = || {
            let (&[pointer], []) = (self.b.code.operands(at), self.b.code.literals(at)) else { return false };
            let is_input =
                |id: VariableId| module[id].class == StorageClass::Input && module[id].memory == Memory::Constant;
            inst.op == Op::Load && pointer.as_variable().is_some_and(is_input)
        };
        (inst.op.effect() == Effect::Cheap || is_input_load())
            && inst.decorations.allow_any_operands()
            && module.components(inst.ty) > 0
    }

    /// Each `If` decides for one edge, in order, and the last edge is taken if none does.
    pub(super) fn flatten(&mut self, head: InstId, branches: &[InstId]) {
        let code = &mut self.b.code;
        let decisions: SmallVec<[(Condition, Option<DebugId>); 4]> =
            branches.iter().filter_map(|&branch| Some((code.condition(branch)?, code[branch].debug))).collect();
        code.erase(head);
        for at in branches[0].until(code.end()) {
            if code[at].op.is_control() {
                code.erase(at);
            }
        }
        code.trim();
        // An earlier decision wins, so its selection goes around those of the later ones.
        self.join_columns(branches.len() + 1, |rebuilder, phi, values| {
            let mut chosen = values[branches.len()];
            for (&(condition, debug), &value) in decisions.iter().zip(values).rev() {
                chosen = rebuilder.select(phi.with_debug(debug), condition, [value, chosen]);
            }
            chosen
        });
        self.foresee(Gain::Small);
    }

    /// The choices are for when the condition holds, and for when it does not.
    fn select(&mut self, phi: Inst, condition: Condition, choices: [Value; 2]) -> Value {
        let b = &mut self.b;
        let [if_true, if_false] = condition.by_value(choices);
        let mut selector = condition.value;
        let components = b.module.components(phi.ty);
        if components > 1 && b.module.preamble.header.version < SCALAR_CONDITIONS {
            let ty = b.module.vector_type(b.type_of(selector), components);
            selector =
                b.make(Inst::new(Op::CompositeConstruct, ty).with_debug(phi.debug), &[selector; 4][..components]);
        }
        b.make(phi.becomes(Op::Select), &[selector, if_true, if_false])
    }
}
