//! Flat storage addressed by 32-bit indices, for the syntax tree and the typed one.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// The place of one `T` in an [`Arena`].
pub struct Id<T>(u32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const fn new(index: usize) -> Self {
        Id(index as u32, PhantomData)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A run of neighbouring `T`s in an [`Arena`].
pub struct List<T> {
    start: Id<T>,
    len: u32,
}

impl<T> List<T> {
    pub const EMPTY: Self = List { start: Id::new(0), len: 0 };

    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Unlike a slice, these do not borrow the arena.
    pub fn ids(self) -> impl DoubleEndedIterator<Item = Id<T>> + ExactSizeIterator {
        (self.start.index()..self.start.index() + self.len()).map(Id::new)
    }

    /// The part of at most `len` items from `offset` on.
    pub fn slice(self, offset: usize, len: usize) -> Self {
        let offset = offset.min(self.len());
        List { start: Id::new(self.start.index() + offset), len: len.min(self.len() - offset) as u32 }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} from {:?}", self.len, self.start)
    }
}

#[derive(Clone, Debug)]
pub struct Arena<T>(Vec<T>);

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena(Vec::new())
    }
}

impl<T> Arena<T> {
    pub fn with_capacity(capacity: usize) -> Self {
        Arena(Vec::with_capacity(capacity))
    }

    /// Earlier ids then mean nothing.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Id<T> {
        if self.0.len() == self.0.capacity() {
            self.grow();
        }
        self.0.push(item);
        Id::new(self.0.len() - 1)
    }

    /// A large arena grows by an eighth, since room that is never used still counts against a limit on memory.
    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        const LARGE: usize = 1 << 20;
        if self.0.len() < LARGE { self.0.reserve(1) } else { self.0.reserve_exact(self.0.len() / 8) }
    }

    #[inline]
    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.0.len();
        self.0.extend(items);
        List { start: Id::new(start), len: (self.0.len() - start) as u32 }
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Index<Id<T>> for Arena<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id<T>> for Arena<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.0[id.index()]
    }
}

impl<T> Index<List<T>> for Arena<T> {
    type Output = [T];

    fn index(&self, list: List<T>) -> &[T] {
        &self.0[list.start.index()..][..list.len()]
    }
}

impl<T> IndexMut<List<T>> for Arena<T> {
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.0[list.start.index()..][..list.len()]
    }
}
