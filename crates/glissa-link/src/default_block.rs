//! Under relaxed Vulkan rules, every unit gets the same blocks of loose uniforms and atomic counters.

use glissa_ir::{ExprKind, Flags, Member, StructId, Unit};
use glissa_source::Name;
use rustc_hash::FxHashMap;

use crate::compare::Twins;
use crate::linker::{Linker, error};

impl Linker<'_> {
    pub(crate) fn unite_default_blocks(&mut self, units: &[Unit]) {
        let defaults =
            units.iter().flat_map(|unit| &unit.globals).filter(|&&id| self.ir[id].qualifiers.has(Flags::DEFAULT_BLOCK));
        let mut groups: Vec<Vec<StructId>> = Vec::new();
        for block in defaults.filter_map(|&id| self.ir.types.struct_id(self.ir[id].ty)) {
            match groups.iter_mut().find(|group| self.ir.types[group[0]].name == self.ir.types[block].name) {
                Some(group) => group.push(block),
                None => groups.push(vec![block]),
            }
        }
        groups.iter().filter(|group| group.len() > 1).for_each(|group| self.unite(group));
    }

    fn unite(&mut self, blocks: &[StructId]) {
        let mut members: Vec<Member> = Vec::new();
        let mut places: FxHashMap<Name, usize> = FxHashMap::default();
        let mut moves: FxHashMap<StructId, Vec<u32>> = FxHashMap::default();
        let mut twins = Twins::default();
        for &block in blocks {
            for member in self.ir.types[block].members.clone() {
                let place = *places.entry(member.name).or_insert(members.len());
                moves.entry(block).or_default().push(place as u32);
                match members.get(place) {
                    None => members.push(member),
                    Some(first) if !self.same_type(first.ty, member.ty, &mut twins) => {
                        let problem = error(
                            "link-mismatch",
                            format!("two declarations of `{}` differ in type", self.names.text(member.name)),
                        );
                        self.diagnostics
                            .push(problem.label(member.span, "declared here").label(first.span, "and here"));
                    }
                    Some(_) => {}
                }
            }
        }
        for id in (0..self.ir.exprs.len()).map(glissa_ir::ExprId::new) {
            if let ExprKind::Member(base, index) = self.ir[id].kind
                && let Some(moved) = self.ir.types.struct_id(self.ir[base].ty).and_then(|block| moves.get(&block))
            {
                self.ir[id].kind = ExprKind::Member(base, moved[index as usize]);
            }
        }
        for &block in blocks {
            self.ir.types.structs[block].members = members.clone();
            crate::rewrite::lay_out(&mut self.ir.types, block);
        }
        self.replace_types(&twins);
    }
}
