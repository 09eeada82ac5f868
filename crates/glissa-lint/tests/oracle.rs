//! Runs random programs in the interpreter, to see that a warning which says "is read before it is written" is never
//! false. `PROGRAMS=5000 cargo test -p glissa-lint --test oracle -- --nocapture` runs more, and prints the counts.
//!
//! Each read is a line of its own, which appends its line number and the value to a log.

use std::fmt::Write;

use glissa::{Checks, Compiler, Source, Stage};

const INPUTS: u64 = 8;
const PLACES: [&str; 11] = ["a", "b", "v.x", "v.y", "s.n", "s.v.y", "list[0]", "list[2]", "g", "p", "q.y"];
const LOCALS: &str = "uint a, b; uvec2 v; S s; uint list[3]; bool flag = false;";
const PRELUDE: &str = "#version 450
layout(constant_id = 0) const uint SEED = 0;
layout(binding = 0) buffer Log { uvec2 entries[]; };
struct S { uint n; uvec2 v; };
uint count = 0, bits = SEED * 2654435761u >> 7, g;
";

struct Program {
    random: fastrand::Rng,
    text: String,
    /// How many functions may be called from here.
    functions: usize,
}

impl Program {
    fn generate(seed: u64) -> String {
        let mut program = Program { random: fastrand::Rng::with_seed(seed), text: PRELUDE.into(), functions: 0 };
        for (index, direction) in ["inout", "out"].into_iter().enumerate() {
            program.line(format!("void f{index}({direction} uint p, inout uvec2 q) {{ {LOCALS}"));
            program.block(0, false);
            program.functions += 1;
        }
        program.line(format!("void main() {{ uint p; uvec2 q; {LOCALS}"));
        program.block(0, false);
        program.text
    }

    fn line(&mut self, text: String) {
        writeln!(self.text, "{text}").unwrap();
    }

    fn condition(&mut self) -> String {
        let bit = self.random.u32(..4);
        match self.random.u32(..4) {
            0 => "flag".into(),
            1 => format!("bits % 4 < {bit}"),
            _ => format!("(bits >> {bit} & 1) == {}", self.random.u32(..2)),
        }
    }

    /// The statements of a block, and its closing brace.
    fn block(&mut self, depth: u32, is_in_loop: bool) {
        for _ in 0..self.random.u32(1..if depth == 0 { 12 } else { 4 }) {
            self.statement(depth, is_in_loop);
        }
        self.line("}".into());
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) {
        let place = PLACES[self.random.usize(..PLACES.len())];
        let condition = self.condition();
        let line = self.text.lines().count() + 1;
        let text = match self.random.u32(..if depth < 3 { 18 } else { 14 }) {
            0..4 => format!("{place} = bits;"),
            4 => ["v = uvec2(1);", "s.v = uvec2(2);", "list[bits % 3] = 3;", "q[bits & 1] = 4;"][line % 4].into(),
            5 => format!("flag = {condition};"),
            6 if is_in_loop => format!("if ({condition}) {};", ["break", "continue"][line % 2]),
            7 => format!("if ({condition}) return;"),
            8 | 9 if self.functions > 0 => {
                // In a module, the `out` parameter of a call in a loop keeps the value of the last turn.
                let callees = if is_in_loop { 1 } else { self.functions };
                let [callee, scalar, vector] = [callees, 2, 3].map(|count| self.random.usize(..count));
                format!("f{callee}({}, {});", ["a", "s.n"][scalar], ["v", "s.v", "q"][vector])
            }
            14 | 15 => {
                self.line(format!("if ({condition}) {{"));
                self.block(depth + 1, is_in_loop);
                if self.random.bool() {
                    self.line("else {".into());
                    self.block(depth + 1, is_in_loop);
                }
                return;
            }
            16 | 17 => {
                let limit = ["2", "bits % 3"][line % 2];
                self.line(format!("for (uint i = 0; i < {limit}; i++, bits = bits * 5 + 1 >> 1) {{"));
                return self.block(depth + 1, true);
            }
            _ => format!("entries[count].x = {line}; entries[count++].y = {place};"),
        };
        self.line(text);
    }
}

/// The line of each read that a run makes, and whether its value is defined.
fn reads(module: &[u32], input: u64) -> Vec<(u32, bool)> {
    let stores = glissa_interpret::stores(module, &[input]).unwrap();
    let byte = |offset: u64| stores.get(&(Some(0), offset)).copied().flatten();
    let read =
        |start: u64| Some((u32::from_le_bytes([byte(start)?, byte(start + 1)?, 0, 0]), byte(start + 4).is_some()));
    (0..).step_by(8).map_while(read).collect()
}

#[test]
fn what_is_said_to_be_read_unwritten_never_has_a_value() {
    let programs = std::env::var("PROGRAMS").map_or(100, |count| count.parse().unwrap());
    let compiler = Compiler::new().checks(Checks::default().with("uninitialized").unwrap());
    let mut confirmed = 0;
    for seed in 0..programs {
        let text = Program::generate(seed);
        let output = compiler.compile(&Source::new("a.comp", Stage::Compute, text.clone())).unwrap();
        let runs: Vec<_> = (0..INPUTS).map(|input| reads(output.words(), input)).collect();
        for warning in output.warnings() {
            // A warning at a call has a label at the read. Other calls reach that line too, and may give it a value.
            let line = warning.location().unwrap().line as u32;
            let made: Vec<_> = runs.iter().flatten().filter(|read| read.0 == line).collect();
            assert!(made.iter().all(|(_, is_defined)| !is_defined), "seed {seed}: {warning}\n{text}");
            confirmed += u64::from(!made.is_empty());
        }
    }
    println!("{confirmed} warnings of {programs} programs were at reads that ran");
    assert!(confirmed > programs);
}
