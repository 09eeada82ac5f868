//! Interned types. Qualifiers are not part of a type, except on the members of a structure.

use std::ops::{Index, IndexMut};

use glissa_language::{Opaque, Sampler, Scalar};
use glissa_source::{Name, Span};
use rustc_hash::FxHashMap;

use crate::{Arena, ExprId, Id, Qualifiers, SpirvInstruction};

pub type StructId = Id<Struct>;
pub type ImplicitId = Id<ImplicitLength>;

/// Two types are the same if their ids are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct TypeId(u32);

/// Every scalar has a fixed id for itself, three for its vectors and nine for its matrices.
const SHAPES: u32 = 13;
const FIRST_NUMERIC: u32 = 4;
const FIRST_INTERNED: u32 = FIRST_NUMERIC + SHAPES * Scalar::COUNT as u32;

impl TypeId {
    pub const ERROR: TypeId = TypeId(0);
    pub const VOID: TypeId = TypeId(1);
    pub const STRING: TypeId = TypeId(2);
    pub const FUNCTION: TypeId = TypeId(3);
    pub const BOOL: TypeId = TypeId::scalar(Scalar::Bool);
    pub const INT: TypeId = TypeId::scalar(Scalar::I32);
    pub const UINT: TypeId = TypeId::scalar(Scalar::U32);
    pub const FLOAT: TypeId = TypeId::scalar(Scalar::F32);

    pub const fn scalar(scalar: Scalar) -> TypeId {
        TypeId::vector(scalar, 1)
    }

    /// A vector of 2 to 4 components, or the scalar for 1.
    pub const fn vector(scalar: Scalar, size: u8) -> TypeId {
        TypeId(FIRST_NUMERIC + SHAPES * scalar as u32 + size as u32 - 1)
    }

    pub const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> TypeId {
        TypeId(FIRST_NUMERIC + SHAPES * scalar as u32 + 4 + (columns as u32 - 2) * 3 + rows as u32 - 2)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The size of an array, or a number among a type's parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Length {
    Fixed(u32),
    /// Given by a specialization constant. All uses of one constant by name share their `expr`.
    Specialized {
        default: u32,
        expr: ExprId,
    },
    /// Declared with `[]`. [`Types::length`] tells what became of it.
    Implicit(ImplicitId),
}

/// What is known of one array that was declared without a size.
#[derive(Clone, Copy, Default, Debug)]
pub struct ImplicitLength {
    /// One more than the largest constant index.
    pub used: u32,
    pub variably_indexed: bool,
    /// The size that a redeclaration, a layout or the end of linking gave it. `None` after linking is a run-time array.
    pub given: Option<Length>,
    /// Whether `given` is only what the constant indices need, since nothing in the source states a size.
    pub is_inferred: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CoopMatrix {
    pub scalar: Scalar,
    pub scope: Length,
    pub rows: Length,
    pub columns: Length,
    /// `None` for the NV types.
    pub usage: Option<Length>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// The type of what was already reported as wrong.
    Error,
    Void,
    /// A string literal.
    String,
    /// A function named as an argument.
    Function,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// Columns, then rows.
    Matrix(Scalar, u8, u8),
    Array(TypeId, Length),
    /// A structure or an interface block.
    Struct(StructId),
    /// A `buffer_reference` to a block.
    Reference(StructId),
    Sampler(Sampler),
    Opaque(Opaque),
    /// `vector<T, N>`
    LongVector(Scalar, Length),
    CoopVector(Scalar, Length),
    CoopMatrix(Id<CoopMatrix>),
    /// `tensorARM<T, rank>`
    Tensor(Scalar, u32),
    /// Dimensions and clamp mode.
    TensorLayout(Id<Vec<Length>>),
    /// Dimensions, whether it has dimensions of its own, and five places of the permutation.
    TensorView(Id<Vec<Length>>),
    Spirv(Id<SpirvType>),
}

impl Type {
    /// Whether it is a cooperative matrix or a cooperative vector.
    pub fn is_cooperative(self) -> bool {
        matches!(self, Type::CoopMatrix(_) | Type::CoopVector(..))
    }

