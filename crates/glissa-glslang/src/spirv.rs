//! The module of a stage.

use std::ffi::{CString, c_char, c_int, c_void};
use std::io::Write;

use glissa::{Compiler, DebugInfo, Module, Optimization, Stage, Switch};

use crate::linked::Linked;
use crate::program::{Program, require_linked};
use crate::unit::Unit;
use crate::{STAGES, entry, error, logged, text};

/// `glslang_spv_options_t`. In older headers it ends after the switches, and is not aligned. So no reference to the
/// whole is ever made.
#[repr(C)]
pub struct RawOptions {
    switches: Options,
    /// The compiler's signature, the command line and the working folder.
    invocation: [*const c_char; 3],
}

#[repr(C)]
struct Options {
    debug_info: bool,
    strip: bool,
    disable_optimizer: bool,
    for_size: bool,
    for_speed: bool,
    disassemble: bool,
    validate: bool,
    non_semantic: bool,
    non_semantic_source: bool,
    compile_only: bool,
    _allow_more_ids: bool,
}

impl RawOptions {
    /// `raw` is null, or has at least the switches.
    unsafe fn switches(raw: *const RawOptions) -> Option<Options> {
        // SAFETY: They come first, and need no alignment.
        (!raw.is_null()).then(|| unsafe { raw.cast::<Options>().read() })
    }

    /// What non-semantic debug information records of the command. As in glslang, all three parts must be given.
    ///
    /// Nothing tells the two sizes apart, so a caller that asks for such information must pass the whole structure.
    unsafe fn invocation(raw: *const RawOptions) -> Option<[String; 3]> {
        // SAFETY: The caller gives null, or at least the switches.
        let switches = unsafe { RawOptions::switches(raw) }?;
        if !switches.non_semantic && !switches.non_semantic_source {
            return None;
        }
        // SAFETY: With either of those switches, the caller gives the whole structure.
        let parts = unsafe { (*raw).invocation };
        // SAFETY: Each that is not null ends in a zero.
        parts.iter().all(|part| !part.is_null()).then(|| parts.map(|part| unsafe { text(part) }))
    }
}

impl Options {
    fn apply(&self, compiler: Compiler) -> Compiler {
        let level = if self.strip {
            DebugInfo::Stripped
        } else if self.non_semantic_source {
            DebugInfo::NonSemanticWithSource
        } else if self.non_semantic {
            DebugInfo::NonSemantic
        } else if self.debug_info {
            DebugInfo::Lines
        } else {
            DebugInfo::Names
        };
        compiler.debug_info(level).set(Switch::RequireValidModules, self.goal().is_some())
    }

    fn has_positions(&self) -> bool {
        self.debug_info || self.non_semantic || self.non_semantic_source
    }

    fn goal(&self) -> Option<Optimization> {
        if self.disable_optimizer {
            None
        } else if self.for_size {
            Some(Optimization::Size)
        } else if self.for_speed {
            Some(Optimization::Speed)
        } else {
            None
        }
    }
}

fn no_such_stage() -> String {
    error("the program has no shader of this stage")
}

/// Links the shaders again if the program cannot give this module: it has no target, or debug information needs the
/// columns of the preprocessed text. The program itself stays as it is, since its reflection must not change.
fn relinked(linked: &Linked, options: Option<&Options>) -> Result<Option<Linked>, String> {
    let lacks_target = !linked.units.iter().all(Unit::has_target);
    let lacks_columns =
        options.is_some_and(Options::has_positions) && linked.units.iter().any(|unit| unit.stands_for.is_some());
    if !lacks_target && !lacks_columns {
        return Ok(None);
    }
    let mut units = linked.units.clone();
    if lacks_target {
        units.iter_mut().for_each(Unit::give_target);
    }
    if lacks_columns {
        units.iter_mut().for_each(Unit::read_preprocessed_text);
    }
    let (mut other, _) = Linked::new(units, linked.messages, None)?;
    if linked.is_mapped {
        other.map()?;
    }
    Ok(Some(other))
}

