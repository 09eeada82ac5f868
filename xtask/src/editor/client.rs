//! Speaks to `glissa-lsp` as an editor does, with columns in bytes.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};
use url::Url;

use crate::Result;

pub struct Client {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    version: i32,
}

pub fn document(path: &Path) -> Value {
    json!({ "uri": Url::from_file_path(path).ok().map(String::from) })
}

pub fn position(text: &str, offset: usize) -> Value {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    json!({ "line": text[..start].matches('\n').count(), "character": offset - start })
}

pub fn offset(text: &str, position: &Value) -> usize {
    let number = |key| position[key].as_u64().unwrap_or(0) as usize;
    text.split_inclusive('\n').take(number("line")).map(str::len).sum::<usize>() + number("character")
}

impl Client {
    pub fn start(program: &Path, root: &Path) -> Result<Client> {
        let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let mut client = Client { child, input, output: BufReader::new(output), version: 0 };
        let capabilities = json!({
            "general": { "positionEncodings": ["utf-8"] },
            "textDocument": { "publishDiagnostics": { "versionSupport": true } },
        });
        client.request("initialize", json!({ "rootUri": document(root)["uri"], "capabilities": capabilities }))?;
        Ok(client)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.into(), params)).write(&mut self.input)?)
    }

    /// A refusal gives null. Any other error is the server's failure.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        Message::from(Request::new(1.into(), method.into(), &params)).write(&mut self.input)?;
        loop {
            if let Message::Response(response) = self.read()? {
                return match response.error {
                    Some(error) if error.code != ErrorCode::RequestFailed as i32 => {
                        Err(format!("{params}: {}", error.message).into())
                    }
                    _ => Ok(response.result.unwrap_or_default()),
                };
            }
        }
    }

    /// Makes a request about one place in a file.
    pub fn at(&mut self, method: &str, path: &Path, text: &str, offset: usize) -> Result<Value> {
        self.request(method, json!({ "textDocument": document(path), "position": position(text, offset) }))
    }

    fn read(&mut self) -> Result<Message> {
        Ok(Message::read(&mut self.output)?.ok_or("the server has ended")?)
    }

    pub fn open(&mut self, path: &Path, text: &str) -> Result<()> {
        self.version += 1;
        let item = json!({ "uri": document(path)["uri"], "languageId": "glsl", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }))
    }

    pub fn close(&mut self, path: &Path) -> Result<()> {
        self.notify("textDocument/didClose", json!({ "textDocument": document(path) }))
    }

    pub fn change(&mut self, path: &Path, start: Value, end: Value, text: &str) -> Result<()> {
        self.version += 1;
        let item = json!({ "uri": document(path)["uri"], "version": self.version });
        let range = json!({ "start": start, "end": end });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": item, "contentChanges": [{ "range": range, "text": text }] }),
        )
    }

    /// The errors among the diagnostics that follow the last change.
    pub fn errors(&mut self) -> Result<Vec<Value>> {
        const ERROR: u32 = 1;
        Ok(self.diagnostics()?.into_iter().filter(|it| it["severity"] == ERROR).collect())
    }

    /// Waits for those that follow the last change.
    pub fn diagnostics(&mut self) -> Result<Vec<Value>> {
        loop {
            if let Message::Notification(note) = self.read()?
                && note.params["version"] == self.version
            {
                return Ok(note.params["diagnostics"].as_array().cloned().unwrap_or_default());
            }
        }
    }

    /// The resident memory in kB, on Linux.
    pub fn memory(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
    }
}
