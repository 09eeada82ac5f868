//! Inputs and outputs with one element for each vertex or primitive, whose size the stage's layout gives.

use glissa_ir::{Flags, Length, Primitive, Qualifiers, Storage, Type, TypeId, VariableId};
use glissa_language::{Builtin, Limit, Stage};
use glissa_source::Span;

use crate::checker::Checker;

impl Checker<'_> {
    pub(crate) fn is_resizable_io_array(&self, ty: TypeId, qualifiers: &Qualifiers) -> bool {
        let is_patch_input =
            matches!(self.env.stage, Stage::TessControl | Stage::TessEvaluation) && qualifiers.storage == Storage::In;
        self.is_array(ty) && qualifiers.is_arrayed_io(self.env.stage) && !is_patch_input
    }

    pub(super) fn check_io_array(&mut self, id: VariableId) {
        let glissa_ir::Variable { ty, qualifiers, span, .. } = self.ir[id];
        self.size_views(ty, &qualifiers, span);
        if !qualifiers.is_arrayed_io(self.env.stage) || ty == TypeId::ERROR {
            return;
        }
        match self.shape(ty) {
            Type::Array(..) if self.is_resizable_io_array(ty, &qualifiers) => self.track_io_array(id, span),
            Type::Array(element, length) => {
                let patch = Length::Fixed(self.limit(Limit::MaxPatchVertices) as u32);
                rules!(self, BadArraySize, span;
                    !matches!(length, Length::Implicit(_)) && length != patch
                        => "a tessellation input has gl_MaxPatchVertices elements, or no size";
                );
                self.ir[id].ty = self.ir.types.intern(Type::Array(element, patch));
            }
            _ => {
                rules!(self, BadInterface, span;
                    !qualifiers.has(Flags::PASSTHROUGH)
                        => "this must be an array, with one element for each vertex or primitive";
                )
            }
        }
    }

    /// Sizes the dimension that a `perviewNV` output, or each such member of a block, has for its views.
    fn size_views(&mut self, ty: TypeId, qualifiers: &Qualifiers, span: Span) {
        let views: Vec<_> = match self.ir.types.struct_of(ty).filter(|of| of.block.is_some()) {
            Some(block) => block
                .members
                .iter()
                .filter(|m| m.qualifiers.has(Flags::PER_VIEW))
                .map(|m| (self.ir.types.dimensions(m.ty).next(), m.span))
                .collect(),
            None => qualifiers
                .has(Flags::PER_VIEW)
                .then(|| (self.ir.types.dimensions(ty).nth(1), span))
                .into_iter()
                .collect(),
        };
        let count = Length::Fixed(self.limit(Limit::MaxMeshViewCountNV) as u32);
        for (length, span) in views {
            match length {
                Some(Length::Implicit(open)) => self.ir.types.implicit[open].given = Some(count),
                _ => {
                    rules!(self, BadArraySize, span;
                        length != Some(count)
                            => "`perviewNV` needs a dimension of gl_MaxMeshViewCountNV elements, or without a size";
                    )
                }
            }
        }
    }

    pub(crate) fn track_io_array(&mut self, id: VariableId, span: Span) {
        self.interface.io_arrays.push(id);
        self.size_io_array(id, span);
    }

    pub(super) fn size_io_arrays(&mut self, span: Span) {
        self.interface.io_arrays.clone().into_iter().for_each(|id| self.size_io_array(id, span));
    }

    pub(super) fn size_io_array(&mut self, id: VariableId, span: Span) {
        self.interface.note_elements_matter(id);
        let (layout, qualifiers) = (&self.unit.layout, &self.ir[id].qualifiers);
        let wanted = match (self.env.stage, qualifiers.builtin) {
            (Stage::Geometry, _) => layout.input_primitive.and_then(Primitive::vertices),
            (Stage::Fragment, _) => Some(3),
            (Stage::Mesh, Some(Builtin::PrimitiveIndicesNV)) => layout
                .primitives
                .zip(layout.output_primitive.and_then(Primitive::vertices))
                .map(|(a, b)| a.saturating_mul(b)),
            (Stage::Mesh, Some(_)) => layout.primitives,
            _ if qualifiers.has(Flags::PER_PRIMITIVE) => layout.primitives,
            _ => layout.vertices,
        };
        let (Some(wanted @ 1..), Some(length)) = (wanted, self.ir.types.dimensions(self.ir[id].ty).next()) else {
            return;
        };
        match length {
            Length::Implicit(open) => self.ir.types.implicit[open].given = Some(Length::Fixed(wanted)),
            Length::Fixed(count) if count == wanted || self.env.stage == Stage::Fragment && count < wanted => {}
            _ => error!(
                self,
                BadArraySize,
                span,
                "the stage's layout gives `{}` {wanted} elements",
                self.text(self.ir[id].name)
            ),
        }
    }
}
