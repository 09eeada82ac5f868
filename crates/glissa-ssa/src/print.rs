//! Prints bodies as indented text, for tests and for the verifier's messages.
//!
//! ```text
//! function main {
//!     %0: int = Load i
//!     %1: bool = SLessThan %0, 1
//!     @0: if %1 {
//!         break @0
//!     } else {
//!         break @0
//!     }
//!     %2: int = Phi 7, %0
//!     Store n, %2
//!     Return
//! }
//! ```
//!
//! Results and constructs are numbered as they come. Constants stand where they are used, and literals follow in
//! brackets. A global that has no name is called by its kind and its id.

use std::fmt::Write;

use glissa_spirv::Op;
use glissa_spirv::enumerants::{LoopControl, SelectionControl};

use crate::{
    Code, Condition, ConstantValue, Control, Decorations, ExitKind, FunctionId, Functions, IdMap, Inst, InstId, Module,
    Opcode, Scalar, ScalarKind, Shape, TypeId, Value, ValueKind,
};

/// Types and constants are spelled out to this depth and length. Deeper constructs are indented no further.
const DEEPEST: usize = 5;
const MOST_MEMBERS: usize = 8;
const MOST_INDENTS: usize = 32;
/// The lines before and after the one that an excerpt is about.
const CONTEXT: usize = 12;

/// Every function, in the module's order.
pub fn print(module: &Module, functions: &Functions) -> String {
    functions.iter().map(|(id, function)| print_function(module, id, &function.body)).collect()
}

pub fn print_function(module: &Module, function: FunctionId, code: &Code) -> String {
    let printer = Printer::new(module, code);
    let lines: String = printer.lines(|_| true).map(|(_, line)| line + "\n").collect();
    format!("function {} {{\n{lines}}}\n", printer.value(function.into(), DEEPEST))
}

pub(crate) fn excerpt(module: &Module, code: &Code, marked: InstId) -> String {
    let printer = Printer::new(module, code);
    let lines = printer.lines(|at| at.index().abs_diff(marked.index()) <= CONTEXT);
    lines.map(|(at, line)| line + if at == marked { "    <-- here\n" } else { "\n" }).collect()
}

struct Printer<'p> {
    module: &'p Module,
    code: &'p Code,
    /// The number of each result, and of each construct.
    numbers: IdMap<InstId, usize>,
}

impl<'p> Printer<'p> {
    fn new(module: &'p Module, code: &'p Code) -> Self {
        let mut numbers = IdMap::with_capacity(code.len());
        let mut results = 0;
        let mut constructs = 0;
        for (_, inst) in code.iter() {
            if inst.op.opens_construct() {
                numbers.push(constructs);
                constructs += 1;
            } else {
                numbers.push(results);
                results += usize::from(inst.has_result());
            }
        }
        Printer { module, code, numbers }
    }

    fn lines(&self, is_wanted: impl Fn(InstId) -> bool) -> impl Iterator<Item = (InstId, String)> {
        let mut depth: usize = 1;
        self.code.iter().filter_map(move |(at, inst)| {
            // A body that the verifier refuses may have too many ends.
            let outer_depth = depth.saturating_sub(1);
            let indents = if inst.op.ends_region() { outer_depth } else { depth };
            if inst.op.opens_construct() {
                depth += 1;
            } else if inst.op == Opcode::End {
                depth = outer_depth;
            }
            if inst.op == Opcode::Erased || !is_wanted(at) {
                return None;
            }
            let text = self.code.control(at).map_or_else(|| self.instruction(at), |control| self.control(at, control));
            Some((at, "    ".repeat(indents.min(MOST_INDENTS)) + &text))
        })
    }

    fn control(&self, at: InstId, control: Control) -> String {
        let number = self.numbers[at];
        let selection = |hint| if hint == SelectionControl::None { String::new() } else { format!(" [{hint:?}]") };
        match control {
            Control::If { condition, hint } => {
                format!("@{number}: if {}{} {{", self.condition(condition), selection(hint))
            }
            Control::Else => "} else {".into(),
            Control::Loop { hint: LoopControl::None, .. } => format!("@{number}: loop {{"),
            Control::Loop { hint, .. } => format!("@{number}: loop [{hint:?}] {{"),
            Control::Continuing => "} continuing {".into(),
            Control::Switch { selector, hint } => {
                format!("@{number}: switch {}{} {{", self.value(selector, DEEPEST), selection(hint))
            }
            Control::Case { is_default: true, literals: [] } => "default:".into(),
            Control::Case { is_default: true, literals } => format!("case {literals:?}, default:"),
            Control::Case { is_default: false, literals } => format!("case {literals:?}:"),
            Control::Block => format!("@{number}: block {{"),
            Control::End => "}".into(),
            Control::Exit { kind: ExitKind::Break, construct, .. } => format!("break @{}", self.numbers[construct]),
            Control::Exit { kind: ExitKind::Continue, construct, .. } => {
                format!("continue @{}", self.numbers[construct])
            }
            Control::Exit { kind: ExitKind::FallThrough, .. } => "fall through".into(),
            Control::Repeat { way_out: None, .. } => "repeat".into(),
            Control::Repeat { way_out: Some(way_out), .. } => format!("repeat if {}", self.condition(way_out.stay)),
        }
    }

    fn condition(&self, condition: Condition) -> String {
        format!("{}{}", if condition.is_negated { "!" } else { "" }, self.value(condition.value, DEEPEST))
    }

