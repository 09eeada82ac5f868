//! Variables, functions, and the unit that lists them.

use std::ops::{Index, IndexMut, Range};

use glissa_language::{Environment, ExtensionSet};
use glissa_source::{Name, Span};

use crate::{
    Arena, Expr, ExprId, ExprKind, Id, Qualifiers, SpirvAnnotation, SpirvInstruction, StageLayout, Stmt, TypeId, Types,
    Value,
};

pub type VariableId = Id<Variable>;
pub type FunctionId = Id<Function>;

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty text for a block without an instance name, and for a parameter without a name.
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    pub qualifiers: Qualifiers,
    /// The value of a constant, or the initializer of a uniform. It is a `Constant`, unless the variable is computed
    /// from specialization constants. Those with a `constant_id`, and `gl_WorkGroupSize`, have their default here.
    pub value: Option<ExprId>,
    /// Whether any expression names it, reachable or not.
    pub used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Inlining {
    #[default]
    Unspecified,
    Inline,
    DontInline,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    /// The name in the definition, or in the first prototype while there is none.
    pub span: Span,
    pub result: TypeId,
    pub result_qualifiers: Qualifiers,
    pub parameters: Vec<VariableId>,
    /// The parameters' types as written, which name the function, if linking has combined textures and samplers.
    pub written_types: Option<Box<[TypeId]>>,
    pub variadic: bool,
    pub body: Option<Vec<Stmt>>,
    /// The closing brace of the body.
    pub end: Span,
    /// The functions that the body calls or names, with the place, in source order.
    pub calls: Vec<(FunctionId, Span)>,
    pub instruction: Option<SpirvInstruction>,
    pub inlining: Inlining,
}

impl Function {
    /// The statements of the body. A prototype has none.
    pub fn statements(&self) -> &[Stmt] {
        self.body.as_deref().unwrap_or_default()
    }
}

/// The storage behind all units of one compile.
#[derive(Clone, Default, Debug)]
pub struct Ir {
    pub types: Types,
    pub exprs: Arena<Expr>,
    pub arguments: Arena<ExprId>,
    pub values: Arena<Value>,
    pub variables: Arena<Variable>,
    pub functions: Arena<Function>,
    pub decorations: Arena<Vec<SpirvAnnotation>>,
}

impl Ir {
    /// The scalars of a folded constant.
    pub fn constant(&self, expr: ExprId) -> Option<&[Value]> {
        match self[expr].kind {
            ExprKind::Constant(values) => Some(&self.values[values]),
            _ => None,
        }
    }

    /// The first scalar of a folded constant, as an integer.
    pub fn constant_integer(&self, expr: ExprId) -> Option<i64> {
        Some(self.constant(expr)?.first()?.as_i64())
    }

    /// What is left of `expr` without its indices, members and swizzles.
    pub fn base(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Index(base, _) | ExprKind::Member(base, _) | ExprKind::Swizzle(base, _) = self[expr].kind {
            expr = base;
        }
        expr
    }

    /// The variable that `expr` is, or is a part of.
    pub fn base_variable(&self, expr: ExprId) -> Option<VariableId> {
        match self[self.base(expr)].kind {
            ExprKind::Variable(id) => Some(id),
            _ => None,
        }
    }
}

macro_rules! index_by {
    ($($field:ident: $item:ty),*) => {$(
        impl Index<Id<$item>> for Ir {
            type Output = $item;

            fn index(&self, id: Id<$item>) -> &$item {
                &self.$field[id]
            }
        }

        impl IndexMut<Id<$item>> for Ir {
            fn index_mut(&mut self, id: Id<$item>) -> &mut $item {
                &mut self.$field[id]
            }
        }
    )*};
}

index_by!(exprs: Expr, variables: Variable, functions: Function);

/// One source file after analysis, or one stage after linking.
#[derive(Clone, Debug)]
pub struct Unit {
    pub env: Environment,
    /// The extensions that any `#extension` turned on, with those they imply.
    pub extensions: ExtensionSet,
    pub layout: StageLayout,
    /// Global variables and constants in the order of declaration, redeclared built-ins among them. Lowering makes
    /// the unused ones last, in this order.
    pub globals: Vec<VariableId>,
    /// The built-in variables that the unit names.
    pub builtins: Vec<VariableId>,
    /// The `Declare`s of globals with a run-time initializer. They run at the start of the entry point.
    pub initializers: Vec<Stmt>,
    /// The functions that `initializers` call.
    pub initializer_calls: Vec<(FunctionId, Span)>,
    /// The functions with a body, in source order. Linking drops the unreachable ones.
    pub functions: Vec<FunctionId>,
    pub entry_point: Option<FunctionId>,
    /// Its part of [`Ir::exprs`], for linking to point at merged variables and functions.
    pub exprs: Range<usize>,
    /// The stack that it takes to follow its types and specialization constants.
    pub depth: glissa_source::Depth,
}
