//! Declarations, assignments, calls, and the stores that let values be seen.

use glissa::Stage;

use super::places::part_of;
use super::{Access, Function, Generator, Runner, Variable};
use crate::dice::Dice;
use crate::generate::types::{Base, FLOAT, INT, Type};

/// The words of the buffer `seen`.
const OBSERVATIONS: usize = 256;

impl Generator {
    pub(super) fn statements(&mut self, depth: usize) {
        for _ in 0..1 + self.below(2 + depth) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: usize) {
        self.cost += self.position.rounds;
        match self.below(if depth == 0 { 14 } else { 24 }) {
            0..3 => self.local(),
            3 | 4 if !self.functions.is_empty() => {
                let function = self.pick(&self.functions.clone());
                self.call_statement(&function);
            }
            5 | 6 => {
                let (place, ty) = self.target();
                let copy = self.name("v");
                self.line(format!("{ty} {copy} = {place};"));
                self.observe(&copy, &ty);
            }
            7 if self.has_effects => self.effect_statement(),
            11 if self.has_effects || self.stage == Stage::Fragment => self.neighbourly(),
            10 if self.one_in(2) => self.burst(),
            12 if self.has_effects && self.one_in(2) => self.wait(),
            13 if self.one_in(4) => self.guarded_step(),
            13 if self.runner == Runner::Interpreter && self.one_in(4) => self.subnormal_identity(),
            8 | 9 => self.guarded_jump(),
            3..14 => self.assignment(),
            14..18 => self.selection(depth - 1),
            18..22 => self.repetition(depth - 1),
            _ => self.switch(depth - 1),
        }
    }

    pub(super) fn local(&mut self) {
        let variable = self.variable();
        let Variable { name, ty, .. } = &variable;
        let parts = self.parts(&variable.ty);
        match self.below(12) {
            0 => {
                let condition = self.condition();
                let yes = self.expression(ty, 2);
                let no = self.expression(ty, 1);
                self.line(format!("{ty} {name};\nif ({condition}) {name} = {yes}; else {name} = {no};"));
            }
            1 if !parts.is_empty() => {
                self.line(format!("{ty} {name};"));
                for (index, part) in parts.iter().enumerate().rev() {
                    let value = self.expression(part, 1);
                    self.line(format!("{} = {value};", part_of(name, ty, index)));
                }
            }
            // It has a value on some paths only, and is read on those.
            2 => {
                let flag = self.name("has");
                let condition = self.condition();
                let value = self.expression(ty, 1);
                let other = self.expression(ty, 1);
                let maybe = self.name("maybe");
                self.line(format!("bool {flag} = {condition};\n{ty} {maybe};\nif ({flag}) {maybe} = {value};"));
                self.assignment();
                self.line(format!("{ty} {name} = {flag} ? {maybe} : {other};"));
            }
            // Only one part of it ever has a value, and it is copied whole.
            3 if !parts.is_empty() => {
                let index = self.below(parts.len());
                let copy = self.name("v");
                let value = self.expression(&parts[index], 1);
                let part = part_of(name, ty, index);
                self.line(format!("{ty} {name};\n{part} = {value};\n{ty} {copy} = {name};"));
                return self.add_all(&part_of(&copy, ty, index), &parts[index], Access::Own);
            }
            choice => {
                let value = if choice < 6 { self.literal(ty) } else { self.expression(ty, 3) };
                let is_qualified = self.runner == Runner::Interpreter && matches!(ty, Type::Vector(Base::Float, _));
                let qualifier = if is_qualified && self.one_in(4) { self.word("precise mediump") } else { "" };
                self.line(format!("{qualifier} {ty} {name} = {value};"));
            }
        }
        self.variables.push(variable);
    }

    /// An operation on neighbouring invocations, and the same again where fewer may take part.
    fn neighbourly(&mut self) {
        let choices = match (self.stage, self.has_effects) {
            (Stage::Fragment, true) => "dFdx(place.x) texture(maps[0],place.xy).x subgroupAdd(f.x)",
            (Stage::Fragment, false) => "dFdx(place.x)",
            _ => "subgroupAdd(f.x)",
        };
        let value = self.word(choices);
        let name = self.name("v");
        let condition = self.condition();
        self.line(format!("float {name} = {value};\nif ({condition}) {name} += {value};"));
        self.observe(&name, &FLOAT);
    }

