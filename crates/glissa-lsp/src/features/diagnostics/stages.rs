//! What shows only when the stages of a program are seen together.

use std::path::Path;
use std::rc::Rc;

use glissa::{Compiler, Message, Phase, Source, Stage, Switch};
use glissa_ide::paths::path_named;
use glissa_ide::{Analysis, Symbol};
use glissa_ir::Storage;
use glissa_sema::Entity;
use lsp_types::DiagnosticSeverity;

use super::{Finding, is_about_unused};
use crate::project::Recipe;
use crate::workspace::Workspace;

/// In a file with several stages, what one stage leaves unused another may use.
pub fn keep_what_no_stage_uses(workspace: &mut Workspace, path: &Path, by_build: &mut [Vec<Finding>]) {
    let (Some(analyses), Some(text)) = (workspace.analyses(path), workspace.texts.read(path)) else { return };
    let places = |findings: &Vec<Finding>| findings.iter().filter_map(|it| it.message.location()).collect::<Vec<_>>();
    let reported: Vec<_> = by_build.iter().map(places).collect();
    let is_used = |finding: &Finding| {
        if !is_about_unused(&finding.message) {
            return false;
        }
        let Some(at) = finding.message.location() else { return false };
        let uses = |(analysis, places): (&Rc<Analysis>, &Vec<_>)| {
            !places.contains(&at) && (path_named(&at.file) != path || analysis.compiles(path, &text, at.bytes.start))
        };
        analyses.iter().zip(&reported).any(uses)
    };
    for findings in by_build {
        findings.retain(|finding| !is_used(finding));
    }
}

fn marks_varying(analysis: &Analysis, message: &Message) -> bool {
    let ir = analysis.ir();
    let storage = |symbol| match symbol {
        Symbol::Entity(Entity::Variable(id)) => Some(ir[id].qualifiers.storage),
        Symbol::Entity(Entity::Struct(id) | Entity::Member(id, _)) => Some(ir.types[id].block.as_ref()?.storage),
        _ => None,
    };
    message.labels().iter().any(|label| {
        let mut symbols = analysis.at(&path_named(&label.location.file), label.location.bytes.start);
        symbols.any(|(_, symbol)| matches!(storage(symbol), Some(Storage::In | Storage::Out)))
    })
}

/// Links a shader with the other stages of its file, or with the shaders whose names differ only in the stage.
pub fn mismatches(workspace: &mut Workspace, path: &Path, builds: &[Rc<Recipe>]) -> Vec<Finding> {
    let root = workspace.root_of(path);
    let project = &workspace.projects[&root];
    let Some(own) = builds.first().filter(|it| it.build.is_linked) else { return Vec::new() };
    let mut program = builds.to_vec();
    // A file with several stages is a whole program.
    let id = if builds.len() == 1 { project.graph.id(&own.build.path) } else { None };
    let may_lack_stage = id.is_some_and(|id| project.graph.may_have_stage_between(id));
    if let Some(id) = id {
        let partners = project.graph.partners(id);
        let alike = |id| project.recipes(&workspace.texts, id).into_iter().find(|it| it.command == own.command);
        // With a stage left out, the others would seem not to fit.
        let Some(others) = partners.into_iter().map(alike).collect::<Option<Vec<_>>>() else { return Vec::new() };
        program.extend(others);
    }
    let jobs: Vec<_> = program.iter().map(|recipe| workspace.texts.job(recipe)).collect();
    let has = |stage| jobs.iter().filter(|job| job.source.stage() == stage).count() == 1;
    if !has(Stage::Vertex) || !has(Stage::Fragment) {
        return Vec::new();
    }
    let compiler: Compiler = jobs[0].compiler.clone().enable(Switch::ValidateIo);
    let sources: Vec<Source> = jobs.iter().map(|job| job.source.clone()).collect();
    let result = compiler.analyze(&sources);
    let mut needs = jobs[0].asked();
    needs.extend(program.iter().map(|recipe| recipe.build.path.clone()));
    workspace.add_needs(path, needs);

    let Some(error) = result.err().filter(|error| error.phase() == Phase::Link) else { return Vec::new() };
    let others: Vec<_> = program
        .iter()
        .filter(|it| it.build.path != own.build.path)
        .filter_map(|it| it.build.path.file_name())
        .collect();
    // Vulkan takes each stage as a module of its own, so only inputs and outputs must fit, and no names.
    let analyses = workspace.analyses(path).unwrap_or_default();
    let is_vulkan = analyses.iter().any(|it| it.environment().is_vulkan());
    // A stage between them would explain an input without an output, and under Vulkan any other misfit too.
    let counts = |message: &&Message| match message.code() {
        "link-mismatch" => !is_vulkan || !may_lack_stage && analyses.iter().any(|it| marks_varying(it, message)),
        code => code == "missing-output" && !may_lack_stage,
    };
    let mismatches = error.messages().iter().filter(counts);
    let finding = |message| {
        let mut finding = Finding::new(message);
        // Only their names say that these files are one program.
        if !others.is_empty() {
            let names = others.join(" and ".as_ref());
            finding
                .soften(DiagnosticSeverity::WARNING, &format!("this is so if it is linked with {}", names.display()));
        }
        finding
    };
    mismatches.map(finding).collect()
}
