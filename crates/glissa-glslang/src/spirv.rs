//! The module of a stage.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io::Write;

use glissa::{Compiler, DebugInfo, Module, Optimization, Target};

use crate::input::for_linking;
use crate::program::{Built, Program, State};
use crate::{STAGES, entry, error, logged, text};

/// `glslang_spv_options_t`
#[repr(C)]
pub struct Options {
    debug_info: bool,
    strip: bool,
    disable_optimizer: bool,
    for_size: bool,
    for_speed: bool,
    disassemble: bool,
    _validate: bool,
    non_semantic: bool,
    non_semantic_source: bool,
    compile_only: bool,
    _allow_more_ids: bool,
    _signature: *const c_char,
    command_line: *const c_char,
    folder: *const c_char,
}

impl Options {
    fn apply(&self, compiler: Compiler) -> Compiler {
        let levels = [
            (self.non_semantic_source, DebugInfo::NonSemanticWithSource),
            (self.non_semantic, DebugInfo::NonSemantic),
            (self.strip, DebugInfo::Stripped),
            (self.debug_info, DebugInfo::Lines),
        ];
        let compiler = compiler.debug_info(levels.iter().find(|row| row.0).map_or(DebugInfo::Names, |row| row.1));
        // Older headers end the structure before these two, so they are read only when they count.
        if self.non_semantic || self.non_semantic_source {
            return unsafe { compiler.invocation(text(self.command_line), text(self.folder)) };
        }
        compiler
    }

    fn goal(&self) -> Option<Optimization> {
        let goal = self.for_size.then_some(Optimization::Size).or(self.for_speed.then_some(Optimization::Speed));
        goal.filter(|_| !self.disable_optimizer)
    }
}

/// Gives the module and the log.
fn generate(
    state: &State,
    built: &mut Built,
    stage: c_int,
    options: Option<&Options>,
) -> Result<(Module, String), String> {
    let (absent, stage) = (|| error("the program has no shader of this stage"), entry(&STAGES, stage));
    let own = state.units.iter().find(|unit| Some(unit.stage) == stage).ok_or_else(absent)?;
    let unit = built.program.stages().iter().find(|unit| unit.env.stage == own.stage).ok_or_else(absent)?;
    if own.target == Target::Glsl {
        return Err(error("the shader was parsed for an OpenGL driver; give it SPIR-V as its target"));
    }
    if options.is_some_and(|options| options.compile_only) && !own.compiler.has(glissa::Switch::NoLink) {
        return Err(error("`compile_only` needs `TShader::setCompileOnly` before the shader is parsed"));
    }
    let compiler = for_linking(own.place(own.compiler.clone()), state.messages);
    let compiler = options.iter().fold(compiler, |compiler, options| options.apply(compiler));
    let module = built.session.lower(&compiler, &built.program, unit);
    let log = state.report(&mut built.session, &compiler);
    let Ok(mut module) = module else { return Err(log) };
    if let Some(goal) = options.and_then(Options::goal) {
        module = compiler.optimize(&module, goal).map_err(|problem| error(&problem.to_string()))?;
    }
    if options.is_some_and(|options| options.disassemble) {
        let assembly = module.assembly().map_err(|problem| error(&problem.to_string()))?;
        let _ = std::io::stdout().write_all(assembly.as_bytes());
    }
    Ok((module, log))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_generate_with_options(
    program: Option<&mut Program>,
    stage: c_int,
    options: Option<&Options>,
) {
    let Some(Program { state, words, spirv_log, .. }) = program else { return };
    (*words, *spirv_log) = (Vec::new(), CString::default());
    logged(spirv_log, || {
        let (module, log) = state.with_built(|state, built| generate(state, built, stage, options))?;
        *words = module.words().into();
        Ok(log)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_generate(program: Option<&mut Program>, stage: c_int) {
    glslang_program_SPIRV_generate_with_options(program, stage, None);
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_get_size(program: Option<&Program>) -> usize {
    program.map_or(0, |program| program.words.len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_SPIRV_get(program: Option<&Program>, out: *mut u32) {
    if let Some(Program { words, .. }) = program.filter(|_| !out.is_null()) {
        unsafe { out.copy_from(words.as_ptr(), words.len()) };
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_get_ptr(program: Option<&mut Program>) -> Option<&mut u32> {
    program?.words.first_mut()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_get_messages(program: Option<&Program>) -> *const c_char {
    program.map(|program| &program.spirv_log).filter(|log| !log.is_empty()).map_or(std::ptr::null(), |log| log.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_list_module(
    words: *const u32,
    count: usize,
    write: Option<unsafe extern "C" fn(*mut c_void, *const c_char)>,
    context: *mut c_void,
) {
    let (bytes, mut listing) = (unsafe { crate::bytes(words.cast(), count * 4) }, CString::default());
    logged(&mut listing, || {
        Module::from_bytes(bytes).and_then(|module| module.listing()).map_err(|it| error(&it.to_string()))
    });
    write.into_iter().for_each(|write| unsafe { write(context, listing.as_ptr()) });
}
