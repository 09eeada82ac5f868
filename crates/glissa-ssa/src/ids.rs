//! The id of each kind of thing, and [`Value`], which is any of them.
//!
//! An id is an index into its kind's table. Its high bits tell the kind, so that it is a `Value` as it stands, and an
//! `Option` of either takes no more room.

use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::{Add, Index, IndexMut, Sub};

/// The bits above these are the number of the kind. None is zero, so no id is.
const INDEX_BITS: u32 = 29;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;
pub(crate) const KINDS: usize = 1 << (u32::BITS - INDEX_BITS);

/// An operand that is not a literal: the result of an instruction of the same function, or a global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(NonZero<u32>);

/// The operands of one instruction, on the stack when they are few.
pub type Values = smallvec::SmallVec<[Value; 8]>;

/// What indexes an [`IdMap`].
pub trait Key: Copy {
    fn from_index(index: usize) -> Self;
    fn to_index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $variant:ident($name:ident) = $tag:literal, $downcast:ident;)*) => {
        /// A [`Value`], taken apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ValueKind { $($variant($name),)* }

        impl Value {
            #[inline]
            pub fn kind(self) -> ValueKind {
                match self.0.get() >> INDEX_BITS {
                    $($tag => ValueKind::$variant($name(self.0)),)*
                    _ => unreachable!("only ids make values"),
                }
            }

            $(
                #[inline]
                pub fn $downcast(self) -> Option<$name> {
                    if self.0.get() >> INDEX_BITS == $tag { Some($name(self.0)) } else { None }
                }
            )*
        }

        $(
            $(#[$doc])*
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name(NonZero<u32>);

            impl $name {
                #[inline]
                pub const fn new(index: usize) -> $name {
                    $name(NonZero::new($tag << INDEX_BITS | index as u32).expect("no kind is zero"))
                }

                #[inline]
                pub fn index(self) -> usize {
                    (self.0.get() & INDEX_MASK) as usize
                }
            }

            impl Key for $name {
                #[inline]
                fn from_index(index: usize) -> $name { $name::new(index) }
                #[inline]
                fn to_index(self) -> usize { self.index() }
            }

            impl From<$name> for Value {
                #[inline]
                fn from(id: $name) -> Value { Value(id.0) }
            }

            impl std::fmt::Debug for $name {
                fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { self.index().fmt(f) }
            }
        )*
    };
}

ids! {
    /// The position of an instruction in its body, and the name of its result. A later one compares as greater.
    // Its kind has the highest number, which makes the most frequent test one comparison.
    Inst(InstId) = 7, as_inst;
    Type(TypeId) = 1, as_type;
    /// A constant, a specialization constant, or an undefined value.
    Constant(ConstantId) = 2, as_constant;
    /// A variable, which as a value is the pointer to it.
    Variable(VariableId) = 3, as_variable;
    Function(FunctionId) = 4, as_function;
    /// Any other global: a string, an imported set of instructions, or debug information.
    Meta(MetaId) = 5, as_meta;
}

impl Value {
    #[inline]
    pub fn is_inst(self) -> bool {
        self.as_inst().is_some()
    }

    /// The number of its kind, which is below [`KINDS`], and its index among those of that kind.
    #[inline]
    pub(crate) fn kind_and_index(self) -> (usize, usize) {
        let bits = self.0.get();
        ((bits >> INDEX_BITS) as usize, (bits & INDEX_MASK) as usize)
    }

    /// A number that differs between any two values, to hash or sort them by.
    #[inline]
    pub fn key(self) -> u32 {
        self.0.get()
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(f)
    }
}

impl InstId {
    pub const FIRST: InstId = InstId::new(0);

    /// The positions from this one up to `end`, without that.
    #[inline]
    pub fn until(self, end: InstId) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + Clone + use<> {
        (self.index()..end.index()).map(InstId::new)
    }
}

impl Add<usize> for InstId {
    type Output = InstId;

    #[inline]
    fn add(self, distance: usize) -> InstId {
        InstId::new(self.index() + distance)
    }
}

impl Sub<usize> for InstId {
    type Output = InstId;

    #[inline]
    fn sub(self, distance: usize) -> InstId {
        InstId::new(self.index() - distance)
    }
}

/// A row for each id of one kind.
#[derive(Clone)]
pub struct IdMap<K, V> {
    rows: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        IdMap { rows: Vec::new(), key: PhantomData }
    }
}

impl<K: Key, V> IdMap<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        IdMap { rows: Vec::with_capacity(capacity), key: PhantomData }
    }

    pub fn filled(row: V, length: usize) -> Self
    where
        V: Clone,
    {
        IdMap { rows: vec![row; length], key: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The id that the next row gets.
    #[inline]
    pub fn next_id(&self) -> K {
        K::from_index(self.rows.len())
    }

    #[inline]
    pub fn push(&mut self, row: V) -> K {
        let id = self.next_id();
        self.rows.push(row);
        id
    }

    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        self.rows.get(id.to_index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.rows.iter().enumerate().map(|(index, row)| (K::from_index(index), row))
    }

    pub fn values(&self) -> std::slice::Iter<'_, V> {
        self.rows.iter()
    }

    /// Adds copies of a row until there are `length`.
    pub fn grow(&mut self, length: usize, row: V)
    where
        V: Clone,
    {
        if self.rows.len() < length {
            self.rows.resize(length, row);
        }
    }

    /// Leaves `length` copies of a row, in the memory that the map has.
    pub fn reset(&mut self, length: usize, row: V)
    where
        V: Clone,
    {
        self.rows.clear();
        self.rows.resize(length, row);
    }

    /// Leaves no rows, and room for `capacity`.
    pub fn clear_for(&mut self, capacity: usize) {
        self.rows.clear();
        self.rows.reserve(capacity);
    }
}

impl<K: Key, V> Index<K> for IdMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        &self.rows[id.to_index()]
    }
}

impl<K: Key, V> IndexMut<K> for IdMap<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        &mut self.rows[id.to_index()]
    }
}
