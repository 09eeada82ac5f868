//! Type specifiers and structures.

use glissa_ir::{Flags, Member, Qualifiers, Storage, Struct, StructId, Type, TypeId, Types};
use glissa_language::{BasicType, Opaque};
use glissa_source::{Name, Span};
use glissa_syntax::List;
use glissa_syntax::tree::{self, Ident, TypeKind};
use rustc_hash::FxHashMap;

use crate::checker::Checker;
use crate::scopes::Symbol;

/// Structures and arrays within one another. SPIR-V allows no more, and every walk over a type recurses.
pub(crate) const MAX_TYPE_DEPTH: u32 = 255;
/// The members of a structure with those of its members written out, which can double at every line.
const MAX_TYPE_MEMBERS: u64 = 1 << 20;

/// Structures with more members than this are searched through a map.
const SHORT_STRUCT: usize = 16;

/// What is kept about structures, so that no use of one has to go through all its members.
#[derive(Default)]
pub(crate) struct Structs {
    /// The index of each member, for structures too long to search.
    member_indices: FxHashMap<(StructId, Name), u32>,
    weights: FxHashMap<StructId, Weight>,
}

/// How deep a type nests, and how many members it has when those of its members are written out.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    pub depth: u32,
    pub members: u64,
}

impl Structs {
    pub fn member_index(&mut self, types: &Types, id: StructId, name: Name) -> Option<u32> {
        let members = &types[id].members;
        if members.len() <= SHORT_STRUCT {
            return members.iter().position(|member| member.name == name).map(|index| index as u32);
        }
        if !self.member_indices.contains_key(&(id, members[0].name)) {
            self.member_indices.extend(members.iter().zip(0..).map(|(member, index)| ((id, member.name), index)));
        }
        self.member_indices.get(&(id, name)).copied()
    }

    /// Finds and keeps the weight of a structure that was just defined.
    pub fn weigh(&mut self, types: &Types, id: StructId) -> Weight {
        let mut whole = Weight { depth: 1, members: 1 };
        for member in &types[id].members {
            let inner = types.struct_id(member.ty).and_then(|inner| self.weights.get(&inner));
            let inner = inner.copied().unwrap_or(Weight { depth: 0, members: 1 });
            whole.depth = whole.depth.max(1 + inner.depth + types.dimensions(member.ty).count() as u32);
            whole.members += inner.members;
        }
        self.weights.insert(id, whole);
        whole
    }
}

