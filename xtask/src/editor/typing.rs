//! Completion while a shader is typed in, and the time from a keystroke to its diagnostics.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use super::Project;
use super::client::{Client, position};
use crate::Result;
use crate::text::{is_word, line_of, words};

const KEYSTROKES: usize = 200;
const EDITS: usize = 10_000;

/// Asks for completion where each word starts, and for hover where it ends.
pub fn members(project: &Project, client: &mut Client, count: usize) -> Result<()> {
    let shaders = project.sample(count);
    let mut selections = 0;
    let mut offered = 0;
    for (path, text) in &shaders {
        let words: std::collections::HashMap<_, _> = words(text).into_iter().collect();
        client.open(path, "")?;
        for (at, character) in text.char_indices() {
            let follows_word = text[..at].ends_with(is_word);
            if is_word(character) && !follows_word {
                let items = client.at("textDocument/completion", path, text, at)?;
                if let Some(&word) = words.get(&at)
                    && text[..at].ends_with('.')
                {
                    let is_offered =
                        items.as_array().is_some_and(|items| items.iter().any(|item| item["label"] == word));
                    selections += 1;
                    if is_offered {
                        offered += 1;
                    } else {
                        eprintln!("`{word}` is not offered at {}:{}", path.display(), line_of(text, at));
                    }
                }
            } else if !is_word(character) && follows_word {
                client.at("textDocument/hover", path, text, at)?;
            }
            // The end of the file, even between the two halves of a CRLF.
            let end = serde_json::json!({ "line": u32::MAX, "character": 0 });
            client.change(path, end.clone(), end, character.encode_utf8(&mut [0; 4]))?;
        }
        client.close(path)?;
    }
    println!("{} shaders typed in: after a `.`, {offered} of {selections} members were offered", shaders.len());
    Ok(())
}

/// Types a letter at a random place and takes it back, which mostly makes an error and mends it.
fn keystrokes(client: &mut Client, path: &Path, text: &str, count: usize) -> Result<Vec<f64>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut times = Vec::new();
    let places = words(text);
    for at in (0..count / 2).filter_map(|_| random.choice(&places)).map(|&(at, _)| at) {
        for (end, typed) in [(at, "q"), (at + 1, "")] {
            let start = position(text, at);
            let end = position(text, end);
            let clock = Instant::now();
            client.change(path, start, end, typed)?;
            client.diagnostics()?;
            times.push(clock.elapsed().as_secs_f64());
        }
    }
    Ok(times)
}

/// The seconds that glslang takes for a shader, at its best of three runs.
fn time_of_glslang(project: &Project, path: &Path) -> Result<f64> {
    let mut glslang = Command::new("glslang");
    glslang.current_dir(&project.root).stdout(Stdio::null()).stderr(Stdio::null());
    glslang.args(["-V", "-P#extension GL_GOOGLE_include_directive : enable", "-o", "timed.spv"]);
    for flag in &project.builds[path][0] {
        if let Some(target) = flag.strip_prefix("--target-env=") {
            glslang.args(["--target-env", target]);
        } else if !flag.starts_with("-fshader-stage=") {
            glslang.arg(flag);
        }
    }
    let mut fastest = f64::MAX;
    for _ in 0..3 {
        let clock = Instant::now();
        glslang.status()?;
        fastest = fastest.min(clock.elapsed().as_secs_f64());
    }
    Ok(fastest)
}

pub fn latency(project: &Project, client: &mut Client, count: usize) -> Result<()> {
    let shaders = project.sample(count);
    let mut ratios = Vec::new();
    let mut all = Vec::new();
    for (path, text) in &shaders {
        let fastest = time_of_glslang(project, path)?;
        client.open(path, text)?;
        client.diagnostics()?;
        let times = keystrokes(client, path, text, KEYSTROKES)?;
        ratios.extend(times.iter().map(|time| fastest / time));
        all.extend(times);
        client.close(path)?;
    }
    let (path, text) = shaders.first().ok_or("no shaders")?;
    ratios.sort_by(f64::total_cmp);
    all.sort_by(f64::total_cmp);
    let middle = all.len() / 2;
    let last = all.len() / 100;
    println!("median: {:.2} ms, {:.0}x glslang", all[middle] * 1e3, ratios[middle]);
    println!("99th percentile: {:.2} ms, {:.0}x glslang", all[all.len() - 1 - last] * 1e3, ratios[last]);

    client.open(path, text)?;
    keystrokes(client, path, text, EDITS / 10)?;
    let before = client.memory();
    keystrokes(client, path, text, EDITS)?;
    println!("resident kB before and after {EDITS} edits: {:?}", before.zip(client.memory()).ok_or("no /proc")?);
    Ok(())
}
