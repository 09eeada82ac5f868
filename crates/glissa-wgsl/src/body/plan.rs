//! Decides which results are folded into their uses, and where variables are declared.

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;
use glissa_ssa::{Code, Effect, IdMap, InstId, Memory, Module, Opcode, Value, Values};
use rustc_hash::FxHashMap;

use super::composites::{condition_of_select, pieces_of_constructor, pieces_of_shuffle};
use crate::names::string_of;
use crate::usage::{Usage, has_effect, is_annotation};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It is not written at all.
    Skipped,
    /// It is written for its effect.
    Unused,
    /// Its text goes into its one use.
    Folded,
    /// It reads a variable that stays the same until its last use. If its text is short, that goes into each.
    Repeated,
    Named,
}

#[derive(Clone, Copy)]
struct Row {
    fate: Fate,
    /// How often its text is needed, and the last position where that is written.
    uses: u32,
    last_use: InstId,
    /// The marker that ends its region.
    region_end: InstId,
    /// How many control instructions come before it, and how many of those and of the instructions with effects.
    segment: u32,
    epoch: u32,
}

/// What a function does with one of its variables.
#[derive(Clone, Copy)]
pub struct Local {
    pub first: InstId,
    pub last: InstId,
    pub mentions: u32,
    pub writes: u32,
}

pub struct Plan {
    rows: IdMap<InstId, Row>,
    locals: FxHashMap<Value, Local>,
    /// The value for each variable that only carries it into a call.
    forwarded: FxHashMap<Value, Value>,
}

impl Plan {
    pub fn of(module: &Module, usage: &Usage, code: &Code) -> Plan {
        let row =
            Row { fate: Fate::Named, uses: 0, last_use: InstId::FIRST, region_end: code.end(), segment: 0, epoch: 0 };
        let mut plan = Plan {
            rows: IdMap::filled(row, code.len()),
            locals: FxHashMap::default(),
            forwarded: FxHashMap::default(),
        };
        plan.find_locals(module, usage, code);
        plan.count_epochs(module, usage, code);
        plan.decide(module, code);
        plan
    }

    pub fn fate(&self, at: InstId) -> Fate {
        self.rows[at].fate
    }

    pub fn uses(&self, at: InstId) -> u32 {
        self.rows[at].uses
    }

    pub fn outlives_region(&self, at: InstId) -> bool {
        self.rows[at].last_use > self.rows[at].region_end
    }

    pub fn local(&self, variable: Value) -> Option<Local> {
        self.locals.get(&variable).copied()
    }

    /// Whether a store is the first mention of its variable, and all others follow it in its region.
    pub fn declares(&self, store: InstId, variable: Value) -> bool {
        self.local(variable).is_some_and(|local| local.first == store && local.last < self.rows[store].region_end)
    }

    pub fn forwarded(&self, argument: Value) -> Value {
        self.forwarded.get(&argument).copied().unwrap_or(argument)
    }

    fn find_locals(&mut self, module: &Module, usage: &Usage, code: &Code) {
        let is_local = |root: &Value| root.as_variable().is_some_and(|it| module[it].class == StorageClass::Function);
        let mut segment = 0;
        for at in code.ids().filter(|&at| !is_annotation(code[at].op)) {
            self.rows[at].segment = segment;
            if code[at].op.is_control() {
                segment += 1;
                continue;
            }
            for root in code.operands(at).iter().map(|&operand| code.root(operand)).filter(is_local) {
                let local = self.locals.entry(root).or_insert(Local { first: at, last: at, mentions: 0, writes: 0 });
                local.last = at;
                local.mentions += 1;
            }
            for pointer in usage.written_by(code, at) {
                self.locals.entry(code.root(pointer)).and_modify(|local| local.writes += 1);
            }
        }
    }

    /// glslang passes each argument in a variable `param`. Where the callee only reads that, the value is passed.
    fn forward(&mut self, module: &Module, code: &Code, store: InstId) -> bool {
        let (Opcode::Core(Op::Store), &[variable, value]) = (code[store].op, code.operands(store)) else {
            return false;
        };
        let is_carrier = self.local(variable).is_some_and(|local| {
            (local.first, local.mentions, local.writes) == (store, 2, 1)
                && code[local.last].op == Op::FunctionCall
                && self.rows[local.last].segment == self.rows[store].segment
                && has_name_or_none(module, variable, "param")
        });
        if is_carrier {
            self.forwarded.insert(variable, value);
        }
        is_carrier
    }

