//! The rules on operands' types that rewrites rely on. They are far fewer than SPIR-V's.

use glissa_spirv::Op;

use crate::{Code, Effect, InstId, Module, Opcode, Shape, TypeId, Value};

/// Whether the operands of the instruction at a position have the types that it needs.
pub fn agree(module: &Module, code: &Code, at: InstId) -> bool {
    let inst = &code[at];
    let operands = code.operands(at);
    let type_of = |value: Value| module.type_of(code, value);
    let have_result_type = |values: &[Value]| values.iter().all(|&value| type_of(value) == inst.ty);
    // An untyped pointer may point to anything.
    let points_to = |pointer: Value, content: TypeId| match module[type_of(pointer)].shape {
        Shape::Pointer { pointee, .. } => pointee.is_none_or(|pointee| pointee == content),
        _ => false,
    };
    // Integer instructions take operands of either sign.
    let are_alike = |one: TypeId, other: TypeId| {
        module[one].components == module[other].components && module[one].width == module[other].width
    };
    let op = match inst.op {
        Opcode::Core(op) => op,
        Opcode::Alias => return have_result_type(operands),
        Opcode::If | Opcode::Repeat => {
            return code.condition(at).is_none_or(|condition| module[type_of(condition.value)].shape == Shape::Bool);
        }
        Opcode::Switch => return module[type_of(operands[0])].shape == Shape::Integer,
        Opcode::Glsl(_) => Op::ExtInst,
        _ => return true,
    };
    match (op, operands) {
        (Op::Load, &[pointer, ..]) => points_to(pointer, inst.ty),
        (Op::Store, &[pointer, value, ..]) => points_to(pointer, type_of(value)),
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            let follow = |ty| indices.iter().try_fold(ty, |ty, &index| module.indexed_type(ty, index));
            module.storage_class(inst.ty).is_some_and(|class| module.storage_class(type_of(base)) == Some(class))
                && indices.iter().all(|&index| module[type_of(index)].shape == Shape::Integer)
                && module.pointee(type_of(base)).and_then(follow).is_some_and(|ty| Some(ty) == module.pointee(inst.ty))
        }
        (Op::CompositeExtract, &[composite]) => part(module, type_of(composite), code.literals(at)) == Some(inst.ty),
        (Op::CompositeInsert, &[value, composite]) => {
            type_of(composite) == inst.ty && part(module, inst.ty, code.literals(at)) == Some(type_of(value))
        }
        (Op::FunctionCall, &[callee, ref arguments @ ..]) => callee.as_function().is_some_and(|callee| {
            let types = std::iter::once(inst.ty).chain(arguments.iter().map(|&argument| type_of(argument)));
            types.map(Value::from).eq(module.signature(callee).iter().copied())
        }),
        (Op::Phi | Op::CopyObject | Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv, _) => {
            have_result_type(operands)
        }
        (Op::Select, [_condition, choices @ ..]) => have_result_type(choices),
        (Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, _) => {
            operands.iter().all(|&operand| are_alike(type_of(operand), inst.ty))
        }
        (_, &[left, right]) if (Op::IEqual..=Op::FUnordGreaterThanEqual).contains(&op) => {
            are_alike(type_of(left), type_of(right))
        }
        // Nothing that may be moved or folded takes a type or a string.
        _ => inst.op.effect() != Effect::Cheap || operands.iter().all(|&operand| type_of(operand) != TypeId::UNIT),
    }
}

/// The type that literal indices lead to. An index may be anything where the length is not known yet.
fn part(module: &Module, whole: TypeId, path: &[u32]) -> Option<TypeId> {
    path.iter().try_fold(whole, |ty, &index| match module.member_count(ty) {
        Some(_) => module.member_type(ty, index),
        None => module.element(ty),
    })
}
