//! Which components of its operands an instruction needs, given which of its own are needed.

use glissa_spirv::Op;
use glissa_ssa::{Code, InstId, Module, Opcode, Value};

use super::{ALL, NOTHING, Need, Sweep, component};

fn first_components(count: usize) -> Need {
    component(count).wrapping_sub(1)
}

impl Sweep {
    #[inline]
    pub(super) fn mark_operands(&mut self, module: &Module, code: &Code, at: InstId, need: Need) {
        let inst = &code[at];
        let operands = code.operands(at);
        let components_of = |value| module.components(module.type_of(code, value));
        let components = module.components(inst.ty);
        // A component that is not needed may become undefined, which a promise about the operands would not allow.
        let is_by_component = components > 1 && inst.decorations.allow_any_operands();
        match (inst.op, operands) {
            (Opcode::Core(Op::CompositeExtract), &[vector])
                if let &[index] = code.literals(at)
                    && (index as usize) < components_of(vector) =>
            {
                self.need_value(vector, component(index as usize));
            }
            _ if !is_by_component => self.need_all(operands),
            (Opcode::Core(Op::CompositeInsert), &[scalar, vector])
                if let &[index] = code.literals(at)
                    && (index as usize) < components =>
            {
                let inserted = component(index as usize);
                self.need_value(scalar, if need & inserted != NOTHING { ALL } else { NOTHING });
                self.need_value(vector, need & !inserted & first_components(components));
            }
            (Opcode::Core(Op::VectorShuffle), &[first, second])
                if components_of(first) > 1 && components_of(second) > 1 =>
            {
                for (index, &pick) in code.literals(at).iter().enumerate() {
                    match (pick as usize).checked_sub(components_of(first)) {
                        _ if need & component(index) == NOTHING => {}
                        None => self.need_value(first, component(pick as usize)),
                        Some(in_second) => self.need_value(second, component(in_second)),
                    }
                }
            }
            // A part that is a vector of one component has no count here.
            (Opcode::Core(Op::CompositeConstruct), parts) if parts.iter().all(|&part| components_of(part) > 0) => {
                let mut rest = need;
                for &part in parts {
                    self.need_value(part, rest & first_components(components_of(part)));
                    rest >>= components_of(part);
                }
            }
            (op, _) if need != ALL && op.is_componentwise() => {
                for &operand in operands {
                    self.need_value(operand, if components_of(operand) == components { need } else { ALL });
                }
            }
            _ => self.need_all(operands),
        }
    }

    #[inline(always)]
    fn need_all(&mut self, operands: &[Value]) {
        for &operand in operands {
            self.need_value(operand, ALL);
        }
    }
}
