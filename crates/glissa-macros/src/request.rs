//! What the options of a macro ask for.

use std::path::PathBuf;

use glissa::{Compiler, DebugInfo, Hint, Optimization, Source, SpirvVersion, Stage, Switch, Target, VulkanVersion};

use crate::arguments::Text;
use crate::{Problem, Product};

pub struct Request {
    pub file: PathBuf,
    pub stage: Stage,
    pub compiler: Compiler,
    pub goal: Option<Optimization>,
}

impl Request {
    pub fn new(path: &Text, options: &[(String, Text)], product: Product) -> Result<Request, Problem> {
        let root = crate::crate_root();
        let mut compiler = Compiler::shaderc().hint_wording(word_hint);
        let mut stage = Source::stage_of(&path.value);
        let mut directories = Vec::new();
        let mut goal = None;
        for (name, Text { value, span }) in options {
            let unknown = || (*span, format!("`{name} = {value:?}` is not an option of `include_glsl!`"));
            match (name.as_str(), value.as_str()) {
                ("stage", _) => stage = Some(Stage::from_suffix(value).ok_or_else(unknown)?),
                ("optimize", "none") => goal = None,
                ("optimize", "speed") => goal = Some(Optimization::Speed),
                ("optimize", "size") => goal = Some(Optimization::Size),
                ("debug", _) if product == Product::Wgsl => {
                    return Err((*span, "WGSL has no debug information".into()));
                }
                ("include", _) => directories.push(root.join(value)),
                _ => compiler = configure(compiler, name, value).ok_or_else(unknown)?,
            }
        }
        let Some(stage) = stage else {
            return Err((path.span, "the file's name gives no stage; add one, as in `stage = \"frag\"`".into()));
        };
        compiler = compiler.include_files(directories).set(Switch::RequireValidModules, goal.is_some());
        if product == Product::Wgsl {
            compiler = compiler.for_wgsl();
        }
        Ok(Request { file: root.join(&path.value), stage, compiler, goal })
    }
}

fn word_hint(hint: Hint) -> Option<String> {
    let target = match hint {
        Hint::Vulkan | Hint::Spirv => "vulkan1.0".into(),
        Hint::VulkanVersion { minor } => format!("vulkan1.{minor}"),
        Hint::SpirvVersion { minor } => format!("spirv1.{minor}"),
        _ => return None,
    };
    Some(format!("pass `target = \"{target}\"`"))
}

/// Applies an option that changes only the compiler. Gives `None` if the name or the value is unknown.
fn configure(compiler: Compiler, name: &str, value: &str) -> Option<Compiler> {
    let minor = |prefix| value.strip_prefix(prefix)?.parse::<usize>().ok();
    Some(match (name, value) {
        ("define", _) => {
            let (name, value) = value.split_once('=').unwrap_or((value, ""));
            compiler.define(name, value)
        }
        ("target", "opengl") => compiler.target(Target::OpenGl),
        ("target", _) if value.starts_with("spirv") => {
            compiler.spirv_version(*SpirvVersion::ALL.get(minor("spirv1.")?)?)
        }
        ("target", _) => compiler.target(Target::Vulkan(*VulkanVersion::ALL.get(minor("vulkan1.")?)?)),
        ("debug", "stripped") => compiler.debug_info(DebugInfo::Stripped),
        ("debug", "names") => compiler.debug_info(DebugInfo::Names),
        ("debug", "lines") => compiler.debug_info(DebugInfo::Lines),
        ("debug", "source") => compiler.debug_info(DebugInfo::NonSemanticWithSource),
        _ => return None,
    })
}
