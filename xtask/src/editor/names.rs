//! Diagnostics beside the build's, definitions, and renames.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use glissa_builtins::BuiltinFunction;
use glissa_language::{BasicType, QualifierWord};
use serde_json::{Value, json};

use super::Project;
use super::client::{Client, document, offset, position};
use crate::Result;
use crate::cases::{instructions, opcode};
use crate::text::{line_of, words};

const HEADER_WORDS: usize = 5;
const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;

const KEYWORDS: &str = "if else for while do switch case default return break continue discard struct true false layout \
    precision lowp mediump highp demote ignoreIntersectionEXT terminateRayEXT spirv_instruction spirv_decorate spirv_storage_class";
/// The type of semantic token that the server gives to code which `#if` leaves out.
const INACTIVE: u64 = 6;

fn path_of(uri: &str) -> Result<PathBuf> {
    Ok(url::Url::parse(uri)?.to_file_path().map_err(|()| "not a file")?)
}

pub fn measure(project: &Project, client: &mut Client, renames: usize) -> Result<()> {
    let shaders = project.sample(usize::MAX);
    check_shaders(project, client, &shaders)?;
    let paths: Vec<&Path> = shaders.iter().map(|&(path, _)| path).collect();
    check_renames(project, client, &paths, renames)
}

/// Compares the errors with those of the build, and follows each name to its definition.
fn check_shaders(project: &Project, client: &mut Client, shaders: &[(&Path, String)]) -> Result<()> {
    let mut diagnostics = 0;
    let mut foreign = 0;
    let mut uses = 0;
    let mut found = 0;
    for (path, text) in shaders {
        let flags = &project.builds[*path][0];
        client.open(path, text)?;
        let of_build = String::from_utf8_lossy(&project.compile(flags)?.stderr).into_owned();
        // The warnings are mostly those of the bug checks, which the build does not run.
        for diagnostic in client.errors()? {
            let message = diagnostic["message"].as_str().and_then(|text| text.lines().next()?.rsplit(": ").next());
            diagnostics += 1;
            foreign += usize::from(!message.is_some_and(|message| of_build.contains(message)));
        }
        for (at, word) in users_names(client, path, text, flags)? {
            uses += 1;
            if text_at(&client.at("textDocument/definition", path, text, at)?[0]).as_deref() == Some(word) {
                found += 1;
            } else {
                eprintln!("no definition of `{word}` from {}:{}", path.display(), line_of(text, at));
            }
        }
        client.close(path)?;
    }
    println!("{} shaders: {diagnostics} diagnostics, of which the build does not give {foreign}", shaders.len());
    println!("{found} of {uses} uses of users' names lead to their definition");
    Ok(())
}

/// The text at a `Location` of the protocol.
fn text_at(location: &Value) -> Option<String> {
    let text = std::fs::read_to_string(path_of(location["uri"].as_str()?).ok()?).ok()?;
    Some(text.get(bytes_of(&text, &location["range"]))?.into())
}

fn bytes_of(text: &str, range: &Value) -> Range<usize> {
    offset(text, &range["start"])..offset(text, &range["end"])
}

/// Renames `count` random names, and counts the modules that have then changed in more than their names.
fn check_renames(project: &Project, client: &mut Client, paths: &[&Path], count: usize) -> Result<()> {
    let before = modules(project)?;
    let mut random = fastrand::Rng::with_seed(0);
    let mut done = 0;
    let mut refused = 0;
    while done < count {
        let path = paths[random.usize(..paths.len())];
        let text = std::fs::read_to_string(path)?;
        client.open(path, &text)?;
        let at = random.choice(users_names(client, path, &text, &project.builds[path][0])?).map_or(0, |(at, _)| at);
        let name = format!("renamed{done}");
        let params = json!({ "textDocument": document(path), "position": position(&text, at), "newName": name });
        if let Some(changes) = client.request("textDocument/rename", params)?["changes"].as_object() {
            for (uri, edits) in changes {
                apply(&path_of(uri)?, edits)?;
            }
            done += 1;
        } else {
            refused += 1;
        }
        client.close(path)?;
    }
    let after = modules(project)?;
    let changed: Vec<_> =
        project.builds.values().flatten().zip(before.iter().zip(&after)).filter(|(_, (a, b))| a != b).collect();
    for (flags, _) in changed.iter().take(10) {
        eprintln!("changed: {}", flags.join(" "));
    }
    println!(
        "{done} renames ({refused} more were refused): {} of {} modules differ in more than names",
        changed.len(),
        before.len()
    );
    Ok(())
}

fn apply(path: &Path, edits: &Value) -> Result<()> {
    let mut text = std::fs::read_to_string(path)?;
    for edit in edits.as_array().into_iter().flatten().rev() {
        let range = bytes_of(&text, &edit["range"]);
        text.replace_range(range, edit["newText"].as_str().unwrap_or_default());
    }
    Ok(std::fs::write(path, text)?)
}

/// The instructions of every build, without `OpName` and `OpMemberName`.
fn modules(project: &Project) -> Result<Vec<Vec<u32>>> {
    let strip = |bytes: Vec<u8>| {
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let mut kept = instructions(words.get(HEADER_WORDS..).unwrap_or_default());
        kept.retain(|instruction| !matches!(opcode(instruction), OP_NAME | OP_MEMBER_NAME));
        kept.concat()
    };
    project.builds.values().flatten().map(|flags| Ok(strip(project.compile(flags)?.stdout))).collect()
}

/// The words on lines that are read, apart from the language's own and the macros of the command line.
fn users_names<'a>(client: &mut Client, path: &Path, text: &'a str, flags: &[String]) -> Result<Vec<(usize, &'a str)>> {
    let marks = client.request("textDocument/semanticTokens/full", json!({ "textDocument": document(path) }))?;
    let mut line = 1;
    let mut inactive = HashSet::new();
    for [lines_down, _column, _length, kind, _modifiers] in
        marks["data"].as_array().map_or(&[][..], |data| data).as_chunks().0
    {
        line += lines_down.as_u64().unwrap_or(0) as usize;
        if kind == INACTIVE {
            inactive.insert(line);
        }
    }
    let is_users = |&(at, word): &(usize, &str)| {
        let before = text[..at].trim_end();
        let is_open = |open: &str, close: &str| before.rfind(open) > before.rfind(close);
        let is_swizzle = ["xyzw", "rgba", "stpq"].iter().any(|set| word.chars().all(|letter| set.contains(letter)));
        let is_given = word.starts_with("gl_")
            || KEYWORDS.split_whitespace().any(|keyword| keyword == word)
            || BasicType::from_name(word).is_some()
            || QualifierWord::from_name(word).is_some()
            || BuiltinFunction::from_name(word).is_some()
            || before.ends_with('.') && is_swizzle
            || is_open("[[", "]]")
            || is_open("layout", ")") && before.ends_with(['(', ',']);
        let is_flag =
            flags.iter().any(|flag| flag.strip_prefix("-D").and_then(|it| it.split('=').next()) == Some(word));
        !is_given && !is_flag && !inactive.contains(&line_of(text, at))
    };
    Ok(words(text).into_iter().filter(is_users).collect())
}
