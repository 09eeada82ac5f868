//! Which place in the source a node is said to be at.

use glissa_ir::{Expr, ExprKind, Function, FunctionId, LoopKind, Stmt, StmtKind};
use glissa_source::Span;

use crate::code::Code;
use crate::debug::Position;
use crate::input::Input;
use crate::module::Module;

pub(super) fn column_of(input: &Input, span: Span) -> u32 {
    input.sources.locate(span).map_or(0, |location| location.column)
}

/// The `)` that ends a function's parameters, which is where the function is said to be.
fn header_end(input: &Input, function: &Function) -> Span {
    if input.options.debug.has_spans_for_lines {
        return function.span;
    }
    let last = function
        .parameters
        .last()
        .map_or(function.span, |&last| input.ir[last].span.end())
        .position()
        .max(function.span.position());
    (last..function.end.position()).map(Span::at).find(|&span| is_token(input, span, b")")).unwrap_or(function.span)
}

fn is_token(input: &Input, span: Span, text: &[u8]) -> bool {
    input.sources.region(span).is_some_and(|region| {
        input.sources.file(region.file).text.get(region.start as usize..region.end as usize) == Some(text)
    })
}

/// The token at which an expression is said to be: its operator, or the `)` of a call. What has one operand and no
/// operator is where that operand is.
pub fn expression_place<'e>(input: &'e Input, mut expr: &'e Expr) -> Span {
    loop {
        expr = match expr.kind {
            ExprKind::Convert(operand) | ExprKind::CopyObject(operand) => &input.ir[operand],
            // Braces are where the name that they initialize is, which stands before them.
            ExprKind::Construct(_) if expr.at < expr.span.start() => return expr.at,
            ExprKind::Construct(_) if input.ir.types.scalar_of(expr.ty).is_none() => return expr.span.end(),
            ExprKind::Builtin(_, arguments) | ExprKind::Construct(arguments)
                if let [operand] = input.ir.arguments[arguments] =>
            {
                &input.ir[operand]
            }

            ExprKind::Call(..) | ExprKind::Builtin(..) | ExprKind::Construct(_) => return expr.span.end(),
            _ => return expr.at,
        };
    }
}

/// Whether the position moves to an expression only after its operands, as for `mix(a, b, c)`.
pub fn is_placed_late(expr: &Expr) -> bool {
    let ExprKind::Builtin(builtin, arguments) = expr.kind else { return false };
    arguments.len() > 1 && !glissa_builtins::is_texturing(builtin)
}

/// The declaration or constructor that spells the type of an expression.
pub fn type_place<'e>(input: &'e Input, mut expr: &'e Expr) -> Option<Span> {
    let ir = input.ir;
    loop {
        let next = match expr.kind {
            ExprKind::Variable(id) => return Some(ir[id].span),
            ExprKind::Member(base, index) => {
                return Some(ir.types.struct_of(ir[base].ty)?.members[index as usize].span);
            }
            ExprKind::Call(function, _) => return Some(ir[function].span),
            ExprKind::Index(base, _) | ExprKind::Unary(_, base) | ExprKind::Assign(_, base, _) => base,
            ExprKind::Binary(_, left, right) => {
                if ir[left].ty == expr.ty {
                    left
                } else {
                    right
                }
            }
            ExprKind::Builtin(_, list) => *ir.arguments[list].iter().rfind(|&&argument| ir[argument].ty == expr.ty)?,
            _ => return Some(expr.span),
        };
        expr = &ir[next];
    }
}

/// The token at which a statement is said to be. Braces take that of their first statement.
pub fn statement_place(input: &Input, statement: &Stmt) -> Span {
    match &statement.kind {
        &StmtKind::Expr(expr) => expression_place(input, &input.ir[expr]),
        StmtKind::Declare(..) => statement.span.end(),
        StmtKind::Block(body) => match &body[..] {
            [first, ..] if body.last().is_some_and(|last| last.span.start() != statement.span.start()) => {
                statement_place(input, first)
            }
            _ => statement.span,
        },
        StmtKind::Loop(repeated) if let (LoopKind::DoWhile, Some(test)) = (repeated.kind, repeated.test) => {
            // The tree has no span for the `while`, so look for it among the few tokens before the test.
            let before = (statement.span.position()..input.ir[test].span.position()).rev().map(Span::at);
            before.take(16).find(|&span| is_token(input, span, b"while")).unwrap_or(input.ir[test].span)
        }
        _ => statement.span,
    }
}

pub(super) fn at_header(module: &mut Module, function: &Function) {
    if module.debug.is_tracking() {
        module.move_to(header_end(module.input, function));
    }
}

/// Where a function is declared. The entry point is in the first file, whatever `#line` says.
pub fn at_declaration(module: &mut Module, id: FunctionId) {
    let function = &module.input.ir[id];
    if let Some(first) = module.debug.position
        && Some(id) == module.input.entry_function()
        && !module.input.options.debug.has_spans_for_lines
    {
        let line = module.input.sources.line(header_end(module.input, function)) as u32;
        module.debug.position = Some(Position { line, ..first });
    } else {
        at_header(module, function);
    }
}

/// States the current position in an `OpLine` before the current `OpFunction`.
pub(super) fn state_function_line(code: &mut Code, function: &Function) {
    if code.module.debug.is_tracking() && !code.input.options.debug.non_semantic {
        let Position { file, line } = code.module.position();
        let column = column_of(code.input, header_end(code.input, function));
        code.set_function_line([file, line, column]);
    }
}
