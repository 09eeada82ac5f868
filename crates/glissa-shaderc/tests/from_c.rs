//! Builds a C program against the header and the shared library, and runs it.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

#[test]
fn a_c_program_compiles_shaders() {
    let test = std::env::current_exe().unwrap();
    let libraries = test.parent().unwrap();
    let client = Path::new(env!("CARGO_TARGET_TMPDIR")).join("client");
    let built = Command::new("cc")
        .args(["-std=c99", "-Wall", "-Werror", "-Iinclude", "tests/client.c", "-lglissa_shaderc", "-o"])
        .arg(&client)
        .arg(format!("-L{}", libraries.display()))
        .arg(format!("-Wl,-rpath,{}", libraries.display()))
        .status();
    assert!(built.unwrap().success());
    let run = Command::new(client).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert_eq!(run.stdout[..4], 0x0723_0203u32.to_ne_bytes());
}
