//! Which types of different units were found to be the same, and the one that stands for each such group.

use glissa_ir::{Ir, Length, StructId, Type, TypeId, Types};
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
            let needs_group = match (types[ours], types[theirs]) {
                (Type::Array(_, Length::Implicit(_)), Type::Array(_, Length::Implicit(_))) => true,
                // An array with a size is shared between units, and follows from its element.
                (Type::Array(..), Type::Array(..)) => false,
                _ => true,
            };
            if needs_group {
                self.join(ours, theirs);
            }
        }
    }

    fn join(&mut self, a: TypeId, b: TypeId) {
        let a = self.root(a);
        let b = self.root(b);
        let (older, newer) = if a.index() < b.index() { (a, b) } else { (b, a) };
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

    /// Puts the oldest type of each group in place of the others, everywhere in `ir`.
    pub fn replace_in(mut self, ir: &mut Ir) {
        let newer: Vec<TypeId> = self.parents.keys().copied().collect();
        let twins: Twins = newer.into_iter().map(|ty| (ty, self.root(ty))).collect();
        let types = &mut ir.types;
        let exprs = ir.exprs.as_mut_slice().iter_mut().map(|expr| &mut expr.ty);
        let variables = ir.variables.as_mut_slice().iter_mut().map(|variable| &mut variable.ty);
        let results = ir.functions.as_mut_slice().iter_mut().map(|function| &mut function.result);
        for ty in exprs.chain(variables).chain(results) {
            *ty = replaced(types, &twins, *ty);
        }
        for id in (0..types.structs().len()).map(StructId::new) {
            for index in 0..types[id].members.len() {
                types[id].members[index].ty = replaced(types, &twins, types[id].members[index].ty);
            }
        }
    }
}

fn replaced(types: &mut Types, twins: &Twins, ty: TypeId) -> TypeId {
    match types[ty] {
        // Only an array with `[]` has a twin of its own. Any other follows from its element.
        Type::Array(element, length) if !twins.contains_key(&ty) || !types.is_unsized(ty) => {
            let element = replaced(types, twins, element);
            types.intern(Type::Array(element, length))
        }
        Type::Array(..) | Type::Struct(_) | Type::Reference(_) => twins.get(&ty).copied().unwrap_or(ty),
        _ => ty,
    }
}
