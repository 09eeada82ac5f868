//! What is done only because glslang does it. `glissa-cli/tests/identical/quirks.txt` has a shader for each, under
//! the name of its function.

pub mod signature;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use glissa_ir::{
    Expr, ExprId, ExprKind, Flags, Member, Precision, Qualifiers, Storage, Struct, Type, TypeId, Types, Variable,
    VariableId,
};
use glissa_language::{Dim, Extension, Sampler, Scalar, SpirvVersion};
use glissa_source::Name;
use glissa_spirv::{Capability, FPEncoding, Id, Op, Scope, StorageClass};
use rustc_hash::FxHashSet;

use crate::code::places::Place;
use crate::debug::descriptions;
use crate::effects::has_effect;
use crate::input::Input;
use crate::interface::variables;
use crate::module::Module;
use crate::module::shapes::{BFLOAT16, FLOAT8, FLOAT16, INT8};
use crate::types;
use crate::types::Context;
use crate::values::conversions;
use crate::walk::Walk;

/// In the order in which glslang tries them.
const ENCODINGS: [u32; 7] = [
    FPEncoding::BFloat16KHR,
    FPEncoding::Float8E4M3EXT,
    FPEncoding::Float8E5M2EXT,
    FPEncoding::Float4E2M1EXT,
    FPEncoding::Float6E3M2EXT,
    FPEncoding::Float6E2M3EXT,
    FPEncoding::Float8UnsignedE8M0EXT,
];

/// Where variables are used. Some quirks give correct code only for some uses. Each set is computed on demand.
#[derive(Default)]
pub struct Uses {
    /// In functions other than the entry point.
    named_by_callees: OnceCell<FxHashSet<Name>>,
    /// As arguments of the shader's own functions.
    passed: OnceCell<FxHashSet<VariableId>>,
}

/// `uint u; u++;` adds a signed 1.
pub fn type_of_step(scalar: Scalar) -> Scalar {
    if scalar.is_unsigned() { conversions::integer(scalar.bits(), Scalar::I32) } else { scalar }
}

/// A structure that holds more than scalars and vectors has one type in `uniform A { S s; }`, and another in
/// `layout(std140) uniform B { S s; }`.
pub fn is_split_by_stated_packing(types: &Types, definition: &Struct) -> bool {
    definition
        .members
        .iter()
        .any(|member| matches!(types[member.ty], Type::Matrix(..) | Type::Array(..) | Type::Struct(_)))
}

/// When `reference.item = local;` is stored member by member, glslang takes the alignment from the last access chain
/// alone. We do too, but never state more than the address really has.
pub fn alignment_of_piece(of_last_chain: u32, of_address: u32) -> u32 {
    of_last_chain.min(of_address)
}

/// `float(b)` is the only thing that a `bfloat16_t b` can do without the capability `Float16`.
pub fn with_bfloat16_as_half(scalars: u32) -> u32 {
    if scalars & BFLOAT16 != 0 { scalars | FLOAT16 } else { scalars }
}

/// A local `floate4m3_t x = y;` asks for the capability `Int8`.
pub fn with_float8_as_int8(scalars: u32) -> u32 {
    if scalars & FLOAT8 != 0 { scalars | INT8 } else { scalars }
}

/// Makes a type that no value may have: `block.flags.x` makes the `bvec2` that the block holds as a `uvec2`.
pub fn make_unused_type(walk: &mut Walk, ty: TypeId) {
    walk.ty(ty);
}

/// In `v.xy`, the type `vec2` comes before the load of `v`.
pub fn make_swizzle_type_early(module: &mut Module, place: &Place) {
    module.vector_type(module.innermost(place.ty), place.lanes.len() as u32);
}

/// `tensorReadARM(t, at, v)` makes a constant 0 for the operands that it leaves out.
pub fn make_absent_tensor_operands(module: &mut Module) {
    module.uint(0);
}

