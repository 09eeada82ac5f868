//! The call graph: the entry point, recursion, missing bodies, and which functions are kept.

use glissa_ir::{FunctionId, Ir, Unit};
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Span, nearest};

use crate::Options;
use crate::linker::error;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    /// It is on the path to the current call.
    Open,
    Done,
}

/// A depth-first search of the calls, which reports recursion and missing bodies.
struct Search<'a> {
    ir: &'a Ir,
    names: &'a Names,
    diagnostics: &'a mut Diagnostics,
    /// By function.
    visits: Vec<Visit>,
    /// Whether it is an error to reach a function that has no body.
    needs_bodies: bool,
}

/// Checks the calls of a stage, and drops the functions that its entry point cannot reach.
pub(crate) fn check_calls(options: &Options, ir: &Ir, names: &Names, diagnostics: &mut Diagnostics, unit: &mut Unit) {
    let Some(entry) = unit.entry_point else {
        return diagnostics.push(missing_entry_point(ir, names, unit, options.entry_point));
    };
    let visits = vec![Visit::NotYet; ir.functions.len()];
    let mut search = Search { ir, names, diagnostics, visits, needs_bodies: true };
    search.start_at(entry, Span::NONE);
    for &(callee, place) in &unit.initializer_calls {
        search.start_at(callee, place);
    }
    let reached = search.visits.clone();

    // Recursion is an error in uncalled functions too. A missing body matters only if their code is written.
    search.needs_bodies = options.keep_uncalled && unit.env.is_spirv();
    for &function in &unit.functions {
        search.start_at(function, Span::NONE);
    }
    if !options.keep_uncalled {
        unit.functions.retain(|function| reached[function.index()] == Visit::Done);
    }
}

fn missing_entry_point(ir: &Ir, names: &Names, unit: &Unit, wanted: &str) -> Diagnostic {
    let message = format!("the {} stage has no function `{wanted}`", unit.env.stage.name());
    let missing = error(Code::MissingEntryPoint, message);
    let name = |&function: &FunctionId| names.text(ir[function].name);
    let similar = nearest(wanted, unit.functions.iter().map(name));
    match unit.functions.iter().find(|function| Some(name(function)) == similar) {
        Some(&function) => missing.label(ir[function].span, "this name is similar"),
        None => missing,
    }
}

/// A library exports all its functions, and has no entry point.
pub(crate) fn check_exports(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    if let Some(entry) = unit.entry_point {
        let message = "a shader that is compiled without linking cannot have an entry point";
        diagnostics.push(Diagnostic::new(Code::BadFunction, ir[entry].span, message));
    }
}

impl Search<'_> {
    /// `place` is that of the call of `root`, if there is one.
    fn start_at(&mut self, root: FunctionId, place: Span) {
        let ir = self.ir;
        // Each open function with the calls that it has left. A chain of calls can be too long for recursion.
        let mut path = Vec::new();
        if self.enter(root, place) {
            path.push((root, ir[root].calls.iter()));
        }
        while let Some((caller, calls)) = path.last_mut() {
            let Some(&(callee, place)) = calls.next() else {
                self.visits[caller.index()] = Visit::Done;
                path.pop();
                continue;
            };
            if self.enter(callee, place) {
                path.push((callee, ir[callee].calls.iter()));
            }
        }
    }

    /// Checks one call. Gives whether the callee is new, so that its own calls are still to be followed.
    fn enter(&mut self, callee: FunctionId, place: Span) -> bool {
        let function = &self.ir[callee];
        let name = self.names.text(function.name);
        match self.visits[callee.index()] {
            Visit::Done => false,
            Visit::Open => {
                let problem = error(Code::Recursion, format!("`{name}` is recursive, which GLSL does not allow"));
                let problem = problem.label(place, "this call closes the circle");
                self.diagnostics.push(problem.label(function.span, "it starts here"));
                false
            }
            Visit::NotYet => {
                if self.needs_bodies && function.body.is_none() && function.instruction.is_none() {
                    let missing = error(Code::MissingBody, format!("`{name}` is called, but never defined"));
                    self.diagnostics.push(missing.label(place, "called here").label(function.span, "declared here"));
                }
                self.visits[callee.index()] = Visit::Open;
                true
            }
        }
    }
}