    fn count_epochs(&mut self, module: &Module, usage: &Usage, code: &Code) {
        let mut epoch = 0;
        for at in code.ids() {
            self.rows[at].epoch = epoch;
            if is_annotation(code[at].op) || self.forward(module, code, at) {
                self.rows[at].fate = Fate::Skipped;
            } else if has_effect(usage, code, at) {
                self.rows[at].fate = Fate::Unused;
                epoch += 1;
            }
        }
    }

    /// Goes backwards, so that the place of each use is final before its operands are looked at.
    fn decide(&mut self, module: &Module, code: &Code) {
        let mut region_ends = vec![code.end()];
        for at in code.ids().rev() {
            let op = code[at].op;
            if op.opens_construct() || op.ends_region() && op != Opcode::End {
                region_ends.pop();
            }
            if op.ends_region() {
                region_ends.push(at);
            }
            self.rows[at].region_end = region_ends.last().copied().unwrap_or(code.end());
            let fate = self.choose(module, code, at);
            self.rows[at].fate = fate;
            let Row { uses, last_use, .. } = self.rows[at];
            let (uses, place) = match fate {
                Fate::Skipped => continue,
                Fate::Unused | Fate::Named => (1, at),
                Fate::Folded | Fate::Repeated => (uses, last_use),
            };
            for operand in spelt_operands(module, code, at) {
                if let Some(used) = self.forwarded(operand).as_inst().filter(|&used| used < at) {
                    let row = &mut self.rows[used];
                    row.uses = row.uses.saturating_add(uses);
                    row.last_use = row.last_use.max(place);
                }
                // What is read from a variable is spelt as late as that.
                if let Some(local) = self.locals.get_mut(&operand) {
                    local.last = local.last.max(place);
                }
            }
        }
    }

    fn choose(&self, module: &Module, code: &Code, at: InstId) -> Fate {
        let row = self.rows[at];
        let inst = &code[at];
        let last = self.rows[row.last_use];
        let is_indirect = module.storage_class(inst.ty).is_some() || module[inst.ty].contents.has_handle;
        match row.fate {
            Fate::Skipped => Fate::Skipped,
            Fate::Unused if row.uses == 0 => Fate::Unused,
            // As in `x = f()`: nothing is read between the effect and its use.
            Fate::Unused => {
                let is_next = row.uses == 1 && row.last_use == at + 1;
                let takes_whole = match (code.op(at + 1), is_next) {
                    (Opcode::Core(Op::Store), true) => {
                        code.operands(at + 1).first().is_some_and(|&it| self.local(it).is_some())
                    }
                    (op, _) => is_next && op == Op::ReturnValue,
                };
                if takes_whole && self.rows[at + 1].fate != Fate::Skipped { Fate::Folded } else { Fate::Named }
            }
            _ if row.uses == 0 => Fate::Skipped,
            // WGSL has no variables for pointers and textures.
            _ if is_indirect => Fate::Folded,
            _ if matches!(inst.op.effect(), Effect::Cheap | Effect::Pure) => {
                if row.uses == 1 && last.segment == row.segment { Fate::Folded } else { Fate::Named }
            }
            _ if last.epoch != row.epoch => Fate::Named,
            _ if row.uses == 1 => Fate::Folded,
            _ if inst.op == Op::Load && reads_own_memory(module, code, at) => Fate::Repeated,
            _ => Fate::Named,
        }
    }
}

/// Whether a variable may be one of those that glslang makes, and gives this name.
pub fn has_name_or_none(module: &Module, variable: Value, name: &str) -> bool {
    module.name(module.declared(variable)).is_none_or(|own| string_of(own) == name)
}

/// The values whose text is part of an instruction's, once for each time that it is.
fn spelt_operands(module: &Module, code: &Code, at: InstId) -> Values {
    let operands = code.operands(at);
    let pieces = match code[at].op {
        Opcode::Core(Op::CompositeConstruct) => pieces_of_constructor(module, code, code[at].ty, operands),
        Opcode::Core(Op::VectorShuffle) => pieces_of_shuffle(module, code, operands, code.literals(at)),
        Opcode::Core(Op::Select) if let &[condition, then, otherwise] = operands => {
            return Values::from_slice(&[condition_of_select(module, code, condition), then, otherwise]);
        }
        // A jump's first operand is its construct.
        op => return Values::from_slice(&operands[usize::from(op.is_jump())..]),
    };
    pieces.iter().map(|piece| piece.value).collect()
}

/// Whether a load gives the same value when it is repeated.
fn reads_own_memory(module: &Module, code: &Code, load: InstId) -> bool {
    code.operands(load).first().is_some_and(|&pointer| {
        let memory = module.memory_at(code, code.root(pointer));
        matches!(memory, Memory::Function | Memory::Private | Memory::Escaped | Memory::Constant)
    })
}
