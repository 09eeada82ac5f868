//! Finds the shader compiles among the commands of a build.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use glissa::Source;
use glissa_frontend::builds::{Build, CommandLine, command_lines};
use glissa_frontend::{Dialect, Failure};
use glissa_ide::paths::normal;
use serde::Deserialize;

use super::Recipe;

/// Each recipe, or why a command gave none.
type Found = Vec<Result<Recipe, String>>;

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    #[serde(default)]
    command: String,
    arguments: Option<Vec<String>>,
}

pub fn of_database(path: &Path) -> Result<Found, String> {
    of_json(&std::fs::read(path).map_err(|error| error.to_string())?, path, "compile_commands.json")
}

/// Asks Ninja for the commands of a build. It runs none of them.
pub fn of_ninja(path: &Path) -> Result<Found, String> {
    let mut ninja = Command::new("ninja");
    ninja.arg("-C").arg(path.parent().unwrap_or(path)).args(["-t", "compdb"]).stdin(Stdio::null());
    let output = ninja.output().map_err(|error| format!("`ninja` did not start: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().into());
    }
    of_json(&output.stdout, path, "build.ninja")
}

fn of_json(json: &[u8], path: &Path, origin: &'static str) -> Result<Found, String> {
    let json = String::from_utf8_lossy(json);
    let entries: Vec<Entry> =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    let of_entry = |entry: Entry| {
        // On Windows a backslash separates folders, and is no escape.
        let command = if cfg!(windows) { entry.command.replace('\\', "/") } else { entry.command };
        let words = entry.arguments.or_else(|| shlex::split(&command)).unwrap_or_default();
        of_words(&words, &path.with_file_name("").join(entry.directory), Some(origin))
    };
    Ok(entries.into_iter().flat_map(of_entry).collect())
}

/// `words` may be several commands, as in `cd out && glslc …`.
pub fn of_words(words: &[String], folder: &Path, origin: Option<&'static str>) -> Found {
    let mut folder = folder.to_path_buf();
    let mut found = Vec::new();
    for command in words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|" | ">" | "2>")) {
        let command = match command {
            [cd, .., to] if cd == "cd" => {
                folder = normal(&folder.join(to));
                continue;
            }
            // `cmake -E env …` only wraps the command.
            [_, mode, env, rest @ ..] if mode == "-E" && env == "env" => rest,
            command => command,
        };
        // Skip assignments to environment variables.
        let command = &command[command.iter().take_while(|word| word.contains('=')).count()..];
        let Some((program, flags)) = command.split_first() else { continue };
        let Some(dialect) = Dialect::of_program(program) else { continue };
        match command_lines(dialect, flags, &folder) {
            Ok(lines) => found.extend(lines.into_iter().flat_map(|line| recipes(program, line, &folder, origin))),
            Err(Failure(problem)) => found.push(Err(problem)),
        }
    }
    found
}

fn recipes(program: &str, line: CommandLine, folder: &Path, origin: Option<&'static str>) -> Found {
    let is_input = |word: &String| line.builds.iter().any(|build| build.path == folder.join(Source::path_of(word)));
    let command = label(program, line.words.iter().filter(|word| !is_input(word)));
    let recipe = |mut build: Build| {
        build.path = normal(&build.path);
        Ok(Recipe {
            needs_entry_point: build.is_linked,
            is_stray_header: false,
            build,
            command: command.clone(),
            origin,
        })
    };
    line.builds.into_iter().map(recipe).collect()
}

/// The command as it is shown to the user, without the flags that name outputs.
fn label<'a>(program: &str, mut flags: impl Iterator<Item = &'a String>) -> String {
    let mut label = program.rsplit(['/', '\\']).next().unwrap_or(program).to_string();
    while let Some(flag) = flags.next() {
        if matches!(flag.as_str(), "-o" | "-MF" | "-MT" | "--depfile" | "--vn") {
            flags.next();
        } else {
            label.extend([" ", flag]);
        }
    }
    label
}
