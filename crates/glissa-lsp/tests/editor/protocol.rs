//! The rules of the protocol.

use std::io::Write;

use lsp_server::{Message, Request};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn malformed_messages_do_not_end_the_server() {
    let mut editor = Editor::with(&[]);
    editor.input.write_all(b"nonsense\r\n\r\nContent-Length: x\r\n\r\nContent-Length: 3\r\n\r\n{\xff]").unwrap();
    let mut header = String::new();
    std::io::BufRead::read_line(&mut editor.output, &mut header).unwrap();
    let mut rest = vec![0; 2 + header.trim().rsplit(' ').next().unwrap().parse::<usize>().unwrap()];
    std::io::Read::read_exact(&mut editor.output, &mut rest).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&rest).unwrap()["error"]["code"], -32700);
    editor.notify("textDocument/didChange", json!(7));
    assert!(editor.request("textDocument/hover", json!({})).as_str().unwrap().contains("missing field"));
    assert_eq!(editor.request("no/such", Value::Null), "glissa-lsp has no `no/such`");
    assert_eq!(editor.open("a.frag", "#version 450\nvoid main() {}"), [""; 0]);
}

fn error_code(editor: &mut Editor, id: i32, method: &str) -> Option<i32> {
    editor.send(Request::new(id.into(), method.into(), json!({ "capabilities": {}, "query": "" })));
    let Message::Response(response) = editor.read() else { panic!("no response") };
    response.error.map(|error| error.code)
}

#[test]
fn requests_are_answered_only_between_initialize_and_shutdown() {
    let mut editor = Editor::uninitialized(&[]);
    let methods = ["workspace/symbol", "initialize", "initialize", "workspace/symbol", "shutdown", "workspace/symbol"];
    assert_eq!(
        methods.map(|method| error_code(&mut editor, 1, method)),
        [Some(-32002), None, Some(-32600), None, None, Some(-32600)]
    );
}

