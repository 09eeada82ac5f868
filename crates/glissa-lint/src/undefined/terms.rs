//! What is known of values: enough to tell that two tests agree, exclude each other, or together cover every case.

use glissa_ir::BinaryOp;
use glissa_language::Scalar;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::logic::{Formula, Logic};

/// How many choices or changed members a question is followed through.
const DEEPEST: u32 = 8;

/// Values with the same term are equal. The default is no value at all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term(u32);

/// What makes a value from two others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Binary(u8),
    Unary(u8),
    /// A constructor or a conversion, by the index of its type.
    Construct(u32),
    Builtin(u32),
    Call(u32),
    Swizzle([u8; 4]),
    Index,
    Length,
    Difference,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Unknown,
    /// The bits of an `f64`. A `bool` is 0 or 1.
    Number(u64),
    Truth(Formula),
    Choice(Formula, Term, Term),
    Apply(Operator, Term, Term),
    /// A member or an element with a constant index.
    Part(Term, u32),
    /// A whole, with one part replaced.
    With(Term, u32, Term),
    /// An integer that is known to lie in an inclusive range.
    Bounded(Term, i32, i32),
}

/// "The value is below `limit`", or with `is_inclusive` "at most".
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Threshold {
    limit: f64,
    is_inclusive: bool,
}

impl Threshold {
    fn below(limit: f64) -> Threshold {
        Threshold { limit, is_inclusive: false }
    }

    fn at_most(limit: f64) -> Threshold {
        Threshold { limit, is_inclusive: true }
    }
}

pub struct Terms {
    pub logic: Logic,
    nodes: Vec<Node>,
    ids: FxHashMap<Node, Term>,
    /// The thresholds that each value has been compared with, in order. Each formula implies the next.
    thresholds: FxHashMap<Term, SmallVec<[(Threshold, Formula); 2]>>,
    /// When the first is less than the second, for the pairs that have a choice.
    comparisons: FxHashMap<[Term; 2], Formula>,
}

impl Terms {
    pub fn new(budget: usize) -> Terms {
        Terms {
            logic: Logic::new(budget),
            nodes: vec![Node::Unknown],
            ids: FxHashMap::default(),
            thresholds: FxHashMap::default(),
            comparisons: FxHashMap::default(),
        }
    }

    fn add(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        Term(self.nodes.len() as u32 - 1)
    }