    /// A loop that ends only when another invocation has written.
    fn wait(&mut self) {
        let flag = self.word("a.n[1] b.n[2] far.n[0] imageLoad(picture,ivec2(0)).x");
        self.line(format!("while (({flag} & 3) == 0) {{}}"));
    }

    /// Arithmetic that cannot overflow, but would without its test. [`super::foreign`] finds it by its name.
    fn guarded_step(&mut self) {
        let value = self.form("u[$n & 3]", &INT, 0);
        let bound = self.below(6);
        let name = self.name("unwrapped");
        self.line(format!("uint {name} = {value};\nif ({name} > {bound}u) {name} -= {bound}u;"));
        self.observe(&name, &Type::Vector(Base::Uint, 1));
    }

    /// An operation that gives back its operand, unless a mode flushes that.
    fn subnormal_identity(&mut self) {
        let name = self.name("v");
        let value = self.word("max(@,@) min(@,@) @*1.0 @/1.0 @-0.0 -(-@)").replace('@', &name);
        self.line(format!("float {name} = 1e-40;\n{name} = {value};"));
        self.observe(&name, &FLOAT);
    }

    /// Stores to one variable in a row, with loads of it among them.
    fn burst(&mut self) {
        let variable = self.assignable(2);
        for _ in 0..2 + self.below(4) {
            let (place, ty) = self.part_of_any_depth(&variable);
            let value = if self.one_in(4) {
                format!("{}{}", variable.name, self.path(&variable.ty, &ty, 1))
            } else {
                self.operand(&ty, 0)
            };
            self.line(format!("{place} = {value};"));
        }
    }

    fn assignment(&mut self) {
        let text = self.assigned();
        self.line(text + ";");
    }

    pub(super) fn assigned(&mut self) -> String {
        let (place, ty) = self.target();
        let operator = match ty {
            Type::Vector(Base::Bool, _) | Type::Struct(_) | Type::Array(..) => "=",
            Type::Vector(base, _) if !base.is_float() => self.word("= = = += += -= *= ^= |= &="),
            _ if self.runner == Runner::Driver => "=",
            _ => self.word("= = = += -="),
        };
        let depth = self.below(4);
        format!("{place} {operator} {}", self.expression(&ty, depth))
    }

    pub(super) fn call_statement(&mut self, function: &Function) {
        for (_, ty) in function.parameters.iter().filter(|(qualifier, _)| qualifier.ends_with("out")) {
            if self.writable(ty, 0).is_none() {
                let value = self.expression(ty, 1);
                self.declare(ty, &value);
            }
        }
        match (self.call(function, 1), &function.result) {
            (Some(call), Some(ty)) if !self.one_in(6) => self.declare(ty, &call),
            (Some(call), _) => self.line(call + ";"),
            (None, _) => {}
        }
    }

    fn declare(&mut self, ty: &Type, value: &str) {
        let name = self.name("v");
        self.line(format!("{ty} {name} = {value};"));
        self.add_all(&name, ty, Access::Own);
    }

    fn effect_statement(&mut self) {
        let forms = match (self.one_in(2), self.stage) {
            (true, _) => "imageStore(picture, ivec2($e & 1), ivec4($e)); memoryBarrier(); atomicOr(far.n[2], $e)",
            (_, Stage::Compute) => "barrier()",
            _ => "if ($b && i.x == 2) demote",
        };
        let text = self.form(forms, &INT, 1);
        self.line(text + ";");
    }

    /// Mixes some scalars of a variable into the results. Each has a word of its own, so that an undefined one
    /// hides no other.
    pub(super) fn observe(&mut self, name: &str, ty: &Type) {
        let leaves = self.leaves(name, ty);
        let step = 1 + self.below(1 + leaves.len() / 3);
        for (leaf, base) in leaves.into_iter().step_by(step) {
            let bits = match base {
                Base::Float if self.runner == Runner::Driver => format!("uint(int({leaf}))"),
                Base::Float | Base::Half | Base::Double => format!("floatBitsToUint(float({leaf}))"),
                Base::Int64 | Base::Uint64 => format!("uint({leaf} ^ {leaf} >> 32)"),
                _ => format!("uint({leaf})"),
            };
            let word = format!("seen[{}]", self.observations % OBSERVATIONS);
            self.observations += 1;
            self.line(format!("{word} = {word} * 31u + {bits};"));
        }
    }
}
