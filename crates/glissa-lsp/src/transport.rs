//! Reads and writes the protocol's messages.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, RequestId};
use serde_json::{Value, json};

use crate::server::Server;

/// How often the server looks for changes on disk, and for the end of the editor's process.
const PULSE: Duration = Duration::from_secs(1);
/// After this long without a message, the user is taken to have paused.
const PAUSE: Duration = Duration::from_millis(50);

/// The requests that the editor has taken back. The thread that reads adds to them while a request is being answered.
#[derive(Clone, Default)]
pub struct Cancellation {
    requests: Arc<Mutex<HashSet<RequestId>>>,
    pub current: Option<RequestId>,
}

pub struct Cancelled;

impl Cancellation {
    pub fn check(&self) -> Result<(), Cancelled> {
        let is_cancelled = |id: &RequestId| self.requests.lock().is_ok_and(|requests| requests.contains(id));
        if self.current.as_ref().is_some_and(is_cancelled) { Err(Cancelled) } else { Ok(()) }
    }

    /// Adds the request that a message cancels, or forgets it.
    fn note(&self, message: &Message, is_pending: bool) {
        if let Some(id) = cancelled_by(message)
            && let Ok(mut requests) = self.requests.lock()
        {
            _ = if is_pending { requests.insert(id) } else { requests.remove(&id) };
        }
    }
}

pub fn cancelled_by(message: &Message) -> Option<RequestId> {
    match message {
        Message::Notification(note) if note.method == "$/cancelRequest" => {
            serde_json::from_value(note.params.get("id")?.clone()).ok()
        }
        _ => None,
    }
}

/// Answers until the editor says `exit` or closes the input. Gives whether it said
/// `shutdown` before.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write) -> io::Result<bool> {
    serve_process(input, output, None)
}

/// As [`serve`]. It also ends when the process with this id does.
pub fn serve_process(
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write,
    editor: Option<u32>,
) -> io::Result<bool> {
    let (sender, messages) = mpsc::channel();
    let cancellation = Cancellation::default();
    let noted = cancellation.clone();
    // A thread does the reading, so that the loop below can see whether more input is waiting.
    std::thread::spawn(move || {
        while let Some(body) = read_body(&mut input) {
            if sender.send(parse(&body).inspect(|message| noted.note(message, true))).is_err() {
                return;
            }
        }
    });
    let mut server = Server::new(cancellation.clone());
    // An editor in another container has an id that means nothing here.
    let editor = editor.filter(|&id| is_running(id));
    let mut last_pulse = Instant::now();
    loop {
        // Diagnostics are computed only while no message is waiting, so keystrokes that arrive together are compiled
        // once.
        let mut next = messages.try_recv().ok();
        if next.is_none() && !server.publish_next() {
            match messages.recv_timeout(if server.has_provisional_diagnostics() { PAUSE } else { PULSE }) {
                Ok(message) => next = Some(message),
                Err(RecvTimeoutError::Timeout) => server.complete_diagnostics(),
                Err(RecvTimeoutError::Disconnected) => return Ok(server.is_shut_down()),
            }
        }
        if last_pulse.elapsed() >= PULSE {
            if editor.is_some_and(|id| !is_running(id)) {
                return Ok(server.is_shut_down());
            }
            server.look_at_disk();
            last_pulse = Instant::now();
        }
        match next {
            Some(Ok(Message::Notification(note))) if note.method == "exit" => return Ok(server.is_shut_down()),
            Some(Ok(message)) => {
                // Its request came earlier, and has been dealt with.
                cancellation.note(&message, false);
                server.handle(message);
            }
            Some(Err(response)) => write!(output, "Content-Length: {}\r\n\r\n{response}", response.len())?,
            None => {}
        }
        server.take_outgoing().into_iter().try_for_each(|message| message.write(&mut output))?;
        output.flush()?;
    }
}

/// Only Linux tells. Elsewhere, the server ends when its input is closed.
fn is_running(process: u32) -> bool {
    Path::new("/proc").join(process.to_string()).exists()
}

/// The error is the body of the response.
fn parse(body: &[u8]) -> Result<Message, String> {
    let refusal = |id: &Value, code: ErrorCode, reason: String| {
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": reason } }).to_string()
    };
    let value: Value = serde_json::from_slice(body)
        .map_err(|error| refusal(&Value::Null, ErrorCode::ParseError, error.to_string()))?;
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned().unwrap_or_default();
    // The three kinds are told apart here. Left to serde, a request with a wrong method would pass for a response.
    let has = |key| value.get(key).is_some();
    let message = match (has("method"), has("id")) {
        (true, true) => serde_json::from_value(value).map(Message::Request),
        (true, false) => serde_json::from_value(value).map(Message::Notification),
        _ if has("result") || has("error") => serde_json::from_value(value).map(Message::Response),
        _ => Err(serde::de::Error::missing_field("method")),
    };
    message.map_err(|error| refusal(&id, ErrorCode::InvalidRequest, error.to_string()))
}

/// Reads the body of one message. Unlike `lsp_server`, this survives a malformed one: it skips to the next header.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length
            && line.trim().is_empty()
        {
            let mut body = Vec::new();
            return input.take(length).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}
