//! `glissa --install FOLDER`: puts the running program into a folder, under each of its names.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use glissa::Source;
use glissa_frontend::arguments::Arguments;

use crate::names::{NAMES, Names};
use crate::output::signals;
use crate::{Failure, Status, files};

pub const FLAG: &str = "--install";
/// The name of the file. The others are links to it.
const MAIN_NAME: &str = NAMES[0].own;

/// The arguments start with the flag.
pub fn run(arguments: Arguments) -> Result<Status, Failure> {
    let words: Vec<String> = arguments.skip(1).collect();
    let name = match &words[..] {
        [name] if !name.is_empty() && !name.starts_with('-') => name,
        _ => return Err(format!("`{FLAG}` takes one folder, as in `glissa {FLAG} ~/.local/bin`").into()),
    };
    let folder = Source::path_of(name);

    // A build that found the real tool here must not lose it unasked.
    let mut borrowed_names = NAMES.iter().flat_map(|names| names.borrowed);
    if let Some(other) = borrowed_names.find(|other| is_foreign(&folder, other)) {
        return Err(format!("{name} has another `{other}`; remove that, or choose another folder").into());
    }
    signals::uninterrupted(|| install(&folder)).map_err(|error| format!("cannot install in {name}: {error}"))?;
    files::answer(format!("installed in {name}: {}\n", all_names().collect::<Vec<_>>().join(" ")))
}

fn all_names() -> impl Iterator<Item = &'static str> {
    NAMES.iter().flat_map(Names::all)
}

fn path_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}{EXE_SUFFIX}"))
}

fn have_same_bytes(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && fs::read(one).is_ok_and(|bytes| fs::read(other).is_ok_and(|it| it == bytes))
}

/// Whether the folder has something of this name that is neither a link to one of our programs, nor a copy of one.
fn is_foreign(folder: &Path, name: &str) -> bool {
    let path = path_in(folder, name);
    let own_names = || NAMES.iter().map(|names| names.own);
    match fs::read_link(&path) {
        Ok(target) => !own_names().any(|own| target.file_stem().is_some_and(|stem| stem == own)),
        Err(_) => path.exists() && !own_names().any(|own| have_same_bytes(&path, &path_in(folder, own))),
    }
}

/// Makes all files beside their places first, so that a full disk changes none of them.
fn install(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let staging = folder.join(format!(".glissa-{}", std::process::id()));
    fs::create_dir(&staging)?;
    let outcome = stage(&staging).and_then(|()| move_in(&staging, folder));
    let _ = fs::remove_dir_all(&staging);
    outcome
}

fn stage(staging: &Path) -> io::Result<()> {
    let program = path_in(staging, MAIN_NAME);
    fs::copy(std::env::current_exe()?, &program)?;
    all_names().filter(|&name| name != MAIN_NAME).try_for_each(|name| link(&program, &path_in(staging, name)))
}

/// It is relative, so the folder can be moved.
#[cfg(unix)]
fn link(_program: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(MAIN_NAME, path)
}

/// A symbolic link needs a privilege on Windows, and some file systems have no hard links either.
#[cfg(not(unix))]
fn link(program: &Path, path: &Path) -> io::Result<()> {
    fs::hard_link(program, path).or_else(|_| fs::copy(program, path).map(drop))
}

fn move_in(staging: &Path, folder: &Path) -> io::Result<()> {
    for name in all_names() {
        let new = path_in(staging, name);
        let place = path_in(folder, name);
        // Windows cannot replace a program that is running, as this one is if it lies in the folder already.
        if !(cfg!(windows) && have_same_bytes(&new, &place)) {
            fs::rename(new, place)?;
        }
    }
    Ok(())
}
