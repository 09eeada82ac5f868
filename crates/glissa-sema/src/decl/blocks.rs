//! Interface blocks and buffer references.

use glissa_ir::{Flags, Member, Modes, Packing, Precision, Qualifiers, Slot, Storage, Struct, Type, TypeId, Unit};
use glissa_language::{Extension, Scalar, Stage};
use glissa_source::{Name, Span};
use glissa_syntax::tree::{Block, Ident, QualifierKind, Tree};

use crate::builtins::redeclared_blocks;
use crate::checker::Checker;
use crate::context::Context;
use crate::decl::arrays::Place;
use crate::decl::{arrays, layout_ids, qualifiers, structs, variables};
use crate::interface::{block_layout, claims, layout_rules};
use crate::scopes::{Scopes, Symbol};
use crate::{builtins, features, quirks, scopes};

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

pub(super) fn declare(checker: &mut Checker, block: &Block) {
    let span = block.name.span;
    rules!(checker.cx, BadBlock, span; !checker.scopes.is_global() => "a block belongs at file scope";);
    checker.interface.note_block();
    let (mut qualifiers, mut members) = block_body(checker, block);
    // A name that starts with `gl_` redeclares a built-in block.
    if checker.cx.is_prefixed(block.name.name) {
        let dimensions = arrays::with_dimensions(checker, TypeId::VOID, block.dimensions);
        return redeclared_blocks::redeclare_builtin_block(checker, block, qualifiers, members, dimensions);
    }
    for member in &members {
        scopes::check_reserved(&checker.cx, Ident { name: member.name, span: member.span });
    }
    scopes::check_reserved(&checker.cx, block.name);
    if let Some(instance) = block.instance {
        scopes::check_reserved(&checker.cx, Ident { span, ..instance });
    }
    block_layout::lay_out(&checker.cx, &mut checker.interface, &mut checker.unit, &mut qualifiers, &mut members, span);
    let definition = block_definition(&checker.tree, block, members, qualifiers);
    // These two layouts declare a type, and need no instance.
    if qualifiers.has(Flags::BUFFER_REFERENCE | Flags::BUFFER_TYPE) {
        layout_rules::check_layout_storage(&checker.cx, &qualifiers, span);
        rules!(checker.cx, BadLayout, span;
            block.instance.is_none() && (qualifiers.format.is_some() || qualifiers.layout.has(Slot::InputAttachmentIndex))
                => "this layout qualifier is for an image, not for a block";
        );
        let ty = checked_block_type(checker, definition);
        if let Some(instance) = block.instance {
            // The instance is an ordinary buffer, not a reference to one.
            let ty = if let Type::Reference(id) = checker.cx.shape(ty) {
                checker.cx.ir.types.intern(Type::Struct(id))
            } else {
                ty
            };
            block_instance(checker, block, instance, ty, qualifiers);
        }
        return;
    }
    let (id, ty) = checker.cx.ir.types.new_struct(definition);
    structs::check_size(&checker.cx, &mut checker.structs, id);
    // Each kind of interface has names of its own: `in Data { … };` can go with `out Data { … };`.
    let taken_by = match checker.scopes.get_here(block.name.name).map(|first| first.symbol) {
        Some(Symbol::Block(other)) => checker.cx.ir.types[other].block.map(|other| other.storage),
        Some(Symbol::Variable(other)) => quirks::storage_that_owns_instance_name(&checker.cx, other),
        _ => None,
    };
    if taken_by.is_none_or(|storage| storage == qualifiers.storage) {
        scopes::declare(&checker.cx, &mut checker.scopes, block.name, Symbol::Block(id));
    }
    block_instance(checker, block, block.instance.unwrap_or(Ident { name: Name::EMPTY, span }), ty, qualifiers);
}

fn block_definition(tree: &Tree, block: &Block, members: Vec<Member>, qualifiers: Qualifiers) -> Struct {
    // Debug information places a block at its first qualifier, or at the first item of its `layout`.
    let start = tree[block.qualifiers].first().map_or(block.name.span, |first| match first.kind {
        QualifierKind::Layout(items) if let Some(item) = tree[items].first() => item.name.span,
        _ => first.span,
    });
    Struct { name: block.name.name, span: block.name.span, start, members, block: Some(qualifiers) }
}

