//! Compiles shaders while the Rust compiler runs.

#![warn(missing_docs)]

use std::path::{Path, PathBuf};

use glissa::{Compiler, DebugInfo, Hint, Optimization, Source, SpirvVersion, Stage, Target, VulkanVersion};
use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

/// Compiles a GLSL file to SPIR-V, as a `&'static [u32]`.
///
/// ```
/// const TINT: &[u32] = glissa_macros::include_glsl!("tests/shaders/tint.frag", define = "GAIN=2.0");
/// assert_eq!(TINT[0], 0x0723_0203);
/// ```
///
/// Paths are relative to the folder of the crate's `Cargo.toml`. `#include` needs no `#extension`, and editing an
/// included file rebuilds the crate. An error in the shader is a compile error:
///
/// ```compile_fail
/// const TINT: &[u32] = glissa_macros::include_glsl!("tests/shaders/tint.frag"); // GAIN is not defined
/// ```
///
/// | Option | Values |
/// | --- | --- |
/// | `stage` | `"vert"`, `"frag"`, `"comp"` and the other suffixes, if the file's name has none |
/// | `target` | `"vulkan1.0"` (the default) to `"vulkan1.4"`, `"opengl"`, `"spirv1.0"` to `"spirv1.6"` |
/// | `define` | `"NAME"` or `"NAME=value"`; may be repeated |
/// | `include` | A folder to search for included files; may be repeated |
/// | `debug` | `"stripped"`, `"names"` (the default), `"lines"` or `"source"` |
/// | `optimize` | `"none"` (the default), `"speed"` or `"size"`. Names are then stripped, unless `debug` asks for more |
#[proc_macro]
pub fn include_glsl(input: TokenStream) -> TokenStream {
    include(input, Product::Spirv)
}

/// Compiles a GLSL file to WGSL, as a `&'static str`. It takes the options of [`include_glsl!`], but for `debug`.
///
/// ```
/// const TINT: &str = glissa_macros::include_glsl_as_wgsl!("tests/shaders/tint.frag", define = "GAIN=2.0");
/// assert!(TINT.contains("@fragment"));
/// ```
#[proc_macro]
pub fn include_glsl_as_wgsl(input: TokenStream) -> TokenStream {
    include(input, Product::Wgsl)
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Spirv,
    Wgsl,
}

fn include(input: TokenStream, product: Product) -> TokenStream {
    parse(input).and_then(|(path, options)| expand(&path, &options, product)).unwrap_or_else(|(span, message)| {
        let tokens = rust(&format!("compile_error!({})", Literal::string(&message))).into_iter();
        tokens
            .map(|mut token| {
                token.set_span(span);
                token
            })
            .collect()
    })
}

const GOALS: [(&str, Option<Optimization>); 3] =
    [("none", None), ("speed", Some(Optimization::Speed)), ("size", Some(Optimization::Size))];

type Problem = (Span, String);

/// The value of a string literal.
struct Text {
    value: String,
    span: Span,
}

fn rust(code: &str) -> TokenStream {
    code.parse().expect("generated code is made of whole tokens")
}

/// `"path" , name = "value" , …`
fn parse(input: TokenStream) -> Result<(Text, Vec<(String, Text)>), Problem> {
    let tokens: Vec<TokenTree> = input.into_iter().collect();
    let is = |token: &TokenTree, wanted: char| matches!(token, TokenTree::Punct(punct) if *punct == wanted);
    let mut arguments = tokens.split(|token| is(token, ',')).filter(|argument| !argument.is_empty());
    let Some([path]) = arguments.next() else {
        return Err((Span::call_site(), "expected the path of a shader".into()));
    };
    let option = |argument: &[TokenTree]| match argument {
        [TokenTree::Ident(name), equals, value] if is(equals, '=') => Ok((name.to_string(), text(value)?)),
        _ => Err((argument[0].span(), "expected `name = \"value\"`".into())),
    };
    Ok((text(path)?, arguments.map(option).collect::<Result<_, _>>()?))
}

fn text(token: &TokenTree) -> Result<Text, Problem> {
    // What another macro passes on comes in an invisible group.
    if let TokenTree::Group(group) = token
        && let (Delimiter::None, [inner]) = (group.delimiter(), &group.stream().into_iter().collect::<Vec<_>>()[..])
    {
        return text(inner);
    }
    match litrs::StringLit::parse(token.to_string()) {
        Ok(literal) => Ok(Text { value: literal.value().into(), span: token.span() }),
        Err(_) => Err((token.span(), "expected a string literal".into())),
    }
}

fn expand(path: &Text, options: &[(String, Text)], product: Product) -> Result<TokenStream, Problem> {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut compiler = Compiler::shaderc().hint_wording(word_hint);
    let mut stage = Source::stage_of(&path.value);
    let mut directories = Vec::new();
    let mut goal = None;
    for (name, Text { value, span }) in options {
        let unknown = || (*span, format!("`{name} = {value:?}` is not an option of `include_glsl!`"));
        match name.as_str() {
            "stage" => stage = Some(Stage::from_suffix(value).ok_or_else(unknown)?),
            "optimize" => goal = GOALS.iter().find(|row| row.0 == value).ok_or_else(unknown)?.1,
            "debug" if product == Product::Wgsl => return Err((*span, "WGSL has no debug information".into())),
            "include" => directories.push(root.join(value)),
            _ => compiler = configure(compiler, name, value).ok_or_else(unknown)?,
        }
    }
    let problem = |message: String| (path.span, message);
    let stage =
        stage.ok_or_else(|| problem("the file's name gives no stage; add one, as in `stage = \"frag\"`".into()))?;
    let file = root.join(&path.value);
    let bytes = std::fs::read(&file).map_err(|error| problem(format!("cannot read {}: {error}", file.display())))?;
    let source = Source::new(file.to_string_lossy(), stage, bytes);
    let compiler = compiler.include_files(directories).set(glissa::Switch::RequireValidModules, goal.is_some());
    let compiler = if product == Product::Wgsl { compiler.for_wgsl() } else { compiler };
    let output = compiler.compile(&source);
    let output = output.map_err(|error| problem(format!("the shader does not compile\n\n{error}")))?;
    // Cargo rebuilds a crate when a file that `include_bytes!` names has changed.
    let watch = |file: &str| {
        format!("const _: &[u8] = include_bytes!({});", Literal::string(&Path::new(&root).join(file).to_string_lossy()))
    };
    let watched: String = output.files().map(watch).collect();
    let optimized = goal.zip(output.modules().first()).map(|(goal, module)| compiler.optimize(module, goal));
    let optimized = optimized.transpose().map_err(|error| problem(error.to_string()))?;
    if let (Product::Wgsl, Some(module)) = (product, optimized.as_ref().or(output.modules().first())) {
        let wgsl = module
            .to_wgsl()
            .map_err(|error| problem(format!("the shader has no WGSL\n\n{}", output.refusal(&error))))?;
        return Ok(rust(&format!("{{ {watched} {} }}", Literal::string(&wgsl.text))));
    }
    let words = optimized.as_ref().map_or(output.words(), |module| module.words());
    let words: String = words.iter().map(|word| format!("{word},")).collect();
    Ok(rust(&format!("{{ {watched} const WORDS: &[u32] = &[{words}]; WORDS }}")))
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
