//! `unreachable-code` and `implicit-fallthrough`: whether control gets from one statement to the next.

use glissa_ir::{Ir, Jump, Stmt, StmtKind, Switch};
use glissa_source::{Code, Diagnostic, Span};

use crate::Program;
use crate::findings::Findings;

/// The ways in which control can leave a statement and stay in the function.
#[derive(Clone, Copy, Default)]
struct Ways {
    /// It goes on to the next statement.
    ends: bool,
    breaks: bool,
    continues: bool,
}

impl Ways {
    const END: Ways = Ways { ends: true, breaks: false, continues: false };

    fn or(self, other: Ways) -> Ways {
        Ways {
            ends: self.ends || other.ends,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

pub fn check(program: &Program, body: &[Stmt], findings: &mut Findings) {
    list(program, body, findings);
}

/// What follows `if (CONSTANT) return;` in a list of statements.
pub fn disabled_tail(ir: &Ir, body: &[Stmt]) -> Option<Span> {
    fn jumps(body: &[Stmt]) -> bool {
        match body.last().map(|last| &last.kind) {
            Some(StmtKind::Block(inner)) => jumps(inner),
            last => matches!(last, Some(StmtKind::Return(_) | StmtKind::Jump(_))),
        }
    }
    let always_jumps = |statement: &Stmt| match &statement.kind {
        StmtKind::If(branches, _) => ir.constant_integer(branches[0].condition) == Some(1) && jumps(&branches[0].body),
        _ => false,
    };
    super::span_of(&body[body.iter().position(always_jumps)? + 1..])
}

fn list(program: &Program, body: &[Stmt], findings: &mut Findings) -> Ways {
    let mut ways = Ways::END;
    for (index, next) in body.iter().enumerate() {
        if !ways.ends {
            report_unreachable(program, &body[index - 1], &body[index..], findings);
            break;
        }
        ways = Ways { ends: false, ..ways }.or(statement(program, next, findings));
    }
    ways
}

/// Conditions count as unknown even if they are constant, since a constant is often a setting.
fn statement(program: &Program, statement: &Stmt, findings: &mut Findings) -> Ways {
    match &statement.kind {
        StmtKind::Block(body) => list(program, body, findings),
        StmtKind::If(branches, otherwise) => {
            let otherwise = list(program, otherwise.as_deref().unwrap_or_default(), findings);
            branches.iter().fold(otherwise, |ways, branch| ways.or(list(program, &branch.body, findings)))
        }
        StmtKind::Switch(switch) => cases(program, switch, findings),
        StmtKind::Loop(repeated) => {
            let body = list(program, &repeated.body, findings);
            let is_true = |test| {
                program.ir.constant_integer(test) == Some(1)
                    && program.shader.quote(program.ir[test].span) == Some("true")
            };
            Ways { ends: body.breaks || !repeated.test.is_none_or(is_true), ..Ways::default() }
        }
        StmtKind::Jump(Jump::Break) => Ways { breaks: true, ..Ways::default() },
        StmtKind::Jump(Jump::Continue) => Ways { continues: true, ..Ways::default() },
        StmtKind::Jump(Jump::Demote) | StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Label(_) => Ways::END,
        StmtKind::Jump(_) | StmtKind::Return(_) => Ways::default(),
    }
}

fn cases(program: &Program, switch: &Switch, findings: &mut Findings) -> Ways {
    let is_label = |statement: &Stmt| matches!(statement.kind, StmtKind::Label(_));
    let has_default = switch.body.iter().any(|statement| matches!(statement.kind, StmtKind::Label(None)));
    let mut all = Ways::default();
    let mut falls_from = None;
    for case in switch.body.chunk_by(|_, next| !is_label(next)).filter(|case| is_label(&case[0])) {
        if let Some(last) = falls_from {
            report_fallthrough(program, last, case[0].span, findings);
        }
        let ways = list(program, case, findings);
        // Only the last case can run off the end of the `switch`.
        all = ways.or(Ways { ends: false, ..all });
        falls_from = match case {
            [_label, .., last] if ways.ends => Some(last.span),
            _ => None,
        };
    }
    Ways { ends: all.ends || all.breaks || !has_default, breaks: false, continues: all.continues }
}

fn report_fallthrough(program: &Program, last: Span, label: Span, findings: &mut Findings) {
    if !findings.wants(Code::ImplicitFallthrough) {
        return;
    }
    // A comment such as `// falls through` says that it is meant.
    let between = program.shader.bytes(last.end().to(label.start())).to_ascii_lowercase();
    let says = |word: &str| memchr::memmem::find(&between, word.as_bytes()).is_some();
    if !(says("fall") && says("thr")) {
        findings.push(
            Diagnostic::new(Code::ImplicitFallthrough, label, "the case before this one falls through into it")
                .label(last, "no `break` follows this")
                .help("add `break;`, or the comment `// falls through`"),
        );
    }
}

fn report_unreachable(program: &Program, jump: &Stmt, rest: &[Stmt], findings: &mut Findings) {
    let shader = program.shader;
    // A `break` or a plain `return` after a jump is there for form's sake, or for a driver that wants it.
    let is_formal = |statement: &Stmt| match statement.kind {
        StmtKind::Jump(_) | StmtKind::Return(None) => true,
        StmtKind::Return(Some(value)) => {
            program.ir.constant(value).is_some() || !matches!(jump.kind, StmtKind::Return(_))
        }
        _ => false,
    };
    let Some(first) = rest.iter().find(|statement| !is_formal(statement)) else { return };
    // Under another `#if`, the jump may be gone.
    let stretch = jump.span.to(first.span.start());
    if shader.is_own(jump.span) && shader.is_own(first.span.start()) && !shader.bytes(stretch).contains(&b'#') {
        findings.push(
            Diagnostic::new(Code::UnreachableCode, first.span.start(), "this code cannot be reached")
                .label(jump.span.start(), "no path goes on after this statement"),
        );
    }
}
