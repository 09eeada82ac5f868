//! Structures, blocks, globals and functions.

use super::types::{Base, Type};
use super::{Dialect, Function, Generator, Variable};
use crate::dice::Dice;

const EXTENDED: &str = "#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require";

impl Generator {
    /// A new variable, and its declaration with perhaps a precision.
    pub(super) fn declare(&mut self, ty: Type, is_writable: bool) -> (Variable, String) {
        self.names += 1;
        let is_qualified = ty.takes_precision() && self.one_in(if self.is_es() { 2 } else { 8 });
        let precision = if is_qualified { self.pick(&["lowp ", "mediump ", "highp "]) } else { "" };
        let name = format!("v{}", self.names);
        let text = format!("{precision}{ty} {name}");
        (Variable { name, ty, is_writable }, text)
    }

    fn members(&mut self, is_writable: bool, layouts: &[&str]) -> (Vec<Variable>, String) {
        let mut member = |_| {
            let ty = self.ty();
            let (variable, text) = self.declare(ty, is_writable);
            (variable, format!(" {}{text};", self.pick(layouts)))
        };
        (0..3).map(&mut member).unzip()
    }

    pub(super) fn globals(&mut self) {
        let preamble = match self.dialect {
            Dialect::Es => format!("#version 310 es\nprecision {} float;", self.word("mediump highp")),
            Dialect::Desktop => "#version 450".into(),
            Dialect::Extended => EXTENDED.into(),
        };
        self.line(preamble);
        self.line("layout(binding = 0) uniform sampler2D image;");
        for index in 0..self.below(3) {
            let (members, text) = self.members(true, &[""]);
            self.line(format!("struct S{index} {{{text} }};"));
            self.structs.push(members);
        }
        let packing = self.word(if self.dialect == Dialect::Extended { "std430 scalar" } else { "std430 std140" });
        let stored = format!("binding = 2, {packing}");
        let blocks = [("binding = 1", "uniform"), (&stored, "buffer"), ("push_constant", "uniform")];
        for (index, (layout, storage)) in blocks.into_iter().enumerate() {
            let instance = if self.one_in(2) { format!("b{index}") } else { String::new() };
            let body = self.block_body(storage == "buffer", &instance);
            self.line(format!("layout({layout}) {storage} B{index} {body} {instance};"));
        }
        if self.dialect == Dialect::Extended {
            let alignment = self.word("8 16 32");
            let body = self.block_body(true, "r");
            self.line(format!("layout(buffer_reference, buffer_reference_align = {alignment}) buffer R {body};"));
            self.line("layout(binding = 3) uniform References { R r; };");
        }
        for location in 0..self.below(8) {
            self.global(location);
        }
    }

    /// The braces of a block, whose members come into scope under `instance`.
    fn block_body(&mut self, is_writable: bool, instance: &str) -> String {
        let (members, text) = self.members(is_writable, &["", "", "", "layout(row_major) "]);
        let path = |member: Variable| Variable {
            name: format!("{instance}.{}", member.name).trim_start_matches('.').into(),
            ..member
        };
        self.variables.extend(members.into_iter().map(path));
        format!("{{{text} }}")
    }

    fn global(&mut self, number: usize) {
        let kind = self.word("in out specialized const plain");
        let base = self.pick(&[Base::Int, Base::Uint, Base::Float]);
        let ty = match kind {
            "in" => Type::Vector(base, 1 + self.below(4)),
            // ES cannot index an output with a variable.
            "out" => Type::Vector(base, if self.is_es() { 1 } else { 4 }),
            "specialized" => Type::Vector(self.pick(&[base, Base::Bool]), 1),
            _ => self.ty(),
        };
        let (variable, text) = self.declare(ty.clone(), matches!(kind, "out" | "plain"));
        let text = match kind {
            "in" => format!("layout(location = {number}) flat in {text};"),
            "out" => format!("layout(location = {number}) out {text};"),
            "specialized" => format!("layout(constant_id = {number}) const {text} = {};", self.literal(&ty)),
            "const" => format!("const {text} = {};", self.literal(&ty)),
            _ => format!("{text} = {};", self.literal(&ty)),
        };
        self.line(text);
        self.variables.push(variable);
    }

    pub(super) fn function(&mut self) {
        let outer = self.variables.len();
        let result = self.ty();
        let (Variable { name, .. }, head) = self.declare(result.clone(), false);
        let mut parameters = Vec::new();
        let mut texts = Vec::new();
        for _ in 0..self.below(4) {
            let direction = self.word("in in const out inout");
            let ty = self.ty();
            let (parameter, text) = self.declare(ty, direction.ends_with("out"));
            texts.push(format!("{direction} {text}"));
            self.variables.push(Variable { is_writable: direction != "const", ..parameter.clone() });
            parameters.push(parameter);
        }
        self.line(format!("{head}({}) {{", texts.join(", ")));
        self.result = Some(result.clone());
        self.statement(2);
        let value = self.converted(&result, 2);
        self.line(format!("return {value};\n}}"));
        self.result = None;
        self.variables.truncate(outer);
        self.functions.push(Function { name, result, parameters });
    }
}
