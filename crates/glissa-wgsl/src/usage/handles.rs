//! What is done with each texture and sampler. A variable and the parameters that it is passed for must get one type in
//! WGSL, so they form a set that has one usage.

use glissa_spirv::Op;
use glissa_ssa::{Code, FunctionId, InstId, Opcode, Shape, Value, VariableId};
use rustc_hash::FxHashMap;

use super::compares_depth;

/// What is done with a texture or a sampler, or with any other that is passed for the same parameter.
#[derive(Clone, Copy, Default)]
pub struct HandleUsage {
    pub is_compared: bool,
    pub is_sampled: bool,
    pub is_read: bool,
    pub is_written: bool,
    /// Whether it is a sampler for integers or for depths without comparison, which WebGPU cannot filter.
    pub must_not_filter: bool,
    /// One of the variables.
    pub variable: Option<VariableId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Compare,
    SampleFloats,
    SampleIntegers,
}

impl Access {
    pub fn of(op: Op, result: Shape) -> Access {
        match op {
            Op::ImageRead | Op::ImageFetch => Access::Read,
            Op::ImageWrite => Access::Write,
            _ if compares_depth(op) => Access::Compare,
            _ if result == Shape::Integer => Access::SampleIntegers,
            _ => Access::SampleFloats,
        }
    }
}

/// A variable, or a parameter with its function.
type Key = (Option<FunctionId>, Value);

/// A union-find forest, in which each root has the usage of its set.
#[derive(Default)]
pub struct Handles {
    nodes: FxHashMap<Key, usize>,
    parents: Vec<usize>,
    usages: Vec<HandleUsage>,
    /// Each texture and sampler that give floats together, without comparison.
    pairs: Vec<[usize; 2]>,
}

fn key(function: FunctionId, root: Value) -> Key {
    (root.is_inst().then_some(function), root)
}

impl Handles {
    pub fn usage_of(&self, function: FunctionId, root: Value) -> HandleUsage {
        self.nodes.get(&key(function, root)).map(|&node| self.usages[self.root_of(node)]).unwrap_or_default()
    }

    pub fn note_access(&mut self, function: FunctionId, code: &Code, handle: Value, access: Access) {
        let sets: Vec<usize> = handle_roots(code, handle).into_iter().map(|root| self.set_of(function, root)).collect();
        for &set in &sets {
            let usage = &mut self.usages[set];
            match access {
                Access::Read => usage.is_read = true,
                Access::Write => usage.is_written = true,
                Access::Compare => usage.is_compared = true,
                Access::SampleFloats | Access::SampleIntegers => usage.is_sampled = true,
            }
            usage.must_not_filter |= access == Access::SampleIntegers;
        }
        if let (Access::SampleFloats, &[sampler, texture]) = (access, &sets[..]) {
            self.pairs.push([texture, sampler]);
        }
    }

    pub fn note_argument(
        &mut self,
        caller: FunctionId,
        code: &Code,
        argument: Value,
        callee: FunctionId,
        parameter: InstId,
    ) {
        for root in handle_roots(code, argument) {
            let sets = [self.set_of(caller, root), self.set_of(callee, parameter.into())];
            self.unite(sets);
        }
    }

    /// It comes last, since only the whole shader tells whether a texture holds depths.
    pub fn mark_samplers_of_depths(&mut self) {
        for pair in std::mem::take(&mut self.pairs) {
            let [texture, sampler] = pair.map(|node| self.root_of(node));
            self.usages[sampler].must_not_filter |= self.usages[texture].is_compared;
        }
    }

    fn root_of(&self, mut node: usize) -> usize {
        while self.parents[node] != node {
            node = self.parents[node];
        }
        node
    }

    fn set_of(&mut self, function: FunctionId, root: Value) -> usize {
        let node = *self.nodes.entry(key(function, root)).or_insert(self.parents.len());
        if node == self.parents.len() {
            self.parents.push(node);
            self.usages.push(HandleUsage { variable: root.as_variable(), ..HandleUsage::default() });
        }
        let set = self.root_of(node);
        self.parents[node] = set;
        set
    }

    fn unite(&mut self, sets: [usize; 2]) {
        let kept = sets[0].min(sets[1]);
        let joined = sets[0].max(sets[1]);
        let [a, b] = sets.map(|set| self.usages[set]);
        self.parents[joined] = kept;
        self.usages[kept] = HandleUsage {
            is_compared: a.is_compared || b.is_compared,
            is_sampled: a.is_sampled || b.is_sampled,
            is_read: a.is_read || b.is_read,
            is_written: a.is_written || b.is_written,
            must_not_filter: a.must_not_filter || b.must_not_filter,
            variable: a.variable.or(b.variable),
        };
    }
}

/// The variables or parameters that a handle comes from. If there are two, the sampler is the first.
fn handle_roots(code: &Code, handle: Value) -> Vec<Value> {
    let mut roots = Vec::new();
    let mut open = vec![handle];
    while let Some(value) = open.pop() {
        match value.as_inst().map(|at| (code[at].op, code.operands(at))) {
            // A sampler is never made of two parts, so only the image is followed further.
            Some((Opcode::Core(Op::SampledImage), &[image, sampler])) => {
                open.push(image);
                roots.push(first_operands(code, sampler));
            }
            _ => match first_operands(code, value) {
                root if root == value => roots.push(root),
                root => open.push(root),
            },
        }
    }
    roots
}

/// Goes back through the instructions that only pass a handle on.
fn first_operands(code: &Code, mut value: Value) -> Value {
    while let Some(at) = value.as_inst()
        && matches!(code[at].op, Opcode::Core(Op::Load | Op::CopyObject | Op::Image | Op::AccessChain))
        && let Some(&operand) = code.operands(at).first()
    {
        value = operand;
    }
    value
}
