//! Keeps arguments in their order: each is read, and the place of each output is fixed, before the next is evaluated.
//! The target of `+=` and its like is read before the right side in the same way.
//!
//! glslang reads variables only after the last argument, and finds the place of a converted output only after the
//! call. That is followed wherever nothing in between can change the outcome.

use glissa_ir::{ExprFlags, ExprId, ExprKind, FunctionId, Ir, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::accesses::{Accesses, Object, accesses_of_place, object};
use crate::code::places::Place;
use crate::effects::has_effect;
use crate::walk::Walk;

#[derive(Default)]
pub struct Order {
    /// For each function, the globals that its body reads and writes.
    bodies: FxHashMap<FunctionId, Accesses>,
    /// The converted `out` arguments that must be evaluated at the call, keyed by the temporary that is passed for
    /// each.
    waiting: FxHashMap<VariableId, ExprId>,
    /// The places of the targets that have been evaluated early, until their use takes them.
    fixed: FxHashMap<ExprId, Place>,
}

fn any_overlaps(ir: &Ir, objects: &FxHashSet<Object>, wanted: &Object) -> bool {
    objects.iter().any(|object| object.overlaps(wanted, ir))
}

impl Order {
    /// Whether `accesses`, or any function called from there, touches `wanted`. `side` chooses the reads or the writes.
    fn reaches(
        &mut self,
        ir: &Ir,
        accesses: &Accesses,
        side: fn(&Accesses) -> &FxHashSet<Object>,
        wanted: &Object,
    ) -> bool {
        if any_overlaps(ir, side(accesses), wanted) {
            return true;
        }
        // A callee can reach only globals.
        let mut pending = if wanted.is_global(ir) { accesses.callees.clone() } else { Vec::new() };
        let mut entered = FxHashSet::default();
        while let Some(callee) = pending.pop() {
            if !entered.insert(callee) {
                continue;
            }
            let body = self.bodies.entry(callee).or_insert_with(|| {
                let mut body = Accesses::of(ir, ir.expressions_in(ir[callee].statements()));
                body.reads.retain(|object| object.is_global(ir));
                body.writes.retain(|object| object.is_global(ir));
                body
            });
            if any_overlaps(ir, side(body), wanted) {
                return true;
            }
            pending.extend(&body.callees);
        }
        false
    }

    /// Which of the arguments name something that a later one may change.
    pub fn overwritten(&mut self, ir: &Ir, arguments: &[ExprId]) -> SmallVec<[bool; 8]> {
        let mut later = Accesses::default();
        let mut overwritten = SmallVec::from_elem(false, arguments.len());
        // Go from right to left, so that `later` holds the writes of all the arguments after the current one.
        for (index, &argument) in arguments.iter().enumerate().rev() {
            if !later.writes.is_empty() || !later.callees.is_empty() {
                let named = object(ir, argument).filter(|named| named.is_writable(ir));
                overwritten[index] = named.is_some_and(|named| self.reaches(ir, &later, |it| &it.writes, &named));
            }
            let evaluated = match ir[argument].kind {
                // No argument stands before the first, so its writes do not matter.
                _ if index == 0 => None,
                // The temporary of a converted `out` argument has the effects of evaluating that argument.
                ExprKind::Variable(id) if ir[argument].flags.contains(ExprFlags::COPY_OUT) => {
                    self.waiting.get(&id).copied()
                }
                ExprKind::Variable(_) | ExprKind::Constant(_) => None,
                _ => Some(argument),
            };
            if let Some(evaluated) = evaluated {
                ir.subexpressions(evaluated).for_each(|expr| later.add_writes(ir, expr));
            }
        }
        overwritten
    }

    /// Whether evaluating `source` may change what `target` names.
    pub fn may_overwrite(&mut self, ir: &Ir, source: ExprId, target: ExprId) -> bool {
        if matches!(ir[source].kind, ExprKind::Variable(_) | ExprKind::Constant(_)) {
            return false;
        }
        let mut during = Accesses::default();
        ir.subexpressions(source).for_each(|expr| during.add_writes(ir, expr));
        if during.writes.is_empty() && during.callees.is_empty() {
            return false;
        }
        object(ir, target).is_some_and(|named| self.reaches(ir, &during, |it| &it.writes, &named))
    }

    /// For a call that is followed by `copies` to converted `out` arguments, decides whether those arguments must be
    /// evaluated at the call. In `f(a[i], i)`, the call may change `i`.
    pub fn plan_outputs(&mut self, ir: &Ir, call: ExprId, copies: &[ExprId]) {
        let copies: Vec<(ExprId, ExprId)> = (copies.iter().map(|&copy| &ir[copy]))
            .filter(|copy| copy.flags.contains(ExprFlags::COPY_OUT))
            .filter_map(|copy| if let ExprKind::Assign(_, to, from) = copy.kind { Some((to, from)) } else { None })
            .collect();
        if copies.is_empty() {
            return;
        }
        let mut during = Accesses::of(ir, ir.subexpressions(call));
        during.writes.extend(copies.iter().filter_map(|copy| object(ir, copy.0)));
        let places: Vec<Accesses> = copies.iter().map(|copy| accesses_of_place(ir, copy.0)).collect();
        let is_disturbed = places.iter().any(|place| {
            !place.callees.is_empty()
                || place.reads.iter().any(|read| self.reaches(ir, &during, |it| &it.writes, read))
                || place.writes.iter().any(|written| self.reaches(ir, &during, |it| &it.reads, written))
        });
        if !is_disturbed {
            return;
        }
        // All are evaluated at the call, since the places can depend on each other.
        for (target, source) in copies {
            let temporary = ir.subexpressions(source).find_map(|expr| ir.base_variable(expr));
            self.waiting.extend(temporary.map(|temporary| (temporary, target)));
        }
    }

    /// In `list[i++] += n` on buffer references, the source names the target again. It then gets the same `place`.
    pub fn fix_repeated_target(&mut self, ir: &Ir, target: ExprId, source: ExprId, place: &Place) {
        let is_repeat = |part: &ExprId| ir[*part].flags.contains(ExprFlags::REPEATS_TARGET);
        if has_effect(ir, target)
            && let Some(repeat) = ir.subexpressions(source).find(is_repeat)
        {
            self.fixed.insert(repeat, place.clone());
        }
    }

    /// The place of a target, if it has been evaluated already.
    pub fn take_fixed(&mut self, target: ExprId) -> Option<Place> {
        self.fixed.remove(&target)
    }
}

/// Evaluates the `out` argument that `temporary` is passed for, if that cannot wait until after the call.
pub(super) fn fix_output(walk: &mut Walk, temporary: VariableId) {
    if let Some(target) = walk.order.waiting.remove(&temporary) {
        let place = walk.place(target);
        walk.order.fixed.insert(target, place);
    }
}
