//! `glslang_shader_t`

use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Mutex};

use glissa::steps::{self, Reading, Session};
use glissa::{Compiler, Source, Stage, Target};

use crate::includes::Answers;
use crate::input::{Environment, Input, TREE_OR_SYMBOLS, render};
use crate::settings::Placement;
use crate::{STAGES, bytes, c_text, entry, error, logged, terminated};

/// All that it takes to analyse a shader, without the caller's help once it has been parsed.
#[derive(Clone)]
pub struct Unit {
    pub compiler: Compiler,
    pub placements: Vec<Placement>,
    pub stage: Stage,
    pub target: Target,
    pub name: String,
    pub preamble: String,
    text: Arc<[u8]>,
}

/// What `parse` made, and of a shader by which name.
pub struct Analysis {
    pub session: Session,
    pub shader: steps::Shader,
    pub name: String,
}

/// Every caller of the C interface must preprocess, and few ask for the text, so it is made when they do.
type Text = LazyLock<CString, Box<dyn FnOnce() -> CString + Send>>;

fn later(text: impl FnOnce() -> CString + Send + 'static) -> Option<Text> {
    Some(LazyLock::new(Box::new(text)))
}

pub struct Shader {
    pub unit: Unit,
    /// Why it cannot be compiled with these options.
    pub refusal: Option<&'static str>,
    pub is_parsed: bool,
    /// The first program to link the shader takes it.
    pub analysis: Mutex<Option<Analysis>>,
    environment: Environment,
    answers: Answers,
    preprocessed: Option<Text>,
    log: CString,
    wants_tree: bool,
}

impl Unit {
    fn source(&self) -> Source {
        Source::new(&self.name, self.stage, &self.text).with_preamble(&self.preamble)
    }

    pub fn new_session(&self) -> Session {
        if self.name.is_empty() { Session::without_file_names() } else { Session::new() }
    }

    pub fn place(&self, compiler: Compiler) -> Compiler {
        self.placements.iter().fold(compiler, |compiler, placement| placement.apply(compiler, self.stage))
    }

    pub fn analyze(&self, session: &mut Session, compiler: Compiler) -> steps::Shader {
        session.analyze(&self.place(compiler), &self.source(), Reading::Target)
    }
}

impl Shader {
    /// The compiler that calls back. The unit keeps one that does not.
    fn prepare(&mut self, input: Option<&Input>) -> Result<Compiler, String> {
        let input =
            input.ok_or("the input is null").and_then(|input| self.refusal.map_or(Ok(input), Err)).map_err(error)?;
        let (target, spirv) = self.environment.target(input.messages).map_err(error)?;
        let compiler = input.apply(self.unit.compiler.clone()).target(target).spirv_version(spirv);
        (self.unit.target, self.wants_tree) = (target, input.messages & TREE_OR_SYMBOLS != 0);
        if !input.callbacks.are_set() {
            self.unit.compiler = compiler.include_files([""; 0]);
            return Ok(self.unit.compiler.clone());
        }
        self.unit.compiler = self.answers.through(compiler.clone(), None);
        Ok(self.answers.through(compiler, Some(input.callbacks)))
    }

    fn run(&mut self, step: impl FnOnce(&mut Shader) -> crate::Outcome) -> c_int {
        let mut log = CString::default();
        let result = logged(&mut log, || step(self));
        self.log = log;
        result
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_create(input: Option<&Input>) -> Option<Box<Shader>> {
    let (environment, code) = input.map(|input| (input.environment, input.code)).filter(|input| !input.1.is_null())?;
    let unit = Unit {
        compiler: Compiler::new().hint_wording(crate::hints::word),
        placements: Vec::new(),
        stage: entry(&STAGES, environment.stage)?,
        target: Target::Glsl,
        name: String::new(),
        preamble: String::new(),
        text: unsafe { terminated(code) }.into(),
    };
    let (analysis, answers, preprocessed, log) = Default::default();
    let (refusal, is_parsed, wants_tree) = (None, false, false);
    Some(Box::new(Shader { unit, refusal, is_parsed, analysis, environment, answers, preprocessed, log, wants_tree }))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_delete(_: Option<Box<Shader>>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_shader_set_input(shader: Option<&mut Shader>, input: Option<&Input>, length: usize) {
    if let (Some(shader), Some(input)) = (shader, input) {
        (shader.environment, shader.answers) = (input.environment, Answers::default());
        shader.unit.text = unsafe { bytes(input.code, length) }.into();
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_preprocess(shader: Option<&mut Shader>, input: Option<&Input>) -> c_int {
    let step = |shader: &mut Shader| {
        let (compiler, messages) = (shader.prepare(input)?, input.map_or(0, |input| input.messages));
        let unit = shader.unit.clone();
        if unit.new_session().preprocesses_quietly(&compiler, &unit.source()) {
            let text = move || unit.new_session().preprocessed_text(&unit.compiler, &unit.source());
            shader.preprocessed =
                later(|| c_text(&catch_unwind(AssertUnwindSafe(text)).ok().flatten().unwrap_or_default()));
            return Ok(String::new());
        }
        let mut session = unit.new_session();
        let text = session.preprocessed_text(&compiler, &unit.source());
        let (log, is_accepted) = (render(&session.messages(&compiler), messages), text.is_some());
        shader.preprocessed = later(|| c_text(&text.unwrap_or_default()));
        if is_accepted { Ok(log) } else { Err(log) }
    };
    shader.map_or(0, |shader| shader.run(step))
}

/// It reads the shader as written, not as preprocessed, so that messages and debug information have its lines.
#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_parse(shader: Option<&mut Shader>, input: Option<&Input>) -> c_int {
    let step = |shader: &mut Shader| {
        shader.is_parsed = false;
        let (compiler, mut session) = (shader.prepare(input)?, shader.unit.new_session());
        let analysed = shader.unit.analyze(&mut session, compiler);
        let log = render(&session.messages(&shader.unit.compiler), input.map_or(0, |input| input.messages));
        shader.is_parsed = !analysed.has_errors();
        shader.analysis = Some(Analysis { session, shader: analysed, name: shader.unit.name.clone() }).into();
        if shader.is_parsed { Ok(log) } else { Err(log) }
    };
    shader.map_or(0, |shader| shader.run(step))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_get_preprocessed_code(shader: Option<&Shader>) -> *const c_char {
    shader.and_then(|shader| shader.preprocessed.as_ref()).map_or(c"", |text| text).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_preprocessed_code(shader: Option<&mut Shader>, code: *const c_char) {
    if let Some(shader) = shader {
        shader.unit.text = unsafe { terminated(code) }.into();
        let text = shader.unit.text.clone();
        shader.preprocessed = later(move || CString::new(&*text).unwrap_or_default());
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_get_info_log(shader: Option<&Shader>) -> *const c_char {
    shader.map_or(c"", |shader| &shader.log).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_get_info_debug_log(shader: Option<&Shader>) -> *const c_char {
    debug_log(shader.is_some_and(|shader| shader.wants_tree))
}

pub fn debug_log(wants_tree: bool) -> *const c_char {
    if wants_tree { c"glissa prints neither glslang's tree nor its symbol table\n" } else { c"" }.as_ptr()
}
