//! Showing the SPIR-V of a file, choosing among its builds, and adding macros to them.

use glissa::{Switch, Target, VulkanVersion};
use lsp_types::{CodeLens, CodeLensParams, Command, ExecuteCommandParams, Range, Url};
use serde_json::{Value, json};

use super::Failure;
use crate::project::{CONFIG, Recipe};
use crate::workspace::{Workspace, path_of};

/// The commands. Each takes the URI of an open file. `glissa.useBuild` also takes an index into the result of
/// `glissa.builds`, and `glissa.define` a list of `NAME=VALUE`.
pub const NAMES: [&str; 4] = ["glissa.spirv", "glissa.builds", "glissa.useBuild", "glissa.define"];

fn label(recipe: &Recipe) -> String {
    let shader = recipe.build.path.file_name().unwrap_or_default().display();
    let origin = match (recipe.origin, recipe.build.stage) {
        (Some(origin), _) => origin.into(),
        (None, Some(stage)) => format!("guessed, {}", stage.name()),
        (None, None) => "guessed".into(),
    };
    format!("{} {shader} ({origin})", recipe.command)
}

/// A code lens on the first line names the file's build. The editor must provide its command, `glissa.chooseBuild`.
pub fn lenses(workspace: &mut Workspace, params: CodeLensParams) -> Option<[CodeLens; 1]> {
    let builds = workspace.builds(&path_of(&params.text_document.uri))?;
    let command = Command::new(label(builds.first()?), "glissa.chooseBuild".into(), None);
    Some([CodeLens { range: Range::default(), command: Some(command), data: None }])
}

/// Gives the result, and whether builds have changed.
pub fn execute(workspace: &mut Workspace, params: ExecuteCommandParams) -> Result<(Value, bool), Failure> {
    let uri = params.arguments.first().and_then(Value::as_str).and_then(|uri| Url::parse(uri).ok());
    let open = uri.map(|uri| path_of(&uri)).and_then(|path| Some((workspace.builds(&path)?.into_iter().next()?, path)));
    let (recipe, path) = open.ok_or("the first argument must be the address of an open shader")?;
    let second = params.arguments.get(1).cloned().unwrap_or_default();
    match params.command.as_str() {
        "glissa.spirv" => Ok((assembly(workspace, &recipe)?.into(), false)),
        "glissa.builds" => {
            let labels: Vec<_> = workspace.builds_with(&path, usize::MAX).iter().map(|recipe| label(recipe)).collect();
            Ok((json!(labels), false))
        }
        "glissa.useBuild" => {
            let index = second.as_u64().unwrap_or(u64::MAX) as usize;
            let recipe =
                workspace.builds_with(&path, usize::MAX).get(index).cloned().ok_or("the file has no such build")?;
            workspace.use_build(&path, recipe);
            if let Some(document) = workspace.documents.get_mut(&path) {
                document.is_chosen = true;
            }
            Ok((Value::Null, true))
        }
        "glissa.define" => {
            let definitions: Vec<String> =
                serde_json::from_value(second).map_err(|_| "the second argument must list macros")?;
            let root = workspace.root_of(&path);
            if !recipe.build.path.starts_with(&root) || !recipe.build.path.is_file() {
                return Err("save the shader in the project first".into());
            }
            let written = workspace.projects[&root].write_definitions(&recipe.build.path, &definitions);
            written.map_err(|error| format!("cannot add to {CONFIG}: {error}"))?;
            Ok((Value::Null, true))
        }
        other => Err(format!("glissa-lsp has no command `{other}`").into()),
    }
}

fn assembly(workspace: &Workspace, recipe: &Recipe) -> Result<String, String> {
    let mut job = workspace.texts.job(recipe);
    // A guess with a host only checks the shader.
    if recipe.origin.is_none() && job.compiler.chosen_host().is_some() {
        let compiler = std::mem::take(&mut job.compiler).target(Target::Vulkan(VulkanVersion::V1_1));
        job.compiler = compiler.enable(Switch::AutoBindings).enable(Switch::AutoLocations);
    }
    let output = job.compile().map_err(|error| error.to_string())?;
    let module = output.modules().first().ok_or("this build only checks the shader, and makes no SPIR-V")?;
    module.assembly().map_err(|error| error.to_string())
}