    fn intern(&mut self, node: Node) -> Term {
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Term(self.nodes.len() as u32 - 1)
        })
    }

    fn node(&self, term: Term) -> Node {
        self.nodes[term.0 as usize]
    }

    pub fn unknown(&mut self) -> Term {
        self.add(Node::Unknown)
    }

    pub fn number(&mut self, value: f64) -> Term {
        self.intern(Node::Number(value.to_bits()))
    }

    pub fn as_number(&self, term: Term) -> Option<f64> {
        if let Node::Number(bits) = self.node(term) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn of_truth(&mut self, formula: Formula) -> Term {
        self.add(Node::Truth(formula))
    }

    pub fn bounded(&mut self, term: Term, least: i32, most: i32) -> Term {
        self.intern(Node::Bounded(term, least, most))
    }

    /// The least and the greatest value of an integer.
    pub fn range(&self, term: Term) -> Option<(i32, i32)> {
        if let Node::Bounded(_, least, most) = self.node(term) { Some((least, most)) } else { None }
    }

    pub fn apply(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        self.intern(Node::Apply(operator, a, b))
    }

    pub fn choice(&mut self, condition: Formula, then: Term, otherwise: Term) -> Term {
        match condition {
            Formula::FALSE => otherwise,
            _ if condition == Formula::TRUE || then == otherwise => then,
            _ => self.add(Node::Choice(condition, then, otherwise)),
        }
    }

    pub fn with_part(&mut self, whole: Term, index: u32, part: Term) -> Term {
        self.add(Node::With(whole, index, part))
    }

    pub fn part(&mut self, whole: Term, index: u32) -> Term {
        self.part_within(DEEPEST, whole, index)
    }

    fn part_within(&mut self, depth: u32, whole: Term, index: u32) -> Term {
        let key = Node::Part(whole, index);
        match self.node(whole) {
            Node::With(_, changed, part) if changed == index => part,
            Node::With(rest, ..) if depth > 0 => self.part_within(depth - 1, rest, index),
            Node::Choice(condition, then, otherwise) if depth > 0 && !self.ids.contains_key(&key) => {
                self.logic.spend(1);
                let [then, otherwise] = [then, otherwise].map(|side| self.part_within(depth - 1, side, index));
                let found = self.choice(condition, then, otherwise);
                self.ids.insert(key, found);
                found
            }
            _ => self.intern(key),
        }
    }

    /// The sum of an integer and a constant, as in `count++`.
    pub fn offset(&mut self, term: Term, amount: f64) -> Term {
        const DEEPEST_COUNT: u32 = 2;
        self.offset_within(DEEPEST_COUNT, term, amount)
    }

    fn offset_within(&mut self, depth: u32, term: Term, amount: f64) -> Term {
        match self.node(term) {
            // Outside this range, the sum may wrap around.
            Node::Number(bits) if (0.0..=f64::from(i32::MAX)).contains(&(f64::from_bits(bits) + amount)) => {
                self.number(f64::from_bits(bits) + amount)
            }
            Node::Choice(condition, then, otherwise) if depth > 0 => {
                let [then, otherwise] = [then, otherwise].map(|side| self.offset_within(depth - 1, side, amount));
                self.choice(condition, then, otherwise)
            }
            _ => {
                let amount = self.number(amount);
                self.apply(Operator::Binary(BinaryOp::Add as u8), term, amount)
            }
        }
    }

    /// When a `bool` is true.
    pub fn truth(&mut self, term: Term) -> Formula {
        if let Node::Truth(formula) = self.node(term) {
            return formula;
        }
        let zero = self.number(0.0);
        self.less(zero, term, Scalar::Bool)
    }

    /// When `a op b` holds, for a comparison of scalars. NaNs are taken not to occur.
    pub fn compare(&mut self, op: BinaryOp, a: Term, b: Term, scalar: Scalar) -> Formula {
        let (formula, is_negated) = match op {
            BinaryOp::Less | BinaryOp::GreaterEqual => (self.less(a, b, scalar), op != BinaryOp::Less),
            BinaryOp::Greater | BinaryOp::LessEqual => (self.less(b, a, scalar), op != BinaryOp::Greater),
            _ if scalar == Scalar::Bool => {
                let [a, b] = [a, b].map(|term| self.truth(term));
                let not_b = self.logic.not(b);
                (self.logic.choose(a, not_b, b), op == BinaryOp::Equal)
            }
            _ => {
                let is_less = self.less(a, b, scalar);
                let is_greater = self.less(b, a, scalar);
                (self.logic.or(is_less, is_greater), op == BinaryOp::Equal)
            }
        };
        if is_negated { self.logic.not(formula) } else { formula }
    }

    fn less(&mut self, a: Term, b: Term, scalar: Scalar) -> Formula {
        self.less_within(DEEPEST, a, b, scalar)
    }

    fn less_within(&mut self, depth: u32, a: Term, b: Term, scalar: Scalar) -> Formula {
        match (self.node(a), self.node(b)) {
            _ if a == b => Formula::FALSE,
            (Node::Number(a), Node::Number(b)) => Formula::of(f64::from_bits(a) < f64::from_bits(b)),
            (Node::Number(_), Node::Truth(formula)) => formula,
            (Node::Choice(..), _) | (_, Node::Choice(..)) if let Some(&known) = self.comparisons.get(&[a, b]) => known,
            (Node::Choice(condition, then, otherwise), Node::Number(_)) if self.is_worth_following(depth, a) => {
                self.less_in_choice(depth, [a, b], condition, [[then, b], [otherwise, b]], scalar)
            }
            (Node::Number(_), Node::Choice(condition, then, otherwise)) if self.is_worth_following(depth, b) => {
                self.less_in_choice(depth, [a, b], condition, [[a, then], [a, otherwise]], scalar)
            }
            (_, Node::Number(limit)) => self.is_under(a, Threshold::below(f64::from_bits(limit)), scalar),
            (Node::Number(limit), _) => {
                let at_most = self.is_under(b, Threshold::at_most(f64::from_bits(limit)), scalar);
                self.logic.not(at_most)
            }
            // `for (i = start; i < start + 16; i++)` runs. The sum is taken not to wrap around.
            (_, Node::Apply(operator, base, amount))
                if operator == Operator::Binary(BinaryOp::Add as u8)
                    && base == a
                    && let Some(amount) = self.as_number(amount) =>
            {
                Formula::of(amount > 0.0)
            }
            // Two unknown values are ordered as their difference is with zero.
            _ if a.0 < b.0 => {
                let difference = self.apply(Operator::Difference, a, b);
                self.is_under(difference, Threshold::below(0.0), Scalar::F32)
            }
            _ => {
                let difference = self.apply(Operator::Difference, b, a);
                let at_most = self.is_under(difference, Threshold::at_most(0.0), Scalar::F32);
                self.logic.not(at_most)
            }
        }
    }

    /// Whether a comparison should look into a choice. One between values of which nothing is known is as unknown as they
    /// are, and following each `if (c) sum += x;` would make formulas that grow exponentially.
    fn is_worth_following(&mut self, depth: u32, choice: Term) -> bool {
        // Once it has been compared as a whole, it must be so again, or the two tests would not agree.
        !self.thresholds.contains_key(&choice) && self.is_anything_known(depth, choice)
    }

    fn is_anything_known(&mut self, depth: u32, term: Term) -> bool {
        match self.node(term) {
            _ if self.thresholds.contains_key(&term) => true,
            Node::Choice(_, then, otherwise) => {
                self.logic.spend(1);
                depth > 0 && [then, otherwise].into_iter().any(|side| self.is_anything_known(depth - 1, side))
            }
            node => matches!(node, Node::Number(_) | Node::Truth(_) | Node::Bounded(..)),
        }
    }

    fn less_in_choice(
        &mut self,
        depth: u32,
        whole: [Term; 2],
        condition: Formula,
        sides: [[Term; 2]; 2],
        scalar: Scalar,
    ) -> Formula {
        self.logic.spend(1);
        let [then, otherwise] = sides.map(|[a, b]| self.less_within(depth - 1, a, b, scalar));
        let formula = self.logic.choose(condition, then, otherwise);
        self.comparisons.insert(whole, formula);
        formula
    }

    /// When a value is within a threshold.
    fn is_under(&mut self, term: Term, mut threshold: Threshold, scalar: Scalar) -> Formula {
        // For integers, `x <= 2` is `x < 3`.
        if threshold.is_inclusive && !scalar.is_float() {
            threshold = Threshold::below(threshold.limit + 1.0);
        }
        match self.node(term) {
            // `x >> 2 < 3` is `x < 12`.
            Node::Apply(operator, whole, count)
                if operator == Operator::Binary(BinaryOp::ShiftRight as u8)
                    && let Some(count @ 0.0..32.0) = self.as_number(count)
                    && !matches!(self.node(whole), Node::Apply(inner, ..) if inner == operator) =>
            {
                return self.is_under(whole, Threshold::below(threshold.limit * count.exp2()), scalar);
            }
            _ if scalar.is_unsigned() && threshold.limit <= 0.0 => return Formula::FALSE,
            Node::Bounded(_, least, _) if threshold.limit <= least.into() => return Formula::FALSE,
            Node::Bounded(_, _, most) if threshold.limit > most.into() => return Formula::TRUE,
            _ => {}
        }
        // A new threshold is an unknown that lies between its two neighbours.
        let known = self.thresholds.entry(term).or_default();
        let index = known.partition_point(|(other, _)| *other < threshold);
        let weaker = match known.get(index) {
            Some(&(other, formula)) if other == threshold => return formula,
            Some(&(_, formula)) => formula,
            None => Formula::TRUE,
        };
        let stronger = known[..index].last().map_or(Formula::FALSE, |&(_, formula)| formula);
        let formula = self.logic.between(stronger, weaker);
        known.insert(index, (threshold, formula));
        formula
    }
}
