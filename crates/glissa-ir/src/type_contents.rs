//! What a type has in it, at any depth.

use glissa_language::Scalar;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Id, Length, StructId, Type, TypeId, Types};

/// A structure with at most this many parts is quick to walk.
const FEW: usize = 32;

/// The type without the details that a test of [`Types::contains`] may not ask for. So a digest has few entries.
fn kind_of(part: Type) -> Type {
    match part {
        Type::Array(_, Length::Fixed(_)) => Type::Array(TypeId::ERROR, Length::Fixed(1)),
        Type::Array(_, length) => Type::Array(TypeId::ERROR, length),
        Type::Struct(_) => Type::Struct(Id::new(0)),
        Type::Reference(_) => Type::Reference(Id::new(0)),
        other => other,
    }
}

impl Types {
    /// Whether `test` holds for the type or anything in it. References are not followed. The test must not ask which
    /// structure a part is or refers to, nor for an array's element or fixed size.
    #[inline]
    pub fn contains(&self, ty: TypeId, mut test: impl Fn(Type) -> bool) -> bool {
        match self[ty] {
            Type::Array(..) | Type::Struct(_) => self.aggregate_contains(ty, &mut test),
            plain => test(plain),
        }
    }

    fn aggregate_contains(&self, ty: TypeId, test: &mut dyn FnMut(Type) -> bool) -> bool {
        // Nested structures can double the parts at each level, so a walk that grows long skips those it has met.
        let mut pending = SmallVec::<[TypeId; 8]>::new();
        let mut seen = FxHashSet::default();
        let mut visited = 0;
        let mut next = Some(ty);
        while let Some(ty) = next {
            if test(self[ty]) {
                return true;
            }
            match self[ty] {
                Type::Array(element, _) => pending.push(element),
                Type::Struct(id) if visited >= FEW && !seen.insert(id) => {}
                Type::Struct(id) if let Some(digest) = self.digests.get(&id) => {
                    if digest.iter().any(|&part| test(part)) {
                        return true;
                    }
                    visited += digest.len();
                }
                Type::Struct(id) => {
                    visited += self[id].members.len();
                    for member in &self[id].members {
                        match self[member.ty] {
                            Type::Array(..) | Type::Struct(_) => pending.push(member.ty),
                            plain if test(plain) => return true,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
            next = pending.pop();
        }
        false
    }

    /// Keeps one of each kind of type in a long structure. Each use of a type asks what is in it, and that must not
    /// take a step for each of thousands of members.
    pub(crate) fn keep_digest(&mut self, id: StructId, ty: TypeId) {
        let mut parts = 0;
        let is_long = self.aggregate_contains(ty, &mut |_| {
            parts += 1;
            parts > FEW
        });
        if is_long {
            let mut kinds = FxHashSet::default();
            self.aggregate_contains(ty, &mut |part| {
                kinds.insert(kind_of(part));
                false
            });
            self.digests.insert(id, kinds.into_iter().collect());
        }
    }

    /// Whether it is an array, or a structure with one in it.
    pub fn contains_array(&self, ty: TypeId) -> bool {
        self.contains(ty, |part| matches!(part, Type::Array(..)))
    }

    /// Whether a specialization constant gives the size of any array in it.
    pub fn contains_specialized_array(&self, ty: TypeId) -> bool {
        self.contains(ty, |part| matches!(part, Type::Array(_, Length::Specialized { .. })))
    }

    pub fn contains_reference(&self, ty: TypeId) -> bool {
        self.contains(ty, |part| matches!(part, Type::Reference(_)))
    }

    pub fn contains_opaque(&self, ty: TypeId) -> bool {
        self.contains(ty, |part| matches!(part, Type::Sampler(_) | Type::Opaque(_) | Type::Tensor(..)))
    }

    /// Whether any scalar, vector or matrix in it has components for which `test` holds.
    pub fn contains_scalar(&self, ty: TypeId, test: impl Fn(Scalar) -> bool) -> bool {
        self.contains(ty, |part| match part {
            Type::Scalar(s)
            | Type::Vector(s, _)
            | Type::Matrix(s, ..)
            | Type::LongVector(s, _)
            | Type::CoopVector(s, _) => test(s),
            Type::CoopMatrix(id) => test(self.coop_matrices[id].scalar),
            _ => false,
        })
    }
}
