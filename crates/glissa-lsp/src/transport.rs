//! Reads and writes the protocol's messages.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message};
use serde_json::json;

use crate::server::Server;

/// Answers until the editor says `exit` or closes the input. Gives whether it said `shutdown` before.
pub fn serve(mut input: impl BufRead + Send + 'static, mut output: impl Write) -> io::Result<bool> {
    let (sender, bodies) = mpsc::channel();
    // A thread does the reading, so that the loop below can see whether more input is waiting.
    std::thread::spawn(move || while read_body(&mut input).is_some_and(|body| sender.send(body).is_ok()) {});
    let mut server = Server::default();
    loop {
        // Diagnostics are computed only while no message is waiting, so keystrokes that arrive together are compiled
        // once.
        let mut body = bodies.try_recv().ok();
        if body.is_none() && !server.publish_next() {
            body = bodies.recv().ok();
            if body.is_none() {
                return Ok(server.is_shut_down);
            }
        }
        match body.map(|body| serde_json::from_slice(&body)) {
            Some(Ok(Message::Notification(note))) if note.method == "exit" => return Ok(server.is_shut_down),
            Some(Ok(message)) => server.handle(message),
            Some(Err(error)) => {
                let error = json!({ "code": ErrorCode::ParseError as i32, "message": error.to_string() });
                let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
                write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
            }
            None => {}
        }
        server.take_outgoing().into_iter().try_for_each(|message| message.write(&mut output))?;
        output.flush()?;
    }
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
