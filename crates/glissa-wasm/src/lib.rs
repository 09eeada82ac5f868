//! The calls of the npm package. `web/glissa/src/instance.ts` is their other end.

#[cfg(feature = "editor")]
mod editor;
#[cfg(target_family = "wasm")]
mod host;
mod options;

use glissa::validation::Finding;
use glissa::wgsl::Wgsl;
use glissa::{Check, Compiler, Message, Module, Style, Switch};
use glissa_frontend::json;
use serde_json::{Value, json};

use options::Options;

/// What a call gives back: a description, and a module or text.
pub struct Answer {
    pub description: Value,
    pub payload: Vec<u8>,
}

impl From<Value> for Answer {
    fn from(description: Value) -> Answer {
        Answer { description, payload: Vec::new() }
    }
}

/// Does what `request` names to `input`, which is a shader, a module or a name. `with_includes` adds the caller's includer.
///
/// A mistake in the shader is an answer like any other. One in the call itself gives `{"failure": reason}`.
pub fn answer(request: &[u8], input: &[u8], with_includes: fn(Compiler) -> Compiler) -> Answer {
    attempt(request, input, with_includes).unwrap_or_else(|reason| json!({"failure": reason}).into())
}

fn attempt(request: &[u8], input: &[u8], with_includes: fn(Compiler) -> Compiler) -> Result<Answer, String> {
    let request: Value = serde_json::from_slice(request).map_err(reason)?;
    let module = || Module::from_bytes(input).map_err(reason);
    let payload = match request["call"].as_str() {
        Some("compile") => return compile(Options::parse(&request["options"])?, input, with_includes),
        Some("optimize") => {
            module()?.optimize(&options::for_optimizer(&request["options"])?).map_err(reason)?.module.to_bytes()
        }
        Some("validate") => {
            let findings = module()?.validate(&options::for_validator(&request["options"])?);
            let ok = !findings.iter().any(Finding::is_fatal);
            let description = json!({"ok": ok, "findings": findings.iter().map(json::finding).collect::<Value>()});
            return Ok(description.into());
        }
        Some("wgsl") => return Ok(describe_wgsl(&module()?.to_wgsl().map_err(reason)?).into()),
        Some("listing") => module()?.listing().map_err(reason)?.into_bytes(),
        Some("assembly") => module()?.assembly().map_err(reason)?.into_bytes(),
        Some("explain") => Check::named(&String::from_utf8_lossy(input)).map_err(reason)?.explanation().into_bytes(),
        #[cfg(feature = "editor")]
        Some("documentation") => glissa_ide::documentation(&String::from_utf8_lossy(input)).into_bytes(),
        #[cfg(feature = "editor")]
        Some(call @ ("complete" | "hover" | "signatures")) => {
            return Ok(editor::answer(call, &request, input, with_includes)?.into());
        }
        #[cfg(not(feature = "editor"))]
        Some(call @ ("complete" | "documentation" | "hover" | "signatures")) => {
            return Err(format!("`engine.wasm` has no `{call}`; load `glissa.wasm`"));
        }
        _ => return Err(format!("there is no call {}", request["call"])),
    };
    Ok(Answer { description: json!({}), payload })
}

fn compile(options: Options, text: &[u8], with_includes: fn(Compiler) -> Compiler) -> Result<Answer, String> {
    let source = options.source(text)?;
    let compiler = with_includes(options.compiler).set(Switch::RequireValidModules, options.goal.is_some());
    let compiler = if options.wgsl { compiler.for_wgsl() } else { compiler };
    let output = match compiler.compile(&source) {
        Ok(output) => output,
        Err(error) => return Ok(describe(error.messages()).into()),
    };
    let mut description = describe(output.warnings());
    if options.reflect {
        description["reflection"] = json::reflection(&output.reflection())?;
    }
    let module = output.modules().first().ok_or("the shader gave no module")?;
    let optimized = options.goal.map(|goal| compiler.optimize(module, goal)).transpose().map_err(reason)?;
    let module = optimized.as_ref().unwrap_or(module);
    if options.wgsl {
        match module.to_wgsl() {
            Ok(wgsl) => description["wgsl"] = describe_wgsl(&wgsl),
            Err(error) => return Ok(describe(&[output.refusal(&error)]).into()),
        }
    }
    Ok(Answer { description, payload: module.to_bytes() })
}

fn describe_wgsl(wgsl: &Wgsl) -> Value {
    let mut description = json::webgpu(wgsl);
    description["code"] = wgsl.text.as_str().into();
    description
}

fn describe(messages: &[Message]) -> Value {
    let log = Style::default().render_all(messages);
    json!({"messages": messages.iter().map(json::message).collect::<Value>(), "log": log.trim_end()})
}

fn reason(error: impl ToString) -> String {
    error.to_string()
}
