//! Hands each message to what answers it, and keeps the open files up to date.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InitializeParams, MessageType, PositionEncodingKind, TextDocumentSyncKind,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::features::{commands, completion, diagnostics, hover, marks, navigation, rename, signature, symbols};
use crate::text::Encoding;
use crate::workspace::{Document, Workspace, path_of};

type Answer = Result<Value, (ErrorCode, String)>;

#[derive(Default)]
pub struct Server {
    workspace: Workspace,
    pub is_shut_down: bool,
    /// The open files whose diagnostics are out of date, the one being edited first.
    stale: VecDeque<PathBuf>,
    outgoing: Vec<Message>,
    /// Whether the user has been told that flags are being guessed. Later guesses are only logged.
    has_told_guess: bool,
    /// The refresh requests that the editor supports. Each makes it ask for one kind of result again.
    refreshes: Vec<&'static str>,
}

fn parse<P: DeserializeOwned>(params: Value) -> Result<P, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn refusal(reason: String) -> (ErrorCode, String) {
    (ErrorCode::RequestFailed, reason)
}

impl Server {
    pub fn handle(&mut self, message: Message) {
        match message {
            Message::Request(Request { id, method, params }) => {
                // A panic in one request becomes an error response, and the server goes on.
                let failed = |_| Err((ErrorCode::InternalError, format!("glissa failed in `{method}`")));
                let response =
                    match catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))).unwrap_or_else(failed) {
                        Ok(result) => Response::new_ok(id, result),
                        Err((code, reason)) => Response::new_err(id, code as i32, reason),
                    };
                self.outgoing.push(response.into());
            }
            Message::Notification(Notification { method, params }) => {
                if let Ok(Err((_, reason))) =
                    catch_unwind(AssertUnwindSafe(|| self.handle_notification(&method, params)))
                {
                    self.notify(
                        "window/logMessage",
                        json!({ "type": MessageType::ERROR, "message": format!("{method}: {reason}") }),
                    );
                }
            }
            Message::Response(_) => {}
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<Message> {
        for problem in std::mem::take(&mut self.workspace.problems) {
            self.notify("window/showMessage", json!({ "type": MessageType::WARNING, "message": problem }));
        }
        std::mem::take(&mut self.outgoing)
    }

    /// Brings the diagnostics of one file up to date. Gives whether any needed it.
    pub fn publish_next(&mut self) -> bool {
        let Some(path) = self.stale.pop_front() else { return false };
        if let Ok(Some(params)) = catch_unwind(AssertUnwindSafe(|| diagnostics::publish(&mut self.workspace, &path))) {
            self.notify("textDocument/publishDiagnostics", params);
        }
        true
    }

    fn notify(&mut self, method: &str, params: impl Serialize) {
        self.outgoing.push(Notification::new(method.into(), params).into());
    }

    fn ask<P: DeserializeOwned, R: Serialize>(&mut self, params: Value, feature: fn(&mut Workspace, P) -> R) -> Answer {
        Ok(json!(feature(&mut self.workspace, parse(params)?)))
    }

    fn answer(&mut self, method: &str, params: Value) -> Answer {
        match method {
            "initialize" => Ok(self.initialize(parse(params)?)),
            "shutdown" => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            "textDocument/codeAction" => self.ask(params, diagnostics::fixes),
            "textDocument/codeLens" => self.ask(params, commands::lenses),
            "textDocument/completion" => self.ask(params, completion::complete),
            "textDocument/definition" => self.ask(params, navigation::definition),
            "textDocument/documentHighlight" => self.ask(params, navigation::highlights),
            "textDocument/documentSymbol" => self.ask(params, symbols::of_document),
            "textDocument/hover" => self.ask(params, hover::hover),
            "textDocument/inlayHint" => self.ask(params, marks::offsets),
            "textDocument/references" => self.ask(params, navigation::references),
            "textDocument/semanticTokens/full" => self.ask(params, marks::tokens),
            "textDocument/signatureHelp" => self.ask(params, signature::help),
            "workspace/symbol" => self.ask(params, symbols::of_workspace),
            "textDocument/prepareRename" => {
                Ok(json!(rename::prepare(&mut self.workspace, parse(params)?).map_err(refusal)?))
            }
            "textDocument/rename" => Ok(json!(rename::rename(&mut self.workspace, parse(params)?).map_err(refusal)?)),
            "workspace/executeCommand" => {
                let (result, changed) = commands::execute(&mut self.workspace, parse(params)?).map_err(refusal)?;
                if let Some(path) = changed {
                    self.mark_stale(&path);
                    self.refresh();
                }
                Ok(result)
            }
            _ => Err((ErrorCode::MethodNotFound, format!("glissa-lsp has no `{method}`"))),
        }
    }

    fn handle_notification(&mut self, method: &str, params: Value) -> Result<(), (ErrorCode, String)> {
        match method {
            "textDocument/didOpen" => self.open(parse(params)?),
            "textDocument/didChange" => self.change(parse(params)?),
            "textDocument/didClose" => self.close(parse(params)?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reload(),
            "workspace/didChangeWorkspaceFolders" => {
                let DidChangeWorkspaceFoldersParams { event } = parse(params)?;
                self.workspace.folders.retain(|folder| event.removed.iter().all(|it| path_of(&it.uri) != *folder));
                self.workspace.folders.extend(event.added.iter().map(|folder| path_of(&folder.uri)));
                self.reload();
            }
            _ => {}
        }
        Ok(())
    }

    fn initialize(&mut self, params: InitializeParams) -> Value {
        #[expect(deprecated, reason = "some editors send only this")]
        let root = params.root_uri.into_iter();
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.workspace.folders = root.chain(folders).map(|uri| path_of(&uri)).collect();
        let able = json!(params.capabilities.workspace);
        let refreshes = [
            ("codeLens", "workspace/codeLens/refresh"),
            ("inlayHint", "workspace/inlayHint/refresh"),
            ("semanticTokens", "workspace/semanticTokens/refresh"),
        ];
        self.refreshes = refreshes.iter().filter(|it| able[it.0]["refreshSupport"] == true).map(|it| it.1).collect();
        let encodings = params.capabilities.general.and_then(|general| general.position_encodings);
        let is_utf8 = encodings.is_some_and(|all| all.contains(&PositionEncodingKind::UTF8));
        self.workspace.encoding = if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
        json!({
            "serverInfo": { "name": "glissa-lsp", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": if is_utf8 { "utf-8" } else { "utf-16" },
                "textDocumentSync": { "openClose": true, "change": TextDocumentSyncKind::INCREMENTAL, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "codeLensProvider": {},
                "completionProvider": { "triggerCharacters": [".", "#", "\"", "<", "/"] },
                "definitionProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "executeCommandProvider": { "commands": commands::NAMES },
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": marks::TYPES, "tokenModifiers": marks::MODIFIERS },
                    "full": true,
                },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
                "workspaceSymbolProvider": true,
            },
        })
    }

    /// Queues new diagnostics for the open files that depend on `path`. The file itself goes first.
    fn mark_stale(&mut self, path: &Path) {
        let affected = self.workspace.invalidate(path);
        self.stale.retain(|stale| !affected.contains(stale));
        for own in affected {
            if own == path { self.stale.push_front(own) } else { self.stale.push_back(own) }
        }
    }

    fn refresh(&mut self) {
        let requests = self.refreshes.iter().map(|&method| Request::new(method.to_string().into(), method.into(), ()));
        self.outgoing.extend(requests.map(Message::from));
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let path = path_of(&item.uri);
        self.workspace.texts.set(&path, Some(item.text.as_bytes().into()));
        let Some(recipe) = self.workspace.recipes_with(&path, 1).into_iter().next() else { return };
        if recipe.origin.is_none() {
            let message = format!(
                "No build names {}, so glissa guesses `{}`. State the flags in glissa.toml or compile_commands.json.",
                recipe.build.path.file_name().unwrap_or_default().display(),
                recipe.command,
            );
            let is_first = !std::mem::replace(&mut self.has_told_guess, true);
            let method = if is_first { "window/showMessage" } else { "window/logMessage" };
            self.notify(method, json!({ "type": MessageType::INFO, "message": message }));
        }
        let uri = item.uri;
        let version = item.version;
        let needs = Default::default();
        let document = Document { uri, version, recipe, is_chosen: false, needs, analysis: None };
        self.workspace.documents.insert(path.clone(), document);
        self.mark_stale(&path);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let workspace = &mut self.workspace;
        let path = path_of(&params.text_document.uri);
        let Some(document) = workspace.documents.get_mut(&path) else { return };
        document.version = params.text_document.version;
        let mut text = workspace.texts.read(&path).unwrap_or_default();
        for change in params.content_changes {
            let offsets = change.range.map(|it| (workspace.offset(&text, it.start), workspace.offset(&text, it.end)));
            // A change without a range replaces the whole text.
            let (start, end) = offsets.unwrap_or((0, text.len()));
            text = [&text[..start], change.text.as_bytes(), &text[end.max(start)..]].concat().into();
        }
        workspace.texts.set(&path, Some(text));
        self.mark_stale(&path);
    }

    fn close(&mut self, DidCloseTextDocumentParams { text_document: item }: DidCloseTextDocumentParams) {
        let path = path_of(&item.uri);
        self.workspace.documents.remove(&path);
        self.workspace.texts.set(&path, None);
        self.mark_stale(&path);
        self.notify("textDocument/publishDiagnostics", json!({ "uri": item.uri, "diagnostics": [] }));
    }

    /// Chooses the build of each open file again, after files have changed on disk.
    fn reload(&mut self) {
        self.workspace.projects.values_mut().for_each(|project| project.forget_files());
        for path in self.workspace.documents.keys().cloned().collect::<Vec<_>>() {
            // A build that the user chose is kept if it still exists, so all builds must be listed to find it.
            let most = if self.workspace.documents[&path].is_chosen { usize::MAX } else { 1 };
            let recipes = self.workspace.recipes_with(&path, most);
            if let Some(document) = self.workspace.documents.get_mut(&path) {
                let command = &document.recipe.command;
                let shader = &document.recipe.build.path;
                let same = recipes.iter().find(|recipe| recipe.command == *command && recipe.build.path == *shader);
                document.recipe = same.or(recipes.first()).unwrap_or(&document.recipe).clone();
            }
            self.mark_stale(&path);
        }
        self.refresh();
    }
}
