//! Makes vectors, matrices, arrays and structures, and takes them apart.

use glissa_spirv::Op;
use glissa_ssa::{Code, Module, Opcode, TypeId, Value};

use super::memory::Index;
use super::{Body, Operation, Place};
use crate::syntax::Expr;
use crate::{Result, sound};

impl Body<'_, '_> {
    pub(super) fn composite(&mut self, op: Op, operation: Operation) -> Result<Expr> {
        let first = operation.operand(0)?;
        match op {
            Op::CompositeConstruct => self.construct(operation),
            Op::VectorShuffle => self.shuffle(operation),
            Op::CompositeExtract => {
                let whole = Place::plain(self.value(first)?, self.type_of(first));
                Ok(self.follow(whole, operation.literals)?.expr)
            }
            Op::VectorExtractDynamic => {
                let whole = Place::plain(self.value(first)?, self.type_of(first));
                let index = self.index_into(whole.ty, operation.operand(1)?)?;
                Ok(self.part(&whole, index)?.expr)
            }
            Op::CopyLogical => {
                let value = self.value(first)?;
                let whole = Place::plain(self.atom(value), self.type_of(first));
                self.rebuild(&whole, operation.ty)
            }
            Op::CompositeInsert => {
                let copy = self.copy_of(operation.operand(1)?)?;
                let target = self.follow(copy.clone(), operation.literals)?;
                let part = self.value(first)?;
                self.store(&target, part)?;
                Ok(copy.expr)
            }
            // It is `OpVectorInsertDynamic`.
            _ => {
                let copy = self.copy_of(first)?;
                let index = self.index_into(copy.ty, operation.operand(2)?)?;
                let target = self.part(&copy, index)?;
                let part = self.value(operation.operand(1)?)?;
                self.store(&target, part)?;
                Ok(copy.expr)
            }
        }
    }

    /// WGSL changes a part only in a variable.
    fn copy_of(&mut self, whole: Value) -> Result<Place> {
        let value = self.value(whole)?;
        let name = self.writer.names.local("t");
        Ok(Place::plain(self.declare("var", name, value), self.type_of(whole)))
    }

    fn follow(&mut self, whole: Place, path: &[u32]) -> Result<Place> {
        path.iter().try_fold(whole, |place, &index| self.part(&place, Index::Constant(index)))
    }

    fn construct(&mut self, operation: Operation) -> Result<Expr> {
        let type_name = self.writer.type_name(operation.ty)?;
        let mut parts = Vec::new();
        for piece in pieces_of_constructor(self.module, self.code, operation.ty, operation.operands) {
            parts.push(self.piece(piece)?);
        }
        Ok(Expr::call(&type_name, &parts))
    }

    fn shuffle(&mut self, operation: Operation) -> Result<Expr> {
        let mut parts = Vec::new();
        for piece in pieces_of_shuffle(self.module, self.code, operation.operands, operation.literals) {
            parts.push(self.piece(piece)?);
        }
        match &parts[..] {
            [only] => Ok(only.clone()),
            _ => Ok(Expr::call(&self.writer.type_name(operation.ty)?, &parts)),
        }
    }

    fn piece(&mut self, Piece { value, lanes }: Piece) -> Result<Expr> {
        let expr = self.value(value)?;
        let count = self.module.components(self.type_of(value)) as u32;
        if lanes.is_empty() || lanes.iter().copied().eq(0..count) {
            return Ok(expr);
        }
        let letters = lanes.iter().map(|&lane| "xyzw".chars().nth(lane as usize).filter(|_| lane < count));
        Ok(expr.member(&sound(letters.collect::<Option<String>>())?))
    }
}

/// An argument of a constructor: a swizzle of a vector, or with no lanes a whole value.
pub struct Piece {
    pub value: Value,
    lanes: Vec<u32>,
}

/// Joins the neighbours that are components of one vector. glslang takes `v` apart for `vec4(v, 1.0)`.
pub fn pieces_of_constructor(module: &Module, code: &Code, ty: TypeId, operands: &[Value]) -> Vec<Piece> {
    let count = module.components(ty);
    let is_splat = operands.len() == count && operands.iter().all(|&it| it == operands[0]);
    let source =
        |&operand: &Value| match operand.as_inst().map(|at| (code[at].op, code.operands(at), code.literals(at))) {
            Some((Opcode::Core(Op::CompositeExtract), &[vector], &[lane]))
                if count > 1 && module.components(module.type_of(code, vector)) > 1 =>
            {
                (vector, Some(lane))
            }
            _ => (operand, None),
        };
    join(operands.iter().take(if is_splat { 1 } else { operands.len() }).map(source))
}

/// The condition of an `OpSelect`, as a scalar if it only repeats one. Old SPIR-V needs a vector there. The scalar reads
/// better, and Chromium's software device gets some of those vectors wrong.
pub fn condition_of_select(module: &Module, code: &Code, condition: Value) -> Value {
    match condition.as_inst().map(|at| (code[at].op, code.operands(at))) {
        Some((Opcode::Core(Op::CompositeConstruct), all @ &[first, ..]))
            if all.len() == module.components(module.type_of(code, condition)) && all.iter().all(|&it| it == first) =>
        {
            first
        }
        _ => condition,
    }
}

pub fn pieces_of_shuffle(module: &Module, code: &Code, vectors: &[Value], lanes: &[u32]) -> Vec<Piece> {
    /// A component may be left undefined.
    const ANY: u32 = u32::MAX;
    let &[first, second] = vectors else { return Vec::new() };
    let count = module.components(module.type_of(code, first)) as u32;
    join(lanes.iter().map(|&lane| match lane {
        ANY => (first, Some(0)),
        _ if lane < count => (first, Some(lane)),
        _ => (second, Some(lane - count)),
    }))
}

fn join(sources: impl Iterator<Item = (Value, Option<u32>)>) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (value, lane) in sources {
        match (pieces.last_mut(), lane) {
            (Some(last), Some(lane)) if last.value == value && !last.lanes.is_empty() => last.lanes.push(lane),
            _ => pieces.push(Piece { value, lanes: lane.into_iter().collect() }),
        }
    }
    pieces
}
