//! Makes the instructions of a new body. Each is simplified by the rules, and then looked for among the instructions
//! that dominate it. So constant folding and common subexpressions need no passes of their own.

use glissa_spirv::Op;
use glissa_ssa::{Code, Decorations, Inst, Module, Opcode, TypeId, Value, hash_instruction};

use crate::rules;
use crate::value_table::{ValueTable, Version};

/// Rules make instructions, which go through the rules again, but no deeper than this.
const DEEPEST_RULE: u8 = 8;

pub struct Builder<'b> {
    pub module: &'b mut Module,
    pub code: Code,
    pub table: &'b mut ValueTable,
    rule_depth: u8,
}

/// An instruction of SPIR-V's core that a rule may look through.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub op: Op,
    pub operands: &'a [Value],
    pub literals: &'a [u32],
}

impl<'b> Builder<'b> {
    pub fn new(module: &'b mut Module, code: Code, table: &'b mut ValueTable) -> Self {
        Builder { module, code, table, rule_depth: 0 }
    }

    #[inline]
    pub fn definition(&self, value: Value) -> &Inst {
        self.module.definition(&self.code, value)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.definition(value).ty
    }

    /// How many components a value has, if it is a scalar or a short vector. Otherwise zero.
    #[inline]
    pub fn components_of(&self, value: Value) -> usize {
        self.module.components(self.type_of(value))
    }

    /// The instruction that computes a value. There is none if a decoration would be lost by looking through it.
    #[inline]
    pub fn parts(&self, value: Value) -> Option<Parts<'_>> {
        let at = value.as_inst()?;
        match self.code[at] {
            Inst { op: Opcode::Core(op), decorations, .. } if decorations.are_plain() => {
                Some(Parts { op, operands: self.code.operands(at), literals: self.code.literals(at) })
            }
            _ => None,
        }
    }

    /// The operands of the same, if it has this opcode.
    #[inline]
    pub fn made_by(&self, value: Value, op: Op) -> Option<&[Value]> {
        let at = value.as_inst()?;
        let inst = &self.code[at];
        if inst.op == op && inst.decorations.are_plain() { Some(self.code.operands(at)) } else { None }
    }

    /// The result of a pure instruction that has no literals.
    #[inline]
    pub fn make(&mut self, inst: Inst, operands: &[Value]) -> Value {
        self.make_with(inst, operands, &[])
    }

    /// The result of a pure instruction.
    pub fn make_with(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        if self.rule_depth < DEEPEST_RULE {
            self.rule_depth += 1;
            let simpler = rules::simplify(self, inst, operands, literals);
            self.rule_depth -= 1;
            if let Some(value) = simpler {
                return self.keep_non_uniform(&inst, value);
            }
        }
        self.emit(inst, operands, literals)
    }

    /// The part of a composite at a path. It has the type, the decorations and the line of `like`.
    pub fn extract(&mut self, like: Inst, composite: Value, path: &[u32]) -> Value {
        self.make_with(like.becomes(Op::CompositeExtract), &[composite], path)
    }

    /// A composite with another part at a path.
    pub fn insert(&mut self, like: Inst, part: Value, composite: Value, path: &[u32]) -> Value {
        self.make_with(like.becomes(Op::CompositeInsert), &[part, composite], path)
    }

    /// Adds a pure instruction without asking the rules, unless the same one dominates.
    #[inline]
    pub fn emit(&mut self, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        self.emit_in(Version::ALWAYS, inst, operands, literals)
    }

    /// The same, for an instruction whose result holds only as long as a version does.
    pub fn emit_in(&mut self, version: Version, inst: Inst, operands: &[Value], literals: &[u32]) -> Value {
        // `a + b` and `b + a` are hashed in one order, and compared in both.
        let swapped = match *operands {
            [left, right] if rules::commutes(inst.op) => Some([right, left]),
            _ => None,
        };
        let hashed = match &swapped {
            Some(swapped @ [right, left]) if right.key() < left.key() => swapped,
            _ => operands,
        };
        let hash = hash_instruction(&inst, hashed, literals);
        let is_same = |at| {
            let other = &self.code[at];
            let theirs = self.code.operands(at);
            other.op == inst.op
                && other.ty == inst.ty
                && other.decorations == inst.decorations
                && (theirs.iter().eq(operands) || swapped.is_some_and(|swapped| theirs == swapped))
                && self.code.literals(at).iter().eq(literals)
        };
        if let Some(same) = self.table.find(hash, version, is_same) {
            return same.into();
        }
        let at = self.code.push_with(inst, operands.iter().copied(), literals);
        self.table.insert(hash, version, at);
        at.into()
    }

    /// `value`, as the result of `inst`. If that was `NonUniform` and the value is not, a copy carries the decoration.
    #[inline]
    pub fn keep_non_uniform(&mut self, inst: &Inst, value: Value) -> Value {
        let is_non_uniform = |inst: &Inst| inst.decorations.has(Decorations::NON_UNIFORM);
        if !is_non_uniform(inst)
            || self.module.is_constant(value)
            || value.is_inst() && is_non_uniform(self.definition(value))
        {
            return value;
        }
        self.emit(inst.becomes(Op::CopyObject).with_decorations(inst.decorations.of_copy()), &[value], &[])
    }
}
