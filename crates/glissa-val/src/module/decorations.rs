//! The decorations of each id and member, with those that come from groups.

use glissa_spirv::enumerants::Decoration;
use glissa_spirv::view::View;
use glissa_spirv::{Id, Instruction, Op};

#[derive(Clone, Copy)]
pub struct Decorated {
    pub target: Id,
    pub member: Option<u32>,
    pub kind: Decoration,
    /// Its first operand, or zero.
    pub value: u32,
    /// That of the instruction that applies it.
    pub offset: u32,
}

impl Decorated {
    fn key(&self) -> (Id, Option<u32>, Decoration, u32) {
        (self.target, self.member, self.kind, self.offset)
    }
}

/// In the order of their targets, members and kinds.
pub struct Decorations(Vec<Decorated>);

impl Decorations {
    pub fn of(view: &View) -> Decorations {
        let mut direct = Vec::new();
        let mut applications = Vec::new();
        for inst in view.instructions().take_while(|inst| !inst.op.declares_type()) {
            let (member, rest) = match inst.op {
                Op::Decorate | Op::DecorateId | Op::DecorateString => (None, &inst.operands[1..]),
                Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => {
                    (Some(inst.operands[1]), &inst.operands[2..])
                }
                Op::GroupDecorate | Op::GroupMemberDecorate => {
                    applications.push(inst);
                    continue;
                }
                _ => continue,
            };
            let value = rest.get(1).copied().unwrap_or(0);
            let offset = inst.offset as u32;
            direct.push(Decorated { target: inst.operands[0], member, kind: Decoration(rest[0]), value, offset });
        }
        let mut all = Decorations(direct);
        all.0.sort_unstable_by_key(Decorated::key);
        if !applications.is_empty() {
            all.apply_groups(&applications);
        }
        all
    }

    /// Each instruction is an `OpGroupDecorate` or an `OpGroupMemberDecorate`.
    fn apply_groups(&mut self, applications: &[Instruction]) {
        let mut applied = Vec::new();
        for inst in applications {
            let kinds = first_of_each_kind(self.own(inst.operands[0]));
            let offset = inst.offset as u32;
            // `OpGroupMemberDecorate` has the index of a member after each target.
            let width = if inst.op == Op::GroupDecorate { 1 } else { 2 };
            for place in inst.operands[1..].chunks(width) {
                let member = place.get(1).copied();
                applied.extend(kinds.iter().map(|&it| Decorated { target: place[0], member, offset, ..it }));
            }
        }
        self.0.append(&mut applied);
        self.0.sort_unstable_by_key(Decorated::key);
    }

    pub fn list(&self) -> &[Decorated] {
        &self.0
    }

    /// Those of an id and of its members.
    pub fn all(&self, target: Id) -> &[Decorated] {
        let rest = &self.0[self.0.partition_point(|it| it.target < target)..];
        match rest.first() {
            Some(first) if first.target == target => &rest[..rest.partition_point(|it| it.target == target)],
            _ => &[],
        }
    }

    /// Those of an id itself, or of one of its members.
    pub fn at(&self, target: Id, member: Option<u32>) -> &[Decorated] {
        let all = self.all(target);
        let rest = &all[all.partition_point(|it| it.member < member)..];
        &rest[..rest.partition_point(|it| it.member == member)]
    }

    pub fn own(&self, target: Id) -> &[Decorated] {
        self.at(target, None)
    }

    /// The first operand of a decoration of an id or of a member, if it has that one.
    pub fn value_at(&self, target: Id, member: Option<u32>, kind: Decoration) -> Option<u32> {
        let index = self.0.partition_point(|it| (it.target, it.member, it.kind) < (target, member, kind));
        let found = self.0.get(index)?;
        ((found.target, found.member, found.kind) == (target, member, kind)).then_some(found.value)
    }

    pub fn value(&self, target: Id, kind: Decoration) -> Option<u32> {
        self.value_at(target, None, kind)
    }

    pub fn of_member(&self, structure: Id, member: usize, kind: Decoration) -> Option<u32> {
        self.value_at(structure, Some(member as u32), kind)
    }

    pub fn has(&self, target: Id, kind: Decoration) -> bool {
        self.value(target, kind).is_some()
    }

    /// Whether an id or any of its members has it.
    pub fn has_anywhere(&self, target: Id, kind: Decoration) -> bool {
        self.all(target).iter().any(|it| it.kind == kind)
    }

    /// Whether a type is a structure of built-in variables. Either all its members are such, or none.
    pub fn has_built_in_members(&self, ty: Id) -> bool {
        self.of_member(ty, 0, Decoration::BuiltIn).is_some()
    }

    pub fn is_block(&self, ty: Id) -> bool {
        self.has(ty, Decoration::Block) || self.has(ty, Decoration::BufferBlock)
    }
}

/// One of each kind is enough for every rule. Skipping the rest by bisection keeps the work for a group linear.
fn first_of_each_kind(mut sorted: &[Decorated]) -> Vec<Decorated> {
    let mut firsts = Vec::new();
    while let Some(&first) = sorted.first() {
        firsts.push(first);
        sorted = &sorted[sorted.partition_point(|it| it.kind == first.kind)..];
    }
    firsts
}
