//! One path for each file, worked out from its name alone.

use std::path::{Component, Path, PathBuf};

use glissa::Source;

/// The path of the file that the compiler knows by `name`.
pub fn path_named(name: &str) -> PathBuf {
    normal(&Source::path_of(name))
}

/// Normalises a path, so that a file has one name however an `#include` or a command line reaches it.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::Prefix(drive) => normal.push(drive.as_os_str().to_ascii_lowercase()),
            part => normal.push(part),
        }
    }
    normal
}
