//! Diagnostics beside the build's, definitions, and renames.

use std::path::{Path, PathBuf};

use glissa_builtins::BuiltinFunction;
use glissa_language::{BasicType, QualifierWord};
use serde_json::{Value, json};

use super::client::{Client, document, offset, position};
use super::{Project, words};
use crate::Result;

const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;

const KEYWORDS: &str = "if else for while do switch case default return break continue discard struct true false layout \
    precision lowp mediump highp demote ignoreIntersectionEXT terminateRayEXT spirv_instruction spirv_decorate spirv_storage_class";
const INACTIVE: u64 = 6;

fn path_of(uri: &str) -> Result<PathBuf> {
    Ok(url::Url::parse(uri)?.to_file_path().map_err(|()| "not a file")?)
}

pub fn measure(project: &Project, client: &mut Client, renames: usize) -> Result<()> {
    let (mut diagnostics, mut foreign, mut uses, mut found) = (0, 0, 0, 0);
    let shaders = project.sample(usize::MAX);
    for (path, text) in &shaders {
        let flags = &project.builds[*path][0];
        client.open(path, text)?;
        let of_build = String::from_utf8_lossy(&project.compile(flags)?.stderr).into_owned();
        // The warnings are mostly those of the bug checks, which the build does not run.
        for diagnostic in client.diagnostics()?.into_iter().filter(|it| it["severity"] == 1) {
            let message = diagnostic["message"].as_str().and_then(|text| text.lines().next()?.rsplit(": ").next());
            diagnostics += 1;
            foreign += usize::from(!message.is_some_and(|message| of_build.contains(message)));
        }
        for (at, word) in users_names(client, path, text, flags)? {
            let target = &client.at("textDocument/definition", path, text, at)?[0];
            let home = target["uri"]
                .as_str()
                .and_then(|uri| std::fs::read_to_string(path_of(uri).ok()?).ok())
                .unwrap_or_default();
            let is_right = home.get(offset(&home, &target["range"]["start"])..offset(&home, &target["range"]["end"]))
                == Some(word);
            (uses, found) = (uses + 1, found + usize::from(is_right));
            if !is_right {
                eprintln!("no definition of `{word}` from {}:{}", path.display(), text[..at].matches('\n').count() + 1);
            }
        }
        client.close(path)?;
    }
    println!("{} shaders: {diagnostics} diagnostics, of which the build does not give {foreign}", shaders.len());
    println!("{found} of {uses} uses of users' names lead to their definition");

    let before = modules(project)?;
    let (mut random, mut done, mut refused) = (fastrand::Rng::with_seed(0), 0, 0);
    while done < renames {
        let path = shaders[random.usize(..shaders.len())].0;
        let text = std::fs::read_to_string(path)?;
        client.open(path, &text)?;
        let at = random.choice(users_names(client, path, &text, &project.builds[path][0])?).map_or(0, |name| name.0);
        let params = json!({ "textDocument": document(path), "position": position(&text, at), "newName": format!("renamed{done}") });
        match client.request("textDocument/rename", params)?["changes"].as_object() {
            Some(changes) => {
                changes.iter().try_for_each(|(uri, edits)| apply(&path_of(uri)?, edits)).map(|()| done += 1)?
            }
            None => refused += 1,
        }
        client.close(path)?;
    }
    let after = modules(project)?;
    let changed: Vec<_> =
        project.builds.values().flatten().zip(before.iter().zip(&after)).filter(|(_, (a, b))| a != b).collect();
    changed.iter().take(10).for_each(|(flags, _)| eprintln!("changed: {}", flags.join(" ")));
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
        let range = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
        text.replace_range(range, edit["newText"].as_str().unwrap_or_default());
    }
    Ok(std::fs::write(path, text)?)
}

/// The instructions of every build, without `OpName` and `OpMemberName`.
fn modules(project: &Project) -> Result<Vec<Vec<u32>>> {
    let strip = |bytes: Vec<u8>| {
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (mut kept, mut rest) = (Vec::new(), words.get(5..).unwrap_or_default());
        while let Some((instruction, next)) =
            rest.first().and_then(|first| rest.split_at_checked((first >> 16).max(1) as usize))
        {
            let is_name = matches!(instruction[0] & 0xffff, OP_NAME | OP_MEMBER_NAME);
            if !is_name {
                kept.extend(instruction);
            }
            rest = next;
        }
        kept
    };
    project.builds.values().flatten().map(|flags| Ok(strip(project.compile(flags)?.stdout))).collect()
}

/// The words on lines that are read, apart from the language's own and the macros of the command line.
fn users_names<'a>(client: &mut Client, path: &Path, text: &'a str, flags: &[String]) -> Result<Vec<(usize, &'a str)>> {
    let marks = client.request("textDocument/semanticTokens/full", json!({ "textDocument": document(path) }))?;
    let (mut line, mut inactive) = (0, std::collections::HashSet::new());
    for mark in marks["data"].as_array().map_or(&[][..], |data| data).chunks(5) {
        line += mark[0].as_u64().unwrap_or(0) as usize;
        inactive.extend((mark[3] == INACTIVE).then_some(line));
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
        !is_given && !is_flag && !inactive.contains(&text[..at].matches('\n').count())
    };
    Ok(words(text).into_iter().filter(is_users).collect())
}
