//! The `[[…]]` attributes of statements and functions. One that does not fit is ignored, with a warning.

use glissa_ir::{FunctionId, Inlining, LoopControl, Modes, SelectionControl};
use glissa_language::{Extension, SpirvVersion};
use glissa_syntax::List;
use glissa_syntax::tree::Attribute;

use crate::checker::Checker;

impl Checker<'_> {
    fn ignore_attribute(&mut self, attribute: Attribute, place: &str) {
        warning!(
            self,
            BadAttribute,
            attribute.name.span,
            "`{}`, as written, means nothing on {place}, and is ignored",
            self.text(attribute.name.name)
        );
    }

    pub(crate) fn selection_control(&mut self, attributes: List<Attribute>) -> SelectionControl {
        let mut control = SelectionControl::None;
        for attribute in attributes.ids() {
            let attribute = self.tree[attribute];
            match (self.text(attribute.name.name), attribute.arguments.len()) {
                ("flatten", 0) => control = SelectionControl::Flatten,
                ("branch" | "dont_flatten", 0) => control = SelectionControl::DontFlatten,
                _ => self.ignore_attribute(attribute, "a selection"),
            }
        }
        control
    }

    pub(crate) fn loop_control(&mut self, attributes: List<Attribute>) -> LoopControl {
        let mut control = LoopControl::default();
        for attribute in attributes.ids() {
            let attribute = self.tree[attribute];
            // Where the number goes, its least value, and whether it came with SPIR-V 1.4.
            let (slot, least, is_recent) = match (self.text(attribute.name.name), attribute.arguments.len()) {
                (flag @ ("unroll" | "loop" | "dont_unroll" | "dependency_infinite"), 0) => {
                    control.unroll |= flag == "unroll";
                    control.dont_unroll |= matches!(flag, "loop" | "dont_unroll");
                    control.dependency_infinite |= flag == "dependency_infinite";
                    continue;
                }
                ("multiple_wait_queuesQCOM", 0) => {
                    control.multiple_wait_queues = Some(0);
                    continue;
                }
                ("multiple_wait_queuesQCOM", 1) => (&mut control.multiple_wait_queues, 0, false),
                ("dependency_length", 1) => (&mut control.dependency_length, 1, false),
                ("min_iterations", 1) => (&mut control.min_iterations, i64::MIN, true),
                ("max_iterations", 1) => (&mut control.max_iterations, i64::MIN, true),
                ("iteration_multiple", 1) => (&mut control.iteration_multiple, 1, true),
                ("peel_count", 1) => (&mut control.peel_count, i64::MIN, true),
                ("partial_count", 1) => (&mut control.partial_count, i64::MIN, true),
                _ => {
                    self.ignore_attribute(attribute, "a loop");
                    continue;
                }
            };
            let (value, span) = (self.expression(self.tree[attribute.arguments][0]), attribute.name.span);
            if is_recent && self.env.is_spirv() && !self.env.spirv_at_least(SpirvVersion::V1_4) {
                warning!(self, BadAttribute, span, "this attribute needs SPIR-V 1.4, and is ignored");
            }
            let value = self.constant_integer(value, "the argument of an attribute");
            rules!(self, BadAttribute, span;
                value.is_some_and(|value| value < least) => "the argument must be {least} or more";
            );
            *slot = value.map(|value| value as u32);
        }
        control
    }

    pub(crate) fn function_attributes(&mut self, attributes: List<Attribute>, function: FunctionId) {
        for attribute in attributes.ids() {
            let attribute = self.tree[attribute];
            let (span, before) = (attribute.name.span, self.ir[function].inlining);
            let (extension, modes, inlining) = match (self.text(attribute.name.name), attribute.arguments.len()) {
                ("subgroup_uniform_control_flow", 0) => {
                    (Extension::EXT_subgroup_uniform_control_flow, Modes::SUBGROUP_UNIFORM_CONTROL_FLOW, before)
                }
                ("maximally_reconverges", 0) => {
                    (Extension::EXT_maximal_reconvergence, Modes::MAXIMALLY_RECONVERGES, before)
                }
                ("inline", 0) => (Extension::EXT_function_control_attributes, Modes::empty(), Inlining::Inline),
                ("noinline", 0) => (Extension::EXT_function_control_attributes, Modes::empty(), Inlining::DontInline),
                _ => {
                    self.ignore_attribute(attribute, "a function");
                    continue;
                }
            };
            self.require_extension(&[extension], "this attribute", span);
            rules!(self, BadAttribute, span;
                before != inlining && before != Inlining::Unspecified
                    => "a function cannot be both `inline` and `noinline`";
            );
            self.ir[function].inlining = inlining;
            self.unit.layout.modes |= modes;
        }
    }
}
