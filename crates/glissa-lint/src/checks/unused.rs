//! `unused-variable`, `unused-parameter` and `unused-function`: declarations that nothing needs.

use glissa_ir::walk::statements;
use glissa_ir::{Direction, ExprKind, FunctionId, Stmt, StmtKind, Storage, Variable, VariableId};
use glissa_preprocess::TokenKind;
use glissa_source::{Code, Diagnostic, Edit, Name, Span};

use crate::Program;
use crate::arguments::direction;
use crate::findings::Findings;
use crate::places::variable_of;
use crate::spans::whole_span;

/// Whether a declaration is this shader's alone, and does not say with a `_` that it may go unused.
fn is_suspect(program: &Program, name: Name, span: Span) -> bool {
    name != Name::EMPTY && !program.shader.names.text(name).starts_with('_') && program.shader.is_own(span)
}

/// Whether a variable is suspect, and no text that the preprocessor has left out of its function names it.
fn is_suspect_in(program: &Program, variable: VariableId, function: FunctionId) -> bool {
    let Variable { name, span, .. } = program.ir[variable];
    is_suspect(program, name, span) && !program.mentions.within(name, whole_span(&program.ir[function]))
}

fn never_used(program: &Program, code: Code, what: &str, name: Name, span: Span) -> Diagnostic {
    Diagnostic::new(code, span, format!("the {what} `{}` is never used", program.shader.names.text(name)))
}

pub fn check_local(program: &Program, function: FunctionId, statement: &Stmt, findings: &mut Findings) {
    let ir = program.ir;
    let StmtKind::Declare(variable, initializer) = statement.kind else { return };
    if ir[variable].used || !findings.wants(Code::UnusedVariable) || !is_suspect_in(program, variable, function) {
        return;
    }
    let finding = never_used(program, Code::UnusedVariable, "variable", ir[variable].name, ir[variable].span);
    let value = initializer.and_then(|assignment| ir.operands(assignment).last());
    let has_effects = value.is_some_and(|value| program.effects.has_any(ir, value));
    findings.push(match declaration_of(program, ir[variable].span) {
        Some(span) if !has_effects => finding.help("remove it").edit(Edit::Replace(span, String::new())),
        _ => finding,
    });
}

/// Finds the local variables that are assigned to, and never read.
pub fn check_unread(program: &Program, findings: &mut Findings) {
    if !findings.wants(Code::UnusedVariable) {
        return;
    }
    let ir = program.ir;
    // Each mention counts as a read, until it turns out to be the target of an assignment.
    let mut reads = vec![0u32; ir.variables.len()];
    for expr in program.shader.expressions() {
        if let ExprKind::Variable(variable) = ir[expr].kind {
            reads[variable.index()] += 1;
        }
    }
    for &function in &program.shader.unit.functions {
        let mut declared = Vec::new();
        for statement in statements(ir[function].statements()) {
            // The value of a whole statement goes nowhere, so its target is no read.
            let assignment = match statement.kind {
                StmtKind::Declare(variable, initializer) => {
                    declared.push(variable);
                    initializer
                }
                StmtKind::Expr(expr) => Some(expr),
                _ => None,
            };
            if let Some(ExprKind::Assign(None, target, _)) = assignment.map(|expr| ir[expr].kind)
                && let Some(target) = variable_of(ir, target)
            {
                reads[target.index()] = reads[target.index()].saturating_sub(1);
            }
        }
        for id in declared {
            let variable = &ir[id];
            if reads[id.index()] == 0
                && variable.used
                && variable.qualifiers.storage == Storage::Temporary
                && is_suspect_in(program, id, function)
            {
                let message =
                    format!("the variable `{}` is written, but never read", program.shader.names.text(variable.name));
                findings.push(Diagnostic::new(Code::UnusedVariable, variable.span, message));
            }
        }
    }
}

/// The whole statement, if it is `type name …;` within braces and declares nothing else.
fn declaration_of(program: &Program, name: Span) -> Option<Span> {
    use TokenKind::*;
    let shader = program.shader;
    let [.., before, ty] = shader.tokens_before(name) else { return None };
    if !matches!(before.kind, Semicolon | LeftBrace | RightBrace) || ty.kind != Identifier {
        return None;
    }
    let mut depth = 0;
    for token in shader.tokens_from(name) {
        match token.kind {
            LeftParen | LeftBrace => depth += 1,
            RightParen | RightBrace => depth -= 1,
            Comma if depth == 0 => return None,
            Semicolon => {
                let span = ty.span().to(token.span());
                return (shader.is_written(span) && !shader.bytes(span).contains(&b'#')).then_some(span);
            }
            _ => {}
        }
    }
    None
}

pub fn check_declarations(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    let unit = program.shader.unit;
    let mut is_called = vec![false; ir.functions.len()];
    for (callee, _) in unit.functions.iter().flat_map(|&id| &ir[id].calls).chain(&unit.initializer_calls) {
        is_called[callee.index()] = true;
    }
    if findings.wants(Code::UnusedParameter) {
        check_parameters(program, findings);
    }
    if !program.effects.is_whole_stage {
        return;
    }
    let is_unused = |name, span| is_suspect(program, name, span) && !program.mentions.anywhere(name);
    for &id in unit.functions.iter().filter(|&&id| !is_called[id.index()] && unit.entry_point != Some(id)) {
        if findings.wants(Code::UnusedFunction) && is_unused(ir[id].name, ir[id].span) {
            findings.push(never_used(program, Code::UnusedFunction, "function", ir[id].name, ir[id].span));
        }
    }
    // Inputs and resources are part of an interface, and a list of constants is a table.
    for variable in unit.globals.iter().map(|&id| &ir[id]).filter(|variable| !variable.used) {
        let is_private = matches!(variable.qualifiers.storage, Storage::Global | Storage::Shared);
        if is_private && findings.wants(Code::UnusedVariable) && is_unused(variable.name, variable.span) {
            findings.push(never_used(program, Code::UnusedVariable, "variable", variable.name, variable.span));
        }
    }
}

fn check_parameters(program: &Program, findings: &mut Findings) {
    let ir = program.ir;
    // A function that is an argument has the parameters that its user gives it.
    let mut is_argument = vec![false; ir.functions.len()];
    for expr in program.shader.expressions() {
        if let ExprKind::Function(function) = ir[expr].kind {
            is_argument[function.index()] = true;
        }
    }
    for &function in program.shader.unit.functions.iter().filter(|id| !is_argument[id.index()]) {
        for &parameter in &ir[function].parameters {
            if direction(ir, parameter) != Direction::Out
                && !ir[parameter].used
                && is_suspect_in(program, parameter, function)
            {
                let finding =
                    never_used(program, Code::UnusedParameter, "parameter", ir[parameter].name, ir[parameter].span);
                findings.push(finding.help("remove it, or start its name with `_`"));
            }
        }
    }
}
