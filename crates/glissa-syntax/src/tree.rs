//! The syntax tree. Every node is `Copy`; `tree[id]` gives a node and `tree[list]` a slice.
//!
//! Nesting is limited by the parser, so a walk may recurse, with one exception: chains that lean left are as long
//! as the source. Those are the `left` of [`ExprKind::Binary`] and [`ExprKind::Comma`].

use std::ops::Index;

use glissa_language::BasicType;
pub use glissa_language::QualifierWord;
pub use glissa_preprocess::Literal;
use glissa_source::{Arena, Id, List, Name, Span};

pub type ExprId = Id<Expr>;
pub type StmtId = Id<Stmt>;
pub type TypeId = Id<TypeSpecifier>;
pub type DeclarationId = Id<Declaration>;

macro_rules! tree {
    ($($field:ident: $node:ty,)*) => {
        #[derive(Debug, Default)]
        pub struct Tree {
            /// Neighbouring declarations at file scope, in order.
            pub items: Vec<Item>,
            $(pub(crate) $field: Arena<$node>,)*
        }

        impl Tree {
            pub(crate) fn clear(&mut self) {
                self.items.clear();
                $(self.$field.clear();)*
            }
        }

        $(
            impl Index<Id<$node>> for Tree {
                type Output = $node;

                #[inline]
                fn index(&self, id: Id<$node>) -> &$node {
                    &self.$field[id]
                }
            }

            impl Index<List<$node>> for Tree {
                type Output = [$node];

                #[inline]
                fn index(&self, list: List<$node>) -> &[$node] {
                    &self.$field[list]
                }
            }

            impl Store<$node> for Tree {
                fn nodes(&mut self) -> &mut Arena<$node> {
                    &mut self.$field
                }
            }
        )*
    };
}

tree! {
    exprs: Expr,
    expr_ids: ExprId,
    stmts: Stmt,
    stmt_ids: StmtId,
    branches: Branch,
    types: TypeSpecifier,
    type_arguments: TypeArgument,
    dimensions: Dimension,
    qualifiers: Qualifier,
    layout_items: LayoutItem,
    declarations: Declaration,
    declarators: Declarator,
    members: Member,
    parameters: Parameter,
    attributes: Attribute,
    idents: Ident,
    spirvs: Spirv,
}

/// Gives access to the arena that holds nodes of type `T`.
pub(crate) trait Store<T> {
    fn nodes(&mut self) -> &mut Arena<T>;
}