fn block_instance(checker: &mut Checker, block: &Block, instance: Ident, ty: TypeId, qualifiers: Qualifiers) {
    let reported = checker.cx.report_count();
    let whole = arrays::with_dimensions(checker, ty, block.dimensions);
    quirks::report_gates_at_block_name(&checker.cx, block.name.span, reported);
    let written = instance;
    let instance = Ident { span: block.name.span, ..instance };
    arrays::check_open_dimensions(&checker.cx, whole, &qualifiers, Place::Variable, instance.span);
    let is_located = |member: &Member| member.qualifiers.layout.has(Slot::Location);
    let located = checker.cx.ir.types.struct_of(ty).is_some_and(|of| of.members.iter().any(is_located));
    let dimensions = block.dimensions.len().saturating_sub(qualifiers.is_arrayed_io(checker.cx.env.stage).into());
    rules!(checker.cx, BadLayout, instance.span;
        located && dimensions > 0 => "the members of an array of blocks cannot have a `location`";
    );

    let is_nested = block.dimensions.len() > 1 && checker.cx.env.is_es();
    rules!(checker.cx, BadBlock, instance.span; is_nested => "ESSL has no arrays of arrays of blocks";);
    let id = checker.cx.new_variable(instance.name, instance.span, whole, qualifiers);
    if instance.name != Name::EMPTY {
        let reported = checker.cx.report_count();
        scopes::declare(&checker.cx, &mut checker.scopes, written, Symbol::Variable(id));
        // glslang reports a clash on the line of the block's name.
        checker.cx.report_on_line_of(block.name.span, reported, |_| true);
    }
    // The members of a block without an instance name are names of the file's scope.
    let member_count = match checker.cx.ir.types.struct_of(ty) {
        Some(definition) if instance.name == Name::EMPTY => definition.members.len() as u32,
        _ => 0,
    };
    for index in 0..member_count {
        let Some(&Member { name, span, .. }) = checker.cx.member(ty, index) else { break };
        match checker
            .scopes
            .get_here(name)
            .filter(|first| !matches!(first.symbol, Symbol::Member(block, _) if block == id))
        {
            Some(first) => checker.cx.report(
                problem!(
                    Redefinition,
                    instance.span,
                    "a member of this block is named `{}`, which is taken",
                    checker.cx.text(name)
                )
                .label(span, "this member")
                .label(first.span, "first declared here"),
            ),
            None => checker.scopes.bind(name, Symbol::Member(id, index), span),
        }
    }
    checker.unit.globals.push(id);
    claims::capture_further_blocks(&checker.cx, &mut checker.interface, &checker.unit, id);
    variables::check_interface(&mut checker.cx, &mut checker.interface, &mut checker.unit, id);
}

fn checked_block_type(checker: &mut Checker, definition: Struct) -> TypeId {
    let ty = block_type(&mut checker.cx, &mut checker.scopes, &mut checker.unit, definition);
    let (Type::Reference(id) | Type::Struct(id)) = checker.cx.shape(ty) else { return ty };
    structs::check_size(&checker.cx, &mut checker.structs, id);
    ty
}

/// The type that a `buffer_reference` or `buffer_type` block declares.
fn block_type(cx: &mut Context, scopes: &mut Scopes, unit: &mut Unit, definition: Struct) -> TypeId {
    let name = Ident { name: definition.name, span: definition.span };
    let is_reference = definition.block.is_some_and(|block| block.has(Flags::BUFFER_REFERENCE));
    // After a forward declaration, the definition fills in the type that is already in use.
    if let Some(Symbol::Type(ty)) = scopes.get_here(name.name).map(|first| first.symbol)
        && let Type::Reference(id) = cx.shape(ty)
        && cx.ir.types[id].members.is_empty()
    {
        cx.ir.types[id] = definition;
        return ty;
    }
    let (id, mut ty) = cx.ir.types.new_struct(definition);
    if is_reference {
        unit.layout.modes |= Modes::USE_PHYSICAL_STORAGE_BUFFER | Modes::USE_STORAGE_BUFFER;
        ty = cx.ir.types.intern(Type::Reference(id));
    }
    if name.name != Name::EMPTY {
        scopes::declare(cx, scopes, name, Symbol::Type(ty));
    }
    ty
}

