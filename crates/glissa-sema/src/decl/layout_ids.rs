//! Reads the items of `layout(…)` into qualifiers.

use glissa_ir::{Flags, Modes, Packing, Slot};
use glissa_language::Extension::*;
use glissa_language::{Format, Limit};
use glissa_source::Span;
use glissa_syntax::tree::{self, LayoutItem};
use smallvec::SmallVec;

use super::Declared;
use super::layout_table::Needs::{self, Any, Feature as Has, Nothing};
use super::layout_table::{ANY, NAMES, Sets, StageItem, find};
use crate::checker::Checker;
use crate::features::{self};

impl Checker<'_> {
    pub(super) fn layout_item(&mut self, item: LayoutItem, declared: &mut Declared) {
        let mut name = SmallVec::<[u8; 64]>::from_slice(self.names.bytes(item.name.name));
        name.make_ascii_lowercase();
        self.named_layout_item(&String::from_utf8_lossy(&name), item, declared);
    }

    fn named_layout_item(&mut self, name: &str, item: LayoutItem, declared: &mut Declared) {
        let span = item.name.span;
        let Some((sets, stages, needs)) = find(name) else {
            let problem = problem!(UnknownLayout, span, "there is no layout qualifier `{}`", self.text(item.name.name));
            let near = self.nearest(name, NAMES.split(' ').chain(Format::all().map(|format| format.name())));
            return self.report(problem.did_you_mean(span, near));
        };
        let what = || format!("`{name}`");
        if !stages.is_empty() && !stages.contains(&self.env.stage) {
            return self.require_stage(stages, &what(), span);
        }
        match needs {
            Has(_) if self.env.is_spirv() && matches!(sets, Sets::Slot(Slot::Offset | Slot::Align, _)) => {}

            Has(feature) => self.require_as(feature, what, span),
            Needs::Vulkan(_) if !self.env.is_vulkan() => self.require_vulkan(&what(), span),
            Needs::Vulkan([]) => {}
            Any(extensions) | Needs::Vulkan(extensions) => self.require_extension(extensions, &what(), span),
            Needs::Spirv => self.require_spirv(&what(), span),
            Nothing => {}
        }
        if let (Some(value), false, Sets::Slot(..) | Sets::Count(_)) = (item.value, item.is_literal, sets) {
            self.require(&features::LAYOUT_EXPRESSION, self.tree[value].span);
        }
        match (sets, item.value) {
            (Sets::HeapOffset, Some(value)) => {
                self.require_extension(&[EXT_descriptor_heap], &what(), span);
                let offset = self.expression(value);
                let is_negative = self.ir.constant_integer(offset).is_some_and(i64::is_negative);
                rules!(self, BadLayout, span; is_negative => "`{name}` cannot be negative";);
                declared.qualifiers.heap_offset = Some(offset);
            }
            (Sets::Slot(slot, end), Some(value)) => {
                if let Some(value) = self.layout_value(value, slot == Slot::SecondaryViewOffset) {
                    self.set_slot(slot, value, end, name, span, declared);
                }
            }
            (Sets::Count(count), Some(value)) => declared
                .stage
                .extend(self.layout_value(value, false).map(|value| (StageItem::Count(count, value), span))),
            (Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset, None) => {
                error!(self, BadLayout, span, "`{name}` needs a value, as in `{name} = 1`")
            }
            (_, Some(_)) => error!(self, BadLayout, span, "`{name}` takes no value"),
            (_, None) => self.set_word(sets, name, span, declared),
        }
    }

    fn set_word(&mut self, sets: Sets, name: &str, span: Span, declared: &mut Declared) {
        let qualifiers = &mut declared.qualifiers;
        match sets {
            Sets::Packing(Packing::Packed | Packing::Shared) if self.env.is_spirv() => {
                rules!(self, WrongTarget, span; !self.env.target.relaxed_vulkan => "SPIR-V has no `{name}` layout";);
            }
            Sets::Packing(packing) => qualifiers.packing = Some(packing),
            Sets::Order(order) => qualifiers.order = Some(order),
            Sets::Format(format) => {
                if !format.is_in_essl() {
                    self.require(&features::DESKTOP_FORMAT, span);
                }
                qualifiers.format = Some(format);
            }
            Sets::Flag(flag) => {
                qualifiers.flags |= flag;
                if flag == Flags::PASSTHROUGH {
                    self.unit.layout.modes |= Modes::GEOMETRY_PASSTHROUGH;
                }
            }
            Sets::Stage(item) => declared.stage.push((item, span)),
            Sets::Slot(..) | Sets::Count(_) | Sets::HeapOffset => {}
        }
    }

    fn layout_value(&mut self, syntax: tree::ExprId, may_be_negative: bool) -> Option<u32> {
        let (value, span) = (self.expression(syntax), self.tree[syntax].span);
        let value = self.constant_integer(value, "a layout value")?;

        let fits = value as i32 >= 0 || may_be_negative;
        rules!(self, BadLayout, span; !fits => "a layout value lies between 0 and {}", i32::MAX;);
        fits.then_some(value as u32)
    }

    fn set_slot(&mut self, slot: Slot, value: u32, end: u32, name: &str, span: Span, declared: &mut Declared) {
        let is_storable = value < end;
        let end = match slot {
            Slot::XfbBuffer => end.min(self.limit(Limit::MaxTransformFeedbackBuffers) as u32),
            Slot::XfbStride => end.min(4 * self.limit(Limit::MaxTransformFeedbackInterleavedComponents) as u32 + 1),
            Slot::Set | Slot::Binding if self.options.relaxed_binding_limits => ANY,
            _ => end,
        };
        let is_alignment = matches!(slot, Slot::Align | Slot::BufferReferenceAlign | Slot::DescriptorStride);
        match slot {
            _ if value >= end && end != ANY => {
                error!(self, BadLayout, span, "`{name}` must be below {end}");
                if !is_storable {
                    return;
                }
            }
            _ if is_alignment && !value.is_power_of_two() => {
                return error!(self, BadLayout, span, "`{name}` must be a power of two");
            }
            Slot::Set if value != 0 => self.require_vulkan("a descriptor set", span),
            Slot::XfbBuffer | Slot::XfbOffset | Slot::XfbStride => self.unit.layout.modes |= Modes::XFB,
            Slot::Stream if value > 0 => self.unit.layout.modes |= Modes::MULTI_STREAM,
            Slot::ConstantId => {
                self.claim_constant_id(value, span);
                declared.qualifiers.flags |= Flags::SPECIALIZATION;
            }
            _ => {}
        }
        declared.qualifiers.layout.set(slot, value);
    }

    /// For a variable that is not built in.
    pub(super) fn forbid_builtin_items(&mut self, declared: &Declared) {
        for &(_, span) in declared.stage.iter().filter(|item| item.0.is_for_builtin()) {
            error!(self, BadLayout, span, "this qualifier is for the redeclaration of a built-in variable");
        }
    }

    pub(super) fn forbid_stage_items(&mut self, declared: &Declared) {
        for &(_, span) in declared.stage.iter().filter(|item| !item.0.is_for_builtin()) {
            let problem = problem!(BadLayout, span, "this qualifier speaks of the whole stage, not of a declaration");
            self.report(problem.help("let it stand alone, as in `layout(…) in;`"));
        }
    }
}
