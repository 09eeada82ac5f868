//! An array that is cheap to copy, and to compare with a copy. A fork of the control flow then costs as much as its
//! branches change, however many variables there are.

use std::rc::Rc;

const SHIFT: u32 = 3;
const WIDTH: usize = 1 << SHIFT;

/// A tree whose nodes are shared between copies until one is changed. What was never set is `T::default()`.
#[derive(Clone, Default)]
pub struct Slots<T> {
    root: Link<T>,
    /// The levels of branches above the leaves.
    height: u32,
}

type Link<T> = Option<Rc<Node<T>>>;

#[derive(Clone)]
enum Node<T> {
    Leaf([T; WIDTH]),
    Branch([Link<T>; WIDTH]),
}

/// Which child of a node at this height leads to `index`.
fn digit(index: usize, height: u32) -> usize {
    (index >> (SHIFT * height)) % WIDTH
}

impl<T: Copy + Default + PartialEq> Slots<T> {
    fn holds(&self, index: usize) -> bool {
        index >> (SHIFT * (self.height + 1)) == 0
    }

    pub fn get(&self, index: usize) -> T {
        let mut link = if self.holds(index) { &self.root } else { &None };
        let mut height = self.height;
        loop {
            match link.as_deref() {
                None => return T::default(),
                Some(Node::Leaf(items)) => return items[index % WIDTH],
                Some(Node::Branch(links)) => link = &links[digit(index, height)],
            }
            height -= 1;
        }
    }

    pub fn set(&mut self, index: usize, item: T) {
        while !self.holds(index) {
            self.grow();
        }
        let mut link = &mut self.root;
        let mut height = self.height;
        loop {
            let empty = || if height == 0 { Node::Leaf(Default::default()) } else { Node::Branch(Default::default()) };
            match Rc::make_mut(link.get_or_insert_with(|| Rc::new(empty()))) {
                Node::Leaf(items) => {
                    items[index % WIDTH] = item;
                    return;
                }
                Node::Branch(links) => link = &mut links[digit(index, height)],
            }
            height -= 1;
        }
    }

    fn grow(&mut self) {
        let mut links: [Link<T>; WIDTH] = Default::default();
        links[0] = self.root.take();
        self.root = Some(Rc::new(Node::Branch(links)));
        self.height += 1;
    }

    /// Wherever the two differ, `combine` is given the index, the own item and the other, and makes the new own item.
    pub fn merge(&mut self, mut other: Slots<T>, combine: &mut dyn FnMut(usize, T, T) -> T) {
        while self.height < other.height {
            self.grow();
        }
        while other.height < self.height {
            other.grow();
        }
        let mut differences = Vec::new();
        compare(&self.root, &other.root, self.height, 0, &mut differences);
        // The other's nodes are let go first, so that those which it shared need no copy.
        drop(other);
        for (index, own, other) in differences {
            let item = combine(index, own, other);
            if item != own {
                self.set(index, item);
            }
        }
    }
}

fn is_shared<T>(a: &Link<T>, b: &Link<T>) -> bool {
    a.as_ref().map(Rc::as_ptr) == b.as_ref().map(Rc::as_ptr)
}

/// Lists the items that differ below two nodes. `prefix` is the leading digits of their indices.
fn compare<T: Copy + Default + PartialEq>(
    a: &Link<T>,
    b: &Link<T>,
    height: u32,
    prefix: usize,
    differences: &mut Vec<(usize, T, T)>,
) {
    if is_shared(a, b) {
        return;
    }
    for digit in 0..WIDTH {
        let index = prefix * WIDTH + digit;
        if height == 0 && item(a, digit) != item(b, digit) {
            differences.push((index, item(a, digit), item(b, digit)));
        } else if height > 0 && !is_shared(child(a, digit), child(b, digit)) {
            compare(child(a, digit), child(b, digit), height - 1, index, differences);
        }
    }
}

fn child<T>(link: &Link<T>, digit: usize) -> &Link<T> {
    if let Some(Node::Branch(links)) = link.as_deref() { &links[digit] } else { &None }
}

fn item<T: Copy + Default>(link: &Link<T>, digit: usize) -> T {
    if let Some(Node::Leaf(items)) = link.as_deref() { items[digit] } else { T::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_visits_only_what_differs() {
        let mut own = Slots::default();
        own.set(3, 30);
        own.set(4, 40);
        let mut other = own.clone();
        other.set(3, 31);
        other.set(700, 7);
        let mut visited = Vec::new();
        own.merge(other, &mut |index, a, b| {
            visited.push((index, a, b));
            a + b
        });
        assert_eq!(visited, [(3, 30, 31), (700, 0, 7)]);
        assert_eq!([3, 4, 700, 9000].map(|index| own.get(index)), [61, 40, 7, 0]);
    }
}
