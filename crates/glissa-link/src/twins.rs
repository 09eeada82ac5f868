//! Which types of different units were found to be the same, and the one that stands for each such group.

use glissa_ir::{Length, Type, TypeId, Types};
use rustc_hash::FxHashMap;

use crate::compare::Twins;

/// A union-find, in which each group is represented by its oldest type.
#[derive(Default)]
pub struct TypeGroups {
    parents: FxHashMap<TypeId, TypeId>,
}

impl TypeGroups {
    pub fn add(&mut self, types: &Types, twins: Twins) {
        for (theirs, ours) in twins {
            match (types[ours], types[theirs]) {
                // An array with a size is shared between units, and follows from its element.
                (Type::Array(_, first), Type::Array(_, second))
                    if !matches!((first, second), (Length::Implicit(_), Length::Implicit(_))) => {}
                _ => self.join(ours, theirs),
            }
        }
    }

    fn join(&mut self, a: TypeId, b: TypeId) {
        let mut roots = [self.root(a), self.root(b)];
        if roots[0].index() > roots[1].index() {
            roots.reverse();
        }
        let [older, newer] = roots;
        if older != newer {
            self.parents.insert(newer, older);
        }
    }

    fn root(&mut self, ty: TypeId) -> TypeId {
        let mut root = ty;
        while let Some(&parent) = self.parents.get(&root) {
            root = parent;
        }
        // Shorten the path for the next search.
        let mut member = ty;
        while let Some(parent) = self.parents.get_mut(&member) {
            member = std::mem::replace(parent, root);
        }
        root
    }

    /// For each type that is not the oldest of its group, the one that is.
    pub fn into_twins(mut self) -> Twins {
        let members: Vec<TypeId> = self.parents.keys().copied().collect();
        members.into_iter().map(|member| (member, self.root(member))).collect()
    }
}
