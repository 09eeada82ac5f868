//! What the server and the editor tell each other at the start.

use lsp_types::{TextDocumentSyncKind, Url, WorkspaceFolder};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Server, State, parse};
use crate::client::Client;
use crate::features::{commands, marks};
use crate::project::{CONFIG, files};
use crate::text::Encoding;
use crate::workspace::path_of;

/// Those of the stages that editors know. A file that a shader includes is watched whatever its name.
const STAGE_SUFFIXES: &str =
    "vert,tesc,tese,geom,frag,comp,task,mesh,rgen,rint,rahit,rchit,rmiss,rcall,vs,fs,gs,tcs,tes,vsh,fsh,gsh,csh";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    root_uri: Option<Url>,
    workspace_folders: Option<Vec<WorkspaceFolder>>,
    capabilities: Value,
}

impl Server {
    pub(super) fn initialize(&mut self, params: Value) -> Answer {
        let params: Params = parse(params)?;
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.workspace.folders = params.root_uri.into_iter().chain(folders).map(|uri| path_of(&uri)).collect();
        self.workspace.client = Client::new(params.capabilities);
        self.state = State::Running;
        let client = &self.workspace.client;
        // The options of these two may go only to an editor that knows them.
        let has_actions = client.has("/textDocument/codeAction/codeActionLiteralSupport");
        let actions = if has_actions { json!({ "codeActionKinds": ["quickfix"] }) } else { json!(false) };
        let rename = if client.has("/textDocument/rename/prepareSupport") {
            json!({ "prepareProvider": true })
        } else {
            json!(true)
        };
        Ok(json!({
            "serverInfo": { "name": "glissa-lsp", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if client.encoding == Encoding::Utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
                "callHierarchyProvider": true,
                "codeActionProvider": actions,
                "codeLensProvider": {},
                "colorProvider": true,
                "completionProvider": { "triggerCharacters": [".", "#", "\"", "<", "/"], "resolveProvider": true },
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentHighlightProvider": true,
                "documentLinkProvider": {},
                "documentRangeFormattingProvider": true,
                "documentSymbolProvider": true,
                "executeCommandProvider": { "commands": commands::NAMES },
                "foldingRangeProvider": true,
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": rename,
                "selectionRangeProvider": true,
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": marks::TYPES, "tokenModifiers": marks::MODIFIERS },
                    "full": true,
                },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
                "workspaceSymbolProvider": true,
            },
        }))
    }

    pub(super) fn ask_to_watch_files(&mut self) {
        if !self.workspace.client.has("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            return;
        }
        let patterns = [
            format!("**/*.{{{STAGE_SUFFIXES},{}}}", files::SUFFIXES.join(",")),
            format!("**/{{{CONFIG},compile_commands.json,build.ninja}}"),
        ];
        let options = json!({ "watchers": patterns.map(|pattern| json!({ "globPattern": pattern })) });
        let registration =
            json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        self.request("client/registerCapability", json!({ "registrations": [registration] }));
    }

    /// Makes the editor ask again for the results that it keeps.
    pub(super) fn refresh(&mut self) {
        for feature in ["codeLens", "inlayHint", "semanticTokens"] {
            if self.workspace.client.has(&format!("/workspace/{feature}/refreshSupport")) {
                self.request(&format!("workspace/{feature}/refresh"), Value::Null);
            }
        }
    }
}
