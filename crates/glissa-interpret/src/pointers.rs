//! Variables, access chains, loads and stores.

use glissa_spirv::{Decoration, Id, Instruction, MemoryAccess, Op};

use crate::inputs::{hash, mix};
use crate::machine::{Machine, Step};
use crate::memory::{IMAGES, PHYSICAL, Sharing};
use crate::opaque::Reach;
use crate::scalar::{Format, Scalar, Value};
use crate::trace::Stop;
use crate::types::{Shape, Spacing, Types};

const LOCAL: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pointer {
    pub space: u32,
    /// In a local variable, the index of a cell. Else a byte offset, or a hash of the path where there is no layout.
    pub address: u64,
    /// Whether offsets and strides apply.
    pub is_explicit: bool,
    pub is_volatile: bool,
    /// An index of a variable that others can see was out of bounds. Such memory is taken to have no end.
    pub is_astray: bool,
    pub is_in_descriptor_array: bool,
    /// Of the matrix that it points to or into.
    pub matrix_stride: u16,
    pub is_row_major: bool,
}

impl Pointer {
    pub fn outer(space: u32, address: u64) -> Pointer {
        Pointer { space, address, is_explicit: true, ..Pointer::default() }
    }

    pub fn is_local(self) -> bool {
        self.space == LOCAL
    }

    /// `None` if it is undefined.
    pub fn of(scalar: Scalar) -> Option<Pointer> {
        match scalar {
            Scalar::Poison => None,
            Scalar::Bits(address) => Some(Pointer::outer(PHYSICAL, address)),
            Scalar::Pointer(pointer) => Some(pointer),
        }
    }

    /// A pointer to a member or element, and the type of that.
    fn part(mut self, types: &Types, ty: Id, index: u64) -> Option<(Pointer, Id)> {
        if self.is_local() {
            let (part, first) = types.part(ty, index)?;
            return Some((Pointer { address: self.address + first as u64, ..self }, part));
        }
        let (part, offset, key) = match &types[ty].shape {
            Shape::Struct(members) => {
                let member = members.get(index as usize)?;
                self.matrix_stride = member.matrix_stride as u16;
                self.is_row_major = member.is_row_major;
                self.is_volatile |= member.is_volatile;
                (member.ty, member.offset.map(u64::from), hash(member.key))
            }
            &Shape::Repeated { element, count, spacing } => {
                self.is_astray |= index >= count as u64;
                let stride = match (spacing, self.is_row_major) {
                    (Spacing::Array(stride), _) => stride.map(u64::from),
                    (Spacing::Vector, true) | (Spacing::Matrix, false) => Some(self.matrix_stride.into()),
                    _ => Some(types[element].format.bytes()),
                };
                (element, stride.map(|stride| stride.wrapping_mul(index)), index)
            }
            _ => return None,
        };
        self.address = match offset {
            Some(offset) if self.is_explicit => self.address.wrapping_add(offset),
            _ => mix(self.address, key),
        };
        Some((self, part))
    }

    /// Visits each scalar of what it points to.
    fn scalars(self, types: &Types, ty: Id, visit: &mut impl FnMut(u64, Format)) {
        let Some(count) = types.parts(ty) else {
            // A sampled image has two scalars, which are put far apart.
            for index in 0..types[ty].size as u64 {
                visit(self.address.wrapping_add(index << 32), types[ty].format);
            }
            return;
        };
        for index in 0..count as u64 {
            if let Some((pointer, part)) = self.part(types, ty, index) {
                pointer.scalars(types, part, visit);
            }
        }
    }
}

