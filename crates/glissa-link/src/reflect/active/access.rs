//! Takes an expression such as `lights[i].color` apart, into a resource and the steps to the part that is read.

use glissa_ir::{ExprId, ExprKind, StructId, Type, TypeId, VariableId};

use super::Lister;

/// One step from a variable to the part that an expression reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    Member(u32),
    Element(u32),
    AnyElement,
    /// To a member of what a reference points at. glslang lists what follows as if it lay in place of the reference.
    Through(StructId, TypeId),
}

pub struct Access {
    pub variable: VariableId,
    /// They end at a basic type.
    pub steps: Vec<Step>,
    /// The elements that a constant index into an array of a basic type needs.
    pub elements: Option<u32>,
    /// The indices and references on the way, which may use resources themselves.
    pub operands: Vec<ExprId>,
}

impl Lister<'_> {
    /// There is none unless `top` is a chain of indices and members that starts at a uniform or a buffer.
    pub(super) fn access(&self, top: ExprId) -> Option<Access> {
        let ir = self.ir;
        let mut steps = Vec::new();
        let mut operands = Vec::new();
        let mut elements = None;
        let mut expr = top;
        // The walk goes from the last step back to the variable.
        let variable = loop {
            let (base, step) = match ir[expr].kind {
                ExprKind::Variable(id) if ir[id].qualifiers.storage.is_uniform_or_buffer() => break id,
                ExprKind::Member(base, _) if let Type::Reference(referent) = ir.types[ir[base].ty] => {
                    if steps.is_empty() {
                        return None;
                    }
                    steps.push(Step::Through(referent, ir[expr].ty));
                    operands.push(base);
                    expr = base;
                    continue;
                }
                ExprKind::Member(base, index) => (base, Step::Member(index)),
                ExprKind::Index(base, index) if expr != top || ir.types.is_array(ir[base].ty) => {
                    operands.push(index);
                    (base, ir.constant_integer(index).map_or(Step::AnyElement, |index| Step::Element(index as u32)))
                }
                _ => return None,
            };
            if !self.is_basic(ir[base].ty) {
                steps.push(step);
            } else if let Step::Element(index) = step
                && expr == top
            {
                elements = Some(index.saturating_add(1));
            }
            expr = base;
        };
        steps.reverse();
        Some(Access { variable, steps, elements, operands })
    }
}
