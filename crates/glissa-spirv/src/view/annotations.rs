//! The names and the decorations of an id. Those that come from a decoration group are not among them.

use smallvec::SmallVec;

use super::View;
use crate::enumerants::Decoration;
use crate::{Id, Op};

/// One instruction that names or decorates an id, or a member of it.
#[derive(Clone, Copy, Debug)]
pub struct Annotation<'a> {
    /// It tells whether the operands are literals, strings or ids.
    pub op: Op,
    pub member: Option<u32>,
    pub says: Says,
    /// The words of the name, or the decoration's own operands.
    pub operands: &'a [u32],
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Says {
    Name,
    Decoration(Decoration),
}

impl Op {
    /// Whether it names or decorates an id, or a member of one.
    pub fn is_annotation(self) -> bool {
        matches!(self, Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString) || self.annotates_member()
    }

    pub fn annotates_member(self) -> bool {
        matches!(self, Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
    }
}

impl<'a> View<'a> {
    /// A quick test, as most ids have no annotations.
    #[inline]
    pub fn is_annotated(&self, id: Id) -> bool {
        self.ids.get(id as usize).is_some_and(|entry| entry.last_annotation != 0)
    }

    /// In the module's order.
    pub fn annotations(&self, id: Id) -> impl Iterator<Item = Annotation<'a>> {
        let mut offsets = SmallVec::<[u32; 16]>::new();
        let mut next = self.ids.get(id as usize).map_or(0, |entry| entry.last_annotation);
        while next != 0 {
            let link = self.annotations[next as usize];
            offsets.push(link.offset);
            next = link.previous;
        }
        offsets.into_iter().rev().map(|offset| self.annotation_at(offset as usize))
    }

    /// The index has only the annotations that have the operands which are read here.
    fn annotation_at(&self, offset: usize) -> Annotation<'a> {
        let instruction = self.at(offset);
        let op = instruction.op;
        let after_target = &instruction.operands[1..];
        let (member, rest) =
            if op.annotates_member() { (Some(after_target[0]), &after_target[1..]) } else { (None, after_target) };
        let (says, operands) = match op {
            Op::Name | Op::MemberName => (Says::Name, rest),
            _ => (Says::Decoration(Decoration(rest[0])), &rest[1..]),
        };
        Annotation { op, member, says, operands, offset }
    }

    /// The operands of a decoration of an id itself, if it has that one.
    pub fn decoration(&self, id: Id, decoration: Decoration) -> Option<&'a [u32]> {
        let is_wanted = |it: &Annotation| it.member.is_none() && it.says == Says::Decoration(decoration);
        self.annotations(id).find(is_wanted).map(|annotation| annotation.operands)
    }
}
