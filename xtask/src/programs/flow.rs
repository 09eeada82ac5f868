//! Branches, loops, switches and jumps. Each loop has a counter that nothing else can set back.

use glissa::Stage;

use super::{Access, Generator, Position};
use crate::dice::Dice;
use crate::generate::types::{Base, INT, Type};

/// The lines before and after a loop's body. `@` is its counter, `#` a small bound, and `%` an assignment. The other
/// signs are those of expressions.
const LOOPS: [(&str, &str); 28] = [
    ("for (int @ = 0; @ < #; @++) {", "}"),
    ("for (int @ = 0; @ < #; ++@) {", "}"),
    ("for (int @ = 0; @ < # && $b; @++) {", "}"),
    ("for (int @ = 0; @ < #; @++, %) {", "}"),
    ("for (int @ = #; @ > 0; @--) {", "}"),
    ("for (int @ = #; @ >= 0; @ -= 2) {", "}"),
    ("for (int @ = -1; # > @; @++) {", "}"),
    ("for (int @ = 1; @ <= #; @ *= 2) {", "}"),
    ("for (int @ = 6; @ != 0; @ >>= 1) {", "}"),
    ("for (uint @ = 0u; @ < uint(#); @++) {", "}"),
    ("for (uint @ = 2u; @ < 3u; @--) {", "}"),
    ("for (int @ = 0x7ffffffe; @ > 0; @++) {", "}"),
    ("for (int @ = 0; @ < #; @ += $b ? 1 : 2) {", "}"),
    ("for (int @ = 0; @ < #; @++) {", "if ($b) @++;\n}"),
    ("for (int @ = 0; ; @++) {\nif (@ >= #) break;", "}"),
    ("for (; @ < #; @++) {", "}"),
    ("while (@++ < #) {", "}"),
    ("while ($b && @ < #) {\n@++;", "}"),
    ("while (true) {\nif (++@ > #) break;", "}"),
    ("while (true) {\nif (@ < #) @++; else break;", "break;\n}"),
    ("do {", "} while (++@ < #);"),
    ("do {\n@++;", "} while (@ < # && $b);"),
    ("do {", "} while ($b ? ++@ < # : false);"),
    ("do {", "} while (false);"),
    ("do {\nif ($b) break;", "} while (++@ < #);"),
    ("do {\nif ($b) continue;", "if ($b) break;\n} while (++@ < #);"),
    ("for (int @ = 0; @ < #; @++) {\nif ($b) break;\nif ($b) continue;", "}"),
    ("for (int @ = 0; @ < #; @++) {\nif ($b) continue;", "if ($b) continue;\nif ($b) break;\n}"),
];

impl Generator {
    /// Statements in a scope of their own, which may end in a jump.
    fn body(&mut self, depth: usize, jump_odds: usize) {
        let outer_variables = self.variables.len();
        let outer_expressions = self.earlier.len();
        if !self.one_in(12) {
            self.statements(depth);
        }
        if self.one_in(jump_odds) {
            let jump = self.jump();
            self.line(jump);
        }
        self.variables.truncate(outer_variables);
        self.earlier.truncate(outer_expressions);
    }

    pub(super) fn leave(&mut self) -> String {
        self.result.clone().map_or("return;".into(), |ty| format!("return {};", self.expression(&ty, 2)))
    }

    /// It may be no jump at all, so that most runs get far.
    fn jump(&mut self) -> String {
        match self.below(8) {
            0..3 if self.position.can_continue => "continue;".into(),
            0..6 if self.position.can_break => "break;".into(),
            6 if self.stage == Stage::Fragment && self.one_in(3) => "discard;".into(),
            _ if self.result.is_some() || self.one_in(4) => self.leave(),
            _ => ";".into(),
        }
    }

    pub(super) fn guarded_jump(&mut self) {
        let condition = self.condition();
        let jump = self.jump();
        self.line(format!("if ({condition}) {jump}"));
    }

    pub(super) fn selection(&mut self, depth: usize) {
        let condition = self.condition();
        let hint = self.hint("[[flatten]] [[branch]]", 12);
        self.line(format!("{hint}if ({condition}) {{"));
        self.body(depth, 4);
        while self.one_in(5) {
            let condition = self.condition();
            self.line(format!("}} else if ({condition}) {{"));
            self.body(depth, 4);
        }
        if self.one_in(2) {
            self.line("} else {");
            self.body(depth, 4);
        }
        self.line("}");
    }

    fn hint(&mut self, hints: &'static str, odds: usize) -> &'static str {
        if self.one_in(odds) { self.word(hints) } else { "" }
    }

    pub(super) fn repetition(&mut self, depth: usize) {
        let outer = self.position;
        let counter = self.name("k");
        let (head, tail) = self.pick(&LOOPS);
        let bound = if self.one_in(3) { self.form("($e & 3)", &INT, 1) } else { self.word("0 1 2 2 2 3 3 3 4").into() };
        self.position = Position { can_break: true, can_continue: true, rounds: outer.rounds * 3 };
        let assignment = if head.contains('%') { self.assigned() } else { String::new() };
        let [head, tail] = [head, tail].map(|form| {
            let form = form.replace('@', &counter).replace('#', &bound).replace(", %", &format!(", {assignment}"));
            self.fill(&form, &INT, 1)
        });
        let is_inner = head.starts_with("for (int") || head.starts_with("for (uint");
        if !is_inner {
            self.line(format!("int {counter} = 0;"));
        }
        let hint = self.hint("[[unroll]] [[unroll]] [[unroll]] [[unroll]] [[dont_unroll]]", 2);
        self.line(format!("{hint}{head}"));
        let base = if head.starts_with("for (uint") { Base::Uint } else { Base::Int };
        let earlier = self.earlier.len();
        self.add_all(&counter, &Type::Vector(base, 1), Access::Read);
        self.line("{");
        self.body(depth, 10);
        self.line(format!("}}\n{tail}"));
        self.variables.truncate(self.variables.len() - usize::from(is_inner));
        self.earlier.truncate(earlier);
        self.position = outer;
    }

    pub(super) fn switch(&mut self, depth: usize) {
        let selector = self.form("($e + i[$n & 3]) & 3; (($e ^ j[$n & 3]) & 7) - 1; $e & 3; $e", &INT, 1);
        self.line(format!("switch ({selector}) {{"));
        let could_break = std::mem::replace(&mut self.position.can_break, true);
        let mut labels = vec!["case 0:", "case 1:", "case 2:", "case 3: case 5:", "case -1:", "default:", "default:"];
        for _ in 0..1 + self.below(4) {
            let label = self.pick(&labels);
            labels.retain(|&other| other != label);
            self.line(label);
            if !self.one_in(8) {
                self.line("{");
                self.body(depth, 5);
                let end = self.word("}\nbreak; }\nbreak; }");
                self.line(end);
            }
        }
        self.line("break;\n}");
        self.position.can_break = could_break;
    }
}
