//! NonSemantic.Shader.DebugInfo: what each operand must name.

use glissa_spirv::grammar::Kind;
use glissa_spirv::{DebugInfo as D, Id, Op};

use self::Operand::*;
use super::patterns::U32;
use crate::check::{Check, Outcome};
use crate::form::Import;

#[derive(Clone, Copy)]
enum Operand {
    Any,
    Text,
    /// A constant, as the set has no literals.
    Number,
    /// As `Number`, but it may be specialized.
    Size,
    /// The result of one of these instructions of the set.
    One(&'static [u32]),
    /// The description of a type, or `DebugInfoNone`.
    Type,
    /// The operand, or `DebugInfoNone`.
    Optional(&'static Operand),
    /// The result of one of these opcodes.
    Core(&'static [Op]),
    Either(&'static Operand, &'static Operand),
}

const SOURCE: Operand = One(&[D::DebugSource]);
const SCOPE: Operand = One(&[D::DebugCompilationUnit, D::DebugFunction, D::DebugLexicalBlock, D::DebugTypeComposite]);
const FUNCTION_TYPE: Operand = One(&[D::DebugTypeFunction]);
const LOCAL: Operand = One(&[D::DebugLocalVariable]);
const EXPRESSION: Operand = One(&[D::DebugExpression]);
const INLINED: Operand = One(&[D::DebugInlinedAt]);
const LENGTH: Operand = Either(
    &Core(&[Op::Constant, Op::SpecConstant, Op::SpecConstantOp]),
    &One(&[D::DebugGlobalVariable, D::DebugLocalVariable]),
);
const MEMBER: Operand = One(&[
    D::DebugTypeMember,
    D::DebugFunction,
    D::DebugFunctionDeclaration,
    D::DebugTypeInheritance,
    D::DebugTypeComposite,
]);

/// The operands, and what any further ones are.
fn row(number: u32) -> (&'static [Operand], Operand) {
    match number {
        D::DebugCompilationUnit => (&[Number, Number, SOURCE, Number], Any),
        D::DebugSource | D::DebugSourceContinued | D::DebugStoragePath => (&[Text, Text], Any),
        D::DebugBuildIdentifier => (&[Text, Number], Any),
        D::DebugEntryPoint => (&[One(&[D::DebugFunction]), One(&[D::DebugCompilationUnit]), Text, Text], Any),
        D::DebugTypeBasic => (&[Text, Optional(&Number), Number, Optional(&Number), Number], Any),
        D::DebugTypePointer => (&[Type, Number, Number], Any),
        D::DebugTypeQualifier => (&[Type, Number], Any),
        D::DebugTypeArray => (&[Type], LENGTH),
        D::DebugTypeVector => (&[One(&[D::DebugTypeBasic]), Number], Any),
        D::DebugTypeVectorIdEXT => (&[One(&[D::DebugTypeBasic]), Size], Any),
        D::DebugTypeCooperativeMatrixKHR => (&[One(&[D::DebugTypeBasic]), Size, Size, Size, Size], Any),
        D::DebugTypeMatrix => {
            (&[One(&[D::DebugTypeVector]), Number, Core(&[Op::ConstantTrue, Op::ConstantFalse])], Any)
        }
        D::DebugTypedef => (&[Text, Type, SOURCE, Number, Number, SCOPE], Any),
        D::DebugTypeFunction => (&[Number, Either(&Type, &Core(&[Op::TypeVoid]))], Type),
        D::DebugTypeEnum => (&[Text, Type, SOURCE, Number, Number, SCOPE, Number, Number], Any),
        D::DebugTypeComposite => {
            (&[Text, Number, SOURCE, Number, Number, SCOPE, Text, Optional(&Number), Number], MEMBER)
        }
        D::DebugTypeMember => (&[Text, Type, SOURCE, Number, Number, Number, Optional(&Number), Number], Any),
        D::DebugTypeTemplate => (&[One(&[D::DebugTypeComposite, D::DebugFunction])], Type),
        D::DebugTypeTemplateParameter => (&[Text, Type, Any, SOURCE, Number, Number], Any),
        D::DebugGlobalVariable => (&[Text, Type, SOURCE, Number, Number, SCOPE, Text, Any, Number], Any),
        D::DebugFunctionDeclaration => (&[Text, FUNCTION_TYPE, SOURCE, Number, Number, SCOPE, Text, Number], Any),
        D::DebugFunction => (
            &[Text, FUNCTION_TYPE, SOURCE, Number, Number, SCOPE, Text, Number, Number],
            One(&[D::DebugFunctionDeclaration]),
        ),
        D::DebugFunctionDefinition => (&[One(&[D::DebugFunction]), Core(&[Op::Function])], Any),
        D::DebugLexicalBlock => (&[SOURCE, Number, Number, SCOPE, Text], Any),
        D::DebugScope => (&[SCOPE, INLINED], Any),
        D::DebugInlinedAt => (&[Number, SCOPE, INLINED], Any),
        D::DebugLocalVariable => (&[Text, Type, SOURCE, Number, Number, SCOPE, Number, Number], Any),
        D::DebugDeclare => (&[LOCAL, Core(&[Op::Variable, Op::FunctionParameter]), EXPRESSION], Any),
        D::DebugValue => (&[LOCAL, Any, EXPRESSION], Any),
        D::DebugOperation => (&[], Number),
        D::DebugExpression => (&[], One(&[D::DebugOperation])),
        D::DebugLine => (&[SOURCE, Number, Number, Number, Number], Any),
        _ => (&[], Any),
    }
}

/// The number of the instruction of this set that defines an id.
fn number_of(c: &Check, id: Id) -> Option<u32> {
    let inst = c.definition(id);
    let &[set, number, ..] = inst.operands else { return None };
    let is_debug_info = inst.op.is_extended() && c.features.import(set) == Some(Import::Known(Kind::DebugInfo));
    is_debug_info.then_some(number)
}

impl Operand {
    fn fits(self, c: &Check, id: Id) -> bool {
        match self {
            Any => true,
            Text => c.op(id) == Op::String,
            Number => c.op(id) == Op::Constant && U32.fits(c, c.type_of(id)),
            Size => c.is_constant(id) && U32.fits(c, c.type_of(id)),
            One(numbers) => number_of(c, id).is_some_and(|number| numbers.contains(&number)),
            Type => matches!(
                number_of(c, id),
                Some(
                    D::DebugInfoNone
                    | D::DebugTypeBasic..=D::DebugTypeTemplateParameterPack
                    | D::DebugTypeMatrix..=D::DebugTypeCooperativeMatrixKHR,
                )
            ),
            Optional(operand) => number_of(c, id) == Some(D::DebugInfoNone) || operand.fits(c, id),
            Core(ops) => ops.contains(&c.op(id)),
            Either(one, other) => one.fits(c, id) || other.fits(c, id),
        }
    }

    fn words(self) -> String {
        let name = |kind: Kind, number| kind.entry(number).map_or("", |entry| entry.name());
        match self {
            Any => "anything".into(),
            Text => "an OpString".into(),
            Number => "an OpConstant of a 32-bit unsigned integer".into(),
            Size => "a constant of a 32-bit unsigned integer".into(),
            One(numbers) => {
                numbers.iter().map(|&it| format!("a {}", name(Kind::DebugInfo, it))).collect::<Vec<_>>().join(" or ")
            }
            Type => "the description of a type".into(),
            Optional(operand) => format!("{} or DebugInfoNone", operand.words()),
            Core(ops) => {
                ops.iter().map(|op| format!("an Op{}", name(Kind::Op, op.0.into()))).collect::<Vec<_>>().join(" or ")
            }
            Either(one, other) => format!("{} or {}", one.words(), other.words()),
        }
    }
}

/// The operands of `c` start after the instruction's number.
pub fn instruction(c: &Check, number: u32) -> Outcome {
    require!(c, c.result_type().op == Op::TypeVoid, "debug information has the result type void");
    let (leading, further) = row(number);
    for (index, &id) in c.inst.operands.iter().enumerate() {
        let operand = leading.get(index).copied().unwrap_or(further);
        // `spirv-val` does not check a global's flags, a composite's tag or a matrix's order.
        let is_advice = matches!(
            (number, index),
            (D::DebugGlobalVariable, 8) | (D::DebugTypeComposite, 1) | (D::DebugTypeMatrix, 2)
        );
        c.advise_if(is_advice, |c| {
            require!(c, operand.fits(c, id), "%{id} must be {}", operand.words());
            Ok(())
        })?;
    }
    let value = |index| c.integer(c.operand(index)).unwrap_or(0);
    match number {
        D::DebugTypeVector | D::DebugTypeMatrix => {
            require!(c, (1..=4).contains(&value(1)), "the count must be 1 to 4");
        }
        D::DebugLine => {
            let [first_line, last_line, first_column, last_column] = [1, 2, 3, 4].map(value);
            require!(c, (first_line, first_column) <= (last_line, last_column), "the range ends before it starts");
        }
        D::DebugFunctionDefinition => {
            let function = c.view.function_at(c.inst.offset);
            let is_own = function.is_some_and(|function| c.view.at(function.words.start).id == c.operand(1));
            require!(c, is_own, "the definition must be the function that the instruction stands in");
            let first_block = function.and_then(|function| c.view.blocks(function).first());
            let is_early = first_block.is_some_and(|block| c.inst.offset < block.terminator);
            require!(c, is_early, "this belongs in the function's first block");
        }
        _ => {}
    }
    Ok(())
}
