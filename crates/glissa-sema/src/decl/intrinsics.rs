//! The `spirv_…` forms of GL_EXT_spirv_intrinsics.

use glissa_ir::{
    Constness, ExprId, Qualifiers, SpirvAnnotation, SpirvInstruction, SpirvOperands, SpirvType, SpirvTypeOperand, Type,
    TypeId,
};
use glissa_syntax::Id;
use glissa_syntax::tree::{self, Spirv, TypeArgument};

use crate::checker::Checker;
use crate::scopes::Symbol;

impl Checker<'_> {
    /// Takes the form's extensions and capabilities, and gives its number.
    pub(super) fn spirv_number(&mut self, arguments: Id<Spirv>) -> u32 {
        let Spirv { extensions, capabilities, id, span, .. } = self.tree[arguments];
        self.unit.layout.spirv_extensions.extend(self.tree[extensions].iter().map(|extension| extension.name));
        for capability in capabilities.ids() {
            let capability = self.spirv_word(self.tree[capability]);
            self.unit.layout.spirv_capabilities.push(capability);
        }
        rules!(self, BadIntrinsic, span; id.is_none() => "this needs the number of what it stands for";);
        id.map_or(0, |id| self.spirv_word(id))
    }

    fn spirv_word(&mut self, expr: tree::ExprId) -> u32 {
        let expr = self.expression(expr);
        self.constant_integer(expr, "a SPIR-V number").unwrap_or(0) as u32
    }

    pub(super) fn spirv_instruction(&mut self, arguments: Id<Spirv>) -> SpirvInstruction {
        SpirvInstruction { id: self.spirv_number(arguments), set: self.tree[arguments].set.map(|set| set.name) }
    }

    fn spirv_annotation(&mut self, kind: SpirvOperands, arguments: Id<Spirv>) -> SpirvAnnotation {
        let (number, mut operands) = (self.spirv_number(arguments), Vec::new());
        for operand in self.tree[arguments].operands.ids() {
            match self.tree[operand] {
                TypeArgument::Value(value) => operands.push(self.spirv_constant(value, kind)),
                TypeArgument::Type(ty) => {
                    error!(self, BadIntrinsic, self.tree[ty].span, "this operand must be a value, not a type")
                }
            }
        }
        SpirvAnnotation { number, kind, operands }
    }

    fn spirv_constant(&mut self, value: tree::ExprId, kind: SpirvOperands) -> ExprId {
        let value = self.expression(value);
        let glissa_ir::Expr { ty, constness, span, .. } = self.ir[value];
        let (fits, what) = match kind {
            SpirvOperands::Strings => (ty == TypeId::STRING, "a string"),
            SpirvOperands::Literals => (constness == Constness::Constant, "a literal"),
            SpirvOperands::Ids => (
                constness != Constness::Runtime || matches!(self.ir[value].kind, glissa_ir::ExprKind::Variable(_)),
                "a constant or a variable",
            ),
        };
        rules!(self, BadIntrinsic, span; !fits && ty != TypeId::ERROR => "this operand must be {what}";);
        value
    }

    pub(super) fn spirv_decorate(&mut self, kind: SpirvOperands, arguments: Id<Spirv>, qualifiers: &mut Qualifiers) {
        let annotation = self.spirv_annotation(kind, arguments);
        let list = *qualifiers.decorations.get_or_insert_with(|| self.ir.decorations.push(Vec::new()));
        let is_repeated =
            self.ir.decorations[list].iter().any(|known| (known.number, known.kind) == (annotation.number, kind));
        rules!(self, BadIntrinsic, self.tree[arguments].span;
            is_repeated => "decoration {} is given twice", annotation.number;
        );
        self.ir.decorations[list].push(annotation);
    }

    pub(super) fn spirv_execution_mode(&mut self, by_id: bool, arguments: Id<Spirv>) {
        let mode = self.spirv_annotation(if by_id { SpirvOperands::Ids } else { SpirvOperands::Literals }, arguments);
        self.unit.layout.spirv_modes.push(mode);
    }

    pub(super) fn spirv_type(&mut self, arguments: Id<Spirv>) -> TypeId {
        let instruction = self.spirv_instruction(arguments);
        let operands = self.tree[arguments].operands.ids().map(|operand| self.spirv_type_operand(self.tree[operand]));
        let new = SpirvType { instruction, operands: operands.collect() };
        let same = |(a, b): (&SpirvTypeOperand, &SpirvTypeOperand)| match (*a, *b) {
            (SpirvTypeOperand::Type(a), SpirvTypeOperand::Type(b)) => a == b,
            (SpirvTypeOperand::Constant(a), SpirvTypeOperand::Constant(b)) => {
                self.ir.constant(a) == self.ir.constant(b)
            }
            _ => false,
        };
        let known = self.ir.types.spirv.as_slice().iter().position(|known| {
            known.instruction == instruction
                && known.operands.len() == new.operands.len()
                && known.operands.iter().zip(&new.operands).all(same)
        });
        let id = known.map_or_else(|| self.ir.types.spirv.push(new), glissa_ir::Id::new);
        self.ir.types.intern(Type::Spirv(id))
    }

    fn spirv_type_operand(&mut self, operand: TypeArgument) -> SpirvTypeOperand {
        match operand {
            TypeArgument::Type(ty) => SpirvTypeOperand::Type(self.type_specifier(ty)),
            TypeArgument::Value(value) => {
                if let tree::ExprKind::Name(name) = self.tree[value].kind
                    && let Some(Symbol::Type(ty)) = self.lookup(name)
                {
                    return SpirvTypeOperand::Type(ty);
                }
                SpirvTypeOperand::Constant(self.spirv_constant(value, SpirvOperands::Ids))
            }
        }
    }
}
