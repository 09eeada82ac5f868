//! The offsets and strides of types with an explicit layout: "Offset and Stride Assignment" in Vulkan's specification.
//!
//! One pass over the types measures each from its parts. A pass in the other direction hands down where in 16 bytes
//! each may start, and checks those that have a start. So nothing recurses, and each type is checked once.

use glissa_spirv::enumerants::Decoration;
use glissa_spirv::{Id, Op};

use crate::check::{Check, Outcome};
use crate::module::{Contents, Module, Type};
use crate::options::Relaxation;

/// Which of the specification's alignments counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Scalar,
    /// As `std430`.
    Base,
    /// As `std140`.
    Extended,
}

/// A set of offsets, modulo 16.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Starts(u16);

impl Starts {
    const ZERO: Starts = Starts(1);

    fn offsets(self) -> impl Iterator<Item = u32> {
        (0..16).filter(move |offset| self.0 >> offset & 1 != 0)
    }

    fn after(self, bytes: u32) -> Starts {
        Starts(self.0.rotate_left(bytes % 16))
    }

    /// Each of these after each of the others.
    fn plus(self, other: Starts) -> Starts {
        Starts(other.offsets().fold(0, |all, offset| all | self.after(offset).0))
    }
}

#[derive(Clone, Copy, Default)]
struct Measure {
    alignment: u32,
    size: u64,
}

/// What nested arrays add to their innermost element. For any other type it is nothing.
#[derive(Clone, Copy)]
struct Arrays {
    /// The offset of the last element.
    extent: u64,
    /// The greatest size of an element at which none of the strides makes two overlap. It may be negative.
    room: i64,
    /// The strides, joined with `|`. An alignment is a power of two, so it divides this if it divides each of them.
    stride_bits: u32,
    lacks_stride: bool,
    /// The offsets of the elements.
    starts: Starts,
}

const NO_ARRAYS: Arrays =
    Arrays { extent: 0, room: i64::MAX, stride_bits: 0, lacks_stride: false, starts: Starts::ZERO };

/// The decorations of a member that say how its matrices lie.
#[derive(Clone, Copy, Default)]
struct Matrices {
    stride: u32,
    is_row_major: bool,
}

/// The tables are by the number of a type.
struct Layouts<'a> {
    module: &'a Module<'a>,
    rules: Rules,
    /// Whether the numbers are checked, and not just that they are there.
    checks_numbers: bool,
    structures: Vec<Measure>,
    arrays: Vec<Arrays>,
    starts: Vec<Starts>,
}

pub fn check<'a>(module: &'a Module<'a>, rules: Rules, roots: impl Iterator<Item = &'a Type>) {
    let count = module.types().len();
    let mut layouts = Layouts {
        module,
        rules,
        checks_numbers: module.is_vulkan() && !module.relaxes(Relaxation::SkipBlockLayout),
        structures: vec![Measure::default(); count],
        arrays: vec![NO_ARRAYS; count],
        starts: vec![Starts::default(); count],
    };

    // A type is declared after its parts, so those are measured first.
    for ty in module.types() {
        if ty.is_array() {
            layouts.arrays[ty.number as usize] = layouts.measure_array(ty);
        } else if ty.op == Op::TypeStruct {
            layouts.structures[ty.number as usize] = layouts.measure_structure(ty);
        }
    }

    // In the other direction, all the starts of a structure are known when its turn comes.
    let is_advice = !module.is_vulkan();
    for root in roots {
        let _ = module
            .at_definition(root.id)
            .advise_if(is_advice, |c| layouts.place(c, root, Matrices::default(), Starts::ZERO, "the type"));
    }
    for ty in module.types().iter().rev() {
        if layouts.starts[ty.number as usize] != Starts::default() {
            let _ = module.at_definition(ty.id).advise_if(is_advice, |c| layouts.check_structure(c, ty));
        }
    }
}

