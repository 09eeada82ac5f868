//! What the editor has said that it understands. Nothing else is sent to it.

use lsp_types::{CompletionItemKind as ItemKind, SymbolKind};
use serde_json::{Value, json};

use crate::text::Encoding;

#[derive(Default)]
pub struct Client {
    pub encoding: Encoding,
    capabilities: Value,
}

impl Client {
    pub fn new(capabilities: Value) -> Client {
        let mut client = Client { encoding: Encoding::Utf16, capabilities };
        if client.lists("/general/positionEncodings", "utf-8") {
            client.encoding = Encoding::Utf8;
        }
        client
    }

    /// Whether the capability at a JSON pointer is `true`, or an object.
    pub fn has(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer).is_some_and(|value| value == true || value.is_object())
    }

    pub fn lists(&self, pointer: &str, item: impl Into<Value>) -> bool {
        let item = item.into();
        self.capabilities.pointer(pointer).and_then(Value::as_array).is_some_and(|items| items.contains(&item))
    }

    pub fn takes_versioned_edits(&self) -> bool {
        self.has("/workspace/workspaceEdit/documentChanges")
    }

    /// Whether it can ask its user about single edits.
    pub fn takes_annotations(&self) -> bool {
        self.takes_versioned_edits() && self.has("/workspace/workspaceEdit/changeAnnotationSupport")
    }

    /// The first version of the protocol had fewer kinds of symbols. An editor lists the later ones that it knows.
    pub fn symbol_kind(&self, feature: &str, kind: SymbolKind) -> SymbolKind {
        let is_known = kind != SymbolKind::STRUCT || self.lists(&format!("{feature}/symbolKind/valueSet"), json!(kind));
        if is_known { kind } else { SymbolKind::CLASS }
    }

    /// The same for the items of completion.
    pub fn item_kind(&self, kind: ItemKind) -> ItemKind {
        let older = match kind {
            ItemKind::STRUCT => ItemKind::CLASS,
            ItemKind::CONSTANT => ItemKind::VALUE,
            ItemKind::FOLDER => ItemKind::FILE,
            _ => return kind,
        };
        if self.lists("/textDocument/completion/completionItemKind/valueSet", json!(kind)) { kind } else { older }
    }

    /// Documentation for a feature such as `hover`, given as Markdown.
    pub fn markup(&self, formats: &str, markdown: &str) -> Value {
        if self.lists(formats, "markdown") {
            json!({ "kind": "markdown", "value": markdown })
        } else {
            json!({ "kind": "plaintext", "value": plain(markdown) })
        }
    }
}

/// Takes out what the server's own Markdown has: fences, escapes, and the brackets of links.
fn plain(markdown: &str) -> String {
    let mut text = String::new();
    let mut fence = None;
    for line in markdown.lines() {
        match fence {
            Some(open) if line == open => fence = None,
            Some(_) => text.extend([line, "\n"]),
            None if line.starts_with("```") => fence = Some(line.trim_end_matches("glsl")),
            None => text.extend([&plain_line(line), "\n"]),
        }
    }
    text.trim_end().into()
}

fn plain_line(line: &str) -> String {
    // A link is always last on its line. `[Reference](https://…)` becomes `Reference (https://…)`.
    let line = if line.ends_with(')') { line.replace("](https:", " (https:").replace(" [", " ") } else { line.into() };
    let mut text = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        text.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    text
}
