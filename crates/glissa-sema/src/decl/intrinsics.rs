//! The `spirv_…` forms of GL_EXT_spirv_intrinsics.

use glissa_ir::{
    Constness, ExprFlags, ExprId, Qualifiers, SpirvAnnotation, SpirvInstruction, SpirvOperands, SpirvType,
    SpirvTypeOperand, Type, TypeId,
};
use glissa_syntax::tree::{Spirv, TypeArgument};
use glissa_syntax::{Id, tree};

use crate::checker::Checker;
use crate::decl::types;
use crate::expr::conversions;
use crate::scopes::Symbol;
use crate::{builtins, expr};

/// Records the extensions and capabilities of a `spirv_…` form, and gives its number.
pub(super) fn spirv_number(checker: &mut Checker, arguments: Id<Spirv>) -> u32 {
    let Spirv { extensions, capabilities, id, span, .. } = checker.tree[arguments];
    checker.unit.layout.spirv_extensions.extend(checker.tree[extensions].iter().map(|extension| extension.name));
    for capability in capabilities.ids() {
        let capability = spirv_word(checker, checker.tree[capability]);
        checker.unit.layout.spirv_capabilities.push(capability);
    }
    rules!(checker.cx, BadIntrinsic, span; id.is_none() => "this needs the number of what it stands for";);
    id.map_or(0, |id| spirv_word(checker, id))
}

fn spirv_word(checker: &mut Checker, expr: tree::ExprId) -> u32 {
    let expr = expr::expression(checker, expr);
    expr::constant_integer(&checker.cx, expr, "a SPIR-V number").unwrap_or(0) as u32
}

pub(super) fn spirv_instruction(checker: &mut Checker, arguments: Id<Spirv>) -> SpirvInstruction {
    SpirvInstruction { id: spirv_number(checker, arguments), set: checker.tree[arguments].set.map(|set| set.name) }
}

fn spirv_annotation(checker: &mut Checker, kind: SpirvOperands, arguments: Id<Spirv>) -> SpirvAnnotation {
    let number = spirv_number(checker, arguments);
    let mut operands = Vec::new();
    for operand in checker.tree[arguments].operands.ids() {
        match checker.tree[operand] {
            TypeArgument::Value(value) => operands.push(spirv_constant(checker, value, kind)),
            TypeArgument::Type(ty) => {
                error!(checker.cx, BadIntrinsic, checker.tree[ty].span, "this operand must be a value, not a type")
            }
        }
    }
    SpirvAnnotation { number, kind, operands }
}

fn spirv_constant(checker: &mut Checker, value: tree::ExprId, kind: SpirvOperands) -> ExprId {
    let value = expr::expression(checker, value);
    let glissa_ir::Expr { ty, constness, span, .. } = checker.cx.ir[value];
    let (fits, what) = match kind {
        SpirvOperands::Strings => (ty == TypeId::STRING, "a string"),
        SpirvOperands::Literals => (constness == Constness::Constant, "a literal"),
        SpirvOperands::Ids => (
            constness != Constness::Runtime || matches!(checker.cx.ir[value].kind, glissa_ir::ExprKind::Variable(_)),
            "a constant or a variable",
        ),
    };
    rules!(checker.cx, BadIntrinsic, span; !fits && ty != TypeId::ERROR => "this operand must be {what}";);
    value
}

pub(super) fn spirv_decorate(
    checker: &mut Checker,
    kind: SpirvOperands,
    arguments: Id<Spirv>,
    qualifiers: &mut Qualifiers,
) {
    let annotation = spirv_annotation(checker, kind, arguments);
    let list = *qualifiers.decorations.get_or_insert_with(|| checker.cx.ir.decorations.push(Vec::new()));
    let is_repeated =
        checker.cx.ir.decorations[list].iter().any(|known| (known.number, known.kind) == (annotation.number, kind));
    rules!(checker.cx, BadIntrinsic, checker.tree[arguments].span;
        is_repeated => "decoration {} is given twice", annotation.number;
    );
    checker.cx.ir.decorations[list].push(annotation);
}

pub(super) fn spirv_execution_mode(checker: &mut Checker, by_id: bool, arguments: Id<Spirv>) {
    let mode = spirv_annotation(checker, if by_id { SpirvOperands::Ids } else { SpirvOperands::Literals }, arguments);
    checker.unit.layout.spirv_modes.push(mode);
}

pub(super) fn spirv_type(checker: &mut Checker, arguments: Id<Spirv>) -> TypeId {
    let instruction = spirv_instruction(checker, arguments);
    let operands =
        checker.tree[arguments].operands.ids().map(|operand| spirv_type_operand(checker, checker.tree[operand]));
    let new = SpirvType { instruction, operands: operands.collect() };
    // Two `spirv_type`s with the same instruction and operands are one type.
    let same = |(a, b): (&SpirvTypeOperand, &SpirvTypeOperand)| match (*a, *b) {
        (SpirvTypeOperand::Type(a), SpirvTypeOperand::Type(b)) => a == b,
        (SpirvTypeOperand::Constant(a), SpirvTypeOperand::Constant(b)) => {
            let is_literal = |operand: ExprId| checker.cx.ir[operand].flags.contains(ExprFlags::LITERAL);
            is_literal(a) == is_literal(b) && conversions::are_computed_alike(checker.cx.ir, a, b)
        }
        _ => false,
    };
    let known = checker.cx.ir.types.spirv.as_slice().iter().position(|known| {
        known.instruction == instruction
            && known.operands.len() == new.operands.len()
            && known.operands.iter().zip(&new.operands).all(same)
    });
    let id = known.map_or_else(|| checker.cx.ir.types.spirv.push(new), glissa_ir::Id::new);
    checker.cx.ir.types.intern(Type::Spirv(id))
}

fn spirv_type_operand(checker: &mut Checker, operand: TypeArgument) -> SpirvTypeOperand {
    match operand {
        TypeArgument::Type(ty) => SpirvTypeOperand::Type(types::type_specifier(checker, ty)),
        TypeArgument::Value(value) => {
            if let tree::ExprKind::Name(name) = checker.tree[value].kind
                && let Some(Symbol::Type(ty)) = builtins::lookup(checker, name)
            {
                return SpirvTypeOperand::Type(ty);
            }
            SpirvTypeOperand::Constant(spirv_constant(checker, value, SpirvOperands::Ids))
        }
    }
}
