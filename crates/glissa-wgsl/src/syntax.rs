//! WGSL's expressions and statements. An expression is its text, with what is needed to put it into another.

use std::fmt;

/// Which operators take an expression without parentheses. Later ones bind tighter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// WGSL has no order among the bitwise operators and the shifts, nor between those and the others.
    Unordered,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Unary,
    Primary,
}

#[derive(Clone)]
pub struct Expr {
    pub text: String,
    precedence: Precedence,
    /// The operator at the top, and the length of the text before it.
    operator: Option<(&'static str, usize)>,
    /// How deep it nests. A name, a member of one and a literal have 0.
    pub depth: u32,
    /// Whether WGSL evaluates it before the shader runs. An overflow in such an expression is an error.
    pub is_constant: bool,
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    pub fn name(text: impl Into<String>) -> Expr {
        Expr { text: text.into(), precedence: Precedence::Primary, operator: None, depth: 0, is_constant: false }
    }

    pub fn constant(text: impl Into<String>) -> Expr {
        let name = Expr::name(text);
        let precedence = if name.text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
        Expr { precedence, is_constant: true, ..name }
    }

    /// The call of a built-in function, or a constructor.
    pub fn call(name: &str, arguments: &[Expr]) -> Expr {
        let mut text = String::with_capacity(name.len() + arguments.iter().map(|it| it.text.len() + 4).sum::<usize>());
        text.push_str(name);
        text.push('(');
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                text.push_str(", ");
            }
            // In `f(a < b, c > d)`, WGSL would read `<b, c>` as the arguments of a template.
            let opens_template = index + 1 < arguments.len()
                && argument.precedence <= Precedence::Comparison
                && argument.text.contains(" < ");
            argument.append_to(&mut text, opens_template);
        }
        text.push(')');
        let depth = 1 + arguments.iter().map(|it| it.depth).max().unwrap_or(0);
        Expr { depth, is_constant: arguments.iter().all(|it| it.is_constant), ..Expr::name(text) }
    }

    /// The call of a function that the shader declares.
    pub fn call_own(name: &str, arguments: &[Expr]) -> Expr {
        Expr { is_constant: false, ..Expr::call(name, arguments) }
    }

    pub fn unary(self, operator: &str) -> Expr {
        let mut text = operator.to_owned();
        self.append_to(&mut text, self.precedence < Precedence::Primary);
        Expr { text, precedence: Precedence::Unary, operator: None, depth: self.depth + 1, ..self }
    }

    pub fn binary(self, operator: &'static str, right: &Expr) -> Expr {
        use Precedence::*;
        let (precedence, least_left, least_right) = match operator {
            "*" | "/" | "%" => (Product, Product, Unary),
            "+" | "-" => (Sum, Sum, Product),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => (Comparison, Sum, Sum),
            "&&" => (And, Comparison, Comparison),
            "||" => (Or, Comparison, Comparison),
            _ => (Unordered, Unary, Unary),
        };
        let is_chain = matches!(precedence, And | Or) && self.precedence == precedence;
        let mut text = if self.precedence < least_left && !is_chain { format!("({self})") } else { self.text };
        let length = text.len();
        text.reserve(operator.len() + right.text.len() + 4);
        text.extend([" ", operator, " "]);
        right.append_to(&mut text, right.precedence < least_right);
        Expr {
            text,
            precedence,
            operator: Some((operator, length)),
            depth: 1 + self.depth.max(right.depth),
            is_constant: self.is_constant && right.is_constant,
        }
    }

    fn followed_by(self, suffix: &[&str]) -> Expr {
        let mut text = if self.precedence < Precedence::Primary { format!("({self})") } else { self.text };
        text.reserve(suffix.iter().map(|it| it.len()).sum());
        text.extend(suffix.iter().copied());
        Expr { text, precedence: Precedence::Primary, operator: None, ..self }
    }

    /// A member or a swizzle.
    pub fn member(self, name: &str) -> Expr {
        self.followed_by(&[".", name])
    }

    pub fn element(self, index: u32) -> Expr {
        self.followed_by(&["[", &index.to_string(), "]"])
    }

    pub fn index(self, index: &Expr) -> Expr {
        let depth = if index.depth == 0 { self.depth } else { self.depth.max(index.depth + 1) };
        let is_constant = self.is_constant && index.is_constant;
        Expr { depth, is_constant, ..self.followed_by(&["[", &index.text, "]"]) }
    }

    /// What a pointer parameter points to.
    pub fn pointee(name: &str) -> Expr {
        Expr { depth: 0, ..Expr::name(name).unary("*") }
    }

    pub fn address(self) -> Expr {
        match self.text.strip_prefix('*') {
            Some(pointer) => Expr::name(pointer),
            None => self.unary("&"),
        }
    }

    /// The operator and the right operand, if the expression is `target + …` or the like.
    pub fn update_of(&self, target: &Expr) -> Option<(&'static str, &str)> {
        let (operator, length) = self.operator?;
        let is_compound = matches!(self.precedence, Precedence::Unordered | Precedence::Sum | Precedence::Product);
        (is_compound && self.text[..length] == target.text)
            .then(|| (operator, &self.text[length + operator.len() + 2..]))
    }

    fn append_to(&self, text: &mut String, is_parenthesized: bool) {
        text.extend(if is_parenthesized { ["(", &self.text, ")"] } else { ["", &self.text, ""] });
    }
}

