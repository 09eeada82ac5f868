//! Structured control flow, section 2.11 of the specification.
//!
//! A block's immediate structural dominator tells which construct it is in. Each branch must then stay in its
//! construct, or leave by one of the few ways that are allowed. So the work is linear, however deep constructs nest.

use glissa_spirv::Op;

use super::dominators::Dominators;
use super::edges::Edges;
use super::{Function, Node};
use crate::check::{Check, Outcome, Place};
use crate::options::Limit;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy, Default)]
struct Construct {
    kind: Kind,
    /// The block whose merge instruction declares it.
    header: Node,
    /// Its first block.
    start: Node,
    /// The header of the innermost loop.
    in_loop: Option<Node>,
    /// The header of the innermost switch inside that loop.
    in_switch: Option<Node>,
    /// Whether it is in that loop's continue construct.
    is_continuing: bool,
    depth: u32,
}

/// What a block is to the headers around it.
#[derive(Clone, Copy, Default)]
struct Roles {
    merge_of: Option<Node>,
    continue_of: Option<Node>,
    case_of: Option<Node>,
    /// The index of the construct that it is entered in.
    outer: u32,
    /// That of the construct that it is the header of. For any other block it is `outer`.
    inner: u32,
    /// For a loop's header.
    back_edges: u32,
    /// For the first block of a case: the case that it falls through to, and whether another falls through to it.
    falls_to: Option<Node>,
    is_fallen_to: bool,
}

#[derive(Default)]
pub struct Constructs {
    list: Vec<Construct>,
    /// By block.
    roles: Vec<Roles>,
}

impl Constructs {
    /// `dominators` are the structural ones. Each step relies on those before it.
    pub(super) fn check(&mut self, function: &Function, successors: &Edges, dominators: &Dominators) -> Outcome {
        self.list.clear();
        self.list.push(Construct::default());
        self.roles.clear();
        self.roles.resize(function.blocks.len(), Roles::default());
        let reachable = || dominators.preorder();
        all(0..function.blocks.len() as Node, |node| self.declare(function, node, successors, dominators))?;
        all(reachable(), |node| self.place(function, node, dominators))?;
        all(reachable(), |node| self.branch(function, node, successors, dominators))?;
        all(reachable(), |node| self.finish_header(function, node))
    }

    fn roles(&mut self, node: Node) -> &mut Roles {
        &mut self.roles[node as usize]
    }

    /// Gives the blocks that a header names their roles.
    fn declare(&mut self, function: &Function, header: Node, successors: &Edges, dominators: &Dominators) -> Outcome {
        let Some(inst) = function.merge_instruction(header) else { return Ok(()) };
        let c = function.module.at(inst);
        let named = |index: usize| function.node(c.operand(index)).unwrap_or(0);
        let merge = named(0);
        require!(c, self.roles(merge).merge_of.replace(header).is_none(), "another header has the same merge block");
        require!(c, merge != header, "a header cannot be its own merge block");
        let continue_target = (inst.op == Op::LoopMerge).then(|| named(1));
        require!(c, continue_target != Some(merge), "a loop's merge block cannot be its continue target");
        if !dominators.is_reachable(header) {
            return Ok(());
        }
        require!(c, dominators.parent(merge) == Some(header), "the header must dominate its merge block");
        if let Some(target) = continue_target {
            let is_dominated = target == header || dominators.parent(target) == Some(header);
            require!(c, is_dominated, "a loop's header must dominate its continue target");
            self.roles(target).continue_of = Some(header);
        }
        let switch = function.at_terminator(header);
        if switch.inst.op == Op::Switch {
            for &case in successors.of(header).iter().filter(|&&case| case != merge) {
                let is_dominated = dominators.parent(case) == Some(header);
                require!(switch, is_dominated, "a switch must dominate its case %{}", function.label(case));
                self.roles(case).case_of = Some(header);
            }
        }
        Ok(())
    }