/// Gives the module and the log.
fn generate(
    linked: &mut Linked,
    stage: Stage,
    options: Option<&Options>,
    invocation: Option<[String; 3]>,
) -> Result<(Module, String), String> {
    let own = linked.units_of(stage).next().ok_or_else(no_such_stage)?;
    let unit = linked.program.stages().iter().find(|unit| unit.env.stage == stage).ok_or_else(no_such_stage)?;
    let is_library = own.compiler.has(Switch::NoLink);
    if options.is_some_and(|options| options.compile_only) && !is_library {
        return Err(error("`compile_only` needs `TShader::setCompileOnly` before the shader is parsed"));
    }
    let mut compiler = own.present_compiler().set(Switch::NoLink, is_library);
    // Any shader of the stage can ask for these.
    for switch in [Switch::NanClamp, Switch::DiscardIsTerminate] {
        compiler = compiler.set(switch, linked.units_of(stage).any(|unit| unit.settings.lock().compiler.has(switch)));
    }
    if let Some(options) = options {
        compiler = options.apply(compiler);
    }
    let mut provenance = own.settings.lock().provenance.clone();
    provenance.invocation = invocation;
    provenance.has_declarations = own.has_declarations;
    let module = linked.session.lower_as_library(&compiler, &linked.program, unit, &provenance);
    let mut log = linked.outcome(module.is_ok())?;
    let Ok(mut module) = module else { return Err(log) };
    if let Some(goal) = options.and_then(Options::goal) {
        module = compiler.optimize(&module, goal).map_err(|problem| error(&problem.to_string()))?;
    }
    // As in glslang, the module is given all the same.
    if options.is_some_and(|options| options.validate)
        && let Err(problem) = compiler.validate_module(&module)
    {
        log += &error(&problem.to_string());
    }
    if options.is_some_and(|options| options.disassemble) {
        let assembly = module.assembly().map_err(|problem| error(&problem.to_string()))?;
        let _ = std::io::stdout().write_all(assembly.as_bytes());
    }
    Ok((module, log))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_SPIRV_generate_with_options(
    program: Option<&mut Program>,
    stage: c_int,
    options: *const RawOptions,
) {
    // SAFETY: The caller gives null, or a structure of the size that the header asks for.
    let (switches, invocation) = unsafe { (RawOptions::switches(options), RawOptions::invocation(options)) };
    let options = switches.as_ref();
    let Some(Program { linked, words, spirv_log, .. }) = program else { return };
    *words = Vec::new();
    *spirv_log = CString::default();
    logged(spirv_log, || {
        let linked = require_linked(linked)?;
        let stage = entry(&STAGES, stage).ok_or_else(no_such_stage)?;
        let (module, log) = match relinked(linked, options)? {
            Some(mut other) => generate(&mut other, stage, options, invocation)?,
            None => generate(linked, stage, options, invocation)?,
        };
        *words = module.words().into();
        Ok(log)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_generate(program: Option<&mut Program>, stage: c_int) {
    // SAFETY: The options may be null.
    unsafe { glslang_program_SPIRV_generate_with_options(program, stage, std::ptr::null()) };
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_get_size(program: Option<&Program>) -> usize {
    program.map_or(0, |program| program.words.len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_SPIRV_get(program: Option<&Program>, out: *mut u32) {
    if let Some(Program { words, .. }) = program
        && !out.is_null()
    {
        // SAFETY: The caller has room for as many words as `glslang_program_SPIRV_get_size` said.
        unsafe { out.copy_from(words.as_ptr(), words.len()) };
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_SPIRV_get_ptr(program: Option<&mut Program>) -> *mut u32 {
    match program {
        Some(Program { words, .. }) if !words.is_empty() => words.as_mut_ptr(),
        _ => std::ptr::null_mut(),
    }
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
    // SAFETY: the caller gives `count` words, or a null pointer.
    let bytes = unsafe { crate::bytes(words.cast(), count * 4) };
    let mut listing = CString::default();
    logged(&mut listing, || {
        Module::from_bytes(bytes).and_then(|module| module.listing()).map_err(|it| error(&it.to_string()))
    });
    if let Some(write) = write {
        // SAFETY: the caller gives a callback that takes this context, and the listing outlives the call.
        unsafe { write(context, listing.as_ptr()) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_options_of_an_older_header_are_not_read_past_their_end() {
        // The switches lie at an odd address, and what follows them is no pointer.
        #[repr(C, align(8))]
        struct Frame(u8, [bool; 11], [u8; 32]);
        let frame = Frame(0, std::array::from_fn(|index| index == 0), [0xff; 32]);
        let raw = (&raw const frame.1).cast::<RawOptions>();
        // SAFETY: It has the switches, and asks for no non-semantic debug information.
        let (switches, invocation) = unsafe { (RawOptions::switches(raw), RawOptions::invocation(raw)) };
        assert!(switches.is_some_and(|switches| switches.debug_info && !switches.strip));
        assert_eq!(invocation, None);
    }
}
