//! Completion, hover and signature help, as `web/glissa/src/types.ts` declares them.

use std::path::Path;

use glissa::steps::Recording;
use glissa::{Compiler, Source};
use glissa_ide::completion::{self, Completion, Item, Kind};
use glissa_ide::paths::path_named;
use glissa_ide::{Analysis, Signature, hover, signatures};
use serde_json::{Value, json};

use crate::options::Options;

/// The answer is under `found`, which is `null` if there is none.
pub fn answer(
    call: &str,
    request: &Value,
    text: &[u8],
    with_includes: fn(Compiler) -> Compiler,
) -> Result<Value, String> {
    let options = Options::parse(&request["options"])?;
    let offset = request["offset"].as_u64().and_then(|offset| usize::try_from(offset).ok());
    let typed = offset.and_then(|offset| text.get(..offset)).ok_or("the cursor is not in the shader")?;
    let source = options.source(text)?;
    let path = path_named(&options.name);
    let compiler = with_includes(options.compiler);
    let analyze = || Analysis::new(Recording::of(&compiler, &source, None));
    let found = match call {
        "complete" => Some(complete(&compiler, &source, typed)),
        "hover" => describe_name(&analyze(), &path, typed.len()),
        _ => signatures::help(&path, typed, || Some(analyze().into())).map(describe_help),
    };
    Ok(json!({ "found": found }))
}

fn complete(compiler: &Compiler, source: &Source, typed: &[u8]) -> Value {
    let analyze = |probed: Vec<u8>| {
        let probed = Source::new(source.name(), source.stage(), &probed);
        Some(Analysis::new(Recording::of(compiler, &probed, Some(&|name| name == source.name()))))
    };
    match completion::complete(typed, analyze) {
        Some(Completion::Items(items)) => items.into_iter().map(describe_item).collect(),
        // An `include` function cannot list its files.
        Some(Completion::Include(_)) | None => json!([]),
    }
}

fn describe_item(item: Item) -> Value {
    let kind = match item.kind {
        Kind::Keyword => "keyword",
        Kind::Extension => "extension",
        Kind::Macro => "macro",
        Kind::Variable => "variable",
        Kind::Function => "function",
        Kind::Struct => "struct",
        Kind::Member => "member",
        Kind::Swizzle => "swizzle",
        Kind::Method => "method",
    };
    json!({ "label": item.label, "kind": kind, "detail": item.detail, "builtIn": item.is_built_in })
}

fn describe_name(analysis: &Analysis, path: &Path, offset: usize) -> Option<Value> {
    let hover = hover::hover(analysis, path, offset)?;
    Some(json!({ "start": hover.region.start, "end": hover.region.end, "markdown": hover.markdown }))
}

fn describe_help(help: signatures::Help) -> Value {
    let signature = |it: &Signature| json!({ "head": it.head, "parameters": it.parameters });
    json!({
        "signatures": help.signatures.iter().map(signature).collect::<Value>(),
        "activeSignature": help.active_signature,
        "activeParameter": help.active_parameter,
    })
}