/// `layout(buffer_reference) buffer Name;`
pub(crate) fn forward_reference(
    cx: &mut Context,
    scopes: &mut Scopes,
    unit: &mut Unit,
    qualifiers: &Qualifiers,
    name: Ident,
) {
    rules!(cx, BadLayout, name.span; qualifiers.storage != Storage::Buffer => "a reference is to a `buffer` block";);
    if qualifiers.packing.is_some() || qualifiers.layout.has(Slot::BufferReferenceAlign) {
        let problem = problem!(BadLayout, name.span, "packing and alignment have no effect on a forward declaration");
        cx.warn(problem.help("state them where the block has its members"));
    }
    block_type(
        cx,
        scopes,
        unit,
        Struct { name: name.name, span: name.span, start: Span::NONE, members: Vec::new(), block: Some(*qualifiers) },
    );
}

/// A block that is declared as a member of a heap block.
pub(super) fn inline_block(checker: &mut Checker, block: &Block) -> Option<Member> {
    let Ident { name, span } = block.instance.unwrap_or(block.name);
    let (mut qualifiers, mut members) = block_body(checker, block);
    if !qualifiers.has(Flags::BUFFER_REFERENCE | Flags::BUFFER_TYPE)
        || !checker.cx.is_on(Extension::EXT_structured_descriptor_heap, span)
    {
        error!(checker.cx, BadBlock, span, "a block cannot be defined inside a structure or another block");
        return None;
    }
    block_layout::lay_out(&checker.cx, &mut checker.interface, &mut checker.unit, &mut qualifiers, &mut members, span);
    let definition = block_definition(&checker.tree, block, members, qualifiers);
    let ty = checked_block_type(checker, definition);
    Some(Member {
        name,
        span,
        ty: arrays::with_dimensions(checker, ty, block.dimensions),
        qualifiers: Qualifiers::default(),
        hidden: false,
    })
}

fn block_body(checker: &mut Checker, block: &Block) -> (Qualifiers, Vec<Member>) {
    let span = block.name.span;
    let declared = qualifiers::read(checker, block.qualifiers);
    layout_ids::forbid_stage_items(&checker.cx, &declared);
    let mut qualifiers = declared.qualifiers;
    let banned = Flags::INTERPOLATION | Flags::CENTROID | Flags::SAMPLE | Flags::INVARIANT;
    rules!(checker.cx, BadQualifier, span;
        qualifiers.has(banned) => "interpolation qualifiers and `invariant` go on the members, not on the block";
    );
    qualifiers::read_as_stage_storage(&checker.cx, &mut qualifiers, span);
    qualifiers.flags -= Flags::INVARIANT;
    qualifiers.precision = Precision::None;
    check_block_storage(&checker.cx, &qualifiers, block.name);
    let mut members = structs::member_list(checker, block.members);
    let count = members.len();
    for (index, member) in members.iter_mut().enumerate() {
        adopt_member(&checker.cx, member, &qualifiers);
        let place = if index + 1 == count { Place::LastMember } else { Place::Member };
        arrays::check_open_dimensions(&checker.cx, member.ty, &member.qualifiers, place, member.span);
    }
    let holds =
        |test: &dyn Fn(Type) -> bool| members.iter().any(|member| checker.cx.ir.types.contains(member.ty, test));
    let has_bool = holds(&|part| matches!(part, Type::Scalar(Scalar::Bool) | Type::Vector(Scalar::Bool, _)));
    let has_reference = holds(&|part| matches!(part, Type::Reference(_)));
    let is_own = !checker.cx.is_prefixed(block.name.name) && !qualifiers.has(Flags::PER_TASK);
    rules!(checker.cx, BadInterface, span;
        has_bool && is_own && qualifiers.storage.is_interface() => "an input or output cannot hold a `bool`";
        has_reference && qualifiers.storage.is_interface() => "an input or output cannot hold a buffer reference";
    );
    (qualifiers, members)
}