impl Machine<'_> {
    pub fn access(&mut self, instruction: &Instruction) -> Step<Option<Value>> {
        let pointee = |id| self.types.pointee(self.program.type_of(id));
        let is_volatile = |masks: &[u32]| masks.first().is_some_and(|mask| mask & MemoryAccess::Volatile != 0);
        let scalar = match (instruction.op, instruction.operands) {
            (Op::Load, [pointer, rest @ ..]) => {
                return self.load(*pointer, instruction.ty, is_volatile(rest)).map(Some);
            }
            (Op::Store, [pointer, object, rest @ ..]) => {
                self.store(*pointer, self.program.type_of(*object), &self.copy(*object)?, is_volatile(rest))?;
                return Ok(Some(Value::new()));
            }
            (Op::CopyMemory, [target, source, rest @ ..]) => {
                // One of the pointers may be untyped, and its pointee is then zero.
                let ty = pointee(*target).max(pointee(*source));
                let value = self.load(*source, ty, is_volatile(rest))?;
                self.store(*target, ty, &value, is_volatile(rest))?;
                return Ok(Some(Value::new()));
            }
            (Op::Variable | Op::UntypedVariableKHR, _) => self.local_variable(instruction)?,
            (Op::AccessChain | Op::InBoundsAccessChain, [base, indices @ ..]) => {
                self.chain(self.scalar(*base)?, pointee(*base), indices)?
            }
            (Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR, [ty, base, indices @ ..]) => {
                self.chain(self.scalar(*base)?, *ty, indices)?
            }
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, [base, element, indices @ ..]) => {
                self.chain(self.displaced(*base, *element)?, pointee(*base), indices)?
            }
            (
                Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR,
                [ty, base, element, indices @ ..],
            ) => self.chain(self.displaced(*base, *element)?, *ty, indices)?,
            (Op::ArrayLength, &[block, _]) | (Op::UntypedArrayLengthKHR, &[_, block, _]) => {
                let key = Pointer::of(self.scalar(block)?).map(|pointer| self.key(pointer));
                key.map(|key| self.setting.inputs.value(key, Format::Unsigned(32))).into()
            }
            (Op::ImageTexelPointer, &[image, coordinate, sample])
            | (Op::UntypedImageTexelPointerEXT, &[_, image, coordinate, sample]) => {
                let image = Pointer::of(self.scalar(image)?).map(|pointer| self.key(pointer));
                let texel = self.value(coordinate)?.iter().chain(self.value(sample)?).map(|scalar| scalar.bits());
                let words: Option<Vec<u64>> = texel.chain([image]).collect();
                words.map_or(Scalar::Poison, |words| Scalar::Pointer(Pointer::outer(IMAGES, hash(words))))
            }
            _ => return Ok(None),
        };
        Ok(Some(Value::from_elem(scalar, 1)))
    }

    /// The type that a variable holds, and its initializer.
    pub fn contents(&self, variable: &Instruction) -> (Id, Option<Id>) {
        let operand = |index: usize| variable.operands.get(index).copied();
        match variable.op {
            Op::Variable => (self.types.pointee(variable.ty), operand(1)),
            _ => (operand(1).unwrap_or(0), operand(2)),
        }
    }

    fn local_variable(&mut self, variable: &Instruction) -> Step<Scalar> {
        let (ty, initializer) = self.contents(variable);
        let value = match initializer {
            Some(initializer) => self.copy(initializer)?,
            None => self.filled(ty, Scalar::Poison)?,
        };
        // The contents follow the cell that holds the pointer.
        let address = self.place(variable, value.len())? as u64 + 1;
        let pointer = Pointer { space: LOCAL, address, ..Pointer::default() };
        self.write(pointer, ty, &value);
        Ok(Scalar::Pointer(pointer))
    }

    fn index(&self, id: Id) -> Step<Option<u64>> {
        Ok(self.bits(id)?.map(|bits| self.format_of(id).signed(bits) as u64))
    }

    fn chain(&self, base: Scalar, ty: Id, indices: &[Id]) -> Step<Scalar> {
        let mut place = Pointer::of(base).map(|pointer| (pointer, ty));
        for &index in indices {
            place =
                place.zip(self.index(index)?).and_then(|((pointer, ty), index)| pointer.part(&self.types, ty, index));
        }
        Ok(place.map_or(Scalar::Poison, |(pointer, _)| Scalar::Pointer(pointer)))
    }

    /// A pointer to an element of an array, moved by some elements.
    fn displaced(&self, base: Id, elements: Id) -> Step<Scalar> {
        let ty = self.program.type_of(base);
        let (Some(pointer), Some(elements)) = (Pointer::of(self.scalar(base)?), self.index(elements)?) else {
            return Ok(Scalar::Poison);
        };
        let stride = if pointer.is_local() {
            self.types[self.types.pointee(ty)].size as u64
        } else {
            self.program.decoration(ty, None, Decoration::ArrayStride).unwrap_or(1).into()
        };
        let address = pointer.address.wrapping_add(stride.wrapping_mul(elements));
        Ok(Scalar::Pointer(Pointer { address, ..pointer }))
    }

    /// What is the same in both modules about where a pointer points.
    pub fn key(&self, pointer: Pointer) -> u64 {
        self.memory.spaces.get(pointer.space as usize).map_or(0, |space| mix(space.key, pointer.address))
    }

    fn load(&mut self, pointer: Id, ty: Id, is_volatile: bool) -> Step<Value> {
        self.size(ty)?;
        let pointer = Pointer::of(self.scalar(pointer)?);
        if pointer.is_none_or(|pointer| pointer.is_astray) {
            self.trace.fault.get_or_insert("loads out of bounds");
        }
        let Some(pointer) = pointer else { return self.filled(ty, Scalar::Poison) };
        if is_volatile || pointer.is_volatile {
            self.record(Op::Load, vec![Some(self.key(pointer))], Reach::Space(pointer.space));
        }
        let space = self.memory.spaces.get(pointer.space as usize);
        self.progress.shared_reads += usize::from(space.is_some_and(|space| space.sharing == Sharing::Shared));
        Ok(self.read(pointer, ty))
    }

    fn store(&mut self, pointer: Id, ty: Id, value: &[Scalar], is_volatile: bool) -> Step {
        let pointer = Pointer::of(self.scalar(pointer)?).ok_or(Stop::Undefined("stores to an undefined place"))?;
        self.progress.changes += usize::from(*self.read(pointer, ty) != *value);
        self.write(pointer, ty, value);
        if is_volatile || pointer.is_volatile {
            self.record(Op::Store, vec![Some(self.key(pointer))], Reach::Space(pointer.space));
        }
        Ok(())
    }

    pub fn read(&self, pointer: Pointer, ty: Id) -> Value {
        let mut value = Value::new();
        if pointer.is_local() {
            value.extend(self.cells.iter().skip(pointer.address as usize).take(self.types[ty].size).copied());
        } else {
            let mut read = |address, format| value.push(self.memory.read(pointer.space, address, format).into());
            pointer.scalars(&self.types, ty, &mut read);
        }
        value
    }

    pub fn write(&mut self, pointer: Pointer, ty: Id, value: &[Scalar]) {
        if pointer.is_local() {
            for (cell, new) in self.cells.iter_mut().skip(pointer.address as usize).zip(value) {
                *cell = *new;
            }
        } else {
            let mut bits = value.iter().map(|scalar| scalar.bits());
            let mut write = |address, format| self.memory.write(pointer.space, address, format, bits.next().flatten());
            pointer.scalars(&self.types, ty, &mut write);
        }
    }
}
