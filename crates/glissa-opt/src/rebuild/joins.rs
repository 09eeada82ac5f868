//! Where edges meet: at the end of a construct, at a case, and at a loop's continue construct.
//!
//! A join fills a table. It has a row for each edge, and a *column* for each thing that may differ between them: a phi
//! of the old body, or a slot that some edge carries. A column whose values are all one is *settled*. Each of the
//! others becomes a phi, or an `OpSelect` if the construct is flattened.

use glissa_spirv::Op;
use glissa_ssa::{Control, DebugInfo, Decorations, ENTRY_EDGE, Inst, InstId, Value};
use smallvec::SmallVec;

use super::control::{Frame, FrameKind};
use super::slots::Carried;
use super::{Gain, Rebuilder};

/// In the place of an old edge: an inner construct has already given the old phis their values.
pub const JOINED_EDGE: usize = usize::MAX;

/// An edge of the new body.
#[derive(Clone, Copy)]
pub struct Edge {
    /// Which operand of the old phis it takes.
    pub old_edge: usize,
    /// The position of its jump.
    pub jump: InstId,
    /// The `If` around the jump, if that `If` stands directly in the construct that is left.
    pub guard: Option<InstId>,
    pub carried: Carried,
}

impl Edge {
    /// The edge from a switch to one of its cases.
    pub fn from_head(head: InstId) -> Edge {
        Edge { old_edge: ENTRY_EDGE, jump: head, guard: None, carried: Carried::default() }
    }
}

/// The edges to one place, as a linked list in [`Joins`], so that a construct allocates nothing.
#[derive(Clone, Copy, Default)]
pub struct EdgeList {
    last: usize,
    count: usize,
}

impl EdgeList {
    pub fn is_empty(self) -> bool {
        self.count == 0
    }
}

#[derive(Default)]
pub struct Joins {
    /// Each edge, and the index of the one before it in its list.
    edges: Vec<(Edge, usize)>,
    columns: Vec<Column>,
    /// The table, column by column. `None` is undefined.
    values: Vec<Option<Value>>,
}

#[derive(Clone, Copy)]
struct Column {
    target: Target,
    /// The phi that it needs. A column that is settled has none.
    phi: Option<Inst>,
}

/// What gets a column's joined value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Slot(usize),
    /// A phi of the old body, or a result of an unrolled loop.
    Old(InstId),
}

impl Joins {
    /// Gives the edge's number.
    pub fn add(&mut self, list: &mut EdgeList, edge: Edge) -> usize {
        self.edges.push((edge, list.last));
        *list = EdgeList { last: self.edges.len() - 1, count: list.count + 1 };
        list.count - 1
    }

    /// In the order of their numbers.
    pub fn edges(&self, list: EdgeList) -> SmallVec<[Edge; 4]> {
        let Some(&(last, _)) = self.edges.get(list.last) else { return SmallVec::new() };
        let mut edges = SmallVec::from_elem(last, list.count);
        let mut index = list.last;
        for edge in edges.iter_mut().rev() {
            (*edge, index) = self.edges[index];
        }
        edges
    }

    /// Adds a column for each result of an unrolled loop. `results` has them row by row.
    fn add_results(&mut self, results: &[(InstId, Value)], rows: usize) {
        let count = results.len() / rows;
        for (column, &(at, _)) in results[..count].iter().enumerate() {
            self.columns.push(Column { target: Target::Old(at), phi: None });
            self.values.extend(results[column..].iter().step_by(count).map(|&(_, value)| Some(value)));
        }
    }

    /// The phis that the current join needs.
    pub fn phis(&self) -> impl Iterator<Item = &Inst> {
        self.columns.iter().filter_map(|column| column.phi.as_ref())
    }
}

