//! GL_EXT_spirv_intrinsics: instructions, types, decorations and modes that the source gives by number.

use glissa_ir::{
    Expr, ExprFlags, ExprId, ExprKind, Flags, Function, SpirvAnnotation, SpirvInstruction, SpirvOperands, SpirvType,
    SpirvTypeOperand, TypeId,
};
use glissa_language::Scalar;
use glissa_spirv::{Id, Op, Words, joined, string_words};

use crate::decorations::Target;
use crate::{Lowerer, constants};

impl Lowerer<'_> {
    fn literal_operand(&mut self, expr: ExprId, out: &mut Words) {
        let scalar = self.ir.types.scalar_of(self.ir[expr].ty).unwrap_or(Scalar::U32);
        match (self.ir[expr].kind, self.ir.constant(expr)) {
            (ExprKind::String(text), _) => string_words(out, self.names.text(text)),
            (_, Some(values)) => out.extend(values.iter().flat_map(|&value| constants::literal(scalar, value))),
            _ => out.push(self.unsupported(self.ir[expr].span, "a literal operand that is not constant")),
        }
    }

    fn annotation_operands(&mut self, annotation: &SpirvAnnotation) -> Words {
        let mut operands = Words::from_slice(&[annotation.number]);
        for &operand in &annotation.operands {
            if annotation.kind == SpirvOperands::Ids {
                operands.push(self.outside_functions(|this| match this.ir[operand].kind {
                    ExprKind::Variable(variable) => this.variable_id(variable),
                    _ => this.value(operand),
                }));
            } else {
                self.literal_operand(operand, &mut operands);
            }
        }
        operands
    }

    pub fn intrinsic_decoration(&mut self, target: Target, annotation: &SpirvAnnotation) {
        let operands = self.annotation_operands(annotation);
        match (annotation.kind, target) {
            (SpirvOperands::Literals, _) => self.annotate(target, &operands),
            (SpirvOperands::Ids, Target::Id(id)) => self.module.add_decoration(Op::DecorateId, id, &operands),
            (SpirvOperands::Strings, Target::Id(id)) => self.module.add_decoration(Op::DecorateString, id, &operands),
            (kind, Target::Member(ty, index)) => {
                let op = if kind == SpirvOperands::Ids { Op::MemberDecorateIdEXT } else { Op::MemberDecorateString };
                self.module.add_decoration(op, ty, &joined(&[index], &operands));
            }
        }
    }

    /// The modes come sorted by number, those with literals first.
    pub fn intrinsic_requirements(&mut self, entry: Option<Id>) {
        let layout = &self.unit.layout;
        layout.spirv_extensions.iter().for_each(|&name| self.module.extension(self.names.text(name).to_owned()));
        layout.spirv_capabilities.iter().for_each(|&capability| self.module.capability(capability));
        let mut modes: Vec<&SpirvAnnotation> = layout.spirv_modes.iter().collect();
        modes.sort_by_key(|mode| (mode.kind == SpirvOperands::Ids, mode.number));
        for mode in modes {
            let operands = self.annotation_operands(mode);
            self.add_mode(
                entry,
                if mode.kind == SpirvOperands::Ids { Op::ExecutionModeId } else { Op::ExecutionMode },
                &operands,
            );
        }
    }

    pub fn intrinsic_type(&mut self, ty: &SpirvType) -> Id {
        let mut operands = Words::new();
        for &operand in &ty.operands {
            match operand {
                SpirvTypeOperand::Constant(expr) if self.ir[expr].flags.contains(ExprFlags::LITERAL) => {
                    self.literal_operand(expr, &mut operands)
                }
                SpirvTypeOperand::Constant(expr) => operands.push(self.value(expr)),
                SpirvTypeOperand::Type(ty) => operands.push(self.ty(ty)),
            }
        }
        self.module.intern_type(Op(ty.instruction.id as u16), &operands)
    }

    pub fn intrinsic_call(
        &mut self,
        expr: &Expr,
        function: &Function,
        instruction: SpirvInstruction,
        arguments: &[ExprId],
    ) -> Option<Id> {
        let mut operands = Words::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let flags =
                function.parameters.get(index).map_or(Flags::empty(), |&parameter| self.ir[parameter].qualifiers.flags);
            if flags.contains(Flags::SPIRV_BY_REFERENCE) {
                let mut place = self.place(argument);
                operands.push(self.pointer(&mut place));
            } else if flags.contains(Flags::SPIRV_LITERAL) {
                self.literal_operand(argument, &mut operands);
            } else {
                operands.push(self.value(argument));
            }
        }
        self.at(expr.span.end());
        let ty = self.result_type(expr);
        match instruction.set {
            Some(set) => Some(self.extended(self.names.text(set), instruction.id, ty, &operands)),
            None if expr.ty == TypeId::VOID => {
                self.effect(Op(instruction.id as u16), &operands);
                None
            }
            None => Some(self.op(Op(instruction.id as u16), ty, &operands)),
        }
    }
}