    /// Finds the construct of a block, whose dominator has been placed.
    fn place(&mut self, function: &Function, node: Node, dominators: &Dominators) -> Outcome {
        let roles = *self.roles(node);
        let outer = match dominators.parent(node) {
            None => 0,
            Some(parent) if roles.merge_of == Some(parent) => self.roles(parent).outer,
            Some(parent) => {
                let around = self.roles(parent).inner;
                let begun = |kind| Construct { kind, start: node, ..self.list[around as usize] };
                if roles.continue_of == Some(parent) {
                    self.add(Construct { is_continuing: true, ..begun(Kind::Continue) })
                } else if roles.case_of == Some(parent) {
                    self.add(begun(Kind::Case))
                } else {
                    around
                }
            }
        };
        let around = self.list[outer as usize];
        let headed = Construct { kind: Kind::Selection, header: node, start: node, depth: around.depth + 1, ..around };
        let inner = match function.merge_instruction(node).map(|inst| inst.op) {
            None => outer,
            Some(Op::LoopMerge) => {
                let is_continuing = roles.continue_of == Some(node);
                self.add(Construct { kind: Kind::Loop, in_loop: Some(node), in_switch: None, is_continuing, ..headed })
            }
            Some(_) if function.at_terminator(node).inst.op == Op::Switch => {
                self.add(Construct { kind: Kind::Switch, in_switch: Some(node), ..headed })
            }
            Some(_) => self.add(headed),
        };
        *self.roles(node) = Roles { outer, inner, ..roles };
        let most = function.module.options.limit(Limit::ControlFlowNesting);
        // Only the first construct past the limit is reported, and the other rules go on.
        if inner != outer && around.depth as usize == most {
            function.at_terminator(node).error(format_args!("control flow nests at most {most} deep"));
        }
        Ok(())
    }

    fn add(&mut self, construct: Construct) -> u32 {
        self.list.push(construct);
        self.list.len() as u32 - 1
    }

    /// Checks the edges that leave a block.
    fn branch(&mut self, function: &Function, from: Node, successors: &Edges, dominators: &Dominators) -> Outcome {
        let c = function.at_terminator(from);
        let targets = successors.of(from);
        let inner = self.roles(from).inner;
        let construct = self.list[inner as usize];
        let merge = function.merge_instruction(from).map(|inst| inst.op);
        require!(c, c.inst.op != Op::Switch || merge.is_some(), "a switch needs an OpSelectionMerge");
        require!(c, !(construct.is_continuing && targets.is_empty()), "a continue construct must end at its back edge");

        let has_back_edge = targets.iter().any(|&to| dominators.is_back_edge(from, to));
        let mut plain_targets = 0;
        for &to in targets {
            let target = *self.roles(to);
            let label = || function.label(to);
            let reachable = |header: Option<Node>| header.filter(|&header| dominators.is_reachable(header));
            if dominators.is_back_edge(from, to) {
                // The end of an iteration.
                let is_loop = function.merge_instruction(to).is_some_and(|inst| inst.op == Op::LoopMerge);
                require!(c, is_loop, "this branch leads back to %{}, which is no loop's header", label());
                let ends_loop = construct.header == to && (construct.kind == Kind::Continue || construct.is_continuing);
                require!(c, ends_loop, "a back edge must leave the continue construct of its loop");
                self.roles(to).back_edges += 1;
            } else if let Some(header) = reachable(target.merge_of) {
                // The end of a construct, or a `break`.
                let is_exit = construct.header == header && construct.kind != Kind::Function
                    || [construct.in_loop, construct.in_switch].contains(&Some(header));
                require!(c, is_exit, "the branch to %{} leaves a construct that it cannot leave that way", label());
                let breaks = construct.in_loop == Some(header);
                require!(
                    c,
                    !(breaks && construct.is_continuing) || has_back_edge,
                    "a continue construct must end at its back edge"
                );
            } else if let Some(header) = target.continue_of.filter(|&header| header != to) {
                // A `continue`.
                let is_continue = construct.in_loop == Some(header) && !construct.is_continuing;
                require!(
                    c,
                    is_continue,
                    "only the body of its own loop can branch to the continue target %{}",
                    label()
                );
            } else if let Some(header) = target.case_of.filter(|&header| header != from) {
                // A fall-through.
                let is_sibling = construct.kind == Kind::Case && construct.header == header;
                require!(c, is_sibling, "only the end of another case can fall through to %{}", label());
                self.fall_through(&c, construct.start, to)?;
            } else if target.case_of.is_none() {
                // Any other branch stays in its construct.
                require!(c, target.outer == inner, "the branch to %{} crosses the edge of a construct", label());
                require!(c, !has_back_edge, "a block with a back edge can only branch on to its loop's merge block");
                plain_targets += 1;
            }
        }
        require!(
            c,
            plain_targets < 2 || merge == Some(Op::SelectionMerge),
            "a choice of two ways needs an OpSelectionMerge"
        );
        Ok(())
    }

