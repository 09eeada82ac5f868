//! Indexing, and the run-time sizes and features that it needs.

use glissa_ir::{ExprId, ExprKind, Flags, Length, Qualifiers, Storage, Type, TypeId};
use glissa_language::{Builtin, Extension, Opaque, Stage};
use glissa_source::Span;

use crate::checker::Checker;
use crate::features;

impl Checker<'_> {
    pub(super) fn index_expression(&mut self, base: ExprId, index: ExprId, at: Span, span: Span) -> ExprId {
        let (ty, index_type) = (self.type_of(base), self.type_of(index));
        let widest = if self.is_on(Extension::EXT_shader_64bit_indexing, at) { 64 } else { 32 };
        if !matches!(self.shape(index_type), Type::Scalar(scalar) if scalar.is_integer() && scalar.bits() <= widest) {
            rules!(self, BadIndex, self.span_of(index);
                index_type != TypeId::ERROR => "an index must be an integer, not `{}`", self.spell(index_type);
            );
            return self.invalid(span);
        }
        if matches!(self.shape(ty), Type::Reference(_)) {
            return self.index_reference(base, index, at, span);
        }
        let Some(element) = self.ir.types.element(ty) else {
            rules!(self, BadIndex, at;
                ty != TypeId::ERROR => "`{}` cannot be indexed: it is no array, vector or matrix", self.spell(ty);
            );
            return self.invalid(span);
        };
        let element = self.with_current_size(element);
        if let ExprKind::Variable(id) = self.ir[base].kind {
            self.interface.note_elements_matter(id);
        }
        if matches!(self.shape(ty), Type::Vector(..)) {
            self.require_arithmetic(ty, "indexing a vector", at);
        }
        match self.ir.constant_integer(index) {
            Some(position) => {
                let position = self.check_constant_index(ty, position, self.span_of(index));
                if let Some(builtin) = self.ir.types.is_unsized(ty).then(|| self.qualifiers_of(base).builtin).flatten()
                {
                    let count = position.min(i32::MAX as usize) as u32 + 1;
                    self.check_builtin_size(builtin, count, at);
                    if matches!(builtin, Builtin::SampleMask | Builtin::SampleMaskIn) && !self.env.is_es() {
                        self.check_sample_mask_size(count, at);
                    }
                }
                let size = if self.ir.constant(base).is_some() { self.ir.types.components(element) } else { 0 };
                let each = if matches!(self.shape(ty), Type::CoopMatrix(_)) { 0 } else { size };
                if let Some(part) = self.constant_selection(base, element, position.saturating_mul(each), span) {
                    return part;
                }
            }
            None => self.check_variable_index(base, index, at),
        }
        let node = self.selection(ExprKind::Index(base, index), base, element, span);
        self.ir[node].at = at;
        self.ir[node].constness = self.constness(&[base, index]);
        self.inherit_nonuniform(node, index);
        node
    }

    /// Gives the nearest index that is in range.
    fn check_constant_index(&mut self, ty: TypeId, index: i64, span: Span) -> usize {
        let length = match self.shape(ty) {
            Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(Length::Fixed(count.into())),
            Type::Array(_, length) | Type::LongVector(_, length) | Type::CoopVector(_, length) => Some(length),
            _ => None,
        };
        let count = match length {
            Some(Length::Implicit(id)) => {
                let used = &mut self.ir.types.implicit[id].used;
                *used = (*used).max(index.clamp(0, i32::MAX.into()) as u32 + 1);
                None
            }
            Some(Length::Specialized { expr, .. })
                if !self.is_array(ty) || !matches!(self.ir[expr].kind, ExprKind::Variable(_)) =>
            {
                None
            }
            _ => length.and_then(|length| self.ir.types.count_of(length)),
        };
        if index < 0 || count.is_some_and(|count| index >= count.into()) {
            error!(self, BadIndex, span, "index {index} is outside `{}`", self.spell(ty));
            return 0;
        }
        index as usize
    }

    fn check_variable_index(&mut self, base: ExprId, index: ExprId, at: Span) {
        let ty = self.type_of(base);
        self.restrict_index(base, index);
        let qualifiers = self.qualifiers_of(base);
        if let Type::Array(_, Length::Implicit(id)) = self.shape(ty) {
            self.check_runtime_sizable(base, &qualifiers, at);
            self.ir.types.implicit[id].variably_indexed = true;
        }
        if self.ir.types.is_block(ty) {
            match qualifiers.storage {
                Storage::Buffer if self.env.is_es() => {
                    error!(
                        self,
                        Unavailable, at, "a run-time index into an array of buffer blocks is not part of ESSL"
                    );
                }
                Storage::Uniform if self.env.at_least(150, 100) => self.require(&features::VARIABLE_BLOCK_INDEX, at),
                _ => {}
            }
        } else if self.env.stage == Stage::Fragment
            && qualifiers.storage == Storage::Out
            && qualifiers.builtin != Some(Builtin::SampleMask)
            && matches!(self.ir[base].kind, ExprKind::Variable(_))
        {
            self.require(&features::VARIABLE_OUTPUT_INDEX, at);
        } else if self.ir.types.sampler_of(ty).is_some() && self.env.version >= 130 {
            self.require(&features::VARIABLE_SAMPLER_INDEX, at);
        }
    }

    fn check_runtime_sizable(&mut self, base: ExprId, qualifiers: &Qualifiers, at: Span) {
        let ty = self.type_of(base);
        let is_heap = qualifiers.has(Flags::DESCRIPTOR_HEAP) || qualifiers.storage.is_heap();
        if self.is_runtime_array(base)
            || is_heap
            || matches!(qualifiers.builtin, Some(Builtin::SampleMask | Builtin::SampleMaskIn))
        {
            return;
        }
        if qualifiers.storage == Storage::Uniform && self.is_last_member(base) {
            return self.require_extension(
                &[Extension::EXT_uniform_buffer_unsized_array],
                "a run-time array in a uniform block",
                at,
            );
        }
        let is_handle = matches!(
            self.innermost(ty),
            Type::Sampler(_) | Type::Tensor(..) | Type::Opaque(Opaque::AccelerationStructure | Opaque::RayQuery)
        );
        if is_handle || self.ir.types.is_block(ty) && qualifiers.storage.is_uniform_or_buffer() {
            return self.require_extension(
                &[Extension::EXT_nonuniform_qualifier],
                "a run-time index into descriptors without a size",
                at,
            );
        }
        let problem = problem!(BadIndex, at, "an array needs a size before it takes a run-time index");
        self.report(problem.help("give the size in the declaration, or declare the layout that sets it first"));
    }

    fn is_last_member(&self, expr: ExprId) -> bool {
        let ExprKind::Member(base, index) = self.ir[expr].kind else { return false };
        self.member(self.type_of(base), index + 1).is_none()
    }

    pub(super) fn is_runtime_array(&self, expr: ExprId) -> bool {
        self.is_last_member(expr) && self.qualifiers_of(expr).storage == Storage::Buffer
    }
}
