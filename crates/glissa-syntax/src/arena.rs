//! Typed indices into the flat vectors of a [`crate::tree::Tree`].

use std::fmt;
use std::marker::PhantomData;

/// One node: `tree[id]`.
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub(crate) fn new(index: usize) -> Id<T> {
        Id(index as u32, PhantomData)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Neighbouring nodes: `tree[list]` is a slice.
pub struct List<T> {
    start: u32,
    end: u32,
    node: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: List<T> = List::new(0, 0);

    pub(crate) const fn new(start: usize, end: usize) -> List<T> {
        List { start: start as u32, end: end as u32, node: PhantomData }
    }

    pub fn len(self) -> usize {
        self.range().len()
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Unlike a slice, these do not borrow the tree.
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator {
        self.range().map(Id::new)
    }

    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Deriving these would demand them of `T` too.
macro_rules! plain_data {
    ($handle:ident, $key:ident) => {
        impl<T> Copy for $handle<T> {}

        impl<T> Clone for $handle<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Eq for $handle<T> {}

        impl<T> PartialEq for $handle<T> {
            fn eq(&self, other: &Self) -> bool {
                self.$key() == other.$key()
            }
        }

        impl<T> fmt::Debug for $handle<T> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "#{:?}", self.$key())
            }
        }
    };
}

plain_data!(Id, index);
plain_data!(List, range);

/// Gives access to the vector that holds nodes of type `T`.
pub(crate) trait Store<T> {
    fn nodes(&mut self) -> &mut Vec<T>;
}
