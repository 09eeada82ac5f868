//! Sets of the scalars within a value, as bits, and how members, indices and swizzles select among them.
//!
//! The elements of a large array share the bits of one element. What lies past the last bit has none.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use glissa_ir::{ExprId, ExprKind, Ir, Length, Member, Swizzle, Type, TypeId};
use glissa_source::Names;

use crate::Shader;
use crate::counters::{self, Counters};

pub type Mask = u64;

const BITS: u32 = Mask::BITS;

/// The lowest `count` bits.
fn lowest(count: u32) -> Mask {
    Mask::MAX.checked_shr(BITS - count.min(BITS)).unwrap_or(0)
}

/// One selection of a part from a whole.
#[derive(Clone, Copy)]
pub enum Step {
    /// A member, or an element with a constant index.
    Range {
        offset: u32,
        width: u32,
    },
    /// One of `count` elements, and it is not known which.
    AnyOf {
        count: u32,
        width: u32,
    },
    /// Each of the elements from `first` to before `end`, as a loop counts through them.
    EachOf {
        first: u32,
        end: u32,
        width: u32,
    },
    Lanes(Swizzle),
}

impl Step {
    /// The bits of the whole that these bits of the part may be.
    pub fn widen(self, part: Mask) -> Mask {
        match self {
            Step::Range { offset, width } => (part & lowest(width)).checked_shl(offset).unwrap_or(0),
            Step::AnyOf { count, width } => Step::EachOf { first: 0, end: count, width }.widen(part),
            Step::EachOf { first, end, width } => {
                (first..end).fold(0, |whole, index| whole | (part & lowest(width)) << (index * width))
            }
            Step::Lanes(swizzle) => {
                (0..).zip(swizzle.lanes()).fold(0, |whole, (index, lane)| whole | (part >> index & 1) << lane)
            }
        }
    }

    /// The bits of the part that may be among these bits of the whole.
    pub fn narrow(self, whole: Mask) -> Mask {
        match self {
            Step::Range { offset, width } => whole.checked_shr(offset).unwrap_or(0) & lowest(width),
            Step::AnyOf { count, width } => Step::EachOf { first: 0, end: count, width }.narrow(whole),
            Step::EachOf { first, end, width } => {
                (first..end).fold(0, |part, index| part | whole >> (index * width)) & lowest(width)
            }
            Step::Lanes(swizzle) => {
                (0..).zip(swizzle.lanes()).fold(0, |part, (index, lane)| part | (whole >> lane & 1) << index)
            }
        }
    }

    /// The bits of the part that are among these bits of the whole, whichever element an unknown index picks.
    pub fn narrow_surely(self, whole: Mask) -> Mask {
        let doubtful = if let Step::AnyOf { .. } = self { self.narrow(!whole) } else { 0 };
        self.narrow(whole) & !doubtful
    }

    pub fn is_exact(self) -> bool {
        !matches!(self, Step::AnyOf { .. } | Step::EachOf { .. })
    }
}

/// The bits of a variable that a part of it may be.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub mask: Mask,
    /// Whether it surely is those, as all indices on the way are constant.
    pub is_exact: bool,
}

pub struct Parts<'a> {
    shader: &'a Shader<'a>,
    ir: &'a Ir,
    counters: OnceCell<Counters>,
    /// By type. It is 0 until it is known.
    widths: Vec<Cell<u8>>,
}

