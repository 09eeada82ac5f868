//! Renews the hashes that the test `identical` holds glissa to, from the glslang on the PATH.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, cases};

const VERSION: &str = "16.6.0";

pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/glissa-cli/tests/identical")
}

pub fn renew() -> Result<()> {
    let reference = Path::new("glslang");
    let version = Command::new(reference).arg("--version").output().map_err(|error| format!("glslang: {error}"))?;
    if !String::from_utf8_lossy(&version.stdout).contains(VERSION) {
        return Err(format!("the glslang on the PATH is not version {VERSION}").into());
    }
    let folder = folder();
    let mut table = String::new();
    for case in cases::read(&folder)? {
        writeln!(table, "{}\t{}", case.title, case.hash(reference)?)?;
    }
    Ok(std::fs::write(folder.join(cases::HASHES), table)?)
}