    fn fall_through(&mut self, c: &Check, from: Node, to: Node) -> Outcome {
        match self.roles(from).falls_to.replace(to) {
            Some(earlier) => {
                require!(c, earlier == to, "a case can fall through to only one other");
            }
            None => {
                let is_second = std::mem::replace(&mut self.roles(to).is_fallen_to, true);
                require!(c, !is_second, "only one case can fall through to another");
            }
        }
        Ok(())
    }

    /// The rules for a header that need all the branches of its construct.
    fn finish_header(&mut self, function: &Function, header: Node) -> Outcome {
        let Some(merge) = function.merge_instruction(header) else { return Ok(()) };
        if merge.op == Op::LoopMerge {
            let count = self.roles(header).back_edges;
            require!(function.module.at(merge), count == 1, "a loop has one back edge, and this one has {count}");
        }
        let c = function.at_terminator(header);
        if c.inst.op == Op::Switch { self.order_of_cases(&c, function) } else { Ok(()) }
    }

    fn order_of_cases(&mut self, c: &Check, function: &Function) -> Outcome {
        let targets: Vec<Node> = c.view.successors(&c.inst).filter_map(|label| function.node(label)).collect();
        let Some((&default, cases)) = targets.split_first() else { return Ok(()) };
        let default_is_listed = cases.contains(&default);
        for (index, &case) in cases.iter().enumerate() {
            let next = cases.get(index + 1).copied();
            let falls_to = match self.roles(case).falls_to {
                // The default has no place in the list, so it may lie between two cases.
                Some(to) if to == default && !default_is_listed => self.roles(default).falls_to,
                other => other,
            };
            let is_in_order = falls_to.is_none() || next == falls_to || next == Some(case);
            require!(
                c,
                is_in_order,
                "the case %{} must come just before the one that it falls through to",
                function.label(case)
            );
        }
        Ok(())
    }

    /// Under `MaximallyReconvergesKHR`, invocations meet only where the structure says so.
    pub(super) fn check_reconvergence(&self, function: &Function, predecessors: &Edges) {
        for (node, roles) in (0..).zip(&self.roles) {
            let is_loop = function.merge_instruction(node).is_some_and(|inst| inst.op == Op::LoopMerge);
            let may_join = is_loop || roles.merge_of.or(roles.continue_of).or(roles.case_of).is_some();
            if !may_join && predecessors.of(node).len() > 1 {
                function.at_label(node).error(format_args!("under maximal reconvergence, branches cannot meet here"));
            }
        }
    }
}

/// Runs a check on every block, even after one has failed.
fn all(nodes: impl Iterator<Item = Node>, mut check: impl FnMut(Node) -> Outcome) -> Outcome {
    let mut outcome = Ok(());
    for node in nodes {
        outcome = check(node).and(outcome);
    }
    outcome
}
