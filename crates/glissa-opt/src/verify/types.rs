//! The rules on operands' types that the optimiser relies on. They are far fewer than SPIR-V's.

use glissa_spirv::Op;

use crate::ir::{Code, Effect, Inst, Module, Value, effects, flow};

pub fn agree(module: &Module, code: &Code, inst: Inst, operands: &[Value]) -> bool {
    let ty = |value: Value| module.type_of(code, value);
    let is_pointer = |ty| module.storage_class(ty).is_some();
    // An untyped pointer has no pointee.
    let points_to =
        |pointer, content| is_pointer(ty(pointer)) && [Value::NONE, content].contains(&module.pointee(ty(pointer)));
    let is_like =
        |a: Value, b: Value| module.lanes(a) == module.lanes(b) && module.scalar(a).width == module.scalar(b).width;
    let literals = |path: &[Value]| path.iter().map(|index| Some(index.0)).collect::<Path>();
    match (inst.op, operands) {
        (Op::Load, &[pointer, ..]) => points_to(pointer, inst.ty),
        (Op::Store, &[pointer, value, ..]) => points_to(pointer, ty(value)),
        (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
            // Only a structure's index must be in range.
            let path = indices.iter().map(|&index| module.index(index));
            is_pointer(inst.ty)
                && module.storage_class(ty(base)) == module.storage_class(inst.ty)
                && indices.iter().all(|&index| module.global(ty(index)).0.op == Op::TypeInt)
                && part(module, module.pointee(ty(base)), path.collect(), Bounds::Structures)
                    == Some(module.pointee(inst.ty))
        }
        (Op::CompositeExtract, [composite, path @ ..]) => {
            part(module, ty(*composite), literals(path), Bounds::All) == Some(inst.ty)
        }
        (Op::CompositeInsert, [value, composite, path @ ..]) => {
            ty(*composite) == inst.ty && part(module, inst.ty, literals(path), Bounds::All) == Some(ty(*value))
        }
        (Op::FunctionCall, &[function, ref arguments @ ..]) => match module.global(function) {
            (Inst { op: Op::Function, .. }, &[_, signature]) => {
                let types = std::iter::once(inst.ty).chain(arguments.iter().map(|&argument| ty(argument)));
                types.eq(module.global(signature).1.iter().copied())
            }
            _ => false,
        },
        (flow::IF, &[condition, ..]) | (flow::REPEAT, &[_, _, condition, _]) => {
            module.global(ty(condition)).0.op == Op::TypeBool
        }
        (flow::SWITCH, &[selector, ..]) => module.global(ty(selector)).0.op == Op::TypeInt,
        (Op::Phi | Op::CopyObject | flow::ALIAS | Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv, same)
        | (Op::Select, [_, same @ ..]) => same.iter().all(|&value| ty(value) == inst.ty),
        (Op::IAdd | Op::ISub | Op::IMul | Op::SDiv | Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor, alike) => {
            alike.iter().all(|&value| is_like(ty(value), inst.ty))
        }
        (op, &[left, right]) if (Op::IEqual..=Op::FUnordGreaterThanEqual).contains(&op) => is_like(ty(left), ty(right)),
        (op, _) => effects::effect(op) != Effect::Cheap || code.uses(inst).all(|value| ty(value).is_some()),
    }
}

/// Each index, if it is known.
type Path = smallvec::SmallVec<[Option<u32>; 8]>;

#[derive(PartialEq, Eq)]
enum Bounds {
    Structures,
    All,
}

fn part(module: &Module, ty: Value, path: Path, bounds: Bounds) -> Option<Value> {
    path.into_iter().try_fold(ty, |ty, index| match module.global(ty) {
        (inst, _) if inst.op == Op::TypeStruct || bounds == Bounds::All && module.member_count(ty).is_some() => {
            module.member_type(ty, index?)
        }
        (inst, &[element, ..]) if !inst.is_literal(0) => Some(element),
        _ => None,
    })
}