impl Rebuilder<'_> {
    /// Gives the old phis after a marker their values, where only one edge gets to it.
    pub(super) fn take_phis(&mut self, marker: InstId, old_edge: usize) {
        for phi in self.old.phis_after(marker) {
            self.state.new_values[phi] = Some(self.new_value(self.old.operands(phi)[old_edge]));
        }
    }

    /// Makes the phis after a marker that has just been added. `old_marker` is the one that it stands for.
    pub(super) fn join(&mut self, old_marker: InstId, new_head: InstId, edges: &[Edge]) {
        self.fill_table(old_marker, new_head, edges, &[]);
        self.make_phis(edges.len());
    }

    /// Ends a construct of the new body in the simplest way that its edges allow.
    pub(super) fn close(&mut self, frame: &Frame, head: InstId, old_marker: InstId) {
        let edges = self.state.joins.edges(frame.to_end);
        // The last edge may be from the very end of the construct. The others jump over something.
        let falls_out = edges.last().is_some_and(|edge| edge.jump + 1 == self.b.code.end());
        let jumps = &edges[..edges.len() - usize::from(falls_out)];
        self.state.slots.close_region();
        self.fill_table(old_marker, head, &edges, &frame.results);
        // Outside all constructs, no edge is waiting for its join.
        if self.state.frames.is_empty() {
            self.state.joins.edges.clear();
        }

        // A block that is not left early is no construct at all, and what it computed stays known.
        let is_block = matches!(frame.kind, FrameKind::Block);
        if is_block && jumps.is_empty() {
            self.b.code.erase(head);
            if let Some(last) = edges.last() {
                self.b.code.erase(last.jump);
            }
            return self.b.code.trim();
        }
        self.b.table.truncate(frame.table_length);

        // The `If`s that choose between the edges, if nothing else does.
        let guard_of = |edge: &Edge| edge.guard.filter(|&guard| self.b.code.is_guarded(edge.jump, guard));
        let branches: Option<SmallVec<[InstId; 4]>> = match frame.kind {
            FrameKind::If if edges.len() == 2 => Some(SmallVec::from_slice(&[head])),
            FrameKind::Block => jumps.iter().map(guard_of).collect(),
            _ => None,
        };
        match (&frame.kind, branches.as_deref(), jumps) {
            (_, Some(branches), _) if branches.len() + 1 == edges.len() && self.can_flatten(branches) => {
                return self.flatten(head, branches);
            }
            (FrameKind::Block, Some(&[guard]), [jump]) => self.block_into_if(head, guard, jump.jump, falls_out),
            // The first region is empty, and is the only one that gets to the end.
            (FrameKind::If, _, [only]) if !falls_out && only.jump == head + 1 => return self.if_into_guard(head),
            _ => {}
        }
        self.b.code.push_marker(Control::End);
        self.make_phis(edges.len());
    }

    /// `{ if (c) { a; break; } b; }` becomes `if (c) a; else b;`.
    fn block_into_if(&mut self, block: InstId, guard: InstId, jump: InstId, falls_out: bool) {
        let code = &mut self.b.code;
        code.erase(block);
        // After the jump stand the guard's `Else`, which stays, and its `Break` and `End`.
        code.erase(jump + 2);
        code.erase(jump + 3);
        code.retarget(jump, guard);
        if falls_out {
            code.retarget(code.end() - 1, guard);
        }
        self.foresee(Gain::Small);
    }

    /// `if (c) {} else { a; break; }` becomes `if (!c) { a; break; }`.
    fn if_into_guard(&mut self, head: InstId) {
        let code = &mut self.b.code;
        code.negate(head);
        // The first region's `Break`, and the `Else`.
        code.erase(head + 1);
        code.erase(head + 2);
        code.close_guard(head);
    }

    /// Fills the table for some edges, and settles the columns that need no phi. See [`Frame::results`].
    fn fill_table(&mut self, old_marker: InstId, new_head: InstId, edges: &[Edge], results: &[(InstId, Value)]) {
        self.is_reachable = !edges.is_empty();
        self.state.joins.columns.clear();
        self.state.joins.values.clear();
        if edges.is_empty() {
            return;
        }
        if results.is_empty() {
            self.add_old_phis(old_marker, edges);
        } else {
            self.state.joins.add_results(results, edges.len());
        }
        for (row, edge) in edges.iter().enumerate() {
            self.add_carried(old_marker, edge, row, edges.len());
        }
        for index in 0..self.state.joins.columns.len() {
            let target = self.state.joins.columns[index].target;
            let values = &self.state.joins.values[index * edges.len()..][..edges.len()];
            if let Some(row) = self.row_for_all(values, new_head) {
                self.assign(target, values[row]);
                continue;
            }
            self.state.joins.columns[index].phi = Some(match target {
                Target::Slot(slot) => self.phi_for(slot),
                Target::Old(phi) if self.old.op(phi) == Op::Phi => self.old[phi],
                Target::Old(at) => {
                    Inst::new(Op::Phi, self.old[at].ty).with_decorations(self.old[at].decorations.of_copy())
                }
            });
        }
    }

    fn add_old_phis(&mut self, old_marker: InstId, edges: &[Edge]) {
        for phi in self.old.phis_after(old_marker) {
            self.state.joins.columns.push(Column { target: Target::Old(phi), phi: None });
            for edge in edges {
                let old = if edge.old_edge == JOINED_EDGE { phi.into() } else { self.old.operands(phi)[edge.old_edge] };
                let value = self.new_value(old);
                self.state.joins.values.push(Some(value));
            }
        }
    }

    /// Puts what an edge carries into its row.
    fn add_carried(&mut self, old_marker: InstId, edge: &Edge, row: usize, rows: usize) {
        let joins = &mut self.state.joins;
        for carried in edge.carried.start..edge.carried.end {
            let (index, value) = self.state.slots.carried(carried);
            let slot = &mut self.state.slots[index];
            if old_marker >= slot.dies_at {
                continue;
            }
            if joins.columns.get(slot.column as usize).is_none_or(|column| column.target != Target::Slot(index)) {
                slot.column = joins.columns.len() as u32;
                joins.columns.push(Column { target: Target::Slot(index), phi: None });
                // An edge that does not carry the slot has left it as it was before the construct.
                joins.values.extend(std::iter::repeat_n(slot.value, rows));
            }
            joins.values[slot.column as usize * rows + row] = value;
        }
    }

    /// The row of a column whose value can stand for all. An undefined value may be taken for any other, as long as
    /// that was computed before the construct, and so dominates the join.
    fn row_for_all(&self, values: &[Option<Value>], new_head: InstId) -> Option<usize> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(0);
        }
        let is_undefined = |value: Option<Value>| value.is_none_or(|value| self.b.module.is_undefined(value));
        let row = values.iter().position(|&value| !is_undefined(value)).unwrap_or(0);
        let dominates = values[row].and_then(Value::as_inst).is_none_or(|at| at < new_head);
        let can_stand_for_all = dominates && values.iter().all(|&value| value == values[row] || is_undefined(value));
        can_stand_for_all.then_some(row)
    }

    /// The phi of a slot, without its operands.
    pub(super) fn phi_for(&mut self, slot: usize) -> Inst {
        let slot = self.state.slots[slot];
        let module = &mut *self.b.module;
        let variable = *module.declared(slot.variable);
        let mut phi = Inst::new(Op::Phi, slot.ty).with_decorations(variable.decorations.only(Decorations::RELAXED));
        if module[slot.variable].is_phi {
            phi.decorations = phi.decorations.with_others_of(variable.decorations);
        }
        // Values are named only where there is debug information, as names make a module larger.
        if module.features.has_lines {
            let names = module.debug_info(variable.debug).names;
            phi.debug = module.add_debug_info(DebugInfo { names, ..DebugInfo::default() });
        }
        phi
    }

    fn assign(&mut self, target: Target, value: Option<Value>) {
        match target {
            Target::Slot(slot) => self.state.slots.set(slot, value),
            Target::Old(at) => self.state.new_values[at] = value,
        }
    }

    /// Gives each column that is not settled the value that `join` makes of its phi and its rows.
    pub(super) fn join_columns(&mut self, rows: usize, mut join: impl FnMut(&mut Self, Inst, &[Value]) -> Value) {
        for index in 0..self.state.joins.columns.len() {
            let Column { target, phi: Some(phi) } = self.state.joins.columns[index] else { continue };
            let column = &self.state.joins.values[index * rows..][..rows];
            let values: SmallVec<[Value; 4]> =
                column.iter().map(|value| value.unwrap_or_else(|| self.b.module.undefined(phi.ty))).collect();
            let value = join(self, phi, &values);
            self.assign(target, Some(value));
        }
    }

    /// Makes a phi for each column that is not settled. Two of one block that have the same operands are merged.
    fn make_phis(&mut self, rows: usize) {
        let block = self.state.memory.of_block();
        self.join_columns(rows, |rebuilder, phi, values| rebuilder.b.emit_in(block, phi, values, &[]));
    }
}
