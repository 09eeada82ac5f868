//! `glslang_program_t`

use std::ffi::{CString, c_char, c_int};
use std::ptr::NonNull;

use glissa::Switch;

use crate::input::messages::TREE_OR_SYMBOLS;
use crate::linked::Linked;
use crate::reflection::Listing;
use crate::settings::Settings;
use crate::shader::Shader;
use crate::unit::Unit;
use crate::{STAGES, bytes, entry, error, logged, text};

#[derive(Default)]
pub struct Program {
    /// The caller keeps them until it has linked.
    shaders: Vec<NonNull<Shader>>,
    /// Nothing before linking, and after a failure.
    pub linked: Option<Linked>,
    wants_tree: bool,
    pub log: CString,
    pub words: Vec<u32>,
    pub spirv_log: CString,
    pub listing: Listing,
}

pub fn require_linked(linked: &mut Option<Linked>) -> Result<&mut Linked, String> {
    linked.as_mut().ok_or_else(|| error("the program has not been linked, or has errors"))
}

/// As in glslang, a stage of several shaders has the settings that they had when it was linked.
fn detach_joined(units: &mut [Unit]) {
    for stage in STAGES {
        let joined: Vec<&mut Unit> = units.iter_mut().filter(|unit| unit.stage() == stage).collect();
        if joined.len() > 1 {
            for unit in joined {
                unit.settings = unit.settings.snapshot();
            }
        }
    }
}

impl Program {
    fn map(&mut self) -> c_int {
        // A program without shaders links, and has nothing to map.
        if self.shaders.is_empty() {
            return 1;
        }
        let succeeded = logged(&mut self.log, || require_linked(&mut self.linked)?.map());
        if succeeded == 0 {
            self.linked = None;
        }
        succeeded
    }

    /// Changes the settings that the module of a stage is made with.
    fn change_stage(&self, stage: c_int, change: impl FnOnce(&mut Settings)) {
        if let Some(linked) = &self.linked
            && let Some(stage) = entry(&STAGES, stage)
            && let Some(unit) = linked.units_of(stage).next()
        {
            change(&mut unit.settings.lock());
        }
    }
}

type Handle<'a> = Option<&'a mut Program>;

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_create() -> Box<Program> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_delete(_: Option<Box<Program>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_add_shader(program: Handle, shader: Option<NonNull<Shader>>) {
    if let Some(program) = program {
        program.shaders.extend(shader);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_link(program: Handle, messages: u32) -> c_int {
    let Some(Program { shaders, linked, wants_tree, log, .. }) = program else { return 0 };
    *wants_tree = messages & TREE_OR_SYMBOLS != 0;
    logged(log, || {
        if linked.is_some() {
            return Err(error("the program has been linked already"));
        }
        // SAFETY: The header says that the shaders must last until the program is linked, and it is not yet.
        let shaders: Vec<&Shader> = shaders.iter().map(|shader| unsafe { shader.as_ref() }).collect();
        let Some(first) = shaders.first() else { return Ok(String::new()) };
        let units: Option<Vec<Unit>> = shaders.iter().map(|shader| shader.unit.clone()).collect();
        let mut units = units.ok_or_else(|| error("a shader of the program has not been parsed, or has errors"))?;
        detach_joined(&mut units);
        let (result, log) = Linked::new(units, messages, first.take_analysis())?;
        *linked = Some(result);
        Ok(log)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_map_io(program: Handle) -> c_int {
    program.map_or(0, Program::map)
}

/// A mapper and a resolver have no state. The byte gives each handle an address of its own.
pub struct Mapper(#[expect(dead_code)] u8);

/// glslang's second mapper chooses other numbers than its first. Where none is to be chosen, the two agree.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_map_io_with_resolver_and_mapper(
    program: Handle,
    resolver: Option<&Mapper>,
    mapper: Option<&Mapper>,
) -> c_int {
    let Some(program) = program else { return 0 };
    let chooses_numbers = |unit: &Unit| {
        let compiler = &unit.settings.lock().compiler;
        compiler.has(Switch::AutoBindings) || compiler.has(Switch::AutoLocations)
    };
    if resolver.or(mapper).is_some() && program.linked.iter().flat_map(|linked| &linked.units).any(chooses_numbers) {
        let refusal = error("glissa gives out bindings and locations only as `glslang_program_map_io` does");
        return logged(&mut program.log, || Err(refusal));
    }
    program.map()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_glsl_mapper_create() -> Box<Mapper> {
    Box::new(Mapper(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_glsl_resolver_create(_: Option<&Program>, _stage: c_int) -> Box<Mapper> {
    Box::new(Mapper(0))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_glsl_mapper_delete(_: Option<Box<Mapper>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_glsl_resolver_delete(_: Option<Box<Mapper>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_add_source_text(
    program: Handle,
    stage: c_int,
    text: *const c_char,
    length: usize,
) {
    if let Some(program) = program {
        // SAFETY: The caller gives as many bytes as it says.
        let text = unsafe { bytes(text, length) };
        program.change_stage(stage, |settings| settings.provenance.text.extend_from_slice(text));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_set_source_file(program: Handle, stage: c_int, name: *const c_char) {
    if let Some(program) = program
        && !name.is_null()
    {
        // SAFETY: The name ends in a zero.
        let name = unsafe { text(name) };
        program.change_stage(stage, |settings| settings.provenance.name = name);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_get_info_log(program: Option<&Program>) -> *const c_char {
    program.map_or(c"", |program| &program.log).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_get_info_debug_log(program: Option<&Program>) -> *const c_char {
    crate::shader::debug_log(program.is_some_and(|program| program.wants_tree))
}
