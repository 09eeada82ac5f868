//! Questions about the shape of a type.

use glissa_language::{Sampler, Scalar};

use crate::{Length, Struct, StructId, Type, TypeId, Types};

impl Types {
    /// The component type of a scalar, vector or matrix of any kind. Arrays have none.
    pub fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        match self[ty] {
            Type::Scalar(scalar)
            | Type::Vector(scalar, _)
            | Type::Matrix(scalar, ..)
            | Type::LongVector(scalar, _)
            | Type::CoopVector(scalar, _) => Some(scalar),
            Type::CoopMatrix(id) => Some(self.coop_matrices[id].scalar),
            _ => None,
        }
    }

    /// The same shape, arrays included, with other components.
    pub fn with_scalar(&mut self, ty: TypeId, scalar: Scalar) -> TypeId {
        let changed = match self[ty] {
            Type::Scalar(_) => Type::Scalar(scalar),
            Type::Vector(_, size) => Type::Vector(scalar, size),
            Type::Matrix(_, columns, rows) => Type::Matrix(scalar, columns, rows),
            Type::LongVector(_, length) => Type::LongVector(scalar, length),
            Type::CoopVector(_, length) => Type::CoopVector(scalar, length),
            Type::Array(element, length) => Type::Array(self.with_scalar(element, scalar), length),
            Type::CoopMatrix(id) => return self.coop_matrix(crate::CoopMatrix { scalar, ..self.coop_matrices[id] }),
            other => other,
        };
        self.intern(changed)
    }

    /// What `[i]` gives.
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        match self[ty] {
            Type::Array(element, _) => Some(element),
            Type::Matrix(scalar, _, rows) => Some(TypeId::vector(scalar, rows)),
            Type::Scalar(_) => None,
            _ => self.scalar_of(ty).map(TypeId::scalar),
        }
    }

    /// The type without any of its array dimensions.
    pub fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array(element, _) = self[ty] {
            ty = element;
        }
        ty
    }

    /// The array dimensions, outermost first, with implicit ones as far as they have been given.
    pub fn dimensions(&self, mut ty: TypeId) -> impl Iterator<Item = Length> {
        std::iter::from_fn(move || {
            let Type::Array(element, length) = self[ty] else { return None };
            ty = element;
            Some(self.length(length))
        })
    }

    /// The number of elements over all dimensions; 1 for what is no array, and for a dimension without a size.
    pub fn total_elements(&self, ty: TypeId) -> u32 {
        self.dimensions(ty).fold(1, |total, length| total.saturating_mul(self.count_of(length).unwrap_or(1)))
    }

    pub fn is_array(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Array(..))
    }

    /// Whether the outer dimension has no size.
    pub fn is_unsized(&self, ty: TypeId) -> bool {
        matches!(self.dimensions(ty).next(), Some(Length::Implicit(_)))
    }

    /// The structure or block, through any arrays of it.
    pub fn struct_id(&self, ty: TypeId) -> Option<StructId> {
        match self[self.innermost(ty)] {
            Type::Struct(id) => Some(id),
            _ => None,
        }
    }

    /// The structure or block, through any arrays of it.
    pub fn struct_of(&self, ty: TypeId) -> Option<&Struct> {
        self.struct_id(ty).map(|id| &self[id])
    }

    /// Whether it is a block or an array of blocks.
    pub fn is_block(&self, ty: TypeId) -> bool {
        self.struct_of(ty).is_some_and(|definition| definition.block.is_some())
    }

    /// The sampler, texture or image, through any arrays of it.
    pub fn sampler_of(&self, ty: TypeId) -> Option<Sampler> {
        match self[self.innermost(ty)] {
            Type::Sampler(sampler) => Some(sampler),
            _ => None,
        }
    }

    /// Whether it is a handle, or an array of handles.
    pub fn is_opaque(&self, ty: TypeId) -> bool {
        matches!(self[self.innermost(ty)], Type::Sampler(_) | Type::Opaque(_) | Type::Tensor(..))
    }

    /// How many scalars a constant of this type holds. A cooperative matrix holds one.
    pub fn components(&self, ty: TypeId) -> usize {
        let count = |length| self.count_of(length).unwrap_or(1) as usize;
        match self[ty] {
            Type::Vector(_, size) => size.into(),
            Type::Matrix(_, columns, rows) => (columns * rows).into(),
            Type::LongVector(_, length) | Type::CoopVector(_, length) => count(length),
            Type::Array(element, length) => self.components(element).saturating_mul(count(length)),
            Type::Struct(id) => {
                self[id].members.iter().fold(0, |sum: usize, member| sum.saturating_add(self.components(member.ty)))
            }
            _ => 1,
        }
    }
}