/// Under `-gV`, `floate5m2_t x;` leaves a constant for its own encoding, and for each that is tried before it.
pub fn make_tried_encodings(module: &mut Module, own: u32) {
    module.uint(own);
    for tried in ENCODINGS.into_iter().take_while(|&tried| tried != own) {
        module.uint(tried);
    }
}

/// `subgroupQuadAll(b)` declares the capability of the other votes, and makes a scope constant that it does not use.
pub fn declare_quad_vote(module: &mut Module) {
    module.capability(Capability::GroupNonUniformVote);
    module.uint(Scope::Subgroup);
}

/// With GL_EXT_descriptor_heap on, glslang declares the heap capability for `b[nonuniformEXT(i)]`, even if `b` is in no
/// heap. We declare it for any uniform or buffer variable.
pub fn ask_for_heaps(module: &mut Module, qualifiers: &Qualifiers) {
    if qualifiers.storage.is_uniform_or_buffer()
        && module.input.unit.extensions.contains(Extension::EXT_descriptor_heap)
    {
        module.require(Capability::DescriptorHeapEXT, "SPV_EXT_descriptor_heap");
    }
}

/// Under `-gV`, `uniform sampler a, b;` describes the one type twice.
pub fn sampler_type_described_anew(module: &mut Module) -> Id {
    let ty = module.intern_type(Op::TypeSampler, &[]);
    descriptions::describe_type(module, ty);
    ty
}

/// A built-in has no precision of its own in desktop GLSL, and takes that of its first use: `gl_FragCoord` is
/// relaxed after `mediump vec4 v = gl_FragCoord;`.
pub fn take_precision_of_first_use(module: &mut Module, id: Id, variable: &Variable, mention: &Expr) {
    if variable.qualifiers.precision == Precision::None {
        module.relax(id, mention.precision);
    }
}

/// `coopMatLoad(m, data, i + 1, 16, 0)` evaluates `i + 1` once more, and drops it. That is followed where it
/// does no harm.
pub fn evaluate_element_again(walk: &mut Walk, element: ExprId) {
    if !has_effect(walk.input.ir, element) {
        walk.evaluate(element);
    }
}

/// In `f(buffers[nonuniformEXT(i)].nested)`, only the outermost pieces of the copy are `NonUniform`. That is
/// enough where the target is no buffer.
pub fn leaves_piece_unmarked(module: &Module, whole: &Place, pointer: Id) -> bool {
    whole.is_piece && module.storage_class_of(pointer) == StorageClass::Function
}

/// The value of one of a list of arguments. `vec3(x, x, y)` reads `x` once.
pub fn next_argument(walk: &mut Walk, arguments: &[ExprId], earlier: &[Id]) -> Id {
    let ir = walk.input.ir;
    let index = earlier.len();
    match (index.checked_sub(1).map(|before| ir[arguments[before]].kind), ir[arguments[index]].kind) {
        (Some(ExprKind::Variable(before)), ExprKind::Variable(now))
            if before == now && walk.code.module.op(earlier[index - 1]) != Op::Variable =>
        {
            earlier[index - 1]
        }
        _ => walk.value(arguments[index]),
    }
}

/// `texture(cubeArrayShadow, p, depth, 0.0)` loses its bias. That is followed where the bias is zero.
pub fn is_dropped_bias(module: &Module, sampler: Sampler, bias: Id) -> bool {
    let is_zero = module.op(bias) == Op::Constant && module.known_value(bias) == 0;
    is_zero && sampler.shadow && sampler.arrayed && sampler.dim == Dim::Cube
}

