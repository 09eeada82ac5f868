//! The call graph: the entry point, recursion, missing bodies, and which functions are kept.

use glissa_ir::{FunctionId, Ir, Unit};
use glissa_source::{Code, Diagnostic, Diagnostics, Names, Span, nearest};

use crate::linker::{Linker, error};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

impl Linker<'_> {
    pub(crate) fn check_calls(&mut self, unit: &mut Unit) {
        let Some(entry) = unit.entry_point else {
            let wanted = self.options.entry_point;
            let mut missing = error(
                Code::MissingEntryPoint,
                format!("the {} stage has no function `{wanted}`", unit.env.stage.name()),
            );
            let name = |&function: &FunctionId| self.names.text(self.ir[function].name);
            let similar = nearest(wanted, unit.functions.iter().map(name));
            if let Some(&function) = unit.functions.iter().find(|function| Some(name(function)) == similar) {
                missing = missing.label(self.ir[function].span, "this name is similar");
            }
            return self.diagnostics.push(missing);
        };
        let mut visits = vec![Visit::NotYet; self.ir.functions.len()];
        for &(root, place) in [(entry, Span::NONE)].iter().chain(&unit.initializer_calls) {
            search(self.ir, self.names, self.diagnostics, root, place, &mut visits, true);
        }
        let reached = visits.clone();
        for &function in &unit.functions {
            search(
                self.ir,
                self.names,
                self.diagnostics,
                function,
                Span::NONE,
                &mut visits,
                self.options.keep_uncalled && unit.env.is_spirv(),
            );
        }
        if !self.options.keep_uncalled {
            unit.functions.retain(|function| reached[function.index()] == Visit::Done);
        }
    }
}

/// A library exports all its functions, and has no entry point.
pub(crate) fn check_exports(ir: &Ir, diagnostics: &mut Diagnostics, unit: &Unit) {
    if let Some(entry) = unit.entry_point {
        let message = "a shader that is compiled without linking cannot have an entry point";
        diagnostics.push(Diagnostic::new(Code::BadFunction, ir[entry].span, message));
    }
}

/// A depth-first search with a stack of its own, since a chain of calls can be as long as the source.
fn search(
    ir: &Ir,
    names: &Names,
    diagnostics: &mut Diagnostics,
    root: FunctionId,
    place: Span,
    visits: &mut [Visit],
    needs_bodies: bool,
) {
    let mut path: Vec<(FunctionId, usize)> = Vec::new();
    let mut call = Some((root, place));
    loop {
        match call {
            Some((callee, place)) => {
                let function = &ir[callee];
                let name = names.text(function.name);
                match visits[callee.index()] {
                    Visit::Done => {}
                    Visit::Open => diagnostics.push(
                        error(Code::Recursion, format!("`{name}` is recursive, which GLSL does not allow"))
                            .label(place, "this call closes the circle")
                            .label(function.span, "it starts here"),
                    ),
                    Visit::NotYet => {
                        if needs_bodies && function.body.is_none() && function.instruction.is_none() {
                            let missing = error(Code::MissingBody, format!("`{name}` is called, but never defined"));
                            diagnostics.push(missing.label(place, "called here").label(function.span, "declared here"));
                        }
                        visits[callee.index()] = Visit::Open;
                        path.push((callee, 0));
                    }
                }
            }
            None => {
                if let Some((finished, _)) = path.pop() {
                    visits[finished.index()] = Visit::Done;
                }
            }
        }
        let Some((caller, next)) = path.last_mut() else { return };
        call = ir[*caller].calls.get(*next).copied();
        *next += 1;
    }
}
