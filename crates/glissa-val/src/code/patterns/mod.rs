//! What the tables of signatures say of a type.

mod words;

use glissa_spirv::Op;
use glissa_spirv::enumerants::StorageClass;

use super::cooperative_matrices;
use crate::check::{Check, Outcome};
use crate::module::{Scalar, Type};

/// The patterns of the result and of the operands, in order. Operands past its end are not checked.
pub type Signature = &'static [Pattern];

/// Writes a [`Signature`], as `signature![result; operands…]`.
macro_rules! signature {
    ($result:expr $(; $($operand:expr),+)?) => {
        const { &[$result, $($($operand),+)?] }
    };
}

/// Another type of the same instruction.
#[derive(Clone, Copy)]
pub enum Peer {
    Result,
    Operand(u8),
}

#[derive(Clone, Copy)]
pub enum Pattern {
    /// For a missing result, a literal, or what another rule checks.
    Unchecked,
    Numbers(Numbers),
    TypeOf(Peer),
    ComponentOf(Peer),
    /// An array of this length, or of [`ANY_LENGTH`].
    Array(u32, &'static Pattern),
    /// A matrix with this many columns.
    Matrix(u32, &'static Pattern),
    Either(&'static Pattern, &'static Pattern),
    Constant(&'static Pattern),
    /// A type that this opcode declares.
    Declared(Op),
    PointerTo(Op),
    VariableIn(&'static [StorageClass]),
}

pub const ANY_LENGTH: u32 = 0;

/// Scalars, vectors or matrices.
#[derive(Clone, Copy)]
pub struct Numbers {
    /// The bits of [`kind`] and of [`shape`] that are allowed.
    kinds: u8,
    shapes: u8,
    /// The sum of the widths that are allowed, which are powers of two. Zero allows all.
    widths: u8,
    /// The number of components, or zero.
    count: u8,
    /// The peers whose number of components, and whose width, it must have.
    size_of: Option<Peer>,
    width_of: Option<Peer>,
    /// A cooperative matrix may have another use than the peer in `size_of`.
    may_change_use: bool,
}

mod kind {
    pub const BOOL: u8 = 1 << 0;
    pub const SIGNED: u8 = 1 << 1;
    pub const UNSIGNED: u8 = 1 << 2;
    /// A float of IEEE 754. Only these have arithmetic.
    pub const IEEE: u8 = 1 << 3;
    pub const ENCODED: u8 = 1 << 4;
}

mod shape {
    pub const SCALAR: u8 = 1 << 0;
    pub const VECTOR: u8 = 1 << 1;
    pub const MATRIX: u8 = 1 << 2;
    pub const COOPERATIVE: u8 = 1 << 3;
}

pub const NOTHING: Pattern = Pattern::Unchecked;
pub const SAME: Pattern = Pattern::TypeOf(Peer::Result);
pub const FIRST: Peer = Peer::Operand(0);

// The plural is a scalar or a vector.
pub const BOOLS: Pattern = Pattern::of(kind::BOOL);
pub const INTS: Pattern = Pattern::of(kind::SIGNED | kind::UNSIGNED);
pub const UINTS: Pattern = Pattern::of(kind::UNSIGNED);
pub const FLOATS: Pattern = Pattern::of(kind::IEEE);
pub const ANY_FLOATS: Pattern = Pattern::of(kind::IEEE | kind::ENCODED);
pub const NUMBERS: Pattern = Pattern::of(!kind::BOOL);
pub const VALUES: Pattern = Pattern::of(!0);

pub const BOOL: Pattern = BOOLS.scalar();
pub const INT: Pattern = INTS.scalar();
pub const UINT: Pattern = UINTS.scalar();
pub const FLOAT: Pattern = FLOATS.scalar();
pub const I32: Pattern = INT.bits(32);
pub const U32: Pattern = UINT.bits(32);
pub const F32: Pattern = FLOAT.bits(32);

impl Pattern {
    const fn of(kinds: u8) -> Pattern {
        let shapes = shape::SCALAR | shape::VECTOR;
        Pattern::Numbers(Numbers {
            kinds,
            shapes,
            widths: 0,
            count: 0,
            size_of: None,
            width_of: None,
            may_change_use: false,
        })
    }

    const fn numbers(self) -> Numbers {
        match self {
            Pattern::Numbers(numbers) => numbers,
            _ => panic!("only a pattern of numbers can be narrowed"),
        }
    }

    pub const fn scalar(self) -> Pattern {
        Pattern::Numbers(Numbers { shapes: shape::SCALAR, ..self.numbers() })
    }

    pub const fn any_vector(self) -> Pattern {
        self.vector(0)
    }

    pub const fn vector(self, count: u8) -> Pattern {
        Pattern::Numbers(Numbers { shapes: shape::VECTOR, count, ..self.numbers() })
    }

    pub const fn matrix(self) -> Pattern {
        Pattern::Numbers(Numbers { shapes: shape::MATRIX, ..self.numbers() })
    }

    pub const fn or_cooperative(self) -> Pattern {
        Pattern::Numbers(Numbers { shapes: self.numbers().shapes | shape::COOPERATIVE, ..self.numbers() })
    }

    pub const fn bits(self, widths: u8) -> Pattern {
        Pattern::Numbers(Numbers { widths, ..self.numbers() })
    }

    /// With as many components as the peer.
    pub const fn sized_as(self, peer: Peer) -> Pattern {
        Pattern::Numbers(Numbers { size_of: Some(peer), ..self.numbers() })
    }

    /// With as many components as the peer, of the same width.
    pub const fn shaped_as(self, peer: Peer) -> Pattern {
        Pattern::Numbers(Numbers { size_of: Some(peer), width_of: Some(peer), ..self.numbers() })
    }

    /// As `sized_as` the result, but a cooperative matrix may change its use.
    pub const fn converted(self) -> Pattern {
        Pattern::Numbers(Numbers { size_of: Some(Peer::Result), may_change_use: true, ..self.numbers() })
    }

    #[inline]
    pub fn fits(&self, c: &Check, ty: &Type) -> bool {
        match self {
            Pattern::Numbers(numbers) => numbers.fit(c, ty),
            Pattern::TypeOf(peer) => is_same(c, ty, peer.ty(c)),
            _ => self.fits_composite(c, ty),
        }
    }

    fn fits_composite(&self, c: &Check, ty: &Type) -> bool {
        match *self {
            Pattern::Unchecked => true,
            Pattern::Numbers(_) | Pattern::TypeOf(_) => self.fits(c, ty),
            Pattern::ComponentOf(peer) => ty.exists() && ty == c.component(peer.ty(c)),
            Pattern::Array(count, element) => {
                ty.op == Op::TypeArray && ty.may_have(count) && element.fits(c, c.element(ty))
            }
            Pattern::Matrix(count, column) => {
                ty.op == Op::TypeMatrix && ty.count == count && column.fits(c, c.element(ty))
            }
            Pattern::Either(one, other) => one.fits(c, ty) || other.fits(c, ty),
            Pattern::Constant(pattern) => pattern.fits(c, ty),
            Pattern::Declared(op) => ty.op == op,
            Pattern::PointerTo(op) => ty.op == Op::TypePointer && c.element(ty).op == op,
            Pattern::VariableIn(storages) => storages.contains(&ty.storage),
        }
    }
}

impl Peer {
    #[inline]
    fn ty<'a>(self, c: &Check<'a>) -> &'a Type {
        match self {
            Peer::Result => c.result_type(),
            Peer::Operand(index) => c.operand_type(index.into()),
        }
    }
}

impl Numbers {
    #[inline]
    fn fit(&self, c: &Check, ty: &Type) -> bool {
        let kind = match ty.scalar {
            Scalar::None => return false,
            Scalar::Bool => kind::BOOL,
            Scalar::Signed => kind::SIGNED,
            Scalar::Unsigned => kind::UNSIGNED,
            Scalar::Float if ty.encoding.is_some() => kind::ENCODED,
            Scalar::Float => kind::IEEE,
        };
        let shape = match ty.op {
            _ if ty.is_scalar() => shape::SCALAR,
            _ if ty.is_vector() => shape::VECTOR,
            Op::TypeMatrix => shape::MATRIX,
            _ => shape::COOPERATIVE,
        };
        self.kinds & kind != 0
            && self.shapes & shape != 0
            && (self.widths == 0 || u32::from(self.widths) & ty.width != 0)
            && ty.may_have(self.count.into())
            && self.size_of.is_none_or(|peer| {
                has_same_size(c, ty, peer.ty(c))
                    || self.may_change_use && cooperative_matrices::can_convert(c, ty, peer.ty(c))
            })
            && self.width_of.is_none_or(|peer| ty.width == peer.ty(c).width)
    }
}

#[inline]
pub fn has_same_size(c: &Check, one: &Type, other: &Type) -> bool {
    if one.is_cooperative_matrix() || other.is_cooperative_matrix() {
        return cooperative_matrices::have_same_shape(c, one, other);
    }
    one.count == other.count || one.is_vector() && other.is_vector() && one.may_have(other.count)
}

/// Types whose sizes are specialization constants may turn out the same, although their ids differ.
#[inline]
fn is_same(c: &Check, one: &Type, other: &Type) -> bool {
    let has_open_size = || one.op == Op::TypeVectorIdEXT || one.is_cooperative_matrix();
    one.exists()
        && (one == other
            || has_open_size() && one.op == other.op && one.element == other.element && has_same_size(c, one, other))
}

#[inline]
pub fn check(c: &Check, signature: Signature) -> Outcome {
    let [result, operands @ ..] = signature else { return Ok(()) };
    require!(c, result.fits(c, c.result_type()), "the result must be {result}");
    // One row may serve instructions with fewer operands, and some operands are optional.
    for (index, pattern) in operands.iter().enumerate().take(c.inst.operands.len()) {
        operand(c, index, pattern)?;
    }
    Ok(())
}

/// For a signature that `spirv-val` does not enforce. Only a logical pointer in the place of a value is an error.
pub fn advise(c: &Check, signature: Signature) -> Outcome {
    for (pattern, &id) in signature[1..].iter().zip(c.inst.operands) {
        let is_value = matches!(pattern, Pattern::Numbers(_) | Pattern::TypeOf(_) | Pattern::Declared(_));
        require!(c, !is_value || !c.is_logical_pointer(c.type_of(id)), "the operand %{id} must be {pattern}");
    }
    c.advise_if(true, |c| check(c, signature))
}

#[inline]
pub fn operand(c: &Check, index: usize, pattern: &Pattern) -> Outcome {
    let id = c.operand(index);
    let is_right_kind = match pattern {
        Pattern::Unchecked => return Ok(()),
        Pattern::Constant(_) => c.is_constant(id),
        Pattern::VariableIn(_) => c.is_variable(id),
        _ => true,
    };
    require!(c, is_right_kind && pattern.fits(c, c.type_of(id)), "the operand %{id} must be {pattern}");
    Ok(())
}
