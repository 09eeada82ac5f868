//! `glslang_shader_t`

use std::ffi::{CString, c_char, c_int};
use std::sync::{Arc, Mutex};

use glissa::steps::{Reading, Session};
use glissa::{Compiler, Source};

use crate::environment::{Dialect, Environment, Rules};
use crate::input::{Input, messages, render};
use crate::preprocessed::{Conditions, Preprocessed, Recipe};
use crate::settings::{SharedSettings, Step};
use crate::unit::{Analysis, Unit};
use crate::{Interface, Outcome, STAGES, bytes, entry, error, hints, logged, terminated, text};

pub struct Shader {
    pub settings: SharedSettings,
    /// Nothing until the shader has been parsed without errors.
    pub unit: Option<Unit>,
    /// The first program to link the shader takes it.
    analysis: Mutex<Option<Analysis>>,
    interface: Interface,
    environment: Environment,
    dialect: Dialect,
    source: Source,
    preprocessed: Option<Arc<Preprocessed>>,
    log: CString,
    wants_tree: bool,
}

impl Shader {
    pub fn take_analysis(&self) -> Option<Analysis> {
        self.analysis.lock().ok()?.take()
    }

    fn run(&mut self, input: Option<&Input>, step: fn(&mut Shader, &Input) -> Outcome) -> c_int {
        self.wants_tree = input.is_some_and(|input| input.messages & messages::TREE_OR_SYMBOLS != 0);
        let mut log = CString::default();
        let result = logged(&mut log, || step(self, input.ok_or_else(|| error("the input is null"))?));
        self.log = log;
        result
    }

    /// The options for a reading that starts now.
    fn prepare(&self, input: &Input) -> Result<(Compiler, Conditions), String> {
        let settings = self.settings.lock();
        if let Some(reason) = settings.refusal {
            return Err(error(reason));
        }
        let rules = Rules::new(self.environment, self.dialect, input.messages).map_err(error)?;
        let mut compiler = settings.place(settings.compiler.clone(), self.source.stage()).hint_wording(hints::word);
        if let Some(name) = &settings.source_entry_point {
            compiler = compiler.source_entry_point(name);
        }
        let overriding_version = settings.overriding_version;
        if overriding_version != 0 {
            compiler = compiler.force_version(overriding_version.try_into().unwrap_or(0), None);
        }
        let compiler = input.callbacks.attach(rules.apply(input.apply(compiler)), self.interface);
        let preamble = settings.preamble.clone();
        Ok((compiler, Conditions { preamble, rules, version: input.version, overriding_version }))
    }

    fn preprocess(&mut self, input: &Input) -> Outcome {
        self.preprocessed = Some(Arc::new(Preprocessed::of_text(CString::default())));
        let (compiler, conditions) = self.prepare(input)?;
        let source = self.source.clone().with_preamble(&conditions.preamble);
        let mut session = Session::new();
        let is_quiet = session.preprocesses_quietly(&compiler, &source);
        self.settings.lock().record_reading(
            Step::Preprocess,
            &self.source,
            &session,
            &conditions.rules,
            input.messages,
        );
        let compiler = session.with_replayed_includes(compiler);
        let mut log = String::new();
        // Some mistakes count only when the tokens are compiled, so the writing of the text must decide.
        if !is_quiet {
            let mut session = Session::new();
            let is_accepted = session.preprocessed_text(&compiler, &source).is_some();
            log = render(&session.messages(&compiler), input.messages);
            if !is_accepted {
                return Err(log);
            }
        }
        self.preprocessed = Some(Arc::new(Preprocessed::of_recipe(Recipe { conditions, compiler, source })));
        Ok(log)
    }

    /// What `parse` is to read, and with which includes. The last result is the preprocessed text that the source
    /// stands for, if the shader is read again in its place.
    fn choose_source(
        &self,
        compiler: Compiler,
        conditions: &Conditions,
    ) -> (Compiler, Source, Option<Arc<Preprocessed>>) {
        let source = match (&self.preprocessed, self.interface) {
            // The C++ interface reads the strings again, whatever it has preprocessed.
            (None, _) | (_, Interface::Cpp) => self.source.clone(),
            (Some(preprocessed), Interface::C) => {
                if let Some(recipe) = preprocessed.recipe_for(conditions) {
                    return (
                        compiler.include_like(&recipe.compiler),
                        recipe.source.clone(),
                        Some(preprocessed.clone()),
                    );
                }
                preprocessed.source(self.source.stage())
            }
        };
        (compiler, source.with_preamble(&conditions.preamble), None)
    }

