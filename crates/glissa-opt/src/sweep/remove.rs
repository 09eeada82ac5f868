//! Removes what marking did not find to be needed, and closes the gaps.

use glissa_spirv::Op;
use glissa_ssa::{Code, InstId, Module, Opcode, TypeId, Value};

use super::{NOTHING, Need, Node, Sweep, component};

/// What becomes of an instruction.
#[derive(Clone, Copy)]
pub enum Fate {
    /// It stays, at this position.
    Moves(InstId),
    /// Its uses take this value instead.
    Replaced(Value),
    /// It can still be an operand, if it gives only components that are not needed. That then becomes undefined.
    Dead(TypeId),
}

impl Fate {
    #[inline]
    fn value(self, module: &mut Module) -> Value {
        match self {
            Fate::Moves(at) => at.into(),
            Fate::Replaced(value) => value,
            Fate::Dead(ty) => module.undefined(ty),
        }
    }
}

impl Sweep {
    /// Debug information keeps nothing alive. It stays if its construct and all that it names do.
    fn can_describe(&mut self, code: &Code, at: InstId) -> bool {
        let is_there = |&value: &Value| match (value.as_inst(), value.as_variable()) {
            (Some(at), _) => matches!(self.fates.get(at), Some(Fate::Moves(_))),
            (_, Some(variable)) => self.variable(variable).is_read,
            _ => true,
        };
        code.operands(at).iter().all(is_there) && self.nodes[at].parent.is_none_or(|it| self.nodes[it].need != NOTHING)
    }

    /// Tells whether anything inside a construct was dead.
    pub(super) fn remove_dead(&mut self, module: &mut Module, code: &mut Code) -> bool {
        let mut has_thinned = false;
        let mut kept = 0;
        self.fates.clear_for(code.len());
        for (at, inst) in code.iter() {
            let Node { parent, need, .. } = self.nodes[at];
            let is_needed = need != NOTHING || inst.op.is_description() && self.can_describe(code, at);
            let fate = if !is_needed {
                has_thinned |= inst.op != Opcode::Erased && parent.is_some();
                Fate::Dead(inst.ty)
            } else if let Some(same) = stands_for(module, code, at, need) {
                // An operand that is not a phi's comes earlier, and so has its fate.
                let earlier = same.as_inst().and_then(|same| self.fates.get(same));
                Fate::Replaced(earlier.map_or(same, |fate| fate.value(module)))
            } else {
                kept += 1;
                Fate::Moves(InstId::new(kept - 1))
            };
            self.fates.push(fate);
        }
        if kept == code.len() {
            return false;
        }
        code.compact(|at| matches!(self.fates[at], Fate::Moves(_)), |at| self.fates[at].value(module));
        has_thinned
    }
}

/// The operand that can take an instruction's place, given what is needed of that.
#[inline]
fn stands_for(module: &Module, code: &Code, at: InstId, need: Need) -> Option<Value> {
    let inst = &code[at];
    match inst.op {
        Opcode::Alias => Some(code.operands(at)[0]),
        Opcode::Core(Op::CompositeInsert) if module.components(inst.ty) > 1 && !inst.decorations.has_others() => {
            let (&[_scalar, vector], &[index]) = (code.operands(at), code.literals(at)) else { return None };
            let is_unneeded =
                (index as usize) < module.components(inst.ty) && need & component(index as usize) == NOTHING;
            is_unneeded.then_some(vector)
        }
        _ => None,
    }
}
