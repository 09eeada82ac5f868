//! The typed form of a constructor whose arguments have been counted, and its value if they are constant.

use std::iter::repeat_n;

use glissa_ir::{Constness, ExprFlags, ExprId, ExprKind, Type, TypeId, Value};
use glissa_language::{Extension, Scalar};
use glissa_source::Span;

use super::Arguments;
use crate::checker::Checker;
use crate::fold;

/// The scalars in one constant. Constants made of constants can double at every line.
const MAX_CONSTANT_SIZE: usize = 1 << 22;

impl Checker<'_> {
    pub(crate) fn construct(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        let constness = self.constructor_constness(ty, arguments, span);
        let source = arguments.first().map_or(TypeId::ERROR, |&first| self.type_of(first));
        let converted: Option<Arguments> = match (self.shape(ty), self.shape(source), self.scalar(ty)) {
            (Type::Array(..) | Type::Struct(_), ..) => self.convert_constituents(ty, arguments, span),
            (Type::Reference(_) | Type::Scalar(Scalar::U64), Type::Reference(_), _)
            | (Type::Reference(_), Type::Scalar(Scalar::U64), _)
                if self.ir.constant(arguments[0]).is_some() =>
            {
                return self.node(self.ir[arguments[0]].kind, ty, span);
            }
            (Type::Reference(_), Type::Reference(_), _) | (Type::Sampler(_), Type::Sampler(_), _) => {
                Some(arguments.into())
            }
            (_, Type::Reference(_) | Type::Sampler(_), _) | (.., None) => {
                return self.node(ExprKind::Convert(arguments[0]), ty, span);
            }
            (Type::CoopMatrix(_), Type::CoopMatrix(_), _) if source == ty => return arguments[0],
            (Type::CoopMatrix(_), Type::CoopMatrix(_), Some(scalar))
                if self.ir.types.with_scalar(source, scalar) != ty =>
            {
                return self.node(ExprKind::Convert(arguments[0]), ty, span);
            }
            (.., Some(scalar))
                if !self.has_arithmetic(scalar, span)
                    && arguments.len() == 1
                    && self.scalar(source) != Some(scalar) =>
            {
                return self.construct_narrow(ty, scalar, arguments[0], span);
            }
            (.., Some(scalar)) => {
                Some(arguments.iter().map(|&argument| self.convert_argument(argument, ty, scalar)).collect())
            }
        };
        let Some(converted) = converted else { return self.invalid(span) };
        let is_aggregate = self.scalar(ty).is_none();
        if !is_aggregate && converted.len() == 1 && converted[0] != arguments[0] && self.type_of(converted[0]) == ty {
            return converted[0];
        }
        if (!is_aggregate || matches!(self.shape(ty), Type::Array(..) | Type::Struct(_)))
            && converted.iter().all(|&argument| self.ir.constant(argument).is_some())
        {
            return self.fold_constructor(ty, &converted, span);
        }
        let list = self.argument_list(&converted);
        let node = self.node(ExprKind::Construct(list), ty, span);
        if constness == Constness::Specialization {
            self.ir[node].constness = constness;
        }
        if converted.len() > 1 && matches!(self.shape(ty), Type::Vector(..) | Type::Matrix(..) | Type::Array(..)) {
            self.join_precision(node, &converted);
        }
        node
    }

    /// There are no matrices of integers or booleans, so the cells that are wanted go into a vector first.
    fn convert_argument(&mut self, mut argument: ExprId, ty: TypeId, scalar: Scalar) -> ExprId {
        if let (Type::Matrix(own, ..), false, None) =
            (self.shape(self.type_of(argument)), scalar.is_float(), self.ir.constant(argument))
        {
            let cells = self.ir.types.with_scalar(ty, own);
            argument = self.construct(cells, &[argument], self.span_of(argument));
        }
        // Unlike an implicit conversion, it works at its operand's precision.
        let converted = self.convert(argument, scalar);
        if converted != argument && self.ir.constant(converted).is_none() {
            self.join_precision(converted, &[argument]);
        } else {
            self.raise_precision_of_unary_builtin(converted);
        }
        converted
    }

    /// The storage extensions make a narrow value only from a 32-bit one: `uint16_t(i)` is `uint16_t(uint(i))`.
    fn construct_narrow(&mut self, ty: TypeId, scalar: Scalar, argument: ExprId, span: Span) -> ExprId {
        let wide = [Scalar::U32, Scalar::I32, Scalar::F32]
            [usize::from(scalar.is_signed()) + 2 * usize::from(scalar.is_float())];
        let wide = self.ir.types.with_scalar(ty, wide);
        let source = self.type_of(argument);
        let is_alike = self.scalar(source).is_some_and(|from| self.storage_converts(from, scalar, span))
            && self.ir.types.with_scalar(source, scalar) == ty;
        let argument = if source == wide { argument } else { self.construct(wide, &[argument], span) };
        if is_alike && source != wide && !self.ir.types.contains_scalar(source, |from| from.bits() < 32) {
            self.ir[argument].flags |= ExprFlags::ELIDED;
        }
        self.convert(argument, scalar)
    }

    fn convert_constituents(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> Option<Arguments> {
        let mut converted = Arguments::with_capacity(arguments.len());
        for (&argument, index) in arguments.iter().zip(0..) {
            let (wanted, place) = match self.shape(ty) {
                Type::Array(element, _) => (element, "for this element"),
                _ => (self.member(ty, index)?.ty, "for this member"),
            };
            if self.ir.types.is_opaque(wanted) && !self.is_on(Extension::ARB_bindless_texture, span) {
                error!(self, BadConstructor, span, "a structure with an opaque member cannot be constructed");
                return None;
            }
            converted.push(self.coerce_or_report(argument, wanted, place, span)?);
        }
        Some(converted)
    }

    /// `OpSpecConstantOp` converts within integers and within floats, and only builds scalars and vectors.
    fn constructor_constness(&self, ty: TypeId, arguments: &[ExprId], span: Span) -> Constness {
        let constness = self.constness(arguments);
        if constness != Constness::Specialization {
            return constness;
        }
        let is_float = |ty| self.innermost_scalar(ty).is_some_and(Scalar::is_float);
        let crosses = |&argument: &ExprId| {
            let source = self.type_of(argument);
            if is_float(ty) { self.innermost_scalar(source).is_some_and(Scalar::is_integer) } else { is_float(source) }
        };
        let specializes = match self.shape(ty) {
            Type::Scalar(_) | Type::Vector(..) => !arguments.iter().any(crosses),
            _ => self.is_on(Extension::EXT_spec_constant_composites, span),
        };
        if specializes { constness } else { Constness::Runtime }
    }

    /// Reports a constant of `size` scalars that is past the limits.
    fn has_room_for(&mut self, size: usize, span: Span) -> bool {
        let is_full = size > MAX_CONSTANT_SIZE || self.ir.values.len() > 4 * MAX_CONSTANT_SIZE;
        rules!(self, LimitExceeded, span;
            is_full => "a constant holds at most {MAX_CONSTANT_SIZE} scalars, and all together four times that";
        );
        !is_full
    }

    /// The value of `const T x = {};`
    pub(crate) fn zero(&mut self, ty: TypeId, span: Span) -> ExprId {
        if !self.has_room_for(self.ir.types.components(ty), span) {
            return self.invalid(span);
        }
        let (types, mut values, mut pending) = (&self.ir.types, Vec::new(), vec![ty]);
        while let Some(part) = pending.pop() {
            match types[part] {
                Type::Struct(id) => pending.extend(types[id].members.iter().rev().map(|member| member.ty)),
                Type::Array(element, length) => {
                    pending.extend(repeat_n(element, self.sure_or(types.count_of(length), 1, span) as usize))
                }
                _ => {
                    let zero = fold::convert(Value::Int(0), types.scalar_of(part).unwrap_or(Scalar::U64));
                    values.extend(repeat_n(zero, types.components(part)));
                }
            }
        }
        self.constant(ty, &values, span)
    }

    fn fold_constructor(&mut self, ty: TypeId, arguments: &[ExprId], span: Span) -> ExprId {
        let size = self.ir.types.components(ty);
        if !self.has_room_for(size, span) {
            return self.invalid(span);
        }
        let parts = arguments.iter().flat_map(|&argument| self.sure_or(self.ir.constant(argument), &[], span));
        let mut values: fold::Values = parts.copied().collect();
        let unit = |on_diagonal| Value::Float(f64::from(u8::from(on_diagonal)));
        match (self.shape(ty), self.shape(self.type_of(arguments[0])), &values[..]) {
            (Type::Matrix(_, columns, rows), Type::Matrix(_, have_columns, have_rows), source) => {
                let cell = |c: u8, r: u8| {
                    source.get(usize::from(c * have_rows + r)).filter(|_| c < have_columns && r < have_rows)
                };
                values = (0..columns * rows)
                    .map(|i| cell(i / rows, i % rows).copied().unwrap_or(unit(i / rows == i % rows)))
                    .collect();
            }
            (Type::Matrix(_, columns, rows), _, &[diagonal]) => {
                values =
                    (0..columns * rows).map(|i| if i / rows == i % rows { diagonal } else { unit(false) }).collect();
            }
            (.., &[.., last]) => values.resize(size, last),
            _ => {}
        }
        self.constant(ty, &values, span)
    }

    /// `nonuniformEXT(x)`
    pub(super) fn nonuniform(&mut self, arguments: &[ExprId], span: Span) -> ExprId {
        let &[operand] = arguments else {
            error!(self, BadConstructor, span, "`nonuniformEXT` takes one argument");
            return self.invalid(span);
        };
        let node = self.node(ExprKind::CopyObject(operand), self.type_of(operand), span);
        self.ir[node].precision = self.ir[operand].precision;
        self.ir[node].flags |= ExprFlags::NONUNIFORM;
        node
    }
}