impl Tree {
    /// A tree with room for about as many nodes as real shaders make of so many tokens.
    pub(crate) fn for_tokens(count: usize) -> Tree {
        Tree {
            items: Vec::with_capacity(16),
            exprs: Arena::with_capacity(count / 2),
            expr_ids: Arena::with_capacity(count / 6),
            stmts: Arena::with_capacity(count / 10),
            stmt_ids: Arena::with_capacity(count / 10),
            types: Arena::with_capacity(count / 7),
            qualifiers: Arena::with_capacity(count / 8),
            layout_items: Arena::with_capacity((count / 8).min(32)),
            declarations: Arena::with_capacity(8 + count / 16),
            declarators: Arena::with_capacity(count / 8),
            ..Tree::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    Declaration(DeclarationId),
    /// `body` is a [`StmtKind::Block`].
    Function {
        prototype: Prototype,
        body: StmtId,
    },
    /// A `;` on its own, which not every version allows.
    Empty(Span),
}

// Declarations

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    /// Includes the `;`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclarationKind {
    /// `const float a = 1.0, b[2];`. There are no declarators in `struct S { … };` or `float;`.
    Variables {
        ty: FullType,
        declarators: List<Declarator>,
    },
    Prototype(Prototype),
    /// `precision highp float;`
    Precision {
        precision: Precision,
        ty: TypeId,
    },
    Block(Block),
    /// `layout(std140) uniform;` has no names; `invariant a, b;` and `layout(buffer_reference) buffer B;` do.
    Qualifiers {
        qualifiers: List<Qualifier>,
        names: List<Ident>,
    },
    /// `spirv_execution_mode(…);` and `spirv_execution_mode_id(…);`
    SpirvExecutionMode {
        by_id: bool,
        arguments: Id<Spirv>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub name: Ident,
    pub dimensions: List<Dimension>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub equals: Span,
    /// May be an [`ExprKind::InitializerList`].
    pub value: ExprId,
}

/// One pair of brackets. The outermost dimension comes first in a list.
#[derive(Clone, Copy, Debug)]
pub struct Dimension {
    pub size: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub qualifiers: List<Qualifier>,
    pub name: Ident,
    pub members: List<Member>,
    pub instance: Option<Ident>,
    pub dimensions: List<Dimension>,
}

/// One line of a structure or block.
#[derive(Clone, Copy, Debug)]
pub enum Member {
    /// The declarators have no initializers.
    Fields { ty: FullType, declarators: List<Declarator> },
    /// A block within a heap block (GL_EXT_structured_descriptor_heap). Its name may be [`Name::EMPTY`].
    Block(Block),
}

#[derive(Clone, Copy, Debug)]
pub struct Prototype {
    pub result: FullType,
    pub name: Ident,
    /// `f(void)` has one unnamed parameter of type `void`.
    pub parameters: List<Parameter>,
    /// A closing `...`.
    pub variadic: Option<Span>,
    /// Those before and those after the prototype, in order.
    pub attributes: List<Attribute>,
    /// `spirv_instruction(…)`
    pub instruction: Option<Id<Spirv>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub ty: FullType,
    pub name: Option<Ident>,
    pub dimensions: List<Dimension>,
    /// GLSL has no default values. One is parsed for the sake of a clear error.
    pub default: Option<Initializer>,
    pub span: Span,
}

/// `name` or `name(arguments)` within `[[ ]]`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Ident,
    pub arguments: List<ExprId>,
}

// Types

#[derive(Clone, Copy, Debug)]
pub struct FullType {
    pub qualifiers: List<Qualifier>,
    pub specifier: TypeId,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier {
    pub kind: TypeKind,
    /// What stands in `< >`.
    pub arguments: List<TypeArgument>,
    pub dimensions: List<Dimension>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind {
    Basic(BasicType),
    Named(Name),
    Struct {
        name: Option<Ident>,
        members: List<Member>,
    },
    /// `spirv_type(…)`
    Spirv(Id<Spirv>),
}

/// A type's name that is no keyword arrives as an [`ExprKind::Name`].
#[derive(Clone, Copy, Debug)]
pub enum TypeArgument {
    Type(TypeId),
    Value(ExprId),
}

/// The arguments of any `spirv_…(…)` form of GL_EXT_spirv_intrinsics.
#[derive(Clone, Copy, Debug)]
pub struct Spirv {
    /// `extensions = ["…"]`, each string's text as a name.
    pub extensions: List<Ident>,
    /// `capabilities = [1, 2]`
    pub capabilities: List<ExprId>,
    /// `set = "…"`
    pub set: Option<Ident>,
    /// `id = 1`, or the leading number of a decoration, storage class or execution mode.
    pub id: Option<ExprId>,
    pub operands: List<TypeArgument>,
    pub span: Span,
}

// Qualifiers

#[derive(Clone, Copy, Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum QualifierKind {
    Word(QualifierWord),
    Precision(Precision),
    Layout(List<LayoutItem>),
    /// `subroutine`, or `subroutine(A, B)`.
    Subroutine(List<Ident>),
    SpirvDecorate(Id<Spirv>),
    SpirvDecorateId(Id<Spirv>),
    SpirvDecorateString(Id<Spirv>),
    SpirvStorageClass(Id<Spirv>),
}

/// `name` or `name = value`, spelt as in the source.
#[derive(Clone, Copy, Debug)]
pub struct LayoutItem {
    pub name: Ident,
    pub value: Option<ExprId>,
    /// The value is one literal, without even parentheses.
    pub is_literal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Low,
    Medium,
    High,
}

// Statements

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// From the keyword, after any attributes, to the closing `;` or `}`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Empty,
    Declaration(DeclarationId),
    Expression(ExprId),
    Block(List<StmtId>),
    /// `if … else if … else …`, with one branch for each `if`.
    If {
        branches: List<Branch>,
        otherwise: Option<StmtId>,
    },
    /// Labels are statements of `body`, in order.
    Switch {
        attributes: List<Attribute>,
        selector: ExprId,
        body: List<StmtId>,
    },
    Case(ExprId),
    Default,
    While {
        attributes: List<Attribute>,
        condition: Condition,
        body: StmtId,
    },
    DoWhile {
        attributes: List<Attribute>,
        body: StmtId,
        condition: ExprId,
    },
    For {
        attributes: List<Attribute>,
        init: StmtId,
        condition: Option<Condition>,
        step: Option<ExprId>,
        body: StmtId,
    },
    Return(Option<ExprId>),
    Jump(Jump),
    /// Already reported.
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub attributes: List<Attribute>,
    /// The `if`.
    pub keyword: Span,
    pub condition: ExprId,
    pub body: StmtId,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Expression(ExprId),
    /// `bool b = f()`: [`DeclarationKind::Variables`] with one initialized declarator.
    Declaration(DeclarationId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Discard,
    Demote,
    TerminateInvocation,
    /// `terminateRayEXT`
    TerminateRay,
    /// `ignoreIntersectionEXT`
    IgnoreIntersection,
}

// Expressions

/// Parentheses leave no node.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// Each `at` is the operator's own token.
#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Name),
    Unary {
        op: UnaryOp,
        at: Span,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        at: Span,
        left: ExprId,
        right: ExprId,
    },
    /// `op` is that of a compound assignment.
    Assign {
        op: Option<BinaryOp>,
        at: Span,
        target: ExprId,
        value: ExprId,
    },
    /// `at` is the `?`.
    Conditional {
        at: Span,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Comma {
        at: Span,
        left: ExprId,
        right: ExprId,
    },
    /// `at` is the `[`.
    Index {
        at: Span,
        base: ExprId,
        index: ExprId,
    },
    Field {
        base: ExprId,
        field: Ident,
    },
    /// `base.length()`, under any name.
    Method {
        base: ExprId,
        method: Ident,
        arguments: List<ExprId>,
    },
    /// A function, or the constructor of a named type. `f(void)` has no arguments.
    Call {
        callee: Ident,
        arguments: List<ExprId>,
    },
    /// A constructor whose type is a keyword or has dimensions: `vec2(…)`, `S[2](…)`.
    Construct {
        ty: TypeId,
        arguments: List<ExprId>,
    },
    /// `(float) x` (GL_NV_explicit_typecast). The parser has checked the extension.
    Cast {
        ty: TypeId,
        operand: ExprId,
    },
    /// `{ a, b }` or `{ }`, in an initializer only.
    InitializerList(List<ExprId>),
    /// Already reported.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Negate,
    Not,
    Complement,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Xor,
    Or,
}
