//! Runs the steps in order, for the methods of [`Compiler`].

use glissa_ir::Unit;
use glissa_language::Environment;
use glissa_preprocess::{LAST_DRIVER_VERSION, Spacing};
use glissa_source::{Code, Diagnostics};

use crate::steps::{Product, Program, Reading, Session, Shader};
use crate::{Compiler, Error, Message, Module, Output, Phase, Severity, Source, Stage, Target, shaderc};

/// What the steps have given.
#[derive(Default)]
struct Results {
    text: String,
    stages: Vec<Unit>,
    modules: Vec<Module>,
}

pub fn compile(compiler: &Compiler, sources: &[Source]) -> Result<Output, Error> {
    let (mut session, shaders) = analyze(compiler, sources, Session::new);
    let results = build(compiler, &mut session, shaders);
    finish(compiler, session, results)
}

pub fn without_modules(compiler: &Compiler, sources: &[Source]) -> Result<Output, Error> {
    let (mut session, shaders) = analyze(compiler, sources, Session::new);
    let program = link_and_map(compiler, &mut session, shaders);
    let results = program.map(|program| Results { stages: program.into_stages(), ..Results::default() });
    finish(compiler, session, results)
}

pub fn validate(compiler: &Compiler, source: &Source) -> Result<Output, Error> {
    let (session, _) = analyze(compiler, std::slice::from_ref(source), Session::without_file_names);
    finish(compiler, session, Ok(Results::default()))
}

pub fn preprocess(compiler: &Compiler, source: &Source) -> Result<Output, Error> {
    let (session, input) = read(compiler, Session::new, |session, reading| {
        let input = session.preprocess(compiler, source, reading, Product::Text(Spacing::Readable));
        (has_two_readings(&input.directives.environment), input)
    });
    let text = if compiler.is_shaderc { shaderc::text(&input, session.sources()) } else { input.text.to_glsl() };
    finish(compiler, session, Ok(Results { text, ..Results::default() }))
}

pub fn declared_stage(compiler: &Compiler, source: &Source) -> Result<Option<Stage>, Error> {
    let mut session = Session::new();
    let mut diagnostics = Diagnostics::new();
    let input = session.preprocess(compiler, source, compiler.first_reading(), Product::Text(Spacing::Readable));
    let declared = shaderc::declared_stage(&input.stage_pragmas, session.names(), &mut diagnostics);
    // An includer may have state, and must not get a second chance. Other problems are for the compile itself to report,
    // under the right stage.
    for failure in session.diagnostics().filter(|it| it.code == Code::IncludeFailed) {
        diagnostics.push(failure.clone());
    }
    session.replace_messages(diagnostics);
    finish(compiler, session, Ok(Results::default())).map(|_| declared)
}

fn analyze(compiler: &Compiler, sources: &[Source], start: fn() -> Session) -> (Session, Vec<Shader>) {
    read(compiler, start, |session, reading| {
        let shaders: Vec<Shader> = sources.iter().map(|source| session.analyze(compiler, source, reading)).collect();
        (shaders.iter().any(|shader| has_two_readings(&shader.unit().env)), shaders)
    })
}

/// Whether a shader that was read for its target could be meant for an OpenGL driver instead.
fn has_two_readings(env: &Environment) -> bool {
    env.is_spirv() && !env.is_es() && env.version <= LAST_DRIVER_VERSION
}

/// Reads shaders, and so decides whom they are for. `step` also tells whether any of them [`has_two_readings`].
///
/// The version decides, but for GLSL 1.40 to 3.30 under `--legacy`. The two readings of those differ in their macros,
/// keywords and rules, and the one for the target must win wherever it holds, so only its errors tell. If both have
/// errors, the one with fewer messages counts.
fn read<T>(
    compiler: &Compiler,
    start: fn() -> Session,
    step: impl Fn(&mut Session, Reading) -> (bool, T),
) -> (Session, T) {
    let mut session = start();
    let (has_two_readings, result) = step(&mut session, compiler.first_reading());
    if has_two_readings
        && compiler.is_legacy()
        && let Some(for_target) = faults(compiler, &session)
    {
        let mut other = start();
        let (_, other_result) = step(&mut other, Reading::Driver);
        if faults(compiler, &other).is_none_or(|for_driver| for_driver <= for_target) {
            return (other, other_result);
        }
    }
    (session, result)
}

/// How many messages a reading has, if any is an error. What a bug check finds says nothing of whom the shader is for.
fn faults(compiler: &Compiler, session: &Session) -> Option<usize> {
    let mut messages = session.messages(compiler);
    messages.retain(|message| message.check().is_none());
    has_errors(&messages).then_some(messages.len())
}

fn link_and_map(compiler: &Compiler, session: &mut Session, shaders: Vec<Shader>) -> Result<Program, Phase> {
    let linked = session.link(compiler, shaders)?;
    session.map(compiler, linked)
}

fn build(compiler: &Compiler, session: &mut Session, shaders: Vec<Shader>) -> Result<Results, Phase> {
    let program = link_and_map(compiler, session, shaders)?;
    let wanted = if compiler.target != Target::Glsl { program.stages() } else { &[] };
    // A stage that fails does not keep the others from reporting.
    let modules: Vec<_> = wanted.iter().map(|stage| session.lower(compiler, &program, stage)).collect();
    let modules = modules.into_iter().collect::<Result<_, _>>()?;
    Ok(Results { text: String::new(), stages: program.into_stages(), modules })
}

fn has_errors(messages: &[Message]) -> bool {
    messages.iter().any(|message| message.severity() == Severity::Error)
}

fn finish(compiler: &Compiler, session: Session, results: Result<Results, Phase>) -> Result<Output, Error> {
    let messages = session.messages(compiler);
    match results {
        Err(phase) => Err(Error { phase, messages }),
        Ok(_) if has_errors(&messages) => Err(Error { phase: Phase::Compile, messages }),
        Ok(Results { text, stages, modules }) => {
            let (context, ir) = session.into_storage();
            Ok(Output { modules, warnings: messages, text, context, ir, stages })
        }
    }
}
