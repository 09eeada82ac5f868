//! Instructions that move scalars about, and those that combine the components of vectors and matrices.

use glissa_spirv::{Id, Instruction, Op};

use crate::floats::{decode, encode};
use crate::machine::{Machine, Step};
use crate::scalar::{Format, Scalar, Value};
use crate::trace::Stop;
use crate::types::COOPERATIVE_LENGTH;

impl Machine<'_> {
    pub fn composite(&mut self, instruction: &Instruction) -> Step<Option<Value>> {
        let size = self.size(instruction.ty)?;
        let one = |scalar: Scalar| Value::from_elem(scalar, 1);
        Ok(Some(match (instruction.op, instruction.operands) {
            (Op::Undef, _) => self.filled(instruction.ty, Scalar::Poison)?,
            (Op::CopyObject | Op::CopyLogical | Op::ExpectKHR, &[object, ..]) => self.copy(object)?,
            (Op::Image, &[sampled]) => one(self.scalar(sampled)?),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite | Op::SampledImage, parts)
            | (Op::CompositeConstructReplicateEXT | Op::ConstantCompositeReplicateEXT, parts)
            | (Op::SpecConstantCompositeReplicateEXT, parts) => {
                let mut value = Value::new();
                for &part in parts {
                    value.extend_from_slice(self.value(part)?);
                }
                // One part fills a cooperative matrix too.
                if parts.len() == 1 { value.iter().copied().cycle().take(size).collect() } else { value }
            }
            (Op::CompositeExtract, [whole, indices @ ..]) => match self.first_scalar(*whole, indices) {
                Some(first) => self.value(*whole)?.iter().skip(first).take(size).copied().collect(),
                None => self.filled(instruction.ty, Scalar::Poison)?,
            },
            (Op::CompositeInsert, [part, whole, indices @ ..]) => {
                self.inserted(*whole, self.first_scalar(*whole, indices), *part)?
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let vector = self.value(vector)?;
                one(self.bits(index)?.and_then(|index| vector.get(index as usize).copied()).unwrap_or(Scalar::Poison))
            }
            (Op::VectorInsertDynamic, &[vector, part, index]) => {
                self.inserted(vector, self.bits(index)?.map(|index| index as usize).filter(|&it| it < size), part)?
            }
            (Op::VectorShuffle, [first, second, indices @ ..]) => {
                let both = self.value(*first)?.iter().chain(self.value(*second)?);
                indices
                    .iter()
                    .map(|&index| both.clone().nth(index as usize).copied().unwrap_or(Scalar::Poison))
                    .collect()
            }
            (Op::Select, &[condition, yes, no]) => select(self.value(condition)?, self.value(yes)?, self.value(no)?),
            (Op::Bitcast, &[object]) => {
                bitcast(self.value(object)?, self.format_of(object), self.types[instruction.ty].format)
            }
            (Op::ConvertUToPtr | Op::ConvertPtrToU, &[object]) => {
                one(self.bits(object)?.map(|bits| self.types[instruction.ty].format.fit(bits)).into())
            }
            (Op::Any | Op::All, &[vector]) => one(any_or_all(instruction.op, self.value(vector)?)),
            (Op::Transpose, &[matrix]) => {
                let value = self.value(matrix)?;
                let columns = self.columns(matrix);
                (0..size).map(|index| value[index % columns * (size / columns) + index / columns]).collect()
            }
            (Op::Dot | Op::VectorTimesMatrix, &[left, right]) => self.product(left, right, self.value(left)?.len())?,
            (Op::MatrixTimesVector | Op::MatrixTimesMatrix, &[left, right]) => {
                self.product(left, right, self.columns(left))?
            }
            (Op::OuterProduct, &[left, right]) => self.product(left, right, 1)?,
            (Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV, _) => {
                one(Scalar::Bits(COOPERATIVE_LENGTH as u64))
            }
            (Op::AssumeTrueKHR, &[condition]) if self.bits(condition)? == Some(1) => Value::new(),
            (Op::AssumeTrueKHR, _) => return Err(Stop::Undefined("assumes what is not so")),
            _ => return Ok(None),
        }))
    }

    /// Where a part starts among the scalars of a composite. `None` if an index is out of bounds.
    fn first_scalar(&self, whole: Id, indices: &[u32]) -> Option<usize> {
        let mut ty = self.program.type_of(whole);
        let mut first = 0;
        for &index in indices {
            let (part, offset) = self.types.part(ty, index.into())?;
            ty = part;
            first += offset;
        }
        Some(first)
    }

    fn inserted(&self, whole: Id, first: Option<usize>, part: Id) -> Step<Value> {
        let mut value = self.copy(whole)?;
        match first {
            Some(first) => {
                for (old, new) in value.iter_mut().skip(first).zip(self.value(part)?) {
                    *old = *new;
                }
            }
            None => value.fill(Scalar::Poison),
        }
        Ok(value)
    }

    fn columns(&self, matrix: Id) -> usize {
        self.types.parts(self.program.type_of(matrix)).unwrap_or(1)
    }

    /// The product of a matrix with `inner` columns and one with `inner` rows. Each step is rounded.
    fn product(&self, left: Id, right: Id, inner: usize) -> Step<Value> {
        let width = self.format_of(left).width();
        let left = self.value(left)?;
        let right = self.value(right)?;
        let rows = left.len().checked_div(inner).ok_or(Stop::Undefined("multiplies vectors of no length"))?;
        let rounded = |value| decode(encode(value, width), width);
        let element = |column: &[Scalar], row: usize| {
            let term = |k: usize| {
                Some(rounded(decode(left[k * rows + row].bits()?, width) * decode(column[k].bits()?, width)))
            };
            // Adding to a negative zero changes nothing, not even the sign of a zero.
            (0..inner).try_fold(-0.0, |sum, k| Some(rounded(sum + term(k)?))).map(|sum| encode(sum, width))
        };
        Ok(right.chunks_exact(inner).flat_map(|column| (0..rows).map(move |row| element(column, row).into())).collect())
    }
}

