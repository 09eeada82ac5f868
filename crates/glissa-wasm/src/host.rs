//! The C interface to JavaScript. Bytes cross it through two queues that the host keeps, so neither side holds on to
//! the other's memory.

#![expect(unsafe_code, reason = "imports and exports are a C interface")]

use glissa::{IncludeRequest, Included};
use serde_json::json;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The length of the host's next piece.
    safe fn peek() -> usize;
    /// Writes that piece at `start`, and drops it.
    fn take(start: *mut u8);
    fn give(start: *const u8, length: usize);
    /// Answers the request that was last given: with a name and a text, or else (0) with a reason.
    safe fn include() -> u32;
}

fn receive() -> Vec<u8> {
    let mut bytes = vec![0; peek()];
    // SAFETY: the host writes as many bytes as `peek` said.
    unsafe { take(bytes.as_mut_ptr()) };
    bytes
}

fn send(bytes: &[u8]) {
    // SAFETY: the host copies the slice before it returns.
    unsafe { give(bytes.as_ptr(), bytes.len()) };
}

fn ask_for_file(request: IncludeRequest) -> Result<Included, String> {
    send(
        json!({"name": request.name, "system": request.system, "from": request.includers.last()})
            .to_string()
            .as_bytes(),
    );
    let found = include() != 0;
    let words = String::from_utf8_lossy(&receive()).into_owned();
    if found { Ok(Included { name: words, text: receive().into() }) } else { Err(words) }
}

/// Takes a request and its input, and gives a description and a payload.
#[unsafe(no_mangle)]
extern "C" fn run() {
    let request = receive();
    let input = receive();
    let answer = crate::answer(&request, &input, |compiler| compiler.includer(ask_for_file));
    send(answer.description.to_string().as_bytes());
    send(&answer.payload);
}
