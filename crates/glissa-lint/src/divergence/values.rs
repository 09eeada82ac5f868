//! Which components of each expression vary.

use glissa_ir::{BinaryOp, BuiltinId, Direction, ExprId, ExprKind, Storage, Type, VariableId};

use super::sources::{self, Scope, Spread};
use super::{Cause, Slot, State, Value, Walk};
use crate::arguments::builtin_direction;
use crate::flow::Analysis;
use crate::parts::{Footprint, Mask, Step};
use crate::places::{is_local, variable_of};

impl Walk<'_> {
    pub(super) fn compute(&mut self, expr: ExprId, state: &mut State) -> Value {
        let ir = self.ir;
        match ir[expr].kind {
            ExprKind::Variable(variable) => self.read(expr, variable, state),
            ExprKind::Index(base, _) | ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) => {
                let whole = self.evaluate(base, state);
                let address = self.address(expr, state);
                if whole.varies == 0 && address.varies == 0 {
                    return Value::default();
                }
                match self.program.parts.step(expr) {
                    Some((_, step)) if address.varies == 0 => {
                        self.named_by(expr, whole.with_mask(step.narrow(whole.varies)))
                    }
                    // A mark on an index says nothing of what is loaded from there.
                    _ => self.computed(expr, Value { is_marked: false, ..address }.or(whole), state),
                }
            }
            ExprKind::Assign(op, target, value) => {
                let mut value = self.evaluate(value, state);
                if let Some(op) = op {
                    let old = self.evaluate(target, state);
                    value = self.combine(expr, op, [old, value], state);
                }
                self.store(target, value, state);
                value
            }
            ExprKind::Unary(op, operand) => {
                let value = self.evaluate(operand, state);
                let value = self.made_here(value, state);
                if op.writes() {
                    self.store(operand, value, state);
                }
                value
            }
            ExprKind::CopyObject(operand) => {
                let was_marked = std::mem::replace(&mut self.is_marked, true);
                let value = self.evaluate(operand, state);
                self.is_marked = was_marked;
                // Whoever has written `nonuniformEXT` knows, even if a variable stands between it and the index.
                Value { is_marked: true, ..value }
            }
            ExprKind::Construct(list) => self.construct(expr, &ir.arguments[list], state),
            ExprKind::Call(callee, list) => self.call(expr, callee, &ir.arguments[list], state),
            ExprKind::Builtin(id, list) => self.call_builtin(expr, id, &ir.arguments[list], state),
            _ => Value::default(),
        }
    }

    /// Makes `in.uv` the source of a value, in place of `in`.
    fn named_by(&self, part: ExprId, mut value: Value) -> Value {
        if let (Some(cause), ExprKind::Member(base, _)) = (&mut value.cause, self.ir[part].kind)
            && cause.source == base
        {
            cause.source = part;
        }
        value
    }

    /// Evaluates the index, if `part` is an element.
    fn address(&mut self, part: ExprId, state: &mut State) -> Value {
        let ExprKind::Index(base, index) = self.ir[part].kind else { return Value::default() };
        let value = self.evaluate(index, state);
        if self.scope == Scope::Draw && value.varies != 0 && sources::chooses_descriptor(self.ir, base, index) {
            self.check_index(part, index, value, state);
        }
        value
    }

    /// The index of a variable in the state. A global has none.
    pub(super) fn index(&mut self, variable: VariableId) -> Option<usize> {
        if !is_local(self.ir, variable) {
            return None;
        }
        let index = &mut self.indices[variable.index()];
        if *index == 0 {
            let count = &mut self.counts[self.frame.function.index()];
            *count += 1;
            *index = *count;
        }
        Some(*index as usize - 1)
    }

    fn read(&mut self, expr: ExprId, variable: VariableId, state: &State) -> Value {
        if let Some(index) = self.index(variable) {
            return state.slots.get(index).value;
        }
        if matches!(self.ir[variable].qualifiers.storage, Storage::Global | Storage::Out) {
            return self.globals.get(&variable).copied().unwrap_or_default();
        }
        let value = Value { cause: Some(Cause { source: expr, branch: None }), ..Value::default() };
        value.with_mask(sources::varying_input(self.program, self.scope, variable))
    }

    /// Evaluates the indices of a place, and writes it.
    pub(super) fn store(&mut self, place: ExprId, mut value: Value, state: &mut State) {
        let ir = self.ir;
        let parts = &self.program.parts;
        let mut part = place;
        while let ExprKind::Index(base, _) | ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) = ir[part].kind {
            let address = self.address(part, state);
            if address.varies != 0 {
                value = value.or(address.with_mask(Mask::MAX));
            }
            part = base;
        }
        let Some(variable) = variable_of(ir, place) else { return };
        let Footprint { mask: written, is_exact } = parts.footprint(place);
        let value = value.with_mask(parts.within_variable(place, value.varies).mask & written);
        let Some(index) = self.index(variable) else { return self.store_global(variable, value, written, state) };
        let old = state.slots.get(index);
        let kept = if is_exact { !written } else { Mask::MAX };
        let unsettled = if state.split == 0 { old.unsettled & kept } else { old.unsettled | written };
        let value = value.or(old.value.with_mask(old.value.varies & kept));
        state.slots.set(index, Slot { value, unsettled, version: self.next_version() });
    }

    fn store_global(&mut self, variable: VariableId, mut value: Value, written: Mask, state: &State) {
        if !matches!(self.ir[variable].qualifiers.storage, Storage::Global | Storage::Out) {
            return;
        }
        if let Some(split) = self.outermost(state.split) {
            value = value.or(Value::chosen_at(split, written));
        }
        let known = self.globals.entry(variable).or_default();
        if value.varies & !known.varies != 0 {
            *known = Value { made_under: None, ..known.or(value) };
            // Only a change to what the shader reads can change the outcome of a call.
            self.global_changes += u32::from(self.ir[variable].qualifiers.storage == Storage::Global);
        }
    }

    fn made_here(&self, value: Value, state: &State) -> Value {
        let made_under = self.outermost(state.split).map(|split| split.condition);
        Value { made_under, ..value }.with_mask(value.varies)
    }

    /// The result of `expr`, all of which varies if any of `operands` does.
    pub(super) fn computed(&self, expr: ExprId, operands: Value, state: &State) -> Value {
        if operands.varies == 0 {
            return Value::default();
        }
        let varies = self.program.parts.all(self.ir[expr].ty);
        self.made_here(Value { varies, is_nonlinear: true, ..operands }, state)
    }

    /// An operand's share of a result that is computed component by component.
    fn by_component(&self, expr: ExprId, operand: ExprId, value: Value) -> Value {
        let parts = &self.program.parts;
        let is_alike = parts.width(self.ir[operand].ty) == parts.width(self.ir[expr].ty);
        if is_alike || value.varies == 0 { value } else { value.with_mask(parts.all(self.ir[expr].ty)) }
    }

    pub(super) fn combine(&self, expr: ExprId, op: BinaryOp, [a, b]: [Value; 2], state: &State) -> Value {
        let (ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right)) = self.ir[expr].kind else {
            return Value::default();
        };
        if a.varies | b.varies == 0
            || self.scope != Scope::Quad && self.numbers_the_workgroup(op, left, right, a)
            || self.runs_equally_often(expr, [a, b])
        {
            return Value::default();
        }
        let is_matrix = |operand: ExprId| matches!(self.ir.types[self.ir[operand].ty], Type::Matrix(..));
        if is_matrix(left) || is_matrix(right) {
            return self.computed(expr, a.or(b), state);
        }
        let mut value = self.by_component(expr, left, a).or(self.by_component(expr, right, b));
        value.is_nonlinear |= !matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply);
        self.made_here(value, state)
    }

    fn construct(&mut self, expr: ExprId, arguments: &[ExprId], state: &mut State) -> Value {
        let ir = self.ir;
        let parts = &self.program.parts;
        let ty = ir[expr].ty;
        // Whether the components of the arguments fill those of the result one by one. `vec3(x)` repeats one.
        let is_in_order = match ir.types[ty] {
            Type::Vector(..) => arguments.len() > 1 || parts.width(ir[arguments[0]].ty) > 1,
            Type::Scalar(_) | Type::Struct(_) => true,
            _ => false,
        };
        let mut whole = Value::default();
        let mut offset = 0;
        for &argument in arguments {
            let value = self.evaluate(argument, state);
            let width = parts.width(ir[argument].ty);
            if value.varies != 0 {
                let mask = if is_in_order { Step::Range { offset, width }.widen(value.varies) } else { Mask::MAX };
                whole = whole.or(value.with_mask(mask & parts.all(ty)));
            }
            offset = offset.saturating_add(width);
        }
        whole
    }

    fn call_builtin(&mut self, expr: ExprId, id: BuiltinId, arguments: &[ExprId], state: &mut State) -> Value {
        let ir = self.ir;
        let derived =
            if self.scope == Scope::Quad && state.split != 0 { sources::derived(ir, id, arguments) } else { None };
        let mut all = Value::default();
        for (index, &argument) in arguments.iter().enumerate() {
            if builtin_direction(ir, id, arguments, index) == Direction::Out {
                continue;
            }
            let value = self.evaluate(argument, state);
            if derived == Some(index) {
                self.check_derivative(expr, id, argument, value, state);
            }
            all = all.or(self.by_component(expr, argument, value));
        }
        if self.scope == Scope::Workgroup && sources::is_barrier(ir, id, arguments) {
            self.check_barrier(expr, state);
        }
        let result = match sources::spread(self.scope, id) {
            Spread::Never => Value::default(),
            Spread::ByComponent => self.made_here(Value { is_nonlinear: true, ..all }, state),
            Spread::WithArguments => self.computed(expr, all, state),
            Spread::Always => {
                let cause = Some(Cause { source: expr, branch: None });
                self.computed(expr, Value { varies: Mask::MAX, cause, ..Value::default() }, state)
            }
        };
        for (index, &argument) in arguments.iter().enumerate() {
            if builtin_direction(ir, id, arguments, index) == Direction::Out {
                let value = self.computed(argument, result, state);
                self.store(argument, value, state);
            }
        }
        result
    }
}