#[test]
fn a_request_without_a_method_gets_an_error() {
    let mut editor = Editor::with(&[]);
    for body in [r#"{"jsonrpc":"2.0","id":4}"#, r#"{"jsonrpc":"2.0","id":4,"method":5}"#] {
        write!(editor.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let Message::Response(response) = editor.read() else { panic!("no response") };
        assert_eq!((response.id, response.error.unwrap().code), (4.into(), -32600));
    }
}

#[test]
fn a_rename_that_waits_can_be_cancelled() {
    let mut editor = Editor::able(&[], json!({ "window": { "showMessage": {} } }));
    editor.open("a.frag", "int $a;\n#define B a");
    let mut params = editor.cursor.clone();
    params["newName"] = "b".into();
    editor.send(Request::new(9.into(), "textDocument/rename".into(), params));
    editor.notify("$/cancelRequest", json!({ "id": 9 }));
    let response = std::iter::repeat_with(|| editor.read())
        .find_map(|it| if let Message::Response(it) = it { Some(it) } else { None });
    assert_eq!(response.unwrap().error.unwrap().code, -32800);
    assert_eq!(error_code(&mut editor, 9, "workspace/symbol"), None);
}

#[test]
fn the_servers_requests_have_distinct_ids() {
    let able = json!({ "refreshSupport": true });
    let mut editor = Editor::able(
        &[],
        json!({ "workspace": { "codeLens": able, "didChangeWatchedFiles": { "dynamicRegistration": true } } }),
    );
    for method in ["initialized", "textDocument/didSave", "textDocument/didSave"] {
        editor.notify(method, json!({}));
    }
    let requests = [(); 3].map(|()| {
        if let Message::Request(it) = editor.read() { format!("{} {}", it.id, it.method) } else { String::new() }
    });
    assert_eq!(
        requests,
        ["1 client/registerCapability", "2 workspace/codeLens/refresh", "3 workspace/codeLens/refresh"]
    );
}

#[test]
fn a_plain_editor_gets_plain_answers() {
    let mut editor = Editor::able(&[], json!({}));
    editor.open("a.frag", "// A <b>.\nstruct $S { int m; };");
    let hover = json!({ "kind": "plaintext", "value": "struct S {\n    int m;\n}\n\nA <b>." });
    assert_eq!(editor.ask("hover", Value::Null)["contents"], hover);
    assert_eq!(editor.ask("documentSymbol", Value::Null)[1]["containerName"], "S");
    assert!(editor.ask("rename", json!({ "newName": "T" }))["changes"].is_object());
}

#[test]
fn an_old_revision_does_not_replace_the_files_buffer() {
    let mut editor = Editor::with(&[]);
    editor.open("a.frag", "int $now;");
    let item = json!({ "uri": editor.uri("a.frag").replace("file://", "git:"), "languageId": "glsl", "version": 1, "text": "\n\nint then;" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": item }));
    editor.notify("textDocument/didClose", json!({ "textDocument": item }));
    assert_eq!(editor.rename("later"), "a.frag 0:4\n");
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_ends_with_the_editors_process() {
    use std::process::{Command, Stdio};
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_glissa-lsp"));
    let mut server = command
        .arg(format!("--clientProcessId={}", editor.id()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The answer shows that the server has started.
    let mut input = server.stdin.take().unwrap();
    Message::from(Request::new(1.into(), "shutdown".into(), ())).write(&mut input).unwrap();
    Message::read(&mut std::io::BufReader::new(server.stdout.take().unwrap())).unwrap();
    editor.wait().unwrap();
    assert_eq!(server.wait().unwrap().code(), Some(1));
}

#[test]
fn what_shows_only_in_the_module_follows_a_keystroke_and_then_stays() {
    let mut editor = Editor::with(&[("glissa.toml", "[[shaders]]\nfiles = [\"*\"]\ncommand = \"glslc\"\n")]);
    assert_eq!(editor.open("a.comp", "#version 450\nvoid main() {}"), [""; 0]);
    let change = |editor: &mut Editor, version: i32| {
        let text = "#version 450\n#extension GL_EXT_spirv_intrinsics : require
            spirv_instruction(id = 127) float negate(int x); void main() { negate(1); }";
        let document = json!({ "uri": editor.uri("a.comp"), "version": version });
        editor.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    };
    let is_told = |editor: &mut Editor| editor.diagnostics("a.comp").iter().any(|it| it.contains("invalid SPIR-V"));
    change(&mut editor, 2);
    assert!(!is_told(&mut editor));
    assert!(is_told(&mut editor));
    change(&mut editor, 3);
    assert!(is_told(&mut editor));
}

#[test]
fn the_lines_of_a_commands_file_are_builds_and_their_settings_are_read_again() {
    let database = r#"[{ "directory": "build", "command": "glissac --commands list --only-stale --host host.glsl" }]"#;
    let mut editor = Editor::with(&[
        ("compile_commands.json", database),
        ("build/list", "../a.comp -DX=1 -o 1.spv\n../a.comp -DX=2 -o 2.spv"),
        ("build/host.glsl", "#define Y 1"),
        ("a.comp", "#version 450\nlayout(local_size_x = X, local_size_y = Y) in; void main() {}"),
    ]);
    assert_eq!(editor.open_at("a.comp", "main"), [""; 0]);
    assert!(editor.build().contains("glissac --host host.glsl -DX=1"));
    assert_eq!(editor.shown, [""; 0]);
    let mut change = |name: &str, text: &str| {
        std::fs::write(editor.root.path().join("new"), text).unwrap();
        std::fs::rename(editor.root.path().join("new"), editor.root.path().join(name)).unwrap();
        editor.diagnostics("a.comp")
    };
    assert!(change("build/host.glsl", "#define OTHER 1")[0].contains("`Y`"));
    assert_eq!(change("build/list", "../a.comp -DX=1 -DY=1 -o 1.spv"), [""; 0]);
}
