//! The options that `web/glissa/src/types.ts` declares.

use glissa::validation::{self, Environment, Relaxation};
use glissa::{
    Checks, Compiler, DebugInfo, Hint, Host, Optimization, OptimizerOptions, Source, SpirvVersion, Stage, Switch,
    Target, VulkanVersion,
};
use serde_json::Value;

const GOALS: [(&str, Option<Optimization>); 3] =
    [("none", None), ("speed", Some(Optimization::Speed)), ("size", Some(Optimization::Size))];

const DEBUG_INFO: [(&str, DebugInfo); 4] = [
    ("stripped", DebugInfo::Stripped),
    ("names", DebugInfo::Names),
    ("lines", DebugInfo::Lines),
    ("source", DebugInfo::NonSemanticWithSource),
];

const SWITCHES: [(&str, Switch); 10] = [
    ("autoBindings", Switch::AutoBindings),
    ("autoLocations", Switch::AutoLocations),
    ("invertY", Switch::InvertY),
    ("legacy", Switch::Legacy),
    ("nanClamp", Switch::NanClamp),
    ("noLink", Switch::NoLink),
    ("noWarnings", Switch::NoWarnings),
    ("preserveBindings", Switch::PreserveBindings),
    ("relaxedVulkan", Switch::RelaxedVulkan),
    ("warningsAreErrors", Switch::WarningsAreErrors),
];

pub struct Options {
    pub compiler: Compiler,
    pub name: String,
    pub stage: Option<Stage>,
    pub goal: Option<Optimization>,
    pub reflect: bool,
    pub wgsl: bool,
}

impl Options {
    pub fn parse(object: &Value) -> Result<Options, String> {
        let compiler = if object["dialect"] == "glslc" { Compiler::shaderc() } else { Compiler::new() };
        let compiler = compiler.hint_wording(word_hint);
        let defaults =
            Options { compiler, name: "shader".into(), stage: None, goal: None, reflect: false, wgsl: false };
        entries(object).try_fold(defaults, |it, (key, value)| match (key.as_str(), value) {
            ("checks", _) if !cfg!(feature = "editor") => {
                Err("`engine.wasm` has no bug checks; load `glissa.wasm`".into())
            }
            ("checks", Value::Array(switches)) if cfg!(feature = "editor") => {
                Ok(Options { compiler: it.compiler.checks(checks(switches)?), ..it })
            }
            _ => it.with(key, value).ok_or_else(|| refusal(key, value)),
        })
    }

    /// The shader with this text. Its stage is the one that is given, or else the host's, or else its name's.
    pub fn source(&self, text: &[u8]) -> Result<Source, String> {
        let implied = match self.compiler.chosen_host().map(|host| host.stages(&self.name, text)).as_deref() {
            Some(&[stage]) => Some(stage),
            _ => Source::stage_of(&self.name),
        };
        let stage =
            self.stage.or(implied).ok_or("give a `stage`, or a `name` that ends in one, as `blur.comp` does")?;
        Ok(Source::new(self.name.clone(), stage, text))
    }

    fn with(mut self, key: &str, value: &Value) -> Option<Options> {
        let minor = |prefix| value.as_str()?.strip_prefix(prefix)?.parse::<usize>().ok();
        match key {
            "dialect" if value == "glslang" || value == "glslc" => {}
            "name" => self.name = value.as_str()?.into(),
            "stage" => self.stage = Some(Stage::from_suffix(value.as_str()?)?),
            "optimize" => self.goal = look_up(&GOALS, value.as_str()?)?,
            "wgsl" => self.wgsl = value.as_bool()?,
            "reflect" => self.reflect = value.as_bool()?,
            "target" if value == "opengl" => self.compiler = self.compiler.target(Target::OpenGl),
            "target" => {
                self.compiler = self.compiler.target(Target::Vulkan(*VulkanVersion::ALL.get(minor("vulkan1.")?)?));
            }
            "spirv" => self.compiler = self.compiler.spirv_version(*SpirvVersion::ALL.get(minor("1.")?)?),
            "debug" => self.compiler = self.compiler.debug_info(look_up(&DEBUG_INFO, value.as_str()?)?),
            "entryPoint" => self.compiler = self.compiler.entry_point(value.as_str()?),
            "host" => self.compiler = self.compiler.host(Host::named(value.as_str()?)?),
            "defines" => {
                for (name, text) in value.as_object()? {
                    self.compiler = self.compiler.define(name, text.as_str()?);
                }
            }
            _ => self.compiler = self.compiler.set(look_up(&SWITCHES, key)?, value.as_bool()?),
        }
        Some(self)
    }
}

fn checks(switches: &[Value]) -> Result<Checks, String> {
    switches.iter().try_fold(Checks::default(), |checks, switch| {
        let switch = switch.as_str().ok_or_else(|| refusal("checks", switch))?;
        checks.with(switch).map_err(|error| error.to_string())
    })
}

fn word_hint(hint: Hint) -> Option<String> {
    let option = match hint {
        Hint::Vulkan | Hint::Spirv => r#"target: "vulkan1.0""#.into(),
        Hint::VulkanVersion { minor } => format!(r#"target: "vulkan1.{minor}""#),
        Hint::SpirvVersion { minor } => format!(r#"spirv: "1.{minor}""#),
        Hint::AutoLocations => "autoLocations: true".into(),
        Hint::AutoBindings => "autoBindings: true".into(),
        _ => return None,
    };
    Some(format!("compile with `{option}`"))
}

pub fn for_optimizer(object: &Value) -> Result<OptimizerOptions, String> {
    let mut options = OptimizerOptions::default();
    options.goal = Some(Optimization::Speed);
    for (key, value) in entries(object) {
        match (key.as_str(), value) {
            ("goal", Value::String(name)) => options.goal = look_up(&GOALS, name).ok_or_else(|| refusal(key, value))?,
            ("stripDebug", Value::Bool(on)) => options.strip_debug = *on,
            ("preserveBindings", Value::Bool(on)) => options.preserve_bindings = *on,
            ("skipValidation", Value::Bool(on)) => options.skip_validation = *on,
            _ => return Err(refusal(key, value)),
        }
    }
    Ok(options)
}

pub fn for_validator(object: &Value) -> Result<validation::Options, String> {
    let mut options = validation::Options::default();
    for (key, value) in entries(object) {
        let refused = || refusal(key, value);
        match (key.as_str(), value) {
            ("target", Value::String(name)) => options.environment = Environment::named(name).ok_or_else(refused)?,
            ("relax", Value::Array(names)) => {
                for name in names {
                    options.relax(name.as_str().and_then(Relaxation::named).ok_or_else(refused)?);
                }
            }
            _ => return Err(refused()),
        }
    }
    Ok(options)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}

fn refusal(key: &str, value: &Value) -> String {
    format!("`{key}: {value}` is not an option of this call")
}
