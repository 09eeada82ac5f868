//! The dominator tree of a graph whose entry is node 0, by Lengauer and Tarjan's semidominators and then nearest common
//! ancestors ("semi-NCA"). Nothing recurses.

use super::Node;
use super::edges::Edges;

/// A node's number in the preorder of a depth-first search.
type Number = u32;

const UNREACHED: Number = Number::MAX;

#[derive(Clone, Copy, Default)]
struct Vertex {
    node: Node,
    /// The last number among its descendants in the search.
    last_descendant: Number,
    semidominator: Number,
    /// The link in the forest of the vertices that are done, which shortens as it is used.
    ancestor: Number,
    /// The least semidominator on the way to `ancestor`.
    least: Number,
    /// At first, its parent in the search.
    dominator: Number,
    /// Its subtree of the dominator tree covers `start..start + size` of that tree's preorder.
    start: u32,
    size: u32,
    /// Where the subtree of its next child starts.
    next_start: u32,
}

#[derive(Default)]
pub struct Dominators {
    /// By node.
    numbers: Vec<Number>,
    /// By number.
    vertices: Vec<Vertex>,
    /// A vertex, and how many of its edges the search has followed.
    stack: Vec<(Number, u32)>,
    path: Vec<Number>,
}

impl Dominators {
    pub fn find(&mut self, successors: &Edges, predecessors: &Edges) {
        self.search(successors);
        let count = self.vertices.len();
        for number in (1..count).rev() {
            let mut semidominator = self.vertices[number].dominator;
            for &from in predecessors.of(self.vertices[number].node) {
                let from = self.numbers[from as usize];
                if from != UNREACHED {
                    semidominator = semidominator.min(self.least_above(from, number as Number));
                }
            }
            self.vertices[number].semidominator = semidominator;
            self.vertices[number].least = semidominator;
        }
        for number in 1..count {
            let Vertex { mut dominator, semidominator, .. } = self.vertices[number];
            while dominator > semidominator {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[number].dominator = dominator;
        }
        self.number_tree();
    }

    fn search(&mut self, successors: &Edges) {
        self.numbers.clear();
        self.numbers.resize(successors.node_count(), UNREACHED);
        self.vertices.clear();
        self.vertices.reserve(successors.node_count());
        self.visit(0, 0);
        while let Some((number, followed)) = self.stack.last_mut() {
            let number = *number;
            let next = successors.of(self.vertices[number as usize].node).get(*followed as usize);
            *followed += 1;
            match next {
                Some(&to) if self.numbers[to as usize] == UNREACHED => self.visit(to, number),
                Some(_) => {}
                None => {
                    self.vertices[number as usize].last_descendant = self.vertices.len() as Number - 1;
                    self.stack.pop();
                }
            }
        }
    }

    fn visit(&mut self, node: Node, parent: Number) {
        let number = self.vertices.len() as Number;
        self.numbers[node as usize] = number;
        self.vertices.push(Vertex {
            node,
            ancestor: parent,
            least: number,
            dominator: parent,
            size: 1,
            ..Vertex::default()
        });
        self.stack.push((number, 0));
    }

    /// The least semidominator of `from` and of those of its ancestors that come after `current`.
    fn least_above(&mut self, from: Number, current: Number) -> Number {
        if from <= current {
            return from;
        }
        let mut top = from;
        while self.vertices[top as usize].ancestor > current {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least, .. } = self.vertices[top as usize];
        while let Some(number) = self.path.pop() {
            let vertex = &mut self.vertices[number as usize];
            least = least.min(vertex.least);
            vertex.least = least;
            vertex.ancestor = ancestor;
        }
        least
    }

    /// A dominator has a smaller number than what it dominates, so two loops do the work of a walk.
    fn number_tree(&mut self) {
        for number in (1..self.vertices.len()).rev() {
            let Vertex { dominator, size, .. } = self.vertices[number];
            self.vertices[dominator as usize].size += size;
        }
        self.vertices[0].next_start = 1;
        for number in 1..self.vertices.len() {
            let Vertex { dominator, size, .. } = self.vertices[number];
            let start = self.vertices[dominator as usize].next_start;
            self.vertices[dominator as usize].next_start += size;
            self.vertices[number].start = start;
            self.vertices[number].next_start = start + 1;
        }
    }

    fn vertex(&self, node: Node) -> Option<&Vertex> {
        self.vertices.get(*self.numbers.get(node as usize)? as usize)
    }

    pub fn is_reachable(&self, node: Node) -> bool {
        self.vertex(node).is_some()
    }

    /// The immediate dominator. The entry and the blocks that it does not reach have none.
    pub fn parent(&self, node: Node) -> Option<Node> {
        if node == 0 {
            return None;
        }
        let vertex = self.vertex(node)?;
        Some(self.vertices[vertex.dominator as usize].node)
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: Node, below: Node) -> bool {
        match (self.vertex(above), self.vertex(below)) {
            (Some(above), Some(below)) => (above.start..above.start + above.size).contains(&below.start),
            _ => false,
        }
    }

    /// Whether an edge leads back to a block that the search had not yet left.
    pub fn is_back_edge(&self, from: Node, to: Node) -> bool {
        self.vertex(to).is_some_and(|target| {
            (self.numbers[to as usize]..=target.last_descendant).contains(&self.numbers[from as usize])
        })
    }

    /// The reachable blocks, each after its dominators.
    pub fn preorder(&self) -> impl Iterator<Item = Node> {
        self.vertices.iter().map(|vertex| vertex.node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition: `above` dominates `below` if no path from the entry reaches `below` without it.
    fn reaches_without(edges: &Edges, above: Option<Node>, below: Node) -> bool {
        let mut seen = vec![false; edges.node_count()];
        let mut work = vec![0];
        while let Some(node) = work.pop() {
            if Some(node) != above && !std::mem::replace(&mut seen[node as usize], true) {
                work.extend(edges.of(node));
            }
        }
        seen[below as usize]
    }

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut state = 1u32;
        let mut roll = |sides: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 16) % sides
        };
        let mut dominators = Dominators::default();
        for _ in 0..500 {
            let count = 1 + roll(14);
            let mut edges = Edges::default();
            for _ in 0..count {
                for _ in 0..roll(4) {
                    edges.add(roll(count));
                }
                edges.end_node();
            }
            let mut reversed = Edges::default();
            edges.reverse_into(&mut reversed);
            dominators.find(&edges, &reversed);
            for (above, below) in (0..count).flat_map(|above| (0..count).map(move |below| (above, below))) {
                let expected = reaches_without(&edges, None, below) && !reaches_without(&edges, Some(above), below);
                assert_eq!(dominators.dominates(above, below), expected);
            }
        }
    }
}