impl Checker<'_> {
    pub(crate) fn basic_type(&mut self, basic: BasicType) -> TypeId {
        self.ir.types.intern(match basic {
            BasicType::Void => Type::Void,
            BasicType::Scalar(scalar) => Type::Scalar(scalar),
            BasicType::Vector(scalar, size) => Type::Vector(scalar, size),
            BasicType::Matrix(scalar, columns, rows) => Type::Matrix(scalar, columns, rows),
            BasicType::Sampler(sampler) => Type::Sampler(sampler),
            BasicType::Opaque(opaque) => Type::Opaque(opaque),
            BasicType::Generic(_) => Type::Error,
        })
    }

    pub(crate) fn type_specifier(&mut self, id: tree::TypeId) -> TypeId {
        let element = self.element_type(id);
        self.with_dimensions(element, self.tree[id].dimensions)
    }

    /// The type without the specifier's own dimensions.
    pub(super) fn element_type(&mut self, id: tree::TypeId) -> TypeId {
        let tree::TypeSpecifier { kind, arguments, span, .. } = self.tree[id];
        match kind {
            TypeKind::Basic(BasicType::Generic(generic)) => self.generic_type(generic, arguments, span),
            _ if !arguments.is_empty() => {
                error!(self, BadTypeParameter, span, "this type takes no parameters");
                TypeId::ERROR
            }
            TypeKind::Basic(basic) => {
                if basic == BasicType::Opaque(Opaque::AtomicUint)
                    && self.env.is_vulkan()
                    && !self.env.target.relaxed_vulkan
                {
                    self.report(
                        problem!(WrongTarget, span, "Vulkan has no `atomic_uint`")
                            .help("use `atomicAdd` on a member of a buffer block"),
                    );
                }
                if matches!(basic, BasicType::Sampler(sampler) if sampler.kind == glissa_language::SamplerKind::Subpass)
                {
                    self.require_stage(&[glissa_language::Stage::Fragment], "a subpass input", span);
                }
                self.basic_type(basic)
            }
            TypeKind::Named(name) => self.named_type(name, span.start()),
            TypeKind::Struct { name, members } => self.structure(name, members, span),
            TypeKind::Spirv(arguments) => self.spirv_type(arguments),
            TypeKind::Error => TypeId::ERROR,
        }
    }

    pub(super) fn named_type(&mut self, name: Name, span: Span) -> TypeId {
        let problem = match self.lookup(name) {
            Some(Symbol::Type(ty)) => return ty,
            Some(_) => problem!(WrongKindOfName, span, "`{}` is not a type", self.text(name)),
            None => glissa_syntax::unavailable_keyword(self.text(name), &self.env, span).unwrap_or_else(|| {
                let types = self.scopes.names().filter(|&name| matches!(self.scopes.get(name), Some(Symbol::Type(_))));
                let common =
                    "float int uint bool vec2 vec3 vec4 ivec2 uvec2 mat3 mat4 sampler2D samplerCube image2D".split(' ');
                let near = self.nearest(self.text(name), types.map(|name| self.text(name)).chain(common));
                problem!(Undeclared, span, "there is no type `{}` here", self.text(name)).did_you_mean(span, near)
            }),
        };
        self.report(problem);
        TypeId::ERROR
    }

    fn structure(&mut self, name: Option<Ident>, members: List<tree::Member>, span: Span) -> TypeId {
        let members = self.members(members);
        for member in &members {
            let Qualifiers { storage, flags, .. } = member.qualifiers;
            let is_heap_handle = self.is_on(glissa_language::Extension::EXT_structured_descriptor_heap, member.span);
            let is_qualified =
                storage != Storage::Temporary || flags.intersects(Flags::MEMORY) || member.qualifiers.has_layout();
            rules!(self, BadQualifier, member.span;
                is_qualified && !is_heap_handle
                    || flags.intersects(Flags::INTERPOLATION | Flags::AUXILIARY | Flags::INVARIANT)
                    => "a member of a structure takes no qualifier but precision and `precise`";
            );
            self.require_sized(member.ty, member.span);
        }
        let (id, ty) = self.ir.types.new_struct(Struct {
            name: name.map_or(Name::EMPTY, |name| name.name),
            span: name.map_or(span.start(), |name| name.span),
            start: Span::NONE,
            members,
            block: None,
        });
        let ty = if self.check_weight(id) { ty } else { TypeId::ERROR };
        if let Some(name) = name {
            self.declare(name, Symbol::Type(ty));
        }
        ty
    }

    /// Records how big a structure is, and reports one that is too big.
    pub(super) fn check_weight(&mut self, id: StructId) -> bool {
        let Weight { depth, members } = self.structs.weigh(&self.ir.types, id);
        rules!(self, LimitExceeded, self.ir.types[id].span;
            depth > MAX_TYPE_DEPTH => "types nest at most {MAX_TYPE_DEPTH} deep";
            members > MAX_TYPE_MEMBERS => "a structure has at most {MAX_TYPE_MEMBERS} members, counting those of its members";
        );
        depth <= MAX_TYPE_DEPTH && members <= MAX_TYPE_MEMBERS
    }

    /// The members of a structure or block, with the qualifiers that they state.
    pub(super) fn members(&mut self, list: List<tree::Member>) -> Vec<Member> {
        let mut members = Vec::with_capacity(list.len());
        for line in list.ids() {
            let line = self.tree[line];
            let (full, declarators) = match line {
                tree::Member::Fields { ty, declarators } => (ty, declarators),
                tree::Member::Block(ref block) => {
                    members.extend(self.inline_block(block));
                    continue;
                }
            };
            let specifier = self.tree[full.specifier];
            let mut declared = self.qualifiers(full.qualifiers);
            let element = self.element_type(full.specifier);
            self.forbid_stage_items(&declared);
            self.apply_default_precision(element, &mut declared.qualifiers, specifier.span);
            let is_nested = matches!(specifier.kind, TypeKind::Struct { .. });
            rules!(self, BadType, specifier.span;
                is_nested => "a structure cannot be defined inside another, or inside a block";
                element == TypeId::VOID => "a member cannot be `void`";
                declared.qualifiers.has(Flags::NONUNIFORM) => "a member cannot be `nonuniformEXT`";
            );
            for declarator in declarators.ids() {
                let declarator = self.tree[declarator];
                let ty = self.declared_type(element, specifier.dimensions, declarator.dimensions);
                let Ident { name, span } = declarator.name;
                members.push(Member { name, span, ty, qualifiers: declared.qualifiers, hidden: false });
            }
        }
        let mut seen = FxHashMap::with_capacity_and_hasher(members.len(), Default::default());
        for &Member { name, span, .. } in &members {
            if let Some(first) = seen.insert(name, span) {
                self.report_redefinition(Ident { name, span }, first);
            }
        }
        members
    }
}
