//! The shader's own functions, indexed for the search that a call makes.

use std::hash::BuildHasher;

use glissa_builtins::Overload;
use glissa_ir::{FunctionId, TypeId};
use glissa_source::Name;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::context::Context;

pub(super) type ParameterTypes = SmallVec<[TypeId; 4]>;

struct Entry {
    name: Name,
    types: ParameterTypes,
    function: FunctionId,
}

#[derive(Default)]
pub(crate) struct Functions {
    by_name: FxHashMap<Name, SmallVec<[FunctionId; 1]>>,
    /// Keyed by a hash of the name and types, so that a call needs no copy of its own to search with.
    by_signature: FxHashMap<u64, SmallVec<[Entry; 1]>>,
    /// Keyed by [`shape_hash`], so that a call with conversions need not try every overload of its name.
    by_shape: FxHashMap<u64, SmallVec<[FunctionId; 1]>>,
    /// The functions with `...` or a parameter in error, which can take calls of many shapes.
    flexible: FxHashMap<Name, Vec<FunctionId>>,
    prototyped: rustc_hash::FxHashSet<FunctionId>,

    spare_overloads: Vec<Overload>,
}

impl Functions {
    pub fn named(&self, name: Name) -> &[FunctionId] {
        self.by_name.get(&name).map_or(&[], |overloads| overloads)
    }

    pub fn exact(&self, name: Name, types: &[TypeId]) -> Option<FunctionId> {
        let similar = self.by_signature.get(&FxBuildHasher.hash_one((name, types)))?;
        similar.iter().find(|known| known.name == name && known.types[..] == *types).map(|known| known.function)
    }

    /// An empty list for the built-in overloads of one call. Giving it back saves the next call an allocation.
    pub fn lend_overloads(&mut self) -> Vec<Overload> {
        self.spare_overloads.clear();
        std::mem::take(&mut self.spare_overloads)
    }

    pub fn take_back(&mut self, overloads: Vec<Overload>) {
        self.spare_overloads = overloads;
    }

    /// Gives whether this is the first prototype of the function.
    pub(super) fn note_prototype(&mut self, function: FunctionId) -> bool {
        self.prototyped.insert(function)
    }

    pub(super) fn add(&mut self, cx: &Context, function: FunctionId, types: ParameterTypes) {
        let name = cx.ir[function].name;
        if cx.ir[function].variadic || types.contains(&TypeId::ERROR) {
            self.flexible.entry(name).or_default().push(function);
        } else {
            self.by_shape.entry(shape_hash(cx, name, &types)).or_default().push(function);
        }
        self.by_name.entry(name).or_default().push(function);
        let signature = FxBuildHasher.hash_one((name, &types[..]));
        self.by_signature.entry(signature).or_default().push(Entry { name, types, function });
    }

    /// The overloads that might take these arguments, in the order of their declaration.
    pub fn likely_overloads(&self, cx: &Context, name: Name, types: &[TypeId]) -> Vec<FunctionId> {
        let similar = self.by_shape.get(&shape_hash(cx, name, types)).into_iter().flatten();
        let all = similar.chain(self.flexible.get(&name).into_iter().flatten());
        let mut found: Vec<_> = all.copied().filter(|&id| cx.ir[id].name == name).collect();
        found.sort_by_cached_key(|id| id.index() as u32);
        found
    }
}

/// A hash of the name and of what no implicit conversion changes about the types.
fn shape_hash(cx: &Context, name: Name, types: &[TypeId]) -> u64 {
    let all = &cx.ir.types;
    let of = |&ty: &TypeId| {
        let kind = all.struct_of(ty).map_or_else(|| all.components(all.innermost(ty)), |of| of.name.index());
        (kind, all.total_elements(ty))
    };
    FxBuildHasher.hash_one((name, types.iter().map(of).collect::<SmallVec<[_; 4]>>()))
}
