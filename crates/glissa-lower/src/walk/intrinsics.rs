//! GL_EXT_spirv_intrinsics: instructions, types, decorations and modes that the source gives by number.

use glissa_ir::{
    Expr, ExprFlags, ExprId, ExprKind, Flags, Function, SpirvAnnotation, SpirvInstruction, SpirvOperands, SpirvType,
    SpirvTypeOperand, TypeId,
};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words, joined, string_words};

use crate::interface::modes;
use crate::module::marks::Target;
use crate::module::{Module, constants};
use crate::walk::Walk;

fn literal_operand(module: &mut Module, expr: ExprId, out: &mut Words) {
    let ir = module.input.ir;
    let scalar = ir.types.scalar_of(ir[expr].ty).unwrap_or(Scalar::U32);
    match (ir[expr].kind, ir.constant(expr)) {
        (ExprKind::String(text), _) => string_words(out, module.input.names.text(text)),
        (_, Some(values)) => out.extend(values.iter().flat_map(|&value| constants::literal(scalar, value))),
        _ => out.push(module.unsupported(ir[expr].span, "a literal operand that is not constant")),
    }
}

fn annotation_operands(walk: &mut Walk, annotation: &SpirvAnnotation) -> Words {
    let mut operands = Words::from_slice(&[annotation.number]);
    for &operand in &annotation.operands {
        if annotation.kind == SpirvOperands::Ids {
            operands.push(walk.outside_functions(|walk| match walk.input.ir[operand].kind {
                ExprKind::Variable(variable) => walk.variable_id(variable),
                _ => walk.value(operand),
            }));
        } else {
            literal_operand(&mut walk.code.module, operand, &mut operands);
        }
    }
    operands
}

pub fn intrinsic_decoration(walk: &mut Walk, target: Target, annotation: &SpirvAnnotation) {
    let operands = annotation_operands(walk, annotation);
    match (annotation.kind, target) {
        (SpirvOperands::Literals, _) => walk.code.module.annotate(target, &operands),
        (SpirvOperands::Ids, Target::Id(id)) => walk.code.module.add_decoration(Op::DecorateId, id, &operands),
        (SpirvOperands::Strings, Target::Id(id)) => walk.code.module.add_decoration(Op::DecorateString, id, &operands),
        (kind, Target::Member(ty, index)) => {
            let op = if kind == SpirvOperands::Ids { Op::MemberDecorateIdEXT } else { Op::MemberDecorateString };
            walk.code.module.add_decoration(op, ty, &joined(&[index], &operands));
        }
    }
}

/// Declares the extensions, capabilities and execution modes that the source gives by number.
pub fn intrinsic_requirements(walk: &mut Walk, entry: Option<Id>) {
    let layout = &walk.input.unit.layout;
    for &name in &layout.spirv_extensions {
        walk.code.module.extension(walk.input.names.text(name).to_owned());
    }
    for &capability in &layout.spirv_capabilities {
        walk.code.module.capability(capability);
    }
    let mut modes: Vec<&SpirvAnnotation> = layout.spirv_modes.iter().collect();
    // Two stable sorts give glslang's order: modes with literal operands first, and each group by number.
    modes.sort_by_cached_key(|mode| mode.number);
    modes.sort_by_cached_key(|mode| u32::from(mode.kind == SpirvOperands::Ids));
    for mode in modes {
        let operands = annotation_operands(walk, mode);
        let op = if mode.kind == SpirvOperands::Ids { Op::ExecutionModeId } else { Op::ExecutionMode };
        modes::add_mode(&mut walk.code.module, entry, op, &operands);
    }
}

pub fn intrinsic_type(walk: &mut Walk, ty: &SpirvType) -> Id {
    let mut operands = Words::new();
    for &operand in &ty.operands {
        match operand {
            SpirvTypeOperand::Constant(expr) if walk.input.ir[expr].flags.contains(ExprFlags::LITERAL) => {
                literal_operand(&mut walk.code.module, expr, &mut operands)
            }
            SpirvTypeOperand::Constant(expr) => operands.push(walk.value(expr)),
            SpirvTypeOperand::Type(ty) => operands.push(walk.ty(ty)),
        }
    }
    walk.code.module.intern_type(Op(ty.instruction.id as u16), &operands)
}

pub(super) fn intrinsic_call(
    walk: &mut Walk,
    expr: &Expr,
    function: &Function,
    instruction: SpirvInstruction,
    arguments: &[ExprId],
) -> Option<Id> {
    let mut operands = Words::new();
    for (index, &argument) in arguments.iter().enumerate() {
        let flags = function
            .parameters
            .get(index)
            .map_or(Flags::empty(), |&parameter| walk.input.ir[parameter].qualifiers.flags);
        if flags.contains(Flags::SPIRV_BY_REFERENCE) {
            let mut place = walk.place(argument);
            operands.push(walk.code.pointer(&mut place));
        } else if flags.contains(Flags::SPIRV_LITERAL) {
            literal_operand(&mut walk.code.module, argument, &mut operands);
        } else {
            operands.push(walk.value(argument));
        }
    }
    walk.code.module.at(expr.span.end());
    // The set takes its id before the result's type does.
    if let Some(set) = instruction.set {
        walk.code.module.import(walk.input.names.text(set));
    }
    let ty = walk.result_type(expr);
    match instruction.set {
        Some(set) => Some(walk.code.extended(walk.input.names.text(set), instruction.id, ty, &operands)),
        None if expr.ty == TypeId::VOID => {
            walk.code.effect(Op(instruction.id as u16), &operands);
            None
        }
        None => Some(walk.code.op(Op(instruction.id as u16), ty, &operands)),
    }
}
