//! Writes a SPIR-V module as WGSL: words in, text out. It knows nothing of GLSL.
//!
//! ```text
//! words ─ read ─ SSA form ─ usage ─ uniformity ─ for each function: plan ─ statements ─ text
//! ```
//!
//! Types, constants and resources are declared when a function first needs them. So what WGSL lacks is refused at the
//! line that uses it, and not at all if nothing does.

mod bindings;
mod body;
mod constants;
mod entry_point;
mod helpers;
mod interface;
mod layout;
mod lengths;
mod names;
mod overrides;
mod print;
mod reserved;
mod syntax;
mod textures;
mod types;
mod uniformity;
mod usage;
mod variables;
mod writer;

use std::fmt;

use glissa_spirv::enumerants::Capability;
use glissa_spirv::view::View;
use glissa_ssa::{DebugId, Inst, Module, Opcode, ReadOptions, Stage};

pub use self::bindings::{Binding, BindingKind, PUSH_CONSTANT_BINDING, SAMPLER_BINDING_OFFSET};
use self::usage::Usage;
use self::writer::Writer;

/// A shader for WebGPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wgsl {
    /// The source, as `createShaderModule` takes it.
    pub text: String,
    /// The name of the entry point in the text.
    pub entry_point: String,
    /// The resources that the text declares, by group and binding.
    pub bindings: Vec<Binding>,
    /// The features of WebGPU that the device must have, such as `shader-f16`.
    pub features: Vec<&'static str>,
}

/// Why a module has no WGSL.
#[derive(Clone, Debug)]
pub struct Error {
    /// What WebGPU lacks, or what is wrong with the module.
    pub message: String,
    /// The file and the line that need it, if the module has lines.
    pub place: Option<(String, u32)>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some((file, line)) = &self.place {
            write!(f, "{file}:{line}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

struct Refusal {
    message: String,
    at: Option<DebugId>,
}

/// The box keeps a result small, and so the code at each `?`.
type Result<T> = std::result::Result<T, Box<Refusal>>;

impl Refusal {
    #[cold]
    fn new(message: &dyn fmt::Display) -> Box<Refusal> {
        Box::new(Refusal { message: message.to_string(), at: None })
    }

    #[cold]
    fn lacking(what: &dyn fmt::Display) -> Box<Refusal> {
        Refusal::new(&format_args!("WebGPU has no {what}"))
    }

    #[cold]
    fn unsound() -> Box<Refusal> {
        Refusal::new(&"the module is not valid SPIR-V: an operand is missing, or has the wrong type")
    }

    /// Gives it a place, unless it has one.
    fn at(mut self: Box<Refusal>, place: Option<DebugId>) -> Box<Refusal> {
        self.at = self.at.or(place);
        self
    }
}

fn refuse<T>(message: impl fmt::Display) -> Result<T> {
    Err(Refusal::new(&message))
}

fn lacks<T>(what: impl fmt::Display) -> Result<T> {
    Err(Refusal::lacking(&what))
}

fn name_of(op: glissa_spirv::Op) -> String {
    format!("Op{}", op.name().unwrap_or_default())
}

/// For what a valid module always has.
fn sound<T>(found: Option<T>) -> Result<T> {
    found.ok_or_else(Refusal::unsound)
}

/// Translates the one entry point of a valid module.
pub fn translate(words: &[u32]) -> std::result::Result<Wgsl, Error> {
    let unreadable = |message: String| Error { message, place: None };
    let view = View::new(words).map_err(|error| unreadable(error.to_string()))?;
    let (module, functions) = glissa_ssa::read(&view, ReadOptions::default()).map_err(|error| {
        unreadable(match error {
            glissa_ssa::Error::Damaged { offset, problem } => {
                format!("the module is damaged at word {offset}: {problem}")
            }
            glissa_ssa::Error::Unsupported(reason) => format!("the module {reason}"),
        })
    })?;
    for function in functions.values().filter(|function| function.is_defined) {
        glissa_ssa::verify(&module, &function.body, Stage::Read)
            .map_err(|violation| unreadable(format!("the module is damaged: {}", violation.problem)))?;
    }
    write(&module, &functions).map_err(|refusal| {
        let Refusal { message, at } = *refusal;
        let line = module.source_line(&Inst::without_result(Opcode::Erased).with_debug(at));
        Error { message, place: line.map(|it| (it.file, it.line)) }
    })
}

fn write(module: &Module, functions: &glissa_ssa::Functions) -> Result<Wgsl> {
    let [entry] = &module.preamble.entry_points[..] else {
        return refuse("WGSL is written only for a module with one entry point");
    };
    // What concerns the whole shader is reported at the start of `main`.
    let body = &sound(functions.get(entry.function))?.body;
    let has_line = |debug: &Option<DebugId>| module.debug_info(*debug).line.is_some();
    let mut places = [module.declared(entry.function).debug].into_iter().chain(body.iter().map(|(_, inst)| inst.debug));
    let start = places.find(has_line).flatten();
    let attempt = || {
        let stage = interface::Stage::of(entry.model)?;
        if module.preamble.capabilities.contains(&Capability::DescriptorHeapEXT) {
            return lacks("descriptor heaps");
        }
        let usage = Usage::of(module, functions, entry.function)?;
        let broadcasts = uniformity::choose_broadcasts(module, functions, &usage)?;
        Writer::new(module, &usage, &broadcasts, stage, entry).write(functions)
    };
    attempt().map_err(|refusal| refusal.at(start))
}
