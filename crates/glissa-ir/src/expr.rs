//! Typed expressions. Every conversion is explicit, and whatever is known at compile time is folded.

use glissa_source::{Name, Span};

use crate::{FunctionId, Id, List, Precision, TypeId, VariableId};

pub type ExprId = Id<Expr>;

/// One scalar of a constant. Floats of every width are held as `f64`, and are rounded when they are written out.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
}

impl Value {
    pub fn as_i64(self) -> i64 {
        match self {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value,
            Value::Uint(value) => value as i64,
            Value::Float(value) => value as i64,
        }
    }

    pub fn as_f64(self) -> f64 {
        match self {
            Value::Float(value) => value,
            Value::Uint(value) => value as f64,
            other => other.as_i64() as f64,
        }
    }

    pub fn as_bool(self) -> bool {
        self.as_f64() != 0.0
    }
}

/// Names an overload in the tables of built-in functions, which alone give the number a meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct BuiltinId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl UnaryOp {
    /// Whether it assigns to its operand.
    pub fn writes(self) -> bool {
        !matches!(self, UnaryOp::Negate | UnaryOp::Not | UnaryOp::Complement)
    }
}

/// Both operands have one component type, except in shifts. One may be a scalar, and `Multiply` is the product of
/// linear algebra if one is a matrix.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Swizzle {
    pub len: u8,
    pub lanes: [u8; 4],
}

impl Swizzle {
    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.len.into()]
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// What was already reported as wrong. Lowering never meets it.
    Error,
    /// All its scalars, flattened, in [`crate::Ir::values`].
    Constant(List<Value>),
    String(Name),
    /// Never a plain `const`, whose uses are `Constant`s. Members of an unnamed block are `Member`s of its variable.
    Variable(VariableId),
    /// A function named as an argument.
    Function(FunctionId),
    /// Also `v.x`, with an `int` constant as the index.
    Index(ExprId, ExprId),
    /// The base is a structure, a block or a reference.
    Member(ExprId, u32),
    /// Two or more lanes of a vector. A swizzled scalar is a `Construct`.
    Swizzle(ExprId, Swizzle),
    /// `.length()` of a run-time array, a cooperative matrix, or an array that only linking sizes.
    Length(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// `=`, or with an operator `+=` and the like.
    Assign(Option<BinaryOp>, ExprId, ExprId),
    Select(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// The same shape with another component type; or between a reference and `uint64_t` or `uvec2`; or from those to
    /// an acceleration structure.
    Convert(ExprId),
    /// The arguments already have the result's component type, or its members' types. `Construct` to a reference
    /// casts another reference.
    Construct(List<ExprId>),
    /// `nonuniformEXT(x)`
    CopyObject(ExprId),
    /// An argument for `out` that needs a conversion has been rewritten to a temporary, `Assign`s and `Comma`s.
    Call(FunctionId, List<ExprId>),
    Builtin(BuiltinId, List<ExprId>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Constness {
    Constant,
    /// Computed from specialization constants, by `OpSpecConstantOp` and `OpSpecConstantComposite`.
    Specialization,
    Runtime,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
    pub struct ExprFlags: u8 {
        /// The node's type carries `nonuniformEXT`, from a variable, a constructor or an operand.
        const NONUNIFORM = 1;
        /// The operation feeds a `precise` variable.
        const NO_CONTRACTION = 1 << 1;
        /// A constant written as a literal, or passed to a `spirv_literal` parameter.
        const LITERAL = 1 << 2;
        /// A conversion that needs no instruction, because the narrowing one around it takes the operand as it is.
        const ELIDED = 1 << 3;
        /// `gl_WorkGroupSize`, named before a layout has given it its value.
        const TOO_EARLY = 1 << 4;
        /// The temporary that stands for a converted `out` argument, and the assignment that copies it out.
        const COPY_OUT = 1 << 5;
        /// The assignment that `r += n` on a buffer reference becomes, and the `r` in its source.
        const REPEATS_TARGET = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    /// All of the expression.
    pub span: Span,
    /// The operator, or the name of the variable or function.
    pub at: Span,
    /// The precision of the result.
    pub precision: Precision,
    /// The precision that the operation works at, where it is not the result's: comparisons and built-in calls.
    pub operation_precision: Precision,
    pub constness: Constness,
    pub flags: ExprFlags,
}

impl Expr {
    /// The precision that decides whether the instruction is relaxed.
    pub fn working_precision(&self) -> Precision {
        if self.operation_precision == Precision::None { self.precision } else { self.operation_precision }
    }
}