/// The type of `c ? block.s : t`. It has no offsets, and yet is a structure of its own if the block is a reference
/// block, or gives `S` a packing or a matrix order. From SPIR-V 1.4 on, a local variable cannot have an order.
pub fn selected_type(walk: &mut Walk, expr: &Expr, first: ExprId) -> Id {
    let ir = walk.input.ir;
    let types = &walk.input.ir.types;
    let Some(definition) = types.struct_of(expr.ty) else { return walk.result_type(expr) };
    let mut context = Context::default();
    let mut part = first;
    // Go from the first side towards its variable, and collect the layouts of the blocks on the way.
    while context.referent.is_none() {
        part = match ir[part].kind {
            ExprKind::Member(base, index) if let Type::Struct(id) | Type::Reference(id) = types[ir[base].ty] => {
                context.order = context.order.or(types[id].members[index as usize].qualifiers.order);
                context.explicit_packing = types[id].block.and_then(|block| Context::of_block(&block).explicit_packing);
                context.referent = (types[ir[base].ty] == Type::Reference(id)).then_some(id);
                base
            }
            ExprKind::Index(base, _)
            | ExprKind::Select(_, base, _)
            | ExprKind::Comma(_, base)
            | ExprKind::Assign(_, base, _) => base,
            _ => break,
        };
    }
    let takes_order = |member: &Member| matches!(types[types.innermost(member.ty)], Type::Matrix(..) | Type::Struct(_));
    context.shows_order = context.order.is_some()
        && walk.input.version < SpirvVersion::V1_4
        && definition.members.iter().any(takes_order);
    types::type_in(walk, expr.ty, context)
}

/// The texture of `sampler2DShadow(t, s)`, where `s` is a `samplerShadow`. If that is the first mention of `t`, it
/// is declared as a depth image. glslang does so even if a function takes `t`, whose parameter then does not fit.
pub fn declare_depth_texture(walk: &mut Walk, texture: ExprId) {
    let expr = &walk.input.ir[texture];
    if let ExprKind::Variable(id) = expr.kind
        && !is_passed_to_function(walk.input, &walk.uses, id)
    {
        walk.code.module.at(expr.at);
        variables::variable_in(walk, id, Context { is_depth: true, ..Context::default() });
    }
}

fn is_passed_to_function(input: &Input, uses: &Uses, id: VariableId) -> bool {
    let ir = input.ir;
    let passed = uses.passed.get_or_init(|| {
        let lists = ir
            .exprs
            .as_slice()
            .iter()
            .filter_map(|expr| if let ExprKind::Call(_, list) = expr.kind { Some(list) } else { None });
        lists.flat_map(|list| &ir.arguments[list]).filter_map(|&argument| ir.base_variable(argument)).collect()
    });
    passed.contains(&id)
}

/// glslang mistakes a global such as `precise float x;` or `restrict Ref r;` for a local of the first function that
/// uses it. We do the same only where it is correct: if no function but the entry point uses it.
pub fn stays_in_entry_point(input: &Input, uses: &Uses, variable: &Variable) -> bool {
    let qualifiers = &variable.qualifiers;
    let is_mistaken = qualifiers
        .has(Flags::PRECISE | Flags::MEMORY | Flags::NONUNIFORM | Flags::INTERPOLATION | Flags::AUXILIARY)
        || qualifiers.decorations.is_some();
    if qualifiers.storage != Storage::Global || !is_mistaken || input.options.library {
        return false;
    }
    let ir = input.ir;
    let unit = input.unit;
    let shared = uses.named_by_callees.get_or_init(|| {
        // The bodies are ranges of token positions, so one pass over all expressions finds those inside them.
        let callees = unit.functions.iter().filter(|&&id| Some(id) != unit.entry_point);
        let bodies: BTreeMap<u32, u32> = callees.map(|&id| (ir[id].span.position(), ir[id].end.position())).collect();
        let is_inside = |position| bodies.range(..=position).next_back().is_some_and(|(_, &end)| position <= end);
        let named = ir.exprs.as_slice().iter().filter(|expr| is_inside(expr.at.position()));
        named.filter_map(|expr| if let ExprKind::Variable(id) = expr.kind { Some(ir[id].name) } else { None }).collect()
    });
    !shared.contains(&variable.name)
}