    /// Whether it is a ray query or a hit object. These live in an invocation's own variables, and cannot be copied.
    pub fn is_ray_object(self) -> bool {
        matches!(self, Type::Opaque(Opaque::RayQuery | Opaque::HitObjectNV | Opaque::HitObjectEXT))
    }
}

/// `spirv_type(id = …, operands…)`
#[derive(Clone, Debug)]
pub struct SpirvType {
    pub instruction: SpirvInstruction,
    pub operands: Vec<SpirvTypeOperand>,
}

#[derive(Clone, Copy, Debug)]
pub enum SpirvTypeOperand {
    /// A constant: a literal operand if the expression has the `LITERAL` flag, else an id.
    Constant(ExprId),
    Type(TypeId),
}

#[derive(Clone, Debug)]
pub struct Struct {
    /// Empty text for an anonymous structure.
    pub name: Name,
    pub span: Span,
    /// For a block, its first qualifier or layout name, where debug information places it. Otherwise nowhere.
    pub start: Span,
    pub members: Vec<Member>,
    /// For a block: its storage, packing and the rest, as declared. A `buffer_reference` block has them nowhere else.
    pub block: Option<Qualifiers>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Name,
    pub span: Span,
    pub ty: TypeId,
    /// Members of a block have inherited its storage, matrix order, packing, interpolation and memory qualifiers, and
    /// `Offset` is set on all members of a std140, std430 or scalar block.
    pub qualifiers: Qualifiers,
    /// A member of a built-in block that its redeclaration left out, or whose extension is not on. It keeps its index.
    pub hidden: bool,
}

#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
    structs: Arena<Struct>,
    /// For each structure that is long to walk, one of each kind of type in it.
    pub(crate) digests: FxHashMap<StructId, Vec<Type>>,
    pub implicit: Arena<ImplicitLength>,
    pub coop_matrices: Arena<CoopMatrix>,
    pub parameters: Arena<Vec<Length>>,
    pub spirv: Arena<SpirvType>,
    /// The opaque type that a member had before relaxed Vulkan rules put an `int` in its place.
    pub declared_members: FxHashMap<(StructId, Name), TypeId>,
}

/// The types whose ids are the same in every compile.
static FIXED: [Type; FIRST_INTERNED as usize] = {
    let mut types = [Type::Error; _];
    types[TypeId::VOID.index()] = Type::Void;
    types[TypeId::STRING.index()] = Type::String;
    types[TypeId::FUNCTION.index()] = Type::Function;
    let mut index = 0;
    while index < FIRST_INTERNED - FIRST_NUMERIC {
        let scalar = Scalar::nth((index / SHAPES) as usize);
        types[(FIRST_NUMERIC + index) as usize] = match (index % SHAPES) as u8 {
            0 => Type::Scalar(scalar),
            shape @ 1..4 => Type::Vector(scalar, shape + 1),
            shape => Type::Matrix(scalar, 2 + (shape - 4) / 3, 2 + (shape - 4) % 3),
        };
        index += 1;
    }
    types
};

impl Default for Types {
    fn default() -> Self {
        let mut types = Vec::with_capacity(FIRST_INTERNED as usize + 64);
        types.extend_from_slice(&FIXED);
        Types {
            types,
            ids: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            structs: Arena::default(),
            digests: FxHashMap::default(),
            implicit: Arena::default(),
            coop_matrices: Arena::default(),
            parameters: Arena::default(),
            spirv: Arena::default(),
            declared_members: FxHashMap::default(),
        }
    }
}

impl Types {
    #[inline]
    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Error => TypeId::ERROR,
            Type::Void => TypeId::VOID,
            Type::String => TypeId::STRING,
            Type::Function => TypeId::FUNCTION,
            Type::Scalar(scalar) => TypeId::scalar(scalar),
            Type::Vector(scalar, size) => TypeId::vector(scalar, size),
            Type::Matrix(scalar, columns, rows) => TypeId::matrix(scalar, columns, rows),
            _ => self.intern_other(ty),
        }
    }

    #[inline(never)]
    fn intern_other(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with(|| {
            self.types.push(ty);
            TypeId(self.types.len() as u32 - 1)
        })
    }

    /// How many types there are; every [`TypeId::index`] is below it.
    pub fn count(&self) -> usize {
        self.types.len()
    }

    pub fn array(&mut self, element: TypeId, length: u32) -> TypeId {
        self.intern(Type::Array(element, Length::Fixed(length)))
    }

    pub fn new_implicit_length(&mut self) -> Length {
        Length::Implicit(self.implicit.push(ImplicitLength::default()))
    }

    pub fn new_struct(&mut self, definition: Struct) -> (StructId, TypeId) {
        let id = self.structs.push(definition);
        let ty = self.intern(Type::Struct(id));
        self.keep_digest(id, ty);
        (id, ty)
    }

    /// All structures and blocks, in the order of their ids.
    pub fn structs(&self) -> &[Struct] {
        self.structs.as_slice()
    }

    pub fn coop_matrix(&mut self, matrix: CoopMatrix) -> TypeId {
        let known = self.coop_matrices.as_slice().iter().position(|known| *known == matrix);
        let id = known.map_or_else(|| self.coop_matrices.push(matrix), Id::new);
        self.intern(Type::CoopMatrix(id))
    }

    pub fn intern_parameters(&mut self, parameters: Vec<Length>) -> Id<Vec<Length>> {
        let known = self.parameters.as_slice().iter().position(|known| *known == parameters);
        known.map_or_else(|| self.parameters.push(parameters), Id::new)
    }

    /// `length`, or what an implicit one has been given. It stays `Implicit` while the array has no size.
    pub fn length(&self, length: Length) -> Length {
        match length {
            Length::Implicit(id) => self.implicit[id].given.unwrap_or(length),
            _ => length,
        }
    }

    /// The number that `length` stands for, with specialization constants at their defaults.
    pub fn count_of(&self, length: Length) -> Option<u32> {
        match self.length(length) {
            Length::Fixed(count) | Length::Specialized { default: count, .. } => Some(count),
            Length::Implicit(_) => None,
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.index()]
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

impl IndexMut<StructId> for Types {
    /// Its members' types may change, and so those within any other structure, unless it is a block.
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        if self.structs[id].block.is_some() {
            self.digests.remove(&id);
        } else {
            self.digests.clear();
        }
        &mut self.structs[id]
    }
}
