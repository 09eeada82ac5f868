//! Structures, and the limits on their size and depth.

use glissa_ir::{Flags, Member, Qualifiers, Storage, Struct, StructId, TypeId, Types};
use glissa_source::{Name, Span};
use glissa_syntax::tree::{Ident, TypeKind};
use glissa_syntax::{List, tree};
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::context::Context;
use crate::decl::{arrays, blocks, layout_ids, qualifiers, types};
use crate::scopes::Symbol;
use crate::{precision, scopes};

/// The deepest nesting of structures and arrays. SPIR-V allows no more, and every walk over a type recurses.
pub(crate) const MAX_TYPE_DEPTH: u32 = 255;

/// The longest chain of buffer references, counting the structures and arrays between them.
const MAX_REFERENCE_DEPTH: u32 = 16_384;

/// The most members of a structure, counting those of nested structures. That number can double at every line.
const MAX_TYPE_MEMBERS: u64 = 1 << 20;

/// Structures with more members than this are searched through a map.
const SHORT_STRUCT: usize = 16;

/// What is kept about structures, so that no use of one has to go through all its members.
#[derive(Default)]
pub(crate) struct Structs {
    /// The index of each member, for structures too long to search.
    member_indices: FxHashMap<(StructId, Name), u32>,
    sizes: FxHashMap<StructId, TypeSize>,
    /// The depths of the reference blocks that hold references, added up. No chain of them is longer.
    chained: u32,
}

/// How deep a type nests, and how many members it has when those of its members are written out.
#[derive(Clone, Copy)]
pub(crate) struct TypeSize {
    pub depth: u32,
    pub members: u64,
}

impl Structs {
    pub fn member_index(&mut self, types: &Types, id: StructId, name: Name) -> Option<u32> {
        let members = &types[id].members;
        if members.len() <= SHORT_STRUCT {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        // The map is filled at the first lookup in each structure.
        if !self.member_indices.contains_key(&(id, members[0].name)) {
            self.member_indices.extend(members.iter().zip(0..).map(|(member, index)| ((id, member.name), index)));
        }
        self.member_indices.get(&(id, name)).copied()
    }

    /// How far a walk over a type may have to recurse, if it follows references.
    pub fn deepest(&self) -> u32 {
        self.chained + self.sizes.values().map(|size| size.depth).max().unwrap_or(0)
    }

    /// Computes and records the size of a structure that was just defined.
    pub fn measure(&mut self, types: &Types, id: StructId) -> TypeSize {
        let mut whole = TypeSize { depth: 1, members: 1 };
        for member in &types[id].members {
            let inner = types.struct_id(member.ty).and_then(|inner| self.sizes.get(&inner));
            let inner = inner.copied().unwrap_or(TypeSize { depth: 0, members: 1 });
            whole.depth = whole.depth.max(1 + inner.depth + types.dimensions(member.ty).count() as u32);
            whole.members += inner.members;
        }
        self.sizes.insert(id, whole);
        whole
    }
}

pub(super) fn structure(checker: &mut Checker, name: Option<Ident>, members: List<tree::Member>, span: Span) -> TypeId {
    let members = member_list(checker, members);
    for member in &members {
        let Qualifiers { storage, flags, .. } = member.qualifiers;
        let is_heap_handle = checker.cx.is_on(glissa_language::Extension::EXT_structured_descriptor_heap, member.span);
        let is_qualified =
            storage != Storage::Temporary || flags.intersects(Flags::MEMORY) || member.qualifiers.has_layout();
        rules!(checker.cx, BadQualifier, member.span;
            is_qualified && !is_heap_handle
                || flags.intersects(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
                => "a member of a structure takes no qualifier but precision and `precise`";
        );
        arrays::require_sized(&checker.cx, member.ty, member.span);
    }
    let (id, ty) = checker.cx.ir.types.new_struct(Struct {
        name: name.map_or(Name::EMPTY, |name| name.name),
        span: name.map_or(span.start(), |name| name.span),
        start: Span::NONE,
        members,
        block: None,
    });
    let ty = if check_size(&checker.cx, &mut checker.structs, id) { ty } else { TypeId::ERROR };
    if let Some(name) = name {
        scopes::declare(&checker.cx, &mut checker.scopes, name, Symbol::Type(ty));
    }
    ty
}

/// Records how big a structure is, and reports one that is too big.
pub(super) fn check_size(cx: &Context, structs: &mut Structs, id: StructId) -> bool {
    let TypeSize { depth, members } = structs.measure(&cx.ir.types, id);
    let definition = &cx.ir.types[id];
    let before = structs.chained;
    let holds_reference = |member: &Member| cx.ir.types.contains_reference(member.ty);
    if definition.block.is_some_and(|block| block.has(Flags::BUFFER_REFERENCE))
        && definition.members.iter().any(holds_reference)
    {
        structs.chained = before.saturating_add(depth);
    }
    rules!(cx, LimitExceeded, definition.span;
        // This is reported once, by the block that crosses the limit.
        (before..structs.chained).contains(&MAX_REFERENCE_DEPTH)
            => "at most {MAX_REFERENCE_DEPTH} reference blocks can hold references";
        depth > MAX_TYPE_DEPTH => "types nest at most {MAX_TYPE_DEPTH} deep";
        members > MAX_TYPE_MEMBERS => "a structure has at most {MAX_TYPE_MEMBERS} members, counting those of its members";
    );
    depth <= MAX_TYPE_DEPTH && members <= MAX_TYPE_MEMBERS
}

/// The members of a structure or block, with the qualifiers that they state.
pub(super) fn member_list(checker: &mut Checker, list: List<tree::Member>) -> Vec<Member> {
    let mut members = Vec::with_capacity(list.len());
    for line in list.ids() {
        let line = checker.tree[line];
        let (full, declarators) = match line {
            tree::Member::Fields { ty, declarators } => (ty, declarators),
            tree::Member::Block(ref block) => {
                members.extend(blocks::inline_block(checker, block));
                continue;
            }
        };
        let specifier = checker.tree[full.specifier];
        let mut declared = qualifiers::read(checker, full.qualifiers);
        let element = types::element_type(checker, full.specifier);
        layout_ids::forbid_stage_items(&checker.cx, &declared);
        precision::apply_default(
            &checker.cx,
            &mut checker.precisions,
            element,
            &mut declared.qualifiers,
            specifier.span,
        );
        let is_nested = matches!(specifier.kind, TypeKind::Struct { .. });
        rules!(checker.cx, BadType, specifier.span;
            is_nested => "a structure cannot be defined inside another, or inside a block";
            element == TypeId::VOID => "a member cannot be `void`";
            declared.qualifiers.has(Flags::NONUNIFORM) => "a member cannot be `nonuniformEXT`";
        );
        for declarator in declarators.ids() {
            let declarator = checker.tree[declarator];
            let ty = arrays::declared_type(checker, element, specifier.dimensions, declarator.dimensions);
            let Ident { name, span } = declarator.name;
            members.push(Member { name, span, ty, qualifiers: declared.qualifiers, hidden: false });
        }
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(members.len(), Default::default());
    for &Member { name, span, .. } in &members {
        if let Some(first) = seen.insert(name, span) {
            scopes::report_redefinition(&checker.cx, Ident { name, span }, first);
        }
    }
    members
}
