//! Keeps the open files, and what is known of the disk, up to date.

use std::path::Path;

use lsp_server::ErrorCode;
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, MessageType,
};
use serde_json::json;

use super::{Server, State};
use crate::features::Failure;
use crate::jobs::Extent;
use crate::project::files;
use crate::workspace::{Buffer, Document, path_of};

impl Server {
    /// A file in another language is only followed: a shader may include it, and a rename may change it.
    pub(super) fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let path = path_of(&item.uri);
        self.workspace.set_text(&path, Some(item.text.as_bytes().into()));
        self.workspace.buffers.insert(path.clone(), Buffer { uri: item.uri, version: item.version });
        self.workspace.documents.remove(&path);
        if item.language_id.to_ascii_lowercase().contains("glsl") || files::is_surely_glsl(&path) {
            self.workspace.documents.insert(path.clone(), Document::default());
            self.workspace.choose_builds(&path);
            self.tell_of_guess(&path);
        }
        self.mark_stale(&path, Extent::Module);
    }

    fn tell_of_guess(&mut self, path: &Path) {
        let builds = self.workspace.documents.get(path).map(|document| &document.builds);
        let Some(recipe) = builds.and_then(|builds| builds.first()).filter(|recipe| recipe.origin.is_none()) else {
            return;
        };
        let message = format!(
            "No build names {}, so glissa guesses `{}`. State the flags in glissa.toml or compile_commands.json.",
            recipe.build.path.file_name().unwrap_or_default().display(),
            recipe.command,
        );
        let is_first = !std::mem::replace(&mut self.has_told_guess, true);
        self.tell(if is_first { "window/showMessage" } else { "window/logMessage" }, MessageType::INFO, &message);
    }

    pub(super) fn change(&mut self, params: DidChangeTextDocumentParams) {
        let workspace = &mut self.workspace;
        let path = path_of(&params.text_document.uri);
        let Some(buffer) = workspace.buffers.get_mut(&path) else { return };
        buffer.version = params.text_document.version;
        let mut text = workspace.texts.read(&path).unwrap_or_default();
        for change in params.content_changes {
            let offsets = change.range.map(|it| (workspace.offset(&text, it.start), workspace.offset(&text, it.end)));
            // A change without a range replaces the whole text.
            let (start, end) = offsets.unwrap_or((0, text.len()));
            text = [&text[..start], change.text.as_bytes(), &text[end.max(start)..]].concat().into();
        }
        workspace.set_text(&path, Some(text));
        self.mark_stale(&path, Extent::Source);
        self.withdraw_questions(|_| true, || Failure(ErrorCode::ContentModified, "a file has changed".into()));
    }

    pub(super) fn close(&mut self, DidCloseTextDocumentParams { text_document: item }: DidCloseTextDocumentParams) {
        let path = path_of(&item.uri);
        self.workspace.buffers.remove(&path);
        self.workspace.set_text(&path, None);
        if self.workspace.documents.remove(&path).is_some() {
            self.notify("textDocument/publishDiagnostics", json!({ "uri": item.uri, "diagnostics": [] }));
        }
        self.mark_stale(&path, Extent::Module);
    }

    pub(super) fn change_folders(
        &mut self,
        DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
    ) {
        self.workspace.folders.retain(|folder| event.removed.iter().all(|it| path_of(&it.uri) != *folder));
        self.workspace.folders.extend(event.added.iter().map(|folder| path_of(&folder.uri)));
        self.reload();
    }

    /// Not every editor watches files, and none watches a header outside its folders.
    pub fn look_at_disk(&mut self) {
        if self.state == State::Running && self.workspace.is_behind_disk() {
            self.reload();
        }
    }

    /// Chooses the builds of each open file again, after files have changed on disk.
    pub(super) fn reload(&mut self) {
        self.workspace.projects.retain(|_, project| project.is_current());
        for project in self.workspace.projects.values_mut() {
            project.forget_files();
        }
        self.workspace.symbols = Default::default();
        for path in self.workspace.documents.keys().cloned().collect::<Vec<_>>() {
            self.workspace.choose_builds(&path);
            self.mark_stale(&path, Extent::Module);
        }
        for document in self.workspace.documents.values_mut() {
            document.needs.clear();
        }
        self.refresh();
    }
}