    fn instruction(&self, at: InstId) -> String {
        let inst = &self.code[at];
        let mut line = String::new();
        if inst.has_result() {
            _ = write!(line, "{}: {} = ", self.value(at.into(), DEEPEST), self.ty(inst.ty, DEEPEST));
        }
        line += &opcode_name(inst.op);
        if let operands @ [_, ..] = self.code.operands(at) {
            _ = write!(line, " {}", self.list(operands, DEEPEST));
        }
        if let literals @ [_, ..] = self.code.literals(at) {
            _ = write!(line, " {literals:?}");
        }
        let flags = Decorations::FLAGS.iter().filter(|(flag, _)| inst.decorations.has(*flag)).map(|&(_, name)| name);
        for decoration in flags.chain(self.module.others(inst.decorations).iter().map(|it| it.decoration)) {
            _ = write!(line, " #{decoration:?}");
        }
        if let Some(source) = self.module.source_line(inst) {
            _ = write!(line, "  ; {}:{}", source.file, source.line);
        }
        line
    }

    fn list(&self, values: &[Value], depth: usize) -> String {
        values.iter().map(|&value| self.value(value, depth)).collect::<Vec<_>>().join(", ")
    }

    /// `depth` is how many more levels of a composite may be spelled out.
    fn value(&self, value: Value, depth: usize) -> String {
        let named =
            |kind: &str, index: usize| self.name(self.module.declared(value)).unwrap_or(format!("{kind}{index}"));
        match value.kind() {
            ValueKind::Inst(at) => self.numbers.get(at).map_or("%?".into(), |number| format!("%{number}")),
            ValueKind::Type(ty) => self.ty(ty, depth),
            ValueKind::Variable(variable) => match self.module[variable].initializer {
                Some(constant) if self.name(self.module.declared(value)).is_none() && depth > 0 => {
                    format!("table({})", self.value(constant, depth - 1))
                }
                _ => named("variable", variable.index()),
            },
            ValueKind::Function(function) => named("function", function.index()),
            ValueKind::Meta(meta) => named("meta", meta.index()),
            ValueKind::Constant(id) => {
                let constant = &self.module[id];
                let members = self.module.operands_of(id);
                match (constant.value, self.module[constant.ty].scalar) {
                    (ConstantValue::Undefined, _) => "undefined".into(),
                    (ConstantValue::Splat(bits), Some(scalar)) if self.module.components(constant.ty) == 1 => {
                        number(bits, scalar)
                    }
                    (ConstantValue::Splat(bits), Some(scalar)) => format!("splat({})", number(bits, scalar)),
                    (ConstantValue::Composite, _) if depth > 0 && (1..=MOST_MEMBERS).contains(&members.len()) => {
                        format!("{{{}}}", self.list(members, depth - 1))
                    }
                    _ => named("constant", id.index()),
                }
            }
        }
    }

    fn name(&self, inst: &Inst) -> Option<String> {
        let name = self.module.name(inst)?.to_string();
        if name.is_empty() { None } else { Some(name) }
    }

    fn ty(&self, ty: TypeId, depth: usize) -> String {
        let declared = self.module.declared(ty);
        let Some(depth) = depth.checked_sub(1) else { return format!("type{}", ty.index()) };
        match (self.module[ty].shape, self.module[ty].scalar) {
            (Shape::Bool, _) => "bool".into(),
            (Shape::Integer | Shape::Float, Some(scalar)) => scalar_name(scalar),
            (Shape::Vector { component: part, count } | Shape::Matrix { column: part, count }, _) => {
                format!("{}x{count}", self.ty(part, depth))
            }
            (Shape::Array { element, length }, _) => format!("{}[{}]", self.ty(element, depth), self.value(length, 0)),
            (Shape::RuntimeArray { element }, _) => format!("{}[]", self.ty(element, depth)),
            (Shape::Pointer { pointee: Some(pointee), .. }, _) => format!("*{}", self.ty(pointee, depth)),
            _ => self
                .name(declared)
                .unwrap_or_else(|| opcode_name(declared.op).trim_start_matches("Type").to_lowercase()),
        }
    }
}

fn opcode_name(op: Opcode) -> String {
    match (op, op.glsl()) {
        (_, Some(instruction)) => format!("{instruction:?}"),
        (Opcode::Core(op @ Op(number)), _) => op.name().map_or_else(|| number.to_string(), str::to_owned),
        _ => format!("{op:?}"),
    }
}

fn scalar_name(scalar: Scalar) -> String {
    let kind = match scalar.kind {
        ScalarKind::Bool => return "bool".into(),
        ScalarKind::Signed => "int",
        ScalarKind::Unsigned => "uint",
        ScalarKind::Float => "float",
    };
    if scalar.width == 32 { kind.into() } else { format!("{kind}{}", scalar.width) }
}

fn number(bits: u64, scalar: Scalar) -> String {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => (bits != 0).to_string(),
        (ScalarKind::Signed, _) => scalar.sign_extend(bits).to_string(),
        (ScalarKind::Unsigned, _) => format!("{bits}u"),
        (ScalarKind::Float, 32) => format!("{:?}", f32::from_bits(bits as u32)),
        (ScalarKind::Float, 64) => format!("{:?}", f64::from_bits(bits)),
        (ScalarKind::Float, _) => format!("{bits:#x}"),
    }
}
