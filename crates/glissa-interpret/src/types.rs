//! Types, as one run sees them: the lengths of arrays may come from specialization constants.

use glissa_spirv::{Decoration, Id, Instruction, Op};

use crate::program::Program;
use crate::scalar::Format;

/// How many components of a cooperative matrix an invocation holds.
pub const COOPERATIVE_LENGTH: usize = 4;

#[derive(Clone, Default)]
pub struct Type {
    pub shape: Shape,
    /// In scalars.
    pub size: usize,
    /// Of the first scalar.
    pub format: Format,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Scalar,
    Repeated {
        element: Id,
        count: usize,
        spacing: Spacing,
    },
    Struct(Vec<Member>),
    Pointer(Id),
    /// An image and a sampler.
    SampledImage,
}

/// Where the distance between elements in memory comes from.
#[derive(Clone, Copy)]
pub enum Spacing {
    Vector,
    Matrix,
    Array(Option<u32>),
}

#[derive(Clone)]
pub struct Member {
    pub ty: Id,
    /// The index of its first scalar.
    pub first: usize,
    pub offset: Option<u32>,
    /// What identifies it where there are no offsets: its built-in, its location or its index, after a tag for which.
    pub key: [u32; 3],
    pub matrix_stride: u32,
    pub is_row_major: bool,
    pub is_volatile: bool,
}

/// By id. What is not a type, and `void`, has no size.
pub struct Types(Vec<Type>);

impl std::ops::Index<Id> for Types {
    type Output = Type;

    fn index(&self, id: Id) -> &Type {
        self.0.get(id as usize).unwrap_or(&self.0[0])
    }
}

impl Types {
    pub fn new(bound: usize) -> Types {
        Types(vec![Type::default(); bound.max(1)])
    }

    /// `length` is the value of the second operand, if that is a constant.
    pub fn declare(&mut self, program: &Program, instruction: &Instruction, length: usize) {
        let scalar = |format| Type { shape: Shape::Scalar, size: 1, format };
        let repeated = |element: Id, count: usize, spacing| Type {
            shape: Shape::Repeated { element, count, spacing },
            size: self[element].size.saturating_mul(count),
            format: self[element].format,
        };
        let array = || Spacing::Array(program.decoration(instruction.id, None, Decoration::ArrayStride));
        let ty = match (instruction.op, instruction.operands) {
            (Op::TypeVoid | Op::TypeFunction, _) => return,
            (Op::TypeBool, _) => scalar(Format::Bool),
            (Op::TypeInt, &[width @ 1..=64, 0]) => scalar(Format::Unsigned(width)),
            (Op::TypeInt, &[width @ 1..=64, _]) => scalar(Format::Signed(width)),
            (Op::TypeFloat, &[width @ (16 | 32 | 64)]) => scalar(Format::Float(width)),
            (Op::TypeFloat, &[width @ 1..=64, _]) => scalar(Format::Encoded(width)),
            (Op::TypeVector, &[element, count]) => repeated(element, count as usize, Spacing::Vector),
            (Op::TypeVectorIdEXT, &[element, _]) => repeated(element, length, Spacing::Vector),
            (Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV, &[element, ..]) => {
                repeated(element, COOPERATIVE_LENGTH, Spacing::Vector)
            }
            (Op::TypeMatrix, &[column, count]) => repeated(column, count as usize, Spacing::Matrix),
            (Op::TypeArray, &[element, _]) => repeated(element, length, array()),
            (Op::TypeRuntimeArray, &[element]) => repeated(element, i32::MAX as usize, array()),
            (Op::TypeStruct, _) => self.structure(program, instruction),
            (Op::TypePointer, &[_, pointee]) => Type { shape: Shape::Pointer(pointee), ..scalar(Format::Address) },
            (Op::TypeUntypedPointerKHR, _) => Type { shape: Shape::Pointer(0), ..scalar(Format::Address) },
            (Op::TypeForwardPointer, &[id, _]) => return self.set(id, scalar(Format::Address)),
            (Op::TypeSampledImage, _) => Type { shape: Shape::SampledImage, size: 2, format: Format::Handle },
            _ => scalar(Format::Handle),
        };
        self.set(instruction.id, ty);
    }

    fn set(&mut self, id: Id, ty: Type) {
        if let Some(place) = self.0.get_mut(id as usize) {
            *place = ty;
        }
    }

    fn structure(&self, program: &Program, instruction: &Instruction) -> Type {
        let mut size = 0usize;
        let member = |(index, &ty): (u32, &Id)| {
            let decoration = |decoration| program.decoration(instruction.id, Some(index), decoration);
            let first = size;
            size = size.saturating_add(self[ty].size);
            Member {
                ty,
                first,
                offset: decoration(Decoration::Offset),
                key: match (decoration(Decoration::BuiltIn), decoration(Decoration::Location)) {
                    (Some(builtin), _) => [0, builtin, 0],
                    (_, Some(location)) => [1, location, decoration(Decoration::Component).unwrap_or(0)],
                    _ => [2, index, 0],
                },
                matrix_stride: decoration(Decoration::MatrixStride).unwrap_or(0),
                is_row_major: decoration(Decoration::RowMajor).is_some(),
                is_volatile: decoration(Decoration::Volatile).is_some(),
            }
        };
        let members: Vec<Member> = (0..).zip(instruction.operands).map(member).collect();
        let format = members.first().map_or(Format::Handle, |member| self[member.ty].format);
        Type { shape: Shape::Struct(members), size, format }
    }

    /// The type of a member or element, and the index of its first scalar.
    pub fn part(&self, ty: Id, index: u64) -> Option<(Id, usize)> {
        let index = usize::try_from(index).ok()?;
        match &self[ty].shape {
            &Shape::Repeated { element, count, .. } => {
                (index < count).then(|| (element, index.saturating_mul(self[element].size)))
            }
            Shape::Struct(members) => members.get(index).map(|member| (member.ty, member.first)),
            _ => None,
        }
    }

    /// The number of members or elements.
    pub fn parts(&self, ty: Id) -> Option<usize> {
        match &self[ty].shape {
            Shape::Repeated { count, .. } => Some(*count),
            Shape::Struct(members) => Some(members.len()),
            _ => None,
        }
    }

    pub fn pointee(&self, pointer: Id) -> Id {
        if let Shape::Pointer(pointee) = self[pointer].shape { pointee } else { 0 }
    }

    /// Visits the format of each scalar.
    pub fn formats(&self, ty: Id, visit: &mut impl FnMut(Format)) {
        match &self[ty].shape {
            &Shape::Repeated { element, count, .. } => {
                for _ in 0..count {
                    self.formats(element, visit);
                }
            }
            Shape::Struct(members) => {
                for member in members {
                    self.formats(member.ty, visit);
                }
            }
            _ => {
                for _ in 0..self[ty].size {
                    visit(self[ty].format);
                }
            }
        }
    }
}
