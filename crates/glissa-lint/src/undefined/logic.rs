//! Boolean formulas over the outcomes of tests, as binary decision diagrams. Equal formulas have equal ids, so
//! `if (c) x = 1; if (c) use(x);` is seen to be sound: "`c` and not `c`" is [`Formula::FALSE`].

use rustc_hash::FxHashMap;

/// How deep [`Logic::choose`] may recurse.
const DEEPEST: u32 = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Formula(u32);

impl Formula {
    pub const FALSE: Formula = Formula(0);
    pub const TRUE: Formula = Formula(1);

    pub fn of(truth: bool) -> Formula {
        Formula(truth.into())
    }
}

/// "If `atom` then `high`, else `low`". Newer atoms are nearer the root, so that a new test costs one node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    atom: u32,
    high: Formula,
    low: Formula,
}

pub struct Logic {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, Formula>,
    results: FxHashMap<[Formula; 3], Formula>,
    atoms: u32,
    /// The steps that are left. Once there are none, the formulas mean nothing.
    budget: usize,
}

impl Logic {
    pub fn new(budget: usize) -> Logic {
        let nodes = [Formula::FALSE, Formula::TRUE].map(|it| Node { atom: 0, high: it, low: it }).into();
        Logic { nodes, ids: FxHashMap::default(), results: FxHashMap::default(), atoms: 0, budget }
    }

    pub fn spend(&mut self, steps: usize) {
        self.budget = self.budget.saturating_sub(steps);
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// A formula of which nothing is known.
    pub fn unknown(&mut self) -> Formula {
        self.between(Formula::FALSE, Formula::TRUE)
    }

    /// A formula of which all that is known is that `stronger` implies it, and that it implies `weaker`.
    pub fn between(&mut self, stronger: Formula, weaker: Formula) -> Formula {
        self.atoms += 1;
        self.node(Node { atom: self.atoms, high: weaker, low: stronger })
    }

    fn node(&mut self, node: Node) -> Formula {
        if node.high == node.low {
            return node.low;
        }
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Formula(self.nodes.len() as u32 - 1)
        })
    }

    pub fn not(&mut self, a: Formula) -> Formula {
        self.choose(a, Formula::FALSE, Formula::TRUE)
    }

    pub fn and(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, b, Formula::FALSE)
    }

    /// `a`, and not `b`.
    pub fn without(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(b, Formula::FALSE, a)
    }

    pub fn or(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, Formula::TRUE, b)
    }

    pub fn implies(&mut self, a: Formula, b: Formula) -> bool {
        self.without(a, b) == Formula::FALSE
    }

    pub fn choose(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        self.choose_within(DEEPEST, [condition, then, otherwise])
    }

    #[inline]
    fn choose_within(&mut self, depth: u32, [condition, then, otherwise]: [Formula; 3]) -> Formula {
        let then = if then == condition { Formula::TRUE } else { then };
        let otherwise = if otherwise == condition { Formula::FALSE } else { otherwise };
        match [condition, then, otherwise] {
            [Formula::TRUE, ..] => then,
            [Formula::FALSE, ..] => otherwise,
            [_, Formula::TRUE, Formula::FALSE] => condition,
            _ if then == otherwise => then,
            operands => self.split(depth, operands),
        }
    }

    /// Decides the newest atom both ways.
    fn split(&mut self, depth: u32, operands: [Formula; 3]) -> Formula {
        if let Some(&known) = self.results.get(&operands) {
            return known;
        }
        // A formula that is too deep ends the analysis, as one that takes too long does.
        self.spend(if depth == 0 { usize::MAX } else { 1 });
        if self.is_exhausted() {
            return Formula::FALSE;
        }
        let nodes = operands.map(|formula| (formula, self.nodes[formula.0 as usize]));
        let [a, b, c] = nodes.map(|(_, node)| node.atom);
        let atom = a.max(b).max(c);
        let high = self.choose_within(depth - 1, nodes.map(|(own, it)| if it.atom == atom { it.high } else { own }));
        let low = self.choose_within(depth - 1, nodes.map(|(own, it)| if it.atom == atom { it.low } else { own }));
        let result = self.node(Node { atom, high, low });
        self.results.insert(operands, result);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_formulas_are_one() {
        let mut logic = Logic::new(1000);
        let [a, b] = [logic.unknown(), logic.unknown()];
        let both = logic.and(a, b);
        let only_a = logic.without(a, b);
        assert_eq!(logic.or(both, only_a), a);
        let middle = logic.between(both, a);
        assert!(logic.implies(both, middle) && logic.implies(middle, a) && !logic.implies(middle, b));
    }
}
