//! Names and decorations.

use glissa_spirv::enumerants::{BuiltIn, Capability, Decoration, FPRoundingMode, MemoryModel, StorageClass};
use glissa_spirv::{Id, Op};

use super::decoration_table::{EXCLUSIVE, OnMembers, Target, row, takes_ids};
use super::modes;
use crate::check::{Check, Outcome};
use crate::code::{Image, Usage};
use crate::form::Role;
use crate::module::{Contents, Decorated, Module};
use crate::options::Relaxation;

/// The instruction itself. What it applies is for [`check_decorations`].
pub fn annotation(c: &Check) -> Outcome {
    let op = c.inst.op;
    let is_for_member = op.annotates_member();
    if is_for_member {
        member(c, c.operand(0), c.operand(1))?;
    }
    if !matches!(op, Op::Name | Op::MemberName) {
        let decoration = Decoration(c.operand(1 + usize::from(is_for_member)));
        let has_ids = matches!(op, Op::DecorateId | Op::MemberDecorateIdEXT);
        require!(c, has_ids || !takes_ids(decoration), "{decoration:?} takes ids, and so needs OpDecorateId");
        require!(c, !has_ids || takes_ids(decoration), "{decoration:?} takes no ids, and so needs OpDecorate");
    }
    Ok(())
}

fn member(c: &Check, structure: Id, index: u32) -> Outcome {
    let ty = c.ty(structure);
    require!(c, ty.op == Op::TypeStruct, "%{structure} is no structure type");
    require!(c, index < ty.count, "the structure has no member {index}");
    Ok(())
}

pub fn group(c: &Check) -> Outcome {
    if c.inst.op == Op::DecorationGroup {
        return Ok(());
    }
    require!(c, c.op(c.operand(0)) == Op::DecorationGroup, "%{} is no decoration group", c.operand(0));
    let targets = c.operands_from(1);
    if c.inst.op == Op::GroupMemberDecorate {
        return targets.as_chunks().0.iter().try_for_each(|&[structure, index]| member(c, structure, index));
    }
    require!(c, targets.iter().all(|&id| c.op(id) != Op::DecorationGroup), "a group cannot be applied to a group");
    Ok(())
}

pub fn check_decorations(module: &Module) {
    let mut previous: Option<&Decorated> = None;
    for it in module.decorations.list() {
        let is_repeated =
            previous.is_some_and(|last| (last.target, last.member, last.kind) == (it.target, it.member, it.kind));
        previous = Some(it);
        if module.op(it.target) != Op::DecorationGroup {
            let c = module.at_offset(it.offset as usize);
            let _ = if is_repeated { repeated(&c, it) } else { decoration(&c, it) };
        }
    }
}

/// A decoration that its target has already.
fn repeated(c: &Check, it: &Decorated) -> Outcome {
    let kind = it.kind;
    let may_repeat = matches!(kind, Decoration::UserSemantic | Decoration::FuncParamAttr);
    require!(c, may_repeat || kind == Decoration::ArrayStrideIdEXT, "the target has {kind:?} already");
    advise!(c, may_repeat, "the target has {kind:?} already");
    decoration(c, it)
}

fn decoration(c: &Check, it: &Decorated) -> Outcome {
    by_table(c, it)?;
    by_kind(c, it)
}

/// What the table says: which other decoration it excludes, and what it can be applied to.
fn by_table(c: &Check, it: &Decorated) -> Outcome {
    let kind = it.kind;
    if let Some(&(_, other)) = EXCLUSIVE.iter().find(|&&(one, _)| one == kind) {
        let has_both = c.decorations.value_at(it.target, it.member, other).is_some();
        require!(c, !has_both, "the target cannot have both {kind:?} and {other:?}");
    }
    let (target, on_members, storages) = row(kind);
    if it.member.is_some() {
        require!(c, on_members == OnMembers::Yes, "{kind:?} cannot be applied to a member");
        return Ok(());
    }
    check_target(c, it, target)?;
    if let Some((allowed, vuid)) = storages {
        let storage = c.type_of(it.target).storage;
        vulkan!(c, vuid, allowed.contains(&storage), "{kind:?} is only for a variable in one of {allowed:?}");
    }
    Ok(())
}

