//! Quick fixes: the compiler's own edits, and macros for `glissa.toml`.

use lsp_types::{CodeActionParams, Range};
use serde_json::{Value, json};

use super::{Finding, of_file, place, shown};
use crate::edits::Change;
use crate::jobs::Extent;
use crate::project::CONFIG;
use crate::workspace::{Workspace, path_of};

pub fn fixes(workspace: &mut Workspace, params: CodeActionParams) -> Option<Vec<Value>> {
    let uri = &params.text_document.uri;
    let is_near = |range: Range| range.start.line <= params.range.end.line && params.range.start.line <= range.end.line;
    let is_wanted =
        params.context.only.is_none_or(|kinds| kinds.iter().any(|kind| matches!(kind.as_str(), "" | "quickfix")));
    if !is_wanted || !workspace.client.has("/textDocument/codeAction/codeActionLiteralSupport") {
        return None;
    }
    let mut actions = Vec::new();
    let path = path_of(uri);
    let findings = of_file(workspace, &path, Extent::Module)?.findings;
    for (diagnostic, finding) in shown(workspace, &path, findings)?.into_iter().filter(|it| is_near(it.0.range)) {
        let action = |title: &str| json!({ "title": title, "kind": "quickfix", "diagnostics": [diagnostic] });
        if let Some((title, edit)) = own_fix(workspace, &finding) {
            let mut action = action(&title);
            action["edit"] = edit;
            if workspace.client.has("/textDocument/codeAction/isPreferredSupport") {
                action["isPreferred"] = true.into();
            }
            actions.push(action);
        }
        if !finding.definitions.is_empty() {
            let title = format!("define `{}` in {CONFIG}", finding.definitions.join("`, `"));
            let mut action = action(&title);
            action["command"] =
                json!({ "title": title, "command": "glissa.define", "arguments": [uri, finding.definitions] });
            actions.push(action);
        }
    }
    Some(actions)
}

/// The title and the edit of the compiler's own cure.
fn own_fix(workspace: &Workspace, finding: &Finding) -> Option<(String, Value)> {
    let edits = finding.message.edits();
    let title = match (finding.message.helps().last(), edits.first()?) {
        (Some(help), _) => help.clone(),
        (_, edit) if edit.replacement.is_empty() => "remove this".into(),
        (_, edit) => format!("write `{}`", edit.replacement.trim()),
    };
    let change = |edit: glissa::Edit| Change {
        place: place(&edit.file, edit.bytes),
        text: edit.replacement,
        is_doubtful: false,
    };
    Some((title, workspace.edit(edits.into_iter().map(change).collect()).ok()?))
}
