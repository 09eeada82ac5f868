//! WGSL's expressions and statements. An expression is its text, with what is needed to put it into another.

use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// Most expressions grow by a member or a short operand, which then needs no new memory.
const SPARE_BYTES: usize = 16;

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

/// It is one shared pointer, since expressions are moved and copied at every step. That also keeps the code small.
#[derive(Clone)]
pub struct Expr(Rc<Node>);

#[derive(Clone)]
pub struct Node {
    pub text: String,
    precedence: Precedence,
    /// The operator at the top, and the length of the text before it.
    operator: Option<(&'static str, usize)>,
    /// How deep it nests. A name, a member of one and a literal have 0.
    pub depth: u32,
    /// Whether WGSL evaluates it before the shader runs. An overflow in such an expression is an error.
    pub is_constant: bool,
}

impl Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Expr {
    pub fn name(text: impl Into<String>) -> Expr {
        Expr::primary(text.into())
    }

    fn primary(text: String) -> Expr {
        Expr(Rc::new(Node { text, precedence: Precedence::Primary, operator: None, depth: 0, is_constant: false }))
    }

    fn edit(&mut self) -> &mut Node {
        Rc::make_mut(&mut self.0)
    }

    pub fn constant(text: impl Into<String>) -> Expr {
        Expr::name(text).into_constant()
    }

    fn into_constant(mut self) -> Expr {
        let node = self.edit();
        node.is_constant = true;
        if node.text.starts_with('-') {
            node.precedence = Precedence::Unary;
        }
        self
    }

    /// The call of a built-in function, or a constructor.
    pub fn call(name: &str, arguments: &[Expr]) -> Expr {
        let length = name.len() + 2 + arguments.iter().map(|it| it.text.len() + 2).sum::<usize>();
        let mut text = String::with_capacity(length + SPARE_BYTES);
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
        let mut call = Expr::primary(text);
        let node = call.edit();
        node.depth = 1 + arguments.iter().map(|it| it.depth).max().unwrap_or(0);
        node.is_constant = arguments.iter().all(|it| it.is_constant);
        call
    }

    /// The call of a function that the shader declares.
    pub fn call_own(name: &str, arguments: &[Expr]) -> Expr {
        let mut call = Expr::call(name, arguments);
        call.edit().is_constant = false;
        call
    }

    pub fn unary(self, operator: &str) -> Expr {
        let mut text = operator.to_owned();
        self.append_to(&mut text, self.precedence < Precedence::Primary);
        let Node { depth, is_constant, .. } = *self;
        Expr(Rc::new(Node { text, precedence: Precedence::Unary, operator: None, depth: depth + 1, is_constant }))
    }

    pub fn binary(mut self, operator: &'static str, right: &Expr) -> Expr {
        use Precedence::*;
        let (precedence, least_left, least_right) = match operator {
            "*" | "/" | "%" => (Product, Product, Unary),
            "+" | "-" => (Sum, Sum, Product),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => (Comparison, Sum, Sum),
            "&&" => (And, And, Comparison),
            "||" => (Or, Or, Comparison),
            _ => (Unordered, Unary, Unary),
        };
        // WGSL does not order `&&` and `||` either.
        let least_left = if (self.precedence, precedence) == (And, Or) { Comparison } else { least_left };
        let node = self.extend(least_left, operator.len() + right.text.len() + 2);
        node.operator = Some((operator, node.text.len()));
        node.text.extend([" ", operator, " "]);
        right.append_to(&mut node.text, right.precedence < least_right);
        node.precedence = precedence;
        node.depth = 1 + node.depth.max(right.depth);
        node.is_constant &= right.is_constant;
        self
    }

    /// Makes room for more text, and puts the expression in parentheses if it binds less tightly than `least`.
    fn extend(&mut self, least: Precedence, bytes: usize) -> &mut Node {
        let needs_parentheses = self.precedence < least;
        if needs_parentheses || Rc::strong_count(&self.0) > 1 {
            let mut text = String::with_capacity(self.text.len() + bytes + SPARE_BYTES);
            self.append_to(&mut text, needs_parentheses);
            self.0 = Rc::new(Node { text, ..**self });
        }
        self.edit()
    }

    fn followed_by(mut self, suffix: &[&str]) -> Expr {
        let node = self.extend(Precedence::Primary, suffix.iter().map(|it| it.len()).sum());
        node.text.extend(suffix.iter().copied());
        node.precedence = Precedence::Primary;
        node.operator = None;
        self
    }

    /// A member or a swizzle.
    pub fn member(self, name: &str) -> Expr {
        self.followed_by(&[".", name])
    }

    pub fn element(self, index: u32) -> Expr {
        self.followed_by(&["[", &index.to_string(), "]"])
    }

    pub fn index(self, index: &Expr) -> Expr {
        let mut element = self.followed_by(&["[", &index.text, "]"]);
        let node = element.edit();
        if index.depth > 0 {
            node.depth = node.depth.max(index.depth + 1);
        }
        node.is_constant &= index.is_constant;
        element
    }

    /// What a pointer parameter points to.
    pub fn pointee(name: &str) -> Expr {
        let mut pointee = Expr::name(name).unary("*");
        pointee.edit().depth = 0;
        pointee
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
        if is_parenthesized { text.extend(["(", &self.text, ")"]) } else { text.push_str(&self.text) }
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
    /// A call, or the text of another statement without parts.
    Simple(Expr),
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
    /// A variable that starts as zero.
    pub fn variable(name: &str, type_name: &str) -> Stmt {
        Stmt::Simple(Expr::name(format!("var {name}: {type_name}")))
    }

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
