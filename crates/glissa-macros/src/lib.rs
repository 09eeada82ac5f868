//! Compiles shaders while the Rust compiler runs.

#![warn(missing_docs)]

mod arguments;
mod request;

use std::path::PathBuf;

use glissa::Source;
use proc_macro::{Literal, Span, TokenStream, TokenTree};

use crate::request::Request;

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

/// A compile error, and the tokens that it is about.
type Problem = (Span, String);

fn include(input: TokenStream, product: Product) -> TokenStream {
    try_include(input, product).unwrap_or_else(|(span, message)| {
        let at_span = |mut token: TokenTree| {
            token.set_span(span);
            token
        };
        rust(&format!("compile_error!({})", Literal::string(&message))).into_iter().map(at_span).collect()
    })
}

fn try_include(input: TokenStream, product: Product) -> Result<TokenStream, Problem> {
    let (path, options) = arguments::parse(input)?;
    let request = Request::new(&path, &options, product)?;
    let code = expand(request, product).map_err(|message| (path.span, message))?;
    Ok(rust(&code))
}

fn rust(code: &str) -> TokenStream {
    code.parse().expect("generated code is made of whole tokens")
}

/// The folder of the `Cargo.toml` of the crate that uses the macro.
fn crate_root() -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

/// Compiles the shader, and gives the Rust code of a block that has the result as its value.
fn expand(request: Request, product: Product) -> Result<String, String> {
    let Request { file, stage, compiler, goal } = request;
    let bytes = std::fs::read(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    let source = Source::new(file.to_string_lossy(), stage, bytes);
    let output = compiler.compile(&source).map_err(|error| format!("the shader does not compile\n\n{error}"))?;
    let module = output.modules().first().ok_or("the shader gives no module")?;
    let optimized = goal.map(|goal| compiler.optimize(module, goal)).transpose().map_err(|error| error.to_string())?;
    let module = optimized.as_ref().unwrap_or(module);

    let watched: String = output.files().map(watch).collect();
    match product {
        Product::Spirv => {
            let words: String = module.words().iter().map(|word| format!("{word},")).collect();
            Ok(format!("{{ {watched} const WORDS: &[u32] = &[{words}]; WORDS }}"))
        }
        Product::Wgsl => {
            let wgsl = module.to_wgsl().map_err(|it| format!("the shader has no WGSL\n\n{}", output.refusal(&it)))?;
            Ok(format!("{{ {watched} {} }}", Literal::string(&wgsl.text)))
        }
    }
}

/// Cargo rebuilds a crate when a file that `include_bytes!` names has changed.
fn watch(file: &str) -> String {
    let path = Literal::string(&crate_root().join(file).to_string_lossy());
    format!("const _: &[u8] = include_bytes!({path});")
}