fn by_kind(c: &Check, it: &Decorated) -> Outcome {
    let kind = it.kind;
    match kind {
        Decoration::GLSLShared | Decoration::GLSLPacked => {
            vulkan!(c, "GLSLShared-04669", false, "Vulkan has no {kind:?}");
        }
        Decoration::Coherent | Decoration::Volatile => {
            require!(c, c.memory_model != MemoryModel::Vulkan, "the Vulkan memory model says {kind:?} at each access");
        }
        Decoration::BuiltIn => built_in(c, it)?,
        Decoration::Component => component(c, it)?,
        Decoration::NonWritable | Decoration::NonReadable if it.member.is_none() => access_limit(c, it)?,
        Decoration::RelaxedPrecision if it.member.is_none() => {
            require!(c, c.facts(it.target).role != Role::Type, "RelaxedPrecision cannot be applied to a type");
        }
        Decoration::Uniform | Decoration::UniformId => {
            require!(c, c.type_of(it.target).is_data(), "{kind:?} is for a value");
        }
        Decoration::NoSignedWrap | Decoration::NoUnsignedWrap => {
            let op = c.op(it.target);
            let may_wrap =
                matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate | Op::ExtInst);
            require!(c, may_wrap, "{kind:?} is for an operation that may wrap");
        }
        Decoration::FPRoundingMode => {
            require!(c, c.op(it.target) == Op::FConvert, "in a shader, FPRoundingMode is for OpFConvert");
            let is_allowed = matches!(FPRoundingMode(it.value), FPRoundingMode::RTE | FPRoundingMode::RTZ);
            vulkan!(c, "FPRoundingMode-04675", is_allowed, "the rounding mode is RTE or RTZ");
        }
        Decoration::FPFastMathMode => modes::fast_math_flags(c, it.value)?,
        Decoration::ArrayStrideIdEXT | Decoration::OffsetIdEXT => {
            let is_number = c.is_constant(it.value) && c.type_of(it.value).op == Op::TypeInt;
            require!(c, is_number, "{kind:?} takes an integer constant");
            let ty = c.ty(it.target);
            require!(c, it.member.is_some() || ty.is_array(), "{kind:?} is for an array type");
            require!(c, ty.contains(Contents::OPAQUE), "{kind:?} is for a type that holds descriptors");
            let is_earlier = c.definition(it.value).offset < c.definition(it.target).offset;
            require!(c, is_earlier, "the constant must be declared before the type");
        }
        Decoration::UTFEncodedKHR => {
            let ty = c.ty(it.target);
            require!(c, ty.is_array() && c.element(ty).width == 8, "UTFEncodedKHR is for an array of bytes");
        }
        Decoration::SaturatedToLargestFloat8NormalConversionEXT => {
            let converts = matches!(c.op(it.target), Op::FConvert | Op::ConvertSToF | Op::ConvertUToF);
            advise!(c, converts && c.type_of(it.target).width == 8, "this is for a conversion to an 8-bit float");
        }
        _ => {}
    }
    Ok(())
}

