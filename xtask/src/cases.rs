//! Reads the shaders of `glissa-cli/tests/identical`, and hashes what a compiler makes of them. That test uses it too.
//!
//! | Line | Starts |
//! | --- | --- |
//! | `--- frag -V` | A group, with its stage and flags. The text below stands before each of its shaders. |
//! | `=== name vulkan1.3 -g` | A shader. It is compiled with the group's flags, and once more for each word. |
//! | `+++ vert` | One more shader of the same program. |
//!
//! A shader without a `main` is the body of one.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

/// One run of a compiler.
pub struct Case {
    /// As in `loops/do_while -g`.
    pub title: String,
    flags: Vec<String>,
    /// The name and text of each file.
    files: Vec<(String, String)>,
}

pub const HASHES: &str = "hashes.tsv";

/// The cases of every `.txt` file in `folder`.
pub fn read(folder: &Path) -> io::Result<Vec<Case>> {
    let mut cases = Vec::new();
    for path in files_in(folder, "txt")? {
        let subject = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = format!("\n{}", std::fs::read_to_string(&path)?.replace('\r', ""));
        for group in text.split("\n--- ").skip(1) {
            read_group(&subject, group, &mut cases);
        }
    }
    Ok(cases)
}

/// The files with this extension, in the order of their names.
fn files_in(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    Ok(paths)
}

/// The words of the first line, and the lines below it.
fn heading(text: &str) -> (Vec<&str>, &str) {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    (line.split(' ').collect(), rest)
}

fn read_group(subject: &str, group: &str, cases: &mut Vec<Case>) {
    let mut shaders = group.split("\n=== ");
    let (settings, prelude) = heading(shaders.next().unwrap_or_default());
    for program in shaders {
        let (words, _) = heading(program);
        let file = |(index, shader)| {
            let (own, body) = heading(shader);
            let stage = if index == 0 { settings[0] } else { own[0] };
            let is_whole = index > 0 || body.contains("main(");
            let body = if is_whole { body.into() } else { format!("void main() {{\n{body}\n}}") };
            (format!("shader{index}.{stage}"), format!("{prelude}\n{body}\n").trim_start().to_owned())
        };
        let files: Vec<_> = program.split("\n+++ ").enumerate().map(file).collect();
        // The empty variant is the run with the flags of the group alone.
        for &variant in [""].iter().chain(&words[1..]) {
            let target = variant.starts_with("vulkan").then_some("--target-env");
            let flags = settings[1..].iter().copied().chain(target).chain([variant]).filter(|flag| !flag.is_empty());
            let title = format!("{subject}/{} {variant}", words[0]).trim_end().to_owned();
            cases.push(Case { title, flags: flags.map(String::from).collect(), files: files.clone() });
        }
    }
}

impl Case {
    /// The hash of the modules that `program` writes, and of what it prints for `-q`.
    pub fn hash(&self, program: &Path) -> io::Result<String> {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new(program);
        command.current_dir(folder.path()).args(&self.flags);
        for (name, text) in &self.files {
            std::fs::write(folder.path().join(name), text)?;
            command.arg(name);
        }
        let output = command.output()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        if !output.status.success() {
            return Err(io::Error::other(format!("{} does not compile:\n{printed}", self.title)));
        }
        let mut bytes = Vec::new();
        for path in files_in(folder.path(), "spv")? {
            append_module(&std::fs::read(path)?, &mut bytes);
        }
        let listing = printed.lines().skip_while(|line| !line.ends_with("reflection:"));
        bytes.extend(listing.flat_map(str::bytes));
        Ok(format!("{:016x}", fnv(&bytes)))
    }
}

/// Leaves out what names the compiler or the folder: the generator word, and the strings of `DebugEntryPoint`.
fn append_module(module: &[u8], out: &mut Vec<u8>) {
    const OP_STRING: u32 = 7;
    const OP_EXT_INST: u32 = 12;
    const DEBUG_ENTRY_POINT: u32 = 107;
    let words: Vec<u32> = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let [_magic, version, _generator, bound, _schema, ref code @ ..] = words[..] else { return };
    let instructions = instructions(code);
    let mut left_out: &[u32] = &[];
    for instruction in &instructions {
        if let [_, _type, _id, _set, DEBUG_ENTRY_POINT, _function, _unit, strings @ ..] = instruction
            && opcode(instruction) == OP_EXT_INST
        {
            left_out = strings;
            break;
        }
    }
    let mut kept = vec![version, bound];
    for instruction in instructions {
        if opcode(instruction) != OP_STRING || !left_out.contains(&instruction[1]) {
            kept.extend(instruction);
        }
    }
    out.extend(kept.into_iter().flat_map(u32::to_le_bytes));
}

/// Splits the words that follow a module's header.
pub fn instructions(mut code: &[u32]) -> Vec<&[u32]> {
    let mut instructions = Vec::new();
    while let Some(&first) = code.first()
        && let Some(instruction) = code.split_off(..(first as usize >> 16).max(1))
    {
        instructions.push(instruction);
    }
    instructions
}

pub fn opcode(instruction: &[u32]) -> u32 {
    instruction[0] & 0xffff
}

/// FNV-1a, which unlike the standard library's hasher never changes.
fn fnv(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
