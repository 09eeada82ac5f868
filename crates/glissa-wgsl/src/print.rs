//! Statements as indented text.

use std::fmt::Write;

use crate::syntax::{Expr, Stmt};

const INDENT: &str = "    ";

/// Prints the statements in braces, with no line end after them. The line of the opening brace is at `level`.
pub fn block(text: &mut String, statements: &[Stmt], level: usize) {
    text.push_str("{\n");
    lines(text, statements, level + 1);
    close(text, level);
}

fn indent(text: &mut String, level: usize) {
    text.extend(std::iter::repeat_n(INDENT, level));
}

fn close(text: &mut String, level: usize) {
    indent(text, level);
    text.push('}');
}

fn lines(text: &mut String, statements: &[Stmt], level: usize) {
    for statement in statements {
        indent(text, level);
        print(text, statement, level);
        let is_compound =
            matches!(statement, Stmt::If { .. } | Stmt::Loop { .. } | Stmt::For { .. } | Stmt::Switch { .. });
        text.push_str(if is_compound { "\n" } else { ";\n" });
    }
}

fn print(text: &mut String, statement: &Stmt, level: usize) {
    match statement {
        Stmt::Declare { keyword, name, value, .. } => text.extend([keyword, " ", name, " = ", &value.text]),
        Stmt::Assign(target, value) => assignment(text, target, value),
        Stmt::Simple(line) => text.push_str(&line.text),
        Stmt::Break => text.push_str("break"),
        Stmt::Continue => text.push_str("continue"),
        Stmt::Return(None) => text.push_str("return"),
        Stmt::Return(Some(value)) => text.extend(["return ", &value.text]),
        Stmt::If { condition, is_negated, then, otherwise } => {
            _ = write!(text, "if {} ", if *is_negated { condition.clone().unary("!") } else { condition.clone() });
            block(text, then, level);
            match &otherwise[..] {
                [] => {}
                [next @ Stmt::If { .. }] => {
                    text.push_str(" else ");
                    print(text, next, level);
                }
                _ => {
                    text.push_str(" else ");
                    block(text, otherwise, level);
                }
            }
        }
        Stmt::Loop { body, continuing, break_if } => {
            text.push_str("loop {\n");
            lines(text, body, level + 1);
            if !continuing.is_empty() || break_if.is_some() {
                indent(text, level + 1);
                text.push_str("continuing {\n");
                lines(text, continuing, level + 2);
                if let Some(condition) = break_if {
                    indent(text, level + 2);
                    _ = writeln!(text, "break if {condition};");
                }
                close(text, level + 1);
                text.push('\n');
            }
            close(text, level);
        }
        Stmt::For { first: None, test, step: None, body } => {
            _ = write!(text, "while {test} ");
            block(text, body, level);
        }
        Stmt::For { first, test, step, body } => {
            text.push_str("for (");
            if let Some(first) = first {
                print(text, first, level);
            }
            _ = write!(text, "; {test}; ");
            if let Some(step) = step {
                print(text, step, level);
            }
            text.push_str(") ");
            block(text, body, level);
        }
        Stmt::Switch { selector, cases } => {
            _ = writeln!(text, "switch {selector} {{");
            for (labels, body) in cases {
                indent(text, level + 1);
                text.extend([if labels == "default" { "" } else { "case " }, labels, " "]);
                block(text, body, level + 1);
                text.push('\n');
            }
            close(text, level);
        }
    }
}

fn assignment(text: &mut String, target: &Expr, value: &Expr) {
    text.push_str(&target.text);
    match value.update_of(target) {
        // `*p++` would need parentheses to be read rightly by people.
        Some((operator @ ("+" | "-"), "1" | "1u")) if !target.text.starts_with('*') => {
            text.extend([operator, operator])
        }
        Some((operator, operand)) => text.extend([" ", operator, "= ", operand]),
        None => text.extend([" = ", &value.text]),
    }
}
