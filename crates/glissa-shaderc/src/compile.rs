//! `shaderc_compiler_t` and the functions that compile.

use std::ffi::{c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};

use glissa::{Cache, Error, Module, Output, Source, Stage, Switch};

use crate::result::Status;
use crate::{CompileResult, Options, bytes, terminated_text};

/// `shaderc_spirv_assembly`
const ASSEMBLY_KIND: c_int = 13;

/// Its compiles share a cache, which changes no result.
pub struct CompilerHandle(Cache);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Module,
    Assembly,
    Text,
}

/// Each stage, with its `shaderc_shader_kind` and the kind that makes it only the default.
const KINDS: [(Stage, c_int, c_int); 14] = [
    (Stage::Vertex, 0, 7),
    (Stage::Fragment, 1, 8),
    (Stage::Compute, 2, 9),
    (Stage::Geometry, 3, 10),
    (Stage::TessControl, 4, 11),
    (Stage::TessEvaluation, 5, 12),
    (Stage::RayGen, 14, 20),
    (Stage::AnyHit, 15, 21),
    (Stage::ClosestHit, 16, 22),
    (Stage::Miss, 17, 23),
    (Stage::Intersect, 18, 24),
    (Stage::Callable, 19, 25),
    (Stage::Task, 26, 28),
    (Stage::Mesh, 27, 29),
];

pub(crate) fn forced_stage(kind: c_int) -> Option<Stage> {
    KINDS.iter().find(|&&(_, forced, _)| forced == kind).map(|&(stage, ..)| stage)
}

/// The stage of a shader without `#pragma shader_stage`.
fn default_stage(kind: c_int) -> Option<Stage> {
    KINDS.iter().find(|&&(.., default)| default == kind).map(|&(stage, ..)| stage)
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compiler_initialize() -> Box<CompilerHandle> {
    Box::new(CompilerHandle(Cache::default()))
}

#[unsafe(no_mangle)]
pub extern "C" fn shaderc_compiler_release(_: Option<Box<CompilerHandle>>) {}

macro_rules! compile_functions {
    ($($function:ident => $product:ident,)*) => {$(
        /// The entry point of GLSL is always `main`. Debug information records the name that is given.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $function(
            handle: Option<&CompilerHandle>,
            text: *const c_char,
            length: usize,
            kind: c_int,
            file: *const c_char,
            entry_point: *const c_char,
            options: Option<&Options>,
        ) -> Box<CompileResult> {
            if file.is_null() {
                return Box::new(CompileResult::failure(Status::CompilationError, "shaderc", "the name of the file is null"));
            }
            // SAFETY: The text has that length, and the names end in a zero or are null.
            let (text, file, name) = unsafe { (bytes(text, length), terminated_text(file), terminated_text(entry_point)) };
            let mut options = options.cloned().unwrap_or_default();
            if let Some(CompilerHandle(cache)) = handle {
                options.compiler = options.compiler.cache(cache);
            }
            if !entry_point.is_null() {
                options.compiler = options.compiler.requested_entry_point(name);
            }
            Box::new(guarded(Product::$product, text, kind, &file, &options))
        }
    )*};
}

compile_functions! {
    shaderc_compile_into_spv => Module,
    shaderc_compile_into_spv_assembly => Assembly,
    shaderc_compile_into_preprocessed_text => Text,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderc_assemble_into_spv(
    _: Option<&CompilerHandle>,
    text: *const c_char,
    length: usize,
    options: Option<&Options>,
) -> Box<CompileResult> {
    // SAFETY: The text has that length.
    let text = unsafe { bytes(text, length) };
    Box::new(guarded(Product::Module, text, ASSEMBLY_KIND, "assembly", &options.cloned().unwrap_or_default()))
}

/// A panic is a bug in glissa, and must not take the caller's process with it.
fn guarded(product: Product, text: &[u8], kind: c_int, file: &str, options: &Options) -> CompileResult {
    let attempt = || compile(product, text, kind, file, options);
    match catch_unwind(AssertUnwindSafe(attempt)) {
        Ok(Ok(result)) => result,
        Ok(Err(error)) => CompileResult::new(Status::CompilationError, &[], error.messages()),
        Err(_) => CompileResult::failure(Status::InternalError, file, "glissa has a bug that this shader shows"),
    }
}

fn compile(product: Product, text: &[u8], kind: c_int, file: &str, options: &Options) -> Result<CompileResult, Error> {
    let failure = |status, message| Ok(CompileResult::failure(status, file, message));
    if let Some(reason) = options.refusals.first() {
        return failure(Status::ConfigurationError, reason);
    }
    if kind == ASSEMBLY_KIND {
        return Ok(assemble(product, text, file, options));
    }
    if options.is_hlsl {
        return failure(Status::CompilationError, "glissa compiles only GLSL, and not HLSL");
    }
    let attached = options.callbacks.map(|callbacks| callbacks.attach(options.compiler.clone()));
    let compiler = attached.as_ref().unwrap_or(&options.compiler);
    let default = default_stage(kind);
    let mut source = Source::new(file, forced_stage(kind).or(default).unwrap_or(Stage::Vertex), text);
    if product == Product::Text {
        // In libshaderc, no warning makes preprocessing fail.
        let output = compiler.clone().set(Switch::WarningsAreErrors, false).preprocess(&source)?;
        return Ok(CompileResult::new(Status::Success, output.text().as_bytes(), output.warnings()));
    }
    if forced_stage(kind).is_none() {
        let Some(stage) = compiler.declared_stage(&source)?.or(default) else {
            return failure(
                Status::InvalidStage,
                "the stage is unknown, as the shader has no `#pragma shader_stage(…)`",
            );
        };
        source = source.with_stage(stage);
    }
    let output = compiler.compile(&source)?;
    Ok(deliver(product, &output, options).unwrap_or_else(|(status, text)| CompileResult::failure(status, file, &text)))
}

/// As in libshaderc, an assembled module is not optimised.
fn assemble(product: Product, text: &[u8], file: &str, options: &Options) -> CompileResult {
    match options.compiler.assemble(file, text) {
        Err(error) => CompileResult::new(Status::InvalidAssembly, &[], error.messages()),
        Ok(module) if product == Product::Module => CompileResult::new(Status::Success, &native_bytes(&module), &[]),
        Ok(_) => CompileResult::new(Status::Success, text, &[]),
    }
}

/// Optimises the module of `output`, and gives it in the form that was asked for.
fn deliver(product: Product, output: &Output, options: &Options) -> Result<CompileResult, (Status, String)> {
    let internal = |message: String| (Status::InternalError, message);
    let module = output.modules().first().ok_or_else(|| internal("no module was made".into()))?;
    let optimized = options.optimization.map(|goal| options.compiler.optimize(module, goal));
    let optimized = optimized.transpose().map_err(|error| internal(error.to_string()))?;
    // The bound only keeps the optimiser from adding ids.
    if let (Some(optimized), Some(most)) = (&optimized, options.id_bound)
        && optimized.id_bound() > most.max(module.id_bound())
    {
        return Err((Status::CompilationError, "optimising needs more ids than the bound that was set".into()));
    }
    let module = optimized.as_ref().unwrap_or(module);
    let content = match product {
        Product::Assembly => module.assembly().map_err(|error| internal(error.to_string()))?.into_bytes(),
        _ => native_bytes(module),
    };
    Ok(CompileResult::new(Status::Success, &content, output.warnings()))
}

/// Callers read them as words, so they are in the machine's order.
fn native_bytes(module: &Module) -> Vec<u8> {
    module.words().iter().flat_map(|word| word.to_ne_bytes()).collect()
}
