//! `glslang_program_t`: linking, and giving out bindings and locations.

use std::ffi::{CString, c_char, c_int};
use std::ptr::NonNull;

use glissa::steps::{self, Session};
use glissa::{Compiler, Switch};

use crate::input::{for_linking, render};
use crate::shader::{Analysis, Shader, Unit};
use crate::{Outcome, STAGES, entry, error, logged, text};

const AUTOMATIC: [Switch; 2] = [Switch::AutoBindings, Switch::AutoLocations];
/// If any shader has one of these on, the program has.
const SHARED: [Switch; 5] = [
    Switch::AutoBindings,
    Switch::AutoLocations,
    Switch::BindingsPerKind,
    Switch::InvertY,
    Switch::AutoSampledTextures,
];

#[derive(Default)]
pub struct Program {
    /// The caller keeps them until it has linked.
    shaders: Vec<NonNull<Shader>>,
    pub state: State,
    pub log: CString,
    pub words: Vec<u32>,
    pub spirv_log: CString,
    pub reflection: crate::reflection::Listing,
}

#[derive(Default)]
pub struct State {
    pub units: Vec<Unit>,
    pub messages: u32,
    is_mapped: bool,
    /// Nothing before linking, after a failure, and when a shader has got another name since.
    built: Option<Built>,
}

pub struct Built {
    pub session: Session,
    pub program: steps::Program,
}

impl State {
    pub fn compiler(&self) -> Compiler {
        let first = self.units.first().map(|unit| unit.compiler.clone()).unwrap_or_default();
        let wanted = SHARED.into_iter().filter(|&switch| self.units.iter().any(|unit| unit.compiler.has(switch)));
        let compiler =
            self.units.iter().fold(wanted.fold(first, Compiler::enable), |compiler, unit| unit.place(compiler));
        for_linking(compiler, self.messages)
    }

    /// Gives the log of what the session has reported, and empties it.
    pub fn report(&self, session: &mut Session, compiler: &Compiler) -> String {
        let log = render(&session.messages(compiler), self.messages);
        session.forget_messages();
        log
    }

    /// All shaders of a program must be analysed in one session, so only that of the first can be used again.
    fn link(&mut self, first: Option<Analysis>) -> Outcome {
        let Some(unit) = self.units.first() else { return Ok(String::new()) };
        if self.units.iter().any(|other| other.target != unit.target) {
            return Err(error("the shaders of one program must have one client and target"));
        }
        let (mut session, mut shaders) = match first.filter(|first| first.name == unit.name) {
            Some(Analysis { session, shader, .. }) => (session, vec![shader]),
            None => (unit.new_session(), Vec::new()),
        };
        for unit in &self.units[shaders.len()..] {
            shaders.push(unit.analyze(&mut session, unit.compiler.clone()));
        }
        let compiler = self.compiler();
        if shaders.iter().all(|shader| !shader.has_errors()) {
            session.forget_messages();
        }
        let linked = session.link(&compiler, shaders);
        let log = self.report(&mut session, &compiler);
        let Ok(linked) = linked else { return Err(log) };
        self.built = Some(Built { session, program: linked.unmapped() });
        Ok(log)
    }

    fn map(&mut self) -> Outcome {
        let (mut built, compiler) = (self.take_built()?, self.compiler());
        if self.is_mapped {
            self.built = Some(built);
            return Ok(String::new());
        }
        let mapped = built.session.map(&compiler, built.program.into());
        let log = self.report(&mut built.session, &compiler);
        let Ok(program) = mapped else {
            self.units.clear();
            return Err(log);
        };
        (self.built, self.is_mapped) = (Some(Built { program, ..built }), true);
        Ok(log)
    }

    fn take_built(&mut self) -> Result<Built, String> {
        if self.built.is_none() {
            self.link(None)?;
            if std::mem::take(&mut self.is_mapped) {
                self.map()?;
            }
        }
        self.built.take().ok_or_else(|| error("the program has not been linked"))
    }

    pub fn with_built<T>(&mut self, step: impl FnOnce(&State, &mut Built) -> Result<T, String>) -> Result<T, String> {
        let mut built = self.take_built()?;
        let result = step(self, &mut built);
        self.built = Some(built);
        result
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
    program.into_iter().for_each(|program| program.shaders.extend(shader));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_link(program: Handle, messages: u32) -> c_int {
    let Some(Program { shaders, state, log, .. }) = program else { return 0 };
    let shaders: Vec<&Shader> = shaders.iter().map(|shader| unsafe { shader.as_ref() }).collect();
    logged(log, || {
        if !state.units.is_empty() {
            return Err(error("the program has been linked already"));
        }
        if !shaders.iter().all(|shader| shader.is_parsed) {
            return Err(error("a shader of the program has not been parsed, or has errors"));
        }
        (state.units, state.messages) = (shaders.iter().map(|shader| shader.unit.clone()).collect(), messages);
        state.link(shaders.first().and_then(|shader| shader.analysis.lock().ok()?.take()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_map_io(program: Handle) -> c_int {
    program.map_or(0, |Program { state, log, .. }| logged(log, || state.map()))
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
    let Some(Program { state, log, .. }) = program else { return 0 };
    logged(log, || {
        if resolver.or(mapper).is_some() && AUTOMATIC.iter().any(|&switch| state.compiler().has(switch)) {
            return Err(error("glissa gives out bindings and locations only as `glslang_program_map_io` does"));
        }
        state.map()
    })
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

/// Debug information always has the text that was compiled, which is what the caller would add.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_add_source_text(_: Handle, _stage: c_int, _text: *const c_char, _length: usize) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_program_set_source_file(program: Handle, stage: c_int, name: *const c_char) {
    let (Some(Program { state, .. }), name) = (program, unsafe { text(name) }) else { return };
    let unit = state.units.iter_mut().find(|unit| Some(unit.stage) == entry(&STAGES, stage));
    if let Some(unit) = unit.filter(|unit| unit.name != name) {
        (unit.name, state.built) = (name, None);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_get_info_log(program: Option<&Program>) -> *const c_char {
    program.map_or(c"", |program| &program.log).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_program_get_info_debug_log(program: Option<&Program>) -> *const c_char {
    crate::shader::debug_log(program.is_some_and(|it| it.state.messages & crate::input::TREE_OR_SYMBOLS != 0))
}
