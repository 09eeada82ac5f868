//! Statements and control flow.

use super::Generator;
use super::types::{BOOL, INT};
use crate::dice::Dice;

impl Generator {
    pub(super) fn block(&mut self, depth: usize) {
        let outer = self.variables.len();
        self.line("{");
        for _ in 0..self.below(2 + 2 * depth) {
            self.statement(depth);
        }
        self.line("}");
        self.variables.truncate(outer);
    }

    pub(super) fn statement(&mut self, depth: usize) {
        let ty = self.ty();
        let condition = self.expression(&BOOL, 2);
        let text = match self.below(if depth == 0 { 12 } else { 18 }) {
            0 if self.loops > 0 => self.word("break; continue;").into(),
            1 if depth < 2 => match self.result.clone() {
                Some(result) => format!("return {};", self.converted(&result, 1)),
                None => self.word("return; discard;").into(),
            },
            0..6 => self.local(),
            6..12 => self.assignment(&ty, 3).unwrap_or(condition) + ";",
            12 | 13 => return self.selection(&condition, depth),
            14 => return self.repeat(&format!("for (int i = 0; {condition}; i++)"), depth),
            15 => return self.repeat(&format!("while ({condition})"), depth),
            16 => {
                self.repeat("do", depth);
                format!("while ({condition});")
            }
            _ => return self.switch(depth),
        };
        self.line(text);
    }

    fn local(&mut self) -> String {
        let ty = self.ty();
        let value = self.converted(&ty, 3);
        let (variable, text) = self.declare(ty, true);
        self.variables.push(variable);
        let precise = if self.is_precise && self.one_in(3) { "precise " } else { "" };
        format!("{precise}{text} = {value};")
    }

    fn selection(&mut self, condition: &str, depth: usize) {
        self.line(format!("if ({condition})"));
        self.block(depth - 1);
        match self.below(4) {
            0 => {
                let condition = self.expression(&BOOL, 1);
                self.line("else");
                self.selection(&condition, depth);
            }
            1 => {
                self.line("else");
                self.block(depth - 1);
            }
            _ => {}
        }
    }

    fn repeat(&mut self, head: &str, depth: usize) {
        self.line(head);
        self.loops += 1;
        self.block(depth - 1);
        self.loops -= 1;
    }

    fn switch(&mut self, depth: usize) {
        let selector = self.expression(&INT, 1);
        self.line(format!("switch ({selector}) {{"));
        for label in &["case 1:", "case 2: case 5:", "default:", "case -3:"][self.below(4)..] {
            self.line(label);
            self.block(depth - 1);
            let end = self.word("break; break; ;");
            self.line(end);
        }
        self.line("break; }");
    }
}