impl Layouts<'_> {
    /// The number that a decoration such as `Offset` gives, or else its twin, such as `OffsetIdEXT`, if that is known.
    fn number(&self, target: Id, member: Option<u32>, literal: Decoration, twin: Decoration) -> Option<u32> {
        let module = self.module;
        module.decorations.value_at(target, member, literal).or_else(|| {
            let constant = module.decorations.value_at(target, member, twin)?;
            if module.op(constant) != Op::ConstantSizeOfEXT {
                return module.integer(constant)?.try_into().ok();
            }
            let layout = module.options.descriptor_layout(module.op(module.operand_of(constant, 0)))?;
            layout.size.checked_next_multiple_of(layout.alignment)
        })
    }

    fn offset(&self, structure: &Type, index: usize) -> Option<u32> {
        self.number(structure.id, Some(index as u32), Decoration::Offset, Decoration::OffsetIdEXT)
    }

    fn measure_array(&self, ty: &Type) -> Arrays {
        let inner = self.arrays[self.module.element(ty).number as usize];
        let Some(stride) = self.number(ty.id, None, Decoration::ArrayStride, Decoration::ArrayStrideIdEXT) else {
            let lacks_stride = !self.module.decorations.has(ty.id, Decoration::ArrayStrideIdEXT);
            return Arrays { lacks_stride: inner.lacks_stride || lacks_stride, ..inner };
        };
        // After 16 elements, the offsets modulo 16 repeat.
        let phases = if ty.count == 0 { 16 } else { ty.count.min(16) };
        let mut own_starts = Starts::default();
        for index in 0..phases {
            own_starts.0 |= Starts::ZERO.after(index * (stride % 16)).0;
        }
        Arrays {
            extent: inner.extent.saturating_add(u64::from(ty.count.saturating_sub(1)) * u64::from(stride)),
            room: inner.room.min(i64::from(stride).saturating_sub_unsigned(inner.extent)),
            stride_bits: inner.stride_bits | stride,
            lacks_stride: inner.lacks_stride,
            starts: inner.starts.plus(own_starts),
        }
    }

    fn measure_structure(&self, ty: &Type) -> Measure {
        let mut whole = Measure { alignment: self.aggregate(1), size: 0 };
        for (index, &member) in self.module.members(ty).iter().enumerate() {
            let Measure { alignment, size } = self.measure(self.module.ty(member), self.matrices(ty, index));
            let offset = self.offset(ty, index).unwrap_or(0);
            whole = Measure {
                alignment: whole.alignment.max(alignment),
                size: whole.size.max(size.saturating_add(offset.into())),
            };
        }
        whole
    }

    /// The alignment of an array, a matrix or a structure, from that of its parts.
    fn aggregate(&self, alignment: u32) -> u32 {
        if self.rules == Rules::Extended { alignment.max(16) } else { alignment }
    }

    fn matrices(&self, structure: &Type, index: usize) -> Matrices {
        let decoration = |kind| self.module.decorations.of_member(structure.id, index, kind);
        Matrices {
            stride: decoration(Decoration::MatrixStride).unwrap_or(0),
            is_row_major: decoration(Decoration::RowMajor).is_some(),
        }
    }

    fn measure(&self, ty: &Type, matrices: Matrices) -> Measure {
        let one = self.measure_element(self.module.innermost(ty), matrices);
        if !ty.is_array() {
            return one;
        }
        // The size of an array that can be specialized is not known.
        let size = if ty.count == 0 { 0 } else { one.size.saturating_add(self.arrays[ty.number as usize].extent) };
        Measure { alignment: self.aggregate(one.alignment), size }
    }

    fn measure_element(&self, ty: &Type, matrices: Matrices) -> Measure {
        let bytes = (ty.widest / 8).clamp(1, 8).next_power_of_two();
        let vector = |count: u32| Measure {
            alignment: if self.rules == Rules::Scalar { bytes } else { bytes * count.clamp(1, 4).next_power_of_two() },
            size: u64::from(bytes) * u64::from(count),
        };
        match ty.op {
            Op::TypeStruct => self.structures[ty.number as usize],
            Op::TypeMatrix => {
                let rows = self.module.element(ty).count;
                let (count, each) =
                    if matrices.is_row_major { (rows, vector(ty.count)) } else { (ty.count, vector(rows)) };
                let size = u64::from(count.saturating_sub(1)) * u64::from(matrices.stride);
                Measure { alignment: self.aggregate(each.alignment), size: size.saturating_add(each.size) }
            }
            _ if ty.is_vector() => vector(ty.count),
            _ if ty.contains(Contents::OPAQUE) => match self.module.options.descriptor_layout(ty.op) {
                Some(layout) => Measure { alignment: layout.alignment.max(1), size: layout.size.into() },
                None => Measure { alignment: 1, size: 0 },
            },
            _ => vector(1),
        }
    }

    /// Checks the strides of a type that starts at `starts`, and hands the starts to the structure in it.
    fn place(
        &mut self,
        c: &Check,
        ty: &Type,
        matrices: Matrices,
        starts: Starts,
        what: impl std::fmt::Display,
    ) -> Outcome {
        let arrays = self.arrays[ty.number as usize];
        let element = c.innermost(ty);
        if element.op == Op::TypeStruct {
            self.starts[element.number as usize].0 |= starts.plus(arrays.starts).0;
        }
        require!(c, !arrays.lacks_stride, "{what} is an array with an explicit layout, and needs ArrayStride");
        if ty.is_array() && self.checks_numbers {
            let alignment = self.measure(ty, matrices).alignment;
            require!(
                c,
                arrays.stride_bits.is_multiple_of(alignment),
                "the stride of {what} must be a multiple of {alignment}"
            );
            let size = self.measure_element(element, matrices).size;
            require!(
                c,
                u64::try_from(arrays.room).is_ok_and(|room| room >= size),
                "the stride of {what} is less than its element's size"
            );
        }
        Ok(())
    }

    fn check_structure(&mut self, c: &Check, ty: &Type) -> Outcome {
        let starts = self.starts[ty.number as usize];
        // The offset and the end of each member, and its index.
        let mut spans: Vec<(u32, u64, usize)> = Vec::new();
        for (index, &member) in c.members(ty).iter().enumerate() {
            let member = c.ty(member);
            let has = |kind| c.decorations.of_member(ty.id, index, kind).is_some();
            let Some(offset) = self.offset(ty, index) else {
                require!(
                    c,
                    has(Decoration::OffsetIdEXT),
                    "the structure has an explicit layout, so its member {index} needs Offset"
                );
                continue;
            };
            let matrices = self.matrices(ty, index);
            let is_matrix = c.innermost(member).op == Op::TypeMatrix;
            let is_described = has(Decoration::MatrixStride) && (matrices.is_row_major || has(Decoration::ColMajor));
            require!(c, is_described || !is_matrix, "member {index} needs MatrixStride, and RowMajor or ColMajor");
            self.place(c, member, matrices, starts.after(offset), format_args!("member {index}"))?;
            if self.checks_numbers {
                let end = self.check_member(c, index, member, matrices, offset, starts)?;
                spans.push((offset, end, index));
            }
        }
        spans.sort_by_cached_key(|&(offset, ..)| offset);
        for &[(_, end, earlier), (offset, _, later)] in spans.array_windows() {
            require!(
                c,
                u64::from(offset) >= end,
                "member {later} starts at {offset}, and member {earlier} reaches to {end}"
            );
        }
        Ok(())
    }

    /// Checks a member's alignment, and gives the first offset that the next may have. `starts` are the structure's.
    fn check_member(
        &self,
        c: &Check,
        index: usize,
        member: &Type,
        matrices: Matrices,
        offset: u32,
        starts: Starts,
    ) -> Outcome<u64> {
        let Measure { mut alignment, size } = self.measure(member, matrices);
        if c.innermost(member).op == Op::TypeMatrix {
            let is_aligned = matrices.stride.is_multiple_of(alignment);
            require!(c, is_aligned, "the MatrixStride of member {index} must be a multiple of {alignment}");
        }
        // Under the relaxed rules a vector is aligned as its components are, as long as it stays within 16 bytes.
        if member.is_vector() && self.rules != Rules::Scalar && c.relaxes(Relaxation::BlockLayout) {
            alignment = self.measure(c.element(member), matrices).alignment;
            let straddles = starts.after(offset).offsets().any(|start| start != 0 && u64::from(start) + size > 16);
            require!(c, !straddles, "the vector in member {index} straddles a multiple of 16 bytes");
        }
        let is_aligned = offset.is_multiple_of(alignment);
        require!(c, is_aligned, "the offset of member {index} is {offset}, and must be a multiple of {alignment}");
        let end = size.saturating_add(offset.into());
        // No member may lie in the padding at the end of an aggregate.
        let is_padded = self.rules != Rules::Scalar && !member.is_scalar_or_vector();
        Ok(if is_padded { end.checked_next_multiple_of(alignment.into()).unwrap_or(end) } else { end })
    }
}
