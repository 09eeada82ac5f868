//! A program that has been linked, and the giving out of its bindings and locations.

use glissa::steps::{self, Session};
use glissa::{Compiler, Stage, Switch};

use crate::input::{for_linking, render};
use crate::unit::{Analysis, Unit};
use crate::{Outcome, error, hints};

pub struct Linked {
    pub units: Vec<Unit>,
    /// The bits of `glslang_messages_t` that it was linked with.
    pub messages: u32,
    pub is_mapped: bool,
    pub session: Session,
    pub program: steps::Program,
}

/// Gives the log of what the session has reported, and empties it.
fn take_log(session: &mut Session, messages: u32) -> String {
    let compiler = for_linking(Compiler::new().hint_wording(hints::word), messages);
    let log = render(&session.messages(&compiler), messages);
    session.forget_messages();
    log
}

/// The options for linking. Those that belong to one shader are left off, and applied to it alone.
fn linking_compiler(first: &Unit, units: &[Unit], messages: u32) -> Compiler {
    let is_relaxed = units.iter().any(|unit| unit.compiler.has(Switch::RelaxedVulkan));
    let mut compiler = first.compiler.clone().set(Switch::RelaxedVulkan, is_relaxed);
    for unit in units {
        compiler = unit.settings.lock().place(compiler, unit.stage());
    }
    for_linking(compiler, messages).set(Switch::InvertY, false).set(Switch::AutoSampledTextures, false)
}

impl Linked {
    /// Gives the log too. `analysis` is that of the first unit, unless another program has taken it.
    pub fn new(units: Vec<Unit>, messages: u32, analysis: Option<Analysis>) -> Result<(Linked, String), String> {
        let first = units.first().ok_or_else(|| error("the program has no shaders"))?;
        let client = |unit: &Unit| std::mem::discriminant(&unit.rules.target());
        if units.iter().any(|unit| client(unit) != client(first)) {
            return Err(error("the shaders of one program must all be for Vulkan, all for OpenGL, or all for neither"));
        }
        let (mut session, mut shaders) = match analysis {
            Some(Analysis { session, shader }) => (session, vec![shader]),
            None => (Session::new(), Vec::new()),
        };
        for unit in &units[shaders.len()..] {
            shaders.push(unit.analyze(&mut session));
        }
        if shaders.iter().any(steps::Shader::has_errors) {
            return Err(take_log(&mut session, messages));
        }
        // The warnings so far are in the logs of the shaders.
        session.forget_messages();
        let mut inverted = Vec::new();
        for (unit, shader) in units.iter().zip(&mut shaders) {
            if unit.compiler.has(Switch::InvertY) && session.names_position(shader) {
                inverted.push(unit.stage());
            }
            if unit.compiler.has(Switch::AutoSampledTextures) {
                session.combine_textures(shader);
            }
        }
        let Ok(linked) = session.link(&linking_compiler(first, &units, messages), shaders) else {
            return Err(take_log(&mut session, messages));
        };
        let mut linked = Linked { units, messages, is_mapped: false, session, program: linked.unmapped() };
        let log = linked.invert_y(&inverted)?;
        Ok((linked, log))
    }

    pub fn units_of(&self, stage: Stage) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(move |unit| unit.stage() == stage)
    }

    /// The log so far, as a success or a failure.
    pub fn outcome(&mut self, succeeded: bool) -> Outcome {
        let log = take_log(&mut self.session, self.messages);
        if succeeded { Ok(log) } else { Err(log) }
    }

    fn invert_y(&mut self, stages: &[Stage]) -> Outcome {
        let mut succeeded = true;
        for stage in self.program.stages() {
            if stages.contains(&stage.env.stage) {
                succeeded &= self.session.invert_y(&self.program, stage).is_ok();
            }
        }
        self.outcome(succeeded)
    }

    /// Each stage is mapped as its own shaders ask. Neighbours that ask alike are mapped together, so that they can
    /// agree on the locations between them.
    pub fn map(&mut self) -> Outcome {
        if std::mem::replace(&mut self.is_mapped, true) {
            return Ok(String::new());
        }
        if let Some(reason) = self.units.iter().find_map(|unit| unit.settings.lock().refusal) {
            return Err(error(reason));
        }
        let stages: Vec<Stage> = self.program.stages().iter().map(|stage| stage.env.stage).collect();
        let request = |&stage: &Stage| self.units_of(stage).next().map(|unit| unit.settings.lock().mapping_request());
        let groups: Vec<&[Stage]> = stages.chunk_by(|a, b| request(a) == request(b)).collect();
        let mut start = 0;
        let mut succeeded = true;
        for group in groups {
            let compiler = self.mapping_compiler(group);
            succeeded &= self.session.map_stages(&compiler, &self.program, start..start + group.len()).is_ok();
            start += group.len();
        }
        self.outcome(succeeded)
    }

    fn mapping_compiler(&self, stages: &[Stage]) -> Compiler {
        let mut units = self.units.iter().filter(|unit| stages.contains(&unit.stage()));
        let mut compiler = units.next().map(Unit::present_compiler).unwrap_or_default();
        for unit in units {
            let settings = unit.settings.lock();
            compiler = settings.place(compiler, unit.stage());
            compiler = settings.mapping_request().switches.into_iter().fold(compiler, Compiler::enable);
        }
        compiler
    }
}