fn check_target(c: &Check, it: &Decorated, target: Target) -> Outcome {
    let op = c.op(it.target);
    let (fits, wanted) = match target {
        Target::Anything => return Ok(()),
        Target::Nothing => (false, "a member"),
        Target::Structure => (op == Op::TypeStruct, "a structure type"),
        Target::ArrayOrPointerType => {
            let ty = c.ty(it.target);
            (ty.is_array() || ty.is_pointer(), "an array type or a pointer type")
        }
        Target::ScalarSpecializationConstant => {
            let fits = matches!(op, Op::SpecConstantTrue | Op::SpecConstantFalse | Op::SpecConstant)
                || matches!(op, Op::SpecConstantDataKHR | Op::SpecConstantStringAMDX);
            (fits, "a scalar specialization constant")
        }
        Target::Variable => (c.is_variable(it.target), "a variable"),
        Target::MemoryObject => {
            let declares = c.is_variable(it.target)
                || matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT);
            (declares && c.type_of(it.target).is_pointer(), "a variable, or a parameter that is a pointer")
        }
    };
    require!(c, fits, "{:?} is for {wanted}", it.kind);
    Ok(())
}

fn built_in(c: &Check, it: &Decorated) -> Outcome {
    if it.member.is_none() {
        if BuiltIn(it.value) == BuiltIn::WorkgroupSize {
            require!(c, c.is_constant(it.target), "WorkgroupSize is for a constant");
            let size = c.definition(it.target);
            let is_zero = size.op == Op::ConstantComposite && size.operands.iter().any(|&id| c.integer(id) == Some(0));
            require!(c, !is_zero, "a workgroup's size cannot be zero");
        } else {
            require!(c, c.is_variable(it.target), "BuiltIn is for a variable or a member");
        }
    }
    let has = |decoration| c.decorations.value_at(it.target, it.member, decoration).is_some();
    let is_placed = has(Decoration::Location) || has(Decoration::Component);
    vulkan!(c, "Location-04915", !is_placed, "a built-in variable has no Location or Component");
    Ok(())
}

fn component(c: &Check, it: &Decorated) -> Outcome {
    let ty = match it.member {
        Some(index) => c.member_type(it.target, index),
        None => {
            let pointer = c.type_of(it.target);
            let is_interface = matches!(pointer.storage, StorageClass::Input | StorageClass::Output);
            require!(c, is_interface, "Component is for inputs and outputs");
            c.element(pointer)
        }
    };
    let ty = c.innermost(ty);
    let first = it.value;
    vulkan!(c, "Component-10583", ty.is_numeric(), "Component is for scalars and vectors, or arrays of them");
    vulkan!(c, "Component-04920", first <= 3, "a location has the components 0 to 3");
    if ty.width == 64 {
        vulkan!(c, "Component-07703", ty.count <= 2, "a 64-bit vector of 3 or 4 components has no Component");
        vulkan!(c, "Component-04923", first.is_multiple_of(2), "a 64-bit type starts at component 0 or 2");
        vulkan!(c, "Component-04922", first + 2 * ty.count <= 4, "the components pass the end of the location");
    }
    vulkan!(c, "Component-04921", ty.count <= 4 - first, "the components pass the end of the location");
    Ok(())
}

/// `NonWritable` and `NonReadable`.
fn access_limit(c: &Check, it: &Decorated) -> Outcome {
    let pointer = c.type_of(it.target);
    let data = c.innermost(c.element(pointer));
    let is_private = matches!(pointer.storage, StorageClass::Function | StorageClass::Private);
    let is_buffer = matches!(pointer.storage, StorageClass::Uniform | StorageClass::StorageBuffer);
    let is_storage_image = Image::of(c, data).is_some_and(|image| image.usage != Usage::Sampled);
    let may_be_constant = is_private
        && it.kind == Decoration::NonWritable
        && (c.is_at_least_spirv(1, 4) || c.relaxes(Relaxation::BeforeHlslLegalization));
    let is_memory = is_buffer && c.decorations.is_block(data.id)
        || is_storage_image
        || data.op == Op::TypeTensorARM
        || pointer.op == Op::TypeUntypedPointerKHR
        || matches!(c.op(it.target), Op::RawAccessChainNV | Op::BufferPointerEXT)
        || c.has(Capability::BindlessTextureNV);
    require!(c, is_memory || may_be_constant, "{:?} is for a storage image or a buffer", it.kind);
    Ok(())
}
