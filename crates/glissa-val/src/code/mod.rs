//! The instructions of functions, one at a time. Most have a row in a table of signatures; the others have a rule each.

#[macro_use]
pub mod patterns;

mod atomics;
mod branches;
mod composites;
mod conversions;
mod cooperative_matrices;
mod cooperative_vectors;
mod debug_info;
pub mod debug_positions;
mod extended;
mod functions;
mod groups;
mod image_operands;
mod images;
mod memory;
mod pointers;
mod products;
mod ray_signatures;
mod scopes;
mod signatures;
mod stage_limits;
mod tensors;
mod texels;

use glissa_spirv::Op;

pub use self::composites::{one_value_for_all_parts, one_value_for_each_part};
pub use self::images::{Image, Usage};
use crate::check::{Check, Outcome};
use crate::declarations::variables::{self, Scope};
use crate::form::Role;
use crate::module::{Contents, Module, Type};
use crate::options::Limit;

/// How far a block has come. Variables and phis have their place at its start, and a merge instruction at its end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Variables,
    Phis,
    Body,
}

pub fn check_function(module: &Module, index: usize) {
    let function = &module.view.functions()[index];
    let stages = module.entry_points.stages[index];
    let head = module.at_offset(function.words.start);
    let _ = functions::definition(&head, index);
    let returned = head.result_type();
    let mut variables = 0;
    for (number, block) in module.view.blocks(function).iter().enumerate() {
        let mut part = if number == 0 { Part::Variables } else { Part::Phis };
        let terminator = module.view.at(block.terminator);
        for inst in module.view.contents(block) {
            let c = module.at(inst).reached_from(stages);
            let _ = match inst.op {
                Op::Variable | Op::UntypedVariableKHR => local_variable(&c, part, &mut variables),
                Op::Phi => phi(&c, part),
                Op::SelectionMerge | Op::LoopMerge => branches::merge(&c, &terminator),
                Op::Line | Op::NoLine => instruction(&c),
                _ => {
                    if part != Part::Body && !extended::may_lead_block(&c) {
                        part = Part::Body;
                    }
                    body_instruction(&c)
                }
            };
        }
        let c = module.at(terminator).reached_from(stages);
        let _ = branches::terminator(&c, returned).and_then(|()| stage_limits::check(&c));
    }
}

#[inline]
fn body_instruction(c: &Check) -> Outcome {
    instruction(c)?;
    stage_limits::check(c)?;
    narrow_operands(c)
}

fn phi(c: &Check, part: Part) -> Outcome {
    require!(c, part == Part::Phis, "phis come first in their block, which is not the function's first");
    branches::phi(c)
}

fn local_variable(c: &Check, part: Part, count: &mut usize) -> Outcome {
    require!(c, part == Part::Variables, "a function's variables come first in its first block");
    *count += 1;
    let most = c.options.limit(Limit::LocalVariables);
    // Only the first past the limit is reported.
    require!(c, *count != most + 1, "the function has more than {most} variables");
    variables::variable(c, Scope::Function)
}

