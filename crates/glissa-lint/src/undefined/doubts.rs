//! Paths that the formulas allow, and that the author most likely knows not to occur. A hole that only such a path has
//! is no fault.

use glissa_ir::{BinaryOp, Constness, ExprId, ExprKind, Storage, TypeId};
use glissa_language::Scalar;
use rustc_hash::FxHashMap;

use super::Walk;
use super::logic::Formula;
use super::terms::Term;
use crate::places::variable_of;

/// A value that is compared with at least this many constants is taken to be an enumeration, which has no other values.
/// The first number is for uniforms, buffers and inputs.
const CASES_OF_INPUT: usize = 5;
const CASES_OF_COMPUTED: usize = 4;
/// A specialization constant, a global or a float that is tested for equality is a setting with few choices.
const CASES_OF_SETTING: usize = 2;

/// That a value equals a constant.
struct Case {
    value: Term,
    holds: Formula,
    /// How many cases of this value are taken to be all that it has.
    enough: usize,
}

#[derive(Default)]
pub struct Doubts {
    cases: Vec<Case>,
    /// What is taken to hold on every path that occurs.
    assumed: Vec<Formula>,
}

impl Walk<'_, '_> {
    /// Whether an operand of `==` is one of a list of choices. Those may be globals that lack only the word `const`,
    /// and floats are equal only where one is a copy of the other.
    pub(super) fn is_case(&self, operand: ExprId) -> bool {
        let ir = self.ir;
        let is_global =
            matches!(ir[operand].kind, ExprKind::Variable(it) if ir[it].qualifiers.storage == Storage::Global);
        ir.constant(operand).is_some() || is_global || ir[operand].ty == TypeId::FLOAT
    }

    /// Notes a test of whether `expr` is one of those choices.
    pub(super) fn note_case(&mut self, expr: ExprId, value: Term, holds: Formula) {
        let qualifiers = variable_of(self.ir, expr).map(|variable| &self.ir[variable].qualifiers);
        let enough = match qualifiers.map(|it| (it.storage, it.builtin)) {
            _ if self.ir[expr].constness == Constness::Specialization => CASES_OF_SETTING,
            _ if self.ir[expr].ty == TypeId::FLOAT => CASES_OF_SETTING,
            Some((Storage::Global, _)) => CASES_OF_SETTING,
            Some((Storage::Uniform | Storage::Buffer | Storage::In, None)) => CASES_OF_INPUT,
            _ => CASES_OF_COMPUTED,
        };
        self.doubts.cases.push(Case { value, holds, enough });
    }

    /// A long `else if` ladder lists all that can happen, whatever its conditions test.
    pub(super) fn note_ladder(&mut self, conditions: usize, unmatched: Formula) {
        if conditions >= CASES_OF_INPUT {
            let matches = self.terms.logic.not(unmatched);
            self.doubts.assumed.push(matches);
        }
    }

    /// A search for the least distance starts from one that any is below, as in `best = 1e9; … if (d < best)`. One for
    /// the greatest starts from a negative number.
    pub(super) fn note_search(&mut self, operands: [ExprId; 2], terms: [Term; 2]) {
        for (best, other) in [(0, 1), (1, 0)] {
            if let ExprKind::Variable(variable) = self.ir[operands[best]].kind
                && self.ir[variable].ty == TypeId::FLOAT
                && self.first_iteration_writes.contains(&variable)
                && let (Some(start), None) = (self.terms.as_number(terms[best]), self.terms.as_number(terms[other]))
                && !(0.0..=1.0).contains(&start)
            {
                let op = if start > 0.0 { BinaryOp::Less } else { BinaryOp::Greater };
                let improves = self.terms.compare(op, terms[other], terms[best], Scalar::F32);
                self.doubts.assumed.push(improves);
            }
        }
    }

    /// Whether some of the paths are beyond doubt.
    pub(super) fn is_likely(&mut self, mut paths: Formula) -> bool {
        if paths == Formula::FALSE {
            return false;
        }
        let logic = &mut self.terms.logic;
        logic.spend(self.doubts.cases.len() + self.doubts.assumed.len());
        // For each value: how many different cases it has so far, and that one of them holds.
        let mut values: FxHashMap<Term, (usize, Formula)> = FxHashMap::default();
        for case in &self.doubts.cases {
            let (count, any) = values.entry(case.value).or_default();
            let wider = logic.or(*any, case.holds);
            *count += usize::from(wider != *any);
            *any = wider;
        }
        for case in &self.doubts.cases {
            if let Some((count, any)) = values.remove(&case.value)
                && count >= case.enough
            {
                paths = logic.and(paths, any);
            }
        }
        for &assumed in &self.doubts.assumed {
            paths = logic.and(paths, assumed);
        }
        paths != Formula::FALSE
    }
}