fn check_block_storage(cx: &Context, qualifiers: &Qualifiers, name: Ident) {
    use Stage::*;
    let span = name.span;
    let stage = cx.env.stage;
    let is_task_data = qualifiers.has(Flags::PER_TASK);
    match qualifiers.storage {
        Storage::Uniform => {
            cx.require(&features::UNIFORM_BLOCK, span);
            check_packing(cx, qualifiers, span);
        }
        Storage::Buffer => cx.require(&features::BUFFER_BLOCK, span),
        Storage::In | Storage::Out => {
            cx.require(&features::IO_BLOCK, span);
            let fits = match qualifiers.storage {
                Storage::In => {
                    matches!(stage, TessControl | TessEvaluation | Geometry | Fragment) || stage == Mesh && is_task_data
                }
                _ => {
                    matches!(stage, Vertex | TessControl | TessEvaluation | Geometry)
                        || stage == Mesh && !is_task_data
                        || stage == Task && is_task_data
                }
            };
            rules!(cx, BadBlock, span;
                !fits => "the {} stage cannot have this `{}` block", stage.name(), qualifiers.storage.keyword();
            );
            if matches!(stage, Vertex | Fragment) {
                cx.require(&features::ES_IO_BLOCK, span);
            }
        }
        Storage::Shared => {
            let is_old = cx.env.is_spirv() && !cx.env.spirv_at_least(glissa_language::SpirvVersion::V1_4);
            rules!(cx, WrongTarget, span; is_old => "a `shared` block needs SPIR-V 1.4";);
            cx.require(&features::SHARED_BLOCK, span);
        }
        Storage::Temporary
        | Storage::Global
        | Storage::Const
        | Storage::ReadOnly
        | Storage::TaskPayloadShared
        | Storage::TileImage => {
            error!(cx, BadBlock, span, "a block must be `uniform`, `buffer`, `in` or `out`");
        }
        _ => {}
    }
}

pub(crate) fn check_packing(cx: &Context, qualifiers: &Qualifiers, span: Span) {
    let is_uniform = qualifiers.storage == Storage::Uniform && !qualifiers.has(Flags::PUSH_CONSTANT);
    if is_uniform && qualifiers.packing == Some(Packing::Std430) {
        cx.require_extension(&[Extension::EXT_scalar_block_layout], "`std430` on a uniform block", span);
    }
}

/// Gives a member the storage and the inherited qualifiers of its block, and checks its own.
fn adopt_member(cx: &Context, member: &mut Member, block: &Qualifiers) {
    let own = &mut member.qualifiers;
    let span = member.span;
    let types = &cx.ir.types;
    let has_opaque = types.contains_opaque(member.ty);
    let has_handle = has_opaque && !block.storage.is_heap() && !cx.is_on(Extension::ARB_bindless_texture, span);
    let is_cooperative = types.contains(member.ty, Type::is_cooperative);
    let has_storage_float = block.storage.is_interface() && types.contains_scalar(member.ty, Scalar::is_storage_float)
        || types.contains_scalar(member.ty, |scalar| scalar.bits() < 8);
    qualifiers::read_as_stage_storage(cx, own, span);
    let is_foreign = !matches!(own.storage, Storage::Temporary)
        && own.storage != block.storage
        && (!block.storage.is_heap() || own.storage.is_interface());
    own.storage = block.storage;
    own.flags |= block.flags & INHERITED;
    if builtins::invariant_by_pragma(cx, own.storage, span) {
        own.flags |= Flags::INVARIANT;
    }
    qualifiers::check_invariant(cx, own, span);
    rules!(cx, BadBlock, span;
        own.has(Flags::PATCH) => "`patch` goes on the block, not on a member";
        own.has(Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE)
            || own.layout.has(Slot::Binding) && !has_opaque
            => "this layout qualifier goes on the block, not on a member";
        is_foreign => "a member cannot have other storage than its `{}` block", block.storage.keyword();
        block.storage.is_uniform_or_buffer() && own.has(Flags::INTERPOLATION | Flags::AUXILIARY)
            => "only inputs and outputs are interpolated";
        has_handle || is_cooperative || has_storage_float
            => "a member of this block cannot be `{}`", cx.spell(member.ty);
    );
    if own.layout.has(Slot::Offset) {
        own.flags |= Flags::EXPLICIT_OFFSET;
        if !cx.env.is_spirv() {
            cx.require(&features::MEMBER_OFFSET, span);
        }
    }
}
