//! The tables that the build script makes from `functions/`. They hold indices, never pointers.

use glissa_ir::{Direction, Precision};
use glissa_language::{Client, Environment, Extension, Profile, Scalar, StageSet};
use glissa_spirv::{Capability, Glsl, Op, Scope};

use crate::lowering::{Effects, Form, Lowering, Memory, Traits};

/// A start and a length in one of the tables.
#[derive(Clone, Copy, Debug)]
pub struct Run(u16, u16);

impl Run {
    pub fn range(self) -> std::ops::Range<usize> {
        self.0.into()..usize::from(self.0 + self.1)
    }

    pub fn text(self) -> &'static str {
        &TEXT[self.range()]
    }
}

/// Some versions, stages and targets. A condition holds if one of its two clauses does.
pub struct Clause {
    /// The first and last version of the core, compatibility and ES profiles.
    versions: [(u16, u16); 3],
    /// A bit for each `Stage`.
    stages: u16,
    targets: u8,
}

/// The bits of [`Clause::targets`], in the order of the build script's `TARGETS`.
const PLAIN: u8 = 1;
const VULKAN: u8 = 1 << 1;
const OPENGL: u8 = 1 << 2;
const RELAXED: u8 = 1 << 3;

impl Clause {
    fn holds(&self, env: &Environment) -> bool {
        let [core, compatibility, es] = self.versions;
        let (first, last) = match env.profile {
            Profile::None | Profile::Core => core,
            Profile::Compatibility => compatibility,
            Profile::Es => es,
        };
        let targets = match env.target.client {
            Some(Client::Vulkan(_)) if env.target.relaxed_vulkan => VULKAN | RELAXED,
            Some(Client::Vulkan(_)) => VULKAN,
            _ if env.is_spirv() => OPENGL,
            _ => PLAIN,
        };
        (first..=last).contains(&env.version)
            && StageSet(self.stages).contains(env.stage)
            && self.targets & targets != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Fixed(u8),
    N,
    M,
}

/// A component type of `None` is `T`.
#[derive(Clone, Copy)]
pub enum Shape {
    Void,
    Any,
    Function,
    Vector(Option<Scalar>, Size),
    Matrix(Option<Scalar>, Size, Size),
    /// A type keyword.
    Named(Run),
    /// The type of an argument.
    Argument(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Array {
    No,
    Any,
    Of(u8),
}

/// A parameter or a result.
pub struct Pattern {
    pub shape: Shape,
    pub array: Array,
    pub direction: Direction,
    pub precision: Precision,
    pub constant: bool,
    pub pointer: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    Fixed,
    Variadic,
    /// The signatures follow from the first argument, a sampler.
    Shaped,
}

/// All overloads of one name, by `BuiltinFunction`.
pub struct Family {
    pub name: Run,
    pub rows: Run,
}

/// One generic signature of one function.
pub struct Row {
    pub function: BuiltinFunction,
    /// Where it is visible, as an index into `CONDITIONS`.
    visible: u8,
    /// The extensions of which a call needs one, and the condition under which it does.
    needs: Run,
    needed_in: u8,
    lowering: u16,
    pub arity: Arity,
    /// The result, then the parameters.
    patterns: Run,
    /// What `T` may be, one bit for each `Scalar`.
    pub scalars: u32,
    /// What else it may be, from the version that brought the type.
    pub dated_scalars: u32,
    /// Bits 1 to 4 for those values of `N`, then [`LONG`] and [`COOPERATIVE`].
    pub sizes: u8,
}

pub const LONG: u8 = 1 << 5;
pub const COOPERATIVE: u8 = 1 << 6;

/// One bit for each of the types.
pub const fn mask(scalars: &[Scalar]) -> u32 {
    match scalars {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u32 | mask(rest),
    }
}

fn holds(condition: u8, env: &Environment) -> bool {
    CONDITIONS[usize::from(condition)].iter().any(|clause| clause.holds(env))
}

impl Row {
    pub fn is_visible(&self, env: &Environment) -> bool {
        holds(self.visible, env)
    }

    pub fn requires(&self, env: &Environment) -> &'static [Extension] {
        if holds(self.needed_in, env) { self.extensions() } else { &[] }
    }

    /// What a call needs in the versions where it needs anything.
    pub fn extensions(&self) -> &'static [Extension] {
        &EXTENSIONS[self.needs.range()]
    }

    pub fn lowering(&self) -> &'static Lowering {
        &LOWERINGS[usize::from(self.lowering)]
    }

    pub fn result(&self) -> &'static Pattern {
        &PATTERNS[self.patterns.range().start]
    }

    pub fn parameters(&self) -> &'static [Pattern] {
        &PATTERNS[self.patterns.range()][1..]
    }
}

macro_rules! functions {
    ($($variant:ident,)*) => {
        /// A built-in function with all its overloads, spelt as its name with a capital.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum BuiltinFunction {
            $($variant),*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