/// The rules for the types of an instruction, wherever it stands.
pub fn instruction(c: &Check) -> Outcome {
    let op = c.inst.op;
    if c.result_type().is_pointer() {
        pointers::result(c)?;
    }
    if let Some(signature) = signatures::of(op) {
        if signatures::is_enforced(op) { patterns::check(c, signature)? } else { patterns::advise(c, signature)? }
    }
    match op {
        Op::Load => memory::load(c),
        Op::Store => memory::store(c),
        Op::CopyMemory | Op::CopyMemorySized => memory::copy(c),
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            pointers::chain(c)
        }
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => pointers::chain(c),
        Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => pointers::chain(c),
        Op::RawAccessChainNV => pointers::raw_chain(c),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => pointers::array_length(c),
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => pointers::comparison(c),
        Op::BufferPointerEXT => pointers::into_heap_buffer(c),
        Op::FunctionCall => functions::call(c),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => extended::instruction(c),

        Op::VectorShuffle => composites::shuffle(c),
        Op::CompositeConstruct => composites::construct(c),
        Op::CompositeConstructReplicateEXT => one_value_for_all_parts(c),
        Op::CompositeExtract => composites::extract(c),
        Op::CompositeInsert => composites::insert(c),
        Op::CopyLogical => composites::logical_copy(c),
        Op::Select => composites::select(c),
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => products::wide_result(c),
        Op::Transpose | Op::MatrixTimesVector | Op::VectorTimesMatrix => products::with_matrices(c),
        Op::MatrixTimesMatrix | Op::OuterProduct => products::with_matrices(c),
        Op::Dot => products::dot(c),
        _ if (Op::SDot..=Op::SUDotAccSat).contains(&op) => products::integer_dot(c),
        Op::UConvert | Op::SConvert | Op::FConvert => conversions::width(c),
        Op::Bitcast => conversions::bitcast(c),
        Op::ConvertPtrToU | Op::ConvertUToPtr => conversions::address(c),
        Op::BitCastArrayQCOM | Op::ExtractSubArrayQCOM => conversions::array(c),
        _ if (Op::BitFieldInsert..=Op::BitCount).contains(&op) => conversions::bit_field(c),

        Op::SampledImage => images::combine(c),
        Op::Image => images::split(c),
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => images::texel_pointer(c),
        _ if (Op::ImageQuerySizeLod..=Op::ImageQuerySamples).contains(&op) => images::query(c),
        _ if (Op::ImageSampleWeightedQCOM..=Op::ImageBlockMatchSADQCOM).contains(&op) => images::processing(c),
        _ if (Op::ImageBlockMatchWindowSSDQCOM..=Op::ImageBlockMatchGatherSADQCOM).contains(&op) => {
            images::processing(c)
        }
        Op::RayQueryInitializeKHR | Op::TraceRayKHR => ray_signatures::flags(c),

        Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => scopes::control_barrier(c),
        Op::MemoryBarrier => scopes::memory_barrier(c),
        Op::ReadClockKHR => scopes::clock(c),
        _ if atomics::is_atomic(op) => atomics::atomic(c),
        Op::GroupNonUniformRotateKHR => groups::operation(c),
        _ if (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op) => groups::operation(c),

        Op::TensorReadARM | Op::TensorWriteARM | Op::TensorQuerySizeARM => tensors::access(c),
        Op::Line => {
            require!(c, c.op(c.operand(0)) == Op::String, "the file must be an OpString");
            Ok(())
        }
        Op::Undef | Op::PoisonKHR | Op::CopyObject => {
            let ty = c.result_type();
            require!(c, ty.is_data(), "the result must have a type of data");
            require!(c, op == Op::CopyObject || !is_only_for_storage(c, ty), "the type is only for storage");
            Ok(())
        }
        // These have no rule but their signature. They are the most common, and are spared the four searches below.
        _ if op <= Op::FwidthCoarse && !(Op::ImageSampleImplicitLod..=Op::ImageWrite).contains(&op) => Ok(()),
        _ => {
            texels::instruction(c)?;
            cooperative_matrices::instruction(c)?;
            cooperative_vectors::instruction(c)?;
            tensors::addressing(c)
        }
    }
}

/// Whether a type holds 8-bit or 16-bit numbers that the module can load, store and widen, but not compute with.
#[inline]
pub fn is_only_for_storage(module: &Module, ty: &Type) -> bool {
    ty.contains(module.storage_only)
}

/// Numbers that are only for storage can be the operands of few instructions.
#[inline]
fn narrow_operands(c: &Check) -> Outcome {
    let op = c.inst.op;
    let takes_them = matches!(op, Op::Store | Op::CopyObject | Op::FConvert | Op::UConvert | Op::SConvert);
    if c.storage_only == Contents::NONE || takes_them || c.facts(c.inst.id).role == Role::NonSemantic {
        return Ok(());
    }
    let Some(Ok(literals)) = op.shape().map(|shape| shape.literals(op, c.inst.operands)) else { return Ok(()) };
    for (index, &id) in c.inst.operands.iter().enumerate() {
        require!(
            c,
            literals.contains(index) || !is_only_for_storage(c, c.type_of(id)),
            "without Int8, Int16 or Float16, %{id} can only be stored or converted to another width"
        );
    }
    Ok(())
}
