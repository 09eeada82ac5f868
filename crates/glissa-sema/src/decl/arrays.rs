//! Array dimensions, and where they may be left open.

use glissa_ir::{Constness, ExprId, ExprKind, Flags, Length, Qualifiers, Storage, Type, TypeId};
use glissa_language::{Extension, Scalar, Stage};
use glissa_source::Span;
use glissa_syntax::List;
use glissa_syntax::tree::Dimension;

use super::MAX_TYPE_DEPTH;
use crate::checker::Checker;
use crate::{features, quirks};

/// What an array is declared as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Variable,
    Member,
    LastMember,
}

impl Checker<'_> {
    /// The type of `x` in `T[inner] x[outer]`.
    pub(super) fn declared_type(&mut self, element: TypeId, inner: List<Dimension>, outer: List<Dimension>) -> TypeId {
        if let Some(first) = self.tree[inner].first().copied() {
            self.require(&features::ARRAY_OBJECTS, first.span);
        }
        let ty = self.with_dimensions(element, inner);
        self.with_dimensions(ty, outer)
    }

    #[inline]
    pub(super) fn with_dimensions(&mut self, element: TypeId, dimensions: List<Dimension>) -> TypeId {
        if dimensions.is_empty() { element } else { self.array_of(element, dimensions) }
    }

    #[inline(never)]
    fn array_of(&mut self, element: TypeId, dimensions: List<Dimension>) -> TypeId {
        let first = self.tree[dimensions][0];
        if dimensions.len() > MAX_TYPE_DEPTH as usize {
            error!(self, LimitExceeded, first.span, "types nest at most {MAX_TYPE_DEPTH} deep");
            return TypeId::ERROR;
        }
        if dimensions.len() > 1 || self.is_array(element) {
            self.require(&features::ARRAYS_OF_ARRAYS, first.span);
        }
        let ty = dimensions.ids().rev().fold(element, |ty, dimension| {
            let dimension = self.tree[dimension];
            let length = match dimension.size {
                Some(size) => {
                    let size = self.expression(size);
                    self.length(size, "the size of an array", 1)
                }
                None => self.ir.types.new_implicit_length(),
            };
            self.ir.types.intern(Type::Array(ty, length))
        });
        if element == TypeId::ERROR { element } else { ty }
    }

    /// A size or type parameter, which is `least` or more.
    pub(crate) fn length(&mut self, expr: ExprId, what: &str, least: i64) -> Length {
        let glissa_ir::Expr { ty, span, kind, constness, .. } = self.ir[expr];
        let is_integer = match self.shape(ty) {
            Type::Scalar(Scalar::I32 | Scalar::U32) => true,
            shape => ty == TypeId::BOOL && least == 0 || quirks::is_vector_taken_as_size(shape, constness),
        };
        let is_matrix_length =
            matches!(kind, ExprKind::Length(of) if matches!(self.shape(self.type_of(of)), Type::CoopMatrix(_)));
        let (value, expr) = match kind {
            _ if !is_integer => (None, None),
            ExprKind::Variable(id) if constness == Constness::Specialization => {
                let default = self.ir[id].value.and_then(|value| self.ir.constant_integer(value));
                (Some(default.unwrap_or(1)), Some(self.constants.in_types(id, expr)))
            }
            _ if constness == Constness::Specialization || is_matrix_length => (Some(1), Some(expr)),
            _ => (self.ir.constant(expr).and_then(<[_]>::first).map(|value| value.as_i64()), None),
        };
        match (value.filter(|value| (least..=i32::MAX.into()).contains(value)), expr) {
            (Some(default), Some(expr)) => Length::Specialized { default: default as u32, expr },
            (Some(count), None) => Length::Fixed(count as u32),
            (None, _) => {
                rules!(self, BadArraySize, span;
                    ty != TypeId::ERROR => "{what} must be a constant integer of {least} or more";
                );
                Length::Fixed(1)
            }
        }
    }

    pub(crate) fn contains_unsized(&self, ty: TypeId) -> bool {
        let types = &self.ir.types;
        types.contains(ty, |part| matches!(part, Type::Array(_, length) if types.count_of(length).is_none()))
    }

    /// `ty` with each open dimension taken from `model`.
    pub(crate) fn sized_like(&mut self, ty: TypeId, model: TypeId) -> TypeId {
        let (Type::Array(element, length), Type::Array(model, size)) = (self.shape(ty), self.shape(model)) else {
            return ty;
        };
        let element = self.sized_like(element, model);
        self.ir.types.intern(Type::Array(element, if matches!(length, Length::Implicit(_)) { size } else { length }))
    }

    pub(super) fn require_sized(&mut self, ty: TypeId, span: Span) {
        let is_open = self.ir.types.dimensions(ty).any(|length| matches!(length, Length::Implicit(_)));
        rules!(self, BadArraySize, span; is_open => "this array needs a size";);
    }

    /// For an array without an initializer.
    pub(super) fn check_open_dimensions(&mut self, ty: TypeId, qualifiers: &Qualifiers, place: Place, span: Span) {
        if !self.is_array(ty) {
            return;
        }
        let inner = || self.ir.types.dimensions(ty).skip(1);
        // Outside a block, the views are the second dimension.
        let views = usize::from(qualifiers.has(Flags::PER_VIEW) && place == Place::Variable);
        let is_open = inner().skip(views).any(|length| matches!(length, Length::Implicit(_)));
        let is_private =
            matches!(qualifiers.storage, Storage::Temporary | Storage::Global | Storage::Shared | Storage::Const);
        let is_specialized = !is_private && inner().any(|length| matches!(length, Length::Specialized { .. }));
        rules!(self, BadArraySize, span;
            is_open => "only the outermost dimension can be left without a size";
            is_specialized => "only the outermost dimension can be a specialization constant here";
        );
        let is_per_vertex = match self.env.stage {
            Stage::Fragment => false,
            Stage::TessEvaluation if qualifiers.storage == Storage::Out => true,
            stage => qualifiers.is_arrayed_io(stage),
        };
        let is_runtime = place == Place::LastMember
            && (qualifiers.storage == Storage::Buffer
                || qualifiers.storage == Storage::Uniform
                    && self.is_on(Extension::EXT_uniform_buffer_unsized_array, span));
        if self.env.is_es() && !is_per_vertex && !is_runtime && !qualifiers.has(Flags::DESCRIPTOR_HEAP) {
            self.require_sized(ty, span);
        }
    }
}