    fn parse(&mut self, input: &Input) -> Outcome {
        self.unit = None;
        let (compiler, conditions) = self.prepare(input)?;
        let (compiler, source, stands_for) = self.choose_source(compiler, &conditions);
        let mut session = Session::new();
        let mut shader = session.analyze(&compiler, &source, Reading::Target);
        if input.is_forward_compatible != 0 {
            session.refuse_deprecated(&mut shader);
        }
        // Debug information holds the preprocessed text, even if the shader was read in its place.
        let recorded = match &stands_for {
            Some(text) if input.messages & messages::DEBUG_INFO != 0 => &text.source(source.stage()),
            _ => &source,
        };
        self.settings.lock().record_reading(Step::Parse, recorded, &session, &conditions.rules, input.messages);
        let log = render(&session.messages(&compiler), input.messages);
        if shader.has_errors() {
            return Err(log);
        }
        self.unit = Some(Unit {
            compiler: session.with_replayed_includes(compiler),
            source,
            rules: conditions.rules,
            reading: Reading::Target,
            has_declarations: self.settings.lock().provenance.has_declarations,
            stands_for,
            settings: self.settings.clone(),
        });
        self.analysis = Some(Analysis { session, shader }).into();
        Ok(log)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_create(input: Option<&Input>) -> Option<Box<Shader>> {
    let input = input.filter(|input| !input.code.is_null())?;
    // SAFETY: The code ends in a zero.
    let code = unsafe { terminated(input.code) };
    Some(Box::new(Shader {
        settings: SharedSettings::default(),
        unit: None,
        analysis: Mutex::default(),
        interface: Interface::C,
        environment: input.environment,
        // In glslang's C interface, the macro `VULKAN` has the value of the default version.
        dialect: Dialect { client: input.environment.client, version: input.version.number },
        source: Source::new("", entry(&STAGES, input.environment.stage)?, code),
        preprocessed: None,
        log: CString::default(),
        wants_tree: false,
    }))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_delete(_: Option<Box<Shader>>) {}

/// `glissa_string_t`
#[repr(C)]
pub struct SourceString {
    name: *const c_char,
    text: *const c_char,
    length: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glissa_shader_set_strings(
    shader: Option<&mut Shader>,
    strings: *const SourceString,
    count: usize,
) {
    let Some(shader) = shader else { return };
    // SAFETY: `TShader` gives as many strings as it says. Each has its length, and a name that ends in a zero or is null.
    let read = |index| unsafe {
        let string: &SourceString = &*strings.add(index);
        ((!string.name.is_null()).then(|| text(string.name)), bytes(string.text, string.length))
    };
    let strings: Vec<_> = (0..count).map(read).collect();
    shader.source = Source::from_strings(shader.source.stage(), &strings);
    shader.interface = Interface::Cpp;
}

#[unsafe(no_mangle)]
pub extern "C" fn glissa_shader_set_environment(
    shader: Option<&mut Shader>,
    input: Option<&Input>,
    dialect: c_int,
    dialect_version: c_int,
) {
    if let (Some(shader), Some(input)) = (shader, input) {
        shader.environment = input.environment;
        shader.dialect = Dialect { client: dialect, version: dialect_version };
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_preprocess(shader: Option<&mut Shader>, input: Option<&Input>) -> c_int {
    shader.map_or(0, |shader| shader.run(input, Shader::preprocess))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_parse(shader: Option<&mut Shader>, input: Option<&Input>) -> c_int {
    shader.map_or(0, |shader| shader.run(input, Shader::parse))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslang_shader_get_preprocessed_code(shader: Option<&Shader>) -> *const c_char {
    shader.and_then(|shader| shader.preprocessed.as_deref()).map_or(c"", Preprocessed::text).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslang_shader_set_preprocessed_code(shader: Option<&mut Shader>, code: *const c_char) {
    if let Some(shader) = shader {
        // SAFETY: The code ends in a zero, or is null.
        let code = CString::new(unsafe { terminated(code) }).unwrap_or_default();
        shader.preprocessed = Some(Arc::new(Preprocessed::of_text(code)));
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