/// One condition may stand for all components. An undefined one does no harm where the choices are equal.
fn select(conditions: &[Scalar], yes: &[Scalar], no: &[Scalar]) -> Value {
    let choose = |(condition, (&yes, &no)): (&Scalar, _)| match condition.bits() {
        Some(0) => no,
        None if yes != no => Scalar::Poison,
        _ => yes,
    };
    conditions.iter().cycle().zip(yes.iter().zip(no)).map(choose).collect()
}

/// One true component decides `OpAny`, and one false one `OpAll`, even if others are undefined.
fn any_or_all(op: Op, vector: &[Scalar]) -> Scalar {
    let decisive = op == Op::Any;
    if vector.contains(&Scalar::Bits(decisive.into())) {
        Scalar::Bits(decisive.into())
    } else if vector.contains(&Scalar::Poison) {
        Scalar::Poison
    } else {
        Scalar::Bits((!decisive).into())
    }
}

/// A NaN becomes undefined, since nothing says which bits it has.
fn bitcast(value: &[Scalar], from: Format, to: Format) -> Value {
    if from == to {
        return value.into();
    }
    let bits = |scalar: &Scalar| scalar.bits().filter(|&bits| !from.is_nan(bits));
    if from.width() >= to.width() {
        let piece = |scalar, index: u32| bits(scalar).map(|bits| to.fit(bits >> (index * to.width()))).into();
        return value
            .iter()
            .flat_map(|scalar| (0..from.width() / to.width()).map(move |index| piece(scalar, index)))
            .collect();
    }
    let joined =
        |pieces: &[Scalar]| pieces.iter().rev().try_fold(0, |high, low| Some(high << from.width() | bits(low)?));
    value
        .chunks((to.width() / from.width()) as usize)
        .map(|pieces| joined(pieces).map(|bits| to.fit(bits)).into())
        .collect()
}
