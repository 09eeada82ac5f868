//! An editor, as the server sees one. In a shader, `$` marks the cursor.

use std::io::BufReader;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

pub struct Editor {
    pub root: tempfile::TempDir,
    pub input: ChildStdin,
    pub output: BufReader<ChildStdout>,
    pub cursor: Value,
    /// What the server has shown to the user.
    pub shown: Vec<String>,
}

impl Editor {
    /// One that understands all that VS Code does.
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let capabilities = json!({
            "workspace": { "workspaceEdit": { "documentChanges": true, "changeAnnotationSupport": {} } },
            "textDocument": {
                "codeAction": { "codeActionLiteralSupport": {} },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                "hover": { "contentFormat": ["markdown"] },
                "publishDiagnostics": { "relatedInformation": true, "tagSupport": { "valueSet": [1] } },
            },
        });
        Editor::able(files, capabilities)
    }

    pub fn able(files: &[(&str, &str)], capabilities: Value) -> Editor {
        let mut editor = Editor::uninitialized(files);
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
        editor
    }

    pub fn uninitialized(files: &[(&str, &str)]) -> Editor {
        let root = tempfile::Builder::new().prefix("my project").tempdir().unwrap();
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_glissa-lsp"));
        #[expect(clippy::zombie_processes, reason = "it ends when its input is closed")]
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let input = child.stdin.unwrap();
        let output = BufReader::new(child.stdout.unwrap());
        Editor { root, input, output, cursor: Value::Null, shown: Vec::new() }
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.root.path().join(name)).unwrap().into()
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        message.into().write(&mut self.input).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn read(&mut self) -> Message {
        let message = Message::read(&mut self.output).unwrap().unwrap();
        if let Message::Notification(note) = &message
            && note.method == "window/showMessage"
        {
            self.shown.push(note.params["message"].as_str().unwrap().into());
        }
        message
    }

    /// An error gives its message.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.read() {
                return response.error.map_or(response.result.unwrap_or_default(), |error| error.message.into());
            }
        }
    }

    /// Gives the file's diagnostics, each with its place. One that is no error has a `?` after that.
    pub fn open(&mut self, name: &str, text: &str) -> Vec<String> {
        let before = text.split('$').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": column });
        self.cursor = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        let item = json!({ "uri": self.uri(name), "languageId": "glsl", "version": 1, "text": text.replace('$', "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.diagnostics(name)
    }

    /// Opens a file of the project, with the cursor at the first `word`.
    pub fn open_at(&mut self, name: &str, word: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.root.path().join(name)).unwrap();
        self.open(name, &text.replacen(word, &format!("${word}"), 1))
    }

    /// The build that the last file to be opened is seen in.
    pub fn build(&mut self) -> String {
        self.ask("codeLens", Value::Null)[0]["command"]["title"].as_str().unwrap().into()
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        self.diagnostics_at(&self.uri(name))
    }

    pub fn diagnostics_at(&mut self, uri: &str) -> Vec<String> {
        loop {
            if let Message::Notification(note) = self.read()
                && note.params["uri"] == uri
            {
                let all = note.params["diagnostics"].as_array().unwrap().iter();
                let mark = |it: &Value| if it["severity"] == 1 { "" } else { "?" };
                return all
                    .map(|it| format!("{}{} {}", start(&it["range"]), mark(it), it["message"].as_str().unwrap()))
                    .collect();
            }
        }
    }

    pub fn ask(&mut self, method: &str, more: Value) -> Value {
        let mut params = self.cursor.clone();
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    pub fn rename(&mut self, name: &str) -> String {
        spell_edit(&self.ask("rename", json!({ "newName": name })))
    }
}

/// A line for each file, with its version if that is not the first. An edit that must be confirmed has a `?`.
pub fn spell_edit(answer: &Value) -> String {
    let Some(changes) = answer["documentChanges"].as_array() else { return answer.as_str().unwrap().into() };
    let of_file = |change: &Value| {
        let mark = |edit: &Value| if edit["annotationId"].is_null() { "" } else { "?" };
        let starts: Vec<_> =
            change["edits"].as_array().unwrap().iter().map(|it| start(&it["range"]) + mark(it)).collect();
        let name = change["textDocument"]["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        let version = change["textDocument"]["version"].as_i64().filter(|&it| it > 1).map(|it| format!("@{it}"));
        format!("{name}{} {}\n", version.unwrap_or_default(), starts.join(" "))
    };
    changes.iter().map(of_file).collect()
}

pub fn start(range: &Value) -> String {
    format!("{}:{}", range["start"]["line"], range["start"]["character"])
}

pub fn each(list: &Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().into()).collect()
}

const TWO_BUILDS: &str = r#"[
    { "directory": "out", "command": "cd .. && /sdk/glslc -DWIDE -Ilib a.comp -o out/wide.spv" },
    { "directory": ".", "arguments": ["glslc", "-Ilib", "a.comp"] },
    { "directory": ".", "command": "cc -c main.c" }
]"#;
pub const HEADER: &str = "#ifndef GUARD\n#define GUARD\n#define TWICE(x) (x + x + bias)\nconst int bias = 1;\n#endif\n";
pub const SHADER: &str = "#version 450\n#include <common.glsl>\n#ifdef WIDE\nint a = bias;\n#else\nint b = TWICE(bi$as);\n#endif\nvoid main() {}\n";

pub fn project() -> Editor {
    let shader = SHADER.replace('$', "");
    Editor::with(&[("compile_commands.json", TWO_BUILDS), ("lib/common.glsl", HEADER), ("a.comp", &shader)])
}