pub type Block = Vec<Stmt>;

pub enum Stmt {
    /// `last_use` is the position of the last instruction that needs the name.
    Declare {
        keyword: &'static str,
        name: String,
        value: Expr,
        last_use: usize,
    },
    Assign(Expr, Expr),
    /// A call, or another statement without parts.
    Simple(String),
    If {
        condition: Expr,
        is_negated: bool,
        then: Block,
        otherwise: Block,
    },
    Loop {
        body: Block,
        continuing: Block,
        break_if: Option<Expr>,
    },
    /// With only a test, it is a `while`.
    For {
        first: Option<Box<Stmt>>,
        test: Expr,
        step: Option<Box<Stmt>>,
        body: Block,
    },
    /// Each case has its labels as text.
    Switch {
        selector: Expr,
        cases: Vec<(String, Block)>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
}

impl Stmt {
    pub fn guard(condition: Expr, then: Block) -> Stmt {
        Stmt::If { condition, is_negated: false, then, otherwise: Vec::new() }
    }
}

/// Whether WGSL's analysis of behaviours finds a way to the end of a block. It demands a `return` there if it does, and
/// warns of one if it does not.
pub fn reaches_end(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::Return(_) | Stmt::Break | Stmt::Continue) => false,
        Some(Stmt::If { then, otherwise, .. }) => reaches_end(then) || reaches_end(otherwise),
        Some(Stmt::Switch { cases, .. }) => cases.iter().any(|(_, body)| reaches_end(body) || breaks(body)),
        // Each loop has a `break`, if need be one that is never taken.
        _ => true,
    }
}

/// How deep statements nest. Browsers count a statement and its block apart, but an `else if` as one level.
pub fn depth(block: &[Stmt]) -> usize {
    let of_statement = |statement: &Stmt| match statement {
        Stmt::If { then, otherwise, .. } if let [Stmt::If { .. }] = otherwise[..] => {
            (2 + depth(then)).max(1 + depth(otherwise))
        }
        Stmt::If { then, otherwise, .. } => 2 + depth(then).max(depth(otherwise)),
        // `break if` is a statement in the block of `continuing`.
        Stmt::Loop { body, continuing, .. } => 2 + depth(body).max(2 + depth(continuing)),
        Stmt::For { body, .. } => 2 + depth(body),
        Stmt::Switch { cases, .. } => 3 + cases.iter().map(|(_, body)| depth(body)).max().unwrap_or(0),
        _ => 1,
    };
    block.iter().map(of_statement).max().unwrap_or(0)
}

/// Whether a block has a `break` that ends the construct around it.
fn breaks(block: &[Stmt]) -> bool {
    block.iter().any(|statement| match statement {
        Stmt::If { then, otherwise, .. } => breaks(then) || breaks(otherwise),
        other => matches!(other, Stmt::Break),
    })
}
