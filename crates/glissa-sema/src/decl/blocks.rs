//! Interface blocks and buffer references.

use glissa_ir::{Flags, Member, Modes, Packing, Qualifiers, Slot, Storage, Struct, Type, TypeId};
use glissa_language::{Extension, Scalar, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::{Block, Ident, QualifierKind};

use super::arrays::Place;
use crate::checker::Checker;
use crate::features;
use crate::scopes::Symbol;

/// What a member takes from its block, besides storage and layout.
const INHERITED: Flags = Flags::READONLY
    .union(Flags::WRITEONLY)
    .union(Flags::COHERENT)
    .union(Flags::VOLATILE)
    .union(Flags::NONTEMPORAL)
    .union(Flags::RESTRICT)
    .union(Flags::PER_PRIMITIVE)
    .union(Flags::PER_VIEW)
    .union(Flags::PER_TASK);

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let span = block.name.span;
        rules!(self, BadBlock, span; !self.scopes.is_global() => "a block belongs at file scope";);
        self.interface.note_block();
        let (mut qualifiers, mut members) = self.block_body(block);
        if self.is_prefixed(block.name.name) {
            let dimensions = self.with_dimensions(TypeId::VOID, block.dimensions);
            return self.redeclare_builtin_block(block, qualifiers, members, dimensions);
        }
        let names = members.iter().map(|member| Ident { name: member.name, span: member.span });
        names
            .chain([block.name])
            .chain(block.instance.map(|instance| Ident { span, ..instance }))
            .for_each(|name| self.check_reserved(name));
        self.lay_out_block(&mut qualifiers, &mut members, span);
        let definition = self.block_definition(block, members, qualifiers);
        if qualifiers.has(Flags::BUFFER_REFERENCE | Flags::BUFFER_TYPE) {
            self.check_layout_storage(&qualifiers, span);
            let ty = self.block_type(definition);
            if let Some(instance) = block.instance {
                // The instance is an ordinary buffer, not a reference to one.
                let ty =
                    if let Type::Reference(id) = self.shape(ty) { self.ir.types.intern(Type::Struct(id)) } else { ty };
                self.block_instance(block, instance, ty, qualifiers);
            }
            return;
        }
        let (id, ty) = self.ir.types.new_struct(definition);
        self.check_weight(id);
        // Each kind of interface has names of its own: `in Data { … };` can go with `out Data { … };`.
        let taken_by = match self.scopes.get_here(block.name.name).map(|first| first.symbol) {
            Some(Symbol::Block(other)) => self.ir.types[other].block.map(|other| other.storage),
            _ => None,
        };
        if taken_by.is_none_or(|storage| storage == qualifiers.storage) {
            self.declare(block.name, Symbol::Block(id));
        }
        self.block_instance(block, block.instance.unwrap_or(Ident { name: Name::EMPTY, span }), ty, qualifiers);
    }

    fn block_definition(&self, block: &Block, members: Vec<Member>, qualifiers: Qualifiers) -> Struct {
        let start = self.tree[block.qualifiers].first().map_or(block.name.span, |first| match first.kind {
            QualifierKind::Layout(items) if let Some(item) = self.tree[items].first() => item.name.span,
            _ => first.span,
        });
        Struct { name: block.name.name, span: block.name.span, start, members, block: Some(qualifiers) }
    }

    fn block_instance(&mut self, block: &Block, instance: Ident, ty: TypeId, qualifiers: Qualifiers) {
        let reported = self.report_count();
        let whole = self.with_dimensions(ty, block.dimensions);
        self.report_gates_at_block_name(block.name.span, reported);
        let instance = Ident { span: block.name.span, ..instance };
        self.check_open_dimensions(whole, &qualifiers, Place::Variable, instance.span);
        let located = self
            .ir
            .types
            .struct_of(ty)
            .is_some_and(|of| of.members.iter().any(|member| member.qualifiers.layout.has(Slot::Location)));
        let dimensions = block.dimensions.len().saturating_sub(qualifiers.is_arrayed_io(self.env.stage).into());
        rules!(self, BadLayout, instance.span;
            located && dimensions > 0 => "the members of an array of blocks cannot have a `location`";
        );

        let is_nested = block.dimensions.len() > 1 && self.env.is_es();
        rules!(self, BadBlock, instance.span; is_nested => "ESSL has no arrays of arrays of blocks";);
        let id = self.new_variable(instance.name, instance.span, whole, qualifiers);
        if instance.name != Name::EMPTY {
            self.declare(instance, Symbol::Variable(id));
        }
        for index in (0..).take_while(|_| instance.name == Name::EMPTY) {
            let Some(&Member { name, span, .. }) = self.member(ty, index) else { break };
            match self
                .scopes
                .get_here(name)
                .filter(|first| !matches!(first.symbol, Symbol::Member(block, _) if block == id))
            {
                Some(first) => self.report(
                    problem!(
                        Redefinition,
                        instance.span,
                        "a member of this block is named `{}`, which is taken",
                        self.text(name)
                    )
                    .label(span, "this member")
                    .label(first.span, "first declared here"),
                ),
                None => self.scopes.bind(name, Symbol::Member(id, index), span),
            }
        }
        self.unit.globals.push(id);
        self.check_interface(id);
    }

    /// The type that a `buffer_reference` or `buffer_type` block declares.
    fn block_type(&mut self, definition: Struct) -> TypeId {
        let name = Ident { name: definition.name, span: definition.span };
        let is_reference = definition.block.is_some_and(|block| block.has(Flags::BUFFER_REFERENCE));
        if let Some(Symbol::Type(ty)) = self.scopes.get_here(name.name).map(|first| first.symbol)
            && let Type::Reference(id) = self.shape(ty)
            && self.ir.types[id].members.is_empty()
        {
            self.ir.types.structs[id] = definition;
            return ty;
        }
        let (id, mut ty) = self.ir.types.new_struct(definition);
        if is_reference {
            self.unit.layout.modes |= Modes::USE_PHYSICAL_STORAGE_BUFFER | Modes::USE_STORAGE_BUFFER;
            ty = self.ir.types.intern(Type::Reference(id));
        }
        if name.name != Name::EMPTY {
            self.declare(name, Symbol::Type(ty));
        }
        ty
    }

    /// `layout(buffer_reference) buffer Name;`
    pub(crate) fn forward_reference(&mut self, qualifiers: &Qualifiers, name: Ident) {
        if qualifiers.packing.is_some() || qualifiers.layout.has(Slot::BufferReferenceAlign) {
            let problem =
                problem!(BadLayout, name.span, "packing and alignment have no effect on a forward declaration");
            self.warn(problem.help("state them where the block has its members"));
        }
        self.block_type(Struct {
            name: name.name,
            span: name.span,
            start: Span::NONE,
            members: Vec::new(),
            block: Some(*qualifiers),
        });
    }

    /// A block that is declared as a member of a heap block.
    pub(super) fn inline_block(&mut self, block: &Block) -> Option<Member> {
        let Ident { name, span } = block.instance.unwrap_or(block.name);
        let (mut qualifiers, mut members) = self.block_body(block);
        if !qualifiers.has(Flags::BUFFER_REFERENCE | Flags::BUFFER_TYPE)
            || !self.is_on(Extension::EXT_structured_descriptor_heap, span)
        {
            error!(self, BadBlock, span, "a block cannot be defined inside a structure or another block");
            return None;
        }
        self.lay_out_block(&mut qualifiers, &mut members, span);
        let ty = self.block_type(self.block_definition(block, members, qualifiers));
        Some(Member {
            name,
            span,
            ty: self.with_dimensions(ty, block.dimensions),
            qualifiers: Qualifiers::default(),
            hidden: false,
        })
    }

    fn block_body(&mut self, block: &Block) -> (Qualifiers, Vec<Member>) {
        let span = block.name.span;
        let declared = self.qualifiers(block.qualifiers);
        self.forbid_stage_items(&declared);
        let mut qualifiers = declared.qualifiers;
        let banned = Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT;
        rules!(self, BadQualifier, span;
            qualifiers.has(banned) => "interpolation qualifiers and `invariant` go on the members, not on the block";
        );
        self.read_as_stage_storage(&mut qualifiers, span);
        qualifiers.flags -= Flags::INVARIANT;
        self.check_block_storage(&qualifiers, block.name);
        let mut members = self.members(block.members);
        let count = members.len();
        for (index, member) in members.iter_mut().enumerate() {
            self.adopt_member(member, &qualifiers);
            let place = if index + 1 == count { Place::LastMember } else { Place::Member };
            self.check_open_dimensions(member.ty, &member.qualifiers, place, member.span);
        }
        let holds = |test: &dyn Fn(Type) -> bool| members.iter().any(|member| self.ir.types.contains(member.ty, test));
        let has_bool = holds(&|part| matches!(part, Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _)));
        let has_reference = holds(&|part| matches!(part, Type::Reference(_)));
        let is_own = !self.is_prefixed(block.name.name) && !qualifiers.has(Flags::PER_TASK);
        rules!(self, BadInterface, span;
            has_bool && is_own && qualifiers.storage.is_interface() => "an input or output cannot hold a `bool`";
            has_reference && qualifiers.storage.is_interface() => "an input or output cannot hold a buffer reference";
        );
        (qualifiers, members)
    }

    fn check_block_storage(&mut self, qualifiers: &Qualifiers, name: Ident) {
        use Stage::*;
        let (span, stage, is_task_data) = (name.span, self.env.stage, qualifiers.has(Flags::PER_TASK));
        match qualifiers.storage {
            Storage::Uniform => {
                self.require(&features::UNIFORM_BLOCK, span);
                self.check_packing(qualifiers, span);
            }
            Storage::Buffer => self.require(&features::BUFFER_BLOCK, span),
            Storage::In | Storage::Out => {
                self.require(&features::IO_BLOCK, span);
                let fits = match qualifiers.storage {
                    Storage::In => {
                        matches!(stage, TessControl | TessEvaluation | Geometry | Fragment)
                            || stage == Mesh && is_task_data
                    }
                    _ => {
                        matches!(stage, Vertex | TessControl | TessEvaluation | Geometry)
                            || stage == Mesh && !is_task_data
                            || stage == Task && is_task_data
                    }
                };
                rules!(self, BadBlock, span;
                    !fits => "the {} stage cannot have this `{}` block", stage.name(), qualifiers.storage.keyword();
                );
                if matches!(stage, Vertex | Fragment) {
                    self.require(&features::ES_IO_BLOCK, span);
                }
            }
            Storage::Shared => {
                let is_old = self.env.is_spirv() && !self.env.spirv_at_least(glissa_language::SpirvVersion::V1_4);
                rules!(self, WrongTarget, span; is_old => "a `shared` block needs SPIR-V 1.4";);
                self.require(&features::SHARED_BLOCK, span);
            }
            Storage::Temporary
            | Storage::Global
            | Storage::Const
            | Storage::ReadOnly
            | Storage::TaskPayloadShared
            | Storage::TileImage => {
                error!(self, BadBlock, span, "a block must be `uniform`, `buffer`, `in` or `out`");
            }
            _ => {}
        }
    }

    pub(super) fn check_packing(&mut self, qualifiers: &Qualifiers, span: Span) {
        let is_uniform = qualifiers.storage == Storage::Uniform && !qualifiers.has(Flags::PUSH_CONSTANT);
        if is_uniform && qualifiers.packing == Some(Packing::Std430) {
            self.require_extension(&[Extension::EXT_scalar_block_layout], "`std430` on a uniform block", span);
        }
    }

    fn adopt_member(&mut self, member: &mut Member, block: &Qualifiers) {
        let (own, span, types) = (&mut member.qualifiers, member.span, &self.ir.types);
        let has_opaque = types.contains_opaque(member.ty);
        let has_handle = has_opaque && !block.storage.is_heap() && !self.is_on(Extension::ARB_bindless_texture, span);
        let is_cooperative =
            types.contains(member.ty, |part| matches!(part, Type::CoopMatrix(_) | Type::CoopVector(..)));
        let has_storage_float = block.storage.is_interface()
            && types.contains_scalar(member.ty, Scalar::is_storage_float)
            || types.contains_scalar(member.ty, |scalar| scalar.bits() < 8);
        self.read_as_stage_storage(own, span);
        let is_foreign =
            !matches!(own.storage, Storage::Temporary) && own.storage != block.storage && !block.storage.is_heap();
        own.storage = block.storage;
        own.flags |= block.flags & INHERITED;
        if self.invariant_by_pragma(own.storage, span) {
            own.flags |= Flags::INVARIANT;
        }
        self.check_invariant(own, span);
        rules!(self, BadBlock, span;
            own.has(Flags::PATCH) => "`patch` goes on the block, not on a member";
            own.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE)
                || own.layout.has(Slot::Binding) && !has_opaque
                => "this layout qualifier goes on the block, not on a member";
            is_foreign => "a member cannot have other storage than its `{}` block", block.storage.keyword();
            block.storage.is_uniform_or_buffer() && own.has(Flags::INTERPOLATION | Flags::AUXILIARY)
                => "only inputs and outputs are interpolated";
            has_handle || is_cooperative || has_storage_float
                => "a member of this block cannot be `{}`", self.spell(member.ty);
        );
        if own.layout.has(Slot::Offset) {
            own.flags |= Flags::EXPLICIT_OFFSET;
            if !self.env.is_spirv() {
                self.require(&features::MEMBER_OFFSET, span);
            }
        }
    }
}
