//! Showing the SPIR-V of a file, and choosing among its builds.

use std::path::PathBuf;

use lsp_types::{CodeLens, CodeLensParams, Command, ExecuteCommandParams, Range, Url};
use serde_json::{Value, json};

use crate::project::Recipe;
use crate::workspace::{Workspace, path_of};

/// The commands. Each takes the URI of an open file. `glissa.useBuild` also takes an index into the result of
/// `glissa.builds`.
pub const NAMES: [&str; 3] = ["glissa.spirv", "glissa.builds", "glissa.useBuild"];

fn label(recipe: &Recipe) -> String {
    let shader = recipe.build.path.file_name().unwrap_or_default().display();
    format!("{} {shader} ({})", recipe.command, recipe.origin.unwrap_or("guessed"))
}

/// A code lens on the first line names the file's build. The editor must provide its command, `glissa.chooseBuild`.
pub fn lenses(workspace: &mut Workspace, params: CodeLensParams) -> Option<[CodeLens; 1]> {
    let document = workspace.documents.get(&path_of(&params.text_document.uri))?;
    let command = Command::new(label(&document.recipe), "glissa.chooseBuild".into(), None);
    Some([CodeLens { range: Range::default(), command: Some(command), data: None }])
}

/// Gives the result, and the file whose build has changed.
pub fn execute(workspace: &mut Workspace, params: ExecuteCommandParams) -> Result<(Value, Option<PathBuf>), String> {
    let uri = params.arguments.first().and_then(Value::as_str).and_then(|uri| Url::parse(uri).ok());
    let path = uri.map(|uri| path_of(&uri)).filter(|path| workspace.documents.contains_key(path));
    let path = path.ok_or("the first argument must be the address of an open shader")?;
    match params.command.as_str() {
        "glissa.spirv" => {
            let output =
                workspace.texts.job(&workspace.documents[&path].recipe).compile().map_err(|error| error.to_string())?;
            let module = output.modules().first().ok_or("this build only checks the shader, and makes no SPIR-V")?;
            Ok((module.assembly().map_err(|error| error.to_string())?.into(), None))
        }
        "glissa.builds" => {
            let labels: Vec<_> = workspace.recipes_with(&path, usize::MAX).iter().map(|recipe| label(recipe)).collect();
            Ok((json!(labels), None))
        }
        "glissa.useBuild" => {
            let index = params.arguments.get(1).and_then(Value::as_u64).unwrap_or(u64::MAX) as usize;
            let recipe =
                workspace.recipes_with(&path, usize::MAX).get(index).cloned().ok_or("the file has no such build")?;
            if let Some(document) = workspace.documents.get_mut(&path) {
                document.recipe = recipe;
                document.is_chosen = true;
            }
            Ok((Value::Null, Some(path)))
        }
        other => Err(format!("glissa-lsp has no command `{other}`")),
    }
}
