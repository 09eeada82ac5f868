//! The reads of `gl_WorkGroupSize`. It is a constant, so a layout further down comes too late for them.

use glissa_ir::{ExprFlags, ExprId};
use glissa_source::Span;

use crate::context::Context;

#[derive(Default)]
pub(crate) struct WorkgroupReads(Vec<Read>);

struct Read {
    node: ExprId,
    span: Span,
    /// A bit for each of x, y and z.
    axes: u8,
    is_above_all_layouts: bool,
}

impl WorkgroupReads {
    pub fn note(&mut self, cx: &Context, node: ExprId) {
        let is_above_all_layouts = cx.ir[node].flags.contains(ExprFlags::TOO_EARLY);
        self.0.push(Read { node, span: cx.span_of(node), axes: 0b111, is_above_all_layouts });
    }

    /// A swizzle or an index selects from `base`, which may be such a read.
    #[inline]
    pub fn narrow(&mut self, base: ExprId, axes: impl FnOnce() -> Option<u8>) {
        if let Some(read) = self.0.last_mut().filter(|read| read.node == base) {
            read.axes &= axes().unwrap_or(u8::MAX);
        }
    }

    /// Reports the reads of an axis to which the layout at `span` gives another size.
    pub fn outdate(&mut self, cx: &Context, axis: usize, span: Span) {
        let has_errors = cx.error_count() > 0;
        let reads = self.0.extract_if(.., |read| read.axes >> axis & 1 == 1);
        for read in reads {
            // The reads are removed in any case, but reported only in a shader without errors.
            if has_errors {
                continue;
            }
            let explained = |problem: glissa_source::Diagnostic| {
                problem.label(span, "the size is declared here").help("move that layout above the read")
            };
            if read.is_above_all_layouts {
                cx.report(explained(problem!(NotReadable, read.span, "`gl_WorkGroupSize` has no value yet")));
            } else {
                cx.warn(explained(problem!(
                    Ignored,
                    read.span,
                    "this reads `gl_WorkGroupSize` without a later layout"
                )));
            }
        }
    }
}