impl<'a> Parts<'a> {
    pub fn new(shader: &'a Shader<'a>) -> Parts<'a> {
        let ir = shader.ir;
        Parts { shader, ir, counters: OnceCell::new(), widths: vec![Cell::new(0); ir.types.count()] }
    }

    /// How many bits a value of this type has.
    #[inline]
    pub fn width(&self, ty: TypeId) -> u32 {
        let known = &self.widths[ty.index()];
        if known.get() == 0 {
            known.set(self.measure(ty).clamp(1, BITS) as u8);
        }
        known.get().into()
    }

    fn measure(&self, ty: TypeId) -> u32 {
        match self.ir.types[ty] {
            Type::Vector(_, size) => size.into(),
            Type::Matrix(_, columns, rows) => (columns * rows).into(),
            Type::Array(element, _) => self.width(element) * self.elements(ty).unwrap_or(1),
            Type::Struct(id) => self.ir.types[id].members.iter().take(BITS as usize).map(|it| self.width(it.ty)).sum(),
            _ => 1,
        }
    }

    pub fn all(&self, ty: TypeId) -> Mask {
        lowest(self.width(ty))
    }

    /// The number of elements of a vector, matrix or array, if each has bits of its own.
    fn elements(&self, ty: TypeId) -> Option<u32> {
        match self.ir.types[ty] {
            Type::Vector(_, count) | Type::Matrix(_, count, _) => Some(count.into()),
            Type::Array(element, Length::Fixed(count)) if count.saturating_mul(self.width(element)) <= BITS => {
                Some(count)
            }
            _ => None,
        }
    }

    fn member(&self, ty: TypeId, index: u32) -> Step {
        let members = self.ir.types.struct_of(ty).map_or(&[][..], |definition| &definition.members);
        let before = members.iter().take(index.min(BITS) as usize);
        let offset = before.map(|member| self.width(member.ty)).sum();
        Step::Range { offset, width: members.get(index as usize).map_or(0, |member| self.width(member.ty)) }
    }

    /// What an index, a member or a swizzle selects from, and how. The member of a buffer reference is no part of it.
    pub fn step(&self, expr: ExprId) -> Option<(ExprId, Step)> {
        let ir = self.ir;
        match ir[expr].kind {
            ExprKind::Swizzle(base, swizzle) => Some((base, Step::Lanes(swizzle))),
            ExprKind::Member(base, index) if matches!(ir.types[ir[base].ty], Type::Struct(_)) => {
                Some((base, self.member(ir[base].ty, index)))
            }
            ExprKind::Index(base, index) => {
                let width = self.width(ir[expr].ty);
                let step = match (self.elements(ir[base].ty), ir.constant_integer(index)) {
                    (Some(_), Some(index)) => Step::Range { offset: (index as u32).saturating_mul(width), width },
                    (Some(count), None) => self.counted(index, count, width).unwrap_or(Step::AnyOf { count, width }),
                    (None, _) => Step::AnyOf { count: 1, width },
                };
                Some((base, step))
            }
            _ => None,
        }
    }

    fn values_of(&self, counter: ExprId) -> Option<&Range<u32>> {
        let ExprKind::Variable(variable) = self.ir[counter].kind else { return None };
        self.counters.get_or_init(|| counters::of(self.shader)).get(&variable)
    }

    /// The last value of a loop's counter.
    pub fn counts_up_to(&self, counter: ExprId) -> Option<i64> {
        Some(i64::from(self.values_of(counter)?.end) - 1)
    }

    fn counted(&self, index: ExprId, count: u32, width: u32) -> Option<Step> {
        let values = self.values_of(index)?;
        Some(Step::EachOf { first: values.start, end: values.end.min(count), width })
    }

    /// The bits of a place's variable that these bits of the place may be.
    pub fn within_variable(&self, mut place: ExprId, mut mask: Mask) -> Footprint {
        let mut is_exact = true;
        while let Some((base, step)) = self.step(place) {
            place = base;
            mask = step.widen(mask);
            is_exact &= step.is_exact();
        }
        Footprint { mask, is_exact }
    }

    /// The same for all bits of the place.
    pub fn footprint(&self, place: ExprId) -> Footprint {
        self.within_variable(place, self.all(self.ir[place].ty))
    }

    /// The bits of each member of a structure or block that has any.
    pub fn members(&self, ty: TypeId) -> impl Iterator<Item = (&'a Member, Mask)> {
        let members = self.ir.types.struct_of(ty).map_or(&[][..], |definition| &definition.members);
        (0..BITS).zip(members).map(move |(index, member)| (member, self.member(ty, index).widen(Mask::MAX)))
    }

    /// What to write after a value to select the first of these bits, such as `.color.w`. It is empty for all of them.
    pub fn suffix(&self, names: &Names, mut ty: TypeId, mut mask: Mask) -> String {
        let mut suffix = String::new();
        while mask != 0 && mask != self.all(ty) {
            let (step, part) = match self.ir.types[ty] {
                Type::Struct(id) => {
                    let mut members = (0..).zip(&self.ir.types[id].members);
                    let found = members.find(|&(index, _)| self.member(ty, index).narrow(mask) != 0);
                    let Some((index, member)) = found else { break };
                    suffix += &format!(".{}", names.text(member.name));
                    (self.member(ty, index), member.ty)
                }
                Type::Vector(..) => {
                    suffix.push('.');
                    suffix.extend(
                        (0..).zip("xyzw".chars()).filter(|(lane, _)| mask >> lane & 1 != 0).map(|(_, letter)| letter),
                    );
                    break;
                }
                _ => {
                    let Some(element) = self.ir.types.element(ty) else { break };
                    let width = self.width(element);
                    let index = mask.trailing_zeros() / width;
                    suffix += &if self.elements(ty).is_some() { format!("[{index}]") } else { "[]".into() };
                    (Step::Range { offset: index * width, width }, element)
                }
            };
            ty = part;
            mask = step.narrow(mask);
        }
        suffix
    }
}
